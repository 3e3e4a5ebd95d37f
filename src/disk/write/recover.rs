//! Makes a tree whole again after a run that was killed while it wrote.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::journal::{Journal, is_journal, is_working_file};
use crate::disk::scope::{Scope, is_skipped};
use crate::disk::view::real_path;
use crate::source::Error;

/// Paths are as shown to the user.
#[derive(Default)]
pub struct Recovery {
    /// How many unfinished writes were undone or tidied up.
    pub writes: usize,
    pub restored: Vec<PathBuf>,
    pub errors: Vec<Error>,
}

/// What any other command says of a directory that holds a write's hidden files.
pub fn unfinished_write(directory: &Path, scope: &Scope) -> Error {
    let message = "a run of tfmod did not finish writing here, so a change may be half made; `tfmod recover` undoes it";
    Error::at(scope.show(directory), message)
}

pub fn recover(directories: &[PathBuf]) -> Result<Recovery, Error> {
    let scope = Scope::new(directories, Arc::default())?;
    if let Some(file) = scope.files.iter().next() {
        return Err(Error::at(scope.show(file), "it is not a directory"));
    }
    let mut recovery = Recovery::default();
    let (journals, others): (Vec<_>, Vec<_>) = working_files(&scope).into_iter().partition(|path| is_journal(path));
    for path in &journals {
        match close(path, &scope) {
            Ok(restored) => {
                recovery.writes += 1;
                recovery.restored.extend(restored.iter().map(|file| scope.show(file)));
            }
            Err(error) => recovery.errors.push(Error::at(scope.show(error.path().unwrap_or(path)), error.message())),
        }
    }
    if recovery.errors.is_empty() {
        let message = "no journal in these directories tells of it; run this from higher up, or compare the files with \
                       version control and delete it";
        let unexplained = others.iter().filter(|path| path.exists());
        recovery.errors.extend(unexplained.map(|path| Error::at(scope.show(path), message)));
    }
    Ok(recovery)
}

fn working_files(scope: &Scope) -> Vec<PathBuf> {
    let walks = scope.directories.iter().map(|top| WalkDir::new(top).into_iter());
    let entries =
        walks.flat_map(|walk| walk.filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry.file_name())));
    let is_ours = |entry: &walkdir::DirEntry| entry.file_type().is_file() && is_working_file(entry.file_name());
    let mut paths: Vec<PathBuf> = entries.flatten().filter(is_ours).map(walkdir::DirEntry::into_path).collect();
    paths.sort();
    paths.dedup();
    paths
}

fn close(path: &Path, scope: &Scope) -> Result<Vec<PathBuf>, Error> {
    let journal = Journal::open(path).map_err(|error| Error::io(path, "read", &error))?;
    let is_outside = |path: &PathBuf| !scope.contains(&real_path(path));
    let outside = journal.places().map(|places| places.target).chain(journal.new_directories()).find(is_outside);
    match outside {
        Some(outside) => Err(Error::at(outside, "the unfinished write reaches here too, so run this from higher up")),
        None => journal.close(),
    }
}
