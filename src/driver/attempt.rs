//! Tries a set of fixes in as few evaluations as possible, and rules on each.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::blame::Blame;
use super::find::Detection;
use super::guard::{Charge, Objection, State, Trial};
use super::plan::{Comparison, States};
use super::verdict::{Dropped, Effects};
use crate::edit::{Evidence, Fix, Ground};
use crate::rule::Group;
use crate::semantic::FaultId;
use crate::source::FileId;

/// Up to this many, fixes that fail together are tried one by one, since halves would mostly fail too.
const TRIED_SINGLY: usize = 4;

/// One fix of one finding, each by its position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Candidate {
    pub finding: usize,
    pub fix: usize,
}

pub type Ruling = Result<Effects, Dropped>;

#[derive(Default)]
pub struct Rulings {
    pub results: Vec<(Candidate, Ruling)>,
    /// The largest set that passed, which is usually the very one that gets applied.
    pub kept: Option<KeptTrial>,
}

pub struct KeptTrial {
    pub candidates: Vec<Candidate>,
    pub trial: Trial,
}

impl Rulings {
    pub fn alike(candidates: &[Candidate], ruling: &Ruling) -> Self {
        Self { results: candidates.iter().map(|candidate| (*candidate, ruling.clone())).collect(), kept: None }
    }

    pub fn and(mut self, other: Self) -> Self {
        let size = |rulings: &Self| rulings.kept.as_ref().map_or(0, |kept| kept.candidates.len());
        if size(&other) > size(&self) {
            self.kept = other.kept;
        }
        self.results.extend(other.results);
        self
    }
}

pub struct Attempt {
    pub effects: Effects,
    pub trial: Trial,
    /// The objections to single fixes, by their positions.
    objections: Vec<(usize, Objection)>,
}

impl Attempt {
    pub fn is_clean(&self) -> bool {
        self.effects.objection.is_none() && !self.effects.has_dead_end
    }
}

/// The findings of one round, and the state that their fixes are tried on.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub state: &'a State<'a>,
    pub found: &'a [Detection],
}

