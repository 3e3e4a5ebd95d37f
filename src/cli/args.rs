//! The groups of flags that several subcommands share.

use std::num::NonZeroU16;
use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

use crate::driver::result::Severity;
use crate::verify::Depth;

/// What to read.
#[derive(Args)]
pub struct InputArgs {
    /// Directories and files to work on [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,

    /// Use this var file in place of the guessed environments. Repeat it to stack files, as in Terraform
    #[arg(long = "var-file", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub var_files: Vec<PathBuf>,

    /// Set a variable, over the var files, as Terraform's `-var` does. May be repeated
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub variables: Vec<String>,

    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroU16>,
}

/// Which rules to run.
#[derive(Args, Default)]
#[command(next_help_heading = "Rules")]
pub struct SelectionArgs {
    /// Run only these rules and groups, separated by commas [default: correctness,suspicious,modernize]
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    pub select: Option<Vec<String>>,

    /// Do not run these rules and groups, separated by commas
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    pub ignore: Vec<String>,

    #[command(flatten)]
    pub files: RuleFileArgs,

    /// Report only the findings that this file does not record [default: the `baseline` of .tfmod.hcl]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub baseline: Option<PathBuf>,

    /// Report all findings, also those in the configured baseline
    #[arg(long, conflicts_with = "baseline")]
    pub no_baseline: bool,
}

/// Where the user's own rules are.
#[derive(Args, Default)]
pub struct RuleFileArgs {
    /// Load rules from this file, or from the .hcl files in this directory. May be repeated
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub rules: Vec<PathBuf>,
}

/// How changes are chosen and where they go.
#[derive(Args)]
#[command(next_help_heading = "Writing")]
pub struct WriteArgs {
    /// Write nothing; print a diff that `git apply` accepts
    #[arg(long)]
    pub dry_run: bool,

    /// Show each fix, unsafe ones too, and ask before applying it
    #[arg(short, long)]
    pub interactive: bool,

    /// Have Terraform or OpenTofu look at a scratch copy first, and write only if it finds nothing new
    #[arg(long, value_enum, value_name = "STEP")]
    pub verify: Option<Verification>,

    /// The program that `--verify` runs [default: `terraform` or `tofu` from the PATH]
    #[arg(long, value_name = "PROGRAM", requires = "verify", value_hint = ValueHint::CommandName)]
    pub engine: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Verification {
    /// Stop on a new error
    Validate,
    /// Also stop on a change to the infrastructure that the old code does not plan
    Plan,
}

/// What to print, and when to fail.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// How to print findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,

    /// Exit with 1 if a finding of this severity or a higher one remains
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t = Threshold::Warning)]
    pub fail_on: Threshold,

    /// Print counts for each rule in place of the findings, or beside a JSON or SARIF document
    #[arg(long)]
    pub statistics: bool,

    /// Print only findings that remain, the diff and errors
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,

    /// Also show the roots and environments that were found, what was left out, and every note
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Each finding with its source lines
    Text,
    /// One line for each finding
    Concise,
    /// One JSON object
    Json,
    /// A SARIF 2.1.0 log
    Sarif,
    /// GitHub Actions annotations
    Github,
}

/// The formats of a command that prints something other than findings.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum PlainFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Threshold {
    Error,
    Warning,
    Note,
}

impl Format {
    /// Whether the output is one document for a program to read.
    pub fn is_document(self) -> bool {
        matches!(self, Self::Json | Self::Sarif)
    }
}

impl From<Verification> for Depth {
    fn from(verification: Verification) -> Self {
        match verification {
            Verification::Validate => Self::Validate,
            Verification::Plan => Self::Plan,
        }
    }
}

impl From<Threshold> for Severity {
    fn from(threshold: Threshold) -> Self {
        match threshold {
            Threshold::Error => Self::Error,
            Threshold::Warning => Self::Warning,
            Threshold::Note => Self::Note,
        }
    }
}
