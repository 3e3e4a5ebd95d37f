//! The remote modules that `terraform init` has put under a root's `.terraform`.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::view::View;
use crate::syntax::Block;
use crate::terraform::Constraint;

/// One root's `modules.json`.
pub struct Manifest {
    /// By the names of the calls that lead there, joined with dots.
    records: FxHashMap<String, Record>,
}

struct Record {
    source: String,
    version: Option<String>,
    directory: PathBuf,
}

impl Manifest {
    pub fn read(root: &Path, view: &View) -> Option<Self> {
        let bytes = view.read(&root.join(".terraform/modules/modules.json")).ok()?;
        let json: Value = serde_json::from_slice(&bytes).ok()?;
        let record = |module: &Value| {
            let text = |key: &str| module.get(key)?.as_str().map(str::to_owned);
            Some((
                text("Key")?,
                Record { source: text("Source")?, version: text("Version"), directory: root.join(text("Dir")?) },
            ))
        };
        Some(Self { records: json.get("Modules")?.as_array()?.iter().filter_map(record).collect() })
    }

    pub fn has(&self, key: &str) -> bool {
        self.records.contains_key(key)
    }

    /// Where a call's module is, unless its `source` or `version` has changed since it was installed.
    pub fn directory(&self, key: &str, call: &Block) -> Option<PathBuf> {
        let record = self.records.get(key)?;
        let is_same_version = match call.body.value("version") {
            Some(wanted) => satisfies(record.version.as_deref()?, wanted.as_str()?)?,
            None => true,
        };
        let is_current = is_same_version && is_same_source(&record.source, call.body.value("source")?.as_str()?);
        if is_current { fs::canonicalize(&record.directory).ok() } else { None }
    }
}

fn satisfies(installed: &str, constraint: &str) -> Option<bool> {
    let version = Constraint::parse(installed)?.oldest()?;
    let is_ruled_out =
        constraint.split(',').any(|term| term.trim().strip_prefix("!=").map(str::trim) == Some(installed));
    Some(!is_ruled_out && Constraint::parse(constraint)?.allows(version))
}

/// The manifest spells out what a `source` may leave implied: the registry's host, or the protocol of a git address.
fn is_same_source(recorded: &str, written: &str) -> bool {
    let plain = |source: &str| {
        source
            .trim_start_matches("git::")
            .trim_start_matches("https://")
            .trim_start_matches("ssh://")
            .replace(".git", "")
            .replace(':', "/")
    };
    plain(recorded) == plain(written) || recorded.split_once('/').is_some_and(|(_, rest)| rest == written)
}
