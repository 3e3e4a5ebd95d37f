//! A module's declarations, each evaluated on first use.

use std::sync::Arc;

use super::budget::Work;
use super::machine::{CurrentModule, Frame, Machine, Progress};
use super::marks::{Marked, Marks};
use super::members::Members;
use super::outcome::Request;
use super::precedent::{Basis, Effects, Read, Step};
use crate::project::Declaration;
use crate::source::Span;
use crate::terraform::{Repetition, Symbol};
use crate::value::{Identity, Type, Value};

/// The longest chain of declarations that wait for one another.
const MAX_CHAIN: usize = 400;

impl<'a> Machine<'a> {
    /// The value of the declaration at this position. One that waits for itself reads as unknown.
    pub fn read(&mut self, item: usize, site: Span) -> Value {
        let Some(home) = self.home else { return Value::UNKNOWN };
        self.settle(home, item);
        self.note_read(item, Members::ALL);
        if !matches!(self.progress[item], Progress::Done { .. }) {
            self.frame.parts.spoil();
        }
        let done = match &self.progress[item] {
            Progress::Pending => return self.give_up(site, "400 declarations in one chain of references"),
            Progress::Busy => return self.while_busy(home, item).unwrap_or(Value::UNKNOWN),
            Progress::Validating(value) => {
                self.frame.basis.is_fleeting |= self.frame.item != Some(item);
                value
            }
            Progress::Done { step, .. } => &step.result,
        };
        self.frame.marks |= done.marks;
        done.value.clone()
    }

    /// Counts a declaration among those that the current one, and its current part, depend on.
    pub fn note_read(&mut self, item: usize, members: Members) {
        let was_busy = matches!(self.progress[item], Progress::Busy);
        let read = Read { item: item as u32, members, was_busy };
        self.frame.parts.note_read(read);
        let reads = &mut self.frame.basis.reads;
        match reads.get_mut(self.noted_at[item] as usize) {
            Some(noted) if noted.item == read.item => noted.members |= members,
            _ if self.frame.item == Some(item) => {}
            _ => {
                self.noted_at[item] = reads.len() as u32;
                reads.push(read);
            }
        }
    }

    /// Evaluates a declaration that is pending, unless too many wait for it.
    #[inline]
    pub fn settle(&mut self, home: CurrentModule<'a>, item: usize) {
        if matches!(self.progress[item], Progress::Pending) && self.depth < MAX_CHAIN {
            self.settle_pending(home, item);
        }
    }

    fn settle_pending(&mut self, home: CurrentModule<'a>, item: usize) {
        self.progress[item] = Progress::Busy;
        self.depth += 1;
        let (step, changed) = match self.taken_over(home, item) {
            Some(step) => (step, Members::NONE),
            None => self.evaluated(home, item),
        };
        self.depth -= 1;
        self.settled_work += step.work;
        if step.effects.is_some() {
            self.with_effects.push(item);
        }
        self.progress[item] = Progress::Done { step, changed };
    }

    /// Out of line, since most declarations are taken over and need none of its large frame.
    #[inline(never)]
    fn evaluated(&mut self, home: CurrentModule<'a>, item: usize) -> (Arc<Step>, Members) {
        let mut step = self.step(home, item);
        let changed = self.compare_with_precedent(home, item, &mut step.result);
        if step.basis.callees.is_empty() {
            self.novelty += step.work.steps + step.result.value.members().size_hint().0 as u64;
        }
        (Arc::new(step), changed)
    }

    /// Tells where a declaration's new value departs from the old one.
    fn compare_with_precedent(&mut self, home: CurrentModule<'a>, item: usize, result: &mut Marked) -> Members {
        let Some(guide) = &self.guide else { return Members::ALL };
        let before = &guide.step(item).result;
        if before.is_identical(result) {
            // What is made of it then shares its parts with the precedent, and compares at a glance.
            *result = before.clone();
            return Members::NONE;
        }
        match home.module.declarations.get_index(item) {
            Some((Symbol::Variable(_) | Symbol::Local(_), _)) => return Members::differing(before, result),
            Some((Symbol::Output(_), _)) => self.has_new_output = true,
            _ => {}
        }
        Members::ALL
    }

