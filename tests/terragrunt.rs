//! Terragrunt units as callers, with the real `terragrunt` as the judge.

use serde_json::{Value, json};

use crate::support::{Ran, Tree, has};

const ROOT: &str = r#"locals {
  stage = read_terragrunt_config(find_in_parent_folders("stage.hcl")).locals
}

inputs = {
  prefix = "shop-${local.stage.name}"
  unused = true
}
"#;

const APP: &str = r#"variable "prefix" {
  type = string
}

variable "size" {
  type    = string
  default = "small"
}

resource "terraform_data" "app" {
  triggers_replace = "${var.prefix}-${var.size}"
}

output "names" {
  value = toset([var.prefix, var.size])
}
"#;

fn unit(module: &str, rest: &str) -> String {
    let include = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
    format!(
        "{include}\nterraform {{\n  source = \"${{get_parent_terragrunt_dir()}}/../modules//{module}\"\n}}\n\n{rest}"
    )
}

fn live(inputs: &str) -> Tree {
    Tree::new(&[
        ("live/root.hcl", ROOT),
        ("live/prod/stage.hcl", "locals {\n  name = \"prod\"\n}\n"),
        ("live/prod/app/terragrunt.hcl", &unit("app", &format!("inputs = {{\n  {inputs}\n}}\n"))),
        ("modules/app/main.tf", APP),
    ])
}

fn terragrunt(tree: &Tree, unit: &str, args: &[&str]) -> Ran {
    let mut command = tree.command("terragrunt");
    command.current_dir(tree.path(unit)).env("HOME", tree.path(".home")).env("TG_TF_PATH", "terraform");
    Ran::of(command.env("CHECKPOINT_DISABLE", "1").args(["run", "--"]).args(args))
}

#[test]
fn inputs_are_what_terragrunt_gives() {
    let module = r#"variable "untyped" {}
variable "number" {}
variable "nothing" {
  default = "default"
}
variable "text" {
  type = string
}
variable "parsed" {
  type = list(string)
}
variable "set" {
  type = any
}
variable "deep" {
  type = any
}
variable "paths" {
  type = any
}
variable "automatic" {}
variable "extra" {}
variable "flag" {}
locals {
  all = jsonencode([
    var.untyped, var.number, var.nothing, var.text, var.parsed, var.set, var.deep, var.paths, var.automatic, var.extra, var.flag,
  ])
}
output "all" {
  value = local.all
}
"#;
    let root = r#"locals {
  read   = read_terragrunt_config("../settings/read.hcl")
  region = "eu"
}
terraform {
  extra_arguments "values" {
    commands           = get_terraform_commands_that_need_vars()
    arguments          = ["-var", "flag=on"]
    optional_var_files = ["${get_parent_terragrunt_dir()}/extra.tfvars", "${get_terragrunt_dir()}/none.tfvars"]
  }
}
inputs = {
  deep = { list = [1], map = { a = 1 }, gone = 1 }
  paths = {
    included = [basename(get_terragrunt_dir()), file("name"), path_relative_to_include(), path_relative_from_include()]
    read     = local.read.locals.paths
  }
}
"#;
    let own = r#"include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
  expose         = true
}
include "apart" {
  path           = "../settings/apart.hcl"
  merge_strategy = "no_merge"
}
locals {
  later = local.first
  first = include.root.locals.region
}
terraform {
  source = "../..//module"
}
inputs = {
  untyped   = [local.later]
  number    = 3
  nothing   = null
  text      = { a = 1 }
  parsed    = jsonencode(["a"])
  set       = toset(["b", "a"])
  deep      = { list = [2], map = { b = 2 }, gone = null }
  automatic = "input"
  extra     = "input"
}
"#;
    let read = "locals {\n  paths = [basename(get_terragrunt_dir()), basename(get_original_terragrunt_dir()), file(\"name\")]\n}\n";
    let tree = Tree::new(&[
        ("module/main.tf", module),
        ("live/root.hcl", root),
        ("live/name", "root"),
        ("live/extra.tfvars", "extra = \"file\"\nflag = \"off\"\n"),
        ("live/settings/read.hcl", read),
        ("live/settings/apart.hcl", "inputs = {\n  deep = { apart = 1 }\n}\n"),
        ("live/settings/name", "settings"),
        ("live/unit/terragrunt.hcl", own),
        ("live/unit/terraform.tfvars", "automatic = \"file\"\n"),
    ]);
    let answer = tree.json(&["eval", "local.all", "live/unit"]);
    let ours: String = serde_json::from_str(answer["results"][0]["value"].as_str().unwrap()).unwrap();
    if has("terragrunt") && has("terraform") {
        terragrunt(&tree, "live/unit", &["apply", "-auto-approve"]).exits(0);
        let theirs = terragrunt(&tree, "live/unit", &["output", "-raw", "all"]).exits(0).stdout;
        assert_eq!(ours, theirs);
    }
    assert_eq!(
        serde_json::from_str::<Value>(&ours).unwrap()[6],
        json!({ "gone": null, "list": [1, 2], "map": { "a": 1, "b": 2 } })
    );
}

