//! Refactors and `--verify` against the state of a real engine. Only its built-in provider is used.

use serde_json::Value;

use crate::engine::Engine;
use crate::support::{Ran, TFMOD, Tree, has};

const USERS: &str = r#"variable "users" {
  type = list(string)
}

resource "terraform_data" "user" {
  count            = length(var.users)
  triggers_replace = var.users[count.index]
}
"#;
const ZONES: &str = "resource \"terraform_data\" \"zone\" {\n  count = length([\"a\"])\n}\n";
const THREE: &str = "users = [\"zoe\", \"adam\", \"mia\"]\n";
const CALL: &str = "module \"team\" {\n  source = \"./team\"\n  users  = [\"zoe\"]\n}\n";
const REKEY: [&str; 4] = ["fix", "--select", "count-over-list,index-keyed-for-each", "--unsafe"];

/// A root module, and the engine that manages it.
struct Root {
    tree: Tree,
    engine: &'static str,
}

/// The same files once for each engine that is installed.
fn roots(files: &[(&str, &str)]) -> Vec<Root> {
    let engines = ["terraform", "tofu"].into_iter().filter(|engine| has(engine));
    engines.map(|engine| Root { tree: Tree::new(files), engine }).collect()
}

impl Root {
    fn engine(&self, args: &[&str]) -> Ran {
        Engine { program: self.engine, tree: &self.tree, root: "." }.run(args).exits(0)
    }

    fn init(&self) {
        self.engine(&["init", "-input=false", "-plugin-dir=."]);
    }

    fn apply(&self) {
        self.init();
        self.engine(&["apply", "-input=false", "-auto-approve"]);
    }

    /// Each planned action with its address, in order.
    fn plan(&self) -> Vec<String> {
        let ran = self.engine(&["plan", "-input=false", "-json"]);
        let events = ran.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let mut changes: Vec<String> = events
            .filter(|event| event["type"] == "planned_change")
            .map(|event| format!("{} {}", text(&event["change"]["action"]), text(&event["change"]["resource"]["addr"])))
            .collect();
        changes.sort();
        changes
    }

    fn verified(&self, args: &[&str], step: &str) -> Ran {
        self.tree.run(&[args, &["--verify", step, "--engine", self.engine]].concat())
    }
}

#[test]
fn after_rekeying_the_first_element_goes_alone() {
    let by_index = USERS
        .replace("count            = length(var.users)", "for_each = { for i, user in var.users : i => user }")
        .replace("var.users[count.index]", "each.value");
    for root in [USERS, &by_index].into_iter().flat_map(|main| roots(&[("main.tf", main), ("terraform.tfvars", THREE)]))
    {
        root.apply();
        root.tree.run(&REKEY).exits(0);
        assert_eq!(root.plan(), ["adam", "mia", "zoe"].map(|user| format!("move terraform_data.user[\"{user}\"]")));

        root.apply();
        root.tree.write("terraform.tfvars", "users = [\"adam\", \"mia\"]\n");
        assert_eq!(root.plan(), ["delete terraform_data.user[\"zoe\"]"]);
    }
}

#[test]
fn moves_chain_through_several_refactors() {
    for root in roots(&[("main.tf", CALL), ("team/main.tf", USERS)]) {
        root.apply();
        root.tree.run(&REKEY).exits(0);
        root.tree.run(&["rename", "terraform_data.user", "member", "team"]).exits(0);
        let installed = root.tree.read(".terraform/modules/modules.json");
        root.verified(&["rename", "module.team", "staff"], "plan").exits(0);
        assert_eq!(root.tree.read(".terraform/modules/modules.json"), installed);

        root.init();
        assert_eq!(root.plan(), ["move module.staff.terraform_data.member[\"zoe\"]"]);
    }
}

#[test]
fn verify_plans_a_module_that_the_change_makes() {
    let main = format!("{CALL}\n{ZONES}");
    for root in roots(&[("main.tf", &main), ("team/main.tf", USERS)]) {
        root.apply();
        let installed = root.tree.read(".terraform/modules/modules.json");
        let moving = ["move", "module.team", "terraform_data.zone", "--to", "module.site", "--source", "modules/site"];
        root.verified(&moving, "plan").exits(0);
        assert_eq!(root.tree.read(".terraform/modules/modules.json"), installed);

        root.init();
        let moves = ["move module.site.module.team.terraform_data.user[0]", "move module.site.terraform_data.zone[0]"];
        assert_eq!(root.plan(), moves);
    }
}

#[test]
fn verify_stops_moves_that_were_made_for_another_list() {
    let main = USERS.replace("type = list(string)", "type = list(string)\ndefault = [\"zoe\", \"adam\"]");
    for root in roots(&[("main.tf", &main)]) {
        root.init();
        root.engine(&["apply", "-input=false", "-auto-approve", "-var=users=[\"kim\"]"]);
        let before = root.tree.contents();

        let mut command = root.tree.command(TFMOD);
        command.env("TF_VAR_users", "[\"kim\"]").args(REKEY).args(["--verify", "plan", "--engine", root.engine]);
        Ran::of(&mut command).exits(2).says("would destroy terraform_data.user[\"zoe\"]").says("would create");
        assert_eq!(root.tree.contents(), before);
    }
}

