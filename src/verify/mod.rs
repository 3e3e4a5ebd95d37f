//! Asks the user's own engine about changes before they are written. Nothing else in tfmod starts a program.

mod answer;
mod engine;
mod judge;
mod manifest;
mod pairing;
mod schemas;
mod scratch;
mod values;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::driver::result::{AppliedFix, Change, ChangeKind, FixOutcome, Safety, Severity};
use crate::project::{Environment, Module, ModuleId, Project};
use crate::source::Error;
use answer::Answer;
use engine::{Engine, Engines, PlanRequest};
use judge::Weight;
use pairing::Question;
pub use schemas::print_schemas;
use scratch::Scratch;
use values::Schemas;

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

#[derive(Default)]
pub struct Verdict {
    /// Why the changes must not be written.
    pub objections: Vec<Error>,
    /// How the plan changes, where a fix is meant to change it.
    pub notes: Vec<String>,
}

/// One verification, with the copy that it works in.
struct Trial<'a> {
    verifier: &'a Verifier,
    project: &'a Project,
    scratch: Scratch,
}

impl Verifier {
    /// Fails if there is no engine. No `paths` mean the working directory.
    pub fn new(depth: Depth, engine: Option<&Path>, paths: &[PathBuf]) -> Result<Self, Error> {
        let here = [PathBuf::from(".")];
        let given = if paths.is_empty() { &here } else { paths }.iter().map(PathBuf::as_path);
        let trees = given.filter_map(|path| path.canonicalize().ok()).filter(|path| path.is_dir()).collect();
        Ok(Self { depth, engines: Engines::find(engine)?, trees, upgraded_provider: None })
    }

    /// What the engine finds new in the roots that the changes reach.
    pub fn verdict(&self, project: &Project, fixed: &FixOutcome) -> Verdict {
        self.compare(project, fixed).unwrap_or_else(|error| Verdict { objections: vec![error], notes: Vec::new() })
    }

    fn compare(&self, project: &Project, fixed: &FixOutcome) -> Result<Verdict, Error> {
        let Some(first) = fixed.changes.first() else { return Ok(Verdict::default()) };
        let roots = reached_roots(project, &fixed.changes);
        if roots.is_empty() {
            return Err(Error::at(&first.path, "not written: no root module within the given paths to verify it in"));
        }
        if self.depth == Depth::Plan {
            can_be_planned(project, &roots)?;
        }
        let trial = Trial { verifier: self, project, scratch: self.scratch(project, fixed, &roots)? };
        let mut questions = Vec::new();
        for root in &roots {
            questions.extend(trial.questions(*root)?);
        }
        let before = questions.iter().map(|question| trial.ask_of_old_code(question)).collect::<Result<Vec<_>, _>>()?;
        trial.change(fixed, &roots)?;

        let schemas = if self.upgraded_provider.is_some() { Schemas::Differ } else { Schemas::Same };
        let keeps_plan = self.upgraded_provider.is_some() || fixed.applied.iter().all(claims_same_plan);
        let mut verdict = Verdict::default();
        for (question, old) in questions.iter().zip(&before) {
            for difference in judge::differences(self.depth, schemas, old, &trial.ask(question)?) {
                let context = if self.depth == Depth::Plan { question.context() } else { String::new() };
                let (root, text) = (question.environment.root, context + &difference.text);
                if keeps_plan || difference.weight == Weight::Grave {
                    verdict.objections.push(objection(project, root, &text));
                } else {
                    verdict.notes.push(format!("{}: {text}", project.folder(root).path.display()));
                }
            }
        }
        Ok(verdict)
    }

    fn scratch(&self, project: &Project, fixed: &FixOutcome, roots: &[ModuleId]) -> Result<Scratch, Error> {
        let folders = project.modules().iter().map(|module| &*project.folder(module.id).real_path);
        let changes = fixed.changes.iter();
        let changed = changes.filter_map(|change| change.real_path.ancestors().skip(1).find(|above| above.is_dir()));
        let trees = self.trees.iter().map(PathBuf::as_path).chain(folders).chain(changed);
        Scratch::new(trees, roots.iter().map(|root| &*project.folder(*root).real_path)).map_err(not_copied)
    }
}

