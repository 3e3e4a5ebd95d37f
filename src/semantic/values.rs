//! The values that an expression has, and those that other code would have in its place.

use super::model::Model;
use crate::eval::{Answer, Context, Marks, Reach, Sample};
use crate::project::{Exposure, ModuleId};
use crate::source::Span;
use crate::syntax::{Expr, parse_expr};
use crate::terraform::Symbol;
use crate::value::{Type, Value};

impl<'a> Model<'a> {
    /// Every context of every module that `span` stands in.
    pub fn contexts(&self, span: Span) -> impl Iterator<Item = &'a Context> + use<'a> {
        let evaluation = self.evaluation;
        self.project.modules_configured_by(span.file).flat_map(move |module| evaluation.contexts(module))
    }

    /// The contexts that have values, and not only types.
    pub fn concrete_contexts(&self, span: Span) -> impl Iterator<Item = &'a Context> + use<'a> {
        self.contexts(span).filter(|context| context.environment.is_some())
    }

    pub fn samples_in(&self, context: &'a Context, span: Span) -> &'a [Sample] {
        self.evaluation.samples(context, span, || self.item_at(context.outcome.request.module, span))
    }

    /// What `code` would give in the place of `place`, each time that evaluation comes there in one context.
    ///
    /// Loop variables, iterators, `each` and `count` have the values that they have there.
    pub fn answers_in(&self, context: &Context, place: &Expr, code: &Expr) -> Vec<Answer> {
        match self.item_at(context.outcome.request.module, place.span) {
            Some(item) => self.evaluation.answers(context, item, place.span, code),
            None => Vec::new(),
        }
    }

    /// What an expression evaluates to from declared types alone, which holds for every input.
    pub fn open_values(&self, expr: &Expr) -> Vec<&'a Value> {
        let modules = self.project.modules_configured_by(expr.span.file);
        let open = modules.filter_map(|module| self.evaluation.contexts(module).first());
        open.flat_map(|context| self.samples_in(context, expr.span)).map(|sample| &sample.value).collect()
    }

    /// What declared types alone tell of a declaration's value.
    pub fn type_of(&self, module: ModuleId, symbol: &Symbol) -> Type {
        let Ok(reference) = parse_expr(&symbol.to_string()) else { return Type::Unknown };
        self.evaluation.ask(&self.evaluation.open[module.index()], &reference).0.value.ty()
    }

    /// The values that an expression takes in the known environments, where it is reached.
    pub fn samples(&self, expr: &Expr) -> Vec<&'a Sample> {
        self.concrete_contexts(expr.span)
            .flat_map(|context| self.samples_in(context, expr.span))
            .filter(|sample| sample.reach != Reach::Never)
            .collect()
    }

    /// The values of [`Self::samples`], leaving out those that a failure made unknown.
    pub fn values(&self, expr: &Expr) -> Vec<&'a Value> {
        let is_lost = |sample: &Sample| sample.value.is_unknown() && sample.marks.has(Marks::FAILED);
        self.samples(expr).into_iter().filter(|sample| !is_lost(sample)).map(|sample| &sample.value).collect()
    }

    /// [`Self::values`], then [`Self::open_values`].
    pub fn all_values(&self, expr: &Expr) -> Vec<&'a Value> {
        [self.values(expr), self.open_values(expr)].concat()
    }

    /// Whether an expression may take values that no known environment shows.
    pub fn has_unseen_values(&self, expr: &Expr) -> bool {
        self.remembered("unseen values", expr.span, || self.finds_unseen_values(expr))
    }

    fn finds_unseen_values(&self, expr: &Expr) -> bool {
        let is_published = |module| self.project.exposure(module) == Exposure::Published;
        let is_open = self.project.modules_configured_by(expr.span.file).any(is_published)
            && !self.open_values(expr).iter().all(|value| value.is_known());
        let is_real = |position: usize| !self.project.environments()[position].is_test();
        if is_open || !self.contexts(expr.span).any(|context| context.environment.is_some_and(is_real)) {
            return true;
        }
        let is_unseen = |sample: &Sample| {
            sample.marks.has(Marks::ASSUMED) || (sample.value.is_unknown() && !sample.marks.has(Marks::FAILED))
        };
        let modules = self.project.modules_configured_by(expr.span.file);
        let mut planned = modules.flat_map(|module| self.evaluation.planned_contexts(module));
        planned.any(|context| self.samples_in(context, expr.span).iter().any(is_unseen))
    }
}
