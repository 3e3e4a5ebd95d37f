//! Finds the roots of the var files that do not simply lie in theirs.
//!
//! The search starts at a file's directory and climbs. At each step it tries the module there, then one below it that
//! the file's path names, then all roots close by. It ends at the first real module, or at the top of the repository.

use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Scan;
use super::listing::Entry;
use super::scope::{Scope, is_repository};
use super::walk::Directory;
use super::words::Words;
use crate::source::{FileId, Source, decode};
use crate::syntax::{Block, Document, Name};
use crate::terraform::var_files::{self, Declaration, is_named_as_shared};

/// How many directories the search climbs.
const MAX_CLIMB: usize = 8;
/// How far a var file, and a root that its path does not name, may each lie below a directory that holds both.
const MAX_DISTANCE: usize = 3;

/// What became of the var files.
#[derive(Default)]
pub struct Placed {
    /// Those that no root was found for.
    pub unattached: Vec<PathBuf>,
    /// Files that are only named like var files, and what they are.
    pub others: Vec<(PathBuf, &'static str)>,
}

/// The first `sorted` modules are those of the walk, in the order of their paths. `taken` are the files that a link, a
/// Terragrunt unit or the user has given to a root already.
pub fn place(
    modules: &mut [Directory],
    sorted: usize,
    scans: &[Scan],
    orphans: &[Entry],
    taken: &FxHashSet<PathBuf>,
    scope: &Scope,
) -> Placed {
    let search = Search::new(&modules[..sorted], scans, scope);
    let owned = search
        .modules
        .iter()
        .zip(0..)
        .flat_map(|(module, owner)| module.files.iter().map(move |entry| (entry, Some(owner))));
    let all = owned.chain(orphans.iter().map(|entry| (entry, None)));
    let loose: Vec<_> = all.filter(|(entry, owner)| search.is_loose(entry, *owner)).collect();
    let mut files: Vec<VarFile> =
        loose.into_par_iter().map(|(entry, owner)| search.place(entry, owner, taken)).collect();
    search.settle(&mut files);

    let mut placed = Placed::default();
    let mut moved: FxHashMap<usize, FxHashSet<Box<Path>>> = FxHashMap::default();
    for VarFile { entry, owner, home, contested, .. } in files {
        let stays = match &home {
            Home::Roots(roots) => owner.is_some_and(|owner| roots.contains(&owner)),
            Home::Taken => owner.is_some_and(|owner| entry.path.parent() == Some(&modules[owner].path)),
            Home::Unattached => true,
            Home::NoVarFile(_) => false,
        };
        if let Some(owner) = owner.filter(|_| !stays) {
            moved.entry(owner).or_default().insert(entry.path.clone());
        }
        let is_excluded =
            owner.is_some_and(|owner| modules[owner].config.as_ref().is_some_and(|it| it.excludes(&entry.path)));
        if !is_excluded {
            contested.into_iter().for_each(|root| modules[root].strays.push(entry.clone()));
        }
        match home {
            Home::Roots(roots) => {
                roots
                    .into_iter()
                    .filter(|root| Some(*root) != owner)
                    .for_each(|root| modules[root].adopted.push(entry.clone()));
            }
            Home::Unattached if !is_excluded && scope.contains(&entry.path) => {
                placed.unattached.push(entry.path.into())
            }
            Home::NoVarFile(what) if scope.contains(&entry.path) => placed.others.push((entry.path.into(), what)),
            Home::Unattached | Home::NoVarFile(_) | Home::Taken => {}
        }
    }
    for (owner, paths) in moved {
        modules[owner].files.retain(|entry| !paths.contains(&entry.path));
    }
    placed
}

struct VarFile {
    entry: Entry,
    /// The closest module at or above it.
    owner: Option<usize>,
    names: Vec<Name>,
    home: Home,
    /// The roots that it is not given to, and that it may be meant for all the same.
    contested: Vec<usize>,
}

enum Home {
    Roots(Vec<usize>),
    Taken,
    Unattached,
    NoVarFile(&'static str),
}

#[derive(Default)]
struct Variables {
    all: FxHashSet<Name>,
    required: Vec<Name>,
}

struct Search<'a> {
    modules: &'a [Directory],
    scope: &'a Scope,
    /// By real path, which has one spelling: the positions of the modules at or below a directory.
    within: FxHashMap<&'a OsStr, Range<usize>>,
    /// By module: how many steps its path has.
    depths: Vec<usize>,
    /// By module: whether it only holds files for others to link to.
    is_fragment: Vec<bool>,
    /// By module: false for a fragment, and for a placeholder that would plan nothing.
    is_real: Vec<bool>,
    is_called: Vec<bool>,
    /// By module: the name of its directory.
    names: Vec<Words>,
    variables: Vec<OnceLock<Variables>>,
    /// By real path: whether a directory is the top of a repository. Every var file below one asks.
    tops: Mutex<FxHashMap<OsString, bool>>,
}

impl<'a> Search<'a> {
    fn new(modules: &'a [Directory], scans: &[Scan], scope: &'a Scope) -> Self {
        let targets: FxHashSet<&Path> =
            modules.iter().flat_map(|module| &module.files).filter_map(|entry| entry.target.as_deref()).collect();
        let is_fragment = |module: &Directory| {
            module.files.iter().filter(|entry| entry.is_configuration()).all(|entry| targets.contains(&*entry.path))
        };
        let is_fragment: Vec<bool> = modules.iter().map(is_fragment).collect();
        let is_real =
            is_fragment.iter().zip(scans).map(|(is_fragment, scan)| scan.has_declarations && !is_fragment).collect();
        let mut is_called = vec![false; scans.len()];
        scans.iter().flat_map(|scan| &scan.callees).for_each(|callee| is_called[*callee] = true);
        let variables = modules.iter().map(|_| OnceLock::new()).collect();
        let names = modules.iter().map(|module| Words::of_name(module.path.file_name().unwrap_or_default())).collect();
        let mut within = FxHashMap::default();
        for (position, module) in modules.iter().enumerate() {
            for above in module.path.ancestors() {
                within.entry(above.as_os_str()).or_insert(position..position).end = position + 1;
            }
        }
        let depths = modules.iter().map(|module| module.path.components().count()).collect();
        Self {
            modules,
            scope,
            within,
            depths,
            is_fragment,
            is_real,
            is_called,
            names,
            variables,
            tops: Mutex::default(),
        }
    }

