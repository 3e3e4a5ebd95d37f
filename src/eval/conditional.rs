//! `?:`, whose untaken result hides its errors but still gives its type.

use super::fault::Problem;
use super::gate::Shut;
use super::machine::Machine;
use super::marks::{Marks, Reach};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Kind, Shape, Type, Value, convert, unify};

/// One result of a conditional.
struct Branch {
    value: Value,
    failure: Failure,
}

/// Whether a result that is not surely taken fails, which changes the type that it gives.
#[derive(Clone, Copy, PartialEq)]
enum Failure {
    /// It does not, or it has the same type either way.
    Harmless,
    Possible,
    /// A literal with a failed member, or a call that gives a value although an argument is partly unknown.
    /// Its type is no ground for a fault, but is wrong too seldom to give up the other result's value for.
    Unlikely,
    /// A failed lookup or call has no type, so the other result is not converted.
    Untyped,
    /// It fails somewhere inside, and what type the engine makes of the rest is not certain.
    Partial,
}

impl Machine<'_> {
    #[inline(never)]
    pub fn conditional(&mut self, expr: &Expr, [condition, then, otherwise]: &[Expr; 3]) -> Value {
        let taken = self.condition(condition);
        let unsure = if taken.is_none() { self.reach_behind(condition) } else { Reach::Maybe };
        let a = self.branch(then, condition, Shut::Condition(false), taken, unsure);
        let b = self.branch(otherwise, condition, Shut::Condition(true), taken.map(|taken| !taken), unsure);
        let (chosen, other) = if taken == Some(false) { (&b, &a) } else { (&a, &b) };
        let has = |failure: Failure| a.failure == failure || b.failure == failure;
        if taken.is_some() && (other.failure == Failure::Untyped || is_untyped_null(&other.value)) {
            return chosen.value.clone();
        }
        let ty = if is_untyped_null(&a.value) {
            b.value.ty()
        } else if is_untyped_null(&b.value) {
            a.value.ty()
        } else if let Some(ty) = common_type(a.value.ty(), b.value.ty()) {
            self.doubt_if(!ty.is_exact() || !other.value.ty().is_exact() || has(Failure::Partial));
            ty
        } else if has(Failure::Partial) || ((has(Failure::Possible) || has(Failure::Unlikely)) && !self.is_open()) {
            // In the open context the types decide, as they do for `validate`.
            self.doom(expr.span);
            return Value::UNKNOWN;
        } else {
            return self.fail(Problem::Inconsistent(b.value), expr.span, then.span, &a.value);
        };
        let may_lose_type = |branch: &Branch| matches!(branch.failure, Failure::Possible | Failure::Partial);
        let result = match taken {
            Some(_) if is_untyped_null(&chosen.value) => {
                let is_typed =
                    other.failure == Failure::Harmless && (other.value.is_known() || other.value.is_unknown());
                let null = Value::null(if is_typed { ty } else { Type::Unknown }).at(chosen.value.origin);
                return if self.is_symbolic() { null.typed_by(&other.value) } else { null };
            }
            Some(_) if is_ragged(&chosen.value, &other.value, &ty) => Value::UNKNOWN,
            Some(_) => convert(&chosen.value, &ty).unwrap_or(Value::UNKNOWN),
            None => Value::unknown(ty.opened()),
        };
        if !may_lose_type(&a) && !may_lose_type(&b) {
            return result;
        }
        // Where one result may lose its type, the other may come through as it is.
        let unconverted = [(&a, &b), (&b, &a)].into_iter().filter(|(_, other)| may_lose_type(other));
        let types = unconverted.map(|(branch, _)| branch.value.ty()).filter(|ty| *ty != Type::Any);
        match Type::common(types.chain([result.ty()])) {
            ty if ty == result.ty() => result,
            ty => Value::unknown(ty.opened()),
        }
    }

    /// How surely the code is reached that depends on an unknown condition.
    pub fn reach_behind(&self, condition: &Expr) -> Reach {
        if self.is_open() && !tests_shape(condition) { Reach::Either } else { Reach::Maybe }
    }

    fn branch(
        &mut self,
        expr: &Expr,
        condition: &Expr,
        shut_by: Shut,
        is_taken: Option<bool>,
        unsure: Reach,
    ) -> Branch {
        let reach = match is_taken {
            Some(true) => {
                let value = self.through(condition, shut_by, |machine| machine.eval(expr));
                return Branch { value, failure: Failure::Harmless };
            }
            Some(false) => Reach::Never,
            None => unsure,
        };
        let (before, was_sensitive) = (self.frame.doubts, self.frame.marks.only(Marks::SENSITIVE));
        let ((value, doubts), failed) =
            self.behind(condition, shut_by, reach, |machine| (machine.eval(expr), machine.frame.doubts));
        let failure = match &expr.bare().kind {
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Template(_) => Failure::Harmless,
            _ if failed && has_no_type_on_failure(expr, &value) => Failure::Untyped,
            ExprKind::Tuple(_) | ExprKind::Object(_) if failed && !value.is_unknown() => Failure::Unlikely,
            _ if failed => Failure::Partial,
            ExprKind::Call(_) if value.is_unknown() => Failure::Possible,
            ExprKind::Call(_) if matches!(value.ty(), ty @ (Type::List(_) | Type::Map(_)) if !ty.is_exact()) => {
                Failure::Possible
            }
            ExprKind::Call(_) if doubts != before => Failure::Unlikely,
            // A plain reference to an unknown value is one doubt, and cannot fail.
            _ if value.is_unknown() && doubts.wrapping_sub(before) > 1 => Failure::Possible,
            _ => Failure::Harmless,
        };
        // With its type, a result that fails loses its mark.
        if failure == Failure::Untyped && is_taken.is_some() {
            self.frame.marks = self.frame.marks.without(Marks::SENSITIVE) | was_sensitive;
        }
        Branch { value, failure }
    }
}

