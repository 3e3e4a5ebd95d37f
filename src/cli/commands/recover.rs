//! `tfmod recover`

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::cli::{Exit, terminal};
use crate::disk::recover;
use crate::report::{counted, inert};
use crate::source::Error;

#[derive(Args)]
pub struct Recover {
    /// Directories to look in [default: .]
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    directories: Vec<PathBuf>,
}

impl Recover {
    pub fn run(self) -> Result<Exit, Error> {
        let recovery = recover(&self.directories)?;
        recovery.restored.iter().for_each(|file| terminal::say(&format!("restored {}\n", inert::path(file))));
        recovery.errors.iter().for_each(terminal::error);
        if !recovery.errors.is_empty() {
            return Ok(Exit::Failure);
        }
        terminal::say(&match recovery.writes {
            0 => "No write is unfinished.\n".to_owned(),
            _ => format!("Put back {}. No change is half made.\n", counted(recovery.restored.len(), "file")),
        });
        Ok(Exit::Clean)
    }
}
