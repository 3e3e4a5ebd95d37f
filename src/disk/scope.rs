//! The paths that the user gave: what lies within them, and how a path is shown.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use super::view::View;
use crate::project::path_between;
use crate::source::Error;

/// Directories that hold other people's code or a tool's own files.
const SKIPPED: [&str; 4] = [".git", ".terraform", ".terragrunt-cache", "node_modules"];

#[derive(Debug)]
pub struct Scope {
    working_directory: PathBuf,
    /// With links resolved.
    pub directories: BTreeSet<PathBuf>,
    /// With links resolved in all but the last part, since a link's own place decides its module.
    pub files: BTreeSet<PathBuf>,
    pub view: Arc<View>,
    shows_absolute: bool,
}

impl Scope {
    /// No paths mean the working directory.
    pub fn new(paths: &[PathBuf], view: Arc<View>) -> Result<Self, Error> {
        let working_directory =
            env::current_dir().and_then(fs::canonicalize).map_err(|error| Error::io(".", "read", &error))?;
        let (mut directories, mut files) = (BTreeSet::new(), BTreeSet::new());
        if paths.is_empty() {
            directories.insert(working_directory.clone());
        }
        for path in paths {
            let (set, real) = match view.is_directory(path) {
                true => (&mut directories, view.resolve(path)),
                false => (&mut files, place_of(path).or_else(|_| view.resolve(path))),
            };
            set.insert(real.map_err(|error| Error::io(path, "read", &error))?);
        }
        let shows_absolute = paths.iter().any(|path| path.is_absolute());
        Ok(Self { working_directory, directories, files, view, shows_absolute })
    }

    /// Whether a path is one of those given or lies below one, outside the directories that are always skipped.
    pub fn contains(&self, path: &Path) -> bool {
        if path.iter().any(|part| part == ".terraform") {
            return false;
        }
        let is_decisive =
            |above: &&Path| self.directories.contains(*above) || above.file_name().is_some_and(is_skipped);
        self.files.contains(path)
            || path.ancestors().find(is_decisive).is_some_and(|top| self.directories.contains(top))
    }

    /// Whether a path lies within those given, or in the working tree of a repository that holds one.
    pub fn is_in_tree(&self, path: &Path) -> bool {
        let is_in_repository = |given: &PathBuf| {
            let top = given.ancestors().find(|above| is_repository(above));
            top.and_then(|top| path.strip_prefix(top).ok()).is_some_and(|rest| rest.iter().all(|part| part != ".git"))
        };
        self.contains(path) || self.directories.iter().chain(&self.files).any(is_in_repository)
    }

    /// Where a diff's paths must start, if not from the working directory: `git apply` refuses `..` in a path.
    ///
    /// That is the top of the repository that holds all the given paths, or else the nearest directory that holds
    /// them and the working directory.
    pub fn diff_base(&self) -> Option<&Path> {
        let given = || self.directories.iter().chain(&self.files);
        let holds_all = |above: &&Path| given().all(|path| path.starts_with(above));
        let nearest = self.working_directory.ancestors().find(holds_all)?;
        if nearest == self.working_directory {
            return None;
        }
        given().next()?.ancestors().filter(holds_all).find(|above| is_repository(above)).or(Some(nearest))
    }

    /// A real path as the user would type it.
    pub fn show(&self, real: &Path) -> PathBuf {
        let from = &self.working_directory;
        if let Ok(below) = real.strip_prefix(from) {
            return if below.as_os_str().is_empty() { ".".into() } else { below.into() };
        }
        let is_on_another_drive = real.components().next() != from.components().next();
        if is_on_another_drive || self.shows_absolute { real.to_owned() } else { path_between(from, real) }
    }
}

pub fn is_skipped(name: &OsStr) -> bool {
    SKIPPED.iter().any(|skipped| name == *skipped)
}

pub fn is_repository(directory: &Path) -> bool {
    directory.join(".git").exists()
}

fn place_of(file: &Path) -> io::Result<PathBuf> {
    fs::symlink_metadata(file)?;
    let parent = file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    Ok(fs::canonicalize(parent)?.join(file.file_name().unwrap_or_default()))
}
