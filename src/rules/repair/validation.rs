//! Repairs to the condition of a variable's validation. Each must go on refusing bad values.

use super::demand::{Demand, demand};
use super::elements::{attribute_read, elements_have};
use super::nesting::is_list;
use super::reshape::is_blank;
use super::variable::Slot;
use crate::edit::{Edit, Fix};
use crate::rules::Cx;
use crate::source::Span;
use crate::syntax::{BinaryOp, Expr, ExprKind, Site, UnaryOp};
use crate::value::{Shape, Type, Value};

/// The site of `span`, if it lies in a validation's condition.
pub fn in_condition<'a>(cx: &Cx<'a>, span: Span) -> Option<Site<'a>> {
    cx.site(span).filter(|site| site.is_in("validation", "condition"))
}

/// Whether a condition can only accept more if `expr` turns from false to true. No plan that works can then change.
pub fn only_relaxes(cx: &Cx<'_>, expr: &Expr) -> bool {
    sense(cx, expr) == Some(true)
}

/// Whether `expr` being true speaks for a value or against it, in the condition that it stands in.
pub fn sense(cx: &Cx<'_>, expr: &Expr) -> Option<bool> {
    let site = cx.site(expr.span)?;
    ["validation", "precondition", "postcondition"].iter().find(|kind| site.is_in(kind, "condition"))?;
    // Past a filter, what grows is the length of a list and not the truth of its elements.
    let (mut is_for, mut counts) = (true, false);
    for parent in site.parents.iter().rev() {
        let holds = |part: &Expr| part.span.contains(expr.span);
        is_for ^= !match (&parent.kind, counts) {
            (ExprKind::Paren(_), _) => true,
            (ExprKind::Call(call), true) if matches!(call.name(), "length" | "flatten") => true,
            (ExprKind::Binary(op, sides), true) if holds(&sides[0]) => {
                counts = false;
                match (op, sides[1].as_number()) {
                    (BinaryOp::Equal, Some(0.0)) | (BinaryOp::Less | BinaryOp::LessOrEqual, _) => false,
                    (BinaryOp::Greater | BinaryOp::GreaterOrEqual, _) => true,
                    (BinaryOp::Equal, None) if sides[1].args_of("length").is_some() => true,
                    _ => return None,
                }
            }
            (_, true) => return None,
            (ExprKind::Tuple(_) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, _), _) => true,
            (ExprKind::Unary(UnaryOp::Not, _), _) => false,
            (ExprKind::Binary(BinaryOp::Equal, sides), _) => sides[1].as_bool()?,
            (ExprKind::Call(call), _) if matches!(call.name(), "alltrue" | "anytrue" | "try" | "flatten") => true,
            (ExprKind::Call(call), _) if call.name() == "contains" => call.args.get(1)?.as_bool()?,
            (ExprKind::Conditional(parts), _) if holds(&parts[0]) => {
                parts[1].as_bool().filter(|first| parts[2].as_bool() == Some(!first))?
            }
            (ExprKind::Conditional(_), _) => true,
            (ExprKind::For(for_), _) if holds(&for_.value) => true,
            (ExprKind::For(for_), _) if for_.condition.as_ref().is_some_and(holds) => {
                counts = true;
                true
            }
            _ => return None,
        };
    }
    (!counts).then_some(is_for)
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

/// Tests each element, where a condition treats the whole collection as one of them.
pub fn iterated(cx: &Cx<'_>, condition: &Expr) -> Option<Fix> {
    let mut reads: Vec<&Expr> = Vec::new();
    condition.walk(&mut |expr| {
        reads.extend(Some(expr).filter(|expr| expr.root().as_name().is_some() && is_read_as_element(cx, expr)));
    });
    let collection = *reads.first()?;
    reads.retain(|read| cx.edit.same_code(read, collection));
    let test = smallest_test(cx, collection.span.to(reads.last()?.span))?;
    let name = cx.edit.element_name(collection, test);
    let renames: Vec<Edit> = reads.iter().map(|read| Edit::replace(read.span, name.clone())).collect();
    let head = format!("{name} in {}", cx.edit.text(collection));
    Some(Fix::evident(
        "test every element",
        [over_each(cx, test, "alltrue", &head, &cx.edit.text_with(test.bare().span, &renames))],
    ))
}

fn is_read_as_element(cx: &Cx<'_>, expr: &Expr) -> bool {
    let values = cx.values(expr).into_iter().chain(cx.open_values(expr).into_iter().filter(|open| is_list(open)));
    let collections: Vec<&Value> = values.filter(|value| !value.is_null()).collect();
    let is_misread = |value: &&Value| match attribute_read(cx, expr) {
        Some((_, name)) => value.ty().field(name).is_none() && value.get(name).is_none() && elements_have(value, name),
        None => is_list(value) && value.ty().element().shape() == Shape::Primitive && demand(cx, expr) == Demand::One,
    };
    !collections.is_empty() && collections.iter().all(is_misread)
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
pub fn as_test(cx: &Cx<'_>, expr: &Expr, found: &Value) -> Option<Fix> {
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
        ExprKind::String(_) => return as_alternative(cx, expr),
        _ if found.ty() == Type::String && found.to_text().is_none_or(|text| text.parse::<bool>().is_err()) => {
            // Text is no truth value. Its default shows how "not set" is written.
            let default = Slot::read_by(cx, expr)?
                .written_default(cx)
                .filter(|default| default.is_null() || is_blank(default))?;
            ("test that it is set", cx.edit.wrap(expr, "", &format!(" != {}", cx.edit.text(default))))
        }
        _ if is_list(found) && found.ty().element() == Type::Bool => {
            return Some(
                Fix::evident("test that all are true", cx.edit.call("alltrue", expr))
                    .guess_if(in_condition(cx, expr.span).is_none()),
            );
        }
        _ => return None,
    };
    Some(Fix::evident(title, edits))
}

/// The `"b"` of `x == "a" || "b"`, as a comparison of its own.
fn as_alternative(cx: &Cx<'_>, text: &Expr) -> Option<Fix> {
    let mut first = cx.site(text.span)?.parent()?;
    while let ExprKind::Binary(BinaryOp::Or, sides) = &first.kind {
        first = &sides[0];
    }
    let ExprKind::Binary(BinaryOp::Equal, sides) = &first.kind else { return None };
    let subject = Some(&sides[0]).filter(|_| sides[1].as_str().is_some())?;
    Some(Fix::evident("compare with it too", [Edit::before(text.span, format!("{} == ", cx.edit.text(subject)))]))
}
