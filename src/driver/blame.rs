//! Pins what a batch of fixes did on single ones, so that the others need not be tried one by one.
//!
//! What became of a declaration is the doing of one fix if no other can reach it through the module's references.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::edit::Fix;
use crate::eval::Outcome;
use crate::project::{ModuleId, Project};
use crate::source::Span;
use crate::terraform::{FileRole, Symbol};

/// A declaration in a module instance that nothing but its own code, its callees and its var files can have changed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Spot {
    module: ModuleId,
    symbol: Symbol,
}

/// One instance of a module, before and after the fixes.
#[derive(Clone, Copy)]
pub struct Vantage<'a> {
    /// Present if the instance has the same inputs in both.
    module: Option<ModuleId>,
    /// The call that leads here, from the nearest instance that has.
    outer: Option<&'a Spot>,
}

impl<'a> Vantage<'a> {
    pub fn of_root(project: &Project, old: &Outcome, new: &Outcome) -> Self {
        // A Terragrunt unit may get inputs from other modules.
        let is_closed = project.units().is_empty() || old.request == new.request;
        Self { module: is_closed.then_some(new.request.module), outer: None }
    }

    pub fn below(call: Option<&'a Spot>, old: Option<&Outcome>, new: &Outcome) -> Self {
        Self { module: old.filter(|old| old.request == new.request).map(|old| old.request.module), outer: call }
    }

    pub fn spot(self, symbol: &Symbol) -> Option<Spot> {
        match self.module {
            Some(module) => Some(Spot { module, symbol: *symbol }),
            None => self.outer.cloned(),
        }
    }
}

/// The fixes that can reach something.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Suspects {
    /// By its position in the batch.
    One(usize),
    Several,
}

type Reached<K> = FxHashMap<K, Suspects>;

pub struct Blame<'a> {
    old: &'a Project,
    new: &'a Project,
    /// By module: the declarations that are edited, or given other values.
    edited: FxHashMap<ModuleId, Vec<(Symbol, Suspects)>>,
    /// The modules that are edited, or call one that is.
    changed: Reached<ModuleId>,
    /// By module, each worked out on first use.
    reached: FxHashMap<ModuleId, Reached<Symbol>>,
}

impl<'a> Blame<'a> {
    /// `None` for a lone fix, which needs no telling from others. Also if a fix does more than to edit declarations and
    /// the values of variables, and so may reach anything.
    pub fn new(old: &'a Project, new: &'a Project, fixes: &[&Fix]) -> Option<Self> {
        if fixes.len() < 2 || fixes.iter().any(|fix| !fix.created.is_empty() || !fix.removed.is_empty()) {
            return None;
        }
        let mut edited: FxHashMap<ModuleId, Vec<(Symbol, Suspects)>> = FxHashMap::default();
        for (position, fix) in fixes.iter().enumerate() {
            for span in fix.edits.iter().map(|edit| edit.span) {
                for &module in old.users(span.file) {
                    let symbol = symbol_at(old, span)?;
                    edited.entry(module).or_default().push((symbol, Suspects::One(position)));
                }
            }
        }
        let seeds = edited.iter().flat_map(|(module, edits)| edits.iter().map(|(_, suspects)| (*module, *suspects)));
        let changed = spread(seeds.collect(), |module| old.calling_modules(*module));
        Some(Self { old, new, edited, changed, reached: FxHashMap::default() })
    }

    /// The position of the only fix that can reach a place in the old text, in any instance of its module.
    pub fn culprit_at(&mut self, place: Span) -> Option<usize> {
        let &[module] = self.old.users(place.file) else { return None };
        let may_get_other_arguments =
            !self.old.calling_modules(module).is_empty() && self.edited.keys().any(|edited| *edited != module);
        if may_get_other_arguments {
            return None;
        }
        let symbol = symbol_at(self.old, place)?;
        self.culprit(&Spot { module, symbol })
    }

    /// The position of the only fix that can reach a spot.
    pub fn culprit(&mut self, spot: &Spot) -> Option<usize> {
        if spot.module.index() >= self.old.modules().len() {
            return None;
        }
        if !self.reached.contains_key(&spot.module) {
            self.reached.insert(spot.module, self.reach(spot.module));
        }
        match self.reached.get(&spot.module)?.get(&spot.symbol)? {
            Suspects::One(position) => Some(*position),
            Suspects::Several => None,
        }
    }

    fn reach(&self, id: ModuleId) -> Reached<Symbol> {
        let mut seeds = self.edited.get(&id).cloned().unwrap_or_default();
        for symbol in self.old.module(id).declarations.keys() {
            let below = self.old.callee_named(id, symbol).and_then(|callee| self.changed.get(&callee.id));
            seeds.extend(below.map(|suspects| (*symbol, *suspects)));
        }
        // A fix may add references, or take some away.
        let mut states = vec![self.old.module(id), self.new.module(id)];
        states.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let mut readers: FxHashMap<Symbol, Vec<Symbol>> = FxHashMap::default();
        for (reader, declaration) in states.into_iter().flat_map(|module| &module.declarations) {
            declaration.walk(&mut |expr| {
                if let Some(read) = Symbol::named_by(expr) {
                    readers.entry(read).or_default().push(*reader);
                }
            });
        }
        spread(seeds, |symbol| readers.get(symbol).map_or(&[], Vec::as_slice))
    }
}

/// The declaration that a span lies in, or in a var file the variable in whose value it lies.
fn symbol_at(project: &Project, span: Span) -> Option<Symbol> {
    let enclosure = project.document(span.file).body.enclosure(span);
    let is_inside = match project.file(span.file).role {
        FileRole::Configuration => !enclosure.blocks.is_empty(),
        FileRole::Variables => enclosure.blocks.is_empty() && enclosure.attribute?.value.span.contains(span),
        FileRole::Test | FileRole::Template | FileRole::Terragrunt => false,
    };
    if is_inside { enclosure.declaration() } else { None }
}

/// Carries suspects along the edges of a graph. Each node is passed at most twice.
fn spread<'a, K: Clone + Eq + std::hash::Hash + 'a>(
    mut pending: Vec<(K, Suspects)>,
    next: impl Fn(&K) -> &'a [K],
) -> Reached<K> {
    let mut reached = Reached::default();
    while let Some((node, suspects)) = pending.pop() {
        let onward = next(&node);
        let suspects = match reached.entry(node) {
            Entry::Vacant(slot) => *slot.insert(suspects),
            Entry::Occupied(slot) if [suspects, Suspects::Several].contains(slot.get()) => continue,
            Entry::Occupied(mut slot) => {
                slot.insert(Suspects::Several);
                Suspects::Several
            }
        };
        pending.extend(onward.iter().map(|node| (node.clone(), suspects)));
    }
    reached
}
