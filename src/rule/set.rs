//! Sets of rules, and selection by name or group.

use std::sync::Arc;

use super::{Group, Rule};
use crate::source::spelling::nearest;

#[derive(Clone, Default)]
pub struct RuleSet(Vec<Arc<Rule>>);

#[derive(Debug, thiserror::Error)]
#[error("no rule or group is named `{name}`{}", .suggestion.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default())]
pub struct UnknownRule {
    pub name: String,
    pub suggestion: Option<String>,
}

impl RuleSet {
    pub const EMPTY: Self = Self(Vec::new());

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.0.iter()
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Rule>> {
        self.iter().find(|rule| rule.name == name)
    }

    /// The rules that `select` names (all but `refactor` if it is `None`), less those that `ignore` names.
    ///
    /// A rule named on its own in `select` outweighs its group in `ignore`.
    pub fn select(&self, select: Option<&[String]>, ignore: &[String]) -> Result<Self, UnknownRule> {
        select.unwrap_or_default().iter().chain(ignore).try_for_each(|name| self.know(name))?;
        let has = |names: &[String], name: &str| names.iter().any(|given| given == name);
        let is_wanted = |rule: &&Arc<Rule>| {
            let in_group = select.map_or(rule.group != Group::Refactor, |names| has(names, rule.group.name()))
                && !has(ignore, rule.group.name());
            (in_group || has(select.unwrap_or_default(), &rule.name)) && !has(ignore, &rule.name)
        };
        Ok(self.iter().filter(is_wanted).cloned().collect())
    }

    /// Checks that `name` is a rule or a group.
    pub fn know(&self, name: &str) -> Result<(), UnknownRule> {
        let names =
            || Group::ALL.iter().map(|group| -> &str { group.name() }).chain(self.iter().map(|rule| &*rule.name));
        if names().any(|known| known == name) {
            return Ok(());
        }
        Err(UnknownRule { name: name.to_owned(), suggestion: nearest(name, names()).map(str::to_owned) })
    }
}

impl FromIterator<Arc<Rule>> for RuleSet {
    fn from_iter<I: IntoIterator<Item = Arc<Rule>>>(rules: I) -> Self {
        Self(rules.into_iter().collect())
    }
}
