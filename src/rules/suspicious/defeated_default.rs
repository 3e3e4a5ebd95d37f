//! The default of a `lookup` or `try` never applies to an optional attribute.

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
    name: "defeated-default",
    summary: "The default of a `lookup` or `try` never applies to an optional attribute",
    explanation: "An omitted `optional()` attribute is there, and null, so the null is returned. The fix moves the \
        default into the type, or tests for null.",
    caveat: "Unsafe: what was planned as null gets the default.",
    before: r#"
variable "listener" {
  type    = object({ transport = optional(string) })
  default = {}
}

output "transport" {
  value = lookup(var.listener, "transport", "tcp")
}
"#,
    after: r#"
variable "listener" {
  type    = object({ transport = optional(string, "tcp") })
  default = {}
}

output "transport" {
  value = lookup(var.listener, "transport", "tcp")
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::DefeatedDefault) = incident.problem else { return None };
    let call = cx.expr(incident.site)?;
    let slot = Slot::declared_at(cx, incident.found.origin)?;
    let default = call.args_of("try").or(call.args_of("lookup"))?.last()?;
    // Null does as well as a blank wherever it does not fail, and there the failure is reported.
    let is_blank = default.is_empty_literal() || default.as_str() == Some("") || default.as_bool() == Some(false);
    let is_handled = cx.site(call.span)?.outermost().parent().is_some_and(|parent| match &parent.kind {
        ExprKind::Call(outer) => matches!(outer.name(), "coalesce" | "compact" | "merge"),
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => sides.iter().any(Expr::is_null),
        _ => false,
    });
    if is_blank || is_handled {
        return None;
    }
    let fix = revived(cx, call, &incident.found)
        .map(|fix| fix.unsafe_because("what is planned as null would get the default"));
    let message =
        format!("this default never applies: the optional attribute `{}` is null when it is omitted", slot.split()?.1);
    Some(
        Finding::new(call.span, message)
            .related(incident.found.origin, "it has no default here")
            .fixes(fix)
            .standing(Standing::Symptom),
    )
}
