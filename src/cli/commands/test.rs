//! `tfmod test`

use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use clap::{Args, ValueHint};

use crate::api::Library;
use crate::cli::{Exit, terminal};
use crate::disk::Workers;
use crate::driver::{Shortfall, try_example};
use crate::report::inert;
use crate::rule_language::Definition;
use crate::source::Error;

const PASSED: Style = AnsiColor::Green.on_default().bold();
const FAILED: Style = AnsiColor::Red.on_default().bold();
const UNTESTED: Style = AnsiColor::Yellow.on_default().bold();

#[derive(Args)]
pub struct Test {
    /// Rule files, and directories of them
    #[arg(value_name = "PATH", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
}

impl Test {
    pub fn run(self) -> Result<Exit, Error> {
        let workers = Workers::new(None)?;
        let definitions = workers.run(|| Library::default().definitions(&self.paths))?;
        let (mut passed, mut failed) = (0, 0);
        for definition in &definitions {
            let failures = workers.run(|| failures(definition));
            passed += definition.examples.len() - failures.len();
            failed += failures.len();
            let (style, verdict) = match (&definition.examples[..], &failures[..]) {
                ([], _) => (UNTESTED, "untested"),
                (_, []) => (PASSED, "ok"),
                _ => (FAILED, "failed"),
            };
            terminal::print([format!("{style}{verdict:<8}{style:#} {}\n{}", definition.rule.name, failures.concat())])?;
        }
        terminal::print([format!("\n{passed} passed, {failed} failed\n")])?;
        Ok(if failed == 0 { Exit::Clean } else { Exit::Findings })
    }
}

fn failures(definition: &Definition) -> Vec<String> {
    let path = inert::path(&definition.source.path);
    let failed = definition.examples.iter().filter_map(|example| {
        let shortfall = try_example(&definition.rule, example).err()?;
        let mut text = format!("  {path}:{}: {}\n", example.line, inert::line(&shortfall.to_string()));
        if let Shortfall::Result { expected, actual } = &shortfall {
            for (heading, code) in [("expected", expected), ("actual", actual)] {
                text += &format!("    {heading}:\n");
                text.extend(code.lines().map(|line| format!("      {}\n", inert::line(line))));
            }
        }
        Some(text)
    });
    failed.collect()
}
