//! What the rest of a repository feeds the given paths with.
//!
//! A root's var files and a module's Terragrunt units often lie elsewhere. To go on without them would take the defaults
//! for what is planned.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::scope::{Scope, is_repository};
use super::walk::{Directory, Discovered, Extent, walk};
use crate::terraform::FileRole;

/// Adds the var files and units that the walk of the given paths left out, and the other modules that those files may be
/// meant for. None of them is selected. Gives the paths of those modules.
pub fn add_to(found: &mut Discovered, extent: Extent, scope: &Scope) -> FxHashSet<Box<Path>> {
    let given =
        scope.directories.iter().chain(&scope.files).filter(|path| !path.iter().any(|step| step == ".terraform"));
    let mut tops: BTreeSet<&Path> =
        given.filter_map(|path| path.ancestors().find(|above| is_repository(above))).collect();
    tops.retain(|top| extent == Extent::Module || !scope.contains(top));
    let mut added = FxHashSet::default();
    for top in tops {
        let whole = walk(top, Extent::Tree, scope);
        let known: FxHashSet<&Path> = found.terragrunt.iter().map(|unit| unit.path.as_path()).collect();
        let units: Vec<_> = whole.terragrunt.into_iter().filter(|unit| !known.contains(unit.path.as_path())).collect();
        found
            .terragrunt
            .extend(units.into_iter().map(|unit| super::terragrunt::UnitFile { is_selected: false, ..unit }));

        let files = found.modules.iter().flat_map(|module| &module.files).chain(&found.orphans);
        let known: FxHashSet<Box<Path>> = files.map(|entry| entry.path.clone()).collect();
        let is_excluded = |path: &Path| whole.configs.iter().any(|config| config.excludes(path));
        let is_new = |path: &Path, role| role == FileRole::Variables && !known.contains(path) && !is_excluded(path);
        let mut all = whole.modules.iter().flat_map(|module| &module.files).chain(&whole.orphans);
        if !all.any(|entry| is_new(&entry.path, entry.role)) {
            continue;
        }
        found.orphans.extend(whole.orphans.iter().filter(|entry| is_new(&entry.path, entry.role)).cloned());
        let known_modules: FxHashSet<Box<Path>> =
            found.modules.iter().map(|module| module.path.as_path().into()).collect();
        for mut module in whole.modules.into_iter().filter(|module| !known_modules.contains(module.path.as_path())) {
            module.files.retain(|entry| entry.is_configuration() || is_new(&entry.path, entry.role));
            added.insert(module.path.as_path().into());
            found.modules.push(Directory { is_selected: false, ..module });
        }
    }
    found.modules.sort_by(|a, b| a.path.cmp(&b.path));
    added
}
