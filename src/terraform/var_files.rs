//! What the name and the content of a `.tfvars` file say about its use.

use std::path::Path;

const STAGES: [&str; 12] =
    ["dev", "development", "test", "qa", "uat", "stage", "staging", "preprod", "prod", "production", "live", "sandbox"];
const SHARED: [&str; 6] = ["common", "shared", "global", "globals", "base", "defaults"];

/// The settings by which a backend finds a state.
const STATE_PLACES: [&str; 12] = [
    "address",
    "bucket",
    "conn_str",
    "container_name",
    "dynamodb_table",
    "key",
    "organization",
    "path",
    "prefix",
    "secret_suffix",
    "storage_account_name",
    "workspace_key_prefix",
];

/// Whether the engine reads a file of this name unasked, where it lies in the root.
pub fn is_automatic(name: &str) -> bool {
    let name = name.trim_end_matches(".json");
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

/// The order in which automatic files apply.
pub fn automatic_order(path: &Path) -> (bool, &Path) {
    (!path.file_name().unwrap_or_default().to_string_lossy().starts_with("terraform.tfvars"), path)
}

pub fn is_named_for_a_stage(path: &Path) -> bool {
    has_word(path, &STAGES)
}

pub fn is_named_as_shared(path: &Path) -> bool {
    has_word(path, &SHARED) && !is_named_for_a_stage(path)
}

/// Whether a directory's whole name says that its files are shared.
pub fn holds_shared_files(directory: &Path) -> bool {
    SHARED.iter().any(|name| directory.ends_with(name) || directory.ends_with(format!("_{name}")))
}

/// `shared` and `global` are also names for the environment of shared services.
pub fn may_name_an_environment(path: &Path) -> bool {
    has_word(path, &["shared", "global"])
}

/// Whether the name says that the file is to be copied and filled in.
pub fn is_named_as_an_example(path: &Path) -> bool {
    has_word(path, &["example", "sample", "template"])
}

/// Whether a whole string is a token that a pipeline replaces before the engine runs: `#{size}#`, `__SIZE__`, `@@size@@`.
pub fn is_replaced_later(text: &str) -> bool {
    let is_between = |open: &str, close: &str| {
        text.strip_prefix(open).is_some_and(|rest| rest.len() > close.len() && rest.ends_with(close))
    };
    is_between("#{", "}#") || is_between("#{", "}") || is_between("__", "__") || is_between("@@", "@@")
}

/// Whether a file that sets these names seems meant for `init -backend-config`.
pub fn looks_like_backend_settings(path: &Path, names: &[impl AsRef<str>]) -> bool {
    let places = names.iter().filter(|name| STATE_PLACES.contains(&name.as_ref())).count();
    let says_so = |path: &Path| has_word(path, &["backend", "backends", "state", "tfstate"]);
    if path.ancestors().take(2).any(says_so) { places > 0 } else { places > 1 && names.len() <= places * 3 }
}

/// Whether a text that does not parse has the placeholders of a template engine or a shell.
pub fn looks_like_text_template(text: &str) -> bool {
    text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '/'])).any(|line| {
        let has_pair = |open: &str, close: &str| line.split_once(open).is_some_and(|(_, rest)| rest.contains(close));
        let is_substituted = line
            .split_once('=')
            .is_some_and(|(_, value)| ["$", "#{"].iter().any(|start| value.trim_start().starts_with(start)));
        has_pair("{{", "}}") || has_pair("{%", "%}") || has_pair("<%", "%>") || line.starts_with("%{") || is_substituted
    })
}

fn has_word(path: &Path, words: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split(['.', '-', '_']).any(|word| words.contains(&word))
}
