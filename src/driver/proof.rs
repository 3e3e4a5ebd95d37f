//! Tries to refute a fix's ground: that every input which worked before plans the same after.
//!
//! Both states of the code are evaluated on symbols. First each edited module stands alone, with whatever its types
//! admit. Where that does not do, the roots above it are evaluated, with the values that are surely theirs. A plan that
//! may differ is let pass only on the fix's ground, and is then tried again with the gates before the failures shut,
//! and on probes.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::gates::shut_more;
use super::plan::{Comparison, Difference, Doubt, Extent, States};
use super::planned::Instance;
use crate::edit::Ground;
use crate::eval::gate::ShutGates;
use crate::eval::probe::{Reads, Subject, probes};
use crate::eval::{Evaluation, Outcome, Scenario, Session, Symbolic};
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
/// To shut one gate may bring another failure to light. This is how often that is followed.
const MAX_GATE_ROUNDS: usize = 4;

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
    Session::for_proof(focus, states.baseline, states.before, |session| {
        let evaluators = states.map(|evaluation| session.on(evaluation));
        let prover = Prover { states, session, evaluators, lets_pass, edited: &edited, work: Cell::new(0) };
        prover.prove(extent).err().unwrap_or_default()
    })
}

type Proved<T = ()> = Result<T, Vec<Difference>>;

struct Prover<'a> {
    states: States<&'a Evaluation>,
    session: &'a Session,
    evaluators: States<Symbolic<'a>>,
    lets_pass: Doubt,
    edited: &'a [ModuleId],
    /// The evaluation steps taken so far.
    work: Cell<u64>,
}

/// What an evaluation on symbols has let pass.
struct Doubts {
    /// Where in the root it has.
    subjects: Vec<Subject>,
    baseline: Arc<Outcome>,
}

