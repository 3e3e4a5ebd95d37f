//! A validation refuses the value that its variable is given.

use crate::eval::Problem;
use crate::rules::repair::validation::{in_condition, iterated, passing_null};
use crate::rules::repair::variable::Slot;
use crate::rules::{Cx, Docs, Finding, Incident, Standing};
use crate::syntax::Expr;

pub const DOCS: Docs = Docs {
    name: "failed-validation",
    summary: "A validation refuses the value that its variable is given",
    explanation: "Either the value or the condition is wrong. The condition is repaired only where it plainly is: \
        where it reads an element's attribute off the collection inside `can`, or refuses the variable's own \
        null default.",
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
    // A default that its validation refuses outright is a way of saying "required" or "set one of these".
    let is_called = !cx.project.callers(incident.module).is_empty();
    let is_blank = incident.found.is_null()
        || incident.found.as_str() == Some("")
        || incident.found.elements().is_some_and(<[_]>::is_empty);
    if is_default && is_blank && !is_called && (tests_null || !incident.found.is_null()) {
        return None;
    }
    let own = cx
        .references(slot.module, &slot.symbol())
        .into_iter()
        .find(|reference| condition.span.contains(reference.span));
    let nullable =
        own.filter(|_| incident.found.is_null() && !tests_null && slot.written_default(cx).is_some_and(Expr::is_null));
    if cx.expr(given).is_some_and(|given| given.any(is_placeholder)) {
        return None;
    }
    let fix = iterated(cx, condition).or_else(|| passing_null(cx, nullable?, condition.span));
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
