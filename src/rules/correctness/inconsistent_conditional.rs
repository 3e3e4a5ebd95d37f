//! The two results of a conditional have no type in common.

use crate::edit::{Edit, Evidence, Fix};
use crate::eval::Problem;
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{container, is_switched, named_block};
use crate::rules::repair::nesting::{flattened, holds_lists, is_list, without_outer_brackets};
use crate::rules::repair::reshape::{as_one, empty, is_blank, reshaped};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{BinaryOp, Expr, ExprKind, Precedence};
use crate::value::{Shape, Type, Value};

pub const DOCS: Docs = Docs {
    name: "inconsistent-conditional",
    summary: "The two results of a conditional have no type in common",
    explanation: "Both results must convert to one type, whichever is taken. The fix gives an empty fallback the \
        right kind, removes brackets that nest a list, puts them around an object that a loop takes for its element, \
        or, where an object with mixed attributes falls back to nothing, uses null or a filter. Objects that differ \
        only in which attributes they have are chosen by index.",
    caveat: "Where both results hold something, which one is wrong is left to you, unless the readers show it. Unsafe \
        where `try` picks a result from several untyped values.",
    before: r#"
locals {
  labels = terraform.workspace == "prod" ? { tier = "gold" } : []
}
"#,
    after: r#"
locals {
  labels = terraform.workspace == "prod" ? { tier = "gold" } : {}
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Inconsistent(second) = &incident.problem else { return None };
    let expr = cx.expr(incident.site)?;
    let ExprKind::Conditional(parts) = &expr.kind else { return None };
    let (a, b) = ((&parts[1], &incident.found), (&parts[2], second));
    let message = match (a.1.describe(), b.1.describe()) {
        (first, second) if first == second => format!("both results are {first}, but of types that do not unify"),
        (first, second) => format!("one result is {first} and the other {second}"),
    };
    let fixes = [(a, b), (b, a)].into_iter().flat_map(|(own, other)| repairs(cx, expr, &parts[0], own, other));
    // `try(a, b)` over untyped values may give a list to one caller, for whom the fallback fits, and a map to another.
    let may_vary = |result: &Expr| {
        result.bare().args_of("try").is_some_and(|args| args.iter().filter(|arg| !arg.is_constant()).count() > 1)
            && cx.open_values(result).iter().all(|value| value.shape() == Shape::Unknown)
    };
    let risk = "a value of another kind, which works today, would fail";
    let fixes = fixes
        .chain(selected(cx, expr, parts, a.1, b.1))
        .map(|fix| fix.unsafe_if(parts[1..].iter().any(may_vary), risk));
    Some(Finding::new(expr.span, message).fixes(fixes))
}

/// Ways to make one result agree with the other.
fn repairs(
    cx: &Cx<'_>,
    conditional: &Expr,
    condition: &Expr,
    (own, value): (&Expr, &Value),
    (other, model): (&Expr, &Value),
) -> Vec<Fix> {
    let is_nothing = |expr: &Expr| is_blank(expr) || expr.as_bool() == Some(false);
    let is_count = cx.site(conditional.span).is_some_and(|site| site.attribute.key.name == "count");
    if is_count && other.as_number().is_some() && value.shape() != Shape::Primitive {
        return vec![Fix::plausible("count its elements", cx.edit.call("length", own))];
    }
    // The splat of a switched resource stands for its one instance, if the other result is a single value.
    if let ExprKind::Splat(splat) = &own.bare().kind
        && model.shape() == Shape::Primitive
        && demand(cx, conditional) != Demand::Many
        && named_block(cx, &splat.source).is_some_and(|block| is_switched(cx, block))
    {
        return vec![Fix::evident("take its one element", cx.edit.call("one", own))];
    }
    if is_nothing(own) && !is_nothing(other) {
        if is_read_as_element(cx, conditional, model) {
            let edits = cx.edit.wrap(other, "[", "]").into_iter().chain([Edit::replace(own.span, "[]")]);
            return vec![Fix::evident("make it a list of one", edits)];
        }
        let nothing = empty(model.shape()).or((model.ty() == Type::String).then_some("\"\""));
        let written = |code: &str| Fix::evident(format!("fall back to `{code}`"), [Edit::replace(own.span, code)]);
        let site = cx.site(conditional.span).map(|site| site.outermost());
        let takes_null = site.is_some_and(|site| {
            site.parent().map_or(site.is_in("output", "value"), |parent| parent.args_of("merge").is_some())
        });
        let null = (takes_null && model.shape() == Shape::Mapping).then(|| written("null"));
        return nothing
            .map(written)
            .into_iter()
            .chain(null)
            .chain(filtered(cx, conditional, condition, other, model))
            .collect();
    }
    if is_nothing(other) {
        return Vec::new();
    }
    if let Some(fix) = without_outer_brackets(cx, own).filter(|_| is_list(value) && !is_list(model)) {
        return vec![Fix { evidence: Evidence::Evident, ..fix }];
    }
    match (is_list(value), is_list(model)) {
        (true, true) if holds_lists(value) && !holds_lists(model) => flattened(cx, own, value),
        (false, true) => reshaped(cx, own, value, &Type::list(model.ty().element()))
            .into_iter()
            .map(|fix| fix.guess_if(demand(cx, conditional) == Demand::One))
            .collect(),
        (true, false) if demand(cx, conditional) != Demand::Many => as_one(cx, own, value, &model.ty()),
        _ => Vec::new(),
    }
}

/// Whether a loop over the conditional reads the object's own attributes from its element.
fn is_read_as_element(cx: &Cx<'_>, conditional: &Expr, object: &Value) -> bool {
    let Type::Object(fields) = object.ty() else { return false };
    let reads = fields.iter().flat_map(|field| cx.members_named(&field.name));
    reads.filter_map(|(_, read)| read.as_member()).any(|member| {
        !member.base.is_path("each", "value")
            && container(cx, member.base).is_some_and(|iterated| iterated.bare().span == conditional.span)
    })
}

/// Whether the condition tests for the presence of `full`, or of something that it takes a step into.
fn guards(cx: &Cx<'_>, condition: &Expr, full: &Expr) -> bool {
    let is_needed = |subject: &Expr| {
        cx.edit.same_code(subject, full.bare())
            || full.any(|part| part.base().is_some_and(|base| cx.edit.same_code(base, subject)))
    };
    condition.any(|test| match &test.kind {
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
            sides.iter().any(Expr::is_null) && sides.iter().any(is_needed)
        }
        _ => test.args_of("can").or(test.args_of("try")).and_then(<[_]>::first).is_some_and(is_needed),
    })
}

