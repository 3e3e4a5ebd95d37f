//! Splices edits into their files.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Edit;
use super::layout::tidy;
use super::lines::{Line, lines};
use super::span_map::{SpanMap, splice};
use crate::project::Project;
use crate::source::FileId;
use crate::syntax::{Document, TokenKind, Tokens};

pub struct Applied {
    pub texts: Vec<(FileId, String)>,
    pub map: SpanMap,
}

/// `None` if edits overlap or lie in no file.
pub fn apply<'a>(project: &Project, edits: impl IntoIterator<Item = &'a Edit>) -> Option<Applied> {
    let mut by_file: BTreeMap<FileId, Vec<&Edit>> = BTreeMap::new();
    edits.into_iter().for_each(|edit| by_file.entry(edit.span.file).or_default().push(edit));
    let mut applied = Applied { texts: Vec::new(), map: SpanMap::default() };
    for (file, edits) in by_file {
        let document = project.documents().get(file.index())?;
        let old = document.source.text.as_str();
        let old_lines = if document.source.is_json() { Vec::new() } else { lines(old) };
        let mut changes = rescue_comments(document, &old_lines, &edits);
        changes.extend(edits.iter().map(|edit| (edit.span.range(), edit.text.clone())));
        changes.sort_by_key(|(range, _)| (range.start, range.end));
        let changes = changes.into_iter().map(|(range, text)| (range.clone(), with_line_ends(text, old, range.start)));
        let (mut text, splices) = splice(old, changes)?;
        let mut passes = vec![splices];
        if !document.source.is_json() {
            let (tidied, splices) = splice(&text, tidy(old, &old_lines, &text, &passes[0]))?;
            text = tidied;
            passes.push(splices);
        }
        applied.texts.push((file, text));
        applied.map.0.insert(file, passes);
    }
    Some(applied)
}

/// Puts each comment that the edits would drop on a line of its own, above the code it was in.
fn rescue_comments(document: &Document, lines: &[Line], edits: &[&Edit]) -> Vec<(Range<usize>, String)> {
    let mut cut: Vec<_> = edits
        .iter()
        .flat_map(|edit| document.comments_in(edit.span).iter().map(move |comment| (*comment, edit.span)))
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
        let line = lines[..lines.partition_point(|line| line.start <= edited.start as usize)].last();
        let mut at = line.map_or(0, |line| line.indent.end.min(edited.start as usize));
        // The line may itself begin within another edit.
        while let Some(edit) = edits.iter().find(|edit| (edit.span.start as usize) < at && at < edit.span.end as usize)
        {
            at = edit.span.start as usize;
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
