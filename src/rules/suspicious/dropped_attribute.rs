//! An attribute is given that the variable's type does not have.

use crate::edit::Fix;
use crate::eval::{Oddity, Problem};
use crate::rules::repair::variable::{Slot, written_key};
use crate::rules::spelling::misspelling_of;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::source::Span;
use crate::value::{MismatchKind, Type};

pub const DOCS: Docs = Docs {
    name: "dropped-attribute",
    summary: "An attribute is given that the variable's type does not have",
    explanation: "Conversion drops it in silence. A near miss of an omitted attribute is corrected. A wider record \
        that is made elsewhere and passed on is not reported.",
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::Dropped(input)) = &incident.problem else { return None };
    let first = input.dropped.first()?;
    let (MismatchKind::Dropped(name), Type::Object(fields)) = (&first.kind, &first.wanted) else { return None };
    let key = written_key(cx, &first.found, name)?;
    let near = misspelling_of(
        name,
        fields.iter().map(|field| field.name.as_str()).filter(|field| first.found.get(field).is_none()),
    );
    let is_for_this_variable = incident.site.contains(key);
    let is_read = !cx.members_named(name).is_empty();
    // A record that is made elsewhere is wide on purpose.
    if !is_for_this_variable && (near.is_none() || is_read) {
        return None;
    }
    // So is one that is put together from the module's own inputs, as in `{ tier = var.tier }`.
    let item = cx.site(key).and_then(|site| site.parent()?.item(name));
    if near.is_none() && item.is_some_and(|item| item.value.is_path("var", name)) {
        return None;
    }
    let slot = Slot::at(input, &first.path);
    // An attribute that is read is reported there.
    if !slot.readers(cx, name).is_empty() {
        return None;
    }
    let mut keys: Vec<Span> =
        input.dropped.iter().filter_map(|dropped| written_key(cx, &dropped.found, name)).collect();
    keys.sort();
    keys.dedup();
    let respelt = near
        .map(|near| Fix::plausible(format!("spell it `{near}`"), keys.iter().map(|key| cx.edit.rename(*key, near))));
    let shown = if incident.is_secret { "this attribute".to_owned() } else { format!("`{name}`") };
    let finding =
        Finding::new(key, format!("{shown} is dropped, because the type of `var.{}` does not have it", input.variable));
    let finding = finding
        .related(slot.written_type(cx).map(|written| written.span), "the type is declared here")
        .note(near.map(|near| format!("did you mean `{near}`?")));
    Some(finding.fixes(respelt.map(|fix| fix.unsafe_because("the value would take effect"))))
}
