//! Compares what two states of a project would plan.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::edit::Move;
use crate::eval::{Evaluation, InstanceKey, Marks, Outcome};
use crate::project::{Inputs, ModuleId, Symbol};
use crate::value::{Truth, Value};

/// The address of an instance or root output that worked in `baseline`, and that `old` and `new` surely plan differently.
pub fn difference(baseline: &Evaluation, old: &Evaluation, new: &Evaluation) -> Option<String> {
    let evaluations = [baseline, old, new];
    (0..baseline.runs.len()).find_map(|index| {
        let outcomes = evaluations.map(|evaluation| &evaluation.runs[index].root);
        within(evaluations, outcomes, true)
    })
}

/// An address that `new` surely plans otherwise than `old` does, once `moves` are made.
///
/// An environment that nobody plans has no state to move, so it does not count.
pub fn difference_beyond(moves: &[&Move], old: &Evaluation, new: &Evaluation) -> Option<String> {
    let moves = moves.iter().map(|one| {
        let keys = one.keys.iter().map(|(old, new)| (old, new)).collect();
        ((one.module, one.from.clone()), (&one.to, keys))
    });
    let comparison = AfterMoves { old, new, moves: moves.collect() };
    let runs = old.project.environments().iter().zip(old.runs.iter().zip(&new.runs));
    runs.filter(|(environment, _)| environment.inputs != Inputs::Hypothetical)
        .find_map(|(_, (old, new))| comparison.within(&old.root, &new.root, true))
}

type Destination<'a> = (&'a Symbol, FxHashMap<&'a InstanceKey, &'a InstanceKey>);

struct AfterMoves<'a> {
    old: &'a Evaluation,
    new: &'a Evaluation,
    moves: FxHashMap<(ModuleId, Symbol), Destination<'a>>,
}

impl<'a> AfterMoves<'a> {
    fn within(&self, old: &'a Arc<Outcome>, new: &'a Arc<Outcome>, is_root: bool) -> Option<String> {
        if Arc::ptr_eq(old, new) {
            return None;
        }
        let moved =
            |(symbol, key): (Symbol, &'a InstanceKey)| match self.moves.get(&(old.request.module, symbol.clone())) {
                Some((to, keys)) => ((*to).clone(), keys.get(key).copied().unwrap_or(key)),
                None => (symbol, key),
            };
        let before: Plan<'_> =
            plan(self.old, old, is_root).into_iter().map(|(address, planned)| (moved(address), planned)).collect();
        let after = plan(self.new, new, is_root);
        addresses(&before, &after).find_map(|key| {
            let address = || shown(self.new, new, key);
            match (before.get(key), after.get(key)) {
                (Some(Planned::Value(_, marks)), _) if marks.has(Marks::FAILED) => None,
                (Some(Planned::Value(old, _)), Some(Planned::Value(new, _))) => {
                    (old.plans_as(new) == Truth::No).then(address)
                }
                (Some(Planned::Module(old)), Some(Planned::Module(new))) => {
                    self.within(old, new, false).map(|inner| format!("{}.{inner}", address()))
                }
                _ => (!has_unknown_keys(&before, &after, &key.0)).then(address),
            }
        })
    }
}

#[derive(Clone, Copy)]
enum Planned<'a> {
    Value(&'a Value, Marks),
    Module(&'a Arc<Outcome>),
}

type Address<'a> = (Symbol, &'a InstanceKey);
type Plan<'a> = IndexMap<Address<'a>, Planned<'a>, FxBuildHasher>;

fn within(evaluations: [&Evaluation; 3], outcomes: [&Arc<Outcome>; 3], is_root: bool) -> Option<String> {
    if Arc::ptr_eq(outcomes[1], outcomes[2]) {
        return None;
    }
    let [baseline, old, new] = [0, 1, 2].map(|at| plan(evaluations[at], outcomes[at], is_root));
    let fails = |at: usize, symbol: &Symbol| {
        marks(evaluations[at], outcomes[at], symbol).is_some_and(|marks| marks.has(Marks::FAILED))
    };
    addresses(&old, &new).find_map(|key| {
        let (symbol, _) = key;
        let address = || shown(evaluations[1], outcomes[1], key);
        match (baseline.get(key), old.get(key), new.get(key)) {
            (Some(Planned::Value(_, marks)), ..) if marks.has(Marks::FAILED) => None,
            (Some(_), Some(Planned::Value(old, _)), Some(Planned::Value(new, _))) => {
                (old.plans_as(new) == Truth::No).then(address)
            }
            (Some(Planned::Module(first)), Some(Planned::Module(old)), Some(Planned::Module(new))) => {
                within(evaluations, [first, old, new], false).map(|inner| format!("{}.{inner}", address()))
            }
            _ if has_unknown_keys(&old, &new, symbol) => None,
            (Some(Planned::Module(first)), _, None) if has_bad_input(evaluations[0], first) => None,
            (Some(_), Some(_), None) => Some(address()),
            (_, None, Some(_)) => (!fails(0, symbol)).then(address),
            _ => None,
        }
    })
}

fn plan<'a>(evaluation: &Evaluation, outcome: &'a Outcome, is_root: bool) -> Plan<'a> {
    let resources = outcome.instances.iter().map(|instance| {
        ((instance.symbol.clone(), &instance.key), Planned::Value(&instance.configuration, instance.marks))
    });
    let calls = outcome
        .children
        .iter()
        .map(|child| ((Symbol::Call(child.call.clone()), &child.key), Planned::Module(&child.outcome)));
    let outputs =
        outcome.outputs.value.entries().filter(|_| is_root).unwrap_or_default().iter().map(|(name, value)| {
            let symbol = Symbol::Output(name.clone());
            let planned = Planned::Value(value, marks(evaluation, outcome, &symbol).unwrap_or_default());
            ((symbol, &InstanceKey::Single), planned)
        });
    resources.chain(calls).chain(outputs).collect()
}

/// Every address that either plan has.
fn addresses<'p, 'a>(old: &'p Plan<'a>, new: &'p Plan<'a>) -> impl Iterator<Item = &'p Address<'a>> {
    old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)))
}

fn has_unknown_keys(old: &Plan<'_>, new: &Plan<'_>, symbol: &Symbol) -> bool {
    let address = (symbol.clone(), &InstanceKey::Unknown);
    old.contains_key(&address) || new.contains_key(&address)
}

/// An address for a message, without its key where that may be sensitive.
fn shown(evaluation: &Evaluation, outcome: &Outcome, (symbol, key): &Address<'_>) -> String {
    let is_secret = marks(evaluation, outcome, symbol).is_some_and(|marks| marks.has(Marks::SECRET));
    if is_secret { symbol.to_string() } else { format!("{symbol}{key}") }
}

fn marks(evaluation: &Evaluation, outcome: &Outcome, symbol: &Symbol) -> Option<Marks> {
    let item = evaluation.project.module(outcome.request.module).declarations.get_index_of(symbol)?;
    outcome.item_marks.get(item).copied()
}

/// A module instance that cannot take its arguments has never been planned.
fn has_bad_input(evaluation: &Evaluation, outcome: &Outcome) -> bool {
    let mut items = evaluation.project.module(outcome.request.module).declarations.keys().zip(&outcome.item_marks);
    items.any(|(symbol, marks)| matches!(symbol, Symbol::Variable(_)) && marks.has(Marks::FAILED))
}
