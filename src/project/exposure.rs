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
    /// It has callers out of sight: only examples and tests use it, it lies at the top of its repository, or a Terragrunt
    /// unit that cannot be followed may run it.
    Published,
}

pub fn exposure(layout: &Layout, module: ModuleId, callers: &[ModuleId]) -> Exposure {
    let folder = &layout.folders[module.index()];
    let own = folder.real_path.as_path();
    if folder.hidden_unit.is_some() {
        return Exposure::Published;
    }
    if callers.is_empty() {
        let units = folder.units.iter().map(|unit| layout.units[*unit].facts.directory());
        let var_files =
            folder.var_files.iter().filter_map(|member| layout.files[member.file.index()].real_path.parent());
        let mut feeders = units.chain(var_files).peekable();
        let is_only_shown = feeders.peek().is_some() && feeders.all(|feeder| is_showcase_of(feeder, own));
        return if is_only_shown { Exposure::Published } else { Exposure::Root };
    }
    let is_only_shown = callers.iter().all(|caller| is_showcase_of(&layout.folders[caller.index()].real_path, own));
    if is_only_shown || layout.tree.is_repository(own) { Exposure::Published } else { Exposure::Closed }
}

/// Only the part of the caller's path that the two do not share counts: an example may have modules of its own.
pub fn is_showcase_of(caller: &Path, callee: &Path) -> bool {
    let shared = caller.iter().zip(callee).take_while(|(a, b)| a == b).count();
    caller.iter().skip(shared).any(|directory| SHOWCASES.iter().any(|name| directory.eq_ignore_ascii_case(name)))
}
