//! Null reaches a place that needs a value.

use crate::edit::{Edit, Evidence, Fix};
use crate::eval::{Problem, Refusal, Role};
use crate::repair::absence::{answered, expected_null, in_guard, not_nullable, tried_switch};
use crate::repair::defaults::{allows_absence, revived, survives_conditional, with_default};
use crate::repair::reshape::empty;
use crate::repair::validation::{as_test, negation, passing_null};
use crate::rule::{Docs, FaultRule, Finding, Group, blame, code};
use crate::semantic::{Incident, Model, VariableSlot, attribute_read, container, definition, shape_of, without_toset};
use crate::syntax::{Expr, ExprKind};
use crate::terraform::Demand;
use crate::value::{Shape, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let place = match &incident.problem {
        Problem::Null(Role::Base) => "it has no attributes or elements",
        Problem::Null(Role::Template) => "a template cannot show null",
        Problem::Null(Role::ForEach | Role::DynamicForEach | Role::Collection) => "it cannot be iterated",
        Problem::Null(Role::ForEachElement) => "`for_each` takes no null",
        Problem::Call(function, _) => &format!("`{function}` takes no null"),
        _ => "a value is needed",
    };
    let operand = model.expr(incident.operand)?.bare();
    let verb = if incident.found.is_null() { "is" } else { "holds" };
    Some(blame(model, incident, format!("{} {verb} null, and {place}", code(model, operand.span))))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let (operand, found) = (model.expr(incident.operand)?.bare(), &incident.found);
    if !found.is_null() {
        return Some(vec![without_nulls(model, operand, found)]);
    }
    let as_meant = defeated(model, operand)
        .or_else(|| passing_null(model, operand, incident.site))
        .or_else(|| in_guard(model, operand))
        .or_else(|| not_nullable(model, operand));
    if let Some(fix) = as_meant {
        return Some(vec![fix]);
    }
    Some(match &incident.problem {
        Problem::Null(Role::Base) => absent_object(model, incident, operand),
        Problem::Null(Role::DynamicForEach) if matches!(found.ty(), Type::Object(_)) => {
            vec![Fix::plausible("make it a list of one or none", model.edit().wrap(operand, "", "[*]"))]
        }
        Problem::Null(Role::Bool) if found.ty() == Type::String => vec![as_test(model, operand, found)?],
        Problem::Null(Role::Bool) => {
            // Nobody writes `true` for a switch that is on anyway.
            let set: Vec<bool> = model.values(operand).iter().filter_map(|value| value.as_bool()).collect();
            let is_opt_in = !set.is_empty() && set.iter().all(|is_on| *is_on);
            vec![by_default(model, found, "false")?.guess_if(!is_opt_in)]
        }
        _ if found.shape() == Shape::Primitive => vec![answered(model, operand)?],
        problem => absent_collection(model, operand, found, problem),
    })
}

fn without_nulls(model: &Model<'_>, collection: &Expr, found: &Value) -> Fix {
    let list = without_toset(collection);
    let edits = filtered_in_place(model, list).unwrap_or_else(|| {
        let name = model.edit().element_name(list, list);
        let is_set = list.span == collection.span && found.shape() == Shape::Set;
        let (open, close) = if is_set { ("toset(", ")") } else { ("", "") };
        model.edit().wrap(list, &format!("{open}[for {name} in "), &format!(" : {name} if {name} != null]{close}"))
    });
    Fix::plausible("leave the nulls out", edits).extending()
}

/// Gives the filter to the loop that makes the list, if that gives its elements or one attribute of each.
fn filtered_in_place(model: &Model<'_>, list: &Expr) -> Option<Vec<Edit>> {
    // Joined to another filter by `&&`, the result would be evaluated where that one was to keep it from failing.
    let for_ = list.as_for().filter(|for_| for_.key.is_none() && for_.condition.is_none())?;
    // A test for null would be taken as the author's word that the objects on the way may be absent too.
    let element = for_.value.as_member().map_or(&for_.value, |member| member.base);
    let may_be_absent = element.span != for_.value.span && model.values(element).iter().any(|value| value.is_null());
    if element.as_name().is_none() || may_be_absent {
        return None;
    }
    Some(vec![Edit::after(for_.value.span, format!(" if {} != null", model.edit().text(&for_.value)))])
}

/// Revives the `lookup` or `try` whose null `operand` passes on.
fn defeated(model: &Model<'_>, operand: &Expr) -> Option<Fix> {
    let call = without_toset(definition(model, without_toset(operand)));
    revived(model, call, model.values(call).into_iter().find(|value| value.is_null())?)
}

/// Replaces the null default that `found` came from, unless the code tells null apart.
fn by_default(model: &Model<'_>, found: &Value, default: &str) -> Option<Fix> {
    let variable = || {
        let site = model.site(found.origin).filter(|site| site.is_in_default() && site.is_whole())?;
        Some(VariableSlot::whole(model.module(found.origin)?.id, site.blocks.first()?.label(0)?))
    };
    let slot = VariableSlot::declared_at(model, found.origin).or_else(variable)?;
    let uses = slot
        .split()
        .map_or_else(|| model.references(slot.module, &slot.symbol()), |(object, name)| object.readers(model, name));
    if uses.iter().any(|read| allows_absence(model, read)) {
        return None;
    }
    let edit = with_default(model, &slot, default)?;
    let fix = Fix::evident(format!("default to `{default}`"), [edit]);
    // The guard can leave a whole variable to its default, but reaches an omitted attribute only with a probe.
    Some(if slot.path.is_empty() { fix } else { fix.extending() })
}

