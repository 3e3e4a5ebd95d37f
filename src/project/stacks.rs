//! Guesses which of a root's var files are used together.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Folder, Inputs, Member, Module};
use crate::source::FileId;
use crate::syntax::Document;
use crate::terraform::var_files::{
    holds_shared_files, is_named_as_shared, is_named_for_a_stage, may_name_an_environment,
};

pub struct Stack {
    pub name: String,
    pub files: Vec<FileId>,
    /// The most that can be said for it.
    pub inputs: Inputs,
}

/// A var file, with the root's variables that it sets.
struct Values<'a> {
    member: &'a Member,
    names: FxHashSet<&'a str>,
}

/// The var files of one directory.
#[derive(Default)]
struct Shelf<'a> {
    /// They go under each of the others.
    shared: Vec<&'a Values<'a>>,
    alternatives: Vec<&'a Values<'a>>,
}

/// Files of one directory that set the same variables are alternatives; the others go with each of them.
pub fn guess(module: &Module, folder: &Folder, var_files: &[&Member], documents: &[Arc<Document>]) -> Vec<Stack> {
    let mut all = Vec::new();
    for member in var_files {
        let document = &documents[member.file.index()];
        let keys = document.body.attributes.iter().map(|entry| entry.key.name.as_str());
        let names: FxHashSet<&str> = keys.filter(|key| module.variable(key).is_some()).collect();
        let fits = names.len() * 2 >= document.body.attributes.len() || folder.adopted.contains(&member.file);
        if fits && document.error.is_none() {
            all.push(Values { member, names });
        }
    }
    let mut by_directory: BTreeMap<&Path, Vec<&Values<'_>>> = BTreeMap::new();
    for values in &all {
        by_directory.entry(values.member.path.parent().unwrap_or(Path::new(""))).or_default().push(values);
    }
    let shelves: BTreeMap<&Path, Shelf<'_>> =
        by_directory.into_iter().map(|(directory, files)| (directory, Shelf::new(directory, files))).collect();

    let mut stacks = Vec::new();
    for (directory, shelf) in &shelves {
        let mut base: Vec<&Values<'_>> = Vec::new();
        for (_, above) in shelves.iter().filter(|(other, _)| lies_below(directory, other)) {
            base.extend(above.shared.iter().filter(|values| is_named_as_shared(&values.member.path)));
        }
        base.extend(&shelf.shared);
        let is_only_a_base = shelf.shared.iter().all(|values| is_named_as_shared(&values.member.path))
            && shelves.keys().any(|other| lies_below(other, directory));
        if shelf.alternatives.is_empty() && !is_only_a_base {
            stacks.push(stack(&base, &all));
        }
        for own in &shelf.alternatives {
            stacks.push(stack(&[&base[..], &[own]].concat(), &all));
        }
    }
    // Of the stages that have common values, nothing tells in which this root is deployed.
    let is_common = |file: &FileId| {
        folder.adopted.contains(file)
            && all.iter().any(|it| it.member.file == *file && is_named_as_shared(&it.member.path))
    };
    if stacks.len() > 1 {
        for stack in stacks.iter_mut().filter(|stack| stack.files.iter().all(is_common)) {
            stack.inputs = Inputs::Hypothetical;
        }
    }
    stacks
}

impl<'a> Shelf<'a> {
    fn new(directory: &Path, files: Vec<&'a Values<'a>>) -> Self {
        let mut setters: FxHashMap<&str, usize> = FxHashMap::default();
        for name in files.iter().flat_map(|values| &values.names) {
            *setters.entry(name).or_default() += 1;
        }
        let is_shared = |Values { member, names }: &Values<'_>| {
            if is_named_as_shared(&member.path) {
                // What every other file overrides would be of no use beneath them.
                let overridden = names.iter().filter(|name| setters[*name] == files.len()).count();
                return !(may_name_an_environment(&member.path) && files.len() > 1 && overridden * 2 > names.len());
            }
            let stands_apart = !names.is_empty() && names.iter().all(|name| setters[name] == 1);
            stands_apart && !is_named_for_a_stage(&member.path) && !directory.as_os_str().is_empty()
        };
        let (shared, alternatives) = files.iter().partition(|values| is_shared(values));
        Self { shared, alternatives }
    }
}

/// Both paths start from the root, and may lead out of it.
fn lies_below(directory: &Path, above: &Path) -> bool {
    directory.strip_prefix(above).is_ok_and(|rest| rest.iter().next().is_some_and(|step| step != ".."))
}

fn stack(files: &[&Values<'_>], all: &[Values<'_>]) -> Stack {
    let names: Vec<_> = files.iter().map(|values| values.member.path.to_string_lossy()).collect();
    // A file for another environment would set some of the same variables.
    let is_complement = |other: &Values<'_>| {
        let shelf = other.member.path.parent().unwrap_or(Path::new(""));
        let is_at_hand = |own: &&Values<'_>| own.member.path.starts_with(shelf);
        (files.iter().any(is_at_hand) || holds_shared_files(shelf))
            && !other.names.is_empty()
            && !is_named_for_a_stage(&other.member.path)
            && files.iter().all(|own| own.names.is_disjoint(&other.names))
    };
    Stack {
        name: names.join(" + "),
        files: files.iter().map(|values| values.member.file).collect(),
        inputs: if all.iter().any(is_complement) { Inputs::Partial } else { Inputs::Complete },
    }
}
