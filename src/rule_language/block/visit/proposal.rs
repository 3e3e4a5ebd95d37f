//! Turns the changes that an action asks for into findings and fixes.

use super::Visit;
use crate::edit::{Edit, Fix};
use crate::rule::Finding;
use crate::rule_language::block::action::Action;
use crate::rule_language::block::{Edits, Obstacle};
use crate::source::Span;

/// The edits for one place, or the reason that there are none.
pub struct Change {
    pub span: Span,
    pub edits: Edits,
}

#[derive(Default)]
pub struct Proposal<'a> {
    /// What is wrong, for the message.
    pub label: &'a str,
    /// What the fix does.
    pub title: &'a str,
    pub arguments: Vec<Change>,
    /// The readers, and the entries of `ignore_changes`.
    pub followers: Vec<Change>,
    /// A fix that restructures the block is applied on its own, since two of them could add the same thing twice.
    pub restructures: bool,
}

impl Visit<'_, '_> {
    pub(super) fn propose(&mut self, action: &Action, proposal: Proposal<'_>) {
        let Proposal { label, title, arguments, followers, restructures } = proposal;
        // The list of applied fixes shows titles and no notes, and a setting must not go without its reason.
        let title = action.advice.as_ref().map_or_else(|| title.to_owned(), |advice| format!("{title}: {advice}"));
        for Change { span, edits } in joined(arguments, followers) {
            match edits {
                Ok(edits) => {
                    let fix = Fix::evident(&title, edits);
                    let fix = if restructures { fix.touching(self.block.header()) } else { fix };
                    self.push(self.finding(action, span, label).fix(fix));
                }
                Err(obstacle) => self.leave(action, span, label, &obstacle),
            }
        }
    }

    pub(super) fn leave(&mut self, action: &Action, span: Span, label: &str, obstacle: &Obstacle) {
        self.push(self.finding(action, span, label).note(format!("left as it is: {obstacle}")));
    }

    pub(super) fn finding(&self, action: &Action, span: Span, label: &str) -> Finding {
        let mut message = self.message.to_owned();
        // A rule for several types cannot name the one at hand.
        if let Some(kind) =
            self.block.label(0).filter(|kind| self.target.kind.has_attributes() && !message.contains(kind))
        {
            message += &format!(" ({}{kind})", if self.block.kind.name == "data" { "data." } else { "" });
        }
        if !label.is_empty() {
            message += &format!(": {label}");
        }
        let declaration = if self.block.span.contains(span) { None } else { Some(self.block.header()) };
        Finding::new(span, message).related(declaration, "declared here").note(action.advice.clone())
    }

    /// A place gets one finding: the first with a fix, or else the first.
    pub(super) fn push(&mut self, finding: Finding) {
        match self.found.iter_mut().find(|other| other.span == finding.span && self.block.header() != finding.span) {
            Some(other) if other.fixes.is_empty() && !finding.fixes.is_empty() => *other = finding,
            Some(other) if other.message == finding.message || !other.fixes.is_empty() => {}
            _ => self.found.push(finding),
        }
    }
}

/// The first argument takes the followers along, so that they are applied together. While an argument cannot change,
/// neither do they.
fn joined(mut arguments: Vec<Change>, followers: Vec<Change>) -> Vec<Change> {
    let is_stuck = arguments.iter().any(|argument| argument.edits.is_err());
    let mut ready: Vec<Edit> = Vec::new();
    let mut first_ready = None;
    let mut stuck = Vec::new();
    for follower in followers {
        let Ok(edits) = follower.edits else {
            stuck.push(follower);
            continue;
        };
        // One reader may lie within another, and is then found again in the next round.
        let overlaps = |edit: &Edit| ready.iter().any(|other| other.span.overlaps(edit.span));
        if !is_stuck && !edits.iter().any(overlaps) {
            first_ready.get_or_insert(follower.span);
            ready.extend(edits);
        }
    }
    match arguments.first_mut() {
        Some(Change { edits: Ok(edits), .. }) => edits.append(&mut ready),
        _ => arguments.extend(first_ready.map(|span| Change { span, edits: Ok(ready) })),
    }
    arguments.append(&mut stuck);
    arguments
}