impl<'a> Trial<'a> {
    /// `validate` reads no var file and no state, so it is asked once.
    fn questions(&self, root: ModuleId) -> Result<Vec<Question<'a>>, Error> {
        match self.verifier.depth {
            Depth::Validate => {
                let first = environments(self.project, root).take(1);
                Ok(first.map(|environment| Question { environment, workspace: None }).collect())
            }
            Depth::Plan => pairing::plans(self, root),
        }
    }

    fn ask_of_old_code(&self, question: &Question<'_>) -> Result<Answer, Error> {
        let answer = self.ask(question)?;
        match judge::unready(&answer) {
            Some(why) => Err(objection(self.project, question.environment.root, &why)),
            None => Ok(answer),
        }
    }

    fn ask(&self, question: &Question<'_>) -> Result<Answer, Error> {
        let engine = self.engine(question.environment.root);
        if self.verifier.depth == Depth::Validate {
            return engine.validate();
        }
        let var_files = question.environment.var_files.iter();
        engine.plan(&PlanRequest {
            var_files: var_files.map(|file| self.scratch.path_of(&self.project.file(*file).real_path)).collect(),
            assignments: &question.environment.assignments,
            workspace: question.workspace.as_deref(),
            // A new provider fills its new arguments as it reads each object. Until then they look changed.
            refreshes: self.verifier.upgraded_provider.is_some(),
            file: self.scratch.plan_file(),
        })
    }

    /// Makes the changes in the copy, and installs there what the new code needs.
    fn change(&self, fixed: &FixOutcome, roots: &[ModuleId]) -> Result<(), Error> {
        fixed.changes.iter().try_for_each(|change| self.scratch.make(change)).map_err(not_copied)?;
        let renamed = manifest::renamed_calls(self.project, &fixed.project);
        for root in roots {
            manifest::update(&self.scratch, &fixed.project, *root, &renamed).map_err(not_copied)?;
            let Some(provider) = self.verifier.upgraded_provider else { continue };
            self.scratch.unlock_provider(&self.project.folder(*root).real_path, provider).map_err(not_copied)?;
            if let Some(why) = self.engine(*root).install_providers()? {
                return Err(objection(self.project, *root, &format!("cannot install the new {provider}: {why}")));
            }
        }
        Ok(())
    }

    fn engine(&self, root: ModuleId) -> Engine<'a> {
        self.verifier.engines.in_root(self.scratch.path_of(&self.project.folder(root).real_path))
    }
}

/// A safe fix does, and so does any change to code that works as it is meant to.
fn claims_same_plan(applied: &AppliedFix) -> bool {
    applied.fix.safety == Safety::Safe || applied.finding.severity == Severity::Note
}

fn can_be_planned(project: &Project, roots: &[ModuleId]) -> Result<(), Error> {
    if let Some(root) = roots.iter().find(|root| plans_remotely(project.module(**root))) {
        let why = "the root has a remote backend, to which a plan would upload the code; use `--verify validate`";
        return Err(objection(project, *root, why));
    }
    if let Some(root) = roots.iter().find(|root| project.units_of(**root).next().is_some()) {
        let why = "Terragrunt runs this module, and tfmod does not run Terragrunt; use `--verify validate`";
        return Err(objection(project, *root, why));
    }
    Ok(())
}

fn plans_remotely(root: &Module) -> bool {
    let mut blocks = root.settings().flat_map(|settings| &settings.blocks);
    blocks.any(|block| block.kind.name == "cloud" || (block.kind.name == "backend" && block.label(0) == Some("remote")))
}

fn environments(project: &Project, root: ModuleId) -> impl Iterator<Item = &Environment> {
    project.environments().iter().filter(move |one| one.root == root && one.is_planned())
}

fn reached_roots(project: &Project, changes: &[Change]) -> Vec<ModuleId> {
    let is_changed = |path: &Path| changes.iter().any(|change| change.real_path == path);
    let changed = project.documents().iter().filter(|document| is_changed(&project.file(document.id).real_path));
    let mut pending: Vec<ModuleId> = changed.flat_map(|document| project.users(document.id)).copied().collect();
    let created = changes.iter().filter(|change| change.kind == ChangeKind::Created);
    pending
        .extend(created.filter_map(|change| change.real_path.ancestors().find_map(|above| project.module_in(above))));
    let mut reached = FxHashSet::default();
    while let Some(module) = pending.pop() {
        if reached.insert(module) {
            pending.extend(project.calling_modules(module));
        }
    }
    let modules = project.modules().iter().map(|module| module.id);
    modules.filter(|id| reached.contains(id) && environments(project, *id).next().is_some()).collect()
}

fn objection(project: &Project, root: ModuleId, why: &str) -> Error {
    Error::at(&project.folder(root).path, format!("changes not written: {why}"))
}

fn not_copied(error: std::io::Error) -> Error {
    Error::io("--verify", "make a scratch copy", &error)
}
