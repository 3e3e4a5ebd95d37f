//! Works out which modules are roots, and in which ways each is run.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::stacks::{self, Stack};
use super::workspaces::Workspaces;
use super::{AddedFile, Folder, Layout, Member, Module, ModuleId, test_file};
use crate::source::FileId;
use crate::syntax::{Atom, Document, Name};
use crate::terraform::var_files;

/// One way in which a root module is planned.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    pub root: ModuleId,
    /// Empty where only the defaults and the automatic var files apply.
    pub name: String,
    pub origin: Origin,
    /// In the order in which they apply: the last wins.
    pub var_files: Vec<FileId>,
    /// They outweigh the var files.
    pub assignments: Vec<Assignment>,
    pub workspace: Option<Name>,
    pub inputs: Inputs,
}

/// How tfmod knows of an environment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// From the var files and the code.
    Guessed,
    /// From the user.
    Named,
    /// The Terragrunt unit at this position in the project.
    Unit(usize),
    /// The `run` block at this position among those of a test file.
    Test { file: FileId, run: usize },
}

/// How much of an environment's input tfmod can see, from the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inputs {
    Complete,
    /// Other inputs exist, so a default is no evidence of what is planned.
    Partial,
    /// Probably never planned as it stands. It serves only to catch a harmful fix.
    Hypothetical,
}

/// A variable's value as `-var` gives it: text, which the variable's type says how to read.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: Name,
    /// `None` where it cannot be told.
    pub text: Option<String>,
}

impl Assignment {
    /// Reads `NAME=VALUE`.
    pub fn parse(argument: &str) -> Option<Self> {
        let (name, text) = argument.split_once('=').filter(|(name, _)| crate::syntax::is_identifier(name))?;
        Some(Self { name: name.into(), text: Some(text.to_owned()) })
    }
}

/// An environment as the user describes it. `File` is a path until the files are loaded.
#[derive(Clone, Debug)]
pub struct NamedEnvironment<File> {
    pub name: String,
    pub var_files: Vec<File>,
    pub assignments: Vec<Assignment>,
    pub workspace: Option<Name>,
}

impl Environment {
    /// Whether somebody applies it, so that it has a state and stands for real inputs.
    pub fn is_planned(&self) -> bool {
        self.inputs != Inputs::Hypothetical && !self.is_test()
    }

    pub fn is_test(&self) -> bool {
        matches!(self.origin, Origin::Test { .. })
    }
}

/// By root, and then the tests: where a test repeats a real environment, a finding names the real one.
pub fn all(
    layout: &Layout,
    modules: &[Arc<Module>],
    callers: &[Vec<ModuleId>],
    documents: &[Arc<Document>],
) -> Vec<Environment> {
    let root = |id: ModuleId| {
        let (module, folder) = (&modules[id.index()], &layout.folders[id.index()]);
        Root { layout, module, folder, documents, automatic: automatic(folder) }
    };
    let mut all = Vec::new();
    for id in modules.iter().map(|module| module.id) {
        all.extend(root(id).own(!callers[id.index()].is_empty()));
        all.extend(root(id).of_units());
    }
    for owner in modules.iter().map(|module| root(module.id)).filter(|owner| owner.folder.is_selected) {
        all.extend(owner.of_tests());
    }
    all
}

struct Root<'a> {
    layout: &'a Layout,
    module: &'a Module,
    folder: &'a Folder,
    documents: &'a [Arc<Document>],
    /// The var files that the engine reads unasked, in its order.
    automatic: Vec<FileId>,
}

