//! Builds the copy of a file that hcl-edit parses.
//!
//! hcl-edit 0.10 refuses or misreads some valid code, and is quadratic in an object's keys. The copy has no comments or
//! insignificant line breaks, heredocs are quoted strings, and `{ k = v }` is the array `[k,v]`. hcl-edit is also slow on
//! text, so the copy has only the spaces that part two tokens. Numbers and template text are short fillers, and `""` stands
//! for a plain string, a bare key or a dotted path. [Plain entries](super::plain) are left out altogether. Lowering reads all
//! these from the original.

use std::ops::Range;

use super::plain::PlainEntry;
use super::token::{Token, TokenKind, Tokens, is_word_byte};
use super::{Failure, MAX_NESTING, MAX_TOKENS};

/// The most names in a path that one `""` stands for. Longer ones count toward the limit on steps.
const MAX_NAMES: usize = 8;

pub struct Masked {
    pub text: String,
    pub comments: Vec<Range<usize>>,
    /// For each byte of the copy, and for its end: the offset in the original.
    origins: Vec<u32>,
    /// With their places in the original, sorted by their holders.
    left_out: Vec<(Holder, PlainEntry)>,
}

/// What an argument or item lies directly within.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    File,
    /// By the offset of the opening one in the original.
    Braces(usize),
}

impl Masked {
    /// The entries that the copy lacks, in the order written.
    pub fn left_out_of(&self, holder: Holder) -> impl ExactSizeIterator<Item = &PlainEntry> {
        let from = &self.left_out[self.left_out.partition_point(|(other, _)| *other < holder)..];
        let count = from.iter().take_while(|(other, _)| *other == holder).count();
        from[..count].iter().map(|(_, entry)| entry)
    }

    /// The offset in the original of one in the copy.
    pub fn origin(&self, offset: usize) -> usize {
        self.origins.get(offset).or(self.origins.last()).map_or(0, |origin| *origin as usize)
    }

