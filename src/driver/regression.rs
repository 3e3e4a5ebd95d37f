//! Finds what fails after fixes, and did not before.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::blame::{Spot, Vantage};
use crate::edit::{MovedSpan, SpanMap};
use crate::eval::{Evaluation, Fault, Marks, Outcome, Problem};
use crate::semantic::FaultId;
use crate::source::FileId;
use crate::terraform::Symbol;

/// The old faults at their places in the new text, in order.
pub struct OldFaults(FxHashMap<(FileId, u64), Vec<(MovedSpan, FaultId)>>);

impl OldFaults {
    pub fn new(old: &[FaultId], map: &SpanMap) -> Self {
        let mut moved: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for id in old {
            moved.entry((id.site.file, id.signature)).or_default().push((map.follow(id.site), *id));
        }
        Self(moved)
    }

    pub fn matches(&self, new: FaultId) -> impl Iterator<Item = FaultId> {
        let all = self.0.get(&(new.site.file, new.signature)).map_or(&[][..], Vec::as_slice);
        let start = new.site.start as usize;
        let near = all[all.partition_point(|(moved, _)| *moved.start.end() < start)..]
            .iter()
            .take_while(move |(moved, _)| *moved.start.start() <= start);
        near.filter(move |(moved, _)| moved.may_be(new.site)).map(|(_, old)| *old)
    }
}

/// Where something fails that evaluated cleanly. `None` stands for all that cannot be pinned on a declaration.
pub fn regressions(old: &Evaluation, new: &Evaluation, known: &OldFaults) -> FxHashSet<Option<Spot>> {
    let mut search = Search { old, new, known, found: FxHashSet::default() };
    for (position, after) in new.open.iter().enumerate() {
        let before = old.open.get(position);
        search.within(before, after, false, Vantage::below(None, before.map(Arc::as_ref), after));
    }
    for (environment, after) in new.runs.iter().enumerate() {
        // An environment that is new has no state, and so nothing that works.
        let Some(before) = old.counterpart(new, environment) else { continue };
        if after.errors() > before.errors() {
            search.found.insert(None);
        }
        search.within(
            Some(&before.root),
            &after.root,
            false,
            Vantage::of_root(&old.project, &before.root, &after.root),
        );
    }
    search.found
}

struct Search<'a> {
    old: &'a Evaluation,
    new: &'a Evaluation,
    known: &'a OldFaults,
    found: FxHashSet<Option<Spot>>,
}

impl Search<'_> {
    /// Looks through a module instance and those below it. One that is new is `excused` if its call used to fail.
    fn within(&mut self, old: Option<&Arc<Outcome>>, new: &Arc<Outcome>, excused: bool, vantage: Vantage<'_>) {
        if old.is_some_and(|old| Arc::ptr_eq(old, new)) {
            return;
        }
        let (id, old_project, known) = (new.request.module, &self.old.project, self.known);
        let module = self.new.project.module(id);
        let symbol_of = |fault: &Fault| Some(module.declarations.get_index(fault.item?)?.0);
        let used_to_fail = |symbol: Option<&Symbol>| {
            let old = old?;
            Some(match symbol.and_then(|symbol| old_project.module(id).declarations.get_index_of(symbol)) {
                Some(item) => old.item_marks[item].has(Marks::FAILED),
                None => old.faults.iter().any(|fault| fault.problem.is_error()),
            })
        };
        let is_known = |fault: &Fault| known.matches(FaultId::of(fault)).next().is_some();
        let failed_here = |fault: &Fault| {
            let mut same = known.matches(FaultId::of(fault));
            same.any(|id| old.is_some_and(|old| old.faults.iter().any(|earlier| FaultId::of(earlier) == id)))
        };
        let is_regression = |fault: &&Fault| match used_to_fail(symbol_of(fault)) {
            // No repair leaves a name undeclared.
            _ if fault.problem.is_static() && !matches!(fault.problem, Problem::Structure(_)) => !is_known(fault),
            Some(failed) => !failed && !failed_here(fault),
            None => !excused && !is_known(fault),
        };
        for fault in new.faults.iter().filter(|fault| fault.problem.is_error()).filter(is_regression) {
            self.found.insert(symbol_of(fault).and_then(|symbol| vantage.spot(symbol)));
        }

        let earlier: FxHashMap<_, _> = old
            .into_iter()
            .flat_map(|old| &old.children)
            .map(|child| ((&child.call, &child.key), &child.outcome))
            .collect();
        for child in new.children.iter().filter(|child| child.outcome.request.concrete.is_some()) {
            let call = Symbol::Call(child.call);
            let before = earlier.get(&(&child.call, &child.key)).copied();
            let before = before.filter(|old| old.request.module == child.outcome.request.module);
            let spot = vantage.spot(&call);
            let below = Vantage::below(spot.as_ref(), before.map(Arc::as_ref), &child.outcome);
            self.within(before, &child.outcome, used_to_fail(Some(&call)).unwrap_or(excused), below);
        }
    }
}
