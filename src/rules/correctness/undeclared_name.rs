//! A reference or module argument is a near miss of a declared name.

use crate::edit::{Edit, Fix};
use crate::eval::Problem;
use crate::rules::repair::elements::enclosing_block;
use crate::rules::spelling::misspelling_of;
use crate::rules::{Cx, Docs, Finding, Incident};

pub const DOCS: Docs = Docs {
    name: "undeclared-name",
    summary: "A reference or module argument is a near miss of a declared name",
    explanation: "The fix corrects the spelling. A name that resembles nothing is not reported, since a generated file \
        may declare it.",
    caveat: "If the near name is in use elsewhere it may be another thing, so the choice is left to you.",
    before: "
locals {
  replicas = 3
  doubled  = local.replcias * 2
}
",
    after: "
locals {
  replicas = 3
  doubled  = local.replicas * 2
}
",
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let module = cx.project.module(incident.module);
    let (written, name, near, is_taken) = match &incident.problem {
        Problem::Undeclared(Some(symbol)) => {
            let alike = module.declarations.keys().filter(|other| other.renamed(symbol.name()) == *symbol);
            let near = misspelling_of(symbol.name(), alike.map(|other| other.name().as_str()))?;
            (
                cx.expr(incident.site)?.as_member()?.name_span,
                symbol.to_string(),
                near,
                !cx.references(module.id, &symbol.renamed(near)).is_empty(),
            )
        }
        Problem::UnknownArgument(name) => {
            let call = enclosing_block(cx, cx.expr(incident.operand)?)?;
            let unset = cx
                .project
                .callee(module.id, call)?
                .variables()
                .map(|(name, _)| name.as_str())
                .filter(|name| call.body.attribute(name).is_none());
            (incident.site, name.to_string(), misspelling_of(name, unset)?, false)
        }
        _ => return None,
    };
    let fix = Fix::plausible(format!("write `{near}`"), [Edit::replace(written, near)]).guess_if(is_taken);
    Some(Finding::new(incident.site, format!("`{name}` is not declared; did you mean `{near}`?")).fix(fix))
}
