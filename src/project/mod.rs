//! Modules, their declarations and calls, and the environments they are planned in.
//! Knows nothing of the values of expressions.

mod caller;
mod engines;
mod environment;
mod exposure;
mod layout;
mod module;
mod providers;
mod revision;
mod stacks;
mod terragrunt;
mod test_file;
mod unit_inputs;
mod workspaces;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::source::{FileId, Span};
use crate::syntax::{Block, Call, Document, Expr};
use crate::terraform::schema::Schemas;
use crate::terraform::{FileRole, Symbol, local_source, template_path, var_files};
use crate::value::Name;

pub use caller::{Caller, CallerKind};
pub use engines::Engines;
pub use environment::{Assignment, Environment, Inputs, NamedEnvironment, Origin};
pub use exposure::Exposure;
pub use layout::{
    Access, Assumption, FileContent, FileInfo, FileTree, Folder, Layout, Member, ModuleId, path_between, without_dots,
};
pub use module::{Declaration, Module};
pub use revision::{NewFile, Revision};
pub use terragrunt::{AddedFile, HiddenUnit, Include, Merge, Read, TerragruntUnit, UnitFacts};
pub use test_file::TestFile;

/// Modules that call one another or share files, at one state of their texts. Cheap to clone.
#[derive(Clone)]
pub struct Project {
    documents: Arc<[Arc<Document>]>,
    modules: Arc<[Arc<Module>]>,
    graph: Arc<Graph>,
    /// The modules before any revision.
    loaded: Arc<[Arc<Module>]>,
    unit_inputs: Arc<OnceLock<unit_inputs::UnitInputs>>,
}

/// The project's shape, which most edits leave as it is.
struct Graph {
    layout: Layout,
    environments: Vec<Environment>,
    /// By file: the modules that it configures, tests or gives values to.
    users: Vec<Vec<ModuleId>>,
    /// By module.
    callers: Vec<Vec<ModuleId>>,
    /// By module.
    exposures: Vec<Exposure>,
    /// By module.
    engines: Vec<Engines>,
}

impl Project {
    /// `modules` are those of the layout's folders.
    pub fn new(layout: Layout, documents: Vec<Arc<Document>>, mut modules: Vec<Arc<Module>>) -> Self {
        let folders = || layout.folders.iter().zip((0..).map(ModuleId));
        let mut users = vec![Vec::new(); documents.len()];
        let mut callers = vec![Vec::new(); modules.len()];
        for (folder, id) in folders() {
            let configuration = folder.configuration.iter().map(|member| member.file);
            let others = folder
                .tests
                .iter()
                .chain(&folder.shadowed)
                .chain(folder.templates.iter().map(|(_, file)| file))
                .copied();
            let units = folder.units.iter().map(|unit| &layout.units[*unit]);
            let of_units = units.flat_map(|unit| unit.all_var_files().chain(unit.files.iter().map(|(_, file)| *file)));
            for file in configuration.chain(folder.all_var_files()).chain(others).chain(of_units) {
                users[file.index()].push(id);
            }
            for callee in folder.callees.values().filter(|callee| **callee != id) {
                callers[callee.index()].push(id);
            }
        }
        users.iter_mut().chain(&mut callers).for_each(Vec::dedup);
        let exposures: Vec<Exposure> =
            folders().map(|(_, id)| exposure::exposure(&layout, id, &callers[id.index()])).collect();
        let engines = engines::engines(&modules, &callers, |id| exposures[id.index()] != Exposure::Closed);
        providers::choose(&layout, &callers, &mut modules);
        let environments = environment::all(&layout, &modules, &callers, &documents);
        let graph = Arc::new(Graph { layout, environments, users, callers, exposures, engines });
        let modules: Arc<[Arc<Module>]> = modules.into();
        Self { documents: documents.into(), loaded: modules.clone(), modules, graph, unit_inputs: Arc::default() }
    }

    pub fn assuming(&self, assumption: Assumption) -> Self {
        let layout = Layout { assumption: Some(assumption), ..self.graph.layout.clone() };
        Self { loaded: self.loaded.clone(), ..Self::new(layout, self.documents.to_vec(), self.modules.to_vec()) }
    }

