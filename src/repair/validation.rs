//! Repairs to the condition of a variable's validation. Each must go on refusing bad values.

use std::collections::BTreeSet;

use super::nesting::is_list;
use super::reshape::is_blank;
use crate::edit::{Edit, Fix, attribute_step};
use crate::semantic::{Model, VariableSlot, attribute_read, elements_have};
use crate::source::Span;
use crate::syntax::{BinaryOp, Expr, ExprKind, Precedence, Site, UnaryOp};
use crate::terraform::Demand;
use crate::value::{Shape, Type, Value};

/// The site of `span`, if it lies in a validation's condition.
pub fn in_condition<'a>(model: &Model<'a>, span: Span) -> Option<Site<'a>> {
    model.site(span).filter(|site| site.is_in("validation", "condition"))
}

/// Whether a condition can only accept more if `expr` turns from false to true. No plan that works can then change.
pub fn only_relaxes(model: &Model<'_>, expr: &Expr) -> bool {
    sense(model, expr) == Some(true)
}

/// Whether `expr` being true speaks for a value or against it, in the condition that it stands in.
pub fn sense(model: &Model<'_>, expr: &Expr) -> Option<bool> {
    let site = model.site(expr.span)?;
    ["validation", "precondition", "postcondition"].iter().find(|kind| site.is_in(kind, "condition"))?;
    // Past a filter, what grows is the length of a list and not the truth of its elements.
    let (mut is_for, mut counts) = (true, false);
    for parent in site.ancestors() {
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
    if counts { None } else { Some(is_for) }
}

/// The `!` that applies to `expr`, if one does.
pub fn negation<'a>(model: &Model<'a>, expr: &Expr) -> Option<&'a Expr> {
    model.user(expr).filter(|parent| match &parent.kind {
        ExprKind::Unary(op, _) => *op == UnaryOp::Not,
        ExprKind::Binary(BinaryOp::Equal, operands) => operands[1].as_bool() == Some(false),
        _ => false,
    })
}

/// `function([for name in collection : test])`, broken over lines if it is long.
pub fn over_each(model: &Model<'_>, place: &Expr, function: &str, head: &str, test: &str) -> Edit {
    let one_line = format!("{function}([for {head} : {test}])");
    model
        .edit()
        .replace(place, &model.edit().fit(place, one_line, || format!("{function}([\nfor {head} :\n{test}\n])")))
}

/// Tests each element, where a condition treats the whole collection as one of them.
pub fn iterated(model: &Model<'_>, condition: &Expr) -> Option<Fix> {
    let mut reads = condition.find_all(|expr| expr.root().as_name().is_some() && is_read_as_element(model, expr));
    let collection = *reads.first()?;
    reads.retain(|read| model.same_code(read, collection));
    let test = smallest_test(model, collection.span.to(reads.last()?.span))?;
    let name = model.edit().element_name(collection, test);
    let mut edits: Vec<Edit> = reads.iter().map(|read| Edit::replace(read.span, name.clone())).collect();
    // A `can` that was false only because the read failed would now be true for anything.
    edits.extend(test.find_all(|_| true).into_iter().filter_map(answering).flatten());
    let mut each = model.edit().text_with(test.bare().span, &edits);
    for attribute in reads.iter().filter_map(|read| omissible_attribute(model, read)).collect::<BTreeSet<_>>() {
        each = format!("{name}{} == null ? true : {each}", attribute_step(attribute));
    }

    let head = format!("{name} in {}", model.edit().text(collection));
    Some(Fix::evident("test every element", [over_each(model, test.bare(), "alltrue", &head, &each)]))
}

/// The attribute that is read from a collection, if its elements may leave it null and the code does not ask for it.
fn omissible_attribute<'a>(model: &Model<'a>, collection: &Expr) -> Option<&'a str> {
    let (read, name) = attribute_read(model, collection)?;
    let element = model.open_values(collection).first()?.ty().element();
    let field = element.field(name)?;
    let is_tested = |part: &Expr| matches!(&part.kind, ExprKind::Binary(_, sides) if sides.iter().any(Expr::is_null));
    let takes_null = model
        .user(read)
        .is_some_and(|user| matches!(user.kind, ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, _)));
    let is_omissible = field.optional.is_some() && field.default().is_none() && !takes_null;
    if is_omissible && !model.site(read.span)?.attribute.value.any(is_tested) { Some(name) } else { None }
}

/// Makes a `can` around a test that never fails give the test's answer.
pub fn answering(expr: &Expr) -> Option<Vec<Edit>> {
    let [written] = expr.args_of("can")? else { return None };
    let (ExprKind::Call(can), test) = (&expr.kind, written.bare()) else { return None };
    // With a failing call inside, as in `can(regex(...) == x)`, the `can` does test something.
    let may_fail = |part: &Expr| {
        ["regex", "index", "cidrhost", "cidrnetmask", "tonumber"]
            .iter()
            .any(|function| part.args_of(function).is_some())
    };
    match &test.kind {
        _ if test.any(may_fail) => None,
        ExprKind::Call(call) if call.name() == "regexall" => Some(vec![Edit::replace(call.function.span, "regex")]),
        ExprKind::For(for_) if for_.key.is_none() && is_test(&for_.value) => {
            Some(vec![Edit::replace(can.function.span, "alltrue")])
        }
        _ if is_test(test) => Some(vec![Edit::replace(can.function.span, "try"), Edit::after(written.span, ", false")]),
        _ => None,
    }
}

