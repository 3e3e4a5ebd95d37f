//! Rules that act on resources, data sources, providers and module calls.

use super::definition::{Claim, Header};
use super::reader::{Read, Reader};
use crate::rules::Check;
use crate::source::Span;
use crate::syntax::Block;

/// Reads a rule's `resource`, `data`, `provider` and `module` blocks, of which there is at least one.
pub fn check(reader: &Reader, targets: &[&Block], _header: Header, _claim: Claim) -> Read<Check> {
    let place = targets.first().map_or(Span::NOWHERE, |target| target.header());
    Err(reader.error(place, "this version has no block rules"))
}
