//! `tfmod move`

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueHint};

use super::mentions::out_of_reach;
use super::request::{RequestRun, Verb};
use crate::cli::Exit;
use crate::cli::args::{OutputArgs, WriteArgs};
use crate::refactor::Relocation;
use crate::source::Error;
use crate::terraform::Symbol;

#[derive(Args)]
pub struct Move {
    /// TYPE.NAME, data.TYPE.NAME or module.NAME; between files also var.NAME, local.NAME and output.NAME
    #[arg(value_name = "ADDRESS", required = true)]
    addresses: Vec<String>,
    /// module.NAME, parent, or FILE.tf
    #[arg(long, value_name = "TARGET")]
    to: String,
    /// Make a new module in this directory, given from MODULE_DIR as a call's `source` is
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    source: Option<String>,
    /// The module that declares them. Its callers are looked for under the working directory
    #[arg(long = "in", value_name = "MODULE_DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    module: PathBuf,
    /// Use this var file in place of the guessed environments. Repeat it to stack files, as in Terraform
    #[arg(long = "var-file", value_name = "FILE", value_hint = ValueHint::FilePath)]
    var_files: Vec<PathBuf>,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Move {
    pub fn run(self) -> Result<Exit, Error> {
        let Self { addresses, to, source, module, var_files, write, output } = self;
        let relocation = Relocation::parse(&addresses, &to, source.as_deref())?;
        let resources = relocation.readdressed().iter().filter(|symbol| matches!(symbol, Symbol::Resource { .. }));
        let resources: Vec<Symbol> = resources.cloned().collect();
        let (subject, outcome) = (relocation.subject(), format!("to {}", relocation.destination()));
        let verb = Verb { present: "move", past: "Moved" };
        RequestRun { request: Arc::new(relocation), verb, subject, outcome, module, var_files, write, output }
            .run(|survey| resources.iter().flat_map(|symbol| out_of_reach(survey, symbol)).collect())
    }
}
