//! Discovery, loading and all-or-nothing writes. Knows nothing of rules.
//!
//! A run first lists the tree and splits it into [`Unit`]s that share nothing. Each is then
//! loaded, worked on, written and dropped alone, so memory follows the largest unit, not the tree.

mod baseline;
mod calls;
mod config;
mod data;
mod generators;
mod ignored;
mod installed;
mod listing;
mod load;
mod lock_file;
mod mentions;
mod placement;
mod rule_files;
mod schedule;
mod schema_store;
mod scope;
mod surroundings;
mod survey;
mod terragrunt;
mod units;
mod view;
mod walk;
mod words;
mod write;

pub use baseline::Baseline;
pub use config::{Config, Setting};
pub use load::Loaded;
pub use lock_file::read_lock_file;
pub use rule_files::rule_files;
pub use schedule::Workers;
pub use schema_store::SchemaStore;
pub use survey::{Survey, Targets};
pub use units::Unit;
pub use view::{View, real_path};
pub use walk::Extent;
pub use write::{defer_signals, recover, write_together};
