//! `tfmod reshape`

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueHint};

use super::keys::KeyArgs;
use super::mentions::out_of_reach;
use super::request::{RequestRun, Verb};
use crate::cli::Exit;
use crate::cli::args::{OutputArgs, WriteArgs};
use crate::refactor;
use crate::source::Error;

#[derive(Args)]
pub struct Reshape {
    /// var.NAME, whose type is list(object(...))
    #[arg(value_name = "VARIABLE")]
    variable: String,
    /// The module that declares it. Its callers are looked for under the working directory
    #[arg(value_name = "MODULE_DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    module: PathBuf,
    /// The attribute that becomes the key [default: that of the module's own `for_each`, or else `name` or `key`]
    #[arg(long, value_name = "ATTR")]
    key: Option<String>,
    /// Change this var file too, and use it in place of the guessed environments. Repeat it to stack files
    #[arg(long = "var-file", value_name = "FILE", value_hint = ValueHint::FilePath)]
    var_files: Vec<PathBuf>,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    keys: KeyArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Reshape {
    pub fn run(self) -> Result<Exit, Error> {
        let Self { variable, module, key, var_files, write, keys, output } = self;
        let reshape =
            refactor::Reshape::parse(&variable, key.as_deref(), keys.options(std::slice::from_ref(&module))?)?;
        let symbol = reshape.symbol();
        let (subject, outcome) = (symbol.to_string(), "into a map".to_owned());
        let verb = Verb { present: "reshape", past: "Reshaped" };
        RequestRun { request: Arc::new(reshape), verb, subject, outcome, module, var_files, write, output }
            .run(|survey| out_of_reach(survey, &symbol))
    }
}
