//! Compares what two states of a project would plan, address by address.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::blame::{Spot, Vantage};
use crate::eval::{Evaluation, InstanceKey, Marks, Outcome};
use crate::project::{Exposure, Project};
use crate::terraform::Symbol;
use crate::value::{Name, Truth, Value};

/// The three states that decide whether a fix changes what worked.
#[derive(Clone, Copy)]
pub struct States<T> {
    /// When the run began. What failed then has no state to keep.
    pub baseline: T,
    /// With the fixes of earlier rounds.
    pub before: T,
    pub after: T,
}

impl<T> States<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> States<U> {
        States { baseline: change(self.baseline), before: change(self.before), after: change(self.after) }
    }
}

/// Where a value that may differ, but does not surely, is let pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// Where the old code fails whenever it is reached.
    WhereDoomed,
    Anywhere,
}

/// What two values must share to count as the same.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    Plan,
    Content,
}

/// How many differences are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    First,
    /// The first in each spot.
    All,
}

/// An instance or root output that worked, and that fixes change.
pub struct Difference {
    pub address: String,
    pub spot: Option<Spot>,
}

impl Difference {
    pub fn somewhere_in(address: String) -> Self {
        Self { address, spot: None }
    }
}

pub struct Comparison {
    likeness: Likeness,
    lets_pass: Doubt,
    extent: Extent,
    differences: Vec<Difference>,
    spots: FxHashSet<Option<Spot>>,
    /// The root's declarations in which a doubt was let pass.
    pub doubted: Vec<Symbol>,
}

/// How a comparison came to a module instance.
#[derive(Clone, Copy)]
struct Approach<'a> {
    /// The root's declaration that leads here.
    call: Option<&'a Symbol>,
    /// Whether a call on the way is [barren](Marks::BARREN).
    is_barren: bool,
    vantage: Vantage<'a>,
}

impl Comparison {
    pub fn of_plans(lets_pass: Doubt, extent: Extent) -> Self {
        let (differences, spots, doubted) = Default::default();
        Self { likeness: Likeness::Plan, lets_pass, extent, differences, spots, doubted }
    }

    /// For rival repairs, of which neither has a state to keep: a list does as well as a tuple.
    pub fn of_content() -> Self {
        Self { likeness: Likeness::Content, ..Self::of_plans(Doubt::Anywhere, Extent::First) }
    }

    /// What worked in a known environment, and is changed.
    pub fn in_environments(mut self, States { baseline, before, after }: States<&Evaluation>) -> Vec<Difference> {
        for (environment, run) in baseline.runs.iter().enumerate() {
            if self.is_done() {
                break;
            }
            let Some(old) = before.counterpart(baseline, environment) else { continue };
            let old = Instance::root(before, &old.root);
            match after.counterpart(baseline, environment) {
                Some(new) => self.roots(States {
                    baseline: Instance::root(baseline, &run.root),
                    before: old,
                    after: Instance::root(after, &new.root),
                }),
                None => self.differences.push(Difference::somewhere_in(old.whole())),
            }
        }
        self.differences
    }

    /// The same for one root with one set of inputs.
    pub fn at_root(&mut self, roots: States<Instance<'_>>) -> Vec<Difference> {
        self.roots(roots);
        self.spots.clear();
        std::mem::take(&mut self.differences)
    }

    fn is_done(&self) -> bool {
        self.extent == Extent::First && !self.differences.is_empty()
    }

    fn roots(&mut self, roots: States<Instance<'_>>) {
        let vantage = Vantage::of_root(roots.before.project, roots.before.outcome, roots.after.outcome);
        self.within(roots, Approach { call: None, is_barren: false, vantage });
    }

