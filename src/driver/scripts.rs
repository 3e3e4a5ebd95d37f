//! The scripts that applied fixes leave for the user to run.

use super::result::{Change, ChangeKind};
use crate::edit::Script;

/// One new file for each path, with the lines of all fixes in the order in which they were applied.
pub fn files(scripts: &[Script]) -> Vec<Change> {
    let mut files: Vec<Change> = Vec::new();
    for Script { file, lines } in scripts {
        match files.iter_mut().find(|known| known.real_path == file.real_path) {
            Some(known) => known.new += lines,
            None => files.push(Change {
                path: file.path.clone(),
                real_path: file.real_path.clone(),
                kind: ChangeKind::Created,
                old: String::new(),
                new: format!("{}{lines}", file.text),
            }),
        }
    }
    files
}
