//! Builds the same-length copy of a file that hcl-edit parses.
//!
//! hcl-edit 0.10 refuses or misreads some valid code, and is quadratic in an object's keys. In
//! the copy, comments and insignificant line breaks are blank, template text and numbers are
//! filler, heredocs are quoted strings, and `{ k = v }` is the array `[ k , v ]`. It is slow on
//! text, so a string of plain text is `""` and blanks. Other spans carry over unchanged, and
//! lowering reads the masked parts from the original.

use std::ops::Range;

use super::token::{Token, TokenKind, Tokens};
use super::{Failure, MAX_NESTING, MAX_TOKENS};

pub struct Masked {
    pub text: String,
    pub comments: Vec<Range<usize>>,
    /// The strings and heredocs of plain text, in order.
    pub plain: Vec<Range<usize>>,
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
    /// An object constructor, and the number of its `?` that still await a `:`.
    Object { at: ItemPart, conditionals: u32 },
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

struct Masker<'a> {
    text: &'a str,
    out: Vec<u8>,
    comments: Vec<Range<usize>>,
    plain: Vec<Range<usize>>,
    frame: Frame,
    /// The enclosing frames, each with the offset at which it was left.
    outer: Vec<(Frame, usize)>,
    previous: TokenKind,
}

pub fn mask(text: &str, input: Input) -> Result<Masked, Failure> {
    let (tokens, frame) = match input {
        Input::File => (Tokens::new(text), Frame::Body { in_value: false }),
        Input::Expression => (Tokens::new(text), Frame::Free),
        Input::Template => (Tokens::of_template(text), Frame::Template { is_plain: true }),
    };
    let out = text.as_bytes().to_vec();
    let (comments, plain, outer) = Default::default();
    let mut masker = Masker { text, out, comments, plain, frame, outer, previous: TokenKind::Newline };
    if text.starts_with('\u{feff}') {
        masker.out[..3].fill(b' ');
    }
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
        return Err(Failure::new(opened, format!("this {what} is never closed")));
    }
    let text = String::from_utf8(masker.out).map_err(|_| Failure::new(0, "the text is not valid UTF-8"))?;
    Ok(Masked { text, comments: masker.comments, plain: masker.plain })
}

