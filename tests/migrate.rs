//! `tfmod migrate`, its packs, and the errors of block rules. `fixtures/migrate` holds what it writes.

use crate::support::{Tree, UNPARSABLE};

const OLD_ADDRESS: &str = "resource \"aws_eip\" \"gateway\" {\n  vpc = true\n}\n";

const NEEDS_A_PERSON: &str = r#"variable "options" {
  type = list(number)
}

variable "fallback" {
  type = object({ vpc = bool })
}

resource "aws_launch_template" "gpu" {
  elastic_gpu_specifications {
    type = "eg1.medium"
  }
}

resource "aws_instance" "build" {
  cpu_core_count = 2

  dynamic "cpu_options" {
    for_each = var.options

    content {
      threads_per_core = cpu_options.value
    }
  }
}

resource "aws_eip" "both" {
  vpc    = true
  domain = "standard"
}

resource "aws_eip" "maybe" {
  count = 1
}

resource "aws_opsworks_stack" "old" {}

resource "aws_simpledb_domain" "known" {} # tfmod-ignore: aws-6-removed-type

output "gpu" {
  value = aws_launch_template.gpu.elastic_gpu_specifications
}

output "vpc" {
  value = try(aws_eip.maybe[0], var.fallback).vpc
}
"#;

#[test]
fn every_example_of_the_packs_passes() {
    for pack in ["aws@6", "azurerm@4"] {
        let folder = format!("{}/rules/{pack}", env!("CARGO_MANIFEST_DIR"));
        Tree::new(&[]).run(&["test", &folder]).exits(0).says(" passed, 0 failed");
    }
}

#[test]
fn packs_are_listed_and_a_wrong_name_is_refused() {
    let tree = Tree::new(&[]);
    tree.run(&["migrate"]).exits(0).says("aws@6").says("azurerm@4");
    assert_eq!(tree.json(&["migrate"])["packs"][0]["name"], "aws@6");
    tree.run(&["migrate", "aws@7"]).exits(2).says("did you mean `aws@6`?");
}

#[test]
fn a_pack_runs_only_when_asked() {
    let tree = Tree::new(&[("main.tf", OLD_ADDRESS)]);
    tree.run(&["fix", "--unsafe"]).exits(0);
    tree.run(&["migrate", "aws@6", "--ignore", "aws-6-eip"]).exits(0);
    assert_eq!(tree.read("main.tf"), OLD_ADDRESS);
    tree.run(&["migrate", "aws@6"]).exits(0);
    assert!(tree.read("main.tf").contains("domain = \"vpc\""));
}

#[test]
fn what_needs_a_person_is_a_located_warning_with_its_reason() {
    let tree = Tree::new(&[("main.tf", NEEDS_A_PERSON)]);
    let report = tree.json(&["migrate", "aws@6"]);
    let findings = report["findings"].as_array().unwrap();
    let lines: Vec<_> = findings.iter().map(|finding| finding["line"].as_u64().unwrap()).collect();
    assert_eq!(lines, [10, 16, 28, 36, 41, 45]);
    assert!(findings.iter().all(|finding| finding["severity"] == "warning"));
    assert_eq!(tree.read("main.tf"), NEEDS_A_PERSON);
    let ran = tree.run(&["migrate", "aws@6"]).exits(1).says("something still reads it").says("is set as well");
    ran.says("no sure place").says("keeps the old name").says("shut down OpsWorks");
    // The comment names a rule that `check` has not loaded.
    tree.run(&["check", "--ignore", "missing-argument"]).never_says("aws-6-removed-type");
}

#[test]
fn a_dropped_setting_is_named_with_the_reason() {
    let tree =
        Tree::new(&[("main.tf", "resource \"aws_spot_instance_request\" \"a\" {\n  block_duration_minutes = 60\n}\n")]);
    tree.run(&["migrate", "aws@6"]).exits(0).says("remove `block_duration_minutes`: AWS no longer sells Spot blocks");
}

#[test]
fn a_module_with_a_file_that_does_not_parse_is_left_whole() {
    let tree = Tree::new(&[("main.tf", OLD_ADDRESS), ("other.tf", UNPARSABLE)]);
    tree.run(&["migrate", "aws@6"]).exits(1).says("syntax-error").says("aws-6-eip");
    assert_eq!(tree.read("main.tf"), OLD_ADDRESS);
}

