//! `tfmod fix`

use clap::Args;

use super::keys::KeyArgs;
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
    keys: KeyArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Fix {
    pub fn run(self) -> Result<Exit, Error> {
        let Self { input, write, unsafe_fixes, keys, selection, output } = self;
        let rules = Rules { known: keys.rules(&input.paths)?, ..Rules::built_in() };
        Run { input, selection, output, rules }.fix(&write, unsafe_fixes)
    }
}
