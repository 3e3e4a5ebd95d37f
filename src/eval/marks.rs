//! What a value depends on, and how surely an expression is evaluated.

use crate::value::Value;

/// Marks spread from everything an expression reads, whether or not it shapes the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks(u8);

impl Marks {
    pub const NONE: Self = Self(0);
    /// Something failed on the way.
    pub const FAILED: Self = Self(1);
    /// It may hold a sensitive value, which no message may show.
    pub const SECRET: Self = Self(2);
    /// It rests on an input that the real run may set otherwise, so it is no evidence of a fault.
    pub const ASSUMED: Self = Self(4);
    /// Something on the way fails whenever it is reached, and whether it is reached is unknown.
    pub const DOOMED: Self = Self(8);
    /// The engine marks it sensitive. Unlike [`Self::SECRET`] this can be lost, which changes a plan.
    pub const SENSITIVE: Self = Self(16);
    /// It rests on a probe's text or numbers, which stand for any others.
    pub const MADE_UP: Self = Self(32);
    /// Something on the way took no made-up text or number, and might take another.
    pub const STUMBLED: Self = Self(64);
    /// Of a resource or call: what makes its instances is doomed, or each of them fails. So it may be given other keys.
    pub const BARREN: Self = Self(128);

    pub fn has(self, mark: Self) -> bool {
        self.0 & mark.0 != 0
    }

    pub fn only(self, marks: Self) -> Self {
        Self(self.0 & marks.0)
    }

    pub fn without(self, marks: Self) -> Self {
        Self(self.0 & !marks.0)
    }
}

impl std::ops::BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Debug)]
pub struct Marked {
    pub value: Value,
    pub marks: Marks,
}

impl Marked {
    pub fn is_identical(&self, other: &Self) -> bool {
        self.marks == other.marks && self.value.is_identical(&other.value)
    }
}

/// From the most certain to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Sure,
    /// Once for each element of an unknown collection.
    Each,
    /// Behind an unknown condition that is no test of what the code reads, so that it is meant to be reached.
    Either,
    /// Behind any other unknown condition.
    Maybe,
    /// Inside `try` or `can`, which swallow its errors.
    Caught,
    /// Not at all; it is evaluated for its type.
    Never,
}

/// One value that an expression took.
#[derive(Clone, Debug)]
pub struct Sample {
    pub value: Value,
    pub marks: Marks,
    pub reach: Reach,
}
