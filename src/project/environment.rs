//! Works out which modules are roots, and with which var files each is run.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Folder, Member, ModuleId};
use super::module::Module;
use crate::source::FileId;
use crate::syntax::Document;

/// One way in which a root module is planned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Environment {
    pub root: ModuleId,
    /// Empty where only the defaults and the automatic var files apply.
    pub name: String,
    /// In the order in which they apply: the last wins.
    pub var_files: Vec<FileId>,
    pub inputs: Inputs,
}

/// How much of an environment's input tfmod can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    Complete,
    /// Other inputs exist, so a default is no evidence of what is planned.
    Partial,
    /// Probably never planned as it stands. It serves only to catch a harmful fix.
    Hypothetical,
}

const STAGES: [&str; 12] =
    ["dev", "development", "test", "qa", "uat", "stage", "staging", "preprod", "prod", "production", "live", "sandbox"];
const SHARED: [&str; 6] = ["common", "shared", "global", "globals", "base", "defaults"];

/// The environments of one module; none if it is only ever called.
pub fn environments(
    module: &Module,
    folder: &Folder,
    is_called: bool,
    documents: &[Arc<Document>],
) -> Vec<Environment> {
    let (mut automatic, others): (Vec<&Member>, Vec<&Member>) =
        folder.var_files.iter().partition(|member| is_automatic(member));
    automatic.sort_by_key(|member| (!member.path.to_string_lossy().starts_with("terraform.tfvars"), &member.path));
    let is_named = !folder.named_environments.is_empty();
    let stacks = if is_named { folder.named_environments.clone() } else { guess_stacks(module, &others, documents) };
    let has_values = !automatic.is_empty() || !stacks.is_empty();
    if !folder.is_selected || folder.is_empty() || (is_called && !has_values) {
        return Vec::new();
    }
    let environment = |name: String, stack: &[FileId]| {
        let var_files: Vec<FileId> = automatic.iter().map(|member| member.file).chain(stack.iter().copied()).collect();
        let files = || var_files.iter().map(|file| &documents[file.index()]);
        let set: FxHashSet<_> = files().flat_map(|file| &file.body.attributes).map(|entry| &entry.key.name).collect();
        let is_complete = module.is_complete
            && module.variables().all(|(name, block)| block.body.value("default").is_some() || set.contains(name))
            && (has_values || !is_library(folder));
        let inputs = match (files().any(|file| file.error.is_some()), is_complete) {
            (true, _) => Inputs::Hypothetical,
            (false, true) => Inputs::Complete,
            (false, false) => Inputs::Partial,
        };
        Environment { root: module.id, name, var_files, inputs }
    };
    let mut all: Vec<Environment> = stacks.into_iter().map(|(name, stack)| environment(name, &stack)).collect();
    if all.is_empty() {
        all.push(environment(String::new(), &[]));
    } else if !is_named {
        all.push(Environment { inputs: Inputs::Hypothetical, ..environment(String::new(), &[]) });
    }
    all
}

fn is_automatic(member: &Member) -> bool {
    let path = member.path.to_string_lossy();
    let name = path.trim_end_matches(".json");
    member.path.components().count() == 1 && (name == "terraform.tfvars" || name.ends_with(".auto.tfvars"))
}

/// A module kept under `modules` is meant to be called, if from another repository.
fn is_library(folder: &Folder) -> bool {
    folder.real_path.ancestors().skip(1).take(2).any(|parent| parent.ends_with("modules"))
}

/// Files of one directory that set the same variables are alternatives; the others go with each of them.
fn guess_stacks(module: &Module, var_files: &[&Member], documents: &[Arc<Document>]) -> Vec<(String, Vec<FileId>)> {
    let keys =
        |member: &Member| documents[member.file.index()].body.attributes.iter().map(|entry| entry.key.name.as_str());
    let mut by_directory: BTreeMap<&Path, Vec<&Member>> = BTreeMap::new();
    for member in var_files {
        let declared = keys(member).filter(|key| module.variable(key).is_some()).count();
        if declared * 2 >= keys(member).count() && documents[member.file.index()].error.is_none() {
            by_directory.entry(member.path.parent().unwrap_or(Path::new(""))).or_default().push(member);
        }
    }
    let mut stacks = Vec::new();
    for (directory, members) in by_directory {
        let mut setters: FxHashMap<&str, usize> = FxHashMap::default();
        members.iter().flat_map(|member| keys(member)).for_each(|key| *setters.entry(key).or_default() += 1);
        let (shared, alternatives): (Vec<&Member>, Vec<&Member>) = members.iter().partition(|member| {
            let name = member.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_one_of = |words: &[&str]| name.split(['.', '-', '_']).any(|word| words.contains(&word));
            let stands_apart = keys(member).next().is_some() && keys(member).all(|key| setters[key] == 1);
            !is_one_of(&STAGES) && (is_one_of(&SHARED) || (stands_apart && !directory.as_os_str().is_empty()))
        });
        let stack = |members: Vec<&Member>| {
            let names: Vec<_> = members.iter().map(|member| member.path.to_string_lossy()).collect();
            (names.join(" + "), members.iter().map(|member| member.file).collect())
        };
        if alternatives.is_empty() {
            stacks.push(stack(shared.clone()));
        }
        stacks.extend(alternatives.into_iter().map(|own| stack(shared.iter().copied().chain([own]).collect())));
    }
    stacks
}
