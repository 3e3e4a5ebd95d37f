//! `module` blocks.

use itertools::Itertools;

use super::budget::Work;
use super::fault::Problem;
use super::machine::{CurrentModule, Machine};
use super::marks::{Marked, Marks};
use super::outcome::{Argument, Child, Concrete, InstanceKey, Request};
use crate::project::{Module, ModuleId, Project};
use crate::syntax::{Atom, Attribute, Block};
use crate::terraform::{ArgumentKind, BlockKind, Symbol};
use crate::value::{Identity, Type, Value};

/// The steps that a module instance counts as, however small it is: each is kept, so their number bounds memory.
const INSTANCE_COST: u64 = 300;
/// The largest outputs whose unknown parts each get an identity for the instance. Larger ones are one unknown.
const MAX_TOLD_APART: u32 = 2_000;

/// What every instance of a `module` block has in common.
pub struct Wiring {
    callee: Option<ModuleId>,
    /// The positions in the block of those that give a variable its value.
    arguments: Box<[usize]>,
    /// Positions among those, in the order of their names.
    by_name: Box<[usize]>,
}

impl Wiring {
    pub fn new(project: &Project, caller: ModuleId, call: &Block) -> Self {
        let all = &call.body.attributes;
        let is_value = |argument: &Attribute| BlockKind::Module.argument(&argument.key.name) == ArgumentKind::Value;
        let arguments: Box<[_]> = all.iter().positions(is_value).collect();
        let by_name = (0..arguments.len()).sorted_by_key(|position| all[arguments[*position]].key.name).collect();
        Self { callee: project.callee(caller, call).map(|callee| callee.id), arguments, by_name }
    }
}

/// One instance of a `module` block.
struct Call<'a> {
    name: Atom,
    block: &'a Block,
    callee: &'a Module,
    key: InstanceKey,
}

impl<'a> Machine<'a> {
    pub fn module_call(&mut self, home: CurrentModule<'a>, item: usize, name: Atom, block: &Block) -> Value {
        let Some(wiring) = home.evaluator.wiring(home.module.id, item, block) else { return Value::UNKNOWN };
        let callee = wiring.callee.map(|callee| home.evaluator.project.module(callee));
        let is_followed = callee.is_some_and(|callee| home.evaluator.may_call(callee.id));
        if callee.is_some() && !is_followed {
            self.give_up(block.header(), "a module that calls itself, or calls nested 32 deep");
        }
        self.repeat(block, home.module.repetition(item), |machine, key| {
            let instance_marks = machine.frame.marks.only(Marks::ASSUMED);
            let arguments = machine.call_arguments(block, wiring);
            match callee {
                Some(callee) if is_followed && !machine.is_exhausted() => {
                    machine.instantiate(home, Call { name, block, callee, key }, arguments, instance_marks)
                }
                _ => {
                    machine.plan_call(name, key, &arguments);
                    Value::unknown(Type::mapping(Type::Unknown))
                }
            }
        })
    }

    /// Evaluates one instance of a module, and gives its outputs.
    fn instantiate(
        &mut self,
        home: CurrentModule<'a>,
        call: Call<'_>,
        arguments: Vec<Argument>,
        marks: Marks,
    ) -> Value {
        let Call { name, block, callee, key } = call;
        self.depend_on_module(callee.id);
        self.depend_on_place();
        let is_in_focus = self.focus().is_some_and(|focus| focus.modules.get(callee.id.index()) == Some(&true));
        let doomed = arguments.iter().fold(Marks::NONE, |all, argument| all | argument.given.marks.only(Marks::DOOMED));
        let is_alone = home.concrete.is_some_and(|concrete| concrete.is_alone);
        let caller = if is_alone || (key.is_unknown() && !is_in_focus) { None } else { home.concrete };
        let mut place = if self.is_symbolic() { Identity::of((name, &key)) } else { Identity::NONE };
        if caller.is_none() {
            if self.is_open() || self.is_symbolic() || is_alone {
                self.check_arguments(home, block, callee, &arguments);
            }
            if self.is_symbolic() {
                place = arguments
                    .iter()
                    .fold(place, |all, argument| all.and((&argument.name, argument.given.value.digest())));
            }
            self.plan_call(name, key.clone(), &arguments);
        }
        let concrete = caller.map(|caller| Concrete {
            root: caller.root,
            workspace: caller.workspace.clone(),
            arguments,
            marks,
            default_marks: Marks::NONE,
            is_alone: false,
        });
        let outcome = home.evaluator.outcome(Request::new(callee.id, concrete));
        self.work += match caller {
            Some(_) => outcome.work + Work { steps: INSTANCE_COST, instances: 0 },
            None => Work { steps: 1, instances: 0 },
        };
        let marks = outcome.outputs.marks | if outcome.refuses_arguments() { Marks::FAILED } else { Marks::NONE };
        let outputs = outcome.outputs.value.clone();
        if !self.is_symbolic() {
            self.frame.marks |= marks;
            self.children.push(Child { call: name, key, outcome });
            return outputs;
        }
        let stands_for_all = key.is_unknown();
        if caller.is_none() {
            // A fault in a module that is out of focus excuses no change here.
            self.frame.marks |= marks.without(Marks::FAILED);
        } else {
            let fails = outcome.item_marks.iter().any(|marks| marks.has(Marks::FAILED));
            self.frame.every_instance_fails |= fails && stands_for_all;
            if fails {
                self.note_gate(block.span);
            }
            self.frame.marks |= match key {
                InstanceKey::Unknown(_) if fails => doomed | marks.without(Marks::FAILED) | Marks::DOOMED,
                _ => doomed | marks,
            };
            self.children.push(Child { call: name, key, outcome });
        }
        if outputs.size() > MAX_TOLD_APART {
            return Value::unknown(Type::mapping(Type::Unknown)).identified(place.and(outputs.digest()));
        }
        // Of an instance that stands for all, only the type is used.
        if stands_for_all { outputs } else { outputs.within(place) }
    }

