//! A type constraint is quoted or malformed.

use crate::edit::{Edit, Fix};
use crate::eval::evaluate_standalone;
use crate::repair::reshape::reshaped;
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, VariableSlot};
use crate::source::spelling::misspelling_of;
use crate::syntax::{Site, parse_expr};
use crate::terraform::Feature;
use crate::value::{Shape, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "invalid-type",
    summary: "A type constraint is quoted or malformed",
    explanation: "Quoted types were removed in Terraform 0.15. `\"list\"` and `\"map\"` held strings, and become \
        `list(string)` and `map(string)` where the known values agree.",
    caveat: "Always safe: the module does not load as it stands.",
    before: r#"
variable "zones" {
  type    = "list"
  default = ["a", "b"]
}
"#,
    after: r#"
variable "zones" {
  type    = list(string)
  default = ["a", "b"]
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let site = model.site(incident.site)?;
    let message = if is_default(&site) {
        "this default does not fit the attribute's type"
    } else if site.expr.as_str().is_some() {
        "types are no longer written in quotes"
    } else {
        "this is not a type"
    };
    Some(Finding::new(site.expr.span, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let site = model.site(incident.site)?;
    let written = site.expr;
    if is_default(&site) {
        let wanted = VariableSlot::declared_at(model, site.parent()?.span)?.ty(model)?;
        return Some(reshaped(model, written, &evaluate_standalone(written, &[]).ok()?, &wanted));
    }
    let slot = VariableSlot::whole(incident.module, site.blocks.first()?.label(0)?);
    if written.as_object().is_some() {
        return Some(vec![Fix::evident("write `object(...)`", model.edit().call("object", written))]);
    }
    if site.is_whole()
        && let Some([inner]) = written.args_of("optional")
    {
        let block = slot.block(model)?;
        let mut edits = model.edit().unwrap(written, inner);
        if block.body.value("default").is_none() {
            edits.extend(model.edit().append(block, "default = null"));
        }
        return Some(vec![Fix::evident("make it optional with a default", edits)]);
    }
    let meant = meant(model, &site, &slot)?;
    Some(vec![Fix::evident(format!("write `{meant}`"), [Edit::replace(written.span, meant)])])
}

/// Whether this is the second argument of an `optional`.
fn is_default(site: &Site<'_>) -> bool {
    matches!(site.parent().and_then(|parent| parent.args_of("optional")), Some([_, default, ..]) if default.span == site.expr.span)
}

/// The type that a word, a string or a bracketed type stands for.
fn meant(model: &Model<'_>, site: &Site<'_>, slot: &VariableSlot) -> Option<String> {
    let written = site.expr;
    if let Some([element]) = written.as_tuple() {
        return Some(format!("list({})", model.edit().text(element)));
    }
    let given = slot.given(model);
    let members = || given.iter().flat_map(Value::members);
    // To the engines that take it, `"list"` is `list(any)`.
    let may_work = model.project.engines(slot.module).may_keep(Feature::QuotedTypes);
    let holds_text = site.is_whole()
        && !may_work
        && members().next().is_some()
        && members().all(|member| member.shape() == Shape::Primitive)
        && !slot.has_unseen_values(model);
    let meant = match written.as_str().or(written.as_name())? {
        kind @ ("list" | "map" | "set") => &format!("{kind}({})", if holds_text { "string" } else { "any" }),
        "boolean" => "bool",
        "int" | "integer" | "float" => "number",
        "object" if !given.is_empty() => "any",
        "str" => "string",
        text if written.as_str().is_some() && parse_expr(text).is_ok() => text,
        name => misspelling_of(name, ["string", "number", "bool"])?,
    };
    Some(meant.to_owned())
}
