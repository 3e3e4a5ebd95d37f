//! The `tfmod` command.

mod allocator;

use std::process::ExitCode;

fn main() -> ExitCode {
    tfmod::run_command()
}
