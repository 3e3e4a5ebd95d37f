//! Unary and binary operators.

use super::conditional::has_no_type_on_failure;
use super::fault::{Oddity, Problem, Role};
use super::gate::Shut;
use super::machine::Machine;
use super::marks::Reach;
use crate::source::exact_result;
use crate::syntax::{BinaryOp, Expr, UnaryOp};
use crate::value::{Truth, Type, Value, convert};

impl Machine<'_> {
    #[inline(never)]
    pub fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Value {
        match op {
            UnaryOp::Not => self.bool_operand(operand).map_or(Value::unknown(Type::Bool), |value| Value::bool(!value)),
            UnaryOp::Negate => Value::number_or_unknown(self.number_operand(operand).map(|number| -number)),
        }
    }

    #[inline(never)]
    pub fn binary(&mut self, expr: &Expr, op: BinaryOp, [left, right]: &[Expr; 2]) -> Value {
        match op {
            BinaryOp::Or => self.logical(true, left, right),
            BinaryOp::And => self.logical(false, left, right),
            BinaryOp::Equal => self.equality(expr, left, right).into(),
            BinaryOp::NotEqual => (!self.equality(expr, left, right)).into(),
            BinaryOp::Less => self.comparison(left, right, f64::lt),
            BinaryOp::LessOrEqual => self.comparison(left, right, f64::le),
            BinaryOp::Greater => self.comparison(left, right, f64::gt),
            BinaryOp::GreaterOrEqual => self.comparison(left, right, f64::ge),
            BinaryOp::Add => self.arithmetic(left, right, |a, b| a + b),
            BinaryOp::Subtract => self.arithmetic(left, right, |a, b| a - b),
            BinaryOp::Multiply => self.arithmetic(left, right, |a, b| a * b),
            BinaryOp::Divide => self.arithmetic(left, right, |a, b| a / b),
            // Adding zero drops the sign that the engines' remainder does not have.
            BinaryOp::Modulo => self.arithmetic(left, right, |a, b| a % b + 0.0),
        }
    }

    pub fn bool_operand(&mut self, expr: &Expr) -> Option<bool> {
        self.eval_as(expr, &Type::Bool, Role::Bool).as_bool()
    }

    fn number_operand(&mut self, expr: &Expr) -> Option<f64> {
        self.eval_as(expr, &Type::Number, Role::Number).as_number()
    }

    /// Current engines hide the errors of an operand that does not matter, on either side, so both
    /// `x == null || x.a` and `x.a || x == null` work. Its type still has to be right.
    fn logical(&mut self, decisive: bool, left: &Expr, right: &Expr) -> Value {
        let before = self.checkpoint();
        let a = self.eval(left);
        let left_failed = self.has_failed_since(&before);
        let Ok(first) = self.logical_operand(left, &a) else { return Value::unknown(Type::Bool) };
        let first = if left_failed { None } else { self.assumed(left, first) };
        let shut_by = Shut::Condition(decisive);
        let (b, right_failed) = match first {
            Some(first) if first == decisive => self.aside(Reach::Never, |machine| machine.eval(right)),
            Some(_) => (self.through(left, shut_by, |machine| machine.eval(right)), false),
            None => self.behind(left, shut_by, self.reach_behind(left), |machine| machine.eval(right)),
        };
        // An operand that fails may have no type left to be wrong.
        let is_typed = !right_failed && (!b.is_unknown() || self.is_open() || first == Some(!decisive));
        self.doubt_if(!is_typed && b.ty() != Type::Bool && !(right_failed && has_no_type_on_failure(right, &b)));
        let Ok(second) = (if is_typed { self.logical_operand(right, &b) } else { Ok(None) }) else {
            return Value::unknown(Type::Bool);
        };
        // `validate` sees no variable's value, so there an unknown operand hides nothing.
        let may_decide = second.map_or(!self.is_open(), |second| second == decisive);
        if left_failed && !right_failed && may_decide {
            self.retract(&before, left.span);
        }
        match (first, second) {
            _ if first == Some(decisive) || second == Some(decisive) => Value::bool(decisive),
            (Some(_), Some(_)) => match [(left, &a), (right, &b)].into_iter().find(|(_, value)| value.is_null()) {
                Some((operand, null)) => {
                    self.fail(Problem::Null(Role::Bool), operand.span, operand.span, null);
                    Value::unknown(Type::Bool)
                }
                None => Value::bool(!decisive),
            },
            _ => Value::unknown(Type::Bool),
        }
    }

    /// A null counts as false wherever that decides the result.
    fn logical_operand(&mut self, expr: &Expr, value: &Value) -> Result<Option<bool>, ()> {
        match convert(value, &Type::Bool) {
            Some(converted) if converted.is_null() => Ok(Some(false)),
            Some(converted) => Ok(converted.as_bool()),
            None => {
                self.fail(Problem::WrongType(Role::Bool), expr.span, expr.span, value);
                Err(())
            }
        }
    }

    fn equality(&mut self, expr: &Expr, left: &Expr, right: &Expr) -> Truth {
        let (a, b) = (self.eval(left), self.eval(right));
        // Left unknown, this would be a gate that no input can shut.
        if self.is_symbolic()
            && ((b.is_null() && self.is_never_null(left)) || (a.is_null() && self.is_never_null(right)))
        {
            return Truth::No;
        }
        let answer = a.equals(&b);
        if answer == Truth::Unknown && self.is_presumed(expr) {
            return Truth::No;
        }
        if answer == Truth::No && !a.is_null() && !b.is_null() && a.ty().same(&b.ty()) == Truth::No {
            self.note(Oddity::NeverEqual(b), expr.span, left.span, &a);
        }
        answer
    }

    fn comparison(&mut self, left: &Expr, right: &Expr, compare: fn(&f64, &f64) -> bool) -> Value {
        let operands = self.number_operand(left).zip(self.number_operand(right));
        operands.map_or(Value::unknown(Type::Bool), |(a, b)| Value::bool(compare(&a, &b)))
    }

    fn arithmetic(&mut self, left: &Expr, right: &Expr, compute: fn(f64, f64) -> f64) -> Value {
        let operands = self.number_operand(left).zip(self.number_operand(right));
        Value::number_or_unknown(operands.and_then(|(a, b)| exact_result(&[a, b], compute(a, b))))
    }
}
