//! The path that every command takes: load a unit, run the engine, deliver the changes, drop it.

use std::path::Path;
use std::sync::Arc;

use super::options::Options;
use super::plan::Plan;
use super::selection::{Rules, Selection};
use super::upgrade::Upgrade;
use crate::disk::{Extent, Survey, Targets, Unit, View, Workers, real_path, write_together};
use crate::driver::result::{Change, Stopped};
use crate::driver::{self, Chooser, Settings};
use crate::eval::Evaluation;
use crate::project::{Access, Project};
use crate::report::{Report, Unchecked, diff, inert, layout};
use crate::source::Error;
use crate::verify::{Verdict, Verifier};

/// A tree of Terraform code, with the rules to run on it.
///
/// Opening one only lists the files. Each call reads them afresh, one group of related modules at a time.
pub struct Workspace {
    pub(crate) survey: Survey,
    pub(crate) workers: Workers,
    pub(crate) selection: Selection,
    /// Set by `--verify`. The library never starts another program.
    pub(crate) verifier: Option<Verifier>,
    /// Set by `migrate`.
    pub(crate) upgrade: Option<Upgrade>,
    pub(super) options: Options,
}

/// A unit in memory, with all that is needed to check or fix it any number of times.
pub struct Prepared {
    project: Project,
    settings: Settings,
    checked_files: usize,
    layout: Vec<String>,
    unchecked: Unchecked,
    /// Files that could not be read.
    errors: Vec<Error>,
}

/// One unit's fixes, not yet written. Its report is as it will be once they are.
#[derive(Default)]
pub struct Batch {
    pub report: Report,
    pub changes: Vec<Change>,
}

/// Where changes go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Diff,
    Disk,
}

impl Workspace {
    /// Lists the files and reads the `.tfmod.hcl` files.
    ///
    /// # Errors
    ///
    /// If a path in `options` does not exist, a name there is no rule or group, or a rule file or
    /// baseline there is faulty.
    pub fn open(options: Options) -> Result<Self, Error> {
        Self::new(options, Rules::built_in(), View::default())
    }

    /// Finds mistakes. Writes nothing.
    pub fn check(&self) -> Report {
        self.each(|unit| self.check_unit(unit))
    }

