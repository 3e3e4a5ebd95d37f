//! A `dynamic` block lacks `for_each` or `content`, or has something beside them.

use crate::edit::{Edit, Fix};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model};
use crate::source::Span;
use crate::source::spelling::{misspelling_of, other_number};
use crate::syntax::Block;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "malformed-dynamic",
    summary: "A `dynamic` block lacks `for_each` or `content`, or has something beside them",
    explanation: "All that a `dynamic` block makes stands in its one `content` block. The fix puts it there.",
    caveat: "Only you know what a block without `for_each` is to repeat over.",
    before: r#"
resource "acme_firewall" "web" {
  dynamic "rule" {
    for_each = [80, 443]
    port     = rule.value
  }
}
"#,
    after: r#"
resource "acme_firewall" "web" {
  dynamic "rule" {
    for_each = [80, 443]
    content {
      port = rule.value
    }
  }
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let block = *model.blocks_around(incident.site).last()?;
    let message = match (block.labels.len(), block.for_each(), block.body.blocks_of("content").count()) {
        (1, None, _) => "this `dynamic` block has no `for_each`",
        (1, _, 0) => "this `dynamic` block has no `content`",
        (1, ..) => "a `dynamic` block holds only `for_each`, `iterator`, `labels` and one `content`",
        _ => "a `dynamic` block takes one label",
    };
    Some(Finding::new(incident.site, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let block = *model.blocks_around(incident.site).last()?;
    let strays = strays(block);
    if let Some(fix) = respelt(model, block) {
        return Some(vec![fix]);
    }
    let span = strays.first()?.to(*strays.last()?);
    let is_interrupted =
        block.body.attributes.iter().any(|own| span.contains(own.span()) && !strays.contains(&own.span()));
    if block.for_each().is_none() || block.body.blocks_of("content").next().is_some() || is_interrupted {
        return None;
    }
    let span = model.edit().to_line_end(span);
    Some(vec![Fix::evident(
        "put it in `content`",
        [Edit::replace(span, format!("content {{\n{}\n}}", model.text(span)))],
    )])
}

/// The arguments and blocks that belong in `content`, in order.
fn strays(block: &Block) -> Vec<Span> {
    let arguments = block
        .body
        .attributes
        .iter()
        .filter(|argument| !matches!(argument.key.name.as_str(), "for_each" | "iterator" | "labels"));
    let mut spans: Vec<Span> =
        arguments.map(|argument| argument.span()).chain(block.body.blocks.iter().map(|nested| nested.span)).collect();
    spans.sort();
    spans
}

/// `foreach`, `contents`, or `content = { ... }`.
fn respelt(model: &Model<'_>, block: &Block) -> Option<Fix> {
    if let Some(content) = block.body.attribute("content").filter(|content| content.value.as_object().is_some()) {
        return Some(Fix::evident(
            "write `content` as a block",
            [Edit::replace(content.key.span.until(content.value.span), " ")],
        ));
    }
    let mut names = block
        .body
        .attributes
        .iter()
        .map(|argument| &argument.key)
        .chain(block.body.blocks.iter().map(|nested| &nested.kind));
    names.find_map(|name| {
        let meant =
            misspelling_of(&name.name, ["for_each", "content"]).or_else(|| other_number(&name.name, ["content"]))?;
        Some(Fix::evident(format!("write `{meant}`"), [model.edit().rename(name.span, meant)]))
    })
}
