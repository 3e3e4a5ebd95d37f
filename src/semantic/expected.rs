//! What the code around an expression expects of it: a type, or at least one thing or many.

use super::elements::attribute_read;
use super::model::Model;
use crate::source::Span;
use crate::syntax::{BinaryOp, Expr, ExprKind, Part, Site};
use crate::terraform::{Demand, Function};
use crate::value::{Shape, Truth, Type};

/// How many locals a value is followed through.
const MAX_DEPTH: usize = 3;

impl Model<'_> {
    /// The type that a provider or a called module declares for this part of an argument.
    pub fn expected_type(&self, expr: &Expr) -> Option<Type> {
        let site = self.site(expr.span)?.outermost();
        let mut ty = self.argument_type(&site).or_else(|| self.variable_type(&site))?;
        for ancestor in site.path() {
            ty = type_within(ancestor, ty, expr.span)?;
        }
        Some(ty)
    }

    fn variable_type(&self, site: &Site<'_>) -> Option<Type> {
        let [call] = site.blocks[..] else { return None };
        let callee = self.project.callee(self.module(call.span)?.id, call)?;
        Some(self.evaluation.declared(callee.id, &site.attribute.key.name)?.ty.clone())
    }

    pub fn demand(&self, expr: &Expr) -> Demand {
        self.demand_within(expr, MAX_DEPTH)
    }

    /// Whether a value of this type is what the place of `expr` asks for: one thing, or many.
    pub fn suits(&self, expr: &Expr, ty: &Type) -> Truth {
        if attribute_read(self, expr).is_some_and(|(_, next)| ty.attribute(next).is_some()) {
            return Truth::Yes;
        }
        let is_many = match ty {
            Type::Unknown | Type::Any | Type::Object(_) | Type::Mapping(_) => return Truth::Unknown,
            _ => ty.shape() != Shape::Primitive,
        };
        // A key is taken from a map as an attribute is from one object.
        let is_stepped_into = self.user(expr).and_then(Expr::base).is_some_and(|base| base.span.contains(expr.span));
        match self.demand(expr) {
            _ if is_stepped_into && ty.shape() == Shape::Mapping => Truth::Yes,
            Demand::Either => Truth::Unknown,
            demand => (is_many == (demand == Demand::Many)).into(),
        }
    }

    fn demand_within(&self, expr: &Expr, depth: usize) -> Demand {
        let Some(site) = self.site(expr.span).map(|site| site.outermost()) else { return Demand::Either };
        let is = |other: &Expr| other.span == site.expr.span;
        match self.expected_type(expr) {
            Some(Type::Object(_) | Type::String | Type::Number | Type::Bool) => return Demand::One,
            Some(ty) if ty.shape() != Shape::Unknown => return Demand::Many,
            _ => {}
        }
        let Some(parent) = site.parent() else { return self.demand_of_argument(&site, depth) };
        match &parent.kind {
            ExprKind::Template(parts)
                if parts.iter().any(|part| matches!(part, Part::For(head, _) if is(&head.collection))) =>
            {
                Demand::Many
            }
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, _) => Demand::Either,
            ExprKind::Index(base, key) if is(base) && key.as_str().is_none() => Demand::Many,
            ExprKind::Template(_)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Attr(..)
            | ExprKind::Index(..) => Demand::One,
            ExprKind::Splat(splat) if is(&splat.source) => Demand::Many,
            ExprKind::Conditional(parts) if is(&parts[0]) => Demand::One,
            ExprKind::Conditional(_) => self.demand_within(parent, depth),
            ExprKind::For(for_) if is(&for_.head.collection) => Demand::Many,
            ExprKind::For(for_) if !is(&for_.value) => Demand::One,
            ExprKind::Call(call) if Function::called_by(call).chooses_an_argument() => {
                self.demand_within(parent, depth)
            }
            ExprKind::Call(call) => match call.args.iter().position(is) {
                Some(index) if call.expands && index + 1 == call.args.len() => Demand::Many,
                Some(index) => Function::called_by(call).parameter(index).takes,
                None => Demand::Either,
            },
            _ => Demand::Either,
        }
    }

    fn demand_of_argument(&self, site: &Site<'_>, depth: usize) -> Demand {
        if site.is_in_for_each() {
            return Demand::Many;
        }
        if site.is_in_count() || site.is_in_condition() {
            return Demand::One;
        }
        let Some(readers) = self.readers_of_local(site) else { return Demand::Either };
        if depth == 0 {
            return Demand::Either;
        }
        let demands = readers.iter().map(|reader| self.demand_within(reader, depth - 1));
        let mut definite = demands.filter(|demand| *demand != Demand::Either);
        match definite.next() {
            Some(first) if definite.all(|other| other == first) => first,
            _ => Demand::Either,
        }
    }
}

/// The type expected of the part of `outer` that holds `span`, where `ty` is expected of `outer`.
fn type_within(outer: &Expr, ty: Type, span: Span) -> Option<Type> {
    match (&outer.kind, &ty) {
        (ExprKind::Object(items), Type::Object(_)) => {
            let item = items.iter().find(|item| item.value.span.contains(span))?;
            Some(ty.field(item.key.as_str()?)?.ty.clone())
        }
        (ExprKind::Object(_), Type::Map(_)) | (ExprKind::Tuple(_), Type::List(_) | Type::Set(_)) => Some(ty.element()),
        (ExprKind::For(for_), _) if for_.value.span.contains(span) && !for_.groups => Some(ty.element()),
        (ExprKind::Conditional(parts), _) if !parts[0].span.contains(span) => Some(ty),
        _ if outer.bare().span != outer.span => Some(ty),
        _ => None,
    }
}
