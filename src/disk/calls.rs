//! Finds which modules call which by searching their text, without parsing it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use super::config::Config;
use super::view::View;
use super::walk::Directory;
use crate::project::without_dots;
use crate::terraform::{FileRole, local_source};

/// Matches more than `module` blocks do, which at worst makes a unit larger than it need be.
static SOURCE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?-u)source"?(?:\s|/\*.*?\*/)*[=:](?:[\s(]|/\*.*?\*/)*"[^"\n]*"#).ok());

static DECLARATION: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?m-u)^[^\w#/]*(?:resource|module|data|output)["\s]"#).ok());

/// What the search found in one module.
#[derive(Default)]
pub struct Scan {
    /// The bytes of configuration.
    pub size: usize,
    /// The positions of the modules that it seems to call.
    pub callees: Vec<usize>,
    /// The positions of the modules that its tests seem to run.
    pub tested: Vec<usize>,
    /// False for a directory with no more than a backend, variables or an empty `main.tf`.
    pub has_declarations: bool,
}

/// Gives each module that has none a scan. The callees outside the given paths are added, since they may call back into them.
pub fn scan_rest(modules: &mut Vec<Directory>, scans: &mut Vec<Scan>, view: &View) {
    let mut index: FxHashMap<PathBuf, usize> = modules.iter().map(|module| module.path.clone()).zip(0..).collect();

    while scans.len() < modules.len() {
        let is_module = |path: &Path| index.contains_key(path);
        let found: Vec<_> = modules[scans.len()..].par_iter().map(|module| scan(module, view, &is_module)).collect();
        for (mut scan, sources) in found {
            for (role, callee) in sources {
                if !index.contains_key(&callee) {
                    let Some(module) = Directory::for_context(&callee, view) else { continue };
                    index.insert(callee.clone(), modules.len());
                    modules.push(module);
                }
                if role == FileRole::Test { &mut scan.tested } else { &mut scan.callees }.push(index[&callee]);
            }
            scans.push(scan);
        }
    }
}

/// Whether a path is the real one of a module that is known already.
type IsModule<'a> = &'a (dyn Fn(&Path) -> bool + Sync);

/// The real directory that a `source` leads to from a real one, if it is a local path or has a checkout, and exists.
pub fn callee(
    caller: &Path,
    config: Option<&Config>,
    source: &str,
    view: &View,
    is_module: IsModule<'_>,
) -> Option<PathBuf> {
    let Some(local) = local_source(source) else { return view.resolve(&config?.checkout_of(source)?).ok() };
    // The engines drop each `..` before they follow any link.
    let path = without_dots(&caller.join(local));
    // To resolve links takes a system call for each step.
    if is_module(&path) { Some(path) } else { view.resolve(&path).ok() }
}

/// Also gives the directory behind each `source`, with the role of the file that has it.
fn scan(module: &Directory, view: &View, is_module: IsModule<'_>) -> (Scan, Vec<(FileRole, PathBuf)>) {
    let (mut scan, mut sources) = (Scan::default(), Vec::new());
    let config = module.config.as_deref().filter(|config| config.has_checkouts());
    for entry in module.files.iter().filter(|entry| entry.role != FileRole::Variables) {
        view.preview(entry, |bytes| {
            scan.size += bytes.len();
            if entry.is_configuration() && !scan.has_declarations {
                scan.has_declarations = DECLARATION.iter().any(|pattern| pattern.is_match(bytes));
            }
            let matches = SOURCE.iter().flat_map(|pattern| pattern.find_iter(bytes));
            for quoted in matches.filter_map(|found| found.as_bytes().rsplit(|byte| *byte == b'"').next()) {
                let source = (entry.role, String::from_utf8_lossy(quoted).into_owned());
                if (config.is_some() || quoted.starts_with(b".")) && !sources.contains(&source) {
                    sources.push(source);
                }
            }
        });
    }
    let resolved =
        |(role, source): (FileRole, String)| Some((role, callee(&module.path, config, &source, view, is_module)?));
    (scan, sources.into_iter().filter_map(resolved).collect())
}
