//! Which files and folders make up a project. Edits change texts, never the layout.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::source::FileId;
use crate::syntax::{JsonProperty, JsonSchema, Name};

/// A module's position in its project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModuleId(pub u32);

impl ModuleId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Layout {
    /// By [`FileId`].
    pub files: Vec<FileInfo>,
    /// By [`ModuleId`].
    pub folders: Vec<Folder>,
    pub data: Arc<dyn DataFiles>,
}

#[derive(Clone, Debug)]
pub struct FileInfo {
    /// Where the bytes are, with links resolved.
    pub real_path: PathBuf,
    pub role: FileRole,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    Configuration,
    Variables,
    Test,
}

/// What tfmod may do with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The user asked about it.
    Selected,
    /// Findings are reported, as a selected module uses it, but it lies elsewhere and is never written.
    Linked,
    /// Read only for context: outside the given paths, excluded, or installed under `.terraform`.
    Context,
}

/// A directory that holds a module.
#[derive(Clone, Debug, Default)]
pub struct Folder {
    /// As shown to the user.
    pub path: PathBuf,
    pub real_path: PathBuf,
    /// Whether it lies within the given paths, and so may be a root.
    pub is_selected: bool,
    /// In the order of their names.
    pub configuration: Vec<Member>,
    /// `.tf` files that a `.tofu` file of the same name hides from OpenTofu.
    pub shadowed: Vec<FileId>,
    /// Whether some of its configuration is out of sight: a file could not be read, or it is only linked to from elsewhere.
    pub has_unreadable: bool,
    pub tests: Vec<FileId>,
    /// The var files in or below the folder, outside other modules.
    pub var_files: Vec<Member>,
    /// Stacks of var files that the user named. They replace the guessed ones.
    pub named_environments: Vec<(String, Vec<FileId>)>,
    /// The module that each call's `source` leads to, where it is on disk.
    pub callees: FxHashMap<Name, ModuleId>,
}

/// A file as a folder sees it. Through a link, several folders can have the same file.
#[derive(Clone, Debug)]
pub struct Member {
    pub file: FileId,
    /// Relative to the folder.
    pub path: PathBuf,
}

/// Other files that a configuration reads, with `file()` and the like.
pub trait DataFiles: Send + Sync {
    fn read(&self, path: &Path) -> FileContent;
}

/// What a path holds.
#[derive(Clone)]
pub enum FileContent {
    Text(String),
    Absent,
    /// Outside the tree being checked, too large, or not text.
    Unknown,
}

impl FileRole {
    /// The role that a file's name gives it, if any.
    pub fn of(name: &str) -> Option<Self> {
        let stem = name.strip_suffix(".json").unwrap_or(name);
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
        if ends_with(&[".tfvars"]) {
            Some(Self::Variables)
        } else if name.starts_with('.') {
            // The engines skip hidden files, which editors use for locks and backups.
            None
        } else if ends_with(&[".tf", ".tofu"]) {
            Some(Self::Configuration)
        } else {
            ends_with(&[".tftest.hcl", ".tofutest.hcl", ".tfmock.hcl"]).then_some(Self::Test)
        }
    }
}

impl JsonSchema for FileRole {
    fn property(&self, parent: &str, name: &str) -> JsonProperty {
        match (self, parent, name) {
            (Self::Variables, ..) => JsonProperty::Literal,
            (_, "", "resource" | "data" | "ephemeral") | (_, "check", "data") => JsonProperty::Block { labels: 2 },
            (_, "", "variable" | "output" | "module" | "provider" | "check") => JsonProperty::Block { labels: 1 },
            (_, "", _) => JsonProperty::Block { labels: 0 },
            (_, "locals", _) => JsonProperty::Template,
            (_, "module", "depends_on" | "providers") => JsonProperty::Code,
            (_, "module", _) => JsonProperty::Template,
            (_, _, "dynamic") | (_, "resource", "provisioner") => JsonProperty::Block { labels: 1 },
            (_, "variable", "validation")
            | (_, "dynamic", "content")
            | (_, "terraform", "required_providers")
            | (_, "check", "assert")
            | (_, "lifecycle" | "output", "precondition" | "postcondition")
            | (_, "resource" | "data" | "ephemeral" | "removed", "lifecycle" | "connection") => {
                JsonProperty::Block { labels: 0 }
            }
            (_, "variable", "type")
            | (_, "dynamic", "iterator")
            | (_, "lifecycle", "ignore_changes" | "replace_triggered_by")
            | (_, "moved" | "removed" | "import", "from" | "to")
            | (_, "resource" | "data" | "ephemeral" | "output", "depends_on" | "provider") => JsonProperty::Code,
            (_, "variable" | "terraform" | "required_providers", _) | (_, "output", "description") => {
                JsonProperty::Literal
            }
            _ => JsonProperty::Template,
        }
    }
}