impl Prover<'_> {
    fn prove(&self, extent: Extent) -> Proved {
        let States { baseline, before, after } = self.states;
        let project = &baseline.project;
        // The values in sight have been compared already, but not in each workspace that the code tells apart.
        let depends_on_inputs = |module: &ModuleId| {
            let mut reads = Reads::default();
            reads.extend_into(project.module(*module));
            reads.reads_workspace
                || self.for_any_input(&Generality::by_declarations(baseline, *module), Extent::First).is_err()
        };
        let is_affected = project.above(self.edited.iter().copied().filter(depends_on_inputs));

        let planned = || project.environments().iter().enumerate().filter(|(_, environment)| environment.is_planned());
        let has_unseen_callers = |id: &ModuleId| match project.exposure(*id) {
            Exposure::Published => true,
            Exposure::Root => planned().all(|(_, environment)| environment.root != *id),
            Exposure::Closed => false,
        };
        let affected = project.modules().iter().map(|module| module.id).filter(|id| is_affected[id.index()]);
        for module in affected.filter(has_unseen_callers) {
            self.for_any_input(&Generality::of_unseen_callers(baseline, module), extent)?;
        }
        let is_rewritten = |file: &FileId| !std::ptr::eq(before.project.document(*file), after.project.document(*file));
        let in_sight = planned().filter(|(_, environment)| {
            is_affected[environment.root.index()] || project.files_of(environment).iter().any(is_rewritten)
        });
        self.in_environments(&in_sight.map(|(position, _)| position).collect::<Vec<_>>(), extent)
    }

    fn for_any_input(&self, generality: &Generality<'_>, extent: Extent) -> Proved {
        self.settle(generality, self.on_symbols(&generality.scenario, extent)?, extent)
    }

    /// Probes cost far more than symbols do, so they come last.
    fn in_environments(&self, positions: &[usize], extent: Extent) -> Proved {
        let baseline = self.states.baseline;
        let mut in_doubt = Vec::new();
        for (index, position) in positions.iter().enumerate() {
            let (generality, spent) = (Generality::of_environment(baseline, *position), self.work.get());
            let doubts = self.on_symbols(&generality.scenario, extent)?;
            in_doubt.push((generality, doubts));
            if index == 0 {
                // Each of the others takes about as much as this one at least, unless it took less with its values.
                let first = self.work.get() - spent;
                let least = |other: &usize| first.min(baseline.runs[*other].root.work.steps);
                self.has_room_for(positions[1..].iter().map(least).sum())?;
            }
        }
        in_doubt.into_iter().try_for_each(|(generality, doubts)| self.settle(&generality, doubts, extent))
    }

    fn on_symbols(&self, scenario: &Scenario, extent: Extent) -> Proved<Doubts> {
        // A symbol stands for a value that is given, so a variable whose default changes is also left to it.
        let default_in = |evaluation: &Evaluation, name: &str| {
            evaluation.declared(scenario.root, name)?.default.as_ref().map(Value::digest)
        };
        let has_new_default = |name: &str| default_in(self.states.before, name) != default_in(self.states.after, name);
        let mut defaulted = scenario.clone();
        defaulted.values.retain(|(name, _)| !has_new_default(name));

        let mut comparison = Comparison::of_plans(self.lets_pass, extent);
        let outcomes = self.in_each_state(&self.evaluators, |evaluator| evaluator.run(scenario));
        self.compare(&mut comparison, &outcomes, 1)?;
        if defaulted.values.len() < scenario.values.len() {
            let outcomes = self.in_each_state(&self.evaluators, |evaluator| evaluator.run(&defaulted));
            self.compare(&mut comparison, &outcomes, 1)?;
        }
        Ok(Doubts { subjects: comparison.doubted.into_iter().collect(), baseline: outcomes.baseline })
    }

    /// Tries the declarations in which a doubt was let pass. The others are the same for every input.
    fn settle(&self, generality: &Generality<'_>, doubts: Doubts, extent: Extent) -> Proved {
        if doubts.subjects.is_empty() {
            return Ok(());
        }
        let Doubts { subjects, baseline } = doubts;
        let mut wanted = FxHashSet::default();
        for evaluation in [self.states.baseline, self.states.before, self.states.after] {
            let symbols = subjects.iter().map(|subject| subject.symbol.clone());
            wanted.extend(Reads::of(evaluation.project.module(generality.scenario.root), symbols).declarations);
        }
        if self.lets_pass == Doubt::WhereDoomed {
            self.with_gates_shut(&generality.scenario, baseline, &wanted, extent)?;
        }
        self.probe(generality, &subjects, &wanted, extent)
    }

    /// A failure excuses its whole argument. Where it is not reached, the rest of that argument must be the same too.
    fn with_gates_shut(
        &self,
        scenario: &Scenario,
        mut baseline: Arc<Outcome>,
        wanted: &FxHashSet<Symbol>,
        extent: Extent,
    ) -> Proved {
        let mut shut = ShutGates::default();
        for _ in 0..MAX_GATE_ROUNDS {
            if !shut_more(&mut shut, &baseline, self.states) {
                break;
            }
            let session = self.session.with_shut(shut.clone());
            let evaluators = self.states.map(|evaluation| session.on(evaluation));
            let outcomes = self.in_each_state(&evaluators, |evaluator| evaluator.run_only(scenario, wanted));
            self.compare(&mut Comparison::of_plans(self.lets_pass, extent), &outcomes, 1)?;
            baseline = outcomes.baseline;
        }
        Ok(())
    }

    fn probe(
        &self,
        Generality { scenario, open }: &Generality<'_>,
        subjects: &[Subject],
        wanted: &FxHashSet<Symbol>,
        extent: Extent,
    ) -> Proved {
        let project = &self.states.baseline.project;
        let mut reads = Reads::of_subjects(project.module(scenario.root), subjects);
        for module in self.edited.iter().filter(|module| **module != scenario.root) {
            reads.extend_into(project.module(*module));
        }
        let mut comparison = Comparison::of_plans(self.lets_pass, extent);
        for probe in probes(scenario, open, &reads) {
            let run = |evaluator: &Symbolic<'_>| evaluator.run_only(&probe.scenario, wanted);
            let discount = if probe.is_twisted() { TWISTS_IN_A_RUN } else { 1 };
            let baseline = run(&self.evaluators.baseline);
            if baseline.refuses_arguments() {
                continue;
            }
            let planned = Instance::root(self.states.baseline, &baseline);
            if subjects.iter().all(|subject| planned.fails_wholly(&subject.symbol)) {
                self.spend(baseline.work.steps / discount)?;
                continue;
            }
            let outcomes = self.in_later_states(baseline, &self.evaluators, run);
            let differences = self.compare(&mut comparison, &outcomes, discount);
            let is_refused = |twist| self.evaluators.baseline.run(&twist).fails_a_validation();
            if differences.is_err() && !probe.twist_alone(scenario).is_some_and(is_refused) {
                return differences;
            }
        }
        Ok(())
    }

    fn spend(&self, work: u64) -> Proved {
        self.work.set(self.work.get() + work);
        self.has_room_for(0)
    }

    fn has_room_for(&self, more_work: u64) -> Proved {
        if self.work.get() + more_work > MAX_WORK + WORK_FOR_EACH_MODULE * self.edited.len() as u64 {
            return Err(vec![Difference::somewhere_in("a configuration that is too large to try".to_owned())]);
        }
        Ok(())
    }

    fn in_each_state(
        &self,
        evaluators: &States<Symbolic<'_>>,
        run: impl Fn(&Symbolic<'_>) -> Arc<Outcome>,
    ) -> States<Arc<Outcome>> {
        self.in_later_states(run(&evaluators.baseline), evaluators, run)
    }

    fn in_later_states(
        &self,
        baseline: Arc<Outcome>,
        evaluators: &States<Symbolic<'_>>,
        run: impl Fn(&Symbolic<'_>) -> Arc<Outcome>,
    ) -> States<Arc<Outcome>> {
        let is_first_round = std::ptr::eq(self.states.baseline, self.states.before);
        let before = if is_first_round { baseline.clone() } else { run(&evaluators.before) };
        States { baseline, before, after: run(&evaluators.after) }
    }

    /// The work is divided by `discount`.
    fn compare(&self, comparison: &mut Comparison, outcomes: &States<Arc<Outcome>>, discount: u64) -> Proved {
        let States { baseline, before, after } = outcomes;
        // A new type refuses inputs, and none of them is missed if the module could never be planned with it.
        if after.refuses_arguments()
            && !before.refuses_arguments()
            && baseline.faults.iter().any(|fault| fault.problem.is_error())
        {
            return Ok(());
        }
        self.spend(after.work.steps / discount)?;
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