    fn within(&mut self, instances: States<Instance<'_>>, Approach { call, is_barren, vantage }: Approach<'_>) {
        let States { baseline, before, after } = instances;
        if before.is(after) {
            return;
        }
        let States { baseline: worked, before: old, after: new } = instances.map(Instance::plan);
        for address in addresses(&old, &new) {
            let marks = baseline.marks(&address.symbol);
            let has_failed = marks.has(Marks::FAILED);
            let is_barren = is_barren || marks.has(Marks::BARREN);
            let declaration = call.unwrap_or(&address.symbol);
            let is_same = match (worked.get(address), old.get(address), new.get(address)) {
                (Some(worked), ..) if worked.has_failed() || (has_failed && address.key.is_none()) => Truth::Yes,
                _ if !has_failed
                    && after.marks(&address.symbol).without(marks).has(Marks::FAILED | Marks::STUMBLED) =>
                {
                    Truth::No
                }
                (Some(worked), Some(old), Some(new)) => {
                    if let (Some(baseline), Some(before), Some(after)) = (worked.module(), old.module(), new.module())
                        && !before.is(after)
                    {
                        let (earlier, spot) = (self.differences.len(), vantage.spot(&address.symbol));
                        let vantage = Vantage::below(spot.as_ref(), Some(before.outcome), after.outcome);
                        let approach = Approach { call: Some(declaration), is_barren, vantage };
                        self.within(States { baseline, before, after }, approach);
                        for inner in &mut self.differences[earlier..] {
                            inner.address = format!("{}.{}", instances.before.show(address), inner.address);
                        }
                    }
                    match self.likeness {
                        Likeness::Plan if before.retypes_a_null(&address.symbol, old, new) => Truth::No,
                        Likeness::Plan => old.is_like(new, Value::plans_as),
                        Likeness::Content => old.is_like(new, Value::holds_same),
                    }
                }
                // An earlier repair made it, so it has no state.
                (None, Some(_), _) if has_failed => Truth::Yes,
                // It is new, which is the point of a repair to a block that failed.
                (_, None, Some(_)) if has_failed => Truth::Yes,
                _ if has_unknown_keys(&old, &new, &address.symbol) => Truth::Unknown,
                (Some(worked), _, None) if worked.module().is_some_and(Instance::has_bad_input) => Truth::Yes,
                (None, Some(_), _) => Truth::Yes,
                _ => Truth::No,
            };
            let differs_only_where_doomed = || match (worked.get(address), old.get(address), new.get(address)) {
                (Some(worked), Some(old), Some(new)) if address.symbol.has_instances() => {
                    old.is_like_but_for(new, worked.doomed())
                }
                _ => !address.symbol.has_instances() && marks.has(Marks::DOOMED),
            };
            match is_same {
                Truth::Yes => {}
                Truth::Unknown if self.lets_pass == Doubt::Anywhere || is_barren || differs_only_where_doomed() => {
                    self.doubted.push(declaration.clone())
                }
                Truth::Unknown | Truth::No => {
                    let spot = vantage.spot(&address.symbol);
                    if self.spots.insert(spot.clone()) {
                        self.differences.push(Difference { address: before.show(address), spot });
                    }
                }
            }
            if self.is_done() {
                return;
            }
        }
    }
}

/// One instance of a module, in one state of the project.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub project: &'a Project,
    pub outcome: &'a Arc<Outcome>,
    /// Only a root's outputs are part of a plan.
    is_root: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address<'a> {
    pub symbol: Symbol,
    /// `None` for the instance that stands for all, where those are unknown.
    pub key: Option<&'a InstanceKey>,
}

impl<'a> Address<'a> {
    fn new(symbol: Symbol, key: &'a InstanceKey) -> Self {
        Self { symbol, key: if key.is_unknown() { None } else { Some(key) } }
    }
}

#[derive(Clone, Copy)]
pub struct Planned<'a> {
    key: &'a InstanceKey,
    pub content: Content<'a>,
}

#[derive(Clone, Copy)]
pub enum Content<'a> {
    Value { value: &'a Value, marks: Marks, sensitive: &'a [Name], doomed: &'a [Name] },
    Module(Instance<'a>),
}

impl<'a> Planned<'a> {
    pub fn has_failed(&self) -> bool {
        matches!(self.content, Content::Value { marks, .. } if marks.has(Marks::FAILED))
    }

    pub fn module(&self) -> Option<Instance<'a>> {
        match self.content {
            Content::Module(instance) => Some(instance),
            Content::Value { .. } => None,
        }
    }

    /// The arguments that fail whenever something in them is reached.
    fn doomed(&self) -> &'a [Name] {
        match self.content {
            Content::Value { doomed, .. } => doomed,
            Content::Module(_) => &[],
        }
    }

    /// Whether the two surely have the same keys, and plan the same in all other arguments than these.
    ///
    /// A failure behind a condition leaves instances that work, so it excuses no change elsewhere in them.
    fn is_like_but_for(&self, other: &Self, excused: &[Name]) -> bool {
        let (Content::Value { value: a, .. }, Content::Value { value: b, .. }) = (self.content, other.content) else {
            return false;
        };
        let Some((in_a, in_b)) = a.entries().zip(b.entries()) else { return false };
        let is_alike = |name: &Name| a.get(name).zip(b.get(name)).is_some_and(|(a, b)| a.plans_as(b) == Truth::Yes);
        self.key == other.key && in_a.iter().chain(in_b).all(|(name, _)| excused.contains(name) || is_alike(name))
    }

    /// What a module holds is left to the caller.
    pub fn is_like(&self, other: &Self, are_alike: fn(&Value, &Value) -> Truth) -> Truth {
        let has_same_instances = !self.key.is_unknown() || self.key == other.key;
        let instances = if has_same_instances { Truth::Yes } else { Truth::Unknown };
        match (self.content, other.content) {
            (Content::Value { value: a, sensitive: in_a, .. }, Content::Value { value: b, sensitive: in_b, .. }) => {
                let content = Truth::all([are_alike(a, b), (in_a.len() == in_b.len()).into()]);
                // What differs in one instance of an unknown number may differ in none.
                if self.key.is_unknown() && content == Truth::No && !has_same_instances {
                    Truth::Unknown
                } else {
                    Truth::all([instances, content])
                }
            }
            (Content::Module(_), Content::Module(_)) => instances,
            _ => Truth::Unknown,
        }
    }
}

