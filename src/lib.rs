//! Finds collection and type mistakes in Terraform and OpenTofu code, and rewrites them in place.
//!
//! Open a [`Workspace`], then [`check`](Workspace::check) it, or [`plan`](Workspace::plan) its
//! fixes, look at their [`diff`](Plan::diff) and [`write`](Plan::write) them.
//!
//! ```
//! use tfmod::{Options, Severity, Workspace};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let directory = tempfile::tempdir()?;
//! let file = directory.path().join("main.tf");
//! std::fs::write(&file, r#"
//! resource "terraform_data" "zone" {
//!   for_each = ["a", "b"]
//! }
//! "#)?;
//!
//! let workspace = Workspace::open(Options::new([directory.path()]))?;
//!
//! let report = workspace.check();
//! let finding = &report.findings[0];
//! assert_eq!((finding.severity, finding.location.start.line), (Severity::Error, 3));
//!
//! let plan = workspace.plan();
//! assert!(String::from_utf8(plan.diff())?.contains(r#"+  for_each = toset(["a", "b"])"#));
//!
//! let written = plan.write();
//! assert!(written.errors.is_empty() && written.findings.is_empty());
//! assert!(std::fs::read_to_string(&file)?.contains("toset"));
//! # Ok(())
//! # }
//! ```

mod api;
mod cli;
mod disk;
mod driver;
mod edit;
mod eval;
mod lints;
mod project;
mod refactor;
mod repair;
mod report;
mod rule;
mod rule_language;
mod semantic;
mod source;
mod syntax;
mod terraform;
mod value;
mod verify;

pub use api::{Options, Plan, Workspace};
pub use driver::result::{AppliedFix, Edit, Finding, Fix, Location, Safety, Severity, Skip};
pub use report::Report;
pub use source::{Error, Position};

/// The binary's entry point. It is no part of the supported API.
#[doc(hidden)]
pub use cli::main as run_command;
