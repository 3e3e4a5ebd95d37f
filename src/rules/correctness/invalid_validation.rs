//! A validation's condition is no test of its variable.

use crate::edit::{Edit, Fix};
use crate::eval::{Problem, Refusal, Role};
use crate::project::Symbol;
use crate::rules::repair::validation::{as_test, in_condition};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::Expr;

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let site = in_condition(cx, incident.site)?;
    let (condition, variable) = (site.expr, site.blocks.first()?.label(0)?);
    let is_whole = site.outermost().parents.is_empty();
    match incident.problem {
        Problem::IgnoresVariable => {
            let mut others: Vec<&Expr> = Vec::new();
            condition.walk(&mut |expr| {
                others.extend(matches!(cx.project.reference(expr), Some(Symbol::Variable(_))).then_some(expr))
            });
            let is_one = others.iter().all(|other| cx.edit.same_code(other, others[0]));
            let edits =
                others.iter().filter(|_| is_one).map(|other| Edit::replace(other.span, format!("var.{variable}")));
            let finding = Finding::new(condition.span, format!("this validation does not read `var.{variable}`"));
            Some(finding.fix(Fix::plausible(format!("test `var.{variable}`"), edits)))
        }
        Problem::WrongType(Role::Validation) | Problem::Call(_, Refusal::Value(_)) if is_whole => {
            let fix = as_test(cx, condition, &incident.found);
            let is_type_error = matches!(incident.problem, Problem::WrongType(_));
            (is_type_error || condition.args_of("regex").is_some())
                .then(|| Finding::new(condition.span, "a validation's condition must be a bool").fixes(fix))
        }
        _ => None,
    }
}
