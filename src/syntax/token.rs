//! A flat scan of native syntax, for the masking pass and for layout.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A line feed, with the carriage return before it if there is one.
    Newline,
    Comment,
    Word,
    Number,
    /// `(`, `[` or `{`.
    Open(u8),
    Close(u8),
    /// A single `=`.
    Assign,
    /// Any other operator or stray character, by its first byte.
    Symbol(u8),
    /// `"`, or a heredoc's first line.
    TemplateStart,
    /// `"`, or a heredoc's closing marker with its indentation.
    TemplateEnd,
    Text,
    /// `${` or `%{`, with its `~`.
    SequenceStart,
    /// The `}` of an interpolation or directive, with its `~`.
    SequenceEnd,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Brace,
    Sequence,
    Quoted,
    Heredoc(&'a [u8]),
    /// The content of a template file or JSON string, which only the end of the text closes.
    Bare,
}

/// Yields the tokens of any text, skipping spaces. Malformed input ends in unbalanced tokens.
pub struct Tokens<'a> {
    bytes: &'a [u8],
    at: usize,
    modes: Vec<Mode<'a>>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let at = if text.starts_with('\u{feff}') { 3 } else { 0 };
        Self { bytes: text.as_bytes(), at, modes: Vec::new() }
    }

    /// Scans text that is a template from its first byte.
    pub(super) fn of_template(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), at: 0, modes: vec![Mode::Bare] }
    }

    /// Passes over a `.name` in ASCII that follows the last token at once, and gives its end.
    #[inline]
    pub(super) fn skip_attribute(&mut self) -> Option<usize> {
        let [b'.', rest @ ..] = self.bytes.get(self.at..)? else { return None };
        self.at += 1 + ascii_name_length(rest)?;
        Some(self.at)
    }

    /// Passes over the rest of a quoted string that has just opened, if that is plain text, and gives its end.
    #[inline]
    pub(super) fn skip_plain_text(&mut self) -> Option<usize> {
        let (Some(Mode::Quoted), Some(rest)) = (self.modes.last(), self.bytes.get(self.at..)) else { return None };
        let length = plain_length(rest);
        if rest.get(length) != Some(&b'"') {
            return None;
        }
        self.modes.pop();
        self.at += length + 1;
        Some(self.at)
    }

    #[inline(always)]
    fn code(&mut self, rest: &'a [u8]) -> (TokenKind, usize) {
        let in_sequence = || matches!(self.modes.last(), Some(Mode::Sequence));
        match rest {
            [b'a'..=b'z', ..] => (TokenKind::Word, word_length(rest)),
            [b'\n', ..] => (TokenKind::Newline, 1),
            [b'\r', b'\n', ..] => (TokenKind::Newline, 2),
            [b'#', ..] | [b'/', b'/', ..] => (TokenKind::Comment, line_length(rest)),
            [b'/', b'*', after @ ..] => match memchr::memmem::find(after, b"*/") {
                Some(end) => (TokenKind::Comment, end + 4),
                None => (TokenKind::Symbol(b'/'), rest.len()),
            },
            [b'"', ..] => self.enter(Mode::Quoted, TokenKind::TemplateStart, 1),
            [b'<', b'<', ..] => match heredoc_start(rest) {
                Some((marker, length)) => self.enter(Mode::Heredoc(marker), TokenKind::TemplateStart, length),
                None => (TokenKind::Symbol(b'<'), 2),
            },
            [b'{', ..] => self.enter(Mode::Brace, TokenKind::Open(b'{'), 1),
            [b'~', b'}', ..] if in_sequence() => self.leave(TokenKind::SequenceEnd, 2),
            [b'}', ..] if in_sequence() => self.leave(TokenKind::SequenceEnd, 1),
            [b'}', ..] => self.leave(TokenKind::Close(b'}'), 1),
            [open @ (b'(' | b'['), ..] => (TokenKind::Open(*open), 1),
            [close @ (b')' | b']'), ..] => (TokenKind::Close(*close), 1),
            [first @ (b'=' | b'!' | b'<' | b'>'), b'=', ..] => (TokenKind::Symbol(*first), 2),
            [b'=', b'>', ..] => (TokenKind::Symbol(b'='), 2),
            [b':', b':', ..] => (TokenKind::Word, 2),
            [b'=', ..] => (TokenKind::Assign, 1),
            [b'0'..=b'9', ..] => (TokenKind::Number, number_length(rest)),
            [first, ..] if *first != b'-' && is_word_byte(*first) => (TokenKind::Word, word_length(rest)),
            _ => (TokenKind::Symbol(rest.first().copied().unwrap_or_default()), 1),
        }
    }

    fn template(&mut self, mode: Mode<'a>, rest: &[u8]) -> (TokenKind, usize) {
        let quoted = matches!(mode, Mode::Quoted);
        match (mode, rest) {
            (_, [b'$' | b'%', b'{', b'~', ..]) => return self.enter(Mode::Sequence, TokenKind::SequenceStart, 3),
            (_, [b'$' | b'%', b'{', ..]) => return self.enter(Mode::Sequence, TokenKind::SequenceStart, 2),
            (Mode::Quoted, [b'"', ..]) => return self.leave(TokenKind::TemplateEnd, 1),
            (Mode::Quoted, [b'\n', ..]) => return self.leave(TokenKind::Newline, 1),
            (Mode::Heredoc(marker), _) if self.bytes[..self.at].ends_with(b"\n") => {
                let line = &rest[..line_length(rest)];
                if line.trim_ascii() == marker {
                    return self.leave(TokenKind::TemplateEnd, line.len());
                }
            }
            _ => {}
        }
        let mut length = 0;
        loop {
            length += plain_length(&rest[length..]);
            length += match &rest[length..] {
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
                [] | [b'$' | b'%', b'{', ..] => break,
                [b'"' | b'\n', ..] if quoted => break,
                [b'\\', b'"' | b'\\', ..] if quoted => 2,
                [b'\n', ..] => return (TokenKind::Text, length + 1),
                _ => 1,
            };
        }
        (TokenKind::Text, length)
    }

    fn enter(&mut self, mode: Mode<'a>, kind: TokenKind, length: usize) -> (TokenKind, usize) {
        self.modes.push(mode);
        (kind, length)
    }

    fn leave(&mut self, kind: TokenKind, length: usize) -> (TokenKind, usize) {
        self.modes.pop();
        (kind, length)
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline(always)]
    fn next(&mut self) -> Option<Token> {
        let rest = self.bytes.get(self.at..).filter(|rest| !rest.is_empty())?;
        let (kind, length) = match self.modes.last() {
            None | Some(Mode::Brace | Mode::Sequence) => {
                let spaces = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
                self.at += spaces;
                self.code(&rest[spaces..])
            }
            Some(mode) => self.template(*mode, rest),
        };
        self.at += length;
        Some(Token { kind, range: self.at - length..self.at })
    }
}

