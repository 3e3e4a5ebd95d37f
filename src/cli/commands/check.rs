//! `tfmod check`

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::api::Rules;
use crate::cli::Exit;
use crate::cli::args::{InputArgs, OutputArgs, SelectionArgs};
use crate::cli::run::Run;
use crate::source::Error;

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    /// Record today's findings in this file in place of reporting them, for `--baseline` to hide
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Rules")]
    #[arg(conflicts_with_all = ["baseline", "format"])]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Check {
    pub fn run(self) -> Result<Exit, Error> {
        let Self { input, selection, write_baseline, output } = self;
        let run = Run { input, selection, output, rules: Rules::built_in() };
        match write_baseline {
            Some(file) => run.write_baseline(&file),
            None => run.check(),
        }
    }
}
