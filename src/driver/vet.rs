//! Sorts the fixes of many findings into sets that can be tried together, and keeps what became of each.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::attempt::{Bench, Candidate, KeptTrial, Ruling, Rulings, claim};
use super::claims::Claims;
use super::find::Detection;
use super::guard::{State, Trial};
use super::verdict::{Dropped, Effects, Verdict};
use crate::edit::{Evidence, Fix, Ground};
use crate::project::Access;
use crate::semantic::FaultId;
use crate::terraform::FileRole;

pub struct Vetting<'a> {
    bench: Bench<'a>,
    results: FxHashMap<Candidate, Ruling>,
    /// The largest batch that passed, which is usually the very one that gets applied.
    kept: Option<KeptTrial>,
}

/// Fixes of different findings that can be tried in one evaluation.
struct Batch<'a> {
    /// Each ground has a batch of its own, as have the unsafe fixes, whose changes to the plan would be laid on the rest.
    ground: Option<Ground>,
    /// Fixes to var files keep to themselves too. They reach few environments, and often fail by changing their plans,
    /// which would have all that the other fixes reach evaluated again and again.
    is_of_values: bool,
    claims: Claims<'a>,
    members: Vec<Candidate>,
}

/// Findings with equally many rival fixes. All the first rivals can be tried together, and so on.
struct Contest<'a> {
    /// By the rival's position.
    claims: Vec<Claims<'a>>,
    /// By finding.
    rivals: Vec<Vec<Candidate>>,
}

impl<'a> Vetting<'a> {
    pub fn new(state: &'a State<'a>, found: &'a [Detection]) -> Self {
        Self { bench: Bench { state, found }, results: FxHashMap::default(), kept: None }
    }

    pub fn run(&mut self, findings: &[usize]) {
        let (mut batches, mut contests) = (Vec::new(), Vec::new());
        for &finding in findings {
            let writable = self.candidates(finding).filter(|candidate| self.is_writable(*candidate));
            let (mut rivals, mut others): (Vec<_>, Vec<_>) =
                writable.partition(|candidate| self.fix(*candidate).evidence == Evidence::Plausible);
            if matches!(rivals[..], [only] if self.fix(only).variant.is_none()) {
                others.append(&mut rivals);
            }
            if !rivals.is_empty() {
                self.enter(&mut contests, rivals);
            }
            for candidate in others {
                self.join(&mut batches, candidate);
            }
        }
        let (bench, contests) = (self.bench, contests.par_iter());
        let contested = contests.map(|contest| bench.compare(&contest.rivals));
        let tried = batches.par_iter().map(|batch| bench.try_batch(&batch.members));
        let earlier = Rulings { results: Vec::new(), kept: self.kept.take() };
        let rulings = earlier.and(contested.chain(tried).reduce(Rulings::default, Rulings::and));
        self.results.extend(rulings.results);
        self.kept = rulings.kept;
    }

    /// A fix that was never tried is taken at its rule's word.
    pub fn verdict(&self, finding: usize) -> Verdict {
        Verdict::new(&self.bench.found[finding].finding.fixes, |fix| {
            match self.results.get(&Candidate { finding, fix }) {
                Some(result) => result.clone(),
                None if self.is_writable(Candidate { finding, fix }) => Ok(Effects::default()),
                None => Err(Dropped::OutsidePaths),
            }
        })
    }

    pub fn fix(&self, candidate: Candidate) -> &'a Fix {
        self.bench.fix(candidate)
    }

    pub fn has_tried(&self, finding: usize) -> bool {
        self.candidates(finding).any(|candidate| self.results.contains_key(&candidate))
    }

    /// The faults that these fixes are to mend.
    pub fn causes(&self, candidates: &[Candidate]) -> Vec<FaultId> {
        self.bench.causes(candidates)
    }

    /// The trial of exactly these fixes, if it is at hand.
    pub fn take_trial(&mut self, candidates: &[Candidate]) -> Option<Trial> {
        self.kept.take_if(|kept| kept.candidates == candidates).map(|kept| kept.trial)
    }

    fn candidates(&self, finding: usize) -> impl Iterator<Item = Candidate> + use<> {
        (0..self.bench.found[finding].finding.fixes.len()).map(move |fix| Candidate { finding, fix })
    }

    fn is_writable(&self, candidate: Candidate) -> bool {
        let (project, fix) = (&self.bench.state.current.project, self.fix(candidate));
        let mut files = fix.edits.iter().map(|edit| edit.span.file).chain(fix.removed.iter().copied());
        files.all(|file| file.index() < project.documents().len() && project.file(file).access == Access::Selected)
    }

    fn join(&self, batches: &mut Vec<Batch<'a>>, candidate: Candidate) {
        let fix = self.fix(candidate);
        let ground = claim(fix);
        let project = &self.bench.state.current.project;
        let is_of_values = fix.edits.iter().all(|edit| project.file(edit.span.file).role == FileRole::Variables);
        for batch in batches.iter_mut().filter(|batch| batch.ground == ground && batch.is_of_values == is_of_values) {
            let has_alternative = batch.members.last().is_some_and(|last| last.finding == candidate.finding);
            if !has_alternative && batch.claims.take(fix) {
                batch.members.push(candidate);
                return;
            }
        }
        let mut claims = Claims::default();
        claims.take(fix);
        batches.push(Batch { ground, is_of_values, claims, members: vec![candidate] });
    }

    fn enter(&self, contests: &mut Vec<Contest<'a>>, rivals: Vec<Candidate>) {
        let has_room = |contest: &Contest<'a>| {
            contest.claims.len() == rivals.len()
                && contest.claims.iter().zip(&rivals).all(|(claims, rival)| claims.allows(self.fix(*rival)))
        };
        let position = contests.iter().position(has_room).unwrap_or(contests.len());
        if position == contests.len() {
            contests.push(Contest { claims: rivals.iter().map(|_| Claims::default()).collect(), rivals: Vec::new() });
        }
        let contest = &mut contests[position];
        for (claims, rival) in contest.claims.iter_mut().zip(&rivals) {
            claims.take(self.fix(*rival));
        }
        contest.rivals.push(rivals);
    }
}
