//! Imports run one way: each layer of `src` uses only those before it.

use std::fs;
use std::path::Path;

const LAYERS: &[&str] = &[
    "source",
    "syntax",
    "value",
    "terraform",
    "project",
    "eval",
    "semantic",
    "edit",
    "repair",
    "rule",
    "rule_language",
    "lints",
    "refactor",
    "driver",
    "report",
    "disk",
    "verify",
    "api",
    "server",
    "cli",
];

#[test]
fn each_layer_imports_only_earlier_ones() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    // A path from the crate's root can also be spelt with enough `super`s.
    let path = regex::Regex::new(r"\b(crate::|(?:super::)+)(\{|\w+)").unwrap();
    let mut imports = 0;
    for file in
        walkdir::WalkDir::new(&src).min_depth(2).into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        let relative = file.path().strip_prefix(&src).unwrap();
        let layer = relative.iter().next().unwrap().to_str().unwrap();
        let own =
            LAYERS.iter().position(|known| *known == layer).unwrap_or_else(|| panic!("`{layer}` is not a known layer"));
        let depth = relative.iter().count() - usize::from(relative.ends_with("mod.rs"));
        let text = fs::read_to_string(file.path()).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = &lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        for found in path
            .captures_iter(code)
            .filter(|found| &found[1] == "crate::" || found[1].matches("super").count() == depth)
        {
            assert!(LAYERS[..=own].contains(&&found[2]), "{} uses `{}`", relative.display(), &found[0]);
            imports += 1;
        }
    }
    assert!(imports > 100, "the scan found almost no imports");
}
