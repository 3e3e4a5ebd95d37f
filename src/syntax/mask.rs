//! Builds the copy of a file that hcl-edit parses.
//!
//! hcl-edit 0.10 refuses or misreads some valid code, and is quadratic in an object's keys. The copy has no comments or
//! insignificant line breaks, heredocs are quoted strings, and `{ k = v }` is the array `[k,v]`. hcl-edit is also slow on
//! text, so the copy has only the spaces that part two tokens. Numbers and template text are short fillers, and `""` stands
//! for a plain string, a bare key or a dotted path. Lowering reads all these from the original. An argument, item or block that
//! has a short [shape](super::shape) is left out, and hcl-edit parses that shape once for all.

use std::ops::Range;

use super::masked::{Entry, Holder, LeftOut, Masked};
use super::token::{Token, TokenKind, Tokens, ascii_name_length, is_word_byte};
use super::{Failure, MAX_NESTING, MAX_TOKENS, shape};

/// The most names in a path that one `""` stands for. Longer ones count toward the limit on steps.
const MAX_NAMES: usize = 8;
/// To grow a buffer is slow, and most files need no more room than these give.
const USUAL_COPY: usize = 256;
const USUAL_PENDING: usize = 32;
const BYTES_IN_AN_ENTRY: usize = 24;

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

/// What has become of an entry in the copy.
#[derive(PartialEq, Eq)]
enum Fate {
    Kept,
    LeftOut,
}

/// One place in both texts.
#[derive(Clone, Copy)]
struct Mark {
    original: usize,
    copy: usize,
}

/// A frame that encloses the current one.
#[derive(Clone, Copy)]
struct Outer {
    frame: Frame,
    /// The bracket or quote at which it was left.
    opened: Mark,
    /// Where in the copy the line of that starts.
    line: usize,
    /// How many entries were pending then.
    pending: usize,
}

struct Masker<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    /// How many have been read.
    count: usize,
    out: Vec<u8>,
    origins: Vec<u32>,
    /// Where in the original the last token of the copy ends.
    copied_to: usize,
    comments: Vec<Range<usize>>,
    /// The entries that have been left out of the holders which are still open.
    pending: Vec<LeftOut>,
    left_out: Vec<LeftOut>,
    holders: Vec<(Holder, usize)>,
    shape_origins: Vec<u32>,
    /// Where in the copy the current line starts. A block that has been closed counts as one line.
    line: usize,
    frame: Frame,
    outer: Vec<Outer>,
    previous: TokenKind,
    /// Where the last word starts, if it may be a bare key.
    name: Option<Mark>,
}