    /// Whether it is a var file, and not one that the engine reads unasked.
    fn is_loose(&self, entry: &Entry, owner: Option<usize>) -> bool {
        let is_in_root =
            owner.is_some_and(|owner| self.is_real[owner] && entry.path.parent() == Some(&self.modules[owner].path));
        entry.role == crate::terraform::FileRole::Variables
            && !(is_in_root && var_files::is_automatic(&entry.path.file_name().unwrap_or_default().to_string_lossy()))
    }

    fn place(&self, entry: &Entry, owner: Option<usize>, taken: &FxHashSet<PathBuf>) -> VarFile {
        let file = |names, home, contested| VarFile { entry: entry.clone(), owner, names, home, contested };
        if taken.contains(&*entry.path) || taken.contains(entry.real_path()) {
            return file(Vec::new(), Home::Taken, Vec::new());
        }
        let (path, document) = (&*entry.path, self.parse(entry));
        let names: Vec<Name> = var_files::settings(&document).into_iter().map(|key| key.name.into()).collect();
        let roots = self.roots_for(path, &names);
        if var_files::is_text_template(&document) {
            let contested = if roots.is_empty() { self.nearby(path, &names, MAX_CLIMB) } else { roots };
            return file(names, Home::NoVarFile("it is a text template"), contested);
        }
        if var_files::looks_like_backend_settings(path, &names) {
            // Some teams give one file to both `init` and `plan`.
            let takers: Vec<usize> =
                roots.iter().copied().filter(|root| self.declared(*root, &names) == names.len()).collect();
            if takers.is_empty() || var_files::is_named_for_a_backend(path) {
                return file(names, Home::NoVarFile("it configures a backend"), takers);
            }
        }
        let home = match roots.is_empty() {
            true if var_files::is_named_as_an_example(path) => Home::NoVarFile("it is an example to copy"),
            true => Home::Unattached,
            false => Home::Roots(roots),
        };
        file(names, home, Vec::new())
    }

