//! `count` and `for_each`: the instances of a resource or module call.

use super::fault::{Problem, Role};
use super::gate::Shut;
use super::loops::Iteration;
use super::machine::Machine;
use super::marks::{Marks, Reach};
use super::outcome::InstanceKey;
use crate::syntax::{Block, Expr};
use crate::terraform::Repetition;
use crate::value::{Kind, Shape, Type, Value};

const MAX_INSTANCES: f64 = 100_000.0;

impl Machine<'_> {
    /// Evaluates each instance of a block, and gives the value that a reference to the block has.
    pub fn repeat(
        &mut self,
        block: &Block,
        repetition: Repetition<'_>,
        mut instance: impl FnMut(&mut Self, InstanceKey) -> Value,
    ) -> Value {
        let mut all_marks = Marks::NONE;
        let mut run = |machine: &mut Self, key: InstanceKey| {
            machine.work.instances += 1;
            if machine.is_exhausted() {
                return machine.run_out(block.header());
            }
            // `validate` checks a block whatever its count; a plan may well have no instance of it.
            let may_be_absent = key.is_unknown() && !machine.is_open();
            let evaluate = |machine: &mut Self| {
                machine.frame.is_in_every_instance = may_be_absent;
                machine.frame.is_lost = false;
                machine.enter_instance();
                instance(machine, key)
            };
            let result = machine.marked(|machine| match (repetition.expr(), may_be_absent) {
                (Some(gate), true) => machine.behind(gate, Shut::NoElements, Reach::Maybe, evaluate).0,
                (Some(gate), false) => machine.through(gate, Shut::NoElements, evaluate),
                (None, true) => machine.aside(Reach::Maybe, evaluate).0,
                (None, false) => evaluate(machine),
            });
            all_marks |= result.marks;
            result.value.at(block.header())
        };
        let value = match repetition {
            // OpenTofu's `enabled` leaves one instance or null.
            Repetition::Single if let Some(enabled) = block.lifecycle("enabled") => {
                if self.is_symbolic() {
                    self.aside(Reach::Maybe, |machine| machine.eval(enabled));
                }
                run(self, self.unknown_key());
                Value::UNKNOWN
            }
            Repetition::Single => run(self, InstanceKey::Single),
            Repetition::Count(expr) => match self.count(expr) {
                Some(count) => Value::tuple(
                    (0..count)
                        .map(|index| {
                            self.frame.count = Some(Value::number(index as f64));
                            run(self, InstanceKey::Index(index))
                        })
                        .collect(),
                ),
                None => {
                    self.frame.count = Some(Value::unknown(Type::Number));
                    Value::unknown(Type::sequence(run(self, self.unknown_key()).ty()))
                }
            },
            Repetition::ForEach(expr) => match self.for_each(expr) {
                Iteration::Known(pairs) => Value::object(
                    pairs
                        .map(|each| {
                            let key = each.0.to_text().unwrap_or_default();
                            self.frame.each = Some(each);
                            (key.clone(), run(self, InstanceKey::Key(key)))
                        })
                        .collect(),
                ),
                Iteration::Unknown(_, value) => {
                    self.frame.each = Some((Value::unknown(Type::String), value));
                    Value::unknown(Type::mapping(run(self, self.unknown_key()).ty()))
                }
            },
        };
        // Up to here the marks are those of `count` or `for_each` alone.
        let is_barren = self.frame.marks.has(Marks::DOOMED) || self.frame.every_instance_fails;
        self.frame.marks = (self.frame.marks | all_marks).without(Marks::BARREN);
        if is_barren && self.is_symbolic() {
            self.frame.marks |= Marks::BARREN;
        }
        value.at(block.header())
    }

    /// The key that stands for all instances, right after what makes them has been evaluated.
    fn unknown_key(&self) -> InstanceKey {
        InstanceKey::Unknown(self.frame.operation)
    }

    fn count(&mut self, expr: &Expr) -> Option<usize> {
        let value = self.eval_as(expr, &Type::Number, Role::Count);
        if self.frame.failures > 0 {
            return None;
        }
        if self.is_emptied(expr, &value) {
            return Some(0);
        }
        let count = value.as_number()?;
        if count < 0.0 || count.fract() != 0.0 {
            self.fail(Problem::WrongType(Role::Count), expr.span, expr.span, &value);
            return None;
        }
        if count > MAX_INSTANCES {
            self.give_up(expr.span, "100,000 instances of one block");
            return None;
        }
        if !self.is_open() { Some(count as usize) } else { None }
    }

    fn for_each(&mut self, expr: &Expr) -> Iteration {
        let value = self.eval(expr);
        let may_have_elements =
            value.elements().is_some_and(|elements| !elements.is_empty()) || (value.is_unknown() && self.is_open());
        let is_keyless =
            value.shape() == Shape::Set && !matches!(value.ty().element(), Type::String | Type::Unknown | Type::Any);
        if is_keyless && value.is_unknown() {
            self.doom_unless_empty(expr.span);
        }
        let problem = match (&value.kind, value.shape()) {
            _ if self.frame.failures > 0 => return Iteration::of_type(&Type::Unknown),
            (Kind::Null(_), _) => Problem::Null(Role::ForEach),
            (_, Shape::Primitive | Shape::Sequence) => Problem::WrongType(Role::ForEach),
            (_, Shape::Set) if value.members().any(Value::is_null) => Problem::Null(Role::ForEachElement),
            _ if is_keyless && may_have_elements => Problem::WrongType(Role::ForEachElement),
            _ if self.is_open() => return Iteration::of_type(&value.ty()),
            _ => return Iteration::over(self.assumed_collection(expr, value)),
        };
        self.fail(problem, expr.span, expr.span, &value);
        Iteration::of_type(&Type::Unknown)
    }
}
