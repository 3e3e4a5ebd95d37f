use crate::edit::{Edit, Fix};
use crate::project::Module;
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::source::Span;

pub const DOCS: Docs = Docs {
    name: "slash-comment",
    summary: "A comment starts with `//`",
    explanation: "`#` is the usual mark, and one mark throughout is easier to search for. The fix changes nothing else.",
    caveat: "The fix is safe.",
    before: "// One for each zone\nlocals {\n  nodes = 3\n}\n",
    after: "# One for each zone\nlocals {\n  nodes = 3\n}\n",
};

pub fn check(model: &Model<'_>, module: &Module) -> Vec<Finding> {
    let comments = module.files.iter().flat_map(|file| &model.project.document(*file).comments);
    comments.filter_map(|comment| finding(model, *comment)).collect()
}

fn finding(model: &Model<'_>, comment: Span) -> Option<Finding> {
    let text = model.text(comment);
    let slashes = text.len() - text.strip_prefix("//")?.trim_start_matches('/').len();
    // A longer run is a ruled line, which keeps its width.
    let marks = "#".repeat(if slashes == 2 { 1 } else { slashes });
    let span = comment.head(slashes as u32);
    // One edit over a comment that is only slashes would count as cutting it out, and it would be put back.
    let edits = [Edit::replace(span.head(1), marks), Edit::delete(span.tail(slashes as u32 - 1))];
    Some(Finding::new(span, "the comment starts with `//`").fix(Fix::evident("write `#`", edits)))
}
