//! An element's attribute is read from a whole list, set or map.

use crate::edit::{Edit, Fix};
use crate::eval::{Problem, Refusal};
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{container, elements_have, iterated_block, shape_of};
use crate::rules::repair::nesting::{is_list, without_outer_brackets};
use crate::rules::repair::reshape::as_one;
use crate::rules::repair::validation::{in_condition, iterated};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Shape, Type, Value};

pub const DOCS: Docs = Docs {
    name: "attribute-of-collection",
    summary: "An element's attribute is read from a whole list, set or map",
    explanation: "In a validation the fix tests every element. Elsewhere it removes brackets that nest a list once too \
        often, reads the attribute from every element where a list is wanted, or from the only element where \
        one value is.",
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
    if let ExprKind::Element = member.base.kind {
        let source = container(cx, member.base)?;
        let function = if is_list(found) { "flatten" } else { "values" };
        return Some(
            finding.fix(Fix::plausible(format!("take the {function}() of it first"), cx.edit.call(function, source))),
        );
    }
    let nested = container(cx, member.base)
        .filter(|_| is_list(found) && member.base.as_name().is_some() || is_iterator_value(cx, member.base));
    let flat = without_outer_brackets(cx, member.base).or_else(|| {
        let list = nested.filter(|list| shape_of(cx, list) == Shape::Sequence)?;
        Some(Fix::plausible("flatten the list that is iterated", cx.edit.call("flatten", list)))
    });
    match flat {
        Some(fix) => Some(finding.fix(fix)),
        None => Some(finding.fixes(one_or_all(cx, read, found))),
    }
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
