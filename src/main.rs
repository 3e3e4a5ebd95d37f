//! The `tfmod` command.

use std::process::ExitCode;

/// Parsing and evaluation make many small allocations on several threads, which this does faster.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    tfmod::run_command()
}
