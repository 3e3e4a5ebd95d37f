//! Follows a value back to the declarations it comes from, by syntax alone.
//!
//! This finds readers "by meaning": that `s.url` in `[for s in module.site : s.url]` reads an
//! output. It needs no values, so it also holds for code that no known environment reaches.

use rustc_hash::FxHashSet;

use super::{ModuleId, Project, Repetition, Symbol};
use crate::source::Span;
use crate::syntax::{Binder, Call, Expr, ExprKind, Name};

const MAX_VISITS: usize = 20_000;
const MAX_HOPS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Hop {
    /// A constant attribute or key.
    Named(Name),
    /// Any element or value.
    Element,
}

/// A part of a declaration's value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub module: ModuleId,
    pub symbol: Symbol,
    pub path: Vec<Hop>,
    /// False where the value passed through a function that may have reshaped it.
    pub is_exact: bool,
}

/// All that an expression's value may be.
#[derive(Debug, Default)]
pub struct Trace {
    /// Every declaration on the way, nearest first.
    pub places: Vec<Place>,
    /// The object literals that it may be.
    pub objects: Vec<Span>,
    /// Whether the search was cut short.
    pub is_partial: bool,
}

impl Project {
    pub fn trace(&self, module: ModuleId, expr: &Expr) -> Trace {
        self.trace_part(module, expr, Vec::new())
    }

    /// Traces what lies at `path` within the expression's value.
    pub fn trace_part(&self, module: ModuleId, expr: &Expr, path: Vec<Hop>) -> Trace {
        let mut tracer =
            Tracer { project: self, trace: Trace::default(), seen: FxHashSet::default(), queue: Default::default() };
        tracer.queue.push_back((Want { module, path, is_exact: true }, expr));
        while let Some((want, expr)) = tracer.queue.pop_front() {
            if tracer.seen.len() > MAX_VISITS || want.path.len() > MAX_HOPS {
                tracer.trace.is_partial = true;
            } else if tracer.seen.insert((want.clone(), expr.span)) {
                tracer.visit(&want, expr);
            }
        }
        tracer.trace
    }

    /// Whether a place is one instance of a resource or module call.
    pub fn is_instance(&self, place: &Place) -> bool {
        let block = self.module(place.module).block(&place.symbol).filter(|_| place.symbol.has_instances());
        block.is_some_and(|block| place.path.len() == usize::from(!Repetition::of(block).is_single()))
    }
}

/// The part of an expression's value that is being followed.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Want {
    module: ModuleId,
    path: Vec<Hop>,
    is_exact: bool,
}

impl Want {
    fn under(&self, hop: Hop) -> Self {
        Self { path: std::iter::once(hop).chain(self.path.iter().cloned()).collect(), ..*self }
    }

    fn skip(&self, hops: usize) -> Option<Self> {
        Some(Self { path: self.path.get(hops..)?.to_vec(), ..*self })
    }

    /// The same part of any element, where a function changes the keys or the kind of collection.
    fn rekeyed(&self) -> Self {
        self.skip(1).map_or_else(|| self.clone(), |rest| rest.under(Hop::Element))
    }
}

struct Tracer<'a> {
    project: &'a Project,
    trace: Trace,
    seen: FxHashSet<(Want, Span)>,
    queue: std::collections::VecDeque<(Want, &'a Expr)>,
}

impl<'a> Tracer<'a> {
    fn follow(&mut self, want: impl Into<Option<Want>>, expr: &'a Expr) {
        self.queue.extend(want.into().map(|want| (want, expr)));
    }

    fn visit(&mut self, want: &Want, expr: &'a Expr) {
        let expr = expr.bare();
        if let Some(symbol) = self.project.reference(expr) {
            return self.declaration(want, symbol);
        }
        match &expr.kind {
            ExprKind::Name(name) => self.name(want, name, expr.span),
            ExprKind::Attr(base, attr) => self.follow(want.under(Hop::Named(attr.name.clone())), base),
            ExprKind::Index(base, key) => self.follow(want.under(hop(key)), base),
            ExprKind::Splat(splat) => self.follow(want.skip(1), &splat.each),
            ExprKind::Element => self.splat_element(want, expr.span),
            ExprKind::Conditional(parts) => parts[1..].iter().for_each(|result| self.follow(want.clone(), result)),
            ExprKind::Tuple(elements) => elements.iter().for_each(|element| self.follow(want.skip(1), element)),
            ExprKind::Object(_) if want.path.is_empty() => self.trace.objects.push(expr.span),
            ExprKind::Object(items) => {
                for item in items {
                    if !matches!((&want.path[0], item.key.as_str()), (Hop::Named(name), Some(key)) if name != key) {
                        self.follow(want.skip(1), &item.value);
                    }
                }
            }
            ExprKind::For(for_) => {
                self.follow(want.skip(1 + usize::from(for_.groups)), &for_.value);
                // `{ for k, v in x : k => ... }` has the keys of `x`.
                let keeps_keys = for_
                    .head
                    .key
                    .as_ref()
                    .zip(for_.key.as_ref())
                    .is_some_and(|(name, key)| key.as_name() == Some(&name.name));
                if keeps_keys && want.path.is_empty() {
                    self.follow(Want { is_exact: false, ..want.clone() }, &for_.head.collection);
                }
            }
            ExprKind::Call(call) => self.call(want, call),
            _ => {}
        }
    }

