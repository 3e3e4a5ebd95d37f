//! What a rule is, and what it reports.

use std::borrow::Cow;
use std::sync::Arc;

use super::context::Cx;
use super::incident::Incident;
use crate::edit::Fix;
use crate::project::Module;
use crate::source::Span;
use crate::syntax::Expr;

#[derive(Clone)]
pub struct Rule {
    pub name: Cow<'static, str>,
    pub group: Group,
    /// One line: what it finds.
    pub summary: Cow<'static, str>,
    /// Why that is wrong, and what the fix does.
    pub explanation: Cow<'static, str>,
    /// When the fix is unsafe, or left to the author.
    pub caveat: Cow<'static, str>,
    /// A `main.tf` before and after `fix --unsafe`. The tests run it. `after` is empty where there is no automatic fix.
    pub before: Cow<'static, str>,
    pub after: Cow<'static, str>,
    pub check: Check,
}

/// A family of rules, which also sets the severity of their findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Group {
    /// Terraform or the service refuses the code. Findings are errors.
    Correctness,
    /// The code plans, but hardly as meant. Findings are warnings.
    Suspicious,
    /// The code works, and has a plainer form today. Findings are notes.
    Modernize,
    /// Changes of design, which run only when selected. Findings are notes.
    Refactor,
}

impl Group {
    /// Every group, from the most severe.
    pub const ALL: &[Self] = &[Self::Correctness, Self::Suspicious, Self::Modernize, Self::Refactor];

    /// The name that `--select` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Correctness => "correctness",
            Self::Suspicious => "suspicious",
            Self::Modernize => "modernize",
            Self::Refactor => "refactor",
        }
    }
}

pub type FaultCheck = fn(&Cx<'_>, &Incident<'_>) -> Option<Finding>;
pub type ModuleCheck = dyn Fn(&Cx<'_>, &Module) -> Vec<Finding> + Send + Sync;
pub type ExprCheck = dyn Fn(&Cx<'_>, &Expr) -> Option<Finding> + Send + Sync;

#[derive(Clone)]
pub enum Check {
    /// Explains faults that evaluation found. Each goes to the first rule that takes it.
    Fault(FaultCheck),
    Module(Arc<ModuleCheck>),
    /// Called for every expression of a configuration file in native syntax.
    Expr(Arc<ExprCheck>),
    /// The engine makes these findings itself.
    Engine,
}

/// The texts of a built-in rule.
pub struct Docs {
    pub name: &'static str,
    pub summary: &'static str,
    pub explanation: &'static str,
    pub caveat: &'static str,
    pub before: &'static str,
    pub after: &'static str,
}

impl Rule {
    pub fn new(group: Group, docs: &Docs, check: Check) -> Self {
        Self {
            name: docs.name.into(),
            group,
            summary: docs.summary.into(),
            explanation: docs.explanation.into(),
            caveat: docs.caveat.into(),
            before: docs.before.trim_start_matches('\n').into(),
            after: docs.after.trim_start_matches('\n').into(),
            check,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub span: Span,
    pub message: String,
    /// A few words to show at `span`.
    pub label: String,
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
    /// Exclusive alternatives, the preferred one first.
    pub fixes: Vec<Fix>,
    pub standing: Standing,
}

/// How a finding stands to others that may have the same cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Its fix changes what the rest of the code sees, so other fixes wait for it.
    First,
    Normal,
    /// It is dropped if another finding lies within it and explains it better.
    Symptom,
}

impl Finding {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            fixes: Vec::new(),
            standing: Standing::Normal,
        }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Shows another place too, unless it is nowhere or shown already.
    pub fn related(mut self, span: impl Into<Option<Span>>, label: impl Into<String>) -> Self {
        let is_new = |span: &Span| {
            *span != Span::NOWHERE
                && !self.span.overlaps(*span)
                && !self.related.iter().any(|(shown, _)| shown.overlaps(*span))
        };
        if let Some(span) = span.into().filter(is_new) {
            self.related.push((span, label.into()));
        }
        self
    }

    pub fn note(mut self, note: impl Into<Option<String>>) -> Self {
        self.notes.extend(note.into());
        self
    }

    pub fn fix(self, fix: Fix) -> Self {
        self.fixes([fix])
    }

    /// Takes an `Option` as well as a list.
    pub fn fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        for fix in fixes {
            if !fix.edits.is_empty() && !self.fixes.iter().any(|other| other.edits == fix.edits) {
                self.fixes.push(fix);
            }
        }
        self
    }

    pub fn standing(self, standing: Standing) -> Self {
        Self { standing, ..self }
    }
}