#[test]
fn refactors_reach_the_inputs_and_keep_the_plan() {
    let tree = live("size  = \"huge\" # for the sale\n  users = [{ name = \"zoe\", age = 3 }]");
    let users = "variable \"users\" {\n  type = list(object({ name = string, age = number }))\n}\n\n\
        resource \"terraform_data\" \"user\" {\n  count = length(var.users)\n  input = var.users[count.index].name\n}\n";
    tree.write("modules/app/users.tf", users);
    let is_judged = has("terragrunt") && has("terraform");
    if is_judged {
        terragrunt(&tree, "live/prod/app", &["apply", "-auto-approve"]).exits(0);
    }
    tree.run(&["rename", "var.size", "tier", "modules/app"]).exits(0);
    tree.run(&["rename", "var.prefix", "stem", "modules/app"]).exits(0);
    tree.run(&["reshape", "var.users", "modules/app", "--key", "name"]).exits(0);
    assert!(tree.read("live/prod/app/terragrunt.hcl").contains("tier  = \"huge\" # for the sale\n  users = { zoe = {"));
    assert!(tree.read("live/root.hcl").contains("stem   = \"shop-"));
    if is_judged {
        terragrunt(&tree, "live/prod/app", &["plan", "-no-color"]).exits(0).says("0 to add, 0 to change, 0 to destroy");
    }
}

#[test]
fn a_fault_in_the_inputs_is_repaired_there() {
    let tree = live("zones = \"a\"");
    tree.write("modules/app/zones.tf", "variable \"zones\" {\n  type = list(string)\n}\n");
    for path in [".", "live", "live/prod/app", "live/prod/app/terragrunt.hcl"] {
        assert_eq!(tree.places(&[path]), ["live/prod/app/terragrunt.hcl:10"], "{path}");
    }
    tree.run(&["fix"]).exits(0);
    assert!(tree.read("live/prod/app/terragrunt.hcl").contains("zones = [\"a\"]"));
    if has("terragrunt") && has("terraform") {
        terragrunt(&tree, "live/prod/app", &["plan"]).exits(0);
    }
}

#[test]
fn a_misspelt_input_is_reported_unless_another_module_takes_it() {
    let tree = live("szie = \"huge\"");
    assert_eq!(tree.json(&["check"])["findings"][0]["rule"], "misspelt-input");

    let tree = live("");
    tree.write("live/root.hcl", ROOT.replace("unused", "szie"));
    assert_eq!(tree.places(&[]), ["live/root.hcl:7"]);
    tree.write("modules/other/main.tf", "variable \"szie\" {}\n");
    tree.write("live/prod/other/terragrunt.hcl", unit("other", ""));
    assert_eq!(tree.places(&[]), [""; 0]);
}

#[test]
fn nothing_is_run_and_what_would_be_is_unknown() {
    let tree = live("size = run_cmd(\"touch\", \"ran\")\n  prefix = get_env(\"PATH\")");
    let answer = tree.json(&["eval", "[var.size, var.prefix]", "live/prod/app"]);
    assert_eq!(answer["results"][0]["known"], false);
    assert!(!tree.path("live/prod/app/ran").exists());
    tree.run(&["check"]).exits(0);
}

#[test]
fn outputs_of_a_dependency_have_their_types_and_follow_a_rename() {
    let tree = live("");
    let rest = "dependency \"app\" {\n  config_path  = \"../app\"\n  mock_outputs = { names = [] }\n}\n\n\
        inputs = {\n  hosts = dependency.app.outputs.names\n}\n";
    tree.write("live/prod/dns/terragrunt.hcl", unit("dns", rest));
    tree.write("modules/dns/main.tf", "variable \"hosts\" {\n  type = list(string)\n}\n");
    tree.run(&["check"]).exits(0);
    tree.run(&["rename", "output.names", "hostnames", "modules/app"]).exits(0);
    assert_eq!(tree.read("live/prod/dns/terragrunt.hcl"), unit("dns", &rest.replace("names", "hostnames")));
    tree.write("modules/dns/main.tf", "variable \"hosts\" {\n  type = map(string)\n}\n");
    assert_eq!(tree.places(&[]), ["live/prod/dns/terragrunt.hcl:15"]);
}

#[test]
fn rename_refuses_what_it_cannot_follow() {
    let generate =
        "generate \"extra\" {\n  path     = \"extra.tf\"\n  contents = \"output \\\"x\\\" { value = var.size }\"\n}\n";
    let remote = "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\nterraform {\n  source = \"tfr:///acme/vpc/aws\"\n}\n";
    let cases = [
        ("size", "app", unit("app", "inputs = yamldecode(file(\"inputs.yaml\"))\n"), "not written out"),
        ("size", "app", unit("app", "inputs = jsondecode(get_env(\"INPUTS\"))\n"), "not written out"),
        ("size", "app", unit("app", generate), "adds a file that reads"),
        ("size", "other", unit("${get_env(\"MODULE\")}", ""), "source cannot be worked out"),
        ("prefix", "other", remote.to_owned(), "whose module is out of sight"),
        ("prefix", "other", unit("app", "locals {\n  x = include.root.inputs.prefix\n}\n"), "may read the input"),
    ];
    for (variable, directory, text, why) in cases {
        let tree = live("");
        tree.write("live/prod/app/inputs.yaml", "size: huge\n");
        tree.write(&format!("live/prod/{directory}/terragrunt.hcl"), text);
        let before = tree.contents();
        tree.run(&["rename", &format!("var.{variable}"), "fresh", "modules/app"]).exits(2).says(why);
        assert_eq!(tree.contents(), before);
    }
}

