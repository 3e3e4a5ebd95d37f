//! Tries to refute a fix's ground: that every input which worked before plans the same after.
//!
//! First each edited module stands alone, with whatever its types admit. Where that does not do, the roots above it are
//! evaluated, with the values that are surely theirs.

use std::cell::OnceCell;

use super::plan::{Difference, Doubt, Extent, States};
use super::prover::{InSight, Involved, Proved, Prover};
use crate::edit::Ground;
use crate::eval::{Evaluation, Reads, Session};
use crate::project::{Exposure, ModuleId};
use crate::semantic::Generality;
use crate::source::{FileId, Span};

/// What may change for the first input that changes anything. `causes` are the places of the faults being mended.
pub fn refutation(states: States<&Evaluation>, ground: Ground, causes: &[Span], extent: Extent) -> Vec<Difference> {
    let lets_pass = match ground {
        Ground::Identity => return Vec::new(),
        Ground::Dead => Doubt::WhereDoomed,
        Ground::Extension => Doubt::Anywhere,
    };
    let (project, before, after) = (&states.baseline.project, &states.before.project, &states.after.project);
    let is_edited = |id: &ModuleId| !std::ptr::eq(before.module(*id), after.module(*id));
    let edited: Vec<ModuleId> = project.modules().iter().map(|module| module.id).filter(is_edited).collect();
    let faulty: Vec<ModuleId> = causes.iter().flat_map(|cause| project.modules_configured_by(cause.file)).collect();
    let focus = project.above(faulty.iter().chain(&edited).copied());
    Session::for_proof(focus, states.baseline, states.before, |session| {
        let prover = Prover::new(states, session, lets_pass, Involved { edited: &edited, faulty: &faulty });
        prove(&prover, states, &edited, extent).err().unwrap_or_default()
    })
}

fn prove(prover: &Prover<'_>, states: States<&Evaluation>, edited: &[ModuleId], extent: Extent) -> Proved {
    let States { baseline, before, after } = states;
    let project = &baseline.project;
    // The values in sight have been compared already, but not in each workspace that the code tells apart.
    let depends_on_inputs = |module: &ModuleId| {
        let mut reads = Reads::default();
        reads.extend_into(project.module(*module));
        reads.reads_workspace
            || prover.for_any_input(&Generality::by_declarations(baseline, *module), Extent::First).is_err()
    };
    let is_affected = project.above(edited.iter().copied().filter(depends_on_inputs));

    let planned = || project.environments().iter().enumerate().filter(|(_, environment)| environment.is_planned());
    let has_unseen_callers = |id: &ModuleId| match project.exposure(*id) {
        Exposure::Published => true,
        Exposure::Root => planned().all(|(_, environment)| environment.root != *id),
        Exposure::Closed => false,
    };
    let affected = project.modules().iter().map(|module| module.id).filter(|id| is_affected[id.index()]);
    for module in affected.filter(has_unseen_callers) {
        prover.for_any_input(&Generality::of_unseen_callers(baseline, module), extent)?;
    }
    let is_rewritten = |file: &FileId| !std::ptr::eq(before.project.document(*file), after.project.document(*file));
    let mut in_sight = Vec::new();
    for (position, environment) in planned() {
        let has_new_values = project.files_of(environment).iter().any(is_rewritten);
        let is_affected = is_affected[environment.root.index()];
        if !has_new_values {
            in_sight.extend(is_affected.then_some(InSight { position, generality: OnceCell::new() }));
            continue;
        }
        // A symbol in the place of a value would hide an edit to that value.
        let as_given = Generality::as_given(baseline, position);
        let general = is_affected.then(|| Generality::of_environment(baseline, position));
        let wider = general.filter(|general| as_given.open.len() < general.open.len());
        in_sight.extend(wider.into_iter().chain([as_given]).map(|it| InSight { position, generality: it.into() }));
    }
    prover.in_environments(&in_sight, extent)
}
