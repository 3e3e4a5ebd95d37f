//! The local that holds the flattened list: its code, its name and its place.

use super::children::{Children, Identity};
use super::parents::{Parents, parent_uses};
use super::row::{Column, Row};
use crate::edit::{Edit, is_generic, key_text, plural, singular};
use crate::semantic::Model;
use crate::syntax::{Attribute, Block, Expr, is_identifier, parse_expr};
use crate::terraform::Symbol;

/// The code that makes the list of rows.
pub fn flattening(
    model: &Model<'_>,
    block: &Block,
    row: &Row,
    parents: &Parents<'_>,
    children: &Children<'_>,
) -> Option<String> {
    let mut read_code = row.0.iter().map(|column| column.code.as_str()).chain(parents.filter.as_deref());
    let parent_loop = match parents.key_variable.as_ref().filter(|key| read_code.any(|code| reads(code, key))) {
        Some(key) => format!("{key}, {}", parents.variable),
        None => parents.variable.clone(),
    };
    let (child_loop, nothing) = match &children.identity {
        Identity::MapKey(key) => (format!("{key}, {}", children.variable), "{}"),
        _ => (children.variable.clone(), "[]"),
    };
    let parent =
        parent_uses(model, block, parents).into_iter().find(|value| children.expr.span.contains(value.span))?;
    let mut source = model.edit().text_with(children.expr.span, &[Edit::replace(parent.span, &parents.variable)]);
    if model.values(children.expr).iter().any(|list| list.is_null()) {
        source = format!("coalesce({source}, {nothing})");
    }
    let collection = model.edit().text(parents.collection);
    let columns: String = row.0.iter().map(|Column { name, code }| format!("{} = {code}\n", key_text(name))).collect();
    let filter = parents.filter.as_ref().map(|condition| format!(" if {condition}")).unwrap_or_default();
    Some(format!(
        "flatten([\nfor {parent_loop} in {collection} : [\nfor {child_loop} in {source} : {{\n{columns}}}\n]{filter}\n])"
    ))
}

/// Whether an expression reads a variable.
fn reads(code: &str, variable: &str) -> bool {
    parse_expr(code).is_ok_and(|expr| !expr.uses_of(variable).is_empty())
}

/// `team_members`, for the `members` of each `team`.
pub fn local_name(model: &Model<'_>, for_each: &Expr, parents: &Parents<'_>, children: &Children<'_>) -> String {
    let owner = match &parents.key_variable {
        Some(key) if children.path.is_empty() => key.clone(),
        _ if children.path.is_empty() || is_generic(&parents.variable) => {
            model.edit().element_name(parents.collection, for_each)
        }
        _ => parents.variable.clone(),
    };
    let written = children.path.last().copied().unwrap_or(&parents.variable);
    let is_plural = is_identifier(written) && written != singular(written);
    let noun = if is_plural { written.to_owned() } else { plural(&children.variable) };
    if singular(&noun) == owner { format!("all_{noun}") } else { format!("{owner}_{noun}") }
}

/// Puts the new local after the one it is made from, or else in a block of its own before its user.
pub fn add_local(model: &Model<'_>, block: &Block, collection: &Expr, definition: &str) -> Edit {
    let source = match model.reference(collection.bare()) {
        Some(Symbol::Local(name)) => model.module(block.span).and_then(|module| module.local(&name)),
        _ => None,
    };
    let has_room = |source: &&Attribute| {
        let locals = model.site(source.value.span).and_then(|site| site.blocks.first().map(|locals| locals.span));
        source.key.span.file == block.span.file
            && locals.is_some_and(|locals| model.edit().to_line_end(source.span()).end < locals.end)
    };
    match source.filter(has_room) {
        Some(source) => model.edit().add_after(source.span(), &format!("\n{definition}")),
        None => model.edit().add_block_before(block, &format!("locals {{\n{definition}\n}}")),
    }
}
