//! `tfmod check`

use clap::Args;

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
    #[command(flatten)]
    output: OutputArgs,
}

impl Check {
    pub fn run(self) -> Result<Exit, Error> {
        let Self { input, selection, output } = self;
        Run { input, selection, output, rules: Rules::built_in() }.check()
    }
}
