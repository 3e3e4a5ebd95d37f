//! Puts a move's parts together: the call, the child's new declarations, the `moved` blocks, and the cargo itself.

use super::boundary::Boundary;
use super::cargo::Cargo;
use super::{dependencies, text};
use crate::edit::Edit;
use crate::project::{Module, ModuleId, NewFile};
use crate::refactor::draft::Draft;
use crate::refactor::moved::{self, Moved};
use crate::refactor::request::{Refusal, in_native_syntax};
use crate::semantic::Model;
use crate::source::{FileId, Span, quote};
use crate::syntax::Block;
use crate::terraform::{ArgumentKind, BlockKind, Symbol};

/// What a move needs besides cutting and pasting.
#[derive(Default)]
pub struct Changes {
    /// To the texts as they are.
    pub edits: Vec<Edit>,
    /// For the call: `name = value`.
    pub arguments: Vec<String>,
    /// For the call: items of its `providers`.
    pub providers: Vec<String>,
    /// For the call: entries of its `depends_on`.
    pub depends_on: Vec<String>,
    /// For the child: whole blocks.
    pub variables: Vec<String>,
    pub outputs: Vec<String>,
    /// For the destination: entries of its `required_providers`.
    pub requirements: Vec<String>,
    /// For the destination: `name = value`.
    pub locals: Vec<String>,
}

pub fn assemble(
    draft: &mut Draft<'_>,
    model: &Model<'_>,
    boundary: &Boundary<'_>,
    cargo: &Cargo<'_>,
    mut changes: Changes,
) -> Result<(), Refusal> {
    let edited: Vec<FileId> = changes.edits.iter().map(|edit| edit.span.file).collect();
    draft.edit(std::mem::take(&mut changes.edits))?;
    let child = match boundary.child() {
        Some(child) => child.id,
        None => new_module(draft, boundary)?,
    };
    let (destination, target) = match boundary.call() {
        Some(call) if !boundary.is_inward() => (boundary.parent.id, call.span.file),
        _ => (child, home_of(draft, child, "main.tf", &["resource", "module", "data"])?),
    };
    append(draft, child, "variables.tf", "variable", &changes.variables)?;
    append(draft, child, "outputs.tf", "output", &changes.outputs)?;
    require(draft, model, boundary, destination, &changes.requirements)?;

    let stateful = cargo.blocks.iter().filter(|one| moved::has_state(&one.symbol));
    let moves: Vec<Moved> =
        stateful.map(|one| boundary.addresses(&one.symbol)).map(|(from, to)| Moved { from, to }).collect();
    let history = if moves.is_empty() { String::new() } else { moved::text(&moves, "") };
    if boundary.existing.is_some() {
        extend_call(draft, boundary, &changes)?;
    } else {
        add_call(draft, boundary, cargo, &changes, &history)?;
    }
    let mut after = if boundary.is_inward() {
        last_of(draft, target, &["resource", "module", "data", "locals", "variable"])
    } else {
        Some(block_in(draft.project.module(destination), &boundary.call_symbol())?.span)
    };
    if !changes.locals.is_empty() {
        insert(draft, target, after, &format!("locals {{\n{}\n}}", changes.locals.join("\n")))?;
        let mut blocks = draft.project.document(target).body.blocks.iter().map(|block| block.span);
        after = after.and_then(|after| blocks.find(|span| span.start > after.start));
    }
    text::transfer(draft, boundary.origin.id, &cargo.symbols().cloned().collect::<Vec<_>>(), target, after)?;
    if let Some(last) = cargo.blocks.last().filter(|_| boundary.existing.is_some() && !history.is_empty()) {
        let anchor = if boundary.is_inward() { boundary.call_symbol() } else { last.symbol };
        let span = block_in(draft.project.module(boundary.parent.id), &anchor)?.span;
        insert(draft, span.file, Some(span), &history)?;
    }
    text::remove_emptied(draft, child, edited);
    Ok(())
}

fn new_module(draft: &mut Draft<'_>, boundary: &Boundary<'_>) -> Result<ModuleId, Refusal> {
    let folder = draft.project.folder(boundary.parent.id);
    let file = draft.create(NewFile::new(folder, &format!("{}/main.tf", boundary.source), String::new()))?;
    let module = draft.project.modules_configured_by(file).next();
    module.ok_or_else(|| Refusal(format!("no module can be made in {}", boundary.source)))
}

/// The file for a new block: the one with the usual name, or else the last that holds blocks of these types.
fn home_of(draft: &mut Draft<'_>, module: ModuleId, usual: &str, kinds: &[&str]) -> Result<FileId, Refusal> {
    let project = &draft.project;
    let members = &project.folder(module).configuration;
    let with_kin = members.iter().rev().find(|member| {
        let name = member.path.to_string_lossy();
        let holds_kin =
            project.document(member.file).body.blocks.iter().any(|block| kinds.contains(&block.kind.name.as_str()));
        holds_kin
            && name.ends_with(".tf")
            && !name.ends_with("override.tf")
            && project.is_plain_member(module, member.file)
    });
    match with_kin.filter(|_| members.iter().all(|member| member.path.as_os_str() != usual)) {
        Some(member) => Ok(member.file),
        None => text::file_named(draft, module, usual),
    }
}

fn append(draft: &mut Draft<'_>, module: ModuleId, usual: &str, kind: &str, blocks: &[String]) -> Result<(), Refusal> {
    if blocks.is_empty() {
        return Ok(());
    }
    let file = home_of(draft, module, usual, &[kind])?;
    insert(draft, file, last_of(draft, file, &[kind]), &blocks.join("\n\n"))
}

