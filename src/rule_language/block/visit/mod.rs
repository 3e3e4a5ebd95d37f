//! Applies a target's actions to one block.

mod attributes;
mod changes;
mod proposal;
mod settings;
mod warnings;

use super::action::{Action, Path, Target, TargetKind, Verb};
use super::argument::Occurrence;
use super::constraint::{self, Moment};
use super::fold::{BLOCK, SOURCE, VALUE};
use super::readers::{self, Reader};
use super::scope::{Item, Scope};
use super::{Edits, Obstacle};
use crate::project::Module;
use crate::rule::Finding;
use crate::rule_language::code::{Code, instance_attribute};
use crate::rule_language::hole::{Filling, Fillings};
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::Block;
use crate::terraform::Symbol;
use proposal::Change;

pub struct Visit<'a, 'p> {
    model: &'a Model<'p>,
    module: &'a Module,
    target: &'a Target,
    /// The block as one file has it.
    block: &'a Block,
    /// The block with its overrides, unless it is an override itself.
    whole: Option<&'a Block>,
    message: &'a str,
    /// What an earlier action applied to, and later ones leave alone.
    taken: Vec<Span>,
    found: Vec<Finding>,
}

impl<'a, 'p> Visit<'a, 'p> {
    pub fn new(
        model: &'a Model<'p>,
        module: &'a Module,
        target: &'a Target,
        block: &'a Block,
        message: &'a str,
    ) -> Self {
        let declared = Symbol::declared_by(block).and_then(|symbol| module.block(&symbol));
        let whole = Some(declared.unwrap_or(block)).filter(|whole| whole.span == block.span);
        Self { model, module, target, block, whole, message, taken: Vec::new(), found: Vec::new() }
    }

    pub fn findings(mut self) -> Vec<Finding> {
        for action in &self.target.actions {
            let is_warning = matches!(action.verb, Verb::Report { .. } | Verb::Default(_));
            // A warning must outlast the raising of the constraint, or the run would end without it.
            if is_warning && !self.is_old(action, Moment::AsLoaded) {
                continue;
            }
            match (&action.verb, &action.path) {
                (_, None) => self.report_block(action),
                (Verb::Report { if_absent: true }, Some(path)) => self.report_absence(action, path, ""),
                (Verb::Default(defaults), Some(path)) => self.report_default(action, path, defaults),
                (Verb::Report { .. }, Some(path)) => self.report(action, path),
                (Verb::Move(change), Some(path)) => self.relocate(action, path, change),
                (Verb::Convert(value), Some(path)) => self.convert(action, path, value),
                (Verb::Remove { is_computed }, Some(path)) => self.remove(action, path, *is_computed),
                (Verb::Toggle { block, present }, Some(path)) => self.toggle(action, path, block, present),
                (Verb::Set(value), Some(path)) => self.set(action, path, value),
                (Verb::SetEntry { key, value }, Some(path)) => self.set_entry(action, path, key, value),
                (Verb::Export(reading), Some(path)) => self.export(action, path, reading),
                (Verb::Reshape(shape), Some(path)) => self.reshape(action, path, *shape),
            }
        }
        self.found
    }

    /// The arguments and nested blocks at `path` that the action applies to, which it takes from later actions.
    fn occurrences(&mut self, action: &Action, path: &Path) -> Vec<Occurrence<'a, 'p>> {
        let found = Scope::of(self.block).find(path).into_iter();
        let all: Vec<_> = found.filter_map(|(scope, item)| self.occurrence(action, scope, item)).collect();
        self.taken.extend(all.iter().map(|old| old.item.span()));
        if let Verb::Move(change) = &action.verb {
            let absorbed = all.iter().flat_map(|old| change.absorbs.iter().flat_map(|name| old.scope.items(name)));
            self.taken.extend(absorbed.map(|item| item.span()));
        }
        all
    }

