//! A whole project, evaluated: every module in the open context, and every environment.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::budget::Work;
use super::context::{Context, Contexts};
use super::declared::Declared;
use super::evaluator::{Evaluator, Interface, Memo, Memoised, Outcomes, heights, is_followed};
use super::fault::Fault;
use super::given::Given;
use super::marks::{Marked, Marks, Sample};
use super::offers::{OfferedFault, offered_faults};
use super::outcome::{Concrete, Outcome, Request};
use super::precedent::Precedents;
use super::question::Answer;
use super::recall::Decoded;
use super::symbolic::Proofs;
use super::version::Versions;
use crate::project::{Environment, Inputs, Module, ModuleId, Origin, Project};
use crate::source::{FileId, Span};
use crate::syntax::Expr;
use crate::terraform::Symbol;
use crate::value::{Name, Value};

pub struct Evaluation {
    pub project: Project,
    /// By module.
    pub open: Vec<Arc<Outcome>>,
    /// By environment.
    pub runs: Vec<Run>,
    /// By module. Most trials are dropped before anything asks for them.
    contexts: OnceLock<Vec<Contexts>>,
    /// Only those on the way to a fault.
    faulty: Vec<Contexts>,
    groundwork: Groundwork,
    /// The outcomes of all contexts.
    memo: OnceLock<Memo>,
    /// Those of the open ones.
    open_memo: OnceLock<Memo>,
    /// By module, each worked out on first use.
    offered: Vec<Arc<OnceLock<Vec<OfferedFault>>>>,
    pub(super) proofs: Proofs,
}

/// What is handed on from one state of a project to the next.
struct Groundwork {
    interfaces: Vec<Interface>,
    heights: Arc<[Option<u32>]>,
    versions: Versions,
    precedents: Precedents,
    decoded: Arc<Decoded>,
    /// For each environment.
    allowance: Work,
}

impl Groundwork {
    fn evaluator<'a>(&'a self, project: &'a Project, memo: &'a Outcomes) -> Evaluator<'a> {
        let Self { interfaces, heights, versions, precedents, decoded, .. } = self;
        let (allowance, earlier, focus) = (self.allowance, None, None);
        Evaluator { project, interfaces, heights, versions, earlier, memo, precedents, decoded, allowance, focus }
    }
}

/// One environment's plan.
#[derive(Clone)]
pub struct Run {
    pub root: Arc<Outcome>,
    /// Faults in the inputs' own expressions.
    pub faults: Vec<Fault>,
}

impl Run {
    /// What the environment gives a variable of the root, before conversion.
    pub fn given(&self, variable: &str) -> Option<&Value> {
        Some(&self.root.request.concrete.as_ref()?.argument(variable.into())?.given.value)
    }

    /// Whether a variable that it does not set may be set all the same.
    pub fn is_partial(&self) -> bool {
        self.root.request.concrete.as_ref().is_some_and(|concrete| concrete.default_marks.has(Marks::ASSUMED))
    }

    pub fn errors(&self) -> usize {
        self.faults.iter().filter(|fault| fault.problem.is_error()).count()
    }
}

impl Evaluation {
    /// Environments get equal shares of the budget. If that is too little for some, they get what the others have left.
    pub fn new(project: Project) -> Self {
        let equal = Work::share(project.environments().len(), Work::default());
        let evaluation = Self::within(project.clone(), equal);
        let works = evaluation.runs.iter().map(|run| run.root.work);
        let (cut_short, whole): (Vec<Work>, Vec<Work>) = works.partition(|work| work.exceeds(equal));
        let larger = Work::share(cut_short.len(), whole.into_iter().fold(Work::default(), |all, one| all + one));
        if cut_short.is_empty() || !larger.exceeds(equal) {
            return evaluation;
        }
        drop(evaluation);
        Self::within(project, larger)
    }

    fn within(project: Project, allowance: Work) -> Self {
        let interfaces = project.modules().iter().map(|module| blank_interface(module.declarations.len())).collect();
        let groundwork = Groundwork {
            interfaces,
            heights: heights(&project).into(),
            versions: Versions::first(&project),
            precedents: Precedents::default(),
            decoded: Arc::default(),
            allowance,
        };
        Self::evaluate(project, groundwork, None)
    }

