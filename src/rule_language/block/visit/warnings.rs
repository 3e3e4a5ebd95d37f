//! `report` and `default`, which change nothing.

use super::Visit;
use crate::rule_language::block::action::{Action, Defaults, Path};
use crate::rule_language::block::ignored;
use crate::rule_language::block::null::may_be_null;
use crate::rule_language::block::scope::{Item, Scope};

impl<'a> Visit<'a, '_> {
    pub(super) fn report_block(&mut self, action: &Action) {
        if let Some(whole) = self.whole_for(action) {
            self.found.push(self.finding(action, whole.header(), ""));
        }
    }

    pub(super) fn report_default(&mut self, action: &Action, path: &Path, Defaults { was, now }: &Defaults) {
        let shown =
            |value: &Option<String>| value.as_ref().map_or("the service's choice".into(), |value| format!("`{value}`"));
        self.report_absence(action, path, &format!(", and its default changes from {} to {}", shown(was), shown(now)));
    }

    pub(super) fn report_absence(&mut self, action: &Action, path: &Path, consequence: &str) {
        let is_void = |item: &Item<'a>| matches!(item, Item::Argument(given) if may_be_null(self.model, &given.value));
        for scope in self.lacking(action, path, is_void) {
            let (span, state) = match scope.body().attribute(&path.name).filter(|given| !given.value.is_null()) {
                Some(given) => (given.key.span, "may be null"),
                None => (scope.header(), "is not set"),
            };
            self.found.push(self.finding(action, span, &format!("`{}` {state}{consequence}", path.name)));
        }
    }

    pub(super) fn report(&mut self, action: &Action, path: &Path) {
        for old in self.occurrences(action, path) {
            // Under a condition it is the value that matters.
            let label = old.literal().filter(|_| action.is_conditional()).map(|value| format!("`{path} = {value}`"));
            self.push(self.finding(action, old.item.header(), &label.unwrap_or_else(|| format!("`{path}`"))));
        }
        if action.is_conditional() {
            return;
        }
        let mut spans = Scope::of(self.block).keys_in_values(path);
        spans.extend(self.readers(path).iter().map(|reader| reader.member.name_span));
        spans.extend(ignored::entries(self.model, self.block, path).iter().map(|entry| entry.expr.span));
        for span in spans {
            self.push(self.finding(action, span, &format!("`{path}`")));
        }
    }
}
