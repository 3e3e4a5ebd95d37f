//! The command line: arguments, prompts, output and exit codes.
//!
//! A subcommand is one file in `commands`. One that runs rules builds a [`run::Run`], which does the rest.

mod args;
mod commands;
mod output;
mod progress;
mod prompt;
mod run;
mod terminal;

use std::process::ExitCode;

use clap::builder::styling::{AnsiColor, Styles};
use clap::{ColorChoice, Parser};

use commands::Command;

const STYLES: Styles = Styles::styled()
    .header(AnsiColor::Green.on_default().bold())
    .usage(AnsiColor::Green.on_default().bold())
    .literal(AnsiColor::Cyan.on_default().bold())
    .placeholder(AnsiColor::Cyan.on_default());

const EXIT_CODES: &str = "Exit codes:
  0  nothing is left to do
  1  errors or warnings remain, or a dry run has a diff
  2  wrong usage, a refused change, or a file that could not be read or written";

/// Finds collection and type mistakes in Terraform and OpenTofu code, and rewrites them in place
#[derive(Parser)]
#[command(name = "tfmod", version, styles = STYLES, after_help = EXIT_CODES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// When to use colour. `auto` respects NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    color: ColorChoice,
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Clean = 0,
    Findings = 1,
    Failure = 2,
    /// As a shell reports an interrupt.
    Interrupted = 130,
}

/// Runs the `tfmod` command with the process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    terminal::set_color(cli.color);
    let exit = cli.command.run().unwrap_or_else(|error| {
        terminal::error(&error);
        Exit::Failure
    });
    ExitCode::from(exit as u8)
}
