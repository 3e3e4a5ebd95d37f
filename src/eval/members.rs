//! Tells which attributes of a variable or local are read, and which have changed.
//!
//! Many modules keep their settings in one large object. What reads `local.settings.dns` can then be
//! [taken over](super::precedent) although `local.settings.vpn` is new.

use itertools::{EitherOrBoth, Itertools};

use super::marks::Marked;
use crate::syntax::Atom;
use crate::value::{Entry, Kind, MAX_SIZE, Value};

/// Some attributes of a value. Names share bits, so it may hold more than were put in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Members(u32);

impl Members {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);
    /// What is no attribute's, such as the value's origin.
    const REST: Self = Self(1 << 31);

    pub fn named(name: Atom) -> Self {
        Self::by_hash(name.digest())
    }

    fn by_hash(hash: u64) -> Self {
        Self(1 << (hash % 31))
    }

    /// Those in which two values differ that are not identical.
    pub fn differing(old: &Marked, new: &Marked) -> Self {
        let (Some(old_entries), Some(new_entries)) = (attributes(&old.value), attributes(&new.value)) else {
            return Self::ALL;
        };
        if old.marks != new.marks {
            return Self::ALL;
        }
        let mut differing = Self::REST;
        for pair in old_entries.iter().merge_join_by(new_entries, |a, b| a.0.cmp(&b.0)) {
            match pair {
                EitherOrBoth::Both(old, new) if old.1.is_identical(&new.1) => {}
                EitherOrBoth::Both(one, _) | EitherOrBoth::Left(one) | EitherOrBoth::Right(one) => {
                    differing |= Self::by_hash(Atom::digest_of(&one.0));
                }
            }
        }
        differing
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOrAssign for Members {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Those of an object that is small enough to be read.
fn attributes(value: &Value) -> Option<&[Entry]> {
    match &value.kind {
        Kind::Object(entries) if value.size() <= MAX_SIZE / 2 => Some(entries),
        _ => None,
    }
}
