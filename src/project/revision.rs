//! A later state of a project: other texts, more files or fewer, and calls that lead elsewhere.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::layout::{Access, FileContent, FileInfo, FileTree, Folder, Layout, Member, ModuleId, without_dots};
use super::module::Module;
use super::{Project, providers};
use crate::source::{FileId, Source};
use crate::syntax::Document;
use crate::terraform::schema::Schemas;
use crate::terraform::{FileRole, local_source};

#[derive(Default)]
pub struct Revision {
    pub texts: Vec<(FileId, String)>,
    pub created: Vec<NewFile>,
    pub removed: Vec<FileId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NewFile {
    /// As shown to the user.
    pub path: PathBuf,
    pub real_path: PathBuf,
    pub text: String,
}

impl NewFile {
    /// A file at a path from a folder, which may lead into another directory, or a new one.
    pub fn new(folder: &Folder, relative: &str, text: String) -> Self {
        Self {
            path: without_dots(&folder.path.join(relative)),
            real_path: without_dots(&folder.real_path.join(relative)),
            text,
        }
    }
}

impl Project {
    /// A project of these files alone, with nothing else on its disk. Files that Terraform does not read are left out.
    pub fn in_memory<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let (tree, schemas) = (Arc::new(NoTree), Schemas::embedded());
        let empty = Self::new(
            Layout {
                files: Vec::new(),
                folders: Vec::new(),
                units: Vec::new(),
                assignments: Vec::new(),
                tree,
                schemas,
                assumption: None,
            },
            Vec::new(),
            Vec::new(),
        );
        let created = files.into_iter().map(|(path, text)| NewFile::new(&Folder::default(), path, text.to_owned()));
        let project = empty.revised(Revision { created: created.collect(), ..Revision::default() });
        Self { loaded: project.modules.clone(), ..project }
    }

    /// Files and modules keep their ids, and whatever the revision does not reach is shared with this project.
    pub fn revised(&self, Revision { texts, created, removed }: Revision) -> Self {
        let mut documents = self.documents.to_vec();
        let mut stale = Vec::new();
        let edits_units = texts.iter().any(|(file, _)| self.file(*file).role == FileRole::Terragrunt);
        for (file, text) in texts.into_iter().chain(removed.iter().map(|file| (*file, String::new()))) {
            let source = Source::new(self.document(file).source.path.clone(), text);
            let is_removed = removed.contains(&file);
            let document =
                if is_removed { Document::empty(file, source) } else { self.file(file).role.parse(file, source) };
            documents[file.index()] = Arc::new(document);
            stale.extend(self.modules_configured_by(file));
            if self.file(file).role == FileRole::Template {
                stale.extend(self.users(file));
            }
        }
        stale.sort();
        stale.dedup();
        let mut modules = self.modules.to_vec();
        for id in &stale {
            modules[id.index()] = Arc::new(Module::new(*id, self.folder(*id), &documents));
        }
        let calls_alike = |id: &ModuleId| self.module(*id).sources() == modules[id.index()].sources();
        if created.is_empty() && removed.is_empty() && stale.iter().all(calls_alike) {
            providers::carry_over(self, &stale, &mut modules);
            let unit_inputs = if edits_units { Arc::default() } else { self.unit_inputs.clone() };
            return Self { documents: documents.into(), modules: modules.into(), unit_inputs, ..self.clone() };
        }
        let mut draft = Draft { layout: self.graph.layout.clone(), documents, modules };
        removed.into_iter().for_each(|file| draft.remove(file));
        draft.add(created, Access::Selected);
        draft.link();
        Self { loaded: self.loaded.clone(), ..Self::new(draft.layout, draft.documents, draft.modules) }
    }

    /// The project with texts that a person has edited. Unlike a fix, that may change which environments there are.
    pub fn retyped(&self, texts: Vec<(FileId, String)>) -> Self {
        let Self { documents, modules, graph, .. } = self.revised(Revision { texts, ..Revision::default() });
        Self::new(graph.layout.clone(), documents.to_vec(), modules.to_vec())
    }
}

/// A project whose shape is being changed. A module is built anew whenever its files or its callees change.
struct Draft {
    layout: Layout,
    documents: Vec<Arc<Document>>,
    modules: Vec<Arc<Module>>,
}

