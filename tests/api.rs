//! The library.

use tfmod::{BaselineChoice, NewText, Options, Plan, Workspace};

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
fn the_first_call_reads_what_has_changed_since_the_opening() {
    let tree = Tree::new(&[("main.tf", FIXED)]);
    let workspace = Workspace::open(Options::new([tree.root()])).unwrap();
    tree.write("main.tf", BROKEN);
    assert_eq!(workspace.check().findings.len(), 1);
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

fn texts(plan: &Plan<'_>, tree: &Tree) -> Vec<(String, String)> {
    let root = tree.root().canonicalize().unwrap();
    let text = |new: NewText| {
        let path = new.path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        (path, String::from_utf8(new.bytes.unwrap()).unwrap())
    };
    plan.texts().into_iter().map(text).collect()
}

#[test]
fn texts_from_memory_replace_files_and_add_to_them() {
    let tree = Tree::new(&[("main.tf", FIXED)]);
    let mut options = Options::new([tree.root()]);
    let caller = "module \"new\" {\n  source = \"./a/new\"\n  zones  = [file(\"zone.txt\")]\n}\n";
    let callee = "variable \"zones\" {}\n\nlocals {\n  a = { east = 1 }[var.zones[0]]\n}\n";
    for (path, text) in [("main.tf", BROKEN), ("call.tf", caller), ("a/new/main.tf", callee), ("zone.txt", "west")] {
        options.texts.insert(tree.path(path), text.to_owned());
    }
    let workspace = Workspace::open(options).unwrap();
    let findings = workspace.check().findings;
    assert!(findings.len() == 2 && findings[0].message.contains("west"), "{findings:#?}");
    let plan = workspace.plan();
    assert_eq!(texts(&plan, &tree), [("main.tf".to_owned(), FIXED.to_owned())]);

    tree.write("main.tf", "# other work\n");
    assert_eq!((plan.write().errors.len(), tree.contents().len()), (1, 1));
    assert_eq!(tree.read("main.tf"), "# other work\n");
}

#[test]
fn the_refactors_are_plans() {
    let counted =
        "resource \"terraform_data\" \"user\" {\n  count = length(var.users)\n  input = var.users[count.index]\n}\n";
    let tree = Tree::new(&[
        ("app/main.tf", counted),
        ("app/variables.tf", "variable \"users\" {}\n"),
        ("app/terraform.tfvars", "users = [\"zoe\"]\n"),
        ("unrelated/main.tf", BROKEN),
    ]);
    let workspace = Workspace::open(Options::new([tree.root()])).unwrap();

    let keyed = texts(&workspace.stable_keys().unwrap(), &tree);
    assert!(keyed.len() == 1 && keyed[0].1.contains("to   = terraform_data.user[\"zoe\"]"), "{keyed:?}");
    let rewritten = texts(&workspace.rewrite("X[I]", "element(X, I)", None).unwrap(), &tree);
    assert!(rewritten[0].1.contains("element(var.users, count.index)"));
    assert!(workspace.rewrite("X[", "X", None).is_err());

    let refusal = workspace.rename("var.user", "people", tree.path("app")).err().unwrap();
    assert!(refusal.message().contains("did you mean var.users?"), "{refusal}");
    let report = workspace.rename("var.users", "people", tree.path("app")).unwrap().write();
    assert_eq!((report.changed_files.len(), tree.read("app/terraform.tfvars").as_str()), (3, "people = [\"zoe\"]\n"));
    assert_eq!(tree.read("unrelated/main.tf"), BROKEN);
}

#[test]
fn reshape_and_move_are_plans() {
    let text = "variable \"users\" {\n  type = list(object({ name = string }))\n}\n\n\
        resource \"terraform_data\" \"user\" {\n  for_each = { for user in var.users : user.name => user }\n}\n";
    let tree = Tree::new(&[("main.tf", text)]);
    let workspace = Workspace::open(Options::new([tree.root()])).unwrap();
    let reshaped = texts(&workspace.reshape("var.users", None, tree.root()).unwrap(), &tree);
    assert!(reshaped[0].1.contains("type = map(object("), "{reshaped:?}");
    assert!(workspace.reshape("var.users", Some("age"), tree.root()).is_err());

    workspace.move_to(&["terraform_data.user"], "module.people", Some("./people"), tree.root()).unwrap().write();
    assert!(tree.read("people/main.tf").contains("resource \"terraform_data\" \"user\""));
    assert!(tree.read("main.tf").contains("to   = module.people.terraform_data.user"));
}

#[test]
fn a_baseline_is_written_and_read() {
    let tree = Tree::new(&[("main.tf", BROKEN)]);
    let mut options = Options::new([tree.root()]);
    let recorded = Workspace::open(options.clone()).unwrap().write_baseline(tree.path("old.json")).unwrap();
    options.baseline = BaselineChoice::File(tree.path("old.json"));
    let report = Workspace::open(options).unwrap().check();
    assert_eq!((recorded.findings.len(), report.findings.len(), report.baselined), (1, 0, 1));
}
