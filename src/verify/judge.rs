//! Compares what the engine says of the old code and of the new.

use std::fmt::{self, Display, Formatter};

use super::Depth;
use super::engine::{Action, Answer, Diagnostic, PlannedChange};

/// Why the root as it stands cannot be verified.
pub fn unready(old: &Answer) -> Option<String> {
    let asks_for_init =
        |error: &&Diagnostic| ["terraform init", "tofu init"].iter().any(|advice| error.to_string().contains(advice));
    let error = old.errors.iter().find(asks_for_init)?;
    Some(format!("the root is not initialised ({}); run `terraform init` or `tofu init` there first", error.summary))
}

pub fn objections(depth: Depth, old: &Answer, new: &Answer) -> Vec<String> {
    // Lines move and details quote the code, so neither tells whether two errors are the same.
    let file = |error: &Diagnostic| error.place.as_ref().map(|(file, _)| file.clone());
    let mut old_errors: Vec<_> = old.errors.iter().collect();
    let errors =
        unmatched(new.errors.iter().collect(), &mut old_errors, |a, b| a.summary == b.summary && file(a) == file(b));
    if !errors.is_empty() {
        return errors.iter().map(|error| format!("the engine reports a new error: {error}")).collect();
    }
    if let (Depth::Plan, Some(error), []) = (depth, new.errors.first(), &old_errors[..]) {
        return vec![format!("the plan fails before and after them, so it shows nothing: {error}")];
    }
    let mut old_changes: Vec<_> = old.changes.iter().collect();
    let changes = unmatched(new.changes.iter().collect(), &mut old_changes, |a, b| {
        a.action == b.action && a.stored_at == b.stored_at
    });
    // What is yet to be created has no state to move, and is simply planned under its new address.
    let are_created = |a: &PlannedChange, b: &PlannedChange| {
        [a.action, b.action] == [Action::Create; 2] && a.resource_type == b.resource_type
    };
    let old_plan = if old.errors.is_empty() { "the old one does not" } else { "the old one fails" };
    let changes = unmatched(changes, &mut old_changes, are_created).into_iter();
    changes.map(|change| format!("the new plan would {} {}, and {old_plan}", change.action, change.address)).collect()
}

/// Pairs each of `new` with one of `old`. Returns those left of `new`, and leaves in `old` those left of it.
fn unmatched<'a, T>(mut new: Vec<&'a T>, old: &mut Vec<&T>, matches: impl Fn(&T, &T) -> bool) -> Vec<&'a T> {
    new.retain(|one| old.iter().position(|other| matches(one, other)).map(|at| old.swap_remove(at)).is_none());
    new
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some((file, line)) = &self.place {
            write!(f, "{file}:{line}: ")?;
        }
        write!(f, "{}. {}", self.summary, self.detail)
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Create => "create",
            Self::Replace => "replace",
            Self::Destroy => "destroy",
        })
    }
}
