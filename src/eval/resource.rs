//! Resources, outputs and the other blocks with a body of arguments.

use super::evaluator::Checked;
use super::fault::{Problem, Role};
use super::gate::Shut;
use super::loops::Iteration;
use super::machine::Machine;
use super::marks::{Marked, Marks, Reach};
use super::outcome::{Instance, InstanceKey};
use crate::syntax::{Block, Body, Expr};
use crate::terraform::schema::BlockSchema;
use crate::terraform::{ArgumentKind, BlockKind, FOR_EACH, Mode, Repetition, Symbol, null_free_maps};
use crate::value::{Entry, Identity, Member, Name, Type, Value, convert};

/// The attributes of a `dynamic` block's iterator.
const KEY: Name = Name::new_inline("key");
const VALUE: Name = Name::new_inline("value");

/// Stands for the conditions among an instance's arguments.
const LIFECYCLE: Name = Name::new_inline("lifecycle");

/// What the provider and the service ask of a body.
#[derive(Clone, Copy, Default)]
struct Expected<'a> {
    schema: Option<&'a BlockSchema>,
    /// The paths of the maps that must have no null.
    strict: &'a [&'a [String]],
}

impl Machine<'_> {
    pub fn resource(
        &mut self,
        symbol: &Symbol,
        block: &Block,
        repetition: Repetition<'_>,
        checked: Option<&Checked>,
    ) -> Value {
        let Symbol::Resource { mode, kind, .. } = symbol else { return Value::UNKNOWN };
        for (flaw, site) in checked.iter().flat_map(|checked| &checked.flaws) {
            self.report(Problem::Structure(flaw.clone()), *site, *site, &Value::UNKNOWN);
        }
        let (schema, ty) =
            (checked.and_then(|checked| checked.schema.as_deref()), checked.and_then(|checked| checked.ty.as_ref()));
        let strict = null_free_maps(kind);
        // With `ignore_changes`, the state may hold anything.
        let reads_back = *mode == Mode::Managed && block.lifecycle("ignore_changes").is_none();
        let mut unknown_key = None;
        let value = self.repeat(block, repetition, |machine, key| {
            let failures = machine.frame.failures;
            let mut entries = machine.body(BlockKind::Resource, &block.body, Expected { schema, strict: &strict });
            let instance = match ty {
                _ if !reads_back || failures != machine.frame.failures => read_back(&[], ty),
                _ if kind == "terraform_data" => read_back_whole(&entries, ty),
                _ => read_back(&entries, ty),
            };
            let conditions = block.body.blocks_of("lifecycle").flat_map(|it| &it.body.blocks).map(AsRef::as_ref);
            entries.extend(machine.answers(conditions).map(|answers| (LIFECYCLE, answers)));
            unknown_key = key.is_unknown().then(|| key.clone());
            if machine.has_a_plan() {
                machine.plan(*symbol, key, Value::object(entries));
            }
            instance
        });
        // What a provider computes stays the same while the instance does, and instances are compared in their own right.
        if self.is_symbolic() { value.identified(Identity::of((symbol, unknown_key))) } else { value }
    }

    /// Records an instance, whose arguments are the last that were evaluated.
    pub fn plan(&mut self, symbol: Symbol, key: InstanceKey, configuration: Value) {
        let sensitive = std::mem::take(&mut self.frame.sensitive);
        let doomed = std::mem::take(&mut self.frame.doomed).into();
        self.instances.push(Instance { symbol, key, configuration, sensitive, doomed, marks: self.frame.marks });
    }

    /// A provider's settings decide where every resource goes, and an import which object it is.
    pub fn planned_block(&mut self, symbol: Symbol, block: &Block) {
        self.frame.is_lost = false;
        self.marked(|machine| {
            let instances = block.for_each().map(|for_each| machine.eval(for_each));
            machine.frame.each = instances.as_ref().map(|_| (Value::UNKNOWN, Value::UNKNOWN));
            let mut settings = machine.body(BlockKind::of_top_level(block), &block.body, Expected::default());
            settings.extend(instances.map(|instances| (FOR_EACH.into(), instances)));
            machine.plan(symbol, InstanceKey::Single, Value::object(settings));
            Value::UNKNOWN
        });
    }

    /// The answers of preconditions and postconditions, where a proof needs them: another answer may stop a plan.
    fn answers<'b>(&mut self, conditions: impl Iterator<Item = &'b Block>) -> Option<Value> {
        if !self.is_symbolic() || self.frame.is_lost {
            return None;
        }
        let Marked { value, marks } = self.marked(|machine| {
            let conditions = conditions.filter_map(|block| block.body.value("condition"));
            Value::tuple(conditions.map(|it| machine.aside(Reach::Maybe, |machine| machine.eval(it)).0).collect())
        });
        self.frame.marks |= marks.without(Marks::SECRET | Marks::SENSITIVE);
        self.note_if_doomed(&LIFECYCLE, marks);
        Some(value).filter(|answers| answers.members().next().is_some())
    }

    pub fn output(&mut self, symbol: &Symbol, block: &Block) -> Value {
        if let Some(answers) = self.answers(block.body.blocks_of("precondition")) {
            self.plan(*symbol, InstanceKey::Key("precondition".into()), answers);
        }
        if block.body.value("sensitive").and_then(Expr::as_bool) == Some(true) {
            self.frame.marks |= Marks::SECRET | Marks::SENSITIVE;
        }
        let mut conditions = block.body.blocks_of("precondition").peekable();
        let is_guarded = conditions.peek().is_some();
        conditions.for_each(|condition| self.visit(BlockKind::Condition, condition));
        let Some(value) = block.body.value("value") else { return Value::UNKNOWN };
        // Newer engines convert an output to a declared type.
        let is_typed = block.body.value("type").is_some();
        let value =
            if is_guarded { self.aside(Reach::Maybe, |machine| machine.eval(value)).0 } else { self.eval(value) };
        if is_typed { Value::UNKNOWN } else { value }
    }

    /// Looks over a block that is no part of the plan, for the faults that are in the code itself.
    pub fn visit(&mut self, kind: BlockKind, block: &Block) {
        if self.is_open() {
            self.aside(Reach::Maybe, |machine| machine.body(kind, &block.body, Expected::default()));
        }
    }

    /// The arguments, and a list for each type of nested block.
    fn body(&mut self, kind: BlockKind, body: &Body, Expected { schema, strict }: Expected<'_>) -> Vec<Entry> {
        if self.frame.is_lost {
            return Vec::new();
        }
        let mut entries: Vec<Entry> = Vec::with_capacity(body.attributes.len() + body.blocks.len());
        let mut marks = Marks::NONE;
        let is_outermost = matches!(kind, BlockKind::Resource | BlockKind::Provider);
        for attribute in
            body.attributes.iter().filter(|attribute| kind.argument(&attribute.key.name) == ArgumentKind::Value)
        {
            let expr = &attribute.value;
            let argument = self.part(|machine| {
                let value = machine.eval(expr);
                if strict.iter().any(|path| matches!(path, [name] if attribute.key.name == name.as_str()))
                    && value.members().any(Value::is_null)
                {
                    machine.fail(Problem::NullInMap, expr.span, expr.span, &value);
                }
                match schema.and_then(|schema| schema.of_argument(attribute)) {
                    Some(expected) => machine.convert_argument(expr.span, value, expected),
                    None => value,
                }
            });
            marks |= argument.marks;
            if is_outermost {
                self.note_if_doomed(&attribute.key.name, argument.marks);
            }
            if argument.marks.has(Marks::SENSITIVE) {
                self.frame.sensitive.push(attribute.key.name.into());
            }
            self.depend_on(|| Identity::of(attribute.key.name));
            entries.push((attribute.key.name.into(), argument.value));
        }
        let arguments = entries.len();
        for block in &body.blocks {
            if self.frame.is_lost {
                break;
            }
            let name = block.made_type();
            let nested_kind = kind.nested(&name.name);
            // A check's own data source is a declaration, and is evaluated as one.
            if nested_kind == BlockKind::Resource {
                continue;
            }
            if nested_kind.is_meta() {
                if self.is_open() {
                    self.aside(Reach::Maybe, |machine| machine.nested(nested_kind, block, Expected::default()));
                }
                continue;
            }
            let strict: Vec<&[String]> = strict
                .iter()
                .filter_map(|path| path.split_first().filter(|(first, _)| name.name == first.as_str()))
                .map(|(_, rest)| rest)
                .collect();
            let expected = Expected {
                schema: schema.and_then(|schema| schema.nested(&name.name)).map(AsRef::as_ref),
                strict: &strict,
            };
            let blocks = self.part(|machine| {
                machine.operation(|| Identity::of(name.name), |machine| machine.nested(nested_kind, block, expected))
            });
            marks |= blocks.marks;
            if is_outermost {
                self.note_if_doomed(&name.name, blocks.marks);
            }
            match entries[arguments..].iter_mut().find(|entry| entry.0 == name.name) {
                Some((_, earlier)) => *earlier = Value::tuple([listed(earlier), listed(&blocks.value)].concat()),
                None => entries.push((name.name.into(), blocks.value)),
            }
        }
        // A required block that every `dynamic` leaves out fails only once the values are known.
        for (name, _) in entries[arguments..].iter().filter(|(_, blocks)| listed(blocks).is_empty()) {
            let is_required = schema
                .and_then(|schema| schema.blocks.get(name))
                .is_some_and(|block| block.min_items > 0 && block.is_in_every_release);
            if let Some(block) = body.blocks.iter().find(|block| is_required && block.made_type().name == *name) {
                self.fail(Problem::NoBlocks(name.clone()), block.header(), block.header(), &Value::tuple(Vec::new()));
            }
        }
        self.frame.marks |= marks;
        for (_, blocks) in &mut entries[arguments..] {
            if !listed(blocks).iter().any(Value::is_unknown) {
                continue;
            }
            let identity = self.is_symbolic().then(|| Value::tuple(listed(blocks).to_vec()).digest());
            *blocks = identity.map_or(Value::UNKNOWN, |identity| Value::UNKNOWN.identified(identity));
        }
        entries
    }

    /// The blocks that one written block stands for, as a tuple; unknown if their number is.
    fn nested(&mut self, kind: BlockKind, block: &Block, expected: Expected<'_>) -> Value {
        let Some(iterator) = block.iterator() else {
            return Value::tuple(vec![Value::object(self.body(kind, &block.body, expected))]);
        };
        let (Some(source), Some(content)) = (block.for_each(), block.body.blocks_of("content").next()) else {
            return Value::UNKNOWN;
        };
        let mut marks = Marks::NONE;
        let mut one = |machine: &mut Self, key: Value, value: Value| {
            let element = Value::object(vec![(KEY, key), (VALUE, value)]).at(block.header());
            machine.frame.scope.push((iterator.into(), element));
            let block = machine.marked(|machine| Value::object(machine.body(kind, &content.body, expected)));
            machine.frame.scope.pop();
            marks |= block.marks;
            block.value
        };
        let blocks = match Iteration::over(self.collection(source, Role::DynamicForEach)) {
            Iteration::Known(pairs) => self.through(source, Shut::NoElements, |machine| {
                Value::tuple(pairs.map(|(key, value)| one(machine, key, value)).collect())
            }),
            Iteration::Unknown(key, value) => {
                self.behind(source, Shut::NoElements, Reach::Each, |machine| one(machine, key, value));
                Value::UNKNOWN
            }
        };
        self.frame.marks |= marks;
        blocks
    }
}

