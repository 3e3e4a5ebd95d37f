//! What users wrote for version 1 of each format keeps its meaning. The samples in `format-v1` are frozen.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::support::Tree;

fn sample(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-v1").join(path)
}

fn copy_of(folder: &str) -> Tree {
    let (tree, folder) = (Tree::new(&[]), sample(folder));
    for entry in WalkDir::new(&folder) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            tree.write(path.strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        }
    }
    tree
}

/// Each finding as `path:line rule`.
fn findings(report: &Value) -> Vec<String> {
    let describe =
        |one: &Value| format!("{}:{} {}", one["path"].as_str().unwrap(), one["line"], one["rule"].as_str().unwrap());
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

/// Each place in a document with each type that it has, such as `.findings[].line: number`.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let (kind, mut found) = match value {
        Value::Null => ("null", BTreeSet::new()),
        Value::Bool(_) => ("bool", BTreeSet::new()),
        Value::Number(_) => ("number", BTreeSet::new()),
        Value::String(_) => ("string", BTreeSet::new()),
        Value::Array(items) => ("array", items.iter().flat_map(|item| fields(item, &format!("{path}[]"))).collect()),
        Value::Object(members) => {
            ("object", members.iter().flat_map(|(key, member)| fields(member, &format!("{path}.{key}"))).collect())
        }
    };
    found.insert(format!("{path}: {kind}"));
    found
}

#[test]
fn every_configuration_key_takes_effect() {
    let report = copy_of("configuration").run(&["check", "--format", "json"]).exits(1).json();
    assert_eq!(
        findings(&report),
        [
            "main.tf:1 slash-comment",
            "main.tf:4 index-out-of-range",
            "main.tf:5 no-upper",
            "main.tf:6 no-lower",
            "stacks/app/main.tf:3 index-out-of-range",
        ]
    );
    assert_eq!(report["findings"][1]["environments"][0], "top");
    assert_eq!(report["findings"][4]["environments"][0], "prod");
}

#[test]
fn rule_files_load_and_pass_their_own_tests() {
    copy_of("rules").run(&["test", "."]).exits(0).says("23 passed, 0 failed");
}

#[test]
fn suppression_comments_cover_what_they_did() {
    let report = copy_of("suppression").json(&["check"]);
    assert_eq!(findings(&report), ["main.tf:21 legacy-index", "main.tf:22 unused-suppression"]);
}

#[test]
fn json_keeps_every_field_and_its_type() {
    let commands: [(&str, &[&str]); 4] =
        [("check", &["check"]), ("fix", &["fix"]), ("eval", &["eval", "var.zones[1]", "app"]), ("rules", &["rules"])];
    for (name, args) in commands {
        let frozen: Value = serde_json::from_slice(&fs::read(sample(&format!("json/{name}.json"))).unwrap()).unwrap();
        let current = copy_of("json/project").json(args);
        assert_eq!(current["version"], frozen["version"], "{name}");
        let (then, now) = (fields(&frozen, ""), fields(&current, ""));
        let lost: Vec<&String> = then.difference(&now).collect();
        assert!(lost.is_empty(), "`{name}` no longer prints {lost:#?}");
    }
}
