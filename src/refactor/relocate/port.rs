//! The least that has to cross the boundary for one reference to keep its value.

use crate::edit::{Edit, attribute_step, is_generic, plural, singular};
use crate::project::Module;
use crate::refactor::loops::element_uses;
use crate::semantic::{Model, attribute_read, each_uses};
use crate::source::Span;
use crate::syntax::{Block, Expr, ExprKind, Site, is_identifier};
use crate::terraform::{Repetition, Symbol, is_reserved};

/// A value that is passed as a variable or an output.
#[derive(Clone)]
pub struct Port {
    /// What computes it, where the declaration stands.
    pub code: String,
    /// A name for it.
    pub hint: String,
    /// The declaration that it is, or is a part of.
    pub symbol: Symbol,
    /// The one attribute that it is, of one instance or of each.
    pub attribute: Option<String>,
    /// The code that the variable or output takes the place of.
    pub place: Span,
    /// The steps after that which it has taken already.
    pub spent: Option<Span>,
}

impl Port {
    /// `site` is a reference to `symbol`, which `home` declares.
    pub fn new(model: &Model<'_>, home: &Module, symbol: &Symbol, site: &Site<'_>) -> Self {
        let whole = Self::plain(symbol, symbol.to_string(), stem(home, symbol), site.expr.span);
        let Some(block) = home.block(symbol).filter(|_| symbol.has_instances()) else { return whole };
        // An output that is missing fails only where it is read, and `try` may count on that.
        let is_caught = site.ancestors().any(|above| above.args_of("try").or(above.args_of("can")).is_some());
        let exists = |name: &str| match symbol {
            Symbol::Call(_) => {
                model.project.callee(home.id, block).map_or(!is_caught, |it| it.output_value(name).is_some())
            }
            _ => true,
        };
        let narrowing = Narrowing { model, symbol, stem: &whole.hint, block, exists: &exists };
        let hint = if Repetition::of(block).is_single() { whole.hint.clone() } else { plural(&whole.hint) };
        let narrowed = if block.lifecycle("enabled").is_some() { None } else { narrowing.narrow(site) };
        narrowed.unwrap_or(Self { hint, ..whole })
    }

    /// A port that is no single attribute, and takes no step after its place.
    pub fn plain(symbol: &Symbol, code: String, hint: String, place: Span) -> Self {
        Self { code, hint, symbol: *symbol, attribute: None, place, spent: None }
    }

    pub fn edits(&self, name: &str) -> Vec<Edit> {
        [Edit::replace(self.place, name)].into_iter().chain(self.spent.map(Edit::delete)).collect()
    }
}

struct Narrowing<'n, 'a> {
    model: &'n Model<'a>,
    symbol: &'n Symbol,
    stem: &'n str,
    block: &'n Block,
    exists: &'n dyn Fn(&str) -> bool,
}

impl Narrowing<'_, '_> {
    fn narrow(&self, site: &Site<'_>) -> Option<Port> {
        let (symbol, reference) = (self.symbol, site.expr);
        let is_single = Repetition::of(self.block).is_single();
        let step = site.parent().filter(|parent| parent.base().is_some_and(|base| base.span == reference.span));
        match step.map(|step| (step, &step.kind)) {
            Some((step, ExprKind::Splat(splat))) if self.block.for_each().is_none() => {
                // Later steps stay with the reader: they may fail, and a port is evaluated whether or not it is read.
                let (first, name) = self.first_attribute(&splat.each)?;
                let code = format!("{symbol}[*].{name}");
                if first.span == splat.each.span {
                    return Some(self.of_each(name, code, step.span, None));
                }
                let spent = splat.marker.until(first.span.after());
                if splat.legacy { None } else { Some(self.of_each(name, code, reference.span, Some(spent))) }
            }
            Some((step, _)) if is_single => {
                let name = step.as_member().map(|member| member.name).filter(|name| (self.exists)(name))?;
                let port = self.of_each(name, format!("{symbol}{}", attribute_step(name)), step.span, None);
                Some(Port { hint: joined(self.stem, name), ..port })
            }
            Some((step, ExprKind::Index(..))) => {
                let (read, name) = self.plain_read(step)?;
                Some(self.of_each(name, self.projected(name), reference.span, Some(step.span.until(read.span.after()))))
            }
            _ if is_single => None,
            _ => self.over_instances(site),
        }
    }

