//! An element's attribute is read from a whole list, set or map.

use crate::edit::{Edit, Fix};
use crate::eval::{Problem, Refusal};
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::current::{current_element, visits};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{container, elements_have, iterated_block, shape_of};
use crate::rules::repair::nesting::{is_list, without_brackets, without_outer_brackets};
use crate::rules::repair::reshape::as_one;
use crate::rules::repair::validation::{in_condition, iterated};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Shape, Type, Value};

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let found = &incident.found;
    let read = cx.expr(incident.site)?;
    let member = read.as_member()?;
    let is_collection = match incident.problem {
        Problem::NoAttributes(_) | Problem::NotIndexable | Problem::Call(_, Refusal::Argument { index: 0, .. }) => {
            is_list(found)
        }
        Problem::NoSuchKey(_) | Problem::Call(_, Refusal::MissingKey(_)) => {
            elements_have(found, member.name)
                && !matches!(found.ty().element(), Type::Mapping(_))
                && !is_iterator(cx, member.base)
        }
        _ => false,
    };
    if !is_collection {
        return None;
    }
    let message =
        format!("{} is {}, so it has no attribute `{}`", code(cx, member.base.span), found.describe(), member.name);
    let finding = blame(cx, incident, message);
    if let Some(site) = in_condition(cx, read.span) {
        return Some(finding.fixes(iterated(cx, &site.attribute.value)));
    }
    if let Some(fix) = current(cx, read, found) {
        return Some(finding.fix(fix));
    }
    if let ExprKind::Element = member.base.kind {
        let source = container(cx, member.base)?;
        let function = if is_list(found) { "flatten" } else { "values" };
        return Some(
            finding.fix(Fix::plausible(format!("take the {function}() of it first"), cx.edit.call(function, source))),
        );
    }
    let nested = container(cx, member.base)
        .filter(|_| is_list(found) && member.base.as_name().is_some() || is_iterator_value(cx, member.base));
    let wrapped = nested.and_then(|list| without_brackets(cx, list.bare()));
    let flat = without_outer_brackets(cx, member.base).or(wrapped).or_else(|| {
        let edits = match shape_of(cx, nested?) {
            Shape::Sequence => cx.edit.call("flatten", nested?),
            // With no name for the map's key, nothing is lost with it.
            Shape::Mapping
                if visits(cx, member.base)
                    .iter()
                    .any(|visit| visit.key.is_none() && visit.element == cx.text(member.base.span))
                    && is_in_key(cx, read) =>
            {
                cx.edit.wrap(nested?, "flatten(values(", "))")
            }
            _ => return None,
        };
        Some(Fix::plausible("flatten what is iterated", edits))
    });
    match flat {
        Some(fix) => Some(finding.fix(fix)),
        None => Some(finding.fixes(one_or_all(cx, read, found))),
    }
}

/// Within a repetition over the collection, its current element is meant.
fn current(cx: &Cx<'_>, read: &Expr, found: &Value) -> Option<Fix> {
    let member = read.as_member()?;
    let element = current_element(cx, member.base)?;
    let is_own = |key: &Expr| key.is_path("count", "index") || key.is_path("each", "key");
    let late_key = cx
        .site(read.span)?
        .parent()
        .filter(|parent| matches!(&parent.kind, ExprKind::Index(base, key) if base.span == read.span && is_own(key)));
    let holds_lists = found.members().any(|element| element.get(member.name).is_some_and(is_list));
    let edits = match late_key.filter(|_| !holds_lists) {
        _ if member.name == "value" && !elements_have(found, "value") => {
            vec![Edit::replace(read.span, element.as_str())]
        }
        Some(indexed) => {
            vec![Edit::replace(member.base.span, element.as_str()), Edit::delete(read.span.until(indexed.span.after()))]
        }
        None if holds_lists || demand(cx, read) != Demand::Many => {
            vec![Edit::replace(member.base.span, element.as_str())]
        }
        None => return None,
    };
    Some(Fix::plausible(format!("read it from `{element}`"), edits))
}

/// A key is made for each single thing.
fn is_in_key(cx: &Cx<'_>, read: &Expr) -> bool {
    let keys =
        cx.site(read.span).into_iter().flat_map(|site| site.parents).filter_map(|parent| parent.as_for()?.key.as_ref());
    keys.into_iter().any(|key| key.span.contains(read.span))
}

fn is_iterator(cx: &Cx<'_>, expr: &Expr) -> bool {
    iterated_block(cx, expr).is_some()
}

fn is_iterator_value(cx: &Cx<'_>, expr: &Expr) -> bool {
    expr.base().is_some_and(|base| is_iterator(cx, base))
}

fn one_or_all(cx: &Cx<'_>, read: &Expr, found: &Value) -> Vec<Fix> {
    let Some(member) = read.as_member() else { return Vec::new() };
    let base = member.base;
    if !elements_have(found, member.name) {
        // A list of one-key maps is a map that was never merged.
        let has_key = is_list(found) && found.members().any(|map| map.get(member.name).is_some());
        return has_key
            .then(|| Fix::plausible("merge the maps into one", cx.edit.wrap(base, "merge(", "...)")))
            .into_iter()
            .collect();
    }
    let wants = demand(cx, cx.site(read.span).map_or(read, |site| site.with_steps().expr));
    let all = match (&read.kind, found.shape()) {
        (ExprKind::Call(_), _) => {
            let name = cx.edit.element_name(base, read);
            let each = cx.edit.text_with(read.span, &[Edit::replace(base.span, name.clone())]);
            vec![cx.edit.replace(read, &format!("[for {name} in {} : {each}]", cx.edit.text(base)))]
        }
        (_, Shape::Mapping) => vec![Edit::before(base.span, "values("), Edit::after(base.span, ")[*]")],
        _ => vec![Edit::after(base.span, "[*]")],
    };
    let all = Fix::plausible("read it from every element", all).guess_if(wants != Demand::Many);
    let one = as_one(cx, base, found, &Type::Any).into_iter().filter(|_| is_list(found));
    let is_one_meant = wants == Demand::One
        || (wants == Demand::Either
            && found.shape() == Shape::Sequence
            && !cx.site(read.span).is_some_and(|site| site.is_in("output", "value")));
    std::iter::once(all).chain(one.map(|fix| fix.guess_if(!is_one_meant))).collect()
}
