//! Tries fixes: evaluates the project again with them applied, and says what became of its faults.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Comparison, Doubt, States};
use super::{find, moves, proof};
use crate::edit::{Evidence, Fix, Ground, MovedSpan, SpanMap, apply};
use crate::eval::{Evaluation, Fault, Marks, Outcome, Problem, Run};
use crate::project::Project;
use crate::rule::Group;
use crate::semantic::{FaultId, Incident, Model, incidents};
use crate::source::{FileId, Span};
use crate::terraform::{Feature, Symbol};
use crate::value::Name;

/// The project as it stands between two rounds.
pub struct State<'a> {
    /// As it was when the run began, which decides what "worked before".
    pub baseline: &'a Evaluation,
    pub current: &'a Evaluation,
    faults: OnceLock<Vec<FaultId>>,
}

/// Why fixes cannot stand.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Harm {
    #[error("its edits overlap")]
    Overlap,
    #[error("the result would not parse")]
    Unparsable,
    #[error("the result would be past a limit")]
    TooLarge,
    #[error("something that works now would fail")]
    Breaks,
    #[error("{0} needs Terraform {since}, which required_version rules out", since = .0.since())]
    TooNew(Feature),
    #[error("there would be no module at {0}")]
    LosesModule(Name),
    #[error("it would change {0}, and not only move it")]
    Replans(String),
    #[error("the Terragrunt unit in {} adds a file that relies on {symbol}", unit.display())]
    AddedReader { unit: PathBuf, symbol: Symbol },
    #[error("Terragrunt would not copy {module} for the unit in {}, whose source has no `//` above it", unit.display())]
    NotCopied { unit: PathBuf, module: Name },
}

pub struct Trial {
    pub evaluation: Evaluation,
    pub map: SpanMap,
    /// The faults from before that are still there.
    pub persisting: FxHashSet<FaultId>,
    /// The errors that were hidden behind the old ones, or that the fixes made in code that failed anyway.
    uncovered: FxHashSet<FaultId>,
    /// The number of distinct errors left.
    pub errors: usize,
    /// Something that the fixes write, and that an engine which is allowed lacks.
    pub novelty: Option<Feature>,
}

/// Why a fix that claims to be safe is not.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Objection {
    #[error("it changes {0}, which works today")]
    Changes(String),
    #[error("it could change {0}, with inputs or values that tfmod cannot see")]
    MayChange(String),
    #[error("{0} needs Terraform {since}, and required_version allows older ones", since = .0.since())]
    Novelty(Feature),
}

impl<'a> State<'a> {
    pub fn new(baseline: &'a Evaluation, current: &'a Evaluation) -> Self {
        Self { baseline, current, faults: OnceLock::new() }
    }

    pub fn try_fixes(&self, fixes: &[&Fix]) -> Result<Trial, Harm> {
        let applied = apply(&self.current.project, fixes).ok_or(Harm::Overlap)?;
        if let Some(error) = applied.written.iter().find_map(|file| applied.project.document(*file).error.as_ref()) {
            return Err(if error.is_limit { Harm::TooLarge } else { Harm::Unparsable });
        }
        if let Some(source) = lost_module(&self.current.project, &applied.project) {
            return Err(Harm::LosesModule(source));
        }
        if let Some(harm) = super::units::harm(&self.current.project, &applied.project, fixes) {
            return Err(harm);
        }
        let novelty = novelty(&self.current.project, &applied.project, &applied.written)?;
        let evaluation = self.current.update(applied.project);
        let known = OldFaults::new(self.faults.get_or_init(|| fault_ids(self.current)), &applied.map);
        if (Regression { old: self.current, new: &evaluation, known: &known }).is_anywhere() {
            return Err(Harm::Breaks);
        }
        if fixes.iter().any(|fix| fix.moves.is_some()) {
            let moves: Vec<_> = fixes.iter().flat_map(|fix| fix.moves.iter().flatten()).collect();
            if let Some(address) = moves::difference_beyond(&moves, self.current, &evaluation) {
                return Err(Harm::Replans(address));
            }
        }
        let (mut persisting, mut uncovered, mut errors) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        for (fault, _) in evaluation.faults().filter(|(fault, _)| !fault.marks.has(Marks::ASSUMED)) {
            let id = FaultId::of(fault);
            persisting.extend(known.matches(id));
            if fault.problem.is_error() && errors.insert(id) && known.matches(id).next().is_none() {
                uncovered.insert(id);
            }
        }
        Ok(Trial { evaluation, map: applied.map, persisting, uncovered, errors: errors.len(), novelty })
    }

