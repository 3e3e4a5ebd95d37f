//! Declares a list variable as a map, and tells which of the two its readers take it for.

use crate::edit::Edit;
use crate::semantic::{Model, VariableSlot, shape_of};
use crate::syntax::{BinaryOp, Expr, ExprKind, Site};
use crate::value::{Shape, Type};

/// A slot, and the lists in called modules that it is passed to unchanged.
pub fn with_receivers(model: &Model<'_>, first: &VariableSlot) -> Vec<VariableSlot> {
    let mut slots = vec![first.clone()];
    let mut next = 0;
    while let Some(slot) = slots.get(next).cloned() {
        next += 1;
        for receiver in receivers(model, &slot) {
            if matches!(receiver.ty(model), Some(Type::List(_) | Type::Set(_))) && !slots.contains(&receiver) {
                slots.push(receiver);
            }
        }
    }
    slots
}

/// Declares each of these lists as a map.
pub fn as_maps(model: &Model<'_>, slots: &[VariableSlot]) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for slot in slots {
        let written = slot.written_type(model)?;
        edits.push(Edit::replace(
            if let ExprKind::Call(call) = &written.kind { call.function.span } else { written.span },
            "map",
        ));
        // Whoever gives no elements has to say so with braces from now on.
        let given = slot.given_parts(model);
        let empty = given.iter().filter(|value| value.members().next().is_none());
        let written = empty.filter_map(|value| model.expr(value.origin)).chain(slot.written_default(model));
        for nothing in written.filter(|list| list.as_tuple().is_some_and(<[_]>::is_empty)) {
            let edit = Edit::replace(nothing.span, "{}");
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
    }
    Some(edits)
}

/// The slots of called modules that get this one, on its own or within a larger value.
fn receivers(model: &Model<'_>, slot: &VariableSlot) -> Vec<VariableSlot> {
    let mut found = Vec::new();
    for call in model.project.module(slot.module).calls() {
        let Some(callee) = model.project.callee(slot.module, call) else { continue };
        for argument in &call.body.attributes {
            let places = model.trace_in(slot.module, &argument.value).places;
            let passed = (0..=slot.path.len()).find(|&depth| {
                let outer = VariableSlot { path: slot.path[..depth].to_vec(), ..slot.clone() };
                places.iter().any(|place| place.is_exact && outer.holds(place))
            });
            found.extend(passed.map(|depth| VariableSlot {
                path: slot.path[depth..].to_vec(),
                ..VariableSlot::whole(callee.id, &argument.key.name)
            }));
        }
    }
    found
}

/// Whether a loop names the keys, and not as an index.
pub fn reads_keys(model: &Model<'_>, slot: &VariableSlot) -> bool {
    let is_index = |used: &Expr| match model.user(used).map(|user| &user.kind) {
        Some(ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides)) => {
            sides.iter().any(|side| side.as_number().is_some())
        }
        Some(ExprKind::Binary(..)) => true,
        Some(ExprKind::Index(list, _)) => shape_of(model, list) == Shape::Sequence && !slot.is_read_by(model, list),
        _ => false,
    };
    let is_key = |uses: Vec<&Expr>| !uses.is_empty() && !uses.into_iter().any(is_index);
    let reads_key = |site: Site<'_>| {
        if let Some(parent) = site.parent() {
            let for_ = parent.as_for().filter(|for_| for_.head.collection.span == site.expr.span);
            return for_.and_then(|for_| for_.head.key.as_ref()).is_some_and(|key| is_key(parent.uses_of(&key.name)));
        }
        let Some(block) = site.blocks.last() else { return false };
        block.iterator().is_some_and(|iterator| block.body.any(|part| part.is_path(iterator, "key")))
    };
    slot.uses(model).iter().filter_map(|read| model.site(read.span)).any(reads_key)
}

pub fn reads_positions(model: &Model<'_>, slot: &VariableSlot) -> bool {
    slot.uses(model).iter().filter_map(|read| model.parent(read)).any(|parent| match &parent.kind {
        ExprKind::Index(_, key) => key.as_number().is_some() || key.is_count_index(),
        _ => matches!(parent.kind, ExprKind::Splat(_)),
    })
}
