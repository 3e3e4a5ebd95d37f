//! The parts of a tuple or object type, with the answers that would otherwise take a walk through all of them.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use super::{Field, Identity, MAX_DEPTH, Type};

#[derive(Clone, Debug)]
pub struct Parts<T>(Arc<Shared<T>>);

#[derive(Debug)]
struct Shared<T> {
    all: Box<[T]>,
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
            Self::Tuple(elements) => elements.0.summary,
            Self::Object(fields) => fields.0.summary,
        }
    }
}

impl<T> Parts<T> {
    fn new(all: Box<[T]>, summary_of: impl Fn(&T) -> Summary) -> Self {
        let summary = all.iter().fold(Summary::LEAF, |whole, part| whole.with_part(summary_of(part)));
        Self(Arc::new(Shared { all, summary, digest: AtomicU32::new(0) }))
    }

    /// Folds the parts into `start`, or tells what that gave the first time.
    pub(super) fn digest(&self, start: Identity, add: impl Fn(Identity, &T) -> Identity) -> Identity {
        Identity::kept_in(&self.0.digest, || self.iter().fold(start, add))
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
        &self.0.all
    }
}

impl<T: PartialEq> PartialEq for Parts<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.0.summary.size == other.0.summary.size && self.0.all == other.0.all)
    }
}
