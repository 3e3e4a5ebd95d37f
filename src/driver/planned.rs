//! What one instance of a module would plan, by address.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::eval::{Evaluation, InstanceKey, Marks, Outcome};
use crate::project::{Exposure, Project};
use crate::terraform::Symbol;
use crate::value::{Name, Truth, Value};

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
    pub fn doomed(&self) -> &'a [Name] {
        match self.content {
            Content::Value { doomed, .. } => doomed,
            Content::Module(_) => &[],
        }
    }

    pub fn has_keys_of(&self, other: &Self) -> bool {
        self.key == other.key
    }

    /// Whether the two surely have the same keys, and plan the same in all other arguments than these.
    ///
    /// A failure behind a condition leaves instances that work, so it excuses no change elsewhere in them.
    pub fn is_like_but_for(&self, other: &Self, excused: &[Name]) -> bool {
        self.has_keys_of(other)
            && self.arguments_unlike(other).is_some_and(|unlike| unlike.iter().all(|name| excused.contains(name)))
    }

    /// The arguments that the two may not plan alike. `None` where they do not consist of arguments.
    pub fn arguments_unlike(&self, other: &Self) -> Option<Vec<Name>> {
        let (Content::Value { value: a, .. }, Content::Value { value: b, .. }) = (self.content, other.content) else {
            return None;
        };
        let changed =
            a.entries()?.iter().filter(|(name, old)| b.get(name).is_none_or(|new| old.plans_as(new) != Truth::Yes));
        let added = b.entries()?.iter().filter(|(name, _)| a.get(name).is_none());
        Some(changed.chain(added).map(|(name, _)| name.clone()).collect())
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
        let outputs = if self.is_root { self.outcome.outputs.value.entries().unwrap_or_default() } else { &[] };
        let size = self.outcome.children.len() + self.outcome.instances().count() + outputs.len();
        let mut plan = Plan::with_capacity_and_hasher(size, FxBuildHasher);
        let mut add = |symbol, key, content| plan.insert(Address::new(symbol, key), Planned { key, content });
        for child in &self.outcome.children {
            let module = Self { outcome: &child.outcome, is_root: false, ..self };
            add(Symbol::Call(child.call), &child.key, Content::Module(module));
        }
        for one in self.outcome.instances() {
            add(
                one.symbol,
                &one.key,
                Content::Value {
                    value: &one.configuration,
                    marks: one.marks,
                    sensitive: &one.sensitive,
                    doomed: &one.doomed,
                },
            );
        }
        for (name, value) in outputs {
            let symbol = Symbol::Output(name.into());
            let marks = self.marks(&symbol);
            let sensitive = if marks.has(Marks::SENSITIVE) { std::slice::from_ref(name) } else { &[] };
            add(symbol, &InstanceKey::Single, Content::Value { value, marks, sensitive, doomed: &[] });
        }
        plan
    }

    pub fn marks(self, symbol: &Symbol) -> Marks {
        let item = self.project.module(self.outcome.request.module).declarations.get_index_of(symbol);
        item.and_then(|item| self.outcome.item_marks.get(item)).copied().unwrap_or_default()
    }

    /// Whether a resource or output fails in each of its instances, so that nothing of it has a state to keep.
    pub fn fails_wholly(self, symbol: &Symbol) -> bool {
        let mut instances = self.outcome.instances().filter(|instance| instance.symbol == *symbol);
        matches!(symbol, Symbol::Resource { .. } | Symbol::Output(_))
            && self.marks(symbol).has(Marks::FAILED)
            && instances.all(|instance| instance.marks.has(Marks::FAILED))
    }

    /// An instance that cannot take its arguments has never been planned.
    pub fn has_bad_input(self) -> bool {
        let declarations = self.project.module(self.outcome.request.module).declarations.keys();
        let mut items = declarations.zip(&self.outcome.item_marks);
        items.any(|(symbol, marks)| matches!(symbol, Symbol::Variable(_)) && marks.has(Marks::FAILED))
    }

    /// Where no schema converts a null or an empty collection, its type is planned too: within `triggers_replace`, another
    /// one replaces the resource. A provider that tfmod does not know is taken to convert all of them, as nearly every one does.
    pub fn retypes_a_blank(self, symbol: &Symbol, old: &Planned<'_>, new: &Planned<'_>) -> bool {
        let (Content::Value { value: old, .. }, Content::Value { value: new, .. }) = (old.content, new.content) else {
            return false;
        };
        let module = self.project.module(self.outcome.request.module);
        // An output that is null is not stored, so its type matters only to a caller.
        let is_dropped = old.is_null() && self.project.exposure(module.id) != Exposure::Closed;
        if is_dropped || !old.retypes_a_blank(new) {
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
