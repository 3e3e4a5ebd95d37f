//! Asks the user's own engine about changes before they are written. Nothing else in tfmod starts a program.

mod engine;
mod judge;
mod manifest;
mod schemas;
mod scratch;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::driver::result::{Change, ChangeKind, FixOutcome};
use crate::project::{Inputs, Module, ModuleId, Project};
use crate::source::Error;
use crate::terraform::Symbol;
use engine::{Answer, Engines};
pub use schemas::print_schemas;
use scratch::Scratch;

/// What the engine is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Validate,
    Plan,
}

#[derive(Clone, Debug)]
pub struct Verifier {
    depth: Depth,
    engines: Engines,
    /// The directories that the user gave, with links resolved.
    trees: Vec<PathBuf>,
    /// The provider that the new code needs another version of, which is installed in the scratch copy.
    pub upgraded_provider: Option<&'static str>,
}

/// One run of the engine.
struct Question<'a> {
    root: ModuleId,
    environment: &'a str,
    var_files: Vec<&'a Path>,
}

impl Verifier {
    /// Fails if there is no engine. No `paths` mean the working directory.
    pub fn new(depth: Depth, engine: Option<&Path>, paths: &[PathBuf]) -> Result<Self, Error> {
        let here = [PathBuf::from(".")];
        let given = if paths.is_empty() { &here } else { paths }.iter().map(PathBuf::as_path);
        let trees = given.filter_map(|path| path.canonicalize().ok()).filter(|path| path.is_dir()).collect();
        Ok(Self { depth, engines: Engines::find(engine)?, trees, upgraded_provider: None })
    }

    /// Why the changes must not be written. Empty if the engine finds nothing new in any root that they reach.
    pub fn objections(&self, project: &Project, fixed: &FixOutcome) -> Vec<Error> {
        let Some(first) = fixed.changes.first() else { return Vec::new() };
        let questions = self.questions(project, &fixed.changes);
        if questions.is_empty() {
            return vec![Error::at(&first.path, "not written: no root module within the given paths to verify it in")];
        }
        self.compare(project, fixed, &questions).unwrap_or_else(|error| vec![error])
    }

    fn compare(&self, project: &Project, fixed: &FixOutcome, questions: &[Question<'_>]) -> Result<Vec<Error>, Error> {
        let changes = &fixed.changes;
        let failed = |error| Error::io("--verify", "make a scratch copy", &error);
        let roots: FxHashSet<&Path> = questions.iter().map(|one| &*project.folder(one.root).real_path).collect();
        let folders = project.modules().iter().map(|module| &*project.folder(module.id).real_path);
        let changed =
            changes.iter().filter_map(|change| change.real_path.ancestors().skip(1).find(|above| above.is_dir()));
        let trees = self.trees.iter().map(PathBuf::as_path).chain(folders).chain(changed);
        let scratch = Scratch::new(trees, roots.iter().copied()).map_err(failed)?;

        let ask_all = || questions.iter().map(|one| self.ask(project, &scratch, one)).collect::<Result<Vec<_>, _>>();
        let before = ask_all()?;
        if let Some((question, why)) =
            questions.iter().zip(&before).find_map(|(one, old)| Some((one, judge::unready(old)?)))
        {
            return Ok(vec![objection(project, question, &why)]);
        }
        changes.iter().try_for_each(|change| scratch.make(change)).map_err(failed)?;
        let renamed = renamed_calls(project, &fixed.project);
        roots.iter().try_for_each(|root| scratch.alias_modules(root, &renamed)).map_err(failed)?;
        questions
            .iter()
            .try_for_each(|one| manifest::install_calls(&scratch, &fixed.project, one.root))
            .map_err(failed)?;
        if let Some(provider) = self.upgraded_provider {
            for root in &roots {
                scratch.unlock_provider(root, provider).map_err(failed)?;
                if let Some(why) = self.engines.install_providers(&scratch.path_of(root))? {
                    return Err(Error::at(
                        root,
                        format!("changes not written: cannot install the new {provider}: {why}"),
                    ));
                }
            }
        }
        let after = ask_all()?;

        let answers = questions.iter().zip(before.iter().zip(&after));
        let objections = answers.flat_map(|(question, (old, new))| {
            judge::objections(self.depth, old, new).into_iter().map(|why| objection(project, question, &why))
        });
        Ok(objections.collect())
    }

    fn ask(&self, project: &Project, scratch: &Scratch, question: &Question<'_>) -> Result<Answer, Error> {
        let root = &project.folder(question.root).real_path;
        let var_files: Vec<PathBuf> = question.var_files.iter().map(|file| scratch.path_of(file)).collect();
        self.engines.ask(self.depth, &scratch.path_of(root), &var_files)
    }

    /// Each environment of each root that the changes reach; for `validate`, which reads no var file, one of each root.
    fn questions<'a>(&self, project: &'a Project, changes: &[Change]) -> Vec<Question<'a>> {
        let is_changed = |path: &Path| changes.iter().any(|change| change.real_path == path);
        let changed = project.documents().iter().filter(|document| is_changed(&project.file(document.id).real_path));
        let mut pending: Vec<ModuleId> = changed.flat_map(|document| project.users(document.id)).copied().collect();
        let created = changes.iter().filter(|change| change.kind == ChangeKind::Created);
        pending.extend(
            created.filter_map(|change| change.real_path.ancestors().find_map(|above| project.module_in(above))),
        );
        let mut reached = FxHashSet::default();
        while let Some(module) = pending.pop() {
            if reached.insert(module) {
                pending.extend(project.calling_modules(module));
            }
        }
        let environments = project
            .environments()
            .iter()
            .filter(|one| reached.contains(&one.root) && one.inputs != Inputs::Hypothetical);
        let mut questions: Vec<Question<'a>> = environments
            .map(|one| Question {
                root: one.root,
                environment: if self.depth == Depth::Plan { &one.name } else { "" },
                var_files: one.var_files.iter().map(|file| &*project.file(*file).real_path).collect(),
            })
            .collect();
        if self.depth == Depth::Validate {
            questions.dedup_by_key(|question| question.root);
        }
        questions
    }
}

fn objection(project: &Project, question: &Question<'_>, why: &str) -> Error {
    let with = if question.environment.is_empty() { String::new() } else { format!("with {}, ", question.environment) };
    Error::at(&project.folder(question.root).path, format!("changes not written: {with}{why}"))
}

/// The old and the new name of each `module` block that the changes rename.
fn renamed_calls(old: &Project, new: &Project) -> Vec<(String, String)> {
    let mut renamed = Vec::new();
    for (before, after) in old.modules().iter().zip(new.modules()) {
        let only_in = |one: &Module, other: &Module| -> Vec<String> {
            let calls = one.declarations.keys().filter(|symbol| matches!(symbol, Symbol::Call(_)));
            calls.filter(|call| !other.declarations.contains_key(*call)).map(|call| call.name().to_string()).collect()
        };
        renamed.extend(only_in(before, after).into_iter().zip(only_in(after, before)));
    }
    renamed
}
