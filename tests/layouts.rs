//! How var files, workspaces, tests and settings feed a root, and what is said of the rest.

use serde_json::json;

use crate::support::Tree;

const SIZED: &str = "variable \"size\" {\n  type = number\n}\n";
const WRONG: &str = "size = \"large\"\n";

/// The value of an expression in each environment that `check` evaluates a root in.
fn environments(tree: &Tree) -> Vec<String> {
    let ran = tree.run(&["check", "--verbose"]);
    let lines = ran.stderr.lines().filter(|line| line.starts_with("root ") || line.starts_with("  environment "));
    lines.map(|line| line.trim().split(':').next().unwrap().to_owned()).collect()
}

#[test]
fn var_files_find_their_roots() {
    let layouts: [&[(&str, &str)]; 6] = [
        &[("stacks/db/main.tf", SIZED), ("stacks/web/main.tf", SIZED), ("environments/db/prod.tfvars", WRONG)],
        &[("stacks/db_main/main.tf", SIZED), ("variables/prod/db-main.tfvars", WRONG)],
        &[("a/main.tf", SIZED), ("b/main.tf", SIZED), ("config/prod.tfvars", WRONG)],
        &[("main.tf", SIZED), ("envs/main.tf", ""), ("envs/eu/prod.tfvars", WRONG)],
        &[("main.tf", SIZED), ("prod/backend.tf", "terraform {\n}\n"), ("prod/terraform.tfvars", WRONG)],
        &[("main.tf", "variable \"name\" {}\n"), ("db/main.tf", SIZED), ("env/dev-db.tfvars", WRONG)],
    ];
    for files in layouts {
        let (tree, (var_file, _)) = (Tree::new(files), files[files.len() - 1]);
        assert_eq!(tree.places(&[]), [format!("{var_file}:1")]);
        assert_eq!(tree.json(&["check"])["unchecked"]["var_files"], json!([]));
    }
    let mirrored = Tree::new(layouts[0]);
    assert_eq!(
        environments(&mirrored),
        ["root stacks/db", "environment ../../environments/db/prod.tfvars", "root stacks/web", "environment default"]
    );
}

#[cfg(unix)]
#[test]
fn a_linked_file_of_variables_is_no_root() {
    let tree = Tree::new(&[("inputs.tf", SIZED), ("dns/main.tf", ""), ("tfvars/prod.tfvars", WRONG)]);
    std::os::unix::fs::symlink("../inputs.tf", tree.path("dns/inputs.tf")).unwrap();
    assert!(environments(&tree).ends_with(&["root dns".into(), "environment ../tfvars/prod.tfvars".into()]));
}

#[test]
fn var_files_stay_within_their_repository() {
    let tree = Tree::new(&[("a/.git/HEAD", ""), ("a/main.tf", SIZED), ("b/.git/HEAD", ""), ("b/a.tfvars", WRONG)]);
    assert_eq!(tree.json(&["check"])["unchecked"]["var_files"], json!(["b/a.tfvars"]));
}

#[test]
fn a_common_file_goes_under_those_below_it() {
    let main =
        "variable \"sizes\" {\n  default = {}\n}\nvariable \"tier\" {}\nlocals {\n  size = var.sizes[var.tier]\n}\n";
    let tree = Tree::new(&[
        ("main.tf", main),
        ("common.tfvars", "sizes = { small = 1 }\n"),
        ("envs/dev.tfvars", "tier = \"small\"\n"),
        ("envs/prod.tfvars", "tier = \"large\"\n"),
    ]);
    assert_eq!(tree.json(&["check"])["findings"][0]["environments"], json!(["common.tfvars + envs/prod.tfvars"]));
    // Under another name, nothing says that it is stacked, but it could still cure the fault.
    std::fs::rename(tree.path("common.tfvars"), tree.path("sizes.tfvars")).unwrap();
    assert_eq!(tree.places(&[]), [""; 0]);
}

#[test]
fn a_shared_file_that_all_others_override_is_an_environment() {
    let tree = Tree::new(&[("main.tf", SIZED), ("envs/prod.tfvars", "size = 1\n"), ("envs/shared.tfvars", WRONG)]);
    assert_eq!(tree.places(&[]), ["envs/shared.tfvars:1"]);
}