fn last_of(draft: &Draft<'_>, file: FileId, kinds: &[&str]) -> Option<Span> {
    let mut blocks = draft.project.document(file).body.blocks.iter();
    blocks.rfind(|block| kinds.contains(&block.kind.name.as_str())).map(|block| block.span)
}

/// Adds blocks after another, or else at the end of the file.
fn insert(draft: &mut Draft<'_>, file: FileId, after: Option<Span>, blocks: &str) -> Result<(), Refusal> {
    let old = &draft.project.document(file).source.text;
    let edit = match after {
        Some(block) => Edit::after(text::with_comments(&draft.project, block), format!("\n\n{blocks}")),
        None => Edit::replace(Span::new(file, old.len()..old.len()), format!("{}{blocks}\n", text::gap_after(old))),
    };
    draft.edit(vec![edit])
}

fn require(
    draft: &mut Draft<'_>,
    model: &Model<'_>,
    boundary: &Boundary<'_>,
    destination: ModuleId,
    requirements: &[String],
) -> Result<(), Refusal> {
    let mut parts = Vec::new();
    if boundary.existing.is_none() {
        let version = boundary.origin.settings().find_map(|settings| settings.value("required_version")?.as_str());
        parts.extend(version.map(|version| format!("required_version = {}", quote(version))));
    }
    if !requirements.is_empty() {
        parts.push(format!("required_providers {{\n{}\n}}", requirements.join("\n")));
    }
    if parts.is_empty() {
        return Ok(());
    }
    if boundary.destination().is_none_or(|module| module.settings().next().is_none()) {
        let file = text::file_named(draft, destination, "versions.tf")?;
        return insert(draft, file, None, &format!("terraform {{\n{}\n}}", parts.join("\n\n")));
    }
    let evaluation = draft.evaluate();
    let now = Model::new(&evaluation);
    let module = evaluation.project.module(destination);
    let list = module.required_providers().next();
    let (block, added) = match (list, module.other_blocks.iter().find(|block| block.kind.name == "terraform")) {
        (Some(list), _) => (list, requirements.join("\n")),
        (None, Some(settings)) => (settings.as_ref(), format!("\n{}", parts.concat())),
        (None, None) => return Ok(()),
    };
    in_native_syntax(model.project, block.span)?;
    draft.edit(now.edit().append(block, &added))
}

/// The new call takes the place of the first block that moves.
fn add_call(
    draft: &mut Draft<'_>,
    boundary: &Boundary<'_>,
    cargo: &Cargo<'_>,
    changes: &Changes,
    history: &str,
) -> Result<(), Refusal> {
    let mut parts = vec![format!("source = {}", quote(&boundary.source))];
    if !changes.providers.is_empty() {
        parts.push(format!("providers = {{\n{}\n}}", changes.providers.join("\n")));
    }
    if !changes.arguments.is_empty() {
        parts.push(changes.arguments.join("\n"));
    }
    if !changes.depends_on.is_empty() {
        parts.push(format!("depends_on = [{}]", changes.depends_on.join(", ")));
    }
    let mut blocks = format!("module {} {{\n{}\n}}\n\n", quote(&boundary.name), parts.join("\n\n"));
    if !history.is_empty() {
        blocks += &format!("{history}\n\n");
    }
    let first = cargo.blocks.first().ok_or_else(|| Refusal("there is nothing to move".into()))?;
    let span = block_in(draft.project.module(boundary.parent.id), &first.symbol)?.span;
    draft.edit(vec![Edit::before(text::with_comments(&draft.project, span), blocks)])
}

fn extend_call(draft: &mut Draft<'_>, boundary: &Boundary<'_>, changes: &Changes) -> Result<(), Refusal> {
    if !changes.arguments.is_empty() {
        edit_call(draft, boundary, |model, call| {
            let is_input = |name: &str| BlockKind::Module.argument(name) == ArgumentKind::Value;
            let last = call.body.attributes.iter().rfind(|argument| is_input(&argument.key.name));
            Ok(match last {
                Some(last) => vec![model.edit().add_after(last.span(), &changes.arguments.join("\n"))],
                None => model.edit().append(call, &format!("\n{}", changes.arguments.join("\n"))),
            })
        })?;
    }
    if !changes.providers.is_empty() {
        edit_call(draft, boundary, |model, call| {
            let Some(passed) = call.body.value("providers") else {
                return Ok(model
                    .edit()
                    .append(call, &format!("\nproviders = {{\n{}\n}}", changes.providers.join("\n"))));
            };
            let gap = if model.text(passed.span).contains('\n') { "\n" } else { ", " };
            Ok(model.edit().add_item(passed, &changes.providers.join(gap)))
        })?;
    }
    if !changes.depends_on.is_empty() {
        edit_call(draft, boundary, |model, call| dependencies::extend(model, call, &changes.depends_on))?;
    }
    Ok(())
}

fn edit_call(
    draft: &mut Draft<'_>,
    boundary: &Boundary<'_>,
    edits: impl FnOnce(&Model<'_>, &Block) -> Result<Vec<Edit>, Refusal>,
) -> Result<(), Refusal> {
    let evaluation = draft.evaluate();
    let call = block_in(evaluation.project.module(boundary.parent.id), &boundary.call_symbol())?;
    draft.edit(edits(&Model::new(&evaluation), call)?)
}

fn block_in<'m>(module: &'m Module, symbol: &Symbol) -> Result<&'m Block, Refusal> {
    module.block(symbol).ok_or_else(|| Refusal(format!("{symbol} would be declared twice")))
}
