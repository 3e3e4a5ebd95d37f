//! Groups modules that call one another or share a file, without parsing them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use super::config::NamedEnvironment;
use super::scope::Scope;
use super::survey::named_files;
use super::view::View;
use super::walk::Directory;
use crate::terraform::{FileRole, local_source};

/// Modules that no fix outside them can affect.
#[derive(Debug)]
pub struct Unit {
    /// Its first selected module, as shown to the user.
    pub name: PathBuf,
    /// The bytes of configuration, as a measure of the work.
    pub size: usize,
    pub(super) modules: Vec<Directory>,
}

impl Unit {
    /// Whether one of its modules is in `directory`, a path with links resolved.
    pub fn has_module(&self, directory: &Path) -> bool {
        self.modules.iter().any(|module| module.path == directory)
    }

    /// Whether one of its modules reads the file at this real path.
    pub fn has_file(&self, real_path: &Path) -> bool {
        self.modules.iter().any(|module| {
            module.files.iter().any(|entry| *entry.path == *real_path)
                || named_files(module, None).any(|file| file == real_path)
        })
    }
}

/// Matches more than `module` blocks do, which at worst makes a unit larger than it need be.
static LOCAL_SOURCE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?-u)source"?(?:\s|/\*.*?\*/)*[=:](?:[\s(]|/\*.*?\*/)*"\.\.?[/\\][^"\n]*"#).ok());

pub fn split(mut modules: Vec<Directory>, given: Option<&NamedEnvironment>, scope: &Scope) -> Vec<Unit> {
    let mut index: FxHashMap<PathBuf, usize> = modules.iter().map(|module| module.path.clone()).zip(0..).collect();
    let mut sizes = Vec::new();
    let mut joins = Vec::new();
    // A callee outside the given paths may call back into them, so those are scanned too.
    while sizes.len() < modules.len() {
        let scans: Vec<_> = modules[sizes.len()..].par_iter().map(|module| scan(module, &scope.view)).collect();
        for (size, callees) in scans {
            for callee in callees {
                if !index.contains_key(&callee) {
                    let Some(module) = Directory::for_context(&callee, &scope.view) else { continue };
                    index.insert(callee.clone(), modules.len());
                    modules.push(module);
                }
                joins.push((sizes.len(), index[&callee]));
            }
            sizes.push(size);
        }
    }
    joins.extend(sharers(&modules, given));

    let mut leaders: Vec<usize> = (0..modules.len()).collect();
    for (a, b) in joins {
        let (a, b) = (leader(&mut leaders, a), leader(&mut leaders, b));
        leaders[a.max(b)] = a.min(b);
    }
    let mut groups: BTreeMap<usize, (usize, Vec<Directory>)> = BTreeMap::new();
    for (position, module) in modules.into_iter().enumerate() {
        let (size, members) = groups.entry(leader(&mut leaders, position)).or_default();
        *size += sizes[position];
        members.push(module);
    }
    let unit = |(size, modules): (usize, Vec<Directory>)| {
        let name = scope.show(&modules.iter().find(|module| module.is_selected)?.path);
        Some(Unit { name, size, modules })
    };
    groups.into_values().filter_map(unit).collect()
}

/// The directory that a `source` leads to, if it is a local path that exists.
pub fn local_callee(caller: &Path, source: &str, view: &View) -> Option<PathBuf> {
    view.resolve(&caller.join(local_source(source)?)).ok()
}

/// The size of a module's configuration, and the directories that it seems to call.
fn scan(module: &Directory, view: &View) -> (usize, Vec<PathBuf>) {
    let (mut size, mut sources) = (0, Vec::new());
    // A test may run another module, and set its variables.
    for entry in module.files.iter().filter(|entry| entry.role != FileRole::Variables) {
        // Loading reports a file that cannot be read.
        let bytes = view.read(entry.real_path()).unwrap_or_default();
        size += bytes.len();
        let matches = LOCAL_SOURCE.iter().flat_map(|pattern| pattern.find_iter(&bytes));
        let quoted = matches.filter_map(|found| found.as_bytes().rsplit(|byte| *byte == b'"').next());
        sources.extend(quoted.map(|source| String::from_utf8_lossy(source).into_owned()));
    }
    sources.sort();
    sources.dedup();
    (size, sources.iter().filter_map(|source| local_callee(&module.path, source, view)).collect())
}

/// Pairs of modules that have a file in common.
fn sharers(modules: &[Directory], given: Option<&NamedEnvironment>) -> Vec<(usize, usize)> {
    let mut first_user: FxHashMap<&Path, usize> = FxHashMap::default();
    let mut pairs = Vec::new();
    for (position, module) in modules.iter().enumerate() {
        pairs.extend(named_files(module, given).map(|file| (position, *first_user.entry(file).or_insert(position))));
    }
    if !first_user.is_empty() {
        for (position, module) in modules.iter().enumerate() {
            pairs.extend(module.files.iter().filter_map(|entry| Some((position, *first_user.get(&*entry.path)?))));
        }
    }
    pairs
}

fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}
