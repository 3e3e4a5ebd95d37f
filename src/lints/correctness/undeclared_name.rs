//! A reference is a near miss of a declared name, or a module is given an argument that it lacks.

use crate::edit::{Edit, Fix};
use crate::eval::Problem;
use crate::repair::spelling::misspelling_of;
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, enclosing_block};
use crate::syntax::ExprKind;
use crate::terraform::Symbol;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "undeclared-name",
    summary: "A reference is a near miss of a declared name, or a module is given an argument that it lacks",
    explanation: "The fix corrects the name or its prefix. A reference that resembles nothing is not reported, since a \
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let meant = match with_other_prefix(model, incident) {
        Some(symbol) => Some(symbol.to_string()),
        None => near_name(model, incident).map(str::to_owned),
    };
    let written = model.text(incident.site).trim_matches('"');
    let message = match (meant, &incident.problem) {
        (Some(meant), _) => format!("`{written}` is not declared; did you mean `{meant}`?"),
        (None, Problem::UnknownArgument(name)) => format!("the called module has no variable `{name}`"),
        (None, _) => return None,
    };
    Some(Finding::new(incident.site, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    if let Some(meant) = with_other_prefix(model, incident) {
        let edit = model.edit().replace(model.expr(incident.site)?, &meant.to_string());
        return Some(vec![Fix::plausible(format!("write `{meant}`"), [edit])]);
    }
    let near = near_name(model, incident)?;
    let (mut written, mut is_taken) = (incident.site, false);
    if let Problem::Undeclared(Some(symbol)) = &incident.problem {
        written = model.expr(incident.site)?.as_member()?.name_span;
        is_taken = !model.references(incident.module, &symbol.renamed(near)).is_empty();
    }
    Some(vec![Fix::plausible(format!("write `{near}`"), [Edit::replace(written, near)]).guess_if(is_taken)])
}

/// The declared name of the same kind that the written one is a slip for.
fn near_name<'a>(model: &Model<'a>, incident: &Incident<'_>) -> Option<&'a str> {
    match &incident.problem {
        Problem::Undeclared(Some(symbol)) => {
            let declared = model.project.module(incident.module).declarations.keys();
            let alike = declared.filter(|other| other.renamed(symbol.name()) == *symbol);
            misspelling_of(symbol.name(), alike.map(|other| other.name().as_str()))
        }
        Problem::UnknownArgument(name) => {
            let call = enclosing_block(model, model.expr(incident.operand)?)?;
            let variables = model.project.callee(incident.module, call)?.variables().map(|(name, _)| name.as_str());
            misspelling_of(name, variables.filter(|name| call.body.attribute(name).is_none()))
        }
        _ => None,
    }
}

/// The variable or local of this name, where its prefix is missing, mistyped or that of the other kind.
fn with_other_prefix(model: &Model<'_>, incident: &Incident<'_>) -> Option<Symbol> {
    let Problem::Undeclared(_) = incident.problem else { return None };
    let site = model.site(incident.site)?;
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
    let module = model.project.module(incident.module);
    // `name = var.name` among the locals may well read a generated variable.
    if module.local(name).is_some_and(|local| local.value.any(|part| part.is_path("var", name))) {
        return None;
    }
    match (module.variable(name), module.local(name)) {
        (Some(_), None) => Some(Symbol::Variable(name.clone())),
        (None, Some(_)) => Some(Symbol::Local(name.clone())),
        _ => None,
    }
}
