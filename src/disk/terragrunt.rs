//! Finds each Terragrunt unit's module, and the files that take part in it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::config::Config;
use super::data::TreeFiles;
use super::listing::Entry;
use super::scope::{Scope, is_repository};
use crate::eval::terragrunt::{Source, Surroundings, Unit};
use crate::project::{FileContent, FileTree, UnitFacts, without_dots};
use crate::source::{self, FileId, decode};
use crate::syntax::{Document, Name};
use crate::terraform::{FileRole, var_files};
use crate::value::Value;

/// A `terragrunt.hcl` as the walk saw it.
pub struct UnitFile {
    pub path: PathBuf,
    pub config: Option<Arc<Config>>,
    pub is_selected: bool,
}

/// Directories have their links resolved. Files are named as the unit names them.
pub struct FoundUnit {
    pub facts: Arc<UnitFacts>,
    pub config: Option<Arc<Config>>,
    pub is_selected: bool,
    pub module: Option<PathBuf>,
    /// Where there is no module on disk: what is known of the `source`.
    pub unread: Option<Unread>,
    /// Its own first.
    pub files: Vec<PathBuf>,
    pub automatic: Vec<Entry>,
    pub var_files: Vec<PathBuf>,
    /// Var files that it reads as data.
    pub value_files: Vec<PathBuf>,
    /// By label: the directory of the other unit's module.
    pub dependencies: Vec<(Name, PathBuf)>,
}

pub enum Unread {
    /// A remote module, or a path that leads to none.
    Elsewhere(String),
    /// The source is worked out as Terragrunt runs, and may be any module below this directory.
    Computed(PathBuf),
}

impl FoundUnit {
    pub fn all_files(&self) -> impl Iterator<Item = &Path> {
        self.files
            .iter()
            .chain(&self.var_files)
            .map(PathBuf::as_path)
            .chain(self.automatic.iter().map(|entry| &*entry.path))
    }
}

/// A file that another includes is no unit itself.
pub fn resolve(files: Vec<UnitFile>, scope: &Arc<Scope>) -> Vec<FoundUnit> {
    let disk = Disk { scope, documents: Mutex::default() };
    let mut units: Vec<FoundUnit> = files.into_par_iter().map(|file| disk.unit(&file)).collect();
    let included: FxHashSet<PathBuf> =
        units.iter().flat_map(|unit| &unit.facts.includes).map(|it| it.path.clone()).collect();
    units.retain(|unit| !included.contains(&unit.facts.file) && (unit.module.is_some() || unit.unread.is_some()));

    let modules: FxHashMap<PathBuf, PathBuf> =
        units.iter().filter_map(|unit| Some((unit.facts.directory().to_owned(), unit.module.clone()?))).collect();
    for unit in &mut units {
        let with_module = |(label, directory): (Name, PathBuf)| Some((label, modules.get(&directory)?.clone()));
        unit.dependencies = std::mem::take(&mut unit.dependencies).into_iter().filter_map(with_module).collect();
    }
    units
}

struct Disk<'a> {
    scope: &'a Arc<Scope>,
    documents: Mutex<FxHashMap<PathBuf, Option<Arc<Document>>>>,
}

