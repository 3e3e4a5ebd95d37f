//! Edits that give a value the shape that is wanted of it: one thing or many, a list or a map.

use super::current::{visits, with_current_element};
use super::demand::{Demand, demand};
use super::elements::is_singleton;
use super::nesting::{flattened, is_list, without_brackets, without_outer_brackets};
use super::retype::is_collection_of;
use super::validation::{in_condition, iterated};
use crate::edit::{Edit, Fix};
use crate::rules::Cx;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Kind, Shape, Type, Value, convert_declared};

pub fn fits(value: &Value, ty: &Type) -> bool {
    convert_declared(value, ty).errors.is_empty()
}

/// Whether this is `""`, `[]` or `{}`.
pub fn is_blank(expr: &Expr) -> bool {
    expr.bare().is_empty_literal() || expr.as_str() == Some("")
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
    let is_own = |origin: &Expr| {
        expr.span.contains(origin.span)
            || cx.site(origin.span).is_some_and(|site| {
                site.is_in("variable", "default") && site.parents.is_empty() && origin.is_empty_literal()
            })
    };
    let blank = Some(expr.bare())
        .filter(|expr| is_blank(expr))
        .or_else(|| cx.expr(found.origin).filter(|origin| is_blank(origin) && is_own(origin)));
    if let (Some(blank), Some(empty)) = (blank, empty(wanted.shape())) {
        return vec![Fix::plausible(format!("write `{empty}`"), [cx.edit.replace(blank, empty)])];
    }
    let visited = visits(cx, expr).pop().filter(|_| expr.bare().is_path("each", "key"));
    if visited.is_some_and(|visit| {
        cx.values(visit.collection).iter().any(|map| map.shape() == Shape::Mapping && is_collection_of(map, wanted))
    }) {
        return vec![Fix::plausible("write `each.value`", [Edit::replace(expr.bare().span, "each.value")])];
    }
    match (wanted.shape(), found.shape()) {
        (Shape::Mapping | Shape::Primitive, Shape::Mapping) if is_collection_of(found, wanted) => {
            with_current_element(cx, expr).into_iter().collect()
        }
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
    // Where any element would do, only the objects beside it show that a map is one of them.
    let beside = || cx.site(expr.span).and_then(|site| site.parent()?.args_of("concat")).unwrap_or_default();
    let holds_no_object = |list: &Expr| {
        cx.values(list)
            .iter()
            .filter(|list| is_list(list))
            .flat_map(|list| list.members())
            .any(|member| member.shape() != Shape::Mapping)
    };
    let is_doubtful = found.shape() == Shape::Mapping
        && element.shape() == Shape::Unknown
        && cx
            .site(expr.span)
            .and_then(|site| site.parent())
            .is_some_and(|parent| matches!(parent.kind, ExprKind::Call(_)))
        && (beside().is_empty() || beside().iter().any(holds_no_object));
    if is_doubtful || !fits(found, &element) {
        let parts = (found.shape() == Shape::Mapping).then_some(["values", "keys"]).into_iter().flatten();
        return parts
            .map(|function| Fix::guess(format!("pass the map's {function}"), cx.edit.call(function, expr)))
            .collect();
    }
    // Text such as "a,b" or "[1]" may well stand for several elements.
    let text = found.as_str().unwrap_or_default();
    let is_packed = text.contains([',', ' ', '\n']) || text.starts_with('[');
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
    if let Some(fix) = with_current_element(cx, expr) {
        return vec![fix];
    }
    // A validation that looked at one element would let bad values through.
    if let Some(site) = in_condition(cx, expr.span) {
        return iterated(cx, &site.attribute.value).into_iter().collect();
    }
    let is_set = matches!(found.kind, Kind::Set(_)) || found.shape() == Shape::Set;
    let edits = if is_set || matches!(expr.kind, ExprKind::Splat(_)) {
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

/// Applies `single`, which takes one element where it is given `list`, to each of them, if a list is wanted of it.
pub fn for_each_element(cx: &Cx<'_>, single: &Expr, list: &Expr) -> Option<Fix> {
    let brackets = cx.site(single.span)?.outermost().parent().filter(|parent| matches!(parent.as_tuple(), Some([_])));
    let place = brackets.unwrap_or(single);
    let name = cx.edit.element_name(list, place);
    let each = cx.edit.text_with(single.span, &[Edit::replace(list.span, name.clone())]);
    let code = format!("[for {name} in {} : {each}]", cx.edit.text(list));
    (demand(cx, place) == Demand::Many && !each.starts_with("<<"))
        .then(|| Fix::plausible("apply it to each element", [cx.edit.replace(place, &code)]))
}
