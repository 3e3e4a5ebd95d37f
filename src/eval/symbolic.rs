//! Evaluation in which unknowns keep their identity, so that two states of the code can be compared for every input.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::evaluation::Evaluation;
use super::evaluator::{Evaluator, Outcomes};
use super::gate::ShutGates;
use super::given::Given;
use super::machine::Machine;
use super::outcome::{Argument, Concrete, Outcome, Request};
use super::precedent::Precedents;
use super::presumption::Presumptions;
use super::{Marked, Marks, Problem, Reach, Sought};
use crate::project::{Environment, ModuleId};
use crate::source::Span;
use crate::syntax::{Atom, Expr, ExprKind, Loop, Part};
use crate::terraform::Symbol;
use crate::value::{Identity, Name, Value};

/// Inputs for a module that is taken as a root.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub root: ModuleId,
    pub environment: Option<Environment>,
    /// They override the environment's. A variable that neither sets has its default.
    pub values: BTreeMap<Atom, Value>,
    pub workspace: Option<Name>,
    /// Whether the values are a probe's.
    pub is_made_up: bool,
}

/// What a symbolic evaluation has that others lack.
#[derive(Clone, Copy)]
pub struct Focus<'a> {
    /// By module: whether it is evaluated with its arguments even where the number of its instances is unknown.
    pub modules: &'a Arc<[bool]>,
    /// By module: what stands for the others there.
    pub open: &'a [Arc<Outcome>],
    /// The places that are known to fail for some input.
    pub faults: &'a FxHashSet<Span>,
    /// The gates that are taken to be shut wherever they are unknown.
    pub shut: &'a ShutGates,
    pub presumptions: &'a Presumptions,
    pub sought: &'a Sought,
}

/// Symbolic evaluations with one focus. Those of several states of a project share all that no edit has reached.
pub struct Session {
    modules: Arc<[bool]>,
    faults: Arc<FxHashSet<Span>>,
    shut: ShutGates,
    presumptions: Presumptions,
    sought: Arc<Sought>,
    memo: Outcomes,
    precedents: Precedents,
    presuming: OnceLock<Box<Session>>,
}

/// What the proofs that start from one baseline have in common.
#[derive(Default)]
pub struct Proofs {
    /// The places of its errors.
    faults: OnceLock<Arc<FxHashSet<Span>>>,
    /// Those that the last proof has left.
    precedents: Precedents,
}

impl Session {
    /// `modules` are those of the [`Focus`].
    fn new(modules: Vec<bool>) -> Self {
        let (faults, shut, presumptions, sought, memo, precedents, presuming) = Default::default();
        Self { modules: modules.into(), faults, shut, presumptions, sought, memo, precedents, presuming }
    }

    /// One that leaves out what is not sought, nor read by that.
    pub fn seeking(modules: Vec<bool>, sought: Sought) -> Self {
        Self { sought: Arc::new(sought), ..Self::new(modules) }
    }

    /// One with the same focus that takes these gates to be shut. It shares no results with this one.
    pub fn with_shut(&self, shut: ShutGates) -> Self {
        let (presumptions, memo, precedents, presuming) = Default::default();
        let (modules, faults, sought) = (self.modules.clone(), self.faults.clone(), self.sought.clone());
        Self { modules, faults, shut, presumptions, sought, memo, precedents, presuming }
    }

    /// One like this that makes presumptions. They are those of the first call.
    pub fn presuming(&self, presumptions: &Presumptions) -> &Self {
        let new = || Self { presumptions: presumptions.clone(), ..self.with_shut(self.shut.clone()) };
        self.presuming.get_or_init(|| Box::new(new()))
    }

    /// Runs `prove` in a session that knows the baseline's errors, and goes on from where the last proof ended.
    pub fn for_proof<T>(
        modules: Vec<bool>,
        baseline: &Evaluation,
        before: &Evaluation,
        prove: impl FnOnce(&Self) -> T,
    ) -> T {
        let (proofs, lasting) = (&baseline.proofs, [baseline.versions(), before.versions()]);
        // Earlier fixes have moved the causes, so in the baseline every fault stands for them.
        let errors = baseline.faults().map(|(fault, _)| fault).filter(|fault| fault.problem.is_error());
        let faults = proofs.faults.get_or_init(|| Arc::new(errors.map(|fault| fault.site).collect())).clone();
        let session = Self { faults, precedents: proofs.precedents.valid_in(&lasting), ..Self::new(modules) };
        let result = prove(&session);
        proofs.precedents.replace(session.precedents.valid_in(&lasting));
        result
    }

    pub fn on<'a>(&'a self, evaluation: &'a Evaluation) -> Symbolic<'a> {
        let Self { modules, faults, shut, presumptions, sought, .. } = self;
        let focus = Some(Focus { modules, open: &evaluation.open, faults, shut, presumptions, sought });
        Symbolic(Evaluator { precedents: &self.precedents, focus, ..evaluation.evaluator(&self.memo) })
    }
}

/// Runs scenarios on one state of a project.
pub struct Symbolic<'a>(Evaluator<'a>);

