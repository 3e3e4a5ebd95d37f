//! Works out which [gates](crate::eval::gate) every working input has shut.

use rustc_hash::FxHashMap;

use super::plan::States;
use crate::eval::gate::{ShutGates, Wording, gates_in};
use crate::eval::{Evaluation, Outcome};
use crate::project::Project;

/// Adds the gates before what is doomed in an outcome of the baseline, and tells whether any is new.
pub fn shut_more(shut: &mut ShutGates, outcome: &Outcome, states: States<&Evaluation>) -> bool {
    let projects = states.map(|evaluation| &evaluation.project);
    let mut found = FxHashMap::default();
    let mut pending = vec![outcome];
    while let Some(outcome) = pending.pop() {
        for gate in outcome.doomed.iter().filter_map(|doom| doom.gate) {
            let wording = Wording { file: gate.site.file, text: projects.baseline.text(gate.site).into() };
            found.entry(wording).or_insert(gate.shut_by);
        }
        pending.extend(outcome.children.iter().map(|child| &*child.outcome));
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