    /// Whether another state of this project has the same files, calls and environments.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.graph, &other.graph)
    }

    /// The position of the environment that has the same root and name as one of another state of this project.
    pub fn counterpart(&self, other: &Self, environment: usize) -> Option<usize> {
        if self.has_shape_of(other) {
            return Some(environment);
        }
        let Environment { root, name, .. } = other.environments().get(environment)?;
        self.environments().iter().position(|own| own.root == *root && own.name == *name)
    }

    /// Whether something has this path: one of the project's files, or anything beside them.
    pub fn has_file(&self, real_path: &Path) -> bool {
        match self.graph.layout.files.iter().rfind(|file| file.real_path == real_path) {
            Some(file) => !file.is_removed,
            None => self.tree().real_path(real_path).is_some(),
        }
    }

    /// Whether a configuration file lies in the module's own directory, and is not reached through a link.
    pub fn is_plain_member(&self, module: ModuleId, file: FileId) -> bool {
        let folder = self.folder(module);
        let mut members = folder.configuration.iter();
        members.any(|member| member.file == file && folder.real_path.join(&member.path) == self.file(file).real_path)
    }

    pub fn schemas(&self) -> &Schemas {
        &self.graph.layout.schemas
    }

    pub fn tree(&self) -> &dyn FileTree {
        &*self.graph.layout.tree
    }

    pub fn module_in(&self, real_path: &Path) -> Option<ModuleId> {
        self.graph.layout.module_in(real_path)
    }

    /// The local sources of a module that lead to no module.
    pub fn dangling_sources(&self, module: ModuleId) -> BTreeSet<Name> {
        let mut sources = self.module(module).sources();
        sources.retain(|source| local_source(source).is_some() && !self.folder(module).callees.contains_key(source));
        sources
    }

    /// The module behind a symbol, if that is a call whose module is on disk.
    pub fn callee_named(&self, caller: ModuleId, symbol: &Symbol) -> Option<&Module> {
        match symbol {
            Symbol::Call(_) => self.callee(caller, self.module(caller).block(symbol)?),
            _ => None,
        }
    }

    pub fn documents(&self) -> &[Arc<Document>] {
        &self.documents
    }

    pub fn document(&self, file: FileId) -> &Document {
        &self.documents[file.index()]
    }

    pub fn file(&self, file: FileId) -> &FileInfo {
        &self.graph.layout.files[file.index()]
    }

    pub fn is_json(&self, file: FileId) -> bool {
        self.document(file).source.is_json()
    }

    pub fn modules(&self) -> &[Arc<Module>] {
        &self.modules
    }

    pub fn module(&self, id: ModuleId) -> &Module {
        &self.modules[id.index()]
    }

    /// A module before any revision, or as it is if a revision made it. Its spans are those of the old texts.
    pub fn as_loaded(&self, id: ModuleId) -> &Module {
        self.loaded.get(id.index()).unwrap_or(&self.modules[id.index()])
    }

    pub fn folder(&self, id: ModuleId) -> &Folder {
        &self.graph.layout.folders[id.index()]
    }

    pub fn environments(&self) -> &[Environment] {
        &self.graph.environments
    }

    /// The modules that a file configures, tests or gives values to.
    pub fn users(&self, file: FileId) -> &[ModuleId] {
        self.graph.users.get(file.index()).map_or(&[], Vec::as_slice)
    }

    pub fn modules_configured_by(&self, file: FileId) -> impl Iterator<Item = ModuleId> {
        let is_configuration =
            self.graph.layout.files.get(file.index()).is_some_and(|file| file.role == FileRole::Configuration);
        let modules = if is_configuration { self.users(file) } else { &[] };
        modules.iter().copied()
    }

    /// The module that a `module` block calls, if it is on disk.
    pub fn callee(&self, caller: ModuleId, call: &Block) -> Option<&Module> {
        self.folder(caller).callees.get(call.source()?).map(|id| self.module(*id))
    }

    pub fn calling_modules(&self, callee: ModuleId) -> &[ModuleId] {
        &self.graph.callers[callee.index()]
    }

    pub fn exposure(&self, module: ModuleId) -> Exposure {
        self.graph.exposures[module.index()]
    }

    pub fn engines(&self, module: ModuleId) -> Engines {
        self.graph.engines[module.index()]
    }

    /// The template file at a path, if the module is known to use it.
    pub fn template(&self, module: ModuleId, path: &Path) -> Option<&Document> {
        let templates = &self.folder(module).templates;
        let path = if templates.is_empty() { return None } else { without_dots(path) };
        templates.iter().find(|(own, _)| *own == path).map(|(_, file)| self.document(*file))
    }

    /// The template of a `templatefile` call in a module.
    pub fn template_of(&self, module: ModuleId, call: &Call) -> Option<&Document> {
        let path = template_path(call, self.exposure(module) == Exposure::Root)?;
        self.template(module, &self.folder(module).real_path.join(path))
    }

    /// Whether a module, as the engine gets it, may have declarations that are not here.
    pub fn may_gain_files(&self, module: ModuleId) -> bool {
        self.is_fragment(module)
            || self.units_of(module).any(|unit| unit.facts.adds_declarations())
            || self.tree().generates_into(&self.folder(module).real_path)
    }

    pub fn units(&self) -> &[TerragruntUnit] {
        &self.graph.layout.units
    }

    /// The Terragrunt units that run a module.
    pub fn units_of(&self, module: ModuleId) -> impl Iterator<Item = &TerragruntUnit> {
        self.folder(module).units.iter().map(|unit| &self.units()[*unit])
    }

    /// The files that give an environment its inputs.
    pub fn files_of(&self, environment: &Environment) -> Vec<FileId> {
        let mut files = environment.var_files.clone();
        match environment.origin {
            Origin::Unit(unit) => files.extend(self.units()[unit].files.iter().map(|(_, file)| *file)),
            Origin::Test { file, .. } => files.push(file),
            Origin::Guessed | Origin::Named => {}
        }
        files
    }

    /// A module's own var files, and those of its units, each once.
    pub fn var_files_of(&self, module: ModuleId) -> impl Iterator<Item = FileId> {
        self.folder(module)
            .all_var_files()
            .chain(self.units_of(module).flat_map(TerragruntUnit::all_var_files))
            .unique()
    }

    /// Whether a directory holds files to be copied into modules or shown in prose, and is no module itself.
    pub fn is_fragment(&self, module: ModuleId) -> bool {
        const STORES: [&str; 8] =
            ["docs", "fragments", "mixins", "partials", "scaffold", "skeleton", "snippets", "templates"];
        let path = &self.folder(module).path;
        let is_in_store =
            path.iter().any(|name| STORES.iter().any(|store| name == *store)) || path.ends_with("fixtures");
        is_in_store && self.calling_modules(module).is_empty()
    }

    /// The var files that may be meant for a root, and that none of its environments takes.
    pub fn unevaluated_var_files(&self, root: ModuleId) -> Vec<FileId> {
        let own = self.environments().iter().filter(|environment| environment.root == root);
        let taken: FxHashSet<&FileId> = own.flat_map(|environment| &environment.var_files).collect();
        let candidates = self.folder(root).all_var_files().chain(self.folder(root).stray_var_files.iter().copied());
        candidates.filter(|file| !taken.contains(file)).collect()
    }

    /// Where a var file that none of a root's environments takes sets one of its variables.
    pub fn unevaluated_setting(&self, root: ModuleId, variable: &str) -> Option<Span> {
        let is_excluded = |file: &FileId| {
            self.file(*file).access == Access::Context
                && !self.folder(root).stray_var_files.contains(file)
                && !self.folder(root).adopted.contains(file)
        };
        let files = self.unevaluated_var_files(root).into_iter().filter(|file| !is_excluded(file));
        files
            .flat_map(|file| var_files::settings(self.document(file)))
            .find(|key| key.name == variable)
            .map(|key| key.span)
    }

    /// By module: whether it is one of these, or calls one of them at any depth.
    pub fn above(&self, modules: impl IntoIterator<Item = ModuleId>) -> Vec<bool> {
        let mut is_above = vec![false; self.modules.len()];
        let mut pending: Vec<ModuleId> = modules.into_iter().collect();
        while let Some(module) = pending.pop() {
            if !std::mem::replace(&mut is_above[module.index()], true) {
                pending.extend(self.calling_modules(module));
            }
        }
        is_above
    }

    /// Every `module` block that calls `callee`, with the module it stands in.
    pub fn calls_to(&self, callee: ModuleId) -> impl Iterator<Item = (ModuleId, &Block)> {
        let calls = self
            .calling_modules(callee)
            .iter()
            .flat_map(|&caller| self.module(caller).calls().map(move |call| (caller, call)));
        calls.filter(move |(caller, call)| self.callee(*caller, call).is_some_and(|module| module.id == callee))
    }

    /// The text at a span; empty for one that lies in no file.
    pub fn text(&self, span: Span) -> &str {
        self.documents.get(span.file.index()).map_or("", |document| document.text(span))
    }

    /// The blocks of a module as they are written, also those that are overridden or that only Terraform reads.
    pub fn top_blocks(&self, module: ModuleId) -> impl Iterator<Item = &Block> {
        let files = self.module(module).files.iter().chain(&self.folder(module).shadowed);
        files.flat_map(|file| &self.document(*file).body.blocks).map(AsRef::as_ref)
    }

    /// Visits every expression in a module's own files, overridden ones too.
    pub fn walk<'a>(&'a self, module: ModuleId, visit: &mut impl FnMut(&'a Expr)) {
        self.module(module).files.iter().for_each(|file| self.document(*file).body.walk(visit));
    }
}
