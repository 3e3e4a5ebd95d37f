//! A variable declared as a list is given a map.

use crate::edit::{Edit, Evidence, Fix};
use crate::eval::Problem;
use crate::rules::repair::blame::{blame_input, input_path};
use crate::rules::repair::elements::named_block;
use crate::rules::repair::reshape::fits;
use crate::rules::repair::variable::{Slot, written_part};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Expr, ExprKind, Site};
use crate::value::{Kind, Mismatch, MismatchKind, Name, Shape, Type, Value};

pub const DOCS: Docs = Docs {
    name: "list-given-map",
    summary: "A variable declared as a list is given a map",
    explanation: "A map does not convert to a list. Either the type becomes a map, together with its default and the \
        same declaration in the modules it is passed to, or the value becomes a list. The readers and the \
        other environments decide which.",
    caveat: "Where both would work but plan different things, the choice is left to you. Retyping is unsafe if \
        the variable may have values that tfmod cannot see.",
    before: r#"
variable "queues" {
  type    = list(object({ retention = number }))
  default = { jobs = { retention = 7 } }
}

resource "terraform_data" "queue" {
  for_each = var.queues
  input    = each.value.retention
}
"#,
    after: r#"
variable "queues" {
  type    = map(object({ retention = number }))
  default = { jobs = { retention = 7 } }
}

resource "terraform_data" "queue" {
  for_each = var.queues
  input    = each.value.retention
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let mismatch = input.errors.first().filter(|mismatch| is_map_for_list(mismatch))?;
    let slot = Slot::at(input, &mismatch.path);
    let is_empty = mismatch.found.entries().is_some_and(<[_]>::is_empty);
    let slots = with_receivers(cx, &slot);
    let cannot_be_list = slot.is_read_against_its_type(cx);
    let reads_keys = cannot_be_list || slots.iter().any(|slot| reads_keys(cx, slot));
    let retyped = retyped(cx, &slots).filter(|_| reads_keys || !is_empty).map(|edits| {
        let fix = Fix::plausible("declare it as a map", edits);
        // A map of plain values could be meant for its keys as well as for its values.
        fix.guess_if(!reads_keys && mismatch.wanted.element().shape() == Shape::Primitive)
    });
    let same_slot = input.errors.iter().filter(|other| is_map_for_list(other) && Slot::at(input, &other.path) == slot);
    let mut edits: Vec<Edit> = Vec::new();
    for written in same_slot
        .filter_map(|other| Some(as_list_literal(cx, written_part(cx, incident.site, &incident.found, &other.path)?)))
    {
        edits.extend(Some(written).filter(|written| !edits.ends_with(written)).into_iter().flatten());
    }
    let is_restated = |(key, element): &(Name, Value)| element.members().any(|part| part.as_str() == Some(key));
    let loses_keys = reads_keys
        && slot.shows_keys(cx)
        && !slots.iter().any(|slot| reads_positions(cx, slot))
        && !mismatch.found.entries().unwrap_or_default().iter().all(is_restated);
    let rewritten = Fix::plausible("write the value as a list", edits).guess_if(loses_keys).guess_if(
        !is_empty && mismatch.wanted.element().shape() == Shape::Primitive && !is_by_instance(cx, &mismatch.found),
    );
    let retyped = retyped.map(|fix| {
        if reads_keys && !slots.iter().any(|slot| reads_positions(cx, slot)) {
            Fix { evidence: Evidence::Evident, ..fix }
        } else {
            fix
        }
    });
    let unseen = slot.has_unseen_values(cx) && !cannot_be_list;
    let retyped = retyped.map(|fix| fix.unsafe_if(unseen, "other callers may give it a list"));
    let message = format!(
        "{} is declared as {}, but is given a map",
        input_path(incident, input, &mismatch.path),
        mismatch.wanted.describe()
    );
    let declaration = slot.block(cx)?.span;
    Some(
        blame_input(cx, incident, input, mismatch, message)
            .label("this is a map")
            .fixes(retyped.into_iter().chain([rewritten]).map(|fix| fix.touching(declaration))),
    )
}

fn is_map_for_list(mismatch: &Mismatch) -> bool {
    let (Type::List(element) | Type::Set(element)) = &mismatch.wanted else { return false };
    let is_like_element =
        |ty: &Type| element.shape() == Shape::Unknown || ty.shape() == Shape::Unknown || ty.shape() == element.shape();
    let found = mismatch.found.ty();
    // An object that would do as the one element is not a map of them.
    let is_one_element = matches!(&**element, Type::Object(_))
        && found.parts().next().is_some()
        && fits(&mismatch.found, element)
        && !mismatch.found.members().all(|member| fits(member, element));
    mismatch.kind == MismatchKind::WrongType
        && found.shape() == Shape::Mapping
        && !matches!(mismatch.found.kind, Kind::Partial(_))
        && found.parts().all(is_like_element)
        && !is_one_element
}

/// A slot, and the lists in called modules that it is passed to unchanged.
fn with_receivers(cx: &Cx<'_>, first: &Slot) -> Vec<Slot> {
    let mut slots = vec![first.clone()];
    let mut next = 0;
    while let Some(slot) = slots.get(next).cloned() {
        next += 1;
        for receiver in receivers(cx, &slot) {
            if matches!(receiver.ty(cx), Some(Type::List(_) | Type::Set(_))) && !slots.contains(&receiver) {
                slots.push(receiver);
            }
        }
    }
    slots
}

fn retyped(cx: &Cx<'_>, slots: &[Slot]) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for slot in slots {
        let written = slot.written_type(cx)?;
        edits.push(Edit::replace(
            if let ExprKind::Call(call) = &written.kind { call.function.span } else { written.span },
            "map",
        ));
        // Whoever gives no elements has to say so with braces from now on.
        let given = slot.given_parts(cx);
        let written = given.iter().filter_map(|value| cx.expr(value.origin)).chain(slot.written_default(cx));
        for nothing in written.filter(|list| list.as_tuple().is_some_and(<[_]>::is_empty)) {
            edits.extend(Some(Edit::replace(nothing.span, "{}")).filter(|edit| !edits.contains(edit)));
        }
    }
    Some(edits)
}

