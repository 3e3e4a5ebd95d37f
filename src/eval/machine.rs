//! The state of one module's evaluation, and the bookkeeping that every construct shares.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::budget::{MOST_FOR_ONE, Work};
use super::evaluator::Evaluator;
use super::fault::{Fault, Oddity, Problem};
use super::gate::{Doom, Gate};
use super::marks::{Marked, Marks, Reach};
use super::members::Members;
use super::outcome::{Child, Concrete, Instance, Limit};
use super::part::Cursor;
use super::precedent::{Basis, Guide, Step};
use super::question::Question;
use super::recall::LastCalls;
use super::samples::Recording;
use crate::project::{FileContent, Module, ModuleId};
use crate::source::Span;
use crate::syntax::Atom;
use crate::terraform::Feature;
use crate::value::{Identity, Name, Value};

/// The module that references resolve in.
#[derive(Clone, Copy)]
pub struct CurrentModule<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub module: &'a Module,
    /// Absent in the open context.
    pub concrete: Option<&'a Concrete>,
}

/// How far one declaration's evaluation has come.
#[derive(Default)]
pub enum Progress {
    #[default]
    Pending,
    Busy,
    /// A variable has its value, and its validations are being evaluated.
    Validating(Box<Marked>),
    Done {
        step: Arc<Step>,
        /// Where its value is not that in the precedent.
        changed: Members,
    },
}

impl Progress {
    /// Whether it is done, and these members are as in the precedent.
    pub fn is_as_before(&self, members: Members) -> bool {
        matches!(self, Self::Done { changed, .. } if !changed.meets(members))
    }

    pub fn into_step(self) -> Option<Arc<Step>> {
        if let Self::Done { step, .. } = self { Some(step) } else { None }
    }
}

/// What belongs to the declaration being evaluated. A reference to another one sets it aside.
pub struct Frame {
    pub item: Option<usize>,
    /// Loop variables and iterators, innermost last.
    pub scope: Vec<(Atom, Value)>,
    /// The key and the value.
    pub each: Option<(Value, Value)>,
    pub count: Option<Value>,
    /// The current element of the innermost splat.
    pub element: Value,
    pub reach: Reach,
    /// The nearest one that an input could shut.
    pub gate: Option<Gate>,
    /// Whether all that is unsure about reaching this place is that the block has an instance.
    pub is_in_every_instance: bool,
    pub every_instance_fails: bool,
    /// Whether the current instance surely fails on a probe. Nothing of it is compared then, so the rest is left out.
    pub is_lost: bool,
    pub marks: Marks,
    /// Rises with each sure failure, which is how `try` learns of one.
    pub failures: u32,
    /// Rises with each unknown result, behind which a failure could hide.
    pub doubts: u32,
    /// How many template files are being rendered within one another.
    pub templates: usize,
    /// The operation under way, with the operands that it has had so far.
    pub operation: Identity,
    /// The arguments of the current instance that are sensitive.
    pub sensitive: Vec<Name>,
    /// And those that are [doomed](Marks::DOOMED).
    pub doomed: Vec<Name>,
    pub basis: Basis,
    pub parts: Cursor,
}

impl Frame {
    pub fn new(item: Option<usize>, marks: Marks) -> Self {
        Self {
            item,
            scope: Vec::new(),
            each: None,
            count: None,
            element: Value::UNKNOWN,
            reach: Reach::Sure,
            gate: None,
            is_in_every_instance: false,
            every_instance_fails: false,
            is_lost: false,
            marks,
            failures: 0,
            doubts: 0,
            templates: 0,
            operation: Identity::NONE,
            sensitive: Vec::new(),
            doomed: Vec::new(),
            basis: Basis::default(),
            parts: Cursor::default(),
        }
    }
}

/// How far evaluation had come, for [`Machine::retract`].
pub struct Checkpoint {
    faults: usize,
    failures: u32,
    every_instance_fails: bool,
    is_lost: bool,
    marks: Marks,
}

/// What makes a fault the same as one that is noted already.
#[derive(PartialEq, Eq, Hash)]
struct Report {
    item: Option<usize>,
    site: Span,
    signature: u64,
    is_assumed: bool,
}

impl Report {
    fn new(item: Option<usize>, site: Span, signature: u64, marks: Marks) -> Self {
        Self { item, site, signature, is_assumed: marks.has(Marks::ASSUMED) }
    }
}

/// The functions and the files of a language that builds on the engine's.
pub trait Extension {
    /// `None` for a function that is the engine's own.
    fn call(&self, name: &str, args: &[Value]) -> Option<Value>;
    fn file(&self, path: &str) -> FileContent;
}

