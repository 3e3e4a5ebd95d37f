//! What the engines refuse in a file's bytes, although tfmod can read on.

use super::Document;
use crate::source::{Span, encode, is_stray_byte, may_hold_stray_bytes};

pub const BYTE_ORDER_MARK: char = '\u{feff}';

pub enum EncodingFault {
    /// The native syntax takes a byte order mark, and JSON does not.
    MarkedJson(Span),
    /// JSON and comments take any bytes.
    NotUtf8(Span),
}

impl Document {
    /// The first one.
    pub fn encoding_fault(&self) -> Option<EncodingFault> {
        let text = self.source.text.as_str();
        if self.source.is_json() {
            let mark = Span::new(self.id, 0..BYTE_ORDER_MARK.len_utf8());
            return if text.starts_with(BYTE_ORDER_MARK) { Some(EncodingFault::MarkedJson(mark)) } else { None };
        }
        let mut from = if may_hold_stray_bytes(text) { 0 } else { text.len() };
        while let Some(offset) = text[from..].find(is_stray_byte) {
            let start = from + offset;
            from = text[start..].find(|c| !is_stray_byte(c)).map_or(text.len(), |length| start + length);
            let span = Span::new(self.id, start..from);
            let before = &self.comments[..self.comments.partition_point(|comment| comment.start <= span.start)];
            let is_in_comment = before.last().is_some_and(|comment| comment.contains(span));
            // A few real characters are carried as stray bytes too.
            if !is_in_comment && str::from_utf8(&encode(self.text(span))).is_err() {
                return Some(EncodingFault::NotUtf8(span));
            }
        }
        None
    }
}
