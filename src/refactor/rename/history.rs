//! The `moved` and `removed` blocks that speak of the old or the new name, in the module and in all that call it.

use super::{Refusal, Rename};
use crate::edit::Edit;
use crate::project::Module;
use crate::refactor::moved;
use crate::semantic::{Model, declarations_along};
use crate::syntax::{Expr, ExprKind};

pub fn edits(rename: &Rename, model: &Model<'_>, module: &Module) -> Result<Vec<Edit>, Refusal> {
    let (project, Rename { from, to }) = (model.project, rename);
    let mut edits = Vec::new();
    for (home, block) in moved::history_above(project, [module.id]) {
        for address in ["from", "to"].iter().filter_map(|argument| block.body.attribute(argument)) {
            let parts = declarations_along(project, home, &address.value);
            let Some(part) = parts.iter().find(|part| part.module == module.id && [from, to].contains(&&part.symbol))
            else {
                continue;
            };
            if part.symbol == *to {
                let why = format!(
                    "this block speaks of an earlier {to}; take it out first, once every state has followed it"
                );
                return Err(Refusal::at(project, address.value.span, why));
            }
            // A move to the declaration itself is followed by the new one. What lies within it has moved along
            // by the time that the engine looks for it, and a `removed` block that misses would destroy it.
            if block.kind.name == "removed" || leads_into(&address.value, part.expr) {
                edits.extend(part.expr.as_member().map(|member| Edit::replace(member.name_span, to.name().as_str())));
            }
        }
    }
    Ok(edits)
}

/// Whether an address goes on past a call, to something that its module declares.
fn leads_into(address: &Expr, call: &Expr) -> bool {
    let mut steps = std::iter::successors(Some(address.bare()), |step| step.base());
    steps.any(|step| step.span.end > call.span.end && matches!(step.kind, ExprKind::Attr(..)))
}
