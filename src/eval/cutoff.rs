//! Ends an update at a module whose outputs the edit leaves as they were: its callers need no evaluation.

use std::sync::Arc;

use super::evaluator::Evaluator;
use super::outcome::{Child, Outcome, Request, hold_a_fault};

impl Evaluator<'_> {
    /// An outcome from the earlier state with its children brought up to date, unless that could change the rest of it.
    pub fn with_new_children(&self, old: &Outcome) -> Option<Outcome> {
        let (_, earlier) = self.earlier?;
        let module = old.request.module;
        let was_whole = old.limit.is_none() && !old.work.exceeds(self.allowance);
        if self.versions.own(module) != earlier.own(module) || old.request.concrete.is_none() || !was_whole {
            return None;
        }
        let (mut children, mut work) = (Vec::with_capacity(old.children.len()), old.work);
        // They stand in the order of evaluation, so the arguments of each rest only on those that are found unchanged.
        for child in &old.children {
            if self.versions.uphold(earlier, &child.outcome) {
                children.push(child.clone());
                continue;
            }
            let outcome = self.like_before(&child.outcome)?;
            if outcome.request.concrete.is_some() {
                work = work + outcome.work - child.outcome.work;
            }
            children.push(Child { outcome, ..child.clone() });
        }
        if work.exceeds(self.allowance) {
            return None;
        }
        let holds_a_fault = hold_a_fault(&old.faults, &children);
        Some(Outcome { children, holds_a_fault, work, stamp: self.versions.deep(module), ..old.clone() })
    }

    /// The same module instance in the present state, if its caller cannot tell the two apart.
    fn like_before(&self, old: &Outcome) -> Option<Arc<Outcome>> {
        // A caller also takes the declared types of the outputs, where two modules feed each other.
        let open = Request::new(old.request.module, None);
        let old_types = self.earlier?.0.get(&open)?.0.outputs.value.ty();
        if old_types != self.outcome(open).outputs.value.ty() {
            return None;
        }
        let new = self.outcome(old.request.clone());
        let is_alike = new.outputs.is_identical(&old.outputs) && new.refuses_arguments() == old.refuses_arguments();
        is_alike.then_some(new)
    }
}
