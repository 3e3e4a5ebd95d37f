//! `set`, which adds an argument or an entry of a map where that is missing.

use super::proposal::{Change, Proposal};
use super::{Visit, fillings_in};
use crate::rule_language::block::action::{Action, Path};
use crate::rule_language::block::scope::Scope;
use crate::rule_language::block::{Obstacle, argument, entry};
use crate::rule_language::code::Code;
use crate::rule_language::template::Template;

impl<'a> Visit<'a, '_> {
    pub(super) fn set(&mut self, action: &Action, path: &Path, value: &Template) {
        let (label, title) = (&format!("`{}` is not set", path.name), &format!("set `{path}`"));
        for scope in self.lacking(action, path, |_| false) {
            let span = scope.header();
            let edits = self.native(span, || {
                let value = self.filled(value, &scope)?;
                Ok(argument::added(self.model, &self.editable(&scope), &path.name, &value))
            });
            let arguments = vec![Change { span, edits }];
            self.propose(action, Proposal { label, title, arguments, followers: Vec::new(), restructures: true });
        }
        let Some(whole) = self.whole_for(action) else { return };
        for (span, name) in entry::arguments_on_the_way(self.model, whole, path) {
            self.leave(action, span, &format!("`{path}` cannot be set"), &Obstacle::ThroughArgument(name));
        }
    }

    pub(super) fn set_entry(&mut self, action: &Action, path: &Path, key: &str, value: &Template) {
        let (label, title) = (&format!("`{}` has no `{key}`", path.name), &format!("add `{key}` to `{path}`"));
        let is_named = self.target.names.iter().any(|name| self.block.label(0) == Some(name));
        for scope in self.lacking(action, path, |item| !entry::has(self.model, item, key)) {
            let takes_map = entry::takes_map(self.model, &scope, &path.name);
            // `aws_*` means those types that have the map.
            if !takes_map && !is_named {
                continue;
            }
            let given = scope.body().attribute(&path.name);
            let span = given.map_or(scope.header(), |given| given.key.span);
            let edits = self.native(span, || {
                let value = self.filled(value, &scope)?;
                if !takes_map {
                    return Err(Obstacle::NoMap(path.name.clone()));
                }
                Ok(match given {
                    Some(given) => entry::added(self.model, &given.value, key, &value),
                    None => {
                        argument::added(self.model, &self.editable(&scope), &path.name, &entry::map_of(key, &value)?)
                    }
                })
            });
            let arguments = vec![Change { span, edits }];
            self.propose(action, Proposal { label, title, arguments, followers: Vec::new(), restructures: true });
        }
    }

    fn filled(&self, value: &Template, scope: &Scope<'a>) -> Result<Code, Obstacle> {
        value.folded(self.model, &fillings_in(scope)).ok_or(Obstacle::Unwritable)
    }

    /// The top of the whole is merged from several files, and only a file's own block can be edited.
    fn editable(&self, scope: &Scope<'a>) -> Scope<'a> {
        if scope.chain.is_empty() { Scope::of(self.block) } else { scope.clone() }
    }
}