    /// Where all instances are read, each through the same few attributes.
    fn over_instances(&self, site: &Site<'_>) -> Option<Port> {
        let (model, reference, parent) = (self.model, site.expr, site.parent());
        for (function, noun) in [("length", "count"), ("keys", "keys")] {
            if let Some(call) = parent.filter(|parent| parent.args_of(function).is_some()) {
                let (code, hint) = (format!("{function}({})", self.symbol), joined(self.stem, noun));
                return Some(Port::plain(self.symbol, code, hint, call.span));
            }
        }
        if let Some(call) = parent.filter(|parent| parent.args_of("values").is_some())
            && let Some(whole @ Expr { kind: ExprKind::Splat(splat), .. }) = model.parent(call)
            && let Some((first, name)) = self.first_attribute(&splat.each)
            && splat.source.span == call.span
            && first.span == splat.each.span
        {
            let spent = Some(call.span.until(whole.span.after()));
            return Some(self.of_each(name, self.projected(name), reference.span, spent));
        }
        let instances: Vec<&Expr> = match parent.and_then(Expr::as_for) {
            Some(for_) if for_.head.collection.span == reference.span => {
                element_uses(model, for_).iter().map(|used| used.expr).collect()
            }
            _ if site.is_whole() && site.is_in_for_each() && site.blocks.len() == 1 => {
                each_uses(model, site.blocks[0], "value")
            }
            _ => return None,
        };
        let mut names = instances.iter().map(|one| Some(self.plain_read(one)?.1)).collect::<Option<Vec<_>>>()?;
        names.sort_unstable();
        names.dedup();
        let element = self.element_name();
        let items: Vec<String> = names.iter().map(|name| format!("{name} = {element}.{name}")).collect();
        let object = match &items[..] {
            [] => "{}".to_owned(),
            [only] => format!("{{ {only} }}"),
            _ => format!("{{\n{}\n}}", items.join("\n")),
        };
        let code = self.each(&object, items.len() > 1);
        Some(Port::plain(self.symbol, code, plural(self.stem), reference.span))
    }

    /// `instance.name`, and not a `lookup`, whose default says that the attribute may be missing.
    fn plain_read<'e>(&'e self, instance: &Expr) -> Option<(&'e Expr, &'e str)> {
        let (read, name) = attribute_read(self.model, instance)?;
        Some((read, name)).filter(|_| matches!(read.kind, ExprKind::Attr(..)) && (self.exists)(name))
    }

    fn first_attribute<'e>(&self, steps: &'e Expr) -> Option<(&'e Expr, &'e str)> {
        let first = std::iter::successors(Some(steps), |step| step.base())
            .find(|step| step.base().is_some_and(|base| matches!(base.kind, ExprKind::Element)))?;
        let ExprKind::Attr(_, name, _) = &first.kind else { return None };
        Some((first, name.as_str())).filter(|(_, name)| (self.exists)(name))
    }

    fn of_each(&self, attribute: &str, code: String, place: Span, spent: Option<Span>) -> Port {
        let name = joined(self.stem, attribute);
        let hint = if name.ends_with('s') { name } else { plural(&name) };
        Port { code, hint, symbol: *self.symbol, attribute: Some(attribute.to_owned()), place, spent }
    }

    /// One attribute of each instance, under the instance's key.
    fn projected(&self, attribute: &str) -> String {
        match self.block.for_each() {
            Some(_) => self.each(&format!("{}.{attribute}", self.element_name()), false),
            None => format!("{}[*].{attribute}", self.symbol),
        }
    }

    fn each(&self, value: &str, is_broken: bool) -> String {
        let (symbol, element) = (self.symbol, self.element_name());
        let (edge, gap) = if is_broken { ("\n", "\n") } else { ("", " ") };
        match self.block.for_each() {
            Some(_) => format!("{{{gap}for key, {element} in {symbol} : key => {value}{gap}}}"),
            None => format!("[{edge}for {element} in {symbol} : {value}{edge}]"),
        }
    }

    fn element_name(&self) -> String {
        let name = singular(self.stem.rsplit('_').next().unwrap_or_default());
        let is_usable = is_identifier(&name) && !is_reserved(&name) && name != "key";
        if is_usable { name } else { "item".to_owned() }
    }
}

/// What to call a declaration: `vpc` for `aws_vpc.main`, and `private_subnet` for `aws_subnet.private`.
fn stem(home: &Module, symbol: &Symbol) -> String {
    let Symbol::Resource { kind, name, .. } = symbol else {
        return if symbol.has_instances() { symbol.name().replace('-', "_") } else { symbol.name().to_string() };
    };
    let (name, noun) = (name.replace('-', "_"), kind.split_once('_').map_or(kind.as_str(), |(_, noun)| noun));
    let last_word = noun.rsplit('_').next().unwrap_or(noun);
    let is_namesake = |other: &Symbol| other.has_instances() && other != symbol && other.name() == symbol.name();
    let speaks_for_itself = name.contains('_') && !home.declarations.keys().any(is_namesake);
    let names_its_type = singular(&name).split('_').any(|word| word == last_word);
    if speaks_for_itself || names_its_type || matches!(noun, "data" | "resource" | "id" | "string") {
        name
    } else if matches!(name.as_str(), "current" | "selected" | "example") || (is_generic(&name) && name.len() > 2) {
        noun.to_owned()
    } else {
        joined(&name, noun)
    }
}

/// Two names as one, without the words twice that the first ends and the second starts with.
fn joined(first: &str, second: &str) -> String {
    let (first, second): (Vec<&str>, Vec<&str>) = (first.split('_').collect(), second.split(['_', '-']).collect());
    let shared = (1..=first.len().min(second.len())).rev().find(|count| first.ends_with(&second[..*count]));
    [&first[..], &second[shared.unwrap_or(0)..]].concat().join("_")
}
