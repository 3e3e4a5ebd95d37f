//! Which rules apply where: the options first, then the closest `.tfmod.hcl`.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::options::Options;
use crate::disk::{Config, Setting};
use crate::rules::{RuleSet, UnknownRule};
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
        Self { known: crate::rules::built_in().clone(), only: None }
    }
}

pub struct Selection {
    pub known: RuleSet,
    unconfigured: RuleSet,
    /// By the path of the configuration file.
    configured: FxHashMap<PathBuf, Result<RuleSet, Error>>,
}

impl Selection {
    /// Fails on a wrong name in the options. One in a configuration file costs only the modules under it.
    pub fn new(rules: Rules, options: &Options, configs: &[Arc<Config>]) -> Result<Self, Error> {
        let unconfigured = choose(&rules, options, None).map_err(|unknown| Error::new(unknown.to_string()))?;
        let under = |config: &Config| {
            for name in config.select.iter().flatten().chain(&config.ignore) {
                let located =
                    |unknown: UnknownRule| Error::at(&config.path, unknown.to_string()).on_line(name.position);
                rules.known.know(&name.text).map_err(located)?;
            }
            choose(&rules, options, Some(config)).map_err(|unknown| Error::at(&config.path, unknown.to_string()))
        };
        let configured = configs.iter().map(|config| (config.path.clone(), under(config))).collect();
        Ok(Self { known: rules.known, unconfigured, configured })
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
