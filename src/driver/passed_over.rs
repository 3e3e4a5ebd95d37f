//! Findings that were not fixed in one round, recognised again in later ones.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::find::Detection;
use crate::edit::SpanMap;
use crate::source::{FileId, Span};

/// By the name of the rule.
#[derive(Default)]
pub struct PassedOver(FxHashMap<String, Places>);

/// Each as the edits since have widened it. A finding keeps at least one of its ends.
#[derive(Default)]
struct Places {
    by_start: BTreeMap<(FileId, u32), Span>,
    by_end: BTreeMap<(FileId, u32), Span>,
}

impl PassedOver {
    pub fn insert(&mut self, found: &Detection) {
        self.0.entry(found.rule.name.to_string()).or_default().insert(found.finding.span);
    }

    pub fn has(&self, found: &Detection) -> bool {
        let (span, Some(places)) = (found.finding.span, self.0.get(&*found.rule.name)) else { return false };
        let alike = [places.by_start.get(&(span.file, span.start)), places.by_end.get(&(span.file, span.end))];
        alike.into_iter().flatten().any(|place| place.contains(span))
    }

    /// Moves on to the next state of the texts, with the findings in the files that `keeps` accepts.
    pub fn follow(&mut self, map: &SpanMap, keeps: impl Fn(FileId) -> bool) {
        for places in self.0.values_mut() {
            let Places { by_start, by_end } = std::mem::take(places);
            for span in by_start.into_values().chain(by_end.into_values()).filter(|span| keeps(span.file)) {
                places.insert(map.widened(span));
            }
        }
    }
}

impl Places {
    /// Of two with one end in common, the wider one stands for both there.
    fn insert(&mut self, span: Span) {
        for (ends, end) in [(&mut self.by_start, span.start), (&mut self.by_end, span.end)] {
            let kept = ends.entry((span.file, end)).or_insert(span);
            if span.contains(*kept) {
                *kept = span;
            }
        }
    }
}
