//! A dynamic block's iterator is used without `.value`.

use crate::edit::{Edit, Fix};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, attribute_read, iterated_block};
use crate::source::spelling::{misspelling_of, other_number};
use crate::syntax::Expr;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "iterator-without-value",
    summary: "A dynamic block's iterator is used without `.value`",
    explanation: "The iterator is a pair of `key` and `value`. The element's attributes are under `value`.",
    caveat: "Unsafe where a `try` or `lookup` hides the slip, since its fallback is planned today.",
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
        && let Some(meant) = part_meant_by(attribute)
    {
        let edit = model.edit().rename(read.as_member()?.name_span, meant);
        return Some(vec![Fix::evident(format!("write `{name}.{meant}`"), [edit])]);
    }
    // A `try` or `lookup` hides the same slip in the block's other reads, which would go on giving their fallback.
    let block = iterated_block(model, iterator)?;
    let lacks_value = |other: &Expr| {
        other.as_name() == Some(name)
            && iterated_block(model, other).is_some_and(|own| own.span == block.span)
            && attribute_read(model, other)
                .is_some_and(|(_, read)| !matches!(read, "key" | "value") && part_meant_by(read).is_none())
    };
    let all = block.body.find_all(|other| other.span == iterator.span || lacks_value(other));
    Some(vec![Fix::evident(format!("write `{name}.value`"), all.iter().map(|other| Edit::after(other.span, ".value")))])
}

fn part_meant_by(attribute: &str) -> Option<&'static str> {
    misspelling_of(attribute, ["key", "value"]).or_else(|| other_number(attribute, ["key", "value"]))
}