#[test]
fn verify_passes_what_the_old_code_planned_too_and_touches_nothing_else() {
    for root in roots(&[("main.tf", USERS), ("terraform.tfvars", "users = [\"zoe\"]\n")]) {
        root.apply();
        root.tree.write("terraform.tfvars", THREE);
        let mut before = root.tree.contents();
        root.verified(&[&REKEY[..], &["--dry-run"]].concat(), "plan").exits(1);
        assert_eq!(root.tree.contents(), before);

        root.verified(&REKEY, "plan").exits(0);
        assert!(root.tree.read("main.tf").contains("for_each"));
        before.insert("main.tf".into(), root.tree.read("main.tf").into());
        assert_eq!(root.tree.contents(), before);
    }
}

#[test]
fn verify_stops_a_new_error_in_its_own_root_only() {
    let main = "variable \"size\" {}\n\noutput \"size\" {\n  value = var.size\n}\n";
    for root in roots(&[("main.tf", main)]) {
        let mut command = root.tree.command(TFMOD);
        command.env("TF_VAR_size", "1").args(["rename", "var.size", "gb", "--verify", "plan", "--engine", root.engine]);
        Ran::of(&mut command).exits(2).says("new error: main.tf:1: No value for required variable");
        root.verified(&["rename", "var.size", "gb"], "plan").exits(2).says("fails before and after");
        assert_eq!(root.tree.read("main.tf"), main);
    }
    let calling = format!("{ZONES}{CALL}");
    for root in roots(&[("ready/main.tf", ZONES), ("new/main.tf", &calling), ("new/team/main.tf", USERS)]) {
        root.verified(&REKEY, "validate").exits(2).says("new: changes not written: the root is not initialised");
        assert!(root.tree.read("ready/main.tf").contains("for_each"));
        assert_eq!(root.tree.read("new/main.tf"), calling);
    }
}

#[test]
fn verify_reaches_what_lies_beside_the_given_path() {
    let main = format!("{ZONES}\noutput \"text\" {{\n  value = file(\"../common/text\")\n}}\n");
    for root in roots(&[("app/main.tf", &main), ("common/text", "hello")]) {
        root.verified(&[&REKEY[..], &["app"]].concat(), "plan").exits(0);
        assert!(root.tree.read("app/main.tf").contains("for_each"));
    }
}

#[test]
fn verify_takes_an_empty_data_directory_for_none() {
    for root in roots(&[("main.tf", &format!("{ZONES}{CALL}")), ("team/main.tf", USERS)]) {
        root.init();
        let mut command = root.tree.command(TFMOD);
        command.env("TF_DATA_DIR", "").args(["rename", "terraform_data.zone", "area"]);
        Ran::of(command.args(["--verify", "validate", "--engine", root.engine])).exits(0);
    }
}

#[test]
fn verify_refuses_a_damaged_list_of_installed_modules() {
    for root in roots(&[("main.tf", ZONES), (".terraform/modules/modules.json", "[]")]) {
        root.verified(&["rename", "terraform_data.zone", "area"], "validate").exits(2).never_says("panicked");
        assert_eq!(root.tree.read("main.tf"), ZONES);
    }
}

#[test]
fn verify_says_when_there_is_no_engine() {
    let tree = Tree::new(&[("main.tf", ZONES)]);
    let mut command = tree.command(TFMOD);
    Ran::of(command.env("PATH", "").args(["fix", "--verify", "validate"])).exits(2).says("neither is on the PATH");
    tree.run(&["fix", "--verify", "plan", "--engine", "./absent"]).exits(2).says("`--engine` names no program");
    tree.run(&[&REKEY[..], &["--verify", "plan", "--engine", TFMOD]].concat()).exits(2).says("gave no answer");
    tree.run(&["fix", "--engine", "tofu"]).exits(2).says("--verify");
    assert_eq!(tree.read("main.tf"), ZONES);
}

/// Only in production does upper case change the name.
const NAMED: &str = r#"variable "name" {}

resource "terraform_data" "db" {
  triggers_replace = trimspace(var.name)
}
"#;
const UPPER: [&str; 3] = ["rewrite", "trimspace(X)", "upper(X)"];
const STAGES: [(&str, &str); 3] =
    [("main.tf", NAMED), ("dev.tfvars", "name = \"DEV\"\n"), ("prod.tfvars", "name = \"prod\"\n")];

impl Root {
    fn apply_in(&self, workspace: &str, args: &[&str]) {
        self.engine(&["workspace", "select", "-or-create", workspace]);
        self.engine(&[&["apply", "-input=false", "-auto-approve"], args].concat());
    }
}

