//! Results as text, diffs, JSON, SARIF and annotations. Knows nothing of how anything was found.

pub mod answer;
pub mod diff;
pub mod github;
pub mod inert;
pub mod json;
pub mod layout;
pub mod sarif;
pub mod summary;
pub mod text;
mod unchecked;

pub use unchecked::Unchecked;

use std::path::{Path, PathBuf};

use crate::driver::result::{AppliedFix, Finding, Fix, Location, Safety, Severity};
use crate::source::Error;

/// What a run found and did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// What is wrong, in the order of paths and lines. After fixing: what is left, placed in the new texts.
    pub findings: Vec<Finding>,
    /// The fixes that were made.
    pub applied: Vec<AppliedFix>,
    /// The files that those fixes change.
    pub changed_files: Vec<PathBuf>,
    /// What could not be read or written. Each cost only its own group of modules.
    pub errors: Vec<Error>,
    /// How many files were looked at, not counting those read only for context.
    pub checked_files: usize,
    /// How many findings a baseline hides.
    pub baselined: usize,
    /// What could not be looked into.
    pub unchecked: Unchecked,
    /// By file, if the changes were not written.
    pub(crate) diffs: Vec<(PathBuf, String)>,
    /// Lines on the roots and environments, if they were asked for.
    pub(crate) layout: Vec<String>,
    /// Remarks on the run that belong to no finding.
    pub(crate) notes: Vec<String>,
}

/// What kind of run a report is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Check,
    DryRun,
    Write,
}

impl Report {
    pub(crate) fn failed(errors: Vec<Error>) -> Self {
        Self { errors, ..Self::default() }
    }

    pub(crate) fn of_error(error: Error) -> Self {
        Self::failed(vec![error])
    }

    /// One report of several, in an order that does not depend on which finished first.
    pub(crate) fn merged(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.findings.extend(part.findings);
            all.applied.extend(part.applied);
            all.changed_files.extend(part.changed_files);
            all.errors.extend(part.errors);
            all.checked_files += part.checked_files;
            all.baselined += part.baselined;
            all.unchecked.merge(part.unchecked);
            all.diffs.extend(part.diffs);
            all.layout.extend(part.layout);
            all.notes.extend(part.notes);
        }
        let by_place = |a: &Location, b: &Location| (&a.path, a.start).cmp(&(&b.path, b.start));
        all.findings.sort_by(|a, b| by_place(&a.location, &b.location));
        all.applied.sort_by(|a, b| by_place(&a.finding.location, &b.finding.location));
        all.changed_files.sort();
        all.diffs.sort();
        all.errors.sort();
        all.errors.dedup();
        all.notes.sort();
        all.notes.dedup();
        all
    }
}

pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

fn safety_name(safety: Safety) -> &'static str {
    match safety {
        Safety::Safe => "safe",
        Safety::Unsafe => "unsafe",
        Safety::Manual => "manual",
    }
}

/// A fix's title, with what keeps it from being applied by default.
pub fn offer(fix: &Fix) -> String {
    let title = &fix.title;
    match (fix.safety, &fix.risk) {
        (Safety::Safe, _) => title.clone(),
        (Safety::Unsafe, None) => format!("{title} (unsafe)"),
        (Safety::Unsafe, Some(risk)) => format!("{title} (unsafe: {risk})"),
        (Safety::Manual, None) => format!("{title} (your choice)"),
        (Safety::Manual, Some(risk)) => format!("{title} (your choice; unsafe: {risk})"),
    }
}

/// A path for other programs: with forward slashes on every system.
fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// "1 file", "2 fixes".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match (count, noun.ends_with('x')) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{count} {noun}{ending}")
}
