//! A state, as far as it tells which instance has which arguments. No message may quote from it.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::edit::CallInstance;
use crate::eval::InstanceKey;
use crate::syntax::{Expr, ExprKind, parse_expr};
use crate::terraform::{Mode, Symbol};

/// The one format of a state file since Terraform 0.12.
const FORMAT: u64 = 4;

pub struct State {
    /// As shown to the user.
    pub path: PathBuf,
    /// The root module's directory, with links resolved.
    pub root: PathBuf,
    pub instances: Vec<Recorded>,
}

/// One instance of a managed resource.
pub struct Recorded {
    pub calls: Vec<CallInstance>,
    pub symbol: Symbol,
    pub key: InstanceKey,
    /// Without those that are sensitive.
    attributes: serde_json::Map<String, Json>,
}

impl State {
    /// Reads a state file, or what `show -json` prints of a state or a plan.
    pub fn parse(path: &Path, root: PathBuf, bytes: &[u8]) -> Result<Self, String> {
        if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
            return Err("the file is UTF-16, as Windows PowerShell saves it; save it as UTF-8".into());
        }
        let json: Json = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
            .map_err(|error| format!("the file is not JSON, from line {} on", error.line()))?;
        if json.get("encrypted_data").is_some() {
            return Err("the state is encrypted; give what `tofu show -json` prints of it".into());
        }
        let mut instances = Vec::new();
        let read = if json["version"] == FORMAT {
            read_state_file(&json, &mut instances)
        } else if json.get("format_version").is_some() {
            read_shown(&json.get("prior_state").unwrap_or(&json)["values"]["root_module"], &mut instances)
        } else {
            return Err("the file is neither a state of version 4 nor the output of `show -json`".into());
        };
        read.ok_or("a resource in the state has no valid address")?;
        Ok(Self { path: path.to_owned(), root, instances })
    }
}

impl Recorded {
    /// `None` for an address that is not valid.
    fn new(
        module: &Json,
        resource: &Json,
        index: &Json,
        values: &Json,
        is_sensitive: impl Fn(&str) -> bool,
    ) -> Option<Self> {
        let (kind, name) = (resource["type"].as_str()?.into(), resource["name"].as_str()?.into());
        let key = match index {
            Json::Null => InstanceKey::Single,
            Json::String(key) => InstanceKey::Key(key.into()),
            other => InstanceKey::Index(other.as_u64()?.try_into().ok()?),
        };
        let mut calls = Vec::new();
        if let Some(address) = module.as_str() {
            add_calls(&parse_expr(address).ok()?, &mut calls)?;
        }
        let mut attributes = values.as_object().cloned().unwrap_or_default();
        attributes.retain(|name, _| !is_sensitive(name));
        Some(Self { calls, symbol: Symbol::Resource { mode: Mode::Managed, kind, name }, key, attributes })
    }

    /// An argument's value, if that is a string or a number.
    pub fn text(&self, argument: &str) -> Option<String> {
        let stored = self.attributes.get(argument)?;
        // A state file keeps an argument that may have any type together with its type.
        match stored.get("value").filter(|_| stored.get("type").is_some()).unwrap_or(stored) {
            Json::String(text) => Some(text.clone()),
            Json::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// An object that is being replaced stands beside its successor, under the same key.
fn is_current(resource: &Json, instance: &Json) -> bool {
    resource["mode"] == "managed" && instance["deposed"].is_null() && instance["deposed_key"].is_null()
}

fn read_state_file(state: &Json, found: &mut Vec<Recorded>) -> Option<()> {
    for resource in list(&state["resources"]) {
        for instance in list(&resource["instances"]).iter().filter(|instance| is_current(resource, instance)) {
            let is_sensitive =
                |name: &str| list(&instance["sensitive_attributes"]).iter().any(|path| path[0]["value"] == name);
            found.push(Recorded::new(
                &resource["module"],
                resource,
                &instance["index_key"],
                &instance["attributes"],
                is_sensitive,
            )?);
        }
    }
    Some(())
}

fn read_shown(module: &Json, found: &mut Vec<Recorded>) -> Option<()> {
    for resource in list(&module["resources"]).iter().filter(|resource| is_current(resource, resource)) {
        let is_sensitive = |name: &str| resource["sensitive_values"][name] == true;
        found.push(Recorded::new(&module["address"], resource, &resource["index"], &resource["values"], is_sensitive)?);
    }
    list(&module["child_modules"]).iter().try_for_each(|child| read_shown(child, found))
}

/// The steps of `module.a["x"].module.b`.
fn add_calls(address: &Expr, calls: &mut Vec<CallInstance>) -> Option<()> {
    let (call, key) = match &address.kind {
        ExprKind::Index(call, key) => match key.as_str() {
            Some(text) => (&**call, InstanceKey::Key(text.into())),
            None => (&**call, InstanceKey::Index(key.as_number()? as usize)),
        },
        _ => (address, InstanceKey::Single),
    };
    let ExprKind::Attr(word, name, _) = &call.kind else { return None };
    if let Some(outer) = word.base() {
        add_calls(outer, calls)?;
    }
    calls.push(CallInstance { name: name.into(), key });
    Some(())
}
