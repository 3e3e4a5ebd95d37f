//! Whether all of a module's callers are in sight.

use std::path::Path;

use super::{Layout, ModuleId};

/// Directories whose modules show or test another, and stand for none of its real callers.
const SHOWCASES: [&str; 9] =
    ["example", "examples", "_example", "_examples", "sample", "samples", "test", "tests", "fixtures"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    /// Nothing in the tree calls it.
    Root,
    /// The modules that call it are all that do.
    Closed,
    /// Only examples and tests call it, or it lies at the top of its repository, so it has callers out of sight.
    Published,
}

pub fn exposure(layout: &Layout, module: ModuleId, callers: &[ModuleId]) -> Exposure {
    if callers.is_empty() {
        return Exposure::Root;
    }
    let path_of = |id: ModuleId| layout.folders[id.index()].real_path.as_path();
    let is_only_shown = callers.iter().all(|caller| is_showcase_of(path_of(*caller), path_of(module)));
    if is_only_shown || layout.tree.real_path(&path_of(module).join(".git")).is_some() {
        Exposure::Published
    } else {
        Exposure::Closed
    }
}

/// Only the part of the caller's path that the two do not share counts: an example may have modules of its own.
pub fn is_showcase_of(caller: &Path, callee: &Path) -> bool {
    let shared = caller.iter().zip(callee).take_while(|(a, b)| a == b).count();
    caller.iter().skip(shared).any(|directory| SHOWCASES.iter().any(|name| directory.eq_ignore_ascii_case(name)))
}
