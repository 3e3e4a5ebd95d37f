//! One provider, as the releases that bear on a module agree it is.

use std::fmt::{self, Debug, Formatter};
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::Release;
use super::agreement::agreed;
use super::block::{BlockSchema, SchemaKind};
use super::choice::Certainty;
use super::decode::Decoder;
use crate::syntax::Name;
use crate::terraform::{ProviderSource, Version};

/// Cheap to clone. Two are equal if they give the same answers from the same [`Schemas`](super::Schemas).
#[derive(Clone)]
pub struct Provider {
    selection: Arc<Selection>,
    certainty: Certainty,
}

/// Some releases of a provider, and the types that have been decoded for them.
pub(super) struct Selection {
    source: ProviderSource,
    releases: Vec<Release>,
    /// By [`SchemaKind`].
    decoded: [RwLock<FxHashMap<Name, Option<Arc<BlockSchema>>>>; 4],
}

impl Provider {
    pub(super) fn new(selection: Arc<Selection>, certainty: Certainty) -> Self {
        Self { selection, certainty }
    }

    pub fn source(&self) -> &ProviderSource {
        &self.selection.source
    }

    /// The releases that are consulted, from the oldest to the newest.
    pub fn versions(&self) -> impl Iterator<Item = Version> {
        self.selection.releases.iter().map(|release| release.version)
    }

    pub fn is_exact(&self) -> bool {
        self.certainty == Certainty::Exact
    }

    /// Whether no version is admitted that is older or newer than all those consulted.
    pub fn is_bounded(&self) -> bool {
        self.certainty <= Certainty::Bounded
    }

    /// Whether the schema is another provider's, and so tells types but not what is required or refused.
    pub fn is_stand_in(&self) -> bool {
        self.certainty == Certainty::StandIn
    }

    pub(super) fn standing_in(self) -> Self {
        Self { certainty: Certainty::StandIn, ..self }
    }

    /// What the releases that have this type agree on; `None` if none has it.
    /// For the provider's own block, which has no type, the name is ignored.
    pub fn block(&self, kind: SchemaKind, type_name: &str) -> Option<Arc<BlockSchema>> {
        let name = listed_name(kind, type_name);
        let decoded = &self.selection.decoded[kind as usize];
        if let Some(schema) = decoded.read().unwrap_or_else(PoisonError::into_inner).get(name) {
            return schema.clone();
        }
        // Decoded outside the lock, so that other threads go on. Of two that race, the first one's result is kept.
        let schema = self.selection.decode(kind, name);
        decoded.write().unwrap_or_else(PoisonError::into_inner).entry(name.into()).or_insert(schema).clone()
    }

    /// The types that any of the releases has, sorted. No schema is decoded for this.
    pub fn type_names(&self, kind: SchemaKind) -> Vec<&str> {
        let mut names = Vec::new();
        for (first, releases) in self.selection.by_file() {
            let listings = first.file.listings(kind);
            let present = listings.filter(|listing| releases.iter().any(|release| listing.is_in(release.position)));
            names.extend(present.map(|listing| listing.name).filter(|name| !name.is_empty()));
        }
        names.sort();
        names.dedup();
        names
    }
}

impl PartialEq for Provider {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.selection, &other.selection) && self.certainty == other.certainty
    }
}

impl Debug for Provider {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let versions: Vec<String> = self.versions().map(Version::in_full).collect();
        write!(f, "{} {} ({:?})", self.source(), versions.join(" "), self.certainty)
    }
}

impl Selection {
    pub fn new(source: ProviderSource, releases: Vec<Release>) -> Self {
        Self { source, releases, decoded: Default::default() }
    }

    fn decode(&self, kind: SchemaKind, name: &str) -> Option<Arc<BlockSchema>> {
        let mut schemas = Vec::new();
        for (first, releases) in self.by_file() {
            let Some(listing) = first.file.listing(kind, name) else { continue };
            let entry = first.file.entry(&listing)?;
            let mut decoder = Decoder::new(&entry);
            for release in releases.iter().filter(|release| listing.is_in(release.position)) {
                schemas.push(decoder.release(release.position)?);
            }
        }
        agreed(&schemas)
    }

    /// Each run of releases that lie in one file, with the first of them.
    fn by_file(&self) -> impl Iterator<Item = (&Release, &[Release])> {
        self.releases.chunk_by(|a, b| Arc::ptr_eq(&a.file, &b.file)).filter_map(|run| Some((run.first()?, run)))
    }
}

fn listed_name(kind: SchemaKind, type_name: &str) -> &str {
    if kind == SchemaKind::Provider { "" } else { type_name }
}
