//! Byte offsets as the protocol's positions, and back.
//!
//! Columns count UTF-16 code units, and a lone carriage return ends a line too.

use lsp_types::{Position, Range};

use crate::source::is_stray_byte;

const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    origin: Origin,
}

/// Where a text came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// From the editor, whose every character counts.
    Buffer,
    /// An editor would drop its byte order mark, and show one character for each byte that is not UTF-8.
    Disk,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, origin: Origin) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let first = if origin == Origin::Disk { text.len() - without_mark(text).len() } else { 0 };
        Self { text, starts: std::iter::once(first).chain(ends.map(|at| at + 1)).collect(), origin }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset).saturating_sub(1);
        let (start, content) = self.line(line);
        let before = &content[..content.floor_char_boundary(offset.saturating_sub(start))];
        Position { line: line as u32, character: before.chars().map(|c| self.width(c)).sum::<usize>() as u32 }
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let (start, content) = self.line(position.line as usize);
        let mut units = 0;
        for (at, c) in content.char_indices() {
            units += self.width(c);
            if units > position.character as usize {
                return start + at;
            }
        }
        start + content.len()
    }

    /// Where a line starts, and its text without the line end.
    fn line(&self, line: usize) -> (usize, &'a str) {
        let start_of = |line: usize| self.starts.get(line).copied().unwrap_or(self.text.len());
        let start = start_of(line);
        (start, self.text[start..start_of(line.saturating_add(1))].trim_end_matches(['\r', '\n']))
    }

    fn width(&self, c: char) -> usize {
        if self.origin == Origin::Disk && is_stray_byte(c) { 1 } else { c.len_utf16() }
    }
}

pub fn without_mark(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

/// The bytes that two texts have in common at their starts, and of the rest at their ends. No CRLF is split.
pub fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let same = |pairs: &mut dyn Iterator<Item = (char, char)>| {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
    };
    let splits = |text: &str, at: usize| text[..at].ends_with('\r') && text[at..].starts_with('\n');
    let mut head = same(&mut old.chars().zip(new.chars()));
    if splits(old, head) || splits(new, head) {
        head -= 1;
    }
    let mut tail = same(&mut old[head..].chars().rev().zip(new[head..].chars().rev()));
    if tail > 0 && (splits(old, old.len() - tail) || splits(new, new.len() - tail)) {
        tail -= 1;
    }
    (head, tail)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: u32, character: u32) -> Position {
        Position { line, character }
    }

    #[test]
    fn columns_count_utf16_and_every_line_end_ends_a_line() {
        let text = "é😀x\r\nb\rc\n";
        let lines = Lines::new(text, Origin::Buffer);
        for (part, position) in [("x", at(0, 3)), ("b", at(1, 0)), ("c", at(2, 0))] {
            let offset = text.find(part).unwrap();
            assert_eq!((lines.position(offset), lines.offset(position)), (position, offset));
        }
        assert_eq!(lines.position(text.len()), at(3, 0));
    }

    #[test]
    fn positions_that_are_not_in_the_text_go_to_the_nearest_that_is() {
        let lines = Lines::new("😀\r\nb", Origin::Buffer);
        let offsets = [at(0, 1), at(0, 9), at(1, u32::MAX), at(u32::MAX, 0)].map(|position| lines.offset(position));
        assert_eq!(offsets, [0, 4, 7, 7]);
    }

    #[test]
    fn a_file_is_counted_as_an_editor_would_show_it() {
        let text = crate::source::decode(b"\xef\xbb\xbf/*\xe9*/x".to_vec());
        assert_eq!(Lines::new(&text, Origin::Disk).position(text.len() - 1), at(0, 5));
    }

    #[test]
    fn common_ends_keep_a_line_end_whole() {
        assert_eq!(common_ends("a\r\n", "a\n"), (1, 0));
        assert_eq!(common_ends("a\r\nb", "a\rb"), (1, 1));
        assert_eq!(common_ends("aXa", "aa"), (1, 1));
    }
}
