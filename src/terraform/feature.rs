//! What some engines have and others lack.

use std::fmt::{self, Display, Formatter};

use super::Version;
use crate::syntax::{Block, Body, ExprKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Expressions outside strings, and with them the types and conversions that tfmod knows.
    Expressions,
    Function(&'static str),
    MovedBlocks,
    Nullable,
    OptionalAttributes,
    /// `list(a, b)` and `map(key, value)`.
    ListAndMapFunctions,
    /// `type = "list"`.
    QuotedTypes,
}

/// The functions that came after 0.12.0.
const LATER_FUNCTIONS: [(&str, Version); 21] = [
    ("range", Version(0, 12, 2)),
    ("yamldecode", Version(0, 12, 2)),
    ("yamlencode", Version(0, 12, 2)),
    ("regex", Version(0, 12, 7)),
    ("regexall", Version(0, 12, 7)),
    ("trimprefix", Version(0, 12, 17)),
    ("trimsuffix", Version(0, 12, 17)),
    ("can", Version(0, 12, 20)),
    ("try", Version(0, 12, 20)),
    ("setsubtract", Version(0, 12, 21)),
    ("sum", Version(0, 13, 0)),
    ("alltrue", Version(0, 14, 0)),
    ("anytrue", Version(0, 14, 0)),
    ("one", Version(0, 15, 0)),
    ("nonsensitive", Version(0, 15, 0)),
    ("sensitive", Version(0, 15, 0)),
    ("endswith", Version(1, 3, 0)),
    ("startswith", Version(1, 3, 0)),
    ("strcontains", Version(1, 5, 0)),
    ("issensitive", Version(1, 8, 0)),
    ("templatestring", Version(1, 9, 0)),
];

impl Feature {
    /// The first version that has it.
    pub fn since(self) -> Version {
        match self {
            Self::ListAndMapFunctions | Self::QuotedTypes => Version(0, 0, 0),
            Self::Expressions => Version(0, 12, 0),
            Self::Function(name) => {
                LATER_FUNCTIONS.iter().find(|(known, _)| *known == name).map_or(Version(0, 12, 0), |(_, since)| *since)
            }
            Self::MovedBlocks | Self::Nullable => Version(1, 1, 0),
            Self::OptionalAttributes => Version(1, 3, 0),
        }
    }

    /// The first version that no longer has it.
    pub fn until(self) -> Option<Version> {
        match self {
            Self::ListAndMapFunctions | Self::QuotedTypes => Some(Version(0, 15, 0)),
            _ => None,
        }
    }

    /// The newest feature that a file uses.
    pub fn newest_in(file: &Body) -> Option<Self> {
        let mut used: Vec<Self> = file.blocks.iter().filter_map(|block| Self::of_block(block)).collect();
        file.walk(&mut |expr| {
            let ExprKind::Call(call) = &expr.kind else { return };
            if call.name() == "optional" {
                used.push(Self::OptionalAttributes);
            }
            let later = LATER_FUNCTIONS.iter().find(|(name, _)| *name == call.name());
            used.extend(later.map(|(name, _)| Self::Function(name)));
        });
        used.into_iter().max_by_key(|feature| feature.since())
    }

    fn of_block(block: &Block) -> Option<Self> {
        match block.kind.name.as_str() {
            "moved" => Some(Self::MovedBlocks),
            "variable" if block.body.value("nullable").is_some() => Some(Self::Nullable),
            _ => None,
        }
    }
}

impl Display for Feature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expressions => f.write_str("an expression outside a string"),
            Self::Function(name) => write!(f, "{name}()"),
            Self::MovedBlocks => f.write_str("a `moved` block"),
            Self::Nullable => f.write_str("`nullable`"),
            Self::OptionalAttributes => f.write_str("optional()"),
            Self::ListAndMapFunctions => f.write_str("list() or map()"),
            Self::QuotedTypes => f.write_str("a quoted type"),
        }
    }
}
