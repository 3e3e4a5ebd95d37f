//! Evaluates whole modules, each at most once for the same inputs.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashSet;

use super::declared::Declared;
use super::machine::{CurrentModule, Machine, Progress, Samples};
use super::marks::{Marked, Marks};
use super::outcome::{Outcome, Request};
use super::question::{Answer, Question};
use super::structure::{Flaw, flaws};
use super::symbolic::Focus;
use crate::project::{Declaration, Module, ModuleId, Project};
use crate::source::Span;
use crate::syntax::{Block, Expr};
use crate::terraform::schema::BlockSchema;
use crate::terraform::{BlockKind, Symbol};
use crate::value::{Type, Value};

const MAX_CALL_DEPTH: u32 = 32;

/// An outcome, as a member of a set that is searched by request.
#[derive(Clone)]
pub struct Memoised(pub Arc<Outcome>);

pub type Memo = FxHashSet<Memoised>;

/// What is the same in every instance of a module, by the position of the declaration, each worked out on first use.
pub type Interface = Arc<[OnceLock<Box<Invariant>>]>;

pub enum Invariant {
    Variable(Declared),
    Resource(Checked),
}

impl Invariant {
    pub fn as_variable(&self) -> Option<&Declared> {
        if let Self::Variable(declared) = self { Some(declared) } else { None }
    }
}

/// A resource, as its provider sees it.
#[derive(Default)]
pub struct Checked {
    pub schema: Option<Arc<BlockSchema>>,
    /// That of one instance.
    pub ty: Option<Type>,
    pub flaws: Vec<(Flaw, Span)>,
}

pub struct Evaluator<'a> {
    pub project: &'a Project,

    pub interfaces: &'a [Interface],
    /// By module: the length of the longest chain of calls below it; `None` if that has no end.
    pub heights: &'a [Option<u32>],
    /// Outcomes from an earlier state of the project, and what has changed since.
    pub earlier: Option<(&'a Memo, &'a Stale)>,
    pub memo: Mutex<Memo>,
    /// Present in a symbolic evaluation.
    pub focus: Option<Focus<'a>>,
}

impl Evaluator<'_> {
    pub fn outcome(&self, request: Request) -> Arc<Outcome> {
        let memo = || self.memo.lock().unwrap_or_else(PoisonError::into_inner);
        if let (Some(focus), None) = (self.focus, &request.concrete) {
            return focus.open[request.module.index()].clone();
        }
        let earlier =
            self.earlier.and_then(|(memo, stale)| memo.get(&request).filter(|found| !stale.affects(&found.0)));
        if let Some(found) = earlier.cloned().or_else(|| memo().get(&request).cloned()) {
            return found.0;
        }
        let outcome = Memoised(Arc::new(self.run(request)));
        // Another thread may have got there first; all must share one.
        let mut memo = memo();
        let shared = memo.get(&outcome).cloned().unwrap_or(outcome);
        memo.insert(shared.clone());
        shared.0
    }

    /// Evaluates a module again, or one of its declarations, and keeps the value of every expression in it.
    pub fn samples(&self, request: &Request, item: Option<usize>) -> Samples {
        let mut machine = self.machine(request);
        machine.samples = Some(Samples::default());
        machine.sampled_item = item;
        match item {
            Some(item) => _ = machine.read(item, Span::NOWHERE),
            None => machine.evaluate_all(),
        }
        machine.samples.unwrap_or_default()
    }

    /// Evaluates a declaration again, and gives the value that `code` has each time that the expression at `place` has one.
    pub fn answers(&self, request: &Request, item: usize, place: Span, code: &Expr) -> Vec<Answer> {
        let mut machine = self.machine(request);
        machine.question = Some(Question { place, code, answers: Vec::new() });
        machine.read(item, Span::NOWHERE);
        machine.question.map(|question| question.answers).unwrap_or_default()
    }

    /// Evaluates an expression as if it stood in the module. The faults are its own.
    pub fn ask(&self, request: &Request, expr: &Expr) -> (Marked, Vec<super::Fault>) {
        let mut machine = self.machine(request);
        let answer = machine.marked(|machine| machine.eval(expr));
        machine.faults.retain(|fault| fault.item.is_none() && fault.problem.is_error());
        (answer, machine.faults)
    }

    pub fn declared(&self, module: ModuleId, item: usize) -> Option<&Declared> {
        let (Symbol::Variable(name), Declaration::Block(block)) =
            self.project.module(module).declarations.get_index(item)?
        else {
            return None;
        };
        let declared =
            || Box::new(Invariant::Variable(Declared::new(module, name, block, self.project.engines(module))));
        self.interfaces[module.index()].get(item)?.get_or_init(declared).as_variable()
    }

    pub fn checked(&self, module: &Module, item: usize, block: &Block) -> Option<&Checked> {
        let check = || {
            let schema = module.schema_of(block);
            let is_exact = module.provider_of(block).is_some_and(|provider| provider.is_exact());
            let ty = schema.as_ref().map(|schema| schema.object_type(is_exact).clone());
            // In JSON a block looks like an argument, so only what is read from the resource can be checked.
            if self.project.document(block.span.file).source.is_json() {
                return Checked { ty, ..Checked::default() };
            }
            Checked { schema, ty, flaws: flaws(module, block) }
        };
        match &**self.interfaces[module.id.index()].get(item)?.get_or_init(|| Box::new(Invariant::Resource(check()))) {
            Invariant::Resource(checked) => Some(checked),
            Invariant::Variable(_) => None,
        }
    }

    pub fn may_call(&self, callee: ModuleId) -> bool {
        is_followed(self.heights, callee)
    }

    fn machine<'m>(&'m self, request: &'m Request) -> Machine<'m> {
        Machine::new(Some(CurrentModule {
            evaluator: self,
            module: self.project.module(request.module),
            concrete: request.concrete.as_ref(),
        }))
    }

    /// Evaluates a module whether or not it has been with these inputs, and does not keep the result.
    pub fn run(&self, request: Request) -> Outcome {
        let module = self.project.module(request.module);
        let mut machine = self.machine(&request);
        machine.evaluate_all();
        let done = |slot: &Progress| if let Progress::Done(done) = slot { Some(done.clone()) } else { None };
        let mut marks = Marks::NONE;
        let mut outputs = Vec::new();
        for (symbol, slot) in module.declarations.keys().zip(&machine.progress) {
            if let Symbol::Output(name) = symbol
                && let Some(output) = done(slot)
            {
                marks |= output.marks;
                outputs.push((name.clone(), output.value));
            }
        }
        let value =
            if module.is_complete { Value::object(outputs) } else { Value::unknown(Type::mapping(Type::Unknown)) };
        let item_marks = machine
            .progress
            .iter()
            .map(|slot| if let Progress::Done(done) = slot { done.marks } else { Marks::NONE })
            .collect();
        let Machine { mut instances, mut children, mut faults, doomed, limit, work, .. } = machine;
        instances.shrink_to_fit();
        children.shrink_to_fit();
        faults.shrink_to_fit();
        Outcome {
            request,
            outputs: Marked { value, marks },
            instances,
            children,
            faults,
            doomed,
            item_marks,
            limit,
            work,
        }
    }
}

