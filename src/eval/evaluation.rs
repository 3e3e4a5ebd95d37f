//! A whole project, evaluated: every module in the open context, and every environment.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::budget::Work;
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
use super::samples::Samples;
use super::symbolic::Proofs;
use super::version::Versions;
use crate::project::{Environment, Inputs, Module, ModuleId, Origin, Project};
use crate::source::{FileId, Span};
use crate::syntax::Expr;
use crate::terraform::Symbol;
use crate::value::{Name, Value};

/// Of a module with more contexts, to replay each as a whole would hold too much.
const MAX_WHOLE_REPLAYS: usize = 16;
/// A replay of one declaration takes some time for each of the others, which would add up in a module with more.
const MANY_DECLARATIONS: usize = 500;

pub struct Evaluation {
    pub project: Project,
    /// By module.
    pub open: Vec<Arc<Outcome>>,
    /// By environment.
    pub runs: Vec<Run>,
    /// By module: the open outcome, then each distinct concrete one.
    contexts: Vec<Vec<Context>>,

    groundwork: Groundwork,
    /// The outcomes of all contexts. Most trials are dropped before anything asks for them.
    memo: OnceLock<Memo>,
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
        let arguments = &self.root.request.concrete.as_ref()?.arguments;
        let position = arguments.binary_search_by(|argument| argument.name.as_str().cmp(variable)).ok()?;
        Some(&arguments[position].given.value)
    }

    /// Whether a variable that it does not set may be set all the same.
    pub fn is_partial(&self) -> bool {
        self.root.request.concrete.as_ref().is_some_and(|concrete| concrete.default_marks.has(Marks::ASSUMED))
    }

    pub fn errors(&self) -> usize {
        self.faults.iter().filter(|fault| fault.problem.is_error()).count()
    }
}

/// A module with one set of inputs, wherever that occurs.
pub struct Context {
    pub outcome: Arc<Outcome>,
    /// The first environment in which it occurs; `None` for the open context.
    pub environment: Option<usize>,
    samples: OnceLock<Samples>,
    /// By the position of the declaration.
    item_samples: OnceLock<Box<[OnceLock<Box<Samples>>]>>,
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

        let contexts = contexts(&open, &runs, earlier.map_or(&[], |earlier| &earlier.contexts));
        let offered_by = |(index, outcome): (usize, &Arc<Outcome>)| match earlier {
            Some(earlier) if earlier.open.get(index).is_some_and(|old| Arc::ptr_eq(old, outcome)) => {
                earlier.offered[index].clone()
            }
            _ => Arc::default(),
        };
        let offered = open.iter().enumerate().map(offered_by).collect();
        Self { project, open, runs, contexts, groundwork, memo: OnceLock::new(), offered, proofs: Proofs::default() }
    }

    fn memo(&self) -> &Memo {
        self.memo.get_or_init(|| self.contexts.iter().flatten().map(|it| Memoised(it.outcome.clone())).collect())
    }

    /// The open context of a module, then each distinct concrete one.
    pub fn contexts(&self, module: ModuleId) -> &[Context] {
        &self.contexts[module.index()]
    }

    /// The concrete contexts of a module, but for those of an environment that nobody plans.
    pub fn planned_contexts(&self, module: ModuleId) -> impl Iterator<Item = &Context> {
        let is_planned = |index: usize| self.project.environments()[index].is_planned();
        self.contexts(module).iter().filter(move |context| context.environment.is_some_and(is_planned))
    }

    /// Every fault, with the environment in which it first occurs.
    pub fn faults(&self) -> impl Iterator<Item = (&Fault, Option<usize>)> {
        let in_modules = self
            .contexts
            .iter()
            .flatten()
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
        self.offered[module.index()].get_or_init(|| self.with_evaluator(|evaluator| offered_faults(evaluator, module)))
    }

    /// The values that the expression at `span` took in a context. Recording is costly, so it is done on demand.
    ///
    /// `item` finds the position of the declaration that holds the expression.
    pub fn samples<'a>(&self, context: &'a Context, span: Span, item: impl FnOnce() -> Option<usize>) -> &'a [Sample] {
        let request = &context.outcome.request;
        let replay = |item| self.with_evaluator(|evaluator| evaluator.samples(request, item));
        let is_small = context.outcome.item_marks.len() < MANY_DECLARATIONS;
        let samples = if (is_small || self.contexts(request.module).len() > MAX_WHOLE_REPLAYS)
            && let Some(item) = item()
        {
            let by_item = context
                .item_samples
                .get_or_init(|| context.outcome.item_marks.iter().map(|_| OnceLock::new()).collect());
            &**by_item[item].get_or_init(|| Box::new(replay(Some(item))))
        } else {
            context.samples.get_or_init(|| replay(None))
        };
        samples.at(span)
    }

    /// Frees what [`Self::samples`] has recorded, which may be as much as all the rest.
    pub fn forget_samples(&mut self) {
        for context in self.contexts.iter_mut().flatten() {
            (context.samples, context.item_samples) = Default::default();
        }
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

    fn with_evaluator<T>(&self, task: impl FnOnce(&Evaluator<'_>) -> T) -> T {
        task(&self.evaluator(&Outcomes::default()))
    }

    /// One that knows all the outcomes of this evaluation, and puts any others into `memo`.
    pub(super) fn evaluator<'a>(&'a self, memo: &'a Outcomes) -> Evaluator<'a> {
        let earlier = Some((self.memo(), &self.groundwork.versions));
        Evaluator { earlier, ..self.groundwork.evaluator(&self.project, memo) }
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

/// There are about as many as there were `earlier`.
fn contexts(open: &[Arc<Outcome>], runs: &[Run], earlier: &[Vec<Context>]) -> Vec<Vec<Context>> {
    let context = |outcome: &Arc<Outcome>, environment| Context {
        outcome: outcome.clone(),
        environment,
        samples: OnceLock::new(),
        item_samples: OnceLock::new(),
    };
    let mut contexts = Vec::with_capacity(open.len());
    for (module, outcome) in open.iter().enumerate() {
        let mut of_module = Vec::with_capacity(earlier.get(module).map_or(1, Vec::len));
        of_module.push(context(outcome, None));
        contexts.push(of_module);
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(earlier.iter().map(Vec::len).sum(), FxBuildHasher);
    for (environment, run) in runs.iter().enumerate() {
        let mut pending = vec![&run.root];
        while let Some(outcome) = pending.pop() {
            if outcome.request.concrete.is_some() && seen.insert(&outcome.request) {
                contexts[outcome.request.module.index()].push(context(outcome, Some(environment)));
                pending.extend(outcome.children.iter().rev().map(|child| &child.outcome));
            }
        }
    }
    contexts
}
