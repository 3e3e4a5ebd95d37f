//! Rename, as `tfmod rename` does it: with callers, var files, tests and `moved` blocks.

use std::sync::Arc;

use lsp_types::{
    MessageType, Position, PrepareRenameParams, PrepareRenamePlaceholder, PrepareRenameResult, RenameParams,
    WorkspaceEdit,
};

use super::cursor::{Mention, cursor, declaration_at, reference_at};
use super::edits::workspace_edit;
use super::requests::{Met, meet};
use super::session::Opened;
use super::{Context, Failure};
use crate::refactor::Rename;
use crate::semantic::Model;

pub fn prepare(
    context: &mut Context<'_>,
    request: PrepareRenameParams,
) -> Result<Option<PrepareRenameResult>, Failure> {
    context.refresh()?;
    let at = request.text_document_position_params;
    let Some(opened) = context.session.opened(&at.text_document.uri) else { return Ok(None) };
    Ok(mention_at(opened, at.position)?.map(|Mention { symbol, name, .. }| {
        let range = opened.buffer.lines().range(name.range());
        PrepareRenamePlaceholder { range, placeholder: symbol.name().to_string() }.into()
    }))
}

pub fn rename(context: &mut Context<'_>, request: RenameParams) -> Result<Option<WorkspaceEdit>, Failure> {
    context.refresh_for_edits()?;
    let at = request.text_document_position_params;
    let Some(opened) = context.session.opened(&at.text_document.uri) else { return Ok(None) };
    let Some(Mention { module, symbol, .. }) = mention_at(opened, at.position)? else { return Ok(None) };
    let refused = |why: &dyn std::fmt::Display| Failure::Refused(format!("cannot rename {symbol}: {why}"));
    let rename = Rename::parse(&symbol.to_string(), &request.new_name).map_err(|why| refused(&why))?;
    let advice = rename.advice();
    let Met { changes, mut notes } =
        meet(opened, Arc::new(rename), module).map_err(|error| Failure::Refused(error.to_string()))?;
    notes.extend(advice);
    let edit = workspace_edit(&changes, &context.session.buffers, &context.client.abilities);
    let edit = edit.map_err(|why| refused(&why))?;
    notes.iter().for_each(|note| context.client.show(MessageType::Info, note));
    Ok(Some(edit))
}

fn mention_at(opened: Opened<'_>, position: Position) -> Result<Option<Mention>, Failure> {
    let evaluation = &opened.group.exact().evaluation;
    if evaluation.project.document(opened.file).error.is_some() {
        return Err(Failure::Refused("nothing can be renamed from a file that does not parse".to_owned()));
    }
    let cursor = cursor(opened, position);
    Ok(declaration_at(&evaluation.project, cursor).or_else(|| reference_at(&Model::new(evaluation), cursor)))
}
