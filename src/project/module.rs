//! One module's declarations, with override files applied.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::layout::{Folder, Member, ModuleId};
use super::providers::Providers;
use crate::source::{FileId, Span};
use crate::syntax::{Atom, Attribute, Block, Body, Document, Expr, Name, SharedAttribute};
use crate::terraform::{BlockKind, Mode, Repetition, Symbol};

#[derive(Clone, Debug)]
pub struct Module {
    pub id: ModuleId,
    pub files: Vec<FileId>,
    /// In the order written.
    pub declarations: IndexMap<Symbol, Declaration, FxBuildHasher>,
    /// The name of each output and its position among the declarations, sorted by name.
    pub outputs: Vec<(Name, usize)>,
    /// By the position of the declaration: that of its `count` or `for_each`, which every reference to it asks for.
    repetitions: Vec<Option<u32>>,
    /// The variables that have no default, in the order written.
    pub required: Vec<Atom>,
    /// `terraform`, `provider`, `moved`, `import`, `check` and the like.
    pub other_blocks: Vec<Arc<Block>>,
    /// False where a file does not parse or the directory is a fragment, so that declarations and references may be missing.
    pub is_complete: bool,
    pub(super) providers: Providers,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Local(SharedAttribute),
    Block(Arc<Block>),
    /// Declared twice, so nothing is known of it.
    Repeated,
}

impl Module {
    pub fn new(id: ModuleId, folder: &Folder, documents: &[Arc<Document>]) -> Self {
        let files: Vec<FileId> = folder.configuration.iter().map(|member| member.file).collect();
        // Overrides alone are meant to be copied into some other directory.
        let is_fragment = !files.is_empty() && folder.configuration.iter().all(is_override);
        let is_complete =
            !folder.has_unreadable && !is_fragment && files.iter().all(|file| documents[file.index()].error.is_none());
        let mut module = Self {
            id,
            files,
            declarations: IndexMap::default(),
            outputs: Vec::new(),
            repetitions: Vec::new(),
            required: Vec::new(),
            other_blocks: Vec::new(),
            is_complete,
            providers: Providers::default(),
        };
        for overrides in [false, true] {
            for member in folder.configuration.iter().filter(|member| is_override(member) == overrides) {
                documents[member.file.index()].body.blocks.iter().for_each(|block| module.add(block, overrides));
            }
        }
        let outputs = module.declarations.keys().zip(0..).filter(|(symbol, _)| matches!(symbol, Symbol::Output(_)));
        module.outputs = outputs.map(|(symbol, item)| (symbol.name().into(), item)).sorted().collect();
        let repetition = |(symbol, declaration): (&Symbol, &Declaration)| {
            let block = declaration.block().filter(|_| symbol.has_instances())?;
            block.body.attributes.element_offset(block.repetition_argument()?).map(|position| position as u32)
        };
        module.repetitions = module.declarations.iter().map(repetition).collect();
        module.providers = Providers::required_by(&module);
        let required = module.variables().filter(|(_, variable)| variable.body.value("default").is_none());
        module.required = required.map(|(name, _)| *name).collect();
        module
    }

    fn add(&mut self, block: &Arc<Block>, overrides: bool) {
        if let Some(symbol) = Symbol::declared_by(block) {
            self.declare(symbol, Declaration::Block(block.clone()), overrides);
        } else if BlockKind::of_top_level(block) == BlockKind::Locals {
            for local in SharedAttribute::all_of(block) {
                self.declare(Symbol::Local(local.key.name), Declaration::Local(local), overrides);
            }
        } else {
            for data in block.scoped_data() {
                self.add(&Arc::new(data.clone()), overrides);
            }
            self.other_blocks.push(block.clone());
        }
    }

    fn declare(&mut self, symbol: Symbol, declaration: Declaration, overrides: bool) {
        match self.declarations.entry(symbol) {
            Entry::Vacant(slot) => _ = slot.insert(declaration),
            Entry::Occupied(mut slot) => {
                let merged = match (slot.get(), declaration) {
                    _ if !overrides => Declaration::Repeated,
                    (Declaration::Block(base), Declaration::Block(over)) => {
                        Declaration::Block(Arc::new(overridden(base, &over)))
                    }
                    (_, declaration) => declaration,
                };
                slot.insert(merged);
            }
        }
    }

    /// The position of the declaration that a reference names. `root` is the name that the reference starts with.
    #[inline]
    pub fn position_of(&self, symbol: Symbol, root: &Expr) -> Option<usize> {
        let is_at = |position| self.declarations.get_index(position).is_some_and(|(declared, _)| *declared == symbol);
        root.hint.find(is_at, || self.declarations.get_index_of(&symbol))
    }

    pub fn block(&self, symbol: &Symbol) -> Option<&Block> {
        self.declarations.get(symbol)?.block()
    }

