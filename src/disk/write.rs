//! Replaces, creates and removes several files, all or none.
//!
//! Each new text is staged beside its target and synced, and each original gets a second name.
//! Only renames follow, so neither going on nor going back needs room on the disk.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::listing::read_bounded;
use crate::driver::result::{Change, ChangeKind};
use crate::source::{Error, encode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    Stage,
    Rename,
    Restore,
}

pub fn write_together(files: &[Change]) -> Result<(), Error> {
    write_with(files, &mut |_, _| Ok(()))
}

/// `before` is asked ahead of each step, so that tests can make any of them fail.
fn write_with(files: &[Change], before: &mut dyn FnMut(Step, usize) -> io::Result<()>) -> Result<(), Error> {
    let failure = |file: &Change, error| Error::io(&file.path, "write", &error);
    let mut directories = NewDirectories::default();
    let mut staged = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let result = before(Step::Stage, index).and_then(|()| stage(file, &mut directories));
        staged.push(result.map_err(|error| failure(file, error))?);
    }
    let mut originals = Vec::new();
    for (index, (file, Staged { new, old })) in files.iter().zip(staged).enumerate() {
        if let Err(error) = before(Step::Rename, index).and_then(|()| put_in_place(file, new)) {
            return Err(roll_back(files, originals, failure(file, error), before));
        }
        originals.push(old);
    }
    directories.0.clear();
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
    /// `None` for a file that is removed.
    new: Option<TempPath>,
    /// `None` for a file that is created.
    old: Option<TempPath>,
}

/// Directories made for new files, outermost first. They are removed again when this is dropped.
#[derive(Default)]
struct NewDirectories(Vec<PathBuf>);

impl Drop for NewDirectories {
    fn drop(&mut self) {
        for directory in self.0.iter().rev() {
            _ = fs::remove_dir(directory);
        }
    }
}

fn stage(file: &Change, directories: &mut NewDirectories) -> io::Result<Staged> {
    let directory = file.real_path.parent().unwrap_or(Path::new("."));
    // Hidden, and without a Terraform ending, so that no engine reads what a crash leaves.
    let prefix = format!(".tfmod-{:.48}-", file.real_path.file_name().unwrap_or_default().to_string_lossy());
    if file.kind == ChangeKind::Created {
        let missing: Vec<&Path> = directory.ancestors().take_while(|above| !above.exists()).collect();
        for directory in missing.into_iter().rev() {
            fs::create_dir(directory)?;
            directories.0.push(directory.to_owned());
        }
        // A plain new file, since a temporary one could be read by its owner alone.
        let mut new =
            Builder::new().prefix(&prefix).suffix(".new").make_in(directory, |name| File::create_new(name))?;
        new.as_file_mut().write_all(&encode(&file.new))?;
        new.as_file().sync_all()?;
        return Ok(Staged { new: Some(new.into_temp_path()), old: None });
    }
    let metadata = fs::symlink_metadata(&file.real_path)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    require_unchanged(file)?;
    // A rename needs no right to the file itself, so ask for that right first.
    File::options().write(true).open(&file.real_path)?;
    let copy = |suffix: &str, text: &str| {
        let mut copy = Builder::new().prefix(&prefix).suffix(suffix).tempfile_in(directory)?;
        copy.as_file_mut().write_all(&encode(text))?;
        keep_owner(copy.as_file(), &metadata);
        copy.as_file().set_permissions(metadata.permissions())?;
        copy.as_file().sync_all()?;
        io::Result::Ok(copy.into_temp_path())
    };
    let linked =
        Builder::new().prefix(&prefix).suffix(".old").make_in(directory, |name| fs::hard_link(&file.real_path, name));
    let old = linked.map(|link| link.into_temp_path()).or_else(|_| copy(".old", &file.old))?;
    let new = if file.kind == ChangeKind::Removed { None } else { Some(copy(".new", &file.new)?) };
    Ok(Staged { new, old: Some(old) })
}

