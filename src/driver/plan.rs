//! Compares what two states of a project would plan, address by address.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::blame::{Spot, Vantage};
use super::planned::{Address, Instance, Plan};
use crate::eval::{Evaluation, Marks};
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

/// A declaration that probes are to try.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    pub symbol: Symbol,
    /// The arguments and nested blocks that are in question. `None` for all of it.
    pub arguments: Option<Vec<Name>>,
}

pub struct Comparison {
    likeness: Likeness,
    lets_pass: Doubt,
    extent: Extent,
    differences: Vec<Difference>,
    spots: FxHashSet<Option<Spot>>,
    /// The root's declarations in which a doubt was let pass.
    pub doubted: IndexSet<Subject, FxBuildHasher>,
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
        let (old_plan, new_plan) = (before.plan(), after.plan());
        let first_plan = (!std::ptr::eq(baseline.outcome, before.outcome)).then(|| baseline.plan());
        for address in addresses(&old_plan, &new_plan) {
            let old = old_plan.get(address);
            let planned = (first_plan.as_ref().map_or(old, |plan| plan.get(address)), old, new_plan.get(address));
            let marks = baseline.marks(&address.symbol);
            let has_failed = marks.has(Marks::FAILED);
            let is_barren = is_barren || marks.has(Marks::BARREN);
            let declaration = call.unwrap_or(&address.symbol);
            let is_same = match planned {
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
                        Likeness::Plan if before.retypes_a_blank(&address.symbol, old, new) => Truth::No,
                        Likeness::Plan => old.is_like(new, Value::plans_as),
                        Likeness::Content => old.is_like(new, Value::holds_same),
                    }
                }
                // An earlier repair made it, so it has no state.
                (None, Some(_), _) if has_failed => Truth::Yes,
                // It is new, which is the point of a repair to a block that failed.
                (_, None, Some(_)) if has_failed => Truth::Yes,
                _ if has_unknown_keys(&old_plan, &new_plan, &address.symbol) => Truth::Unknown,
                (Some(worked), _, None) if worked.module().is_some_and(Instance::has_bad_input) => Truth::Yes,
                (None, Some(_), _) => Truth::Yes,
                _ => Truth::No,
            };
            let differs_only_where_doomed = || match planned {
                (Some(worked), Some(old), Some(new)) if address.symbol.has_instances() => {
                    old.is_like_but_for(new, worked.doomed())
                }
                _ => !address.symbol.has_instances() && marks.has(Marks::DOOMED),
            };
            match is_same {
                Truth::Yes => {}
                Truth::Unknown if self.lets_pass == Doubt::Anywhere || is_barren || differs_only_where_doomed() => {
                    let is_own_resource = call.is_none() && matches!(declaration, Symbol::Resource { .. });
                    let arguments = match planned {
                        (Some(worked), Some(old), Some(new)) if is_own_resource && old.has_keys_of(new) => {
                            old.arguments_unlike(new).map(|unlike| [&unlike, worked.doomed()].concat())
                        }
                        _ => None,
                    };
                    self.doubted.insert(Subject { symbol: *declaration, arguments });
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

/// Every address that either plan has.
fn addresses<'p, 'a>(old: &'p Plan<'a>, new: &'p Plan<'a>) -> impl Iterator<Item = &'p Address<'a>> {
    old.keys().chain(new.keys().filter(|address| !old.contains_key(*address)))
}

fn has_unknown_keys(old: &Plan<'_>, new: &Plan<'_>, symbol: &Symbol) -> bool {
    let address = Address { symbol: *symbol, key: None };
    old.contains_key(&address) || new.contains_key(&address)
}
