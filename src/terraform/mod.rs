//! Facts about the language and its providers, each stated once. Knows nothing of any one project.

mod blocks;
mod documents;
mod feature;
mod files;
mod functions;
mod lock_file;
mod meta;
mod names;
mod null_free;
mod provider_source;
mod remote_source;
pub mod schema;
mod symbol;
pub mod var_files;
mod version;

pub use blocks::{ArgumentKind, BlockKind};
pub use documents::takes_json;
pub use feature::Feature;
pub use files::{FileRole, local_source, template_path};
pub use functions::{Demand, Function, Gives, Passes};
pub use lock_file::LockFile;
pub use meta::{COUNT, FOR_EACH, Repetition};
pub use names::{is_reference_root, is_reserved, is_reserved_for_variables};
pub use null_free::null_free_maps;
pub use provider_source::ProviderSource;
pub use remote_source::RemoteSource;
pub use symbol::{Mode, Symbol};
pub use version::{Constraint, Version};
