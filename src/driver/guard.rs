//! Tries fixes: evaluates the project again with them applied, and says what became of its faults.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::blame::{Blame, Spot};
use super::plan::{Comparison, Difference, Doubt, Extent, States};
use super::regression::{OldFaults, regressions};
use super::{find, moves, proof};
use crate::edit::{Evidence, Fix, Ground, SpanMap, apply};
use crate::eval::{Evaluation, Marks};
use crate::project::Project;
use crate::rule::Group;
use crate::semantic::{FaultId, Incident, Model, incidents};
use crate::source::{FileId, Span, SpanSet};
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

/// Why a set of fixes cannot stand, or is not safe.
pub struct Charge<T> {
    pub against_all: T,
    /// What is surely the doing of single fixes, each by its position in the set. One may occur more than once.
    pub against_each: Vec<(usize, T)>,
}

impl<T> Charge<T> {
    pub fn map<U>(self, change: impl Fn(T) -> U) -> Charge<U> {
        let against_each = self.against_each.into_iter().map(|(position, why)| (position, change(why))).collect();
        Charge { against_all: change(self.against_all), against_each }
    }
}

impl<T> From<T> for Charge<T> {
    fn from(against_all: T) -> Self {
        Self { against_all, against_each: Vec::new() }
    }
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

    pub fn try_fixes(&self, fixes: &[&Fix]) -> Result<Trial, Charge<Harm>> {
        let applied = apply(&self.current.project, fixes).ok_or(Harm::Overlap)?;
        if let Some(error) = applied.written.iter().find_map(|file| applied.project.document(*file).error.as_ref()) {
            return Err(if error.is_limit { Harm::TooLarge } else { Harm::Unparsable }.into());
        }
        if let Some(source) = lost_module(&self.current.project, &applied.project) {
            return Err(Harm::LosesModule(source).into());
        }
        if let Some(harm) = super::units::harm(&self.current.project, &applied.project, fixes) {
            return Err(harm.into());
        }
        let novelty = novelty(&self.current.project, &applied.project, &applied.written)?;
        let evaluation = self.current.update(applied.project);
        let known = OldFaults::new(self.faults.get_or_init(|| fault_ids(self.current)), &applied.map);
        let broken = regressions(self.current, &evaluation, &known);
        if !broken.is_empty() {
            let spots = broken.into_iter().flatten().map(|spot| (spot, Harm::Breaks));
            return Err(Charge { against_all: Harm::Breaks, against_each: self.pin(&evaluation, fixes, spots) });
        }
        if fixes.iter().any(|fix| fix.moves.is_some()) {
            let moves: Vec<_> = fixes.iter().flat_map(|fix| fix.moves.iter().flatten()).collect();
            if let Some(address) = moves::difference_beyond(&moves, self.current, &evaluation) {
                return Err(Harm::Replans(address).into());
            }
        }
        let [mut persisting, mut uncovered, mut errors]: [FxHashSet<FaultId>; 3] = Default::default();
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
    pub fn objection(
        &self,
        trial: &Trial,
        fixes: &[&Fix],
        ground: Ground,
        causes: &[FaultId],
    ) -> Option<Charge<Objection>> {
        let charge = |differences: Vec<Difference>, objection: fn(String) -> Objection| {
            let against_all = objection(differences.first()?.address.clone());
            let spots = differences.into_iter().filter_map(|one| Some((one.spot?, objection(one.address))));
            Some(Charge { against_all, against_each: self.pin(&trial.evaluation, fixes, spots) })
        };
        let extent = if fixes.len() > 1 { Extent::All } else { Extent::First };
        let states = States { baseline: self.baseline, before: self.current, after: &trial.evaluation };
        let changes = Comparison::of_plans(Doubt::Anywhere, extent).in_environments(states);
        if !changes.is_empty() {
            return charge(changes, Objection::Changes);
        }
        if let Some(feature) = trial.novelty {
            return Some(Objection::Novelty(feature).into());
        }
        let causes: Vec<Span> = causes.iter().map(|cause| cause.site).collect();
        charge(proof::refutation(states, ground, &causes, extent), Objection::MayChange)
    }

    /// Those of the charges that can be pinned on one of several fixes.
    fn pin<T>(&self, after: &Evaluation, fixes: &[&Fix], charges: impl Iterator<Item = (Spot, T)>) -> Vec<(usize, T)> {
        let Some(mut blame) = Blame::new(&self.current.project, &after.project, fixes) else { return Vec::new() };
        charges.filter_map(|(spot, charge)| Some((blame.culprit(&spot)?, charge))).collect()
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

    pub fn has_new_error(&self) -> bool {
        !self.uncovered.is_empty()
    }

    /// Whether an uncovered error has no fix that could be applied unasked.
    pub fn has_dead_end(&self) -> bool {
        if !self.has_new_error() {
            return false;
        }
        let is_new = |id: FaultId| self.uncovered.contains(&id);
        let sites = SpanSet::new(self.uncovered.iter().map(|error| error.site));
        // An oddity within a new error may be its cause, and have the repair.
        let is_relevant = |incident: &Incident<'_>| match incident.problem.is_error() {
            true => is_new(FaultId::of(incident)),
            false => sites.has_around(incident.site),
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
