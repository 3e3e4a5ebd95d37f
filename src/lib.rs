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
//!
//! Texts can come from memory, and the results go back there. A refactor is a plan like any other.
//!
//! ```
//! use tfmod::{Options, Workspace};
//!
//! # fn main() -> Result<(), tfmod::Error> {
//! let mut options = Options::new(["unsaved"]);
//! options.texts.insert("unsaved/main.tf".into(), "variable \"size\" {}\n".into());
//! options.texts.insert("unsaved/prod.tfvars".into(), "size = 3\n".into());
//!
//! let workspace = Workspace::open(options)?;
//! let plan = workspace.rename("var.size", "disk_gb", "unsaved")?;
//!
//! let texts = plan.texts();
//! assert!(texts[1].path.ends_with("prod.tfvars"));
//! assert_eq!(texts[1].bytes.as_deref(), Some(&b"disk_gb = 3\n"[..]));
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
mod server;
mod source;
mod syntax;
mod terraform;
mod value;
mod verify;

pub use api::{BaselineChoice, NewText, Options, Plan, Workspace};
pub use driver::result::{AppliedFix, Edit, Finding, Fix, Location, Safety, Severity, Skip};
pub use report::{Report, Unchecked};
pub use source::{Error, Position};

/// The binary's entry point. It is no part of the supported API.
#[doc(hidden)]
pub use cli::main as run_command;
