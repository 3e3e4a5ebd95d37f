//! A validation wraps in `can` a test that answers false and does not fail.

use crate::edit::Fix;
use crate::repair::validation::{answering, only_relaxes};
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::syntax::Expr;

pub const DOCS: Docs = Docs {
    name: "vacuous-validation",
    summary: "A validation wraps in `can` a test that answers false and does not fail",
    explanation: "`can` tells only whether its argument fails. `contains`, `regexall` and comparisons succeed on a bad \
        value too, so the validation accepts everything.",
    caveat: "Unsafe: values that pass today may be refused.",
    before: r#"
variable "stage" {
  type = string

  validation {
    condition     = can(contains(["dev", "live"], var.stage))
    error_message = "The stage is dev or live."
  }
}
"#,
    after: r#"
variable "stage" {
  type = string

  validation {
    condition     = try(contains(["dev", "live"], var.stage), false)
    error_message = "The stage is dev or live."
  }
}
"#,
};

pub fn check(model: &Model<'_>, expr: &Expr) -> Option<Finding> {
    let edits = answering(expr)?;
    if !only_relaxes(model, expr) {
        return None;
    }
    let fix = Fix::evident("use the test's answer", edits).unsafe_because("values that pass today may be refused");
    Some(Finding::new(expr.span, "`can` is true whether this test answers true or false").fix(fix))
}
