//! Evaluates whole modules, each at most once for the same inputs.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Work;
use super::declared::Declared;
use super::machine::{CurrentModule, Machine, Progress};
use super::marks::{Marked, Marks};
use super::module_call::Wiring;
use super::outcome::{Outcome, Request, hold_a_fault};
use super::precedent::{Guide, Precedent, Precedents, Step};
use super::question::{Answer, Question};
use super::recall::Decoded;
use super::samples::{Recording, Samples};
use super::structure::{Flaw, flaws};
use super::symbolic::Focus;
use super::version::{Stamp, Versions};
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
    Call(Wiring),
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

/// The outcomes that have been worked out, for any state of a project.
#[derive(Default)]
pub struct Outcomes(Mutex<FxHashMap<Stamp, Memo>>);

impl Outcomes {
    fn lock(&self) -> MutexGuard<'_, FxHashMap<Stamp, Memo>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub project: &'a Project,

    pub interfaces: &'a [Interface],
    /// By module: the length of the longest chain of calls below it; `None` if that has no end.
    pub heights: &'a [Option<u32>],
    pub versions: &'a Versions,
    /// The outcomes of an earlier state of the project, and its versions.
    pub earlier: Option<(&'a Memo, &'a Versions)>,
    pub memo: &'a Outcomes,
    pub precedents: &'a Precedents,
    pub decoded: &'a Decoded,
    /// For each environment.
    pub allowance: Work,
    /// Present in a symbolic evaluation.
    pub focus: Option<Focus<'a>>,
}

impl Evaluator<'_> {
    pub fn outcome(&self, request: Request) -> Arc<Outcome> {
        if let (Some(focus), None) = (self.focus, &request.concrete) {
            return focus.open[request.module.index()].clone();
        }
        let mut outdated = None;
        if let Some((memo, versions)) = self.earlier
            && let Some(Memoised(found)) = memo.get(&request)
        {
            if self.versions.uphold(versions, found) {
                return found.clone();
            }
            outdated = Some(found);
        }
        let stamp = self.versions.deep(request.module);
        if let Some(Memoised(found)) = self.memo.lock().get(&stamp).and_then(|memo| memo.get(&request)) {
            return found.clone();
        }
        let outcome = Memoised(match outdated.and_then(|outdated| self.with_new_children(outdated)) {
            Some(outcome) => Arc::new(outcome),
            None => self.run(request),
        });
        // Another thread may have got there first; all must share one.
        let mut memos = self.memo.lock();
        let memo = memos.entry(stamp).or_default();
        let shared = memo.get(&outcome).cloned().unwrap_or(outcome);
        memo.insert(shared.clone());
        shared.0
    }

    /// Evaluates a module again, or one of its declarations, and keeps the value of every expression in it.
    pub fn samples(&self, request: &Request, item: Option<usize>) -> Samples {
        let precedent = item.and_then(|_| self.precedent(request));
        let mut machine = self.machine(request, precedent.as_deref());
        machine.samples = Some(Recording::new());
        machine.sampled_item = item;
        match item {
            Some(item) => machine.evaluate_anew(item),
            None => machine.evaluate_all(None),
        }
        Samples::new(machine.samples.unwrap_or_default())
    }

    /// Evaluates a declaration again, and gives the value that `code` has each time that the expression at `place` has one.
    pub fn answers(&self, request: &Request, item: usize, place: Span, code: &Expr) -> Vec<Answer> {
        let precedent = self.precedent(request);
        let mut machine = self.machine(request, precedent.as_deref());
        machine.question = Some(Question { place, code, answers: Vec::new() });
        machine.evaluate_anew(item);
        machine.question.map(|question| question.answers).unwrap_or_default()
    }

    /// Evaluates an expression as if it stood in the module. The faults are its own.
    pub fn ask(&self, request: &Request, expr: &Expr) -> (Marked, Vec<super::Fault>) {
        let precedent = self.precedent(request);
        let mut machine = self.machine(request, precedent.as_deref());
        let answer = machine.marked(|machine| machine.eval(expr));
        machine.faults.retain(|fault| fault.problem.is_error());
        (answer, machine.faults)
    }

    pub fn declared(&self, module: ModuleId, item: usize) -> Option<&Declared> {
        let (Symbol::Variable(name), Declaration::Block(block)) =
            self.project.module(module).declarations.get_index(item)?
        else {
            return None;
        };
        let declared =
            || Box::new(Invariant::Variable(Declared::new(module, *name, block, self.project.engines(module))));
        self.interfaces[module.index()].get(item)?.get_or_init(declared).as_variable()
    }

    pub fn checked(&self, module: &Module, item: usize, block: &Block) -> Option<&Checked> {
        let check = || {
            let schema = module.schema_of(block);
            let is_exact = module.provider_of(block).is_some_and(|provider| provider.is_exact());
            let ty = schema.as_ref().map(|schema| schema.object_type(is_exact).clone());
            // In JSON a block looks like an argument, so only what is read from the resource can be checked.
            if self.project.is_json(block.span.file) {
                return Checked { ty, ..Checked::default() };
            }
            Checked { schema, ty, flaws: flaws(module, block) }
        };
        match &**self.interfaces[module.id.index()].get(item)?.get_or_init(|| Box::new(Invariant::Resource(check()))) {
            Invariant::Resource(checked) => Some(checked),
            Invariant::Variable(_) | Invariant::Call(_) => None,
        }
    }

    pub fn wiring(&self, module: ModuleId, item: usize, call: &Block) -> Option<&Wiring> {
        let wire = || Box::new(Invariant::Call(Wiring::new(self.project, module, call)));
        match &**self.interfaces[module.index()].get(item)?.get_or_init(wire) {
            Invariant::Call(wiring) => Some(wiring),
            Invariant::Variable(_) | Invariant::Resource(_) => None,
        }
    }

    pub fn may_call(&self, callee: ModuleId) -> bool {
        is_followed(self.heights, callee)
    }

    /// An earlier evaluation of this very request if one is kept, or else the module's last.
    fn precedent(&self, request: &Request) -> Option<Arc<Precedent>> {
        let own = self.earlier.and_then(|(memo, _)| memo.get(request)?.0.precedent.clone());
        own.filter(|own| own.serves(request, self.versions)).or_else(|| self.precedents.get(request, self.versions))
    }

    fn machine<'m>(&'m self, request: &'m Request, precedent: Option<&'m Precedent>) -> Machine<'m> {
        let module = self.project.module(request.module);
        let home = CurrentModule { evaluator: self, module, concrete: request.concrete.as_deref() };
        let mut machine = Machine::new(Some(home));
        machine.guide = precedent.map(|precedent| Guide::new(precedent, home));
        machine
    }

    /// Evaluates a module whether or not it has been with these inputs, and keeps the result only as a precedent.
    pub fn run(&self, request: Request) -> Arc<Outcome> {
        let sought = self.focus.and_then(|focus| focus.sought.of(request.module));
        self.run_only(request, sought)
    }

    /// As [`Self::run`]. Declarations that are neither `wanted` nor read by those are left out, and read as null.
    pub fn run_only(&self, request: Request, wanted: Option<&FxHashSet<Symbol>>) -> Arc<Outcome> {
        let module = self.project.module(request.module);
        let precedent = self.precedent(&request);
        let mut machine = self.machine(&request, precedent.as_deref());
        machine.evaluate_all(wanted);
        if precedent.is_some() && (machine.limit.is_some() || machine.is_exhausted()) {
            // Where exactly a limit is met must not depend on the precedent.
            machine = self.machine(&request, None);
            machine.evaluate_all(wanted);
        }

        let is_whole = machine.limit.is_none() && !machine.is_exhausted();
        let has_same_outputs = machine.guide.is_some() && !machine.has_new_output;
        let Machine { progress, with_effects, limit, work, novelty, .. } = machine;
        let (mut faults, mut doomed, mut instances, mut children) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let steps: Box<[Arc<Step>]> = progress.into_iter().filter_map(Progress::into_step).collect();
        for effects in with_effects.into_iter().filter_map(|item| steps.get(item)?.effects.as_deref()) {
            faults.extend_from_slice(&effects.faults);
            doomed.extend_from_slice(&effects.doomed);
            instances.extend(effects.instances.clone());
            children.extend_from_slice(&effects.children);
        }
        faults.extend(machine.faults);
        doomed.extend(machine.doomed);
        if !machine.instances.is_empty() {
            instances.push(machine.instances.into());
        }
        children.shrink_to_fit();
        faults.shrink_to_fit();
        let outputs = match &precedent {
            Some(precedent) if has_same_outputs => precedent.outputs.clone(),
            _ => outputs(module, &steps),
        };
        let item_marks = steps.iter().map(|step| step.result.marks).collect();
        let stamp = self.versions.deep(request.module);
        let mut kept = None;
        if is_whole {
            let (versions, modules_in_focus) = (self.versions.clone(), self.focus.map(|focus| focus.modules.clone()));
            let (request, outputs) = (request.clone(), outputs.clone());
            let precedent = Arc::new(Precedent { request, outputs, steps, versions, modules_in_focus });
            if self.focus.is_none() && !children.is_empty() && precedent.is_worth_keeping(novelty) {
                kept = Some(precedent.clone());
            }
            self.precedents.keep(precedent);
        }
        Arc::new(Outcome {
            request,
            stamp,
            outputs,
            instances,
            holds_a_fault: hold_a_fault(&faults, &children),
            children,
            faults,
            doomed,
            item_marks,
            limit,
            work,
            precedent: kept,
        })
    }
}

