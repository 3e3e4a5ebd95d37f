//! Tells which arguments and object items are so plain that hcl-edit need not see them. Most lines of a file are such.
//!
//! The tests are on the [masked](super::mask) copy, where each plain value has one of a few spellings.

use std::ops::Range;

use super::token::is_word_byte;

/// A key with a value that is one token, a dotted path or a pair of brackets.
pub struct PlainEntry {
    pub key: Range<usize>,
    pub value: Range<usize>,
}

impl PlainEntry {
    /// `line` is all of one line of a body.
    pub fn argument(line: &[u8]) -> Option<Self> {
        let equals = line.iter().position(|byte| !is_word_byte(*byte))?;
        let is_plain = line[equals] == b'=' && is_name(&line[..equals]) && is_plain_value(&line[equals + 1..]);
        is_plain.then(|| Self { key: 0..equals, value: equals + 1..line.len() })
    }

    /// `item` is all of one item of an object.
    pub fn item(item: &[u8]) -> Option<Self> {
        let value = item.strip_prefix(b"\"\",")?;
        is_plain_value(value).then_some(Self { key: 0..2, value: 3..item.len() })
    }
}

fn is_plain_value(value: &[u8]) -> bool {
    matches!(value, b"\"\"" | b"[]" | b"1" | b"11") || is_name(value)
}

/// Not all letters outside ASCII may stand in a name, so hcl-edit has to see those.
fn is_name(word: &[u8]) -> bool {
    matches!(word, [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..])
        && word.iter().all(|byte| byte.is_ascii() && is_word_byte(*byte))
}
