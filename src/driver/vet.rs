//! Tries the fixes of many findings, in as few evaluations as possible.

use rustc_hash::FxHashMap;

use super::claims::Claims;
use super::find::Detection;
use super::guard::{State, Trial};
use super::plan::{Comparison, States};
use super::verdict::{Dropped, Effects, Verdict};
use crate::edit::{Evidence, Fix, Ground};
use crate::project::Access;
use crate::semantic::FaultId;

/// One fix of one finding, each by its position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Candidate {
    pub finding: usize,
    pub fix: usize,
}

pub struct Vetting<'a> {
    state: &'a State<'a>,
    found: &'a [Detection],
    results: FxHashMap<Candidate, Result<Effects, Dropped>>,
    /// The largest batch that passed, which is usually the very one that gets applied.
    kept: Option<KeptTrial>,
}

struct KeptTrial {
    candidates: Vec<Candidate>,
    trial: Trial,
}

struct Attempt {
    effects: Effects,
    trial: Trial,
}

/// Fixes of different findings that can be tried in one evaluation.
struct Batch<'a> {
    /// Each ground has a batch of its own, as have the unsafe fixes, whose changes to the plan would be laid on the rest.
    ground: Option<Ground>,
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
        Self { state, found, results: FxHashMap::default(), kept: None }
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
        for contest in contests {
            self.compare(&contest.rivals);
        }
        for batch in batches {
            self.try_batch(&batch.members);
        }
    }

    /// A fix that was never tried is taken at its rule's word.
    pub fn verdict(&self, finding: usize) -> Verdict {
        Verdict::new(&self.found[finding].finding.fixes, |fix| match self.results.get(&Candidate { finding, fix }) {
            Some(result) => result.clone(),
            None if self.is_writable(Candidate { finding, fix }) => Ok(Effects::default()),
            None => Err(Dropped::OutsidePaths),
        })
    }

    pub fn fix(&self, candidate: Candidate) -> &'a Fix {
        &self.found[candidate.finding].finding.fixes[candidate.fix]
    }

    pub fn has_tried(&self, finding: usize) -> bool {
        self.candidates(finding).any(|candidate| self.results.contains_key(&candidate))
    }

    /// The faults that these fixes are to mend.
    pub fn causes(&self, candidates: &[Candidate]) -> Vec<FaultId> {
        candidates.iter().filter_map(|candidate| self.found[candidate.finding].cause).collect()
    }

    /// The trial of exactly these fixes, if it is at hand.
    pub fn take_trial(&mut self, candidates: &[Candidate]) -> Option<Trial> {
        self.kept.take_if(|kept| kept.candidates == candidates).map(|kept| kept.trial)
    }

    fn candidates(&self, finding: usize) -> impl Iterator<Item = Candidate> + use<> {
        (0..self.found[finding].finding.fixes.len()).map(move |fix| Candidate { finding, fix })
    }

    fn is_writable(&self, candidate: Candidate) -> bool {
        let (project, fix) = (&self.state.current.project, self.fix(candidate));
        let mut files = fix.edits.iter().map(|edit| edit.span.file).chain(fix.removed.iter().copied());
        files.all(|file| file.index() < project.documents().len() && project.file(file).access == Access::Selected)
    }

    fn join(&self, batches: &mut Vec<Batch<'a>>, candidate: Candidate) {
        let fix = self.fix(candidate);
        let ground = claim(fix);
        for batch in batches.iter_mut().filter(|batch| batch.ground == ground) {
            let has_alternative = batch.members.last().is_some_and(|last| last.finding == candidate.finding);
            if !has_alternative && batch.claims.take(fix) {
                batch.members.push(candidate);
                return;
            }
        }
        let mut claims = Claims::default();
        claims.take(fix);
        batches.push(Batch { ground, claims, members: vec![candidate] });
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

    fn attempt(&self, candidates: &[Candidate]) -> Result<Attempt, Dropped> {
        let fixes: Vec<&Fix> = candidates.iter().map(|candidate| self.fix(*candidate)).collect();
        let trial = self.state.try_fixes(&fixes).map_err(Dropped::Harmful)?;
        let causes = self.causes(candidates);
        let latent = candidates.iter().map(|candidate| &self.found[candidate.finding]).filter(|found| found.is_latent);
        if causes.iter().any(|cause| trial.persisting.contains(cause))
            || latent.filter_map(|found| found.cause).any(|cause| trial.still_offers(cause))
        {
            return Err(Dropped::Ineffective);
        }
        let mut effects = Effects { errors_left: trial.errors, ..Effects::default() };
        if let Some(ground) = fixes.iter().filter_map(|fix| claim(fix)).min() {
            effects.objection = self.state.objection(&trial, ground, &causes);
        }
        effects.has_dead_end = (fixes.iter().any(|fix| fix.evidence == Evidence::Plausible) && trial.has_dead_end())
            || fixes.iter().any(|fix| self.depends_on_filler(fix, &trial));
        Ok(Attempt { effects, trial })
    }

    fn depends_on_filler(&self, fix: &Fix, trial: &Trial) -> bool {
        let Some(edits) = &fix.variant else { return false };
        match self.state.try_fixes(&[&Fix::guess("", edits.clone())]) {
            Ok(variant) => !plans_alike(trial, &variant),
            Err(_) => true,
        }
    }

    /// Tries fixes together, and by halves where something has to be pinned on one of them.
    fn try_batch(&mut self, candidates: &[Candidate]) {
        let attempt = self.attempt(candidates);
        let is_clean = |attempt: &Attempt| attempt.effects.objection.is_none() && !attempt.effects.has_dead_end;
        if candidates.len() > 1 && !attempt.as_ref().is_ok_and(is_clean) {
            // A trial is a whole evaluation, too large to hold while the halves are tried.
            drop(attempt);
            for half in candidates.chunks(candidates.len().div_ceil(2)) {
                self.try_batch(half);
            }
            return;
        }
        self.record(candidates, effects_of(&attempt));
        if let Ok(Attempt { trial, .. }) = attempt
            && self.kept.as_ref().is_none_or(|kept| kept.candidates.len() < candidates.len())
        {
            self.kept = Some(KeptTrial { candidates: candidates.to_vec(), trial });
        }
    }

    /// Tries each finding's rival fixes against one another. Where the best plan differently, none can be chosen.
    ///
    /// Several findings are settled at once only by a clean draw; otherwise they are tried by halves.
    fn compare(&mut self, rivals: &[Vec<Candidate>]) {
        let sides: Vec<Vec<Candidate>> =
            (0..rivals[0].len()).map(|side| rivals.iter().map(|of_finding| of_finding[side]).collect()).collect();
        let attempts: Vec<_> = sides.iter().map(|side| self.attempt(side)).collect();
        let contenders = || attempts.iter().flatten().filter(|attempt| !attempt.effects.has_dead_end);
        let best = contenders().map(|attempt| attempt.effects.merit()).min();
        let tied: Vec<&Attempt> = contenders().filter(|attempt| Some(attempt.effects.merit()) == best).collect();
        let is_ambiguous = tied.windows(2).any(|pair| !plans_alike(&pair[0].trial, &pair[1].trial));
        let is_clean_draw = tied.len() == sides.len()
            && !is_ambiguous
            && tied.iter().all(|attempt| attempt.effects.objection.is_none());
        let results: Vec<_> = attempts.into_iter().map(|attempt| effects_of(&attempt)).collect();
        if rivals.len() > 1 && !is_clean_draw {
            for half in rivals.chunks(rivals.len().div_ceil(2)) {
                self.compare(half);
            }
            return;
        }
        for (side, result) in sides.iter().zip(results) {
            self.record(side, result.map(|effects| Effects { is_ambiguous, ..effects }));
        }
    }

    fn record(&mut self, candidates: &[Candidate], result: Result<Effects, Dropped>) {
        self.results.extend(candidates.iter().map(|candidate| (*candidate, result.clone())));
    }
}

fn effects_of(attempt: &Result<Attempt, Dropped>) -> Result<Effects, Dropped> {
    attempt.as_ref().map(|attempt| attempt.effects.clone()).map_err(Dropped::clone)
}

fn plans_alike(a: &Trial, b: &Trial) -> bool {
    Comparison::of_content()
        .in_environments(States { baseline: &a.evaluation, before: &a.evaluation, after: &b.evaluation })
        .is_none()
}

/// The ground that a fix has to be held to. A guess is never applied unasked, so it is only compared where values are known.
fn claim(fix: &Fix) -> Option<Ground> {
    match (&fix.risk, fix.evidence) {
        (Some(_), _) => None,
        (None, Evidence::Guess) => Some(Ground::Identity),
        (None, _) => Some(fix.ground),
    }
}
