//! A *gate* is a condition or a collection that decides whether other code is reached.
//!
//! An input that works cannot reach a failure, so it has the gate before that failure shut. A symbolic evaluation notes
//! such gates where real inputs could shut them: where they are unknown, or rest on what a probe made up. Another
//! evaluation can then take them to be shut.

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::marks::{Marks, Reach};
use crate::project::Project;
use crate::source::{FileId, Span};
use crate::syntax::{BinaryOp, Body, Expr, ExprKind, Part};
use crate::value::{Name, Shape, Value};

#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub site: Span,
    pub shut_by: Shut,
}

/// The value with which the code behind a gate is not reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shut {
    Condition(bool),
    /// Also a `count` of zero.
    NoElements,
}

/// A place that fails if it is reached, which not every input need do.
#[derive(Clone, Copy, Debug)]
pub struct Doom {
    pub site: Span,
    /// The one that decides whether it fails, if there is one.
    pub gate: Option<Gate>,
}

/// An expression by how it is written, which unlike its place is the same in each state of a file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wording {
    pub file: FileId,
    pub text: Name,
}

impl Wording {
    pub fn of(project: &Project, place: Span) -> Self {
        Self { file: place.file, text: project.text(place).into() }
    }
}

pub type ShutGates = FxHashMap<Wording, Shut>;

impl Machine<'_> {
    /// As [`Self::aside`], for code behind a gate that is unknown.
    pub fn behind<T>(
        &mut self,
        gate: &Expr,
        shut_by: Shut,
        reach: Reach,
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> (T, bool) {
        self.aside(reach, |machine| {
            machine.frame.gate = Some(Gate { site: gate.span, shut_by });
            evaluate(machine)
        })
    }

    /// Evaluates code behind a gate that is open.
    #[inline]
    pub fn through<T>(&mut self, gate: &Expr, shut_by: Shut, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.gate;
        if self.frame.marks.has(Marks::MADE_UP) && !gate.is_constant() {
            self.frame.gate = Some(Gate { site: gate.span, shut_by });
        }
        let result = evaluate(self);
        self.frame.gate = outer;
        result
    }

    /// Notes the gate before a failure, if there is one.
    pub fn note_gate(&mut self, site: Span) {
        if self.is_symbolic() && self.frame.gate.is_some() {
            self.doomed.push(Doom { site, gate: self.frame.gate });
            self.frame.parts.spoil();
        }
    }

    /// Evaluates a condition that is a gate.
    pub fn condition(&mut self, condition: &Expr) -> Option<bool> {
        let answer = self.bool_operand(condition);
        self.assumed(condition, answer)
    }

    /// What a condition that gave this answer is taken to be.
    pub fn assumed(&self, condition: &Expr, answer: Option<bool>) -> Option<bool> {
        match self.shut_by(condition, answer.is_some()) {
            Some(Shut::Condition(value)) => Some(value),
            Some(Shut::NoElements) | None => answer,
        }
    }

    /// Whether a loop's collection, or a `count` or `for_each`, is taken to make nothing.
    pub fn is_emptied(&self, gate: &Expr, value: &Value) -> bool {
        self.shut_by(gate, !value.is_unknown()) == Some(Shut::NoElements)
    }

    /// What a loop's collection that has this value is taken to be.
    pub fn assumed_collection(&self, collection: &Expr, value: Value) -> Value {
        match value.shape() {
            _ if !self.is_emptied(collection, &value) => value,
            Shape::Mapping => Value::object(Vec::new()),
            _ => Value::tuple(Vec::new()),
        }
    }

    #[inline]
    fn shut_by(&self, gate: &Expr, is_known: bool) -> Option<Shut> {
        if !self.is_symbolic() || (is_known && !self.frame.marks.has(Marks::MADE_UP)) {
            return None;
        }
        let shut = self.focus().map(|focus| focus.shut).filter(|shut| !shut.is_empty())?;
        shut.get(&Wording::of(self.in_module()?.evaluator.project, gate.span)).copied()
    }
}

/// The places of all that may be a gate in a body.
pub fn gates_in(body: &Body) -> Vec<Span> {
    let mut gates = Vec::new();
    body.walk(&mut |expr| match &expr.kind {
        ExprKind::Conditional(parts) => gates.push(parts[0].span),
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, operands) => gates.push(operands[0].span),
        ExprKind::For(for_) => {
            gates.push(for_.head.collection.span);
            gates.extend(for_.condition.as_ref().map(|condition| condition.span));
        }
        ExprKind::Splat(splat) => gates.push(splat.source.span),
        ExprKind::Template(parts) => add_directives(parts, &mut gates),
        _ => {}
    });
    let mut blocks: Vec<_> = body.blocks.iter().collect();
    while let Some(block) = blocks.pop() {
        gates.extend(block.count().or(block.for_each()).map(|repetition| repetition.span));
        blocks.extend(&block.body.blocks);
    }
    gates
}

fn add_directives(parts: &[Part], gates: &mut Vec<Span>) {
    for part in parts {
        match part {
            Part::If(condition, then, otherwise) => {
                gates.push(condition.span);
                add_directives(then, gates);
                add_directives(otherwise, gates);
            }
            Part::For(head, body) => {
                gates.push(head.collection.span);
                add_directives(body, gates);
            }
            Part::Text(_) | Part::Interpolation(..) => {}
        }
    }
}
