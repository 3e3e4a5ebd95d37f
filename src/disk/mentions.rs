//! Searches the text of the files that tfmod does not rewrite: scripts, pipelines, other tools' settings.

use std::path::{Path, PathBuf};

use regex::bytes::Regex;
use walkdir::WalkDir;

use super::scope::is_skipped;
use super::survey::Survey;

const MAX_SEARCHED_SIZE: u64 = 1 << 20;

impl Survey {
    /// Each line in the given directories that matches the pattern for its file, by path as shown and line number.
    pub fn mentions<'a>(&self, pattern_for: impl Fn(&Path) -> Option<&'a Regex>) -> Vec<(PathBuf, usize)> {
        let walks = self.scope.directories.iter().map(|top| WalkDir::new(top).into_iter());
        let entries =
            walks.flat_map(|walk| walk.filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry.file_name())));
        let is_small = |entry: &walkdir::DirEntry| {
            entry.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_SEARCHED_SIZE)
        };
        let mut found = Vec::new();
        for entry in entries.flatten().filter(is_small) {
            let shown = self.scope.show(entry.path());
            let Some(pattern) = pattern_for(&shown) else { continue };
            let bytes = std::fs::read(entry.path()).unwrap_or_default();
            let lines = bytes.split(|byte| *byte == b'\n').zip(1..);
            found.extend(lines.filter(|(line, _)| pattern.is_match(line)).map(|(_, number)| (shown.clone(), number)));
        }
        found.sort();
        found.dedup();
        found
    }
}
