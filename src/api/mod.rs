//! Ties the layers together: lists a tree, then loads, checks or fixes, and writes each unit of it.

mod interview;
mod library;
mod options;
mod plan;
mod refactor;
mod selection;
mod upgrade;
mod workspace;

pub use interview::{Question, Reply, Respondent};
pub use library::Library;
pub use options::{BaselineChoice, Options};
pub use plan::{NewText, Plan};
pub use refactor::obstacle_to_request;
pub use selection::{Rules, Selection};
pub use upgrade::Upgrade;
pub use workspace::{Destination, Workspace};