    /// Evaluates a later state of the same project, redoing only what its changes reach.
    pub fn update(&self, project: Project) -> Self {
        let old = &self.groundwork;
        let heights = if project.has_shape_of(&self.project) { old.heights.clone() } else { heights(&project).into() };
        let is_cut_off = |callee| is_followed(&old.heights, callee) != is_followed(&heights, callee);
        let versions = old.versions.after(&self.project, &project, is_cut_off);
        let interface = |module: &Arc<Module>| match old.interfaces.get(module.id.index()) {
            Some(interface) if versions.own(module.id) == old.versions.own(module.id) => interface.clone(),
            _ => blank_interface(module.declarations.len()),
        };
        let interfaces = project.modules().iter().map(interface).collect();
        let precedents = old.precedents.valid_in(&[&versions]);
        let (decoded, allowance) = (old.decoded.clone(), old.allowance);
        let groundwork = Groundwork { interfaces, heights, versions, precedents, decoded, allowance };
        Self::evaluate(project, groundwork, Some(self))
    }

    /// The run of the environment with the same root and name as one of another state of this project.
    pub fn counterpart(&self, other: &Self, environment: usize) -> Option<&Run> {
        self.runs.get(self.project.counterpart(&other.project, environment)?)
    }

    fn evaluate(project: Project, groundwork: Groundwork, earlier: Option<&Self>) -> Self {
        let outcomes = Outcomes::default();
        let evaluator = Evaluator {
            earlier: earlier.map(|earlier| (earlier.memo(), &earlier.groundwork.versions)),
            ..groundwork.evaluator(&project, &outcomes)
        };
        let open: Vec<_> =
            project.modules().par_iter().map(|module| evaluator.outcome(Request::new(module.id, None))).collect();
        let unaffected = |index: usize, environment: &Environment| {
            let evaluation = earlier?;
            let holds = |outcome: &Outcome| groundwork.versions.uphold(&evaluation.groundwork.versions, outcome);
            let index = evaluation.project.counterpart(&project, index)?;
            let is_same = |file: &FileId| std::ptr::eq(evaluation.project.document(*file), project.document(*file));
            let has_new_outputs = |(_, module): &(Name, ModuleId)| !holds(&evaluation.open[module.index()]);
            let has_same_inputs = evaluation.project.environments()[index] == *environment
                && project.files_of(environment).iter().all(is_same)
                && !matches!(environment.origin, Origin::Unit(unit) if project.units()[unit].dependencies.iter().any(has_new_outputs));
            Some(&evaluation.runs[index]).filter(|run| has_same_inputs && holds(&run.root))
        };
        let environments = project.environments().par_iter().enumerate();
        let runs: Vec<Run> = environments
            .map(|(index, environment)| {
                unaffected(index, environment).cloned().unwrap_or_else(|| run(&evaluator, environment))
            })
            .collect();

        let faulty = Contexts::gather(&open, runs.iter().map(|run| &run.root), |outcome| outcome.holds_a_fault);
        let offered_by = |(index, outcome): (usize, &Arc<Outcome>)| match earlier {
            Some(earlier) if earlier.open.get(index).is_some_and(|old| Arc::ptr_eq(old, outcome)) => {
                earlier.offered[index].clone()
            }
            _ => Arc::default(),
        };
        let offered = open.iter().enumerate().map(offered_by).collect();
        let (contexts, memo, open_memo, proofs) = Default::default();
        Self { project, open, runs, contexts, faulty, groundwork, memo, open_memo, offered, proofs }
    }

    fn all_contexts(&self) -> &[Contexts] {
        self.contexts.get_or_init(|| Contexts::gather(&self.open, self.runs.iter().map(|run| &run.root), |_| true))
    }

    fn memo(&self) -> &Memo {
        let contexts = || self.all_contexts().iter().flat_map(|of_module| &of_module.all);
        self.memo.get_or_init(|| contexts().map(|context| Memoised(context.outcome.clone())).collect())
    }

    /// The open context of a module, then each distinct concrete one.
    pub fn contexts(&self, module: ModuleId) -> &[Context] {
        &self.all_contexts()[module.index()].all
    }

    /// The concrete contexts of a module, but for those of an environment that nobody plans.
    pub fn planned_contexts(&self, module: ModuleId) -> impl Iterator<Item = &Context> {
        let is_planned = |index: usize| self.project.environments()[index].is_planned();
        self.contexts(module).iter().filter(move |context| context.environment.is_some_and(is_planned))
    }

