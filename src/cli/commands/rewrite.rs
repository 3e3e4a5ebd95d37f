//! `tfmod rewrite`

use std::sync::Arc;

use clap::Args;

use crate::api::Rules;
use crate::cli::Exit;
use crate::cli::args::{InputArgs, OutputArgs, SelectionArgs, WriteArgs};
use crate::cli::run::Run;
use crate::rule_language::one_off;
use crate::source::Error;

#[derive(Args)]
pub struct Rewrite {
    /// An expression in which upper-case names are holes: 'length(X) == 0'
    #[arg(allow_hyphen_values = true)]
    pattern: String,

    /// What to write in its place, with the same holes
    #[arg(allow_hyphen_values = true)]
    replacement: String,

    #[command(flatten)]
    input: InputArgs,

    /// Rewrite only where this holds: 'is_set(X)'
    #[arg(long = "where", value_name = "CONDITION")]
    condition: Option<String>,

    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Rewrite {
    pub fn run(self) -> Result<Exit, Error> {
        let Self { pattern, replacement, input, condition, write, output } = self;
        let rule = Arc::new(one_off(&pattern, &replacement, condition.as_deref())?);
        let rules = Rules::exactly([rule]);
        Run { input, selection: SelectionArgs::default(), output, rules }.fix(&write, true)
    }
}
