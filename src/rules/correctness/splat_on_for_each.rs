//! A splat is applied to a resource or module with `for_each`.

use crate::edit::{Edit, Fix};
use crate::eval::Problem;
use crate::rules::repair::blame::code;
use crate::rules::repair::elements::{container, elements_have, named_block};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Block, ExprKind};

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
    // In `x[*].id[each.key]` one instance is meant.
    let splat = cx.site(source.span)?.parent()?;
    if let ExprKind::Splat(parts) = &splat.kind
        && let ExprKind::Index(steps, key) = &parts.each.kind
        && key.is_path("each", "key")
    {
        let edits = [Edit::replace(parts.marker, "[each.key]"), Edit::delete(steps.span.until(splat.span.after()))];
        return Some(finding.fix(Fix::plausible("move the key to the instance", edits)));
    }
    Some(finding.fix(Fix::evident("take its values()", cx.edit.call("values", source))))
}
