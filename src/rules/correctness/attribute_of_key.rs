//! An attribute is read from `each.key` or a loop's key.

use crate::edit::{Edit, Fix};
use crate::eval::{Problem, Refusal};
use crate::rules::repair::blame::code;
use crate::rules::repair::elements::{iterated_block, shape_of, without_toset};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Binder, Expr, ExprKind};
use crate::value::Shape;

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
