//! Which provider each resource belongs to, and which versions of it may be in use.
//!
//! The engine installs one version of a provider for a whole configuration. So a root's lock file, and the
//! constraints of every module below that root, bear on all of those modules.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Project;
use super::layout::{Layout, ModuleId};
use super::module::Module;
use crate::syntax::{Block, Expr, Name};
use crate::terraform::schema::{BlockSchema, Provider, SchemaKind};
use crate::terraform::{Constraint, LockFile, ProviderSource, Symbol};

/// A module's providers, by their local names.
#[derive(Clone, Debug, Default)]
pub struct Providers {
    /// Each that the module declares, configures or uses.
    required: BTreeMap<Name, Requirement>,
    /// Those that have a schema. Only the whole project can tell.
    chosen: BTreeMap<Name, Provider>,
}

#[derive(Clone, Debug, PartialEq)]
struct Requirement {
    /// `None` where it cannot be told.
    source: Option<ProviderSource>,
    constraint: Constraint,
}

impl Module {
    /// The provider of a `resource`, `data`, `ephemeral` or `provider` block, if any of its schemas bears on the module.
    pub fn provider_of(&self, block: &Block) -> Option<&Provider> {
        SchemaKind::of(block)?;
        self.providers.chosen.get(local_name(block)?)
    }

    /// The providers that its resources belong to, and that have no schema which bears on it.
    pub fn providers_without_schema(&self) -> impl Iterator<Item = &ProviderSource> {
        let resources = self.blocks().filter(|(symbol, _)| matches!(symbol, Symbol::Resource { .. }));
        let names = resources
            .filter_map(|(_, block)| local_name(block))
            .filter(|name| !self.providers.chosen.contains_key(*name));
        names.filter_map(|name| self.providers.required.get(name)?.source.as_ref())
    }

    /// The schema of such a block, if its provider also has its type.
    pub fn schema_of(&self, block: &Block) -> Option<Arc<BlockSchema>> {
        self.provider_of(block)?.block(SchemaKind::of(block)?, block.label(0)?)
    }
}

impl Providers {
    pub(super) fn required_by(module: &Module) -> Self {
        let mut required = BTreeMap::new();
        // Override files come last, and an entry in one replaces its namesake.
        for list in module.required_providers() {
            for entry in &list.body.attributes {
                required.insert(Name::from(entry.key.name), Requirement::declared(&entry.key.name, &entry.value));
            }
        }
        let configurations = || module.other_blocks.iter().filter(|block| block.kind.name == "provider");
        let resources = module.blocks().filter(|(symbol, _)| matches!(symbol, Symbol::Resource { .. }));
        for name in resources.map(|(_, block)| block).chain(configurations().map(Arc::as_ref)).filter_map(local_name) {
            if !required.contains_key(name) {
                // A file that is out of sight may give the name another source, or an old version.
                let source = ProviderSource::implied_by(name).filter(|it| module.is_complete || it.is_built_in());
                required.insert(name.into(), Requirement { source, constraint: Constraint::ANY });
            }
        }
        for block in configurations() {
            if let Some(requirement) = block.label(0).and_then(|name| required.get_mut(name)) {
                requirement.constraint = requirement.constraint.and(constraint(block.body.value("version")));
            }
        }
        Self { required, chosen: BTreeMap::new() }
    }

    fn sources(&self) -> impl Iterator<Item = (&ProviderSource, Constraint)> {
        self.required.values().filter_map(|requirement| Some((requirement.source.as_ref()?, requirement.constraint)))
    }
}

impl Requirement {
    /// An entry is an object, or in old code only the constraint.
    fn declared(name: &str, entry: &Expr) -> Self {
        if entry.as_object().is_none() {
            let source = ProviderSource::implied_by(name).filter(|_| entry.is_constant());
            return Self { source, constraint: constraint(Some(entry)) };
        }
        let source = match entry.item("source") {
            Some(source) => source.value.as_str().and_then(ProviderSource::parse),
            None => ProviderSource::implied_by(name),
        };
        Self { source, constraint: constraint(entry.item("version").map(|version| &version.value)) }
    }
}

