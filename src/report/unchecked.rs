//! What a run could not look into.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::{counted, inert, portable};
use crate::project::{Access, Project};
use crate::source::FileId;
use crate::terraform::{FileRole, local_source};

/// What tfmod could not look into, and so has found no mistakes in.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Unchecked {
    /// The `source` of each module that is called, or that Terragrunt runs, and is not on disk.
    pub modules: BTreeSet<String>,
    /// The var files that no environment takes.
    pub var_files: BTreeSet<PathBuf>,
    /// The providers that resources belong to, and that tfmod has no schema for in the version in use.
    pub providers: BTreeSet<String>,
}

impl Unchecked {
    pub(crate) fn of(project: &Project) -> Self {
        let mut unchecked = Self::default();
        for module in project.modules().iter().filter(|module| project.folder(module.id).is_selected) {
            let folder = project.folder(module.id);
            for source in module.sources().into_iter().filter(|source| !folder.callees.contains_key(source)) {
                unchecked.modules.insert(match local_source(&source) {
                    Some(local) => portable(&crate::project::without_dots(&folder.path.join(local))),
                    None => without_credentials(&source),
                });
            }
            unchecked.providers.extend(module.providers_without_schema().map(ToString::to_string));
        }
        // Those that named environments leave out.
        let used: FxHashSet<&FileId> = project.environments().iter().flat_map(|it| &it.var_files).collect();
        for document in project.documents().iter().filter(|document| !used.contains(&document.id)) {
            let file = project.file(document.id);
            if file.role == FileRole::Variables && file.access == Access::Selected {
                unchecked.var_files.insert(document.source.path.clone());
            }
        }
        unchecked
    }

    pub(crate) fn add_sources<'a>(&mut self, sources: impl IntoIterator<Item = &'a String>) {
        self.modules.extend(sources.into_iter().map(|source| without_credentials(source)));
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.modules.extend(other.modules);
        self.var_files.extend(other.var_files);
        self.providers.extend(other.providers);
    }

    pub(super) fn to_json(&self) -> Value {
        let var_files: Vec<String> = self.var_files.iter().map(|path| portable(path)).collect();
        json!({ "modules": self.modules, "var_files": var_files, "providers": self.providers })
    }

    /// One line that counts them, and says how to bring them in.
    pub(super) fn summary(&self) -> Option<String> {
        let parts = [
            (self.modules.len(), "module", "not on disk (run `init`, or map the `source` in .tfmod.hcl)"),
            (self.var_files.len(), "var file", "in no environment (add an `environment` to .tfmod.hcl)"),
            (self.providers.len(), "provider", "with no schema (run `tfmod schemas add`)"),
        ];
        let parts: Vec<String> = parts
            .iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, noun, rest)| format!("{} {rest}", counted(*count, noun)))
            .collect();
        if parts.is_empty() {
            None
        } else {
            Some(format!("Not checked: {}. `--verbose` lists them.\n", parts.join(", ")))
        }
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = String> {
        let modules = self.modules.iter().map(|source| format!("unread module {}", inert::line(source)));
        let var_files = self.var_files.iter().map(|path| format!("unattached var file {}", inert::path(path)));
        modules
            .chain(var_files)
            .chain(self.providers.iter().map(|source| format!("no schema for {}", inert::line(source))))
    }
}

/// A source may hold a token before its host, or a key among its parameters.
fn without_credentials(source: &str) -> String {
    let (address, parameters) = source.split_once('?').unwrap_or((source, ""));
    let mut shown = match address.split_once("://") {
        Some((scheme, rest))
            if let Some((user, host)) = rest.split_once('@').filter(|(user, _)| !user.contains('/')) =>
        {
            if user == "git" { address.to_owned() } else { format!("{scheme}://{host}") }
        }
        _ => address.to_owned(),
    };
    if let Some(version) = parameters.split('&').find(|it| it.starts_with("ref=") || it.starts_with("version=")) {
        shown += &format!("?{version}");
    }
    shown
}