/// Whether `name` can be written without quotes as an attribute, key or variable.
pub fn is_identifier(name: &str) -> bool {
    hcl_edit::Ident::try_new(name).is_ok()
}

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    /// Most of a file's bytes are looked up here.
    const WORD_BYTES: [bool; 256] = {
        let (mut all, mut byte) = ([true; 256], 0u8);
        while byte.is_ascii() {
            all[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
            byte += 1;
        }
        all
    };
    WORD_BYTES[usize::from(byte)]
}

#[inline]
fn word_length(rest: &[u8]) -> usize {
    rest.iter().position(|byte| !is_word_byte(*byte)).unwrap_or(rest.len())
}

/// That of the name which `rest` starts with. Not all letters outside ASCII may stand in one, so hcl-edit has to see those.
#[inline]
pub(super) fn ascii_name_length(rest: &[u8]) -> Option<usize> {
    let word = &rest[..word_length(rest)];
    let is_name = matches!(word, [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]) && word.is_ascii();
    is_name.then_some(word.len())
}

/// Up to the first byte that may mean something in a template.
#[inline]
fn plain_length(rest: &[u8]) -> usize {
    const SPECIAL: [bool; 256] = {
        let (mut all, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            all[byte as usize] = matches!(byte, b'$' | b'%' | b'"' | b'\n' | b'\\');
            byte += 1;
        }
        all
    };
    rest.iter().position(|byte| SPECIAL[usize::from(*byte)]).unwrap_or(rest.len())
}

fn line_length(rest: &[u8]) -> usize {
    match memchr::memchr(b'\n', rest) {
        Some(end) => end - usize::from(rest[..end].ends_with(b"\r")),
        None => rest.len(),
    }
}

fn number_length(rest: &[u8]) -> usize {
    let (mut at, mut end) = (0, 0);
    loop {
        match &rest[at..] {
            [b'0'..=b'9', ..] => end = at + 1,
            [b'e' | b'E', b'0'..=b'9', ..] => end = at + 2,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = at + 3,
            [b'.', ..] => {}
            _ => return end,
        }
        at = end.max(at + 1);
    }
}

/// The marker of a heredoc that opens here, and the length of its first line with the line end.
fn heredoc_start(rest: &[u8]) -> Option<(&[u8], usize)> {
    let start = if rest.get(2) == Some(&b'-') { 3 } else { 2 };
    let end = start + word_length(&rest[start..]);
    let line_end = match &rest[end..] {
        [b'\n', ..] => 1,
        [b'\r', b'\n', ..] => 2,
        _ => return None,
    };
    if end > start { Some((&rest[start..end], end + line_end)) } else { None }
}
