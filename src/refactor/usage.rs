//! Which of a module's declarations are read, for the rules that remove the others.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::{Module, Project};
use crate::semantic::{Model, ReferenceKind};
use crate::syntax::Block;
use crate::terraform::Symbol;

pub struct Usage<'a> {
    project: &'a Project,
    module: &'a Module,
    read: FxHashSet<Symbol>,
    /// What only locals read that are themselves unread.
    read_idly: FxHashSet<Symbol>,
    /// How many times each is declared, override files included.
    declared: FxHashMap<Symbol, usize>,
}

impl<'a> Usage<'a> {
    /// `None` where not every reader can be seen.
    pub fn of<'p: 'a>(model: &Model<'p>, module: &'a Module) -> Option<Self> {
        let (project, folder) = (model.project, model.project.folder(module.id));
        let mut beside = folder.tests.iter().chain(&folder.shadowed);
        if !module.is_complete || beside.any(|file| project.document(*file).error.is_some()) {
            return None;
        }
        let mut pending = Vec::new();
        let mut by_local: FxHashMap<Symbol, Vec<Symbol>> = FxHashMap::default();
        for (symbol, reference) in model.all_references(module.id) {
            let holder = match reference.kind {
                ReferenceKind::Code => model.site(reference.expr.span).and_then(|site| site.declaration()),
                _ => None,
            };
            match holder {
                Some(local @ Symbol::Local(_)) => by_local.entry(local).or_default().push(*symbol),
                // A variable's own validation is no use of it.
                Some(holder) if holder == *symbol => {}
                _ => pending.push(*symbol),
            }
        }
        let mut read = FxHashSet::default();
        while let Some(symbol) = pending.pop() {
            pending.extend(by_local.remove(&symbol).into_iter().flatten());
            read.insert(symbol);
        }
        let mut declared: FxHashMap<Symbol, usize> = FxHashMap::default();
        for block in module.files.iter().flat_map(|file| &project.document(*file).body.blocks) {
            for symbol in Symbol::all_declared_by(block) {
                *declared.entry(symbol).or_default() += 1;
            }
        }
        Some(Self { project, module, read, read_idly: by_local.into_values().flatten().collect(), declared })
    }

    /// Whether nothing but unused locals reads it.
    pub fn is_idle(&self, symbol: &Symbol) -> bool {
        !self.read.contains(symbol)
            && self.declared.get(symbol) == Some(&1)
            && !self.project.units_of(self.module.id).any(|unit| unit.facts.adds_reference_to(symbol))
    }

    /// Whether nothing at all reads it.
    pub fn is_unread(&self, symbol: &Symbol) -> bool {
        self.is_idle(symbol) && !self.read_idly.contains(symbol)
    }

    /// The top-level blocks of one type, outside JSON and files that another module shares.
    pub fn blocks(&self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        let project = self.project;
        let own = self.module.files.iter().filter(|file| project.users(**file).len() == 1);
        let native = own.map(|file| project.document(*file)).filter(|document| !document.source.is_json());
        native.flat_map(move |document| document.body.blocks_of(kind))
    }
}
