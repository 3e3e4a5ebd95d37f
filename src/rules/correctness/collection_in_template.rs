//! A list, map or object is interpolated into a string.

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
    name: "collection-in-template",
    summary: "A list, map or object is interpolated into a string",
    explanation: "A template takes only strings, numbers and bools. A list that always has one element gives that \
        element.",
    caveat: "Only you know the separator and the quoting for a longer one.",
    before: r#"
locals {
  resolver = ["10.7.0.4"]
  command  = "nameserver ${local.resolver}"
}
"#,
    after: r#"
locals {
  resolver = ["10.7.0.4"]
  command  = "nameserver ${local.resolver[0]}"
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::WrongType(Role::Template) = incident.problem else { return None };
    let (expr, found) = (cx.expr(incident.site)?, &incident.found);
    let finding =
        blame(cx, incident, format!("{} is {}, which a template cannot show", code(cx, expr.span), found.describe()));
    let is_flat = is_list(found) && fits(found, &Type::list(Type::String));
    let joined = is_flat.then(|| Fix::guess("join it with commas", cx.edit.wrap(expr, "join(\",\", ", ")")));
    let picked = if is_flat { as_one(cx, expr, found, &Type::String) } else { Vec::new() };
    Some(finding.fixes(picked).fixes(joined).fix(Fix::guess("encode it as JSON", cx.edit.call("jsonencode", expr))))
}
