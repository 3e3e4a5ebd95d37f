//! Rules loaded from the user's files.

use std::collections::hash_map::Entry;
use std::path::PathBuf;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::disk::rule_files;
use crate::rule::RuleSet;
use crate::rule_language::{Definition, load};
use crate::source::Error;

/// Loads each file once, however many flags and configuration files name it.
#[derive(Default)]
pub struct Library(FxHashMap<PathBuf, Vec<Definition>>);

impl Library {
    /// The rules in these files and directories.
    pub fn definitions<'a>(&mut self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Vec<Definition>, Error> {
        let mut files = IndexSet::new();
        for path in paths {
            for file in rule_files(path)? {
                if let Entry::Vacant(slot) = self.0.entry(file.real_path.clone()) {
                    slot.insert(load(file.source)?);
                }
                files.insert(file.real_path);
            }
        }
        Ok(files.iter().filter_map(|file| self.0.get(file)).flatten().cloned().collect())
    }

    /// `base` and the rules at `paths`. No two may have the same name.
    pub fn extend<'a>(
        &mut self,
        base: &RuleSet,
        paths: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<RuleSet, Error> {
        let mut rules: Vec<_> = base.iter().cloned().collect();
        for definition in self.definitions(paths)? {
            if rules.iter().any(|rule| rule.name == definition.rule.name) {
                return Err(definition.name_taken());
            }
            rules.push(definition.rule);
        }
        Ok(rules.into_iter().collect())
    }
}