    /// Ends the declarations that are still pending, without evaluating them.
    pub fn leave_out_the_rest(&mut self) {
        let step = Arc::new(Step {
            result: Marked { value: Value::null(Type::Any), marks: Marks::NONE },
            basis: Basis { is_fleeting: true, ..Basis::default() },
            work: Work::default(),
            effects: None,
            parts: None,
        });
        for progress in self.progress.iter_mut().filter(|progress| matches!(progress, Progress::Pending)) {
            *progress = Progress::Done { step: step.clone(), changed: Members::ALL };
        }
        self.has_new_output = true;
    }

    fn step(&mut self, home: CurrentModule<'a>, item: usize) -> Step {
        let marks = home.concrete.map_or(Marks::NONE, |concrete| concrete.marks);
        let outer = std::mem::replace(&mut self.frame, Box::new(Frame::new(Some(item), marks)));
        let (faults, doomed) = (self.faults.len(), self.doomed.len());
        let (instances, children) = (self.instances.len(), self.children.len());
        let unsettled_work = self.work - self.settled_work;

        let symbol = home.module.declarations.get_index(item).map(|(symbol, _)| symbol);
        let value = self.operation(
            || Identity::NONE,
            |machine| {
                // The keys of unknown instances draw on it too, before the whole has a value.
                machine.depend_on(|| Identity::of(symbol));
                machine.declaration(home, item)
            },
        );

        let frame = std::mem::replace(&mut self.frame, outer);
        let has_instances = self.instances.len() > instances;
        let has_effects =
            has_instances || self.faults.len() > faults || self.doomed.len() > doomed || self.children.len() > children;
        let effects = has_effects.then(|| {
            Box::new(Effects {
                faults: self.faults.drain(faults..).collect(),
                doomed: self.doomed.drain(doomed..).collect(),
                instances: has_instances.then(|| self.instances.drain(instances..).collect()),
                children: self.children.drain(children..).collect(),
            })
        });
        let work = self.work - self.settled_work - unsettled_work;
        let result = Marked { value, marks: frame.marks };
        Step { result, basis: frame.basis, work, effects, parts: frame.parts.into_parts() }
    }

    /// Where two modules feed each other, one reads the other's outputs before their values can be known. Their types can.
    fn while_busy(&mut self, home: CurrentModule<'a>, item: usize) -> Option<Value> {
        let (Symbol::Call(_), Declaration::Block(call)) = home.module.declarations.get_index(item)? else {
            return None;
        };
        let callee = home.evaluator.project.callee(home.module.id, call)?;
        self.depend_on_module(callee.id);
        if !home.evaluator.may_call(callee.id) {
            return None;
        }
        let outputs = home.evaluator.outcome(Request::new(callee.id, None)).outputs.value.ty();
        Some(Value::unknown(match home.module.repetition(item) {
            Repetition::Single => outputs,
            Repetition::Count(_) => Type::sequence(outputs),
            Repetition::ForEach(_) => Type::mapping(outputs),
        }))
    }

    fn declaration(&mut self, home: CurrentModule<'a>, item: usize) -> Value {
        let value = match home.module.declarations.get_index(item) {
            Some((_, Declaration::Local(local))) => self.eval(&local.value),
            Some((Symbol::Variable(name), Declaration::Block(block))) => {
                return self.variable(home, item, *name, block);
            }
            Some((Symbol::Call(name), Declaration::Block(block))) => return self.module_call(home, item, *name, block),
            Some((symbol @ Symbol::Resource { .. }, Declaration::Block(block))) => {
                let checked = home.evaluator.checked(home.module, item, block);
                return self.resource(symbol, block, home.module.repetition(item), checked);
            }
            Some((symbol, Declaration::Block(output))) => self.output(symbol, output),
            _ => Value::UNKNOWN,
        };
        // The engine discards the whole of a failed value, and what reads it must not fail a second time.
        if self.frame.failures > 0 { Value::UNKNOWN } else { value }
    }
}
