//! Parses many files at once. Repositories have many copies of some, such as `versions.tf`.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::source::{FileId, Source};
use crate::syntax::Document;
use crate::terraform::FileRole;

pub struct Unparsed {
    pub id: FileId,
    pub source: Source,
    pub role: FileRole,
}

/// In the order of their ids.
pub fn documents(files: Vec<Unparsed>) -> Vec<Arc<Document>> {
    let mut groups = FxHashMap::default();
    let mut positions = Vec::with_capacity(files.len());
    for file in &files {
        let next = groups.len();
        positions.push(*groups.entry((file.role, file.source.text.as_str())).or_insert(next));
    }
    let mut copies: Vec<(FileRole, Vec<(FileId, Source)>)> = Vec::with_capacity(groups.len());
    for (Unparsed { id, source, role }, position) in files.into_iter().zip(positions) {
        match copies.get_mut(position) {
            Some((_, earlier)) => earlier.push((id, source)),
            None => copies.push((role, vec![(id, source)])),
        }
    }
    let parsed = copies.into_par_iter().flat_map_iter(|(role, copies)| role.parse_copies(copies));
    let mut documents: Vec<Arc<Document>> = parsed.map(Arc::new).collect();
    documents.sort_by_key(|document| document.id);
    documents
}