    /// The roots that the file lies in or below, or that its path names. A file that sets nothing suits any.
    fn roots_for(&self, path: &Path, names: &[Name]) -> Vec<usize> {
        for above in self.climb(path) {
            let below = self.below(above);
            let is_at_real_module =
                below.clone().take(1).any(|first| self.modules[first].path == above && self.is_real[first]);
            let rest = path.strip_prefix(above).unwrap_or(path);
            let way =
                Way { above, directories: Words::of_path(rest.parent().unwrap_or(rest)), all: Words::of_path(rest) };
            let mut ranked: Vec<(Rank, usize)> =
                below.filter_map(|module| Some((self.rank(module, &way, names)?, module))).collect();
            // `lb-internal.tfvars` names `lb` only as a part of `lb-internal`.
            let name_of = |module: usize| Path::new(self.modules[module].path.file_name().unwrap_or_default());
            let named: Vec<&Path> =
                ranked.iter().filter(|(rank, _)| rank.named_length > 0).map(|it| name_of(it.1)).collect();
            ranked.retain(|(rank, module)| {
                let name = name_of(*module);
                let is_part_of = |other: &&Path| *other != name && Words::of_path(other).has(&self.names[*module]);
                rank.named_length == 0 || !named.iter().any(is_part_of)
            });
            if let Some(best) = ranked.iter().map(|(rank, _)| *rank).max() {
                return ranked.into_iter().filter(|(rank, _)| *rank == best).map(|(_, module)| module).collect();
            }
            if is_at_real_module {
                break;
            }
        }
        Vec::new()
    }

    /// `None` unless the module declares half of the names, and lies in `above` or is named by the rest of the path.
    fn rank(&self, module: usize, way: &Way<'_>, names: &[Name]) -> Option<Rank> {
        let path = &self.modules[module].path;
        let is_own = path.as_os_str() == way.above.as_os_str();
        // A module that is only called has no var files, unless a whole directory is named after it, as for its tests.
        let places = if self.is_called[module] { &way.directories } else { &way.all };
        let is_named = || places.has(&self.names[module]) && self.is_in_repository_of(module, way.above);
        if self.is_fragment[module] || !(is_own || is_named()) {
            return None;
        }
        let steps = path.strip_prefix(way.above).ok()?;
        let declared = self.declared(module, names);
        let rank = Rank {
            declared,
            is_root: is_own || !self.is_called[module],
            named_length: steps.iter().filter(|step| way.all.has(&Words::of_name(step))).map(|step| step.len()).sum(),
        };
        (declared * 2 >= names.len() && (declared > 0 || self.is_real[module])).then_some(rank)
    }

    /// Gives the files that several roots share to those. That has to wait until each root's own files are known.
    fn settle(&self, files: &mut [VarFile]) {
        let mut by_directory: FxHashMap<PathBuf, Vec<usize>> = FxHashMap::default();
        for file in files.iter() {
            let Home::Roots(roots) = &file.home else { continue };
            for directory in file.entry.path.ancestors().skip(1).take(2) {
                by_directory.entry(directory.to_owned()).or_default().extend(roots);
            }
        }
        files.par_iter_mut().for_each(|file| self.share(file, &by_directory));
    }

    /// `neighbours` are the roots of the var files in and just below each directory.
    fn share(&self, file: &mut VarFile, neighbours: &FxHashMap<PathBuf, Vec<usize>>) {
        let (path, names) = (&*file.entry.path, &file.names);
        // That a root is named after a stage does not make that stage's file its alone.
        let is_stage_root = |root: &usize| {
            let directory = &self.modules[*root].path;
            !path.starts_with(directory) && var_files::is_named_for_a_stage(directory)
        };
        let mut roots = match &file.home {
            Home::Unattached if !names.is_empty() => Vec::new(),
            Home::Roots(roots) if roots.iter().all(is_stage_root) => {
                let others = self.nearby(path, names, MAX_DISTANCE).into_iter();
                file.contested = others.filter(|other| !roots.contains(other) && !is_stage_root(other)).collect();
                return;
            }
            _ => return,
        };
        if is_named_as_shared(path) {
            let neighbours = path.parent().and_then(|directory| neighbours.get(directory));
            roots.extend(neighbours.into_iter().flatten().filter(|root| self.declared(**root, names) > 0));
        }
        let mut nearby = self.nearby(path, names, MAX_DISTANCE);
        // A file in a real module's directory that does not suit it is out of date, and not its neighbour's.
        let is_free =
            !file.owner.is_some_and(|owner| self.is_real[owner] && path.parent() == Some(&self.modules[owner].path));
        if nearby.is_empty() {
            nearby = self.nearby(path, names, MAX_CLIMB);
            roots.extend(
                nearby
                    .iter()
                    .filter(|only| is_free && nearby.len() == 1 && self.declared(**only, names) == names.len()),
            );
        } else if is_free {
            roots.extend(self.sharing(&nearby, names));
        }
        roots.sort_unstable();
        roots.dedup();
        file.contested = nearby.into_iter().filter(|root| !roots.contains(root)).collect();
        if !roots.is_empty() {
            file.home = Home::Roots(roots);
        }
    }

