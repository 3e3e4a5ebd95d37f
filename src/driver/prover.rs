//! Compares the states of the code for one root and all the inputs that it may get.
//!
//! They are evaluated on symbols. A plan that may differ is let pass only on the fix's ground, and is then tried again
//! with the gates before the failures shut, and on probes.

use std::cell::{Cell, OnceCell};
use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::gates::{Retries, shut_more};
use super::inquest::Inquest;
use super::plan::{Comparison, Difference, Doubt, Extent, States, Subject};
use super::planned::Instance;
use super::wordings::added_precautions;
use crate::eval::gate::ShutGates;
use crate::eval::presumption::Presumptions;
use crate::eval::probe::{Probe, probes, witnesses};
use crate::eval::{Evaluation, Outcome, Reads, Scenario, Session, Symbolic};
use crate::project::ModuleId;
use crate::semantic::Generality;
use crate::terraform::Symbol;
use crate::value::Value;

/// The evaluation steps after which a proof is given up, and its fixes are unsafe.
const MAX_WORK: u64 = 600_000;
const WORK_FOR_EACH_MODULE: u64 = 100_000;
/// A probe that differs from the last in one twist is mostly taken over from it, so this many count as one.
const TWISTS_IN_A_RUN: u64 = 4;
/// To shut one gate may bring another failure to light. This is how often that is followed.
const MAX_GATE_ROUNDS: usize = 4;

pub type Proved<T = ()> = Result<T, Vec<Difference>>;

pub struct Prover<'a> {
    states: States<&'a Evaluation>,
    session: &'a Session,
    lets_pass: Doubt,
    involved: Involved<'a>,
    /// What the edits have added, worked out on first use.
    precautions: OnceCell<Presumptions>,
    /// The evaluation steps taken so far.
    work: Cell<u64>,
}

#[derive(Clone, Copy)]
pub struct Involved<'a> {
    pub edited: &'a [ModuleId],
    /// The modules that have the faults which are being mended.
    pub faulty: &'a [ModuleId],
}

/// An environment to try.
pub struct InSight<'a> {
    pub position: usize,
    /// If it is not given, [that of the environment](Generality::of_environment). Many are never reached.
    pub generality: OnceCell<Generality<'a>>,
}

/// What an evaluation on symbols has let pass.
struct Doubts {
    /// Where in the root it has.
    subjects: Vec<Subject>,
    baseline: Arc<Outcome>,
}

/// What is looked into further for one scenario.
#[derive(Clone, Copy)]
struct Inquiry<'a> {
    scenario: &'a Scenario,
    subjects: &'a [Subject],
    /// Those, and all that they refer to in any state.
    wanted: &'a FxHashSet<Symbol>,
    extent: Extent,
}

impl Inquiry<'_> {
    fn run(&self, evaluator: &Symbolic<'_>) -> Arc<Outcome> {
        evaluator.run_only(self.scenario, self.wanted)
    }
}

impl<'a> Prover<'a> {
    pub fn new(states: States<&'a Evaluation>, session: &'a Session, lets_pass: Doubt, involved: Involved<'a>) -> Self {
        Self { states, session, lets_pass, involved, precautions: OnceCell::new(), work: Cell::new(0) }
    }

    pub fn for_any_input(&self, generality: &Generality<'_>, extent: Extent) -> Proved {
        self.settle(generality, self.on_symbols(&generality.scenario, extent)?, extent)
    }

