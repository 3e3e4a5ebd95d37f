//! From the paths and var files that the user gave to the units of work.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::{Config, NamedEnvironment};
use super::schema_store::SchemaStore;
use super::scope::{Scope, is_repository};
use super::units::{self, Unit};
use super::view::View;
use super::walk::{Directory, Discovered, Extent, walk};
use crate::source::Error;
use crate::terraform::FileRole;
use crate::terraform::schema::Schemas;

/// How many directories above a var file its module is looked for.
const MAX_CLIMB: usize = 8;

/// What to read.
#[derive(Clone, Debug, Default)]
pub struct Targets {
    /// None means the working directory.
    pub paths: Vec<PathBuf>,
    /// Stacked in order, as one environment.
    pub var_files: Vec<PathBuf>,
    /// How far to go below each directory.
    pub extent: Extent,
}

/// A tree that has been listed but not yet parsed.
pub struct Survey {
    /// In the order of their paths.
    pub units: Vec<Unit>,
    /// Every `.tfmod.hcl` that was read.
    pub configs: Vec<Arc<Config>>,
    /// What was passed over, as shown to the user, and why.
    pub skipped: Vec<(PathBuf, &'static str)>,
    /// Failures that cost part of the tree. The rest goes on.
    pub errors: Vec<Error>,
    pub(super) scope: Arc<Scope>,
    pub(super) schemas: Schemas,
    /// The stack given with `--var-file`; its root is left empty.
    pub(super) given: Option<NamedEnvironment>,
}

impl Survey {
    /// See [`Scope::diff_base`].
    pub fn diff_base(&self) -> Option<&Path> {
        self.scope.diff_base()
    }

    /// Fails only if a path that was given does not exist, or a stored schema cannot be read.
    pub fn new(targets: &Targets) -> Result<Self, Error> {
        Self::through(Arc::default(), targets)
    }

    /// As [`Self::new`], for files of which some may be in memory.
    pub fn through(view: Arc<View>, targets: &Targets) -> Result<Self, Error> {
        let scope = Scope::new(&targets.paths, view)?;
        let schemas = SchemaStore::of_user().schemas()?;
        let given = given_environment(&targets.var_files, &scope)?;
        let (mut found, named_modules) = discover(&scope, targets.extent);
        found.configs.sort_by(|a, b| a.path.cmp(&b.path));
        found.configs.dedup_by(|a, b| a.path == b.path);
        for module in found.modules.iter_mut().filter(|module| module.is_selected) {
            let configured = module.config.iter().flat_map(|config| &config.environments);
            module.environments = configured.filter(|named| named.root == module.path).cloned().collect();
            match &given {
                Some(given) if named_modules.contains(&module.path) => module.environments = vec![given.clone()],
                Some(_) => module.may_take_var_files = named_modules.is_empty(),
                None => {}
            }
        }

        let linked: FxHashSet<&Path> =
            found.modules.iter().flat_map(|module| named_files(module, given.as_ref())).collect();
        let orphans = found.orphans.iter().filter(|entry| !linked.contains(entry.real_path()));
        found.skipped.extend(orphans.map(|entry| (entry.path.to_path_buf(), "no module lies above it")));
        let mut skipped: Vec<_> = found.skipped.iter().map(|(path, why)| (scope.show(path), *why)).collect();
        skipped.sort();
        skipped.dedup();
        found.errors.sort();
        found.errors.dedup();
        let units = units::split(found.modules, given.as_ref(), &scope);
        Ok(Self {
            units,
            configs: found.configs,
            skipped,
            errors: found.errors,
            scope: Arc::new(scope),
            schemas,
            given,
        })
    }

    pub fn view(&self) -> &View {
        &self.scope.view
    }

    /// A real path as the user would type it.
    pub fn show(&self, real_path: &Path) -> PathBuf {
        self.scope.show(real_path)
    }
}

/// The files that a module reaches by a link or by name, and that other modules may therefore share.
pub fn named_files<'a>(module: &'a Directory, given: Option<&'a NamedEnvironment>) -> impl Iterator<Item = &'a Path> {
    let given = if module.may_take_var_files { given } else { None };
    let environments = module.environments.iter().chain(given);
    let named = environments.flat_map(|environment| &environment.var_files).map(PathBuf::as_path);
    module.files.iter().filter_map(|entry| entry.target.as_deref()).chain(named)
}

fn given_environment(var_files: &[PathBuf], scope: &Scope) -> Result<Option<NamedEnvironment>, Error> {
    let real = |file: &PathBuf| match scope.view.resolve(file) {
        Ok(real) if real.is_file() || scope.view.text(&real).is_some() => Ok(real),
        Ok(_) => Err(Error::at(file, "a var file must be a regular file")),
        Err(error) => Err(Error::io(file, "read", &error)),
    };
    let var_files: Vec<PathBuf> = var_files.iter().map(real).collect::<Result<_, _>>()?;
    let names: Vec<String> = var_files.iter().map(|file| scope.show(file).display().to_string()).collect();
    if var_files.is_empty() {
        return Ok(None);
    }
    Ok(Some(NamedEnvironment { name: names.join(" + "), root: PathBuf::new(), var_files }))
}

/// Walks all that was given. Also returns the modules that a path names outright, by directory or by file.
fn discover(scope: &Scope, extent: Extent) -> (Discovered, FxHashSet<PathBuf>) {
    let trees: Vec<Discovered> = scope.directories.par_iter().map(|top| walk(top, extent, scope)).collect();
    let mut found = Discovered::default();
    let mut owners: FxHashSet<PathBuf> = FxHashSet::default();
    for tree in trees {
        if let (true, Some(orphan)) = (tree.modules.is_empty(), tree.orphans.first()) {
            owners.extend(owner(&orphan.path, &scope.view));
        }
        found = found.merge(tree);
    }
    for file in &scope.files {
        let role = FileRole::of(&file.file_name().unwrap_or_default().to_string_lossy());
        match role.map(|_| owner(file, &scope.view)) {
            Some(Some(module)) => _ = owners.insert(module),
            Some(None) => found.skipped.push((file.clone(), "no module lies above it")),
            None => found.skipped.push((file.clone(), "it is not a Terraform file")),
        }
    }
    let single = owners.par_iter().map(|module| walk(module, Extent::Module, scope));
    let mut found = found.merge(single.reduce(Discovered::default, Discovered::merge));
    // Given paths may overlap.
    found.modules.sort_by(|a, b| a.path.cmp(&b.path));
    found.modules.dedup_by(|a, b| a.path == b.path);
    if !found.orphans.is_empty() {
        let owned: FxHashSet<&Path> =
            found.modules.iter().flat_map(|module| &module.files).map(|entry| &*entry.path).collect();
        found.orphans.retain(|orphan| !owned.contains(&*orphan.path));
    }
    owners.extend(
        found.modules.iter().map(|module| &module.path).filter(|path| scope.directories.contains(*path)).cloned(),
    );
    (found, owners)
}

/// The closest module at or above a file, within its repository.
fn owner(file: &Path, view: &View) -> Option<PathBuf> {
    for directory in file.ancestors().skip(1).take(MAX_CLIMB) {
        if view.list(directory).is_ok_and(|listing| listing.is_module()) {
            return Some(directory.to_owned());
        }
        if is_repository(directory) {
            break;
        }
    }
    None
}
