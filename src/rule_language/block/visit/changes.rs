//! `move`, `convert`, `remove` and `toggle`, which change an argument that is there, with all that follows it.

use super::Visit;
use super::proposal::{Change, Proposal};
use crate::rule_language::block::action::{Action, Move, Path, Written};
use crate::rule_language::block::argument::Occurrence;
use crate::rule_language::block::constraint::Moment;
use crate::rule_language::block::scope::{Item, Scope};
use crate::rule_language::block::{Edits, Obstacle, ignored};
use crate::rule_language::code::is_never_null;
use crate::rule_language::template::Template;

/// An action that takes an argument away.
struct Removal<'a> {
    label: &'a str,
    title: &'a str,
    /// A computed argument may still be read.
    is_computed: bool,
}

impl<'a, 'p> Visit<'a, 'p> {
    pub(super) fn relocate(&mut self, action: &Action, from: &Path, change: &Move) {
        let occurrences = self.occurrences(action, from);
        if occurrences.is_empty() && action.is_conditional() {
            return;
        }
        let to = &change.to;
        let is_unchanged = matches!(change.value, Written::Unchanged);
        let is_rename = is_unchanged && from.parents == to.parents;
        let moved = |old: &Occurrence<'a, 'p>| {
            let is_free = old.scope.items(&to.name).is_empty();
            let edits = self.native_unless(is_rename && is_free, old.item.span(), || old.moved(from, change));
            Change { span: old.item.header(), edits }
        };
        let arguments = occurrences.iter().map(moved).collect();

        let is_set = |old: &Occurrence<'a, 'p>| match old.item {
            Item::Argument(given) => is_never_null(Some(self.model), &given.value),
            Item::Block(_) => false,
        };
        let is_always_set = !occurrences.is_empty() && occurrences.iter().all(is_set);
        let mut followers = self.each_reader(from, |reader| {
            if !is_unchanged && change.read.is_none() {
                return Err(Obstacle::OtherValue);
            }
            self.native_unless(is_rename, reader.member.name_span, || {
                reader.redirected(self.model, from, to, change.read.as_ref(), is_always_set)
            })
        });
        let mut new_paths = vec![to.clone()];
        new_paths.extend(change.also.iter().map(|(name, _)| to.beside(name)));
        followers.extend(self.ignored(from, &new_paths, is_unchanged));
        for name in &change.absorbs {
            followers.extend(self.each_reader(&from.beside(name), |_| Err(Obstacle::OtherValue)));
        }

        let values = match (&change.value, &occurrences[..]) {
            (Written::Value(value), [only]) => only.literal_change(value),
            _ => String::new(),
        };
        let (label, title) = (&format!("`{from}` is now `{to}`{values}"), &format!("move `{from}` to `{to}`{values}"));
        self.propose(action, Proposal { label, title, arguments, followers, restructures: !is_rename });
        self.blocks_as_values(action, from, label);
    }

    pub(super) fn convert(&mut self, action: &Action, path: &Path, value: &Template) {
        if !self.is_old(action, Moment::Now) {
            return;
        }
        for old in self.occurrences(action, path) {
            let edits = self.native(old.item.span(), || old.converted(value));
            if edits.as_ref().is_ok_and(Vec::is_empty) {
                continue;
            }
            let values = old.literal_change(value);
            let (label, title) =
                (&format!("`{path}` takes another form{values}"), &format!("convert `{path}`{values}"));
            let arguments = vec![Change { span: old.item.header(), edits }];
            self.propose(action, Proposal { label, title, arguments, ..Proposal::default() });
        }
    }

    pub(super) fn remove(&mut self, action: &Action, path: &Path, is_computed: bool) {
        let label = &if is_computed { format!("`{path}` can only be read") } else { format!("`{path}` is gone") };
        let removal = Removal { label, title: &format!("remove `{path}`"), is_computed };
        self.take_away(action, path, removal, |old| Ok(vec![old.model.edit().remove(old.item.span())]));
    }

    pub(super) fn toggle(&mut self, action: &Action, flag: &Path, block: &Path, present: &Template) {
        let (label, title) = (&format!("`{flag}` is gone"), &format!("replace `{flag}` by the presence of `{block}`"));
        self.take_away(action, flag, Removal { label, title, is_computed: false }, |old| old.toggled(block, present));
    }

    fn take_away(
        &mut self,
        action: &Action,
        path: &Path,
        Removal { label, title, is_computed }: Removal<'_>,
        edits: impl Fn(&Occurrence<'a, 'p>) -> Edits,
    ) {
        let occurrences = self.occurrences(action, path);
        if occurrences.is_empty() && action.is_conditional() {
            return;
        }
        let mut followers = if is_computed { Vec::new() } else { self.each_reader(path, |_| Err(Obstacle::StillRead)) };
        let is_read = !followers.is_empty();
        let removed = |old: &Occurrence<'a, 'p>| Change {
            span: old.item.header(),
            edits: if is_read { Err(Obstacle::StillRead) } else { self.native(old.item.span(), || edits(old)) },
        };
        let arguments = occurrences.iter().map(removed).collect();
        followers.extend(self.ignored(path, &[], false));
        self.propose(action, Proposal { label, title, arguments, followers, restructures: false });
        self.blocks_as_values(action, path, label);
    }

    fn ignored(&self, from: &Path, to: &[Path], keeps_rest: bool) -> Option<Change> {
        let entries = ignored::entries(self.model, self.block, from);
        let span = entries.first()?.expr.span;
        let edits = || Ok(ignored::edits(self.model, self.block, &entries, from, to, keeps_rest));
        Some(Change { span, edits: self.native_unless(to.len() == 1, span, edits) })
    }

    fn blocks_as_values(&mut self, action: &Action, path: &Path, label: &str) {
        for span in Scope::of(self.block).keys_in_values(path) {
            self.leave(action, span, label, &Obstacle::BlocksAsValue);
        }
    }
}