/// Beside a list or map, the engine converts a tuple or object in two steps, and the second can fail on
/// members that the first had to make alike.
fn is_ragged(chosen: &Value, other: &Value, ty: &Type) -> bool {
    if !matches!((&chosen.kind, other.ty()), (Kind::Tuple(_), Type::List(_)) | (Kind::Object(_), Type::Map(_))) {
        return false;
    }
    let (members, element): (Vec<Type>, _) = (chosen.members().map(Value::ty).collect(), ty.element());
    element.shape() != Shape::Primitive
        && members.windows(2).any(|pair| pair[0] != pair[1])
        && unify(&members).is_some_and(|first_step| first_step != element)
}

/// Whether `expr`, which failed and left `value`, surely has no type. A failed splat may keep one.
pub fn has_no_type_on_failure(expr: &Expr, value: &Value) -> bool {
    match &expr.bare().kind {
        ExprKind::Call(_) => true,
        ExprKind::For(_) => matches!(value.kind, Kind::Unknown(Type::Unknown)),
        ExprKind::Attr(..) | ExprKind::Index(..) => {
            matches!(value.kind, Kind::Unknown(Type::Unknown))
                && !expr.any(|part| matches!(part.kind, ExprKind::Splat(_)))
        }
        _ => false,
    }
}

fn is_untyped_null(value: &Value) -> bool {
    matches!(value.kind, Kind::Null(Type::Any))
}

fn common_type(a: Type, b: Type) -> Option<Type> {
    if is_unlike_record(&a, &b) || is_unlike_record(&b, &a) {
        return None;
    }
    unify(&[a, b])
}

/// Objects with other attributes unify only as maps, and no map holds both the texts and the collections of a resource.
fn is_unlike_record(resource: &Type, object: &Type) -> bool {
    let (Some(record), Type::Object(_)) = (resource.record(), object) else { return false };
    let types = || record.members().iter().map(|member| &member.ty);
    object.is_exact()
        && !object.has_any()
        && record.member("id").is_some()
        // With half of its attributes missing, it is unlike the resource in any release.
        && record.names().filter(|name| object.field(name).is_some()).count() * 2 < record.members().len()
        && types().all(|ty| ty.shape() != Shape::Unknown)
        && types().any(|ty| ty.shape() != Shape::Primitive)
}

/// Whether a condition may ask what kind of value something is, so that a branch can be dead code on purpose.
fn tests_shape(condition: &Expr) -> bool {
    condition.any(
        |part| matches!(&part.kind, ExprKind::Call(call) if matches!(call.name(), "can" | "try" | "keys" | "lookup")),
    )
}
