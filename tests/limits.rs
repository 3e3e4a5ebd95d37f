//! Inputs far past real use end with a plain message.

use std::ops::Range;

use crate::support::Tree;

fn lines(range: Range<usize>, line: impl Fn(usize) -> String) -> String {
    range.map(|index| line(index) + "\n").collect()
}

fn locals(body: &str) -> Tree {
    Tree::new(&[("main.tf", &format!("locals {{\n{body}\n}}\n"))])
}

#[track_caller]
fn stops(tree: &Tree, limit: &str) {
    let ran = tree.run(&["fix"]).exits(1).says("warning[limit-reached]").says(limit);
    assert!(ran.stdout.len() < 4000, "{} bytes of output", ran.stdout.len());
}

#[test]
fn deep_nesting() {
    let brackets = "[".repeat(100_000) + &"]".repeat(100_000);
    stops(&locals(&format!("a = {brackets}")), "64 levels");
    stops(&Tree::new(&[("main.tf.json", &format!(r#"{{"locals": {{"a": {brackets}}}}}"#))]), "64 levels");
    stops(&Tree::new(&[("main.tf", &"a {\n".repeat(100_000))]), "64 levels");
}

#[test]
fn long_expressions() {
    stops(&locals(&format!("a = {}true", "!".repeat(100_000))), "64 nested levels");
    stops(&locals(&format!("a = {}1", "1 + ".repeat(100_000))), "128 chained");
    stops(&locals(&format!("a = local.b{}", ".c".repeat(10_000))), "256 steps");
}

#[test]
fn a_huge_file() {
    let tree = Tree::new(&[]);
    tree.write("main.tf", " ".repeat(33 << 20));
    stops(&tree, "32 MiB");
}

#[test]
fn a_wide_object_is_within_the_limits() {
    let tree = locals(&format!("a = {{\n{}}}", lines(0..200_000, |index| format!("k{index} = 1"))));
    tree.run(&["eval", "length(local.a)"]).exits(0).says("value: 200000");
}

#[test]
fn a_long_chain_of_locals() {
    stops(
        &locals(&(lines(0..50_000, |index| format!("l{index} = local.l{}", index + 1)) + "l50000 = 1")),
        "400 declarations",
    );
}

#[test]
fn locals_that_double() {
    let doublings = [
        ("[1]", "concat(X, X)", "a million elements"),
        ("[1]", "[X, X]", "a million elements"),
        ("\"a\"", "\"${X}${X}\"", "4 MiB"),
    ];
    for (first, step, limit) in doublings {
        let later = lines(1..81, |index| format!("l{index} = {}", step.replace('X', &format!("local.l{}", index - 1))));
        stops(&locals(&format!("l0 = {first}\n{later}")), limit);
    }
}

#[test]
fn a_billion_instances() {
    stops(&Tree::new(&[("main.tf", "resource \"terraform_data\" \"a\" {\n  count = 1e9\n}\n")]), "100,000 instances");
}

#[test]
fn a_module_that_calls_itself() {
    stops(&Tree::new(&[("main.tf", "module \"a\" {\n  source = \"./\"\n}\n")]), "calls itself");
}

#[test]
fn modules_that_each_call_the_next_twice() {
    let tree = Tree::new(&[]);
    for level in 0..30 {
        let call =
            |side| format!("module \"m{side}\" {{\n  source = \"../m{}\"\n  x = \"${{var.x}}{side}\"\n}}", level + 1);
        tree.write(&format!("m{level}/main.tf"), lines(0..2, call) + "variable \"x\" {\n  default = \"\"\n}\n");
    }
    tree.run(&["check"]).exits(1).says("30 million evaluation steps");
}
