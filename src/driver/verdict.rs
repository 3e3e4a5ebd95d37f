//! What the guard made of one finding's fixes, and which of them is preferred.

use super::guard::{Harm, Objection};
use super::result::{Safety, Skip};
use crate::edit::{Evidence, Fix};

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

/// What a trial showed of a fix that does no harm.
#[derive(Clone, Default)]
pub struct Effects {
    pub objection: Option<Objection>,
    /// It leads to an error that has no repair, or to a plan that depends on a value which tfmod made up.
    pub has_dead_end: bool,
    pub errors_left: usize,
    /// A rival does as well, and plans differently.
    pub is_ambiguous: bool,
}

/// How well a fix did. The least is the best, and the earlier field counts for more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merit {
    pub changes_plan: bool,
    errors_left: usize,
}

struct Ranked {
    evidence: Evidence,
    merit: Merit,
    is_refuted: bool,
    position: usize,
    risk: Option<String>,
}

impl Effects {
    pub fn merit(&self) -> Merit {
        Merit { changes_plan: matches!(self.objection, Some(Objection::Changes(_))), errors_left: self.errors_left }
    }
}

impl Verdict {
    /// `result` gives what became of the fix at a position.
    pub fn new(fixes: &[Fix], result: impl Fn(usize) -> Result<Effects, Dropped>) -> Self {
        let mut verdict = Self::default();
        let mut ranked = Vec::new();
        for (position, fix) in fixes.iter().enumerate() {
            match result(position) {
                Ok(effects) => ranked.push(Ranked::new(fix, position, effects)),
                Err(dropped) => _ = verdict.dropped.get_or_insert(dropped),
            }
        }
        ranked.sort_by_key(|one| (one.evidence, one.merit, one.is_refuted, one.position));
        // Where the fix that the code points to cannot be written, a lesser one must not take its place.
        let is_displaced = matches!(verdict.dropped, Some(Dropped::OutsidePaths));
        for (place, Ranked { evidence, position, risk, .. }) in ranked.into_iter().enumerate() {
            let is_first_choice = place == 0 && position == 0 && evidence == Evidence::Evident;
            let safety = if evidence == Evidence::Guess || (is_displaced && !is_first_choice) {
                Safety::Manual
            } else if risk.is_some() {
                Safety::Unsafe
            } else {
                Safety::Safe
            };
            verdict.options.push(Choice { fix: position, safety, risk });
        }
        verdict
    }

    pub fn skip(&self) -> Skip {
        match (self.options.first().map(|option| option.safety), &self.dropped) {
            (Some(Safety::Manual), _) => Skip::Manual,
            (Some(Safety::Unsafe), _) => Skip::Unsafe,
            (None, Some(Dropped::OutsidePaths)) => Skip::OutsidePaths,
            _ => Skip::NoFix,
        }
    }
}

impl Ranked {
    fn new(fix: &Fix, position: usize, effects: Effects) -> Self {
        let (mut evidence, mut merit) = (fix.evidence, effects.merit());
        if evidence != Evidence::Plausible {
            // Only rivals are weighed by their results. Any other fix keeps the place that its rule gave it.
            merit.errors_left = 0;
        } else if effects.has_dead_end || effects.is_ambiguous {
            evidence = Evidence::Guess;
        }
        let objection = effects.objection.as_ref().map(Objection::to_string);
        Self { evidence, merit, is_refuted: objection.is_some(), position, risk: fix.risk.clone().or(objection) }
    }
}
