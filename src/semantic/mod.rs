//! The questions that everything above asks of an evaluated project. Knows nothing of any one rule.
//!
//! [`Model`] answers where an expression stands, what refers to a declaration, where a value comes from,
//! what is expected at a place, and what values an expression has there, or other code would have.

mod address;
mod elements;
mod expected;
mod flow;
mod incident;
mod inputs;
mod model;
mod references;
mod schema;
mod values;
mod variable_slot;

pub use address::declarations_along;
pub use elements::{
    attribute_read, container, counted_over, definition, each_uses, elements_have, enclosing_block, grouping,
    is_singleton, is_switched, is_zero_or_one, iterated_block, named_block, shape_of, without_toset,
};
pub use flow::{Hop, Place, Trace};
pub use incident::{FaultId, Incident, Incidents, incidents};
pub use inputs::Generality;
pub use model::Model;
pub use references::{MemberRead, ReferenceKind};
pub use variable_slot::{VariableSlot, part, written_key, written_part};