    fn declaration(&mut self, want: &Want, symbol: Symbol) {
        let project = self.project;
        let module = project.module(want.module);
        self.trace.places.push(Place {
            module: want.module,
            symbol: symbol.clone(),
            path: want.path.clone(),
            is_exact: want.is_exact,
        });
        match &symbol {
            Symbol::Local(name) => {
                module.local(name).into_iter().for_each(|local| self.follow(want.clone(), &local.value))
            }
            Symbol::Variable(name) => {
                for (caller, call) in project.calls_to(want.module) {
                    call.body
                        .value(name)
                        .into_iter()
                        .for_each(|given| self.follow(Want { module: caller, ..want.clone() }, given));
                }
            }
            Symbol::Call(_) => {
                let Some(call) = module.block(&symbol) else { return };
                let Some(callee) = project.callee(want.module, call) else { return };
                let keyed = usize::from(!Repetition::of(call).is_single());
                if let Some(Hop::Named(output)) = want.path.get(keyed)
                    && let Some(value) = callee.output_value(output)
                {
                    self.follow(want.skip(keyed + 1).map(|rest| Want { module: callee.id, ..rest }), value);
                }
            }
            Symbol::Resource { .. } | Symbol::Output(_) => {}
        }
    }

    fn name(&mut self, want: &Want, name: &str, span: Span) {
        let Some(site) = self.project.site(span) else { return };
        let repeated = match (site.binder(name), site.blocks.first()) {
            (Some(Binder::LoopValue(head)), _) => return self.follow(want.under(Hop::Element), &head.collection),
            (Some(Binder::Dynamic(block)), _) => block,
            (None, Some(block)) if name == "each" => block,
            (None, Some(block)) if name == "self" => {
                let instance = if Repetition::of(block).is_single() { want.clone() } else { want.under(Hop::Element) };
                return Symbol::declared_by(block).into_iter().for_each(|symbol| self.declaration(&instance, symbol));
            }
            _ => return,
        };
        if let (Some(Hop::Named(part)), Some(collection)) = (want.path.first(), repeated.body.value("for_each"))
            && part == "value"
        {
            self.follow(want.rekeyed(), collection);
        }
    }

    fn splat_element(&mut self, want: &Want, marker: Span) {
        let Some(site) = self.project.site(marker) else { return };
        for parent in site.parents {
            if let ExprKind::Splat(splat) = &parent.kind
                && splat.marker == marker
            {
                // A splat takes anything but a list or set as a list of one.
                let block = self.project.reference(&splat.source).and_then(|symbol| {
                    self.project.module(want.module).block(&symbol).filter(|_| symbol.has_instances())
                });
                let is_wrapped = block.is_some_and(|block| !matches!(Repetition::of(block), Repetition::Count(_)));
                self.follow(if is_wrapped { want.clone() } else { want.under(Hop::Element) }, &splat.source);
            }
        }
    }

    fn call(&mut self, want: &Want, call: &'a Call) {
        for (index, arg) in call.args.iter().enumerate() {
            let wanted = match (call.name(), index) {
                ("try" | "coalesce" | "coalescelist" | "merge" | "concat" | "setunion" | "setintersection", _)
                | (
                    "tolist" | "toset" | "tomap" | "distinct" | "reverse" | "slice" | "setsubtract" | "compact"
                    | "sort",
                    0,
                )
                | ("sensitive" | "nonsensitive", 0)
                | ("lookup", 2) => Some(want.clone()),
                ("values", 0) | ("zipmap", 1) => want.skip(1).map(|rest| rest.under(Hop::Element)),
                ("one" | "element", 0) => Some(want.under(Hop::Element)),
                ("lookup", 0) => call.args.get(1).map(|key| want.under(hop(key))),
                ("flatten", 0) => {
                    self.flattened(want, arg);
                    None
                }
                (
                    "lookup" | "element" | "slice" | "zipmap" | "length" | "keys" | "can" | "contains" | "join"
                    | "format",
                    _,
                ) => None,
                _ => {
                    let blurred = Want { is_exact: false, ..want.clone() };
                    for depth in 0..3 {
                        self.follow(Want { path: vec![Hop::Element; depth], ..blurred }, arg);
                    }
                    Some(blurred)
                }
            };
            let is_expanded = call.expands && index + 1 == call.args.len();
            self.follow(wanted.map(|wanted| if is_expanded { wanted.under(Hop::Element) } else { wanted }), arg);
        }
    }

    /// The depth that `flatten` removes is not written anywhere, so each likely one is tried.
    fn flattened(&mut self, want: &Want, list: &'a Expr) {
        let mut deeper = want.skip(1).map(|rest| rest.under(Hop::Element));
        for _ in 0..4 {
            self.follow(deeper.clone(), list);
            deeper = deeper.map(|want| want.under(Hop::Element));
        }
    }
}

fn hop(key: &Expr) -> Hop {
    key.as_str().map_or(Hop::Element, |name| Hop::Named(name.into()))
}
