//! A validation wraps in `can` a test that answers false and does not fail.

use crate::edit::{Edit, Fix};
use crate::repair::validation::only_relaxes;
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::syntax::{Expr, ExprKind, Precedence};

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
    let [test] = expr.args_of("can")? else { return None };
    if !only_relaxes(model, expr) {
        return None;
    }
    let (ExprKind::Call(can), test) = (&expr.kind, test.bare()) else { return None };
    // With a failing call inside, as in `can(regex(...) == x)`, the `can` does test something.
    let can_fail = test.any(|part| {
        ["regex", "index", "cidrhost", "cidrnetmask", "tonumber"]
            .iter()
            .any(|function| part.args_of(function).is_some())
    });
    let as_try = || vec![Edit::replace(can.function.span, "try"), Edit::after(can.args[0].span, ", false")];
    let edits = match &test.kind {
        _ if can_fail => return None,
        ExprKind::Call(call) if call.name() == "regexall" => vec![Edit::replace(call.function.span, "regex")],
        ExprKind::For(for_) if for_.key.is_none() && is_test(&for_.value) => {
            vec![Edit::replace(can.function.span, "alltrue")]
        }
        _ if is_test(test) => as_try(),
        _ => return None,
    };
    let fix = Fix::evident("use the test's answer", edits).unsafe_because("values that pass today may be refused");
    Some(Finding::new(expr.span, "`can` is true whether this test answers true or false").fix(fix))
}

/// Whether an expression answers true or false.
fn is_test(expr: &Expr) -> bool {
    match &expr.bare().kind {
        ExprKind::Call(call) => {
            matches!(call.name(), "contains" | "startswith" | "endswith" | "strcontains" | "alltrue" | "anytrue")
        }
        ExprKind::Binary(op, _) => op.precedence() <= Precedence::Comparison,
        _ => false,
    }
}
