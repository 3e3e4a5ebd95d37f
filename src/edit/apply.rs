//! Splices edits into their files.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{indent_unit, tidy};
use super::lines::{Line, lines};
use super::span_map::{SpanMap, Splice, splice};
use super::{Edit, Fix};
use crate::project::{Access, Project, Revision};
use crate::source::{FileId, Span};
use crate::syntax::{Document, TokenKind, Tokens};
use crate::terraform::FileRole;

pub struct Applied {
    pub project: Project,
    /// The files that were edited or created.
    pub written: Vec<FileId>,
    pub map: SpanMap,
}

/// The new text for the part of a file that edits touch.
pub struct Patch {
    /// Whole lines of the old text.
    pub span: Span,
    pub text: String,
    /// Each pass over that part, with offsets from its start.
    passes: Vec<Vec<Splice>>,
}

/// The project with these fixes made. `None` if edits overlap or lie in no file, or a file to create is there already.
pub fn apply(project: &Project, fixes: &[&Fix]) -> Option<Applied> {
    // Several findings may ask for the very same change.
    let mut seen = FxHashSet::default();
    let fixes: Vec<&&Fix> = fixes.iter().filter(|fix| seen.insert((&fix.edits, &fix.created, &fix.removed))).collect();
    let mut revision = Revision {
        texts: Vec::new(),
        created: fixes.iter().flat_map(|fix| &fix.created).cloned().collect(),
        removed: fixes.iter().flat_map(|fix| &fix.removed).copied().collect(),
    };
    let mut new_paths = FxHashSet::default();
    if revision.created.iter().any(|file| project.has_file(&file.real_path) || !new_paths.insert(&file.real_path)) {
        return None;
    }
    let mut map = SpanMap::default();
    for Patch { span, text, mut passes } in patches(project, fixes.iter().flat_map(|fix| &fix.edits))? {
        if revision.removed.contains(&span.file) {
            return None;
        }
        let (whole, _) = splice(&project.document(span.file).source.text, [(span.range(), text)])?;
        let shifted = |range: &Range<usize>| range.start + span.start as usize..range.end + span.start as usize;
        for splice in passes.iter_mut().flatten() {
            *splice = Splice { old: shifted(&splice.old), new: shifted(&splice.new) };
        }
        revision.texts.push((span.file, whole));
        map.0.insert(span.file, passes);
    }
    let mut written: Vec<FileId> = revision.texts.iter().map(|(file, _)| *file).collect();
    let revised = project.revised(revision);
    let added = revised.documents()[project.documents().len()..].iter().map(|document| document.id);
    written.extend(added.filter(|file| revised.file(*file).access == Access::Selected));
    Some(Applied { project: revised, written, map })
}

/// One patch for each file, at a cost that follows the blocks touched and not the file's size.
pub fn patches<'a>(project: &Project, edits: impl IntoIterator<Item = &'a Edit>) -> Option<Vec<Patch>> {
    let mut by_file: BTreeMap<FileId, Vec<&Edit>> = BTreeMap::new();
    edits.into_iter().for_each(|edit| by_file.entry(edit.span.file).or_default().push(edit));
    by_file
        .into_iter()
        .map(|(file, edits)| patch(project.documents().get(file.index())?, project.file(file).role, &edits))
        .collect()
}

fn patch(document: &Document, role: FileRole, edits: &[&Edit]) -> Option<Patch> {
    let all = Span::new(document.id, 0..document.source.text.len());
    if edits.iter().all(|edit| edit.is_verbatim) {
        let mut changes: Vec<_> = edits.iter().map(|edit| (edit.span.range(), edit.text.clone())).collect();
        changes.sort_by_key(|(range, _)| (range.start, range.end));
        let (text, splices) = splice(&document.source.text, changes)?;
        return Some(Patch { span: all, text, passes: vec![splices] });
    }
    let span = lone_line(document, edits).or_else(|| enclosing_blocks(document, edits)).unwrap_or(all);
    let (whole, old) = (document.source.text.as_str(), document.text(span));
    // Only native syntax has a layout that tfmod knows.
    let is_foreign = document.source.is_json() || role == FileRole::Template;
    let within = |edited: Span| (edited.start - span.start) as usize..(edited.end - span.start) as usize;
    let old_lines = if is_foreign { Vec::new() } else { lines(old) };
    let ranges: Vec<Range<usize>> = edits.iter().map(|edit| within(edit.span)).collect();
    let mut changes = rescue_comments(document, &old_lines, edits, &ranges);
    changes.extend(ranges.into_iter().zip(edits.iter().map(|edit| edit.text.clone())));
    changes.sort_by_key(|(range, _)| (range.start, range.end));
    let changes = changes
        .into_iter()
        .map(|(range, text)| (range.clone(), with_line_ends(text, whole, span.start as usize + range.start)));
    let (text, splices) = splice(old, changes)?;
    if is_foreign {
        return Some(Patch { span, text, passes: vec![splices] });
    }
    let (text, tidied) = splice(&text, tidy(old, &old_lines, &text, &splices, indent_unit(whole)))?;
    Some(Patch { span, text, passes: vec![splices, tidied] })
}

