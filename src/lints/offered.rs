//! Which of the faults that only an offered input shows a maintainer would call one.
//!
//! A null default often means "required, where this feature is used". That text which is needed and not given fails
//! is then no news, unless nothing in the module allows for it.

use crate::eval::{Offer, Problem, Role};
use crate::semantic::{Incident, Model};
use crate::syntax::ExprKind;
use crate::terraform::{BlockKind, Symbol};
use crate::value::{Shape, Type};

pub fn is_dismissed(model: &Model<'_>, incident: &Incident<'_>) -> bool {
    let (Some(offer), Some(site)) = (incident.offer, model.site(incident.operand)) else { return false };
    let found = &incident.found;
    if site.block_kind() == BlockKind::Condition || !incident.problem.is_error() {
        return false;
    }
    if !found.is_null() {
        // An untyped variable's `[]` or `{}` need not even have the shape of its values.
        return found.is_placeholder()
            && matches!(incident.problem, Problem::WrongType(Role::Template | Role::Key) | Problem::Argument(_));
    }
    let is_text = matches!(found.ty(), Type::String | Type::Number)
        || (found.shape() == Shape::Unknown
            && matches!(incident.problem, Problem::Null(Role::Template | Role::Key) | Problem::Call(..)));
    if !is_text || site.parent().is_some_and(|parent| parent.args_of("length").is_some()) {
        return false;
    }
    // It is needed only where something else is not given.
    let is_alternative = site.ancestors().any(|parent| match &parent.kind {
        ExprKind::Conditional(parts) => !parts[0].span.contains(site.expr.span),
        ExprKind::For(for_) => for_.condition.as_ref().is_some_and(|filter| !filter.span.contains(site.expr.span)),
        _ => false,
    });
    match (offer, model.reference(site.expr.bare())) {
        _ if is_alternative => true,
        (Offer::OptionalOmitted, _) => {
            site.expr.bare().as_member().is_none() || model.reference(site.expr.bare()).is_some()
        }
        (Offer::Defaults, Some(variable @ Symbol::Variable(_))) => is_known_to_be_needed(model, incident, &variable),
        _ => true,
    }
}

/// Whether every caller sets a variable, or the module passes it on to one that has its own use for null.
fn is_known_to_be_needed(model: &Model<'_>, incident: &Incident<'_>, variable: &Symbol) -> bool {
    let callers = model.project.callers(incident.module);
    let is_always_set =
        !callers.is_empty() && callers.iter().all(|caller| caller.arguments.attribute(variable.name()).is_some());
    let mut reads = model.references(incident.module, variable).into_iter().filter_map(|read| model.site(read.span));
    is_always_set || reads.any(|read| read.is_whole() && read.block_kind() == BlockKind::Module)
}
