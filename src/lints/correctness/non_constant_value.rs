//! A default or var-file value calls a function or refers to something.

use crate::edit::{Edit, Fix};
use crate::repair::literal::as_literal;
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model};
use crate::source::quote;
use crate::syntax::ExprKind;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let site = model.site(incident.site)?;
    let place = if site.blocks.is_empty() { "a var file" } else { "a default" };
    let what = if matches!(site.expr.kind, ExprKind::Call(_)) { "call a function" } else { "refer to anything" };
    Some(Finding::new(site.expr.span, format!("{place} cannot {what}")))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let site = model.site(incident.site)?;
    let expr = site.expr;
    let variable = site.blocks.first().and_then(|block| block.label(0)).unwrap_or(&site.attribute.key.name);
    let is_typed = model.evaluation.declared(incident.module, variable).is_some_and(|declared| !declared.ty.has_any());
    let fix = match &expr.kind {
        ExprKind::Call(call) if matches!(call.name(), "toset" | "tolist" | "tomap" | "tostring" | "tonumber") => {
            Fix::plausible("leave the conversion to the type", model.edit().unwrap(expr, call.args.first()?))
                .guess_if(!is_typed)
        }
        ExprKind::Call(_) => as_literal(model, expr)?,
        ExprKind::Name(word) => match word.to_lowercase().as_str() {
            keyword @ ("true" | "false" | "null") => {
                Fix::plausible(format!("write `{keyword}`"), [Edit::replace(expr.span, keyword)])
            }
            _ => Fix::plausible("quote it", [Edit::replace(expr.span, quote(word))])
                .guess_if(model.project.module(incident.module).variable(word).is_some()),
        },
        _ => return None,
    };
    Some(vec![fix])
}
