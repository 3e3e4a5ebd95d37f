//! Runs rules, vets their fixes, and applies them until nothing is left. Knows nothing of the terminal or the disk.

mod claims;
mod examples;
mod find;
mod fixpoint;
mod guard;
mod plan;
mod present;
pub mod result;
mod secrets;
mod suppress;
mod unseen;
mod vet;

pub use examples::{Shortfall, try_example};
pub use fixpoint::fix;

use crate::eval::Evaluation;
use crate::project::Project;
use crate::rules::{RuleSet, null_free_maps};
use result::{Change, Finding};

pub struct Settings {
    /// By module: the rules that apply to it.
    pub rules: Vec<RuleSet>,
    /// Every rule that a suppression comment may name.
    pub known_rules: RuleSet,
    /// Whether results list each fix's edits, which costs time.
    pub with_edits: bool,
}

/// Who decides which fixes are applied.
pub enum Chooser<'a> {
    SafeOnly,
    AlsoUnsafe,
    Ask(&'a mut dyn Prompt),
}

pub trait Prompt {
    /// `preview` gives the changes that one of the finding's fixes would make.
    fn ask(&mut self, finding: &Finding, preview: &dyn Fn(usize) -> Vec<Change>) -> Answer;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Apply the fix at this position.
    Accept(usize),
    Decline,
    /// Keep what was accepted, and ask no more.
    Quit,
    /// Keep nothing.
    Abort,
}

pub fn evaluate(project: Project) -> Evaluation {
    Evaluation::new(project, null_free_maps())
}

/// The findings, in the order of their places, each with the fixes that hold.
pub fn check(project: Project, settings: &Settings) -> Vec<Finding> {
    let evaluation = evaluate(project);
    let state = guard::State::new(&evaluation, &evaluation);
    let found = find::findings(&evaluation, settings);
    present::report(vet::Vetting::new(&state, &found), &state, settings, &found, |_, _| None)
}
