//! Decides which of a finding's fixes hold, how safe each is, and which may be chosen unasked.

use rustc_hash::FxHashMap;

use super::claims::Claims;
use super::find::Found;
use super::guard::{Harm, State, Trial};
use super::plan;
use super::result::{Safety, Skip};
use crate::edit::{Evidence, Fix};
use crate::project::Access;

/// A finding's fixes after the guard.
#[derive(Default)]
pub struct Verdict {
    /// The preferred one first.
    pub options: Vec<Choice>,
    /// Why a fix was dropped, if any was.
    pub dropped: Option<Dropped>,
}

#[derive(Clone)]
pub struct Choice {
    /// The position among the finding's fixes.
    pub fix: usize,
    pub safety: Safety,
    pub risk: Option<String>,
}

#[derive(Clone)]
pub enum Dropped {
    OutsidePaths,
    Harmful(Harm),
    Ineffective,
}

impl Verdict {
    pub fn skip(&self) -> Skip {
        match (self.options.first().map(|option| option.safety), &self.dropped) {
            (Some(Safety::Manual), _) => Skip::Manual,
            (Some(Safety::Unsafe), _) => Skip::Unsafe,
            (None, Some(Dropped::OutsidePaths)) => Skip::OutsidePaths,
            _ => Skip::NoFix,
        }
    }
}

/// A finding's position, and the position of one of its fixes.
pub type Candidate = (usize, usize);

#[derive(Clone, Default)]
struct Passed {
    plan_change: Option<String>,
    has_dead_end: bool,
    /// Set where it was tried against rivals.
    errors: usize,
    is_ambiguous: bool,
}

pub struct Vetting<'a> {
    state: &'a State<'a>,
    found: &'a [Found],
    results: FxHashMap<Candidate, Result<Passed, Dropped>>,
    /// The largest batch that passed, which is usually the very one that gets applied.
    pub kept: Option<(Vec<Candidate>, Trial)>,
}

impl<'a> Vetting<'a> {
    pub fn new(state: &'a State<'a>, found: &'a [Found]) -> Self {
        Self { state, found, results: FxHashMap::default(), kept: None }
    }

