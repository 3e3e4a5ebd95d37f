//! A dynamic block's iterator is used without `.value`.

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
    name: "iterator-without-value",
    summary: "A dynamic block's iterator is used without `.value`",
    explanation: "The iterator is a pair of `key` and `value`. The element's attributes are under `value`.",
    caveat: "Always safe.",
    before: r#"
resource "aws_security_group" "web" {
  dynamic "ingress" {
    for_each = [{ port = 443 }]
    content {
      from_port = ingress.port
    }
  }
}
"#,
    after: r#"
resource "aws_security_group" "web" {
  dynamic "ingress" {
    for_each = [{ port = 443 }]
    content {
      from_port = ingress.value.port
    }
  }
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let iterator = cx.expr(incident.operand).filter(|_| incident.problem.is_error())?.bare();
    let block = iterated_block(cx, iterator).filter(|block| block.body.value("for_each").is_some())?;
    let name = iterator.as_name()?;
    let slip = attribute_read(cx, iterator).and_then(|(read, attribute)| {
        Some((read.as_member()?.name_span, misspelling_of(attribute, ["key", "value"])?))
    });
    let fix = match slip {
        Some((written, meant)) => Fix::evident(format!("write `{name}.{meant}`"), [cx.edit.rename(written, meant)]),
        None => Fix::evident(format!("write `{name}.value`"), [Edit::after(iterator.span, ".value")]),
    };
    let message = format!("`{name}` has only `key` and `value`");
    Some(Finding::new(incident.site, message).related(block.header(), "it iterates here").fix(fix))
}
