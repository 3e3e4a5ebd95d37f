//! Null reaches a place that needs a value.

use crate::edit::{Edit, Evidence, Fix};
use crate::eval::{Problem, Refusal, Role};
use crate::rules::repair::absence::{answered, expected_null, in_guard, not_nullable};
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::defaults::{allows_absence, revived, with_default};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{attribute_read, container, definition, shape_of, without_toset};
use crate::rules::repair::reshape::empty;
use crate::rules::repair::validation::{as_test, negation, passing_null};
use crate::rules::repair::variable::Slot;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Shape, Type, Value};

pub const DOCS: Docs = Docs {
    name: "null-value",
    summary: "Null reaches a place that needs a value",
    explanation: "A collection that is left out becomes an empty one. A test that was meant to keep the null away is \
        made to do so, and a validation lets null pass. A default that `optional()` defeats is made to apply. A \
        module's default applies to a null that is passed in, through `nullable = false`.",
    caveat: "What a template or argument should hold in place of null is left to you. A new default is unsafe if \
        it changes something that works.",
    before: r#"
variable "readers" {
  type    = map(string)
  default = null
}

resource "terraform_data" "reader" {
  for_each = var.readers
}
"#,
    after: r#"
variable "readers" {
  type    = map(string)
  default = {}
}

resource "terraform_data" "reader" {
  for_each = var.readers
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let place = match &incident.problem {
        Problem::Null(Role::Base) => "it has no attributes or elements".to_owned(),
        Problem::Null(Role::Template) => "a template cannot show null".to_owned(),
        Problem::Null(Role::ForEach | Role::DynamicForEach | Role::Collection) => "it cannot be iterated".to_owned(),
        Problem::Null(Role::ForEachElement) => "`for_each` takes no null".to_owned(),
        Problem::Null(_) => "a value is needed".to_owned(),
        Problem::Call(function, Refusal::Null { .. }) => format!("`{function}` takes no null"),
        _ => return None,
    };
    let (operand, found) = (cx.expr(incident.operand)?.bare(), &incident.found);
    let verb = if found.is_null() { "is" } else { "holds" };
    let finding = blame(cx, incident, format!("{} {verb} null, and {place}", code(cx, operand.span)));
    if !found.is_null() {
        return Some(finding.fix(without_nulls(cx, operand, found)));
    }
    let fix =
        defeated(cx, operand).or_else(|| passing_null(cx, operand, incident.site)).or_else(|| in_guard(cx, operand));
    let fix = fix.or_else(|| not_nullable(cx, operand));
    Some(match (fix, &incident.problem) {
        (Some(fix), _) => finding.fix(fix),
        (None, Problem::Null(Role::Base)) => finding.fixes(absent_object(cx, incident, operand)),
        (None, Problem::Null(Role::DynamicForEach)) if matches!(found.ty(), Type::Object(_)) => {
            finding.fix(Fix::plausible("make it a list of one or none", cx.edit.wrap(operand, "", "[*]")))
        }
        (None, Problem::Null(Role::Bool)) if found.ty() == Type::String => finding.fixes(as_test(cx, operand, found)),
        (None, Problem::Null(Role::Bool)) => {
            // Nobody writes `true` for a switch that is on anyway.
            let set: Vec<bool> = cx.values(operand).iter().filter_map(|value| value.as_bool()).collect();
            let is_opt_in = !set.is_empty() && set.iter().all(|is_on| *is_on);
            finding.fixes(by_default(cx, found, "false").map(|fix| fix.guess_if(!is_opt_in)))
        }
        (None, _) if found.shape() == Shape::Primitive => finding.fixes(answered(cx, operand)),
        (None, problem) => finding.fixes(absent_collection(cx, operand, found, problem)),
    })
}

fn without_nulls(cx: &Cx<'_>, collection: &Expr, found: &Value) -> Fix {
    let list = without_toset(collection);
    let name = cx.edit.element_name(list, list);
    let wrapper = if list.span == collection.span && found.shape() == Shape::Set { ["toset(", ")"] } else { ["", ""] };
    let edits = cx.edit.wrap(
        list,
        &format!("{}[for {name} in ", wrapper[0]),
        &format!(" : {name} if {name} != null]{}", wrapper[1]),
    );
    Fix::plausible("leave the nulls out", edits)
}

/// Revives the `lookup` or `try` whose null `operand` passes on.
fn defeated(cx: &Cx<'_>, operand: &Expr) -> Option<Fix> {
    let call = without_toset(definition(cx, without_toset(operand)));
    revived(cx, call, cx.values(call).into_iter().find(|value| value.is_null())?)
}

/// Replaces the null default that `found` came from, unless the code tells null apart.
fn by_default(cx: &Cx<'_>, found: &Value, default: &str) -> Option<Fix> {
    let variable = || {
        let site = cx.site(found.origin).filter(|site| site.is_in("variable", "default") && site.parents.is_empty())?;
        Some(Slot::whole(cx.module(found.origin)?.id, site.blocks.first()?.label(0)?))
    };
    let slot = Slot::declared_at(cx, found.origin).or_else(variable)?;
    let uses = slot
        .split()
        .map_or_else(|| cx.references(slot.module, &slot.symbol()), |(object, name)| object.readers(cx, name));
    let edit = with_default(cx, &slot, default).filter(|_| !uses.iter().any(|read| allows_absence(cx, read)))?;
    Some(Fix::evident(format!("default to `{default}`"), [edit]))
}

fn absent_collection(cx: &Cx<'_>, operand: &Expr, found: &Value, problem: &Problem) -> Vec<Fix> {
    let shape = Some(found.shape()).filter(|shape| *shape != Shape::Unknown).unwrap_or_else(|| shape_of(cx, operand));
    let shape = match problem {
        _ if shape != Shape::Unknown => shape,
        Problem::Null(Role::ForEach) => Shape::Mapping,
        Problem::Call(function, Refusal::Null { index: 0 })
            if matches!(function.as_str(), "lookup" | "keys" | "values") =>
        {
            Shape::Mapping
        }
        _ if demand(cx, operand) == Demand::Many => Shape::Sequence,
        _ => shape,
    };
    let Some(nothing) = empty(shape) else { return Vec::new() };
    let literal = cx.site(found.origin).filter(|site| {
        site.expr.is_null()
            && site.parent().is_some_and(|parent| {
                matches!(&parent.kind, ExprKind::Conditional(_))
                    || parent.args_of("lookup").or(parent.args_of("try")).is_some()
            })
    });
    let in_place = literal.filter(|site| {
        operand.span.contains(site.expr.span)
            || cx.expr(operand.span).is_some_and(|operand| definition(cx, operand).span.contains(site.expr.span))
    });
    let in_place =
        in_place.map(|site| Fix::evident(format!("write `{nothing}`"), [Edit::replace(site.expr.span, nothing)]));
    let text = cx.edit.text(operand);
    let at_use = Fix::evident(
        format!("use `{nothing}` for null"),
        [cx.edit.replace(operand, &format!("{text} != null ? {text} : {nothing}"))],
    );
    let is_short = operand.root().as_name().is_some();
    in_place.into_iter().chain(by_default(cx, found, nothing)).chain(is_short.then_some(at_use)).collect()
}

fn absent_object(cx: &Cx<'_>, incident: &Incident<'_>, object: &Expr) -> Vec<Fix> {
    let Some(site) = cx.site(incident.site).map(|site| site.with_steps()) else { return Vec::new() };
    let is_null = format!("{} == null", cx.edit.text(object));
    let is_off = |result: &Expr| result.as_number() == Some(0.0) || result.is_empty_literal() || result.is_null();
    // A switch inside an object that is left out is off.
    let switched = site.parents.iter().rev().find_map(|parent| match &parent.kind {
        ExprKind::Conditional(parts)
            if parts[0].span.contains(object.span) && is_off(&parts[2]) && negation(cx, site.expr).is_none() =>
        {
            Some(cx.edit.wrap(parent, &format!("{is_null} ? {} : (", cx.edit.text(&parts[2])), ")"))
        }
        ExprKind::For(for_) => for_
            .condition
            .as_ref()
            .filter(|filter| filter.span == site.expr.span)
            .map(|filter| cx.edit.wrap(filter, &format!("{is_null} ? false : "), "")),
        _ => None,
    });
    let has_defaults =
        matches!(incident.found.ty(), Type::Object(fields) if fields.iter().all(|field| field.optional.is_some()));
    let gives_value = attribute_read(cx, object).is_some_and(|(_, name)| {
        incident.found.ty().field(name).is_some_and(|field| {
            matches!(field.ty, Type::Object(_))
                || field.optional.as_ref().is_some_and(|optional| optional.default.is_some())
        })
    });
    let defaulted = by_default(cx, &incident.found, "{}")
        .filter(|_| has_defaults && gives_value)
        .map(|fix| Fix { evidence: Evidence::Plausible, ..fix });
    let lenient = Fix::guess("read null where it is absent", cx.edit.wrap(site.expr, "try(", ", null)"));
    let switched = switched.map(|edits| Fix::evident("treat null as switched off", edits));
    let tested = expected_null(cx, site.expr).or(switched).or_else(|| answered(cx, object));
    // Brackets make one element even of null; a splat makes none.
    let splat = container(cx, object).and_then(|list| match list.as_tuple()? {
        [only] if !matches!(object.kind, ExprKind::Index(..)) => Some(Fix::evident(
            "make it a list of one or none",
            [cx.edit.replace(list, &format!("{}[*]", cx.edit.term(only)))],
        )),
        _ => None,
    });
    tested.into_iter().chain(splat).chain(defaulted).chain([lenient]).collect()
}
