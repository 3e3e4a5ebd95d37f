//! A string spells a reference or a call, and is taken as text.

use crate::edit::Fix;
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::syntax::{Expr, ExprKind, parse_expr};
use crate::terraform::{ArgumentKind, BlockKind, Symbol};

pub const DOCS: Docs = Docs {
    name: "code-in-quotes",
    summary: "A string spells a reference or a call, and is taken as text",
    explanation: "Without `${ }`, `\"var.region\"` is those ten characters, and `\"jsonencode(...)\"` is no JSON.",
    caveat: "Unsafe: the value changes.",
    before: r#"
variable "region" {}

resource "terraform_data" "site" {
  input = "var.region"
}
"#,
    after: r#"
variable "region" {}

resource "terraform_data" "site" {
  input = var.region
}
"#,
};

pub fn check(model: &Model<'_>, expr: &Expr) -> Option<Finding> {
    let ExprKind::String(text) = &expr.kind else { return None };
    let text = text.trim();
    let is_call = text.starts_with("jsonencode(");
    let module = model.module(expr.span)?;
    let is_reference = !is_call && names_declaration(text, |symbol| module.declarations.contains_key(symbol));
    if !is_call && !is_reference {
        return None;
    }
    let site = model.site(expr.span).filter(|site| site.argument_kind() == ArgumentKind::Value && !site.is_key())?;
    // Prose may speak of a name, and a key or comparison may be about the text itself.
    let is_prose = site.block_kind() == BlockKind::Condition
        || matches!(site.attribute.key.name.as_str(), "description" | "comment");
    let is_given = site.ancestors().all(|parent| parent.as_tuple().is_some() || parent.as_object().is_some());
    if is_prose || !is_given {
        return None;
    }
    parse_expr(text).ok()?;
    let fix = Fix::evident("remove the quotes", [model.edit().replace(expr, text)]);
    Some(
        Finding::new(expr.span, "this is text, and is not evaluated")
            .fix(fix.unsafe_because("the text is planned today")),
    )
}

/// Whether text is a path that starts at a declaration. A resource's bare address is often meant as a label.
fn names_declaration(text: &str, is_declared: impl Fn(&Symbol) -> bool) -> bool {
    let Some((root, _)) = text.split_once('.') else { return false };
    let may_be_root = matches!(root, "var" | "local" | "module" | "data") || root.contains('_');
    if !may_be_root || text.contains([' ', '/', ':']) {
        return false;
    }
    let Ok(path) = parse_expr(text) else { return false };
    let mut steps = std::iter::successors(Some(&path), |step| step.base());
    steps.any(|step| {
        Symbol::named_by(step).is_some_and(|symbol| {
            is_declared(&symbol)
                && (!symbol.has_instances() || (step.span != path.span && matches!(path.kind, ExprKind::Attr(..))))
        })
    })
}
