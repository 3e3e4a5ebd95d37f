//! What names a moved block by its address or its place: imports, test overrides, history, and local sources.

use super::assembly::Changes;
use super::boundary::{Boundary, source_between};
use super::cargo::Cargo;
use crate::edit::Edit;
use crate::project::without_dots;
use crate::refactor::request::{Refusal, in_native_syntax};
use crate::semantic::{Model, ReferenceKind, declarations_along};
use crate::source::{Span, quote};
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
    let refuse = |span: Span, why: String| {
        Err(Refusal::at(
            project,
            span,
            format!("this block {why}; take it out first, once every state has followed it"),
        ))
    };
    let is_above = project.above([boundary.origin.id].into_iter().chain(boundary.child().map(|child| child.id)));
    for home in project.modules().iter().filter(|home| is_above[home.id.index()]) {
        let history =
            project.top_blocks(home.id).filter(|block| matches!(block.kind.name.as_str(), "moved" | "removed"));
        for argument in history.flat_map(|block| &block.body.attributes) {
            let address = &argument.value;
            let parts = declarations_along(project, home.id, address);
            for part in &parts {
                let is_in = |module: Option<&crate::project::Module>| module.is_some_and(|it| it.id == part.module);
                let goes_on = model.text(part.expr.span.until(address.span.after())).contains('.');
                if cargo.has(&part.symbol) && is_in(boundary.destination()) {
                    return refuse(address.span, format!("speaks of an earlier {} at the new address", part.symbol));
                }
                if cargo.has(&part.symbol)
                    && is_in(Some(boundary.origin))
                    && goes_on
                    && matches!(part.symbol, Symbol::Call(_))
                {
                    return refuse(address.span, format!("speaks of something within {}", part.symbol));
                }
                if boundary.existing.is_none() && is_in(Some(boundary.parent)) && part.symbol == boundary.call_symbol()
                {
                    return refuse(address.span, format!("speaks of an earlier {}", part.symbol));
                }
            }
        }
    }
    Ok(())
}
