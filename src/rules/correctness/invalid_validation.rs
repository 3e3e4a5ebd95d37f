//! A validation's condition is no test of its variable.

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
            let fix = crate::rules::repair::validation::as_test(cx, condition, &incident.found);
            let is_type_error = matches!(incident.problem, Problem::WrongType(_));
            (is_type_error || condition.args_of("regex").is_some())
                .then(|| Finding::new(condition.span, "a validation's condition must be a bool").fixes(fix))
        }
        _ => None,
    }
}
