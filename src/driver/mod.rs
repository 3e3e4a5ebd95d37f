//! Runs rules, vets their fixes, and applies them until nothing is left. Knows nothing of the terminal or the disk.

mod analysis;
mod attempt;
mod blame;
mod catalog;
mod claims;
mod contest;
mod examples;
mod find;
mod fixpoint;
mod gates;
mod guard;
mod identity;
mod inquest;
mod moves;
mod one_pass;
mod own_rules;
mod passed_over;
mod placeholders;
mod plan;
mod planned;
mod present;
mod proof;
mod prover;
mod regression;
pub mod result;
mod scripts;
mod secrets;
mod suppress;
#[cfg(test)]
mod tests;

mod units;
mod verdict;
mod vet;
mod wordings;

pub use analysis::{Analysis, Spotted};
pub use catalog::built_in;
pub use examples::{Shortfall, try_example};
pub use fixpoint::fix;
pub use identity::{Fingerprint, Identity};
pub use own_rules::{SYNTAX_ERROR, UNUSED_SUPPRESSION};

use crate::eval::Evaluation;
use crate::project::{ModuleId, Project};
use crate::rule::RuleSet;
use result::{Change, Finding};

pub struct Settings {
    /// By module: the rules that apply to it.
    pub rules: Vec<RuleSet>,
    /// Every rule that a suppression comment may name.
    pub known_rules: RuleSet,
    /// Whether results list each fix's edits, which costs time.
    pub with_edits: bool,
}

impl Settings {
    fn runs_everywhere(&self, rule: &str) -> bool {
        self.rules.iter().all(|rules| rules.get(rule).is_some())
    }

    /// A module that a fix has made takes the rules of the nearest one above it.
    fn rules_of(&self, project: &Project, module: ModuleId) -> &RuleSet {
        static NONE: RuleSet = RuleSet::EMPTY;
        let mut above = project.folder(module).real_path.ancestors().filter_map(|path| project.module_in(path));
        let inherited = || above.find_map(|module| self.rules.get(module.index())).or(self.rules.first());
        self.rules.get(module.index()).or_else(inherited).unwrap_or(&NONE)
    }
}

/// Who decides which fixes are applied.
pub enum Chooser<'a> {
    SafeOnly,
    AlsoUnsafe,
    Ask(&'a mut dyn Prompt),
}

pub trait Prompt {
    /// `left` counts the findings still to be asked about, this one too, as far as is known.
    /// `preview` gives the changes that one of the finding's fixes would make.
    fn ask(&mut self, finding: &Finding, left: usize, preview: &dyn Fn(usize) -> Vec<Change>) -> Answer;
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
    Evaluation::new(project)
}

/// The findings, in the order of their places, each with the fixes that hold.
pub fn check(evaluation: &mut Evaluation, settings: &Settings) -> Vec<Finding> {
    let found = find::findings(evaluation, settings);
    evaluation.forget_samples();
    let state = guard::State::new(evaluation, evaluation);
    present::report(vet::Vetting::new(&state, &found), &state, settings, &found, |_, _| None)
}
