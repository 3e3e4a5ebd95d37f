//! What names a moved block by its address or its place: imports, test overrides, history, and local sources.

use super::assembly::Changes;
use super::boundary::{Boundary, source_between};
use super::cargo::Cargo;
use crate::edit::Edit;
use crate::project::{Module, without_dots};
use crate::refactor::moved;
use crate::refactor::request::{Refusal, in_native_syntax};
use crate::semantic::{Model, ReferenceKind, declarations_along};
use crate::source::quote;
use crate::syntax::Expr;
use crate::terraform::{Symbol, local_source};

pub fn follow(
    model: &Model<'_>,
    boundary: &Boundary<'_>,
    cargo: &Cargo<'_>,
    changes: &mut Changes,
) -> Result<(), Refusal> {
    let project = model.project;
    for one in &cargo.blocks {
        for target in model.references_of_kind(boundary.origin.id, &one.symbol, &[ReferenceKind::Target]) {
            in_native_syntax(project, target.span)?;
            changes.edits.push(readdressed(model, boundary, &one.symbol, target)?);
            // An import into a child module takes the resource's own provider, and may name none.
            let block = model.site(target.span).and_then(|site| site.blocks.first().copied());
            let provider =
                block.filter(|block| block.kind.name == "import").and_then(|it| it.body.attribute("provider"));
            changes.edits.extend(provider.map(|provider| model.edit().remove(provider.span())));
        }
        let (Symbol::Call(_), Some(source)) = (&one.symbol, one.block.body.value("source")) else { continue };
        let Some(written) = source.as_str() else {
            return Err(Refusal::at(project, source.span, "this source is computed, and may be a relative path"));
        };
        if let Some(path) = local_source(written) {
            let callee = without_dots(&project.folder(boundary.origin.id).real_path.join(path));
            let new = source_between(&boundary.destination_directory(project), &callee);
            changes.edits.push(Edit::replace(source.span, quote(&new)));
        }
    }
    history_allows(model, boundary, cargo)
}

/// `target` is an address up to the name of `symbol`.
fn readdressed(model: &Model<'_>, boundary: &Boundary<'_>, symbol: &Symbol, target: &Expr) -> Result<Edit, Refusal> {
    let (old, new) = boundary.addresses(symbol);
    if !model.text(target.span).ends_with(&old) {
        return Err(Refusal::at(model.project, target.span, format!("this names {symbol} otherwise than as {old}")));
    }
    Ok(Edit::replace(target.span.tail(old.len() as u32), new))
}

/// An older move to a block chains with the new one. One from the new address, or within a moved call, does not.
fn history_allows(model: &Model<'_>, boundary: &Boundary<'_>, cargo: &Cargo<'_>) -> Result<(), Refusal> {
    let project = model.project;
    let modules = [boundary.origin.id].into_iter().chain(boundary.child().map(|child| child.id));
    for (home, block) in moved::history_above(project, modules) {
        for address in block.body.attributes.iter().map(|argument| &argument.value) {
            for part in declarations_along(project, home, address) {
                let (symbol, is_in) = (&part.symbol, |module: &Module| module.id == part.module);
                let goes_on = model.text(part.expr.span.until(address.span.after())).contains('.');
                let subject = if cargo.has(symbol) && boundary.destination().is_some_and(is_in) {
                    format!("an earlier {symbol} at the new address")
                } else if cargo.has(symbol) && is_in(boundary.origin) && goes_on && matches!(symbol, Symbol::Call(_)) {
                    format!("something within {symbol}")
                } else if boundary.existing.is_none() && is_in(boundary.parent) && *symbol == boundary.call_symbol() {
                    format!("an earlier {symbol}")
                } else {
                    continue;
                };
                let why =
                    format!("this block speaks of {subject}; take it out first, once every state has followed it");
                return Err(Refusal::at(project, address.span, why));
            }
        }
    }
    Ok(())
}
