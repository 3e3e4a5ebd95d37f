//! Replaces several files, all or none.
//!
//! Each new text is staged beside its target and synced, and each original gets a second name.
//! Only renames follow, so neither going on nor going back needs room on the disk.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, TempPath};

use super::listing::read_bounded;
use crate::source::{Error, encode};

pub struct Replacement<'a> {
    /// As shown to the user.
    pub path: &'a Path,
    /// With links resolved, so that a link stays a link.
    pub real_path: &'a Path,
    pub old: &'a str,
    pub new: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    Stage,
    Rename,
    Restore,
}

pub fn write_together(files: &[Replacement<'_>]) -> Result<(), Error> {
    write_with(files, &mut |_, _| Ok(()))
}

/// `before` is asked ahead of each step, so that tests can make any of them fail.
fn write_with(files: &[Replacement<'_>], before: &mut dyn FnMut(Step, usize) -> io::Result<()>) -> Result<(), Error> {
    let failure = |file: &Replacement<'_>, error| Error::io(file.path, "write", &error);
    let mut staged = Vec::new();
    for (index, file) in files.iter().enumerate() {
        staged.push(before(Step::Stage, index).and_then(|()| stage(file)).map_err(|error| failure(file, error))?);
    }
    let mut originals = Vec::new();
    for (index, (file, Staged { new, old })) in files.iter().zip(staged).enumerate() {
        // Syncing takes long enough for an editor to save, so the text is compared again at the last moment.
        let renamed = before(Step::Rename, index)
            .and_then(|()| require_unchanged(file))
            .and_then(|()| new.persist(file.real_path).map_err(|failed| failed.error));
        if let Err(error) = renamed {
            return Err(roll_back(files, originals, failure(file, error), before));
        }
        originals.push(old);
    }
    let mut directories: Vec<&Path> = files.iter().filter_map(|file| file.real_path.parent()).collect();
    directories.dedup();
    for directory in directories {
        // Not every system can sync a directory, and the files are whole either way.
        _ = File::open(directory).and_then(|directory| directory.sync_all());
    }
    Ok(())
}

/// Both are deleted when dropped.
struct Staged {
    new: TempPath,
    old: TempPath,
}

fn stage(file: &Replacement<'_>) -> io::Result<Staged> {
    let metadata = fs::symlink_metadata(file.real_path)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    require_unchanged(file)?;
    // A rename needs no right to the file itself, so ask for that right first.
    File::options().write(true).open(file.real_path)?;
    let directory = file.real_path.parent().unwrap_or(Path::new("."));
    // Hidden, and without a Terraform ending, so that no engine reads what a crash leaves.
    let prefix = format!(".tfmod-{:.48}-", file.real_path.file_name().unwrap_or_default().to_string_lossy());
    let copy = |suffix: &str, text: &str| {
        let mut copy = Builder::new().prefix(&prefix).suffix(suffix).tempfile_in(directory)?;
        copy.as_file_mut().write_all(&encode(text))?;
        keep_owner(copy.as_file(), &metadata);
        copy.as_file().set_permissions(metadata.permissions())?;
        copy.as_file().sync_all()?;
        io::Result::Ok(copy.into_temp_path())
    };
    let linked =
        Builder::new().prefix(&prefix).suffix(".old").make_in(directory, |name| fs::hard_link(file.real_path, name));
    let old = linked.map(|link| link.into_temp_path()).or_else(|_| copy(".old", file.old))?;
    Ok(Staged { new: copy(".new", file.new)?, old })
}

fn require_unchanged(file: &Replacement<'_>) -> io::Result<()> {
    let is_same = !file.real_path.is_symlink() && read_bounded(file.real_path)? == *encode(file.old);
    if is_same { Ok(()) } else { Err(io::Error::other("the file has changed since it was read")) }
}

/// Only a privileged user may give a file away, but anyone may keep a group they are in.
#[cfg(unix)]
fn keep_owner(file: &File, like: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(like.uid()), Some(like.gid())).or_else(|_| fchown(file, None, Some(like.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}

fn roll_back(
    files: &[Replacement<'_>],
    originals: Vec<TempPath>,
    cause: Error,
    before: &mut dyn FnMut(Step, usize) -> io::Result<()>,
) -> Error {
    let mut message = cause.message().to_owned();
    for (index, (file, mut original)) in files.iter().zip(originals).enumerate() {
        original.disable_cleanup(true);
        if before(Step::Restore, index).and_then(|()| fs::rename(&original, file.real_path)).is_err() {
            message += &format!(
                "; {} could not be restored, and its old text is in {}",
                file.path.display(),
                original.display()
            );
        }
    }
    Error::at(cause.path().unwrap_or(Path::new(".")), message)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 3] = ["a.tf", "b.tf", "c.tf"];

    /// Writes three files, and returns the outcome with the text of every file then in the directory.
    fn attempt(mut before: impl FnMut(Step, usize, &Path) -> io::Result<()>) -> (Result<(), Error>, Vec<String>) {
        let directory = tempfile::tempdir().unwrap();
        let paths = NAMES.map(|name| directory.path().join(name));
        paths.iter().for_each(|path| fs::write(path, "old").unwrap());
        let replacement = |index: usize| Replacement {
            path: Path::new(NAMES[index]),
            real_path: &paths[index],
            old: "old",
            new: "new",
        };
        let outcome = write_with(&[0, 1, 2].map(replacement), &mut |step, index| before(step, index, &paths[index]));
        let mut left: Vec<_> = fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path()).collect();
        left.sort();
        (outcome, left.iter().map(|path| fs::read_to_string(path).unwrap()).collect())
    }

    fn fail_if(condition: bool) -> io::Result<()> {
        if condition { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    #[test]
    fn success_leaves_only_the_new_files() {
        assert_eq!(attempt(|_, _, _| Ok(())), (Ok(()), vec!["new".to_owned(); 3]));
    }

    #[test]
    fn a_failure_at_any_step_leaves_only_the_old_files() {
        for failing in [Step::Stage, Step::Rename] {
            for (position, name) in NAMES.iter().enumerate() {
                let (outcome, texts) = attempt(|step, index, _| fail_if((step, index) == (failing, position)));
                assert_eq!(outcome.unwrap_err().path(), Some(Path::new(name)));
                assert_eq!(texts, ["old"; 3], "{failing:?} {name}");
            }
        }
    }

    #[test]
    fn a_file_saved_at_the_last_moment_is_kept() {
        let (outcome, texts) = attempt(|step, index, path| match (step, index) {
            (Step::Rename, 2) => fs::write(path, "theirs"),
            _ => Ok(()),
        });
        assert!(outcome.unwrap_err().message().contains("changed since it was read"));
        assert_eq!(texts, ["old", "old", "theirs"]);
    }

    #[test]
    fn an_original_that_cannot_be_restored_is_kept_and_named() {
        let (outcome, texts) =
            attempt(|step, index, _| fail_if(step == Step::Restore || (step, index) == (Step::Rename, 1)));
        assert!(outcome.unwrap_err().message().contains(".tfmod-a.tf-"));
        assert_eq!(texts, ["old", "new", "old", "old"]);
    }
}
