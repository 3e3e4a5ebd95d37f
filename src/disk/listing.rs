//! What one directory holds.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::config;
use super::scope::is_skipped;
use super::write::is_working_file;
use crate::syntax::MAX_FILE_SIZE;
use crate::terraform::FileRole;

#[derive(Default)]
pub struct Listing {
    /// In the order of their names.
    pub files: Vec<Entry>,
    /// Links to directories are left out, so a walk cannot loop or leave the tree.
    pub directories: Vec<PathBuf>,
    /// Named like Terraform files, but dangling links, pipes or the like.
    pub broken: Vec<Entry>,
    pub has_config: bool,
    pub has_gitignore: bool,
    pub is_repository: bool,
    /// Whether it holds the hidden files of a write.
    pub has_unfinished_write: bool,
}

/// A Terraform file in a directory.
#[derive(Clone, Debug)]
pub struct Entry {
    pub path: Box<Path>,
    /// Where it leads, if it is a link.
    pub target: Option<Box<Path>>,
    pub role: FileRole,
}

impl Entry {
    pub fn real_path(&self) -> &Path {
        self.target.as_deref().unwrap_or(&self.path)
    }

    pub fn is_configuration(&self) -> bool {
        self.role == FileRole::Configuration
    }
}

impl Listing {
    pub fn of(directory: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for found in fs::read_dir(directory)? {
            let found = found?;
            let (name, kind) = (&*found.file_name(), found.file_type()?);
            listing.has_config |= name == config::FILE_NAME;
            listing.has_gitignore |= name == ".gitignore";
            listing.is_repository |= name == ".git";
            listing.has_unfinished_write |= is_working_file(name);
            if kind.is_dir() {
                if !is_skipped(name) {
                    listing.directories.push(found.path());
                }
            } else if let Some(role) = FileRole::of(&name.to_string_lossy()) {
                let target = if kind.is_symlink() { fs::canonicalize(found.path()).ok() } else { None };
                let is_file = kind.is_file() || target.as_deref().is_some_and(Path::is_file);
                let entry = Entry { path: found.path().into(), target: target.map(Into::into), role };
                if is_file { &mut listing.files } else { &mut listing.broken }.push(entry);
            }
        }
        listing.files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok(listing)
    }

    pub fn is_module(&self) -> bool {
        self.files.iter().any(Entry::is_configuration)
    }
}

/// Reads a file, but only just past the size that the parser refuses.
pub fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer, so look first.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    read_listed(path)
}

/// As [`read_bounded`], for what a listing has shown to be a regular file.
pub fn read_listed(path: &Path) -> io::Result<Vec<u8>> {
    let (file, limit) = (File::open(path)?, MAX_FILE_SIZE as u64 + 1);
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
