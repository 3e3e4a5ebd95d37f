//! The map arguments in which a service refuses null values, from `rules/null-free-maps.hcl`.

use std::sync::LazyLock;

use super::files::FileRole;
use crate::source::{FileId, Source};
use crate::syntax::{Block, Document};

struct NullFreeMap {
    resource: String,
    /// The nested blocks, then the argument.
    path: Vec<String>,
}

static ARGUMENTS: LazyLock<Vec<NullFreeMap>> = LazyLock::new(|| {
    let source = Source::new("null-free-maps.hcl", include_str!("../../rules/null-free-maps.hcl").to_owned());
    let table = Document::parse(FileId::DETACHED, source, &FileRole::Configuration);
    let argument = |block: &Block| {
        Some(NullFreeMap {
            resource: block.label(0)?.to_owned(),
            path: block.label(1)?.split('.').map(str::to_owned).collect(),
        })
    };
    table.body.blocks_of("argument").filter_map(argument).collect()
});

/// The paths of such arguments in one type of resource: the nested blocks, then the argument.
pub fn null_free_maps(resource: &str) -> Vec<&'static [String]> {
    ARGUMENTS.iter().filter(|map| map.resource == resource).map(|map| map.path.as_slice()).collect()
}
