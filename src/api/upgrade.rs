//! What `migrate` does around the fix loop.
//!
//! Code that is halfway between two major versions suits the schema of neither, and the guard would refuse each step.
//! So the loop runs without the provider's schema, and the lints then see the result with the new one.

use std::sync::Arc;

use crate::driver::result::{Finding, Skip};
use crate::driver::{self, Settings, built_in};
use crate::project::{Assumption, Project};
use crate::rule::{Group, Rule, RuleSet};
use crate::rule_language::Target;

/// The lints about the names in a block, which the pack's own schema rule has covered.
const COVERED: [&str; 3] = ["unknown-argument", "missing-argument", "block-or-argument"];

pub struct Upgrade {
    pub target: Target,
    /// All the rules of the pack, also those that are ignored.
    pub rules: RuleSet,
}

impl Upgrade {
    pub fn without_schema(&self, project: Project) -> Project {
        match self.target.source() {
            Some(source) => project.assuming(Assumption { source, release: None }),
            None => project,
        }
    }

    /// The errors that only the new schema brings out, and that no rule of the pack is about.
    pub fn errors_left(&self, migrated: &Project, settings: &Settings) -> Vec<Finding> {
        let releases = migrated.modules().iter().map(|module| self.target.release_for(migrated, module));
        let (Some(source), Some(release)) = (self.target.source(), releases.min().flatten()) else { return Vec::new() };
        let is_wanted = |rule: &&Arc<Rule>| rule.group == Group::Correctness && !COVERED.contains(&&*rule.name);
        let lints: RuleSet = built_in().iter().filter(is_wanted).cloned().collect();
        let check = |project: Project, rules: RuleSet| {
            let is_on = |own: &RuleSet| own.get(&self.target.rule_name()).is_some();
            let rules = settings.rules.iter().map(|own| if is_on(own) { rules.clone() } else { RuleSet::EMPTY });
            let known_rules = settings.known_rules.clone();
            let settings = Settings { rules: rules.collect(), known_rules, with_edits: false };
            driver::check(&mut driver::evaluate(project), &settings)
        };
        let mut errors = check(migrated.assuming(Assumption { source, release: Some(release) }), lints.clone());
        if errors.is_empty() {
            return errors;
        }
        let known = check(migrated.clone(), lints.iter().chain(self.rules.iter()).cloned().collect());
        errors.retain(|error| !known.iter().any(|other| overlap(error, other)));
        for error in &mut errors {
            error.notes.push(format!("with {} {}", self.target.provider, release.in_full()));
            (error.fixes, error.skipped) = (Vec::new(), Some(Skip::NoFix));
        }
        errors
    }
}

/// By lines, since one rule points at an argument's name and another at its value.
fn overlap(one: &Finding, other: &Finding) -> bool {
    let (one, other) = (&one.location, &other.location);
    one.path == other.path && one.start.line <= other.end.line && other.start.line <= one.end.line
}
