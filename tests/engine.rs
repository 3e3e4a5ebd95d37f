//! A real OpenTofu or Terraform, run on a scratch tree with no provider and no network.

use crate::support::{Ran, Tree};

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
}