pub struct Machine<'a> {
    pub extension: Option<&'a dyn Extension>,
    /// Absent for constants, template files and lone expressions.
    pub home: Option<CurrentModule<'a>>,
    pub frame: Box<Frame>,
    /// By the position of the declaration.
    pub progress: Vec<Progress>,
    /// How many declarations are being evaluated within one another.
    pub depth: usize,
    pub guide: Option<Guide<'a>>,
    /// A measure of the values that were made here, and not taken over or left to a called module.
    pub novelty: u64,
    /// Whether an output differs from the precedent's.
    pub has_new_output: bool,
    /// Whether unknowns keep their identity. Every expression asks.
    is_symbolic: bool,
    /// By the position of the declaration: where its last reader has noted it, which need not do so twice.
    pub noted_at: Vec<u32>,
    /// The declarations that are done and have effects, in the order in which they were done.
    pub with_effects: Vec<usize>,
    pub work: Work,
    allowance: Work,
    /// The part of `work` that is accounted for by declarations that are done.
    pub settled_work: Work,
    pub last_calls: LastCalls,
    /// This and the next three hold only what belongs to no declaration that is done.
    pub faults: Vec<Fault>,
    pub doomed: Vec<Doom>,
    pub instances: Vec<Instance>,
    pub children: Vec<Child>,
    pub limit: Option<Limit>,
    pub samples: Option<Recording>,
    /// The one declaration that samples are kept of; all if `None`.
    pub sampled_item: Option<usize>,
    pub question: Option<Question<'a>>,
    reported: FxHashSet<Report>,
}

impl<'a> Machine<'a> {
    pub fn new(home: Option<CurrentModule<'a>>) -> Self {
        let marks = home.and_then(|home| home.concrete).map_or(Marks::NONE, |concrete| concrete.marks);
        let declarations = home.map_or(0, |home| home.module.declarations.len());
        Self {
            extension: None,
            home,
            frame: Box::new(Frame::new(None, marks)),
            progress: std::iter::repeat_with(Progress::default).take(declarations).collect(),
            guide: None,
            novelty: 0,
            has_new_output: false,
            is_symbolic: home.is_some_and(|home| home.evaluator.focus.is_some()),
            noted_at: vec![0; declarations],
            with_effects: Vec::new(),
            settled_work: Work::default(),
            last_calls: LastCalls::default(),
            depth: 0,
            work: Work::default(),
            allowance: home
                .filter(|home| home.concrete.is_some())
                .map_or(MOST_FOR_ONE, |home| home.evaluator.allowance),
            faults: Vec::new(),
            doomed: Vec::new(),
            instances: Vec::new(),
            children: Vec::new(),
            limit: None,
            samples: None,
            sampled_item: None,
            question: None,
            reported: FxHashSet::default(),
        }
    }

    /// Whether only declared types are known. Every expression is then visited, reached or not.
    pub fn is_open(&self) -> bool {
        self.home.is_some_and(|home| home.concrete.is_none())
    }

    /// Whether the values of single expressions are wanted.
    pub fn is_replay(&self) -> bool {
        self.samples.is_some() || self.question.is_some()
    }

    /// Whether the instances are wanted. Of a module that is tried alone, only the faults are.
    pub fn has_a_plan(&self) -> bool {
        !self.is_replay() && !self.home.and_then(|home| home.concrete).is_some_and(|concrete| concrete.is_alone)
    }

    pub fn is_symbolic(&self) -> bool {
        self.is_symbolic
    }

    /// Whether the module is pinned to engines that still have something which later ones removed.
    pub fn has(&self, feature: Feature) -> bool {
        self.home.is_some_and(|home| home.evaluator.project.engines(home.module.id).keeps(feature))
    }

    /// Notes that `site` fails because `operand` is `found`. The result reads as unknown.
    pub fn fail(&mut self, problem: Problem, site: Span, operand: Span, found: &Value) -> Value {
        if self.stumbles(&problem, site, found) {
            self.frame.marks |= Marks::STUMBLED;
            return Value::UNKNOWN;
        }
        self.frame.failures += 1;
        let counts = match self.frame.reach {
            _ if problem.is_static() => true,
            Reach::Sure => true,
            // With no values to blame, it fails as soon as the collection has an element.
            Reach::Each if self.is_open() && (found.is_unknown() || problem.is_in_the_code()) => true,
            // So does a name that a row or an iterator, built around the unknown element, does not have.
            Reach::Each => self.is_open() && matches!(problem, Problem::NoSuchKey(_)) && !found.is_known(),
            Reach::Either => {
                let is_absent = matches!(problem, Problem::NoSuchKey(_)) && !found.is_known();
                self.is_open()
                    && (found.is_unknown() || is_absent || problem.is_in_the_code() || found.record().is_some())
            }
            Reach::Maybe => self.is_open() && problem.is_in_the_code(),
            _ => false,
        };
        if counts {
            self.frame.is_lost |= self.frame.marks.has(Marks::MADE_UP) && problem.is_error();
            self.note_gate(site);
            self.report(problem, site, operand, found);
        } else {
            self.doom_surely(site);
        }
        Value::UNKNOWN
    }

    /// Notes that `site` fails if it has any element to work on.
    pub fn doom_unless_empty(&mut self, site: Span) {
        self.aside(Reach::Each, |machine| machine.doom(site));
    }

    /// Notes that `site` fails if it is reached.
    pub fn doom(&mut self, site: Span) {
        if self.is_symbolic() && self.frame.reach <= Reach::Maybe {
            self.frame.marks |= Marks::DOOMED;
            self.doomed.push(Doom { site, gate: self.frame.gate });
            self.frame.parts.spoil();
        }
    }

