//! The provider versions that `init` chose for a root.

use super::{FileRole, ProviderSource, Version};
use crate::source::{Error, FileId, Source};
use crate::syntax::{Block, Document, Name};

#[derive(Clone, Debug, Default)]
pub struct LockFile {
    pub providers: Vec<LockedProvider>,
}

#[derive(Clone, Debug)]
pub struct LockedProvider {
    /// As written, with its host. A root that both engines have initialised can lock one source under two addresses.
    pub address: Name,
    pub source: ProviderSource,
    pub version: Version,
}

impl LockFile {
    pub const NAME: &str = ".terraform.lock.hcl";

    /// Pre-releases are left out: `6.0.0-beta1` need not have the schema of `6.0.0`.
    pub fn parse(source: Source) -> Result<Self, Error> {
        let document = Document::parse(FileId::DETACHED, source, &FileRole::Variables);
        if let Some(error) = &document.error {
            let position = document.source.position(error.span.start);
            return Err(Error::at(&document.source.path, &error.message).on_line(position));
        }
        Ok(Self { providers: document.body.blocks_of("provider").filter_map(locked).collect() })
    }

    pub fn versions_of(&self, source: &ProviderSource) -> impl Iterator<Item = Version> {
        self.providers.iter().filter(move |locked| locked.source == *source).map(|locked| locked.version)
    }
}

fn locked(block: &Block) -> Option<LockedProvider> {
    let address = block.label(0)?;
    let version = Version::parse_release(block.body.value("version")?.as_str()?)?;
    Some(LockedProvider { address: address.into(), source: ProviderSource::parse(address)?, version })
}
