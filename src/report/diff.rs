//! Unified diffs that `git apply` turns into the very bytes that a real run writes.

use std::fmt::Write;
use std::path::{Component, Path};

use anstyle::{AnsiColor, Style};
use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};

use super::inert;
use crate::driver::result::{Change, ChangeKind};

const CONTEXT_LINES: usize = 3;

/// Bytes that are not UTF-8 stay in their carried form; `source::encode` restores them.
///
/// There is no `diff --git` line: with one, git reads paths from the repository's top, not the working directory.
pub fn unified(change: &Change) -> String {
    unified_from(None, change)
}

/// With a path that starts from `base`, which has its links resolved, and not from the working directory.
pub fn unified_from(base: Option<&Path>, Change { path, real_path, kind, old, new }: &Change) -> String {
    const NO_FILE: &str = "/dev/null";
    let path = base.and_then(|base| real_path.strip_prefix(base).ok()).unwrap_or(path);
    match kind {
        ChangeKind::Edited => between(path, old, new),
        ChangeKind::Created => with_names(NO_FILE, &header_name("b", path), old, new),
        ChangeKind::Removed => with_names(&header_name("a", path), NO_FILE, old, new),
    }
}

/// The diff between two texts of one file.
fn between(path: &Path, old: &str, new: &str) -> String {
    with_names(&header_name("a", path), &header_name("b", path), old, new)
}

fn with_names(old_name: &str, new_name: &str, old: &str, new: &str) -> String {
    // Only a line feed ends a line for git. A carriage return is part of the text.
    let (old, new): (Vec<&str>, Vec<&str>) = (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    let hunks = group_diff_ops(capture_diff_slices(Algorithm::Patience, &old, &new), CONTEXT_LINES);
    if hunks.is_empty() {
        return String::new();
    }
    let mut diff = format!("--- {old_name}\n+++ {new_name}\n");
    for hunk in hunks {
        _ = writeln!(diff, "{}", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            diff.push(match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            });
            diff.push_str(change.value());
            if !diff.ends_with('\n') {
                diff.push_str("\n\\ No newline at end of file\n");
            }
        }
    }
    diff
}

/// One file's diff for a person to read: coloured, and with the file's own control characters made visible.
pub fn styled(diff: &str) -> String {
    let mut shown = String::new();
    for (index, line) in diff.lines().enumerate() {
        let style = match line.as_bytes().first() {
            _ if index < 2 => Style::new().bold(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'+') => AnsiColor::Green.on_default(),
            _ => Style::new(),
        };
        _ = writeln!(shown, "{style}{}{style:#}", inert::line(line));
    }
    shown
}

/// A path as git writes it: quoted if it has unusual bytes, and closed by a tab if it has a space.
fn header_name(side: &str, path: &Path) -> String {
    let mut bytes = side.as_bytes().to_vec();
    for part in path.components().filter(|part| !matches!(part, Component::RootDir | Component::Prefix(_))) {
        bytes.push(b'/');
        bytes.extend(part.as_os_str().as_encoded_bytes());
    }
    match std::str::from_utf8(&bytes) {
        Ok(name) if inert::line(name) == name && !name.contains(['"', '\\', '\t']) => {
            format!("{name}{}", if name.contains(' ') { "\t" } else { "" })
        }
        _ => {
            let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) && !b"\"\\#".contains(&byte);
            let escape =
                |&byte: &u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") };
            format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_are_kept_as_they_are() {
        assert_eq!(
            between(Path::new("my dir/a.tf"), "a\rb\r\nc", "a\rb\r\nd"),
            "--- a/my dir/a.tf\t\n+++ b/my dir/a.tf\t\n@@ -1,2 +1,2 @@\n a\rb\r\n-c\n\\ No newline at end of file\n\
             +d\n\\ No newline at end of file\n"
        );
    }

    #[test]
    fn unusual_names_are_quoted() {
        assert_eq!(header_name("a", Path::new("x\n\"y.tf")), r#""a/x\012\042y.tf""#);
        assert_eq!(header_name("a", Path::new("größe.tf")), "a/größe.tf");
    }
}
