//! Changes to a variable's declaration, where its values and readers agree against it.

use super::defaults::{allows_absence, declarable};
use super::nesting::is_list;
use super::reshape::{empty, fits, is_blank};
use crate::edit::{Edit, Fix};
use crate::semantic::{Hop, Model, VariableSlot, container};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::terraform::Demand;
use crate::value::{Mismatch, Shape, Type, Value};

/// Declares what is given. It is chosen only where the readers side with the value.
pub fn as_given(model: &Model<'_>, slot: &VariableSlot, mismatch: &Mismatch) -> Option<Fix> {
    let (written, found, wanted) = (slot.written_type(model)?, &mismatch.found, &mismatch.wanted);
    let uses = slot.uses(model);
    let is_one = matches!(wanted, Type::Object(_)) || wanted.shape() == Shape::Primitive;
    let mut is_evident = slot.is_read_against_its_type(model)
        || (is_one && uses.iter().any(|read| model.demand(read) == Demand::Many) && is_collection_of(found, wanted));
    let blank = |empty: &str| {
        let default = slot.written_default(model).filter(|default| is_blank(default));
        default.map(|default| Edit::replace(default.span, empty))
    };
    let edits = match (&written.kind, found.shape(), mixed_map(model, slot)) {
        (.., Some(map)) => vec![Edit::replace(map.span, "any")],
        (ExprKind::Call(call), Shape::Sequence, _) if call.name() == "map" && found.members().next().is_some() => {
            // Keys that are only addresses need not be given.
            let lists_only =
                slot.given_parts(model).iter().all(|value| is_list(value) || value.members().next().is_none());
            is_evident |= lists_only
                && is_collection_of(found, &wanted.element())
                && !uses.is_empty()
                && !slot.shows_keys(model)
                && !slot.has_unseen_values(model);
            std::iter::once(Edit::replace(call.function.span, "list")).chain(blank("[]")).collect()
        }
        (_, Shape::Sequence, _) if found.members().all(|element| fits(element, wanted)) => {
            model.edit().call("list", written).into_iter().chain(blank("[]")).collect()
        }
        (_, Shape::Mapping, _) if matches!(wanted, Type::Object(_)) && is_collection_of(found, wanted) => {
            model.edit().call("map", written).into_iter().chain(blank("{}")).collect()
        }
        _ => {
            let given = slot.given_parts(model);
            let alike = given.iter().filter(|value| value.shape() == found.shape());
            let ty = Some(declarable(&alike.chain([found]).collect::<Vec<_>>())).filter(|ty| !ty.has_any())?;
            std::iter::once(Edit::replace(written.span, ty.to_string()))
                .chain(empty(ty.shape()).and_then(blank))
                .collect()
        }
    };
    Some(
        Fix::plausible("declare the type that it is given", edits)
            .touching(slot.block(model)?.span)
            .guess_if(!is_evident),
    )
}

/// Whether a value has elements, and each would do as a `wanted`.
pub fn is_collection_of(value: &Value, wanted: &Type) -> bool {
    value.members().next().is_some() && value.members().all(|member| fits(member, wanted))
}

/// The written type of the map that `element` belongs to, if that is a record whose values differ in kind.
fn mixed_map<'a>(model: &Model<'a>, element: &VariableSlot) -> Option<&'a Expr> {
    let (Hop::Element, path) = element.path.split_last()? else { return None };
    let map = VariableSlot { path: path.to_vec(), ..element.clone() };
    let given = element.given_parts(model);
    let is_mixed = given.windows(2).any(|pair| pair[0].shape() != pair[1].shape());
    // Where the values are read alike, as in a loop, it is the odd one that is wrong.
    let is_record =
        element.uses(model).iter().all(|read| read.as_member().is_some() && container(model, read).is_none());
    if !is_mixed || !is_record || !matches!(map.ty(model)?, Type::Map(_)) {
        return None;
    }
    match map.path.split_last() {
        // A collection around an `any` would still need one type for all its elements.
        Some((Hop::Element, outer)) => VariableSlot { path: outer.to_vec(), ..map.clone() }.written_type(model),
        _ => map.written_type(model),
    }
}

/// Replaces a blank default that does not fit with null, which stands for nothing in any type.
pub fn null_default(model: &Model<'_>, slot: &VariableSlot, site: Span) -> Option<Fix> {
    let default = slot.block(model)?.body.value("default").filter(|default| default.span == site)?;
    let whole = VariableSlot::whole(slot.module, &slot.variable);
    let blank = match (default.as_tuple(), whole.ty(model)?) {
        (Some([only]), Type::List(_) | Type::Set(_)) if only.is_empty_literal() => "[]",
        (_, Type::String) if is_blank(default) => "\"\"",
        (_, Type::Number | Type::Bool | Type::Object(_)) if is_blank(default) => "null",
        _ => return None,
    };
    let references = model.references(slot.module, &slot.symbol());
    let is_used = model
        .evaluation
        .contexts(slot.module)
        .iter()
        .filter_map(|context| context.outcome.request.concrete.as_ref())
        .any(|concrete| concrete.arguments.iter().all(|argument| argument.name != slot.variable));
    let is_expected = references.iter().any(|reference| allows_absence(model, reference));
    let is_compared = references
        .iter()
        .filter_map(|reference| model.parent(reference))
        .any(|parent| matches!(&parent.kind, ExprKind::Binary(_, sides) if sides.iter().any(is_blank)));
    let fix = Fix::plausible(format!("default to `{blank}`"), [Edit::replace(default.span, blank)]);
    Some(fix.guess_if(is_compared || (is_used && !is_expected)))
}
