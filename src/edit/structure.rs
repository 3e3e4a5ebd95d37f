//! Builders that add and remove attributes, items and blocks.

use super::code::Editor;
use super::{Edit, Fix};
use crate::project::ModuleId;
use crate::source::Span;
use crate::syntax::{Block, Expr};

impl Editor<'_, '_> {
    /// Adds lines at the end of a block's body.
    pub fn append(&self, block: &Block, text: &str) -> Vec<Edit> {
        let last = block
            .body
            .attributes
            .iter()
            .map(|attribute| attribute.span())
            .chain(block.body.blocks.iter().map(|nested| nested.span))
            .max();
        let close = block.span.tail(1);
        let before_close = self.trim_end(block.span.before().until(close)).until(close);
        if self.project.text(block.span).contains('\n') {
            let rest = if self.project.text(before_close).contains('\n') { "" } else { "\n" };
            return vec![Edit::before(before_close, format!("\n{text}{rest}"))];
        }
        // A one-line block has room for only one attribute.
        let first = last.map(|only| Edit::replace(self.trim_end(block.span.before().until(only)).until(only), "\n"));
        first.into_iter().chain([Edit::replace(before_close, format!("\n{text}\n"))]).collect()
    }

    /// Adds an item at the end of an object literal, in the style of the others.
    pub fn add_item(&self, object: &Expr, text: &str) -> Vec<Edit> {
        let close = object.span.tail(1);
        let Some(last) = object.as_object().and_then(<[_]>::last) else {
            let is_broken = self.project.text(object.span).contains('\n');
            return vec![Edit::after(
                object.span.head(1),
                if is_broken { format!("\n{text}") } else { format!(" {text} ") },
            )];
        };
        let after_last = self.project.text(last.value.span.until(close));
        if !after_last.contains('\n') {
            return vec![Edit::after(last.value.span, format!(", {text}"))];
        }
        let comma = if after_last.trim_start().starts_with(',') { "," } else { "" };
        vec![Edit::after(self.to_line_end(last.value.span), format!("\n{text}{comma}"))]
    }

    /// Adds lines after the line on which `span` ends.
    pub fn add_after(&self, span: Span, text: &str) -> Edit {
        Edit::after(self.to_line_end(span), format!("\n{text}"))
    }

    /// Adds a top-level block before another, and before the comments that lead it.
    pub fn add_block_before(&self, block: &Block, text: &str) -> Edit {
        let document = self.project.document(block.span.file);
        let mut start = block.span;
        for comment in document.comments
            [..document.comments.partition_point(|comment| comment.start < block.span.start)]
            .iter()
            .rev()
        {
            if document.text(comment.until(start)).trim_start_matches('\r') != "\n"
                || document.source.position(comment.start).column > 1
            {
                break;
            }
            start = *comment;
        }
        Edit::before(start, format!("{text}\n\n"))
    }

    /// Removes an attribute, block or object item with its comma, and its lines if it has them to itself.
    pub fn remove(&self, span: Span) -> Edit {
        let text = self.project.document(span.file).source.text.as_str();
        let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
        let rest = after.trim_start_matches([' ', '\t']);
        let rest = rest.strip_prefix(',').unwrap_or(rest).trim_start_matches([' ', '\t']);
        let lead = before.trim_end_matches([' ', '\t']);
        let line_break = |text: &str| {
            text.len() - text.strip_prefix("\r\n").or_else(|| text.strip_prefix('\n')).unwrap_or(text).len()
        };
        let is_first = lead.trim_start_matches('\u{feff}').is_empty();
        if !(is_first || lead.ends_with('\n')) || (line_break(rest) == 0 && !rest.is_empty()) {
            return Edit::delete(Span::new(span.file, before.len()..text.len() - rest.len()));
        }
        // One blank line goes too where two would meet, or one would be left at the edge of a body.
        let next = &rest[line_break(rest)..];
        let above = lead.trim_end_matches('\n').trim_end_matches('\r');
        let previous = lead.strip_suffix("\r\n").or_else(|| lead.strip_suffix('\n')).unwrap_or(lead);
        let follows_blank = previous.ends_with('\n');
        let (mut start, mut end) = (lead.len(), text.len() - next.len());
        if follows_blank && (next.is_empty() || next.trim_start_matches([' ', '\t']).starts_with('}')) {
            start = previous.len();
        } else if is_first || follows_blank || above.ends_with('{') {
            end += line_break(next);
        }
        Edit::delete(Span::new(span.file, start..end))
    }

    /// Removes top-level blocks or what else is at `spans`. A file goes too if one of them is all that it holds.
    pub fn remove_all(&self, title: impl Into<String>, spans: impl IntoIterator<Item = Span>) -> Fix {
        let mut fix = Fix::evident(title, []);
        for span in spans {
            let is_all = self.project.document(span.file).source.text.trim() == self.project.text(span);
            let is_one_of_several = |module: ModuleId| self.project.module(module).files.len() > 1;
            let owners: Vec<ModuleId> = self.project.modules_configured_by(span.file).collect();
            if is_all
                && matches!(owners[..], [owner] if is_one_of_several(owner) && self.project.is_plain_member(owner, span.file))
            {
                fix = fix.removing(span.file);
            } else {
                fix.edits.push(self.remove(span));
            }
        }
        fix
    }

    /// The span with the rest of its last line, a trailing comment included.
    pub fn to_line_end(self, span: Span) -> Span {
        let document = self.project.document(span.file);
        let text = document.source.text.as_str();
        let mut end = span.end as usize;
        loop {
            end = text[end..].find('\n').map_or(text.len(), |at| end + at);
            let next = document.comments.partition_point(|comment| comment.end as usize <= end);
            match document.comments.get(next).filter(|comment| (comment.start as usize) < end) {
                Some(comment) => end = comment.end as usize,
                None => {
                    return Span::new(span.file, span.start as usize..end - usize::from(text[..end].ends_with('\r')));
                }
            }
        }
    }

    fn trim_end(&self, span: Span) -> Span {
        span.head(self.project.text(span).trim_end().len() as u32)
    }
}
