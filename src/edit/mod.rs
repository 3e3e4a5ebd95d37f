//! Edits as byte splices, and builders for the common ones. Knows nothing of rules or the disk.
//!
//! A builder writes bare `\n` and no indentation. [`apply`] then gives the touched lines the
//! file's own line ends, indentation and alignment, and puts back any comment that was cut out.

mod apply;
mod code;
mod layout;
mod lines;
mod names;
mod span_map;
mod structure;

pub use crate::source::inflection::{plural, singular};
pub use apply::{apply, patches};
pub use code::{attribute_step, key_text, needs_parentheses_at, parenthesised, template_piece};
pub use names::is_generic;
pub use span_map::{MovedSpan, SpanMap};

use crate::eval::InstanceKey;
use crate::project::{ModuleId, NewFile};
use crate::source::{FileId, Span};
use crate::syntax::Name;
use crate::terraform::Symbol;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
    is_verbatim: bool,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into(), is_verbatim: false }
    }

    /// An edit whose text is laid out already, and whose maker has seen to the comments that it cuts out.
    pub fn verbatim(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into(), is_verbatim: true }
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }

    pub fn before(span: Span, text: impl Into<String>) -> Self {
        Self::replace(span.before(), text)
    }

    pub fn after(span: Span, text: impl Into<String>) -> Self {
        Self::replace(span.after(), text)
    }
}

/// Edits in any number of files, applied whole or not at all.
#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    /// They must not overlap. Insertions at one place apply in this order.
    pub edits: Vec<Edit>,
    pub created: Vec<NewFile>,
    pub removed: Vec<FileId>,
    pub scripts: Vec<Script>,
    /// Why every input that works today plans the same with it, unless it has a risk. The guard tries to refute this.
    pub ground: Ground,
    /// Why it could change something that works today. The guard may find a reason of its own.
    pub risk: Option<String>,
    pub evidence: Evidence,
    /// Declarations that it changes as a whole: no other fix that touches or relies on them is applied in the same round.
    pub touches: Vec<Span>,
    /// Declarations that have to stay as they are.
    pub relies_on: Vec<Span>,
    /// A promise to plan what is planned today, but for these addresses. The guard drops a fix that breaks it.
    pub moves: Option<Vec<Move>>,
    /// The same change with another filler value. If the two plan differently, the value is the author's to choose.
    pub variant: Option<Vec<Edit>>,
    /// The line of tfmod that proposed it.
    pub made_at: &'static std::panic::Location<'static>,
}

/// A change of address that leaves the object itself alone, in every instance of a module.
#[derive(Clone, Debug)]
pub struct Move {
    pub module: ModuleId,
    pub from: Symbol,
    pub to: Symbol,
    /// Each old instance key with its new one. Other keys stay.
    pub keys: Vec<(InstanceKey, InstanceKey)>,
    pub route: Route,
}

/// Where a move takes place, if that is not simply within its module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Route {
    /// The calls that lead from the module to the old address.
    pub from: Vec<CallInstance>,
    /// And to the new one.
    pub to: Vec<CallInstance>,
    /// The position of the one environment in which it holds.
    pub environment: Option<usize>,
}

/// One step of an address: `module.name[key]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallInstance {
    pub name: Name,
    pub key: InstanceKey,
}

/// Lines for a new file that is no part of any module. Several fixes may add to one.
#[derive(Clone, Debug)]
pub struct Script {
    /// With the text that it starts with.
    pub file: NewFile,
    pub lines: String,
}

/// What makes a fix safe, from the ground that claims the least to the one that claims the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ground {
    /// What it replaces fails whenever it is reached, or it changes nothing for any input that there can be.
    /// The guard has to find that so.
    Dead,
    /// By its form it only lets more inputs work, as `optional()` or a test for null does.
    Extension,
    /// It gives the same value, type and marks for every input.
    Identity,
}

/// How sure a rule is that a fix is what the author meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Evidence {
    /// The code shows the intent. The first such fix that the guard passes is chosen.
    Evident,
    /// Chosen if it leaves nothing beyond repair, and no rival that does as well plans differently.
    Plausible,
    /// Offered at a prompt, never chosen.
    Guess,
}

impl Fix {
    #[track_caller]
    pub fn evident(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self {
            title: title.into(),
            edits: edits.into_iter().collect(),
            created: Vec::new(),
            removed: Vec::new(),
            scripts: Vec::new(),
            ground: Ground::Dead,
            risk: None,
            evidence: Evidence::Evident,
            touches: Vec::new(),
            relies_on: Vec::new(),
            moves: None,
            variant: None,
            made_at: std::panic::Location::caller(),
        }
    }

    #[track_caller]
    pub fn plausible(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { evidence: Evidence::Plausible, ..Self::evident(title, edits) }
    }

    #[track_caller]
    pub fn guess(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { evidence: Evidence::Guess, ..Self::evident(title, edits) }
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.created.is_empty() && self.removed.is_empty()
    }

    pub fn with_evidence(self, evidence: Evidence) -> Self {
        Self { evidence, ..self }
    }

    pub fn extending(self) -> Self {
        Self { ground: Ground::Extension, ..self }
    }

    pub fn extending_if(self, condition: bool) -> Self {
        if condition { self.extending() } else { self }
    }

    pub fn creating(mut self, files: impl IntoIterator<Item = NewFile>) -> Self {
        self.created.extend(files);
        self
    }

    pub fn removing(mut self, file: FileId) -> Self {
        self.removed.push(file);
        self
    }

    /// Leaves the choice to the author.
    pub fn only_offered(self) -> Self {
        self.with_evidence(Evidence::Guess)
    }

    /// Leaves the choice to the author if `condition` holds.
    pub fn guess_if(self, condition: bool) -> Self {
        Self { evidence: if condition { Evidence::Guess } else { self.evidence }, ..self }
    }

    pub fn unsafe_because(self, reason: impl Into<String>) -> Self {
        self.unsafe_if(true, reason)
    }

    /// The first reason given stays.
    pub fn unsafe_if(mut self, condition: bool, reason: impl Into<String>) -> Self {
        if condition && self.risk.is_none() {
            self.risk = Some(reason.into());
        }
        self
    }

    pub fn keeping_plan(self, moves: impl IntoIterator<Item = Move>) -> Self {
        Self { moves: Some(moves.into_iter().collect()), ..self }
    }

    pub fn if_it_plans_as(self, variant: Vec<Edit>) -> Self {
        Self { variant: Some(variant), ..self }
    }

    pub fn touching(mut self, declaration: Span) -> Self {
        self.touches.push(declaration);
        self
    }
}
