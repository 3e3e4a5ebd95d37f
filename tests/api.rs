//! The library.

use tfmod::{Options, Workspace};

use crate::support::{BROKEN, FIXED, Tree};

#[test]
fn a_plan_writes_nothing_until_it_is_told_to() {
    let tree = Tree::new(&[("main.tf", BROKEN)]);
    let workspace = Workspace::open(Options::new([tree.root()])).unwrap();
    let plan = workspace.plan();
    assert_eq!((plan.fixes().count(), plan.remaining().count(), plan.errors().count()), (1, 0, 0));
    assert_eq!(tree.read("main.tf"), BROKEN);
    assert_eq!(plan.write().changed_files.len(), 1);
    assert_eq!(tree.read("main.tf"), FIXED);
    assert!(workspace.check().findings.is_empty());
}

#[test]
fn a_file_changed_since_the_plan_is_not_overwritten() {
    let tree = Tree::new(&[("a/main.tf", BROKEN), ("b/main.tf", BROKEN)]);
    let workspace = Workspace::open(Options::new([tree.root()])).unwrap();
    let plan = workspace.plan();
    let theirs = format!("{BROKEN}# saved meanwhile\n");
    tree.write("a/main.tf", &theirs);
    let report = plan.write();
    assert!(report.errors[0].path().unwrap().ends_with("a/main.tf"));
    assert_eq!((report.errors.len(), report.applied.len(), report.findings.len()), (1, 1, 1));
    assert_eq!((tree.read("a/main.tf"), tree.read("b/main.tf")), (theirs, FIXED.to_owned()));
}

#[test]
fn wrong_options_are_errors() {
    let tree = Tree::new(&[]);
    assert!(Workspace::open(Options::new([tree.path("absent")])).is_err());
    let mut options = Options::new([tree.root()]);
    options.ignore = vec!["sintax-error".into()];
    assert!(Workspace::open(options).err().unwrap().message().contains("did you mean `syntax-error`?"));
}
