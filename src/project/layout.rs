//! Which files and folders make up a project.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Assignment, HiddenUnit, NamedEnvironment, TerragruntUnit};
use crate::source::{Error, FileId};
use crate::syntax::Name;
use crate::terraform::schema::Schemas;
use crate::terraform::{FileRole, LockFile, ProviderSource, Version};

/// A module's position in its project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModuleId(pub u32);

impl ModuleId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone)]
pub struct Layout {
    /// By [`FileId`].
    pub files: Vec<FileInfo>,
    /// By [`ModuleId`].
    pub folders: Vec<Folder>,
    pub units: Vec<TerragruntUnit>,
    /// What `--var` sets, in every environment.
    pub assignments: Vec<Assignment>,
    pub tree: Arc<dyn FileTree>,
    pub schemas: Schemas,
    pub assumption: Option<Assumption>,
}

/// The release that one provider is taken to have, whatever the constraints and lock files say.
#[derive(Clone)]
pub struct Assumption {
    pub source: ProviderSource,
    /// With `None`, it has no schema.
    pub release: Option<Version>,
}

#[derive(Clone, Debug)]
pub struct FileInfo {
    /// Where the bytes are, with links resolved.
    pub real_path: PathBuf,
    pub role: FileRole,
    pub access: Access,
    /// A removed file keeps its id, and has no text and no module.
    pub is_removed: bool,
    /// A link or a setting leads to it from within the tree. That can be any file at all, so its text is never shown.
    pub is_foreign: bool,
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
    /// The template files that it names by a plain path, with those paths' dots worked out.
    pub templates: Vec<(PathBuf, FileId)>,
    /// The var files in or below the folder, outside other modules, and those that it has adopted.
    pub var_files: Vec<Member>,
    /// The var files that lie elsewhere, or below another module, and were found to be this one's.
    pub adopted: Vec<FileId>,
    /// Files that set one of its variables, and may be meant for it, though no environment takes them.
    pub stray_var_files: Vec<FileId>,
    /// They replace the guessed ones.
    pub named_environments: Vec<NamedEnvironment<FileId>>,
    /// A Terragrunt unit that may run it, and whose `source` cannot be followed.
    pub hidden_unit: Option<HiddenUnit>,
    /// The positions of the Terragrunt units that run it.
    pub units: Vec<usize>,
    /// The module that each call's `source` leads to, where it is on disk.
    pub callees: FxHashMap<Name, ModuleId>,
    /// One that cannot be read pins nothing.
    pub lock_file: Option<Result<LockFile, Error>>,
}

/// A file as a folder sees it. Through a link, several folders can have the same file.
#[derive(Clone, Debug)]
pub struct Member {
    pub file: FileId,
    /// Relative to the folder.
    pub path: PathBuf,
}

/// What lies around the project's own files.
pub trait FileTree: Send + Sync {
    /// For `file()` and the like.
    fn read(&self, path: &Path) -> FileContent;
    /// The path with its links resolved, if it exists.
    fn real_path(&self, path: &Path) -> Option<PathBuf>;
    /// The name and the text of each configuration file in a directory.
    fn configuration_in(&self, directory: &Path) -> Vec<(String, String)>;

    /// Whether a directory is the top of a repository.
    fn is_repository(&self, _directory: &Path) -> bool {
        false
    }

    /// Whether a path lies within the tree, and nothing is there or is fetched to be there.
    fn is_surely_absent(&self, _path: &Path) -> bool {
        false
    }

    /// Whether some tool seems to write configuration files into a directory before the engine runs.
    fn generates_into(&self, _directory: &Path) -> bool {
        false
    }
}

/// What a path holds.
#[derive(Clone)]
pub enum FileContent {
    Text(Name),
    /// Text in another encoding.
    NotUtf8,
    Absent,
    /// Outside the tree being checked, too large, or binary, as a file that git encrypts is until it is unlocked.
    Unknown,
}

impl Layout {
    pub fn module_in(&self, real_path: &Path) -> Option<ModuleId> {
        self.folders.iter().position(|folder| folder.real_path == real_path).map(|index| ModuleId(index as u32))
    }
}

impl Folder {
    /// Those in or below the folder, and those that the user named.
    pub fn all_var_files(&self) -> impl Iterator<Item = FileId> {
        let named = self.named_environments.iter().flat_map(|named| named.var_files.iter().copied());
        self.var_files.iter().map(|member| member.file).chain(named)
    }

    /// Whether no configuration is left in it.
    pub fn is_empty(&self) -> bool {
        self.configuration.is_empty() && !self.has_unreadable
    }

    pub(super) fn add(&mut self, member: Member, role: FileRole) {
        let members = match role {
            FileRole::Configuration => &mut self.configuration,
            FileRole::Variables => &mut self.var_files,
            FileRole::Test => return self.tests.push(member.file),
            // Only a survey of the disk can tell which module a unit runs.
            FileRole::Terragrunt => return,
            FileRole::Template => return self.templates.push((self.real_path.join(member.path), member.file)),
        };
        members.insert(members.partition_point(|other| other.path < member.path), member);
    }

    /// Tells whether the file was part of its configuration.
    pub(super) fn remove(&mut self, file: FileId) -> bool {
        self.var_files.retain(|member| member.file != file);
        let named = self.named_environments.iter_mut().map(|named| &mut named.var_files);
        named.chain([&mut self.shadowed, &mut self.tests]).for_each(|files| files.retain(|other| *other != file));
        self.configuration.extract_if(.., |member| member.file == file).count() > 0
    }
}

/// A path with each `.` and `..` worked out, by its spelling alone.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

/// The path that leads from a directory to another path. Both are absolute. Empty where they are the same.
pub fn path_between(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect()
}