/// Blocks of one type, in which an unknown one stands for any number of them.
fn listed(blocks: &Value) -> &[Value] {
    blocks.elements().unwrap_or(std::slice::from_ref(blocks))
}

/// An instance, with the arguments that surely read back as they were set.
fn read_back(arguments: &[Entry], ty: Option<&Type>) -> Value {
    let Some(ty) = ty else {
        // The provider's schema decides collection types, and turns "80" into 80. Other text stays text.
        let is_text = |value: &Value| {
            value.as_str().is_some() && [Type::Number, Type::Bool].iter().all(|ty| convert(value, ty).is_none())
        };
        return Value::partial(arguments.iter().filter(|entry| is_text(&entry.1)).cloned().collect());
    };
    let kept = |(name, value): &Entry| {
        let kept = match value.elements() {
            None if value.as_str().is_some() && *ty.attribute(name)? == Type::String => value.clone(),
            Some(blocks @ [_, _, ..])
                if let Type::List(element) = ty.attribute(name)?
                    && element.record().is_some() =>
            {
                let blocks = blocks.iter().map(|block| read_back(block.entries().unwrap_or_default(), Some(element)));
                Value::list((**element).clone(), blocks.collect())
            }
            _ => return None,
        };
        Some((name.clone(), kept))
    };
    Value::partial_as(ty.clone(), arguments.iter().filter_map(kept).collect())
}

/// A `terraform_data` gives back all that it is given, and with the same types.
fn read_back_whole(arguments: &[Entry], ty: Option<&Type>) -> Value {
    let output = arguments.iter().filter(|entry| entry.0 == "input").map(|entry| ("output".into(), entry.1.clone()));
    let entries: Vec<Entry> = output.chain(arguments.iter().cloned()).collect();
    let Some(record) = ty.and_then(Type::record) else { return Value::partial(entries) };
    let typed = |member: &Member| match entries.iter().find(|entry| entry.0 == member.name) {
        Some((_, value)) => Member { ty: value.ty().opened(), ..member.clone() },
        None => member.clone(),
    };
    let ty = Type::of_record(record.members().iter().map(typed).collect(), false);
    Value::partial_as(ty, entries)
}
