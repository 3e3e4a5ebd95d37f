//! What the cursor is on.

use lsp_types::Position;

use super::session::Opened;
use crate::project::{ModuleId, Project};
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{Block, ExprKind, Site};
use crate::terraform::{BlockKind, FileRole, Symbol};

/// A place that names a declaration.
pub struct Mention {
    /// The module that declares it.
    pub module: ModuleId,
    pub symbol: Symbol,
    /// The name alone, without quotes.
    pub name: Span,
}

/// An empty span.
pub fn cursor(opened: Opened<'_>, position: Position) -> Span {
    let offset = opened.buffer.lines().offset(position);
    Span::new(opened.file, offset..offset)
}

/// A declaration's own name, or a name that gives a variable its value.
pub fn declaration_at(project: &Project, cursor: Span) -> Option<Mention> {
    let body = &project.document(cursor.file).body;
    let users = project.users(cursor.file);
    if project.file(cursor.file).role == FileRole::Variables {
        let entry = body.attributes.iter().find(|entry| entry.key.span.contains(cursor))?;
        let module = users.iter().find(|user| project.module(**user).variable(&entry.key.name).is_some())?;
        return Some(mention(project, *module, Symbol::Variable(entry.key.name), entry.key.span));
    }
    let module = project.modules_configured_by(cursor.file).next()?;
    let block: &Block = body.blocks.iter().find(|block| block.span.contains(cursor))?;
    if let Some(label) = block.labels.last().filter(|label| label.span.contains(cursor)) {
        return Some(mention(project, module, Symbol::declared_by(block)?, label.span));
    }
    let key = &block.body.attributes.iter().find(|attribute| attribute.key.span.contains(cursor))?.key;
    if BlockKind::of_top_level(block) == BlockKind::Locals {
        return Some(mention(project, module, Symbol::Local(key.name), key.span));
    }
    let callee = project.callee_named(module, &Symbol::declared_by(block)?)?;
    callee.variable(&key.name)?;
    Some(mention(project, callee.id, Symbol::Variable(key.name), key.span))
}

/// The declaration that the expression at the cursor refers to: in `module.site.url`, the call or its output.
pub fn reference_at(model: &Model<'_>, cursor: Span) -> Option<Mention> {
    let (project, module) = (model.project, model.module(cursor)?);
    let innermost = model.site(cursor)?;
    if let Some(member) = innermost.expr.as_member() {
        let mut call = innermost.expr.base()?;
        if let ExprKind::Index(instances, _) = &call.kind {
            call = instances;
        }
        if let Some(callee) = model.reference(call).and_then(|call| project.callee_named(module.id, &call)) {
            let output = Symbol::Output(project.text(member.name_span).trim_matches('"').into());
            callee.block(&output)?;
            return Some(mention(project, callee.id, output, member.name_span));
        }
    }
    steps_from(innermost).find_map(|site| {
        let symbol = model.reference(site.expr).filter(|symbol| module.declarations.contains_key(symbol))?;
        Some(mention(project, module.id, symbol, site.expr.as_member()?.name_span))
    })
}

/// An expression, then the same with each further step: `a`, `a.b`, `a.b[0]`.
pub fn steps_from(site: Site<'_>) -> impl Iterator<Item = Site<'_>> {
    std::iter::successors(Some(site), |site| {
        site.up().filter(|up| up.expr.base().is_some_and(|base| base.span == site.expr.span))
    })
}

fn mention(project: &Project, module: ModuleId, symbol: Symbol, written: Span) -> Mention {
    let is_quoted = project.text(written).len() >= 2 && project.text(written).starts_with('"');
    let name = if is_quoted { Span { start: written.start + 1, end: written.end - 1, ..written } } else { written };
    Mention { module, symbol, name }
}