    /// Every fault, with the environment in which it first occurs.
    pub fn faults(&self) -> impl Iterator<Item = (&Fault, Option<usize>)> {
        let in_modules = self
            .faulty
            .iter()
            .flat_map(|of_module| &of_module.all)
            .flat_map(|context| context.outcome.faults.iter().map(|fault| (fault, context.environment)));
        let in_var_files = self
            .runs
            .iter()
            .enumerate()
            .flat_map(|(index, run)| run.faults.iter().map(move |fault| (fault, Some(index))));
        in_modules.chain(in_var_files)
    }

    /// The faults that a module has with the inputs that it offers, whether or not anything gives it those.
    pub fn offered_faults(&self, module: ModuleId) -> &[OfferedFault] {
        self.offered[module.index()].get_or_init(|| {
            // A module that is tried alone takes its callees as they are in the open context.
            let open = self.open_memo.get_or_init(|| self.open.iter().cloned().map(Memoised).collect());
            let (earlier, memo) = (Some((open, self.versions())), Outcomes::default());
            offered_faults(&Evaluator { earlier, ..self.evaluator(&memo) }, module)
        })
    }

    /// The values that the expression at `span` took in a context. Recording is costly, so it is done on demand.
    ///
    /// `item` finds the position of the declaration that holds the expression.
    pub fn samples(&self, context: &Context, span: Span, item: impl FnOnce() -> Option<usize>) -> &[Sample] {
        let request = &context.outcome.request;
        let replay = |item| self.with_evaluator(|evaluator| evaluator.samples(request, item));
        self.all_contexts()[request.module.index()].samples(context, item, replay).at(span)
    }

    /// Frees what [`Self::samples`] has recorded, which may be as much as all the rest.
    pub fn forget_samples(&mut self) {
        self.contexts.get_mut().into_iter().flatten().for_each(Contexts::forget_samples);
    }

    /// What `code` gives in the place of the expression at `place`, which lies in the declaration at position `item`.
    pub fn answers(&self, context: &Context, item: usize, place: Span, code: &Expr) -> Vec<Answer> {
        self.with_evaluator(|evaluator| evaluator.answers(&context.outcome.request, item, place, code))
    }

    /// Evaluates an expression as if it stood in the module of `outcome`.
    pub fn ask(&self, outcome: &Outcome, expr: &Expr) -> (Marked, Vec<Fault>) {
        self.with_evaluator(|evaluator| evaluator.ask(&outcome.request, expr))
    }

    pub fn declared(&self, module: ModuleId, variable: &str) -> Option<&Declared> {
        let item = self.project.module(module).declarations.get_index_of(&Symbol::Variable(variable.into()))?;
        // Evaluating the open context has filled every slot.
        self.groundwork.interfaces[module.index()].get(item)?.get()?.as_variable()
    }

    pub(super) fn versions(&self) -> &Versions {
        &self.groundwork.versions
    }

    /// It knows all the outcomes of this evaluation.
    fn with_evaluator<T>(&self, task: impl FnOnce(&Evaluator<'_>) -> T) -> T {
        task(&Evaluator { earlier: Some((self.memo(), self.versions())), ..self.evaluator(&Outcomes::default()) })
    }

    /// One for this state of the project, which knows no outcomes but those that it puts into `memo`.
    pub(super) fn evaluator<'a>(&'a self, memo: &'a Outcomes) -> Evaluator<'a> {
        self.groundwork.evaluator(&self.project, memo)
    }
}

fn blank_interface(declarations: usize) -> Interface {
    (0..declarations).map(|_| OnceLock::new()).collect()
}

fn run(evaluator: &Evaluator<'_>, environment: &Environment) -> Run {
    let assumed_if = |condition: bool| if condition { Marks::ASSUMED } else { Marks::NONE };
    let Given { arguments, faults, is_partial } = Given::new(evaluator, environment);
    let concrete = Concrete {
        root: environment.root,
        workspace: environment.workspace.clone(),
        arguments: arguments.into_values().collect(),
        marks: assumed_if(environment.inputs == Inputs::Hypothetical),
        default_marks: assumed_if(environment.inputs != Inputs::Complete || is_partial),
        is_alone: false,
    };
    let faults = faults.into_iter().map(|fault| Fault { marks: fault.marks | concrete.marks, ..fault });
    Run { faults: faults.collect(), root: evaluator.outcome(Request::new(environment.root, Some(concrete))) }
}
