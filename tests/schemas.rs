//! `tfmod schemas`, and what stored schemas mean for the other commands.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{BROKEN, Ran, TFMOD, Tree, has};

const ACME: &str = include_str!("schemas/acme.json");
const LOCK: &str = "provider \"registry.terraform.io/example/acme\" {\n  version = \"1.2.3\"\n}\n";
const STORED: &str = ".data/schemas/example+acme.schema";

fn listed(tree: &Tree, origin: &str) -> Vec<Value> {
    let all = tree.json(&["schemas"])["schemas"].as_array().unwrap().clone();
    all.into_iter().filter(|release| release["origin"] == origin).collect()
}

fn stored_versions(tree: &Tree) -> Vec<Value> {
    listed(tree, "stored").iter().map(|release| release["version"].clone()).collect()
}

#[test]
fn the_docs_list_what_is_embedded() {
    let tree = Tree::new(&[]);
    let list = tree.run(&["schemas"]).exits(0).says("hashicorp/aws").never_says("stored");
    assert!(include_str!("../docs/schemas.md").contains(&format!("$ tfmod schemas\n{}```", list.stdout)));
    assert!(listed(&tree, "embedded").iter().all(|release| release["resources"].as_u64() > Some(0)));
    assert!(tree.contents().is_empty());
}

#[test]
fn a_dump_takes_its_version_from_the_lock_file_or_a_flag() {
    let tree = Tree::new(&[("root/dump.json", ACME), ("root/.terraform.lock.hcl", LOCK)]);
    tree.run(&["schemas", "add", "root/dump.json"]).exits(0).says("stored example/acme 1.2.3");
    let release = json!({
        "source": "example/acme", "version": "1.2.3", "origin": "stored",
        "resources": 1, "data_sources": 1, "ephemeral_resources": 1,
    });
    assert_eq!(listed(&tree, "stored"), [release]);
    tree.run(&["schemas", "add", "root/dump.json", "--provider-version", "example/acme=1.10.0"]).exits(0);
    tree.run(&["schemas", "add", "root/dump.json"]).exits(0);
    assert_eq!(stored_versions(&tree), ["1.2.3", "1.10.0"]);
    tree.run(&["schemas"]).exits(0).says("stored (in ").says("1.2.3 1.10.0");
}

