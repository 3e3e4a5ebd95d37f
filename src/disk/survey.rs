//! From the paths and var files that the user gave to the units of work.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::Config;
use super::listing::Entry;
use super::placement::{self, Placed};
use super::schema_store::SchemaStore;
use super::scope::{Scope, is_repository};
use super::terragrunt::{self, FoundUnit};
use super::units::{self, Unit};
use super::view::View;
use super::walk::{Directory, Discovered, Extent, walk};
use super::write::unfinished_write;
use super::{calls, surroundings};
use crate::project::{Assignment, HiddenUnit, NamedEnvironment};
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
    /// They outweigh the var files of every environment.
    pub assignments: Vec<Assignment>,
    /// How far to go below each directory.
    pub extent: Extent,
}

impl Targets {
    pub fn new(paths: &[PathBuf], extent: Extent) -> Self {
        Self { paths: paths.to_vec(), var_files: Vec::new(), assignments: Vec::new(), extent }
    }

    /// Each of `variables` is `NAME=VALUE`.
    pub fn with_inputs(self, var_files: &[PathBuf], variables: &[String]) -> Result<Self, Error> {
        // The text is not repeated in the message, since it may be a secret.
        let parse = |text: &String| Assignment::parse(text).ok_or_else(|| Error::new("`--var` takes NAME=VALUE"));
        Ok(Self {
            var_files: var_files.to_vec(),
            assignments: variables.iter().map(parse).collect::<Result<_, _>>()?,
            ..self
        })
    }
}

