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
use super::view::real_path;
use crate::eval::terragrunt::{Source, Surroundings, Unit};
use crate::project::{AddedFile, FileContent, FileTree, UnitFacts, without_dots};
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

/// A unit whose module is not on disk, or cannot be found.
pub struct Unread {
    /// `None` where it is worked out as Terragrunt runs, or its file cannot be read.
    pub source: Option<String>,
    /// A module on disk may be the same one if its path starts and ends so.
    start: PathBuf,
    end: PathBuf,
}

impl Unread {
    pub fn may_be(&self, module: &Path) -> bool {
        let can_tell = self.source.is_none() || !self.end.as_os_str().is_empty();
        can_tell && module.starts_with(&self.start) && module.ends_with(&self.end)
    }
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

/// A file that is there to be included is no unit itself.
pub fn resolve(files: Vec<UnitFile>, scope: &Arc<Scope>) -> Vec<FoundUnit> {
    let disk = Disk { scope, documents: Mutex::default() };
    let mut units: Vec<FoundUnit> = files.into_par_iter().map(|file| disk.unit(&file)).collect();
    let mut included: FxHashSet<PathBuf> = FxHashSet::default();
    for unit in &units {
        let is_parent = |path: &&PathBuf| {
            let is_in_store = path.iter().any(|step| {
                step.as_encoded_bytes().starts_with(b"_") && !unit.facts.file.iter().any(|own| own == step)
            });
            is_in_store || path.parent().is_some_and(|directory| unit.facts.file.starts_with(directory))
        };
        included.extend(unit.facts.includes.iter().map(|include| &include.path).filter(is_parent).cloned());
    }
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
        if plain.unread.as_ref().is_none_or(|unread| unread.source.is_some()) {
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
            (None, []) => Some(unread(&[self.source_in_text(&file.path)], directory, fence)),
            (None, sources) => Some(unread(sources, directory, fence)),
        };
        let mut added_files = settings.generated;
        if module.as_deref() != Some(directory) {
            // Terragrunt copies the unit's directory over the module's.
            let copied = own.iter().filter(|entry| entry.is_configuration());
            added_files.extend(copied.map(|entry| AddedFile {
                name: entry.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                text: self.scope.view.read(entry.real_path()).ok().map(decode),
            }));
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
            package: self.package(&settings.sources, directory, module.as_deref()),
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

    /// Without `//`, only the module's own directory is copied. A unit with no source runs in place.
    fn package(&self, sources: &[Source], directory: &Path, module: Option<&Path>) -> PathBuf {
        match sources {
            [Source::Known(source)] if source.starts_with(['.', '/']) => match source.split_once("//") {
                Some((package, _)) => real_path(&directory.join(package)),
                None => module.unwrap_or(directory).to_owned(),
            },
            _ => PathBuf::new(),
        }
    }

    /// For a file that cannot be evaluated: how the text after `source` ends.
    fn source_in_text(&self, file: &Path) -> Source {
        let text = decode(self.scope.view.read(file).unwrap_or_default());
        let line = text.split_once("source").and_then(|(_, rest)| rest.lines().next()).unwrap_or_default();
        let last_step = line.rsplit_once('/').and_then(|(_, rest)| rest.split(['"', '?']).next());
        let plain = last_step.filter(|step| !step.contains(['}', '$']));
        Source::Between(String::new(), plain.map(|step| format!("/{step}")).unwrap_or_default())
    }

    fn module(&self, source: &Source, directory: &Path, file: &UnitFile) -> Option<PathBuf> {
        let checkout = |source: &str| file.config.as_ref()?.checkout_of(source);
        let path = match source {
            Source::Known(source) => {
                checkout(source).unwrap_or_else(|| directory.join(source.split('?').next().unwrap_or(source)))
            }
            // Only the version is unknown.
            Source::Between(start, _) if start.contains('?') => checkout(start)?,
            Source::Between(..) => return None,
        };
        let real = self.scope.view.resolve(&without_dots(&path)).ok()?;
        self.scope.view.list(&real).is_ok_and(|listing| listing.is_module()).then_some(real)
    }
}

fn unread(sources: &[Source], directory: &Path, repository: Option<&Path>) -> Unread {
    let anywhere = repository.unwrap_or(Path::new("")).to_owned();
    let after = |text: &str, separator: &str| {
        let path = text.split('?').next().and_then(|address| address.rsplit_once(separator));
        path.map(|(_, end)| without_dots(Path::new(end.trim_matches('/')))).unwrap_or_default()
    };
    let remote = |source: String| {
        let end = after(source.split_once("://").map_or(&source, |(_, rest)| rest.trim_start_matches('/')), "//");
        Unread { source: Some(source), start: anywhere.clone(), end }
    };
    match sources {
        [Source::Known(source)] if !source.starts_with(['.', '/']) => remote(source.clone()),
        [Source::Known(missing)] => Unread { source: Some(missing.clone()), start: anywhere, end: PathBuf::new() },
        [Source::Between(start, end)] if start.contains(':') || start.contains(".com/") => {
            remote(format!("{start}...{end}"))
        }
        [Source::Between(start, end)] => {
            let start = start.rsplit_once('/').map_or(anywhere, |(above, _)| without_dots(&directory.join(above)));
            Unread { source: None, start, end: after(end, "/") }
        }
        _ => Unread { source: None, start: anywhere, end: PathBuf::new() },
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
        if !self.may_read(path) || path.extension().is_some_and(|extension| extension == "json") {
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
