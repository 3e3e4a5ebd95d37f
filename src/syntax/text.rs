//! What the literal text of templates evaluates to.

use std::borrow::Cow;

/// Resolves `$${` and `%%{`, and in a quoted string the backslash escapes. `None` for a bad escape.
pub fn unescape(raw: &str, quoted: bool) -> Option<Cow<'_, str>> {
    let next_escape = |text: &str| memchr::memchr3(b'$', b'%', b'\\', text.as_bytes());
    if next_escape(raw).is_none() {
        return Some(Cow::Borrowed(raw));
    }
    let mut text = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some(plain) = next_escape(rest) {
        text.push_str(&rest[..plain]);
        rest = &rest[plain..];
        if rest.starts_with("$${") || rest.starts_with("%%{") {
            text.push_str(&rest[1..3]);
            rest = &rest[3..];
        } else if rest.starts_with('\\') && quoted {
            let code = |digits: usize| {
                let point = u32::from_str_radix(rest.get(2..2 + digits)?, 16).ok()?;
                Some((char::from_u32(point)?, 2 + digits))
            };
            let (c, length) = match rest.as_bytes().get(1)? {
                b'n' => ('\n', 2),
                b'r' => ('\r', 2),
                b't' => ('\t', 2),
                b'"' => ('"', 2),
                b'\\' => ('\\', 2),
                b'u' => code(4)?,
                b'U' => code(8)?,
                _ => return None,
            };
            text.push(c);
            rest = &rest[length..];
        } else {
            text.push_str(&rest[..1]);
            rest = &rest[1..];
        }
    }
    text.push_str(rest);
    Some(Cow::Owned(text))
}

/// Removes the whitespace that a neighbouring `~` strips.
///
/// Outside quoted strings the engine holds each line as a piece of its own, so a `~` reaches only the nearest one.
pub fn strip(text: &str, start: bool, end: bool, by_line: bool) -> String {
    let mut lines: Vec<&str> = if by_line { text.split_inclusive('\n').collect() } else { vec![text] };
    if let (true, Some(first)) = (start, lines.first_mut()) {
        *first = first.trim_start();
    }
    if let (true, Some(last)) = (end, lines.last_mut()) {
        *last = last.trim_end();
    }
    lines.concat()
}

/// Removes the common indentation of a `<<-` heredoc. `None` stands for an interpolation or directive.
pub fn dedent(pieces: &mut [Option<&mut String>]) {
    let indent_of = |line: &str| {
        let is_blank = line.ends_with('\n') && line.trim().is_empty();
        if !is_blank { Some(line.chars().take_while(|c| c.is_whitespace()).count()) } else { None }
    };
    let mut common = usize::MAX;
    let mut at_line_start = true;
    for piece in pieces.iter() {
        let Some(text) = piece else {
            common = if at_line_start { 0 } else { common };
            at_line_start = false;
            continue;
        };
        let whole_lines = text.split_inclusive('\n').skip(usize::from(!at_line_start));
        common = whole_lines.filter_map(indent_of).fold(common, usize::min);
        // Indentation that a `~` has stripped leaves the next piece at the start of the line.
        at_line_start = text.ends_with('\n') || (at_line_start && text.is_empty());
    }
    for (index, piece) in pieces.iter_mut().enumerate() {
        let Some(text) = piece else { continue };
        let mut flush = String::with_capacity(text.len());
        for (number, line) in text.split_inclusive('\n').enumerate() {
            let starts_line = number > 0 || index == 0;
            let skipped = if starts_line && indent_of(line).is_some() { common } else { 0 };
            flush.push_str(line.char_indices().nth(skipped).map_or("", |(at, _)| &line[at..]));
        }
        **text = flush;
    }
}