    /// That of the declaration at a position.
    pub fn repetition(&self, item: usize) -> Repetition<'_> {
        let argument = |position: u32| self.declarations[item].block()?.body.attributes.get(position as usize);
        Repetition::by(self.repetitions.get(item).and_then(|position| argument((*position)?)))
    }

    pub fn variable(&self, name: &str) -> Option<&Block> {
        self.block(&Symbol::Variable(name.into()))
    }

    pub fn local(&self, name: &str) -> Option<&Attribute> {
        match self.declarations.get(&Symbol::Local(name.into()))? {
            Declaration::Local(local) => Some(local),
            _ => None,
        }
    }

    pub fn output_value(&self, name: &str) -> Option<&Expr> {
        self.block(&Symbol::Output(name.into()))?.body.value("value")
    }

    /// Every declaration that is a block.
    pub fn blocks(&self) -> impl Iterator<Item = (&Symbol, &Block)> {
        self.declarations.iter().filter_map(|(symbol, declaration)| Some((symbol, declaration.block()?)))
    }

    pub fn variables(&self) -> impl Iterator<Item = (&Atom, &Block)> {
        self.blocks()
            .filter(|(symbol, _)| matches!(symbol, Symbol::Variable(_)))
            .map(|(symbol, block)| (symbol.name(), block))
    }

    pub fn calls(&self) -> impl Iterator<Item = &Block> {
        self.blocks().filter(|(symbol, _)| matches!(symbol, Symbol::Call(_))).map(|(_, block)| block)
    }

    /// The `source` of each call, where that is plain text.
    pub fn sources(&self) -> BTreeSet<Name> {
        self.calls().filter_map(Block::source).map(Name::from).collect()
    }

    /// The `provider` and `import` blocks, which declare nothing and yet decide a plan, each with what stands for it there.
    pub fn planned_blocks(&self) -> impl Iterator<Item = (Symbol, &Block)> {
        let of_kind = |kind| self.other_blocks.iter().filter(move |block| BlockKind::of_top_level(block) == kind);
        let providers = of_kind(BlockKind::Provider).map(|block| {
            let alias = block.body.value("alias").and_then(Expr::as_str).unwrap_or("default");
            (format!("provider.{}", block.label(0).unwrap_or_default()), alias.to_owned(), block)
        });
        let imports =
            of_kind(BlockKind::Import).zip(1..).map(|(block, number)| ("import".to_owned(), number.to_string(), block));
        providers.chain(imports).map(|(kind, name, block)| {
            (Symbol::Resource { mode: Mode::Managed, kind: Atom::new(&kind), name: Atom::new(&name) }, &**block)
        })
    }

    /// The bodies of the `terraform` blocks.
    pub fn settings(&self) -> impl Iterator<Item = &Body> {
        self.other_blocks.iter().filter(|block| block.kind.name == "terraform").map(|block| &block.body)
    }

    pub fn required_providers(&self) -> impl Iterator<Item = &Block> {
        self.settings().flat_map(|settings| settings.blocks_of("required_providers"))
    }
}

impl Declaration {
    pub fn block(&self) -> Option<&Block> {
        match self {
            Self::Block(block) => Some(block),
            _ => None,
        }
    }

    /// Visits every expression in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Local(local) => local.value.walk(visit),
            Self::Block(block) => block.body.walk(visit),
            Self::Repeated => {}
        }
    }

    /// The part to point at in a message.
    pub fn header(&self) -> Option<Span> {
        match self {
            Self::Local(local) => Some(local.key.span),
            Self::Block(block) => Some(block.header()),
            Self::Repeated => None,
        }
    }
}

fn is_override(member: &Member) -> bool {
    let name = member.path.to_string_lossy();
    let stem = name.trim_end_matches(".json").trim_end_matches(".tf").trim_end_matches(".tofu");
    stem == "override" || stem.ends_with("_override")
}

/// Arguments replace their namesakes, and nested blocks all those of their type; `lifecycle` is merged.
fn overridden(base: &Block, over: &Block) -> Block {
    let kind_of = |block: &Block| {
        if block.kind.name == "dynamic" { block.labels.first().map(|label| label.name) } else { Some(block.kind.name) }
    };
    let kept_arguments = base.body.attributes.iter().filter(|own| over.body.attribute(&own.key.name).is_none());
    let is_replaced = |own: &Block| over.body.blocks.iter().any(|other| kind_of(other) == kind_of(own));
    let kept_blocks = base.body.blocks.iter().filter(|own| !is_replaced(own)).cloned();
    let new_blocks = over.body.blocks.iter().map(|block| match base.body.blocks_of("lifecycle").next() {
        Some(lifecycle) if block.kind.name == "lifecycle" => Arc::new(overridden(lifecycle, block)),
        _ => block.clone(),
    });
    let attributes = kept_arguments.chain(&over.body.attributes).cloned().collect();
    let body = Body { attributes, blocks: kept_blocks.chain(new_blocks).collect() };
    Block { kind: base.kind, labels: base.labels.clone(), body, span: base.span }
}
