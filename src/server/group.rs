//! Modules that call one another or share files, kept evaluated while one of their files is open.
//!
//! A buffer that does not parse is stood in for by its last text that did, so the other files keep their findings.
//! That text is old, and may lack what another file has begun to use. So a finding that was not there before the
//! buffer broke is shown only if it also holds with nothing known of that buffer.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Failure;
use super::buffers::Buffers;
use crate::api::Selection;
use crate::disk::{Baseline, Loaded, View};
use crate::driver::result::Severity;
use crate::driver::{self, Analysis, Fingerprint, Settings, Spotted, built_in};
use crate::eval::Evaluation;
use crate::project::{Access, Module, ModuleId, Project};
use crate::rule::{self, RuleSet};
use crate::source::{Error, FileId};
use crate::terraform::local_source;

pub struct Group {
    /// Files that could not be read.
    pub errors: Vec<Error>,
    /// By module: the selected rules.
    rules: Vec<RuleSet>,
    known_rules: RuleSet,
    files: FxHashMap<PathBuf, FileId>,
    project: Project,
    open: BTreeSet<FileId>,
    /// The real texts of the files that have a stand-in.
    broken: Vec<(FileId, String)>,
    stage: Stage,
    /// These two are of an earlier state until `stage` has passed them.
    evaluation: Option<Arc<Evaluation>>,
    analysis: Option<Analysis>,
    /// By finding of the analysis.
    is_shown: Vec<bool>,
    exact: OnceLock<Analysis>,
    /// By module: the refactors that it has room for.
    refactors: Vec<OnceLock<Analysis>>,
}

/// What is to be done next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Evaluate,
    Search,
    Sift,
    Done,
}

/// Whether the modules call the same modules as before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Same,
    Changed,
}

/// The findings that were shown when a buffer broke, each by its directory and fingerprint.
pub type Trusted = FxHashSet<(PathBuf, Fingerprint)>;

impl Group {
    pub fn new(Loaded { project, configs, errors }: Loaded, selection: &Selection) -> Result<Self, Error> {
        let ids = project.documents().iter().map(|document| document.id);
        Ok(Self {
            errors,
            rules: configs.iter().map(|config| selection.under(config.as_deref())).collect::<Result<_, _>>()?,
            known_rules: selection.known.clone(),
            files: ids.map(|file| (project.file(file).real_path.clone(), file)).collect(),
            project,
            open: BTreeSet::new(),
            broken: Vec::new(),
            stage: Stage::Evaluate,
            evaluation: None,
            analysis: None,
            is_shown: Vec::new(),
            exact: OnceLock::new(),
            refactors: Vec::new(),
        })
    }

    /// With stand-ins.
    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn file(&self, real_path: &Path) -> Option<FileId> {
        self.files.get(real_path).copied()
    }

    /// Whether it has this file, and for more than context.
    pub fn owns(&self, real_path: &Path) -> bool {
        self.file(real_path).is_some_and(|file| self.project.file(file).access != Access::Context)
    }

    /// Takes in what has become of the buffers.
    pub fn follow(&mut self, buffers: &Buffers, view: &View, trusted: &mut Trusted) -> Shape {
        let (mut open, mut broken, mut texts) = (BTreeSet::new(), Vec::new(), Vec::new());
        for buffer in buffers.iter() {
            let Some(file) = self.file(&buffer.real_path) else { continue };
            open.insert(file);
            if buffer.is_broken() {
                broken.push((file, buffer.text.clone()));
            }
            let parsed = view.text(&buffer.real_path).filter(|text| *text != self.project.document(file).source.text);
            texts.extend(parsed.map(|text| (file, text)));
        }
        broken.sort();
        let is_new = self.open.is_empty();
        if broken != self.broken {
            trusted.extend(self.shown().map(key));
            self.broken = broken;
            self.go_back_to(Stage::Sift);
        }
        if open != self.open {
            self.open = open;
            self.go_back_to(Stage::Search);
        }
        if texts.is_empty() {
            return Shape::Same;
        }
        let edited: Vec<ModuleId> =
            texts.iter().flat_map(|(file, _)| self.project.modules_configured_by(*file)).collect();
        let project = self.project.retyped(texts);
        if !is_new && edited.iter().any(|module| calls(project.module(*module)) != calls(self.project.module(*module)))
        {
            return Shape::Changed;
        }
        self.project = project;
        self.go_back_to(Stage::Evaluate);
        Shape::Same
    }

    /// Takes the stages that are left, for as long as `go_on` agrees.
    pub fn analyse(
        &mut self,
        baseline: &Baseline,
        trusted: &Trusted,
        go_on: &dyn Fn() -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if self.stage == Stage::Evaluate {
            go_on()?;
            self.evaluation = Some(Arc::new(self.evaluated(self.project.clone())));
            self.stage = Stage::Search;
        }
        if let (Stage::Search, Some(evaluation)) = (self.stage, &self.evaluation) {
            go_on()?;
            self.analysis = Some(Analysis::new(evaluation.clone(), &self.settings()));
            self.stage = Stage::Sift;
        }
        if self.stage == Stage::Sift {
            self.is_shown = self.sifted(baseline, trusted);
            self.stage = Stage::Done;
        }
        Ok(())
    }

