//! Holds a refactor to its promise: the same plan, once its moves are made.

use std::iter::zip;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::planned::{Address, Content, Instance, Planned};
use crate::edit::{CallInstance, Move};
use crate::eval::{Evaluation, InstanceKey};
use crate::project::ModuleId;
use crate::syntax::Atom;
use crate::terraform::Symbol;
use crate::terraform::schema::{BlockSchema, Nesting};
use crate::value::{Shape, Truth, Value};

/// An address that `new` surely plans otherwise than `old` does, once `moves` are made.
pub fn difference_beyond(moves: &[&Move], old: &Evaluation, new: &Evaluation) -> Option<String> {
    let crosses_modules = moves.iter().any(|one| one.route.from != one.route.to);
    let moves = Moves::new(moves);
    zip(old.project.environments(), &old.runs).enumerate().find_map(|(index, (environment, run))| {
        // An environment that nobody plans has no state to move.
        if !environment.is_planned() {
            return None;
        }
        let before = Instance::root(old, &run.root);
        let Some(after) = new.counterpart(old, index).map(|run| Instance::root(new, &run.root)) else {
            return Some(before.whole());
        };
        if before.is(after) {
            return None;
        }
        let whole_plan = |root, moves| flattened(root, moves, index).into_iter().collect();
        let none = Moves::default();
        difference(&whole_plan(before, &moves), &whole_plan(after, &none), crosses_modules)
    })
}

/// The calls that lead to something, and then the thing itself.
type Path<'a> = Vec<Address<'a>>;

struct Entry<'a> {
    planned: Planned<'a>,
    home: Instance<'a>,
    /// What `home` calls it.
    address: Address<'a>,
}

type WholePlan<'a> = IndexMap<Path<'a>, Entry<'a>, FxBuildHasher>;

/// All that a module instance plans, at any depth, under the addresses that the moves lead to.
fn flattened<'a>(home: Instance<'a>, moves: &Moves<'a>, environment: usize) -> Vec<(Path<'a>, Entry<'a>)> {
    let mut all = Vec::new();
    for (address, planned) in home.plan() {
        for (mut path, entry) in planned.module().map(|child| flattened(child, moves, environment)).unwrap_or_default()
        {
            path.insert(0, address.clone());
            all.push((path, entry));
        }
        all.push((vec![address.clone()], Entry { planned, home, address }));
    }
    for (path, _) in &mut all {
        moves.follow(home.outcome.request.module, environment, path);
    }
    all
}

#[derive(Default)]
struct Moves<'a>(FxHashMap<Start<'a>, Destination<'a>>);

#[derive(PartialEq, Eq, Hash)]
struct Start<'a> {
    module: ModuleId,
    environment: Option<usize>,
    calls: Path<'a>,
    symbol: Symbol,
}

struct Destination<'a> {
    calls: Path<'a>,
    symbol: &'a Symbol,
    keys: FxHashMap<&'a InstanceKey, &'a InstanceKey>,
}

impl<'a> Moves<'a> {
    fn new(moves: &[&'a Move]) -> Self {
        let path = |calls: &'a [CallInstance]| {
            calls
                .iter()
                .map(|call| Address { symbol: Symbol::Call(Atom::new(&call.name)), key: Some(&call.key) })
                .collect()
        };
        let entry = |one: &&'a Move| {
            let (module, environment, symbol) = (one.module, one.route.environment, one.from);
            let keys = one.keys.iter().map(|(old, new)| (old, new)).collect();
            let start = Start { module, environment, calls: path(&one.route.from), symbol };
            (start, Destination { calls: path(&one.route.to), symbol: &one.to, keys })
        };
        Self(moves.iter().map(entry).collect())
    }

    /// Makes the move of `module` that starts at this path, or at a call on it.
    fn follow(&self, module: ModuleId, environment: usize, path: &mut Path<'a>) {
        if self.0.is_empty() {
            return;
        }
        for depth in 0..path.len() {
            let destination = [None, Some(environment)].into_iter().find_map(|environment| {
                let (calls, symbol) = (path[..depth].to_vec(), path[depth].symbol);
                self.0.get(&Start { module, environment, calls, symbol })
            });
            let Some(to) = destination else { continue };
            let key = path[depth].key.map(|key| to.keys.get(key).copied().unwrap_or(key));
            path.splice(..=depth, to.calls.iter().cloned().chain([Address { symbol: *to.symbol, key }]));
            return;
        }
    }
}

