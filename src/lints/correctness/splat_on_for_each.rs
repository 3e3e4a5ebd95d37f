//! A splat is applied to a resource or module with `for_each`.

use crate::edit::{Edit, Fix};
use crate::eval::Problem;
use crate::rule::{Docs, FaultRule, Finding, Group, code};
use crate::semantic::{Incident, Model, container, elements_have, named_block};
use crate::syntax::{Block, Expr, ExprKind};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let source = source(model, incident)?;
    let message = format!("{} is a map, so a splat does not reach its elements", code(model, source.span));
    let declaration = named_block(model, source).map(Block::header);
    Some(Finding::new(model.parent(source)?.span, message).related(declaration, "it has `for_each`"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let source = source(model, incident)?;
    let splat = model.parent(source)?;
    // In `x[*].id[each.key]` one instance is meant.
    if let ExprKind::Splat(parts) = &splat.kind
        && let ExprKind::Index(steps, key) = &parts.each.kind
        && key.is_each_key()
    {
        let edits = [Edit::replace(parts.marker, "[each.key]"), Edit::delete(steps.span.until(splat.span.after()))];
        return Some(vec![Fix::plausible("move the key to the instance", edits)]);
    }
    Some(vec![Fix::evident("take its values()", model.edit().call("values", source))])
}

/// The map that the splat is applied to.
fn source<'a>(model: &Model<'a>, incident: &Incident<'_>) -> Option<&'a Expr> {
    let operand = model.expr(incident.operand)?;
    match &incident.problem {
        Problem::SplatOnForEach => Some(operand),
        // The same instances, met behind a local or an output.
        Problem::NoSuchKey(name)
            if matches!(operand.kind, ExprKind::Element) && elements_have(&incident.found, name) =>
        {
            container(model, operand)
        }
        _ => None,
    }
}
