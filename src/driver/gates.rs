//! Works out which [gates](crate::eval::gate) every working input has shut.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::plan::States;
use crate::eval::gate::{ShutGates, Wording, gates_in};
use crate::eval::{Evaluation, Outcome};
use crate::project::Project;
use crate::source::Span;

/// Of the probes that fail in one place, this many are tried again with its gate shut.
const MAX_RETRIES: usize = 4;

/// By the place of a failure: how many probes have been tried again for it.
#[derive(Default)]
pub struct Retries(FxHashMap<Span, usize>);

impl Retries {
    /// Leaves none for the failures in this outcome, whose gates are shut by other means.
    pub fn forgo(&mut self, outcome: &Outcome) {
        self.0.extend(outcome.dooms().iter().map(|doom| (doom.site, MAX_RETRIES)));
    }

    /// Whether one of a probe's failures has a retry left, which is then used.
    pub fn grant(&mut self, outcome: &Outcome) -> bool {
        let mut is_granted = false;
        for site in outcome.dooms().iter().map(|doom| doom.site).unique() {
            let used = self.0.entry(site).or_default();
            is_granted |= *used < MAX_RETRIES;
            *used += 1;
        }
        is_granted
    }
}

/// Adds the gates before what is doomed in an outcome of the baseline, and tells whether any is new.
pub fn shut_more(shut: &mut ShutGates, outcome: &Outcome, states: States<&Evaluation>) -> bool {
    let projects = states.map(|evaluation| &evaluation.project);
    let mut found = FxHashMap::default();
    for gate in outcome.dooms().iter().filter_map(|doom| doom.gate) {
        let wording = Wording { file: gate.site.file, text: projects.baseline.text(gate.site).into() };
        found.entry(wording).or_insert(gate.shut_by);
    }
    found.retain(|wording, _| !shut.contains_key(wording) && is_left_alone(wording, projects));
    let has_new = !found.is_empty();
    shut.extend(found);
    has_new
}

/// A gate that a fix rewrites could be shut in the old code alone, and the two would differ for no other reason.
fn is_left_alone(wording: &Wording, States { baseline, before, after }: States<&Project>) -> bool {
    let count = |project: &Project| {
        let document = project.document(wording.file);
        gates_in(&document.body).into_iter().filter(|gate| document.text(*gate) == wording.text).count()
    };
    let is_unedited = |project: &Project| std::ptr::eq(baseline.document(wording.file), project.document(wording.file));
    [before, after].into_iter().all(|later| is_unedited(later) || count(later) >= count(baseline))
}
