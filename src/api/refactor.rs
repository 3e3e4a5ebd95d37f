//! Changes to working code that the caller asks for by name.

use std::path::Path;
use std::sync::Arc;

use super::plan::Plan;
use super::selection::{Rules, Selection};
use super::workspace::{Batch, Workspace};
use crate::disk::Unit;
use crate::driver::{self, Chooser, built_in};
use crate::refactor::request::{self, Request};
use crate::refactor::{KeyOptions, Relocation, Rename, Reshape};
use crate::report::Report;
use crate::rule_language::one_off;
use crate::semantic::Model;
use crate::source::Error;

/// The rules that give instances keys in place of positions.
const STABLE_KEYS: [&str; 2] = ["count-over-list", "index-keyed-for-each"];

impl Workspace {
    /// Plans what `tfmod rename` does to the module in the directory `module`.
    ///
    /// `old` is an address such as `var.size` or `aws_instance.web`, and `new` an address or a bare name.
    /// Callers and var files change only within the workspace's paths.
    ///
    /// # Errors
    ///
    /// If the rename cannot be made whole. The message says why.
    pub fn rename(&self, old: &str, new: &str, module: impl AsRef<Path>) -> Result<Plan<'_>, Error> {
        self.plan_request(Arc::new(Rename::parse(old, new)?), module.as_ref())
    }

    /// Plans what `tfmod reshape` does: `variable`, such as `var.subnets`, becomes a map of its objects.
    ///
    /// `key` names the attribute that gives the keys. Without it, they are those of the module's own `for_each`,
    /// or else a required `name` or `key`.
    ///
    /// # Errors
    ///
    /// If the change cannot be made whole. The message says why.
    pub fn reshape(&self, variable: &str, key: Option<&str>, module: impl AsRef<Path>) -> Result<Plan<'_>, Error> {
        self.plan_request(Arc::new(Reshape::parse(variable, key, KeyOptions::default())?), module.as_ref())
    }

    /// Plans what `tfmod move` does. `target` is `module.NAME`, `parent` or a file's name.
    ///
    /// With `source`, the module is made anew in that directory, which is given from `module`.
    ///
    /// # Errors
    ///
    /// If the move cannot be made whole. The message says why.
    pub fn move_to(
        &self,
        addresses: &[&str],
        target: &str,
        source: Option<&str>,
        module: impl AsRef<Path>,
    ) -> Result<Plan<'_>, Error> {
        let addresses: Vec<String> = addresses.iter().map(|address| (*address).to_owned()).collect();
        self.plan_request(Arc::new(Relocation::parse(&addresses, target, source)?), module.as_ref())
    }

    /// Plans the change from positions to keys, with `moved` blocks, wherever the keys can be worked out.
    ///
    /// The blocks that must stay as they are come back in [`Plan::remaining`], each with the reason.
    ///
    /// # Errors
    ///
    /// If a rule file has become faulty since the workspace was opened.
    pub fn stable_keys(&self) -> Result<Plan<'_>, Error> {
        let rules = STABLE_KEYS.iter().filter_map(|name| built_in().get(name)).cloned();
        self.plan_only(Rules::exactly(rules), |_| true)
    }

    /// Plans what `tfmod rewrite` does: each match of `pattern` for which `condition` holds becomes `replacement`.
    ///
    /// # Errors
    ///
    /// If one of the three does not parse, or names a hole that the pattern lacks.
    pub fn rewrite(&self, pattern: &str, replacement: &str, condition: Option<&str>) -> Result<Plan<'_>, Error> {
        let rule = one_off(pattern, replacement, condition)?;
        self.plan_only(Rules::exactly([Arc::new(rule)]), |_| true)
    }

    fn plan_request(&self, request: Arc<dyn Request>, module: &Path) -> Result<Plan<'_>, Error> {
        let directory = self.survey.view().resolve(module).map_err(|error| Error::io(module, "read", &error))?;
        self.rehearse(&*request, &directory).map_err(|error| request.refused(&error))?;
        let rules = Rules::exactly([Arc::new(request::rule(request.clone(), directory.clone()))]);
        let plan = self.plan_only(rules, |unit| unit.has_module(&directory))?;
        if let Some(why) = plan.reports().find_map(obstacle_to_request) {
            return Err(request.refused(&why));
        }
        Ok(plan)
    }

    /// Finds what stands in the way, which a rule has no way to say where nothing is declared. Returns the rule's notes.
    pub(crate) fn rehearse(&self, request: &dyn Request, directory: &Path) -> Result<Vec<String>, Error> {
        let survey = &self.survey;
        // Any part of the tree that was not read may hold a caller.
        if let Some(error) = survey.errors.first() {
            return Err(error.clone());
        }
        if let Some(interface) = request.changed_interface(directory) {
            let check = |unit: &Unit| Rename::has_no_hidden_caller(&survey.load(unit).project, &interface);
            for checked in self.workers.each(&survey.units, check) {
                checked??;
            }
        }
        let no_module = || Error::new("MODULE_DIR holds no Terraform files, or is excluded");
        let unit = survey.units.iter().find(|unit| unit.has_module(directory)).ok_or_else(no_module)?;
        self.workers.one(unit, || {
            let loaded = survey.load(unit);
            if let Some(error) = loaded.errors.into_iter().next() {
                return Err(error);
            }
            let evaluation = driver::evaluate(loaded.project);
            let project = &evaluation.project;
            let module = project.modules().iter().find(|module| project.folder(module.id).real_path == directory);
            Ok(request.finding(&Model::new(&evaluation), module.ok_or_else(no_module)?)?.notes)
        })?
    }

    /// Applies exactly these rules, their unsafe fixes too, since the caller has asked for the very change.
    fn plan_only(&self, rules: Rules, is_wanted: impl Fn(&Unit) -> bool + Sync) -> Result<Plan<'_>, Error> {
        let mut options = self.options.clone();
        options.ignore.clear();
        let selection = self.workers.run(|| Selection::new(rules, &options, &self.survey))?;
        Ok(self.plan_each(|unit| {
            if is_wanted(unit) { self.fix_unit(unit, &selection, Chooser::AlsoUnsafe) } else { Batch::default() }
        }))
    }
}

/// Why a request that passed its rehearsal came to nothing, if neither the user nor a failure is the cause.
pub fn obstacle_to_request(report: &Report) -> Option<&str> {
    let dropped = report.findings.iter().find(|finding| finding.fixes.is_empty());
    if let Some(why) = dropped.and_then(|finding| finding.notes.last()) {
        return Some(why);
    }
    let is_silent = report.applied.is_empty() && report.findings.is_empty() && report.errors.is_empty();
    if is_silent && report.checked_files > 0 { Some("a `tfmod-ignore` comment covers it") } else { None }
}
