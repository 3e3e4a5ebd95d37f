//! A variable declared as a list is given a map.

use crate::edit::{Edit, Evidence, Fix};
use crate::eval::{Input, Problem};
use crate::repair::list_to_map::{as_maps, reads_keys, reads_positions, with_receivers};
use crate::repair::reshape::fits;
use crate::rule::{Docs, FaultRule, Finding, Group, blame_input, input_path};
use crate::semantic::{Incident, Model, VariableSlot, named_block, written_part};
use crate::syntax::Expr;
use crate::value::{Kind, Mismatch, MismatchKind, Name, Shape, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let mismatch = input.errors.first().filter(|mismatch| is_map_for_list(mismatch))?;
    let message = format!(
        "{} is declared as {}, but is given a map",
        input_path(incident, input, &mismatch.path),
        mismatch.wanted.describe()
    );
    Some(blame_input(model, incident, input, mismatch, message).label("this is a map"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Input(input) = &incident.problem else { return None };
    let mismatch = input.errors.first()?;
    let slot = VariableSlot::at(input, &mismatch.path);
    let slots = with_receivers(model, &slot);
    let is_empty = mismatch.found.entries().is_some_and(<[_]>::is_empty);
    let holds_plain_values = mismatch.wanted.element().shape() == Shape::Primitive;
    let cannot_be_list = slot.is_read_against_its_type(model);
    let reads_keys = cannot_be_list || slots.iter().any(|slot| reads_keys(model, slot));
    let reads_only_keys = reads_keys && !slots.iter().any(|slot| reads_positions(model, slot));

    let (mut fixes, declaration) = (Vec::new(), slot.block(model)?.span);
    if (reads_keys || !is_empty)
        && let Some(edits) = as_maps(model, &slots)
    {
        let evidence = if reads_only_keys {
            Evidence::Evident
        } else if !reads_keys && holds_plain_values {
            // A map of plain values could be meant for its keys as well as for its values.
            Evidence::Guess
        } else {
            Evidence::Plausible
        };
        let may_get_lists = slot.has_unseen_values(model) && !cannot_be_list;
        let fix = Fix::plausible("declare it as a map", edits).with_evidence(evidence).touching(declaration);
        fixes.push(fix.unsafe_if(may_get_lists, "other callers may give it a list"));
    }

    let is_restated = |(key, element): &(Name, Value)| element.members().any(|part| part.as_str() == Some(key));
    let loses_keys = reads_only_keys
        && slot.shows_keys(model)
        && !mismatch.found.entries().unwrap_or_default().iter().all(is_restated);
    let may_mean_keys = !is_empty && holds_plain_values && !is_by_instance(model, &mismatch.found);
    let rewritten = Fix::plausible("write the value as a list", as_lists(model, incident, input, &slot));
    fixes.push(rewritten.guess_if(loses_keys || may_mean_keys));
    Some(fixes)
}

/// Rewrites each map that the value gives for this slot.
fn as_lists(model: &Model<'_>, incident: &Incident<'_>, input: &Input, slot: &VariableSlot) -> Vec<Edit> {
    let mut edits = Vec::new();
    for mismatch in &input.errors {
        if is_map_for_list(mismatch)
            && VariableSlot::at(input, &mismatch.path) == *slot
            && let Some(written) = written_part(model, incident.site, &incident.found, &mismatch.path)
        {
            // A loop makes many maps from one piece of code.
            let rewritten = as_list_literal(model, written);
            if !edits.ends_with(&rewritten) {
                edits.extend(rewritten);
            }
        }
    }
    edits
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

/// Drops the keys of a literal, keeping its order and comments. Any other map gives its `values()`.
fn as_list_literal(model: &Model<'_>, map: &Expr) -> Vec<Edit> {
    let map = map.bare();
    let Some(items) = map.as_object() else { return model.edit().call("values", map) };
    let close = map.span.tail(1);
    let mut edits = vec![Edit::replace(map.span.head(1), "["), Edit::replace(close, "]")];
    for (index, item) in items.iter().enumerate() {
        edits.push(Edit::delete(item.key.span.before().until(item.value.span)));
        let after = model.text(item.value.span.until(items.get(index + 1).map_or(close, |next| next.key.span)));
        if after.contains('\n') && !after.trim_start().starts_with(',') {
            edits.push(Edit::after(
                item.value.span,
                if model.text(item.value.span).starts_with("<<") { "\n," } else { "," },
            ));
        }
    }
    if let (Some(first), Some(last), false) = (items.first(), items.last(), model.text(map.span).contains('\n')) {
        edits.extend([map.span.head(1).until(first.key.span), last.value.span.until(close)].map(Edit::delete));
    }
    edits
}

/// Whether a map is made by a loop over instances, so that it is the values that are worth passing on.
fn is_by_instance(model: &Model<'_>, map: &Value) -> bool {
    model
        .expr(map.origin)
        .and_then(Expr::as_for)
        .is_some_and(|for_| named_block(model, &for_.head.collection).is_some())
}
