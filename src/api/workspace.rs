//! The path that every command takes: load a unit, run the engine, deliver the changes, drop it.

use super::options::Options;
use super::plan::Plan;
use super::selection::{Rules, Selection};
use super::upgrade::Upgrade;
use crate::disk::{Extent, Survey, Targets, Unit, Workers, write_together};
use crate::driver::result::{Change, Stopped};
use crate::driver::{self, Chooser, Settings};
use crate::project::{Access, Project};
use crate::report::{Report, diff, inert, layout};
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
    options: Options,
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
    /// If a path in `options` does not exist, a name there is no rule or group, or a rule file there is faulty.
    pub fn open(options: Options) -> Result<Self, Error> {
        Self::with_rules(options, Rules::built_in())
    }

    /// Finds mistakes. Writes nothing.
    pub fn check(&self) -> Report {
        self.each(|unit| self.check_unit(unit))
    }

    /// Works out the fixes, and keeps them in memory until [`Plan::write`].
    pub fn plan(&self) -> Plan<'_> {
        let batches = self.workers.each(&self.survey.units, |unit| self.fix_unit(unit, self.chooser()));
        Plan::new(self, batches.into_iter().map(|batch| batch.map_or_else(Batch::failed, Option::unwrap_or_default)))
    }

    /// Fixes and writes each group of modules in turn. Unlike [`plan`](Self::plan), it holds no texts for later.
    pub fn fix(&self) -> Report {
        self.each(|unit| self.fix_and_deliver(unit, Destination::Disk))
    }

    pub(crate) fn with_rules(options: Options, rules: Rules) -> Result<Self, Error> {
        let workers = Workers::new(options.jobs)?;
        let targets =
            Targets { paths: options.paths.clone(), var_files: options.var_files.clone(), extent: Extent::Tree };
        let survey = workers.run(|| Survey::new(&targets))?;
        let selection = workers.run(|| Selection::new(rules, &options, &survey.configs))?;
        Ok(Self { survey, workers, selection, verifier: None, upgrade: None, options })
    }

    /// Runs `task` on all units in parallel, and merges what they report.
    pub(crate) fn each(&self, task: impl Fn(&Unit) -> Report + Sync) -> Report {
        let reports = self.workers.each(&self.survey.units, task);
        self.merge(reports.into_iter().map(|report| report.unwrap_or_else(|error| Report::failed(vec![error]))))
    }

    /// Adds what the survey met to the units' reports.
    pub(crate) fn merge(&self, reports: impl Iterator<Item = Report>) -> Report {
        let mut own = Report::failed(self.survey.errors.clone());
        if self.options.with_layout {
            let configs = self.survey.configs.iter().map(|config| format!("settings {}", inert::path(&config.path)));
            let skipped = self.survey.skipped.iter().map(|(path, why)| format!("skipped {}: {why}", inert::path(path)));
            own.layout = configs.chain(skipped).collect();
        }
        Report::merged(std::iter::once(own).chain(reports))
    }

    pub(crate) fn check_unit(&self, unit: &Unit) -> Report {
        match self.load(unit) {
            Ok((project, settings, report)) => Report { findings: driver::check(project, &settings), ..report },
            Err(error) => Report::failed(vec![error]),
        }
    }

    pub(crate) fn fix_and_deliver(&self, unit: &Unit, destination: Destination) -> Report {
        self.deliver(unit, self.fix_unit(unit, self.chooser()).unwrap_or_default(), destination)
    }

    /// `None` if the user aborted at a prompt.
    pub(crate) fn fix_unit(&self, unit: &Unit, chooser: Chooser<'_>) -> Option<Batch> {
        let (project, settings, report) = match self.load(unit) {
            Ok(loaded) => loaded,
            Err(error) => return Some(Batch::failed(error)),
        };
        if !report.errors.is_empty() {
            // The guard cannot vouch for a plan that depends on a file it could not read.
            let report = Report { findings: driver::check(project, &settings), ..report };
            return Some(Batch { report, changes: Vec::new() });
        }
        match driver::fix(project.clone(), &settings, chooser) {
            Ok(fixed) => {
                let verdict = self.verifier.as_ref().map(|verifier| verifier.verdict(&project, &fixed));
                let Verdict { objections: errors, notes } = verdict.unwrap_or_default();
                let report = Report { notes, ..report };
                if !errors.is_empty() {
                    let report = Report { findings: driver::check(project, &settings), errors, ..report };
                    return Some(Batch { report, changes: Vec::new() });
                }
                let changed_files = fixed.changes.iter().map(|change| change.path.clone()).collect();
                let mut findings = fixed.remaining;
                findings.extend(self.upgrade.iter().flat_map(|upgrade| upgrade.errors_left(&fixed.project, &settings)));
                let report = Report { findings, applied: fixed.applied, changed_files, ..report };
                Some(Batch { report, changes: fixed.changes })
            }
            Err(Stopped::Aborted) => None,
            Err(stopped) => {
                Some(Batch { report: self.unfixed(unit, Error::new(stopped.to_string())), changes: Vec::new() })
            }
        }
    }

    pub(crate) fn deliver(&self, unit: &Unit, Batch { report, changes }: Batch, destination: Destination) -> Report {
        if destination == Destination::Diff {
            let base = self.survey.diff_base();
            let diff = |change: &Change| (change.path.clone(), diff::unified_from(base, change));
            let notes = report.notes.into_iter().chain(
                base.iter()
                    .filter(|_| !changes.is_empty())
                    .map(|base| format!("the diff's paths start from {}, so run `git apply` there", base.display())),
            );
            return Report { diffs: changes.iter().map(diff).collect(), notes: notes.collect(), ..report };
        }
        write_together(&changes).map_or_else(|error| self.unfixed(unit, error), |()| report)
    }

    /// The report of a unit whose fixes came to nothing: the cause, and the findings as they stand on disk.
    fn unfixed(&self, unit: &Unit, cause: Error) -> Report {
        let mut report = self.check_unit(unit);
        report.errors.push(cause);
        report
    }

    fn load(&self, unit: &Unit) -> Result<(Project, Settings, Report), Error> {
        let loaded = self.survey.load(unit);
        let rules = loaded.configs.iter().map(|config| self.selection.under(config.as_deref()));
        let settings = Settings {
            rules: rules.collect::<Result<_, _>>()?,
            known_rules: self.selection.known.clone(),
            with_edits: self.options.with_edits,
        };
        let project = match &self.upgrade {
            Some(upgrade) => upgrade.without_schema(loaded.project),
            None => loaded.project,
        };
        let files = project.documents().iter().map(|document| project.file(document.id));
        let report = Report {
            checked_files: files.filter(|file| file.access != Access::Context).count(),
            layout: if self.options.with_layout { layout::describe(&project) } else { Vec::new() },
            ..Report::failed(loaded.errors)
        };
        Ok((project, settings, report))
    }

    fn chooser(&self) -> Chooser<'static> {
        if self.options.unsafe_fixes { Chooser::AlsoUnsafe } else { Chooser::SafeOnly }
    }
}

impl Batch {
    pub fn failed(error: Error) -> Self {
        Self { report: Report::failed(vec![error]), changes: Vec::new() }
    }
}
