//! The files around a project: those that `file()` and its kin read, and modules that a changed `source` leads to.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use rustc_hash::FxHashMap;

use super::ignored::Ignored;
use super::listing::Entry;
use super::scope::{Scope, is_repository};
use super::walk::Directory;
use crate::project::{FileContent, FileTree};
use crate::source::decode;

const MAX_DATA_FILE_SIZE: u64 = 4 << 20;

/// Reads within the given paths, and the directories of one unit's modules and Terragrunt files, and nowhere else.
pub struct TreeFiles {
    scope: Arc<Scope>,
    modules: Vec<PathBuf>,
    /// Also keeps the answers steady from one evaluation to the next.
    cache: Mutex<FxHashMap<PathBuf, FileContent>>,
    /// By directory.
    generated: Mutex<FxHashMap<PathBuf, bool>>,
}

impl TreeFiles {
    pub fn new(scope: Arc<Scope>, modules: Vec<PathBuf>) -> Self {
        Self { scope, modules, cache: Mutex::default(), generated: Mutex::default() }
    }

    fn is_inside(&self, real: &Path) -> bool {
        let is_in_module = || self.modules.iter().any(|module| real.starts_with(module));
        !real.iter().any(|part| part == ".git") && (self.scope.contains(real) || is_in_module())
    }

    fn fetch(&self, path: &Path) -> FileContent {
        self.scope.view.watch(path);
        match self.scope.view.resolve(path) {
            Ok(real) if self.is_inside(&real) => {
                if let Some(text) = self.scope.view.text(&real) {
                    return FileContent::Text(text.into());
                }
                let is_small = fs::metadata(&real).is_ok_and(|file| file.is_file() && file.len() <= MAX_DATA_FILE_SIZE);
                if !is_small {
                    return FileContent::Unknown;
                }
                match fs::read(real).map(String::from_utf8) {
                    Ok(Ok(text)) => FileContent::Text(text.into()),
                    Ok(Err(error)) if !error.as_bytes().contains(&0) => FileContent::NotUtf8,
                    Ok(Err(_)) | Err(_) => FileContent::Unknown,
                }
            }
            // The engine expands `~` to a home directory, which is no part of the tree.
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.iter().any(|part| part == "~") => {
                let nearest = path.ancestors().find(|above| fs::symlink_metadata(above).is_ok());
                let is_inside =
                    nearest.and_then(|above| fs::canonicalize(above).ok()).is_some_and(|real| self.is_inside(&real));
                if is_inside { FileContent::Absent } else { FileContent::Unknown }
            }
            _ => FileContent::Unknown,
        }
    }
}

impl FileTree for TreeFiles {
    fn read(&self, path: &Path) -> FileContent {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        cache.entry(path.to_owned()).or_insert_with(|| self.fetch(path)).clone()
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.scope.view.resolve(path).ok()
    }

    fn is_repository(&self, directory: &Path) -> bool {
        is_repository(directory)
    }

    fn is_surely_absent(&self, path: &Path) -> bool {
        let mut existing = path.ancestors().filter(|above| fs::symlink_metadata(above).is_ok());
        let Some(nearest) = existing.next().filter(|nearest| *nearest != path && self.scope.contains(nearest)) else {
            return false;
        };
        // A submodule that is not checked out is an empty directory, and what a script fetches is ignored by git.
        let is_empty = fs::read_dir(nearest).is_ok_and(|mut entries| entries.next().is_none());
        let ignored = Ignored::above(nearest).within(nearest, is_repository(nearest), true);
        let is_for_downloads = |above: &Path| {
            above
                .file_name()
                .and_then(|name| name.to_str())
                .is_some_and(|name| name == "vendor" || name.starts_with('.'))
        };
        let is_fetched = path
            .ancestors()
            .take_while(|above| *above != nearest)
            .any(|above| ignored.matches(above) || is_for_downloads(above));
        let has_submodules = nearest.ancestors().any(|above| above.join(".gitmodules").is_file());
        !is_empty && !is_fetched && !has_submodules
    }

    fn generates_into(&self, directory: &Path) -> bool {
        let mut known = self.generated.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(directory.to_owned()).or_insert_with(|| super::generators::generates_into(directory, &self.scope))
    }

    /// Nothing unless every file can be read, since a module with one missing would mislead.
    fn configuration_in(&self, directory: &Path) -> Vec<(String, String)> {
        let Some(module) = Directory::for_context(directory, &self.scope.view) else { return Vec::new() };
        let read = |entry: &Entry| {
            Some((entry.path.file_name()?.to_str()?.to_owned(), decode(self.scope.view.read(entry.real_path()).ok()?)))
        };
        module
            .files
            .iter()
            .filter(|entry| entry.is_configuration())
            .map(read)
            .collect::<Option<_>>()
            .unwrap_or_default()
    }
}
