//! An element's attribute is read from a whole list, set or map.

use crate::edit::{Edit, Fix};
use crate::eval::{Problem, Refusal};
use crate::repair::current::{Visit, current_element, visits};
use crate::repair::nesting::{is_list, reflattened, unflattened_rows, without_brackets, without_outer_brackets};
use crate::repair::reshape::as_one;
use crate::repair::validation::{in_condition, iterated};
use crate::rule::{Causality, Docs, FaultRule, Finding, Group, blame, code};
use crate::semantic::{Incident, Model, container, elements_have, iterated_block, shape_of};
use crate::syntax::{Expr, ExprKind};
use crate::terraform::Demand;
use crate::value::{Shape, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "attribute-of-collection",
    summary: "An element's attribute is read from a whole list, set or map",
    explanation: "In a validation the fix tests every element. Elsewhere it removes brackets that nest a list once \
        too often, reads the attribute from every element where a list is wanted, or from the only element where one \
        value is. Within a repetition over that collection, it reads the current element.",
    caveat: "Where either one value or all of them could be meant, the choice is left to you.",
    before: r#"
variable "volumes" {
  type    = map(object({ tier = string }))
  default = { data = { tier = "flash" } }

  validation {
    condition     = var.volumes.tier != "tape"
    error_message = "Tape is gone."
  }
}
"#,
    after: r#"
variable "volumes" {
  type    = map(object({ tier = string }))
  default = { data = { tier = "flash" } }

  validation {
    condition     = alltrue([for volume in var.volumes : volume.tier != "tape"])
    error_message = "Tape is gone."
  }
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let found = &incident.found;
    let member = model.expr(incident.site)?.as_member()?;
    let is_collection = match incident.problem {
        Problem::NoAttributes(_) | Problem::NotIndexable | Problem::Call(_, Refusal::Argument { index: 0, .. }) => {
            is_list(found)
        }
        Problem::NoSuchKey(_) | Problem::Call(_, Refusal::MissingKey(_)) => {
            elements_have(found, member.name)
                && !matches!(found.ty().element(), Type::Mapping(_))
                && !is_iterator(model, member.base)
        }
        _ => false,
    };
    if !is_collection {
        return None;
    }
    let message =
        format!("{} is {}, so it has no attribute `{}`", code(model, member.base.span), found.describe(), member.name);
    let is_cause = is_list(found) && unflattened_rows(model, member.base).is_some();
    Some(blame(model, incident, message).causality(if is_cause { Causality::Cause } else { Causality::Independent }))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let (read, found) = (model.expr(incident.site)?, &incident.found);
    let base = read.as_member()?.base;
    if let Some(site) = in_condition(model, read.span) {
        return Some(vec![iterated(model, &site.attribute.value)?]);
    }
    if is_list(found)
        && let Some(rows) = unflattened_rows(model, base)
    {
        return Some(reflattened(model, rows));
    }
    if let Some(fix) = current(model, read, found) {
        return Some(vec![fix]);
    }
    if let ExprKind::Element = base.kind {
        let function = if is_list(found) { "flatten" } else { "values" };
        let edits = model.edit().call(function, container(model, base)?);
        return Some(vec![Fix::plausible(format!("take the {function}() of it first"), edits)]);
    }
    if let Some(fix) = without_outer_brackets(model, base).or_else(|| unnested(model, read, found)) {
        return Some(vec![fix]);
    }
    Some(one_or_all(model, read, found))
}

/// Where a loop's element is itself the collection, takes one level off what the loop is over.
fn unnested(model: &Model<'_>, read: &Expr, found: &Value) -> Option<Fix> {
    let element = read.as_member()?.base;
    let is_loop_variable = is_list(found) && element.as_name().is_some();
    if !is_loop_variable && !is_iterator_value(model, element) {
        return None;
    }
    let nested = container(model, element)?;
    if let Some(fix) = without_brackets(model, nested.bare()) {
        return Some(fix);
    }
    // With no name for the map's key, nothing is lost with it.
    let has_no_key = |visit: &Visit<'_>| visit.key.is_none() && visit.element == model.text(element.span);
    let edits = match shape_of(model, nested) {
        Shape::Sequence => model.edit().call("flatten", nested),
        Shape::Mapping if visits(model, element).iter().any(has_no_key) && is_in_key(model, read) => {
            model.edit().wrap(nested, "flatten(values(", "))")
        }
        _ => return None,
    };
    Some(Fix::plausible("flatten what is iterated", edits))
}

/// Within a repetition over the collection, its current element is meant.
fn current(model: &Model<'_>, read: &Expr, found: &Value) -> Option<Fix> {
    let member = read.as_member()?;
    let element = current_element(model, member.base)?;
    let is_own = |key: &Expr| key.is_count_index() || key.is_each_key();
    let late_key = model
        .parent(read)
        .filter(|parent| matches!(&parent.kind, ExprKind::Index(base, key) if base.span == read.span && is_own(key)));
    let holds_lists = found.members().any(|element| element.get(member.name).is_some_and(is_list));
    let edits = if member.name == "value" && !elements_have(found, "value") {
        vec![Edit::replace(read.span, element.as_str())]
    } else if !holds_lists && let Some(indexed) = late_key {
        vec![Edit::replace(member.base.span, element.as_str()), Edit::delete(read.span.until(indexed.span.after()))]
    } else if holds_lists || model.demand(read) != Demand::Many {
        vec![Edit::replace(member.base.span, element.as_str())]
    } else {
        return None;
    };
    Some(Fix::plausible(format!("read it from `{element}`"), edits))
}

/// A key is made for each single thing.
fn is_in_key(model: &Model<'_>, read: &Expr) -> bool {
    let Some(site) = model.site(read.span) else { return false };
    site.ancestors().filter_map(|parent| parent.as_for()?.key.as_ref()).any(|key| key.span.contains(read.span))
}

fn is_iterator(model: &Model<'_>, expr: &Expr) -> bool {
    iterated_block(model, expr).is_some()
}

fn is_iterator_value(model: &Model<'_>, expr: &Expr) -> bool {
    expr.base().is_some_and(|base| is_iterator(model, base))
}

fn one_or_all(model: &Model<'_>, read: &Expr, found: &Value) -> Vec<Fix> {
    let Some(member) = read.as_member() else { return Vec::new() };
    let base = member.base;
    if !elements_have(found, member.name) {
        // A list of one-key maps is a map that was never merged.
        if is_list(found) && found.members().any(|map| map.get(member.name).is_some()) {
            return vec![Fix::plausible("merge the maps into one", model.edit().wrap(base, "merge(", "...)"))];
        }
        return Vec::new();
    }
    let wants = if model.is_single_block(base) {
        Demand::One
    } else {
        model.demand(model.site(read.span).map_or(read, |site| site.with_steps().expr))
    };
    let all = match (&read.kind, found.shape()) {
        (ExprKind::Call(_), _) => {
            let name = model.edit().element_name(base, read);
            let each = model.edit().text_with(read.span, &[Edit::replace(base.span, name.clone())]);
            vec![model.edit().replace(read, &format!("[for {name} in {} : {each}]", model.edit().text(base)))]
        }
        (_, Shape::Mapping) => vec![Edit::before(base.span, "values("), Edit::after(base.span, ")[*]")],
        _ => vec![Edit::after(base.span, "[*]")],
    };
    let all = Fix::plausible("read it from every element", all).guess_if(wants != Demand::Many);
    if !is_list(found) {
        return vec![all];
    }
    let one = as_one(model, base, found, &Type::Any).into_iter();
    let is_one_meant = wants == Demand::One
        || (wants == Demand::Either
            && found.shape() == Shape::Sequence
            && !model.site(read.span).is_some_and(|site| site.is_in_output()));
    std::iter::once(all).chain(one.map(|fix| fix.guess_if(!is_one_meant))).collect()
}
