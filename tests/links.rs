//! Symbolic links.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{BROKEN, FIXED, Tree};

fn link(tree: &Tree, path: &str, target: &str) {
    fs::create_dir_all(tree.path(path).parent().unwrap()).unwrap();
    symlink(target, tree.path(path)).unwrap();
}

#[test]
fn a_shared_file_is_edited_once_and_its_links_stay() {
    let tree = Tree::new(&[("common/zones.tf", BROKEN)]);
    link(&tree, "a/zones.tf", "../common/zones.tf");
    link(&tree, "b/zones.tf", "../common/zones.tf");
    assert_eq!(tree.places(&[]), ["common/zones.tf:2"]);
    tree.run(&["fix"]).exits(0).says("Fixed 1 finding in 1 file");
    assert_eq!(tree.read("common/zones.tf"), FIXED);
    assert!(tree.path("a/zones.tf").is_symlink() && tree.path("b/zones.tf").is_symlink());
}

#[test]
fn a_source_loses_its_dots_before_a_link_is_followed() {
    let call = "module \"m\" {\n  source = \"./way/../callee\"\n}\n";
    let tree = Tree::new(&[
        ("root/main.tf", call),
        ("root/callee/main.tf", "variable \"needed\" {}\n"),
        ("far/callee/main.tf", "variable \"other\" {}\n"),
        ("far/end/notes.txt", ""),
    ]);
    link(&tree, "root/way", "../far/end");
    let findings = tree.json(&["check"])["findings"].to_string();
    assert!(findings.contains("needed") && !findings.contains("other"), "{findings}");
}

#[test]
fn a_fix_that_is_wrong_for_one_sharer_is_not_made() {
    let shared = BROKEN.replace("[\"a\", \"b\"]", "local.zones");
    let tree = Tree::new(&[
        ("a/zones.tf", &shared),
        ("a/locals.tf", "locals {\n  zones = [\"a\"]\n}\n"),
        ("b/locals.tf", "locals {\n  zones = { a = 1 }\n}\n"),
    ]);
    link(&tree, "b/zones.tf", "../a/zones.tf");
    tree.run(&["fix", "--unsafe"]).exits(1);
    assert_eq!(tree.read("a/zones.tf"), shared);
}

#[test]
fn a_link_out_of_the_paths_is_reported_but_not_written_through() {
    let tree = Tree::new(&[("outside/zones.tf", BROKEN), ("b/.terraform/zones.tf", BROKEN)]);
    link(&tree, "a/zones.tf", "../outside/zones.tf");
    link(&tree, "b/zones.tf", ".terraform/zones.tf");
    let before = tree.contents();
    for path in ["a", "a/zones.tf", "b"] {
        assert_eq!(tree.json(&["fix", path])["skipped"][0]["reason"], "outside-paths", "{path}");
    }
    assert_eq!(tree.contents(), before);
}

#[test]
fn a_fragment_that_only_its_links_complete_is_no_module_of_its_own() {
    let tree =
        Tree::new(&[("common/out.tf", "output \"a\" {\n  value = var.a\n}\n"), ("app/main.tf", "variable \"a\" {}\n")]);
    link(&tree, "app/out.tf", "../common/out.tf");
    tree.run(&["check"]).exits(0);
}

#[test]
fn loops_and_dangling_links_do_no_harm() {
    let tree = Tree::new(&[("a/main.tf", BROKEN), ("b/main.tf", "module \"m\" {\n  source = \"./self\"\n}\n")]);
    link(&tree, "a/up", "..");
    link(&tree, "a/gone.tfvars", "absent");
    link(&tree, "b/self", "self");
    link(&tree, "b/loop.tf", "loop.tf");
    link(&tree, "b/directory.tf", "../a");
    tree.run(&["fix", "--verbose"]).exits(0).says("skipped b/loop.tf: it leads to no file");
    assert_eq!(tree.read("a/main.tf"), FIXED);
}

#[test]
fn a_linked_directory_is_followed_only_when_named() {
    let tree = Tree::new(&[("real/main.tf", BROKEN)]);
    link(&tree, "top/alias", "../real");
    assert!(tree.places(&["top"]).is_empty());
    assert_eq!(tree.places(&["top/alias"]), ["real/main.tf:2"]);
}

#[test]
fn no_line_is_shown_of_a_file_outside_the_tree() {
    let config = "environment \"prod\" {\n  var_files = [\"../private/named\"]\n}\n";
    for (name, text) in [("app/.tfmod.hcl", config), ("app/linked.tfvars", ""), ("app/linked.tf", "")] {
        let tree = Tree::new(&[("app/main.tf", "variable \"v\" {}\n"), ("private/named", "root:hunter2:1\n")]);
        if text.is_empty() {
            std::os::unix::fs::symlink("../private/named", tree.path(name)).unwrap();
        } else {
            tree.write(name, text);
        }
        for format in ["text", "json", "sarif"] {
            tree.run(&["check", "app", "--format", format]).exits(1).says("private/named").never_says("hunter2");
        }
        tree.run(&["check", "app", "private"]).says("hunter2");
    }
}
