//! A dynamic block's iterator is used without `.value`.

use crate::edit::{Edit, Fix};
use crate::eval::{Oddity, Problem};
use crate::rules::repair::elements::{attribute_read, iterated_block};
use crate::rules::spelling::misspelling_of;
use crate::rules::{Cx, Docs, Finding, Incident};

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
    let iterator = cx.expr(incident.operand)?.bare();
    // `lookup(iterator, "name", default)` does not fail, but always gives the default.
    if !incident.problem.is_error() && !matches!(incident.problem, Problem::Odd(Oddity::ImpossibleKey(_))) {
        return None;
    }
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
