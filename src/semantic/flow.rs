//! Follows a value back to the declarations it comes from, by syntax alone.
//!
//! This finds readers "by meaning": that `s.url` in `[for s in module.site : s.url]` reads an
//! output. It needs no values, so it also holds for code that no known environment reaches.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::model::Model;
use crate::eval::Problem;
use crate::project::{ModuleId, Project};
use crate::source::Span;
use crate::syntax::{Atom, Binder, Block, Call, Expr, ExprKind};
use crate::terraform::{Function, Passes, Repetition, Symbol};

const MAX_VISITS: usize = 20_000;
const USUAL_VISITS: usize = 24;
const MAX_HOPS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hop {
    /// A constant attribute or key.
    Named(Atom),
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

/// For each declaration, the expressions that are a part of it as it is.
type Parts<'a> = FxHashMap<(ModuleId, Symbol), Vec<PartRead<'a>>>;

/// An expression, and the part of a declaration that it is.
pub struct PartRead<'a> {
    pub place: Place,
    pub expr: &'a Expr,
}

pub struct PartIndex<'a> {
    /// By module.
    reads: Vec<OnceLock<Parts<'a>>>,
    misuses: OnceLock<Parts<'a>>,
    /// By module: the blocks that call it, each with the module that it stands in.
    calls: Vec<OnceLock<Vec<(ModuleId, &'a Block)>>>,
}

impl PartIndex<'_> {
    pub fn new(project: &Project) -> Self {
        let modules = project.modules().len();
        let reads = (0..modules).map(|_| OnceLock::new()).collect();
        Self { reads, misuses: OnceLock::new(), calls: vec![OnceLock::new(); modules] }
    }
}

impl<'a> Model<'a> {
    pub fn trace(&self, expr: &Expr) -> Trace {
        self.module(expr.span).map(|module| self.trace_in(module.id, expr)).unwrap_or_default()
    }

    pub fn trace_in(&self, module: ModuleId, expr: &Expr) -> Trace {
        self.trace_part(module, expr, Vec::new())
    }

    /// Traces what lies at `path` within the expression's value.
    pub fn trace_part(&self, module: ModuleId, expr: &Expr, path: Vec<Hop>) -> Trace {
        let seen = FxHashSet::with_capacity_and_hasher(USUAL_VISITS, FxBuildHasher);
        let mut tracer = Tracer { model: self, trace: Trace::default(), seen, queue: Default::default() };
        tracer.queue.push_back((Want { module, path: path.into(), is_exact: true }, expr));
        while let Some((want, expr)) = tracer.queue.pop_front() {
            if tracer.seen.len() > MAX_VISITS || want.path.len() > MAX_HOPS {
                tracer.trace.is_partial = true;
            } else if tracer.seen.insert(FxBuildHasher.hash_one((&want, expr.span))) {
                tracer.visit(&want, expr);
            }
        }
        tracer.trace
    }

    /// Whether a place is one instance of a resource or module call.
    pub fn is_instance(&self, place: &Place) -> bool {
        let Some(block) = self.project.module(place.module).block(&place.symbol) else { return false };
        place.symbol.has_instances() && place.path.len() == usize::from(!Repetition::of(block).is_single())
    }

    /// The declaration that an expression's value comes from most directly, and the part of it to show.
    pub fn declaration(&self, expr: &Expr) -> Option<(Symbol, Span)> {
        let places = self.trace(expr).places;
        let place = places.iter().find(|place| matches!(place.symbol, Symbol::Variable(_))).or(places.first())?;
        let declaration = self.project.module(place.module).declarations.get(&place.symbol)?;
        if let Symbol::Variable(_) = place.symbol
            && let Some(written_type) = declaration.block().and_then(|block| block.body.attribute("type"))
        {
            return Some((place.symbol, written_type.span()));
        }
        Some((place.symbol, declaration.header()?))
    }

    /// The expressions in a module that are a part of one of its declarations, in the order written.
    pub(super) fn reads(&self, module: ModuleId, symbol: Symbol) -> &[PartRead<'a>] {
        let reads = self.parts.reads[module.index()].get_or_init(|| {
            let is_reference = |expr: &Expr| expr.root().as_name().is_some() || expr.args_of("lookup").is_some();
            let files = self.project.module(module).files.iter();
            self.by_declaration(files.flat_map(|file| self.project.document(*file).body.find_all(is_reference)))
        });
        reads.get(&(module, symbol)).map_or(&[], Vec::as_slice)
    }

    /// The parts of a declaration that some code, in any module, cannot work with whatever their values.
    pub(super) fn misuses(&self, module: ModuleId, symbol: Symbol) -> &[PartRead<'a>] {
        let misuses = self.parts.misuses.get_or_init(|| {
            let proven = self.evaluation.open.iter().flat_map(|outcome| &outcome.faults);
            let errors = proven.filter(|fault| fault.problem.is_error() && !matches!(fault.problem, Problem::Input(_)));
            self.by_declaration(errors.filter_map(|fault| self.expr(fault.operand)))
        });
        misuses.get(&(module, symbol)).map_or(&[], Vec::as_slice)
    }

