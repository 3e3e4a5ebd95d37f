//! Walks a tree, and gives each var file and test to the closest module at or above it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::config::{self, Config};
use super::ignored::Ignored;
use super::listing::{Entry, Listing};
use super::scope::Scope;
use super::terragrunt::UnitFile;
use super::view::View;
use crate::project::{HiddenUnit, NamedEnvironment};
use crate::source::Error;
use crate::terraform::FileRole;

/// A module as the walk saw it. Nothing in it is parsed yet.
#[derive(Debug)]
pub struct Directory {
    /// With links resolved.
    pub path: PathBuf,
    /// Its configuration, then the var files and tests in and below it.
    pub files: Vec<Entry>,
    /// The var files that lie elsewhere, and were found to be this module's.
    pub adopted: Vec<Entry>,
    /// Files that set one of its variables, and may be meant for it, though it has not adopted them.
    pub strays: Vec<Entry>,
    pub hidden_unit: Option<HiddenUnit>,
    pub has_unreadable: bool,
    pub is_selected: bool,
    pub config: Option<Arc<Config>>,
    pub environments: Vec<NamedEnvironment<PathBuf>>,
    /// `--var-file` applies, provided that it sets one of this module's variables.
    pub may_take_var_files: bool,
}

impl Directory {
    /// A module that is read only because another calls it.
    pub fn for_context(path: &Path, view: &View) -> Option<Self> {
        let mut listing = view.list(path).ok().filter(Listing::is_module)?;
        listing.files.retain(Entry::is_configuration);
        Some(Self::new(path, listing.files, &listing.broken))
    }

    fn new(path: &Path, files: Vec<Entry>, broken: &[Entry]) -> Self {
        Self {
            path: path.to_owned(),
            files,
            adopted: Vec::new(),
            strays: Vec::new(),
            hidden_unit: None,
            has_unreadable: broken.iter().any(Entry::is_configuration),
            is_selected: false,
            config: None,
            environments: Vec::new(),
            may_take_var_files: false,
        }
    }

    /// Whether the user asked about this file of the module.
    pub fn selects(&self, path: &Path, scope: &Scope) -> bool {
        self.is_selected && scope.contains(path) && !self.config.as_ref().is_some_and(|config| config.excludes(path))
    }
}

#[derive(Default)]
pub struct Discovered {
    pub modules: Vec<Directory>,
    /// Var files and tests with no module above them.
    pub orphans: Vec<Entry>,
    /// The orphans of nested repositories, which say nothing about a module that those happen to lie under.
    pub foreign: Vec<Entry>,
    pub terragrunt: Vec<UnitFile>,
    pub configs: Vec<Arc<Config>>,
    /// What was passed over, and why.
    pub skipped: Vec<(PathBuf, &'static str)>,
    pub errors: Vec<Error>,
    /// The directories that hold the hidden files of a write.
    pub half_written: Vec<PathBuf>,
}

impl Discovered {
    pub fn merge(mut self, other: Self) -> Self {
        self.modules.extend(other.modules);
        self.orphans.extend(other.orphans);
        self.foreign.extend(other.foreign);
        self.terragrunt.extend(other.terragrunt);
        self.configs.extend(other.configs);
        self.skipped.extend(other.skipped);
        self.errors.extend(other.errors);
        self.half_written.extend(other.half_written);
        self
    }

    fn failed(error: Error) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }
}

/// How far a walk goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Tree,
    /// The module at the top, with its var files and tests.
    Module,
}

pub fn walk(top: &Path, extent: Extent, scope: &Scope) -> Discovered {
    let holder = top.ancestors().skip(1).find(|above| above.join(config::FILE_NAME).is_file());
    let config = match holder.map(|above| Config::read(above, scope)).transpose() {
        Ok(config) => config.map(Arc::new),
        Err(error) => return Discovered::failed(error),
    };
    let mut found = Walk { top, extent, scope }.visit(top, config.as_ref(), &Ignored::above(top));
    found.orphans.append(&mut found.foreign);
    found.configs.extend(config);
    found
}

struct Walk<'a> {
    top: &'a Path,
    extent: Extent,
    scope: &'a Scope,
}

impl Walk<'_> {
    fn visit(&self, path: &Path, inherited: Option<&Arc<Config>>, ignored: &Ignored) -> Discovered {
        // An excluded directory is still listed: a module there may call one that is being fixed.
        let is_excluded = inherited.is_some_and(|config| config.excludes(path));
        let is_wanted = !is_excluded && (self.extent == Extent::Tree || path == self.top);
        let listing = match self.scope.view.list(path) {
            Ok(listing) => listing,
            Err(error) if is_wanted => return Discovered::failed(Error::io(self.scope.show(path), "read", &error)),
            Err(_) => return Discovered::default(),
        };
        let is_module = listing.is_module();
        if self.extent == Extent::Module && is_module && path != self.top {
            return Discovered::default();
        }
        let read = if listing.has_config && !is_excluded { Config::read(path, self.scope).map(Some) } else { Ok(None) };
        let own = match read {
            Ok(own) => own.map(Arc::new),
            // Without its settings, nothing below here can be fixed as its owners want.
            Err(error) => return Discovered::failed(error),
        };
        let config = own.as_ref().or(inherited);
        let ignored = ignored.within(path, listing.is_repository, listing.has_gitignore);
        let (hidden, children): (Vec<_>, Vec<_>) =
            listing.directories.into_iter().partition(|child| ignored.matches(child));
        let mut found = children
            .par_iter()
            .map(|child| self.visit(child, config, &ignored))
            .reduce(Discovered::default, Discovered::merge);

        found.skipped.extend(hidden.into_iter().map(|child| (child, "git ignores it")));
        found.skipped.extend(listing.broken.iter().map(|entry| (entry.path.to_path_buf(), "it leads to no file")));
        if listing.has_unfinished_write {
            found.half_written.push(path.to_owned());
        }
        if is_excluded && is_module {
            found.skipped.push((path.to_owned(), "it is excluded"));
        }
        let mut files = listing.files;
        for entry in files.extract_if(.., |entry| entry.role == FileRole::Terragrunt) {
            if self.extent == Extent::Tree || path == self.top {
                found.terragrunt.push(UnitFile {
                    path: entry.path.into(),
                    config: config.cloned(),
                    is_selected: !is_excluded,
                });
            }
        }

        found.orphans.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        files.append(&mut found.orphans);
        if is_module {
            let module = Directory::new(path, files, &listing.broken);
            let is_selected = !is_excluded && !path.iter().any(|part| part == ".terraform");
            found.modules.push(Directory { is_selected, config: config.cloned(), ..module });
        } else if listing.is_repository {
            found.foreign.extend(files);
        } else {
            found.orphans = files;
        }
        found.configs.extend(own);
        found
    }
}
