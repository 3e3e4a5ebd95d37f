//! Tries to refute a fix's ground: that every input which worked before plans the same after.
//!
//! Both states of the code are evaluated on symbols. First each edited module stands alone, with whatever its types
//! admit. Where that does not do, the roots above it are evaluated, with the values that are surely theirs. A plan that
//! may differ is let pass only on the fix's ground, and is then tried again on probes.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::plan::{Comparison, Difference, Doubt, Extent, Instance, States};
use crate::edit::Ground;
use crate::eval::probe::{Reads, probes};
use crate::eval::{Evaluation, Outcome, Session, Symbolic};
use crate::project::{Exposure, ModuleId};
use crate::semantic::Generality;
use crate::source::{FileId, Span};
use crate::terraform::Symbol;
use crate::value::Value;

/// The evaluation steps after which a proof is given up, and its fixes are unsafe.
const MAX_WORK: u64 = 600_000;
const WORK_FOR_EACH_MODULE: u64 = 100_000;
/// A probe that differs from the last in one twist is mostly taken over from it, so this many count as one.
const TWISTS_IN_A_RUN: u64 = 4;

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
    let faulty = causes.iter().flat_map(|cause| project.modules_configured_by(cause.file));
    let focus = project.above(faulty.chain(edited.iter().copied()));
    // Earlier fixes have moved the causes, so in the baseline every fault stands for them.
    Session::for_proof(focus, states.baseline, states.before, |session| {
        let evaluators = states.map(|evaluation| session.on(evaluation));
        first_refutation(&Prover { states, evaluators, lets_pass, edited: &edited, work: Cell::new(0) }, extent)
    })
}

fn first_refutation(prover: &Prover<'_>, extent: Extent) -> Vec<Difference> {
    let Prover { states, edited, .. } = *prover;
    let (project, before, after) = (&states.baseline.project, &states.before.project, &states.after.project);
    // The values in sight have been compared already, but not in each workspace that the code tells apart.
    let depends_on_inputs = |module: &ModuleId| {
        let mut reads = Reads::default();
        reads.extend_into(project.module(*module));
        reads.reads_workspace
            || prover.refute(&Generality::by_declarations(states.baseline, *module), Extent::First).is_err()
    };
    let is_affected = project.above(edited.iter().copied().filter(depends_on_inputs));

    let planned = || project.environments().iter().enumerate().filter(|(_, environment)| environment.is_planned());
    let has_unseen_callers = |id: &ModuleId| match project.exposure(*id) {
        Exposure::Published => true,
        Exposure::Root => planned().all(|(_, environment)| environment.root != *id),
        Exposure::Closed => false,
    };
    let affected = project.modules().iter().map(|module| module.id).filter(|id| is_affected[id.index()]);
    let from_outside =
        affected.filter(has_unseen_callers).map(|module| Generality::of_unseen_callers(states.baseline, module));
    let is_rewritten = |file: &FileId| !std::ptr::eq(before.document(*file), after.document(*file));
    let in_sight = planned()
        .filter(|(_, environment)| {
            is_affected[environment.root.index()] || project.files_of(environment).iter().any(is_rewritten)
        })
        .map(|(position, _)| Generality::of_environment(states.baseline, position));
    from_outside.chain(in_sight).find_map(|generality| prover.refute(&generality, extent).err()).unwrap_or_default()
}

struct Prover<'a> {
    states: States<&'a Evaluation>,
    evaluators: States<Symbolic<'a>>,
    lets_pass: Doubt,
    edited: &'a [ModuleId],
    /// The evaluation steps taken so far.
    work: Cell<u64>,
}

