//! A lossless view of any bytes as text.
//!
//! Terraform accepts bytes that are not UTF-8 inside comments. Each such byte is carried as a
//! private-use character, so that edits can move it like any text and writing restores it.

use std::borrow::Cow;

const STRAY_BASE: u32 = 0x10_FF00;

/// Whether the character stands for a byte that was not UTF-8.
pub fn is_stray_byte(c: char) -> bool {
    c as u32 >= STRAY_BASE
}

pub fn decode(bytes: Vec<u8>) -> String {
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !may_hold_stray_bytes(&text) => return text,
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let stray = |byte: &u8| char::from_u32(STRAY_BASE + u32::from(*byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if is_stray_byte(c) {
                // A real character from our range is carried bytewise too, to keep the round trip exact.
                text.extend(c.encode_utf8(&mut [0; 4]).as_bytes().iter().filter_map(stray));
            } else {
                text.push(c);
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stray));
    }
    text
}

pub fn encode(text: &str) -> Cow<'_, [u8]> {
    if !may_hold_stray_bytes(text) {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        if is_stray_byte(c) {
            bytes.push((c as u32 - STRAY_BASE) as u8);
        } else {
            bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
    Cow::Owned(bytes)
}

/// A quick test, which is seldom true of a text without any.
pub fn may_hold_stray_bytes(text: &str) -> bool {
    memchr::memchr(0xF4, text.as_bytes()).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_survive_the_round_trip() {
        for bytes in [&b"# caf\xe9\n"[..], "größe".as_bytes(), "\u{10ffe9}".as_bytes(), b"\xf4\x8f"] {
            assert_eq!(encode(&decode(bytes.to_vec())), bytes);
        }
    }
}
