//! The element or key that the repetition around an expression has come to.

use rustc_hash::FxHashSet;

use super::keys::candidates;
use super::reshape::as_list;
use crate::edit::{Edit, Fix, attribute_step};
use crate::semantic::{Model, counted_over, definition, enclosing_block, named_block, shape_of, without_toset};
use crate::syntax::{Binder, Block, Expr, ExprKind, For, parse_expr};
use crate::terraform::COUNT;
use crate::value::{Name, Shape, Type, Value};

/// A loop, dynamic block or `for_each`, and how its body names the current key and element.
pub struct Visit<'a> {
    pub collection: &'a Expr,
    pub key: Option<String>,
    pub element: String,
}

/// The repetitions around `place`, innermost first.
pub fn visits<'a>(model: &Model<'a>, place: &Expr) -> Vec<Visit<'a>> {
    let Some(site) = model.site(place.span) else { return Vec::new() };
    let of_block = |name: &str, block: &'a Block| {
        let collection = block.for_each().filter(|for_each| !for_each.span.contains(place.span))?;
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
pub fn current_element(model: &Model<'_>, collection: &Expr) -> Option<String> {
    let collection = collection.bare();
    let is_same = |other: &Expr| model.same_code(other, collection);
    let is_over_it = |visit: &Visit<'_>| {
        let source = without_toset(definition(model, visit.collection));
        let passes_on = |for_: &For| !for_.groups && for_.value.as_name() == Some(&for_.head.value.name);
        is_same(visit.collection)
            || is_same(source)
            || source.as_for().is_some_and(|for_| passes_on(for_) && is_same(&for_.head.collection))
    };
    if let Some(visit) = visits(model, collection).into_iter().find(is_over_it) {
        return Some(visit.element);
    }
    let block = enclosing_block(model, collection)?;
    let count = block.count().filter(|count| !count.span.contains(collection.span))?;
    if counted_over(model, block).is_some_and(is_same) {
        return Some(format!("{}[count.index]", as_list(model, collection)));
    }
    let ExprKind::Splat(splat) = &collection.kind else { return None };
    let is_in_step = named_block(model, &splat.source)?.count().is_some_and(|own| model.same_code(own, count))
        || counted_over(model, block).is_some_and(|counted| model.same_code(counted, &splat.source));
    if !is_in_step {
        return None;
    }
    Some(model.edit().text_with(collection.span, &[Edit::replace(splat.marker, "[count.index]")]))
}

/// Reads the current element in the place of the whole collection.
pub fn with_current_element(model: &Model<'_>, collection: &Expr) -> Option<Fix> {
    let element = current_element(model, collection)?;
    Some(Fix::plausible(format!("read `{element}`"), [model.edit().replace(collection.bare(), &element)]))
}

/// A loop's only variable is the value, and cannot index the map that the loop is over.
pub fn over_keys(model: &Model<'_>, access: &Expr) -> Option<Fix> {
    let ExprKind::Index(map, key) = &access.kind else { return None };
    let Binder::LoopValue(head) = model.site(key.span)?.binder(key.as_name()?)? else { return None };
    if head.key.is_some() || !model.same_code(&head.collection, map) || shape_of(model, map) != Shape::Mapping {
        return None;
    }
    Some(Fix::plausible("iterate its keys", model.edit().call("keys", &head.collection)))
}

/// The keys of a map, or the texts of a list or set.
pub fn keys_of(value: &Value) -> Option<Vec<Name>> {
    match value.entries() {
        Some(entries) => Some(entries.iter().map(|entry| entry.0.clone()).collect()),
        None => value.elements()?.iter().map(Value::to_text).collect(),
    }
}

/// The code for whatever, at `place`, is always one of the keys of `map`.
pub fn keys_in_scope(model: &Model<'_>, place: &Expr, map: &Expr) -> Vec<String> {
    let keys: FxHashSet<Name> = model.values(map).into_iter().filter_map(keys_of).flatten().collect();
    let mut found = Vec::new();
    for visit in visits(model, place) {
        let collections = model.values(visit.collection);
        let elements = || collections.iter().flat_map(|collection| collection.members());
        let mut offer = |code: Option<String>, texts: Option<Vec<Name>>| {
            if texts.is_some_and(|texts| !texts.is_empty() && texts.iter().all(|text| keys.contains(text))) {
                found.extend(code);
            }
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
pub fn unquoted(model: &Model<'_>, string: &Expr) -> Option<Fix> {
    if !model.text(string.span).starts_with('"') {
        return None;
    }
    let text = string.as_str()?;
    let reference = parse_expr(text).ok().filter(|reference| reference.base().is_some())?;
    let root = reference.root().as_name()?;
    if !matches!(root, "var" | "local" | "each" | COUNT) && model.site(string.span)?.binder(root).is_none() {
        return None;
    }
    Some(Fix::plausible("remove the quotes", [model.edit().replace(string, text)]))
}