    /// As [`Self::doom`], where there is no doubt of the failure. It may then be that of every instance.
    pub fn doom_surely(&mut self, site: Span) {
        self.doom(site);
        self.frame.every_instance_fails |= self.frame.is_in_every_instance;
    }

    /// Notes an argument or block directly within the current instance, if its marks say that it is doomed.
    pub fn note_if_doomed(&mut self, name: &Name, marks: Marks) {
        if marks.has(Marks::DOOMED) {
            self.frame.doomed.push(name.clone());
        }
    }

    /// Records a fault wherever it stands.
    pub fn report(&mut self, problem: Problem, site: Span, operand: Span, found: &Value) {
        self.frame.parts.spoil();
        let marks = self.frame.marks;
        if problem.is_error() {
            self.frame.marks |= Marks::FAILED;
        }
        if self.reported.insert(Report::new(self.frame.item, site, problem.signature(found), marks)) {
            let module = self.home.map_or(ModuleId(0), |home| home.module.id);
            self.faults.push(Fault {
                problem,
                site,
                operand,
                found: found.clone(),
                module,
                item: self.frame.item,
                marks,
            });
        }
    }

    /// Makes an enclosing `try` or `can` unsure of success.
    pub fn doubt_if(&mut self, may_fail: bool) {
        self.frame.doubts = self.frame.doubts.wrapping_add(u32::from(may_fail));
    }

    /// Notes that the current declaration has looked into another module.
    pub fn depend_on_module(&mut self, callee: ModuleId) {
        self.frame.parts.spoil();
        if !self.frame.basis.callees.contains(&callee) {
            self.frame.basis.callees.push(callee);
        }
    }

    /// Notes that the current declaration has taken the root's directory or the workspace into account.
    pub fn depend_on_place(&mut self) {
        self.frame.parts.spoil();
        self.frame.basis.has_place = true;
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let Frame { failures, every_instance_fails, is_lost, marks, .. } = *self.frame;
        Checkpoint { faults: self.faults.len(), failures, every_instance_fails, is_lost, marks }
    }

    pub fn has_failed_since(&self, checkpoint: &Checkpoint) -> bool {
        self.frame.failures != checkpoint.failures
    }

    /// Takes back the errors in `operand` since the checkpoint, which the engine turns out to hide.
    pub fn retract(&mut self, checkpoint: &Checkpoint, operand: Span) {
        let is_hidden =
            |fault: &mut Fault| operand.contains(fault.site) && fault.problem.is_error() && !fault.problem.is_static();
        for fault in self.faults.extract_if(checkpoint.faults.., is_hidden) {
            self.reported.remove(&Report::new(
                fault.item,
                fault.site,
                fault.problem.signature(&fault.found),
                fault.marks,
            ));
        }
        self.frame.failures = checkpoint.failures;
        self.frame.every_instance_fails = checkpoint.every_instance_fails;
        self.frame.is_lost = checkpoint.is_lost;
        if self.faults.len() == checkpoint.faults {
            self.frame.marks = checkpoint.marks | self.frame.marks.without(Marks::FAILED);
        }
    }

    pub fn note(&mut self, oddity: Oddity, site: Span, operand: Span, found: &Value) {
        if self.frame.reach < Reach::Never && self.home.is_some() {
            self.report(Problem::Odd(oddity), site, operand, found);
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.work.exceeds(self.allowance)
    }

    /// For an expression or an instance that is not evaluated, because too much has been.
    #[cold]
    pub fn run_out(&mut self, site: Span) -> Value {
        self.frame.doubts += 1;
        self.give_up(site, self.work.limit(self.allowance))
    }

    pub fn give_up(&mut self, site: Span, what: &'static str) -> Value {
        self.limit.get_or_insert(Limit { site, what });
        Value::UNKNOWN
    }

    /// Evaluates something whose failure is not the enclosing expression's, and tells whether it failed.
    pub fn aside<T>(&mut self, reach: Reach, evaluate: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let (outer_reach, failures, doubts) = (self.frame.reach, self.frame.failures, self.frame.doubts);
        self.frame.reach = outer_reach.max(reach);
        let was_in_every_instance = std::mem::take(&mut self.frame.is_in_every_instance);
        let gate = self.frame.gate.take();
        let result = evaluate(self);
        (self.frame.is_in_every_instance, self.frame.gate) = (was_in_every_instance, gate);
        let failed = self.frame.failures != failures;
        (self.frame.reach, self.frame.failures) = (outer_reach, failures);
        if reach == Reach::Never {
            self.frame.doubts = doubts;
        }
        (result, failed)
    }

    /// Evaluates one argument of a block, so that its marks do not reach the next one.
    pub fn marked(&mut self, evaluate: impl FnOnce(&mut Self) -> Value) -> Marked {
        let outer = self.frame.marks;
        let value = evaluate(self);
        Marked { value, marks: std::mem::replace(&mut self.frame.marks, outer) }
    }
}
