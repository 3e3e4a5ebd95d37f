//! `tfmod rename`

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueHint};

use super::request::{RequestRun, Verb, out_of_reach};
use crate::cli::Exit;
use crate::cli::args::{OutputArgs, WriteArgs};
use crate::refactor;
use crate::source::Error;
use crate::terraform::Symbol;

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
    /// A var file of the module that lies outside its directory. May be repeated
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
        let rename = refactor::Rename::parse(&old, &new).map_err(|refusal| Error::new(refusal.to_string()))?;
        let (from, outcome) = (rename.from.clone(), format!("to {}", rename.to));
        let (verb, subject) = (Verb { present: "rename", past: "Renamed" }, from.to_string());
        RequestRun { request: Arc::new(rename), verb, subject, outcome, module, var_files, write, output }
            .run(|survey| advice(&from).into_iter().chain(out_of_reach(survey, &from)).collect())
    }
}

fn advice(renamed: &Symbol) -> Option<String> {
    Some(match renamed {
        Symbol::Variable(name) => {
            format!("not changed: TF_VAR_{name}, `-var` flags, Terragrunt inputs, workspace variables, and callers elsewhere")
        }
        Symbol::Output(_) => {
            "not changed: remote state readers, Terragrunt dependencies, scripts that run `output`, and callers elsewhere".into()
        }
        Symbol::Call(_) => "run `init` again before you plan, to install the module under its new name".into(),
        Symbol::Local(_) | Symbol::Resource { .. } => return None,
    })
}