    /// Probes cost far more than symbols do, so they come last.
    pub fn in_environments(&self, environments: &[InSight<'a>], extent: Extent) -> Proved {
        let mut in_doubt = Vec::new();
        for (index, InSight { position, generality }) in environments.iter().enumerate() {
            let generality = generality.get_or_init(|| Generality::of_environment(self.states.baseline, *position));
            let spent = self.work.get();
            in_doubt.push((generality, self.on_symbols(&generality.scenario, extent)?));
            if index == 0 {
                // Each of the others takes about as much as this one at least, unless it took less with its values.
                let first = self.work.get() - spent;
                let least = |other: &InSight<'_>| first.min(self.states.baseline.runs[other.position].root.work.steps);
                self.has_room_for(environments[1..].iter().map(least).sum())?;
            }
        }
        in_doubt.into_iter().try_for_each(|(generality, doubts)| self.settle(generality, doubts, extent))
    }

    fn on_symbols(&self, scenario: &Scenario, extent: Extent) -> Proved<Doubts> {
        // A symbol stands for a value that is given, so a variable whose default changes is also left to it.
        let default_in = |evaluation: &Evaluation, name: &str| {
            evaluation.declared(scenario.root, name)?.default.as_ref().map(Value::digest)
        };
        let has_new_default = |name: &str| default_in(self.states.before, name) != default_in(self.states.after, name);
        let mut defaulted = scenario.clone();
        defaulted.values.retain(|name, _| !has_new_default(name));

        let mut comparison = Comparison::of_plans(self.lets_pass, extent);
        let outcomes = self.in_each_state(self.session, |evaluator| evaluator.run(scenario));
        self.compare(&mut comparison, &outcomes, 1)?;
        if defaulted.values.len() < scenario.values.len() {
            let outcomes = self.in_each_state(self.session, |evaluator| evaluator.run(&defaulted));
            self.compare(&mut comparison, &outcomes, 1)?;
        }
        Ok(Doubts { subjects: comparison.doubted.into_iter().collect(), baseline: outcomes.baseline })
    }

    /// Tries the declarations in which a doubt was let pass. The others are the same for every input.
    fn settle(&self, generality: &Generality<'_>, doubts: Doubts, extent: Extent) -> Proved {
        if doubts.subjects.is_empty() {
            return Ok(());
        }
        let (scenario, projects) = (&generality.scenario, self.states.map(|evaluation| &evaluation.project));
        let symbols = || doubts.subjects.iter().map(|subject| subject.symbol);
        let mut wanted: FxHashSet<Symbol> = symbols().collect();
        let roots = [projects.baseline, projects.before, projects.after].map(|project| project.module(scenario.root));
        for root in roots.into_iter().dedup_by(|a, b| std::ptr::eq(*a, *b)) {
            wanted.extend(Reads::declarations(root, symbols()));
        }
        let inquest = Inquest { projects, root: scenario.root, wanted: &wanted, baseline: &doubts.baseline };
        let (Involved { edited, faulty }, mut beyond) = (self.involved, Reads::default());
        for module in edited.iter().chain(faulty).unique().filter(|module| **module != scenario.root) {
            beyond.extend_into(projects.baseline.module(*module));
        }
        let mut reads = inquest.reads(&doubts.subjects);
        reads.iter_mut().for_each(|reads| reads.add(&beyond));
        let inquiry = Inquiry { scenario, subjects: &doubts.subjects, wanted: &wanted, extent };
        let mut all = probes(scenario, &generality.open, &reads);
        let mut retries = Retries::default();
        match self.lets_pass {
            Doubt::WhereDoomed => {
                retries.forgo(&doubts.baseline);
                if let Some(session) = self.with_gates_shut(inquiry, doubts.baseline)? {
                    // A gate that reads the workspace can be shut only while that is unknown.
                    reads.iter_mut().for_each(|reads| reads.reads_workspace = false);
                    self.probe(inquiry, probes(scenario, &generality.open, &reads), &session, None)?;
                }
            }
            // The values that an extension is about may be ones that no declaration suggests.
            Doubt::Anywhere if scenario.environment.is_none() => {
                all.splice(0..0, witnesses(scenario, self.states.baseline));
            }
            Doubt::Anywhere => {}
        }
        self.probe(inquiry, all, self.session, Some(retries))
    }

    /// A failure excuses all that it is a part of. Where it is not reached, the rest must be the same too.
    ///
    /// Gives the session that has the gates shut, if that leaves a doubt for probes to settle.
    fn with_gates_shut(&self, inquiry: Inquiry<'_>, mut baseline: Arc<Outcome>) -> Proved<Option<Session>> {
        let (mut shut, mut in_doubt) = (ShutGates::default(), None);
        for _ in 0..MAX_GATE_ROUNDS {
            if !shut_more(&mut shut, &baseline, self.states) {
                break;
            }
            let session = self.session.with_shut(shut.clone());
            let outcomes = self.in_each_state(&session, |evaluator| inquiry.run(evaluator));
            baseline = outcomes.baseline.clone();
            if inquiry.scenario.is_made_up {
                self.compare_on_probe(inquiry, &session, &outcomes, 1)?;
                continue;
            }
            let mut comparison = Comparison::of_plans(Doubt::Anywhere, inquiry.extent);
            self.compare(&mut comparison, &outcomes, 1)?;
            in_doubt = if comparison.doubted.is_empty() { None } else { Some(session) };
        }
        Ok(in_doubt)
    }

    /// With `retries`, a probe that fails behind a gate is tried again with that shut.
    fn probe(
        &self,
        inquiry: Inquiry<'_>,
        probes: Vec<Probe<'_>>,
        session: &Session,
        mut retries: Option<Retries>,
    ) -> Proved {
        let mut pending = VecDeque::from(probes);
        while let Some(probe) = pending.pop_front() {
            let on_probe = Inquiry { scenario: &probe.scenario(), ..inquiry };
            let baseline = on_probe.run(&session.on(self.states.baseline));
            if baseline.refuses_arguments() {
                pending.extend(probe.halves());
                continue;
            }
            let discount = if probe.is_twisted() { TWISTS_IN_A_RUN } else { 1 };
            let mut differences = self.on_probe(on_probe, session, &baseline, discount);
            // What fails only for some values does not on symbols, so its gate first comes to light here.
            if differences.is_ok() && retries.as_mut().is_some_and(|retries| retries.grant(&baseline)) {
                differences = self.with_gates_shut(on_probe, baseline).map(drop);
            }
            let is_refused = |twist| self.session.on(self.states.baseline).run(&twist).fails_a_validation();
            if differences.is_err() {
                if !probe.essence(inquiry.scenario).is_some_and(is_refused) {
                    return differences;
                }
                pending.extend(probe.halves());
            }
        }
        Ok(())
    }

    fn on_probe(&self, inquiry: Inquiry<'_>, session: &Session, baseline: &Arc<Outcome>, discount: u64) -> Proved {
        let planned = Instance::root(self.states.baseline, baseline);
        if inquiry.subjects.iter().all(|subject| planned.fails_wholly(&subject.symbol)) {
            return self.spend(baseline.work.steps / discount);
        }
        let outcomes = self.in_later_states(baseline.clone(), session, |evaluator| inquiry.run(evaluator));
        self.compare_on_probe(inquiry, session, &outcomes, discount)
    }

    /// On a probe a doubt is a changed value that goes into something unknown, such as a hash. Only the precautions that an
    /// extension adds are no change.
    fn compare_on_probe(
        &self,
        inquiry: Inquiry<'_>,
        session: &Session,
        outcomes: &States<Arc<Outcome>>,
        discount: u64,
    ) -> Proved {
        let compare =
            |outcomes| self.compare(&mut Comparison::of_plans(Doubt::WhereDoomed, inquiry.extent), outcomes, discount);
        let differences = compare(outcomes);
        if differences.is_ok() || self.lets_pass != Doubt::Anywhere {
            return differences;
        }
        let States { before, after, .. } = self.states;
        let precautions = self.precautions.get_or_init(|| added_precautions(&before.project, &after.project));
        if precautions.is_empty() {
            return differences;
        }
        compare(&self.in_each_state(session.presuming(precautions), |evaluator| inquiry.run(evaluator)))
    }

    fn spend(&self, work: u64) -> Proved {
        self.work.set(self.work.get() + work);
        self.has_room_for(0)
    }

    fn has_room_for(&self, more_work: u64) -> Proved {
        if self.work.get() + more_work > MAX_WORK + WORK_FOR_EACH_MODULE * self.involved.edited.len() as u64 {
            return Err(vec![Difference::somewhere_in("a configuration that is too large to try".to_owned())]);
        }
        Ok(())
    }

    fn in_each_state(&self, session: &Session, run: impl Fn(&Symbolic<'_>) -> Arc<Outcome>) -> States<Arc<Outcome>> {
        self.in_later_states(run(&session.on(self.states.baseline)), session, run)
    }

    fn in_later_states(
        &self,
        baseline: Arc<Outcome>,
        session: &Session,
        run: impl Fn(&Symbolic<'_>) -> Arc<Outcome>,
    ) -> States<Arc<Outcome>> {
        let is_first_round = std::ptr::eq(self.states.baseline, self.states.before);
        let before = if is_first_round { baseline.clone() } else { run(&session.on(self.states.before)) };
        States { baseline, before, after: run(&session.on(self.states.after)) }
    }

    fn roots<'o>(&'o self, outcomes: &'o States<Arc<Outcome>>) -> States<Instance<'o>> {
        States {
            baseline: Instance::root(self.states.baseline, &outcomes.baseline),
            before: Instance::root(self.states.before, &outcomes.before),
            after: Instance::root(self.states.after, &outcomes.after),
        }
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
        let differences = comparison.at_root(self.roots(outcomes));
        if differences.is_empty() { Ok(()) } else { Err(differences) }
    }
}
