//! A real OpenTofu or Terraform, run on a scratch tree with no provider and no network.

use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Ran, Tree, has};

/// The engine on `PATH`. Without one, a test says that it is skipped; under CI it fails.
pub fn installed() -> Option<&'static str> {
    static ENGINE: LazyLock<Option<&str>> = LazyLock::new(|| {
        let runs = |program: &&str| std::process::Command::new(program).arg("-help").output().is_ok();
        ["tofu", "terraform"].into_iter().find(runs).or_else(|| has("tofu").then_some("tofu"))
    });
    *ENGINE
}

pub struct Engine<'a> {
    pub program: &'static str,
    pub tree: &'a Tree,
    pub root: &'a str,
}

impl Engine<'_> {
    pub fn run(&self, args: &[&str]) -> Ran {
        let mut command = self.tree.command(self.program);
        command.current_dir(self.tree.path(self.root)).args(args).arg("-no-color");
        Ran::of(command.env("CHECKPOINT_DISABLE", "1").env("TF_CLI_CONFIG_FILE", "/dev/null"))
    }

    /// The plan as JSON, or the engine's complaint.
    pub fn plan(&self, flags: &[&str]) -> Result<Value, String> {
        let no_plugins = tempfile::tempdir().unwrap();
        self.checked(&["init", "-input=false", &format!("-plugin-dir={}", no_plugins.path().display())])?;
        self.checked(&[&["plan", "-input=false", "-out=plan.bin"], flags].concat())?;
        let mut show = self.tree.command(self.program);
        show.current_dir(self.tree.path(self.root)).args(["show", "-json", "plan.bin"]).env("CHECKPOINT_DISABLE", "1");
        Ok(Ran::of(&mut show).json())
    }

    pub fn checked(&self, args: &[&str]) -> Result<(), String> {
        let ran = self.run(args);
        if ran.code == Some(0) { Ok(()) } else { Err(ran.stderr) }
    }
}

/// Each resource and output of a plan that is not left as it is, with its action and new value.
pub fn changes(plan: &Value) -> Vec<String> {
    let resources = plan["resource_changes"].as_array().into_iter().flatten();
    let outputs = plan["output_changes"].as_object().into_iter().flatten();
    let all = resources.map(|resource| (resource["address"].to_string(), &resource["change"]));
    all.chain(outputs.map(|(name, change)| (name.clone(), change)))
        .filter(|(_, change)| change["actions"][0] != "no-op")
        .map(|(address, change)| format!("{address} {} {}", change["actions"], change["after"]))
        .collect()
}
