//! A dynamic block's iterator is used without `.value`.

use crate::edit::{Edit, Fix};
use crate::repair::spelling::misspelling_of;
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, attribute_read, iterated_block};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let iterator = model.expr(incident.operand)?.bare();
    let block = iterated_block(model, iterator).filter(|block| block.for_each().is_some())?;
    let message = format!("`{}` has only `key` and `value`", iterator.as_name()?);
    Some(Finding::new(incident.site, message).related(block.header(), "it iterates here"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let iterator = model.expr(incident.operand)?.bare();
    let name = iterator.as_name()?;
    if let Some((read, attribute)) = attribute_read(model, iterator)
        && let Some(meant) = misspelling_of(attribute, ["key", "value"])
    {
        let edit = model.edit().rename(read.as_member()?.name_span, meant);
        return Some(vec![Fix::evident(format!("write `{name}.{meant}`"), [edit])]);
    }
    Some(vec![Fix::evident(format!("write `{name}.value`"), [Edit::after(iterator.span, ".value")])])
}
