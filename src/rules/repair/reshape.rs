//! Edits that give a value the shape that is wanted of it: one thing or many, a list or a map.

use super::elements::is_singleton;
use super::nesting::{flattened, is_list, without_brackets, without_outer_brackets};
use crate::edit::Fix;
use crate::rules::Cx;
use crate::syntax::Expr;
use crate::value::{Kind, Shape, Type, Value, convert_declared};

pub fn fits(value: &Value, ty: &Type) -> bool {
    convert_declared(value, ty).errors.is_empty()
}

/// The literal for an empty collection of this shape.
pub fn empty(shape: Shape) -> Option<&'static str> {
    match shape {
        Shape::Sequence | Shape::Set => Some("[]"),
        Shape::Mapping => Some("{}"),
        Shape::Primitive | Shape::Unknown => None,
    }
}

/// Ways to turn `expr`, whose value is `found`, into a `wanted`.
pub fn reshaped(cx: &Cx<'_>, expr: &Expr, found: &Value, wanted: &Type) -> Vec<Fix> {
    let is_blank = |expr: &&Expr| expr.is_empty_literal() || expr.as_str() == Some("");
    let blank = Some(expr.bare())
        .filter(is_blank)
        .or_else(|| cx.expr(found.origin).filter(|origin| is_blank(origin) && expr.span.contains(origin.span)));
    if let (Some(blank), Some(empty)) = (blank, empty(wanted.shape())) {
        return vec![Fix::plausible(format!("write `{empty}`"), [cx.edit.replace(blank, empty)])];
    }
    match (wanted.shape(), found.shape()) {
        (Shape::Sequence, Shape::Set) if fits(found, wanted) => {
            vec![Fix::plausible("convert the set with tolist()", cx.edit.call("tolist", expr))]
        }
        (Shape::Sequence | Shape::Set, Shape::Sequence | Shape::Set) => flattened(cx, expr, found),
        (Shape::Sequence | Shape::Set, Shape::Primitive | Shape::Mapping) => as_many(cx, expr, found, wanted),
        (Shape::Primitive | Shape::Mapping, Shape::Sequence | Shape::Set) => as_one(cx, expr, found, wanted),
        _ => Vec::new(),
    }
}

fn as_many(cx: &Cx<'_>, expr: &Expr, found: &Value, wanted: &Type) -> Vec<Fix> {
    let element = wanted.element();
    if !fits(found, &element) {
        let parts = (found.shape() == Shape::Mapping).then_some(["values", "keys"]).into_iter().flatten();
        return parts
            .map(|function| Fix::guess(format!("pass the map's {function}"), cx.edit.call(function, expr)))
            .collect();
    }
    // Text such as "a,b" or "[1]" may well stand for several elements.
    let text = found.as_str().unwrap_or_default();
    let is_packed = text.contains(',') || text.starts_with('[');
    let split = text
        .contains(',')
        .then(|| Fix::guess("split it at the commas", cx.edit.wrap(expr.bare(), "split(\",\", ", ")")));
    let wrapped = Fix::plausible("make it a list of one", cx.edit.wrap(expr.bare(), "[", "]")).guess_if(is_packed);
    [wrapped].into_iter().chain(split).collect()
}

/// Ways to take the one element of a list. With several, the choice is the author's.
pub fn as_one(cx: &Cx<'_>, expr: &Expr, found: &Value, wanted: &Type) -> Vec<Fix> {
    let expr = expr.bare();
    if let Some(fix) =
        without_brackets(cx, expr).filter(|_| found.members().all(|only| !is_list(only) && fits(only, wanted)))
    {
        return vec![fix];
    }
    if expr.as_tuple().is_some() || !found.members().all(|element| fits(element, wanted)) {
        return Vec::new();
    }
    let is_set = matches!(found.kind, Kind::Set(_)) || found.shape() == Shape::Set;
    let edits = if is_set || matches!(expr.kind, crate::syntax::ExprKind::Splat(_)) {
        cx.edit.call("one", expr)
    } else {
        cx.edit.wrap(expr, "", "[0]")
    };
    let picked = Fix::plausible("take its one element", edits);
    match without_outer_brackets(cx, expr) {
        Some(fix) => vec![fix],
        None if is_singleton(cx, expr) => vec![picked],
        None => vec![Fix { title: "take its first element".to_owned(), ..picked }.guess_if(true)],
    }
}
