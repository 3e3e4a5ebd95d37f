//! Guesses which of a root's var files are used together.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Folder, Inputs, Member, Module};
use crate::source::FileId;
use crate::syntax::Document;
use crate::terraform::var_files::{
    holds_shared_files, is_companion, is_named_as_shared, is_named_for_a_stage, may_name_an_environment,
};

pub struct Stack {
    pub name: String,
    pub files: Vec<FileId>,
    /// The most that can be said for it.
    pub inputs: Inputs,
}

/// A var file, with the root's variables that it sets.
struct Values<'a> {
    file: FileId,
    /// From the root.
    path: &'a Path,
    names: FxHashSet<&'a str>,
    is_adopted: bool,
}

/// The var files of one directory.
struct Shelf<'a> {
    /// They go under each of the others.
    shared: Vec<&'a Values<'a>>,
    alternatives: Vec<&'a Values<'a>>,
    /// Whether the directory is named as one whose files serve others.
    is_for_all: bool,
}

struct Shelves<'a>(BTreeMap<&'a Path, Shelf<'a>>);

/// Files of one directory that set the same variables are alternatives; the others go with each of them.
pub fn guess(module: &Module, folder: &Folder, var_files: &[&Member], documents: &[Arc<Document>]) -> Vec<Stack> {
    let mut all = Vec::new();
    for Member { file, path } in var_files {
        let (document, is_adopted) = (&documents[file.index()], folder.adopted.contains(file));
        let keys = document.body.attributes.iter().map(|entry| entry.key.name.as_str());
        let names: FxHashSet<&str> = keys.filter(|key| module.variable(key).is_some()).collect();
        if (is_adopted || names.len() * 2 >= document.body.attributes.len()) && document.error.is_none() {
            all.push(Values { file: *file, path, names, is_adopted });
        }
    }
    // Each of these goes right above another file, wherever that is used.
    let (seconds, firsts): (Vec<&Values<'_>>, Vec<&Values<'_>>) =
        all.iter().partition(|it| it.may_follow() && all.iter().any(|first| it.follows(first)));
    let shelves = Shelves::new(firsts);

    let mut stacks = Vec::new();
    for (directory, shelf) in &shelves.0 {
        for mut files in shelves.stacks_of(directory, shelf) {
            let on_top = seconds.iter().filter(|second| files.iter().any(|first| second.follows(first)));
            files.extend(on_top.collect::<Vec<_>>());
            let is_whole = !shelves.may_complete(directory, &files);
            stacks.push((files, if is_whole { Inputs::Complete } else { Inputs::Partial }));
        }
        stacks.extend(shelf.doubtfully_shared().map(|values| (vec![values], Inputs::Partial)));
    }
    let has_several = stacks.len() > 1;
    let stack = |(files, inputs): (Vec<&Values<'_>>, Inputs)| {
        // Of the stages that have common values, nothing tells in which this root is deployed.
        let is_only_common = files.iter().all(|values| values.is_adopted && values.is_common());
        Stack {
            name: files.iter().map(|values| values.path.to_string_lossy()).collect::<Vec<_>>().join(" + "),
            files: files.iter().map(|values| values.file).collect(),
            inputs: if is_only_common && has_several { Inputs::Hypothetical } else { inputs },
        }
    };
    stacks.into_iter().map(stack).collect()
}

impl Values<'_> {
    fn is_common(&self) -> bool {
        is_named_as_shared(self.path) && !may_name_an_environment(self.path)
    }

    /// Rules out most files at a glance, since a root may have hundreds.
    fn may_follow(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        ["secret", "local", "override"].iter().any(|word| name.contains(word))
            || (!self.is_adopted && is_named_for_a_stage(self.path))
    }

    /// As `prod.secrets.tfvars` does `prod.tfvars`, and a root's own `prod.tfvars` the one that it shares with others.
    fn follows(&self, first: &Self) -> bool {
        let is_own_part = first.is_adopted && !self.is_adopted && first.path.file_name() == self.path.file_name();
        is_own_part || is_companion(self.path, first.path)
    }
}

