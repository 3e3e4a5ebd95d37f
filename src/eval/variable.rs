//! Input variables: the given value or the default, converted and validated.

use super::declared::Declared;
use super::fault::{Problem, Role};
use super::machine::{CurrentModule, Machine, Progress};
use super::marks::{Marked, Marks, Reach};
use super::outcome::{Argument, InstanceKey};
use crate::source::Span;
use crate::syntax::{Atom, Block, Expr};
use crate::terraform::Symbol;
use crate::value::{Type, Value};

impl<'a> Machine<'a> {
    pub fn variable(&mut self, home: CurrentModule<'a>, item: usize, name: Atom, block: &Block) -> Value {
        let Some(declared) = home.evaluator.declared(home.module.id, item) else { return Value::UNKNOWN };
        if declared.is_sensitive {
            self.frame.marks |= Marks::SECRET | Marks::SENSITIVE;
        }
        self.depend_on(|| declared.ty.digest());
        for fault in declared.faults.iter().filter(|fault| fault.problem.is_error() || home.concrete.is_none()) {
            self.report(fault.problem.clone(), fault.site, fault.operand, &fault.found);
        }
        let unknown = || Value::unknown(declared.ty.opened());
        let (value, given_at) = match home.concrete {
            None => (unknown(), Span::NOWHERE),
            Some(concrete) => {
                let argument = concrete.argument(name);
                self.frame.marks |= argument.map_or(concrete.default_marks, |argument| argument.given.marks);
                let takes_default = |given: &Value| given.is_null() && !declared.is_nullable;
                match (argument.filter(|argument| !takes_default(&argument.given.value)), &declared.default) {
                    (Some(argument), _) => (self.given_value(home, name, declared, argument), argument.site),
                    (None, Some(default)) => (default.clone(), declared.default_site),
                    (None, None) => (unknown(), Span::NOWHERE),
                }
            }
        };
        if !declared.has_validations {
            return if self.frame.failures > 0 { Value::UNKNOWN } else { value };
        }
        // A validation reads the variable that it belongs to.
        self.progress[item] = Progress::Validating(Box::new(Marked { value: value.clone(), marks: self.frame.marks }));
        let validations = block.body.blocks_of("validation");
        let answers: Vec<Value> =
            validations.filter_map(|validation| self.validate(&name, validation, &value, given_at)).collect();
        if self.is_symbolic() && !answers.is_empty() {
            self.plan(Symbol::Variable(name), InstanceKey::Single, Value::tuple(answers));
        }
        if self.frame.failures > 0 { Value::UNKNOWN } else { value }
    }

    fn given_value(&mut self, home: CurrentModule<'a>, name: Atom, declared: &Declared, argument: &Argument) -> Value {
        let given = &argument.given.value;
        self.depend_on(|| given.digest());
        let value = self.convert_input(home.module.id, name, &declared.ty, given, argument.site);
        match &declared.default {
            // An unknown value may be null, and then gives way to the default.
            Some(default) if self.is_symbolic() && !declared.is_nullable && value.is_unknown() => {
                value.identified(self.frame.operation).within(default.digest())
            }
            _ => value,
        }
    }

    /// The answer of the condition.
    fn validate(&mut self, name: &str, validation: &Block, value: &Value, given_at: Span) -> Option<Value> {
        let reads_variable = |part: &Expr| {
            part.as_member().is_some_and(|member| member.name == name && member.base.as_name() == Some("var"))
        };
        let condition = validation.body.value("condition")?;
        if !condition.any(reads_variable) {
            return Some(self.fail(Problem::IgnoresVariable, condition.span, condition.span, value));
        }
        let answer = self.eval_as(condition, &Type::Bool, Role::Validation);
        if answer.as_bool() == Some(false) && !self.is_open() {
            self.fail(Problem::Refused(given_at), condition.span, condition.span, value);
        }
        if self.is_open()
            && let Some(message) = validation.body.value("error_message")
        {
            self.aside(Reach::Maybe, |machine| machine.eval(message));
        }
        Some(answer)
    }
}