fn put_in_place(file: &Change, new: Option<TempPath>) -> io::Result<()> {
    if file.kind != ChangeKind::Created {
        // Syncing takes long enough for an editor to save, so the text is compared again at the last moment.
        require_unchanged(file)?;
    }
    let Some(new) = new else { return fs::remove_file(&file.real_path) };
    match file.kind {
        ChangeKind::Created => new.persist_noclobber(&file.real_path),
        ChangeKind::Edited | ChangeKind::Removed => new.persist(&file.real_path),
    }
    .map_err(|failed| failed.error)
}

fn require_unchanged(file: &Change) -> io::Result<()> {
    let is_same = !file.real_path.is_symlink() && read_bounded(&file.real_path)? == *encode(&file.old);
    if is_same { Ok(()) } else { Err(io::Error::other("the file has changed since it was read")) }
}

fn roll_back(
    files: &[Change],
    originals: Vec<Option<TempPath>>,
    cause: Error,
    before: &mut dyn FnMut(Step, usize) -> io::Result<()>,
) -> Error {
    let mut message = cause.message().to_owned();
    for (index, (file, original)) in files.iter().zip(originals).enumerate() {
        let (path, allowed) = (file.path.display(), before(Step::Restore, index));
        let Some(mut original) = original else {
            if allowed.and_then(|()| fs::remove_file(&file.real_path)).is_err() {
                message += &format!("; {path} is new, and could not be removed again");
            }
            continue;
        };
        original.disable_cleanup(true);
        if allowed.and_then(|()| fs::rename(&original, &file.real_path)).is_err() {
            message += &format!("; {path} could not be restored, and its old text is in {}", original.display());
        }
    }
    Error::at(cause.path().unwrap_or(Path::new(".")), message)
}

/// Only a privileged user may give a file away, but anyone may keep a group they are in.
#[cfg(unix)]
fn keep_owner(file: &File, like: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(like.uid()), Some(like.gid())).or_else(|_| fchown(file, None, Some(like.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 3] = ["a.tf", "b.tf", "c.tf"];

    /// Writes three files, and returns the outcome with the text of every file then in the directory.
    fn attempt(mut before: impl FnMut(Step, usize, &Path) -> io::Result<()>) -> (Result<(), Error>, Vec<String>) {
        let directory = tempfile::tempdir().unwrap();
        let paths = NAMES.map(|name| directory.path().join(name));
        paths.iter().for_each(|path| fs::write(path, "old").unwrap());
        let replacement = |index: usize| Change {
            path: NAMES[index].into(),
            real_path: paths[index].clone(),
            kind: ChangeKind::Edited,
            old: "old".into(),
            new: "new".into(),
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
    fn files_are_created_and_removed_all_or_none() {
        for is_failing in [false, true] {
            let directory = tempfile::tempdir().unwrap();
            let change = |path: &str, kind| {
                let real_path = directory.path().join(path);
                Change { path: path.into(), real_path, kind, old: "old".into(), new: "new".into() }
            };
            let changes = [
                change("a/b/new.tf", ChangeKind::Created),
                change("gone.tf", ChangeKind::Removed),
                change("kept.tf", ChangeKind::Edited),
            ];
            changes[1..].iter().for_each(|change| fs::write(&change.real_path, "old").unwrap());
            let outcome = write_with(&changes, &mut |step, index| match (step, index) {
                (Step::Rename, 2) if is_failing => Err(io::Error::other("full")),
                _ => Ok(()),
            });
            let entries = walkdir::WalkDir::new(directory.path()).min_depth(1).sort_by_file_name().into_iter();
            let names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().to_owned()).collect();
            assert_eq!(outcome.is_err(), is_failing);
            assert_eq!(names, if is_failing { &["gone.tf", "kept.tf"][..] } else { &["a", "b", "new.tf", "kept.tf"] });
        }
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
