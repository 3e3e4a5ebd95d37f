//! `module` blocks.

use super::fault::Problem;
use super::machine::{CurrentModule, MAX_WORK, Machine};
use super::marks::Marks;
use super::outcome::{Argument, Child, Concrete, InstanceKey, Request};
use crate::project::Module;
use crate::syntax::Block;
use crate::terraform::{ArgumentKind, BlockKind, Symbol};
use crate::value::{Name, Type, Value};

/// The steps that a module instance counts as, however small it is: each is kept, so their number bounds memory.
const INSTANCE_COST: u64 = 300;

impl<'a> Machine<'a> {
    pub fn module_call(&mut self, home: CurrentModule<'a>, name: &Name, block: &Block) -> Value {
        let callee = home.evaluator.project.callee(home.module.id, block);
        let is_followed = callee.is_some_and(|callee| home.evaluator.may_call(callee.id));
        if callee.is_some() && !is_followed {
            self.give_up(block.header(), "a module that calls itself, or calls nested 32 deep");
        }
        self.repeat(block, |machine, key| {
            let instance_marks = machine.frame.marks.only(Marks::ASSUMED);
            let arguments = machine.call_arguments(block);
            let argument_marks = arguments.iter().fold(Marks::NONE, |marks, argument| marks | argument.given.marks);
            let callee = match callee {
                Some(callee) if is_followed && machine.work <= MAX_WORK => callee,
                _ => {
                    machine.frame.marks |= argument_marks;
                    return Value::unknown(Type::mapping(Type::Unknown));
                }
            };
            if machine.is_open() {
                machine.check_arguments(home, block, callee, &arguments);
            }
            let caller = if key == InstanceKey::Unknown { None } else { home.concrete };
            let concrete = caller.map(|caller| Concrete {
                root: caller.root,
                arguments,
                marks: instance_marks,
                default_marks: Marks::NONE,
            });
            if concrete.is_none() {
                machine.frame.marks |= argument_marks;
            }
            let outcome = home.evaluator.outcome(Request { module: callee.id, concrete });
            machine.work += if outcome.request.concrete.is_some() { outcome.work + INSTANCE_COST } else { 1 };
            machine.frame.marks |= outcome.outputs.marks;
            if outcome.refuses_arguments() {
                machine.frame.marks |= Marks::FAILED;
            }
            let outputs = outcome.outputs.value.clone();
            machine.children.push(Child { call: name.clone(), key, outcome });
            outputs
        })
    }

    /// Sorted by name.
    fn call_arguments(&mut self, block: &Block) -> Vec<Argument> {
        let mut arguments = Vec::with_capacity(block.body.attributes.len());
        for attribute in block
            .body
            .attributes
            .iter()
            .filter(|attribute| BlockKind::Module.argument(&attribute.key.name) == ArgumentKind::Value)
        {
            let given = self.marked(|machine| {
                let failures = machine.frame.failures;
                let value = machine.eval(&attribute.value);
                if failures == machine.frame.failures { value } else { Value::UNKNOWN }
            });
            arguments.push(Argument { name: attribute.key.name.clone(), given, site: attribute.value.span });
        }
        arguments.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        arguments
    }

    /// What `validate` checks of a call, however many instances it has.
    fn check_arguments(&mut self, home: CurrentModule<'a>, block: &Block, callee: &Module, arguments: &[Argument]) {
        for argument in arguments {
            let item = callee.declarations.get_index_of(&Symbol::Variable(argument.name.clone()));
            if let Some(declared) = item.and_then(|item| home.evaluator.declared(callee.id, item)) {
                let checked = self.marked(|machine| {
                    machine.frame.marks |=
                        argument.given.marks | if declared.is_sensitive { Marks::SECRET } else { Marks::NONE };
                    machine.convert_input(callee.id, &argument.name, &declared.ty, &argument.given.value, argument.site)
                });
                self.frame.marks |= checked.marks.only(Marks::FAILED);
            } else if item.is_none()
                && callee.is_complete
                && let Some(attribute) = block.body.attribute(&argument.name)
            {
                self.fail(
                    Problem::UnknownArgument(argument.name.clone()),
                    attribute.key.span,
                    argument.site,
                    &Value::UNKNOWN,
                );
            }
        }
        for (name, variable) in callee.variables() {
            if variable.body.value("default").is_none() && block.body.attribute(name).is_none() && callee.is_complete {
                self.fail(Problem::MissingArgument(name.clone()), block.header(), block.header(), &Value::UNKNOWN);
            }
        }
    }
}