    /// Why the fixes of a trial are not safe on this ground. `causes` are the faults that they mend.
    pub fn objection(&self, trial: &Trial, ground: Ground, causes: &[FaultId]) -> Option<Objection> {
        let states = States { baseline: self.baseline, before: self.current, after: &trial.evaluation };
        if let Some(address) = Comparison::of_plans(Doubt::Anywhere).in_environments(states) {
            return Some(Objection::Changes(address));
        }
        if let Some(feature) = trial.novelty {
            return Some(Objection::Novelty(feature));
        }
        let causes: Vec<Span> = causes.iter().map(|cause| cause.site).collect();
        proof::refutation(states, ground, &causes).map(Objection::MayChange)
    }
}

impl Trial {
    /// Whether one of the module's offered inputs still meets a fault from before.
    pub fn still_offers(&self, old: FaultId) -> bool {
        let moved = self.map.follow(old.site);
        let modules = self.evaluation.project.modules_configured_by(old.site.file);
        let mut faults = modules
            .flat_map(|module| self.evaluation.offered_faults(module))
            .map(|offered| FaultId::of(&offered.fault));
        faults.any(|new| new.signature == old.signature && new.site.file == old.site.file && moved.may_be(new.site))
    }

    /// Whether an uncovered error has no fix that could be applied unasked.
    pub fn has_dead_end(&self) -> bool {
        if self.uncovered.is_empty() {
            return false;
        }
        let is_new = |id: FaultId| self.uncovered.contains(&id);
        // An oddity within a new error may be its cause, and have the repair.
        let is_relevant = |incident: &Incident<'_>| match incident.problem.is_error() {
            true => is_new(FaultId::of(incident)),
            false => self.uncovered.iter().any(|error| error.site.contains(incident.site)),
        };
        let (model, incidents) = (Model::new(&self.evaluation), incidents(&self.evaluation));
        let mut found = find::diagnose(&model, &incidents, is_relevant);
        find::drop_symptoms(&mut found);
        found.retain(|found| found.rule.group == Group::Correctness && found.cause.is_some_and(is_new));
        let mut repaired = found.into_iter().map(|found| find::with_repairs(&model, &incidents, found));
        repaired.any(|found| found.finding.fixes.iter().all(|fix| fix.evidence == Evidence::Guess))
    }
}

/// A local `source` that leads to no module, and did not stand so before.
fn lost_module(old: &Project, new: &Project) -> Option<Name> {
    if new.has_shape_of(old) {
        return None;
    }
    new.modules().iter().find_map(|module| {
        let existed = module.id.index() < old.modules().len();
        let before = if existed { old.dangling_sources(module.id) } else { BTreeSet::new() };
        new.dangling_sources(module.id).difference(&before).next().cloned()
    })
}

/// A feature that the written files gain, that some allowed engine lacks, and that is newer than all their module uses.
fn novelty(old: &Project, new: &Project, written: &[FileId]) -> Result<Option<Feature>, Harm> {
    let newest = |project: &Project, file: &FileId| Feature::newest_in(&project.document(*file).body);
    let mut found = None;
    for file in written {
        let existing = new.modules_configured_by(*file).filter(|module| module.index() < old.modules().len());
        for module in existing.filter(|module| old.engines(*module).is_constrained()) {
            let Some(feature) = newest(new, file).filter(|feature| old.engines(module).may_lack(*feature)) else {
                continue;
            };
            let mut files = std::iter::once(file)
                .filter(|file| file.index() < old.documents().len())
                .chain(&old.module(module).files);
            if files.any(|file| newest(old, file).is_some_and(|used| used.since() >= feature.since())) {
                continue;
            }
            if old.engines(module).lacks(feature) {
                return Err(Harm::TooNew(feature));
            }
            found = Some(feature);
        }
    }
    Ok(found)
}

