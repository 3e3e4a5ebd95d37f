//! Questions and candidate edits that several rules share.

pub mod keys;
