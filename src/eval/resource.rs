//! Resources, outputs and the other blocks with a body of arguments.

use super::fault::{Problem, Role};
use super::loops::Iteration;
use super::machine::Machine;
use super::marks::{Marks, Reach};
use super::outcome::{Instance, InstanceKey};
use crate::syntax::{Block, Body, Expr};
use crate::terraform::{ArgumentKind, BlockKind, Mode, Symbol, null_free_maps};
use crate::value::{Entry, Identity, Name, Shape, Type, Value, convert};

impl Machine<'_> {
    pub fn resource(&mut self, symbol: &Symbol, block: &Block) -> Value {
        let Symbol::Resource { mode, kind, .. } = symbol else { return Value::UNKNOWN };
        let strict = null_free_maps(kind);
        // With `ignore_changes`, the state may hold anything.
        let reads_back = *mode == Mode::Managed && block.lifecycle("ignore_changes").is_none();
        self.repeat(block, |machine, key| {
            let failures = machine.frame.failures;
            let entries = machine.body(BlockKind::Resource, &block.body, &strict);
            let known =
                if reads_back && failures == machine.frame.failures { read_back(kind, &entries) } else { Vec::new() };
            machine.plan(symbol.clone(), key, Value::object(entries));
            Value::partial(known)
        })
    }

    /// Records an instance, whose arguments are the last that were evaluated.
    pub fn plan(&mut self, symbol: Symbol, key: InstanceKey, configuration: Value) {
        let sensitive = std::mem::take(&mut self.frame.sensitive);
        self.instances.push(Instance { symbol, key, configuration, sensitive, marks: self.frame.marks });
    }

    /// A provider's settings decide where every resource goes.
    pub fn provider(&mut self, block: &Block) {
        let alias = block.body.value("alias").and_then(Expr::as_str).unwrap_or("default");
        let kind = format!("provider.{}", block.label(0).unwrap_or_default());
        self.marked(|machine| {
            let settings = Value::object(machine.body(BlockKind::Provider, &block.body, &[]));
            machine.plan(
                Symbol::Resource { mode: Mode::Managed, kind: kind.into(), name: alias.into() },
                InstanceKey::Single,
                settings,
            );
            Value::UNKNOWN
        });
    }

    pub fn output(&mut self, block: &Block) -> Value {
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
            self.aside(Reach::Maybe, |machine| machine.body(kind, &block.body, &[]));
        }
    }

    /// The arguments, and a list for each type of nested block. `strict` holds the paths of maps that must have no null.
    fn body(&mut self, kind: BlockKind, body: &Body, strict: &[&[String]]) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(body.attributes.len());
        let mut marks = Marks::NONE;
        for attribute in
            body.attributes.iter().filter(|attribute| kind.argument(&attribute.key.name) == ArgumentKind::Value)
        {
            let expr = &attribute.value;
            let argument = self.marked(|machine| {
                let value = machine.eval(expr);
                if strict.iter().any(|path| matches!(path, [name] if *name == attribute.key.name))
                    && value.members().any(Value::is_null)
                {
                    machine.fail(Problem::NullInMap, expr.span, expr.span, &value);
                }
                // A plural argument may be a map, which the pair of `key` and `value` would convert to.
                if expr.bare().as_name().is_some()
                    && !attribute.key.name.ends_with('s')
                    && value.get("value").is_some_and(|element| element.shape() == Shape::Primitive)
                {
                    machine.fail(Problem::BareIterator, expr.span, expr.span, &value);
                }
                value
            });
            marks |= argument.marks;
            if argument.marks.has(Marks::SENSITIVE) {
                self.frame.sensitive.push(attribute.key.name.clone());
            }
            self.depend_on(|| Identity::of(&attribute.key.name));
            entries.push((attribute.key.name.clone(), argument.value));
        }
        let mut nested: Vec<(Name, Vec<Value>)> = Vec::new();
        for block in &body.blocks {
            let name =
                if block.iterator().is_some() { block.labels.first().unwrap_or(&block.kind) } else { &block.kind };
            let nested_kind = kind.nested(&name.name);
            // A check's own data source is a declaration, and is evaluated as one.
            if nested_kind == BlockKind::Resource {
                continue;
            }
            if nested_kind.is_meta() {
                if self.is_open() {
                    self.aside(Reach::Maybe, |machine| machine.nested(nested_kind, block, &[]));
                }
                continue;
            }
            let strict: Vec<&[String]> = strict
                .iter()
                .filter_map(|path| path.split_first().filter(|(first, _)| **first == name.name))
                .map(|(_, rest)| rest)
                .collect();
            let blocks = self.marked(|machine| {
                machine.operation(|| Identity::of(&name.name), |machine| machine.nested(nested_kind, block, &strict))
            });
            marks |= blocks.marks;
            let blocks = blocks.value.elements().map_or(vec![blocks.value.clone()], <[_]>::to_vec);
            match nested.iter_mut().find(|entry| entry.0 == name.name) {
                Some(entry) => entry.1.extend(blocks),
                None => nested.push((name.name.clone(), blocks)),
            }
        }
        self.frame.marks |= marks;
        let is_symbolic = self.is_symbolic();
        let list = |blocks: Vec<Value>| match (blocks.iter().any(Value::is_unknown), Value::tuple(blocks)) {
            (true, blocks) if is_symbolic => Value::UNKNOWN.identified(blocks.digest()),
            (true, _) => Value::UNKNOWN,
            (false, blocks) => blocks,
        };
        entries.extend(nested.into_iter().map(|(name, blocks)| (name, list(blocks))));
        entries
    }

    /// The blocks that one written block stands for, as a tuple; unknown if their number is.
    fn nested(&mut self, kind: BlockKind, block: &Block, strict: &[&[String]]) -> Value {
        let Some(iterator) = block.iterator() else {
            return Value::tuple(vec![Value::object(self.body(kind, &block.body, strict))]);
        };
        let (Some(source), Some(content)) = (block.for_each(), block.body.blocks_of("content").next()) else {
            return Value::UNKNOWN;
        };
        let mut marks = Marks::NONE;
        let mut one = |machine: &mut Self, key: Value, value: Value| {
            let element = Value::object(vec![("key".into(), key), ("value".into(), value)]).at(block.header());
            machine.frame.scope.push((iterator.into(), element));
            let block = machine.marked(|machine| Value::object(machine.body(kind, &content.body, strict)));
            machine.frame.scope.pop();
            marks |= block.marks;
            block.value
        };
        let blocks = match Iteration::over(&self.collection(source, Role::DynamicForEach)) {
            Iteration::Known(pairs) => {
                Value::tuple(pairs.into_iter().map(|(key, value)| one(self, key, value)).collect())
            }
            Iteration::Unknown(key, value) => {
                self.aside(Reach::Each, |machine| one(machine, key, value));
                Value::UNKNOWN
            }
        };
        self.frame.marks |= marks;
        blocks
    }
}

/// The arguments that surely read back as they were set.
fn read_back(kind: &str, arguments: &[Entry]) -> Vec<Entry> {
    if kind == "terraform_data" {
        let output =
            arguments.iter().filter(|entry| entry.0 == "input").map(|entry| ("output".into(), entry.1.clone()));
        return output.chain(arguments.iter().cloned()).chain([("id".into(), Value::unknown(Type::String))]).collect();
    }
    // The provider's schema decides collection types, and turns "80" into 80. Other text stays text.
    let is_text = |value: &Value| {
        value.as_str().is_some() && [Type::Number, Type::Bool].iter().all(|ty| convert(value, ty).is_none())
    };
    arguments.iter().filter(|entry| is_text(&entry.1)).cloned().collect()
}