/// The line of an argument, if the edits only change its value and nothing on other lines is laid out by it.
fn lone_line(document: &Document, edits: &[&Edit]) -> Option<Span> {
    let source = &document.source;
    let attribute = document.body.enclosure(edits.first()?.span).attribute?;
    let line = source.line_range(source.position(attribute.key.span.start).line);
    let around = [line.start..attribute.key.span.start as usize, attribute.value.span.end as usize..line.end];
    let stands_alone = around.into_iter().all(|gap| source.text.get(gap).is_some_and(|gap| gap.trim().is_empty()));
    let is_within = |edit: &&Edit| attribute.value.span.contains(edit.span) && !edit.text.contains(['\n', '#']);
    let line = Span::new(document.id, line);
    (stands_alone && !source.is_json() && edits.iter().all(is_within) && document.comments_in(line).is_empty())
        .then_some(line)
}

/// The lines of the top-level blocks from the first edit to the last, if both lie inside blocks of several lines.
fn enclosing_blocks(document: &Document, edits: &[&Edit]) -> Option<Span> {
    let (source, blocks) = (&document.source, &document.body.blocks);
    let lines_around = |offset: u32| {
        let block = blocks
            .get(blocks.partition_point(|block| block.span.end <= offset))
            .filter(|block| block.span.start < offset)?;
        let (first, last) = (source.position(block.span.start), source.position(block.span.end));
        let (start, end) = (source.line_range(first.line).start, source.line_range(last.line).end);
        let stands_alone = first.column == 1
            && first.line < last.line
            && source.text.get(block.span.end as usize..end)?.trim().is_empty();
        if stands_alone && !source.is_json() { Some(start..end) } else { None }
    };
    let start = lines_around(edits.iter().map(|edit| edit.span.start).min()?)?.start;
    Some(Span::new(document.id, start..lines_around(edits.iter().map(|edit| edit.span.end).max()?)?.end))
}

/// Puts each comment that the edits would drop on a line of its own, above the code it was in.
///
/// `lines`, `ranges` (one for each edit) and the result count from the start of the patch.
fn rescue_comments(
    document: &Document,
    lines: &[Line],
    edits: &[&Edit],
    ranges: &[Range<usize>],
) -> Vec<(Range<usize>, String)> {
    let mut cut: Vec<_> = edits
        .iter()
        .zip(ranges)
        .flat_map(|(edit, range)| document.comments_in(edit.span).iter().map(move |comment| (*comment, range.start)))
        .collect();
    if cut.is_empty() {
        return Vec::new();
    }
    cut.sort();
    let mut kept: FxHashMap<&str, usize> = FxHashMap::default();
    for edit in edits {
        let comments = Tokens::new(&edit.text).filter(|token| token.kind == TokenKind::Comment);
        comments.for_each(|token| *kept.entry(edit.text[token.range].trim_end()).or_default() += 1);
    }
    let mut rescued = Vec::new();
    for (comment, edited) in cut {
        let text = document.text(comment).trim_end();
        if let Some(copies @ 1..) = kept.get_mut(text) {
            *copies -= 1;
            continue;
        }
        let line = lines[..lines.partition_point(|line| line.start <= edited)].last();
        let mut at = line.map_or(0, |line| line.indent.end.min(edited));
        // The line may itself begin within another edit.
        while let Some(range) = ranges.iter().find(|range| range.start < at && at < range.end) {
            at = range.start;
        }
        rescued.push((at..at, format!("{text}\n")));
    }
    rescued
}

/// Gives new text the line ends of the line it goes into.
fn with_line_ends(new: String, file: &str, offset: usize) -> String {
    if !new.contains('\n') {
        return new;
    }
    let (before, after) = file.split_at_checked(offset).unwrap_or((file, ""));
    let line_end = after.find('\n').map(|at| offset + at).or_else(|| before.rfind('\n'));
    if line_end.is_some_and(|at| file[..at].ends_with('\r')) {
        new.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        new
    }
}
