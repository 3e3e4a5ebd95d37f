//! What every command that runs rules does: load, run the engine, ask, write, print.

use super::args::{InputArgs, OutputArgs, SelectionArgs, WriteArgs};
use super::progress::with_progress;
use super::prompt::Dialogue;
use super::{Exit, output};
use crate::api::{Batch, Destination, Options, Plan, Rules, Workspace};
use crate::engine::Chooser;
use crate::report::{Mode, Report};
use crate::source::Error;

pub struct Run {
    pub input: InputArgs,
    pub selection: SelectionArgs,
    pub output: OutputArgs,
    pub rules: Rules,
}

impl Run {
    pub fn check(self) -> Result<Exit, Error> {
        let (workspace, output) = self.open(false)?;
        let report = with_progress(&workspace, &output, |unit| workspace.check_unit(unit));
        output::finish(&report, Mode::Check, &workspace.selection.known, &output)
    }

    pub fn fix(self, write: &WriteArgs, unsafe_fixes: bool) -> Result<Exit, Error> {
        let dialogue = write.interactive.then(Dialogue::new).transpose()?;
        let (workspace, output) = self.open(unsafe_fixes)?;
        let (mode, destination) =
            if write.dry_run { (Mode::DryRun, Destination::Diff) } else { (Mode::Write, Destination::Disk) };
        let report = match dialogue {
            Some(dialogue) => ask(&workspace, dialogue, destination),
            None => Some(with_progress(&workspace, &output, |unit| workspace.fix_and_deliver(unit, destination))),
        };
        report
            .map_or(Ok(Exit::Interrupted), |report| output::finish(&report, mode, &workspace.selection.known, &output))
    }

    fn open(self, unsafe_fixes: bool) -> Result<(Workspace, OutputArgs), Error> {
        let Self { input, selection, output, rules } = self;
        let trimmed = |names: Vec<String>| names.iter().map(|name| name.trim().to_owned()).collect();
        let options = Options {
            paths: input.paths,
            var_files: input.var_files,
            select: selection.select.map(trimmed),
            ignore: trimmed(selection.ignore),
            rules: selection.files.rules,
            unsafe_fixes,
            jobs: input.jobs.map(Into::into),
            with_edits: output.format.is_document(),
            with_layout: output.verbose,
        };
        Ok((Workspace::with_rules(options, rules)?, output))
    }
}

/// Asks about every unit before it writes any, so that an interrupt writes nothing.
fn ask(workspace: &Workspace, mut dialogue: Dialogue, destination: Destination) -> Option<Report> {
    let mut batches = Vec::new();
    for unit in &workspace.survey.units {
        let batch = workspace.workers.one(unit, || workspace.fix_unit(unit, Chooser::Ask(&mut dialogue)));
        batches.push(batch.unwrap_or_else(|error| Some(Batch::failed(error)))?);
    }
    Some(Plan::new(workspace, batches).deliver(destination))
}