impl Draft {
    fn remove(&mut self, file: FileId) {
        self.layout.files[file.index()].is_removed = true;
        for id in self.ids() {
            if self.layout.folders[id.index()].remove(file) {
                self.rebuild(id);
            }
        }
    }

    fn add(&mut self, mut files: Vec<NewFile>, access: Access) {
        let role_of = |file: &NewFile| FileRole::of(file.real_path.file_name()?.to_str()?);
        // Configuration makes the folders that var files and tests then look for.
        files.sort_by_key(|file| role_of(file) != Some(FileRole::Configuration));
        for file in files {
            let Some(role) = role_of(&file) else { continue };
            let Some(module) = self.owner(&file, role, access) else { continue };
            let (id, folder) = (FileId(self.documents.len() as u32), &mut self.layout.folders[module.index()]);
            let path = file.real_path.strip_prefix(&folder.real_path).unwrap_or(&file.real_path).to_owned();
            folder.add(Member { file: id, path }, role);
            self.layout.files.push(FileInfo {
                real_path: file.real_path,
                role,
                access,
                is_removed: false,
                is_foreign: false,
            });
            self.documents.push(Arc::new(Document::parse(id, Source::new(file.path, file.text), &role)));
            self.rebuild(module);
        }
    }

    /// The module that a new file belongs to. Configuration in a directory that has none makes a new module.
    fn owner(&mut self, file: &NewFile, role: FileRole, access: Access) -> Option<ModuleId> {
        let directory = file.real_path.parent()?;
        if role != FileRole::Configuration {
            return directory.ancestors().find_map(|above| self.layout.module_in(above));
        }
        if let Some(module) = self.layout.module_in(directory) {
            return Some(module);
        }
        let id = ModuleId(self.modules.len() as u32);
        let (path, is_selected) = (file.path.parent()?.to_owned(), access == Access::Selected);
        let folder = Folder { path, real_path: directory.to_owned(), is_selected, ..Folder::default() };
        self.modules.push(Arc::new(Module::new(id, &folder, &self.documents)));
        self.layout.folders.push(folder);
        Some(id)
    }

    /// Leads each `source` to its module, also in the modules that this brings in.
    fn link(&mut self) {
        let mut caller = ModuleId(0);
        while caller.index() < self.modules.len() {
            let mut callees = FxHashMap::default();
            for source in self.modules[caller.index()].sources() {
                let known = self.layout.folders[caller.index()].callees.get(&source).copied();
                let callee = known.or_else(|| self.local_callee(caller, &source));
                let has_files = |callee: &ModuleId| !self.layout.folders[callee.index()].is_empty();
                callees.extend(callee.filter(has_files).map(|callee| (source, callee)));
            }
            if callees != self.layout.folders[caller.index()].callees {
                self.layout.folders[caller.index()].callees = callees;
                self.rebuild(caller);
            }
            caller.0 += 1;
        }
    }

    fn local_callee(&mut self, caller: ModuleId, source: &str) -> Option<ModuleId> {
        let (folder, source) = (&self.layout.folders[caller.index()], local_source(source)?);
        let (written, shown) = (folder.real_path.join(&source), without_dots(&folder.path.join(&source)));
        let directory = self.layout.tree.real_path(&written).unwrap_or_else(|| without_dots(&written));
        if self.layout.module_in(&directory).is_none() {
            let folder = Folder { path: shown, real_path: directory.clone(), ..Folder::default() };
            let files = self.layout.tree.configuration_in(&directory);
            self.add(
                files.into_iter().map(|(name, text)| NewFile::new(&folder, &name, text)).collect(),
                Access::Context,
            );
        }
        self.layout.module_in(&directory)
    }

    fn rebuild(&mut self, id: ModuleId) {
        self.modules[id.index()] = Arc::new(Module::new(id, &self.layout.folders[id.index()], &self.documents));
    }

    fn ids(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.modules.len() as u32).map(ModuleId)
    }
}

struct NoTree;

impl FileTree for NoTree {
    fn read(&self, _: &Path) -> FileContent {
        FileContent::Unknown
    }

    fn real_path(&self, _: &Path) -> Option<PathBuf> {
        None
    }

    fn configuration_in(&self, _: &Path) -> Vec<(String, String)> {
        Vec::new()
    }
}
