//! `--state` and `--moves-script`, against the state of a real engine.

use crate::engine::Engine;
use crate::support::{Ran, Tree, has};

const USERS: &str = r#"variable "users" {
  type = list(object({ login = string, password = string }))
}

resource "terraform_data" "user" {
  count            = length(var.users)
  input            = "user-${var.users[count.index].login}"
  triggers_replace = [var.users[count.index].password]
}
"#;
const REKEY: [&str; 4] = ["fix", "--select", "count-over-list", "--unsafe"];

fn users(logins: &[&str]) -> String {
    let user = |login: &&str| format!("{{ login = {login:?}, password = \"hunter2\" }}");
    format!("users = [{}]", logins.iter().map(user).collect::<Vec<_>>().join(", "))
}

fn engines() -> impl Iterator<Item = &'static str> {
    ["terraform", "tofu"].into_iter().filter(|engine| has(engine))
}

impl Engine<'_> {
    fn applies(&self, inputs: &str) {
        self.run(&["init", "-input=false", "-plugin-dir=."]).exits(0);
        self.run(&["apply", "-input=false", "-auto-approve", inputs]).exits(0);
    }

    fn only_moves(&self, inputs: &str) {
        self.run(&["plan", "-input=false", inputs]).exits(0).says("0 to add, 0 to change, 0 to destroy");
    }
}

#[test]
fn a_state_supplies_the_keys_of_each_call() {
    let root = "variable \"teams\" {\n  type = any\n}\nmodule \"team\" {\n  source = \"./team\"\n  \
        for_each = var.teams\n  users = each.value.users\n}\n";
    let inputs = format!("-var=teams={{ a = {{ {} }}, b = {{ {} }} }}", users(&["zoe", "adam"]), users(&["adam"]));
    for (program, is_shown) in engines().zip([false, true]) {
        let tree = Tree::new(&[("main.tf", root), ("team/main.tf", USERS)]);
        let engine = Engine { program, tree: &tree, root: "." };
        engine.applies(&inputs);
        tree.run(&REKEY).says("`--state` can supply the keys");

        let shown = Ran::of(tree.command(program).args(["show", "-json"])).stdout;
        tree.write("copy.json", if is_shown { shown } else { tree.read("terraform.tfstate") });
        let flags = ["--state", "copy.json", "--verbose"];
        tree.run(&[&REKEY[..], &flags].concat()).exits(0).never_says("hunter2").never_says("zoe");
        assert!(tree.read("main.tf").contains("to   = module.team[\"b\"].terraform_data.user[\"adam\"]"));
        assert!(!tree.read("main.tf").contains("hunter2"));
        engine.only_moves(&inputs);
    }
}

#[cfg(unix)]
#[test]
fn each_environment_gets_a_script_that_a_shell_can_run() {
    let odd = "it's \"$HOME\" `id` \\";
    let (dev, prod) = (users(&["tester", odd]), users(&[odd, "adam"]));
    for program in engines() {
        let tree = Tree::new(&[("main.tf", USERS), ("envs/dev.tfvars", &dev), ("envs/prod.tfvars", &prod)]);
        let engine = Engine { program, tree: &tree, root: "." };
        engine.applies("-var-file=envs/prod.tfvars");
        tree.run(&REKEY).says("`--moves-script` writes the moves for each");

        let scripted = [&REKEY[..], &["--moves-script", "moves"]].concat();
        tree.run(&[&scripted[..], &["--dry-run"]].concat()).exits(1).says("+++ b/moves/envs-dev.sh");
        assert!(!tree.path("moves").exists());
        tree.run(&[&scripted[..], &["--verify", "validate", "--engine", program]].concat()).exits(0);
        assert!(!tree.read("main.tf").contains("moved"));
        Ran::of(tree.command("sh").arg("moves/envs-prod.sh").env("ENGINE", program).env("CHECKPOINT_DISABLE", "1"))
            .exits(0);
        engine.run(&["plan", "-input=false", "-var-file=envs/prod.tfvars", "-detailed-exitcode"]).exits(0);
    }
}

fn state(inputs: &[&str], sensitive: &str) -> String {
    let instance = |(at, input)| {
        format!(r#"{{"index_key": {at}, "attributes": {{"input": "{input}"}}, "sensitive_attributes": [{sensitive}]}}"#)
    };
    let instances: Vec<String> = inputs.iter().enumerate().map(instance).collect();
    let resource = r#""mode": "managed", "type": "terraform_data", "name": "user""#;
    format!(r#"{{"version": 4, "resources": [{{{resource}, "instances": [{}]}}]}}"#, instances.join(","))
}

#[test]
fn a_state_that_will_not_do_is_named_and_never_quoted() {
    let marked = r#"[{"type": "get_attr", "value": "input"}]"#;
    let good = state(&["user-zoe"], "");
    for (other, why) in [
        (state(&["user-adam"], ""), "index 0 is one element in a.json and another in b.json"),
        (state(&["user-adam", "user-adam"], ""), "no known attributes tell the elements apart"),
        (state(&["adam"], ""), "no argument of terraform_data.user in b.json shows"),
        (state(&["user-adam"], marked), "no argument of terraform_data.user in b.json shows"),
        (good.replace("\"user\"", "\"adam\""), "b.json holds nothing that the root"),
        ("{\"adam\": 1}".to_owned(), "b.json: the file is neither a state"),
        ("{\n\"version\": adam".to_owned(), "b.json: the file is not JSON, from line 2"),
    ] {
        let tree = Tree::new(&[("main.tf", USERS), ("a.json", &good), ("b.json", &other)]);
        let flags = ["--state", "a.json", "--state", "b.json"];
        tree.run(&[&REKEY[..], &flags].concat()).says(why).never_says("adam").never_says("zoe");
        assert_eq!(tree.read("main.tf"), USERS);
    }
}

#[test]
fn each_environment_that_hides_its_list_needs_a_state() {
    let main = format!("{USERS}variable \"stage\" {{}}\n");
    let tree =
        Tree::new(&[("live/main.tf", &main), ("live/dev.tfvars", "stage = 1"), ("live/prod.tfvars", "stage = 2")]);
    tree.write("dev.json", state(&["user-zoe"], ""));
    tree.write("prod.json", state(&["user-adam"], ""));
    let rekey = |flags: &[&str]| tree.run(&[&REKEY[..], flags].concat());
    rekey(&["--state", "dev.json"]).exits(2).says("`--state ROOT=FILE`");
    rekey(&["--state", "live=dev.json"]).says("once for each of 2 environments");
    rekey(&["--state", "live=dev.json", "--state", "live=prod.json", "--moves-script", "."]).exits(0);
    assert!(tree.read("live-prod.sh").ends_with("move 'terraform_data.user[0]' 'terraform_data.user[\"adam\"]'\n"));
}
