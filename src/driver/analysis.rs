//! The findings of one state of a project, kept so that their fixes can be guarded when somebody asks for them.

use std::sync::{Arc, OnceLock};

use super::Settings;
use super::find::{Detection, findings};
use super::guard::State;
use super::identity::{Identity, identities};
use super::present::{Presenter, environment_name};
use super::result::{Change, Fix, Safety};
use super::secrets::secret_spans;
use super::vet::Vetting;
use crate::eval::Evaluation;
use crate::rule::{Finding, Rule};

pub struct Analysis {
    pub evaluation: Arc<Evaluation>,
    found: Vec<Detection>,
    identities: OnceLock<Vec<Identity>>,
}

/// One finding of an analysis.
#[derive(Clone, Copy)]
pub struct Spotted<'a> {
    pub rule: &'a Rule,
    pub finding: &'a Finding,
    analysis: &'a Analysis,
    position: usize,
}

/// What the guard left of a finding's fixes.
pub struct Offers {
    /// The preferred one first.
    pub fixes: Vec<Offer>,
    /// The finding's last remark, which says why where there is no fix.
    pub remark: Option<String>,
}

pub struct Offer {
    pub fix: Fix,
    pub changes: Vec<Change>,
}

impl Analysis {
    pub fn new(evaluation: Arc<Evaluation>, settings: &Settings) -> Self {
        Self { found: findings(&evaluation, settings), evaluation, identities: OnceLock::new() }
    }

    /// For a change that the user has asked for, which no comment suppresses.
    pub fn of_request(evaluation: Arc<Evaluation>, rule: Rule, finding: Finding) -> Self {
        Self { found: vec![Detection::new(&Arc::new(rule), finding)], evaluation, identities: OnceLock::new() }
    }

    /// In the order of their places.
    pub fn findings(&self) -> impl Iterator<Item = Spotted<'_>> {
        let all = self.found.iter().enumerate();
        all.map(|(position, found)| Spotted { rule: &found.rule, finding: &found.finding, analysis: self, position })
    }
}

impl<'a> Spotted<'a> {
    pub fn identity(self) -> &'a Identity {
        let Analysis { evaluation, found, identities: all } = self.analysis;
        &all.get_or_init(|| identities(evaluation, found, &secret_spans(evaluation)))[self.position]
    }

    /// The names of those that show it.
    pub fn environments(self) -> Vec<String> {
        let project = &self.analysis.evaluation.project;
        let name = |index: &usize| environment_name(project, &project.environments()[*index], self.finding.span.file);
        self.analysis.found[self.position].environments.iter().filter_map(name).collect()
    }

    /// Whether its rule takes the preferred fix for safe. The guard may yet find otherwise.
    pub fn claims_safe_fix(self) -> bool {
        let state = State::new(&self.analysis.evaluation, &self.analysis.evaluation);
        let verdict = Vetting::new(&state, &self.analysis.found).verdict(self.position);
        verdict.options.first().is_some_and(|option| option.safety == Safety::Safe)
    }

    /// Guards its fixes, each at the cost of an evaluation.
    pub fn offers(self) -> Offers {
        let Analysis { evaluation, found, .. } = self.analysis;
        let state = State::new(evaluation, evaluation);
        let mut vetting = Vetting::new(&state, found);
        vetting.run(&[self.position]);
        let verdict = vetting.verdict(self.position);
        let presenter = Presenter::without_edits(evaluation);
        let mut presented = presenter.finding(&found[self.position], &verdict);
        let changes = verdict.options.iter().map(|option| presenter.preview(&self.finding.fixes[option.fix]));
        let fixes = presented.fixes.into_iter().zip(changes).map(|(fix, changes)| Offer { fix, changes }).collect();
        Offers { fixes, remark: presented.notes.pop() }
    }
}
