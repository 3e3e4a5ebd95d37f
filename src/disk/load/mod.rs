//! Reads and parses a unit, and lays it out as a project.

mod parse;
mod terragrunt;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::parse::Unparsed;
use crate::disk::calls;
use crate::disk::config::Config;
use crate::disk::data::TreeFiles;
use crate::disk::installed::Manifest;
use crate::disk::listing::Entry;
use crate::disk::lock_file::read_lock_file;
use crate::disk::scope::Scope;
use crate::disk::survey::Survey;
use crate::disk::units::Unit;
use crate::disk::walk::Directory;
use crate::disk::write::unfinished_write;
use crate::project::{Access, FileInfo, Folder, Layout, Member, Module, ModuleId, Project, without_dots};
use crate::project::{Declaration, NamedEnvironment, path_between};
use crate::source::{Error, FileId, Source, decode};
use crate::syntax::{Block, Document, ExprKind, Name};
use crate::terraform::{FileRole, Symbol, template_path};

/// A unit in memory.
pub struct Loaded {
    pub project: Project,
    /// By module: the closest `.tfmod.hcl`.
    pub configs: Vec<Option<Arc<Config>>>,
    /// Files that could not be read, or that may be half of a change.
    pub errors: Vec<Error>,
}

impl Survey {
    pub fn load(&self, unit: &Unit) -> Loaded {
        let mut loader = Loader {
            survey: self,
            unit,
            scope: &self.scope,
            files: Vec::new(),
            documents: Vec::new(),
            file_ids: FxHashMap::default(),
            folders: Vec::new(),
            modules: Vec::new(),
            calls: Vec::new(),
            module_ids: FxHashMap::default(),
            errors: Vec::new(),
        };
        loader.add(&unit.modules);
        loader.link_local_calls(0, &unit.modules);
        (0..).map(ModuleId).zip(&unit.modules).for_each(|(root, _)| loader.link_installed_calls(root));
        if let Some(given) = &self.given {
            loader.offer_var_files(&unit.modules, given);
        }
        loader.mark_fragments(&unit.modules);
        loader.add_templates(&unit.modules);
        let units = loader.add_terragrunt(&unit.terragrunt);
        let Loader { files, documents, folders, modules, mut errors, .. } = loader;
        // A further fix would build on half of a change, and keep that from being undone.
        let has_files = |directory: &&PathBuf| files.iter().any(|file| file.real_path.parent() == Some(directory));
        errors.extend(self.half_written.iter().filter(has_files).map(|it| unfinished_write(it, &self.scope)));
        let mut configs: Vec<_> = unit.modules.iter().map(|module| module.config.clone()).collect();
        configs.resize(folders.len(), None);
        let of_units = unit.terragrunt.iter().flat_map(|unit| &unit.files).filter_map(|file| file.parent());
        let directories: BTreeSet<&Path> = folders.iter().map(|folder| &*folder.real_path).chain(of_units).collect();
        let tree = TreeFiles::new(self.scope.clone(), directories.into_iter().map(Path::to_owned).collect());
        let layout = Layout {
            files,
            folders,
            units,
            assignments: self.assignments.clone(),
            tree: Arc::new(tree),
            schemas: self.schemas.clone(),
            assumption: None,
        };
        Loaded { project: Project::new(layout, documents, modules), configs, errors }
    }
}

struct Loader<'a> {
    survey: &'a Survey,
    unit: &'a Unit,
    scope: &'a Scope,
    files: Vec<FileInfo>,
    documents: Vec<Arc<Document>>,
    /// By real path, which has one spelling and is quicker to hash as text. `None` for a file that could not be read.
    file_ids: FxHashMap<OsString, Option<FileId>>,
    folders: Vec<Folder>,
    modules: Vec<Arc<Module>>,
    /// By module: its `module` blocks, by their `source`.
    calls: Vec<BTreeMap<Name, Vec<Arc<Block>>>>,
    module_ids: FxHashMap<PathBuf, ModuleId>,
    errors: Vec<Error>,
}