impl Symbolic<'_> {
    pub fn run(&self, scenario: &Scenario) -> Arc<Outcome> {
        self.0.outcome(self.request(scenario))
    }

    /// Evaluates only these declarations of the root, which must include all that they refer to.
    pub fn run_only(&self, scenario: &Scenario, wanted: &FxHashSet<Symbol>) -> Arc<Outcome> {
        self.0.run_only(self.request(scenario), Some(wanted))
    }

    fn request(&self, scenario: &Scenario) -> Request {
        let given = scenario.environment.as_ref().map(|environment| Given::new(&self.0, environment));
        let mut arguments = given.unwrap_or_default().arguments;
        // Inputs are evaluated without symbols, so what is unknown in one is told apart by how it is written.
        for Argument { name, given, site } in arguments.values_mut().filter(|argument| !argument.given.value.is_known())
        {
            given.value = given.value.clone().identified(Identity::of((&*name, self.0.project.text(*site))));
        }
        let overriding = scenario.values.iter().map(|(name, value)| {
            let marks = if scenario.is_made_up && !value.is_unknown() { Marks::MADE_UP } else { Marks::NONE };
            Argument { name: *name, given: Marked { value: as_input(name, value.clone()), marks }, site: Span::NOWHERE }
        });
        let both = overriding.merge_join_by(arguments.into_values(), |a, b| a.name.cmp(&b.name));
        let concrete = Concrete {
            root: scenario.root,
            workspace: scenario.workspace.clone(),
            arguments: both.map(|pair| pair.reduce(|overriding, _| overriding)).collect(),
            marks: Marks::NONE,
            default_marks: Marks::NONE,
            is_alone: false,
        };
        Request::new(scenario.root, Some(concrete))
    }
}

/// A scenario's value for a variable, with its unknown parts told apart.
pub fn as_input(variable: &Atom, value: Value) -> Value {
    value.identified(Identity::of(variable))
}

impl<'a> Machine<'a> {
    pub fn focus(&self) -> Option<Focus<'a>> {
        self.home?.evaluator.focus
    }

    /// Whether a failure may be due to what a probe made up. Real inputs of its shape may plan, so it must excuse no change.
    pub fn stumbles(&self, problem: &Problem, site: Span, found: &Value) -> bool {
        // A test may well expect a validation to refuse.
        let is_known_fault = || {
            !matches!(problem, Problem::Refused(_)) && self.focus().is_some_and(|focus| focus.faults.contains(&site))
        };
        self.frame.marks.has(Marks::MADE_UP)
            && self.frame.reach == Reach::Sure
            && problem.depends_on_content(found)
            && !is_known_fault()
    }

    /// Runs an operation. The unknowns that it makes are identified by it and by all that it evaluates.
    #[inline]
    pub fn operation(&mut self, name: impl FnOnce() -> Identity, run: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = self.begin_operation();
        let mut value = run(self);
        if self.is_symbolic() {
            self.end_operation(outer, name, &mut value);
        }
        value
    }

    /// Gives the operation that was under way.
    #[inline]
    pub fn begin_operation(&mut self) -> Identity {
        std::mem::replace(&mut self.frame.operation, Identity::NONE)
    }

    #[inline(never)]
    pub fn end_operation(&mut self, outer: Identity, name: impl FnOnce() -> Identity, value: &mut Value) {
        // Most results are known, or were made elsewhere.
        if value.has_anonymous_part() {
            *value = std::mem::replace(value, Value::UNKNOWN).identified(self.frame.operation.and(name()));
        }
        self.frame.operation = outer.and(value.digest());
    }

    /// Counts something that is no expression's value among the operands of the current operation.
    pub fn depend_on(&mut self, operand: impl FnOnce() -> Identity) {
        if self.is_symbolic() {
            self.frame.operation = self.frame.operation.and(operand());
        }
    }
}

/// All that tells what an expression does, but for the values of the expressions within it.
pub fn operation_of(expr: &Expr) -> Identity {
    let kind = Identity::of(discriminant(&expr.kind));
    match &expr.kind {
        ExprKind::Template(parts) => of_parts(kind, parts),
        ExprKind::Object(items) => items.iter().fold(kind, |all, item| all.and(item.key.as_str())),
        ExprKind::Name(name) => kind.and(name),
        // The base of a reference, such as the `each` of `each.value`, is not evaluated.
        ExprKind::Attr(base, step, _) if matches!(base.kind, ExprKind::Name(_) | ExprKind::Attr(..)) => {
            operation_of(base).and(step)
        }
        ExprKind::Attr(_, step, _) => kind.and(step),
        ExprKind::Call(call) => kind.and((call.name(), call.expands)),
        ExprKind::Unary(op, _) => kind.and(discriminant(op)),
        ExprKind::Binary(op, _) => kind.and(discriminant(op)),
        ExprKind::For(for_) => {
            of_loop(kind, &for_.head).and((for_.key.is_some(), for_.groups, for_.condition.is_some()))
        }
        ExprKind::Null
        | ExprKind::Bool(_)
        | ExprKind::String(_)
        | ExprKind::Tuple(_)
        | ExprKind::Index(..)
        | ExprKind::Splat(_)
        | ExprKind::Element
        | ExprKind::Paren(_)
        | ExprKind::Conditional(_) => kind,
        // A number that is too long to hold is unknown, and only its length tells it from others.
        ExprKind::Number(_) => kind.and(expr.span.end - expr.span.start),
    }
}

fn of_loop(start: Identity, head: &Loop) -> Identity {
    start.and((head.key.as_ref().map(|key| &key.name), &head.value.name))
}

fn of_parts(start: Identity, parts: &[Part]) -> Identity {
    parts.iter().fold(start.and(parts.len()), |all, part| match part {
        Part::Text(text) => all.and(text),
        Part::Interpolation(..) => all.and(()),
        Part::If(_, then, otherwise) => of_parts(of_parts(all, then), otherwise),
        Part::For(head, body) => of_parts(of_loop(all, head), body),
    })
}
