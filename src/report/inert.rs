//! Keeps text from files as text: it cannot steer a terminal, reorder a line or command a CI runner.

use std::fmt::Write;
use std::path::Path;

use crate::source::is_stray_byte;

/// Text for one line of output. Each character stays one character, so columns keep their meaning.
pub fn line(text: &str) -> String {
    let shown = code(text).replace('\n', "\u{240a}");
    // A runner takes any line that starts with `::` for a command.
    if shown.trim_start().starts_with("::") { shown.replacen(':', "\u{a789}", 1) } else { shown }
}

pub fn path(path: &Path) -> String {
    line(&path.to_string_lossy())
}

/// Like [`line`], for source text that is printed behind a gutter. Line feeds and tabs stay.
pub fn code(text: &str) -> String {
    let shown = |(at, c): (usize, char)| match c {
        '\n' | '\t' => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        '[' if opens_command(&text[..at]) => '\u{27e6}',
        _ if is_active(c) || is_stray_byte(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.char_indices().map(shown).collect()
}

/// Escapes more in serialised JSON than JSON asks for. A reader gets the same strings.
pub fn json(serialised: &str) -> String {
    let mut escaped = String::with_capacity(serialised.len());
    for (at, c) in serialised.char_indices() {
        match c {
            '[' if opens_command(&serialised[..at]) => escaped.push_str("\\u005b"),
            _ if is_stray_byte(c) => escaped.push(char::REPLACEMENT_CHARACTER),
            _ if c != '\n' && is_active(c) => _ = write!(escaped, "\\u{:04x}", c as u32),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// GitHub's and Azure's runners act on `##[` and `##vso[` anywhere in a line.
fn opens_command(before: &str) -> bool {
    before.ends_with("##") || before.ends_with("##vso")
}

/// Control characters, line separators, and the marks that change the direction of text.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = " ::error::\u{1b}[2J\u{9b}\r\n##[group]##vso[task]\u{202e}größe";

    #[test]
    fn a_line_keeps_its_length_and_loses_its_effects() {
        assert_eq!(line(HOSTILE), " ꞉:error::␛[2J�␍␊##⟦group]##vso⟦task]�größe");
        assert_eq!(line(HOSTILE).chars().count(), HOSTILE.chars().count());
    }

    #[test]
    fn json_reads_back_the_same() {
        let escaped = json(&serde_json::to_string(HOSTILE).unwrap());
        assert!(!escaped.contains("##[") && !escaped.contains(is_active));
        assert_eq!(serde_json::from_str::<String>(&escaped).unwrap(), HOSTILE);
    }
}
