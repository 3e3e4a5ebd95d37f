//! `tfmod lsp`

use clap::Args;

use crate::cli::Exit;
use crate::server::{Parting, serve};
use crate::source::Error;

#[derive(Args)]
pub struct Lsp {
    /// Has no effect; some editors always pass it
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Result<Exit, Error> {
        // The protocol asks for 1 where the editor leaves without a `shutdown`.
        Ok(if serve()? == Parting::AfterShutdown { Exit::Clean } else { Exit::Findings })
    }
}