fn fault_ids(evaluation: &Evaluation) -> Vec<FaultId> {
    let mut ids: Vec<FaultId> = evaluation.faults().map(|(fault, _)| FaultId::of(fault)).collect();
    ids.sort();
    ids.dedup();
    ids
}

/// The old faults at their places in the new text, in order.
struct OldFaults(FxHashMap<(FileId, u64), Vec<(MovedSpan, FaultId)>>);

impl OldFaults {
    fn new(old: &[FaultId], map: &SpanMap) -> Self {
        let mut moved: FxHashMap<_, Vec<_>> = FxHashMap::default();
        old.iter()
            .for_each(|id| moved.entry((id.site.file, id.signature)).or_default().push((map.follow(id.site), *id)));
        Self(moved)
    }

    fn matches(&self, new: FaultId) -> impl Iterator<Item = FaultId> {
        let all = self.0.get(&(new.site.file, new.signature)).map_or(&[][..], Vec::as_slice);
        let start = new.site.start as usize;
        let near = all[all.partition_point(|(moved, _)| *moved.start.end() < start)..]
            .iter()
            .take_while(move |(moved, _)| *moved.start.start() <= start);
        near.filter(move |(moved, _)| moved.may_be(new.site)).map(|(_, old)| *old)
    }
}

struct Regression<'a> {
    old: &'a Evaluation,
    new: &'a Evaluation,
    known: &'a OldFaults,
}

impl Regression<'_> {
    fn is_anywhere(&self) -> bool {
        let in_open = |new: &Arc<Outcome>| self.within(self.old.open.get(new.request.module.index()), new, false);
        // An environment that is new has no state, and so nothing that works.
        let in_run = |(environment, new): (usize, &Run)| match self.old.counterpart(self.new, environment) {
            Some(old) => new.errors() > old.errors() || self.within(Some(&old.root), &new.root, false),
            None => false,
        };
        self.new.open.iter().any(in_open) || self.new.runs.iter().enumerate().any(in_run)
    }
    /// Whether something in this module instance, or below it, fails that evaluated cleanly.
    ///
    /// An instance that is new is `excused` if its call used to fail.
    fn within(&self, old: Option<&Arc<Outcome>>, new: &Arc<Outcome>, excused: bool) -> bool {
        if old.is_some_and(|old| Arc::ptr_eq(old, new)) {
            return false;
        }
        let module = new.request.module;
        let used_to_fail = |item: Option<usize>| {
            let old = old?;
            let symbol = item.and_then(|item| self.new.project.module(module).declarations.get_index(item));
            Some(
                match symbol.and_then(|(symbol, _)| self.old.project.module(module).declarations.get_index_of(symbol)) {
                    Some(item) => old.item_marks[item].has(Marks::FAILED),
                    None => old.faults.iter().any(|fault| fault.problem.is_error()),
                },
            )
        };
        let is_known = |fault: &Fault| self.known.matches(FaultId::of(fault)).next().is_some();
        let failed_here = |fault: &Fault| {
            let mut same = self.known.matches(FaultId::of(fault));
            same.any(|id| old.is_some_and(|old| old.faults.iter().any(|earlier| FaultId::of(earlier) == id)))
        };
        let is_regression = |fault: &Fault| match used_to_fail(fault.item) {
            // No repair leaves a name undeclared.
            _ if fault.problem.is_static() && !matches!(fault.problem, Problem::Structure(_)) => !is_known(fault),
            Some(failed) => !failed && !failed_here(fault),
            None => !excused && !is_known(fault),
        };
        if new.faults.iter().filter(|fault| fault.problem.is_error()).any(is_regression) {
            return true;
        }
        let earlier: FxHashMap<_, _> = old
            .into_iter()
            .flat_map(|old| &old.children)
            .map(|child| ((&child.call, &child.key), &child.outcome))
            .collect();
        new.children.iter().filter(|child| child.outcome.request.concrete.is_some()).any(|child| {
            let item = self.new.project.module(module).declarations.get_index_of(&Symbol::Call(child.call.clone()));
            let counterpart = earlier
                .get(&(&child.call, &child.key))
                .copied()
                .filter(|old| old.request.module == child.outcome.request.module);
            self.within(counterpart, &child.outcome, used_to_fail(item).unwrap_or(excused))
        })
    }
}