#[test]
fn a_dump_as_powershell_saves_it_is_stored_alike() {
    let text = format!("\u{feff}{}", ACME.replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let [plain, marked, wide] = [ACME.as_bytes(), text.as_bytes(), &utf16].map(|bytes| {
        let tree = Tree::new(&[(".terraform.lock.hcl", LOCK)]);
        tree.write("dump.json", bytes);
        tree.run(&["schemas", "add", "dump.json"]).exits(0);
        fs::read(tree.path(STORED)).unwrap()
    });
    assert!(plain == marked && plain == wide);
}

#[test]
fn commands_at_once_lose_no_release() {
    let tree = Tree::new(&[("dump.json", ACME)]);
    let versions = ["1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0", "1.5.0"];
    let running = versions.map(|version| {
        let flag = format!("--provider-version=example/acme={version}");
        tree.command(TFMOD).args(["schemas", "add", "dump.json", &flag]).stderr(Stdio::null()).spawn().unwrap()
    });
    for mut command in running {
        assert!(command.wait().unwrap().success());
    }
    assert_eq!(stored_versions(&tree), versions);
}

#[test]
fn bad_input_is_named_and_nothing_is_stored() {
    let tree = Tree::new(&[
        ("dump.json", ACME),
        ("cut.json", &ACME[..200]),
        ("plan.json", r#"{ "format_version": "1.2", "planned_values": {} }"#),
        ("future.json", &ACME.replace("\"1.0\"", "\"2.0\"")),
        ("odd.json", &ACME.replace("\"dynamic\"", "\"capsule\"")),
        ("address.json", &ACME.replace("registry.terraform.io/example", "../..")),
        ("locked/.terraform.lock.hcl", LOCK),
        ("merged/.terraform.lock.hcl", &format!("{LOCK}=======\n")),
    ]);
    let cases: &[(&[&str], &str)] = &[
        (&["dump.json"], "add `--provider-version example/acme=VERSION`"),
        (&["dump.json", "--provider-version=example/other=1.0.0"], "example/other, which is not in this file"),
        (&["dump.json", "--provider-version=example/acme=1.2"], "`1.2` is not a release"),
        (&["dump.json", "--provider-version=1.2.3"], "expected a source and a version"),
        (&["absent.json"], "absent.json: cannot read"),
        (&["cut.json"], "cut.json: not the output of `terraform providers schema -json`"),
        (&["plan.json"], "plan.json: it has no provider"),
        (&["future.json"], "`format_version` is 2.0"),
        (&["odd.json"], "in `acme_box`, the attribute `secret`"),
        (&["address.json"], "`../../acme` is not the address of a provider"),
        (&[], "there is no .terraform.lock.hcl here"),
        (&["merged"], ".terraform.lock.hcl:4:"),
        (&["locked", "--provider-version=example/acme=1.0.0"], "is for a file"),
        (&["locked", "--engine", "./absent"], "names no program"),
        (&["locked", "--engine", TFMOD], "no providers are installed here"),
    ];
    for (args, message) in cases {
        tree.run(&[&["schemas", "add"], *args].concat()).exits(2).says(message);
    }
    Ran::of(tree.command(TFMOD).env("PATH", "").args(["schemas", "add", "locked"])).exits(2).says("on the PATH");
    assert!(!tree.path(".data").exists());
}

#[test]
fn a_stored_file_that_cannot_be_used_stops_every_command_and_is_kept() {
    let good = include_bytes!("schemas/format-1.schema");
    let mut newer = good.to_vec();
    newer["tfmod schema\n".len()] = 2;
    let cases: [(&[u8], &str); 4] =
        [(&good[..good.len() - 1], "damaged"), (b"", "damaged"), (&newer, "in format 2"), (b"{}", "not a schema")];
    for (bytes, message) in cases {
        let tree = Tree::new(&[("main.tf", BROKEN), ("dump.json", ACME), (".terraform.lock.hcl", LOCK)]);
        tree.write(STORED, bytes);
        for command in [&["schemas"][..], &["check"], &["fix"], &["schemas", "add", "dump.json"]] {
            tree.run(command).exits(2).says("example+acme.schema: ").says(message);
        }
        assert_eq!((fs::read(tree.path(STORED)).unwrap(), tree.read("main.tf")), (bytes.to_vec(), BROKEN.into()));
    }
}

#[test]
fn a_broken_lock_file_is_mentioned_and_stops_nothing() {
    let tree = Tree::new(&[("main.tf", BROKEN), (".terraform.lock.hcl", "<<<<<<< HEAD\n")]);
    tree.run(&["fix", "--verbose"]).exits(0).says("ignored lock file ").says(".terraform.lock.hcl:1:");
}

/// The providers that conda-forge installs beside the engines, if `random` is among them.
fn plugins() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&path).map(|bin| bin.join("../plugins"));
    let found = candidates.find(|plugins| plugins.join("registry.terraform.io/hashicorp/random/3.9.0").is_dir());
    assert!(found.is_some() || env::var_os("CI").is_none(), "the random provider is needed under CI");
    if found.is_none() {
        _ = writeln!(io::stderr(), "skipped a test: the random provider is not installed");
    }
    found
}

#[test]
fn a_root_is_read_without_its_backend_and_left_as_it_is() {
    let root = "terraform {\n  backend \"local\" {}\n  required_providers {\n    \
        dice = { source = \"registry.terraform.io/hashicorp/random\", version = \"3.9.0\" }\n  }\n}\n";
    let Some(plugins) = plugins() else { return };
    for engine in ["terraform", "tofu"].into_iter().filter(|engine| has(engine)) {
        let tree = Tree::new(&[("root/main.tf", root)]);
        let init = ["-chdir=root", "init", "-backend=false", "-plugin-dir"];
        Ran::of(tree.command(engine).env("CHECKPOINT_DISABLE", "1").args(init).arg(&plugins)).exits(0);
        let embedded = listed(&tree, "embedded");
        let before = tree.contents();
        tree.run(&["schemas", "add", "root", "--engine", engine]).exits(0).says("stored hashicorp/random 3.9.0");
        assert!(tree.contents().into_iter().filter(|(path, _)| path.starts_with("root")).eq(before));
        let mut release = listed(&tree, "stored").remove(0);
        release["origin"] = "embedded".into();
        assert!(embedded.contains(&release), "{release}");

        tree.write("root/.terraform.lock.hcl", tree.read("root/.terraform.lock.hcl").replace("3.9.0", "3.8.0"));
        tree.run(&["schemas", "add", "root", "--engine", engine]).exits(2).says("cannot load the providers");
    }
}
