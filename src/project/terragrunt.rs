//! Terragrunt units: directories whose `terragrunt.hcl` runs a module with inputs of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Assignment, Member, ModuleId};
use crate::source::FileId;
use crate::syntax::Name;
use crate::terraform::{Symbol, var_files};

#[derive(Clone)]
pub struct TerragruntUnit {
    /// Its directory, as shown to the user.
    pub path: PathBuf,
    /// `None` where the module is remote, or the `source` cannot be worked out.
    pub module: Option<ModuleId>,
    /// Its own file, then those that it includes or reads, each with the path by which it does.
    pub files: Vec<(PathBuf, FileId)>,
    /// The automatic var files in its directory, which replace their namesakes in the module's.
    pub automatic: Vec<Member>,
    /// Those of its `extra_arguments`.
    pub var_files: Vec<FileId>,
    /// By label: the module of the unit that a `dependency` block names.
    pub dependencies: Vec<(Name, ModuleId)>,
    pub facts: Arc<UnitFacts>,
}

/// What the first evaluation of a unit found out. No fix changes it.
#[derive(Debug, Default)]
pub struct UnitFacts {
    /// Its `terragrunt.hcl`, in a directory with links resolved.
    pub file: PathBuf,
    pub repository: Option<PathBuf>,
    pub includes: Vec<Include>,
    pub reads: Vec<Read>,
    /// Those of the paths that it looked for which exist.
    pub found: Vec<PathBuf>,
    /// Those of its `extra_arguments`, which Terragrunt passes ahead of the var files.
    pub assignments: Vec<Assignment>,
    pub has_unseen_var_files: bool,
    pub added_files: Vec<AddedFile>,
    /// The directory that Terragrunt copies: the part of the `source` before `//`.
    pub package: PathBuf,
}

/// A file that a unit generates, or has beside it, and that so becomes part of its module.
#[derive(Debug, Default)]
pub struct AddedFile {
    /// Empty where it cannot be told.
    pub name: String,
    /// Without its interpolations. `None` where it cannot be told.
    pub text: Option<String>,
}

#[derive(Clone, Debug)]
pub struct HiddenUnit {
    /// As shown to the user.
    pub file: PathBuf,
    /// Whether it fetches a release of the module, which no change here affects until it is upgraded.
    pub is_pinned: bool,
}

impl AddedFile {
    /// Whether it gives variables their values, or replaces what the module says.
    pub fn overrides(&self) -> bool {
        self.name.contains(".tfvars") || self.name.contains("override.t")
    }

    fn has_word(&self, word: &str) -> bool {
        let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '-');
        self.text.iter().any(|text| text.split(word).skip(1).any(|rest| !goes_on(rest)))
    }
}

#[derive(Clone, Debug)]
pub struct Include {
    /// Empty where the block has none.
    pub label: Name,
    pub path: PathBuf,
    pub merge: Merge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Merge {
    Not,
    Shallow,
    Deep,
}

/// A call of `read_terragrunt_config`.
#[derive(Debug)]
pub struct Read {
    pub file: PathBuf,
    /// The local or the argument that the call stands in.
    pub holder: Name,
    pub target: PathBuf,
}

impl UnitFacts {
    pub fn directory(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// Whether a file that it adds may declare something.
    pub fn adds_declarations(&self) -> bool {
        const DECLARING: [&str; 6] = ["variable", "locals", "data", "resource", "module", "output"];
        let declares = |line: &str| line.split_whitespace().next().is_some_and(|word| DECLARING.contains(&word));
        self.added_files.iter().any(|file| file.text.as_ref().is_none_or(|text| text.lines().any(declares)))
    }

    /// Whether a file that it adds refers to a declaration of the module, or may override or set it.
    pub fn adds_reference_to(&self, symbol: &Symbol) -> bool {
        let address = symbol.to_string();
        self.added_files.iter().any(|file| file.has_word(&address)) || self.may_override(symbol)
    }

    /// Whether a file that it adds may override or set a declaration of the module.
    pub fn may_override(&self, symbol: &Symbol) -> bool {
        self.added_files.iter().any(|file| file.overrides() && (file.text.is_none() || file.has_word(symbol.name())))
    }
}

impl TerragruntUnit {
    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        self.files.iter().find(|(own, _)| own == path).map(|(_, file)| *file)
    }

    /// The files whose blocks are the unit's own: those that it merges in, and last its `terragrunt.hcl`.
    pub fn merged_files(&self) -> impl Iterator<Item = (&Path, FileId)> {
        let included = self.facts.includes.iter().filter(|include| include.merge != Merge::Not);
        let paths = included.map(|include| include.path.as_path()).chain([self.facts.file.as_path()]);
        paths.filter_map(|path| Some((path, self.file_at(path)?)))
    }

    pub fn all_var_files(&self) -> impl Iterator<Item = FileId> {
        self.automatic.iter().map(|member| member.file).chain(self.var_files.iter().copied())
    }

    /// Its var files in the order in which they apply, given the module's own automatic ones.
    pub(super) fn stack<'a>(&'a self, of_module: impl Iterator<Item = &'a Member>) -> Vec<FileId> {
        let mut automatic: Vec<&Member> = self.automatic.iter().chain(of_module).collect();
        automatic.sort_by_key(|member| var_files::automatic_order(&member.path));
        automatic.dedup_by_key(|member| &member.path);
        automatic.iter().map(|member| member.file).chain(self.var_files.iter().copied()).collect()
    }
}
