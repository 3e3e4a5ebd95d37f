//! The record of a write under way, from which it can be undone, also by a later run.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::disk::listing::read_bounded;
use crate::driver::result::{Change, ChangeKind};
use crate::project::{path_between, without_dots};
use crate::source::{Error, encode};

const VERSION: u32 = 1;
/// Hidden, and with no Terraform ending after it, so that no engine reads what a crash leaves.
const PREFIX: &str = ".tfmod-";
const OPEN: &str = "journal";
/// The journal's ending once every file is in place.
const DONE: &str = "done";

/// Whether a file is one of those that a write makes for a while.
pub fn is_working_file(name: &OsStr) -> bool {
    let is_ours = |ending: &OsStr| [OPEN, DONE, "new", "old"].iter().any(|ours| ending == *ours);
    name.as_encoded_bytes().starts_with(PREFIX.as_bytes()) && Path::new(name).extension().is_some_and(is_ours)
}

pub fn is_journal(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == OPEN || ending == DONE)
}

pub struct Journal {
    path: PathBuf,
    record: Record,
    /// Held locked, which tells a write under way from one that was killed.
    _file: File,
}

/// As it is stored. Paths start from the journal's directory.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    version: u32,
    /// Those that the write makes, outermost first.
    directories: Vec<OsString>,
    files: Vec<Replacement>,
}

#[derive(Serialize, Deserialize)]
struct Replacement {
    path: OsString,
    /// `None` for a file that is created.
    old: Option<Hash>,
    /// `None` for a file that is removed.
    new: Option<Hash>,
}

type Hash = [u8; 32];

/// A file to write, and the hidden ones beside it.
pub struct Places {
    pub target: PathBuf,
    /// The new text, until it is renamed to the target. It is made before `old`.
    pub new: PathBuf,
    pub old: PathBuf,
}

impl Journal {
    /// It lies beside the first of the files, or above it where that directory is new.
    pub fn begin(first: &Path, changes: &[Change]) -> io::Result<Self> {
        let home = first.ancestors().skip(1).find(|above| above.exists()).unwrap_or(Path::new("."));
        let created = changes.iter().filter(|change| change.kind == ChangeKind::Created);
        let above = created.flat_map(|change| change.real_path.ancestors().skip(1));
        let missing: BTreeSet<&Path> = above.filter(|directory| !directory.exists()).collect();
        let replacement = |change: &Change| Replacement {
            path: path_between(home, &change.real_path).into(),
            old: (change.kind != ChangeKind::Created).then(|| hash(&encode(&change.old))),
            new: (change.kind != ChangeKind::Removed).then(|| hash(&encode(&change.new))),
        };
        let record = Record {
            version: VERSION,
            directories: missing.into_iter().map(|directory| path_between(home, directory).into()).collect(),
            files: changes.iter().map(replacement).collect(),
        };

        let mut file = tempfile::Builder::new().prefix(PREFIX).suffix(&format!(".{OPEN}")).tempfile_in(home)?;
        // Not every file system has locks, and the write needs none.
        _ = file.as_file().try_lock();
        file.write_all(&serde_json::to_vec(&record)?)?;
        file.as_file().sync_all()?;
        let (file, path) = file.keep()?;
        Ok(Self { path, record, _file: file })
    }

    /// One that an earlier run has left.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(io::Error::other("another run of tfmod is writing here"));
        }
        let record = match serde_json::from_reader::<_, Record>(io::BufReader::new(&file)) {
            Ok(record) if record.version == VERSION => record,
            // Nothing else is written until the journal is whole.
            Err(error) if error.is_eof() => Record::default(),
            _ => return Err(io::Error::other("it is damaged, or from a later release of tfmod")),
        };
        Ok(Self { path: path.to_owned(), record, _file: file })
    }

    /// In the order of the changes.
    pub fn places(&self) -> impl Iterator<Item = Places> {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        self.record.files.iter().enumerate().map(move |(position, file)| {
            let target = self.resolve(&file.path);
            let name = target.file_name().unwrap_or_default().to_string_lossy();
            let hidden = |ending: &str| target.with_file_name(format!("{stem}-{position}-{name:.48}.{ending}"));
            Places { new: hidden("new"), old: hidden("old"), target }
        })
    }

    pub fn new_directories(&self) -> impl DoubleEndedIterator<Item = PathBuf> {
        self.record.directories.iter().map(|directory| self.resolve(directory))
    }

    /// Notes that every file is in place, so that nothing is undone any more.
    pub fn commit(&mut self) -> io::Result<()> {
        let done = self.path.with_extension(DONE);
        fs::rename(&self.path, &done)?;
        self.path = done;
        Ok(())
    }

    /// Undoes the write unless it is committed, and removes its hidden files. Gives the files that were put back.
    ///
    /// After a failure the journal stays, and this can be tried again.
    pub fn close(self) -> Result<Vec<PathBuf>, Error> {
        let is_committed = self.path.extension().is_some_and(|ending| ending == DONE);
        let restored = if is_committed { Vec::new() } else { self.undo()? };
        for places in self.places() {
            remove(&places.old)?;
            remove(&places.new)?;
        }
        if !is_committed {
            // One that holds other files by now stays.
            self.new_directories().rev().for_each(|directory| _ = fs::remove_dir(directory));
        }
        remove(&self.path)?;
        Ok(restored)
    }

    fn undo(&self) -> Result<Vec<PathBuf>, Error> {
        let mut replaced = Vec::new();
        for (file, places) in self.record.files.iter().zip(self.places()) {
            let now = match read_bounded(&places.target) {
                Ok(bytes) => Some(hash(&bytes)),
                Err(_) if !places.target.exists() => None,
                Err(error) => return Err(Error::io(&places.target, "read", &error)),
            };
            let is_staged = file.old.is_none() || places.old.exists();
            if now == file.old || !is_staged || places.new.exists() {
                continue;
            }
            if now == file.new {
                replaced.push((file, places));
            } else if file.new.is_some() {
                let way = match file.old {
                    Some(_) => format!("its old text is in {}", places.old.display()),
                    None => "it did not exist before".to_owned(),
                };
                return Err(Error::at(places.target, format!("it has been edited since tfmod wrote it; {way}")));
            }
        }
        for (file, Places { target, old, .. }) in &replaced {
            let outcome = if file.old.is_some() { fs::rename(old, target) } else { fs::remove_file(target) };
            outcome.map_err(|error| Error::io(target, "restore", &error))?;
        }
        Ok(replaced.into_iter().map(|(_, places)| places.target).collect())
    }

    fn resolve(&self, stored: &OsStr) -> PathBuf {
        without_dots(&self.path.parent().unwrap_or(Path::new(".")).join(stored))
    }
}

fn hash(bytes: &[u8]) -> Hash {
    Sha256::digest(bytes).into()
}

/// It need not be there.
fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if path.exists() => Err(Error::io(path, "remove", &error)),
        _ => Ok(()),
    }
}
