//! Questions and candidate edits that several rules share.

pub mod blame;
pub mod defaults;
pub mod demand;
pub mod elements;
pub mod flatten;
pub mod keys;
pub mod literal;
pub mod nesting;
pub mod reshape;
pub mod validation;
pub mod variable;
