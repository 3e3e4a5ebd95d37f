//! Reads JSON into an object expression with spans, which general JSON readers do not give.

use super::Name;
use super::tree::{Expr, ExprKind, Item};
use super::{Failure, MAX_NESTING, MAX_TOKENS};
use crate::source::{FileId, Span, exact_number};

pub fn read(text: &str, file: FileId) -> Result<Expr, Failure> {
    let mut reader = Reader { text, file, tokens: 0, at: if text.starts_with('\u{feff}') { 3 } else { 0 } };
    let value = reader.value(0)?;
    match reader.peek() {
        None => Ok(value),
        Some(_) => Err(Failure::new(reader.at, "unexpected text after the JSON value")),
    }
}

/// The offset in the file of each byte of a string's value, and of its end.
pub fn offsets(text: &str, string: Span) -> Vec<usize> {
    let (mut at, end) = (string.start as usize + 1, string.end as usize - 1);
    let mut offsets = Vec::with_capacity(end - at + 1);
    while at < end {
        let (bytes, written) = match &text.as_bytes()[at..end] {
            [b'\\', b'u', ..] => match text.get(at + 2..at + 6).and_then(|hex| u32::from_str_radix(hex, 16).ok()) {
                Some(0xD800..=0xDBFF) => (4, 12),
                point => (point.and_then(char::from_u32).map_or(1, char::len_utf8), 6),
            },
            [b'\\', ..] => (1, 2),
            _ => (1, 1),
        };
        offsets.extend(std::iter::repeat_n(at, bytes));
        at += written;
    }
    offsets.push(end);
    offsets
}

struct Reader<'a> {
    text: &'a str,
    file: FileId,
    at: usize,
    /// Those read so far, taking each value with the comma or colon after it.
    tokens: usize,
}

impl Reader<'_> {
    fn value(&mut self, depth: usize) -> Result<Expr, Failure> {
        let first = self.peek();
        let start = self.at;
        self.tokens += 2;
        if self.tokens > MAX_TOKENS {
            return Err(Failure::too_dense(start));
        }
        if depth >= MAX_NESTING {
            return Err(Failure::limit(start, format!("nested more than {MAX_NESTING} levels deep")));
        }
        let kind = match first {
            Some(b'{') => ExprKind::Object(self.sequence(b'}', |reader| reader.item(depth + 1))?),
            Some(b'[') => ExprKind::Tuple(self.sequence(b']', |reader| reader.value(depth + 1))?),
            Some(b'"') => self.string()?,
            _ => self.word()?,
        };
        Ok(Expr::new(Span::new(self.file, start..self.at), kind))
    }

    fn sequence<T>(
        &mut self,
        close: u8,
        element: impl Fn(&mut Self) -> Result<T, Failure>,
    ) -> Result<Box<[T]>, Failure> {
        self.at += 1;
        let mut elements = Vec::new();
        while !self.eat(close) {
            if !elements.is_empty() && !self.eat(b',') {
                return Err(Failure::new(self.at, format!("expected `,` or `{}`", char::from(close))));
            }
            elements.push(element(self)?);
        }
        Ok(elements.into())
    }

    fn item(&mut self, depth: usize) -> Result<Item, Failure> {
        if self.peek() != Some(b'"') {
            return Err(Failure::new(self.at, "expected a key in double quotes"));
        }
        let key = self.value(depth)?;
        if !self.eat(b':') {
            return Err(Failure::new(self.at, "expected `:` after the key"));
        }
        Ok(Item { key, value: self.value(depth)? })
    }

    fn string(&mut self) -> Result<ExprKind, Failure> {
        let start = self.at;
        loop {
            self.at += 1;
            match self.text.as_bytes().get(self.at) {
                None | Some(b'\n') => return Err(Failure::new(start, "this string is never closed")),
                Some(b'\\') => self.at += 1,
                Some(b'"') => break,
                Some(_) => {}
            }
        }
        self.at += 1;
        match serde_json::from_str::<String>(&self.text[start..self.at]) {
            Ok(text) => Ok(ExprKind::String(Name::new(text))),
            Err(_) => Err(Failure::new(start, "this string has an invalid escape sequence or control character")),
        }
    }

    fn word(&mut self) -> Result<ExprKind, Failure> {
        let rest = &self.text[self.at..];
        let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        let kind = match &rest[..length] {
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            word if serde_json::from_str::<serde_json::Number>(word).is_ok() => ExprKind::Number(exact_number(word)),
            _ => return Err(Failure::new(self.at, "expected a JSON value")),
        };
        self.at += length;
        Ok(kind)
    }

    fn peek(&mut self) -> Option<u8> {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|byte| b" \t\r\n".contains(byte)).count();
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }
}