fn outputs(module: &Module, steps: &[Arc<Step>]) -> Marked {
    let mut marks = Marks::NONE;
    let mut outputs = Vec::with_capacity(module.outputs.len());
    for (name, item) in &module.outputs {
        let Some(Step { result, .. }) = steps.get(*item).map(Arc::as_ref) else { continue };
        marks |= result.marks;
        outputs.push((name.clone(), result.value.clone()));
    }
    let value = if module.is_complete { Value::object(outputs) } else { Value::unknown(Type::mapping(Type::Unknown)) };
    Marked { value, marks }
}

impl Machine<'_> {
    /// Evaluates a declaration, even if the precedent has it.
    fn evaluate_anew(&mut self, item: usize) {
        if let Some(guide) = &mut self.guide {
            guide.set_aside(item);
        }
        self.read(item, Span::NOWHERE);
    }

    fn evaluate_all(&mut self, wanted: Option<&FxHashSet<Symbol>>) {
        let Some(home) = self.home else { return };
        let declarations = &home.module.declarations;
        match wanted {
            None => (0..declarations.len()).for_each(|item| self.settle(home, item)),
            Some(wanted) => {
                let items = wanted.iter().filter_map(|symbol| declarations.get_index_of(symbol));
                items.sorted_unstable().for_each(|item| self.settle(home, item));
            }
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
            for (symbol, block) in home.module.planned_blocks() {
                if wanted.is_none_or(|wanted| wanted.contains(&symbol)) {
                    self.planned_block(symbol, block);
                }
            }
        }
        if wanted.is_some() {
            self.leave_out_the_rest();
        }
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