impl Masker<'_> {
    fn token(&mut self, token: &Token) -> Result<(), Failure> {
        let Range { start, end } = token.range;
        match token.kind {
            TokenKind::Comment => {
                self.out[start..end].fill(b' ');
                self.comments.push(start..end);
                return Ok(());
            }
            TokenKind::Newline => return self.newline(token),
            TokenKind::Close(_) | TokenKind::SequenceEnd | TokenKind::TemplateEnd => return self.close(token),
            _ => self.note_in_frame(token)?,
        }
        match token.kind {
            TokenKind::Text => self.out[start..end].fill(b'x'),
            TokenKind::Number => self.number(start..end)?,
            TokenKind::TemplateStart => {
                self.out[start..end].fill(b'x');
                self.out[start] = b'"';
                self.open(Frame::Template { is_plain: true }, start)?;
            }
            TokenKind::Open(b'{') if self.frame == (Frame::Body { in_value: false }) => self.open(self.frame, start)?,
            TokenKind::Open(b'{') if !starts_with_for(&self.text[end..]) => {
                self.out[start] = b'[';
                self.open(Frame::Object { at: ItemPart::Start, conditionals: 0 }, start)?;
            }
            TokenKind::Open(_) | TokenKind::SequenceStart => self.open(Frame::Free, start)?,
            TokenKind::Symbol(b'\r') => return Err(Failure::new(start, "a carriage return without a line feed")),
            _ => {}
        }
        Ok(())
    }

    /// Tracks which side of its `=` a body or object is on.
    fn note_in_frame(&mut self, token: &Token) -> Result<(), Failure> {
        let start = token.range.start;
        match (&mut self.frame, token.kind) {
            (Frame::Body { in_value }, TokenKind::Assign) => *in_value = true,
            (Frame::Template { is_plain }, TokenKind::SequenceStart) => *is_plain = false,
            (Frame::Object { conditionals, .. }, TokenKind::Symbol(b'?')) => *conditionals += 1,
            (Frame::Object { conditionals: conditionals @ 1.., .. }, TokenKind::Symbol(b':')) => *conditionals -= 1,
            (Frame::Object { at, .. }, TokenKind::Assign | TokenKind::Symbol(b':')) => {
                if *at != ItemPart::Key {
                    return Err(Failure::new(start, "expected a comma or a line break between an object's items"));
                }
                *at = ItemPart::Value;
                self.out[start] = b',';
            }
            (Frame::Object { .. }, TokenKind::Symbol(b',')) => self.end_item(start)?,
            (Frame::Object { at: at @ ItemPart::Start, .. }, _) => *at = ItemPart::Key,
            _ => {}
        }
        Ok(())
    }

    fn end_item(&mut self, offset: usize) -> Result<(), Failure> {
        if let Frame::Object { at, .. } = &mut self.frame {
            if *at == ItemPart::Key {
                return Err(Failure::new(offset, "expected `=` and a value after the object key"));
            }
            if *at == ItemPart::Value && matches!(self.previous, TokenKind::Assign | TokenKind::Symbol(b':')) {
                return Err(Failure::new(offset, "expected a value on this line"));
            }
            *at = ItemPart::Start;
        }
        Ok(())
    }

    fn newline(&mut self, token: &Token) -> Result<(), Failure> {
        let Range { start, end } = token.range;
        match self.frame {
            Frame::Body { .. } => {
                if matches!(self.previous, TokenKind::Symbol(b'.')) {
                    return Err(Failure::new(start, "expected an attribute name after the dot"));
                }
                // hcl-edit would carry some expressions on over the break, where Terraform does not.
                if self.text[end..].trim_start_matches([' ', '\t']).starts_with(['?', '.', '+', '&', '|', ':', '[']) {
                    return Err(Failure::new(start, "an expression that spans lines needs parentheses around it"));
                }
                self.frame = Frame::Body { in_value: false };
            }
            Frame::Object { at: ItemPart::Start, .. } | Frame::Free => self.out[start..end].fill(b' '),
            Frame::Object { .. } => {
                self.end_item(start)?;
                self.out[start..end].fill(b' ');
                self.out[start] = b',';
            }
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
        let digits = &mut self.out[range];
        digits.fill(b'1');
        if digits.len() > 18 {
            digits[1] = b'.';
        }
        Ok(())
    }

    fn open(&mut self, frame: Frame, offset: usize) -> Result<(), Failure> {
        if self.outer.len() >= MAX_NESTING {
            return Err(Failure::limit(offset, format!("nested more than {MAX_NESTING} levels deep")));
        }
        self.outer.push((std::mem::replace(&mut self.frame, frame), offset));
        Ok(())
    }

    fn close(&mut self, token: &Token) -> Result<(), Failure> {
        let Range { start, end } = token.range;
        let Some((outer, opened)) = self.outer.pop() else {
            return Err(Failure::new(start, "this bracket closes nothing"));
        };
        let expected = match self.text.as_bytes()[opened] {
            b'(' => TokenKind::Close(b')'),
            b'[' => TokenKind::Close(b']'),
            b'{' => TokenKind::Close(b'}'),
            b'$' | b'%' => TokenKind::SequenceEnd,
            _ => TokenKind::TemplateEnd,
        };
        if token.kind != expected {
            let line = self.text[..opened].matches('\n').count() + 1;
            return Err(Failure::new(start, format!("this does not match the bracket opened on line {line}")));
        }
        match self.frame {
            Frame::Object { .. } => {
                self.end_item(start)?;
                self.out[start] = b']';
            }
            Frame::Template { is_plain: true } => {
                self.out[opened + 1] = b'"';
                self.out[opened + 2..end].fill(b' ');
                self.plain.push(opened..end);
            }
            Frame::Template { is_plain: false } => {
                self.out[start..end].fill(b'x');
                self.out[end - 1] = b'"';
            }
            Frame::Body { .. } | Frame::Free => {}
        }
        self.frame = outer;
        Ok(())
    }
}

pub fn starts_with_for(text: &str) -> bool {
    let first = Tokens::new(text).find(|token| !matches!(token.kind, TokenKind::Newline | TokenKind::Comment));
    first.is_some_and(|token| text.get(token.range) == Some("for"))
}
