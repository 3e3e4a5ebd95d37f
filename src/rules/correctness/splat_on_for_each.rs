//! A splat is applied to a resource or module with `for_each`.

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
    name: "splat-on-for-each",
    summary: "A splat is applied to a resource or module with `for_each`",
    explanation: "Its instances are a map, and a splat wraps a map in a list of one. `values()` gives the list of \
        instances.",
    caveat: "Always safe.",
    before: r#"
resource "terraform_data" "runner" {
  for_each = toset(["linux", "darwin"])
}

output "ids" {
  value = terraform_data.runner[*].id
}
"#,
    after: r#"
resource "terraform_data" "runner" {
  for_each = toset(["linux", "darwin"])
}

output "ids" {
  value = values(terraform_data.runner)[*].id
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let source = match &incident.problem {
        Problem::SplatOnForEach => cx.expr(incident.operand)?,
        // The same instances, met behind a local or an output.
        Problem::NoSuchKey(name)
            if matches!(cx.expr(incident.operand)?.kind, ExprKind::Element) && elements_have(&incident.found, name) =>
        {
            container(cx, cx.expr(incident.operand)?)?
        }
        _ => return None,
    };
    let message = format!("{} is a map, so a splat does not reach its elements", code(cx, source.span));
    let finding = Finding::new(cx.site(source.span)?.parent()?.span, message)
        .related(named_block(cx, source).map(Block::header), "it has `for_each`");
    Some(finding.fix(Fix::evident("take its values()", cx.edit.call("values", source))))
}
