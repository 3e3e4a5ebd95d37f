//! A validation refuses the value that its variable is given.

use crate::eval::Problem;
use crate::rules::repair::reshape::is_blank;
use crate::rules::repair::validation::{in_condition, iterated, passing_null};
use crate::rules::repair::variable::Slot;
use crate::rules::{Cx, Docs, Finding, Incident, Standing};
use crate::syntax::Expr;
use crate::value::Value;

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Refused(given) = incident.problem else { return None };
    let site = in_condition(cx, incident.site)?;
    let (condition, block) = (site.expr, *site.blocks.first()?);
    let slot = Slot::whole(incident.module, block.label(0)?);
    let is_default = slot.written_default(cx).is_some_and(|default| default.span == given);
    let tests_null = condition.any(Expr::is_null);
    // A default that its validation refuses by name is a way of saying "required" or "set one of these".
    let asks_for_value = tests_null || condition.any(|part| is_blank(part) || part.args_of("length").is_some());
    let is_unset = slot.written_default(cx).is_some_and(|default| is_blank(default) || default.is_null());
    if is_default && is_unset && asks_for_value && cx.project.callers(incident.module).is_empty() {
        return None;
    }
    if cx.expr(given).is_some_and(|given| given.any(is_placeholder)) {
        return None;
    }
    let fix = iterated(cx, condition).or_else(|| {
        let omitted = omitted(cx, &slot, condition).filter(|_| !tests_null)?;
        passing_null(cx, omitted, omitted.span)
    });
    let message = site
        .blocks
        .last()?
        .body
        .value("error_message")
        .and_then(Expr::as_str)
        .map(|text| format!("it says: {}", text.trim()));
    let finding = Finding::new(condition.span, format!("this validation refuses the value of `var.{}`", slot.variable));
    Some(finding.related(given, "the value is given here").note(message).fixes(fix).standing(Standing::Symptom))
}

/// `"<your label>"` marks a var file that is to be filled in, and is refused on purpose until then.
fn is_placeholder(expr: &Expr) -> bool {
    let inner = expr.as_str().and_then(|text| text.strip_prefix('<')?.strip_suffix('>'));
    inner.is_some_and(|words| !words.is_empty() && !words.contains(['<', '>']))
}

/// What the condition reads that may be left out, by the variable's own declaration, and is.
fn omitted<'a>(cx: &Cx<'_>, slot: &Slot, condition: &'a Expr) -> Option<&'a Expr> {
    let has_null_default = slot.written_default(cx).is_some_and(Expr::is_null);
    let mut found = None;
    condition.walk(&mut |expr| {
        let may_be_null = |null: &Value| {
            Slot::declared_at(cx, null.origin).is_some()
                || (has_null_default && cx.project.reference(expr) == Some(slot.symbol()))
        };
        if expr.as_member().is_some() && cx.values(expr).into_iter().any(|value| value.is_null() && may_be_null(value))
        {
            found = found.or(Some(expr));
        }
    });
    found
}
