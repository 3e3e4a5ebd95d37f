//! `?:`, whose untaken result hides its errors but still gives its type.

use super::fault::Problem;
use super::machine::Machine;
use super::marks::Reach;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Kind, Type, Value, convert, unify};

impl Machine<'_> {
    pub fn conditional(&mut self, expr: &Expr, [condition, then, otherwise]: &[Expr; 3]) -> Value {
        let taken = self.bool_operand(condition);
        let mut result = |branch: &Expr, when: bool| match taken {
            Some(taken) if taken == when => (self.eval(branch), false),
            Some(_) => self.aside(Reach::Never, |machine| machine.eval(branch)),
            None => self.aside(Reach::Maybe, |machine| machine.eval(branch)),
        };
        let ((a, a_failed), (b, b_failed)) = (result(then, true), result(otherwise, false));
        let chosen = taken.map(|taken| if taken { &a } else { &b });
        let is_untyped_null = |value: &Value| matches!(value.kind, Kind::Null(Type::Any));
        let ty = if is_untyped_null(&a) {
            b.ty()
        } else if is_untyped_null(&b) {
            a.ty()
        } else if let Some(chosen) = chosen
            && ((a_failed && has_no_type_on_failure(then)) || (b_failed && has_no_type_on_failure(otherwise)))
        {
            return chosen.clone();
        } else if a_failed || b_failed {
            unify(&[a.ty(), b.ty()]).unwrap_or(Type::Unknown)
        } else {
            match unify(&[a.ty(), b.ty()]) {
                Some(ty) => ty,
                None => return self.fail(Problem::Inconsistent(b), expr.span, then.span, &a),
            }
        };
        match chosen {
            Some(chosen) if is_untyped_null(&a) != is_untyped_null(&b) && !is_untyped_null(chosen) => chosen.clone(),
            Some(chosen) => convert(chosen, &ty).unwrap_or(Value::UNKNOWN),
            None => Value::unknown(ty.opened()),
        }
    }
}

/// A failed lookup or call has no type, so the other result is not converted.
fn has_no_type_on_failure(expr: &Expr) -> bool {
    matches!(expr.bare().kind, ExprKind::Attr(..) | ExprKind::Index(..) | ExprKind::Call(_))
}
