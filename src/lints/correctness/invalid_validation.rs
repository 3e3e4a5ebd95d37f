//! A validation's condition is no test of its variable.

use crate::edit::{Edit, Fix};
use crate::eval::Problem;
use crate::repair::validation::{as_test, in_condition};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model};
use crate::terraform::Symbol;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "invalid-validation",
    summary: "A validation's condition is no test of its variable",
    explanation: "The condition must be a bool and must read the variable it belongs to. `regex()` gets `can()`, a \
        list of tests gets `alltrue()`, and a condition copied from another variable gets this one's name.",
    caveat: "Always safe: the validation fails as it stands.",
    before: r#"
variable "ticket" {
  default = "OPS-1"

  validation {
    condition     = regex("^OPS-", var.ticket)
    error_message = "Name an OPS ticket."
  }
}
"#,
    after: r#"
variable "ticket" {
  default = "OPS-1"

  validation {
    condition     = can(regex("^OPS-", var.ticket))
    error_message = "Name an OPS ticket."
  }
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let site = in_condition(model, incident.site)?;
    let (condition, variable) = (site.expr, site.blocks.first()?.label(0)?);
    if let Problem::IgnoresVariable = incident.problem {
        return Some(Finding::new(condition.span, format!("this validation does not read `var.{variable}`")));
    }
    let is_no_test = matches!(incident.problem, Problem::WrongType(_)) || condition.args_of("regex").is_some();
    if !is_no_test || !site.outermost().is_whole() {
        return None;
    }
    Some(Finding::new(condition.span, "a validation's condition must be a bool"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let site = in_condition(model, incident.site)?;
    let (condition, variable) = (site.expr, site.blocks.first()?.label(0)?);
    if !matches!(incident.problem, Problem::IgnoresVariable) {
        return Some(vec![as_test(model, condition, &incident.found)?.extending()]);
    }
    let others = condition.find_all(|expr| matches!(model.reference(expr), Some(Symbol::Variable(_))));
    if !others.iter().all(|other| model.same_code(other, others[0])) {
        return None;
    }
    let edits = others.iter().map(|other| Edit::replace(other.span, format!("var.{variable}")));
    Some(vec![Fix::plausible(format!("test `var.{variable}`"), edits)])
}
