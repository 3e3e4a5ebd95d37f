//! The interpreter for rules written as data. `docs/writing-rules.md` describes the format.

mod block;
mod condition;
mod definition;
mod example;
mod expression;
mod hole;
mod pattern;
mod place;
mod predicate;
mod reader;
mod requires;
mod template;

pub use definition::{Definition, load, one_off};
pub use example::{Example, Form};
pub use place::is_static;
pub use requires::Requires;
