//! The files as a run sees them: those on disk, with some texts from memory laid over them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::BuildHasher;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};
use std::time::SystemTime;
use std::{fs, io};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::listing::{Entry, Listing, read_bounded, read_listed};
use super::scope::is_skipped;
use crate::project::without_dots;
use crate::terraform::FileRole;

/// The most bytes that are held between a preview and the read that follows. Past that, files are read twice.
const MAX_PREVIEWED: usize = 32 << 20;

#[derive(Debug, Default)]
pub struct View {
    /// By real path. Neither the file nor its directory need exist.
    texts: RwLock<BTreeMap<PathBuf, String>>,
    /// What was looked at on disk, as it was the first time. Only a view that outlives one run keeps this.
    seen: Option<Mutex<FxHashMap<PathBuf, Seen>>>,
    /// Only a view for one run keeps these, since a file may change between two.
    previewed: Option<Mutex<Previewed>>,
}

#[derive(Debug, Default)]
struct Previewed {
    /// By real path, which has one spelling and is quicker to hash as text.
    files: FxHashMap<OsString, Vec<u8>>,
    size: usize,
}

#[derive(Debug)]
struct Seen {
    stamp: Option<Stamp>,
    /// For a directory: a hash of what tfmod cares about in it, since an editor's scratch files change its stamp too.
    listing: Option<u64>,
}

#[derive(Debug, PartialEq, Eq)]
struct Stamp {
    modified: Option<SystemTime>,
    size: u64,
}

impl View {
    /// A view that can tell when the disk [has changed](Self::is_outdated).
    pub fn watching() -> Self {
        Self { seen: Some(Mutex::default()), ..Self::default() }
    }

    /// A view that need not read a file again after a [preview](Self::preview).
    pub fn for_one_run() -> Self {
        Self { previewed: Some(Mutex::default()), ..Self::default() }
    }

    pub fn lay_over(&self, real_path: PathBuf, text: String) {
        self.texts.write().unwrap_or_else(PoisonError::into_inner).insert(real_path, text);
    }

    /// Lets the disk count again, as it is now.
    pub fn uncover(&self, real_path: &Path) {
        self.texts.write().unwrap_or_else(PoisonError::into_inner).remove(real_path);
        if let Some(mut seen) = self.seen() {
            seen.insert(real_path.to_owned(), Seen { stamp: Stamp::of(real_path), listing: None });
        }
    }

    pub fn text(&self, real_path: &Path) -> Option<String> {
        self.texts().get(real_path).cloned()
    }

    pub fn read(&self, real_path: &Path) -> io::Result<Vec<u8>> {
        self.read_by(real_path, read_bounded)
    }

    fn read_by(&self, real_path: &Path, from_disk: fn(&Path) -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
        if let Some(text) = self.text(real_path) {
            return Ok(text.into_bytes());
        }
        if let Some(mut previewed) = self.previewed()
            && let Some(bytes) = previewed.files.remove(real_path.as_os_str())
        {
            previewed.size -= bytes.len();
            return Ok(bytes);
        }
        self.watch(real_path);
        from_disk(real_path)
    }

    /// Looks at a file that is to be loaded later. One that cannot be read is empty here, and reported then.
    pub fn preview<T>(&self, entry: &Entry, look: impl FnOnce(&[u8]) -> T) -> T {
        let real_path = entry.real_path();
        let Ok(bytes) = self.read_by(real_path, read_listed) else { return look(&[]) };
        let found = look(&bytes);
        if let Some(mut previewed) = self.previewed().filter(|it| it.size + bytes.len() <= MAX_PREVIEWED) {
            previewed.size += bytes.len();
            previewed.files.insert(real_path.into(), bytes);
        }
        found
    }

