//! Compares what two states of a project would plan, address by address.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::edit::Move;
use crate::eval::{Evaluation, InstanceKey, Marks, Outcome, Run};
use crate::project::{Inputs, ModuleId, Project};
use crate::terraform::Symbol;
use crate::value::{Truth, Value};

/// The three states that decide whether a fix changes what worked.
#[derive(Clone, Copy)]
pub struct States<T> {
    /// When the run began. What failed then has no state to keep.
    pub baseline: T,
    /// With the fixes of earlier rounds.
    pub before: T,
    pub after: T,
}

/// The address of an instance or root output that worked in the baseline, and that the fix surely changes.
pub fn difference(States { baseline, before, after }: States<&Evaluation>) -> Option<String> {
    baseline.runs.iter().enumerate().find_map(|(environment, run)| {
        let old = Instance::root(before, before.counterpart(baseline, environment)?);
        let Some(new) = after.counterpart(baseline, environment) else { return Some(old.whole()) };
        within(States { baseline: Instance::root(baseline, run), before: old, after: Instance::root(after, new) })
    })
}

fn within(States { baseline, before, after }: States<Instance<'_>>) -> Option<String> {
    if before.is(after) {
        return None;
    }
    let (worked, old, new) = (baseline.plan(), before.plan(), after.plan());
    for address in addresses(&old, &new) {
        let differs = match (worked.get(address), old.get(address), new.get(address)) {
            (Some(Planned::Value(_, marks)), ..) if marks.has(Marks::FAILED) => false,
            (Some(_), Some(Planned::Value(old, _)), Some(Planned::Value(new, _))) => old.plans_as(new) == Truth::No,
            (Some(&Planned::Module(baseline)), Some(&Planned::Module(old)), Some(&Planned::Module(after))) => {
                match within(States { baseline, before: old, after }) {
                    Some(inner) => return Some(format!("{}.{inner}", before.show(address))),
                    None => false,
                }
            }
            _ if has_unknown_keys(&old, &new, &address.symbol) => false,
            (Some(Planned::Module(called)), _, None) if called.has_bad_input() => false,
            // It is gone.
            (Some(_), Some(_), None) => true,
            // It is new, which is the point of a repair to a block that failed.
            (_, None, Some(_)) => !baseline.marks(&address.symbol).has(Marks::FAILED),
            _ => false,
        };
        if differs {
            return Some(before.show(address));
        }
    }
    None
}

/// An address that `new` surely plans otherwise than `old` does, once `moves` are made.
pub fn difference_beyond(moves: &[&Move], old: &Evaluation, new: &Evaluation) -> Option<String> {
    let moves = Moves::new(moves);
    old.project.environments().iter().zip(&old.runs).enumerate().find_map(|(index, (environment, run))| {
        // An environment that nobody plans has no state to move.
        if environment.inputs == Inputs::Hypothetical {
            return None;
        }
        match new.counterpart(old, index) {
            Some(after) => moves.within(Instance::root(old, run), Instance::root(new, after)),
            None => Some(Instance::root(old, run).whole()),
        }
    })
}

struct Moves<'a>(FxHashMap<(ModuleId, Symbol), Destination<'a>>);

struct Destination<'a> {
    symbol: &'a Symbol,
    keys: FxHashMap<&'a InstanceKey, &'a InstanceKey>,
}

impl<'a> Moves<'a> {
    fn new(moves: &[&'a Move]) -> Self {
        let entry = |one: &&'a Move| {
            let keys = one.keys.iter().map(|(old, new)| (old, new)).collect();
            ((one.module, one.from.clone()), Destination { symbol: &one.to, keys })
        };
        Self(moves.iter().map(entry).collect())
    }

