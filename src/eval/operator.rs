//! Unary and binary operators.

use super::fault::{Oddity, Role};
use super::machine::Machine;
use super::marks::Reach;
use crate::source::exact_result;
use crate::syntax::{BinaryOp, Expr, UnaryOp};
use crate::value::{Truth, Type, Value};

impl Machine<'_> {
    pub fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Value {
        match op {
            UnaryOp::Not => self.bool_operand(operand).map_or(Value::unknown(Type::Bool), |value| Value::bool(!value)),
            UnaryOp::Negate => Value::number_or_unknown(self.number_operand(operand).map(|number| -number)),
        }
    }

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
            BinaryOp::Modulo => self.arithmetic(left, right, |a, b| a % b),
        }
    }

    pub fn bool_operand(&mut self, expr: &Expr) -> Option<bool> {
        self.eval_as(expr, &Type::Bool, Role::Bool).as_bool()
    }

    fn number_operand(&mut self, expr: &Expr) -> Option<f64> {
        self.eval_as(expr, &Type::Number, Role::Number).as_number()
    }

    /// Current engines hide the errors of an operand that does not matter, so `x == null || x.a` works.
    fn logical(&mut self, decisive: bool, left: &Expr, right: &Expr) -> Value {
        let first = self.bool_operand(left);
        let second = match first {
            Some(first) if first == decisive => {
                if self.is_open() {
                    self.aside(Reach::Never, |machine| machine.eval(right));
                }
                return Value::bool(decisive);
            }
            Some(_) => self.bool_operand(right),
            None => {
                self.aside(Reach::Maybe, |machine| machine.bool_operand(right)).0.filter(|second| *second == decisive)
            }
        };
        second.map_or(Value::unknown(Type::Bool), Value::bool)
    }

    fn equality(&mut self, expr: &Expr, left: &Expr, right: &Expr) -> Truth {
        let (a, b) = (self.eval(left), self.eval(right));
        let answer = a.equals(&b);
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
