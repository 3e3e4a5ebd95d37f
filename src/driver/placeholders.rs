//! Tells the faults that only a placeholder default shows, or a guessed workspace. The real run may well have neither.

use rustc_hash::{FxHashMap, FxHashSet};

use super::find::Detection;
use crate::eval::{Evaluation, Outcome, Session};
use crate::rule::Group;
use crate::semantic::Generality;
use crate::source::Span;

pub fn mark(evaluation: &Evaluation, found: &mut [Detection]) {
    let project = &evaluation.project;
    let depends_on_values = |one: &&mut Detection| one.rule.group == Group::Correctness && !one.environments.is_empty();
    let mut errors: Vec<&mut Detection> = found.iter_mut().filter(depends_on_values).collect();
    let causes = errors.iter().filter_map(|error| error.cause);
    let focus = project.above(causes.flat_map(|cause| project.users(cause.site.file)).copied());
    let session = Session::new(focus);
    let evaluator = session.on(evaluation);
    // By environment: where it fails with its placeholders taken for unknown. `None` if it has none.
    let mut failing: FxHashMap<usize, Option<FxHashSet<Span>>> = FxHashMap::default();
    let mut fails_anyway = |environment: usize, site: Span| {
        let sites = failing.entry(environment).or_insert_with(|| {
            let Generality { scenario, open } = Generality::without_placeholders(evaluation, environment);
            if open.is_empty() && scenario.workspace == project.environments()[environment].workspace {
                return None;
            }
            let mut sites = evaluation.runs[environment].faults.iter().map(|fault| fault.site).collect();
            add_failing(&evaluator.run(&scenario), &mut sites);
            Some(sites)
        });
        sites.as_ref().is_none_or(|sites| sites.contains(&site))
    };
    for error in &mut errors {
        let Some(cause) = error.cause else { continue };
        if !error.environments.iter().any(|environment| fails_anyway(*environment, cause.site)) {
            error.is_latent = true;
            let note = if error.environments.iter().all(|it| project.environments()[*it].workspace.is_some()) {
                "this rests on the workspace, or on a placeholder default"
            } else {
                "only a placeholder default shows this; it does no harm if the variable is always set"
            };
            error.finding.notes.push(note.into());
        }
    }
}

fn add_failing(outcome: &Outcome, sites: &mut FxHashSet<Span>) {
    sites.extend(outcome.faults.iter().filter(|fault| fault.problem.is_error()).map(|fault| fault.site));
    sites.extend(outcome.doomed.iter().map(|doom| doom.site));
    for child in &outcome.children {
        add_failing(&child.outcome, sites);
    }
}
