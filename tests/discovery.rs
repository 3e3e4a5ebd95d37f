//! Which files are read, and which may be written.

use crate::support::{BROKEN, FIXED, Tree, UNPARSABLE, renamed};

#[test]
fn tool_directories_and_ignored_ones_are_skipped() {
    let tree =
        Tree::new(&[(".gitignore", "build/\n*.tf\n"), (".git/info/exclude", "scratch\n"), ("kept/main.tf", BROKEN)]);
    for directory in [".git", "a/.terraform", ".terragrunt-cache", "node_modules", "kept/build", "scratch"] {
        tree.write(&format!("{directory}/x/main.tf"), BROKEN);
    }
    assert_eq!(tree.places(&[]), ["kept/main.tf:2"]);
    assert_eq!(tree.places(&["kept"]), ["kept/main.tf:2"]);
    assert_eq!(tree.places(&["kept/build"]), ["kept/build/x/main.tf:2"]);
    tree.run(&["fix", "a/.terraform/x"]).exits(0);
    assert_eq!(tree.read("a/.terraform/x/main.tf"), BROKEN);
}

#[test]
fn ignored_var_files_are_still_read() {
    let tree =
        Tree::new(&[(".gitignore", "*.tfvars\n"), ("main.tf", "variable \"a\" {}\n"), ("env/prod.tfvars", "a = 1\n")]);
    tree.run(&["eval", "var.a"]).says("env/prod.tfvars\n  value: 1");
}

#[test]
fn one_file_brings_its_module_but_is_the_only_one_written() {
    let uses_local = BROKEN.replace("[\"a\", \"b\"]", "local.zones");
    let other = renamed(BROKEN, "other");
    let tree =
        Tree::new(&[("main.tf", &uses_local), ("locals.tf", "locals {\n  zones = [\"a\"]\n}\n"), ("other.tf", &other)]);
    assert_eq!(tree.places(&["./main.tf"]), ["main.tf:2"]);
    tree.run(&["fix", "main.tf"]).exits(0);
    assert!(tree.read("main.tf").contains("toset(local.zones)"));
    assert_eq!(tree.read("other.tf"), other);
}

#[test]
fn a_var_file_finds_the_module_above_it() {
    let tree =
        Tree::new(&[("main.tf", "variable \"a\" {\n  type = number\n}\n"), ("env/eu/prod.tfvars", "a = \"many\"\n")]);
    for path in ["env/eu/prod.tfvars", "env"] {
        tree.run(&["check", path]).exits(1).says("env/eu/prod.tfvars:1");
    }
}

#[test]
fn overlapping_paths_and_other_files_do_no_harm() {
    let tree = Tree::new(&[("a/main.tf", BROKEN), ("README.md", "")]);
    assert_eq!(tree.places(&[".", "a", "a/../a/main.tf", "README.md"]), ["a/main.tf:2"]);
    tree.run(&["check", "README.md"]).exits(0).says("No Terraform files found");
}

#[test]
fn a_callee_outside_the_paths_is_read_but_never_written() {
    let tree = Tree::new(&[
        ("app/main.tf", "module \"m\" {\n  source = \"../common\"\n}\n"),
        ("common/main.tf", &format!("{BROKEN}output \"answer\" {{\n  value = 42\n}}\n")),
    ]);
    let before = tree.contents();
    tree.run(&["eval", "module.m.answer", "app"]).says("value: 42");
    tree.run(&["fix", "app"]);
    assert_eq!(tree.contents(), before);
}

#[test]
fn a_tofu_file_hides_its_namesake() {
    let tree = Tree::new(&[("main.tf", "locals {\n  a = 1\n}\n"), ("main.tofu", "locals {\n  a = 2\n}\n")]);
    tree.run(&["eval", "local.a"]).says("value: 2");
}

#[test]
fn installed_modules_count_only_while_the_manifest_matches() {
    let manifest = r#"{"Modules": [
        {"Key": "m", "Source": "example.com/acme/net/aws", "Version": "1.4.0", "Dir": ".terraform/modules/m"}
    ]}"#;
    let installed = format!("{BROKEN}output \"answer\" {{\n  value = 42\n}}\n");
    for (source, version, value) in [
        ("acme/net/aws", "~> 1.2", "42"),
        ("acme/net/aws", ">= 2", "(unknown)"),
        ("acme/dns/aws", "1.4.0", "(unknown)"),
    ] {
        let tree = Tree::new(&[
            (
                "main.tf",
                &format!(
                    "module \"m\" {{\n  source  = \"{source}\"\n  version = \"{version}\"\n}}\n{}",
                    renamed(BROKEN, "own")
                ),
            ),
            (".terraform/modules/modules.json", manifest),
            (".terraform/modules/m/main.tf", &installed),
        ]);
        tree.run(&["eval", "module.m.answer"]).says(&format!("value: {value}"));
        tree.run(&["fix"]).exits(0);
        assert!(tree.read("main.tf").ends_with(&renamed(FIXED, "own")));
        assert_eq!(tree.read(".terraform/modules/m/main.tf"), installed);
    }
}

#[test]
fn data_files_are_read_only_inside_the_tree() {
    let tree = Tree::new(&[("app/main.tf", "locals {}\n"), ("app/in.txt", "inside"), ("out.txt", "outside")]);
    let answers = [
        ("file(\"in.txt\")", "\"inside\""),
        ("fileexists(\"absent\")", "false"),
        ("file(\"../out.txt\")", "(unknown)"),
        ("fileexists(\"../absent\")", "(unknown)"),
    ];
    for (expression, value) in answers {
        tree.run(&["eval", expression, "app"]).says(&format!("value: {value}"));
    }
}

#[test]
fn verbose_tells_what_was_left_out() {
    let tree = Tree::new(&[(".gitignore", "out\n"), ("out/main.tf", UNPARSABLE), ("lost.tfvars", "a = 1\n")]);
    // The search for its module must stop here, whatever lies above the scratch directory.
    tree.write(".git/HEAD", "");
    tree.run(&["check", "-v"]).exits(0).says("skipped out: git ignores it").says("unattached var file lost.tfvars");
}
