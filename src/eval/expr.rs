//! Evaluates an expression: the dispatch, and the constructs too small for a file of their own.

use super::fault::{Problem, Role};
use super::machine::Machine;
use super::marks::Sample;
use super::symbolic::operation_of;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Item};
use crate::terraform::var_files::is_replaced_later;
use crate::value::{Kind, MAX_SIZE, Type, Value, convert};

impl Machine<'_> {
    pub fn eval(&mut self, expr: &Expr) -> Value {
        self.eval_by(expr, |machine| machine.compute(expr))
    }

    /// Does for an expression all that is not particular to its kind, and leaves that to `compute`.
    #[inline(always)]
    pub fn eval_by(&mut self, expr: &Expr, compute: impl FnOnce(&mut Self) -> Value) -> Value {
        self.work.steps += 1;
        if self.is_exhausted() {
            return self.run_out(expr.span);
        }
        if self.question.is_some() {
            self.answer_at(expr);
        }
        // Not through `operation`, which would copy the value once more.
        let outer = self.begin_operation();
        let mut value = compute(self);
        if self.is_symbolic() {
            self.end_operation(outer, || operation_of(expr), &mut value);
        }
        match &value.kind {
            Kind::Unknown(_) => self.doubt_if(true),
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) | Kind::String(_) => {}
            // Values that pass the full size turn unknown without a word. Stopping at half lets us say so.
            _ if value.size() > MAX_SIZE / 2 => {
                value = self.give_up(expr.span, "a million elements in one value");
                self.doubt_if(true);
            }
            // A list or map with unknown parts has been converted, and may not have been convertible.
            Kind::List(_) | Kind::Map(_) => self.doubt_if(matches!(expr.kind, ExprKind::Call(_)) && !value.is_known()),
            Kind::Tuple(_) | Kind::Set(_) | Kind::Object(_) | Kind::Partial(_) => {}
        }
        if value.origin == Span::NOWHERE {
            value.origin = expr.span;
        }
        if self.samples.is_some() {
            self.record(expr, &value);
        }
        value
    }

    #[inline(never)]
    fn record(&mut self, expr: &Expr, value: &Value) {
        if let Some(samples) = &mut self.samples
            && self.sampled_item.is_none_or(|item| self.frame.item == Some(item))
        {
            samples
                .push((expr.span, Sample { value: value.clone(), marks: self.frame.marks, reach: self.frame.reach }));
        }
    }

    /// The larger constructs are kept out of line, so that the frame of [`Self::eval`] stays small.
    #[inline(always)]
    fn compute(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::Null => Value::null(Type::Any),
            ExprKind::Bool(value) => Value::bool(*value),
            ExprKind::Number(number) => Value::number_or_unknown(*number),
            ExprKind::String(text) if self.home.is_none() && is_replaced_later(text) => Value::unknown(Type::String),
            ExprKind::String(text) => Value::string(text.clone()),
            ExprKind::Template(parts) => match expr.as_wrapped() {
                Some(inner) => self.eval(inner),
                None => self.template(parts, expr.span),
            },
            ExprKind::Tuple(elements) => self.tuple(elements),
            ExprKind::Object(items) => self.object(items),
            ExprKind::Name(name) => self.name(name, expr.span),
            ExprKind::Attr(base, attr, _) => self.dotted(expr, base, attr),
            ExprKind::Index(base, key) => self.index(expr, base, key),
            ExprKind::Splat(splat) => self.splat(expr, splat),
            ExprKind::Element => self.frame.element.clone(),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::Paren(inner) => self.eval(inner),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, operands) => self.binary(expr, *op, operands),
            ExprKind::Conditional(parts) => self.conditional(expr, parts),
            ExprKind::For(for_) => self.for_expr(expr, for_),
        }
    }

    /// Evaluates an operand that must be a `ty` and not null. One that is not reads as an unknown `ty`.
    pub fn eval_as(&mut self, expr: &Expr, ty: &Type, role: Role) -> Value {
        let value = self.eval(expr);
        if value.is_primitive(ty) {
            return value;
        }
        let problem = match convert(&value, ty) {
            _ if value.is_null() => Problem::Null(role),
            Some(converted) => return converted,
            None => Problem::WrongType(role),
        };
        self.fail(problem, expr.span, expr.span, &value);
        Value::unknown(ty.clone())
    }

    #[inline(never)]
    fn tuple(&mut self, elements: &[Expr]) -> Value {
        Value::tuple(elements.iter().map(|element| self.eval(element)).collect())
    }

    #[inline(never)]
    fn object(&mut self, items: &[Item]) -> Value {
        let mut entries = Vec::with_capacity(items.len());
        let mut has_unknown_key = false;
        for item in items {
            let key = match &item.key.kind {
                ExprKind::String(key) => Some(key.clone()),
                _ => self.eval_as(&item.key, &Type::String, Role::Key).to_text(),
            };
            has_unknown_key |= key.is_none();
            entries.push((key.unwrap_or_default(), self.eval(&item.value)));
        }
        if has_unknown_key {
            return Value::unknown(Type::mapping(Type::common(entries.iter().map(|entry| entry.1.ty()))));
        }
        Value::object(entries)
    }
}
