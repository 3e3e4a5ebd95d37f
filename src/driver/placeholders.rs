//! Tells the faults that only a placeholder default shows, or a guessed workspace. The real run may well have neither.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::find::Detection;
use crate::eval::{Evaluation, Session, Sought};
use crate::rule::Group;
use crate::semantic::Generality;
use crate::source::Span;

pub fn mark(evaluation: &Evaluation, found: &mut [Detection]) {
    let project = &evaluation.project;
    let depends_on_values = |one: &&mut Detection| one.rule.group == Group::Correctness && !one.environments.is_empty();
    let errors: Vec<&mut Detection> = found.iter_mut().filter(depends_on_values).collect();
    let mut inquiry = Inquiry::new(evaluation, &errors);
    for error in errors {
        let Some(cause) = error.cause else { continue };
        if !error.environments.iter().any(|environment| inquiry.fails_anyway(*environment, cause.site)) {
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

/// Evaluates environments with their placeholders taken for unknown, each on first use.
struct Inquiry<'a> {
    evaluation: &'a Evaluation,
    /// By module: whether an error lies in it, or below it.
    focus: Vec<bool>,
    /// By environment: the places of its errors.
    places: FxHashMap<usize, BTreeSet<Span>>,
    /// The last one, and the places that it seeks. The next environment often has the same.
    session: Option<(BTreeSet<Span>, Session)>,
    /// By environment: where it fails. `None` if it has no placeholders.
    failing: FxHashMap<usize, Option<FxHashSet<Span>>>,
}

impl<'a> Inquiry<'a> {
    fn new(evaluation: &'a Evaluation, errors: &[&mut Detection]) -> Self {
        let (project, mut places) = (&evaluation.project, FxHashMap::<usize, BTreeSet<Span>>::default());
        for error in errors {
            for environment in &error.environments {
                places.entry(*environment).or_default().extend(error.cause.map(|cause| cause.site));
            }
        }
        let causes = errors.iter().filter_map(|error| error.cause);
        let focus = project.above(causes.flat_map(|cause| project.users(cause.site.file)).copied());
        Self { evaluation, focus, places, session: None, failing: FxHashMap::default() }
    }

    fn fails_anyway(&mut self, environment: usize, site: Span) -> bool {
        if !self.failing.contains_key(&environment) {
            let failing = self.failing_in(environment);
            self.failing.insert(environment, failing);
        }
        self.failing[&environment].as_ref().is_none_or(|sites| sites.contains(&site))
    }

    fn failing_in(&mut self, environment: usize) -> Option<FxHashSet<Span>> {
        let evaluation = self.evaluation;
        let Generality { scenario, open } = Generality::without_placeholders(evaluation, environment);
        if open.is_empty() && scenario.workspace == evaluation.project.environments()[environment].workspace {
            return None;
        }
        let places = self.places.remove(&environment)?;
        self.session.take_if(|(sought, _)| *sought != places);
        let (_, session) = self.session.get_or_insert_with(|| {
            let session = Session::seeking(self.focus.clone(), Sought::around(&evaluation.project, &places));
            (places, session)
        });
        let mut sites: FxHashSet<Span> = evaluation.runs[environment].faults.iter().map(|fault| fault.site).collect();
        for instance in session.on(evaluation).run(&scenario).with_descendants() {
            sites.extend(instance.faults.iter().filter(|fault| fault.problem.is_error()).map(|fault| fault.site));
            sites.extend(instance.doomed.iter().map(|doom| doom.site));
        }
        Some(sites)
    }
}
