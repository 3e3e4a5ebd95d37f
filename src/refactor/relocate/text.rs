//! Cuts declarations out of their files and pastes them into another, byte for byte and with their comments.

use std::collections::BTreeMap;
use std::path::Path;

use crate::edit::Edit;
use crate::project::{Module, ModuleId, NewFile, Project};
use crate::refactor::draft::{Draft, with_line_ends_of};
use crate::refactor::request::Refusal;
use crate::semantic::Model;
use crate::source::{FileId, Span};
use crate::syntax::{Attribute, Block};
use crate::terraform::Symbol;

/// `--to FILE.tf`.
pub fn to_file(draft: &mut Draft<'_>, module: ModuleId, symbols: &[Symbol], name: &str) -> Result<(), Refusal> {
    let project = draft.project.clone();
    let stem = name.trim_end_matches(".tf").trim_end_matches(".tofu");
    if stem == "override" || stem.ends_with("_override") {
        return Err(Refusal(format!("{name} would be an override file")));
    }
    let twin = format!("{stem}.{}", if name.ends_with(".tf") { "tofu" } else { "tf" });
    if project.has_file(&project.folder(module).real_path.join(&twin)) {
        return Err(Refusal(format!("beside {twin}, only one of the engines reads {name}")));
    }
    let target = file_named(draft, module, name)?;
    let mut strangers = Vec::new();
    for symbol in symbols {
        let file = project.module(module).declarations.get(symbol).and_then(|it| it.header()).map(|span| span.file);
        let Some(file) = file.filter(|file| *file != target) else { continue };
        if project.file(file).real_path.extension() != Path::new(name).extension() {
            return Err(Refusal(format!(
                "{symbol} would move between .tf and .tofu, and Terraform reads only the first"
            )));
        }
        strangers.push(*symbol);
    }
    if strangers.is_empty() {
        return Err(Refusal(format!("it stands in {name} already")));
    }
    transfer(draft, module, &strangers, target, None)
}

/// The module's file of this name, which is made if need be.
pub fn file_named(draft: &mut Draft<'_>, module: ModuleId, name: &str) -> Result<FileId, Refusal> {
    let folder = draft.project.folder(module);
    match folder.configuration.iter().find(|member| member.path.as_os_str() == name) {
        Some(member) => Ok(member.file),
        None => draft.create(NewFile::new(folder, name, String::new())),
    }
}

pub fn is_top_level(project: &Project, module: &Module, symbol: &Symbol) -> bool {
    blocks_of(project, module).any(|block| Symbol::all_declared_by(block).contains(symbol))
}

fn blocks_of<'a>(project: &'a Project, module: &'a Module) -> impl Iterator<Item = &'a Block> {
    module.files.iter().flat_map(|file| &project.document(*file).body.blocks).map(AsRef::as_ref)
}

/// Moves these declarations of a module into another file: after one of its blocks, or else to its end.
/// A file that is left empty goes.
pub fn transfer(
    draft: &mut Draft<'_>,
    module: ModuleId,
    symbols: &[Symbol],
    target: FileId,
    after: Option<Span>,
) -> Result<(), Refusal> {
    separate_locals(draft, module, symbols)?;
    let project = draft.project.clone();
    let moves = |block: &&Block| Symbol::all_declared_by(block).iter().any(|symbol| symbols.contains(symbol));
    let mut blocks: Vec<&Block> = blocks_of(&project, project.module(module)).filter(moves).collect();
    blocks.sort_by_key(|block| block.kind.name != "locals");
    let old = project.document(target).source.text.as_str();
    let end = after.map_or(old.len(), |block| with_comments(&project, block).end as usize);
    let end = old[end..].find('\n').map_or(old.len(), |line_end| end + line_end + 1);
    let mut pasted = old[..end].to_owned();
    let mut cuts: BTreeMap<FileId, Vec<Span>> = BTreeMap::new();
    for span in blocks.iter().map(|block| with_comments(&project, block.span)) {
        let piece = project.text(span);
        let like = if pasted.contains('\n') { pasted.as_str() } else { piece };
        // The line ends within a heredoc are a part of its value.
        let piece =
            if piece.contains("<<") { piece.to_owned() } else { with_line_ends_of(&piece.replace("\r\n", "\n"), like) };
        let line_end = with_line_ends_of("\n", like);
        pasted += &format!("{}{piece}{line_end}", gap_after(&pasted).replace('\n', &line_end));
        cuts.entry(span.file).or_default().push(span);
    }
    let whole = |file: FileId| Span::new(file, 0..project.document(file).source.text.len());
    let mut edits = vec![Edit::verbatim(whole(target), pasted + &old[end..])];
    for (file, spans) in &cuts {
        edits.push(Edit::verbatim(whole(*file), without(project.text(whole(*file)), spans)));
    }
    draft.edit(edits)?;
    remove_emptied(draft, module, cuts.into_keys());
    Ok(())
}