    /// The part of the original that a part of the copy stands for.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let start = self.origin(range.start);
        start..if range.is_empty() { start } else { self.origin(range.end - 1) + 1 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    File,
    Expression,
    Template,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Frame {
    /// A file or a block's body, where a line break ends an attribute.
    Body { in_value: bool },
    Object {
        at: ItemPart,
        /// Where in the copy the current item starts.
        item: usize,
        /// The number of `?` that still await a `:`.
        conditionals: u32,
    },
    /// Brackets within which line breaks mean nothing.
    Free,
    Template {
        /// Whether it has had no interpolation or directive so far.
        is_plain: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ItemPart {
    Start,
    Key,
    Value,
}

/// What has become of an argument or item in the copy.
#[derive(PartialEq, Eq)]
enum Entry {
    Kept,
    LeftOut,
}

/// One place in both texts.
#[derive(Clone, Copy)]
struct Mark {
    original: usize,
    copy: usize,
}

/// A name that may be a variable, with the attributes that follow it without a space.
#[derive(Clone, Copy)]
struct Path {
    start: Mark,
    end: usize,
    names: usize,
}

struct Masker<'a> {
    text: &'a str,
    out: Vec<u8>,
    origins: Vec<u32>,
    /// Where in the original the last token of the copy ends.
    copied_to: usize,
    comments: Vec<Range<usize>>,
    left_out: Vec<(Holder, PlainEntry)>,
    /// Where in the copy the current line starts.
    line: usize,
    frame: Frame,
    /// The enclosing frames, each with the place at which it was left.
    outer: Vec<(Frame, Mark)>,
    previous: TokenKind,
    /// The one that the last word belongs to.
    path: Option<Path>,
}

pub fn mask(text: &str, input: Input) -> Result<Masked, Failure> {
    let (tokens, frame) = match input {
        Input::File => (Tokens::new(text), Frame::Body { in_value: false }),
        Input::Expression => (Tokens::new(text), Frame::Free),
        Input::Template => (Tokens::of_template(text), Frame::Template { is_plain: true }),
    };
    let mut masker = Masker {
        text,
        out: Vec::with_capacity(text.len() / 2),
        origins: Vec::with_capacity(text.len() / 2),
        copied_to: 0,
        comments: Vec::new(),
        left_out: Vec::new(),
        line: 0,
        frame,
        outer: Vec::new(),
        previous: TokenKind::Newline,
        path: None,
    };
    for (count, token) in tokens.enumerate() {
        if count == MAX_TOKENS {
            return Err(Failure::too_dense(token.range.start));
        }
        masker.token(&token)?;
        if token.kind != TokenKind::Comment {
            masker.previous = token.kind;
        }
    }
    if let Some(&(_, opened)) = masker.outer.last() {
        let what = if matches!(masker.frame, Frame::Template { .. }) { "string or heredoc" } else { "bracket" };
        return Err(Failure::new(opened.original, format!("this {what} is never closed")));
    }
    masker.origins.push(text.len() as u32);
    let text = String::from_utf8(masker.out).map_err(|_| Failure::new(0, "the text is not valid UTF-8"))?;
    masker.left_out.sort_by_key(|(holder, _)| *holder);
    Ok(Masked { text, comments: masker.comments, origins: masker.origins, left_out: masker.left_out })
}

impl Masker<'_> {
    fn token(&mut self, token: &Token) -> Result<(), Failure> {
        let Range { start, end } = token.range;
        match token.kind {
            TokenKind::Comment => {
                self.comments.push(start..end);
                return Ok(());
            }
            TokenKind::Newline => return self.newline(token),
            TokenKind::Close(_) | TokenKind::SequenceEnd | TokenKind::TemplateEnd => return self.close(token),
            TokenKind::Assign | TokenKind::Symbol(b':') if self.ends_key(token) => return self.after_key(token),
            TokenKind::Symbol(b',') if matches!(self.frame, Frame::Object { .. }) => return self.part_items(start),
            _ => self.note_in_frame(token),
        }
        match token.kind {
            TokenKind::Word => self.word(start..end),
            TokenKind::Text => self.fill(b'x', start..end),
            TokenKind::Number => self.number(start..end)?,
            TokenKind::TemplateStart => {
                let mark = self.put(b'"', start);
                self.copied_to = end;
                self.open(Frame::Template { is_plain: true }, mark)?;
            }
            TokenKind::Open(b'{') if self.frame == (Frame::Body { in_value: false }) => {
                let mark = self.put(b'{', start);
                self.open(self.frame, mark)?;
            }
            TokenKind::Open(b'{') if !starts_with_for(&self.text[end..]) => {
                let mark = self.put(b'[', start);
                self.open(Frame::Object { at: ItemPart::Start, item: 0, conditionals: 0 }, mark)?;
            }
            TokenKind::Open(_) | TokenKind::SequenceStart => {
                let mark = self.copy(start..end);
                self.open(Frame::Free, mark)?;
            }
            TokenKind::Symbol(b'\r') => return Err(Failure::new(start, "a carriage return without a line feed")),
            _ => _ = self.copy(start..end),
        }
        Ok(())
    }

    /// Adds one byte for the original's at `offset`, and a space before it where one parts it from the last.
    #[inline(always)]
    fn put(&mut self, byte: u8, offset: usize) -> Mark {
        if self.copied_to < offset && self.out.last().is_some_and(|last| could_join(*last, byte)) {
            self.out.push(b' ');
            self.origins.push(self.copied_to as u32);
        }
        let mark = Mark { original: offset, copy: self.out.len() };
        self.out.push(byte);
        self.origins.push(offset as u32);
        self.copied_to = offset + 1;
        mark
    }

    #[inline]
    fn copy(&mut self, Range { start, end }: Range<usize>) -> Mark {
        let bytes = self.text.as_bytes();
        let mark = self.put(bytes[start], start);
        if end > start + 1 {
            self.out.extend_from_slice(&bytes[start + 1..end]);
            self.origins.extend(start as u32 + 1..end as u32);
            self.copied_to = end;
        }
        mark
    }

    /// Adds `byte` for the first byte of a range and for its last, which is all that a span needs.
    fn fill(&mut self, byte: u8, Range { start, end }: Range<usize>) {
        if end > start {
            self.put(byte, start);
        }
        if end > start + 1 {
            self.copied_to = end - 1;
            self.put(byte, end - 1);
        }
    }

    /// Puts `""` in the place of all from `start` on.
    fn abridge(&mut self, start: Mark, end: usize) {
        self.out.truncate(start.copy);
        self.origins.truncate(start.copy);
        self.out.extend_from_slice(b"\"\"");
        self.origins.extend([start.original as u32, end as u32 - 1]);
        self.copied_to = end;
    }

    fn word(&mut self, range: Range<usize>) {
        let word = &self.text.as_bytes()[range.clone()];
        // hcl-edit has to see other letters, since not all of them may stand in a name.
        let is_name = word.is_ascii() && word != b"::";
        let follows_dot = self.out.last() == Some(&b'.');
        if let Some(path) = self.path.take().filter(|path| path.end + 1 == range.start && path.names < MAX_NAMES)
            && is_name
            && follows_dot
        {
            self.abridge(path.start, range.end);
            self.path = Some(Path { end: range.end, names: path.names + 1, ..path });
            return;
        }
        let start = self.copy(range.clone());
        let is_in_code = self.frame != Frame::Body { in_value: false };
        if is_name && is_in_code && !follows_dot && !matches!(word, b"null" | b"true" | b"false") {
            self.path = Some(Path { start, end: range.end, names: 1 });
        }
    }

    /// Whether a token parts an object's key from its value.
    fn ends_key(&self, token: &Token) -> bool {
        matches!(self.frame, Frame::Object { conditionals, .. } if conditionals == 0 || token.kind == TokenKind::Assign)
    }

    fn after_key(&mut self, token: &Token) -> Result<(), Failure> {
        let start = token.range.start;
        let Frame::Object { at: at @ ItemPart::Key, .. } = &mut self.frame else {
            return Err(Failure::new(start, "expected a comma or a line break between an object's items"));
        };
        *at = ItemPart::Value;
        if let Some(key) = self.path.take().filter(|_| self.previous == TokenKind::Word) {
            self.abridge(key.start, key.end);
        }
        self.put(b',', start);
        Ok(())
    }

    /// Tracks which side of its `=` a body or object is on.
    fn note_in_frame(&mut self, token: &Token) {
        match (&mut self.frame, token.kind) {
            (Frame::Body { in_value }, TokenKind::Assign) => *in_value = true,
            (Frame::Template { is_plain }, TokenKind::SequenceStart) => *is_plain = false,
            (Frame::Object { conditionals, .. }, TokenKind::Symbol(b'?')) => *conditionals += 1,
            (Frame::Object { conditionals: conditionals @ 1.., .. }, TokenKind::Symbol(b':')) => *conditionals -= 1,
            (Frame::Object { at: at @ ItemPart::Start, item, .. }, _) => (*at, *item) = (ItemPart::Key, self.out.len()),
            _ => {}
        }
    }

    /// For the comma or line break after an object's item.
    fn part_items(&mut self, offset: usize) -> Result<(), Failure> {
        if self.end_item(offset)? == Entry::Kept {
            self.put(b',', offset);
        }
        Ok(())
    }

    fn end_item(&mut self, offset: usize) -> Result<Entry, Failure> {
        let Frame::Object { at, item, .. } = &mut self.frame else { return Ok(Entry::Kept) };
        match (std::mem::replace(at, ItemPart::Start), *item) {
            (ItemPart::Start, _) => Ok(Entry::Kept),
            (ItemPart::Key, _) => Err(Failure::new(offset, "expected `=` and a value after the object key")),
            _ if matches!(self.previous, TokenKind::Assign | TokenKind::Symbol(b':')) => {
                Err(Failure::new(offset, "expected a value on this line"))
            }
            (ItemPart::Value, item) => Ok(self.leave_out(item, PlainEntry::item)),
        }
    }

    /// Takes all from `start` on out of the copy, if it is a plain entry.
    fn leave_out(&mut self, start: usize, read: fn(&[u8]) -> Option<PlainEntry>) -> Entry {
        let Some(PlainEntry { key, value }) = self.out.get(start..).and_then(read) else { return Entry::Kept };
        let origins = &self.origins[start..];
        let original = |range: Range<usize>| origins[range.start] as usize..origins[range.end - 1] as usize + 1;
        let holder = self.outer.last().map_or(Holder::File, |(_, opened)| Holder::Braces(opened.original));
        self.left_out.push((holder, PlainEntry { key: original(key), value: original(value) }));
        self.out.truncate(start);
        self.origins.truncate(start);
        self.path = None;
        Entry::LeftOut
    }

    fn newline(&mut self, token: &Token) -> Result<(), Failure> {
        let Range { start, end } = token.range;
        match self.frame {
            Frame::Body { .. } => {
                if matches!(self.previous, TokenKind::Symbol(b'.')) {
                    return Err(Failure::new(start, "expected an attribute name after the dot"));
                }
                // hcl-edit would carry some expressions on over the break, where Terraform does not.
                if let Some(at) = leading_operator(&self.text[end..]) {
                    return Err(Failure::new(end + at, "an expression that spans lines needs parentheses around it"));
                }
                self.frame = Frame::Body { in_value: false };
                if self.previous != TokenKind::Newline && self.leave_out(self.line, PlainEntry::argument) == Entry::Kept
                {
                    self.put(b'\n', start);
                    self.line = self.out.len();
                }
            }
            Frame::Object { at: ItemPart::Start, .. } | Frame::Free => {}
            Frame::Object { .. } => self.part_items(start)?,
            Frame::Template { .. } => return Err(Failure::new(start, "a quoted string cannot span lines")),
        }
        Ok(())
    }

    fn number(&mut self, range: Range<usize>) -> Result<(), Failure> {
        let is_index = self.previous == TokenKind::Symbol(b'.');
        let written = &self.text[range.clone()];
        if written.parse::<f64>().is_err() || (is_index && written.contains('.')) {
            let message = if is_index { "chained legacy indexes need brackets" } else { "not a number" };
            return Err(Failure::new(range.start, message));
        }
        self.fill(b'1', range);
        Ok(())
    }

    fn open(&mut self, frame: Frame, mark: Mark) -> Result<(), Failure> {
        if self.outer.len() >= MAX_NESTING {
            return Err(Failure::limit(mark.original, format!("nested more than {MAX_NESTING} levels deep")));
        }
        self.outer.push((std::mem::replace(&mut self.frame, frame), mark));
        Ok(())
    }

    fn close(&mut self, token: &Token) -> Result<(), Failure> {
        let Range { start, end } = token.range;
        let Some(&(outer, opened)) = self.outer.last() else {
            return Err(Failure::new(start, "this bracket closes nothing"));
        };
        let expected = match self.text.as_bytes()[opened.original] {
            b'(' => TokenKind::Close(b')'),
            b'[' => TokenKind::Close(b']'),
            b'{' => TokenKind::Close(b'}'),
            b'$' | b'%' => TokenKind::SequenceEnd,
            _ => TokenKind::TemplateEnd,
        };
        if token.kind != expected {
            let line = self.text[..opened.original].matches('\n').count() + 1;
            return Err(Failure::new(start, format!("this does not match the bracket opened on line {line}")));
        }
        match self.frame {
            Frame::Object { .. } => {
                self.end_item(start)?;
                self.put(b']', start);
            }
            Frame::Template { is_plain: true } => self.abridge(opened, end),
            Frame::Template { is_plain: false } => _ = self.put(b'"', end - 1),
            Frame::Body { .. } | Frame::Free => _ = self.copy(start..end),
        }
        self.outer.pop();
        self.frame = outer;
        Ok(())
    }
}

/// Whether the two might be read as one token if nothing stood between them.
fn could_join(last: u8, next: u8) -> bool {
    let is_wordy = |byte: u8| is_word_byte(byte) || byte == b'.';
    let is_operator =
        |byte: u8| byte.is_ascii_punctuation() && !matches!(byte, b'"' | b'_' | b',' | b'(' | b')' | b'[' | b']');
    (is_wordy(last) && is_wordy(next)) || (is_operator(last) && is_operator(next))
}

/// The offset of a line's first token, if that could go on with an expression.
fn leading_operator(text: &str) -> Option<usize> {
    let first = Tokens::new(text).find(|token| token.kind != TokenKind::Comment)?.range;
    match &text.as_bytes()[first.clone()] {
        // A comment that is never closed.
        [b'/', b'*', ..] | [] => None,
        [byte, ..] => b"?.+-*/%&|:<>=![(".contains(byte).then_some(first.start),
    }
}

pub fn starts_with_for(text: &str) -> bool {
    let first = Tokens::new(text).find(|token| !matches!(token.kind, TokenKind::Newline | TokenKind::Comment));
    first.is_some_and(|token| text.get(token.range) == Some("for"))
}