    /// The closest roots that declare one of the names.
    fn nearby(&self, path: &Path, names: &[Name], reach: usize) -> Vec<usize> {
        for above in self.climb(path).take(reach) {
            let depth = above.components().count();
            let is_near = |module: &usize| {
                let distance = self.depths[*module] - depth;
                !self.is_fragment[*module] && !self.is_called[*module] && distance <= reach
            };
            // Other files wait for the same modules' variables, so one thread must not read them all.
            let roots =
                self.below(above).into_par_iter().filter(is_near).filter(|root| self.declared(*root, names) > 0);
            let roots: Vec<usize> = roots.filter(|root| self.is_in_repository_of(*root, above)).collect();
            if !roots.is_empty() {
                return roots;
            }
        }
        Vec::new()
    }

    /// Those of the roots that a file serves, if it is the only one or between them they declare half of its names.
    fn sharing(&self, nearby: &[usize], names: &[Name]) -> Vec<usize> {
        let is_served = |root: &usize| {
            let required = &self.variables(*root).required;
            let supplied = required.iter().filter(|name| names.contains(name)).count();
            self.declared(*root, names) * 2 >= names.len() || (supplied > 0 && supplied * 2 >= required.len())
        };
        let roots: Vec<usize> = nearby.iter().copied().filter(is_served).collect();
        let used = names.iter().filter(|name| roots.iter().any(|root| self.variables(*root).all.contains(*name)));
        if nearby.len() == 1 || used.count() * 2 >= names.len() { roots } else { Vec::new() }
    }

    /// The directories above a file, up to the top of its repository or of the given paths.
    fn climb<'p>(&self, file: &'p Path) -> impl Iterator<Item = &'p Path> {
        let mut is_past_the_top = false;
        file.ancestors()
            .skip(1)
            .take(MAX_CLIMB)
            .take_while(move |above| !std::mem::replace(&mut is_past_the_top, self.is_top(above)))
    }

    fn is_top(&self, directory: &Path) -> bool {
        let mut tops = self.tops.lock().unwrap_or_else(PoisonError::into_inner);
        *tops.entry(directory.into()).or_insert_with(|| is_repository(directory))
    }

    fn below(&self, directory: &Path) -> Range<usize> {
        self.within.get(directory.as_os_str()).cloned().unwrap_or_default()
    }

    fn is_in_repository_of(&self, module: usize, above: &Path) -> bool {
        !self.modules[module].path.ancestors().take_while(|directory| *directory != above).any(|it| self.is_top(it))
    }

    fn declared(&self, module: usize, names: &[Name]) -> usize {
        names.iter().filter(|name| self.variables(module).all.contains(*name)).count()
    }

    fn variables(&self, module: usize) -> &Variables {
        self.variables[module].get_or_init(|| {
            let mut variables = Variables::default();
            for entry in self.modules[module].files.iter().filter(|entry| entry.is_configuration()) {
                for Declaration { name, is_required } in self.declarations(entry) {
                    variables.required.extend(is_required.then(|| name.clone()));
                    variables.all.insert(name);
                }
            }
            variables
        })
    }

    fn declarations(&self, entry: &Entry) -> Vec<Declaration> {
        let source = Source::new(&*entry.path, self.text(entry));
        if !source.text.contains("variable") {
            return Vec::new();
        }
        if !source.is_json() {
            return var_files::declarations(&source.text);
        }
        let declaration = |block: &Block| Declaration {
            name: block.label(0).unwrap_or_default().into(),
            is_required: block.body.value("default").is_none(),
        };
        entry.role.parse(FileId::DETACHED, source).body.blocks_of("variable").map(declaration).collect()
    }

    fn parse(&self, entry: &Entry) -> Document {
        entry.role.parse(FileId::DETACHED, Source::new(&*entry.path, self.text(entry)))
    }

    fn text(&self, entry: &Entry) -> String {
        decode(self.scope.view.preview(entry, <[u8]>::to_vec))
    }
}

/// How well a module suits a var file. The earlier field counts for more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    declared: usize,
    is_root: bool,
    /// How much of its path the file's path repeats.
    named_length: usize,
}

/// The way down to a var file from a directory above it.
struct Way<'a> {
    above: &'a Path,
    directories: Words,
    /// With the file's own name.
    all: Words,
}
