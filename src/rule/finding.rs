//! What a rule reports.

use crate::edit::Fix;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Finding {
    pub span: Span,
    pub message: String,
    /// A few words to show at `span`.
    pub label: String,
    pub related: Vec<Related>,
    pub notes: Vec<String>,
    /// Exclusive alternatives, the preferred one first.
    pub fixes: Vec<Fix>,
    pub causality: Causality,
    /// Whether its rule makes one pass: only what matched at the start is rewritten, and each match once.
    pub is_one_pass: bool,
}

/// Another place that takes part.
#[derive(Clone, Debug)]
pub struct Related {
    pub span: Span,
    pub label: String,
}

/// How a finding stands to others that may have the same cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Causality {
    /// Its fix changes what the rest of the code sees, so other fixes wait for it.
    Cause,
    Independent,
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
            causality: Causality::Independent,
            is_one_pass: false,
        }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Shows another place too, unless it is nowhere or shown already.
    pub fn related(mut self, span: impl Into<Option<Span>>, label: impl Into<String>) -> Self {
        let Some(span) = span.into() else { return self };
        let is_shown = self.span.overlaps(span) || self.related.iter().any(|shown| shown.span.overlaps(span));
        if span != Span::NOWHERE && !is_shown {
            self.related.push(Related { span, label: label.into() });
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
            if !fix.is_empty() && !self.fixes.iter().any(|other| other.edits == fix.edits) {
                self.fixes.push(fix);
            }
        }
        self
    }

    pub fn causality(self, causality: Causality) -> Self {
        Self { causality, ..self }
    }
}
