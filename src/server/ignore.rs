//! Writes the comment that suppresses a finding.

use crate::driver::result::{Change, ChangeKind};
use crate::driver::{SYNTAX_ERROR, Spotted, UNUSED_SUPPRESSION};
use crate::project::Project;
use crate::syntax::{TokenKind, Tokens};

/// `None` where no comment would help: JSON has none, and those of a file that does not parse are not read.
pub fn suppression(project: &Project, spotted: Spotted<'_>) -> Option<Change> {
    let (span, rule) = (spotted.finding.span, &*spotted.rule.name);
    let document = project.document(span.file);
    if document.source.is_json() || document.error.is_some() || [SYNTAX_ERROR, UNUSED_SUPPRESSION].contains(&rule) {
        return None;
    }
    let old = document.source.text.clone();
    let (above, below) = old.split_at(line_start(&old, span.start as usize));
    let indent = &below[..below.len() - below.trim_start_matches([' ', '\t']).len()];
    let nearest_end = below.find('\n').map_or(above, |at| &below[..=at]);
    let line_end = if nearest_end.ends_with("\r\n") { "\r\n" } else { "\n" };
    let new = format!("{above}{indent}# tfmod-ignore: {rule}{line_end}{below}");
    let (path, real_path) = (document.source.path.clone(), project.file(span.file).real_path.clone());
    Some(Change { path, real_path, kind: ChangeKind::Edited, old, new })
}

/// The start of the last line up to `offset` that begins in code. In a heredoc, a comment would become text.
fn line_start(text: &str, offset: usize) -> usize {
    let mut start = text.len() - super::lines::without_mark(text).len();
    let mut templates = 0_usize;
    for token in Tokens::new(text).take_while(|token| token.range.end <= offset) {
        match token.kind {
            TokenKind::TemplateStart => templates += 1,
            TokenKind::TemplateEnd => templates = templates.saturating_sub(1),
            TokenKind::Newline if templates == 0 => start = token.range.end,
            _ => {}
        }
    }
    start
}