#[test]
fn verify_plans_each_environment_against_its_own_state() {
    // The second workspace is found by its name, or else by being up to date.
    for (root, production) in roots(&STAGES).into_iter().zip(["prod", "live-eu"]) {
        root.apply_in(production, &["-var-file=prod.tfvars"]);
        root.apply_in("dev", &["-var-file=dev.tfvars"]);
        let before = root.tree.contents();
        let why =
            format!("with prod.tfvars, in the workspace {production}, the new plan would replace terraform_data.db");
        root.verified(&UPPER, "plan").exits(2).says(&why).never_says("with dev.tfvars");
        assert_eq!(root.tree.contents(), before);
        root.verified(&["rename", "terraform_data.db", "main"], "plan").exits(0);
    }
}

#[test]
fn verify_stops_where_an_environment_has_no_known_state() {
    for root in roots(&STAGES) {
        root.engine(&["apply", "-input=false", "-auto-approve", "-var-file=dev.tfvars"]);
        root.verified(&UPPER, "plan").exits(2).says("cannot tell which state belongs to prod.tfvars");
        let with = |file| root.verified(&[&UPPER[..], &["--dry-run", "--var-file", file]].concat(), "plan");
        with("dev.tfvars").exits(1);
        with("prod.tfvars").exits(2).says("both plans would replace terraform_data.db, but with other values");
    }
}

#[test]
fn verify_plans_each_workspace_of_a_root_without_var_files() {
    let main = "resource \"terraform_data\" \"db\" {\n  \
        triggers_replace = trimspace({ dev = \"DEV\", prod = \"prod\" }[terraform.workspace])\n}\n";
    for root in roots(&[("main.tf", main)]) {
        root.apply_in("prod", &[]);
        root.apply_in("dev", &[]);
        root.verified(&UPPER, "plan").exits(2).says("in the workspace prod, the new plan").never_says("default");
    }
}

#[test]
fn verify_shows_updates_and_outputs_and_stops_a_fix_that_claims_to_keep_the_plan() {
    let main = "resource \"terraform_data\" \"db\" {\n  input = trimspace(\"s3cret\")\n}\n\n\
        output \"name\" {\n  value = trimspace(\"a\")\n}\n"
        .to_owned();
    let rule =
        "rule \"own\" {\n  message = \"m\"\n  group = \"modernize\"\n  match = trimspace(X)\n  replace = upper(X)\n}\n";
    for root in roots(&[("main.tf", &main), ("own.hcl", rule)]) {
        root.apply();
        root.verified(&["rename", "output.name", "title"], "plan").exits(0);
        root.tree.write("main.tf", &main);
        let update = "the new plan would update terraform_data.db (input)";
        let ran = root.verified(&["fix", "--rules", "own.hcl", "--unsafe"], "plan").exits(2).never_says("S3CRET");
        ran.says(&format!("changes not written: {update}")).says("would update output.name");
        assert_eq!(root.tree.read("main.tf"), main);
        root.verified(&UPPER, "plan").exits(0).says(&format!("note: .: {update}")).says("would update output.name");
    }
}

#[test]
fn verify_takes_only_the_variables_from_the_users_engine_arguments() {
    for root in roots(&[("main.tf", &format!("{NAMED}{ZONES}"))]) {
        root.engine(&["apply", "-input=false", "-auto-approve", "-var=name=prod"]);
        let before = root.tree.contents();
        let flags = format!("-target=terraform_data.zone -var 'name=prod' -out={}", root.tree.path("saved").display());
        let mut command = root.tree.command(TFMOD);
        command.env("TF_CLI_ARGS_plan", flags).args(UPPER).args(["--verify", "plan", "--engine", root.engine]);
        Ran::of(&mut command).exits(2).says("the new plan would replace terraform_data.db");
        assert_eq!(root.tree.contents(), before);
    }
}

/// The stand-in engine notes each call, and the permissions of the copy.
#[cfg(unix)]
#[test]
fn verify_keeps_its_copy_private_and_never_plans_on_a_remote_backend() {
    use std::os::unix::fs::PermissionsExt;

    let engine = "#!/bin/sh\nls -ld \"$TMPDIR\"/tfmod-verify-* >>\"$TMPDIR/calls\"\necho '{\"valid\": true}'\n";
    for backend in ["cloud {}", "backend \"remote\" {}"] {
        let main = format!("terraform {{\n  {backend}\n}}\n{NAMED}");
        let (tree, temporary) = (Tree::new(&[("main.tf", &main), ("engine", engine)]), Tree::new(&[("calls", "")]));
        std::fs::set_permissions(tree.path("engine"), std::fs::Permissions::from_mode(0o755)).unwrap();
        let verified = |step| {
            let mut command = tree.command(TFMOD);
            Ran::of(
                command.env("TMPDIR", temporary.root()).args(UPPER).args(["--verify", step, "--engine", "./engine"]),
            )
        };
        verified("plan").exits(2).says("a plan would upload the code");
        assert_eq!(temporary.read("calls"), "");
        verified("validate").exits(0);
        assert!(temporary.read("calls").starts_with("drwx------"), "{}", temporary.read("calls"));
    }
}