/// A `for` with a filter gives all of a value or an empty one, and converts nothing.
fn filtered(cx: &Cx<'_>, conditional: &Expr, condition: &Expr, full: &Expr, value: &Value) -> Option<Fix> {
    if guards(cx, condition, full) {
        return None;
    }
    let is_first = matches!(&conditional.kind, ExprKind::Conditional(parts) if parts[1].span == full.span);
    let test =
        if is_first { cx.edit.text(condition) } else { format!("!{}", cx.edit.operand(condition, Precedence::Unary)) };
    let (key, item, source) =
        (cx.edit.fresh_name("key", conditional), cx.edit.fresh_name("value", conditional), cx.edit.text(full));
    let code = match value.shape() {
        Shape::Mapping => format!("{{ for {key}, {item} in {source} : {key} => {item} if {test} }}"),
        Shape::Sequence => format!("[for {item} in {source} : {item} if {test}]"),
        _ => return None,
    };
    // The filter evaluates the full value even where the condition kept it from failing.
    let may_fail = cx.samples_by_context(full.span).any(|(context, samples)| {
        context.environment.is_some() && samples.iter().any(|sample| sample.value.is_unknown())
    });
    Some(Fix::evident("filter it instead", [cx.edit.replace(conditional, &code)]).guess_if(may_fail))
}

/// Two objects that agree on every attribute they share are both right, and an index chooses without converting.
fn selected(cx: &Cx<'_>, conditional: &Expr, parts: &[Expr; 3], a: &Value, b: &Value) -> Option<Fix> {
    fn agree(a: &Value, b: &Value) -> bool {
        let shared = a.entries().unwrap_or_default().iter().filter_map(|(key, own)| Some((own, b.get(key)?)));
        let in_step = a.elements().unwrap_or_default().iter().zip(b.elements().unwrap_or_default());
        a.is_null() || b.is_null() || (a.shape() == b.shape() && shared.chain(in_step).all(|(a, b)| agree(a, b)))
    }
    let holds_objects = |value: &Value| {
        value.members().next().is_some()
            && (value.entries().is_some() || value.members().all(|member| member.entries().is_some()))
    };
    let [condition, first, second] = parts;
    let code = format!("[{}, {}][{} ? 0 : 1]", cx.edit.text(first), cx.edit.text(second), cx.edit.text(condition));
    (holds_objects(a) && holds_objects(b) && agree(a, b))
        .then(|| Fix::plausible("choose by index, which converts nothing", [cx.edit.replace(conditional, &code)]))
}
