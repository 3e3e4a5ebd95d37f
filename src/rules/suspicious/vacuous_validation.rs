//! A validation wraps in `can` a test that answers false and does not fail.

use crate::edit::{Edit, Evidence, Fix, attribute_step, key_text, parenthesised};
use crate::eval::{Input, Oddity, Problem, Refusal, Role, evaluate_standalone};
use crate::project::{Hop, Module, Repetition, Symbol};
use crate::rules::repair::blame::{blame, blame_input, code, input_path};
use crate::rules::repair::defaults::{
    Fallback, KeptDefaults, allows_absence, declarable, declared, needing_optional, revived, with_default,
};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{
    as_list, attribute_read, container, counted_over, definition, each_uses, elements_have, enclosing_block, grouping,
    is_singleton, is_switched, iterated_block, named_block, shape_of, without_toset,
};
use crate::rules::repair::flatten::{children_path, flatten_then_map};
use crate::rules::repair::keys::{Join, Key, candidates};
use crate::rules::repair::nesting::{flattened, holds_lists, is_list, without_brackets, without_outer_brackets};
use crate::rules::repair::reshape::{as_one, empty, fits, reshaped};
use crate::rules::repair::validation::{in_condition, iterated, negation, only_relaxes, over_each, passing_null};
use crate::rules::repair::variable::{Slot, part, written_key, written_part};
use crate::rules::spelling::{misspelling_of, nearest};
use crate::rules::{Cx, Docs, Finding, Incident, Standing};
use crate::source::{Span, quote};
use crate::syntax::{
    BinaryOp, Binder, Block, Call, Expr, ExprKind, For, Part, Precedence, Site, UnaryOp, is_identifier,
};
use crate::value::{Kind, Mismatch, MismatchKind, Name, Shape, Step, Truth, Type, Value, convert};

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

pub fn check(cx: &Cx<'_>, expr: &Expr) -> Option<Finding> {
    let [test] = expr.args_of("can")? else { return None };
    if !only_relaxes(cx, expr) {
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
        ExprKind::Call(call)
            if matches!(
                call.name(),
                "contains" | "startswith" | "endswith" | "strcontains" | "alltrue" | "anytrue"
            ) =>
        {
            as_try()
        }
        ExprKind::Binary(op, _) if op.precedence() <= Precedence::Comparison => as_try(),
        _ => return None,
    };
    let fix = Fix::evident("use the test's answer", edits).unsafe_because("values that pass today may be refused");
    Some(Finding::new(expr.span, "`can` is true whether this test answers true or false").fix(fix))
}