impl Loader<'_> {
    fn add(&mut self, modules: &[Directory]) {
        let mut wanted = Vec::new();
        for module in modules {
            // To ask for each file would take as long as to read it.
            let is_whole = module.config.is_none() && module.selects(&module.path, self.scope);
            for entry in &module.files {
                let is_selected = is_whole && entry.target.is_none();
                wanted.push((entry.clone(), if is_selected { Access::Selected } else { self.access(module, entry) }));
            }
            let named = module.environments.iter().flat_map(|environment| &environment.var_files);
            wanted.extend(named.map(|path| self.named(module, path)));
            wanted.extend(module.adopted.iter().map(|entry| (entry.clone(), self.access(module, entry))));
            wanted.extend(module.strays.iter().map(|entry| (entry.clone(), Access::Context)));
        }
        self.read(wanted);
        for module in modules {
            let id = ModuleId(self.folders.len() as u32);
            let folder = self.folder(module);
            let declared = Module::new(id, &folder, &self.documents);
            self.calls.push(calls_by_source(&declared));
            self.modules.push(Arc::new(declared));
            self.module_ids.insert(module.path.clone(), id);
            self.folders.push(folder);
        }
    }

    fn access(&self, module: &Directory, entry: &Entry) -> Access {
        // A link called `a.tf.json` to a file called `a` is shown, and so parsed, by the link's name. No diff could name it.
        let is_writable = |target: &Path| module.selects(target, self.scope) && !is_disguised(entry);
        match (module.selects(&entry.path, self.scope), entry.target.as_deref().is_none_or(is_writable)) {
            (true, true) => Access::Selected,
            (true, false) => Access::Linked,
            (false, _) => Access::Context,
        }
    }

    fn named(&self, module: &Directory, path: &Path) -> (Entry, Access) {
        let access = if module.selects(path, self.scope) { Access::Selected } else { Access::Linked };
        (Entry { path: path.into(), target: None, role: FileRole::Variables }, access)
    }

    /// Gives each real file one id, and the widest access that any module has to it.
    fn read(&mut self, wanted: Vec<(Entry, Access)>) {
        let mut seen = FxHashSet::default();
        let is_new = |(entry, _): &&(Entry, Access)| {
            let real_path = entry.real_path().as_os_str();
            !self.file_ids.contains_key(real_path) && seen.insert(real_path.to_owned())
        };
        let new: Vec<_> = wanted.iter().filter(is_new).collect();
        let contents: Vec<_> =
            new.par_iter().map(|(entry, _)| self.scope.view.read(entry.real_path()).map(decode)).collect();
        let mut sources = Vec::new();
        for ((entry, access), content) in new.into_iter().zip(contents) {
            let (real_path, id) = (entry.real_path().to_owned(), FileId(self.files.len() as u32));
            let shown = self.scope.show(if is_disguised(entry) { &entry.path } else { &real_path });
            self.file_ids.insert(real_path.clone().into(), if content.is_ok() { Some(id) } else { None });
            match content {
                Ok(text) => {
                    sources.push(Unparsed { id, source: Source::new(shown, text), role: entry.role });
                    let (role, is_foreign) = (entry.role, self.is_foreign(entry));
                    self.files.push(FileInfo { real_path, role, access: *access, is_removed: false, is_foreign });
                }
                Err(_) if *access == Access::Context => {}
                Err(error) => self.errors.push(Error::io(shown, "read", &error)),
            }
        }
        self.documents.extend(parse::documents(sources));
        for (entry, access) in &wanted {
            if let Some(id) = self.id_of(entry.real_path()) {
                let file = &mut self.files[id.index()];
                if file.access == Access::Context || *access == Access::Selected {
                    file.access = *access;
                }
            }
        }
    }

    fn id_of(&self, real_path: &Path) -> Option<FileId> {
        self.file_ids.get(real_path.as_os_str()).copied().flatten()
    }

    fn is_foreign(&self, entry: &Entry) -> bool {
        let path = entry.real_path();
        let is_code = match entry.role {
            FileRole::Terragrunt => path.extension().is_some_and(|extension| extension == "hcl"),
            role => role != FileRole::Variables,
        };
        let is_at_home = |module: &Directory| path.parent() == Some(&module.path);
        !((is_code && entry.target.is_none())
            || self.scope.is_in_tree(path)
            || self.survey.given.iter().any(|given| given.var_files.iter().any(|file| file == path))
            || self.unit.modules.iter().any(is_at_home))
    }

    fn folder(&self, module: &Directory) -> Folder {
        let mut folder = Folder {
            path: self.scope.show(&module.path),
            real_path: module.path.clone(),
            is_selected: module.is_selected,
            has_unreadable: module.has_unreadable,
            named_environments: module.environments.iter().map(|named| self.stack(named)).collect(),
            hidden_unit: module.hidden_unit.clone(),
            stray_var_files: module.strays.iter().filter_map(|entry| self.id_of(entry.real_path())).collect(),
            lock_file: read_lock_file(&module.path, &self.scope.show(&module.path)),
            ..Folder::default()
        };
        let tofu_names =
            module.files.iter().filter_map(|entry| entry.path.to_str()).filter(|path| path.contains(".tofu"));
        let hidden: FxHashSet<PathBuf> = tofu_names.filter_map(hidden_by).collect();
        for entry in &module.files {
            let Some(file) = self.id_of(entry.real_path()) else {
                folder.has_unreadable |= entry.is_configuration();
                continue;
            };
            let member = Member { file, path: entry.path.strip_prefix(&module.path).unwrap_or(&entry.path).to_owned() };
            match entry.role {
                FileRole::Configuration if hidden.contains(&*entry.path) => folder.shadowed.push(file),
                FileRole::Configuration => folder.configuration.push(member),
                FileRole::Variables => folder.var_files.push(member),
                FileRole::Test => folder.tests.push(file),
                FileRole::Template | FileRole::Terragrunt => {}
            }
        }
        for entry in &module.adopted {
            let Some(file) = self.id_of(entry.real_path()) else { continue };
            folder.var_files.push(Member { file, path: path_between(&module.path, &entry.path) });
            folder.adopted.push(file);
        }
        folder
    }

    fn stack(&self, named: &NamedEnvironment<PathBuf>) -> NamedEnvironment<FileId> {
        let NamedEnvironment { name, var_files, assignments, workspace } = named.clone();
        NamedEnvironment {
            name,
            var_files: var_files.iter().filter_map(|path| self.id_of(path)).collect(),
            assignments,
            workspace,
        }
    }

    /// The module in a directory, read for context if it is not loaded yet.
    fn module_at(&mut self, directory: &Path) -> Option<ModuleId> {
        if !self.module_ids.contains_key(directory) {
            self.add(&[Directory::for_context(directory, &self.scope.view)?]);
        }
        self.module_ids.get(directory).copied()
    }

    /// Resolves the calls of the modules from `first` on, and of those that this loads. `surveyed` may have checkouts.
    fn link_local_calls(&mut self, first: usize, surveyed: &[Directory]) {
        let mut caller = first;
        while caller < self.folders.len() {
            for source in self.calls[caller].keys().cloned().collect::<Vec<_>>() {
                let config = surveyed.get(caller).and_then(|module| module.config.as_deref());
                let (from, known) = (&self.folders[caller].real_path, &self.module_ids);
                let directory =
                    calls::callee(from, config, &source, &self.scope.view, &|path| known.contains_key(path));
                if let Some(callee) = directory.and_then(|directory| self.module_at(&directory)) {
                    self.folders[caller].callees.insert(source, callee);
                }
            }
            caller += 1;
        }
    }

    fn link_installed_calls(&mut self, root: ModuleId) {
        let is_idle = !self.folders[root.index()].is_selected || self.calls[root.index()].is_empty();
        let manifest =
            if is_idle { None } else { Manifest::read(&self.folders[root.index()].real_path, &self.scope.view) };
        let Some(manifest) = manifest else {
            return;
        };
        let mut pending = vec![(root.index(), String::new())];
        while let Some((caller, prefix)) = pending.pop() {
            for (source, calls) in self.calls[caller].clone() {
                let key = |call: &Block| format!("{prefix}{}", call.label(0).unwrap_or_default());
                // One `source` stands for one module, so calls that pin different versions stay unknown.
                let version =
                    |call: &Arc<Block>| call.body.value("version").map(|value| value.as_str().map(Name::from));
                let is_uniform = calls.windows(2).all(|pair| version(&pair[0]) == version(&pair[1]));
                if is_uniform && !self.folders[caller].callees.contains_key(&source) {
                    let loaded = self.folders.len();
                    let directory = calls.iter().find_map(|call| manifest.directory(&key(call), call));
                    if let Some(callee) = directory.and_then(|directory| self.module_at(&directory)) {
                        self.folders[caller].callees.insert(source.clone(), callee);
                        self.link_local_calls(loaded, &[]);
                    }
                }
                if let Some(callee) = self.folders[caller].callees.get(&source) {
                    let keys = calls.iter().map(|call| key(call)).filter(|key| manifest.has(key));
                    pending.extend(keys.map(|key| (callee.index(), key + ".")));
                }
            }
        }
    }

    fn called(&self) -> FxHashSet<ModuleId> {
        self.folders.iter().flat_map(|folder| folder.callees.values().copied()).collect()
    }

    /// A directory that only holds files for other modules to link to lacks their declarations, and rightly so.
    fn mark_fragments(&mut self, modules: &[Directory]) {
        let entries = modules.iter().flat_map(|module| &module.files);
        let targets: FxHashSet<&Path> = entries.filter_map(|entry| entry.target.as_deref()).collect();
        let called = self.called();
        for (id, module) in (0..).map(ModuleId).zip(modules) {
            let is_fragment = module.files.iter().all(|entry| targets.contains(&*entry.path));
            if is_fragment && !called.contains(&id) {
                let folder = &mut self.folders[id.index()];
                folder.has_unreadable = true;
                self.modules[id.index()] = Arc::new(Module::new(id, folder, &self.documents));
            }
        }
    }

    /// Reads the template files that the selected modules name, where they lie within the given paths.
    fn add_templates(&mut self, modules: &[Directory]) {
        for (id, module) in (0..).map(ModuleId).zip(modules).filter(|(_, module)| module.is_selected) {
            let mut paths = BTreeSet::new();
            let documents =
                self.folders[id.index()].configuration.iter().map(|member| &self.documents[member.file.index()]);
            for document in documents.filter(|document| document.source.text.contains("templatefile")) {
                document.body.walk(&mut |expr| {
                    if let ExprKind::Call(call) = &expr.kind {
                        paths.extend(template_path(call, true).map(|path| without_dots(&module.path.join(path))));
                    }
                });
            }
            // Another unit may use a template outside this module's directory, and would not see it change.
            paths.retain(|path| {
                self.scope.contains(path) && path.is_file() && path.canonicalize().is_ok_and(|real| real == *path)
            });
            paths
                .retain(|path| self.id_of(path).is_none_or(|file| self.files[file.index()].role == FileRole::Template));
            let wanted = paths.iter().map(|path| {
                let access = if path.starts_with(&module.path) && module.selects(path, self.scope) {
                    Access::Selected
                } else {
                    Access::Linked
                };
                (Entry { path: path.as_path().into(), target: None, role: FileRole::Template }, access)
            });
            self.read(wanted.collect());
            self.folders[id.index()].templates =
                paths.into_iter().filter_map(|path| Some((path.clone(), self.id_of(&path)?))).collect();
        }
    }

    /// Gives the `--var-file` stack to each root that declares a variable it sets.
    fn offer_var_files(&mut self, modules: &[Directory], given: &NamedEnvironment<PathBuf>) {
        let called = self.called();
        for (id, module) in (0..).map(ModuleId).zip(modules) {
            if module.may_take_var_files && !called.contains(&id) {
                self.read(given.var_files.iter().map(|path| self.named(module, path)).collect());
                let stack = self.stack(given);
                let declared = &self.modules[id.index()];
                let mut entries = stack.var_files.iter().flat_map(|file| &self.documents[file.index()].body.attributes);
                if entries.any(|entry| declared.variable(&entry.key.name).is_some()) {
                    self.folders[id.index()].named_environments = vec![stack];
                }
            }
        }
    }
}

fn calls_by_source(module: &Module) -> BTreeMap<Name, Vec<Arc<Block>>> {
    let mut calls: BTreeMap<Name, Vec<Arc<Block>>> = BTreeMap::new();
    for (symbol, declaration) in &module.declarations {
        if let (Symbol::Call(_), Declaration::Block(call)) = (symbol, declaration)
            && let Some(source) = call.source()
        {
            calls.entry(source.into()).or_default().push(call.clone());
        }
    }
    calls
}

/// The `.tf` file that OpenTofu passes over for this one.
fn hidden_by(tofu_file: &str) -> Option<PathBuf> {
    let (stem, json) = tofu_file.strip_suffix(".json").map_or((tofu_file, ""), |stem| (stem, ".json"));
    Some(format!("{}.tf{json}", stem.strip_suffix(".tofu")?).into())
}

fn is_disguised(entry: &Entry) -> bool {
    let is_json = |path: &Path| path.extension().is_some_and(|extension| extension == "json");
    entry.target.as_deref().is_some_and(|target| is_json(target) != is_json(&entry.path))
}
