//! `tfmod rename`

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueHint};

use super::mentions::out_of_reach;
use super::request::{RequestRun, Verb};
use crate::cli::Exit;
use crate::cli::args::{OutputArgs, WriteArgs};
use crate::refactor;
use crate::source::Error;

#[derive(Args)]
pub struct Rename {
    /// TYPE.NAME, data.TYPE.NAME, module.NAME, var.NAME, local.NAME or output.NAME
    #[arg(value_name = "OLD")]
    old: String,
    /// The new address, or just the new name
    #[arg(value_name = "NEW")]
    new: String,
    /// The module that declares it. Its callers are looked for under the working directory
    #[arg(value_name = "MODULE_DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    module: PathBuf,
    /// Change this var file too, and use it in place of the guessed environments. Repeat it to stack files
    #[arg(long = "var-file", value_name = "FILE", value_hint = ValueHint::FilePath)]
    var_files: Vec<PathBuf>,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Rename {
    pub fn run(self) -> Result<Exit, Error> {
        let Self { old, new, module, var_files, write, output } = self;
        let rename = refactor::Rename::parse(&old, &new)?;
        let (from, advice) = (rename.from, rename.advice());
        let (verb, subject) = (Verb { present: "rename", past: "Renamed" }, from.to_string());
        let outcome = format!("to {}", rename.to);
        RequestRun { request: Arc::new(rename), verb, subject, outcome, module, var_files, write, output }
            .run(|survey| advice.into_iter().chain(out_of_reach(survey, &from)).collect())
    }
}