    /// With stand-ins.
    pub fn evaluation(&self) -> Option<&Evaluation> {
        self.evaluation.as_deref()
    }

    pub fn shown(&self) -> impl Iterator<Item = Spotted<'_>> {
        let all = self.analysis.iter().flat_map(Analysis::findings).zip(&self.is_shown);
        all.filter(|(_, is_shown)| **is_shown).map(|(spotted, _)| spotted)
    }

    /// Of the texts as they are, with no stand-in. Edits are worked out from this.
    pub fn exact(&self) -> &Analysis {
        match &self.analysis {
            Some(analysis) if self.broken.is_empty() => analysis,
            _ => self.exact.get_or_init(|| {
                Analysis::new(Arc::new(self.evaluated(self.project.retyped(self.broken.clone()))), &self.settings())
            }),
        }
    }

    /// What the refactoring rules that are not selected would do to a module.
    pub fn refactors(&self, module: ModuleId) -> Option<&Analysis> {
        Some(self.refactors.get(module.index())?.get_or_init(|| {
            let settings = self.settings_by(|other, selected| {
                let all = built_in().iter().filter(|rule| other == module && rule.group == rule::Group::Refactor);
                all.filter(|rule| selected.get(&rule.name).is_none()).cloned().collect()
            });
            Analysis::new(self.exact().evaluation.clone(), &settings)
        }))
    }

    /// The selected rules, in the modules of one file alone.
    pub fn settings_for(&self, file: FileId) -> Settings {
        let users = self.project.users(file);
        self.settings_by(|module, selected| if users.contains(&module) { selected.clone() } else { RuleSet::EMPTY })
    }

    pub fn selects(&self, file: FileId, rule: &str) -> bool {
        self.project.users(file).iter().any(|module| self.rules[module.index()].get(rule).is_some())
    }

    /// Notes are shown only in open files, so the other modules are not searched for them.
    fn settings(&self) -> Settings {
        let open: FxHashSet<ModuleId> = self.open.iter().flat_map(|file| self.project.users(*file)).copied().collect();
        self.settings_by(|module, selected| {
            let is_open = open.contains(&module);
            selected.iter().filter(|rule| is_open || Severity::from(rule.group) > Severity::Note).cloned().collect()
        })
    }

    fn settings_by(&self, rules: impl Fn(ModuleId, &RuleSet) -> RuleSet) -> Settings {
        let rules = self.rules.iter().zip((0..).map(ModuleId)).map(|(selected, module)| rules(module, selected));
        Settings { rules: rules.collect(), known_rules: self.known_rules.clone(), with_edits: false }
    }

    fn evaluated(&self, project: Project) -> Evaluation {
        match &self.evaluation {
            Some(earlier) => earlier.update(project),
            None => driver::evaluate(project),
        }
    }

    fn sifted(&self, baseline: &Baseline, trusted: &Trusted) -> Vec<bool> {
        let confirmed = OnceLock::new();
        let is_sure = |spotted: Spotted<'_>| {
            if self.broken.is_empty() {
                return true;
            }
            let confirmed = || confirmed.get_or_init(|| self.exact().findings().map(key).collect::<Trusted>());
            let key = key(spotted);
            trusted.contains(&key) || confirmed().contains(&key)
        };
        let is_shown = |spotted: Spotted<'_>| {
            let file = spotted.finding.span.file;
            (self.open.contains(&file) || Severity::from(spotted.rule.group) > Severity::Note)
                && !self.broken.iter().any(|(broken, _)| *broken == file)
                && (baseline.is_empty() || !baseline.holds(spotted.identity()))
                && is_sure(spotted)
        };
        self.analysis.iter().flat_map(Analysis::findings).map(is_shown).collect()
    }

    fn go_back_to(&mut self, stage: Stage) {
        self.stage = self.stage.min(stage);
        self.exact = OnceLock::new();
        self.refactors = self.rules.iter().map(|_| OnceLock::new()).collect();
    }
}

fn key(spotted: Spotted<'_>) -> (PathBuf, Fingerprint) {
    (spotted.identity().directory().to_owned(), spotted.identity().fingerprint)
}

/// All that decides which modules a module's calls lead to. An installed one is found by its call's name and version.
fn calls(module: &Module) -> BTreeSet<[Option<&str>; 3]> {
    let all = module.calls().map(|call| match call.source().and_then(local_source) {
        Some(_) => [call.source(), None, None],
        None => [call.source(), call.label(0), call.body.value("version").and_then(|version| version.as_str())],
    });
    all.filter(|[source, ..]| source.is_some()).collect()
}