#[test]
fn files_that_are_only_named_like_var_files_are_left_alone() {
    let backend = "bucket = \"state\"\nkey    = \"app\"\nregion = \"eu\"\n";
    let tree = Tree::new(&[
        ("main.tf", "variable \"region\" {}\n"),
        ("backend.tfvars", backend),
        ("sites/site.tfvars", "region = {{ region }}\n"),
    ]);
    tree.run(&["check", "-v"]).exits(0).says("it configures a backend").says("it is a text template");
    // The template cannot be followed, and what it makes may set the variable.
    tree.run(&["rename", "var.region", "location"]).exits(2).says("sites/site.tfvars does not parse");
    tree.write("sites/site.tfvars", "zone = {{ zone }}\n");
    tree.run(&["rename", "var.region", "location"]).exits(0);
    assert_eq!(tree.read("backend.tfvars"), backend);
}

#[test]
fn a_token_that_a_pipeline_replaces_is_unknown() {
    Tree::new(&[("main.tf", SIZED), ("prod.tfvars", "size = \"#{size}#\"\n")]).run(&["check"]).exits(0);
}

#[test]
fn a_refactor_never_skips_an_unattached_var_file() {
    let main = "variable \"names\" {\n  default = [\"a\"]\n}\n\n\
        resource \"terraform_data\" \"it\" {\n  count = length(var.names)\n  input = var.names[count.index]\n}\n";
    let tree = Tree::new(&[("app/main.tf", main), ("values/prod.tfvars", "names = [\"b\"]\nx = 1\ny = 2\n")]);
    let before = tree.contents();
    tree.run(&["rename", "var.names", "people", "app"]).exits(2).says("values/prod.tfvars:1");
    tree.run(&["fix", "--unsafe", "--select", "count-over-list"]).says("belongs to no known environment");
    assert_eq!(tree.contents(), before);
    tree.run(&["rename", "var.names", "people", "app", "--var-file", "values/prod.tfvars"]).exits(0);
    assert!(tree.read("values/prod.tfvars").starts_with("people"));
}

#[test]
fn one_block_with_patterns_stands_for_all_stacks_and_stages() {
    let main = "variable \"size\" {}\nvariable \"stage\" {}\nvariable \"owner\" {\n  default = \"nobody\"\n}\n";
    let settings = r#"environments {
  root      = "stacks/${stack}"
  var_files = ["data/${stage}/all.tfvars", "data/${stage}/${stack}.tfvars"]
  workspace = "${stack}-${stage}"
  variables = { stage = upper(stage) }
}
"#;
    let tree = Tree::new(&[
        (".tfmod.hcl", settings),
        ("stacks/db/main.tf", main),
        ("stacks/web/main.tf", main),
        ("data/dev/db.tfvars", "size = 1\n"),
        ("data/prod/all.tfvars", "owner = \"ops\"\n"),
        ("data/prod/db.tfvars", "size = 2\n"),
        ("data/prod/web.tfvars", "size = 3\n"),
    ]);
    assert_eq!(
        environments(&tree),
        ["root stacks/db", "environment dev", "environment prod", "root stacks/web", "environment prod"]
    );
    let ran = tree.run(&["eval", "[var.size, var.stage, var.owner, terraform.workspace]", "stacks/db"]);
    ran.says(r#"[1, "DEV", "nobody", "db-dev"]"#).says(r#"[2, "PROD", "ops", "db-prod"]"#);
    tree.run(&["rename", "var.stage", "tier", "stacks/db"]).exits(2).says("as `-var` does");

    tree.write(".tfmod.hcl", settings.replace("stacks/", "stack/"));
    tree.run(&["check"]).exits(2).says(".tfmod.hcl:1").says("no module matches");
    tree.write(".tfmod.hcl", settings.replace("upper(stage)", "stgae"));
    tree.run(&["check"]).exits(2).says(".tfmod.hcl:5");
}

#[test]
fn var_sets_a_variable_in_every_environment() {
    let main = "variable \"zones\" {\n  type = list(string)\n}\nvariable \"name\" {}\n";
    let tree = Tree::new(&[("main.tf", main), ("dev.tfvars", "name = \"d\"\n"), ("prod.tfvars", "name = \"p\"\n")]);
    tree.run(&["eval", "\"${var.name}${var.zones[1]}\"", "--var", "zones=[\"a\", \"b\"]"])
        .says("\"db\"")
        .says("\"pb\"");
    tree.run(&["eval", "var.name", "--var", "name=[1]"]).says("\"[1]\"");
    assert_eq!(tree.places(&["--var", "zones={ a = [] }"]), ["main.tf:1"]);
    tree.run(&["check", "--var", "hunter2"]).exits(2).says("NAME=VALUE").never_says("hunter2");
}