    /// Where a module is not evaluated with its arguments, they stand for all that it plans.
    fn plan_call(&mut self, name: Atom, key: InstanceKey, arguments: &[Argument]) {
        for argument in arguments {
            self.frame.marks |= argument.given.marks;
            self.note_if_doomed(&argument.name, argument.given.marks);
        }
        if self.is_symbolic() || (!self.is_open() && !key.is_unknown()) {
            let sensitive = arguments.iter().filter(|argument| argument.given.marks.has(Marks::SENSITIVE));
            self.frame.sensitive = sensitive.map(|argument| argument.name.into()).collect();
            let entries = arguments.iter().map(|argument| (argument.name.into(), argument.given.value.clone()));
            self.plan(Symbol::Call(name), key, Value::object(entries.collect()));
        }
    }

    /// Sorted by name.
    fn call_arguments(&mut self, block: &Block, wiring: &Wiring) -> Vec<Argument> {
        let all = &block.body.attributes;
        let mut evaluate = |position: &usize| {
            self.part(|machine| {
                let failures = machine.frame.failures;
                let value = machine.eval(&all[*position].value);
                if failures == machine.frame.failures { value } else { Value::UNKNOWN }
            })
        };
        let mut given: Vec<Marked> = wiring.arguments.iter().map(&mut evaluate).collect();
        let argument = |&position: &usize| {
            let Attribute { key, value } = &all[wiring.arguments[position]];
            let given = std::mem::replace(&mut given[position], Marked { value: Value::UNKNOWN, marks: Marks::NONE });
            Argument { name: key.name, given, site: value.span }
        };
        wiring.by_name.iter().map(argument).collect()
    }

    /// What `validate` checks of a call, however many instances it has.
    fn check_arguments(&mut self, home: CurrentModule<'a>, block: &Block, callee: &Module, arguments: &[Argument]) {
        for argument in arguments {
            let item = callee.declarations.get_index_of(&Symbol::Variable(argument.name));
            if let Some(declared) = item.and_then(|item| home.evaluator.declared(callee.id, item)) {
                let checked = self.marked(|machine| {
                    machine.frame.marks |=
                        argument.given.marks | if declared.is_sensitive { Marks::SECRET } else { Marks::NONE };
                    machine.try_one_element(callee.id, argument, &declared.ty);
                    machine.convert_input(callee.id, argument.name, &declared.ty, &argument.given.value, argument.site)
                });
                self.frame.marks |= checked.marks.only(Marks::FAILED | Marks::DOOMED);
                self.note_if_doomed(&argument.name, checked.marks);
            } else if item.is_none()
                && callee.is_complete
                && let Some(attribute) = block.body.attribute(&argument.name)
            {
                self.fail(
                    Problem::UnknownArgument(argument.name.into()),
                    attribute.key.span,
                    argument.site,
                    &Value::UNKNOWN,
                );
            }
        }
        for name in &callee.required {
            if block.body.attribute(name).is_none() && callee.is_complete {
                self.fail(Problem::MissingArgument(name.into()), block.header(), block.header(), &Value::UNKNOWN);
            }
        }
    }
}
