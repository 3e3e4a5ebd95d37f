//! `tfmod completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::cli::{Cli, Exit, terminal};
use crate::source::Error;

#[derive(Args)]
pub struct Completions {
    /// The shell to complete in
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<Exit, Error> {
        // The generator panics if its writer fails, so it does not get the real stream.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tfmod", &mut script);
        terminal::print_bytes([script])?;
        Ok(Exit::Clean)
    }
}
