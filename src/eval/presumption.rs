//! An extension often adds a `try` or a test for null. On an unknown, such as a computed attribute, that makes another
//! unknown, although an input that worked gets what it got. A symbolic evaluation can presume that neither is needed.

use rustc_hash::FxHashSet;

use super::gate::Wording;
use super::machine::Machine;
use crate::source::Span;
use crate::syntax::{BinaryOp, Body, Expr, ExprKind};

/// The calls of `try` whose first argument is taken to succeed where it may, and the tests that take an unknown for not null.
pub type Presumptions = FxHashSet<Wording>;

impl Machine<'_> {
    pub fn is_presumed(&self, precaution: &Expr) -> bool {
        let (Some(focus), Some(home)) = (self.focus(), self.in_module()) else { return false };
        !focus.presumptions.is_empty()
            && focus.presumptions.contains(&Wording::of(home.evaluator.project, precaution.span))
    }
}

/// The places of all in a body that could be presumed.
pub fn precautions_in(body: &Body) -> Vec<Span> {
    let mut places = Vec::new();
    body.walk(&mut |expr| {
        let is_precaution = match &expr.kind {
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => sides.iter().any(Expr::is_null),
            _ => expr.args_of("try").is_some(),
        };
        if is_precaution {
            places.push(expr.span);
        }
    });
    places
}
