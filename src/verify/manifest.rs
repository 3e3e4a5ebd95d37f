//! Lists the calls that a change renames, adds or moves among a root's installed modules, as `init` would.

use std::path::Path;
use std::{fs, io};

use serde_json::{Map, Value, json};

use super::scratch::{DATA_DIRECTORY, Scratch};
use crate::project::{Module, ModuleId, Project, without_dots};
use crate::syntax::Name;
use crate::terraform::{Symbol, local_source};

/// The engine stops well before this, so only a module that calls itself gets here.
const MAX_DEPTH: usize = 32;

/// A `module` block's name, before and after the changes.
pub struct RenamedCall {
    old: Name,
    new: Name,
}

/// `project` is as the changes leave it.
pub fn update(scratch: &Scratch, project: &Project, root: ModuleId, renamed: &[RenamedCall]) -> io::Result<()> {
    let path = project.folder(root).real_path.join(DATA_DIRECTORY).join("modules/modules.json");
    let text = fs::read(scratch.path_of(&path)).ok();
    let document: Map<String, Value> = text.as_deref().map(serde_json::from_slice).transpose()?.unwrap_or_default();
    let installed = document.get("Modules").and_then(Value::as_array).cloned().unwrap_or_default();
    let mut manifest = Manifest { project, records: installed.clone() };
    for call in renamed {
        manifest.alias(call);
    }
    manifest.add_calls_of(root, "", Path::new(""), MAX_DEPTH);
    if manifest.records == installed {
        return Ok(());
    }
    let new = json!({ "Modules": manifest.records }).to_string();
    if text.is_some() { scratch.overwrite(&path, &new) } else { scratch.create(&path, &new) }
}

pub fn renamed_calls(old: &Project, new: &Project) -> Vec<RenamedCall> {
    let only_in = |one: &Module, other: &Module| -> Vec<Name> {
        let calls = one.declarations.keys().filter(|symbol| matches!(symbol, Symbol::Call(_)));
        calls.filter(|call| !other.declarations.contains_key(*call)).map(|call| call.name().into()).collect()
    };
    let mut renamed = Vec::new();
    for (before, after) in old.modules().iter().zip(new.modules()) {
        let names = only_in(before, after).into_iter().zip(only_in(after, before));
        renamed.extend(names.map(|(old, new)| RenamedCall { old, new }));
    }
    renamed
}

struct Manifest<'a> {
    project: &'a Project,
    records: Vec<Value>,
}

impl Manifest<'_> {
    /// Lists each module that is installed under the call's old name under its new one too.
    fn alias(&mut self, RenamedCall { old, new }: &RenamedCall) {
        for record in self.records.clone() {
            let calls: Vec<&str> = key_of(&record).split('.').collect();
            for at in (0..calls.len()).filter(|at| calls[*at] == old.as_str()) {
                let key = [&calls[..at], &[new.as_str()], &calls[at + 1..]].concat().join(".");
                if self.records.iter().all(|other| other["Key"] != key) {
                    self.add_copy(&record, key);
                }
            }
        }
    }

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
            let directory = without_dots(&directory.join(path));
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
        let keys = self.records.iter().map(key_of).filter(|known| known.rsplit('.').next() == Some(name));
        let nearest = keys.min_by_key(|known| strsim::levenshtein(known, key));
        let Some(old) = nearest.filter(|old| *old != key).map(str::to_owned) else { return };
        for record in self.records.clone() {
            let Some(rest) = key_of(&record).strip_prefix(&old) else { continue };
            if rest.is_empty() || rest.starts_with('.') {
                self.add_copy(&record, format!("{key}{rest}"));
            }
        }
    }

    fn add_copy(&mut self, record: &Value, key: String) {
        let Some(mut copy) = record.as_object().cloned() else { return };
        copy.insert("Key".to_owned(), key.into());
        self.records.push(copy.into());
    }
}

/// The names of the calls that lead to a module from the root, joined by dots.
fn key_of(record: &Value) -> &str {
    record["Key"].as_str().unwrap_or_default()
}
