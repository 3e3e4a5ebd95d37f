//! The file that holds the known releases of one provider. `docs/schemas.md` gives its layout.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::block::SchemaKind;
use super::dump::ProviderDump;
use super::node::{Entry, Table};
use crate::syntax::Name;
use crate::terraform::{ProviderSource, Version};

const MAGIC: &[u8] = b"tfmod schema\n";
const FORMAT: u32 = 1;
/// Neighbouring types are compressed together up to this many bytes, which is what one look-up has to inflate.
const CHUNK_SIZE: usize = 4 << 10;
const MAX_INFLATED_SIZE: usize = 64 << 20;
const COMPRESSION_LEVEL: u8 = 9;

pub struct SchemaFile {
    pub source: ProviderSource,
    /// From the oldest to the newest.
    pub(super) versions: Vec<Version>,
    bytes: Cow<'static, [u8]>,
    /// Where each [`Listing`] starts among them all, as four bytes. So the index is searched where it lies.
    starts: Range<usize>,
    listings: Range<usize>,
    /// Where the first chunk starts.
    chunks: usize,
    /// By where they start. Each choice of releases decodes a type anew, and neighbouring types are used together.
    inflated: Mutex<FxHashMap<usize, Arc<[u8]>>>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("not a schema that tfmod stored; delete it")]
    Foreign,
    #[error("stored by a newer tfmod, in format {0}, and this one reads format {FORMAT}; upgrade tfmod, or delete it")]
    Newer(u32),
    #[error("this stored schema is damaged; delete it, and run `tfmod schemas add` again")]
    Damaged,
    #[error("the schema is too large to store")]
    TooLarge,
}

#[derive(Serialize, Deserialize)]
struct Header {
    source: Name,
    versions: Vec<[u32; 3]>,
    types: u32,
    listings_size: u32,
}

/// A type's line in the index, which is sorted by kind and name.
#[derive(Serialize, Deserialize)]
pub struct Listing<'a> {
    kind: SchemaKind,
    pub name: &'a str,
    /// By release: 1 if it has the type.
    presence: &'a [u8],
    /// The bytes of the chunk with its [`Entry`], counted from the first chunk.
    chunk: Range<usize>,
    /// Of its entry, in the inflated chunk.
    offset: usize,
}

impl Listing<'_> {
    pub fn is_in(&self, release: usize) -> bool {
        self.presence.get(release) == Some(&1)
    }
}

impl SchemaFile {
    pub const EXTENSION: &str = "schema";

    /// The name of the file for a provider.
    pub fn name_for(source: &ProviderSource) -> String {
        format!("{}.{}", source.as_str().replace('/', "+").replace(':', "="), Self::EXTENSION)
    }

    pub fn read(bytes: Vec<u8>) -> Result<Self, FileError> {
        let (checksum, content) = unwrapped(&bytes)?;
        if checksum != crc32fast::hash(content) {
            return Err(FileError::Damaged);
        }
        Self::read_unchecked(bytes.into())
    }

    pub(super) fn read_unchecked(bytes: Cow<'static, [u8]>) -> Result<Self, FileError> {
        let (_, content) = unwrapped(&bytes)?;
        let (header, rest): (Header, _) = postcard::take_from_bytes(content).map_err(|_| FileError::Damaged)?;
        let sized = |start: usize, size: u64| {
            let end = usize::try_from(start as u64 + size).ok().filter(|end| *end <= bytes.len());
            Ok(start..end.ok_or(FileError::Damaged)?)
        };
        let starts = sized(bytes.len() - rest.len(), u64::from(header.types) * 4)?;
        let listings = sized(starts.end, header.listings_size.into())?;
        let source = ProviderSource::parse(&header.source).ok_or(FileError::Damaged)?;
        let versions = header.versions.iter().map(|&[a, b, c]| Version(a.into(), b.into(), c.into())).collect();
        Ok(Self { source, versions, bytes, starts, chunks: listings.end, listings, inflated: Mutex::default() })
    }

