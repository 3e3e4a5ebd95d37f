//! A private copy of some directories, in which the engine may write what it likes.
//!
//! Each directory keeps its whole path below the copy's top, and what lies beside it on the way
//! there is linked, so that `../` in a `source` or a `file()` leads where it did.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::driver::result::{Change, ChangeKind};
use crate::source::encode;
use crate::terraform::LockFile;

pub const DATA_DIRECTORY: &str = ".terraform";
/// Too large to copy, and not written by a plan.
const LINKED: [&str; 4] = [".git", ".terragrunt-cache", "node_modules", DATA_DIRECTORY];
const PROVIDERS: [&str; 2] = ["providers", "plugins"];

pub struct Scratch {
    /// With links resolved.
    top: PathBuf,
    _directory: TempDir,
}

impl Scratch {
    /// Copies `trees`, and gives each of `roots` its own data directory. All paths have their links resolved.
    pub fn new<'a>(trees: impl Iterator<Item = &'a Path>, roots: impl Iterator<Item = &'a Path>) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        // The copy may hold state, and a plan holds every secret. Windows has a temporary directory for each user.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let directory = builder.prefix("tfmod-verify-").tempdir()?;
        let scratch = Self { top: directory.path().canonicalize()?, _directory: directory };
        let trees: BTreeSet<&Path> = trees.collect();
        let outermost: Vec<&Path> =
            trees.iter().copied().filter(|tree| !tree.ancestors().skip(1).any(|above| trees.contains(above))).collect();
        outermost.iter().try_for_each(|tree| scratch.copy(tree, &scratch.path_of(tree), &LINKED))?;
        let above: BTreeSet<&Path> = outermost.iter().flat_map(|tree| tree.ancestors().skip(1)).collect();
        for entry in above.into_iter().filter_map(|directory| fs::read_dir(directory).ok()).flatten().flatten() {
            let place = scratch.path_of(&entry.path());
            if fs::symlink_metadata(&place).is_err() {
                link(&entry.path(), &place)?;
            }
        }
        roots.into_iter().try_for_each(|root| scratch.copy_data_directory(root))?;
        Ok(scratch)
    }

    pub fn path_of(&self, real: &Path) -> PathBuf {
        self.top.join(real.components().filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>())
    }

    /// Where a plan is saved, to go with the rest of the copy.
    pub fn plan_file(&self) -> PathBuf {
        self.top.join(".tfmod-verify.tfplan")
    }

    pub fn make(&self, Change { real_path, kind, new, .. }: &Change) -> io::Result<()> {
        match kind {
            ChangeKind::Edited => self.overwrite(real_path, new),
            ChangeKind::Removed => fs::remove_file(self.own(real_path)?),
            ChangeKind::Created => self.create(real_path, new),
        }
    }

    pub fn create(&self, real: &Path, text: &str) -> io::Result<()> {
        // The nearest directory that exists must be a copy, or the file would land in the original.
        self.own(real.ancestors().find(|above| above.is_dir()).unwrap_or(real))?;
        let copy = self.path_of(real);
        fs::create_dir_all(copy.parent().unwrap_or(&self.top))?;
        fs::write(copy, encode(text))
    }

    pub fn overwrite(&self, real: &Path, text: &str) -> io::Result<()> {
        let copy = self.own(real)?;
        // The copy has the original's permissions, which may forbid writing.
        fs::remove_file(&copy)?;
        fs::write(copy, encode(text))
    }

    /// Frees one provider of its locked version, and cuts the links through which `init` would write to the original.
    pub fn unlock_provider(&self, root: &Path, provider: &str) -> io::Result<()> {
        let copy = self.own(root)?;
        for link in PROVIDERS.map(|name| copy.join(DATA_DIRECTORY).join(name)).iter().filter(|path| path.is_symlink()) {
            unlink(link)?;
        }
        let lock_file = copy.join(LockFile::NAME);
        let Ok(text) = fs::read_to_string(&lock_file) else { return Ok(()) };
        fs::remove_file(&lock_file)?;
        fs::write(lock_file, without_provider(&text, provider))
    }

    /// The copy of a path, unless that is only a link to the original.
    fn own(&self, real: &Path) -> io::Result<PathBuf> {
        let copy = self.path_of(real).canonicalize()?;
        if copy.starts_with(&self.top) {
            Ok(copy)
        } else {
            Err(io::Error::other(format!("{} lies in a directory that is not copied", real.display())))
        }
    }

    fn copy_data_directory(&self, root: &Path) -> io::Result<()> {
        let copy = self.own(root)?.join(DATA_DIRECTORY);
        if copy.is_symlink() {
            unlink(&copy)?;
        }
        let original = data_directory(root);
        if original.is_dir() { self.copy(&original, &copy, &PROVIDERS) } else { Ok(()) }
    }

    /// Directories with a name in `linked` are linked instead.
    fn copy(&self, from: &Path, to: &Path, linked: &[&str]) -> io::Result<()> {
        fs::create_dir_all(to)?;
        let mut walk = WalkDir::new(from).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            // If the engine needs what cannot be read, it says so for the old code and the new alike.
            let Ok(entry) = entry else { continue };
            let (path, kind) = (entry.path(), entry.file_type());
            let copy = to.join(path.strip_prefix(from).unwrap_or(path));
            if kind.is_dir() && (path == self.top || linked.iter().any(|name| entry.file_name() == *name)) {
                walk.skip_current_dir();
                link(path, &copy)?;
            } else if kind.is_dir() {
                fs::create_dir(copy)?;
            } else if kind.is_symlink() {
                path.canonicalize().map_or(Ok(()), |target| link(&self.path_of(&target), &copy))?;
            } else if kind.is_file() && fs::File::open(path).is_ok() {
                fs::copy(path, copy)?;
            }
        }
        Ok(())
    }
}

/// Where the user's own runs keep what `init` installs. To the engine, an empty `TF_DATA_DIR` is not set.
pub fn data_directory(root: &Path) -> PathBuf {
    root.join(env::var_os("TF_DATA_DIR").filter(|path| !path.is_empty()).unwrap_or(DATA_DIRECTORY.into()))
}

fn without_provider(lock_file: &str, provider: &str) -> String {
    let (mut kept, mut is_within) = (String::new(), false);
    for line in lock_file.split_inclusive('\n') {
        if line.starts_with("provider ") && line.contains(&format!("/{provider}\"")) {
            is_within = true;
        } else if is_within {
            is_within = !line.starts_with('}');
        } else {
            kept += line;
        }
    }
    kept
}

/// Windows removes a link to a directory as it does a directory.
fn unlink(link: &Path) -> io::Result<()> {
    fs::remove_file(link).or_else(|_| fs::remove_dir(link))
}

#[cfg(unix)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

#[cfg(windows)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() { symlink_dir(target, place) } else { symlink_file(target, place) }
}