/// The stand-in engine accepts `domain` only once `init` has run without the old lock entry and the linked providers.
#[cfg(unix)]
#[test]
fn verify_installs_the_new_provider_in_the_scratch_copy_only() {
    use std::os::unix::fs::PermissionsExt;

    const ENGINE: &str = r#"#!/bin/sh
if [ "$1" = init ]; then
  grep -q /aws .terraform.lock.hcl || [ -e .terraform/providers ] && exit 1
  grep -q /random .terraform.lock.hcl && touch .terraform/upgraded
elif grep -q domain main.tf && [ ! -e .terraform/upgraded ]; then
  echo '{"valid": false, "diagnostics": [{"severity": "error", "summary": "Unsupported argument"}]}'
else
  echo '{"valid": true}'
fi
"#;
    let lock =
        "provider \"host/hashicorp/aws\" {\n  version = \"5.0.0\"\n}\n\nprovider \"host/hashicorp/random\" {\n}\n";
    let files = [("main.tf", OLD_ADDRESS), (".terraform.lock.hcl", lock), (".terraform/providers/aws", "")];
    let tree = Tree::new(&[&files[..], &[("engine", ENGINE)]].concat());
    std::fs::set_permissions(tree.path("engine"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut expected = tree.contents();
    expected.insert("main.tf".into(), OLD_ADDRESS.replace("vpc = true", "domain = \"vpc\"").into());
    tree.run(&["migrate", "aws@6", "--verify", "validate", "--engine", "./engine"]).exits(0);
    assert_eq!(tree.contents(), expected);
}

#[test]
fn a_faulty_action_is_refused_at_its_place() {
    for (action, complaint) in [
        ("mvoe \"a\" {}", "did you mean `move`?"),
        ("move \"a\" {}", "needs `to`"),
        ("move { to = \"b\" }", "needs a label"),
        ("move \"a..b\" { to = \"b\" }", "names joined by dots"),
        ("move \"a\" { to = \"a.b\" }", "must lie outside"),
        ("convert \"a\" { value = VALUE }", "needs `where`"),
        ("set \"a\" { value = VALUE }", "unknown hole `VALUE`"),
        ("set \"a\" { value = has(BLOCK.b) }", "only be used in `where`"),
        ("set \"a\" { value = [for x in [1] : BLOCK.b] }", "inside a loop"),
        ("remove \"a\" { where = taks(VALUE) }", "not a function"),
        ("remove \"a\" { where = takes(VALUE) }", "takes two arguments"),
        ("toggle \"a.on\" { block = \"b\" }", "holds the flag"),
        ("export \"a\" { read = !VALUE }", "passes VALUE to a function"),
        ("default \"a\" {}", "give `was`, `now` or both"),
        ("remove \"a\" { preset = \"absent\" }", "unknown preset `absent`"),
        ("reshape \"a\" { to = \"map\" }", "unknown shape"),
    ] {
        let rule = format!("rule \"r\" {{\n  message = \"m\"\n  resource \"t\" {{\n    {action}\n  }}\n}}\n");
        Tree::new(&[("r.hcl", &rule)]).run(&["test", "r.hcl"]).exits(2).says("r.hcl:4:").says(complaint);
    }
}

/// A module that requires this version of a provider.
fn requiring(provider: &str, version: &str, rest: &str) -> String {
    let entry = format!("{provider} = {{ source = \"hashicorp/{provider}\", version = \"{version}\" }}");
    format!("terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\n{rest}")
}

#[test]
fn an_argument_that_may_be_null_is_warned_of_the_new_default() {
    let sizes = "variable \"sizes\" {\n  type = map(object({ sku = optional(string), tier = optional(string, \"Basic\") }))\n}\n";
    let variables = format!(
        "{sizes}variable \"unset\" {{\n  default = null\n}}\nvariable \"needed\" {{}}\nlocals {{\n  alias = var.unset\n}}\n"
    );
    for (sku, is_warned) in [
        ("var.unset", true),
        ("local.alias", true),
        ("each.value.sku", true),
        ("try(var.needed.sku, null)", true),
        ("lookup(var.needed, \"sku\", null)", true),
        ("var.needed ? \"Basic\" : null", true),
        ("each.value.tier", false),
        ("var.needed", false),
        ("coalesce(var.unset, \"Basic\")", false),
        ("var.unset != null ? var.unset : \"Basic\"", false),
        ("var.unset == null ? \"Basic\" : var.unset", false),
    ] {
        let address = format!("resource \"azurerm_public_ip\" \"a\" {{\n  for_each = var.sizes\n  sku = {sku}\n}}\n");
        let ran = Tree::new(&[("main.tf", &address), ("variables.tf", &variables)]).run(&["migrate", "azurerm@4"]);
        let warning = "`sku` may be null, and its default changes from `\"Basic\"` to `\"Standard\"`";
        assert_eq!(ran.stdout.contains(warning), is_warned, "{sku}\n{}", ran.stdout);
    }
}

#[test]
fn a_null_that_a_rewrite_keeps_is_warned_of_too() {
    let subnet = "variable \"on\" {\n  default = null\n}\n\nresource \"azurerm_subnet\" \"a\" {\n  \
        enforce_private_link_endpoint_network_policies = var.on\n}\n";
    let ran = Tree::new(&[("main.tf", subnet)]).run(&["migrate", "azurerm@4"]).exits(1);
    ran.says("`private_endpoint_network_policies` may be null");
}

#[test]
fn a_position_in_a_list_that_became_a_set_is_not_moved() {
    let network = "variable \"ranges\" {\n  default = [\"10.0.0.0/16\"]\n}\n\n\
        resource \"azurerm_virtual_network\" \"a\" {\n  address_space = var.ranges\n}\n\n\
        output \"first\" {\n  value = azurerm_virtual_network.a.address_space[0]\n}\n";
    let tree = Tree::new(&[("main.tf", network)]);
    tree.run(&["migrate", "azurerm@4"]).exits(1).says("a set has no order");
    assert_eq!(tree.read("main.tf"), network);
}

#[test]
fn a_warning_about_old_code_outlasts_the_raised_constraint_by_one_run() {
    let tree = Tree::new(&[("main.tf", &requiring("aws", "~> 4.0", ""))]);
    tree.run(&["migrate", "aws@6"]).exits(1).says("written for aws `~> 4.0`, more than one major version behind");
    assert_eq!(tree.read("main.tf"), requiring("aws", "~> 6.0", ""));
    tree.run(&["migrate", "aws@6"]).exits(0);

    let authorization = "resource \"aws_config_aggregate_authorization\" \"a\" {\n  \
        account_id = \"1\"\n  region     = \"eu-west-1\"\n}\n";
    let tree = Tree::new(&[("main.tf", &requiring("aws", "~> 5.0", authorization))]);
    tree.run(&["migrate", "aws@6"]).exits(1).says("renaming it replaces").never_says("major version behind");
    assert_eq!(tree.read("main.tf"), requiring("aws", "~> 6.0", authorization));
    tree.run(&["migrate", "aws@6"]).exits(0);
}

#[test]
fn a_called_module_that_is_not_migrated_must_allow_the_new_version() {
    let calls = "module \"near\" {\n  source = \"../near\"\n}\n\nmodule \"far\" {\n  source = \"acme/far/aws\"\n}\n\n\
        module \"open\" {\n  source = \"../open\"\n}\n";
    let manifest = r#"{"Modules": [{"Key": "far", "Source": "host/acme/far/aws", "Dir": ".terraform/modules/far"}]}"#;
    let tree = Tree::new(&[
        ("app/main.tf", calls),
        ("app/.terraform/modules/modules.json", manifest),
        ("app/.terraform/modules/far/main.tf", &requiring("aws", ">= 5.0, < 6.0", "")),
        ("near/main.tf", "module \"inner\" {\n  source = \"./inner\"\n}\n"),
        ("near/inner/main.tf", &requiring("aws", "~> 5.0", "")),
        ("open/main.tf", &requiring("aws", ">= 5.0", "")),
    ]);
    let ran = tree.run(&["migrate", "aws@6", "app"]).exits(1).says("module.near still requires aws `~> 5.0`");
    ran.says("module.far still requires aws `>= 5.0, < 6.0`").never_says("module.open");
    tree.run(&["migrate", "aws@6"]).exits(1).says("module.far still").never_says("module.near");
}

#[test]
fn messages_name_the_type_and_the_values() {
    let main = format!("{OLD_ADDRESS}resource \"aws_worklink_fleet\" \"a\" {{}}\n");
    let ran = Tree::new(&[("main.tf", &main)]).run(&["migrate", "aws@6", "--format", "concise"]).exits(1);
    ran.says("no longer has this type (aws_worklink_fleet)").says("`vpc` to `domain`, `true` becoming `\"vpc\"`");
}

const REFUSED: &str = r#"data "aws_subnet_ids" "gone" {}

resource "aws_db_instance" "orders" {
  name     = "orders"
  address  = "db.example.com"
  password = ["a"]
  timeouts = {}

  tags {}
  blue_green_update {}
  blue_green_update {}

  dynamic "s3_import" {
    for_each = []

    content {
      bucket_name           = "b"
      ingestion_role        = "r"
      source_engine         = "mysql"
      source_engine_version = "8"
      folder                = "f"
    }
  }

  lifecycle {
    ignore_changes = [security_group_names]
  }
}

resource "aws_security_group" "all" {
  count = 1
  arn   = try(var.settings.arn, null)
  ingress {
    from_port = 1
    to_port   = 1
    protocol  = "tcp"
  }
}

output "reads" {
  value = [
    aws_db_instance.orders.db_name,
    aws_db_instance.orders.master_user_secret.secret_arn,
    aws_security_group.all[0].ingress[0],
    aws_security_group.all[*].title,
    aws_security_group.all[*].tags.anything,
  ]
}

variable "settings" {}
"#;

#[test]
fn whatever_the_new_schema_refuses_is_an_error() {
    let report = Tree::new(&[("main.tf", REFUSED)]).json(&["migrate", "aws@6"]);
    let told = |finding: &serde_json::Value| {
        assert_eq!([&finding["rule"], &finding["severity"]], ["aws-6-schema", "error"]);
        format!("{} {}", finding["line"], finding["message"].as_str().unwrap().split_once(": ").unwrap().1)
    };
    assert_eq!(
        report["findings"].as_array().unwrap().iter().map(told).collect::<Vec<_>>(),
        [
            "1 there is no such type",
            "3 `instance_class` is required",
            "4 there is no argument `name`",
            "5 `address` can only be read",
            "6 `password` takes a single value",
            "7 `timeouts` is a block, and takes no `=`",
            "9 `tags` is an argument, and needs `=`",
            "11 `blue_green_update` has too many blocks; the most is 1",
            "21 there is no argument `folder`",
            "26 there is no attribute `security_group_names`",
            "43 `master_user_secret` is a collection, so take an element first",
            "44 `ingress` is a set, which has no index",
            "45 there is no attribute `title`",
        ]
    );
}

#[test]
fn the_schema_spares_code_for_a_later_release_and_follows_calls() {
    let unknown = "resource \"aws_of_next_year\" \"a\" {}\n";
    for version in [">= 6.999", "~> 7.0"] {
        Tree::new(&[("main.tf", &requiring("aws", version, unknown))]).run(&["migrate", "aws@6"]).exits(0);
    }
    let tree =
        Tree::new(&[("app/main.tf", "module \"net\" {\n  source = \"../net\"\n}\n"), ("net/main.tf", OLD_ADDRESS)]);
    tree.run(&["migrate", "aws@6", "app"]).exits(1).says("refuses module.net").says("there is no argument `vpc`");
    tree.run(&["migrate", "aws@6"]).exits(0);
}

#[test]
fn a_lock_file_shows_code_that_is_two_majors_behind() {
    let lock = "provider \"registry.terraform.io/hashicorp/aws\" {\n  version = \"4.67.0\"\n}\n";
    let tree = Tree::new(&[("main.tf", &requiring("aws", ">= 3.0", "")), (".terraform.lock.hcl", lock)]);
    tree.run(&["migrate", "aws@6"]).exits(1).says("written for aws `4.67.0`");
}

#[test]
fn a_locked_old_schema_stops_no_rewrite_and_the_lints_see_the_new_one() {
    let lock = "provider \"registry.terraform.io/hashicorp/aws\" {\n  version = \"5.100.0\"\n}\n";
    let rest = "data \"aws_region\" \"here\" {}\n\nresource \"aws_eip\" \"a\" {}\n\nlocals {\n  address = aws_eip.a\n}\n\n\
        output \"region\" {\n  value = data.aws_region.here.name\n}\n\noutput \"zone\" {\n  value = local.address.zone\n}\n";
    let tree = Tree::new(&[("main.tf", &requiring("aws", "~> 5.0", rest)), (".terraform.lock.hcl", lock)]);
    tree.run(&["migrate", "aws@6"]).exits(1).says("error[unknown-attribute]").says("with aws 6.");
    assert_eq!(tree.read("main.tf"), requiring("aws", "~> 6.0", &rest.replace("here.name", "here.region")));
    tree.run(&["migrate", "aws@6", "--ignore", "aws-6-schema"]).exits(0);
}
