//! The removed `list()` and `map()` functions, as literals.

use crate::edit::{Edit, Fix};
use crate::semantic::{Model, named_block};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Site};
use crate::terraform::Feature;
use crate::value::Type;

pub fn as_literal(model: &Model<'_>, call: &Expr) -> Option<Fix> {
    let site = model.site(call.span)?;

    // The functions gave one element type, which matters to `==` and where the arguments differ in kind.
    let is_compared = site.outermost().parent().is_some_and(|parent| matches!(parent.kind, ExprKind::Binary(..)));
    // Where the engine may still have the functions, the code may work, and its types have to stay.
    let may_work = model
        .module(call.span)
        .is_some_and(|module| model.project.engines(module.id).may_keep(Feature::ListAndMapFunctions));
    let needs_conversion = |values: Vec<&Expr>| {
        let is_mixed = values.iter().any(|value| matches!(value.kind, ExprKind::Number(_) | ExprKind::Bool(_)))
            && values.iter().any(|value| value.as_str().is_some());
        let is_idle = ends_as_strings(model, &site) || (are_alike(&values) && is_beside_tuple(model, &site));
        !site.blocks.is_empty() && !site.is_in_default() && (is_compared || is_mixed || may_work) && !is_idle
    };
    if let Some(elements) = call.args_of("list") {
        let (open, close) = parentheses(model, call)?;
        let (before, after) = if needs_conversion(elements.iter().collect()) { ("tolist([", "])") } else { ("[", "]") };
        return Some(Fix::evident("write a list literal", [Edit::replace(open, before), Edit::replace(close, after)]));
    }
    let args = call.args_of("map")?;
    map_literal(model, call, args, needs_conversion(args.iter().skip(1).step_by(2).collect()))
}

/// Whether each element is made a string anyway, so that neither its type nor the collection's can show.
///
/// `concat` and `merge` alone do not do that: they give a list or map only if all their arguments are one.
fn ends_as_strings(model: &Model<'_>, site: &Site<'_>) -> bool {
    let site = site.outermost();
    let Some(user) = site.up() else {
        let expected = model.expected_type(site.expr);
        return matches!(expected, Some(Type::List(element) | Type::Set(element) | Type::Map(element)) if *element == Type::String);
    };
    let is_call_of = |functions: &[&str]| functions.iter().any(|function| user.expr.args_of(function).is_some());
    is_call_of(&["compact", "join", "sort"]) || (is_call_of(&["concat", "merge"]) && ends_as_strings(model, &user))
}

/// Whether values surely have one type as they are.
fn are_alike(values: &[&Expr]) -> bool {
    values.len() <= 1 || values.iter().all(|value| value.as_str().is_some())
}

/// Whether this is an argument of a `concat` that has a tuple among the others, and so converts nothing.
fn is_beside_tuple(model: &Model<'_>, site: &Site<'_>) -> bool {
    let is_tuple = |arg: &Expr| match &arg.bare().kind {
        ExprKind::Tuple(_) => true,
        ExprKind::Splat(splat) => named_block(model, &splat.source)
            .is_some_and(|block| block.kind.name != "module" && block.count().is_some()),
        _ => false,
    };
    site.outermost().parent().and_then(|parent| parent.args_of("concat")).is_some_and(|args| args.iter().any(is_tuple))
}

/// The function's name with its opening parenthesis, and the closing one.
fn parentheses(model: &Model<'_>, call: &Expr) -> Option<(Span, Span)> {
    Some((call.span.head(model.text(call.span).find('(')? as u32 + 1), call.span.tail(1)))
}

/// Writes a call's alternating keys and values as an object, or with `tomap` around it.
pub fn map_literal(model: &Model<'_>, call: &Expr, args: &[Expr], converts: bool) -> Option<Fix> {
    if !args.len().is_multiple_of(2) {
        return None;
    }
    let (open, close) = parentheses(model, call)?;
    let (before, after) = if converts { ("tomap({", "})") } else { ("{", "}") };
    let inside = model.text(open.until(close));
    let pad = |is_spaced: bool| if is_spaced || args.is_empty() { "" } else { " " };
    let mut edits = vec![Edit::replace(open, format!("{before}{}", pad(inside.starts_with(char::is_whitespace))))];
    for pair in args.chunks_exact(2) {
        let (key, value) = (&pair[0], &pair[1]);
        let needs_parentheses = !matches!(key.kind, ExprKind::String(_) | ExprKind::Template(_) | ExprKind::Paren(_));
        if needs_parentheses {
            edits.push(Edit::before(key.span, "("));
        }
        edits.push(Edit::replace(key.span.until(value.span), if needs_parentheses { ") = " } else { " = " }));
    }
    edits.push(Edit::replace(close, format!("{}{after}", pad(inside.ends_with(char::is_whitespace)))));
    Some(Fix::evident("write a map literal", edits))
}
