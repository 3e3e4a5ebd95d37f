//! A file as the lines that `terraform fmt` lays out. A heredoc or block comment is part of the line it starts on.

use std::ops::Range;

use crate::syntax::{Token, TokenKind, Tokens};

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub start: usize,
    pub indent: Range<usize>,
    /// The end of the last token.
    pub content_end: usize,
    /// The line break, empty at the end of the file.
    pub newline: Range<usize>,
    /// The depth that `fmt` indents it to.
    pub level: usize,
    /// The number of the top-level attribute or block that it belongs to.
    pub item: usize,
    /// The space before the first `=`.
    pub equals: Option<Range<usize>>,
    /// Whether that `=` lines up with its neighbours': `fmt` exempts a value that goes on over lines.
    pub aligns: bool,
    /// The space before a comment that follows code.
    pub comment: Option<Range<usize>>,
}

impl Line {
    pub fn is_blank(&self) -> bool {
        self.content_end == self.start
    }
}

pub fn lines(text: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut tokens = Tokens::new(text);
    let mut start = if text.starts_with('\u{feff}') { 3 } else { 0 };
    // Each line that opens brackets indents by one, however many it opens.
    let mut open: Vec<isize> = Vec::new();
    let mut item = 0;
    loop {
        let (mut line, brackets) = scan(text, start, &mut tokens);
        item += usize::from(open.is_empty());
        let mut closed = -brackets;
        while closed > 0
            && let Some(innermost) = open.last_mut()
        {
            let taken = closed.min(*innermost);
            (*innermost, closed) = (*innermost - taken, closed - taken);
            open.pop_if(|left| *left == 0);
        }
        (line.level, line.item) = (open.len(), item);
        if brackets > 0 {
            open.push(brackets);
        }
        start = line.newline.end;
        let is_last = line.newline.is_empty();
        lines.push(line);
        if is_last {
            return lines;
        }
    }
}

/// Reads one line, and counts the brackets that it leaves open.
fn scan(text: &str, start: usize, tokens: &mut Tokens<'_>) -> (Line, isize) {
    let mut line = Line { start, content_end: start, newline: text.len()..text.len(), ..Line::default() };
    let (mut first, mut brackets, mut before_equals) = (None, 0, 0);
    while let Some(Token { kind, mut range }) = tokens.next() {
        let gap = first.map(|_| line.content_end..range.start);
        match kind {
            TokenKind::Newline => {
                line.newline = range;
                break;
            }
            TokenKind::Open(_) | TokenKind::SequenceStart => brackets += 1,
            TokenKind::Close(_) | TokenKind::SequenceEnd => brackets -= 1,
            TokenKind::Assign if line.equals.is_none() => (line.equals, before_equals) = (gap.clone(), brackets),
            TokenKind::TemplateStart if range.len() > 1 => range.end = template_end(tokens).unwrap_or(text.len()),
            _ => {}
        }
        let is_line_comment = kind == TokenKind::Comment && !text[range.clone()].starts_with("/*");
        line.comment = if is_line_comment { gap } else { None };
        first = first.or(Some(range.start));
        line.content_end = range.end;
    }
    line.indent = start..first.unwrap_or(line.newline.start);
    line.aligns = line.equals.is_some() && brackets == before_equals;
    (line, brackets)
}

fn template_end(tokens: &mut Tokens<'_>) -> Option<usize> {
    let mut depth = 1;
    let last = tokens.find(|token| {
        depth += i32::from(token.kind == TokenKind::TemplateStart) - i32::from(token.kind == TokenKind::TemplateEnd);
        depth == 0
    });
    last.map(|token| token.range.end)
}