pub fn mask(text: &str, input: Input) -> Result<Masked, Failure> {
    let (tokens, frame) = match input {
        Input::File => (Tokens::new(text), Frame::Body { in_value: false }),
        Input::Expression => (Tokens::new(text), Frame::Free),
        Input::Template => (Tokens::of_template(text), Frame::Template { is_plain: true }),
    };
    let mut masker = Masker {
        text,
        tokens,
        count: 0,
        out: Vec::with_capacity(USUAL_COPY),
        origins: Vec::with_capacity(USUAL_COPY),
        copied_to: 0,
        comments: Vec::new(),
        pending: Vec::with_capacity(USUAL_PENDING),
        left_out: Vec::with_capacity(text.len() / BYTES_IN_AN_ENTRY),
        holders: Vec::with_capacity(text.len() / BYTES_IN_AN_ENTRY / 2),
        shape_origins: Vec::with_capacity(text.len() / 4),
        line: 0,
        frame,
        outer: Vec::with_capacity(8),
        previous: TokenKind::Newline,
        name: None,
    };
    while let Some(token) = masker.tokens.next() {
        if masker.count >= MAX_TOKENS {
            return Err(Failure::too_dense(token.range.start));
        }
        masker.count += 1;
        masker.token(&token)?;
        if token.kind != TokenKind::Comment {
            masker.previous = token.kind;
        }
    }
    if let Some(outer) = masker.outer.last() {
        let what = if matches!(masker.frame, Frame::Template { .. }) { "string or heredoc" } else { "bracket" };
        return Err(Failure::new(outer.opened.original, format!("this {what} is never closed")));
    }
    masker.end_holder(Holder::File, 0);
    let Masker { out, comments, mut origins, left_out, holders, shape_origins, .. } = masker;
    origins.push(text.len() as u32);
    let text = String::from_utf8(out).map_err(|_| Failure::new(0, "the text is not valid UTF-8"))?;
    Ok(Masked { text, comments, origins, left_out, holders, shape_origins })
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
                match self.tokens.skip_plain_text() {
                    Some(end) => {
                        self.count += 2;
                        self.abridge(mark, end);
                    }
                    None => self.open(Frame::Template { is_plain: true }, mark)?,
                }
            }
            TokenKind::Open(b'{') if self.frame == (Frame::Body { in_value: false }) => {
                let mark = self.put(b'{', start);
                self.open(self.frame, mark)?;
            }
            TokenKind::Open(b'{') if !starts_with_for(&self.text[end..]) => {
                // A square bracket alone would read as an index, and hcl-edit would object only further on.
                if self.follows_value() {
                    self.put(b'{', start);
                }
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
        let is_in_code = self.frame != Frame::Body { in_value: false };
        let follows_dot = self.out.last() == Some(&b'.');
        self.name = None;
        if !is_name || !is_in_code || follows_dot || matches!(word, b"null" | b"true" | b"false") {
            self.copy(range);
            return;
        }
        let mut end = range.end;
        for _ in 1..MAX_NAMES {
            let Some(further) = self.tokens.skip_attribute() else { break };
            (end, self.count) = (further, self.count + 2);
        }
        if end == range.end {
            self.name = Some(self.copy(range));
        } else {
            let start = self.put(word[0], range.start);
            self.abridge(start, end);
        }
    }

    /// Whether the copy ends in a value, and surely not in the keyword `in` or `if`.
    fn follows_value(&self) -> bool {
        match self.out[..] {
            [.., b'i', b'n' | b'f'] => false,
            [.., last] => last.is_ascii_alphanumeric() || matches!(last, b'"' | b')' | b']'),
            [] => false,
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
        if let Some(key) = self.name.take().filter(|_| self.previous == TokenKind::Word) {
            self.abridge(key, self.copied_to);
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
        if self.end_item(offset)? == Fate::Kept {
            self.put(b',', offset);
        }
        Ok(())
    }

    fn end_item(&mut self, offset: usize) -> Result<Fate, Failure> {
        let Frame::Object { at, item, .. } = &mut self.frame else { return Ok(Fate::Kept) };
        match (std::mem::replace(at, ItemPart::Start), *item) {
            (ItemPart::Start, _) => Ok(Fate::Kept),
            (ItemPart::Key, _) => Err(Failure::new(offset, "expected `=` and a value after the object key")),
            _ if matches!(self.previous, TokenKind::Assign | TokenKind::Symbol(b':')) => {
                Err(Failure::new(offset, "expected a value on this line"))
            }
            (ItemPart::Value, item) if self.out[item..].starts_with(b"\"\",") => {
                Ok(self.leave_out_keyed(item..item + 2))
            }
            (ItemPart::Value, _) => Ok(Fate::Kept),
        }
    }

    /// For an argument or block that a line break ends.
    fn end_line(&mut self) -> Fate {
        let line = &self.out[self.line..];
        if let Some(name) = ascii_name_length(line)
            && line.get(name) == Some(&b'=')
        {
            return self.leave_out_keyed(self.line..self.line + name);
        }
        if line.ends_with(b"}")
            && let Some(block) = shape::block(line)
        {
            return self.leave_out(self.line, self.line, Entry::Block(block));
        }
        Fate::Kept
    }

    /// The copy ends in `key`, one byte that parts it from its value, and the value.
    fn leave_out_keyed(&mut self, key: Range<usize>) -> Fate {
        let text = self.out[key.end + 1..].trim_ascii_start();
        let Some(value) = shape::value(text) else { return Fate::Kept };
        let written = self.origins[key.start] as usize..self.origins[key.end - 1] as usize + 1;
        self.leave_out(key.start, self.out.len() - text.len(), Entry::Keyed { key: written, value })
    }

    /// Takes all from `start` on out of the copy. The entry's shape is all from `shape` on.
    fn leave_out(&mut self, start: usize, shape: usize, entry: Entry) -> Fate {
        self.pending.push(LeftOut { entry, origins: self.shape_origins.len() });
        self.shape_origins.extend_from_slice(&self.origins[shape..]);
        self.out.truncate(start);
        self.origins.truncate(start);
        Fate::LeftOut
    }

    /// The entries that are pending from `first` on are this holder's.
    fn end_holder(&mut self, holder: Holder, first: usize) {
        if first < self.pending.len() {
            self.holders.push((holder, self.left_out.len()));
            self.left_out.extend(self.pending.drain(first..));
        }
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
                if self.previous != TokenKind::Newline && self.end_line() == Fate::Kept {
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
        let frame = std::mem::replace(&mut self.frame, frame);
        self.outer.push(Outer { frame, opened: mark, line: self.line, pending: self.pending.len() });
        Ok(())
    }

    fn close(&mut self, token: &Token) -> Result<(), Failure> {
        let Range { start, end } = token.range;
        let Some(&Outer { frame, opened, line, pending }) = self.outer.last() else {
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
        self.end_holder(Holder::Braces(end), pending);
        self.outer.pop();
        (self.frame, self.line) = (frame, line);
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
    // Nearly every line starts with a name or a brace, or is empty.
    if let b'a'..=b'z' | b'}' | b'#' | b'\n' = text.bytes().find(|byte| *byte != b' ')? {
        return None;
    }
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
