//! The interpreter for rules written as data. `docs/writing-rules.md` describes the format.

mod block;
mod code;
mod condition;
mod definition;
mod example;
mod expression;
mod hole;
mod packs;
mod pattern;
mod predicate;
mod reader;
mod requires;
mod target;
mod template;

pub use definition::{Definition, load, one_off};
pub use example::{Example, Form};
pub use packs::{PACKS, Pack};
pub use requires::Requires;
pub use target::Target;
