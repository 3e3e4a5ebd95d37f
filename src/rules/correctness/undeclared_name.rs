//! A reference or module argument is a near miss of a declared name.

use crate::edit::{Edit, Fix};
use crate::eval::Problem;
use crate::project::Symbol;
use crate::rules::repair::elements::enclosing_block;
use crate::rules::spelling::misspelling_of;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::ExprKind;

pub const DOCS: Docs = Docs {
    name: "undeclared-name",
    summary: "A reference or module argument is a near miss of a declared name",
    explanation: "The fix corrects the name or its prefix. A name that resembles nothing is not reported, since a \
        generated file may declare it.",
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
    if let Some(meant) = with_other_prefix(cx, incident) {
        let fix =
            Fix::plausible(format!("write `{meant}`"), [cx.edit.replace(cx.expr(incident.site)?, &meant.to_string())]);
        return Some(
            Finding::new(
                incident.site,
                format!("`{}` is not declared; did you mean `{meant}`?", cx.text(incident.site)),
            )
            .fix(fix),
        );
    }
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

/// The variable or local of this name, where its prefix is missing, mistyped or that of the other kind.
fn with_other_prefix(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Symbol> {
    let Problem::Undeclared(_) = incident.problem else { return None };
    let site = cx.site(incident.site)?;
    let name = match &site.expr.kind {
        ExprKind::Name(name) if site.parent().is_some_and(|parent| matches!(parent.kind, ExprKind::Template(_))) => {
            name
        }
        ExprKind::Attr(prefix, attr)
            if matches!(prefix.as_name()?, "var" | "vars" | "variable" | "local" | "locals") =>
        {
            &attr.name
        }
        _ => return None,
    };
    let module = cx.project.module(incident.module);
    // `name = var.name` among the locals may well read a generated variable.
    if module.local(name).is_some_and(|local| local.value.any(|part| part.is_path("var", name))) {
        return None;
    }
    let declarations = &module.declarations;
    let mut declared = [Symbol::Variable(name.clone()), Symbol::Local(name.clone())]
        .into_iter()
        .filter(|symbol| declarations.contains_key(symbol));
    declared.next().filter(|_| declared.next().is_none())
}
