//! Which engines run a module. A root's `required_version` holds for all that it calls.

use super::{Module, ModuleId};
use crate::terraform::{Constraint, Feature, Version};

/// What is known of the engines that run a module, from every place that it is called from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Engines {
    /// The oldest that some constraint expressly allows. Where nothing is said, a current one is meant.
    oldest: Option<Version>,
    /// The lowest bound that some caller puts on it: the first version that is too new there.
    pinned_before: Option<Version>,
}

impl Engines {
    /// Whether an engine that lacks the feature may be in use.
    pub fn may_lack(self, feature: Feature) -> bool {
        self.lacks(feature) || self.oldest.is_some_and(|oldest| oldest < feature.since())
    }

    /// Whether some caller allows no engine that has the feature.
    pub fn lacks(self, feature: Feature) -> bool {
        self.pinned_before.is_some_and(|bound| bound <= feature.since())
    }

    /// Whether it is pinned to engines that still have a feature which later ones removed.
    pub fn keeps(self, feature: Feature) -> bool {
        self.pinned_before.zip(feature.until()).is_some_and(|(bound, until)| bound <= until)
    }

    /// Whether such an engine is allowed, if not the only one.
    pub fn may_keep(self, feature: Feature) -> bool {
        self.keeps(feature) || self.oldest.zip(feature.until()).is_some_and(|(oldest, until)| oldest < until)
    }

    /// Whether any constraint says something.
    pub fn is_constrained(self) -> bool {
        self != Self::default()
    }

    fn within(self, constraint: Constraint) -> Self {
        Self {
            oldest: self.oldest.max(constraint.oldest()),
            pinned_before: least(self.pinned_before, constraint.end()),
        }
    }

    fn or(self, other: Self) -> Self {
        Self { oldest: least(self.oldest, other.oldest), pinned_before: least(self.pinned_before, other.pinned_before) }
    }
}

fn least(a: Option<Version>, b: Option<Version>) -> Option<Version> {
    a.into_iter().chain(b).min()
}

/// By module. `is_entry` tells whether a module is run by itself or from elsewhere, besides by its `callers`.
pub fn engines(
    modules: &[impl AsRef<Module>],
    callers: &[Vec<ModuleId>],
    is_entry: impl Fn(ModuleId) -> bool,
) -> Vec<Engines> {
    let own: Vec<Vec<Constraint>> = modules.iter().map(|module| constraints(module.as_ref())).collect();
    let mut all = vec![Engines::default(); modules.len()];
    // Each pass carries the constraints one call further down. Calls nest no deeper than evaluation follows them.
    for _ in 0..32 {
        let of_module = |module: &Module| {
            let id = module.id.index();
            let from_callers = callers[id].iter().map(|caller| all[caller.index()]);
            let starts = from_callers.chain(is_entry(module.id).then_some(Engines::default()));
            let paths = starts.map(|start| own[id].iter().copied().fold(start, Engines::within));
            paths.reduce(Engines::or).unwrap_or_default()
        };
        let next: Vec<Engines> = modules.iter().map(|module| of_module(module.as_ref())).collect();
        if std::mem::replace(&mut all, next) == all {
            break;
        }
    }
    all
}

fn constraints(module: &Module) -> Vec<Constraint> {
    let written = module.settings().filter_map(|settings| settings.value("required_version")?.as_str());
    written.filter_map(Constraint::parse).collect()
}