    /// The path with its links resolved, if there is something at it.
    pub fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path).or_else(|error| {
            let real = real_path(path);
            if self.holds(&real) { Ok(real) } else { Err(error) }
        })
    }

    pub fn is_directory(&self, path: &Path) -> bool {
        path.is_dir() || (!path.exists() && self.resolve(path).is_ok_and(|real| !self.texts().contains_key(&real)))
    }

    pub(super) fn list(&self, directory: &Path) -> io::Result<Listing> {
        let Some(seen) = &self.seen else { return self.listing(directory) };
        let (stamp, listing) = (Stamp::of(directory), self.listing(directory));
        let now = Seen { stamp, listing: Some(summary(&listing)) };
        seen.lock().unwrap_or_else(PoisonError::into_inner).entry(directory.to_owned()).or_insert(now);
        listing
    }

    /// Notes that results depend on a file which is read by other means, or which is not there.
    pub fn watch(&self, path: &Path) {
        if let Some(mut seen) = self.seen() {
            seen.entry(path.to_owned()).or_insert_with(|| Seen { stamp: Stamp::of(path), listing: None });
        }
    }

    /// Whether something that was looked at on disk has changed, and no text hides it.
    pub fn is_outdated(&self) -> bool {
        let Some(mut seen) = self.seen() else { return false };
        for (path, before) in seen.iter_mut() {
            let stamp = Stamp::of(path);
            if stamp == before.stamp || self.texts().contains_key(path) {
                continue;
            }
            if before.listing.is_none_or(|listing| listing != summary(&self.listing(path))) {
                return true;
            }
            before.stamp = stamp;
        }
        false
    }

    /// Forgets what was looked at, before all is read anew.
    pub fn forget(&self) {
        if let Some(mut seen) = self.seen() {
            seen.clear();
        }
    }

    fn listing(&self, directory: &Path) -> io::Result<Listing> {
        let mut listing = match Listing::of(directory) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.holds(directory) => Listing::default(),
            listing => listing?,
        };
        let texts = self.texts();
        for path in below(&texts, directory) {
            let Some(name) = path.strip_prefix(directory).ok().and_then(|rest| rest.iter().next()) else { continue };
            let child = directory.join(name);
            if child != *path {
                if !is_skipped(name) && !listing.directories.contains(&child) {
                    listing.directories.push(child);
                }
            } else if let Some(role) = FileRole::of(&name.to_string_lossy())
                && let Err(at) = listing.files.binary_search_by(|entry| entry.path.as_os_str().cmp(path.as_os_str()))
            {
                listing.files.insert(at, Entry { path: child.into(), target: None, role });
            }
        }
        Ok(listing)
    }

    /// Whether a text lies at or below this path.
    fn holds(&self, real_path: &Path) -> bool {
        below(&self.texts(), real_path).next().is_some()
    }

    fn texts(&self) -> RwLockReadGuard<'_, BTreeMap<PathBuf, String>> {
        self.texts.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn previewed(&self) -> Option<MutexGuard<'_, Previewed>> {
        Some(self.previewed.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn seen(&self) -> Option<MutexGuard<'_, FxHashMap<PathBuf, Seen>>> {
        Some(self.seen.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// An absolute path with links resolved as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = |above: &Path| Some(fs::canonicalize(above).ok()?.join(absolute.strip_prefix(above).ok()?));
    without_dots(absolute.ancestors().find_map(resolved).as_ref().unwrap_or(&absolute))
}

fn below<'a>(texts: &'a BTreeMap<PathBuf, String>, top: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
    let from_top = texts.range::<Path, _>((Bound::Included(top), Bound::Unbounded));
    from_top.map(|(path, _)| path).take_while(move |path| path.starts_with(top))
}

fn summary(listing: &io::Result<Listing>) -> u64 {
    let Ok(listing) = listing else { return 0 };
    let mut directories: Vec<&PathBuf> = listing.directories.iter().collect();
    directories.sort();
    let files: Vec<_> = listing.files.iter().map(|entry| (&entry.path, &entry.target)).collect();
    FxBuildHasher.hash_one((
        files,
        directories,
        listing.has_config,
        listing.has_gitignore,
        listing.has_unfinished_write,
    ))
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { modified: metadata.modified().ok(), size: metadata.len() })
    }
}
