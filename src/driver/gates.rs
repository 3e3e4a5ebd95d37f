//! Works out which [gates](crate::eval::gate) every working input has shut.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::States;
use super::wordings::surplus;
use crate::eval::gate::{ShutGates, Wording, gates_in};
use crate::eval::{Evaluation, Outcome};
use crate::project::Project;
use crate::source::{FileId, Span};

/// Of the probes that fail in one place, this many are tried again with its gate shut.
const MAX_RETRIES: usize = 4;

/// By the place of a failure: how many probes have been tried again for it.
#[derive(Default)]
pub struct Retries(FxHashMap<Span, usize>);

impl Retries {
    /// Leaves none for the failures in this outcome, whose gates are shut by other means.
    pub fn forgo(&mut self, outcome: &Outcome) {
        self.0.extend(outcome.dooms().map(|doom| (doom.site, MAX_RETRIES)));
    }

    /// Whether one of a probe's failures has a retry left, which is then used.
    pub fn grant(&mut self, outcome: &Outcome) -> bool {
        let mut is_granted = false;
        for site in outcome.dooms().map(|doom| doom.site).unique() {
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
    for gate in outcome.dooms().filter_map(|doom| doom.gate) {
        found.entry(Wording::of(projects.baseline, gate.site)).or_insert(gate.shut_by);
    }
    found.retain(|wording, _| !shut.contains_key(wording));
    // A gate that a fix rewrites could be shut in the old code alone, and the two would differ for no other reason.
    let files: FxHashSet<FileId> = found.keys().map(|wording| wording.file).collect();
    let rewritten: FxHashSet<Wording> = files.into_iter().flat_map(|file| rewritten_in(file, projects)).collect();
    found.retain(|wording, _| !rewritten.contains(wording));
    let has_new = !found.is_empty();
    shut.extend(found);
    has_new
}

/// The gates of which a later state of a file has fewer.
fn rewritten_in(file: FileId, States { baseline, before, after }: States<&Project>) -> Vec<Wording> {
    [before, after].map(|later| surplus(baseline.document(file), later.document(file), gates_in)).concat()
}