impl Disk<'_> {
    /// An export of a repository has no `.git`. Its top is then the nearest directory from which the source leads somewhere.
    fn unit(&self, file: &UnitFile) -> FoundUnit {
        let above = || file.path.ancestors().skip(1);
        if let Some(top) = above().find(|directory| is_repository(directory)) {
            return self.unit_in(file, Some(top), Some(top));
        }
        let plain = self.unit_in(file, None, None);
        if !matches!(plain.unread, Some(Unread::Computed(_))) {
            return plain;
        }
        above().map(|top| self.unit_in(file, Some(top), None)).find(|unit| unit.module.is_some()).unwrap_or(plain)
    }

    /// Nothing outside `fence` is read.
    fn unit_in(&self, file: &UnitFile, repository: Option<&Path>, fence: Option<&Path>) -> FoundUnit {
        let around = Around { disk: self, repository, fence, files: RefCell::default(), found: RefCell::default() };
        let evaluation = Unit::new(&around, &file.path);
        let settings = evaluation.scope().map(|scope| {
            scope.inputs();
            scope.settings()
        });
        let is_readable = settings.is_some();
        let (settings, log) = (settings.unwrap_or_default(), evaluation.take_log());
        let directory = file.path.parent().unwrap_or(&file.path);
        let mut own = self.scope.view.list(directory).unwrap_or_default().files;
        let has_configuration = own.iter().any(Entry::is_configuration);

        let mut modules = settings.sources.iter().filter_map(|source| self.module(source, directory, file));
        let module = match modules.next() {
            Some(module) if modules.all(|other| other == module) => Some(module),
            None if settings.sources.is_empty() && has_configuration => Some(directory.to_owned()),
            _ => None,
        };
        let unread = match (&module, &settings.sources[..]) {
            (Some(_), _) => None,
            (None, []) if is_readable && !settings.has_unseen_var_files => None,
            (None, sources) => Some(unread(sources, directory)),
        };
        let mut added_files = settings.generated;
        if module.as_deref() != Some(directory) {
            // Terragrunt copies the unit's directory over the module's.
            let copied = own.iter().filter(|entry| entry.is_configuration());
            added_files.extend(copied.map(|entry| self.scope.view.read(entry.real_path()).ok().map(decode)));
        }
        own.retain(|entry| var_files::is_automatic(&entry.path.file_name().unwrap_or_default().to_string_lossy()));
        let facts = UnitFacts {
            file: file.path.clone(),
            repository: repository.map(Path::to_owned),
            includes: settings.includes,
            reads: log.reads,
            found: around.found.take(),
            assignments: settings.assignments,
            has_unseen_var_files: settings.has_unseen_var_files,
            added_files,
        };
        FoundUnit {
            facts: Arc::new(facts),
            config: file.config.clone(),
            is_selected: file.is_selected,
            module,
            unread,
            files: around.files.take(),
            automatic: own,
            var_files: settings.var_files,
            value_files: log.value_files,
            dependencies: settings.dependencies,
        }
    }

    fn module(&self, source: &Source, directory: &Path, file: &UnitFile) -> Option<PathBuf> {
        let checkout = |source: &str| file.config.as_ref()?.checkout_of(source);
        let path = match source {
            Source::Known(source) => {
                checkout(source).unwrap_or_else(|| directory.join(source.split('?').next().unwrap_or(source)))
            }
            // Only the version is unknown.
            Source::StartingWith(start) if start.contains('?') => checkout(start)?,
            Source::StartingWith(_) => return None,
        };
        let real = self.scope.view.resolve(&without_dots(&path)).ok()?;
        self.scope.view.list(&real).is_ok_and(|listing| listing.is_module()).then_some(real)
    }
}

fn unread(sources: &[Source], directory: &Path) -> Unread {
    let is_remote = |start: &str| !start.starts_with(['.', '/']) && (start.contains(':') || start.contains(".com/"));
    match sources {
        [Source::Known(source)] => Unread::Elsewhere(source.clone()),
        [Source::StartingWith(start)] if is_remote(start) => Unread::Elsewhere(format!("{start}...")),
        [Source::StartingWith(start)] if let Some((above, _)) = start.rsplit_once('/') => {
            Unread::Computed(without_dots(&directory.join(above)))
        }
        _ => Unread::Computed(directory.ancestors().last().unwrap_or(directory).to_owned()),
    }
}

struct Around<'a> {
    disk: &'a Disk<'a>,
    repository: Option<&'a Path>,
    fence: Option<&'a Path>,
    files: RefCell<Vec<PathBuf>>,
    found: RefCell<Vec<PathBuf>>,
}

impl Around<'_> {
    fn may_read(&self, path: &Path) -> bool {
        self.fence.is_none_or(|fence| path.starts_with(fence))
    }
}

impl Surroundings for Around<'_> {
    fn configuration(&self, path: &Path) -> Option<Arc<Document>> {
        if !self.may_read(path) {
            return None;
        }
        let documents = || self.disk.documents.lock().unwrap_or_else(PoisonError::into_inner);
        let known = documents().get(path).cloned();
        let document = known.unwrap_or_else(|| {
            let text = self.disk.scope.view.read(path).ok().map(decode);
            let parsed = text
                .map(|text| Arc::new(FileRole::Terragrunt.parse(FileId::DETACHED, source::Source::new(path, text))));
            documents().insert(path.to_owned(), parsed.clone());
            parsed
        })?;
        remember(&self.files, path);
        Some(document)
    }

    fn exists(&self, path: &Path) -> bool {
        let view = &self.disk.scope.view;
        view.watch(path);
        let exists = self.may_read(path) && (path.exists() || view.text(path).is_some());
        if exists {
            remember(&self.found, path);
        }
        exists
    }

    fn text(&self, path: &Path) -> FileContent {
        let directories = self.files.borrow().iter().filter_map(|file| Some(file.parent()?.to_owned())).collect();
        match TreeFiles::new(self.disk.scope.clone(), directories).read(path) {
            FileContent::Absent => FileContent::Unknown,
            content => content,
        }
    }

    fn repository(&self) -> Option<&Path> {
        self.repository
    }

    fn outputs(&self, _: &str) -> Value {
        Value::UNKNOWN
    }
}

fn remember(paths: &RefCell<Vec<PathBuf>>, path: &Path) {
    if !paths.borrow().iter().any(|known| known == path) {
        paths.borrow_mut().push(path.to_owned());
    }
}
