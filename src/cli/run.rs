//! What every command that runs rules does: load, run the engine, ask, write, print.

use std::path::Path;

use super::args::{InputArgs, OutputArgs, SelectionArgs, WriteArgs};
use super::output::Listing;
use super::progress::with_progress;
use super::prompt::Dialogue;
use super::{Exit, output, terminal};
use crate::api::{BaselineChoice, Destination, Options, Rules, Workspace};
use crate::disk::defer_signals;
use crate::report::{Mode, Report, counted, inert, summary};
use crate::source::Error;
use crate::verify::Verifier;

pub struct Run {
    pub input: InputArgs,
    pub selection: SelectionArgs,
    pub output: OutputArgs,
    pub rules: Rules,
}

impl Run {
    pub fn check(self) -> Result<Exit, Error> {
        let (workspace, output) = self.open(false)?;
        let report = with_progress(&workspace, &output, |unit| workspace.check_unit_before_exit(unit));
        let exit = output::finish(&report, Mode::Check, &workspace.selection.known, &output);
        // The process ends here, which frees it sooner.
        std::mem::forget(workspace);
        exit
    }

    pub fn write_baseline(self, file: &Path) -> Result<Exit, Error> {
        let (workspace, output) = self.open(false)?;
        let report = workspace.write_baseline(file)?;
        report.layout.iter().for_each(|line| terminal::say(&format!("{line}\n")));
        if output.statistics {
            terminal::print([summary::statistics(&report, Mode::Check)])?;
        }
        if !output.quiet {
            let (findings, files) = (counted(report.findings.len(), "finding"), counted(report.checked_files, "file"));
            terminal::say(&format!("Recorded {findings} of {files} in {}.\n", inert::path(file)));
        }
        Ok(Exit::Clean)
    }

    pub fn fix(self, write: &WriteArgs, unsafe_fixes: bool) -> Result<Exit, Error> {
        self.prepare(write, unsafe_fixes)?.finish()
    }

    /// The first step of [`Self::fix`], for a command that has something to do between the steps.
    pub fn prepare(self, write: &WriteArgs, unsafe_fixes: bool) -> Result<Fixing, Error> {
        let dialogue = if write.interactive { Some(Dialogue::new()?) } else { None };
        let verifier = write.verify.map(|step| Verifier::new(step.into(), write.engine.as_deref(), &self.input.paths));
        let (mut workspace, output) = self.open(unsafe_fixes)?;
        workspace.verifier = verifier.transpose()?;
        let destination = if write.dry_run { Destination::Diff } else { Destination::Disk };
        if destination == Destination::Disk {
            defer_signals().map_err(|error| Error::new(format!("cannot handle signals: {error}")))?;
        }
        Ok(Fixing { workspace, output, dialogue, destination })
    }

    fn open(self, unsafe_fixes: bool) -> Result<(Workspace, OutputArgs), Error> {
        let Self { input, selection, output, rules } = self;
        let trimmed = |names: Vec<String>| names.iter().map(|name| name.trim().to_owned()).collect();
        let options = Options {
            paths: input.paths,
            var_files: input.var_files,
            variables: input.variables,
            select: selection.select.map(trimmed),
            ignore: trimmed(selection.ignore),
            rules: selection.files.rules,
            unsafe_fixes,
            jobs: input.jobs.map(Into::into),
            texts: Default::default(),
            baseline: match selection.baseline {
                Some(file) => BaselineChoice::File(file),
                None if selection.no_baseline => BaselineChoice::None,
                None => BaselineChoice::Configured,
            },
            with_edits: output.format.is_document(),
            with_layout: output.verbose,
        };
        Ok((Workspace::for_one_run(options, rules)?, output))
    }
}

/// A fixing run that is ready to start.
pub struct Fixing {
    pub workspace: Workspace,
    pub output: OutputArgs,
    dialogue: Option<Dialogue>,
    destination: Destination,
}

impl Fixing {
    /// Runs, and prints the report.
    pub fn finish(mut self) -> Result<Exit, Error> {
        let Some(report) = self.run() else { return Ok(Exit::Interrupted) };
        let listing = match &self.dialogue {
            Some(dialogue) if dialogue.has_quit => Listing::Nothing,
            Some(_) => Listing::Unasked,
            None => Listing::All,
        };
        output::finish_with(listing, &report, self.mode(), &self.workspace.selection.known, &self.output)
    }

    /// `None` if the user aborted at a prompt.
    pub fn run(&mut self) -> Option<Report> {
        let (workspace, destination) = (&self.workspace, self.destination);
        match &mut self.dialogue {
            Some(dialogue) => Some(workspace.interview(dialogue)?.deliver(destination)),
            None => Some(with_progress(workspace, &self.output, |unit| workspace.fix_and_deliver(unit, destination))),
        }
    }

    pub fn mode(&self) -> Mode {
        if self.destination == Destination::Diff { Mode::DryRun } else { Mode::Write }
    }
}
