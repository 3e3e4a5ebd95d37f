//! Partial evaluation without providers or state. Knows nothing of rules.
//!
//! Each module is evaluated once in the *open* context, with only its declared types, and once
//! for each distinct set of *concrete* inputs that an environment gives it.

mod argument;
mod budget;
mod call;
mod conditional;
mod context;
mod cutoff;
mod declaration;
mod declared;
mod evaluation;
mod evaluator;
mod expr;
mod fault;
pub mod functions;
pub mod gate;
mod given;
mod loops;
mod machine;
mod made_up;
mod marks;
mod members;
mod module_call;
mod offers;
mod operator;
mod outcome;
mod part;
mod path;
mod precedent;
pub mod presumption;
pub mod probe;
mod question;
mod reads;
mod recall;
mod reference;
mod repetition;
mod resource;
mod samples;
mod sought;
mod structure;
mod symbolic;
mod template;
pub mod terragrunt;
#[cfg(test)]
mod tests;
mod traversal;
mod unit_inputs;
mod variable;
mod version;

pub use context::Context;
pub use evaluation::Evaluation;

pub use fault::{ArgumentMismatch, Fault, Input, Oddity, Problem, Role};
pub use functions::Refusal;
pub use made_up::Open;
pub use marks::{Marked, Marks, Reach, Sample};
pub use offers::{Offer, OfferedFault};
pub use outcome::{InstanceKey, Outcome};
pub use question::Answer;
pub use reads::Reads;
pub use sought::Sought;
pub use structure::Flaw;
pub use symbolic::{Scenario, Session, Symbolic};

use crate::syntax::{Atom, Expr};
use crate::value::Value;

/// Evaluates an expression that stands in no module, with these names bound.
pub fn evaluate_standalone(expr: &Expr, names: &[(Atom, Value)]) -> Result<Value, Box<Fault>> {
    let mut machine = machine::Machine::new(None);
    machine.frame.scope = names.to_vec();
    let value = machine.eval(expr);
    machine.faults.into_iter().find(|fault| fault.problem.is_error()).map_or(Ok(value), |fault| Err(Box::new(fault)))
}