/// A constraint that cannot be read rules out nothing. Nor does one on a pre-release, which is not that release.
fn constraint(written: Option<&Expr>) -> Constraint {
    let text = written.and_then(Expr::as_str).filter(|text| !text.contains('-'));
    text.and_then(Constraint::parse).unwrap_or(Constraint::ANY)
}

fn local_name(block: &Block) -> Option<&str> {
    if block.kind.name == "provider" {
        return block.label(0);
    }
    let Some(named) = block.body.value("provider") else { return block.label(0)?.split('_').next() };
    match named.as_str() {
        Some(quoted) => quoted.split('.').next(),
        None => named.root().as_name(),
    }
}

/// Gives each module its providers. One whose providers change is replaced, so that it is evaluated anew.
pub(super) fn choose(layout: &Layout, callers: &[Vec<ModuleId>], modules: &mut [Arc<Module>]) {
    let mut ranges: FxHashMap<(ModuleId, ProviderSource), Vec<Constraint>> = FxHashMap::default();
    for (folder, root) in layout.folders.iter().zip((0..).map(ModuleId)) {
        // A lock file shows that a module is planned on its own, even if others call it too.
        if !callers[root.index()].is_empty() && folder.lock_file.is_none() {
            continue;
        }
        let lock_file = folder.lock_file.as_ref().and_then(|read| read.as_ref().ok());
        let members = configuration(layout, root);
        let mut constraints: FxHashMap<&ProviderSource, Constraint> = FxHashMap::default();
        for (source, own) in members.iter().flat_map(|id| modules[id.index()].providers.sources()) {
            constraints.entry(source).and_modify(|all| *all = all.and(own)).or_insert(own);
        }
        for (source, constraint) in constraints {
            let in_use = versions_in_use(source, constraint, lock_file);
            for id in &members {
                let known = ranges.entry((*id, source.clone())).or_default();
                let new: Vec<_> = in_use.iter().filter(|range| !known.contains(range)).collect();
                known.extend(new);
            }
        }
    }
    for module in modules {
        let provider = |(name, requirement): (&Name, &Requirement)| {
            let source = requirement.source.as_ref()?;
            if let Some(assumed) = layout.assumption.as_ref().filter(|assumed| assumed.source == *source) {
                return Some((
                    name.clone(),
                    layout.schemas.provider(source, &[Constraint::exactly(assumed.release?)])?,
                ));
            }
            // No root leads to modules that only call one another.
            let own = [requirement.constraint];
            let ranges = ranges.get(&(module.id, source.clone())).map_or(&own[..], Vec::as_slice);
            Some((name.clone(), layout.schemas.provider_or_stand_in(source, ranges)?))
        };
        let chosen: BTreeMap<_, _> = module.providers.required.iter().filter_map(provider).collect();
        if chosen != module.providers.chosen {
            Arc::make_mut(module).providers.chosen = chosen;
        }
    }
}

/// As [`choose`], where `stale` modules were built anew and no call changed. Most edits leave the choice as it was.
pub(super) fn carry_over(old: &Project, stale: &[ModuleId], modules: &mut [Arc<Module>]) {
    if stale.iter().any(|id| old.module(*id).providers.required != modules[id.index()].providers.required) {
        return choose(&old.graph.layout, &old.graph.callers, modules);
    }
    for id in stale {
        Arc::make_mut(&mut modules[id.index()]).providers.chosen = old.module(*id).providers.chosen.clone();
    }
}

/// A root and every module that it calls, however indirectly.
fn configuration(layout: &Layout, root: ModuleId) -> FxHashSet<ModuleId> {
    let (mut members, mut pending) = (FxHashSet::default(), vec![root]);
    while let Some(module) = pending.pop() {
        if members.insert(module) {
            pending.extend(layout.folders[module.index()].callees.values());
        }
    }
    members
}

/// A locked version that the constraints no longer admit is on its way out, and says nothing.
fn versions_in_use(source: &ProviderSource, constraint: Constraint, lock_file: Option<&LockFile>) -> Vec<Constraint> {
    let locked = lock_file.into_iter().flat_map(|file| file.versions_of(source));
    let exact: Vec<_> = locked.filter(|version| constraint.allows(*version)).map(Constraint::exactly).collect();
    if exact.is_empty() { vec![constraint] } else { exact }
}
