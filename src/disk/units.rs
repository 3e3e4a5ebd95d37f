//! Groups the modules and Terragrunt units that call one another or share a file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::calls::Scan;
use super::scope::Scope;
use super::survey::named_files;
use super::terragrunt::FoundUnit;
use super::walk::Directory;
use crate::project::NamedEnvironment;

/// Modules that no fix outside them can affect.
#[derive(Default)]
pub struct Unit {
    /// Its first selected module or Terragrunt unit, as shown to the user.
    pub name: PathBuf,
    /// The bytes of configuration, as a measure of the work.
    pub size: usize,
    pub(super) modules: Vec<Directory>,
    pub(super) terragrunt: Vec<FoundUnit>,
}

impl Unit {
    /// Whether one of its modules is in `directory`, a path with links resolved.
    pub fn has_module(&self, directory: &Path) -> bool {
        self.modules.iter().any(|module| module.path == directory)
    }

    /// Whether one of its modules reads the file at this real path.
    pub fn has_file(&self, real_path: &Path) -> bool {
        let is_in_module = |module: &Directory| {
            module.files.iter().any(|entry| *entry.path == *real_path)
                || named_files(module, None).any(|file| file == real_path)
        };
        self.modules.iter().any(is_in_module)
            || self.terragrunt.iter().any(|unit| unit.all_files().any(|file| file == real_path))
    }
}

pub fn split(
    modules: Vec<Directory>,
    scans: &[Scan],
    terragrunt: Vec<FoundUnit>,
    given: Option<&NamedEnvironment<PathBuf>>,
    scope: &Scope,
) -> Vec<Unit> {
    // The Terragrunt units are numbered after the modules.
    let mut groups = Groups((0..modules.len() + terragrunt.len()).collect());
    for (position, scan) in scans.iter().enumerate() {
        scan.callees.iter().chain(&scan.tested).for_each(|callee| groups.join(position, *callee));
    }
    let mut first_user: FxHashMap<&Path, usize> = FxHashMap::default();
    for (position, module) in modules.iter().enumerate() {
        named_files(module, given).for_each(|file| groups.join(position, *first_user.entry(file).or_insert(position)));
    }
    for (position, unit) in (modules.len()..).zip(&terragrunt) {
        let others = unit.dependencies.iter().map(|(_, directory)| directory);
        for path in unit.all_files().chain(unit.module.iter().chain(others).map(PathBuf::as_path)) {
            groups.join(position, *first_user.entry(path).or_insert(position));
        }
    }
    if !first_user.is_empty() {
        for (position, module) in modules.iter().enumerate() {
            let paths = module.files.iter().map(|entry| &*entry.path).chain([module.path.as_path()]);
            paths.filter_map(|path| first_user.get(path)).for_each(|user| groups.join(position, *user));
        }
    }

    let mut units: BTreeMap<usize, Unit> = BTreeMap::new();
    for (position, unit) in (modules.len()..).zip(terragrunt) {
        units.entry(groups.leader(position)).or_default().terragrunt.push(unit);
    }
    for (position, module) in modules.into_iter().enumerate() {
        let unit = units.entry(groups.leader(position)).or_default();
        unit.size += scans[position].size;
        unit.modules.push(module);
    }
    let named = |unit: Unit| {
        let module = unit.modules.iter().find(|module| module.is_selected).map(|module| module.path.as_path());
        let terragrunt = || unit.terragrunt.iter().find(|it| it.is_selected).map(|it| it.facts.directory());
        Some(Unit { name: scope.show(module.or_else(terragrunt)?), ..unit })
    };
    units.into_values().filter_map(named).collect()
}

/// For each member, one that is nearer to the first of its group.
struct Groups(Vec<usize>);

impl Groups {
    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b);
    }

    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }
}