/// Whether an expression answers true or false.
fn is_test(expr: &Expr) -> bool {
    match &expr.bare().kind {
        ExprKind::Call(call) => {
            matches!(call.name(), "contains" | "startswith" | "endswith" | "strcontains" | "alltrue" | "anytrue")
        }
        ExprKind::Binary(op, _) => op.precedence() <= Precedence::Comparison,
        _ => false,
    }
}

fn is_read_as_element(model: &Model<'_>, expr: &Expr) -> bool {
    let values = model.values(expr).into_iter().chain(model.open_values(expr).into_iter().filter(|open| is_list(open)));
    let collections: Vec<&Value> = values.filter(|value| !value.is_null()).collect();
    let is_misread = |value: &&Value| match attribute_read(model, expr) {
        Some((_, name)) => value.ty().field(name).is_none() && value.get(name).is_none() && elements_have(value, name),
        None => is_list(value) && value.ty().element().shape() == Shape::Primitive && model.demand(expr) == Demand::One,
    };
    !collections.is_empty() && collections.iter().all(is_misread)
}

/// Lets a null pass, where the condition cannot cope with one.
pub fn passing_null(model: &Model<'_>, nullable: &Expr, failing: Span) -> Option<Fix> {
    let site = in_condition(model, failing)?;
    // The guard goes inside the loop that binds the name.
    let name = nullable.root().as_name()?;
    let in_loop = site
        .ancestors()
        .filter_map(|parent| parent.as_for())
        .find(|for_| for_.head.value.name == name && for_.value.span.contains(failing));
    let test = in_loop.map_or(&site.attribute.value, |for_| &for_.value);
    Some(
        Fix::evident(
            "let null pass",
            model.edit().wrap(test, &format!("{} == null ? true : ", model.edit().text(nullable)), ""),
        )
        .extending(),
    )
}

/// The smallest part of a condition that holds `span` and is a test by itself.
fn smallest_test<'a>(model: &Model<'a>, span: Span) -> Option<&'a Expr> {
    let mut site = in_condition(model, span)?;
    loop {
        let is_test = site.parent().is_none_or(|parent| match &parent.kind {
            ExprKind::Binary(op, _) => matches!(op, BinaryOp::And | BinaryOp::Or),
            ExprKind::Conditional(parts) => !parts[0].span.contains(span),
            ExprKind::For(for_) => for_.value.span.contains(span),
            _ => false,
        });
        // Under a `!`, "every element" would turn into "not every element".
        if is_test && !site.ancestors().any(|parent| matches!(parent.kind, ExprKind::Unary(..))) {
            return Some(site.expr);
        }
        site = site.up()?;
    }
}

/// Turns something that stands where a bool belongs into the test that it plainly means.
pub fn as_test(model: &Model<'_>, expr: &Expr, found: &Value) -> Option<Fix> {
    let expr = expr.bare();
    let (title, edits) = match &expr.kind {
        ExprKind::Call(call) if matches!(call.name(), "regex" | "cidrhost" | "cidrnetmask" | "index") => {
            ("test that it succeeds", model.edit().call("can", expr))
        }
        ExprKind::Call(call) if call.name() == "regexall" => {
            ("test that it matches", model.edit().wrap(expr, "length(", ") > 0"))
        }
        ExprKind::Call(call) if call.name() == "length" => {
            ("test that it is not empty", model.edit().wrap(expr, "", " > 0"))
        }
        ExprKind::String(_) => return as_alternative(model, expr),
        _ if found.ty() == Type::String && found.to_text().is_none_or(|text| text.parse::<bool>().is_err()) => {
            // Text is no truth value. Its default shows how "not set" is written.
            let default = VariableSlot::read_by(model, expr)?
                .written_default(model)
                .filter(|default| default.is_null() || is_blank(default))?;
            ("test that it is set", model.edit().wrap(expr, "", &format!(" != {}", model.edit().text(default))))
        }
        _ if is_list(found) && found.ty().element() == Type::Bool => {
            return Some(
                Fix::evident("test that all are true", model.edit().call("alltrue", expr))
                    .guess_if(in_condition(model, expr.span).is_none()),
            );
        }
        _ => return None,
    };
    Some(Fix::evident(title, edits))
}

/// The `"b"` of `x == "a" || "b"`, as a comparison of its own.
fn as_alternative(model: &Model<'_>, text: &Expr) -> Option<Fix> {
    let mut first = model.parent(text)?;
    while let ExprKind::Binary(BinaryOp::Or, sides) = &first.kind {
        first = &sides[0];
    }
    let ExprKind::Binary(BinaryOp::Equal, sides) = &first.kind else { return None };
    let [subject, Expr { kind: ExprKind::String(_), .. }] = &**sides else { return None };
    Some(Fix::evident("compare with it too", [Edit::before(text.span, format!("{} == ", model.edit().text(subject)))]))
}