impl<'a> Shelves<'a> {
    fn new(files: Vec<&'a Values<'a>>) -> Self {
        let mut by_directory: BTreeMap<&Path, Vec<&Values<'_>>> = BTreeMap::new();
        for values in files {
            by_directory.entry(values.path.parent().unwrap_or(Path::new(""))).or_default().push(values);
        }
        Self(by_directory.into_iter().map(|(directory, files)| (directory, Shelf::new(directory, files))).collect())
    }

    fn stacks_of(&self, directory: &Path, shelf: &Shelf<'a>) -> Vec<Vec<&'a Values<'a>>> {
        let mut base: Vec<&Values<'_>> = Vec::new();
        for above in self.above(directory) {
            base.extend(above.shared.iter().filter(|values| is_named_as_shared(values.path)));
        }
        base.extend(&shelf.shared);
        let is_only_a_base = || {
            shelf.shared.iter().all(|values| is_named_as_shared(values.path))
                && self.0.keys().any(|other| lies_below(other, directory))
        };
        match &shelf.alternatives[..] {
            [] if is_only_a_base() => Vec::new(),
            [] => vec![base],
            alternatives => alternatives.iter().map(|own| [&base[..], &[own]].concat()).collect(),
        }
    }

    /// The outermost first.
    fn above(&self, directory: &Path) -> Vec<&Shelf<'a>> {
        let mut above: Vec<_> = directory
            .ancestors()
            .filter(|other| lies_below(directory, other))
            .filter_map(|other| self.0.get(other))
            .collect();
        above.reverse();
        above
    }

    /// Whether a file that the stack leaves out may well belong to it. One for another environment would set some of the
    /// same variables.
    fn may_complete(&self, directory: &Path, stack: &[&Values<'_>]) -> bool {
        // A file that sets nothing has no use but to stand for an environment of defaults.
        if stack.iter().all(|own| own.names.is_empty()) {
            return false;
        }
        let is_apart =
            |other: &Values<'_>| !other.names.is_empty() && stack.iter().all(|own| own.names.is_disjoint(&other.names));
        let has_stage = stack.iter().any(|own| is_named_for_a_stage(own.path));
        let fits = |other: &&Values<'_>| !(has_stage && is_named_for_a_stage(other.path)) && is_apart(other);
        let own_and_above: Vec<&OsStr> = directory.ancestors().map(Path::as_os_str).collect();
        self.0.iter().any(|(other, shelf)| {
            if shelf.is_for_all || own_and_above.contains(&other.as_os_str()) {
                return shelf.shared.iter().chain(&shelf.alternatives).any(fits);
            }
            // As with `regions/` and `stages/`, where a plan takes one file from each.
            shelf.alternatives.len() > 1 && other.parent() == directory.parent() && shelf.alternatives.iter().all(fits)
        })
    }
}

impl<'a> Shelf<'a> {
    fn new(directory: &Path, files: Vec<&'a Values<'a>>) -> Self {
        let mut setters: FxHashMap<&str, usize> = FxHashMap::default();
        for name in files.iter().flat_map(|values| &values.names) {
            *setters.entry(name).or_default() += 1;
        }
        let is_shared = |Values { path, names, .. }: &Values<'_>| {
            if is_named_as_shared(path) {
                // What every other file overrides would be of no use beneath them.
                let overridden = names.iter().filter(|name| setters[*name] == files.len()).count();
                return !(may_name_an_environment(path) && files.len() > 1 && overridden * 2 > names.len());
            }
            let stands_apart = !names.is_empty() && names.iter().all(|name| setters[name] == 1);
            stands_apart && !is_named_for_a_stage(path) && !directory.as_os_str().is_empty()
        };
        let (shared, alternatives) = files.iter().partition(|values| is_shared(values));
        Self { shared, alternatives, is_for_all: holds_shared_files(directory) }
    }

    /// The shared files that may be environments as well.
    fn doubtfully_shared(&self) -> impl Iterator<Item = &'a Values<'a>> {
        let is_overridden =
            |values: &Values<'_>| self.alternatives.iter().any(|other| !other.names.is_disjoint(&values.names));
        self.shared.iter().copied().filter(move |values| may_name_an_environment(values.path) && is_overridden(values))
    }
}

/// Both paths start from the root, and may lead out of it.
fn lies_below(directory: &Path, above: &Path) -> bool {
    directory.strip_prefix(above).is_ok_and(|rest| rest.iter().next().is_some_and(|step| step != ".."))
}
