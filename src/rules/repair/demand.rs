//! Whether the code around an expression wants one thing or a collection.

use crate::project::Symbol;
use crate::rules::Cx;
use crate::syntax::{BinaryOp, Call, Expr, ExprKind, Part, Site};
use crate::value::{Shape, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// A primitive, or one object.
    One,
    Many,
    Either,
}

/// How many locals a value is followed through.
const MAX_DEPTH: usize = 3;

pub fn demand(cx: &Cx<'_>, expr: &Expr) -> Demand {
    demand_within(cx, expr, MAX_DEPTH)
}

fn demand_within(cx: &Cx<'_>, expr: &Expr, depth: usize) -> Demand {
    let Some(site) = cx.site(expr.span).map(|site| site.outermost()) else { return Demand::Either };
    let is = |other: &Expr| other.span == site.expr.span;
    match declared_type(cx, &site) {
        Some(Type::Object(_) | Type::String | Type::Number | Type::Bool) => return Demand::One,
        Some(ty) if ty.shape() != Shape::Unknown => return Demand::Many,
        _ => {}
    }
    let Some(parent) = site.parent() else { return of_attribute(cx, &site, depth) };
    match &parent.kind {
        ExprKind::Template(parts)
            if parts.iter().any(|part| matches!(part, Part::For(head, _) if is(&head.collection))) =>
        {
            Demand::Many
        }
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, _) => Demand::Either,
        ExprKind::Index(base, key) if is(base) => {
            if key.as_str().is_some() {
                Demand::One
            } else {
                Demand::Many
            }
        }
        ExprKind::Template(_)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::Attr(..)
        | ExprKind::Index(..) => Demand::One,
        ExprKind::Splat(splat) if is(&splat.source) => Demand::Many,
        ExprKind::Conditional(parts) if is(&parts[0]) => Demand::One,
        ExprKind::Conditional(_) => demand_within(cx, parent, depth),
        ExprKind::For(for_) if is(&for_.head.collection) => Demand::Many,
        ExprKind::For(for_) if !is(&for_.value) => Demand::One,
        ExprKind::Call(call) if matches!(call.name(), "try" | "coalesce") => demand_within(cx, parent, depth),
        ExprKind::Call(call) => call.args.iter().position(is).map_or(Demand::Either, |index| of_argument(call, index)),
        _ => Demand::Either,
    }
}

fn of_attribute(cx: &Cx<'_>, site: &Site<'_>, depth: usize) -> Demand {
    let name = &site.attribute.key.name;
    if site.blocks.last().is_none_or(|block| block.kind.name != "locals") {
        return match name.as_str() {
            "for_each" => Demand::Many,
            "count" | "condition" => Demand::One,
            _ => Demand::Either,
        };
    }
    let Some(module) = cx.module(site.expr.span).filter(|_| depth > 0) else { return Demand::Either };
    let readers = cx.references(module.id, &Symbol::Local(name.clone()));
    let mut demands =
        readers.iter().map(|reader| demand_within(cx, reader, depth - 1)).filter(|demand| *demand != Demand::Either);
    demands.next().filter(|first| demands.all(|other| other == *first)).unwrap_or(Demand::Either)
}

fn of_argument(call: &Call, index: usize) -> Demand {
    match (call.name(), index) {
        _ if call.expands && index + 1 == call.args.len() => Demand::Many,
        ("concat" | "zipmap" | "setunion" | "setintersection" | "setsubtract" | "setproduct" | "coalescelist", _)
        | ("join", 1..)
        | (
            "toset" | "tolist" | "flatten" | "distinct" | "compact" | "sort" | "reverse" | "slice" | "element"
            | "contains" | "index" | "alltrue" | "anytrue" | "sum" | "one" | "chunklist" | "length",
            0,
        ) => Demand::Many,
        (
            "lower" | "upper" | "title" | "trimspace" | "trim" | "trimprefix" | "trimsuffix" | "replace" | "split"
            | "substr" | "regex" | "regexall" | "tostring" | "tonumber" | "tobool" | "jsondecode" | "yamldecode"
            | "base64encode" | "cidrsubnet" | "cidrhost" | "startswith" | "endswith" | "file" | "md5" | "sha256",
            _,
        )
        | ("lookup", 1) => Demand::One,
        _ => Demand::Either,
    }
}

/// The type that a called module declares for this part of an argument.
fn declared_type(cx: &Cx<'_>, site: &Site<'_>) -> Option<Type> {
    let [call] = site.blocks[..] else { return None };
    let callee = cx.project.callee(cx.module(site.expr.span)?.id, call)?;
    let whole = cx.evaluation.declared(callee.id, &site.attribute.key.name)?.ty.clone();
    let span = site.expr.span;
    site.parents.iter().try_fold(whole, |ty, parent| match (&parent.kind, &ty) {
        (ExprKind::Object(items), Type::Object(_)) => {
            Some(ty.field(items.iter().find(|item| item.value.span.contains(span))?.key.as_str()?)?.ty.clone())
        }
        (ExprKind::Object(_), Type::Map(_)) | (ExprKind::Tuple(_), Type::List(_) | Type::Set(_)) => Some(ty.element()),
        (ExprKind::For(for_), _) if for_.value.span.contains(span) && !for_.groups => Some(ty.element()),
        (ExprKind::Conditional(parts), _) if !parts[0].span.contains(span) => Some(ty),
        _ => parent.bare().span.ne(&parent.span).then_some(ty),
    })
}
