//! Edits that give a value the shape that is wanted of it: one thing or many, a list or a map.

use super::current::{visits, with_current_element};
use super::nesting::{flattened, is_list, without_brackets, without_outer_brackets};
use super::retype::is_collection_of;
use super::search::conversions;
use super::validation::{in_condition, iterated};
use crate::edit::{Edit, Evidence, Fix};
use crate::semantic::{Model, is_singleton, shape_of};
use crate::syntax::{Expr, ExprKind};
use crate::terraform::Demand;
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
pub fn reshaped(model: &Model<'_>, expr: &Expr, found: &Value, wanted: &Type) -> Vec<Fix> {
    let is_own = |origin: &Expr| {
        expr.span.contains(origin.span)
            || model
                .site(origin.span)
                .is_some_and(|site| site.is_in_default() && site.is_whole() && origin.is_empty_literal())
    };
    let blank = Some(expr.bare())
        .filter(|expr| is_blank(expr))
        .or_else(|| model.expr(found.origin).filter(|origin| is_blank(origin) && is_own(origin)));
    if let (Some(blank), Some(empty)) = (blank, empty(wanted.shape())) {
        return vec![Fix::plausible(format!("write `{empty}`"), [model.edit().replace(blank, empty)])];
    }
    let holds_wanted = |map: &&Value| map.shape() == Shape::Mapping && is_collection_of(map, wanted);
    if expr.bare().is_each_key()
        && visits(model, expr).pop().is_some_and(|visit| model.values(visit.collection).iter().any(holds_wanted))
    {
        return vec![Fix::plausible("write `each.value`", [Edit::replace(expr.bare().span, "each.value")])];
    }
    let direct = match (wanted.shape(), found.shape()) {
        (Shape::Mapping | Shape::Primitive, Shape::Mapping) if is_collection_of(found, wanted) => {
            with_current_element(model, expr).into_iter().collect()
        }
        (Shape::Sequence, Shape::Set) if fits(found, wanted) => {
            vec![Fix::plausible("convert the set with tolist()", model.edit().call("tolist", expr))]
        }
        (Shape::Sequence | Shape::Set, Shape::Sequence | Shape::Set) => flattened(model, expr, found),
        (Shape::Sequence | Shape::Set, Shape::Primitive | Shape::Mapping) => as_many(model, expr, found, wanted),
        (Shape::Primitive | Shape::Mapping, Shape::Sequence | Shape::Set) => as_one(model, expr, found, wanted),
        _ => Vec::new(),
    };
    if wanted.shape() == Shape::Unknown || direct.iter().any(|fix| fix.evidence != Evidence::Guess) {
        return direct;
    }
    let searched = conversions(model, expr, found, wanted);
    if searched.iter().any(|fix| fix.evidence != Evidence::Guess) {
        [searched, direct].concat()
    } else {
        [direct, searched].concat()
    }
}

fn as_many(model: &Model<'_>, expr: &Expr, found: &Value, wanted: &Type) -> Vec<Fix> {
    let element = wanted.element();
    // Where any element would do, only the objects beside it show that a map is one of them.
    let beside = || model.site(expr.span).and_then(|site| site.parent()?.args_of("concat")).unwrap_or_default();
    let holds_no_object = |list: &Expr| {
        model
            .values(list)
            .iter()
            .filter(|list| is_list(list))
            .flat_map(|list| list.members())
            .any(|member| member.shape() != Shape::Mapping)
    };
    let is_doubtful = found.shape() == Shape::Mapping
        && element.shape() == Shape::Unknown
        && model.parent(expr).is_some_and(|parent| matches!(parent.kind, ExprKind::Call(_)))
        && (beside().is_empty() || beside().iter().any(holds_no_object));
    if is_doubtful || !fits(found, &element) {
        if found.shape() != Shape::Mapping {
            return Vec::new();
        }
        let passed = |function| Fix::guess(format!("pass the map's {function}"), model.edit().call(function, expr));
        return vec![passed("values"), passed("keys")];
    }
    // Text such as "a,b" or "[1]" may well stand for several elements.
    let text = found.as_str().unwrap_or_default();
    let is_packed = text.contains([',', ' ', '\n']) || text.starts_with('[');
    // And "" stands for none, not for one without a name.
    let is_nothing = model.values(expr).into_iter().chain([found]).any(|value| value.as_str() == Some(""));
    let mut fixes = vec![
        Fix::plausible("make it a list of one", model.edit().wrap(expr.bare(), "[", "]"))
            .guess_if(is_packed || is_nothing),
    ];
    if text.contains(',') {
        fixes.push(Fix::guess("split it at the commas", model.edit().wrap(expr.bare(), "split(\",\", ", ")")));
    }
    fixes
}

/// Ways to take the one element of a list. With several, the choice is the author's.
pub fn as_one(model: &Model<'_>, expr: &Expr, found: &Value, wanted: &Type) -> Vec<Fix> {
    let expr = expr.bare();
    if found.members().all(|only| !is_list(only) && fits(only, wanted))
        && let Some(fix) = without_brackets(model, expr)
    {
        return vec![fix];
    }
    if expr.as_tuple().is_some() || !found.members().all(|element| fits(element, wanted)) {
        return Vec::new();
    }
    if let Some(fix) = with_current_element(model, expr) {
        return vec![fix];
    }
    // A validation that looked at one element would let bad values through.
    if let Some(site) = in_condition(model, expr.span) {
        return iterated(model, &site.attribute.value).into_iter().collect();
    }
    let is_set = matches!(found.kind, Kind::Set(_)) || found.shape() == Shape::Set;
    let edits = if is_set || matches!(expr.kind, ExprKind::Splat(_)) {
        model.edit().call("one", expr)
    } else {
        model.edit().wrap(expr, "", "[0]")
    };
    let picked = Fix::plausible("take its one element", edits);
    match without_outer_brackets(model, expr) {
        Some(fix) => vec![fix],
        None if is_singleton(model, expr) => vec![picked],
        None => vec![Fix { title: "take its first element".to_owned(), ..picked }.only_offered()],
    }
}

/// Applies `single`, which takes one element where it is given `list`, to each of them, if a list is wanted of it.
pub fn for_each_element(model: &Model<'_>, single: &Expr, list: &Expr) -> Option<Fix> {
    let brackets = model.user(single).filter(|parent| matches!(parent.as_tuple(), Some([_])));
    let place = brackets.unwrap_or(single);
    let name = model.edit().element_name(list, place);
    let each = model.edit().text_with(single.span, &[Edit::replace(list.span, name.clone())]);
    let code = format!("[for {name} in {} : {each}]", model.edit().text(list));
    let is_heredoc = model.text(single.span).starts_with("<<");
    if model.demand(place) != Demand::Many || is_heredoc {
        return None;
    }
    Some(Fix::plausible("apply it to each element", [model.edit().replace(place, &code)]))
}

/// An expression's text as a list that can be indexed by position.
pub fn as_list(model: &Model<'_>, collection: &Expr) -> String {
    match shape_of(model, collection) {
        Shape::Mapping => format!("values({})", model.edit().text(collection)),
        Shape::Set => format!("tolist({})", model.edit().text(collection)),
        _ => model.edit().term(collection),
    }
}