/// The evaluator spreads the marks of one output to all of its module's, so they prove nothing of code that crosses.
fn difference(old: &WholePlan<'_>, new: &WholePlan<'_>, crosses_modules: bool) -> Option<String> {
    let has_unknown_keys = |path: &Path<'_>| {
        (0..path.len()).any(|depth| {
            let unknown = [&path[..depth], &[Address { symbol: path[depth].symbol, key: None }]].concat();
            old.contains_key(&unknown) || new.contains_key(&unknown)
        })
    };
    let differs = |path: &&Path<'_>| match (old.get(*path), new.get(*path)) {
        (Some(old), _) if old.planned.has_failed() => false,
        (Some(old), Some(new)) => old.differs_from(new, crosses_modules),
        // A call has no state of its own.
        (Some(only), None) | (None, Some(only)) if only.planned.module().is_some() => false,
        _ => !has_unknown_keys(path),
    };
    let path = old.keys().chain(new.keys()).find(differs)?;
    let plan = if new.contains_key(path) { new } else { old };
    let step = |depth: usize| match plan.get(&path[..=depth]) {
        Some(entry) => entry.home.show(&entry.address),
        None => path[depth].symbol.to_string(),
    };
    Some((0..path.len()).map(step).collect::<Vec<_>>().join("."))
}

impl Entry<'_> {
    fn differs_from(&self, other: &Self, ignores_marks: bool) -> bool {
        if self.planned.is_like(&other.planned, Value::plans_as) != Truth::No {
            return false;
        }
        if !ignores_marks && self.planned.is_like(&other.planned, |_, _| Truth::Yes) == Truth::No {
            return true;
        }
        let (Content::Value { value: a, .. }, Content::Value { value: b, .. }) =
            (self.planned.content, other.planned.content)
        else {
            return true;
        };
        let module = self.home.project.module(self.home.outcome.request.module);
        match module.block(&self.address.symbol).and_then(|block| module.schema_of(block)) {
            Some(schema) => bodies_differ(&schema, a, b),
            None => a.plans_as(b) == Truth::No,
        }
    }
}

/// The provider gets each argument converted to its type, so a set has no order and a tuple is as good as a list.
fn bodies_differ(schema: &BlockSchema, a: &Value, b: &Value) -> bool {
    let (Some(entries), Some(others)) = (a.entries(), b.entries()) else { return a.plans_as(b) == Truth::No };
    if entries.len() != others.len() {
        return true;
    }
    entries.iter().any(|(name, one)| {
        let Some(other) = b.get(name) else { return true };
        match (schema.blocks.get(name), schema.attributes.get(name)) {
            (Some(nested), _) => {
                let is_set = nested.nesting == Some(Nesting::Set);
                lists_differ(one, other, is_set, &|a, b| bodies_differ(&nested.body, a, b))
            }
            (_, Some(attribute)) if !attribute.ty.has_any() => {
                lists_differ(one, other, attribute.ty.shape() == Shape::Set, &|a, b| a.holds_same(b) == Truth::No)
            }
            _ => one.plans_as(other) == Truth::No,
        }
    })
}

fn lists_differ(a: &Value, b: &Value, is_set: bool, differ: &dyn Fn(&Value, &Value) -> bool) -> bool {
    let (Some(a), Some(b)) = (a.elements(), b.elements()) else { return a.holds_same(b) == Truth::No };
    if !is_set {
        return a.len() != b.len() || zip(a, b).any(|(a, b)| differ(a, b));
    }
    let has_stranger = |a: &[Value], b: &[Value]| a.iter().any(|one| b.iter().all(|other| differ(one, other)));
    has_stranger(a, b) || has_stranger(b, a)
}
