//! Holds a rule to one pass over the code, though its matches may take several rounds to rewrite.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::find::Detection;
use super::guard::Trial;
use crate::source::Span;

#[derive(Default)]
pub struct OnePass {
    /// The first round's matches that have not been rewritten yet. `None` until that round.
    pending: Option<FxHashSet<Span>>,
}

impl OnePass {
    /// Leaves out the matches that the pass itself has made.
    ///
    /// An inner match goes first: once the outer one is replaced, nothing tells where its parts have gone.
    pub fn eligible(&mut self, mut found: Vec<Detection>) -> Vec<Detection> {
        let matches = found.iter().filter(|one| one.finding.is_one_pass).map(|one| one.finding.span);
        let pending = self.pending.get_or_insert_with(|| matches.collect());
        found.retain(|one| !one.finding.is_one_pass || pending.contains(&one.finding.span));
        for file in found.chunk_by_mut(|a, b| a.finding.span.file == b.finding.span.file) {
            if file.iter().any(|one| one.finding.is_one_pass) {
                file.sort_by_key(|one| (one.finding.span.end, Reverse(one.finding.span.start)));
            }
        }
        found
    }

    pub fn strike(&mut self, rewritten: &Detection) {
        if let Some(pending) = &mut self.pending {
            pending.remove(&rewritten.finding.span);
        }
    }

    /// Finds the pending matches again after a round's edits, which may have touched the spaces around them.
    pub fn follow(&mut self, trial: &Trial) {
        let follow = |span: &Span| {
            let wide = trial.map.widened(*span);
            let text = trial.evaluation.project.text(wide);
            wide.head(text.trim_end().len() as u32).tail(text.trim().len() as u32)
        };
        self.pending = self.pending.as_ref().map(|pending| pending.iter().map(follow).collect());
    }
}
