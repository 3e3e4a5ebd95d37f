//! Modules, their declarations and calls, and the environments they are planned in.
//! Knows nothing of the values of expressions.

mod environment;
mod flow;
mod layout;
mod module;
mod symbol;
mod version;

use std::sync::Arc;

pub use environment::{Environment, Inputs};
pub use flow::{Hop, Place, Trace};
pub use layout::{Access, DataFiles, FileContent, FileInfo, FileRole, Folder, Layout, Member, ModuleId};
pub use module::{CALL_META_ARGUMENTS, Declaration, Module};
pub use symbol::{Mode, Repetition, Symbol};
pub use version::{Constraint, Version};

use crate::source::{FileId, Source, Span};
use crate::syntax::{Block, Document, Expr, Site};

/// Modules that call one another or share files, at one state of their texts. Cheap to clone.
#[derive(Clone)]
pub struct Project {
    documents: Arc<[Arc<Document>]>,
    modules: Arc<[Arc<Module>]>,
    fixed: Arc<Fixed>,
}

/// What edits do not change.
struct Fixed {
    layout: Layout,
    environments: Vec<Environment>,
    /// By file: the modules that it configures, tests or gives values to.
    users: Vec<Vec<ModuleId>>,
    /// By module.
    callers: Vec<Vec<ModuleId>>,
}

impl Project {
    pub fn new(layout: Layout, documents: Vec<Arc<Document>>) -> Self {
        let folders = || layout.folders.iter().zip((0..).map(ModuleId));
        let modules: Arc<[_]> = folders().map(|(folder, id)| Arc::new(Module::new(id, folder, &documents))).collect();
        let mut users = vec![Vec::new(); documents.len()];
        let mut callers = vec![Vec::new(); modules.len()];
        for (folder, id) in folders() {
            let members = folder.configuration.iter().chain(&folder.var_files).map(|member| &member.file);
            let named = folder.named_environments.iter().flat_map(|(_, files)| files);
            members
                .chain(named)
                .chain(&folder.tests)
                .chain(&folder.shadowed)
                .for_each(|file| users[file.index()].push(id));
            folder.callees.values().filter(|callee| **callee != id).for_each(|callee| callers[callee.index()].push(id));
        }
        users.iter_mut().chain(&mut callers).for_each(Vec::dedup);
        let environments = folders()
            .flat_map(|(folder, id)| {
                environment::environments(&modules[id.index()], folder, !callers[id.index()].is_empty(), &documents)
            })
            .collect();
        Self { documents: documents.into(), modules, fixed: Arc::new(Fixed { layout, environments, users, callers }) }
    }

    /// The same project with other texts for some files.
    pub fn with_texts(&self, texts: impl IntoIterator<Item = (FileId, String)>) -> Self {
        let mut documents = self.documents.to_vec();
        let mut stale = Vec::new();
        for (file, text) in texts {
            let source = Source::new(self.document(file).source.path.clone(), text);
            documents[file.index()] = Arc::new(Document::parse(file, source, &self.file(file).role));
            stale.extend(self.modules_configured_by(file));
        }
        stale.sort();
        stale.dedup();
        let mut modules = self.modules.to_vec();
        for id in stale {
            modules[id.index()] = Arc::new(Module::new(id, self.folder(id), &documents));
        }
        Self { documents: documents.into(), modules: modules.into(), fixed: self.fixed.clone() }
    }

    pub fn documents(&self) -> &[Arc<Document>] {
        &self.documents
    }

    pub fn document(&self, file: FileId) -> &Document {
        &self.documents[file.index()]
    }

    pub fn file(&self, file: FileId) -> &FileInfo {
        &self.fixed.layout.files[file.index()]
    }

    pub fn modules(&self) -> &[Arc<Module>] {
        &self.modules
    }

    pub fn module(&self, id: ModuleId) -> &Module {
        &self.modules[id.index()]
    }

    pub fn folder(&self, id: ModuleId) -> &Folder {
        &self.fixed.layout.folders[id.index()]
    }

    pub fn environments(&self) -> &[Environment] {
        &self.fixed.environments
    }

    pub fn data(&self) -> &dyn DataFiles {
        &*self.fixed.layout.data
    }

    /// The modules that a file configures, tests or gives values to.
    pub fn users(&self, file: FileId) -> &[ModuleId] {
        self.fixed.users.get(file.index()).map_or(&[], Vec::as_slice)
    }

    pub fn modules_configured_by(&self, file: FileId) -> impl Iterator<Item = ModuleId> {
        self.users(file).iter().copied().filter(move |_| self.file(file).role == FileRole::Configuration)
    }

    /// The module that a `module` block calls, if it is on disk.
    pub fn callee(&self, caller: ModuleId, call: &Block) -> Option<&Module> {
        let source = call.body.value("source")?.as_str()?;
        self.folder(caller).callees.get(source).map(|id| self.module(*id))
    }

    pub fn callers(&self, callee: ModuleId) -> &[ModuleId] {
        &self.fixed.callers[callee.index()]
    }

    /// Every `module` block that calls `callee`, with the module it stands in.
    pub fn calls_to(&self, callee: ModuleId) -> impl Iterator<Item = (ModuleId, &Block)> {
        let calls =
            self.callers(callee).iter().flat_map(|&caller| self.module(caller).calls().map(move |call| (caller, call)));
        calls.filter(move |(caller, call)| self.callee(*caller, call).is_some_and(|module| module.id == callee))
    }

    /// The text at a span; empty for one that lies in no file.
    pub fn text(&self, span: Span) -> &str {
        self.documents.get(span.file.index()).map_or("", |document| document.text(span))
    }

    /// The innermost expression that holds `span`.
    pub fn site(&self, span: Span) -> Option<Site<'_>> {
        self.documents.get(span.file.index())?.body.site(span)
    }

    /// The position, among a module's declarations, of the one that holds `span`.
    pub fn item_at(&self, module: ModuleId, span: Span) -> Option<usize> {
        let site = self.site(span)?;
        let block = site.blocks.first()?;
        let local = || (block.kind.name == "locals").then(|| Symbol::Local(site.attribute.key.name.clone()));
        self.module(module).declarations.get_index_of(&Symbol::declared_by(block).or_else(local)?)
    }

    /// The expression at exactly `span`.
    pub fn expr(&self, span: Span) -> Option<&Expr> {
        self.site(span).map(|site| site.expr).filter(|expr| expr.span == span)
    }

    /// The symbol that exactly this expression refers to, loop variables considered.
    pub fn reference(&self, expr: &Expr) -> Option<Symbol> {
        let symbol = Symbol::named_by(expr)?;
        self.site(expr.span)?.binder(expr.root().as_name()?).is_none().then_some(symbol)
    }

    /// Visits every expression in a module's own files, overridden ones too.
    pub fn walk<'a>(&'a self, module: ModuleId, visit: &mut impl FnMut(&'a Expr)) {
        self.module(module).files.iter().for_each(|file| self.document(*file).body.walk(visit));
    }
}
