//! Ties the layers together: lists a tree, then loads, checks or fixes, and writes each unit of it.

mod library;
mod options;
mod plan;
mod selection;
mod upgrade;
mod workspace;

pub use library::Library;
pub use options::Options;
pub use plan::Plan;
pub use selection::Rules;
pub use upgrade::Upgrade;
pub use workspace::{Batch, Destination, Workspace};
