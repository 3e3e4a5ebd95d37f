//! Applies a target's actions to one block, and words what they find.

use super::action::{Action, Defaults, Move, Path, Reading, Shape, Target, Verb, Written};
use super::argument::{self, Occurrence};
use super::constraint::Moment;
use super::fold::{BLOCK, SOURCE, VALUE};
use super::null::may_be_null;
use super::order::Order;
use super::readers::{self, Reader};
use super::scope::{Item, Scope};
use super::{Obstacle, constraint, entry, ignored};
use crate::edit::{Edit, Fix};
use crate::project::Module;
use crate::rule::Finding;
use crate::rule_language::code::{Code, instance_attribute, is_never_null};
use crate::rule_language::hole::{Filling, Fillings};
use crate::rule_language::template::Template;
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::Block;
use crate::terraform::Symbol;

type Edits = Result<Vec<Edit>, Obstacle>;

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

/// One edit, or the reason that there is none.
struct Change {
    span: Span,
    edits: Edits,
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
                (Verb::Default(defaults), Some(path)) => self.report_absence(action, path, &consequence(defaults)),
                (Verb::Report { .. }, Some(path)) => self.report(action, path),
                (Verb::Move(change), Some(path)) => self.relocate(action, path, change),
                (Verb::Convert(value), Some(path)) => self.convert(action, path, value),
                (Verb::Remove { is_computed }, Some(path)) => {
                    self.remove(action, path, *is_computed, |old| Ok(vec![old.model.edit().remove(old.item.span())]));
                }
                (Verb::Toggle { block, present }, Some(path)) => {
                    self.remove(action, path, false, |old| old.toggled(block, present));
                }
                (Verb::Set(value), Some(path)) => self.set(action, path, value),
                (Verb::SetEntry { key, value }, Some(path)) => self.set_entry(action, path, key, value),
                (Verb::Export(reading), Some(path)) => self.export(action, path, reading),
                (Verb::Reshape(shape), Some(path)) => self.reshape(action, path, *shape),
            }
        }
        self.found
    }

    fn report_block(&mut self, action: &Action) {
        if let Some(whole) = self.whole.filter(|whole| self.applies(action, &self.fillings(&Scope::of(whole)))) {
            self.found.push(self.finding(action, whole.header(), String::new()));
        }
    }

    fn report_absence(&mut self, action: &Action, path: &Path, consequence: &str) {
        let is_void = |item: &Item<'a>| matches!(item, Item::Argument(given) if may_be_null(self.model, &given.value));
        for scope in self.lacking(action, path, is_void) {
            let (span, state) = match scope.body().attribute(&path.name).filter(|given| !given.value.is_null()) {
                Some(given) => (given.key.span, "may be null"),
                None => (scope.header(), "is not set"),
            };
            self.found.push(self.finding(action, span, format!("`{}` {state}{consequence}", path.name)));
        }
    }

    fn report(&mut self, action: &Action, path: &Path) {
        for old in self.occurrences(action, path) {
            // Under a condition it is the value that matters.
            let label = old.literal().filter(|_| action.is_conditional()).map(|value| format!("`{path} = {value}`"));
            self.push(self.finding(action, old.item.header(), label.unwrap_or_else(|| format!("`{path}`"))));
        }
        let mut spans = Vec::new();
        if !action.is_conditional() {
            spans.extend(Scope::of(self.block).keys_in_values(path));
            spans.extend(self.readers(path).iter().map(|reader| reader.member.name_span));
            spans.extend(ignored::entries(self.model, self.block, path).iter().map(|entry| entry.expr.span));
        }
        for span in spans {
            self.push(self.finding(action, span, format!("`{path}`")));
        }
    }

    fn relocate(&mut self, action: &Action, from: &Path, change: &Move) {
        let occurrences = self.occurrences(action, from);
        if occurrences.is_empty() && action.is_conditional() {
            return;
        }
        let is_unchanged = matches!(change.value, Written::Unchanged);
        let is_plain = is_unchanged && from.parents == change.to.parents;
        let is_json_rename = |old: &Occurrence<'a, 'p>| is_plain && old.scope.items(&change.to.name).is_empty();
        let moved = |old: &Occurrence<'a, 'p>| Change {
            span: old.item.header(),
            edits: self.native(old.item.span(), is_json_rename(old), || old.moved(from, change)),
        };
        let arguments: Vec<Change> = occurrences.iter().map(moved).collect();
        let is_set = |old: &Occurrence<'a, 'p>| matches!(old.item, Item::Argument(given) if is_never_null(Some(self.model), &given.value));
        let is_never_null = !occurrences.is_empty() && occurrences.iter().all(is_set);
        let redirected = |reader: &Reader<'a>| match is_unchanged || change.read.is_some() {
            true => self.native(reader.member.name_span, is_plain, || {
                reader.redirected(self.model, (from, &change.to), change.read.as_ref(), is_never_null)
            }),
            false => Err(Obstacle::OtherValue),
        };
        let mut followers = self.each_reader(from, redirected);
        let also = change.also.iter().map(|(name, _)| change.to.beside(name));
        followers.extend(self.ignored(
            from,
            &[change.to.clone()].into_iter().chain(also).collect::<Vec<_>>(),
            is_unchanged,
        ));
        for name in &change.absorbs {
            followers.extend(self.each_reader(&from.beside(name), |_| Err(Obstacle::OtherValue)));
        }
        let values = match (&change.value, &occurrences[..]) {
            (Written::Value(value), [only]) => only.literal_change(value),
            _ => String::new(),
        };
        let to = &change.to;
        let wording = (format!("`{from}` is now `{to}`{values}"), format!("move `{from}` to `{to}`{values}"));
        self.propose(action, &wording, arguments, followers, !is_plain);
        self.blocks_as_values(action, from, &wording.0);
    }

    fn convert(&mut self, action: &Action, path: &Path, value: &Template) {
        let occurrences = if self.is_old(action, Moment::Now) { self.occurrences(action, path) } else { Vec::new() };
        for old in occurrences {
            let values = old.literal_change(value);
            let wording = (format!("`{path}` takes another form{values}"), format!("convert `{path}`{values}"));
            let edits = self.native(old.item.span(), false, || old.converted(value));
            if !edits.as_ref().is_ok_and(Vec::is_empty) {
                self.propose(action, &wording, vec![Change { span: old.item.header(), edits }], Vec::new(), false);
            }
        }
    }

    fn remove(
        &mut self,
        action: &Action,
        path: &Path,
        is_computed: bool,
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
            edits: if is_read { Err(Obstacle::StillRead) } else { self.native(old.item.span(), false, || edits(old)) },
        };
        let arguments = occurrences.iter().map(removed).collect();
        followers.extend(self.ignored(path, &[], false));
        let wording = match &action.verb {
            Verb::Toggle { block, .. } => {
                (format!("`{path}` is gone"), format!("replace `{path}` by the presence of `{block}`"))
            }
            _ if is_computed => (format!("`{path}` can only be read"), format!("remove `{path}`")),
            _ => (format!("`{path}` is gone"), format!("remove `{path}`")),
        };
        self.propose(action, &wording, arguments, followers, false);
        self.blocks_as_values(action, path, &wording.0);
    }

    fn set(&mut self, action: &Action, path: &Path, value: &Template) {
        let wording = (format!("`{}` is not set", path.name), format!("set `{path}`"));
        for scope in self.lacking(action, path, |_| false) {
            let edits = self.native(scope.header(), false, || {
                let value = value.folded(self.model, &self.fillings(&scope)).ok_or(Obstacle::Unwritable)?;
                // The blocks of the whole are merged from several files, and only a file's own can be edited.
                let own = Scope::of(self.block);
                Ok(argument::added(self.model, if scope.chain.is_empty() { &own } else { &scope }, &path.name, &value))
            });
            self.propose(action, &wording, vec![Change { span: scope.header(), edits }], Vec::new(), true);
        }
        let Some(whole) = self.whole.filter(|whole| self.applies(action, &self.fillings(&Scope::of(whole)))) else {
            return;
        };
        for (span, name) in entry::arguments_on_the_way(self.model, whole, path) {
            let stuck = Change { span, edits: Err(Obstacle::ThroughArgument(name)) };
            self.propose(action, &(format!("`{path}` cannot be set"), String::new()), vec![stuck], Vec::new(), false);
        }
    }

    fn set_entry(&mut self, action: &Action, path: &Path, key: &str, value: &Template) {
        let wording = (format!("`{}` has no `{key}`", path.name), format!("add `{key}` to `{path}`"));
        let is_named = self.target.names.iter().any(|name| self.block.label(0) == Some(name));
        for scope in self.lacking(action, path, |item| !entry::has(self.model, item, key)) {
            let takes_map = entry::takes_map(self.model, &scope, &path.name);
            // `aws_*` means those types that have the map.
            if !takes_map && !is_named {
                continue;
            }
            let given = scope.body().attribute(&path.name);
            let span = given.map_or(scope.header(), |given| given.key.span);
            let edits = self.native(span, false, || {
                let value = value.folded(self.model, &self.fillings(&scope)).ok_or(Obstacle::Unwritable)?;
                let own = if scope.chain.is_empty() { Scope::of(self.block) } else { scope.clone() };
                match given {
                    _ if !takes_map => Err(Obstacle::NoMap(path.name.clone())),
                    Some(given) => Ok(entry::added(self.model, &given.value, key, &value)),
                    None => Ok(argument::added(self.model, &own, &path.name, &entry::map_of(key, &value)?)),
                }
            });
            self.propose(action, &wording, vec![Change { span, edits }], Vec::new(), true);
        }
    }

    fn export(&mut self, action: &Action, from: &Path, Reading { to, read }: &Reading) {
        let redirected = |reader: &Reader<'a>| match read {
            Some(read) if from == to && reader.goes_through(read) => Ok(Vec::new()),
            _ => self.native(reader.member.name_span, read.is_none() && from.parents == to.parents, || {
                reader.redirected(self.model, (from, to), read.as_ref(), false)
            }),
        };
        let readers = if self.is_old(action, Moment::Now) { self.each_reader(from, redirected) } else { Vec::new() };
        let label = if from == to { format!("`{from}` has another form") } else { format!("`{from}` is now `{to}`") };
        self.propose(action, &(label, format!("read `{to}`")), Vec::new(), readers, false);
    }

    fn reshape(&mut self, action: &Action, path: &Path, shape: Shape) {
        let is_old = self.is_old(action, Moment::Now);
        let order = self.whole.map_or(Order::Unwritten, |whole| Order::of(self.model, whole, path));
        let is_reordered = shape == Shape::Set && order == Order::MayChange;
        // Code that was written for the set may read it whole, and looks no different.
        let was_list = action.until.is_some() && self.is_old(action, Moment::AsLoaded);
        let reshaped = |reader: &Reader<'a>| match reader.reshaped(self.model, shape, is_old) {
            Ok(edits) if is_reordered && (!edits.is_empty() || (was_list && reader.may_mind_order())) => {
                Err(Obstacle::Reordered)
            }
            Ok(edits) if edits.is_empty() && shape == Shape::Set && was_list && reader.is_passed_on() => {
                self.native(reader.member.name_span, false, || Ok(self.model.edit().call("tolist", reader.site.expr)))
            }
            Ok(edits) if !edits.is_empty() => self.native(reader.member.name_span, false, || Ok(edits)),
            other => other,
        };
        let mut changes = self.each_reader(path, reshaped);
        let noun = if shape == Shape::List { "list" } else { "set" };
        if shape == Shape::List {
            let entries = ignored::entries(self.model, self.block, path);
            changes.extend(entries.iter().filter_map(|entry| {
                let edit = entry.indexed()?;
                Some(Change { span: entry.expr.span, edits: self.native(edit.span, false, || Ok(vec![edit])) })
            }));
        }
        self.propose(
            action,
            &(format!("`{path}` is now a {noun}"), format!("read `{path}` as a {noun}")),
            Vec::new(),
            changes,
            false,
        );
    }

    /// The first argument that can be changed takes its followers along, so that they are applied together.
    ///
    /// A fix that `restructures` the block is applied on its own, since two of them could add the same thing twice.
    fn propose(
        &mut self,
        action: &Action,
        (label, title): &(String, String),
        arguments: Vec<Change>,
        followers: Vec<Change>,
        restructures: bool,
    ) {
        let is_stuck = arguments.iter().any(|argument| argument.edits.is_err());
        let (mut ready, mut alone) = (Vec::<Edit>::new(), arguments);
        let mut first = None;
        let mut stuck = Vec::new();
        for follower in followers {
            match follower.edits {
                // One reader may lie within another, and is then found again in the next round.
                Ok(edits)
                    if is_stuck
                        || edits.iter().any(|edit| ready.iter().any(|other| other.span.overlaps(edit.span))) => {}
                Ok(edits) => {
                    first = first.or(Some(follower.span));
                    ready.extend(edits);
                }
                Err(_) => stuck.push(follower),
            }
        }
        match alone.first_mut() {
            Some(Change { edits: Ok(edits), .. }) => edits.append(&mut ready),
            _ => alone.extend(first.map(|span| Change { span, edits: Ok(ready) })),
        }
        // The list of applied fixes shows titles and no notes, and a setting must not go without its reason.
        let title = action.advice.as_ref().map_or_else(|| title.clone(), |advice| format!("{title}: {advice}"));
        for Change { span, edits } in alone.into_iter().chain(stuck) {
            let finding = self.finding(action, span, label.clone());
            self.push(match edits.map(|edits| Fix::evident(&title, edits)) {
                Ok(fix) if restructures => finding.fix(fix.touching(self.block.header())),
                Ok(fix) => finding.fix(fix),
                Err(obstacle) => finding.note(format!("left as it is: {obstacle}")),
            });
        }
    }

    fn blocks_as_values(&mut self, action: &Action, path: &Path, label: &str) {
        for span in Scope::of(self.block).keys_in_values(path) {
            self.push(
                self.finding(action, span, label.to_owned())
                    .note(format!("left as it is: {}", Obstacle::BlocksAsValue)),
            );
        }
    }

    fn finding(&self, action: &Action, span: Span, label: String) -> Finding {
        let mut message = self.message.to_owned();
        // A rule for several types cannot name the one at hand.
        if let Some(kind) =
            self.block.label(0).filter(|kind| self.target.kind.has_attributes() && !message.contains(kind))
        {
            message += &format!(" ({}{kind})", if self.block.kind.name == "data" { "data." } else { "" });
        }
        if !label.is_empty() {
            message += &format!(": {label}");
        }
        let declaration = if self.block.span.contains(span) { None } else { Some(self.block.header()) };
        Finding::new(span, message).related(declaration, "declared here").note(action.advice.clone())
    }

    /// A place gets one finding: the first with a fix, or else the first.
    fn push(&mut self, finding: Finding) {
        match self.found.iter_mut().find(|other| other.span == finding.span && self.block.header() != finding.span) {
            Some(other) if other.fixes.is_empty() && !finding.fixes.is_empty() => *other = finding,
            Some(other) if other.message == finding.message || !other.fixes.is_empty() => {}
            _ => self.found.push(finding),
        }
    }

    fn native(&self, span: Span, suits_json: bool, edits: impl FnOnce() -> Edits) -> Edits {
        if !suits_json && self.model.project.document(span.file).source.is_json() {
            Err(Obstacle::Json)
        } else {
            edits()
        }
    }

    fn fillings(&self, scope: &Scope<'a>) -> Fillings<'a> {
        Fillings::default().with(BLOCK, Filling::Body(scope.body()))
    }

    fn occurrences(&mut self, action: &Action, path: &Path) -> Vec<Occurrence<'a, 'p>> {
        let occurrence = |(scope, item): (Scope<'a>, Item<'a>)| {
            let value = match item {
                Item::Argument(given) => Code::of(self.model, &given.value).map(Filling::Code),
                Item::Block(nested) => Some(Filling::Body(&nested.content.body)),
            };
            // A value in JSON is no expression, and leaves the hole empty.
            let mut fillings = self.fillings(&scope);
            fillings.0.extend(value.map(|value| (VALUE, value)));
            if let Verb::Move(change) = &action.verb
                && !change.from.is_empty()
            {
                let Item::Argument(given) = item else { return None };
                let (instance, kind, name) = instance_attribute(self.model, &given.value)?;
                change.from.iter().find(|source| source.0 == kind && source.1 == name)?;
                fillings = fillings.with(SOURCE, Filling::Code(Code::of(self.model, instance)?));
            }
            if self.taken.iter().any(|taken| taken.contains(item.span())) || !self.applies(action, &fillings) {
                return None;
            }
            Some(Occurrence { model: self.model, scope, item, fillings })
        };
        let all: Vec<_> = Scope::of(self.block).find(path).into_iter().filter_map(occurrence).collect();
        self.taken.extend(all.iter().map(|old| old.item.span()));
        if let Verb::Move(change) = &action.verb {
            let absorbed = all.iter().flat_map(|old| change.absorbs.iter().flat_map(|name| old.scope.items(name)));
            self.taken.extend(absorbed.map(|item| item.span()));
        }
        all
    }

    /// The bodies that could hold `path` and do not.
    fn lacking(&self, action: &Action, path: &Path, is_void: impl Fn(&Item<'a>) -> bool) -> Vec<Scope<'a>> {
        let scopes = self.whole.into_iter().flat_map(|whole| Scope::of(whole).descend(&path.parents));
        scopes
            .filter(|scope| scope.items(&path.name).iter().all(&is_void) && self.applies(action, &self.fillings(scope)))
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

    fn ignored(&self, from: &Path, to: &[Path], keeps_rest: bool) -> Option<Change> {
        let entries = ignored::entries(self.model, self.block, from);
        let span = entries.first()?.expr.span;
        let edits = self
            .native(span, to.len() == 1, || Ok(ignored::edits(self.model, self.block, &entries, from, to, keeps_rest)));
        Some(Change { span, edits })
    }

    fn applies(&self, action: &Action, fillings: &Fillings<'_>) -> bool {
        action.condition.as_ref().is_none_or(|condition| condition.holds(self.model, fillings))
    }

    fn is_old(&self, action: &Action, moment: Moment) -> bool {
        let provider = self.block.label(0).and_then(|kind| kind.split('_').next()).unwrap_or_default();
        action.until.is_none_or(|version| {
            !constraint::is_reached(self.model.project, self.module.id, provider, version, moment)
        })
    }
}

fn consequence(Defaults { was, now }: &Defaults) -> String {
    let shown =
        |value: &Option<String>| value.as_ref().map_or("the service's choice".into(), |value| format!("`{value}`"));
    format!(", and its default changes from {} to {}", shown(was), shown(now))
}
