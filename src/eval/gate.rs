//! A *gate* is a condition or a collection that decides whether other code is reached.
//!
//! An input that works cannot reach a failure, so it has the gate before that failure shut. A symbolic evaluation notes
//! such gates, and another one can take them to be shut.

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::marks::Reach;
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
    NoElements,
}

impl Gate {
    /// The one before code that is reached where `condition` is `opens`.
    pub fn of_condition(condition: &Expr, opens: bool) -> Self {
        Self { site: condition.span, shut_by: Shut::Condition(!opens) }
    }

    pub fn of_loop(collection: &Expr) -> Self {
        Self { site: collection.span, shut_by: Shut::NoElements }
    }
}

/// A place that fails if it is reached, which is unknown.
#[derive(Clone, Copy, Debug)]
pub struct Doom {
    pub site: Span,
    /// The nearest one before it in its declaration.
    pub gate: Option<Gate>,
}

/// A gate by how it is written, which unlike its place is the same in each state of a file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wording {
    pub file: FileId,
    pub text: Name,
}

pub type ShutGates = FxHashMap<Wording, Shut>;

impl Machine<'_> {
    /// As [`Self::aside`], for code that an unknown gate may keep from being reached.
    pub fn behind<T>(&mut self, gate: Gate, reach: Reach, evaluate: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let outer = self.frame.gate.replace(gate);
        let result = self.aside(reach, evaluate);
        self.frame.gate = outer;
        result
    }

    /// Evaluates a condition that is a gate.
    pub fn condition(&mut self, condition: &Expr) -> Option<bool> {
        self.bool_operand(condition).or_else(|| self.shut_condition(condition))
    }

    /// What an unknown condition is taken to be.
    pub fn shut_condition(&self, condition: &Expr) -> Option<bool> {
        match self.shut_by(condition)? {
            Shut::Condition(value) => Some(value),
            Shut::NoElements => None,
        }
    }

    /// What a loop's collection is taken to be, if that is other than its value.
    pub fn shut_collection(&self, collection: &Expr, value: &Value) -> Option<Value> {
        if !value.is_unknown() || self.shut_by(collection)? != Shut::NoElements {
            return None;
        }
        Some(if value.shape() == Shape::Mapping { Value::object(Vec::new()) } else { Value::tuple(Vec::new()) })
    }

    fn shut_by(&self, gate: &Expr) -> Option<Shut> {
        let shut = self.focus().map(|focus| focus.shut).filter(|shut| !shut.is_empty())?;
        let text = self.in_module()?.evaluator.project.text(gate.span);
        shut.get(&Wording { file: gate.span.file, text: text.into() }).copied()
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
        gates.extend(block.iterator().and(block.for_each()).map(|collection| collection.span));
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