fn absent_collection(model: &Model<'_>, operand: &Expr, found: &Value, problem: &Problem) -> Vec<Fix> {
    let shape =
        Some(found.shape()).filter(|shape| *shape != Shape::Unknown).unwrap_or_else(|| shape_of(model, operand));
    let shape = match problem {
        _ if shape != Shape::Unknown => shape,
        Problem::Null(Role::ForEach) => Shape::Mapping,
        Problem::Call(function, Refusal::Null { index: 0 })
            if matches!(function.as_str(), "lookup" | "keys" | "values") =>
        {
            Shape::Mapping
        }
        _ if model.demand(operand) == Demand::Many => Shape::Sequence,
        _ => shape,
    };
    // Taking an element fails on an empty collection too.
    let takes_element = matches!(problem, Problem::Call(function, _) if function == "element");
    let Some(nothing) = empty(shape).filter(|_| !takes_element) else { return Vec::new() };
    let text = model.edit().text(operand);
    let is_settled = survives_conditional(model, operand);
    // In the head of a loop, a conditional's colon is hard to tell from the loop's own.
    let is_loop_head =
        model.parent(operand).and_then(Expr::as_for).is_some_and(|for_| for_.head.collection.span == operand.span);
    let code = if is_loop_head && is_settled {
        format!("coalesce({text}, {nothing})")
    } else {
        format!("{text} != null ? {text} : {nothing}")
    };
    let at_use = Fix::evident(format!("use `{nothing}` for null"), [model.edit().replace(operand, &code)]);
    let mut fixes: Vec<Fix> =
        at_origin(model, operand, found, nothing).into_iter().chain(by_default(model, found, nothing)).collect();
    // Anything but a reference is too long to write twice.
    if operand.root().as_name().is_some() {
        fixes.push(at_use.extending_if(is_settled));
    }
    fixes
}

/// Writes `nothing` for a null that a conditional, `lookup` or `try` gives to `operand` as its fallback.
fn at_origin(model: &Model<'_>, operand: &Expr, found: &Value, nothing: &str) -> Option<Fix> {
    let site = model.site(found.origin).filter(|site| site.expr.is_null())?;
    let (null, parent) = (site.expr.span, site.parent()?);
    if !operand.span.contains(null) && !definition(model, operand).span.contains(null) {
        return None;
    }
    let converts_nothing = match &parent.kind {
        ExprKind::Conditional(parts) => {
            parts[1..].iter().all(|result| result.span == null || survives_conditional(model, result))
        }
        _ if parent.args_of("lookup").or(parent.args_of("try")).is_some() => true,
        _ => return None,
    };
    Some(Fix::evident(format!("write `{nothing}`"), [Edit::replace(null, nothing)]).extending_if(converts_nothing))
}

fn absent_object(model: &Model<'_>, incident: &Incident<'_>, object: &Expr) -> Vec<Fix> {
    let Some(site) = model.site(incident.site).map(|site| site.with_steps()) else { return Vec::new() };
    let is_null = format!("{} == null", model.edit().text(object));
    let is_off = |result: &Expr| result.as_number() == Some(0.0) || result.is_empty_literal() || result.is_null();
    // A switch inside an object that is left out is off.
    let switched = site.ancestors().find_map(|parent| match &parent.kind {
        ExprKind::Conditional(parts)
            if parts[0].span.contains(object.span) && is_off(&parts[2]) && negation(model, site.expr).is_none() =>
        {
            let nested =
                || model.edit().wrap(parent, &format!("{is_null} ? {} : (", model.edit().text(&parts[2])), ")");
            Some(tried_switch(model, &parts[0], object).unwrap_or_else(nested))
        }
        ExprKind::For(for_) => for_
            .condition
            .as_ref()
            .filter(|filter| filter.span == site.expr.span)
            .map(|filter| model.edit().wrap(filter, &format!("{is_null} ? false : "), "")),
        _ => None,
    });
    let has_defaults =
        matches!(incident.found.ty(), Type::Object(fields) if fields.iter().all(|field| field.optional.is_some()));
    let gives_value = attribute_read(model, object).is_some_and(|(_, name)| {
        incident.found.ty().field(name).is_some_and(|field| {
            matches!(field.ty, Type::Object(_))
                || field.optional.as_ref().is_some_and(|optional| optional.default.is_some())
        })
    });
    let defaulted = if has_defaults && gives_value { by_default(model, &incident.found, "{}") } else { None };
    let defaulted = defaulted.map(|fix| fix.with_evidence(Evidence::Plausible));
    let lenient = Fix::guess("read null where it is absent", model.edit().wrap(site.expr, "try(", ", null)"));
    let switched = switched.map(|edits| Fix::evident("treat null as switched off", edits));
    let tested = expected_null(model, site.expr).or(switched).or_else(|| answered(model, object));
    // Brackets make one element even of null; a splat makes none.
    let splat = container(model, object).and_then(|list| match list.as_tuple()? {
        [only] if !matches!(object.kind, ExprKind::Index(..)) => Some(Fix::evident(
            "make it a list of one or none",
            [model.edit().replace(list, &format!("{}[*]", model.edit().term(only)))],
        )),
        _ => None,
    });
    tested.into_iter().chain(splat).map(Fix::extending).chain(defaulted).chain([lenient.extending()]).collect()
}
