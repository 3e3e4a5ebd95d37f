//! Whether an argument may be null, and so counts as not set.

use rustc_hash::FxHashSet;

use crate::semantic::{Hop, Model, Place};
use crate::source::Span;
use crate::syntax::{BinaryOp, Block, Expr, ExprKind};
use crate::terraform::Symbol;

/// True where a known environment makes it null, or the code offers a way to: a null default, an optional attribute, a
/// null in a branch or as a fallback. A required variable could be given null too, but nothing suggests that it is.
pub fn may_be_null(model: &Model<'_>, expr: &Expr) -> bool {
    model.values(expr).iter().any(|value| value.is_null()) || Search { model, seen: FxHashSet::default() }.offers(expr)
}

struct Search<'a, 'p> {
    model: &'a Model<'p>,
    seen: FxHashSet<Span>,
}

impl Search<'_, '_> {
    fn offers(&mut self, expr: &Expr) -> bool {
        let expr = expr.bare();
        if !self.seen.insert(expr.span) {
            return false;
        }
        match &expr.kind {
            ExprKind::Null => true,
            ExprKind::Conditional(parts) => {
                let [test, then, otherwise] = &**parts;
                (!self.tests(test, BinaryOp::NotEqual, then) && self.offers(then))
                    || (!self.tests(test, BinaryOp::Equal, otherwise) && self.offers(otherwise))
            }
            ExprKind::Call(call) => match (call.name(), &*call.args) {
                ("try" | "tostring" | "tobool" | "tonumber" | "tolist" | "toset" | "tomap", args) => {
                    args.iter().any(|arg| self.offers(arg))
                }
                ("one", _) => true,
                ("lookup", [_, _, default]) => self.offers(default) || self.is_declared_so(expr),
                _ => false,
            },
            ExprKind::Attr(..) | ExprKind::Index(..) => self.is_declared_so(expr),
            _ => false,
        }
    }

    /// Whether the condition is, or includes, `result != null` or `result == null`.
    fn tests(&self, condition: &Expr, op: BinaryOp, result: &Expr) -> bool {
        let is_result = |side: &Expr| {
            let tried = side.args_of("try").and_then(<[_]>::first).unwrap_or(side);
            [side, tried].iter().any(|side| self.model.same_code(side, result.bare()))
        };
        condition.any(|part| {
            matches!(&part.kind, ExprKind::Binary(own, sides) if *own == op && sides[1].is_null() && is_result(&sides[0]))
        })
    }

    fn is_declared_so(&mut self, expr: &Expr) -> bool {
        let (model, project) = (self.model, self.model.project);
        let Some(module) = model.module(expr.span) else { return false };
        match model.reference(expr) {
            Some(Symbol::Local(name)) => module.local(&name).is_some_and(|local| self.offers(&local.value)),
            Some(Symbol::Variable(name)) => {
                let Some(variable) = module.variable(&name) else { return false };
                let mut passed = project.calls_to(module.id).filter_map(|(_, call)| call.body.value(&name));
                variable.body.value("nullable").and_then(Expr::as_bool) != Some(false)
                    && (variable.body.value("default").is_some_and(Expr::is_null)
                        || passed.any(|value| self.offers(value)))
            }
            _ => {
                let places = model.trace(expr).places;
                // A type with a default for the attribute ends the search, whatever its callers leave out.
                let mut said = places
                    .iter()
                    .filter_map(|place| optionality(project.module(place.module).block(&place.symbol)?, place));
                said.next().unwrap_or(false)
            }
        }
    }
}

/// Whether a variable's type has the attribute as `optional(T)`, with no default. `None` if it is not optional there.
fn optionality(variable: &Block, place: &Place) -> Option<bool> {
    let mut written = variable.body.value("type")?;
    let mut is_null_by_default = None;
    for hop in &place.path {
        let ExprKind::Call(constructor) = &written.bare().kind else { return None };
        written = constructor.args.first()?;
        is_null_by_default = None;
        if let ("object", Hop::Named(name)) = (constructor.name(), hop) {
            written = &written.item(name)?.value;
            if let Some([inner, default @ ..]) = written.args_of("optional") {
                (written, is_null_by_default) = (inner, Some(default.first().is_none_or(Expr::is_null)));
            }
        }
    }
    is_null_by_default
}
