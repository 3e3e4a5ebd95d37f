//! The content of a collection, with the answers that would otherwise take a walk through all of it.

use std::hash::Hasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use rustc_hash::FxHasher;
use triomphe::ThinArc;

use super::{Identity, Type};

/// Elements, or entries sorted by key. They share one block of memory with what is known of them.
#[derive(Clone, Debug)]
pub struct Items<T>(ThinArc<Facts, T>);

#[derive(Debug)]
struct Facts {
    /// Given for lists, sets and maps; worked out on demand for tuples and objects.
    ty: OnceLock<Type>,
    /// This and the next are zero until they are asked for.
    fingerprint: AtomicU64,
    digest: AtomicU32,
    measure: Measure,
}

/// What holds of a value with all that is within it.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    /// The number of nodes, counting shared parts each time.
    pub size: u32,
    pub depth: u8,
    pub is_known: bool,
    pub has_anonymous_part: bool,
}

impl Measure {
    pub const LEAF: Self = Self { size: 1, depth: 0, is_known: true, has_anonymous_part: false };

    pub fn with_part(self, part: Self) -> Self {
        Self {
            size: self.size.saturating_add(part.size),
            depth: self.depth.max(part.depth + 1),
            is_known: self.is_known & part.is_known,
            has_anonymous_part: self.has_anonymous_part | part.has_anonymous_part,
        }
    }
}

impl<T> Items<T> {
    pub(super) fn new(items: Vec<T>, ty: Option<Type>, measure: Measure) -> Self {
        let ty = ty.map_or_else(OnceLock::new, OnceLock::from);
        let facts = Facts { ty, fingerprint: AtomicU64::new(0), digest: AtomicU32::new(0), measure };
        Self(ThinArc::from_header_and_iter(facts, items.into_iter()))
    }

    fn facts(&self) -> &Facts {
        &self.0.header.header
    }

    pub(super) fn measure(&self) -> Measure {
        self.facts().measure
    }

    /// That of the collection.
    pub(super) fn ty(&self) -> &OnceLock<Type> {
        &self.facts().ty
    }

    /// Whether the two are one in memory.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.0.heap_ptr() == other.0.heap_ptr()
    }

    /// What `work_out` gave the first time.
    pub(super) fn digest(&self, work_out: impl FnOnce() -> Identity) -> Identity {
        Identity::kept_in(&self.facts().digest, work_out)
    }

    /// The hash of what `feed` gave for each item the first time.
    pub(super) fn fingerprint(&self, feed: impl Fn(&T, &mut FxHasher)) -> u64 {
        let slot = &self.facts().fingerprint;
        let kept = slot.load(Ordering::Relaxed);
        if kept != 0 {
            return kept;
        }
        let mut hasher = FxHasher::default();
        self.iter().for_each(|item| feed(item, &mut hasher));
        slot.store(hasher.finish(), Ordering::Relaxed);
        hasher.finish()
    }
}

impl<T> std::ops::Deref for Items<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0.slice
    }
}
