//! The two results of a conditional have no type in common.

use crate::edit::{Edit, Evidence, Fix};
use crate::eval::Problem;
use crate::repair::nesting::{flattened, holds_lists, is_list, without_outer_brackets};
use crate::repair::reshape::{as_one, empty, is_blank, reshaped};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, VariableSlot, container, is_switched, named_block, shape_of};
use crate::syntax::{BinaryOp, Expr, ExprKind, Precedence};
use crate::terraform::Demand;
use crate::value::{Shape, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

/// One result of the conditional.
#[derive(Clone, Copy)]
struct Branch<'a> {
    expr: &'a Expr,
    value: &'a Value,
}

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Inconsistent(second) = &incident.problem else { return None };
    let (first, second) = (incident.found.describe(), second.describe());
    let message = if first == second {
        format!("both results are {first}, but of types that do not unify")
    } else {
        format!("one result is {first} and the other {second}")
    };
    let mut finding = Finding::new(incident.site, message);
    // The declaration may be what is wrong.
    if let Some(ExprKind::Conditional(parts)) = model.expr(incident.site).map(|expr| &expr.kind) {
        for slot in parts[1..].iter().filter_map(|result| VariableSlot::read_by(model, result)) {
            finding =
                finding.related(slot.written_type(model).map(|written| written.span), "the type is declared here");
        }
    }
    Some(finding)
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Inconsistent(second) = &incident.problem else { return None };
    let expr = model.expr(incident.site)?;
    let ExprKind::Conditional(parts) = &expr.kind else { return None };
    let (first, second) =
        (Branch { expr: &parts[1], value: &incident.found }, Branch { expr: &parts[2], value: second });
    let mut fixes = Vec::from_iter(merged_unless_null(model, expr, parts));
    fixes.extend(agreeing(model, expr, &parts[0], first, second));
    fixes.extend(agreeing(model, expr, &parts[0], second, first));
    fixes.extend(selected(model, expr, parts, first.value, second.value));

    // `try(a, b)` over untyped values may give a list to one caller, for whom the fallback fits, and a map to another.
    let may_vary = parts[1..].iter().any(|result| {
        result.bare().args_of("try").is_some_and(|args| args.iter().filter(|arg| !arg.is_constant()).count() > 1)
            && model.open_values(result).iter().all(|value| value.shape() == Shape::Unknown)
    });
    let risk = "a value of another kind, which works today, would fail";
    Some(fixes.into_iter().map(|fix| fix.unsafe_if(may_vary, risk)).collect())
}

/// Ways to make one result agree with the other.
fn agreeing(model: &Model<'_>, conditional: &Expr, condition: &Expr, own: Branch<'_>, other: Branch<'_>) -> Vec<Fix> {
    let is_count = model.site(conditional.span).is_some_and(|site| site.is_in_count());
    if is_count && other.expr.as_number().is_some() && own.value.shape() != Shape::Primitive {
        return vec![Fix::plausible("count its elements", model.edit().call("length", own.expr))];
    }
    let wants = model.demand(conditional);
    // The splat of a switched resource stands for its one instance, if the other result is a single value.
    if let ExprKind::Splat(splat) = &own.expr.bare().kind
        && other.value.shape() == Shape::Primitive
        && wants != Demand::Many
        && named_block(model, &splat.source).is_some_and(|block| is_switched(model, block))
    {
        return vec![Fix::evident("take its one element", model.edit().call("one", own.expr))];
    }
    if is_nothing(other.expr) {
        return Vec::new();
    }
    if is_nothing(own.expr) {
        return other_fallback(model, conditional, condition, own.expr, other);
    }
    match (is_list(own.value), is_list(other.value)) {
        (true, true) if holds_lists(own.value) && !holds_lists(other.value) => flattened(model, own.expr, own.value),
        (false, true) => {
            let wrapped = reshaped(model, own.expr, own.value, &Type::list(other.value.ty().element()));
            wrapped.into_iter().map(|fix| fix.guess_if(wants == Demand::One)).collect()
        }
        (true, false) if let Some(fix) = without_outer_brackets(model, own.expr) => {
            vec![fix.with_evidence(Evidence::Evident)]
        }
        (true, false) if wants != Demand::Many => as_one(model, own.expr, own.value, &other.value.ty()),
        _ => Vec::new(),
    }
}

fn is_nothing(expr: &Expr) -> bool {
    is_blank(expr) || expr.as_bool() == Some(false)
}

/// `x == null ? {} : x` as a `merge`, which passes over null and converts nothing.
fn merged_unless_null(model: &Model<'_>, conditional: &Expr, [condition, then, otherwise]: &[Expr; 3]) -> Option<Fix> {
    let ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), sides) = &condition.bare().kind else {
        return None;
    };
    let (nothing, full) = if *op == BinaryOp::Equal { (then, otherwise) } else { (otherwise, then) };
    let is_guard =
        sides[1].is_null() && model.same_code(&sides[0], full) && nothing.as_object().is_some_and(<[_]>::is_empty);
    let is_one_element = model.all_values(full).into_iter().any(|value| is_read_as_element(model, conditional, value));
    if !is_guard || is_one_element || shape_of(model, full) != Shape::Mapping {
        return None;
    }
    let code = format!("merge({{}}, {})", model.edit().text(full));
    Some(Fix::evident("merge it into `{}`, which converts nothing", [model.edit().replace(conditional, &code)]))
}

