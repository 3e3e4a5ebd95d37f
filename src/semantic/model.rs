//! The model itself, and the questions about where an expression stands.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::flow::PartIndex;
use super::references::ReferenceIndex;
use crate::eval::Evaluation;
use crate::project::{Module, ModuleId, Project};
use crate::source::Span;
use crate::syntax::{Expr, Outline, Site, TokenKind, Tokens};
use crate::terraform::{FileRole, Symbol};

/// Its indexes are built when they are first asked for, so a model costs little until then.
pub struct Model<'a> {
    pub project: &'a Project,
    pub evaluation: &'a Evaluation,
    /// By file.
    outlines: Vec<OnceLock<Arc<Outline<'a>>>>,
    pub(super) references: ReferenceIndex<'a>,
    pub(super) parts: PartIndex<'a>,
    answers: Mutex<Answers>,
}

/// By a question's name and the place that it is about.
type Answers = FxHashMap<(&'static str, Span), Box<dyn Any + Send>>;

impl<'a> Model<'a> {
    pub fn new(evaluation: &'a Evaluation) -> Self {
        let project = &evaluation.project;
        Self {
            project,
            evaluation,
            outlines: project.documents().iter().map(|_| OnceLock::new()).collect(),
            references: ReferenceIndex::new(project),
            parts: PartIndex::new(project),
            answers: Mutex::default(),
        }
    }

    /// Keeps the answer to a costly question that many findings may ask about one place.
    pub fn remembered<T: Any + Clone + Send>(
        &self,
        question: &'static str,
        place: Span,
        answer: impl FnOnce() -> T,
    ) -> T {
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = answers().get(&(question, place)).and_then(|known| known.downcast_ref::<T>()) {
            return known.clone();
        }
        let answer = answer();
        answers().insert((question, place), Box::new(answer.clone()));
        answer
    }

    fn outline(&self, span: Span) -> Option<&Arc<Outline<'a>>> {
        let outline = self.outlines.get(span.file.index())?;
        Some(outline.get_or_init(|| Outline::new(&self.project.document(span.file).body)))
    }

    /// The innermost expression that holds `span`.
    pub fn site(&self, span: Span) -> Option<Site<'a>> {
        self.outline(span)?.site_at(span)
    }

    /// The expression at exactly `span`.
    pub fn expr(&self, span: Span) -> Option<&'a Expr> {
        let outline = self.outline(span)?;
        Some(outline.expr(outline.node_at(span)?)).filter(|expr| expr.span == span)
    }

    pub fn parent(&self, expr: &Expr) -> Option<&'a Expr> {
        self.site(expr.span)?.parent()
    }

    /// The expression that uses this one, past any parentheses and `"${...}"`.
    pub fn user(&self, expr: &Expr) -> Option<&'a Expr> {
        self.site(expr.span)?.outermost().parent()
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.project.text(span)
    }

    /// Whether two expressions are the same code, whatever their layout and comments.
    pub fn same_code(&self, a: &Expr, b: &Expr) -> bool {
        let tokens = |expr: &Expr| {
            let text = self.text(expr.bare().span);
            Tokens::new(text)
                .filter(|token| !matches!(token.kind, TokenKind::Newline | TokenKind::Comment))
                .map(move |token| &text[token.range])
        };
        tokens(a).eq(tokens(b))
    }

    /// The module that `span` stands in; the first, where a link shares its file.
    pub fn module(&self, span: Span) -> Option<&'a Module> {
        self.project.users(span.file).first().map(|id| self.project.module(*id))
    }

    /// The symbol that exactly this expression refers to, loop variables considered.
    pub fn reference(&self, expr: &Expr) -> Option<Symbol> {
        let symbol = Symbol::named_by(expr)?;
        // Terragrunt has locals of its own.
        let file = expr.span.file;
        if file.index() < self.project.documents().len() && self.project.file(file).role == FileRole::Terragrunt {
            return None;
        }
        match self.site(expr.span)?.binder(expr.root().as_name()?) {
            Some(_) => None,
            None => Some(symbol),
        }
    }

    /// The position, among a module's declarations, of the one that holds `span`.
    pub(super) fn item_at(&self, module: ModuleId, span: Span) -> Option<usize> {
        self.project.module(module).declarations.get_index_of(&self.site(span)?.declaration()?)
    }
}
