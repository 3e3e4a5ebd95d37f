//! Lists the calls that a change adds or moves among a root's installed modules, as `init` would.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Map, Value, json};

use super::scratch::{DATA_DIRECTORY, Scratch};
use crate::driver::result::{Change, ChangeKind};
use crate::project::{ModuleId, Project};
use crate::terraform::local_source;

/// The engine stops well before this, so only a module that calls itself gets here.
const MAX_DEPTH: usize = 32;

/// `project` is as the changes leave it.
pub fn install_calls(scratch: &Scratch, project: &Project, root: ModuleId) -> io::Result<()> {
    let real_path = project.folder(root).real_path.join(DATA_DIRECTORY).join("modules/modules.json");
    let (kind, old) = match fs::read(scratch.path_of(&real_path)) {
        Ok(text) => (
            ChangeKind::Edited,
            serde_json::from_slice::<Map<String, Value>>(&text)?.remove("Modules").unwrap_or_default(),
        ),
        Err(_) => (ChangeKind::Created, json!([])),
    };
    let mut manifest = Manifest { project, records: old.as_array().cloned().unwrap_or_default() };
    manifest.add_calls_of(root, "", Path::new(""), MAX_DEPTH);
    if old.as_array() == Some(&manifest.records) {
        return Ok(());
    }
    let new = json!({ "Modules": manifest.records }).to_string();
    scratch.make(&Change { path: real_path.clone(), real_path, kind, old: String::new(), new })
}

struct Manifest<'a> {
    project: &'a Project,
    records: Vec<Value>,
}

impl Manifest<'_> {
    /// `prefix` starts the keys of the module's calls, and `directory` leads to it from the root.
    fn add_calls_of(&mut self, module: ModuleId, prefix: &str, directory: &Path, depth: usize) {
        let project = self.project;
        for call in project.module(module).calls() {
            let (Some(name), Some(source), 1..) = (call.label(0), call.source(), depth) else { continue };
            let key = format!("{prefix}{name}");
            let Some(path) = local_source(source) else {
                self.adopt(&key, name);
                continue;
            };
            let directory: PathBuf = crate::project::without_dots(&directory.join(path));
            let record = json!({ "Key": key, "Source": source, "Dir": directory.to_string_lossy() });
            match self.records.iter_mut().find(|known| known["Key"] == key) {
                Some(known) if known["Dir"] == record["Dir"] => {}
                Some(known) => *known = record,
                None => self.records.push(record),
            }
            if let Some(callee) = project.callee(module, call) {
                self.add_calls_of(callee.id, &format!("{key}."), &directory, depth - 1);
            }
        }
    }

    /// A remote module whose call has moved is installed under the key that is nearest to its new one.
    fn adopt(&mut self, key: &str, name: &str) {
        let key_of = |record: &Value| record["Key"].as_str().unwrap_or_default().to_owned();
        let keys = self.records.iter().map(key_of).filter(|known| known.rsplit('.').next() == Some(name));
        let nearest = keys.min_by_key(|known| strsim::levenshtein(known, key));
        let Some(old) = nearest.filter(|old| old != key) else { return };
        for mut record in self.records.clone() {
            if let Some(rest) =
                key_of(&record).strip_prefix(&old).filter(|rest| rest.is_empty() || rest.starts_with('.'))
            {
                record["Key"] = format!("{key}{rest}").into();
                self.records.push(record);
            }
        }
    }
}