#[test]
fn a_unit_that_does_not_parse_is_reported() {
    let tree = live("size = ");
    tree.run(&["check"]).exits(1).says("live/prod/app/terragrunt.hcl:10");
}

#[test]
fn files_that_read_each_other_end() {
    let tree = live("");
    tree.write(
        "live/prod/stage.hcl",
        "locals {\n  name = local.name\n  again = read_terragrunt_config(\"stage.hcl\")\n}\n",
    );
    tree.run(&["check"]).exits(0);
}

const COUNTED: &str = "variable \"names\" {\n  type = list(string)\n}\n\n\
    resource \"terraform_data\" \"user\" {\n  count = length(var.names)\n  input = var.names[count.index]\n}\n";

#[test]
fn units_count_wherever_in_the_repository_the_command_starts() {
    let tree = live("size = \"huge\"");
    tree.write(".git/HEAD", "");
    let before = tree.contents();
    let mut command = tree.command(crate::support::TFMOD);
    let ran = Ran::of(command.current_dir(tree.path("modules/app")).args(["rename", "var.size", "tier"]));
    ran.exits(2).says("live/prod/app/terragrunt.hcl:10");
    assert_eq!(tree.contents(), before);
    tree.run(&["eval", "var.size", "modules/app"]).says("live/prod/app\n  value: \"huge\"");
}

#[test]
fn keys_are_not_changed_where_a_unit_may_give_another_list() {
    let rekey = ["fix", "--unsafe", "--select", "count-over-list"];
    let generate = "generate \"values\" {\n  path     = \"more.auto.tfvars\"\n  contents = \"names = []\"\n}\n";
    let cases = [
        ("live/prod/app/reader.tf", "output \"first\" {\n  value = terraform_data.user[0].id\n}\n".to_owned()),
        ("live/prod/app/x_override.tf", "variable \"names\" {\n  default = []\n}\n".to_owned()),
        ("live/prod/other/terragrunt.hcl", unit("app", &format!("{generate}inputs = {{ names = [\"a\"] }}\n"))),
        ("live/prod/other/terragrunt.hcl", "terraform {\n  source = \"${get_env(\"MODULES\")}//app\"\n}\n".to_owned()),
        (
            "live/prod/other/terragrunt.hcl",
            "terraform {\n  source = \"git::https://example.com/a.git//modules/app\"\n}\n".to_owned(),
        ),
        (
            "live/prod/other/terragrunt.hcl.json",
            "{ \"terraform\": { \"source\": \"../../../modules/app\" } }\n".to_owned(),
        ),
    ];
    let with_names = || {
        let tree = live("names = [\"a\"]");
        tree.write("modules/app/users.tf", COUNTED);
        tree
    };
    for (path, text) in cases {
        let tree = with_names();
        tree.write(path, &text);
        tree.run(&rekey).exits(0);
        assert_eq!(tree.read("modules/app/users.tf"), COUNTED, "{text}");
    }
    let tree = with_names();
    tree.run(&rekey).exits(0);
    assert!(tree.read("modules/app/users.tf").contains("moved {"));
}

#[test]
fn files_beside_a_unit_are_part_of_its_module() {
    let tree = live("");
    tree.write("live/prod/app/extra.tf", "output \"size\" {\n  value = var.size\n}\n");
    tree.run(&["check"]).exits(0);
}

#[test]
fn a_move_stays_within_what_terragrunt_copies() {
    let tree = live("");
    tree.write("live/prod/app/terragrunt.hcl", unit("app", "").replace("//app", "/app"));
    let moving = ["move", "terraform_data.app", "--to", "module.x", "--in", "modules/app", "--source"];
    tree.run(&[&moving[..], &["../x"]].concat()).exits(2).says("would not copy");
    tree.run(&[&moving[..], &["./x"]].concat()).exits(0);
}

#[test]
fn an_output_that_a_dependency_lacks_is_reported() {
    let tree = live("");
    let rest = "dependency \"app\" {\n  config_path = \"../app\"\n}\n\ninputs = {\n  hosts = dependency.app.outputs.nmaes\n}\n";
    tree.write("live/prod/dns/terragrunt.hcl", unit("dns", rest));
    tree.write("modules/dns/main.tf", "variable \"hosts\" {\n  type = list(string)\n}\n");
    assert_eq!(tree.places(&[]), ["live/prod/dns/terragrunt.hcl:14"]);
}
