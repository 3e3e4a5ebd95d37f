//! Tries the rival fixes of findings against one another. Where the best plan differently, none can be chosen.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::attempt::{Attempt, Bench, Candidate, Ruling, Rulings, parts, plans_alike, ruling_of};
use super::guard::Charge;
use super::verdict::{Dropped, Effects};
use crate::edit::Edit;

/// The first rival of every finding, or the second, and so on.
struct Side {
    candidates: Vec<Candidate>,
    /// Many findings may ask for the very same fix, such as one to the declaration that they all run into.
    distinct_fixes: usize,
    attempt: Result<Attempt, Charge<Dropped>>,
}

impl Bench<'_> {
    /// `rivals` has equally many for each finding. Those that one trial of each side does not settle are tried in parts.
    pub fn compare(self, rivals: &[Vec<Candidate>]) -> Rulings {
        let side = |position: usize| {
            let candidates: Vec<Candidate> = rivals.iter().map(|of_finding| of_finding[position]).collect();
            Side { distinct_fixes: self.distinct_fixes(&candidates), attempt: self.attempt(&candidates), candidates }
        };
        let sides: Vec<Side> = (0..rivals[0].len()).map(side).collect();
        let is_one_dispute = rivals.len() == 1 || self.is_one_dispute(&sides);
        let contenders = || sides.iter().flat_map(|side| &side.attempt).filter(|it| !it.effects.has_dead_end);
        let best = contenders().map(|attempt| attempt.effects.merit()).min();
        let tied: Vec<&Attempt> = contenders().filter(|attempt| Some(attempt.effects.merit()) == best).collect();
        let is_ambiguous = tied.windows(2).any(|pair| !plans_alike(&pair[0].trial, &pair[1].trial));
        let is_clean_draw = tied.len() == sides.len() && tied.iter().all(|attempt| attempt.is_clean());
        if !is_one_dispute && (is_ambiguous || !is_clean_draw) {
            let most_shared = (0..sides.len()).min_by_key(|position| sides[*position].distinct_fixes).unwrap_or(0);
            // A trial is a whole evaluation, too large to hold while the parts are tried.
            drop(sides);
            let parts = self.parts_by_fix(rivals, most_shared);
            return parts.par_iter().map(|part| self.compare(part)).reduce(Rulings::default, Rulings::and);
        }
        let rulings = |side: &Side| {
            let ruling: Ruling = ruling_of(&side.attempt).map(|effects| Effects { is_ambiguous, ..effects });
            Rulings::alike(&side.candidates, &ruling)
        };
        sides.iter().map(rulings).fold(Rulings::default(), Rulings::and)
    }

    /// Whether the findings stand or fall together: all sides but one are a single fix, and that one passed.
    fn is_one_dispute(self, sides: &[Side]) -> bool {
        let mut several = sides.iter().filter(|side| !self.speaks_for_each(&side.candidates, &side.attempt));
        match (several.next(), several.next()) {
            (None, _) => true,
            (Some(side), None) => sides.len() > 1 && side.attempt.as_ref().is_ok_and(Attempt::is_clean),
            (Some(_), Some(_)) => false,
        }
    }

    /// Findings that share their fix on this side stay together, unless all of them do.
    fn parts_by_fix(self, rivals: &[Vec<Candidate>], side: usize) -> Vec<Vec<Vec<Candidate>>> {
        let mut by_fix: IndexMap<&[Edit], Vec<Vec<Candidate>>> = IndexMap::new();
        for of_finding in rivals {
            by_fix.entry(&self.fix(of_finding[side]).edits).or_default().push(of_finding.clone());
        }
        let families: Vec<Vec<Vec<Candidate>>> = match by_fix.len() {
            1 => rivals.iter().map(|of_finding| vec![of_finding.clone()]).collect(),
            _ => by_fix.into_values().collect(),
        };
        parts(&families, |family| self.file_of(family[0][0])).into_iter().map(<[_]>::concat).collect()
    }
}
