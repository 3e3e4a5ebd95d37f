//! Tests that were meant to keep something absent away, and do not.

use super::defaults::allows_absence;
use super::reshape::is_blank;
use super::variable::Slot;
use crate::edit::Fix;
use crate::project::Version;
use crate::rules::Cx;
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::Type;

/// Reads null for a `read` that fails, if the code right around it is there to deal with null.
pub fn expected_null(cx: &Cx<'_>, read: &Expr) -> Option<Fix> {
    let whole = cx.site(read.span)?.with_steps();
    let site = whole.outermost();
    let is_in_compact = || site.up().and_then(|list| list.parent()?.args_of("compact")).is_some();
    let is_expected = match &site.parent()?.kind {
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => sides.iter().any(Expr::is_null),
        ExprKind::Call(call) => call.name() == "coalesce" && call.args.len() > 1,
        ExprKind::Tuple(_) => is_in_compact(),
        _ => false,
    };
    is_expected.then(|| Fix::evident("read null where it is absent", cx.edit.wrap(whole.expr, "try(", ", null)")))
}

/// Extends to null a test for presence that guards the use of `operand`, or the block it stands in.
pub fn in_guard(cx: &Cx<'_>, operand: &Expr) -> Option<Fix> {
    let site = cx.site(operand.span)?;
    let text = cx.edit.text(operand);
    let is_member = |base: &Expr, name: Option<&str>| {
        operand.as_member().is_some_and(|member| Some(member.name) == name && cx.edit.same_code(member.base, base))
    };
    let is_operand = |expr: &Expr| {
        let expr = expr.args_of("try").and_then(<[_]>::first).unwrap_or(expr);
        cx.edit.same_code(expr, operand) || expr.as_member().is_some_and(|own| is_member(own.base, Some(own.name)))
    };
    let extended = |test: &Expr| match (&test.kind, test.args_of("can"), test.args_of("contains")) {
        (ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), sides), ..)
            if is_operand(&sides[0]) && is_blank(&sides[1]) =>
        {
            let before = if *op == BinaryOp::Equal { "== null ||" } else { "!= null &&" };
            Some(cx.edit.wrap(test, &format!("{text} {before} "), ""))
        }
        (_, Some([read]), _) if is_operand(read) => {
            let is_plain = operand.base().is_some_and(|base| is_always_object(cx, base));
            let read = if is_plain { text.clone() } else { format!("try({text}, null)") };
            Some(vec![cx.edit.replace(test, &format!("{read} != null"))])
        }
        (.., Some([keys, name])) if keys.args_of("keys")?.iter().any(|base| is_member(base, name.as_str())) => {
            Some(vec![cx.edit.replace(test, &format!("try({text}, null) != null"))])
        }
        _ => None,
    };
    let switches = site.blocks.iter().filter_map(|block| block.body.value("count").or(block.body.value("for_each")));
    let mut edits = None;
    for root in switches.chain([&site.attribute.value]) {
        root.walk(&mut |test| {
            if !root.span.contains(operand.span) || test.span.end <= operand.span.start {
                edits = extended(test).or(edits.take());
            }
        });
    }
    Some(Fix::evident("test for null too", edits?))
}

/// Whether `expr` is surely an object, so that reading a declared attribute cannot fail.
fn is_always_object(cx: &Cx<'_>, expr: &Expr) -> bool {
    cx.open_values(expr).iter().any(|value| matches!(value.ty(), Type::Object(_)))
        && !cx.has_unseen_values(expr)
        && !cx.values(expr).iter().any(|value| value.is_null())
}

/// Gives a comparison that asks whether something is there, or switched on, its answer for a null `operand`.
pub fn answered(cx: &Cx<'_>, operand: &Expr) -> Option<Fix> {
    let read = cx.site(operand.span)?.with_steps().outermost();
    let subject = read.up().filter(|up| up.expr.args_of("length").is_some()).unwrap_or(read);
    let test = subject.parent()?;
    let ExprKind::Binary(op, sides) = &test.kind else { return None };
    let is_nothing = is_blank(&sides[1]) || sides[1].as_number() == Some(0.0);
    let answer = match op {
        _ if sides[0].span != subject.expr.span => return None,
        BinaryOp::Equal if is_nothing => true,
        BinaryOp::Equal if sides[1].is_constant() && sides[1].as_bool() != Some(false) => false,
        BinaryOp::NotEqual | BinaryOp::Greater if is_nothing => false,
        _ => return None,
    };
    let guard = format!("{} == null ? {answer} : ", cx.edit.text(operand));
    Some(Fix::evident("treat null as absent", cx.edit.wrap(test, &guard, "")))
}

/// Lets a module's default apply where a caller passes null, if the module has no use for null.
pub fn not_nullable(cx: &Cx<'_>, operand: &Expr) -> Option<Fix> {
    let slot = Slot::read_by(cx, operand).filter(|slot| slot.path.is_empty() && !slot.has_unseen_values(cx))?;
    let block = slot.block(cx).filter(|block| block.body.value("nullable").is_none())?;
    let default = block.body.attribute("default")?;
    let is_wanted = !default.value.is_null()
        && !default.value.is_empty_literal()
        && !cx.project.callers(slot.module).is_empty()
        && !cx.project.module(slot.module).supports_engines_before(Version(1, 1, 0))
        && !slot.uses(cx).iter().any(|read| allows_absence(cx, read));
    let edits = if block.body.blocks.is_empty() {
        cx.edit.append(block, "nullable = false")
    } else {
        vec![cx.edit.add_after(default.span(), "nullable = false")]
    };
    is_wanted.then(|| Fix::evident("let the default apply to null", edits))
}