    fn moved(&self, module: ModuleId, address: Address<'a>) -> Address<'a> {
        match self.0.get(&(module, address.symbol.clone())) {
            Some(to) => {
                Address { symbol: to.symbol.clone(), key: to.keys.get(address.key).copied().unwrap_or(address.key) }
            }
            None => address,
        }
    }

    fn within(&self, before: Instance<'a>, after: Instance<'a>) -> Option<String> {
        if before.is(after) {
            return None;
        }
        let module = before.outcome.request.module;
        let old: Plan<'_> =
            before.plan().into_iter().map(|(address, planned)| (self.moved(module, address), planned)).collect();
        let new = after.plan();
        for address in addresses(&old, &new) {
            let differs = match (old.get(address), new.get(address)) {
                (Some(Planned::Value(_, marks)), _) if marks.has(Marks::FAILED) => false,
                (Some(Planned::Value(old, _)), Some(Planned::Value(new, _))) => old.plans_as(new) == Truth::No,
                (Some(Planned::Module(old)), Some(Planned::Module(new))) => match self.within(*old, *new) {
                    Some(inner) => return Some(format!("{}.{inner}", after.show(address))),
                    None => false,
                },
                _ => !has_unknown_keys(&old, &new, &address.symbol),
            };
            if differs {
                return Some(after.show(address));
            }
        }
        None
    }
}

/// One instance of a module, in one state of the project.
#[derive(Clone, Copy)]
struct Instance<'a> {
    project: &'a Project,
    outcome: &'a Arc<Outcome>,
    /// Only a root's outputs are part of a plan.
    is_root: bool,
}

/// Within one instance of a module.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Address<'a> {
    symbol: Symbol,
    key: &'a InstanceKey,
}

#[derive(Clone, Copy)]
enum Planned<'a> {
    Value(&'a Value, Marks),
    Module(Instance<'a>),
}

type Plan<'a> = IndexMap<Address<'a>, Planned<'a>, FxBuildHasher>;

impl<'a> Instance<'a> {
    fn root(evaluation: &'a Evaluation, run: &'a Run) -> Self {
        Self { project: &evaluation.project, outcome: &run.root, is_root: true }
    }

    /// Whether the two are one evaluation, which no edit has reached.
    fn is(self, other: Instance<'_>) -> bool {
        Arc::ptr_eq(self.outcome, other.outcome)
    }

    fn plan(self) -> Plan<'a> {
        let mut plan = Plan::default();
        for resource in &self.outcome.instances {
            let address = Address { symbol: resource.symbol.clone(), key: &resource.key };
            plan.insert(address, Planned::Value(&resource.configuration, resource.marks));
        }
        for child in &self.outcome.children {
            let address = Address { symbol: Symbol::Call(child.call.clone()), key: &child.key };
            plan.insert(address, Planned::Module(Self { outcome: &child.outcome, is_root: false, ..self }));
        }
        if self.is_root {
            for (name, value) in self.outcome.outputs.value.entries().unwrap_or_default() {
                let symbol = Symbol::Output(name.clone());
                let planned = Planned::Value(value, self.marks(&symbol));
                plan.insert(Address { symbol, key: &InstanceKey::Single }, planned);
            }
        }
        plan
    }

    fn marks(self, symbol: &Symbol) -> Marks {
        let item = self.project.module(self.outcome.request.module).declarations.get_index_of(symbol);
        item.and_then(|item| self.outcome.item_marks.get(item)).copied().unwrap_or_default()
    }

    /// An instance that cannot take its arguments has never been planned.
    fn has_bad_input(self) -> bool {
        let declarations = self.project.module(self.outcome.request.module).declarations.keys();
        let mut items = declarations.zip(&self.outcome.item_marks);
        items.any(|(symbol, marks)| matches!(symbol, Symbol::Variable(_)) && marks.has(Marks::FAILED))
    }

    /// An address for a message, without its key where that may be sensitive.
    fn show(self, Address { symbol, key }: &Address<'_>) -> String {
        if self.marks(symbol).has(Marks::SECRET) { symbol.to_string() } else { format!("{symbol}{key}") }
    }

    /// What to call a root that is no longer planned at all.
    fn whole(self) -> String {
        format!("all of the root in {}", self.project.folder(self.outcome.request.module).path.display())
    }
}

/// Every address that either plan has.
fn addresses<'p, 'a>(old: &'p Plan<'a>, new: &'p Plan<'a>) -> impl Iterator<Item = &'p Address<'a>> {
    old.keys().chain(new.keys().filter(|address| !old.contains_key(*address)))
}

fn has_unknown_keys(old: &Plan<'_>, new: &Plan<'_>, symbol: &Symbol) -> bool {
    let address = Address { symbol: symbol.clone(), key: &InstanceKey::Unknown };
    old.contains_key(&address) || new.contains_key(&address)
}