impl<'a> Bench<'a> {
    pub fn fix(self, candidate: Candidate) -> &'a Fix {
        &self.found[candidate.finding].finding.fixes[candidate.fix]
    }

    /// The faults that these fixes are to mend.
    pub fn causes(self, candidates: &[Candidate]) -> Vec<FaultId> {
        candidates.iter().filter_map(|candidate| self.found[candidate.finding].cause).collect()
    }

    /// Tries fixes together. If that fails, those that are surely to blame are set aside, and the rest tried again.
    pub fn try_batch(self, candidates: &[Candidate]) -> Rulings {
        let attempt = self.attempt(candidates);
        if self.speaks_for_each(candidates, &attempt) || attempt.as_ref().is_ok_and(Attempt::is_clean) {
            let rulings = Rulings::alike(candidates, &ruling_of(&attempt));
            let kept = attempt.ok().map(|Attempt { trial, .. }| KeptTrial { candidates: candidates.to_vec(), trial });
            return Rulings { kept, ..rulings };
        }
        let blamed = self.blamed(candidates, attempt);
        let rest = candidates.iter().enumerate().filter(|(position, _)| !blamed.contains_key(position));
        let rest: Vec<Candidate> = rest.map(|(_, candidate)| *candidate).collect();
        // Where few are found at a time, to try all the rest again and again would take too long.
        let is_well_sifted = blamed.len() * 4 >= candidates.len() && !rest.is_empty();
        let parts = if is_well_sifted { vec![&rest[..]] } else { parts(&rest, |one| self.file_of(*one)) };
        let results = blamed.into_iter().map(|(position, ruling)| (candidates[position], ruling)).collect();
        let others = parts.into_par_iter().map(|part| self.try_batch(part)).reduce(Rulings::default, Rulings::and);
        Rulings { results, kept: None }.and(others)
    }

    /// Several findings may ask for the very same change.
    pub fn distinct_fixes(self, candidates: &[Candidate]) -> usize {
        let fixes = candidates.iter().map(|candidate| self.fix(*candidate));
        fixes.unique_by(|fix| (&fix.edits, &fix.created, &fix.removed, fix.evidence, claim(fix))).count()
    }

    /// Whether an attempt was of a single fix, so that each finding would get the same on its own.
    pub fn speaks_for_each(self, candidates: &[Candidate], attempt: &Result<Attempt, Charge<Dropped>>) -> bool {
        let may_mend_some = matches!(attempt, Err(Charge { against_all: Dropped::Ineffective, .. }));
        candidates.len() == 1 || (!may_mend_some && self.distinct_fixes(candidates) == 1)
    }

    pub fn file_of(self, candidate: Candidate) -> FileId {
        self.found[candidate.finding].finding.span.file
    }

    pub fn attempt(self, candidates: &[Candidate]) -> Result<Attempt, Charge<Dropped>> {
        let fixes: Vec<&Fix> = candidates.iter().map(|candidate| self.fix(*candidate)).collect();
        let trial = self.state.try_fixes(&fixes).map_err(|charge| charge.map(Dropped::Harmful))?;
        let is_ineffective = |position: &usize| {
            let found = &self.found[candidates[*position].finding];
            found.cause.is_some_and(|cause| {
                trial.persisting.contains(&cause) || (found.is_latent && trial.still_offers(cause))
            })
        };
        let ineffective: Vec<usize> = (0..candidates.len()).filter(is_ineffective).collect();
        if !ineffective.is_empty() {
            // Two fixes may undo each other, as when each renames one side of a mismatch.
            let mut blame = Blame::new(&self.state.current.project, &trial.evaluation.project, &fixes);
            let mut is_alone = |position: usize| {
                let cause = self.found[candidates[position].finding].cause;
                blame.as_mut().zip(cause).and_then(|(blame, cause)| blame.culprit_at(cause.site)) == Some(position)
            };
            let alone = ineffective.into_iter().filter(|position| is_alone(*position));
            let against_each = alone.map(|position| (position, Dropped::Ineffective)).collect();
            return Err(Charge { against_all: Dropped::Ineffective, against_each });
        }
        let plausible = || candidates.iter().filter(|candidate| self.fix(**candidate).evidence == Evidence::Plausible);
        // Code that is only suspicious works, so it hides no error, and one that follows its fix is that fix's doing.
        let is_suspicion = |candidate: &Candidate| self.found[candidate.finding].rule.group == Group::Suspicious;
        let has_dead_end = (plausible().any(is_suspicion) && trial.has_new_error())
            || (plausible().next().is_some() && trial.has_dead_end())
            || fixes.iter().any(|fix| self.depends_on_filler(fix, &trial));
        let mut ground = fixes.iter().filter_map(|fix| claim(fix)).min();
        if has_dead_end && self.distinct_fixes(candidates) > 1 {
            // They will be tried again in parts, so a proof would be in vain.
            ground = ground.and(Some(Ground::Identity));
        }
        let mut effects = Effects { errors_left: trial.errors, has_dead_end, ..Effects::default() };
        let mut objections = Vec::new();
        if let Some(ground) = ground
            && let Some(charge) = self.state.objection(&trial, &fixes, ground, &self.causes(candidates))
        {
            (effects.objection, objections) = (Some(charge.against_all), charge.against_each);
        }
        Ok(Attempt { effects, trial, objections })
    }

    /// The rulings that a failed attempt settles, by the position of the fix.
    fn blamed(self, candidates: &[Candidate], attempt: Result<Attempt, Charge<Dropped>>) -> BTreeMap<usize, Ruling> {
        let mut blamed = BTreeMap::new();
        match attempt {
            Ok(Attempt { effects, objections, .. }) => {
                for (position, objection) in objections {
                    // Only a plausible fix is asked for a dead end, and the whole does not tell whose that is.
                    if !effects.has_dead_end || self.fix(candidates[position]).evidence != Evidence::Plausible {
                        let effects = Effects { objection: Some(objection), has_dead_end: false, ..effects.clone() };
                        blamed.entry(position).or_insert(Ok(effects));
                    }
                }
            }
            Err(charge) => blamed.extend(charge.against_each.into_iter().map(|(position, why)| (position, Err(why)))),
        }
        blamed
    }

    fn depends_on_filler(self, fix: &Fix, trial: &Trial) -> bool {
        let Some(edits) = &fix.variant else { return false };
        match self.state.try_fixes(&[&Fix::guess("", edits.clone())]) {
            Ok(variant) => !plans_alike(trial, &variant),
            Err(_) => true,
        }
    }
}

/// Splits a set that has failed. Fixes in one file tend to fare alike, so it is cut between two files if it can be.
pub fn parts<T>(all: &[T], file_of: impl Fn(&T) -> FileId) -> Vec<&[T]> {
    if all.len() <= TRIED_SINGLY {
        return all.chunks(1).collect();
    }
    let middle = all.len().div_ceil(2);
    let borders = (1..all.len()).filter(|&at| file_of(&all[at - 1]) != file_of(&all[at]));
    let (first, second) = all.split_at(borders.min_by_key(|at| at.abs_diff(middle)).unwrap_or(middle));
    vec![first, second]
}

pub fn ruling_of(attempt: &Result<Attempt, Charge<Dropped>>) -> Ruling {
    attempt.as_ref().map(|attempt| attempt.effects.clone()).map_err(|charge| charge.against_all.clone())
}

pub fn plans_alike(a: &Trial, b: &Trial) -> bool {
    let states = States { baseline: &a.evaluation, before: &a.evaluation, after: &b.evaluation };
    Comparison::of_content().in_environments(states).is_empty()
}

/// The ground that a fix has to be held to. A guess is never applied unasked, so it is only compared where values are known.
pub fn claim(fix: &Fix) -> Option<Ground> {
    match (&fix.risk, fix.evidence) {
        (Some(_), _) => None,
        (None, Evidence::Guess) => Some(Ground::Identity),
        (None, _) => Some(fix.ground),
    }
}
