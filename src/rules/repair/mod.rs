//! Questions and candidate edits that several rules share.

pub mod absence;
pub mod blame;
pub mod current;
pub mod defaults;
pub mod demand;
pub mod elements;
pub mod flatten;
pub mod keys;
pub mod literal;
pub mod nesting;
pub mod reshape;
pub mod retype;
pub mod validation;
pub mod variable;
