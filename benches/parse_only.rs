//! The floor for `scripts/benchmark`: reads and parses a folder's files with hcl-edit, and does nothing else.

use rayon::prelude::*;

#[path = "../src/allocator.rs"]
mod allocator;

fn main() {
    let folder =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_else(|| "examples".into());
    let paths = walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "tf" || ending == "tfvars")).collect();
    let parses = |path: &&std::path::PathBuf| {
        std::fs::read_to_string(path).is_ok_and(|text| hcl_edit::parser::parse_body(&text).is_ok())
    };
    println!("{} of {} files parse", files.par_iter().filter(parses).count(), files.len());
}
