//! What a run gives back: plain data that holds no project and no sensitive value.

use std::ops::Range;
use std::path::PathBuf;

use super::identity::Identity;
use crate::project::Project;
use crate::rule::Group;
use crate::source::Position;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The code works as meant.
    Note,
    /// The code plans, but hardly as meant.
    Warning,
    /// Terraform or the service refuses the code.
    Error,
}

impl From<Group> for Severity {
    fn from(group: Group) -> Self {
        match group {
            Group::Correctness => Self::Error,
            Group::Suspicious => Self::Warning,
            Group::Modernize | Group::Refactor => Self::Note,
        }
    }
}

/// A mistake, and the ways to mend it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The name of the rule that found it.
    pub rule: String,
    /// How much it matters.
    pub severity: Severity,
    /// The cause, in a sentence.
    pub message: String,
    /// Where it is.
    pub location: Location,
    /// Other places that take part: where the value is given, or declared.
    pub related: Vec<Location>,
    /// Further remarks.
    pub notes: Vec<String>,
    /// The var files, or named environments, that show it. Empty if it does not depend on any.
    pub environments: Vec<String>,
    /// Exclusive alternatives, the preferred one first.
    pub fixes: Vec<Fix>,
    /// Why a fixing run left it as it is.
    pub skipped: Option<Skip>,
    /// Blank in a finding that was fixed.
    pub(crate) identity: Identity,
}

/// A range of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Location {
    /// Relative to the working directory where possible.
    pub path: PathBuf,
    /// The first character.
    pub start: Position,
    /// Just past the last character.
    pub end: Position,
    /// A few words on what stands here. May be empty.
    pub label: String,
    pub(crate) excerpt: Excerpt,
}

/// The first lines of a location, cut short where they are long, with sensitive values masked.
#[derive(Clone, Debug)]
pub struct Excerpt {
    /// It starts on the location's first line.
    pub text: String,
    /// The bytes of `text` to underline.
    pub marked: Range<usize>,
}

/// One way to mend a finding.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, as an instruction.
    pub title: String,
    /// Whether it may be applied without asking.
    pub safety: Safety,
    /// What it could change that works today.
    pub risk: Option<String>,
    /// Empty where they were not asked for, or would show a sensitive value.
    pub edits: Vec<Edit>,
}

/// When a fix is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Safety {
    /// It changes nothing that worked before, so a plain run applies it.
    Safe,
    /// It could; it is applied only on request.
    Unsafe,
    /// Only the author can tell whether it is meant; it is offered at a prompt.
    Manual,
}

/// A replacement of a range of text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edit {
    /// The file.
    pub path: PathBuf,
    /// The first character replaced.
    pub start: Position,
    /// Just past the last character replaced.
    pub end: Position,
    /// The new text.
    pub text: String,
}

/// Why a finding was not fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Skip {
    /// tfmod knows no fix that holds.
    NoFix,
    /// The fix is unsafe, and unsafe fixes were not asked for.
    Unsafe,
    /// Only the author can choose the fix.
    Manual,
    /// The fix would write to a file outside the given paths.
    OutsidePaths,
    /// The fix was declined at a prompt.
    Declined,
}

/// A finding that was mended. Its positions are those of the text at that moment, after earlier fixes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AppliedFix {
    /// The finding.
    pub finding: Finding,
    /// The alternative that was taken.
    pub fix: Fix,
    /// The line of tfmod that proposed it.
    pub(crate) made_at: &'static std::panic::Location<'static>,
}

/// A file's text before and after. [`crate::source::encode`] gives the bytes.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    pub real_path: PathBuf,
    pub kind: ChangeKind,
    /// Empty for a file that is created.
    pub old: String,
    /// Empty for a file that is removed.
    pub new: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Edited,
    Created,
    Removed,
}

/// The result of fixing one project, in memory.
pub struct FixOutcome {
    pub applied: Vec<AppliedFix>,
    /// With positions in the new texts.
    pub remaining: Vec<Finding>,
    pub changes: Vec<Change>,
    /// The project as the changes leave it.
    pub project: Project,
}

/// A fixing run that ended with nothing to write.
#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("the rule `{rule}` never settles: it keeps rewriting {}", .path.display())]
    Unsettled { rule: String, path: PathBuf },
    #[error("interrupted")]
    Aborted,
}
