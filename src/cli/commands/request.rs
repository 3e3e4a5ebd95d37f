//! What `rename`, `reshape` and `move` share: one change to one module, made whole or refused.

use std::path::PathBuf;
use std::sync::Arc;

use crate::api::{Rules, obstacle_to_request};
use crate::cli::args::{InputArgs, OutputArgs, SelectionArgs, WriteArgs};
use crate::cli::run::Run;
use crate::cli::{Exit, output, terminal};
use crate::disk::Survey;
use crate::refactor::request::{self, Request};
use crate::report::{Mode, counted};
use crate::source::Error;

pub struct RequestRun {
    pub request: Arc<dyn Request>,
    pub verb: Verb,
    /// What the verb applies to: "var.size".
    pub subject: String,
    /// What becomes of it: "to var.disk_gb".
    pub outcome: String,
    pub module: PathBuf,
    pub var_files: Vec<PathBuf>,
    pub write: WriteArgs,
    pub output: OutputArgs,
}

pub struct Verb {
    pub present: &'static str,
    pub past: &'static str,
}

impl RequestRun {
    /// `afterwards` gives notes on what the change could not reach.
    pub fn run(self, afterwards: impl FnOnce(&Survey) -> Vec<String>) -> Result<Exit, Error> {
        let Self { request, verb, subject, outcome, module, var_files, write, output } = self;
        let directory = module.canonicalize().map_err(|error| Error::io(&module, "read", &error))?;
        if !directory.is_dir() {
            return Err(Error::at(&module, "MODULE_DIR must be a directory"));
        }
        let rule = Arc::new(request::rule(request.clone(), directory.clone()));
        let rules = Rules::exactly([rule]);
        let input = InputArgs { paths: vec![".".into(), module], var_files, variables: Vec::new(), jobs: None };
        let mut fixing = Run { input, selection: SelectionArgs::default(), output, rules }.prepare(&write, true)?;
        let mut notes = fixing.workspace.rehearse(&*request, &directory).map_err(|error| request.refused(&error))?;
        fixing.workspace.survey.units.retain(|unit| unit.has_module(&directory));

        let Some(mut report) = fixing.run() else { return Ok(Exit::Interrupted) };
        if let Some(why) = obstacle_to_request(&report) {
            return Err(request.refused(&why));
        }
        // The usual summary speaks of findings and `--unsafe`, which mean nothing here.
        report.findings.clear();
        let is_quiet = std::mem::replace(&mut fixing.output.quiet, true);
        let exit = output::finish(&report, fixing.mode(), &fixing.workspace.selection.known, &fixing.output)?;
        if !report.applied.is_empty() {
            notes.extend(afterwards(&fixing.workspace.survey));
            notes.iter().for_each(|note| terminal::note(note));
        }
        if !is_quiet {
            let files = counted(report.changed_files.len(), "file");
            terminal::say(&match fixing.mode() {
                _ if report.changed_files.is_empty() => format!("Nothing was {}.\n", verb.past.to_lowercase()),
                Mode::DryRun => format!("Would {} {subject} {outcome} in {files}.\n", verb.present),
                _ => format!("{} {subject} {outcome} in {files}.\n", verb.past),
            });
        }
        Ok(exit)
    }
}