impl Prover<'_> {
    fn refute(&self, generality: &Generality<'_>, extent: Extent) -> Result<(), Vec<Difference>> {
        let scenario = &generality.scenario;
        // A symbol stands for a value that is given, so a variable whose default changes is also left to it.
        let default_in = |evaluation: &Evaluation, name: &str| {
            evaluation.declared(scenario.root, name)?.default.as_ref().map(Value::digest)
        };
        let has_new_default = |name: &str| default_in(self.states.before, name) != default_in(self.states.after, name);
        let mut defaulted = scenario.clone();
        defaulted.values.retain(|(name, _)| !has_new_default(name));
        let variant = if defaulted.values.len() < scenario.values.len() { Some(&defaulted) } else { None };

        let mut comparison = Comparison::of_plans(self.lets_pass, extent);
        for scenario in std::iter::once(scenario).chain(variant) {
            let outcomes = self.in_each_state(|evaluator| evaluator.run(scenario));
            self.compare(&mut comparison, &outcomes, 1)?;
        }
        if comparison.doubted.is_empty() { Ok(()) } else { self.probe(generality, &mut comparison) }
    }

    /// Tries the declarations in which a doubt was let pass. The others are the same for every input.
    fn probe(&self, generality: &Generality<'_>, comparison: &mut Comparison) -> Result<(), Vec<Difference>> {
        let Generality { scenario, open } = generality;
        let doubted = std::mem::take(&mut comparison.doubted);
        let reads_in = |evaluation: &Evaluation| Reads::of(evaluation.project.module(scenario.root), doubted.clone());
        let States { baseline: mut reads, before, after } = self.states.map(reads_in);
        let wanted: FxHashSet<Symbol> =
            reads.declarations.iter().cloned().chain(before.declarations).chain(after.declarations).collect();
        for module in self.edited.iter().filter(|module| **module != scenario.root) {
            reads.extend_into(self.states.baseline.project.module(*module));
        }
        for probe in probes(scenario, open, &reads) {
            let outcomes = self.in_each_state(|evaluator| evaluator.run_only(&probe.scenario, &wanted));
            if outcomes.baseline.refuses_arguments() {
                continue;
            }
            let discount = if probe.is_twisted() { TWISTS_IN_A_RUN } else { 1 };
            let differences = self.compare(comparison, &outcomes, discount);
            let is_refused = |twist| self.evaluators.baseline.run(&twist).fails_a_validation();
            if differences.is_err() && !probe.twist_alone(scenario).is_some_and(is_refused) {
                return differences;
            }
        }
        Ok(())
    }

    fn in_each_state(&self, run: impl Fn(&Symbolic<'_>) -> Arc<Outcome>) -> States<Arc<Outcome>> {
        let baseline = run(&self.evaluators.baseline);
        let is_first_round = std::ptr::eq(self.states.baseline, self.states.before);
        let before = if is_first_round { baseline.clone() } else { run(&self.evaluators.before) };
        States { baseline, before, after: run(&self.evaluators.after) }
    }

    /// The work is divided by `discount`.
    fn compare(
        &self,
        comparison: &mut Comparison,
        outcomes: &States<Arc<Outcome>>,
        discount: u64,
    ) -> Result<(), Vec<Difference>> {
        let States { baseline, before, after } = outcomes;
        // A new type refuses inputs, and none of them is missed if the module could never be planned with it.
        if after.refuses_arguments()
            && !before.refuses_arguments()
            && baseline.faults.iter().any(|fault| fault.problem.is_error())
        {
            return Ok(());
        }
        self.work.set(self.work.get() + after.work.steps / discount);
        if self.work.get() > MAX_WORK + WORK_FOR_EACH_MODULE * self.edited.len() as u64 {
            return Err(vec![Difference::somewhere_in("a configuration that is too large to try".to_owned())]);
        }
        if let Some(limit) = baseline.limit.or(after.limit) {
            return Err(vec![Difference::somewhere_in(format!("what lies past {}", limit.what))]);
        }
        let differences = comparison.at_root(States {
            baseline: Instance::root(self.states.baseline, baseline),
            before: Instance::root(self.states.before, before),
            after: Instance::root(self.states.after, after),
        });
        if differences.is_empty() { Ok(()) } else { Err(differences) }
    }
}