/// Removes those of a module's files that hold nothing any more, but never its last.
pub fn remove_emptied(draft: &mut Draft<'_>, module: ModuleId, files: impl IntoIterator<Item = FileId>) {
    for file in files {
        let project = &draft.project;
        let is_empty = project.document(file).source.text.trim().is_empty();
        if is_empty && project.module(module).files.len() > 1 && project.is_plain_member(module, file) {
            draft.remove(file);
        }
    }
}

/// What has to follow a text so that a block after it stands apart.
pub fn gap_after(text: &str) -> &'static str {
    let tail = &text[text.trim_end().len()..];
    match tail.matches('\n').count() {
        _ if text.trim_start_matches('\u{feff}').trim().is_empty() => "",
        0 => "\n\n",
        1 => "\n",
        _ => "",
    }
}

/// Gives the locals that move a block of their own, where they share one with others.
fn separate_locals(draft: &mut Draft<'_>, module: ModuleId, symbols: &[Symbol]) -> Result<(), Refusal> {
    if !symbols.iter().any(|symbol| matches!(symbol, Symbol::Local(_))) {
        return Ok(());
    }
    let evaluation = draft.evaluate();
    let (model, project) = (Model::new(&evaluation), &evaluation.project);
    let mut edits = Vec::new();
    for block in blocks_of(project, project.module(module)).filter(|block| block.kind.name == "locals") {
        let moves = |local: &Attribute| symbols.contains(&Symbol::Local(local.key.name));
        let runs = block.body.attributes.chunk_by(|a, b| moves(a) == moves(b)).filter(|run| moves(&run[0]));
        let spans: Vec<Span> =
            runs.map(|run| with_comments(project, run[0].span().to(run[run.len() - 1].span()))).collect();
        if spans.is_empty() || block.body.attributes.iter().all(moves) {
            continue;
        }
        let pieces: Vec<&str> = spans.iter().map(|span| project.text(*span)).collect();
        edits.push(model.edit().add_after(block.span, &format!("\nlocals {{\n{}\n}}", pieces.join("\n"))));
        edits.extend(spans.iter().map(|span| model.edit().remove(*span)));
    }
    draft.edit(edits)
}

/// A declaration with the comments directly above it, and the one that ends its last line.
pub fn with_comments(project: &Project, span: Span) -> Span {
    let document = project.document(span.file);
    let text = document.source.text.as_str();
    let mut start = span;
    let above = &document.comments[..document.comments.partition_point(|comment| comment.start < span.start)];
    for comment in above.iter().rev() {
        let (gap, before) = (document.text(comment.until(start)), &text[..comment.start as usize]);
        let stands_alone =
            before.rsplit('\n').next().is_some_and(|lead| lead.trim_start_matches('\u{feff}').trim().is_empty());
        if !gap.trim().is_empty() || gap.matches('\n').count() > 1 || !stands_alone {
            break;
        }
        start = *comment;
    }
    // A licence notice at the top belongs to the file.
    let lead = document.text(start.before().until(span)).to_lowercase();
    let is_first = text[..start.start as usize].trim_start_matches('\u{feff}').trim().is_empty();
    if is_first && ["copyright", "spdx-", "licensed"].iter().any(|word| lead.contains(word)) {
        start = span;
    }
    let next = document.comments.get(document.comments.partition_point(|comment| comment.start < span.end));
    let trailing = next.filter(|comment| document.text(span.until(**comment)).trim_matches([' ', '\t']).is_empty());
    let whole = start.to(trailing.copied().unwrap_or(span));
    whole.head(document.text(whole).trim_end().len() as u32)
}

/// A text without these top-level pieces, and without the blank lines that would be left over.
fn without(text: &str, spans: &[Span]) -> String {
    let mut spans = spans.to_vec();
    spans.sort();
    let mut text = text.to_owned();
    for span in spans.iter().rev() {
        let before = text[..span.start as usize].trim_end_matches([' ', '\t']);
        let rest = &text[span.end as usize..];
        let blank = &rest[..rest.len() - rest.trim_start().len()];
        text = if rest.trim().is_empty() {
            let last_line = before[before.trim_end().len()..].split_inclusive('\n').next().unwrap_or_default();
            if before.trim().is_empty() { String::new() } else { format!("{}{last_line}", before.trim_end()) }
        } else if gap_after(before).is_empty() {
            format!("{before}{}", &rest[blank.rfind('\n').map_or(blank.len(), |at| at + 1)..])
        } else {
            format!("{before}{}", &rest[blank.find('\n').map_or(blank.len(), |at| at + 1)..])
        };
    }
    text
}
