//! An attribute is given that the variable's type does not have.

use std::collections::BTreeSet;

use crate::edit::Fix;
use crate::eval::{Input, Oddity, Problem};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, VariableSlot, written_key};
use crate::source::Span;
use crate::source::spelling::{misspelling_of, other_number};
use crate::value::{Mismatch, MismatchKind, Type};

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "dropped-attribute",
    summary: "An attribute is given that the variable's type does not have",
    explanation: "Conversion drops it in silence. A near miss of an omitted attribute is corrected. A wider record \
        that is made elsewhere and passed on is not reported, nor one of which the type picks the smaller part.",
    caveat: "Unsafe: the value takes effect. Whether any other attribute should be declared or deleted is left to \
        you.",
    before: r#"
variable "delivery" {
  type    = object({ ordering = optional(string, "loose") })
  default = { odrering = "strict" }
}
"#,
    after: r#"
variable "delivery" {
  type    = object({ ordering = optional(string, "loose") })
  default = { ordering = "strict" }
}
"#,
};

/// An attribute that a value has and its type has not.
struct Extra<'a> {
    input: &'a Input,
    first: &'a Mismatch,
    name: &'a str,
    /// The omitted attribute that it is a slip for.
    near: Option<&'a str>,
}

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Extra { input, first, name, near } = extra(incident)?;
    let key = written_key(model, &first.found, name)?;
    // A record that is made elsewhere is wide on purpose.
    if !incident.site.contains(key) && (near.is_none() || !model.members_named(name).is_empty()) {
        return None;
    }
    // So is one that is put together from the module's own inputs, as in `{ tier = var.tier }`.
    let item = model.site(key).and_then(|site| site.parent()?.item(name));
    if near.is_none() && item.is_some_and(|item| item.value.is_path("var", name)) {
        return None;
    }
    if is_picked_from(first) {
        return None;
    }
    // Nothing is lost with a null.
    if near.is_none() && first.found.get(name).is_some_and(|value| value.is_null()) {
        return None;
    }
    // An attribute that the argument itself reads, as for a key, has served its purpose.
    if model.members_named(name).iter().any(|read| incident.site.contains(read.expr.span)) {
        return None;
    }
    let slot = VariableSlot::at(input, &first.path);
    // An attribute that is read is reported there.
    if !slot.readers(model, name).is_empty() {
        return None;
    }
    let shown = if incident.is_secret { "this attribute".to_owned() } else { format!("`{name}`") };
    let message = format!("{shown} is dropped, because the type of `var.{}` does not have it", input.variable);
    let finding = Finding::new(key, message)
        .related(slot.written_type(model).map(|written| written.span), "the type is declared here");
    Some(finding.note(near.map(|near| format!("did you mean `{near}`?"))))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Extra { input, name, near, .. } = extra(incident)?;
    let near = near?;
    let keys: BTreeSet<Span> =
        input.dropped.iter().filter_map(|dropped| written_key(model, &dropped.found, name)).collect();
    let fix = Fix::plausible(format!("spell it `{near}`"), keys.into_iter().map(|key| model.edit().rename(key, near)));
    Some(vec![fix.unsafe_because("the value would take effect")])
}

fn extra<'a>(incident: &'a Incident<'_>) -> Option<Extra<'a>> {
    let Problem::Odd(Oddity::Dropped(input)) = &incident.problem else { return None };
    let first = input.dropped.first()?;
    let (MismatchKind::Dropped(name), Type::Object(fields)) = (&first.kind, &first.wanted) else { return None };
    let omitted = fields.iter().map(|field| field.name.as_str()).filter(|field| first.found.get(field).is_none());
    Some(Extra {
        input,
        first,
        name,
        near: misspelling_of(name, omitted.clone()).or_else(|| other_number(name, omitted)),
    })
}

/// Whether the type finds all that it asks for, and that is the smaller part: the outputs of another stack, say.
fn is_picked_from(Mismatch { found, wanted, .. }: &Mismatch) -> bool {
    let Type::Object(fields) = wanted else { return false };
    fields.iter().all(|field| found.get(&field.name).is_some()) && found.members().count() > fields.len() * 2
}