impl Root<'_> {
    /// Those in which the engine is run in the module's directory; none if it is only ever called.
    fn own(&self, is_called: bool) -> Vec<Environment> {
        let Self { layout, module, folder, documents, .. } = *self;
        if !folder.is_selected || folder.is_empty() {
            return Vec::new();
        }
        if !folder.named_environments.is_empty() {
            return folder.named_environments.iter().map(|named| self.named(named)).collect();
        }
        let units = || folder.units.iter().map(|unit| &layout.units[*unit]);
        let is_free = |member: &&Member| !units().any(|unit| unit.var_files.contains(&member.file));
        let others: Vec<&Member> = folder.var_files.iter().filter(|it| !is_automatic(it)).filter(is_free).collect();
        let stacks = stacks::guess(module, folder, &others, documents);
        if stacks.is_empty() {
            let is_run_by_others = !folder.units.is_empty() || (is_called && self.automatic.is_empty());
            return if is_run_by_others { Vec::new() } else { self.in_each_workspace(self.with(String::new(), &[])) };
        }
        let workspaces = Workspaces::of(module, &self.automatic, documents);
        let guessed = |Stack { name, files, inputs }: Stack| {
            let environment = self.with(name, &files);
            Environment {
                workspace: workspaces.namesake(&environment.name),
                inputs: environment.inputs.max(inputs),
                ..environment
            }
        };
        let bare = Environment { inputs: Inputs::Hypothetical, ..self.with(String::new(), &[]) };
        stacks.into_iter().map(guessed).chain([bare]).collect()
    }

    fn named(&self, named: &NamedEnvironment<FileId>) -> Environment {
        let mut environment = Environment {
            origin: Origin::Named,
            assignments: [&named.assignments[..], &self.layout.assignments].concat(),
            workspace: named.workspace.clone(),
            ..self.with(named.name.clone(), &named.var_files)
        };
        environment.inputs = self.inputs(&environment.var_files, &environment.assignments);
        environment
    }

    /// Without var files, it is the workspaces that tell the environments apart.
    fn in_each_workspace(&self, mut environment: Environment) -> Vec<Environment> {
        // A module kept under `modules` is meant to be called, if from another repository.
        let is_library = self.folder.real_path.ancestors().skip(1).take(2).any(|parent| parent.ends_with("modules"));
        if is_library && environment.var_files.is_empty() {
            environment.inputs = environment.inputs.max(Inputs::Partial);
        }
        let workspaces = Workspaces::of(self.module, &environment.var_files, self.documents);
        let in_workspace = |name: &Name| Environment {
            name: format!("workspace {name}"),
            workspace: Some(name.clone()),
            ..environment.clone()
        };
        let mut all: Vec<Environment> = workspaces.names.iter().map(in_workspace).collect();
        if !workspaces.are_all {
            all.insert(0, environment);
        }
        all
    }

    /// Only evaluation can tell which variables a unit sets, so it is that which looks for missing ones.
    fn of_units(&self) -> Vec<Environment> {
        let environment = |position: &usize| {
            let unit = &self.layout.units[*position];
            let var_files = unit.stack(self.folder.var_files.iter().filter(|member| is_automatic(member)));
            let mut files = var_files.iter().chain(unit.files.iter().map(|(_, file)| file));
            let inputs = if files.any(|file| self.documents[file.index()].error.is_some()) {
                Inputs::Hypothetical
            } else if unit.facts.has_unseen_var_files
                || unit.facts.added_files.iter().any(AddedFile::overrides)
                || !self.module.is_complete
            {
                Inputs::Partial
            } else {
                Inputs::Complete
            };
            Environment {
                root: self.module.id,
                name: unit.path.to_string_lossy().into_owned(),
                origin: Origin::Unit(*position),
                var_files,
                assignments: self.layout.assignments.clone(),
                workspace: None,
                inputs,
            }
        };
        if self.folder.is_empty() { Vec::new() } else { self.folder.units.iter().map(environment).collect() }
    }

    /// The automatic var files beside a test file count for its runs too.
    fn of_tests(&self) -> Vec<Environment> {
        let mut all = Vec::new();
        for file in self.folder.tests.iter().copied() {
            let document = &self.documents[file.index()];
            for (run, block) in document.body.blocks_of("run").enumerate() {
                let Some(root) = test_file::subject(self.layout, self.module.id, block) else { continue };

                let file_name = document.source.path.file_name().unwrap_or_default().to_string_lossy();
                let directory_of = |file: FileId| self.layout.files[file.index()].real_path.parent();
                let is_beside = |member: &&Member| {
                    let name = member.path.file_name().unwrap_or_default().to_string_lossy();
                    !is_automatic(member)
                        && var_files::is_automatic(&name)
                        && directory_of(member.file) == directory_of(file)
                };
                let beside: Vec<FileId> =
                    self.folder.var_files.iter().filter(is_beside).map(|member| member.file).collect();
                all.push(Environment {
                    root,
                    origin: Origin::Test { file, run },
                    inputs: if self.module.is_complete { Inputs::Complete } else { Inputs::Partial },
                    ..self.with(format!("{file_name}, run {}", block.label(0).unwrap_or_default()), &beside)
                });
            }
        }
        all
    }

    /// The automatic var files, and then `stack`.
    fn with(&self, name: String, stack: &[FileId]) -> Environment {
        let var_files = [&self.automatic[..], stack].concat();
        let assignments = self.layout.assignments.clone();
        let (root, inputs) = (self.module.id, self.inputs(&var_files, &assignments));
        Environment { root, name, origin: Origin::Guessed, var_files, assignments, workspace: None, inputs }
    }

    fn inputs(&self, var_files: &[FileId], assignments: &[Assignment]) -> Inputs {
        let files = || var_files.iter().map(|file| &self.documents[file.index()]);
        let written = files().flat_map(|file| &file.body.attributes).map(|entry| entry.key.name);
        let set: FxHashSet<Atom> = written.chain(assignments.iter().map(|it| Atom::new(&it.name))).collect();
        let mut variables = self.module.variables();
        if files().any(|file| file.error.is_some()) {
            Inputs::Hypothetical
        } else if self.module.is_complete
            && variables.all(|(name, block)| set.contains(name) || block.body.value("default").is_some())
        {
            Inputs::Complete
        } else {
            Inputs::Partial
        }
    }
}

fn automatic(folder: &Folder) -> Vec<FileId> {
    let mut members: Vec<&Member> = folder.var_files.iter().filter(|member| is_automatic(member)).collect();
    members.sort_by_key(|member| var_files::automatic_order(&member.path));
    members.iter().map(|member| member.file).collect()
}

fn is_automatic(member: &Member) -> bool {
    member.path.components().count() == 1 && var_files::is_automatic(&member.path.to_string_lossy())
}