/// The slots of called modules that get this one, on its own or within a larger value.
fn receivers(cx: &Cx<'_>, slot: &Slot) -> Vec<Slot> {
    let mut found = Vec::new();
    for call in cx.project.module(slot.module).calls() {
        let Some(callee) = cx.project.callee(slot.module, call) else { continue };
        for argument in &call.body.attributes {
            let places = cx.project.trace(slot.module, &argument.value).places;
            let passed = (0..=slot.path.len()).find(|&depth| {
                let outer = Slot { path: slot.path[..depth].to_vec(), ..slot.clone() };
                places.iter().any(|place| place.is_exact && outer.holds(place))
            });
            found.extend(
                passed.map(|depth| Slot {
                    path: slot.path[depth..].to_vec(),
                    ..Slot::whole(callee.id, &argument.key.name)
                }),
            );
        }
    }
    found
}

fn loops_over<'a>(cx: &Cx<'a>, slot: &Slot) -> impl Iterator<Item = (&'a Expr, &'a Expr)> {
    slot.uses(cx)
        .into_iter()
        .filter_map(|expr| Some((expr, cx.site(expr.span)?.parent()?)))
        .collect::<Vec<_>>()
        .into_iter()
}

/// Whether a loop names the keys, and not as an index.
fn reads_keys(cx: &Cx<'_>, slot: &Slot) -> bool {
    let is_index = |name: &str| matches!(name, "i" | "n" | "idx" | "index");
    let names_key = |site: Site<'_>| {
        let mut is_named = false;
        if let Some((block, iterator)) = site.blocks.last().and_then(|block| Some((block, block.iterator()?))) {
            block.body.walk(&mut |part| is_named |= part.is_path(iterator, "key"));
        }
        is_named && site.parents.is_empty()
    };
    slot.uses(cx).iter().filter_map(|read| cx.site(read.span)).any(names_key)
        || loops_over(cx, slot).any(|(expr, parent)| {
            parent.as_for().is_some_and(|for_| {
                for_.head.collection.span == expr.span && for_.head.key.as_ref().is_some_and(|key| !is_index(&key.name))
            })
        })
}

fn reads_positions(cx: &Cx<'_>, slot: &Slot) -> bool {
    loops_over(cx, slot).any(|(_, parent)| match &parent.kind {
        ExprKind::Index(_, key) => key.as_number().is_some() || key.is_path("count", "index"),
        _ => matches!(parent.kind, ExprKind::Splat(_)),
    })
}

/// Drops the keys of a literal, keeping its order and comments. Any other map gives its `values()`.
fn as_list_literal(cx: &Cx<'_>, map: &Expr) -> Vec<Edit> {
    let map = map.bare();
    let Some(items) = map.as_object() else { return cx.edit.call("values", map) };
    let close = map.span.tail(1);
    let mut edits = vec![Edit::replace(map.span.head(1), "["), Edit::replace(close, "]")];
    for (index, item) in items.iter().enumerate() {
        edits.push(Edit::delete(item.key.span.before().until(item.value.span)));
        let after = cx.text(item.value.span.until(items.get(index + 1).map_or(close, |next| next.key.span)));
        if after.contains('\n') && !after.trim_start().starts_with(',') {
            edits.push(Edit::after(
                item.value.span,
                if cx.text(item.value.span).starts_with("<<") { "\n," } else { "," },
            ));
        }
    }
    if let (Some(first), Some(last), false) = (items.first(), items.last(), cx.text(map.span).contains('\n')) {
        edits.extend([map.span.head(1).until(first.key.span), last.value.span.until(close)].map(Edit::delete));
    }
    edits
}

/// Whether a map is made by a loop over instances, so that it is the values that are worth passing on.
fn is_by_instance(cx: &Cx<'_>, map: &Value) -> bool {
    cx.expr(map.origin).and_then(Expr::as_for).is_some_and(|for_| named_block(cx, &for_.head.collection).is_some())
}
