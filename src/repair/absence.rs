//! Tests that were meant to keep something absent away, and do not.

use super::defaults::allows_absence;
use super::reshape::is_blank;
use crate::edit::{Edit, Fix};
use crate::semantic::{Model, VariableSlot, attribute_read};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::terraform::Feature;
use crate::value::Type;

/// Reads null for a `read` that fails, if the code right around it is there to deal with null.
pub fn expected_null(model: &Model<'_>, read: &Expr) -> Option<Fix> {
    let whole = model.site(read.span)?.with_steps();
    let site = whole.outermost();
    let is_in_compact = || site.up().and_then(|list| list.parent()?.args_of("compact")).is_some();
    let is_expected = match &site.parent()?.kind {
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => sides.iter().any(Expr::is_null),
        ExprKind::Call(call) => call.name() == "coalesce" && call.args.len() > 1,
        ExprKind::Tuple(_) => is_in_compact(),
        _ => false,
    };
    if !is_expected {
        return None;
    }
    Some(Fix::evident("read null where it is absent", model.edit().wrap(whole.expr, "try(", ", null)")).extending())
}

/// Extends to null a test for presence that guards the use of `operand`, or the block it stands in.
pub fn in_guard(model: &Model<'_>, operand: &Expr) -> Option<Fix> {
    let site = model.site(operand.span)?;
    let text = model.edit().text(operand);
    let is_member = |base: &Expr, name: Option<&str>| {
        operand.as_member().is_some_and(|member| Some(member.name) == name && model.same_code(member.base, base))
    };
    let is_operand = |expr: &Expr| {
        let expr = expr.args_of("try").and_then(<[_]>::first).unwrap_or(expr);
        model.same_code(expr, operand) || expr.as_member().is_some_and(|own| is_member(own.base, Some(own.name)))
    };
    let extended = |test: &Expr| match (&test.kind, test.args_of("can"), test.args_of("contains")) {
        (ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), sides), ..)
            if is_operand(&sides[0]) && is_blank(&sides[1]) =>
        {
            let before = if *op == BinaryOp::Equal { "== null ||" } else { "!= null &&" };
            Some(model.edit().wrap(test, &format!("{text} {before} "), ""))
        }
        (_, Some([read]), _) if is_operand(read) => {
            let is_plain = operand.base().is_some_and(|base| is_always_object(model, base));
            let read = if is_plain { text.clone() } else { format!("try({text}, null)") };
            Some(vec![model.edit().replace(test, &format!("{read} != null"))])
        }
        (.., Some([keys, name])) if keys.args_of("keys")?.iter().any(|base| is_member(base, name.as_str())) => {
            Some(vec![model.edit().replace(test, &format!("try({text}, null) != null"))])
        }
        _ => None,
    };
    let switches = site.blocks.iter().filter_map(|block| block.count().or(block.for_each()));
    let mut edits = None;
    for root in switches.chain([&site.attribute.value]) {
        root.walk(&mut |test| {
            if !root.span.contains(operand.span) || test.span.end <= operand.span.start {
                edits = extended(test).or(edits.take());
            }
        });
    }
    Some(Fix::evident("test for null too", edits?).extending())
}

/// Whether `expr` is surely an object, so that reading a declared attribute cannot fail.
fn is_always_object(model: &Model<'_>, expr: &Expr) -> bool {
    model.open_values(expr).iter().any(|value| matches!(value.ty(), Type::Object(_)))
        && !model.has_unseen_values(expr)
        && !model.values(expr).iter().any(|value| value.is_null())
}

/// Gives a comparison that asks whether something is there, or switched on, its answer for a null `operand`.
pub fn answered(model: &Model<'_>, operand: &Expr) -> Option<Fix> {
    let read = model.site(operand.span)?.with_steps().outermost();
    let length = read.up().filter(|up| up.expr.args_of("length").is_some());
    let subject = length.as_ref().unwrap_or(&read);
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
    let text = model.edit().text(operand);
    let measures_text = length.is_some()
        && read.expr.bare().span == operand.span
        && sides[1].as_number() == Some(0.0)
        && is_declared_as(model, operand, |ty| *ty == Type::String);
    // Comparisons cannot fail, so these need no conditional even where `&&` and `||` evaluate both sides.
    let edits = match (measures_text, answer) {
        (true, true) => vec![model.edit().replace(test, &format!("{text} == null || {text} == \"\""))],
        (true, false) => vec![model.edit().replace(test, &format!("{text} != null && {text} != \"\""))],
        (false, _) => model.edit().wrap(test, &format!("{text} == null ? {answer} : "), ""),
    };
    Some(Fix::evident("treat null as absent", edits).extending())
}

/// Makes `condition` false for a null `object` with `try`, if all it does is to test one of the object's attributes.
pub fn tried_switch(model: &Model<'_>, condition: &Expr, object: &Expr) -> Option<Vec<Edit>> {
    let (read, name) = attribute_read(model, object)?;
    // `try` must have nothing else to hide, such as a misspelt name, a bad index or a key that a map lacks.
    let may_fail = |part: &Expr| match &part.kind {
        ExprKind::Name(_) => false,
        ExprKind::Attr(base, ..) => model.open_values(base).iter().any(|value| matches!(value.ty(), Type::Map(_))),
        _ => true,
    };
    let is_plain = !read.any(may_fail) && is_declared_as(model, object, |ty| ty.field(name).is_some());
    if !is_plain || model.project.engines(model.module(object.span)?.id).may_lack(Feature::Function("try")) {
        return None;
    }
    let is_read = |expr: &Expr| expr.bare().span == read.span;
    let fallback = match &condition.bare().kind {
        _ if is_read(condition) => "false",
        ExprKind::Binary(BinaryOp::Equal, sides)
            if is_read(&sides[0]) && sides[1].is_constant() && !sides[1].is_null() =>
        {
            "null"
        }
        _ => return None,
    };
    Some(model.edit().wrap(read, "try(", &format!(", {fallback})")))
}

/// Whether `expr` has such a type for every input.
fn is_declared_as(model: &Model<'_>, expr: &Expr, is_wanted: impl Fn(&Type) -> bool) -> bool {
    let values = model.open_values(expr);
    !values.is_empty() && values.iter().all(|value| is_wanted(&value.ty()))
}

/// Lets a module's default apply where a caller passes null, if the module has no use for null.
pub fn not_nullable(model: &Model<'_>, operand: &Expr) -> Option<Fix> {
    let slot =
        VariableSlot::read_by(model, operand).filter(|slot| slot.path.is_empty() && !slot.has_unseen_values(model))?;
    let block = slot.block(model).filter(|block| block.body.value("nullable").is_none())?;
    let default = block.body.attribute("default")?;
    let is_wanted = !default.value.is_null()
        && !default.value.is_empty_literal()
        && !model.project.calling_modules(slot.module).is_empty()
        && !model.project.engines(slot.module).may_lack(Feature::Nullable)
        && !slot.uses(model).iter().any(|read| allows_absence(model, read));
    if !is_wanted {
        return None;
    }
    let edits = if block.body.blocks.is_empty() {
        model.edit().append(block, "nullable = false")
    } else {
        vec![model.edit().add_after(default.span(), "nullable = false")]
    };
    Some(Fix::evident("let the default apply to null", edits).extending())
}