    pub fn fix(&self, (finding, fix): Candidate) -> &'a Fix {
        &self.found[finding].finding.fixes[fix]
    }

    pub fn has_tried(&self, finding: usize) -> bool {
        (0..self.found[finding].finding.fixes.len()).any(|fix| self.results.contains_key(&(finding, fix)))
    }

    /// Tries the fixes of these findings, in as few evaluations as possible.
    pub fn run(&mut self, findings: &[usize]) {
        let mut batches: Vec<(bool, Claims<'a>, Vec<Candidate>)> = Vec::new();
        let mut contests: Vec<(Vec<Claims<'a>>, Vec<Vec<Candidate>>)> = Vec::new();
        for &finding in findings {
            let candidates = (0..self.found[finding].finding.fixes.len())
                .map(|fix| (finding, fix))
                .filter(|candidate| self.is_writable(*candidate));
            let (mut rivals, mut others): (Vec<_>, Vec<_>) =
                candidates.partition(|candidate| self.fix(*candidate).evidence == Evidence::Plausible);
            if matches!(rivals[..], [only] if self.fix(only).variant.is_none()) {
                others.append(&mut rivals);
            }
            if !rivals.is_empty() {
                let fits = |(claims, _): &(Vec<Claims<'_>>, _)| {
                    claims.len() == rivals.len()
                        && claims.iter().zip(&rivals).all(|(claims, rival)| claims.allows(self.fix(*rival)))
                };
                let at = contests.iter().position(fits).unwrap_or_else(|| {
                    contests.push((rivals.iter().map(|_| Claims::default()).collect(), Vec::new()));
                    contests.len() - 1
                });
                contests[at].0.iter_mut().zip(&rivals).for_each(|(claims, rival)| _ = claims.take(self.fix(*rival)));
                contests[at].1.push(rivals);
            }
            for candidate in others {
                let fix = self.fix(candidate);
                let is_safe = fix.risk.is_none();
                let fits = |(safe, claims, members): &(bool, Claims<'_>, Vec<Candidate>)| {
                    *safe == is_safe && members.last().is_none_or(|last| last.0 != finding) && claims.allows(fix)
                };
                let at = batches.iter().position(fits).unwrap_or_else(|| {
                    batches.push((is_safe, Claims::default(), Vec::new()));
                    batches.len() - 1
                });
                batches[at].1.take(fix);
                batches[at].2.push(candidate);
            }
        }
        contests.iter().for_each(|(_, rivals)| self.compare(rivals));
        batches.iter().for_each(|(_, _, members)| self.batch(members));
    }

    fn is_writable(&self, candidate: Candidate) -> bool {
        let project = &self.state.current.project;
        let mut files = self.fix(candidate).edits.iter().map(|edit| edit.span.file);
        files.all(|file| file.index() < project.documents().len() && project.file(file).access == Access::Selected)
    }

    fn attempt(&self, candidates: &[Candidate]) -> Result<(Passed, Trial), Dropped> {
        let fixes: Vec<&Fix> = candidates.iter().map(|candidate| self.fix(*candidate)).collect();
        let trial = self.state.try_fixes(&fixes).map_err(Dropped::Harmful)?;
        if candidates
            .iter()
            .any(|(finding, _)| self.found[*finding].cause.is_some_and(|cause| trial.persisting.contains(&cause)))
        {
            return Err(Dropped::Ineffective);
        }
        let passed = Passed {
            plan_change: fixes.iter().any(|fix| fix.risk.is_none()).then(|| self.state.plan_change(&trial)).flatten(),
            has_dead_end: fixes.iter().any(|fix| fix.evidence == Evidence::Plausible) && trial.has_dead_end()
                || fixes.iter().any(|fix| self.depends_on_filler(fix, &trial)),
            errors: trial.errors,
            is_ambiguous: false,
        };
        Ok((passed, trial))
    }

    fn depends_on_filler(&self, fix: &Fix, trial: &Trial) -> bool {
        fix.variant.as_ref().is_some_and(|edits| {
            let variant = self.state.try_fixes(&[&Fix::guess("", edits.clone())]);
            !variant.is_ok_and(|variant| plans_alike(trial, &variant))
        })
    }

    /// Tries fixes together, and by halves where something has to be pinned on one of them.
    fn batch(&mut self, candidates: &[Candidate]) {
        let result = self.attempt(candidates);
        let is_clean = result.as_ref().is_ok_and(|(passed, _)| passed.plan_change.is_none() && !passed.has_dead_end);
        if !is_clean && candidates.len() > 1 {
            drop(result);
            return candidates.chunks(candidates.len().div_ceil(2)).for_each(|half| self.batch(half));
        }
        let result = result.map(|(passed, trial)| {
            if self.kept.as_ref().is_none_or(|(kept, _)| kept.len() < candidates.len()) {
                self.kept = Some((candidates.to_vec(), trial));
            }
            passed
        });
        self.results.extend(candidates.iter().map(|candidate| (*candidate, result.clone())));
    }

    /// Tries each finding's rival fixes against one another. Where the best plan differently, none can be chosen.
    ///
    /// All the first rivals are tried together, then all the second ones; by halves unless that ends in a clean draw.
    fn compare(&mut self, contests: &[Vec<Candidate>]) {
        let sides: Vec<Vec<Candidate>> =
            (0..contests[0].len()).map(|side| contests.iter().map(|rivals| rivals[side]).collect()).collect();
        let attempts: Vec<_> = sides.iter().map(|side| self.attempt(side)).collect();
        let contenders = || attempts.iter().flatten().filter(|(passed, _)| !passed.has_dead_end);
        let best = contenders().map(|(passed, _)| passed.rank()).min();
        let tied: Vec<&Trial> =
            contenders().filter(|(passed, _)| Some(passed.rank()) == best).map(|(_, trial)| trial).collect();
        let is_ambiguous = tied.windows(2).any(|pair| !plans_alike(pair[0], pair[1]));
        let is_draw = tied.len() == sides.len() && !is_ambiguous && best.is_some_and(|(changes_plan, _)| !changes_plan);
        let results: Vec<_> =
            attempts.into_iter().map(|attempt| attempt.map(|(passed, _)| Passed { is_ambiguous, ..passed })).collect();
        if !is_draw && contests.len() > 1 {
            return contests.chunks(contests.len().div_ceil(2)).for_each(|half| self.compare(half));
        }
        for (side, result) in sides.iter().zip(results) {
            self.results.extend(side.iter().map(|rival| (*rival, result.clone())));
        }
    }

    /// A fix that was never tried is taken at its rule's word.
    pub fn verdict(&self, finding: usize) -> Verdict {
        let mut verdict = Verdict::default();
        let mut ranked = Vec::new();
        for (index, fix) in self.found[finding].finding.fixes.iter().enumerate() {
            let untried =
                || if self.is_writable((finding, index)) { Ok(Passed::default()) } else { Err(Dropped::OutsidePaths) };
            match self.results.get(&(finding, index)).cloned().unwrap_or_else(untried) {
                Err(dropped) => _ = verdict.dropped.get_or_insert(dropped),
                Ok(passed) => {
                    let evidence = match fix.evidence {
                        Evidence::Plausible if passed.has_dead_end || passed.is_ambiguous => Evidence::Guess,
                        evidence => evidence,
                    };
                    let rank = if fix.evidence == Evidence::Plausible {
                        passed.rank()
                    } else {
                        (passed.plan_change.is_some(), 0)
                    };
                    let risk = fix
                        .risk
                        .clone()
                        .or(passed.plan_change.map(|address| format!("it changes {address}, which works today")));
                    ranked.push(((evidence, rank), index, risk));
                }
            }
        }
        ranked.sort_by_key(|(rank, index, _)| (*rank, *index));
        // Where the fix that the code points to cannot be written, a lesser one must not take its place.
        let is_displaced = matches!(verdict.dropped, Some(Dropped::OutsidePaths));
        verdict.options.extend(ranked.into_iter().enumerate().map(|(place, ((evidence, _), fix, risk))| {
            let safety = match (evidence, &risk) {
                (Evidence::Guess, _) => Safety::Manual,
                _ if is_displaced && (place > 0 || fix > 0 || evidence == Evidence::Plausible) => Safety::Manual,
                (_, Some(_)) => Safety::Unsafe,
                (_, None) => Safety::Safe,
            };
            Choice { fix, safety, risk }
        }));
        verdict
    }
}

impl Passed {
    fn rank(&self) -> (bool, usize) {
        (self.plan_change.is_some(), self.errors)
    }
}

fn plans_alike(a: &Trial, b: &Trial) -> bool {
    plan::difference(&a.evaluation, &a.evaluation, &b.evaluation).is_none()
}