    fn by_declaration(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Parts<'a> {
        let mut parts = Parts::default();
        for expr in exprs {
            for place in self.trace(expr).places.into_iter().filter(|place| place.is_exact) {
                parts.entry((place.module, place.symbol)).or_default().push(PartRead { place, expr });
            }
        }
        parts
    }
}

/// The part of an expression's value that is being followed.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Want {
    module: ModuleId,
    path: SmallVec<[Hop; 4]>,
    is_exact: bool,
}

impl Want {
    fn under(&self, hop: Hop) -> Self {
        Self { path: std::iter::once(hop).chain(self.path.iter().copied()).collect(), ..*self }
    }

    fn skip(&self, hops: usize) -> Option<Self> {
        Some(Self { path: SmallVec::from_slice(self.path.get(hops..)?), ..*self })
    }

    /// The same part of any element, where a function changes the keys or the kind of collection.
    fn rekeyed(&self) -> Self {
        self.skip(1).map_or_else(|| self.clone(), |rest| rest.under(Hop::Element))
    }
}

struct Tracer<'a, 'm> {
    model: &'a Model<'m>,
    trace: Trace,
    /// A hash of each want with the place at which it was followed.
    seen: FxHashSet<u64>,
    queue: std::collections::VecDeque<(Want, &'a Expr)>,
}

impl<'a> Tracer<'a, '_> {
    fn follow(&mut self, want: impl Into<Option<Want>>, expr: &'a Expr) {
        self.queue.extend(want.into().map(|want| (want, expr)));
    }

    fn visit(&mut self, want: &Want, expr: &'a Expr) {
        let expr = expr.bare();
        if let Some(symbol) = self.model.reference(expr) {
            return self.declaration(want, symbol);
        }
        match &expr.kind {
            ExprKind::Name(name) => self.name(want, name, expr.span),
            ExprKind::Attr(base, attr, _) => self.follow(want.under(Hop::Named(*attr)), base),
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
                let keeps_keys = match (&for_.head.key, &for_.key) {
                    (Some(bound), Some(key)) => key.as_name() == Some(&bound.name),
                    _ => false,
                };
                if keeps_keys && want.path.is_empty() {
                    self.follow(Want { is_exact: false, ..want.clone() }, &for_.head.collection);
                }
            }
            ExprKind::Call(call) => self.call(want, call),
            _ => {}
        }
    }

    fn declaration(&mut self, want: &Want, symbol: Symbol) {
        let project = self.model.project;
        let module = project.module(want.module);
        self.trace.places.push(Place {
            module: want.module,
            symbol,
            path: want.path.to_vec(),
            is_exact: want.is_exact,
        });
        match &symbol {
            Symbol::Local(name) => {
                if let Some(local) = module.local(name) {
                    self.follow(want.clone(), &local.value);
                }
            }
            Symbol::Variable(name) => {
                let calls = &self.model.parts.calls[want.module.index()];
                for &(caller, call) in calls.get_or_init(|| project.calls_to(want.module).collect()) {
                    if let Some(given) = call.body.value(name) {
                        self.follow(Want { module: caller, ..want.clone() }, given);
                    }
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
        let Some(site) = self.model.site(span) else { return };
        let repeated = match (site.binder(name), site.blocks.first()) {
            (Some(Binder::LoopValue(head)), _) => return self.follow(want.under(Hop::Element), &head.collection),
            (Some(Binder::Dynamic(block)), _) => block,
            (None, Some(block)) if name == "each" => block,
            (None, Some(block)) if name == "self" => {
                let instance = if Repetition::of(block).is_single() { want.clone() } else { want.under(Hop::Element) };
                if let Some(symbol) = Symbol::declared_by(block) {
                    self.declaration(&instance, symbol);
                }
                return;
            }
            _ => return,
        };
        if let (Some(Hop::Named(part)), Some(collection)) = (want.path.first(), repeated.for_each())
            && part == "value"
        {
            self.follow(want.rekeyed(), collection);
        }
    }

    fn splat_element(&mut self, want: &Want, marker: Span) {
        let Some(splat) = self.model.site(marker).and_then(|site| site.splat()) else { return };
        // A splat takes anything but a list or set as a list of one.
        let symbol = self.model.reference(&splat.source).filter(Symbol::has_instances);
        let block = symbol.and_then(|symbol| self.model.project.module(want.module).block(&symbol));
        let is_wrapped = block.is_some_and(|block| block.count().is_none());
        self.follow(if is_wrapped { want.clone() } else { want.under(Hop::Element) }, &splat.source);
    }

    fn call(&mut self, want: &Want, call: &'a Call) {
        let function = Function::called_by(call);
        for (index, arg) in call.args.iter().enumerate() {
            let wanted = match function.parameter(index).passes {
                Passes::Whole | Passes::Elements => Some(want.clone()),
                Passes::Rekeyed => want.skip(1).map(|rest| rest.under(Hop::Element)),
                Passes::OneElement => Some(want.under(Hop::Element)),
                Passes::Member => call.args.get(index + 1).map(|key| want.under(hop(key))),
                Passes::Flattened => {
                    self.flattened(want, arg);
                    None
                }
                Passes::Nothing | Passes::Digest => None,
                Passes::Unknown => {
                    let blurred = Want { is_exact: false, ..want.clone() };
                    for depth in 0..3 {
                        self.follow(Want { path: smallvec![Hop::Element; depth], ..blurred }, arg);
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
