//! The element or key that the repetition around an expression has come to.

use rustc_hash::FxHashSet;

use super::elements::{as_list, counted_over, definition, enclosing_block, named_block, shape_of, without_toset};
use super::keys::candidates;
use crate::edit::{Edit, Fix, attribute_step};
use crate::rules::Cx;
use crate::syntax::{Binder, Block, Expr, ExprKind, For, parse_expr};
use crate::value::{Name, Shape, Type, Value};

/// A loop, dynamic block or `for_each`, and how its body names the current key and element.
pub struct Visit<'a> {
    pub collection: &'a Expr,
    pub key: Option<String>,
    pub element: String,
}

/// The repetitions around `place`, innermost first.
pub fn visits<'a>(cx: &Cx<'a>, place: &Expr) -> Vec<Visit<'a>> {
    let Some(site) = cx.site(place.span) else { return Vec::new() };
    let of_block = |name: &str, block: &'a Block| {
        let collection = block.body.value("for_each").filter(|for_each| !for_each.span.contains(place.span))?;
        Some(Visit { collection, key: Some(format!("{name}.key")), element: format!("{name}.value") })
    };
    let inner = site.binders().into_iter().rev().filter_map(|(name, binder)| match binder {
        Binder::LoopValue(head) => Some(Visit {
            collection: &head.collection,
            key: head.key.as_ref().map(|key| key.name.to_string()),
            element: name.to_owned(),
        }),
        Binder::Dynamic(block) => of_block(name, block),
        Binder::LoopKey(_) => None,
    });
    inner.chain(site.blocks.first().and_then(|block| of_block("each", block))).collect()
}

/// The code for one element, where `collection` stands within a repetition over that very collection.
pub fn current_element(cx: &Cx<'_>, collection: &Expr) -> Option<String> {
    let collection = collection.bare();
    let is_same = |other: &Expr| cx.edit.same_code(other, collection);
    let is_over_it = |visit: &Visit<'_>| {
        let source = without_toset(definition(cx, visit.collection));
        let passes_on = |for_: &For| !for_.groups && for_.value.as_name() == Some(&for_.head.value.name);
        is_same(visit.collection)
            || is_same(source)
            || source.as_for().is_some_and(|for_| passes_on(for_) && is_same(&for_.head.collection))
    };
    if let Some(visit) = visits(cx, collection).into_iter().find(is_over_it) {
        return Some(visit.element);
    }
    let block = enclosing_block(cx, collection)?;
    let count = block.body.value("count").filter(|count| !count.span.contains(collection.span))?;
    if counted_over(cx, block).is_some_and(is_same) {
        return Some(format!("{}[count.index]", as_list(cx, collection)));
    }
    let ExprKind::Splat(splat) = &collection.kind else { return None };
    let is_in_step =
        named_block(cx, &splat.source)?.body.value("count").is_some_and(|own| cx.edit.same_code(own, count))
            || counted_over(cx, block).is_some_and(|counted| cx.edit.same_code(counted, &splat.source));
    is_in_step.then(|| cx.edit.text_with(collection.span, &[Edit::replace(splat.marker, "[count.index]")]))
}

/// Reads the current element in the place of the whole collection.
pub fn with_current_element(cx: &Cx<'_>, collection: &Expr) -> Option<Fix> {
    let element = current_element(cx, collection)?;
    Some(Fix::plausible(format!("read `{element}`"), [cx.edit.replace(collection.bare(), &element)]))
}

/// A loop's only variable is the value, and cannot index the map that the loop is over.
pub fn over_keys(cx: &Cx<'_>, access: &Expr) -> Option<Fix> {
    let ExprKind::Index(map, key) = &access.kind else { return None };
    let Binder::LoopValue(head) = cx.site(key.span)?.binder(key.as_name()?)? else { return None };
    (head.key.is_none() && cx.edit.same_code(&head.collection, map) && shape_of(cx, map) == Shape::Mapping)
        .then(|| Fix::plausible("iterate its keys", cx.edit.call("keys", &head.collection)))
}

/// The keys of a map, or the texts of a list or set.
pub fn keys_of(value: &Value) -> Option<Vec<Name>> {
    match value.entries() {
        Some(entries) => Some(entries.iter().map(|entry| entry.0.clone()).collect()),
        None => value.elements()?.iter().map(Value::to_text).collect(),
    }
}

/// The code for whatever, at `place`, is always one of the keys of `map`.
pub fn keys_in_scope(cx: &Cx<'_>, place: &Expr, map: &Expr) -> Vec<String> {
    let keys: FxHashSet<Name> = cx.values(map).into_iter().filter_map(keys_of).flatten().collect();
    let mut found = Vec::new();
    for visit in visits(cx, place) {
        let collections = cx.values(visit.collection);
        let elements = || collections.iter().flat_map(|collection| collection.members());
        let mut offer = |code: Option<String>, texts: Option<Vec<Name>>| {
            let fit = texts.is_some_and(|texts| !texts.is_empty() && texts.iter().all(|text| keys.contains(text)));
            found.extend(code.filter(|_| fit));
        };
        let keyed = collections.iter().filter(|collection| collection.shape() != Shape::Sequence);
        offer(visit.key, Some(keyed.filter_map(|collection| keys_of(collection)).flatten().collect()));
        offer(Some(visit.element.clone()), elements().map(Value::to_text).collect());
        for name in candidates(&collections, &Type::Unknown) {
            let column = elements().map(|element| element.get(&name)?.to_text()).collect();
            offer(Some(visit.element.clone() + &attribute_step(&name)), column);
        }
    }
    found
}

/// Takes the quotes off a string that spells a reference, such as `"var.stage"`.
pub fn unquoted(cx: &Cx<'_>, string: &Expr) -> Option<Fix> {
    let text = string.as_str().filter(|_| cx.text(string.span).starts_with('"'))?;
    let reference = parse_expr(text).ok().filter(|reference| reference.base().is_some())?;
    let root = reference.root().as_name()?;
    (matches!(root, "var" | "local" | "each" | "count") || cx.site(string.span)?.binder(root).is_some())
        .then(|| Fix::plausible("remove the quotes", [cx.edit.replace(string, text)]))
}
