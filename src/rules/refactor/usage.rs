//! Which of a module's declarations are read, for the rules that remove the others.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::{Module, Project, Symbol};
use crate::syntax::{Block, Body, Expr, parse_expr};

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
    pub fn of(project: &'a Project, module: &'a Module) -> Option<Self> {
        let folder = project.folder(module.id);
        let beside = || folder.tests.iter().chain(&folder.shadowed).map(|file| project.document(*file));
        if !module.is_complete || beside().any(|document| document.error.is_some()) {
            return None;
        }
        let (mut pending, mut by_local, mut declared) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
        for block in module.files.iter().flat_map(|file| &project.document(*file).body.blocks) {
            let own = Symbol::declared_by(block);
            own.iter().for_each(|symbol| *declared.entry(symbol.clone()).or_default() += 1);
            if block.kind.name != "locals" {
                pending.extend(named_in(&block.body).into_iter().filter(|symbol| Some(symbol) != own.as_ref()));
                continue;
            }
            for local in &block.body.attributes {
                let symbol = Symbol::Local(local.key.name.clone());
                *declared.entry(symbol.clone()).or_default() += 1;
                let reads: &mut Vec<Symbol> = by_local.entry(symbol).or_default();
                local.value.walk(&mut |expr| reads.extend(Symbol::named_by(expr)));
            }
        }
        beside().for_each(|document| pending.extend(named_in(&document.body)));
        let mut read = FxHashSet::default();
        while let Some(symbol) = pending.pop() {
            pending.extend(by_local.remove(&symbol).into_iter().flatten());
            read.insert(symbol);
        }
        Some(Self { project, module, read, read_idly: by_local.into_values().flatten().collect(), declared })
    }

    /// Whether nothing but unused locals reads it.
    pub fn is_idle(&self, symbol: &Symbol) -> bool {
        !self.read.contains(symbol) && self.declared.get(symbol) == Some(&1)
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

fn named_in(body: &Body) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    body.walk(&mut |expr| symbols.extend(Symbol::named_by(expr)));
    // `depends_on` may still hold references in quotes.
    let quoted = body.value("depends_on").and_then(Expr::as_tuple).unwrap_or_default();
    for reference in quoted.iter().filter_map(|entry| parse_expr(entry.as_str()?).ok()) {
        reference.walk(&mut |expr| symbols.extend(Symbol::named_by(expr)));
    }
    symbols
}
