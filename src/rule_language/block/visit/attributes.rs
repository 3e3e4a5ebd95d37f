//! `export` and `reshape`, which change only the readers of an attribute.

use super::Visit;
use super::proposal::{Change, Proposal};
use crate::rule_language::block::action::{Action, Path, Reading, Shape};
use crate::rule_language::block::constraint::Moment;
use crate::rule_language::block::order::Order;
use crate::rule_language::block::{Obstacle, ignored};

impl Visit<'_, '_> {
    pub(super) fn export(&mut self, action: &Action, from: &Path, Reading { to, read }: &Reading) {
        if !self.is_old(action, Moment::Now) {
            return;
        }
        let is_rename = read.is_none() && from.parents == to.parents;
        let followers = self.each_reader(from, |reader| {
            if from == to && read.as_ref().is_some_and(|read| reader.goes_through(read)) {
                return Ok(Vec::new());
            }
            self.native_unless(is_rename, reader.member.name_span, || {
                reader.redirected(self.model, from, to, read.as_ref(), false)
            })
        });
        let label = &if from == to { format!("`{from}` has another form") } else { format!("`{from}` is now `{to}`") };
        self.propose(action, Proposal { label, title: &format!("read `{to}`"), followers, ..Proposal::default() });
    }

    pub(super) fn reshape(&mut self, action: &Action, path: &Path, shape: Shape) {
        let is_old = self.is_old(action, Moment::Now);
        let order = self.whole.map_or(Order::Unwritten, |whole| Order::of(self.model, whole, path));
        let is_reordered = shape == Shape::Set && order == Order::MayChange;
        // Code that was written for the set may read it whole, and looks no different.
        let was_list = action.until.is_some() && self.is_old(action, Moment::AsLoaded);
        let mut followers = self.each_reader(path, |reader| {
            let (span, edits) = (reader.member.name_span, reader.reshaped(self.model, shape, is_old)?);
            if is_reordered && (!edits.is_empty() || (was_list && reader.may_mind_order())) {
                Err(Obstacle::Reordered)
            } else if !edits.is_empty() {
                self.native(span, || Ok(edits))
            } else if shape == Shape::Set && was_list && reader.is_passed_on() {
                self.native(span, || Ok(self.model.edit().call("tolist", reader.site.expr)))
            } else {
                Ok(Vec::new())
            }
        });
        if shape == Shape::List {
            for entry in ignored::entries(self.model, self.block, path) {
                let Some(edit) = entry.indexed() else { continue };
                followers.push(Change { span: entry.expr.span, edits: self.native(edit.span, || Ok(vec![edit])) });
            }
        }
        let noun = if shape == Shape::List { "list" } else { "set" };
        let (label, title) = (&format!("`{path}` is now a {noun}"), &format!("read `{path}` as a {noun}"));
        self.propose(action, Proposal { label, title, followers, ..Proposal::default() });
    }
}
