//! Only new findings.

use serde_json::Value;

use crate::support::{BROKEN, FIXED, Ran, TFMOD, Tree, renamed};

const FILE: &str = "baseline.json";

fn recorded(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files);
    tree.run(&["check", "--write-baseline", FILE]).exits(0).says("Recorded ");
    tree
}

fn news(tree: &Tree) -> Vec<String> {
    tree.places(&["--baseline", FILE])
}

fn entries(tree: &Tree, key: &str) -> Vec<Value> {
    let file: Value = serde_json::from_str(&tree.read(FILE)).unwrap();
    file["baseline"].as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn a_recorded_finding_stays_hidden_when_it_moves_and_a_new_one_shows() {
    let tree = recorded(&[("app/main.tf", BROKEN)]);
    tree.run(&["check", "--baseline", FILE]).exits(0).says("No new findings").says("1 older finding in the baseline");
    tree.run(&["check"]).exits(1);

    let relaid = BROKEN.replace("[\"a\", \"b\"]", "[\n\t\"a\", # first\n\t\"b\",\n]").replace('\n', "\r\n");
    tree.write("app/main.tf", "");
    tree.write("app/zones.tf", format!("\u{feff}{}\n{relaid}", renamed(BROKEN, "above")));
    tree.write("copy/main.tf", BROKEN);
    assert_eq!(news(&tree), ["app/zones.tf:2", "copy/main.tf:2"]);
}

#[test]
fn the_same_mistake_again_in_one_argument_shows() {
    let tree = recorded(&[("main.tf", "locals {\n  a = [[1].0]\n  b = { old = [1].0 }\n}\n")]);
    tree.write("main.tf", "locals {\n  a = [[1].0, [1].0]\n  b = {\n    new = [1].0\n    old = [1].0\n  }\n}\n");
    assert_eq!(news(&tree), ["main.tf:2", "main.tf:4"]);
    tree.run(&["check", "--baseline", FILE]).says("the new one may be an earlier of them");
}

/// Files that users have committed must go on matching, so this text never changes within version 1.
#[test]
fn the_format_and_the_fingerprints_are_frozen() {
    let tree = recorded(&[
        ("app/main.tf", BROKEN),
        ("main.tf", "variable \"ports\" {\n  type = map(number)\n}\n\nlocals {\n  a = { b = [1].0 }\n}\n"),
        ("prod.tfvars", "ports = { web = \"hunter2\" }\n"),
    ]);
    assert_eq!(tree.read(FILE), include_str!("format-v1/baseline.json"));
}

#[test]
fn no_value_of_a_var_file_and_no_secret_goes_into_it() {
    let with = |value: &str| {
        let variables = format!(
            "variable \"port\" {{\n  type = number\n}}\n\n\
             variable \"pin\" {{\n  type      = number\n  sensitive = true\n  default   = \"{value}\"\n}}\n"
        );
        let tree = recorded(&[("main.tf", &variables), ("prod.tfvars", &format!("port = \"{value}\"\n"))]);
        assert_eq!(entries(&tree, "in"), ["var.pin", "var.port"]);
        tree.read(FILE)
    };
    assert_eq!(with("hunter2"), with("swordfish"));
}

#[test]
fn sarif_carries_the_same_fingerprints() {
    let tree = recorded(&[("a/main.tf", BROKEN), ("b/main.tf", &renamed(BROKEN, "other"))]);
    let log = tree.run(&["check", "--format", "sarif"]).json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let prints: Vec<Value> = results.iter().map(|result| result["partialFingerprints"]["tfmod/v1"].clone()).collect();
    assert!(prints.len() == 2 && prints[0] != prints[1]);
    assert_eq!(prints, entries(&tree, "fingerprint"));
}

#[test]
fn the_configuration_names_it_for_any_directory_and_for_fix() {
    let unfixable = "locals {\n  a = [1][2]\n}\n";
    let tree = Tree::new(&[
        (".tfmod.hcl", "baseline = \"baseline.json\"\n"),
        ("app/main.tf", BROKEN),
        ("app/a.tf", unfixable),
    ]);
    tree.run(&["check"]).exits(2).says("baseline.json: cannot read the baseline").says("invalid-for-each");
    tree.run(&["check", "--write-baseline", FILE]).exits(0).says("Recorded 2 findings");
    tree.run(&["check", "--write-baseline", FILE]).exits(0).says("Recorded 2 findings");
    Ran::of(tree.command(TFMOD).current_dir(tree.path("app")).arg("check")).exits(0);
    tree.run(&["check", "--no-baseline"]).exits(1);
    tree.run(&["fix"]).exits(0).never_says("index-out-of-range");
    assert_eq!(tree.read("app/main.tf"), FIXED);
}

#[test]
fn recording_one_directory_keeps_the_others() {
    let tree = recorded(&[("a/main.tf", BROKEN), ("b/main.tf", BROKEN)]);
    tree.write("a/main.tf", FIXED);
    tree.run(&["check", "a", "--write-baseline", FILE]).exits(0);
    assert_eq!(entries(&tree, "path"), ["b/main.tf"]);
}

#[test]
fn a_faulty_file_is_named_and_never_overwritten() {
    let tree = recorded(&[("main.tf", BROKEN)]);
    let good = tree.read(FILE);
    tree.write(FILE, format!("\u{feff}{}", good.replace('\n', "\r\n")));
    assert!(news(&tree).is_empty());
    let cases = [
        (good.replace("\"version\": 1", "\"version\": 2"), "has version 2"),
        (good.replace("    {", "<<<<<<< ours\n    {"), "baseline.json:4:1: the baseline has an unresolved merge"),
        (good.replace("\"rule\"", "\"role\""), "not a baseline: missing field `rule`"),
        (BROKEN.to_owned(), "baseline.json:1:1: not a baseline"),
    ];
    for (text, cause) in cases {
        tree.write(FILE, &text);
        tree.run(&["check", "--baseline", FILE]).exits(2).says(cause);
        tree.run(&["check", "--write-baseline", FILE]).exits(2).says(cause);
        assert_eq!(tree.read(FILE), text);
    }
    tree.write("faulty/.tfmod.hcl", "selec = []\n");
    tree.run(&["check", "--write-baseline", "new.json"]).exits(2).says("no baseline was written");
    assert!(!tree.path("new.json").exists());
}
