//! Finds and reads the files that hold a user's rules.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use walkdir::{DirEntry, WalkDir};

use super::listing::read_bounded;
use crate::source::{Error, Source, decode};
use crate::terraform::FileRole;

pub struct RuleFile {
    /// With links resolved, so that a file named twice is loaded once.
    pub real_path: PathBuf,
    pub source: Source,
}

/// The file at `path`, or every `.hcl` file below that directory, in the order of their names.
pub fn rule_files(path: &Path) -> Result<Vec<RuleFile>, Error> {
    let below = env::current_dir().and_then(fs::canonicalize).ok().and_then(|here| path.strip_prefix(here).ok());
    let path = below.filter(|below| !below.as_os_str().is_empty()).unwrap_or(path);
    if !path.is_dir() {
        return Ok(vec![read(path)?]);
    }
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|error| Error::io(path, "read", &io::Error::from(error)))?;
        let name = entry.file_name().to_string_lossy();
        if name.ends_with(".hcl") && FileRole::of(&name).is_none() && !entry.file_type().is_dir() {
            files.push(read(entry.path())?);
        }
    }
    if files.is_empty() { Err(Error::at(path, "the directory holds no rule files (*.hcl)")) } else { Ok(files) }
}

fn read(path: &Path) -> Result<RuleFile, Error> {
    let failed = |error| Error::io(path, "read", &error);
    let source = Source::new(path, decode(read_bounded(path).map_err(failed)?));
    Ok(RuleFile { real_path: fs::canonicalize(path).map_err(failed)?, source })
}