#[test]
fn a_remote_source_can_be_mapped_to_a_checkout() {
    let call =
        "module \"db\" {\n  source = \"git::https://example.com/acme/modules.git//db?ref=v2\"\n  size   = 1\n}\n";
    let tree = Tree::new(&[("app/main.tf", call), ("modules/db/main.tf", SIZED)]);
    assert_eq!(tree.json(&["check"])["unchecked"]["modules"].as_array().unwrap().len(), 1);
    tree.write(".tfmod.hcl", "source \"example.com/acme/modules\" {\n  path = \"modules\"\n}\n");
    tree.run(&["check"]).exits(0).never_says("Not checked");
    tree.run(&["rename", "var.size", "disk", "modules/db"]).exits(0);
    assert!(tree.read("app/main.tf").contains("disk   = 1"));
}

#[test]
fn workspaces_are_those_that_the_lookups_show() {
    let main = "locals {\n  tiers = { dev = [1], prod = [1, 2] }\n  sizes = { dev = 1, prod = 2, old = 3 }\n  \
        size  = local.sizes[terraform.workspace]\n  spare = local.tiers[terraform.workspace][1]\n}\n";
    let report = Tree::new(&[("main.tf", main)]).json(&["check"]);
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["environments"], json!(["workspace dev"]));
}

#[test]
fn each_run_of_a_test_gives_inputs() {
    let main = "variable \"size\" {\n  type = number\n  validation {\n    condition     = var.size > 0\n    \
        error_message = \"Too small.\"\n  }\n}\n";
    let test = "variables {\n  size = 1\n}\nrun \"fine\" {}\n\
        run \"refused\" {\n  variables {\n    size = 0\n  }\n  expect_failures = [var.size]\n}\n\
        run \"later\" {\n  variables {\n    size = run.fine.size\n  }\n}\n\
        run \"wrong\" {\n  variables {\n    size = [var.size]\n  }\n}\n";
    let report = Tree::new(&[("main.tf", main), ("tests/a.tftest.hcl", test)]).json(&["check"]);
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 1);
    assert_eq!((&findings[0]["line"], &findings[0]["environments"]), (&json!(18), &json!(["a.tftest.hcl, run wrong"])));
}

#[test]
fn what_was_not_checked_is_said() {
    let main = "module \"a\" {\n  source = \"git::https://bot:hunter2@example.com/a.git?ref=v1&sshkey=abc\"\n}\n\
        resource \"acme_box\" \"a\" {}\nresource \"terraform_data\" \"b\" {}\n";
    let tree = Tree::new(&[("main.tf", main), ("other.tfvars", "size = 1\n")]);
    assert_eq!(
        tree.json(&["check"])["unchecked"],
        json!({
            "modules": ["git::https://example.com/a.git?ref=v1"],
            "var_files": ["other.tfvars"],
            "providers": ["hashicorp/acme"],
        })
    );
    tree.run(&["check"]).exits(0).says("Not checked: 1 module not on disk").says("1 var file").says("1 provider");
}

#[test]
fn var_files_count_wherever_in_the_repository_they_lie() {
    let tree = Tree::new(&[
        (".git/HEAD", ""),
        ("stacks/db/main.tf", SIZED),
        ("stacks/web/main.tf", SIZED),
        ("values/prod/db.tfvars", WRONG),
    ]);
    assert_eq!(tree.places(&["stacks/db"]), ["values/prod/db.tfvars:1"]);
    assert_eq!(tree.places(&["stacks/web"]), [""; 0]);
}

#[test]
fn a_file_that_may_serve_a_root_stops_a_rename() {
    let two = "variable \"size\" {}\nvariable \"name\" {}\n";
    let cases: [&[(&str, &str)]; 4] = [
        &[("app/prod.tfvars", "size = 1\n{% if big %}\n")],
        &[("app/prod.tfvars", "size = \"${SIZE}\"\n")],
        &[("prod/main.tf", two), ("values/prod.tfvars", "size = 1\nname = 2\n")],
        &[("net/main.tf", two), ("app/prod.tfvars", "other = 1\n"), ("values/prod.tfvars", "size = 1\nname = 2\n")],
    ];
    for files in cases {
        let tree = Tree::new(&[&[("app/main.tf", "variable \"size\" {}\nvariable \"other\" {}\n")], files].concat());
        tree.run(&["check"]).exits(0);
        tree.run(&["rename", "var.size", "gb", "app"]).exits(2).says("prod.tfvars");
    }
}

#[test]
fn secrets_go_on_top_of_their_stage() {
    let tree = Tree::new(&[("main.tf", SIZED), ("prod.tfvars", WRONG), ("prod.secrets.tfvars", "size = 1\n")]);
    assert_eq!(environments(&tree), ["root .", "environment prod.tfvars + prod.secrets.tfvars"]);
}
