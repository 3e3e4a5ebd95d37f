//! A refactor that is made in several steps, each on the result of the last, and then offered as one fix.

use std::fmt::Display;

use similar::{DiffOp, DiffTag, TextDiff};

use super::request::Refusal;
use crate::edit::{Edit, Fix, apply};
use crate::eval::Evaluation;
use crate::project::{Access, NewFile, Project, Revision};
use crate::source::{FileId, Span};
use crate::syntax::Document;

pub struct Draft<'a> {
    original: &'a Evaluation,
    pub project: Project,
}

impl<'a> Draft<'a> {
    pub fn new(original: &'a Evaluation) -> Self {
        Self { original, project: original.project.clone() }
    }

    pub fn evaluate(&self) -> Evaluation {
        self.original.update(self.project.clone())
    }

    /// Applies edits to the texts as they are now. One that lies within a deletion goes with it.
    pub fn edit(&mut self, edits: Vec<Edit>) -> Result<(), Refusal> {
        let edits = without_overlaps(edits);
        edits.iter().try_for_each(|edit| self.writable(edit.span))?;
        let applied = apply(&self.project, &[&Fix::guess("", edits)]);
        let project = applied.ok_or_else(|| Refusal("two of the changes overlap".into()))?.project;
        let is_broken = |document: &Document| {
            document.error.is_some()
                && self.project.documents().get(document.id.index()).is_some_and(|old| old.error.is_none())
        };
        if let Some(broken) = project.documents().iter().find(|document| is_broken(document)) {
            return Err(Refusal(format!("{} would not parse", broken.source.path.display())));
        }
        self.project = project;
        Ok(())
    }

    pub fn create(&mut self, file: NewFile) -> Result<FileId, Refusal> {
        let (id, path) = (FileId(self.project.documents().len() as u32), file.path.clone());
        if self.project.has_file(&file.real_path) {
            return Err(Refusal(format!("{} is there already, and is excluded or cannot be read", path.display())));
        }
        self.project = self.project.revised(Revision { created: vec![file], ..Revision::default() });
        if id.index() >= self.project.documents().len() {
            return Err(Refusal(format!("no engine would read {}", path.display())));
        }
        Ok(id)
    }

    pub fn remove(&mut self, file: FileId) {
        self.project = self.project.revised(Revision { removed: vec![file], ..Revision::default() });
    }

    /// A refusal at a place in the present texts, which names the line as the user has it.
    pub fn refusal(&self, span: Span, why: impl Display) -> Refusal {
        let source = &self.project.document(span.file).source;
        let mut line = source.position(span.start).line - 1;
        if let Some(old) = self.original.project.documents().get(span.file.index())
            && let Some(op) = line_diff(&old.source.text, &source.text).iter().find(|op| op.new_range().contains(&line))
        {
            line = op.old_range().start + (line - op.new_range().start).min(op.old_range().len().saturating_sub(1));
        }
        Refusal(format!("{}:{}: {why}", source.path.display(), line + 1))
    }

    /// All steps as one fix to the original. New files take the line ends of the file `like`.
    pub fn into_fix(self, title: String, like: FileId) -> Fix {
        let original = &self.original.project;
        let mut fix = Fix::evident(title, []);
        for document in self.project.documents() {
            let (file, source) = (self.project.file(document.id), &document.source);
            match original.documents().get(document.id.index()) {
                Some(_) if original.file(document.id).is_removed => {}
                Some(_) if file.is_removed => fix.removed.push(document.id),
                Some(old) if old.source.text != source.text => fix.edits.extend(line_edits(old, &source.text)),
                None if file.access == Access::Selected && !file.is_removed => {
                    let text = with_line_ends_of(&source.text, &original.document(like).source.text);
                    fix.created.push(NewFile { path: source.path.clone(), real_path: file.real_path.clone(), text });
                }
                _ => {}
            }
        }
        fix
    }

    fn writable(&self, span: Span) -> Result<(), Refusal> {
        let why = if self.project.file(span.file).access != Access::Selected {
            "is excluded or lies outside the working directory"
        } else if self.project.modules_configured_by(span.file).count() > 1 {
            "is linked into several modules"
        } else {
            return Ok(());
        };
        Err(self.refusal(span, format!("this would have to change, and {why}")))
    }
}

/// `text` with CRLF throughout if the first line of `like` ends so.
pub fn with_line_ends_of(text: &str, like: &str) -> String {
    let is_crlf = like.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"));
    if is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() }
}

/// Neighbours that are removed may each take the blank line between them.
fn without_overlaps(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits
        .sort_by_key(|edit| (edit.span.file, edit.span.start, !edit.span.is_empty(), std::cmp::Reverse(edit.span.end)));
    let mut kept: Vec<Edit> = Vec::new();
    for edit in edits {
        match kept.last_mut() {
            Some(last) if *last == edit && !edit.span.is_empty() => {}
            Some(last)
                if last.text.is_empty() && last.span.file == edit.span.file && edit.span.start < last.span.end =>
            {
                last.span.end = last.span.end.max(edit.span.end);
            }
            _ => kept.push(edit),
        }
    }
    kept
}

fn line_diff(old: &str, new: &str) -> Vec<DiffOp> {
    TextDiff::from_slices(&lines(old), &lines(new)).ops().to_vec()
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn line_edits(old: &Document, new: &str) -> Vec<Edit> {
    let (old_lines, new_lines) = (lines(&old.source.text), lines(new));
    let (mut edits, mut offset) = (Vec::new(), 0);
    for op in line_diff(&old.source.text, new) {
        let start = offset;
        offset += old_lines[op.old_range()].iter().map(|line| line.len()).sum::<usize>();
        if op.tag() != DiffTag::Equal {
            edits.push(Edit::verbatim(Span::new(old.id, start..offset), new_lines[op.new_range()].concat()));
        }
    }
    edits
}
