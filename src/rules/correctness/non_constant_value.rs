//! A default or var-file value calls a function or refers to something.

use crate::edit::{Edit, Fix};
use crate::eval::Problem;
use crate::rules::repair::literal::as_literal;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::source::quote;
use crate::syntax::ExprKind;

pub const DOCS: Docs = Docs {
    name: "non-constant-value",
    summary: "A default or var-file value calls a function or refers to something",
    explanation: "These values must be literal. A conversion that the variable's type does anyway is removed, `list()` \
        and `map()` become literals, and a bare word gets its quotes.",
    caveat: "A computed value belongs in a local, which changes the module's interface; that is left to you.",
    before: r#"
variable "zones" {
  type    = set(string)
  default = toset(["a", "b"])
}
"#,
    after: r#"
variable "zones" {
  type    = set(string)
  default = ["a", "b"]
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::NotConstant = incident.problem else { return None };
    let site = cx.site(incident.site)?;
    let expr = site.expr;
    let variable = site.blocks.first().and_then(|block| block.label(0)).unwrap_or(&site.attribute.key.name);
    let is_typed = cx.evaluation.declared(incident.module, variable).is_some_and(|declared| !declared.ty.has_any());
    let fix = match &expr.kind {
        ExprKind::Call(call) if matches!(call.name(), "toset" | "tolist" | "tomap" | "tostring" | "tonumber") => {
            call.args.first().map(|value| {
                Fix::plausible("leave the conversion to the type", cx.edit.unwrap(expr, value)).guess_if(!is_typed)
            })
        }
        ExprKind::Call(_) => as_literal(cx, expr),
        ExprKind::Name(word) => Some(match word.to_lowercase().as_str() {
            keyword @ ("true" | "false" | "null") => {
                Fix::plausible(format!("write `{keyword}`"), [Edit::replace(expr.span, keyword)])
            }
            _ => Fix::plausible("quote it", [Edit::replace(expr.span, quote(word))])
                .guess_if(cx.project.module(incident.module).variable(word).is_some()),
        }),
        _ => None,
    };
    let place = if site.blocks.is_empty() { "a var file" } else { "a default" };
    let what = if matches!(expr.kind, ExprKind::Call(_)) { "call a function" } else { "refer to anything" };
    Some(Finding::new(expr.span, format!("{place} cannot {what}")).fixes(fix))
}
