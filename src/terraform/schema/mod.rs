//! Provider schemas: which releases are known, which of them bear on a module, and what those agree on.
//!
//! [`Schemas`] gives a [`Provider`] for a source and the versions that may be in use, and that gives a
//! [`BlockSchema`] for each type. Nothing is decoded before it is asked for.

mod agreement;
mod block;
mod choice;
mod decode;
mod dump;
mod embedded;
mod file;
mod node;
mod provider;
mod refusal;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Constraint, ProviderSource, Version};

pub use block::{AttributeSchema, BlockSchema, Nesting, SchemaKind};
pub use dump::ProviderDump;
pub use file::SchemaFile;
pub use provider::Provider;
use provider::Selection;
pub use refusal::{Reason, Refusal, Surroundings};

/// Every known release of every provider. Cheap to clone, and clones share what has been decoded.
#[derive(Clone)]
pub struct Schemas(Arc<Shelf>);

struct Shelf {
    releases: BTreeMap<ProviderSource, BTreeMap<Version, Release>>,
    selections: Mutex<FxHashMap<SelectionKey, Arc<Selection>>>,
}

type SelectionKey = (ProviderSource, Vec<Version>);

/// One version of one provider.
#[derive(Clone)]
pub struct Release {
    pub version: Version,
    pub origin: Origin,
    file: Arc<SchemaFile>,
    /// Among the releases in the file.
    position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Embedded,
    /// By `tfmod schemas add`.
    Stored,
}

impl Schemas {
    pub fn embedded() -> Self {
        static EMBEDDED: LazyLock<Schemas> = LazyLock::new(|| Schemas::with_stored(Vec::new()));
        EMBEDDED.clone()
    }

    /// A stored release takes the place of an embedded one of the same version.
    pub fn with_stored(stored: Vec<SchemaFile>) -> Self {
        let embedded = embedded::files().map(|file| (file, Origin::Embedded));
        let mut releases: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for (file, origin) in embedded.chain(stored.into_iter().map(|file| (file, Origin::Stored))) {
            let file = Arc::new(file);
            for (position, &version) in file.versions.iter().enumerate() {
                let release = Release { version, origin, file: file.clone(), position };
                releases.entry(file.source.clone()).or_default().insert(version, release);
            }
        }
        Self(Arc::new(Shelf { releases, selections: Mutex::default() }))
    }

    /// By source, and then from the oldest to the newest.
    pub fn releases(&self) -> impl Iterator<Item = &Release> {
        self.0.releases.values().flat_map(BTreeMap::values)
    }

    /// The provider, where its version lies in any of `ranges`: one for each root that may choose it.
    /// `None` if no release is known of any major version in them.
    pub fn provider(&self, source: &ProviderSource, ranges: &[Constraint]) -> Option<Provider> {
        let releases = self.0.releases.get(source)?;
        let known: Vec<Version> = releases.keys().copied().collect();
        let choice = if source.is_built_in() {
            // Its version is the engine's, which no lock file records.
            choice::choose(&known, &[Constraint::major(1)])?
        } else {
            choice::choose(&known, ranges)?
        };
        let mut selections = self.0.selections.lock().unwrap_or_else(PoisonError::into_inner);
        let selection = selections.entry((source.clone(), choice.versions)).or_insert_with_key(|(_, versions)| {
            let chosen = versions.iter().filter_map(|version| releases.get(version));
            Arc::new(Selection::new(source.clone(), chosen.cloned().collect()))
        });
        Some(Provider::new(selection.clone(), choice.certainty))
    }

    /// As [`Self::provider`], but `google` stands in for `google-beta`, which is released with it and only adds names.
    pub fn provider_or_stand_in(&self, source: &ProviderSource, ranges: &[Constraint]) -> Option<Provider> {
        let own = self.provider(source, ranges);
        if own.is_some() || source.as_str() != "hashicorp/google-beta" {
            return own;
        }
        self.provider(&ProviderSource::parse("google")?, ranges).map(Provider::standing_in)
    }
}

impl Release {
    pub fn source(&self) -> &ProviderSource {
        &self.file.source
    }

    /// How many types of this kind it has.
    pub fn count(&self, kind: SchemaKind) -> usize {
        self.file.listings(kind).filter(|listing| listing.is_in(self.position)).count()
    }
}
