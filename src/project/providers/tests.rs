use std::path::Path;
use std::sync::Arc;

use crate::project::{Module, Project, Revision};

const BUCKET: &str = "resource \"aws_s3_bucket\" \"it\" {}\n";
const AWS_6_0: &str = "hashicorp/aws 6.0.0 (Exact)";

fn requiring(entry: &str) -> String {
    format!("terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\n")
}

fn calling(directory: &str) -> String {
    format!("module \"{directory}\" {{\n  source = \"../{directory}\"\n}}\n")
}

fn module<'a>(project: &'a Project, directory: &str) -> &'a Module {
    project.module(project.module_in(Path::new(directory)).unwrap())
}

/// The provider of the block named `it`.
fn provider_in(project: &Project, directory: &str) -> String {
    let module = module(project, directory);
    let (_, block) = module.blocks().find(|(symbol, _)| symbol.name() == "it").unwrap();
    module.provider_of(block).map_or("none".into(), |provider| format!("{provider:?}"))
}

fn provider(text: &str) -> String {
    provider_in(&Project::in_memory([("root/main.tf", text)]), "root")
}

#[test]
fn every_way_to_state_a_version_counts() {
    for settings in [
        requiring(r#"aws = { source = "hashicorp/aws", version = "6.0.0" }"#),
        requiring(r#"aws = { source = "Registry.OpenTofu.org/HashiCorp/aws", version = "= 6.0.0" }"#),
        requiring(r#"aws = { "source" = "registry.terraform.io/hashicorp/aws", "version" = "6.0" }"#),
        requiring(r#"aws = { version = "6.0.0", configuration_aliases = [aws.west] }"#),
        requiring(r#"aws = "6.0.0""#),
        requiring(r#"aws = ">= 6.0""#) + "provider \"aws\" {\n  version = \"<= 6.0.0\"\n}\n",
        requiring(r#"cloud = { source = "hashicorp/aws", version = "6.0.0" }"#),
    ] {
        assert_eq!(provider(&(settings.clone() + BUCKET)), AWS_6_0, "{settings}");
    }
    assert!(provider(BUCKET).ends_with("(OtherMajors)"));
    assert!(provider(&(requiring(r#"aws = "6.0.0-beta1""#) + BUCKET)).ends_with("(OtherMajors)"));
}

#[test]
fn json_and_override_files_count() {
    let json = r#"{ "terraform": { "required_providers": { "x": { "source": "hashicorp/aws", "version": "6.0.0" } } },
        "resource": { "aws_vpc": { "it": { "provider": "x.west" } } } }"#;
    assert_eq!(provider_in(&Project::in_memory([("root/main.tf.json", json)]), "root"), AWS_6_0);
    let (base, over) = (requiring(r#"aws = "~> 5.0""#) + BUCKET, requiring(r#"aws = "6.0.0""#));
    let project = Project::in_memory([("root/main.tf", &*base), ("root/a_override.tf", &*over)]);
    assert_eq!(provider_in(&project, "root"), AWS_6_0);
}

#[test]
fn the_source_decides_and_not_the_prefix() {
    for entry in [
        r#"aws = { source = "example/aws" }"#,
        r#"aws = { source = "mirror.example.com/hashicorp/aws" }"#,
        r#"aws = { source = var.source }"#,
        r#"aws = "~> 2.0""#,
    ] {
        assert_eq!(provider(&(requiring(entry) + BUCKET)), "none", "{entry}");
    }
    let renamed = requiring(r#"cloud = { source = "hashicorp/aws", version = "6.0.0" }"#);
    for named in ["cloud", "cloud.west", "cloud.west[each.key]", "\"cloud.west\""] {
        assert_eq!(provider(&format!("{renamed}data \"other_kind\" \"it\" {{\n  provider = {named}\n}}\n")), AWS_6_0);
    }
    let beta = provider("resource \"google_project\" \"it\" {\n  provider = google-beta\n}\n");
    assert!(beta.starts_with("hashicorp/google ") && beta.ends_with("(StandIn)"), "{beta}");
    assert_eq!(provider("variable \"it\" {}\nprovider \"it\" {}\n"), "none");
}

#[test]
fn each_kind_of_block_finds_its_schema() {
    let text = "provider \"aws\" {}\nresource \"terraform_data\" \"a\" {}\ndata \"terraform_remote_state\" \"b\" {}\n\
        ephemeral \"random_password\" \"c\" {}\n";
    let project = Project::in_memory([("root/main.tf", text)]);
    let root = module(&project, "root");
    let blocks: Vec<_> = project.top_blocks(root.id).collect();
    for (position, name) in ["region", "triggers_replace", "outputs", "length"].into_iter().enumerate() {
        assert!(root.schema_of(blocks[position]).unwrap().attributes.contains_key(name), "{name}");
    }
}

#[test]
fn a_file_that_does_not_parse_may_hide_a_source() {
    assert_eq!(provider_in(&Project::in_memory([("root/main.tf", BUCKET), ("root/versions.tf", "{")]), "root"), "none");
}

#[test]
fn constraints_reach_the_whole_configuration() {
    let (root, pinned) = (calling("middle") + &calling("pinned") + BUCKET, requiring(r#"aws = "6.0.0""#));
    let (middle, other) = (calling("leaf"), requiring(r#"aws = "5.16.0""#) + &calling("leaf"));
    let files = [
        ("root/main.tf", &*root),
        ("pinned/main.tf", &*pinned),
        ("middle/main.tf", &*middle),
        ("leaf/main.tf", BUCKET),
        ("other/main.tf", &*other),
    ];
    let project = Project::in_memory(files);
    assert_eq!(provider_in(&project, "root"), AWS_6_0);
    assert_eq!(provider_in(&project, "leaf"), "hashicorp/aws 5.16.0 6.0.0 (Exact)");
}

#[test]
fn modules_that_call_each_other_keep_their_own_constraints() {
    let (a, b) = (requiring(r#"aws = "6.0.0""#) + &calling("b") + BUCKET, calling("a"));
    assert_eq!(provider_in(&Project::in_memory([("a/main.tf", &*a), ("b/main.tf", &*b)]), "a"), AWS_6_0);
}

#[test]
fn a_revision_replaces_just_the_modules_whose_providers_change() {
    let root = |version: &str| requiring(&format!("aws = \"{version}\"")) + &calling("leaf") + BUCKET;
    let project = Project::in_memory([("root/main.tf", &*root("6.0.0")), ("leaf/main.tf", BUCKET)]);
    let file = module(&project, "root").files[0];
    let revised = |text: String| project.revised(Revision { texts: vec![(file, text)], ..Revision::default() });
    let leaf = module(&project, "leaf").id.index();

    let commented = revised(root("6.0.0") + "# A comment.\n");
    assert_eq!(provider_in(&commented, "root"), AWS_6_0);
    assert!(Arc::ptr_eq(&project.modules()[leaf], &commented.modules()[leaf]));

    assert_eq!(provider_in(&revised(root("5.16.0")), "leaf"), "hashicorp/aws 5.16.0 (Exact)");
    assert_eq!(provider_in(&project, "leaf"), AWS_6_0);
}
