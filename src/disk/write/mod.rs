//! Replaces, creates and removes several files, all or none.
//!
//! A journal names the files first. Then each new text is staged beside its target and synced, and each original gets a
//! second name. Only renames follow, so neither going on nor going back needs room on the disk.

mod journal;
mod recover;
mod signals;
#[cfg(test)]
mod tests;

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, TempPath};

use super::listing::read_bounded;
use crate::driver::result::{Change, ChangeKind};
use crate::source::{Error, encode};
pub use journal::is_working_file;
use journal::{Journal, Places};
pub use recover::{recover, unfinished_write};
use signals::Writing;
pub use signals::defer_signals;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    Stage,
    Rename,
}

/// It is asked ahead of each step, with the position of the file, and stops the write by failing.
type Gate<'a> = &'a mut dyn FnMut(Step, usize) -> io::Result<()>;

pub fn write_together(files: &[Change]) -> Result<(), Error> {
    let writing = Writing::begin();
    // Once the renames have begun, to finish is as quick as to go back.
    write_with(files, &mut |step, _| if step == Step::Stage { writing.may_go_on() } else { Ok(()) })
}

fn write_with(files: &[Change], gate: Gate<'_>) -> Result<(), Error> {
    let Some(first) = files.first() else { return Ok(()) };
    let failure = |error| Error::io(&first.path, "write", &error);
    let mut journal = Journal::begin(&first.real_path, files).map_err(failure)?;
    let written = replace(files, &journal, gate).and_then(|()| journal.commit().map_err(failure));
    match (written, journal.close()) {
        (Err(cause), Err(stuck)) => {
            let message = format!("{}; and the write could not be undone: {stuck}", cause.message());
            Err(Error::at(cause.path().unwrap_or(&first.path), message))
        }
        // The files are whole either way, and the next run notices hidden ones that are left.
        (written, _) => written,
    }
}

fn replace(files: &[Change], journal: &Journal, gate: Gate<'_>) -> Result<(), Error> {
    for step in [Step::Stage, Step::Rename] {
        for (position, (file, places)) in files.iter().zip(journal.places()).enumerate() {
            let outcome = gate(step, position).and_then(|()| match step {
                Step::Stage => stage(file, &places),
                Step::Rename => put_in_place(file, &places),
            });
            outcome.map_err(|error| Error::io(&file.path, "write", &error))?;
        }
    }
    let mut directories: Vec<&Path> = files.iter().filter_map(|file| file.real_path.parent()).collect();
    directories.dedup();
    for directory in directories {
        // Not every system can sync a directory, and the files are whole either way.
        _ = File::open(directory).and_then(|directory| directory.sync_all());
    }
    Ok(())
}

fn stage(file: &Change, places: &Places) -> io::Result<()> {
    let directory = places.target.parent().unwrap_or(Path::new("."));
    if file.kind == ChangeKind::Created {
        fs::create_dir_all(directory)?;
        let mut new = File::create_new(&places.new)?;
        new.write_all(&encode(&file.new))?;
        return new.sync_all();
    }

    let metadata = fs::symlink_metadata(&places.target)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    require_unchanged(file)?;
    // A rename needs no right to the file itself, so ask for that right first.
    File::options().write(true).open(&places.target)?;
    let copy = |path: &Path, text: &str| {
        // A temporary file is private until it has the permissions of the original.
        let name = path.file_name().unwrap_or_default();
        let (mut copy, _) = Builder::new().prefix(name).rand_bytes(0).tempfile_in(directory)?.keep()?;
        copy.write_all(&encode(text))?;
        keep_owner(&copy, &metadata);
        copy.set_permissions(metadata.permissions())?;
        copy.sync_all()
    };
    if file.kind == ChangeKind::Edited {
        copy(&places.new, &file.new)?;
    }
    fs::hard_link(&places.target, &places.old).or_else(|_| copy(&places.old, &file.old))
}

fn put_in_place(file: &Change, places: &Places) -> io::Result<()> {
    if file.kind == ChangeKind::Created {
        let mut new = TempPath::try_from_path(&places.new)?;
        new.disable_cleanup(true);
        return Ok(new.persist_noclobber(&places.target)?);
    }
    // Syncing takes long enough for an editor to save, so the text is compared again at the last moment.
    require_unchanged(file)?;
    if file.kind == ChangeKind::Removed {
        fs::remove_file(&places.target)
    } else {
        fs::rename(&places.new, &places.target)
    }
}

fn require_unchanged(file: &Change) -> io::Result<()> {
    let is_same = !file.real_path.is_symlink() && read_bounded(&file.real_path)? == *encode(&file.old);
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
