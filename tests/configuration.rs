//! `.tfmod.hcl`, and environments that the user names.

use crate::support::{BROKEN, FIXED, Tree, UNPARSABLE};

const PICKY: &str = "variable \"size\" {\n  type = number\n}\n";

#[test]
fn the_closest_file_wins_and_flags_outweigh_it() {
    let tree = Tree::new(&[
        (".tfmod.hcl", "ignore = [\"syntax-error\"]\n"),
        ("a/main.tf", UNPARSABLE),
        ("b/.tfmod.hcl", "select = [\"syntax-error\"]\n"),
        ("b/deep/main.tf", UNPARSABLE),
    ]);
    assert_eq!(tree.places(&[]), ["b/deep/main.tf:2"]);
    assert_eq!(tree.places(&["a", "b/deep"]), ["b/deep/main.tf:2"]);
    assert_eq!(tree.places(&["--select", "syntax-error"]), ["a/main.tf:2", "b/deep/main.tf:2"]);
    tree.run(&["check", "--ignore", "correctness"]).exits(0);
}

#[test]
fn excluded_paths_are_left_alone_even_when_named() {
    let tree = Tree::new(&[
        (".tfmod.hcl", "exclude = [\"legacy/\", \"*.generated.tf\", \"a/old\"]\n"),
        ("x/legacy/deep/main.tf", BROKEN),
        ("x/zones.generated.tf", BROKEN),
        ("a/old/main.tf", BROKEN),
        ("b/a/old/main.tf", BROKEN),
    ]);
    assert_eq!(tree.places(&[]), ["b/a/old/main.tf:2"]);
    let before = tree.contents();
    tree.run(&["fix", "x/legacy/deep", "x/zones.generated.tf", "a/old/main.tf"]).exits(0);
    assert_eq!(tree.contents(), before);
}

#[test]
fn a_faulty_file_is_located_and_costs_only_its_own_tree() {
    let faults = [
        ("\nselct = []\n", "bad/.tfmod.hcl:2:1: unknown key `selct`; did you mean `select`?"),
        ("colour = 1\n", "unknown key `colour`; expected `select`"),
        (
            "ignore = [\"sintax-error\"]\n",
            "1:11: no rule or group is named `sintax-error`; did you mean `syntax-error`?",
        ),
        ("select = \"correctness\"\n", "expected a list of strings"),
        ("exclude = [\"[\"]\n", "invalid pattern"),
        ("enviroment \"a\" {}\n", "did you mean `environment`?"),
        ("environment \"a\" {\n  var_files = [\"absent\"]\n}\n", "2:16: cannot read `absent`"),
        ("select = [\n", "bad/.tfmod.hcl:"),
    ];
    for (text, message) in faults {
        let tree = Tree::new(&[("bad/.tfmod.hcl", text), ("bad/main.tf", BROKEN), ("good/main.tf", BROKEN)]);
        tree.run(&["fix"]).exits(2).says(message);
        assert_eq!([tree.read("bad/main.tf"), tree.read("good/main.tf")], [BROKEN, FIXED]);
    }
}

#[test]
fn named_environments_replace_the_guessed_ones() {
    let tree = Tree::new(&[
        (
            ".tfmod.hcl",
            "environment \"live\" {\n  root      = \"app\"\n  var_files = [\"values/a.vars\", \"values/b.vars\"]\n}\n",
        ),
        ("app/main.tf", PICKY),
        ("app/guessed.tfvars", "size = \"guessed\"\n"),
        ("values/a.vars", "size = 1\n"),
        ("values/b.vars", "size = \"large\"\n"),
    ]);
    assert_eq!(tree.json(&["check"])["findings"][0]["environments"], serde_json::json!(["live"]));
    tree.run(&["check", "--verbose"])
        .says("root app\n  environment live: values/a.vars, values/b.vars\n")
        .says("unattached var file app/guessed.tfvars");
}

#[test]
fn var_files_stack_and_reach_only_the_roots_that_they_concern() {
    let tree = Tree::new(&[
        ("app/main.tf", PICKY),
        ("other/main.tf", "locals {}\n"),
        ("bad.tfvars", "size = \"large\"\n"),
        ("good.tfvars", "size = 1\n"),
    ]);
    tree.run(&["check", "--var-file", "good.tfvars", "--var-file", "bad.tfvars"]).exits(1);
    tree.run(&["check", "--verbose", "--var-file", "bad.tfvars", "--var-file", "good.tfvars"])
        .exits(0)
        .says("root app\n  environment bad.tfvars + good.tfvars:")
        .says("root other\n  environment default: no var files");
}
