//! A validation refuses the value that its variable is given.

use crate::edit::Fix;
use crate::eval::Problem;
use crate::repair::reshape::is_blank;
use crate::repair::validation::{in_condition, iterated, passing_null};
use crate::rule::{Causality, Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, VariableSlot};
use crate::source::Span;
use crate::syntax::Expr;
use crate::value::Value;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "failed-validation",
    summary: "A validation refuses the value that its variable is given",
    explanation: "Either the value or the condition is wrong. The condition is repaired only where it plainly is: \
        where it treats a collection as one element inside `can`, or refuses the null of an optional attribute or of \
        the variable's own default.",
    caveat: "Anything else is left to you.",
    before: r#"
variable "zone" {
  type    = string
  default = null

  validation {
    condition     = can(regex("^[a-c]$", var.zone))
    error_message = "The zone is a, b or c."
  }
}
"#,
    after: r#"
variable "zone" {
  type    = string
  default = null

  validation {
    condition     = var.zone == null ? true : can(regex("^[a-c]$", var.zone))
    error_message = "The zone is a, b or c."
  }
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Refused(given) = incident.problem else { return None };
    let site = in_condition(model, incident.site)?;
    let variable = site.blocks.first()?.label(0)?;
    let said = site.blocks.last()?.body.value("error_message").and_then(Expr::as_str);
    let finding = Finding::new(site.expr.span, format!("this validation refuses the value of `var.{variable}`"))
        .related(given, "the value is given here")
        .note(said.map(|text| format!("it says: {}", text.trim())));
    Some(finding.causality(Causality::Symptom))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let site = in_condition(model, incident.site)?;
    let condition = site.expr;
    if let Some(fix) = iterated(model, condition) {
        return Some(vec![fix]);
    }
    if condition.any(Expr::is_null) {
        return None;
    }
    let slot = VariableSlot::whole(incident.module, site.blocks.first()?.label(0)?);
    let omitted = omitted(model, &slot, condition)?;
    Some(vec![passing_null(model, omitted, omitted.span)?])
}

/// Whether the value at `given` is there to be refused, until someone puts a real one in its place.
pub fn is_on_purpose(model: &Model<'_>, incident: &Incident<'_>, given: Span) -> bool {
    let Some(site) = in_condition(model, incident.site) else { return false };
    let default = site.blocks.first().and_then(|variable| variable.body.value("default"));
    let is_unset = default.is_some_and(|default| default.span == given && (is_blank(default) || default.is_null()));
    // A default that its validation refuses by name is a way of saying "required" or "set one of these".
    let asks_for_value = site.expr.any(|part| part.is_null() || is_blank(part) || part.args_of("length").is_some());
    let is_only_offered = incident.offer.is_some();
    if is_unset && asks_for_value && (is_only_offered || model.project.calling_modules(incident.module).is_empty()) {
        return true;
    }
    // So is an empty collection that has to hold something.
    if is_unset && is_only_offered && default.is_some_and(Expr::is_empty_literal) {
        return true;
    }
    model.expr(given).is_some_and(|given| given.any(is_placeholder))
}

/// `"<your label>"` marks a var file that is to be filled in, and is refused on purpose until then.
fn is_placeholder(expr: &Expr) -> bool {
    let inner = expr.as_str().and_then(|text| text.strip_prefix('<')?.strip_suffix('>'));
    inner.is_some_and(|words| !words.is_empty() && !words.contains(['<', '>']))
}

/// What the condition reads that may be left out, by the variable's own declaration, and is.
fn omitted<'a>(model: &Model<'_>, slot: &VariableSlot, condition: &'a Expr) -> Option<&'a Expr> {
    let has_null_default = slot.written_default(model).is_some_and(Expr::is_null);
    let mut found = None;
    condition.walk(&mut |expr| {
        let may_be_null = |null: &Value| {
            VariableSlot::declared_at(model, null.origin).is_some()
                || (has_null_default && model.reference(expr) == Some(slot.symbol()))
        };
        if expr.as_member().is_some()
            && model.values(expr).into_iter().any(|value| value.is_null() && may_be_null(value))
        {
            found = found.or(Some(expr));
        }
    });
    found
}