    fn occurrence(&self, action: &Action, scope: Scope<'a>, item: Item<'a>) -> Option<Occurrence<'a, 'p>> {
        let value = match item {
            // A value in JSON is no expression, and leaves the hole empty.
            Item::Argument(given) => Code::of(self.model, &given.value).map(Filling::Code),
            Item::Block(nested) => Some(Filling::Body(&nested.content.body)),
        };
        let mut fillings = fillings_in(&scope);
        fillings.0.extend(value.map(|value| (VALUE, value)));
        if let Verb::Move(change) = &action.verb
            && !change.from.is_empty()
        {
            let Item::Argument(given) = item else { return None };
            let read = instance_attribute(self.model, &given.value)?;
            if !change.from.iter().any(|from| from.resource_type == read.resource_type && from.name == read.name) {
                return None;
            }
            fillings = fillings.with(SOURCE, Filling::Code(Code::of(self.model, read.instance)?));
        }
        if self.taken.iter().any(|taken| taken.contains(item.span())) || !self.applies(action, &fillings) {
            return None;
        }
        Some(Occurrence { model: self.model, scope, item, fillings })
    }

    /// The bodies that could hold `path` and do not.
    fn lacking(&self, action: &Action, path: &Path, is_void: impl Fn(&Item<'a>) -> bool) -> Vec<Scope<'a>> {
        let scopes = self.whole.into_iter().flat_map(|whole| Scope::of(whole).descend(&path.parents));
        scopes
            .filter(|scope| scope.items(&path.name).iter().all(&is_void) && self.applies(action, &fillings_in(scope)))
            .collect()
    }

    fn readers(&self, path: &Path) -> Vec<Reader<'a>> {
        match self.whole.and_then(Symbol::declared_by) {
            Some(symbol) if self.target.kind.has_attributes() => {
                readers::find(self.model, self.target, self.module.id, &symbol, path)
            }
            _ => Vec::new(),
        }
    }

    /// The readers that need a change.
    fn each_reader(&self, path: &Path, edits: impl Fn(&Reader<'a>) -> Edits) -> Vec<Change> {
        let change = |reader: &Reader<'a>| {
            let edits = match edits(reader) {
                Ok(edits) if edits.is_empty() => return None,
                Ok(_) if !reader.is_sure => Err(Obstacle::MixedReader),
                edits => edits,
            };
            Some(Change { span: reader.member.name_span, edits })
        };
        self.readers(path).iter().filter_map(change).collect()
    }

    /// The edits, unless they would go into JSON.
    fn native(&self, span: Span, edits: impl FnOnce() -> Edits) -> Edits {
        if self.model.project.is_json(span.file) { Err(Obstacle::Json) } else { edits() }
    }

    /// A plain rename can be made in JSON too.
    fn native_unless(&self, is_rename: bool, span: Span, edits: impl FnOnce() -> Edits) -> Edits {
        if is_rename { edits() } else { self.native(span, edits) }
    }

    /// The block with its overrides, if the action's condition holds for it.
    fn whole_for(&self, action: &Action) -> Option<&'a Block> {
        self.whole.filter(|whole| self.applies(action, &fillings_in(&Scope::of(whole))))
    }

    fn applies(&self, action: &Action, fillings: &Fillings<'_>) -> bool {
        action.condition.as_ref().is_none_or(|condition| condition.holds(self.model, fillings))
    }

    /// Whether the module allows a provider from before the action's `until`, where it has one.
    fn is_old(&self, action: &Action, moment: Moment) -> bool {
        // A call's name tells of no provider.
        if self.target.kind == TargetKind::Module {
            return true;
        }
        let provider = self.block.label(0).and_then(|kind| kind.split('_').next()).unwrap_or_default();
        action.until.is_none_or(|version| {
            !constraint::is_reached(self.model.project, self.module.id, provider, version, moment)
        })
    }
}

fn fillings_in<'a>(scope: &Scope<'a>) -> Fillings<'a> {
    Fillings::default().with(BLOCK, Filling::Body(scope.body()))
}
