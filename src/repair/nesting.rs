//! Lists within lists, where a flat one is wanted.

use rustc_hash::FxHashSet;

use crate::edit::{Edit, Fix};
use crate::semantic::{Model, container, definition, without_toset};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Shape, Value};

pub fn is_list(value: &Value) -> bool {
    matches!(value.shape(), Shape::Sequence | Shape::Set) && !value.is_null()
}

pub fn holds_lists(value: &Value) -> bool {
    is_list(value) && value.ty().parts().any(|element| matches!(element.shape(), Shape::Sequence | Shape::Set))
}

/// Whether the maps of a list share a key, so that merging them would lose something.
pub fn repeats_keys(list: &Value) -> bool {
    fn is_distinct<'v>(value: &'v Value, keys: &mut FxHashSet<&'v str>) -> bool {
        match value.entries() {
            Some(entries) => entries.iter().all(|entry| keys.insert(&entry.0)),
            None => value.members().all(|element| is_distinct(element, keys)),
        }
    }
    !is_distinct(list, &mut FxHashSet::default())
}

/// Takes the brackets off `[x]`.
pub fn without_brackets(model: &Model<'_>, brackets: &Expr) -> Option<Fix> {
    let [only] = brackets.as_tuple()? else { return None };
    Some(Fix::plausible("remove the extra brackets", model.edit().unwrap(brackets, only.bare())))
}

/// Ways to make `list`, whose value `found` holds lists, flat: where the nesting is made, and else here.
pub fn flattened(model: &Model<'_>, list: &Expr, found: &Value) -> Vec<Fix> {
    if !holds_lists(found) {
        return Vec::new();
    }
    let maker = model.expr(found.origin).map(|maker| match maker.args_of("toset").or(maker.args_of("tolist")) {
        Some([inner]) => inner.bare(),
        _ => maker,
    });
    let at_origin = maker.and_then(|maker| flattened_literal(model, maker, found));
    // Around what is a flat list for every input, `flatten` would only undo the brackets.
    if let Some([inner]) = list.bare().as_tuple()
        && maker.is_some_and(|maker| maker.span == list.bare().span)
        && model.open_values(inner).iter().all(|value| is_list(value) && !holds_lists(value))
    {
        return at_origin.into_iter().collect();
    }
    let target = list.bare().args_of("toset").and_then(<[_]>::first).unwrap_or(list);
    at_origin.into_iter().chain([Fix::plausible("flatten the list", model.edit().call("flatten", target))]).collect()
}

fn flattened_literal(model: &Model<'_>, maker: &Expr, found: &Value) -> Option<Fix> {
    let is_flat_list = |value: &Value| value.shape() == Shape::Sequence && !holds_lists(value);
    match &maker.kind {
        ExprKind::Tuple(elements) if elements.len() == 1 => without_brackets(model, maker),
        ExprKind::Tuple(_) if found.members().all(is_flat_list) && !model.text(maker.span).contains('\n') => {
            Some(Fix::plausible(
                "join the lists with concat()",
                [Edit::replace(maker.span.head(1), "concat("), Edit::replace(maker.span.tail(1), ")")],
            ))
        }
        ExprKind::Tuple(_) | ExprKind::For(_) | ExprKind::Splat(_) => {
            Some(Fix::plausible("flatten the list where it is made", model.edit().call("flatten", maker)))
        }
        ExprKind::Call(call) if call.name() == "concat" => {
            let nested = call.args.iter().filter(|arg| model.all_values(arg).into_iter().any(holds_lists));
            let edits = nested.flat_map(|arg| {
                without_brackets(model, arg).map_or_else(|| model.edit().call("flatten", arg), |fix| fix.edits)
            });
            Some(Fix::plausible("flatten the nested argument of concat()", edits))
        }
        _ => None,
    }
}

/// The list of lists that `element` is one of, where nested loops make it and only their `flatten()` is missing.
pub fn unflattened_rows<'a, 'p: 'a>(model: &Model<'p>, element: &'a Expr) -> Option<&'a Expr> {
    let mut collection = container(model, element)?;
    for _ in 0..4 {
        let maker = definition(model, without_toset(collection));
        let Some(for_) = maker.as_for().filter(|for_| !for_.groups) else {
            let are_loops = |lists: &[Expr]| lists.iter().any(|list| makes_rows(definition(model, list)));
            let is_nested = maker.as_tuple().is_some_and(are_loops)
                || maker.args_of("concat").is_some_and(|lists| {
                    lists
                        .iter()
                        .any(|list| definition(model, list).as_for().is_some_and(|for_| makes_rows(&for_.value)))
                });
            return if is_nested { Some(without_toset(collection)) } else { None };
        };
        if for_.key.is_none() && makes_rows(&for_.value) {
            return Some(without_toset(collection));
        }
        if for_.value.as_name() != Some(&for_.head.value.name) {
            return None;
        }
        collection = &for_.head.collection;
    }
    None
}

fn makes_rows(expr: &Expr) -> bool {
    match &expr.bare().kind {
        ExprKind::For(for_) => for_.key.is_none(),
        ExprKind::Conditional(parts) => parts[1..].iter().any(makes_rows),
        ExprKind::Tuple(elements) => {
            elements.iter().any(|element| element.as_object().is_some() || makes_rows(element))
        }
        ExprKind::Call(call) => matches!(call.name(), "concat" | "flatten" | "try") && call.args.iter().any(makes_rows),
        _ => false,
    }
}

/// Puts the `flatten()` back: where the rows are made, or else, if others read them as they are, where they are used.
pub fn reflattened(model: &Model<'_>, rows: &Expr) -> Vec<Fix> {
    let at_origin =
        Fix::evident("flatten the list where it is made", model.edit().call("flatten", definition(model, rows)));
    vec![at_origin, Fix::evident("flatten what is iterated", model.edit().call("flatten", rows))]
}

/// Takes off the brackets that made a list the one element of the collection that `element` comes from.
pub fn without_outer_brackets(model: &Model<'_>, element: &Expr) -> Option<Fix> {
    let collection = container(model, model.expr(element.span)?)?;
    let nested = model.all_values(collection).into_iter().find(|value| holds_lists(value))?;
    let maker = model.expr(nested.origin)?;
    let results = match &maker.kind {
        ExprKind::Conditional(parts) => &parts[1..],
        _ => std::slice::from_ref(maker),
    };
    results.iter().find_map(|result| without_brackets(model, result.bare()))
}

/// Whether each list has maps with one key each, and no key twice. One map alone may as well be a record.
pub fn is_split_map(lists: &[&Value]) -> bool {
    let is_split = |list: &&Value| {
        list.elements().is_some_and(|maps| maps.iter().all(|map| matches!(map.entries(), Some([_]))))
            && !repeats_keys(list)
    };
    lists.iter().all(is_split) && lists.iter().any(|list| list.members().count() > 1)
}

/// Whether a list is known to hold the same element twice.
pub fn repeats_elements(list: &Value) -> bool {
    let mut seen = FxHashSet::default();
    list.elements().is_some_and(|all| !all.iter().filter(|one| one.is_known()).all(|one| seen.insert(one.to_string())))
}