    pub(super) fn listings(&self, kind: SchemaKind) -> impl Iterator<Item = Listing<'_>> {
        self.starts().iter().filter_map(|start| self.listing_at(start)).filter(move |listing| listing.kind == kind)
    }

    pub(super) fn listing(&self, kind: SchemaKind, name: &str) -> Option<Listing<'_>> {
        let key_at = |start: &[u8; 4]| self.listing_at(start).map(|listing| (listing.kind, listing.name));
        let position = self.starts().binary_search_by(|start| key_at(start).cmp(&Some((kind, name)))).ok()?;
        self.listing_at(&self.starts()[position])
    }

    pub(super) fn entry(&self, listing: &Listing<'_>) -> Option<Entry> {
        let inflated = || self.inflated.lock().unwrap_or_else(PoisonError::into_inner);
        let known = inflated().get(&listing.chunk.start).cloned();
        let chunk = known.or_else(|| Some(self.inflate(&listing.chunk)?.into()))?;
        inflated().insert(listing.chunk.start, chunk.clone());
        entry_at(&chunk, listing.offset)
    }

    fn starts(&self) -> &[[u8; 4]] {
        self.bytes[self.starts.clone()].as_chunks().0
    }

    fn listing_at(&self, start: &[u8; 4]) -> Option<Listing<'_>> {
        postcard::from_bytes(self.bytes[self.listings.clone()].get(u32::from_le_bytes(*start) as usize..)?).ok()
    }

    fn inflate(&self, chunk: &Range<usize>) -> Option<Vec<u8>> {
        decompress_to_vec_with_limit(self.bytes[self.chunks..].get(chunk.clone())?, MAX_INFLATED_SIZE).ok()
    }

    fn entries(&self) -> Option<BTreeMap<(SchemaKind, Name), Entry>> {
        let listings: Vec<_> = self.starts().iter().map(|start| self.listing_at(start)).collect::<Option<_>>()?;
        let mut entries = BTreeMap::new();
        for neighbours in listings.chunk_by(|a, b| a.chunk == b.chunk) {
            let chunk = self.inflate(&neighbours.first()?.chunk)?;
            for listing in neighbours {
                entries.insert((listing.kind, listing.name.into()), entry_at(&chunk, listing.offset)?);
            }
        }
        Some(entries)
    }

    /// The bytes of a file that has `dump` as `version`, and the other releases of `old`.
    /// They do not depend on the order in which releases were added.
    pub fn encode(old: Option<&Self>, version: Version, dump: &ProviderDump) -> Result<Vec<u8>, FileError> {
        let old_entries = old.map_or(Some(BTreeMap::new()), Self::entries).ok_or(FileError::Damaged)?;
        let old_versions = old.map_or(&[][..], |old| &old.versions);
        let versions: BTreeSet<Version> = old_versions.iter().copied().chain([version]).collect();
        let mut writer = Writer::default();
        for key in old_entries.keys().chain(dump.bodies.keys()).collect::<BTreeSet<_>>() {
            let (mut table, mut from_old) = (Table::default(), FxHashMap::default());
            let body_in = |release: &Version| {
                if *release == version {
                    return Some(table.import(&dump.nodes, *dump.bodies.get(key)?, &mut FxHashMap::default()));
                }
                let entry = old_entries.get(key)?;
                let body = (*entry.bodies.get(old_versions.iter().position(|old| old == release)?)?)?;
                Some(table.import(&entry.nodes, body, &mut from_old))
            };
            let bodies: Vec<_> = versions.iter().map(body_in).collect();
            if bodies.iter().any(Option::is_some) {
                writer.add(key, Entry { nodes: table.into_nodes(), bodies }).ok_or(FileError::TooLarge)?;
            }
        }
        writer.finish(&dump.source, &versions).ok_or(FileError::TooLarge)
    }
}

/// The checksum, and the bytes that it covers.
fn unwrapped(bytes: &[u8]) -> Result<(u32, &[u8]), FileError> {
    let Some(rest) = bytes.strip_prefix(MAGIC) else {
        return Err(if MAGIC.starts_with(bytes) { FileError::Damaged } else { FileError::Foreign });
    };
    let (format, rest) = rest.split_first_chunk().ok_or(FileError::Damaged)?;
    match u32::from_le_bytes(*format) {
        FORMAT => {}
        0 => return Err(FileError::Damaged),
        newer => return Err(FileError::Newer(newer)),
    }
    let (checksum, content) = rest.split_first_chunk().ok_or(FileError::Damaged)?;
    Ok((u32::from_le_bytes(*checksum), content))
}

fn entry_at(chunk: &[u8], offset: usize) -> Option<Entry> {
    postcard::from_bytes::<Entry>(chunk.get(offset..)?).ok()?.validated()
}

/// Takes entries in the order of the index, and refuses whatever the reader would.
#[derive(Default)]
struct Writer<'a> {
    starts: Vec<[u8; 4]>,
    listings: Vec<u8>,
    chunks: Vec<u8>,
    /// The chunk that is being filled, and the entries in it.
    open_chunk: Vec<u8>,
    waiting: Vec<Waiting<'a>>,
}

/// An entry that cannot be listed before the size of its chunk is known.
struct Waiting<'a> {
    key: &'a (SchemaKind, Name),
    presence: Vec<u8>,
    offset: usize,
}

impl<'a> Writer<'a> {
    fn add(&mut self, key: &'a (SchemaKind, Name), entry: Entry) -> Option<()> {
        let presence = entry.bodies.iter().map(|body| body.is_some().into()).collect();
        let bytes = postcard::to_stdvec(&entry.validated()?).ok().filter(|bytes| bytes.len() <= MAX_INFLATED_SIZE)?;
        if !self.waiting.is_empty() && self.open_chunk.len() + bytes.len() > CHUNK_SIZE {
            self.close_chunk()?;
        }
        self.waiting.push(Waiting { key, presence, offset: self.open_chunk.len() });
        self.open_chunk.extend(bytes);
        Some(())
    }

    fn close_chunk(&mut self) -> Option<()> {
        let start = self.chunks.len();
        self.chunks.extend(compress_to_vec(&self.open_chunk, COMPRESSION_LEVEL));
        self.open_chunk.clear();
        for Waiting { key: (kind, name), presence, offset } in self.waiting.drain(..) {
            let listing = Listing { kind: *kind, name, presence: &presence, chunk: start..self.chunks.len(), offset };
            self.starts.push(u32::try_from(self.listings.len()).ok()?.to_le_bytes());
            self.listings.extend(postcard::to_stdvec(&listing).ok()?);
        }
        Some(())
    }

    fn finish(mut self, source: &ProviderSource, versions: &BTreeSet<Version>) -> Option<Vec<u8>> {
        self.close_chunk()?;
        let numbers = |&Version(a, b, c): &Version| Some([a.try_into().ok()?, b.try_into().ok()?, c.try_into().ok()?]);
        let header = Header {
            source: source.as_str().into(),
            versions: versions.iter().map(numbers).collect::<Option<_>>()?,
            types: self.starts.len().try_into().ok()?,
            listings_size: self.listings.len().try_into().ok()?,
        };
        let content = [postcard::to_stdvec(&header).ok()?, self.starts.concat(), self.listings, self.chunks].concat();
        Some([MAGIC, &FORMAT.to_le_bytes(), &crc32fast::hash(&content).to_le_bytes(), &content].concat())
    }
}
