//! Changes to a variable's declaration, where its values and readers agree against it.

use super::defaults::{allows_absence, declarable};
use super::demand::{Demand, demand};
use super::elements::container;
use super::nesting::is_list;
use super::reshape::{empty, fits, is_blank};
use super::variable::Slot;
use crate::edit::{Edit, Fix};
use crate::project::Hop;
use crate::rules::Cx;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Mismatch, Shape, Type, Value};

/// Declares what is given. It is chosen only where the readers side with the value.
pub fn as_given(cx: &Cx<'_>, slot: &Slot, mismatch: &Mismatch) -> Option<Fix> {
    let (written, found, wanted) = (slot.written_type(cx)?, &mismatch.found, &mismatch.wanted);
    let uses = slot.uses(cx);
    let is_one = matches!(wanted, Type::Object(_)) || wanted.shape() == Shape::Primitive;
    let mut is_evident = slot.is_read_against_its_type(cx)
        || (is_one && uses.iter().any(|read| demand(cx, read) == Demand::Many) && is_collection_of(found, wanted));
    let blank = |empty: &str| {
        let default = slot.written_default(cx).filter(|default| is_blank(default));
        default.map(|default| Edit::replace(default.span, empty))
    };
    let edits = match (&written.kind, found.shape(), mixed_map(cx, slot)) {
        (.., Some(map)) => vec![Edit::replace(map.span, "any")],
        (ExprKind::Call(call), Shape::Sequence, _) if call.name() == "map" && found.members().next().is_some() => {
            // Keys that are only addresses need not be given.
            let lists_only =
                slot.given_parts(cx).iter().all(|value| is_list(value) || value.members().next().is_none());
            is_evident |= lists_only
                && is_collection_of(found, &wanted.element())
                && !uses.is_empty()
                && !slot.shows_keys(cx)
                && !slot.has_unseen_values(cx);
            std::iter::once(Edit::replace(call.function.span, "list")).chain(blank("[]")).collect()
        }
        (_, Shape::Sequence, _) if found.members().all(|element| fits(element, wanted)) => {
            cx.edit.call("list", written).into_iter().chain(blank("[]")).collect()
        }
        (_, Shape::Mapping, _) if matches!(wanted, Type::Object(_)) && is_collection_of(found, wanted) => {
            cx.edit.call("map", written).into_iter().chain(blank("{}")).collect()
        }
        _ => {
            let given = slot.given_parts(cx);
            let alike = given.iter().filter(|value| value.shape() == found.shape());
            let ty = Some(declarable(&alike.chain([found]).collect::<Vec<_>>())).filter(|ty| !ty.has_any())?;
            std::iter::once(Edit::replace(written.span, ty.to_string()))
                .chain(empty(ty.shape()).and_then(blank))
                .collect()
        }
    };
    Some(
        Fix::plausible("declare the type that it is given", edits).touching(slot.block(cx)?.span).guess_if(!is_evident),
    )
}

/// Whether a value has elements, and each would do as a `wanted`.
pub fn is_collection_of(value: &Value, wanted: &Type) -> bool {
    value.members().next().is_some() && value.members().all(|member| fits(member, wanted))
}

/// The written type of the map that `element` belongs to, if that is a record whose values differ in kind.
fn mixed_map<'a>(cx: &Cx<'a>, element: &Slot) -> Option<&'a Expr> {
    let (Hop::Element, path) = element.path.split_last()? else { return None };
    let map = Slot { path: path.to_vec(), ..element.clone() };
    let given = element.given_parts(cx);
    let is_mixed = given.windows(2).any(|pair| pair[0].shape() != pair[1].shape());
    // Where the values are read alike, as in a loop, it is the odd one that is wrong.
    let is_record = element.uses(cx).iter().all(|read| read.as_member().is_some() && container(cx, read).is_none());
    let outer = map.path.split_last().map(|(_, path)| Slot { path: path.to_vec(), ..map.clone() });
    // A collection around an `any` would still need one type for all its elements.
    let loosened = outer.filter(|_| map.split().is_none()).unwrap_or_else(|| map.clone());
    (is_mixed && is_record && matches!(map.ty(cx)?, Type::Map(_))).then(|| loosened.written_type(cx))?
}

/// Replaces a blank default that does not fit with null, which stands for nothing in any type.
pub fn null_default(cx: &Cx<'_>, slot: &Slot, site: Span) -> Option<Fix> {
    let default = slot.block(cx)?.body.value("default").filter(|default| default.span == site)?;
    let whole = Slot::whole(slot.module, &slot.variable);
    let blank = match (default.as_tuple(), whole.ty(cx)?) {
        (Some([only]), Type::List(_) | Type::Set(_)) if only.is_empty_literal() => "[]",
        (_, Type::String) if is_blank(default) => "\"\"",
        (_, Type::Number | Type::Bool | Type::Object(_)) if is_blank(default) => "null",
        _ => return None,
    };
    let references = cx.references(slot.module, &slot.symbol());
    let is_used = cx
        .evaluation
        .contexts(slot.module)
        .iter()
        .filter_map(|context| context.outcome.request.concrete.as_ref())
        .any(|concrete| concrete.arguments.iter().all(|argument| argument.name != slot.variable));
    let is_expected = references.iter().any(|reference| allows_absence(cx, reference));
    let is_compared = references
        .iter()
        .filter_map(|reference| cx.site(reference.span)?.parent())
        .any(|parent| matches!(&parent.kind, ExprKind::Binary(_, sides) if sides.iter().any(is_blank)));
    let fix = Fix::plausible(format!("default to `{blank}`"), [Edit::replace(default.span, blank)]);
    Some(fix.guess_if(is_compared || (is_used && !is_expected)))
}
