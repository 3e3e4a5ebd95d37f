//! Reads the files of Terragrunt units, and gives each unit to its module.

use std::path::Path;

use super::Loader;
use crate::disk::listing::Entry;
use crate::disk::terragrunt::FoundUnit;
use crate::project::{Access, Member, TerragruntUnit};
use crate::terraform::FileRole;

impl Loader<'_> {
    pub(super) fn add_terragrunt(&mut self, found: &[FoundUnit]) -> Vec<TerragruntUnit> {
        let entries: Vec<Entries> = found.iter().map(|unit| self.entries(unit)).collect();
        let wanted = found
            .iter()
            .zip(&entries)
            .flat_map(|(unit, entries)| entries.all().map(|entry| (entry.clone(), self.access_for(unit, entry))));
        self.read(wanted.collect());

        let mut units = Vec::new();
        for (found, entries) in found.iter().zip(&entries) {
            let module_in = |directory: &Path| self.module_ids.get(directory).copied();
            let file_of = |entry: &Entry| self.id_of(entry.real_path());
            let member = |entry: &Entry| Some(Member { file: file_of(entry)?, path: entry.path.file_name()?.into() });
            let unit = TerragruntUnit {
                path: self.scope.show(found.facts.directory()),
                module: found.module.as_deref().and_then(module_in),
                files: entries
                    .files
                    .iter()
                    .filter_map(|entry| Some((entry.path.to_path_buf(), file_of(entry)?)))
                    .collect(),
                automatic: entries.automatic.iter().filter_map(member).collect(),
                var_files: entries.var_files.iter().filter_map(file_of).collect(),
                dependencies: found
                    .dependencies
                    .iter()
                    .filter_map(|(label, path)| Some((label.clone(), module_in(path)?)))
                    .collect(),
                facts: found.facts.clone(),
            };
            match unit.module {
                Some(module) => self.folders[module.index()].units.push(units.len()),
                // The guard cannot tell what a change to one of its files would do to a module that is out of sight.
                None => {
                    for file in unit.all_var_files().chain(unit.files.iter().map(|(_, file)| *file)) {
                        let access = &mut self.files[file.index()].access;
                        if *access == Access::Selected {
                            *access = Access::Linked;
                        }
                    }
                }
            }
            units.push(unit);
        }
        units
    }

    fn entries(&self, unit: &FoundUnit) -> Entries {
        let entry = |path: &Path, role: FileRole| {
            let target = self.scope.view.resolve(path).ok().filter(|real| real != path);
            Entry { path: path.into(), target: target.map(Into::into), role }
        };
        Entries {
            files: unit.files.iter().map(|path| entry(path, FileRole::Terragrunt)).collect(),
            automatic: unit.automatic.clone(),
            var_files: unit.var_files.iter().map(|path| entry(path, FileRole::Variables)).collect(),
        }
    }

    fn access_for(&self, unit: &FoundUnit, entry: &Entry) -> Access {
        let is_excluded = unit.config.as_ref().is_some_and(|config| config.excludes(&entry.path));
        if !unit.is_selected || is_excluded {
            Access::Context
        } else if self.scope.contains(entry.real_path()) {
            Access::Selected
        } else {
            Access::Linked
        }
    }
}

struct Entries {
    files: Vec<Entry>,
    automatic: Vec<Entry>,
    var_files: Vec<Entry>,
}

impl Entries {
    fn all(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().chain(&self.automatic).chain(&self.var_files)
    }
}
