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

#[test]
fn a_dense_file() {
    let numbers = format!("[{}1]", "1,".repeat(2_000_000));
    stops(&locals(&format!("a = {numbers}")), "4 million tokens");
    stops(&Tree::new(&[("main.tf.json", &format!(r#"{{"locals": {{"a": {numbers}}}}}"#))]), "4 million tokens");
}

#[test]
fn many_blocks_with_many_instances() {
    let block = |index| format!("resource \"acme_item\" \"a{index}\" {{\n  count = 99999\n}}");
    stops(&Tree::new(&[("main.tf", &lines(0..200, block))]), "300,000 instances in one environment");
}

/// A root whose environments each make as many instances as `size` gives for their number.
fn environments(count: usize, size: impl Fn(usize) -> usize) -> Tree {
    let tree =
        Tree::new(&[("main.tf", "variable \"size\" {}\n\nresource \"acme_item\" \"a\" {\n  count = var.size\n}\n")]);
    for index in 0..count {
        tree.write(&format!("envs/prod-{index}.tfvars"), format!("size = {}\n", size(index)));
    }
    tree
}

#[test]
fn a_large_environment_gets_what_the_small_ones_leave() {
    environments(400, |index| if index == 7 { 20_000 } else { 1 }).run(&["check"]).exits(0).never_says("limit");
}
