//! Fixes that have been worked out but not written.

use std::path::PathBuf;

use super::workspace::{Batch, Destination, Workspace};
use crate::driver::result::{AppliedFix, Change, ChangeKind, Finding};
use crate::report::{Report, diff};
use crate::source::{Error, encode};

/// Fixes in memory. Dropping it leaves the files as they are.
#[must_use = "a plan changes nothing until it is written"]
pub struct Plan<'a> {
    workspace: &'a Workspace,
    /// By unit.
    batches: Vec<Batch>,
}

/// A file as a plan would leave it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewText {
    /// Relative to the working directory where possible.
    pub path: PathBuf,
    /// Its whole content, which is UTF-8 if the old one was. `None` for a file that is removed.
    pub bytes: Option<Vec<u8>>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(workspace: &'a Workspace, batches: impl IntoIterator<Item = Batch>) -> Self {
        Self { workspace, batches: batches.into_iter().collect() }
    }

    /// The fixes that writing would make.
    pub fn fixes(&self) -> impl Iterator<Item = &AppliedFix> {
        self.batches.iter().flat_map(|batch| &batch.report.applied)
    }

    /// The findings that would be left, placed in the new texts.
    pub fn remaining(&self) -> impl Iterator<Item = &Finding> {
        self.batches.iter().flat_map(|batch| &batch.report.findings)
    }

    /// What kept some modules out of the plan.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.workspace.errors().chain(self.reports().flat_map(|report| &report.errors))
    }

    /// A unified diff, from which `git apply` makes the same bytes as [`write`](Self::write).
    ///
    /// Its paths are those of the findings, so `git apply` takes them only if they lie below the working directory.
    /// It is the files' own text, so it need not be UTF-8, and it shows any secret near a change.
    pub fn diff(&self) -> Vec<u8> {
        let text: String = self.changes().into_iter().map(diff::unified).collect();
        encode(&text).into_owned()
    }

    /// Each file that would change, be created or be removed, in the order of their paths.
    pub fn texts(&self) -> Vec<NewText> {
        let new_text = |change: &Change| NewText {
            path: change.path.clone(),
            bytes: if change.kind == ChangeKind::Removed { None } else { Some(encode(&change.new).into_owned()) },
        };
        self.changes().into_iter().map(new_text).collect()
    }

    fn changes(&self) -> Vec<&Change> {
        let mut changes: Vec<_> = self.batches.iter().flat_map(|batch| &batch.changes).collect();
        changes.sort_by_key(|change| &change.path);
        changes
    }

    pub(super) fn reports(&self) -> impl Iterator<Item = &Report> {
        self.batches.iter().map(|batch| &batch.report)
    }

    /// Writes each group of related modules whole or not at all.
    ///
    /// A group with a file that is read-only, or has changed since it was read, is left as it is and
    /// appears in [`Report::errors`]. So is one where a text from memory would change, and is not the file's on disk.
    pub fn write(self) -> Report {
        self.deliver(Destination::Disk)
    }

    pub(crate) fn deliver(self, destination: Destination) -> Report {
        let Self { workspace, batches } = self;
        let units = workspace.survey.units.iter().zip(batches);
        workspace
            .workers
            .run(|| workspace.merge(units.map(|(unit, batch)| workspace.deliver(unit, batch, destination))))
    }
}
