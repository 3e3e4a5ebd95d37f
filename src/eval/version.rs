//! Tells the states of a module apart, so that what was worked out for one can serve another state of the project.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::outcome::Outcome;
use crate::project::{Module, ModuleId, Project};

/// Stands for one state of a project: that in which a module last changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stamp(u64);

impl Stamp {
    fn new() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

#[derive(Clone, Copy, Default)]
struct Version {
    own: Stamp,
    deep: Stamp,
}

/// By module.
#[derive(Clone)]
pub struct Versions(Arc<[Version]>);

impl Versions {
    pub fn first(project: &Project) -> Self {
        let now = Stamp::new();
        Self(vec![Version { own: now, deep: now }; project.modules().len()].into())
    }

    /// Those of a later state. `is_cut_off` tells whether the calls below a module are followed in only one of the two.
    pub fn after(&self, old: &Project, new: &Project, is_cut_off: impl Fn(ModuleId) -> bool) -> Self {
        let is_changed = |module: &Arc<Module>| {
            old.modules().get(module.id.index()).is_none_or(|old| !Arc::ptr_eq(old, module))
                || new.folder(module.id).callees.values().any(|callee| is_cut_off(*callee))
        };
        let own: Vec<bool> = new.modules().iter().map(is_changed).collect();
        let ids = || new.modules().iter().map(|module| module.id);
        let deep = new.above(ids().filter(|id| own[id.index()]));
        let now = Stamp::new();
        let version = |id: ModuleId| Version {
            own: if own[id.index()] { now } else { self.own(id) },
            deep: if deep[id.index()] { now } else { self.deep(id) },
        };
        Self(ids().map(version).collect())
    }

    /// It changes with the module's own text.
    pub fn own(&self, module: ModuleId) -> Stamp {
        self.0.get(module.index()).copied().unwrap_or_default().own
    }

    /// It changes with the text of the module, or of any below it.
    pub fn deep(&self, module: ModuleId) -> Stamp {
        self.0.get(module.index()).copied().unwrap_or_default().deep
    }

    /// Whether an outcome from an earlier state holds in this one. A concrete one depends only on the modules that it
    /// made instances of.
    pub fn uphold(&self, earlier: &Self, outcome: &Outcome) -> bool {
        let module = outcome.request.module;
        self.deep(module) == earlier.deep(module)
            || (self.own(module) == earlier.own(module)
                && outcome.request.concrete.is_some()
                && outcome.children.iter().all(|child| self.uphold(earlier, &child.outcome)))
    }
}
