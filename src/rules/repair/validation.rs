//! Repairs to the condition of a variable's validation. Each must go on refusing bad values.

use super::elements::elements_have;
use crate::edit::{Edit, Fix};
use crate::rules::Cx;
use crate::source::Span;
use crate::syntax::{BinaryOp, Expr, ExprKind, Site, UnaryOp};

/// The site of `span`, if it lies in a validation's condition.
pub fn in_condition<'a>(cx: &Cx<'a>, span: Span) -> Option<Site<'a>> {
    cx.site(span).filter(|site| site.is_in("validation", "condition"))
}

/// Whether a validation can only accept more if `expr` turns from false to true. No plan that works can then change.
pub fn only_relaxes(cx: &Cx<'_>, expr: &Expr) -> bool {
    let keeps_sense = |parent: &&Expr| match &parent.kind {
        ExprKind::Paren(_) | ExprKind::Tuple(_) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, _) => true,
        ExprKind::Call(call) => matches!(call.name(), "alltrue" | "anytrue" | "try" | "flatten"),
        ExprKind::Conditional(parts) => !parts[0].span.contains(expr.span),
        ExprKind::For(for_) => for_.value.span.contains(expr.span),
        _ => false,
    };
    in_condition(cx, expr.span).is_some_and(|site| site.parents.iter().all(keeps_sense))
}

/// The `!` that applies to `expr`, if one does.
pub fn negation<'a>(cx: &Cx<'a>, expr: &Expr) -> Option<&'a Expr> {
    cx.site(expr.span)?.outermost().parent().filter(|parent| match &parent.kind {
        ExprKind::Unary(op, _) => *op == UnaryOp::Not,
        ExprKind::Binary(BinaryOp::Equal, operands) => operands[1].as_bool() == Some(false),
        _ => false,
    })
}

/// `function([for name in collection : test])`, broken over lines if it is long.
pub fn over_each(cx: &Cx<'_>, place: &Expr, function: &str, head: &str, test: &str) -> Edit {
    let one_line = format!("{function}([for {head} : {test}])");
    cx.edit.replace(place, &cx.edit.fit(place, one_line, || format!("{function}([\nfor {head} :\n{test}\n])")))
}

/// Tests each element, where a condition reads an element's attribute off the whole collection.
pub fn iterated(cx: &Cx<'_>, condition: &Expr) -> Option<Fix> {
    let mut reads: Vec<(&Expr, &Expr)> = Vec::new();
    condition.walk(&mut |expr| {
        let Some(member) = expr.as_member().filter(|member| !member.base.is_splat_step()) else { return };
        let values = cx
            .values(member.base)
            .into_iter()
            .chain(cx.open_values(member.base).into_iter().filter(|open| super::nesting::is_list(open)));
        let is_elements = |value: &crate::value::Value| {
            !value.is_null() && value.ty().field(member.name).is_none() && value.get(member.name).is_none()
        };
        let collections: Vec<_> = values.filter(|value| !value.is_null()).collect();
        if !collections.is_empty()
            && collections.iter().all(|value| is_elements(value) && elements_have(value, member.name))
        {
            reads.push((expr, member.base));
        }
    });
    let (first, collection) = *reads.first()?;
    reads.retain(|(_, base)| cx.edit.same_code(base, collection));
    let test = smallest_test(cx, first.span.to(reads.last()?.0.span))?;
    let name = cx.edit.element_name(collection, test);
    let renames: Vec<Edit> = reads.iter().map(|(_, base)| Edit::replace(base.span, name.clone())).collect();
    let head = format!("{name} in {}", cx.edit.text(collection));
    Some(Fix::evident(
        "test every element",
        [over_each(cx, test, "alltrue", &head, &cx.edit.text_with(test.bare().span, &renames))],
    ))
}

/// Lets a null pass, where the condition cannot cope with one.
pub fn passing_null(cx: &Cx<'_>, nullable: &Expr, failing: Span) -> Option<Fix> {
    let site = in_condition(cx, failing)?;
    // The guard goes inside the loop that binds the name.
    let name = nullable.root().as_name()?;
    let in_loop = site
        .parents
        .iter()
        .rev()
        .filter_map(|parent| parent.as_for())
        .find(|for_| for_.head.value.name == name && for_.value.span.contains(failing));
    let test = in_loop.map_or(&site.attribute.value, |for_| &for_.value);
    Some(Fix::evident(
        "let null pass",
        cx.edit.wrap(test, &format!("{} == null ? true : ", cx.edit.text(nullable)), ""),
    ))
}

/// The smallest part of a condition that holds `span` and is a test by itself.
fn smallest_test<'a>(cx: &Cx<'a>, span: Span) -> Option<&'a Expr> {
    let mut site = in_condition(cx, span)?;
    loop {
        let is_test = site.parent().is_none_or(|parent| match &parent.kind {
            ExprKind::Binary(op, _) => matches!(op, BinaryOp::And | BinaryOp::Or),
            ExprKind::Conditional(parts) => !parts[0].span.contains(span),
            ExprKind::For(for_) => for_.value.span.contains(span),
            _ => false,
        });
        // Under a `!`, "every element" would turn into "not every element".
        if is_test && !site.parents.iter().any(|parent| matches!(parent.kind, ExprKind::Unary(..))) {
            return Some(site.expr);
        }
        site = site.up()?;
    }
}

/// Turns something that stands where a bool belongs into the test that it plainly means.
pub fn as_test(cx: &Cx<'_>, expr: &Expr, found: &crate::value::Value) -> Option<Fix> {
    let expr = expr.bare();
    let (title, edits) = match &expr.kind {
        ExprKind::Call(call) if matches!(call.name(), "regex" | "cidrhost" | "cidrnetmask" | "index") => {
            ("test that it succeeds", cx.edit.call("can", expr))
        }
        ExprKind::Call(call) if call.name() == "regexall" => {
            ("test that it matches", cx.edit.wrap(expr, "length(", ") > 0"))
        }
        ExprKind::Call(call) if call.name() == "length" => {
            ("test that it is not empty", cx.edit.wrap(expr, "", " > 0"))
        }
        _ if super::nesting::is_list(found) && found.ty().element() == crate::value::Type::Bool => {
            return Some(
                Fix::evident("test that all are true", cx.edit.call("alltrue", expr))
                    .guess_if(in_condition(cx, expr.span).is_none()),
            );
        }
        _ => return None,
    };
    Some(Fix::evident(title, edits))
}