/// Ways to say "nothing" in the place of `fallback` that agree with the `full` result.
fn other_fallback(
    model: &Model<'_>,
    conditional: &Expr,
    condition: &Expr,
    fallback: &Expr,
    full: Branch<'_>,
) -> Vec<Fix> {
    if is_read_as_element(model, conditional, full.value) {
        let edits = model.edit().wrap(full.expr, "[", "]").into_iter().chain([Edit::replace(fallback.span, "[]")]);
        return vec![Fix::evident("make it a list of one", edits)];
    }
    let written = |code: &str| Fix::evident(format!("fall back to `{code}`"), [Edit::replace(fallback.span, code)]);
    let mut fixes = Vec::new();
    if let Some(nothing) = empty(full.value.shape()) {
        fixes.push(written(nothing));
    } else if full.value.ty() == Type::String {
        fixes.push(written("\"\""));
    }
    let site = model.site(conditional.span).map(|site| site.outermost());
    let takes_null =
        site.is_some_and(|site| site.parent().map_or(site.is_in_output(), |parent| parent.args_of("merge").is_some()));
    if takes_null && full.value.shape() == Shape::Mapping {
        fixes.push(written("null"));
    }
    fixes.extend(filtered(model, conditional, condition, full.expr, full.value));
    fixes
}

/// Whether a loop over the conditional reads the object's own attributes from its element.
fn is_read_as_element(model: &Model<'_>, conditional: &Expr, object: &Value) -> bool {
    let Type::Object(fields) = object.ty() else { return false };
    let reads = fields.iter().flat_map(|field| model.members_named(&field.name));
    reads.filter_map(|read| read.expr.as_member()).any(|member| {
        !member.base.is_each_value()
            && container(model, member.base).is_some_and(|iterated| iterated.bare().span == conditional.span)
    })
}

/// Whether the condition tests for the presence of `full`, or of something that it takes a step into.
fn guards(model: &Model<'_>, condition: &Expr, full: &Expr) -> bool {
    let is_needed = |subject: &Expr| {
        model.same_code(subject, full.bare())
            || full.any(|part| part.base().is_some_and(|base| model.same_code(base, subject)))
    };
    condition.any(|test| match &test.kind {
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
            sides.iter().any(Expr::is_null) && sides.iter().any(is_needed)
        }
        _ => test.args_of("can").or(test.args_of("try")).and_then(<[_]>::first).is_some_and(is_needed),
    })
}

/// A `for` with a filter gives all of a value or an empty one, and converts nothing.
fn filtered(model: &Model<'_>, conditional: &Expr, condition: &Expr, full: &Expr, value: &Value) -> Option<Fix> {
    if guards(model, condition, full) {
        return None;
    }
    let is_first = matches!(&conditional.kind, ExprKind::Conditional(parts) if parts[1].span == full.span);
    let test = if is_first {
        model.edit().text(condition)
    } else {
        format!("!{}", model.edit().operand(condition, Precedence::Unary))
    };
    let (key, item, source) = (
        model.edit().fresh_name("key", conditional),
        model.edit().fresh_name("value", conditional),
        model.edit().text(full),
    );
    let code = match value.shape() {
        Shape::Mapping => format!("{{ for {key}, {item} in {source} : {key} => {item} if {test} }}"),
        Shape::Sequence => format!("[for {item} in {source} : {item} if {test}]"),
        _ => return None,
    };
    // The filter evaluates the full value even where the condition kept it from failing.
    let mut samples = model.concrete_contexts(full.span).flat_map(|context| model.samples_in(context, full.span));
    let may_fail = samples.any(|sample| sample.value.is_unknown());
    Some(Fix::evident("filter it instead", [model.edit().replace(conditional, &code)]).guess_if(may_fail))
}

/// Two objects that agree on every attribute they share are both right, and an index chooses without converting.
fn selected(model: &Model<'_>, conditional: &Expr, parts: &[Expr; 3], a: &Value, b: &Value) -> Option<Fix> {
    fn agree(a: &Value, b: &Value) -> bool {
        let shared = a.entries().unwrap_or_default().iter().filter_map(|(key, own)| Some((own, b.get(key)?)));
        let in_step = a.elements().unwrap_or_default().iter().zip(b.elements().unwrap_or_default());
        a.is_null() || b.is_null() || (a.shape() == b.shape() && shared.chain(in_step).all(|(a, b)| agree(a, b)))
    }
    let holds_objects = |value: &Value| {
        value.members().next().is_some()
            && (value.entries().is_some() || value.members().all(|member| member.entries().is_some()))
    };
    if !holds_objects(a) || !holds_objects(b) || !agree(a, b) {
        return None;
    }
    let [condition, first, second] = parts;
    let code = format!(
        "[{}, {}][{} ? 0 : 1]",
        model.edit().text(first),
        model.edit().text(second),
        model.edit().text(condition)
    );
    Some(Fix::plausible("choose by index, which converts nothing", [model.edit().replace(conditional, &code)]))
}
