//! `tfmod fix`

use clap::Args;

use crate::api::Rules;
use crate::cli::Exit;
use crate::cli::args::{InputArgs, OutputArgs, SelectionArgs, WriteArgs};
use crate::cli::run::Run;
use crate::source::Error;

#[derive(Args)]
pub struct Fix {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    write: WriteArgs,
    /// Also apply fixes that could change a plan that works
    #[arg(long = "unsafe", help_heading = "Writing")]
    unsafe_fixes: bool,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Fix {
    pub fn run(self) -> Result<Exit, Error> {
        let Self { input, write, unsafe_fixes, selection, output } = self;
        Run { input, selection, output, rules: Rules::built_in() }.fix(&write, unsafe_fixes)
    }
}