impl Machine<'_> {
    fn evaluate_all(&mut self) {
        let Some(home) = self.home else { return };
        for item in 0..self.progress.len() {
            self.marked(|machine| machine.read(item, Span::NOWHERE));
        }
        for block in home.module.other_blocks.iter().filter(|block| {
            matches!(BlockKind::of_top_level(block), BlockKind::Provider | BlockKind::Check | BlockKind::Import)
        }) {
            self.frame.each = block.for_each().map(|_| (Value::UNKNOWN, Value::UNKNOWN));
            self.marked(|machine| {
                machine.visit(BlockKind::of_top_level(block), block);
                Value::UNKNOWN
            });
        }
        if self.is_symbolic() {
            let providers =
                home.module.other_blocks.iter().filter(|block| BlockKind::of_top_level(block) == BlockKind::Provider);
            providers.for_each(|block| self.provider(block));
        }
    }
}

/// Which modules an edit has touched. The default is none.
#[derive(Default)]
pub struct Stale {
    /// By module: whether its own text changed.
    pub own: Vec<bool>,
    /// By module: whether its text or that of any module below it changed.
    deep: Vec<bool>,
}

impl Stale {
    /// `is_cut_off` tells whether the calls below a module were followed in one state and are not in the other.
    pub fn between(old: &Project, new: &Project, is_cut_off: impl Fn(ModuleId) -> bool) -> Self {
        let is_changed = |module: &Arc<Module>| {
            old.modules().get(module.id.index()).is_none_or(|old| !Arc::ptr_eq(old, module))
                || new.folder(module.id).callees.values().any(|callee| is_cut_off(*callee))
        };
        let own: Vec<bool> = new.modules().iter().map(is_changed).collect();
        let deep = new.above(new.modules().iter().map(|module| module.id).filter(|id| own[id.index()]));
        Self { own, deep }
    }

    /// A concrete outcome is affected only by the modules that it made instances of.
    pub fn affects(&self, outcome: &Outcome) -> bool {
        let module = outcome.request.module.index();
        self.deep.get(module) == Some(&true)
            && (self.own[module]
                || outcome.request.concrete.is_none()
                || outcome.children.iter().any(|child| self.affects(&child.outcome)))
    }
}

/// By module: the length of the longest chain of calls below it; `None` if that has no end.
pub fn heights(project: &Project) -> Vec<Option<u32>> {
    let mut heights: Vec<Option<u32>> = vec![None; project.modules().len()];
    for _ in 0..=MAX_CALL_DEPTH {
        let height = |id: ModuleId| {
            project
                .folder(id)
                .callees
                .values()
                .try_fold(0, |most, callee| Some(u32::max(most, heights[callee.index()]? + 1)))
        };
        let next: Vec<_> = project.modules().iter().map(|module| height(module.id)).collect();
        if std::mem::replace(&mut heights, next) == heights {
            break;
        }
    }
    heights
}

/// Whether calls to a module are evaluated.
pub fn is_followed(heights: &[Option<u32>], callee: ModuleId) -> bool {
    matches!(heights.get(callee.index()), Some(Some(..MAX_CALL_DEPTH)))
}

impl std::borrow::Borrow<Request> for Memoised {
    fn borrow(&self) -> &Request {
        &self.0.request
    }
}

impl PartialEq for Memoised {
    fn eq(&self, other: &Self) -> bool {
        self.0.request == other.0.request
    }
}

impl Eq for Memoised {}

impl std::hash::Hash for Memoised {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.0.request.hash(hasher);
    }
}
