//! The declarations that an evaluation needs, if all that is asked is whether some places fail.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Reads;
use crate::project::{Module, ModuleId, Project};
use crate::source::Span;
use crate::terraform::Symbol;

/// By module. Of one that is not listed, all is needed.
#[derive(Default)]
pub struct Sought(FxHashMap<ModuleId, FxHashSet<Symbol>>);

impl Sought {
    pub fn around(project: &Project, places: &BTreeSet<Span>) -> Self {
        let is_above = project.above(places.iter().flat_map(|place| project.users(place.file)).copied());
        let above = || project.modules().iter().filter(|module| is_above[module.id.index()]);
        let mut sought = Self(above().map(|module| (module.id, ways_down(project, module, &is_above))).collect());
        for place in places {
            let holder = project.document(place.file).body.enclosure(*place).declaration();
            for module in project.users(place.file) {
                sought.add(project.module(*module), holder.as_ref());
            }
        }
        let mut read: Vec<ModuleId> = above().flat_map(|module| sought.callees_read_by(project, module)).collect();
        // The outputs of a module may read anything in it.
        while let Some(module) = read.pop() {
            if sought.0.remove(&module).is_some() {
                read.extend(sought.callees_read_by(project, project.module(module)));
            }
        }
        sought
    }

    pub fn of(&self, module: ModuleId) -> Option<&FxHashSet<Symbol>> {
        self.0.get(&module)
    }

    /// For a place that lies in none of the module's declarations, all of them are needed.
    fn add(&mut self, module: &Module, holder: Option<&Symbol>) {
        match (self.0.get_mut(&module.id), holder) {
            (Some(wanted), Some(holder)) if module.declarations.contains_key(holder) => _ = wanted.insert(*holder),
            _ => _ = self.0.remove(&module.id),
        }
    }

    /// The modules whose outputs are read by what is sought in this one.
    fn callees_read_by(&self, project: &Project, module: &Module) -> Vec<ModuleId> {
        let Some(wanted) = self.of(module.id) else {
            return project.folder(module.id).callees.values().copied().collect();
        };
        let mut referred = Vec::new();
        for declaration in wanted.iter().filter_map(|symbol| module.declarations.get(symbol)) {
            declaration.walk(&mut |expr| referred.extend(Symbol::named_by(expr)));
        }
        let read = Reads::declarations(module, referred);
        read.iter().filter_map(|symbol| Some(project.callee_named(module.id, symbol)?.id)).collect()
    }
}

/// The calls that lead to a place, and the variables, since a value that one refuses is written elsewhere.
fn ways_down(project: &Project, module: &Module, is_above: &[bool]) -> FxHashSet<Symbol> {
    let leads_there = |symbol| project.callee_named(module.id, symbol).is_some_and(|it| is_above[it.id.index()]);
    let symbols = module.declarations.keys();
    symbols.filter(|symbol| matches!(symbol, Symbol::Variable(_)) || leads_there(symbol)).cloned().collect()
}