    /// Works out the fixes, and keeps them in memory until [`Plan::write`].
    pub fn plan(&self) -> Plan<'_> {
        self.plan_each(|unit| self.fix_unit(unit, &self.selection, self.chooser()))
    }

    /// Fixes and writes each group of modules in turn. Unlike [`plan`](Self::plan), it holds no texts for later.
    pub fn fix(&self) -> Report {
        self.each(|unit| self.fix_and_deliver(unit, Destination::Disk))
    }

    /// Records today's findings in `file`, as `tfmod check --write-baseline` does, and returns them.
    ///
    /// No baseline hides any of them. What the file holds for paths outside the workspace stays.
    ///
    /// # Errors
    ///
    /// If some of the code could not be read, or `file` cannot be written or holds something other than a baseline.
    pub fn write_baseline(&self, file: impl AsRef<Path>) -> Result<Report, Error> {
        let mut report =
            self.each(|unit| self.prepare(unit, &self.selection).map_or_else(Report::of_error, |unit| unit.check()));
        report.errors.retain(|error| !self.selection.errors.contains(error));
        if let Some(error) = report.errors.first() {
            return Err(Error::new(format!("{error}; no baseline was written")));
        }
        self.survey.write_baseline(file.as_ref(), &report.findings)?;
        Ok(report)
    }

    pub(crate) fn for_one_run(options: Options, rules: Rules) -> Result<Self, Error> {
        Self::new(options, rules, View::for_one_run())
    }

    fn new(options: Options, rules: Rules, view: View) -> Result<Self, Error> {
        let workers = Workers::new(options.jobs)?;
        let targets = Targets::new(&options.paths, Extent::Tree).with_inputs(&options.var_files, &options.variables)?;
        options.texts.iter().for_each(|(path, text)| view.lay_over(real_path(path), text.clone()));
        let survey = workers.run(|| Survey::through(Arc::new(view), &targets))?;
        let selection = workers.run(|| Selection::new(rules, &options, &survey))?;
        Ok(Self { survey, workers, selection, verifier: None, upgrade: None, options })
    }

    /// Runs `task` on all units in parallel, and merges what they report.
    pub(crate) fn each(&self, task: impl Fn(&Unit) -> Report + Sync) -> Report {
        let reports = self.workers.each(&self.survey.units, task);
        self.merge(reports.into_iter().map(|report| report.unwrap_or_else(Report::of_error)))
    }

    /// Runs `task` on all units in parallel, and keeps their fixes.
    pub(super) fn plan_each(&self, task: impl Fn(&Unit) -> Batch + Sync) -> Plan<'_> {
        let batches = self.workers.each(&self.survey.units, task);
        Plan::new(self, batches.into_iter().map(|batch| batch.unwrap_or_else(Batch::failed)))
    }

    /// What went wrong before any unit was loaded.
    pub(super) fn errors(&self) -> impl Iterator<Item = &Error> {
        self.survey.errors.iter().chain(&self.selection.errors)
    }

    /// Adds what the survey met to the units' reports.
    pub(crate) fn merge(&self, reports: impl Iterator<Item = Report>) -> Report {
        let mut own = Report::failed(self.errors().cloned().collect());
        own.unchecked.add_sources(&self.survey.unread);
        own.unchecked.var_files.extend(self.survey.unattached.iter().cloned());
        if self.options.with_layout {
            let configs = self.survey.configs.iter().map(|config| format!("settings {}", inert::path(&config.path)));
            let skipped = self.survey.skipped.iter().map(|(path, why)| format!("skipped {}: {why}", inert::path(path)));
            own.layout = configs.chain(skipped).collect();
        }
        Report::merged(std::iter::once(own).chain(reports))
    }

    pub(crate) fn check_unit(&self, unit: &Unit) -> Report {
        self.prepare(unit, &self.selection)
            .map_or_else(Report::of_error, |unit| self.selection.baseline.hide(unit.check()))
    }

    /// As [`Self::check_unit`], in a process that ends once each unit is checked.
    pub(crate) fn check_unit_before_exit(&self, unit: &Unit) -> Report {
        self.prepare(unit, &self.selection).map_or_else(Report::of_error, |prepared| {
            let (report, evaluation) = prepared.check_and_keep();
            // To free it piece by piece would take a twentieth of the unit's time.
            if self.workers.has_only_far_smaller(unit) {
                std::mem::forget(evaluation);
            }
            self.selection.baseline.hide(report)
        })
    }

    pub(crate) fn fix_and_deliver(&self, unit: &Unit, destination: Destination) -> Report {
        self.deliver(unit, self.fix_unit(unit, &self.selection, self.chooser()), destination)
    }

    pub(super) fn fix_unit(&self, unit: &Unit, selection: &Selection, chooser: Chooser<'_>) -> Batch {
        match self.prepare(unit, selection) {
            Ok(prepared) => self.fix_prepared(&prepared, selection, chooser).unwrap_or_default(),
            Err(error) => Batch::failed(error),
        }
    }

    /// `None` if a prompt broke it off.
    pub(super) fn fix_prepared(&self, unit: &Prepared, selection: &Selection, chooser: Chooser<'_>) -> Option<Batch> {
        let unfixed = |causes: Vec<Error>| {
            let mut report = selection.baseline.hide(unit.check());
            report.errors.extend(causes);
            Some(Batch { report, changes: Vec::new() })
        };
        if !unit.errors.is_empty() {
            // The guard cannot vouch for a plan that depends on a file it could not read.
            return unfixed(Vec::new());
        }
        let fixed = match driver::fix(unit.project.clone(), &unit.settings, chooser) {
            Ok(fixed) => fixed,
            Err(Stopped::Aborted) => return None,
            Err(stopped) => return unfixed(vec![Error::new(stopped.to_string())]),
        };
        let verdict = self.verifier.as_ref().map(|verifier| verifier.verdict(&unit.project, &fixed));
        let Verdict { objections, notes } = verdict.unwrap_or_default();
        if !objections.is_empty() {
            return unfixed(objections);
        }
        let changed_files = fixed.changes.iter().map(|change| change.path.clone()).collect();
        let mut findings = fixed.remaining;
        if let Some(upgrade) = &self.upgrade {
            findings.extend(upgrade.errors_left(&fixed.project, &unit.settings));
        }
        let report = Report { findings, applied: fixed.applied, changed_files, notes, ..unit.report() };
        Some(Batch { report: selection.baseline.hide(report), changes: fixed.changes })
    }

    pub(crate) fn deliver(&self, unit: &Unit, batch: Batch, destination: Destination) -> Report {
        match destination {
            Destination::Diff => self.with_diffs(batch),
            Destination::Disk => self.write(unit, batch),
        }
    }

    fn with_diffs(&self, Batch { mut report, changes }: Batch) -> Report {
        let base = self.survey.diff_base();
        report.diffs = changes.iter().map(|change| (change.path.clone(), diff::unified_from(base, change))).collect();
        if let Some(base) = base
            && !changes.is_empty()
        {
            report.notes.push(format!("the diff's paths start from {}, so run `git apply` there", base.display()));
        }
        report
    }

    /// Where the write fails, the report has the cause, and the findings as they stand on disk.
    fn write(&self, unit: &Unit, batch: Batch) -> Report {
        let Err(cause) = write_together(&batch.changes) else { return batch.report };
        let mut report = self.check_unit(unit);
        report.errors.push(cause);
        report
    }

    pub(super) fn prepare(&self, unit: &Unit, selection: &Selection) -> Result<Prepared, Error> {
        let loaded = self.survey.load(unit);
        let rules = loaded.configs.iter().map(|config| selection.under(config.as_deref()));
        let settings = Settings {
            rules: rules.collect::<Result<_, _>>()?,
            known_rules: selection.known.clone(),
            with_edits: self.options.with_edits,
        };
        let unchecked = Unchecked::of(&loaded.project);
        let project = match &self.upgrade {
            Some(upgrade) => upgrade.without_schema(loaded.project),
            None => loaded.project,
        };
        let files = project.documents().iter().map(|document| project.file(document.id));
        let checked_files = files.filter(|file| file.access != Access::Context).count();
        let layout = if self.options.with_layout { layout::describe(&project) } else { Vec::new() };
        Ok(Prepared { project, settings, checked_files, layout, unchecked, errors: loaded.errors })
    }

    fn chooser(&self) -> Chooser<'static> {
        if self.options.unsafe_fixes { Chooser::AlsoUnsafe } else { Chooser::SafeOnly }
    }
}

impl Prepared {
    fn check(&self) -> Report {
        self.check_and_keep().0
    }

    fn check_and_keep(&self) -> (Report, Evaluation) {
        let mut evaluation = driver::evaluate(self.project.clone());
        (Report { findings: driver::check(&mut evaluation, &self.settings), ..self.report() }, evaluation)
    }

    /// What loading has to say.
    fn report(&self) -> Report {
        Report {
            checked_files: self.checked_files,
            layout: self.layout.clone(),
            unchecked: self.unchecked.clone(),
            ..Report::failed(self.errors.clone())
        }
    }
}

impl Batch {
    pub fn failed(error: Error) -> Self {
        Self { report: Report::failed(vec![error]), changes: Vec::new() }
    }
}
