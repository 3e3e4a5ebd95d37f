//! What a rule may ask about the project.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::edit::Editor;
use crate::eval::{Context, Evaluation, Marks, Problem, Reach, Sample};
use crate::project::{Module, ModuleId, Place, Project, Symbol, Trace};
use crate::source::Span;
use crate::syntax::{Expr, Site};
use crate::value::Value;

/// For each declaration, the expressions that are a part of it as it is, and which part.
type Reads<'a> = FxHashMap<(ModuleId, Symbol), Vec<(Place, &'a Expr)>>;

pub struct Cx<'a> {
    pub project: &'a Project,
    pub evaluation: &'a Evaluation,
    pub edit: Editor<'a>,
    members: OnceLock<FxHashMap<&'a str, Vec<(ModuleId, &'a Expr)>>>,
    /// By module.
    reads: Vec<OnceLock<Reads<'a>>>,
    misuses: OnceLock<Reads<'a>>,
}

impl<'a> Cx<'a> {
    pub fn new(evaluation: &'a Evaluation) -> Self {
        let project = &evaluation.project;
        Self {
            project,
            evaluation,
            edit: Editor { project },
            members: OnceLock::new(),
            reads: project.modules().iter().map(|_| OnceLock::new()).collect(),
            misuses: OnceLock::new(),
        }
    }

    /// The expression at exactly `span`.
    pub fn expr(&self, span: Span) -> Option<&'a Expr> {
        self.project.expr(span)
    }

    pub fn site(&self, span: Span) -> Option<Site<'a>> {
        self.project.site(span)
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.project.text(span)
    }

    /// The module that `span` stands in; the first, where a link shares its file.
    pub fn module(&self, span: Span) -> Option<&'a Module> {
        self.project.users(span.file).first().map(|id| self.project.module(*id))
    }

    pub fn trace(&self, expr: &Expr) -> Trace {
        self.module(expr.span).map(|module| self.project.trace(module.id, expr)).unwrap_or_default()
    }

    /// Every context of every module that `span` stands in, with the values that it took there.
    pub fn samples_by_context(&self, span: Span) -> impl Iterator<Item = (&'a Context, &'a [Sample])> {
        self.contexts(span).map(move |context| (context, self.samples_in(context, span)))
    }

    pub fn samples_in(&self, context: &'a Context, span: Span) -> &'a [Sample] {
        self.evaluation.samples(context, span)
    }

    fn contexts(&self, span: Span) -> impl Iterator<Item = &'a Context> + use<'a> {
        let evaluation = self.evaluation;
        self.project.modules_configured_by(span.file).flat_map(move |module| evaluation.contexts(module))
    }

    /// What an expression evaluates to from declared types alone, which holds for every input.
    pub fn open_values(&self, expr: &Expr) -> Vec<&'a Value> {
        let open = self.contexts(expr.span).filter(|context| context.environment.is_none());
        open.flat_map(|context| self.samples_in(context, expr.span)).map(|sample| &sample.value).collect()
    }

    /// The values that an expression takes in the known environments, where it is reached.
    pub fn samples(&self, expr: &Expr) -> Vec<&'a Sample> {
        let concrete = self.contexts(expr.span).filter(|context| context.environment.is_some());
        concrete
            .flat_map(|context| self.samples_in(context, expr.span))
            .filter(|sample| sample.reach != Reach::Never)
            .collect()
    }

    /// The values of [`Self::samples`], leaving out those that a failure made unknown.
    pub fn values(&self, expr: &Expr) -> Vec<&'a Value> {
        let samples = self
            .samples(expr)
            .into_iter()
            .filter(|sample| !(sample.value.is_unknown() && sample.marks.has(Marks::FAILED)));
        samples.map(|sample| &sample.value).collect()
    }

    /// Whether an expression may take values that no known environment shows.
    pub fn has_unseen_values(&self, expr: &Expr) -> bool {
        let modules = || self.project.modules_configured_by(expr.span.file);
        let is_unseen = |sample: &Sample| {
            sample.marks.has(Marks::ASSUMED) || (sample.value.is_unknown() && !sample.marks.has(Marks::FAILED))
        };
        let mut planned = modules().flat_map(|module| self.evaluation.planned_contexts(module));
        self.contexts(expr.span).all(|context| context.environment.is_none())
            || planned.any(|context| self.samples_in(context, expr.span).iter().any(is_unseen))
    }

    /// Every `x.name`, `x["name"]` and `lookup(x, "name")` in the project's configuration files.
    pub fn members_named(&self, name: &str) -> &[(ModuleId, &'a Expr)] {
        let index = self.members.get_or_init(|| {
            let mut index: FxHashMap<&str, Vec<_>> = FxHashMap::default();
            for module in self.project.modules() {
                self.project.walk(module.id, &mut |expr| {
                    expr.as_member()
                        .into_iter()
                        .for_each(|member| index.entry(member.name).or_default().push((module.id, expr)));
                });
            }
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }

    /// Every expression in a module that names `symbol`.
    pub fn references(&self, module: ModuleId, symbol: &Symbol) -> Vec<&'a Expr> {
        let named = self.members_named(symbol.name()).iter().filter(|(home, _)| *home == module).map(|(_, expr)| *expr);
        named.filter(|expr| self.project.reference(expr).as_ref() == Some(symbol)).collect()
    }

    /// The expressions in a module that are a part of one of its declarations, in the order written.
    pub fn reads(&self, module: ModuleId, symbol: Symbol) -> &[(Place, &'a Expr)] {
        let reads = self.reads[module.index()].get_or_init(|| {
            let mut references = Vec::new();
            let is_reference = |expr: &&Expr| expr.root().as_name().is_some() || expr.args_of("lookup").is_some();
            self.project.walk(module, &mut |expr| references.extend(Some(expr).filter(is_reference)));
            self.by_declaration(references)
        });
        reads.get(&(module, symbol)).map_or(&[], Vec::as_slice)
    }

    /// The parts of a declaration that some code, in any module, cannot work with whatever their values.
    pub fn misuses(&self, module: ModuleId, symbol: Symbol) -> &[(Place, &'a Expr)] {
        let misuses = self.misuses.get_or_init(|| {
            let proven = self.evaluation.open.iter().flat_map(|outcome| &outcome.faults);
            let errors = proven.filter(|fault| fault.problem.is_error() && !matches!(fault.problem, Problem::Input(_)));
            self.by_declaration(errors.filter_map(|fault| self.expr(fault.operand)))
        });
        misuses.get(&(module, symbol)).map_or(&[], Vec::as_slice)
    }

    fn by_declaration(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Reads<'a> {
        let mut reads = Reads::default();
        for expr in exprs {
            for place in self.trace(expr).places.into_iter().filter(|place| place.is_exact) {
                reads.entry((place.module, place.symbol.clone())).or_default().push((place, expr));
            }
        }
        reads
    }

    /// The declaration that an expression's value comes from most directly.
    pub fn declaration(&self, expr: &Expr) -> Option<(Symbol, Span)> {
        let places = self.trace(expr).places;
        let place = places.iter().find(|place| matches!(place.symbol, Symbol::Variable(_))).or(places.first())?;
        let declaration = self.project.module(place.module).declarations.get(&place.symbol)?;
        let written_type = declaration
            .block()
            .and_then(|block| block.body.attribute("type"))
            .filter(|_| matches!(place.symbol, Symbol::Variable(_)));
        Some((place.symbol.clone(), written_type.map(|written| written.span()).or_else(|| declaration.header())?))
    }
}