pub type Plan<'a> = IndexMap<Address<'a>, Planned<'a>, FxBuildHasher>;

impl<'a> Instance<'a> {
    pub fn root(evaluation: &'a Evaluation, outcome: &'a Arc<Outcome>) -> Self {
        Self { project: &evaluation.project, outcome, is_root: true }
    }

    /// Whether the two are one evaluation, which no edit has reached.
    pub fn is(self, other: Instance<'_>) -> bool {
        self.outcome.is_twin_of(other.outcome)
    }

    pub fn plan(self) -> Plan<'a> {
        let mut plan = Plan::default();
        let mut add = |symbol, key, content| plan.insert(Address::new(symbol, key), Planned { key, content });
        for child in &self.outcome.children {
            let module = Self { outcome: &child.outcome, is_root: false, ..self };
            add(Symbol::Call(child.call.clone()), &child.key, Content::Module(module));
        }
        for one in self.outcome.instances() {
            add(
                one.symbol.clone(),
                &one.key,
                Content::Value {
                    value: &one.configuration,
                    marks: one.marks,
                    sensitive: &one.sensitive,
                    doomed: &one.doomed,
                },
            );
        }
        if self.is_root {
            for (name, value) in self.outcome.outputs.value.entries().unwrap_or_default() {
                let symbol = Symbol::Output(name.clone());
                let marks = self.marks(&symbol);
                let sensitive = if marks.has(Marks::SENSITIVE) { std::slice::from_ref(name) } else { &[] };
                add(symbol, &InstanceKey::Single, Content::Value { value, marks, sensitive, doomed: &[] });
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

    /// Where no schema converts a null, its type is planned too: within `triggers_replace`, another one replaces the
    /// resource. A provider that tfmod does not know is taken to convert all of them, as nearly every one does.
    fn retypes_a_null(self, symbol: &Symbol, old: &Planned<'_>, new: &Planned<'_>) -> bool {
        let (Content::Value { value: old, .. }, Content::Value { value: new, .. }) = (old.content, new.content) else {
            return false;
        };
        let module = self.project.module(self.outcome.request.module);
        // An output that is null is not stored, so its type matters only to a caller.
        let is_dropped = old.is_null() && self.project.exposure(module.id) != Exposure::Closed;
        if is_dropped || !old.retypes_a_null(new) {
            return false;
        }
        matches!(symbol, Symbol::Output(_)) || module.block(symbol).and_then(|block| module.schema_of(block)).is_some()
    }

    /// An address for a message, without its key where that may be sensitive.
    pub fn show(self, Address { symbol, key }: &Address<'_>) -> String {
        match key {
            Some(key) if !self.marks(symbol).has(Marks::SECRET) => format!("{symbol}{key}"),
            _ => symbol.to_string(),
        }
    }

    /// What to call a root that is no longer planned at all.
    pub fn whole(self) -> String {
        format!("all of the root in {}", self.project.folder(self.outcome.request.module).path.display())
    }
}

/// Every address that either plan has.
fn addresses<'p, 'a>(old: &'p Plan<'a>, new: &'p Plan<'a>) -> impl Iterator<Item = &'p Address<'a>> {
    old.keys().chain(new.keys().filter(|address| !old.contains_key(*address)))
}

fn has_unknown_keys(old: &Plan<'_>, new: &Plan<'_>, symbol: &Symbol) -> bool {
    let address = Address { symbol: symbol.clone(), key: None };
    old.contains_key(&address) || new.contains_key(&address)
}
