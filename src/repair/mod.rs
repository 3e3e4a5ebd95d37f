//! Tactics that turn "found this, expected that" into candidate edits. Knows nothing of rule names.

pub mod absence;
pub mod blocks;
pub mod current;
pub mod defaults;
pub mod flatten;
pub mod keys;
pub mod list_to_map;
pub mod literal;
pub mod mismatch;
pub mod nesting;
pub mod reshape;
pub mod retype;
pub mod search;
pub mod spelling;
pub mod validation;