/// A tree that has been listed but not yet parsed.
pub struct Survey {
    /// In the order of their paths.
    pub units: Vec<Unit>,
    /// Every `.tfmod.hcl` that was read.
    pub configs: Vec<Arc<Config>>,
    /// What was passed over, as shown to the user, and why.
    pub skipped: Vec<(PathBuf, &'static str)>,
    /// The var files that no root was found for, as shown to the user.
    pub unattached: Vec<PathBuf>,
    /// The sources of the Terragrunt units whose modules are not on disk.
    pub unread: Vec<String>,

    /// Failures that cost part of the tree. The rest goes on.
    pub errors: Vec<Error>,
    pub(super) half_written: Vec<PathBuf>,
    pub(super) scope: Arc<Scope>,
    pub(super) schemas: Schemas,
    pub(super) assignments: Vec<Assignment>,
    /// The stack given with `--var-file`.
    pub(super) given: Option<NamedEnvironment<PathBuf>>,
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
        let scope = Arc::new(Scope::new(&targets.paths, view)?);
        let schemas = SchemaStore::of_user().schemas()?;
        let given = given_environment(&targets.var_files, &scope)?;
        let (mut found, named_modules) = discover(&scope, targets.extent);
        for module in found.modules.iter_mut().filter(|module| module.is_selected) {
            let configured = module.config.iter().flat_map(|config| &config.environments);
            module.environments = configured.filter(|it| it.root == module.path).map(|it| it.named.clone()).collect();
            match &given {
                Some(given) if named_modules.contains(&module.path) => module.environments = vec![given.clone()],
                Some(_) => module.may_take_var_files = named_modules.is_empty(),
                None => {}
            }
        }
        let bystanders = surroundings::add_to(&mut found, targets.extent, &scope);
        let Discovered { mut modules, orphans, terragrunt, configs, mut skipped, mut errors, half_written, .. } = found;
        errors.extend(half_written.iter().map(|directory| unfinished_write(directory, &scope)));
        let terragrunt = terragrunt::resolve(terragrunt, &scope);
        let walked = modules.len();
        let mut scans = Vec::new();
        calls::scan_rest(&mut modules, &mut scans, &scope.view);

        let named = modules.iter().flat_map(|module| named_files(module, given.as_ref()));
        let of_units =
            terragrunt.iter().flat_map(|unit| unit.all_files().chain(unit.value_files.iter().map(PathBuf::as_path)));
        let taken: FxHashSet<PathBuf> = named.chain(of_units).map(Path::to_owned).collect();
        let is_wanted = |entry: &&Entry| !configs.iter().any(|config| config.excludes(&entry.path));
        let orphans: Vec<Entry> = orphans.iter().filter(is_wanted).cloned().collect();
        let Placed { unattached, others } = placement::place(&mut modules, walked, &scans, &orphans, &taken, &scope);
        let tests = orphans.iter().filter(|entry| entry.role == FileRole::Test);
        skipped.extend(tests.map(|entry| (entry.path.to_path_buf(), "no module lies above it")));
        skipped.extend(others);

        if !bystanders.is_empty() {
            modules.truncate(walked);
            modules.retain(|module| !bystanders.contains(module.path.as_path()));
            scans.clear();
        }
        add_modules_of(&terragrunt, &mut modules, &scope);
        calls::scan_rest(&mut modules, &mut scans, &scope.view);
        let unread = terragrunt.iter().filter(|unit| unit.is_selected).filter_map(|unit| {
            let unknown = || format!("the source in {}", scope.show(&unit.facts.file).display());
            Some(unit.unread.as_ref()?.source.clone().unwrap_or_else(unknown))
        });
        let unread = unread.collect();
        Ok(Self {
            units: units::split(modules, &scans, terragrunt, given.as_ref(), &scope),
            configs,
            skipped: skipped.iter().map(|(path, why)| (scope.show(path), *why)).sorted().dedup().collect(),
            unattached: unattached.iter().map(|path| scope.show(path)).collect(),
            unread,

            errors: errors.into_iter().sorted().dedup().collect(),
            half_written,
            scope,
            schemas,
            assignments: targets.assignments.clone(),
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

/// The files that a module reaches by a link or by name, or has adopted, and that other modules may therefore share.
pub fn named_files<'a>(
    module: &'a Directory,
    given: Option<&'a NamedEnvironment<PathBuf>>,
) -> impl Iterator<Item = &'a Path> {
    let given = if module.may_take_var_files { given } else { None };
    let environments = module.environments.iter().chain(given);
    let named = environments.flat_map(|environment| &environment.var_files).map(PathBuf::as_path);
    let adopted = module.adopted.iter().chain(&module.strays).map(Entry::real_path);
    module.files.iter().filter_map(|entry| entry.target.as_deref()).chain(named).chain(adopted)
}

/// Tells the modules what Terragrunt units do to them, and adds those outside the given paths that one runs.
fn add_modules_of(units: &[FoundUnit], modules: &mut Vec<Directory>, scope: &Scope) {
    if units.is_empty() {
        return;
    }
    let mut known: FxHashSet<PathBuf> = modules.iter().map(|module| module.path.clone()).collect();
    for unit in units {
        if let Some(path) = unit.module.as_ref().filter(|path| known.insert((*path).clone())) {
            modules.extend(
                Directory::for_context(path, &scope.view)
                    .map(|module| Directory { config: unit.config.clone(), ..module }),
            );
        }
    }
    let elsewhere = units.iter().filter(|unit| unit.module.as_deref() != Some(unit.facts.directory()));
    let copied: FxHashSet<&Path> = elsewhere.map(|unit| unit.facts.directory()).collect();
    let unread: Vec<_> = units.iter().filter_map(|unit| Some((unit, unit.unread.as_ref()?))).collect();
    for module in modules {
        // What lies beside such a unit is copied into its module, and is none itself.
        module.has_unreadable |= copied.contains(module.path.as_path());
        let hidden = unread
            .iter()
            .filter(|(_, unread)| unread.may_be(&module.path))
            .min_by_key(|(_, unread)| unread.source.is_some());
        module.hidden_unit = hidden.map(|(unit, unread)| HiddenUnit {
            file: scope.show(&unit.facts.file),
            is_pinned: unread.source.is_some(),
        });
    }
}

fn given_environment(var_files: &[PathBuf], scope: &Scope) -> Result<Option<NamedEnvironment<PathBuf>>, Error> {
    let real = |file: &PathBuf| match scope.view.resolve(file) {
        Ok(real) if real.is_file() || scope.view.text(&real).is_some() => Ok(real),
        Ok(_) => Err(Error::at(file, "a var file must be a regular file")),
        Err(error) => Err(Error::io(file, "read", &error)),
    };
    let var_files: Vec<PathBuf> = var_files.iter().map(real).collect::<Result<_, _>>()?;
    let names: Vec<String> = var_files.iter().map(|file| scope.show(file).display().to_string()).collect();

    if names.is_empty() {
        return Ok(None);
    }
    Ok(Some(NamedEnvironment { name: names.join(" + "), var_files, assignments: Vec::new(), workspace: None }))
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
        if role == Some(FileRole::Terragrunt) {
            let unit = walk(file.parent().unwrap_or(file), Extent::Module, scope);
            found = found.merge(Discovered { modules: Vec::new(), orphans: Vec::new(), ..unit });
            continue;
        }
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
    found.terragrunt.sort_by(|a, b| a.path.cmp(&b.path));
    found.terragrunt.dedup_by(|a, b| a.path == b.path);
    found.orphans.sort_by(|a, b| a.path.cmp(&b.path));
    found.orphans.dedup_by(|a, b| a.path == b.path);
    found.configs.sort_by(|a, b| a.path.cmp(&b.path));
    found.configs.dedup_by(|a, b| a.path == b.path);
    if !found.orphans.is_empty() {
        // A real path has one spelling, and is quicker to hash as text.
        let owned: FxHashSet<&OsStr> =
            found.modules.iter().flat_map(|module| &module.files).map(|entry| entry.path.as_os_str()).collect();
        found.orphans.retain(|orphan| !owned.contains(orphan.path.as_os_str()));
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
