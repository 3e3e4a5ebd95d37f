//! An attribute is read from `each.key` or a loop's key.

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
    name: "attribute-of-key",
    summary: "An attribute is read from `each.key` or a loop's key",
    explanation: "A key is a string or a position, and has no attributes. They belong to the value.",
    caveat: "Always safe.",
    before: r#"
resource "terraform_data" "printer" {
  for_each = { lobby = { floor = 0 } }
  input    = each.key.floor
}
"#,
    after: r#"
resource "terraform_data" "printer" {
  for_each = { lobby = { floor = 0 } }
  input    = each.value.floor
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let name = match &incident.problem {
        Problem::NoAttributes(name) => name.as_str(),
        Problem::NotIndexable | Problem::Call(_, Refusal::Argument { index: 0, .. }) => {
            cx.expr(incident.site)?.as_member()?.name
        }
        _ => return None,
    };
    let key = cx.expr(incident.operand).filter(|_| incident.found.shape() == Shape::Primitive)?;
    let value = match &key.kind {
        ExprKind::Attr(iterator, part) => value_of_iterator(cx, iterator, &part.name)?,
        ExprKind::Name(variable) => match cx.site(key.span)?.binder(variable)? {
            Binder::LoopKey(head) => head.value.name.to_string(),
            Binder::LoopValue(head) => format!("{}[{variable}]", keyed_map(cx, &head.collection)?),
            Binder::Dynamic(_) => return None,
        },
        _ => return None,
    };
    let message = format!("{} is a key, and has no attribute `{name}`", code(cx, key.span));
    Some(
        Finding::new(incident.site, message)
            .fix(Fix::evident(format!("read it from `{value}`"), [Edit::replace(key.span, value)])),
    )
}

fn value_of_iterator(cx: &Cx<'_>, iterator: &Expr, part: &str) -> Option<String> {
    let (name, for_each) = (iterator.as_name()?, iterated_block(cx, iterator)?.body.value("for_each")?);
    match keyed_map(cx, for_each) {
        Some(map) => Some(format!("{map}[{name}.{part}]")),
        None => (part == "key" && shape_of(cx, for_each) != Shape::Set).then(|| format!("{name}.value")),
    }
}

/// The `m` of `keys(m)` or `toset(keys(m))`.
fn keyed_map(cx: &Cx<'_>, collection: &Expr) -> Option<String> {
    without_toset(collection).args_of("keys")?.first().map(|map| cx.edit.term(map))
}
