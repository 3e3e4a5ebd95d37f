//! The parts of a tuple or object type, with the answers that would otherwise take a walk through all of them.

use std::sync::atomic::AtomicU32;

use triomphe::ThinArc;

use super::{Field, Identity, MAX_DEPTH, Type};

#[derive(Clone, Debug)]
pub struct Parts<T>(ThinArc<Facts, T>);

#[derive(Debug)]
struct Facts {
    summary: Summary,
    /// Zero until it is asked for.
    digest: AtomicU32,
}

/// What holds of a type with all that is within it.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// The number of nodes, counting shared parts each time.
    pub size: u32,
    pub depth: u8,
    pub is_exact: bool,
    pub has_any: bool,
    pub has_defaults: bool,
}

impl Summary {
    const LEAF: Self = Self { size: 1, depth: 0, is_exact: true, has_any: false, has_defaults: false };

    #[inline(never)]
    fn around(self, element: &Type) -> Self {
        self.with_part(element.summary())
    }

    fn with_part(self, part: Self) -> Self {
        Self {
            size: self.size.saturating_add(part.size),
            depth: self.depth.max(part.depth.saturating_add(1)).min(MAX_DEPTH),
            is_exact: self.is_exact && part.is_exact,
            has_any: self.has_any || part.has_any,
            has_defaults: self.has_defaults || part.has_defaults,
        }
    }
}

impl Type {
    #[inline]
    pub(super) fn summary(&self) -> Summary {
        let vague = Summary { is_exact: false, ..Summary::LEAF };
        match self {
            Self::Bool | Self::Number | Self::String => Summary::LEAF,
            Self::Unknown => vague,
            Self::Any => Summary { has_any: true, ..Summary::LEAF },
            Self::List(element) | Self::Set(element) | Self::Map(element) => Summary::LEAF.around(element),
            Self::Sequence(element) => vague.around(element),
            Self::Mapping(mapping) => vague.around(&mapping.element),
            Self::Tuple(elements) => elements.facts().summary,
            Self::Object(fields) => fields.facts().summary,
        }
    }
}

impl<T> Parts<T> {
    fn new(all: Vec<T>, summary_of: impl Fn(&T) -> Summary) -> Self {
        let summary = all.iter().fold(Summary::LEAF, |whole, part| whole.with_part(summary_of(part)));
        Self(ThinArc::from_header_and_iter(Facts { summary, digest: AtomicU32::new(0) }, all.into_iter()))
    }

    fn facts(&self) -> &Facts {
        &self.0.header.header
    }

    /// Folds the parts into `start`, or tells what that gave the first time.
    pub(super) fn digest(&self, start: Identity, add: impl Fn(Identity, &T) -> Identity) -> Identity {
        Identity::kept_in(&self.facts().digest, || self.iter().fold(start, add))
    }
}

impl FromIterator<Type> for Parts<Type> {
    fn from_iter<I: IntoIterator<Item = Type>>(elements: I) -> Self {
        Self::new(elements.into_iter().collect(), Type::summary)
    }
}

impl FromIterator<Field> for Parts<Field> {
    fn from_iter<I: IntoIterator<Item = Field>>(fields: I) -> Self {
        Self::new(fields.into_iter().collect(), |field| {
            let summary = field.ty.summary();
            Summary { has_defaults: summary.has_defaults || field.default().is_some(), ..summary }
        })
    }
}

impl<T> std::ops::Deref for Parts<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0.slice
    }
}

impl<T: PartialEq> PartialEq for Parts<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.heap_ptr() == other.0.heap_ptr()
            || (self.facts().summary.size == other.facts().summary.size && **self == **other)
    }
}
