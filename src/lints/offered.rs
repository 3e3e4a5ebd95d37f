//! Which of the faults that only an offered input shows a maintainer would call one.
//!
//! A null default often means "required, where this feature is used". That text which is needed and not given fails
//! is then no news, unless nothing in the module allows for it.

use crate::eval::Reads;
use crate::eval::{Offer, Problem, Refusal, Role};
use crate::repair::defaults::allows_absence;
use crate::semantic::{Incident, Model, definition};
use crate::syntax::{Atom, BinaryOp, Expr, ExprKind, Site};
use crate::terraform::{BlockKind, Symbol};
use crate::value::{Shape, Type};

pub fn is_dismissed(model: &Model<'_>, incident: &Incident<'_>) -> bool {
    let (Some(offer), Some(site)) = (incident.offer, model.site(incident.operand)) else { return false };
    if site.block_kind() == BlockKind::Condition || !incident.problem.is_error() {
        return false;
    }
    if let Offer::SwitchedOff(switch) = offer
        && has_own_switch(model, incident, &site, switch)
    {
        return true;
    }
    if incident.found.is_null() {
        return is_needed_null(model, incident, offer, &site);
    }
    let list = site.expr.bare();
    match incident.problem {
        // An untyped variable's `[]` or `{}` need not even have the shape of its values.
        Problem::WrongType(Role::Template | Role::Key) | Problem::Argument(_) => incident.found.is_placeholder(),
        // Null text among the parts of a name.
        Problem::Call(_, Refusal::Null { .. }) => matches!(offer, Offer::Defaults),
        Problem::OutOfRange(_) | Problem::Call(_, Refusal::EmptyList) if matches!(offer, Offer::Defaults) => {
            match model.reference(list) {
                Some(variable @ Symbol::Variable(_)) => is_known_to_be_needed(model, incident, &variable),
                // The first of a set of instances is read where the module makes no sense without one.
                _ => list.args_of("keys").or(list.args_of("values")).is_some(),
            }
        }
        _ => false,
    }
}

fn is_needed_null(model: &Model<'_>, incident: &Incident<'_>, offer: &Offer, site: &Site<'_>) -> bool {
    let (found, read) = (&incident.found, site.expr.bare());
    if site.parent().is_some_and(|parent| parent.args_of("length").is_some()) {
        return false;
    }
    // An empty list would do no better.
    let takes_element = matches!(&incident.problem, Problem::Call(function, _) if function == "element");
    if takes_element || stands_in_for_null(model, site) {
        return true;
    }
    let is_text = matches!(found.ty(), Type::String | Type::Number)
        || (found.shape() == Shape::Unknown
            && matches!(incident.problem, Problem::Null(Role::Template | Role::Key) | Problem::Call(..)));
    // It is needed only where something else is not given.
    if is_text && conditions(site).any(|condition| !condition.span.contains(read.span)) {
        return true;
    }
    let is_own_default = model.site(found.origin).is_some_and(|origin| origin.is_in_default() && origin.is_whole());
    match (offer, model.reference(read)) {
        (Offer::OptionalOmitted, reference) => is_text && (read.as_member().is_none() || reference.is_some()),
        (Offer::Defaults, Some(variable @ Symbol::Variable(_))) if is_text => {
            is_known_to_be_needed(model, incident, &variable) || !may_be_omitted(model, incident, site, &variable)
        }
        (Offer::Defaults, Some(variable @ Symbol::Variable(_)))
            if matches!(incident.problem, Problem::Null(Role::Base)) =>
        {
            !may_be_omitted(model, incident, site, &variable)
        }
        (Offer::Defaults, Some(Symbol::Variable(_))) => false,
        // A null that has been converted or passed along is no longer plainly an option.
        (Offer::Defaults, _) => is_text || is_own_default,
        _ => is_text,
    }
}

/// The conditions and filters of the expressions around a site.
fn conditions<'a>(site: &Site<'a>) -> impl Iterator<Item = &'a Expr> {
    site.ancestors().filter_map(|parent| match &parent.kind {
        ExprKind::Conditional(parts) => Some(&parts[0]),
        ExprKind::For(for_) => for_.condition.as_ref(),
        _ => None,
    })
}

/// Whether it is read only where another input is null, so that one of the two is required.
fn stands_in_for_null(model: &Model<'_>, site: &Site<'_>) -> bool {
    let read = site.expr;
    // The result that a conditional has where something that `read` is no part of is null.
    let on_null = |expr: &'_ Expr| {
        let ExprKind::Conditional(parts) = &expr.bare().kind else { return None };
        let ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), sides) = &definition(model, &parts[0]).kind
        else {
            return None;
        };
        let is_other = sides[1].is_null() && !read.any(|part| model.same_code(part, &sides[0]));
        let result = &parts[if *op == BinaryOp::Equal { 1 } else { 2 }];
        if is_other { Some((result.span, result.as_number())) } else { None }
    };
    let count = site.blocks.first().and_then(|block| block.count());
    site.ancestors().filter_map(on_null).any(|(result, _)| result.contains(read.span))
        || count.and_then(on_null).is_some_and(|(_, instances)| instances == Some(1.0))
}

/// Whether the module shows that it means to do without a variable: it tests it, or calls it optional.
fn may_be_omitted(model: &Model<'_>, incident: &Incident<'_>, site: &Site<'_>, variable: &Symbol) -> bool {
    let block = model.project.module(incident.module).block(variable);
    let description = block.and_then(|block| block.body.value("description")?.as_str()).unwrap_or_default();
    description.to_lowercase().contains("optional")
        || conditions(site).any(|condition| condition.span.contains(site.expr.span))
        || model.references(incident.module, variable).into_iter().any(|read| allows_absence(model, read))
}

/// Whether the reader hangs on another switch, which presupposes this one. Nothing outranks the module's main switch.
fn has_own_switch(model: &Model<'_>, incident: &Incident<'_>, site: &Site<'_>, switch: &str) -> bool {
    if matches!(switch, "create" | "enable" | "enabled") {
        return false;
    }
    let repetitions = site.blocks.iter().filter_map(|block| block.count().or(block.for_each()));
    let mut read = Vec::new();
    for guard in repetitions.chain(conditions(site)) {
        guard.walk(&mut |part| read.extend(Symbol::named_by(part).filter(|symbol| !symbol.has_instances())));
    }
    let variables = Reads::variables(model.project.module(incident.module), read);
    let is_switch =
        |name: &Atom| model.evaluation.declared(incident.module, name).is_some_and(|it| it.ty == Type::Bool);
    !variables.contains(&switch.into()) && variables.iter().any(is_switch)
}

/// Whether every caller sets a variable, or the module passes it on to one that has its own use for null.
fn is_known_to_be_needed(model: &Model<'_>, incident: &Incident<'_>, variable: &Symbol) -> bool {
    let callers = model.project.callers(incident.module);
    let is_always_set =
        !callers.is_empty() && callers.iter().all(|caller| caller.arguments.attribute(variable.name()).is_some());
    let mut reads = model.references(incident.module, variable).into_iter().filter_map(|read| model.site(read.span));
    is_always_set || reads.any(|read| read.is_whole() && read.block_kind() == BlockKind::Module)
}
