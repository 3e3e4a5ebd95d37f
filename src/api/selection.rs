//! Which rules apply where: the options first, then the closest `.tfmod.hcl`.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::library::Library;
use super::options::{BaselineChoice, Options};
use crate::disk::{Baseline, Config, Extent, Setting, Survey, Targets};
use crate::driver::built_in;
use crate::rule::{Rule, RuleSet, UnknownRule};
use crate::source::Error;

/// The rules of a run.
pub struct Rules {
    /// All that may be named, in a flag, a configuration file or a suppression comment.
    pub known: RuleSet,
    /// Exactly the rules to run, for a command that brings its own. `None` selects among the known ones.
    pub only: Option<RuleSet>,
}

impl Rules {
    pub fn built_in() -> Self {
        Self { known: built_in().clone(), only: None }
    }

    /// For a command that brings its own rules, and runs no others.
    pub fn exactly(rules: impl IntoIterator<Item = Arc<Rule>>) -> Self {
        Self { only: Some(rules.into_iter().collect()), ..Self::built_in() }
    }

    /// The built-in rules, those at `paths`, and those that the working directory's `.tfmod.hcl` loads.
    pub fn known_here(paths: &[PathBuf]) -> Result<RuleSet, Error> {
        let survey = Survey::new(&Targets::new(&[], Extent::Module))?;
        let configured = survey.configs.iter().flat_map(|config| &config.rule_paths);
        Library::default().extend(built_in(), paths.iter().chain(configured))
    }
}

pub struct Selection {
    pub known: RuleSet,
    /// The findings not to report.
    pub baseline: Baseline,
    /// The configured baselines that could not be read, and so hide nothing.
    pub errors: Vec<Error>,
    unconfigured: RuleSet,
    /// By the path of the configuration file.
    configured: FxHashMap<PathBuf, Result<RuleSet, Error>>,
}

impl Selection {
    /// Fails on a wrong name in the options. One in a configuration file costs only the modules under it.
    pub fn new(rules: Rules, options: &Options, survey: &Survey) -> Result<Self, Error> {
        let configs = &survey.configs;
        let mut library = Library::default();
        let everywhere = library.extend(&rules.known, &options.rules)?;
        let load = |config: &Arc<Config>| library.extend(&rules.known, options.rules.iter().chain(&config.rule_paths));
        let available: Vec<_> = configs.iter().map(load).collect();
        // A flag may name a rule that only some of the configuration files load.
        let mut seen = FxHashSet::default();
        let all = everywhere.iter().chain(available.iter().flatten().flat_map(RuleSet::iter));
        let rules = Rules { known: all.filter(|rule| seen.insert(Arc::as_ptr(rule))).cloned().collect(), ..rules };
        let among = |available: &RuleSet, config| -> Result<RuleSet, UnknownRule> {
            let is_here =
                |rule: &&Arc<Rule>| rules.only.is_some() || available.iter().any(|own| Arc::ptr_eq(own, rule));
            Ok(choose(&rules, options, config)?.iter().filter(is_here).cloned().collect())
        };
        // The name may be in the very file that did not load.
        let faulty = available.iter().find_map(|loaded| loaded.as_ref().err());
        let unconfigured = among(&everywhere, None)
            .map_err(|unknown| faulty.cloned().unwrap_or_else(|| Error::new(unknown.to_string())))?;
        let mut configured = FxHashMap::default();
        for (config, available) in configs.iter().zip(available) {
            let chosen = available.and_then(|available| {
                for name in config.select.iter().flatten().chain(&config.ignore) {
                    let located =
                        |unknown: UnknownRule| Error::at(&config.path, unknown.to_string()).on_line(name.position);
                    available.know(&name.text).map_err(located)?;
                }
                among(&available, Some(config)).map_err(|unknown| Error::at(&config.path, unknown.to_string()))
            });
            configured.insert(config.path.clone(), chosen);
        }
        let mut selection =
            Self { known: rules.known, baseline: Baseline::default(), errors: Vec::new(), unconfigured, configured };
        // What a command with rules of its own leaves undone is news, whatever was recorded.
        if rules.only.is_none() {
            selection.read_baseline(&options.baseline, survey)?;
        }
        Ok(selection)
    }

    fn read_baseline(&mut self, choice: &BaselineChoice, survey: &Survey) -> Result<(), Error> {
        match choice {
            BaselineChoice::Configured => {
                for file in survey.configs.iter().filter_map(|config| config.baseline.as_ref()) {
                    self.errors.extend(self.baseline.read(&survey.show(file)).err());
                }
            }
            BaselineChoice::File(file) => self.baseline.read(file)?,
            BaselineChoice::None => {}
        }
        Ok(())
    }

    pub fn under(&self, config: Option<&Config>) -> Result<RuleSet, Error> {
        let configured = config.and_then(|config| self.configured.get(&config.path));
        configured.cloned().unwrap_or_else(|| Ok(self.unconfigured.clone()))
    }
}

fn choose(rules: &Rules, options: &Options, config: Option<&Config>) -> Result<RuleSet, UnknownRule> {
    let texts = |names: &[Setting]| names.iter().map(|name| name.text.clone()).collect::<Vec<_>>();
    let mut ignore = config.map(|config| texts(&config.ignore)).unwrap_or_default();
    let chosen = match (&rules.only, &options.select) {
        (Some(only), _) => only.clone(),
        (None, Some(select)) => {
            ignore.retain(|name| !select.contains(name));
            ignore.extend(options.ignore.iter().cloned());
            return rules.known.select(Some(select), &ignore);
        }
        (None, None) => {
            rules.known.select(config.and_then(|config| config.select.as_deref()).map(texts).as_deref(), &ignore)?
        }
    };
    options.ignore.iter().try_for_each(|name| rules.known.know(name))?;
    let is_ignored = |name: &str| options.ignore.iter().any(|ignored| ignored == name);
    Ok(chosen.iter().filter(|rule| !is_ignored(&rule.name) && !is_ignored(rule.group.name())).cloned().collect())
}
