//! `contains` looks for a value of a type that no element has.

use crate::edit::{Edit, Fix};
use crate::eval::{Oddity, Problem};
use crate::repair::nesting::flattened;
use crate::repair::validation::{negation, only_relaxes, over_each, sense};
use crate::rule::{Docs, FaultRule, Finding, Group, blame};
use crate::semantic::{Incident, Model, definition};
use crate::source::quote;
use crate::syntax::Expr;
use crate::value::{Kind, Shape, Type, Value, convert};

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "contains-collection",
    summary: "`contains` looks for a value of a type that no element has",
    explanation: "`contains` does not convert, and compares its second argument as a whole, so a set is never found \
        among strings. The fix tests each element; under `!` it means \"none of\".",
    caveat: "Safe where it only makes a validation accept what it was meant to. Anywhere else the answer may \
        change, so it is unsafe.",
    before: r#"
variable "kinds" {
  type    = set(string)
  default = ["audit"]

  validation {
    condition     = contains(["audit", "slow"], var.kinds)
    error_message = "Unknown kind."
  }
}
"#,
    after: r#"
variable "kinds" {
  type    = set(string)
  default = ["audit"]

  validation {
    condition     = alltrue([for kind in var.kinds : contains(["audit", "slow"], kind)])
    error_message = "Unknown kind."
  }
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::NeverContained(elements)) = &incident.problem else { return None };
    let [haystack, needle] = model.expr(incident.site)?.args_of("contains")? else { return None };
    let found = &incident.found;
    // An untyped value may be of several kinds on purpose.
    let is_always = |expr: &Expr, ty: &Type| {
        let is_alike =
            |value: &&Value| value.shape() == ty.shape() && (ty.shape() != Shape::Primitive || value.ty() == *ty);
        !model.has_unseen_values(expr) && model.values(expr).iter().all(is_alike)
    };
    let is_certain = incident.is_proven
        || (is_always(needle, &found.ty()) && (haystack.is_constant() || is_always(haystack, &elements.ty())));
    if !is_certain {
        return None;
    }
    let message =
        format!("`contains` looks for {} in {}, so it is always false", found.describe(), elements.describe());
    Some(blame(model, incident, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Odd(Oddity::NeverContained(elements)) = &incident.problem else { return None };
    let call = model.expr(incident.site)?;
    let [haystack, needle] = call.args_of("contains")? else { return None };
    let (found, element) = (&incident.found, elements.ty().element());
    let fix = match (found.shape(), element.shape()) {
        (Shape::Sequence | Shape::Set, Shape::Primitive) => each_element(model, call, haystack, needle),
        (Shape::Set, Shape::Sequence) => converted(model, haystack, "toset")?,
        (Shape::Sequence, Shape::Sequence) if !matches!(found.kind, Kind::Tuple(_)) => {
            converted(model, haystack, "tolist")?
        }
        (Shape::Primitive, Shape::Sequence | Shape::Set) => flattened(model, haystack, elements).into_iter().next()?,
        (Shape::Primitive, Shape::Primitive) => of_one_type(model, haystack, needle, found, &element)?,
        _ => return None,
    };
    Some(vec![fix.extending().unsafe_if(!only_relaxes(model, call), "the test was always false, and may now be true")])
}

/// Converts a primitive needle, or the haystack's elements.
fn of_one_type(model: &Model<'_>, haystack: &Expr, needle: &Expr, found: &Value, element: &Type) -> Option<Fix> {
    // In `contains([for x in xs : x if bad(x)], false)` the loop should give the test; `"false"` is never meant.
    let is_filtered = haystack.as_for().is_some_and(|for_| for_.condition.is_some());
    if is_filtered && needle.is_constant() && found.ty() == Type::Bool {
        return None;
    }
    if *element == Type::String {
        return Some(Fix::evident("compare it as a string", model.edit().call("tostring", needle)));
    }
    if found.ty() != Type::String {
        return None;
    }
    if let Some(fix) = converted(model, haystack, "tostring") {
        return Some(fix);
    }
    if !needle.is_constant() {
        return None;
    }
    let edit = Edit::replace(needle.span, convert(found, element)?.to_string());
    Some(Fix::evident(format!("look for {}", element.describe()), [edit]))
}

fn each_element(model: &Model<'_>, call: &Expr, haystack: &Expr, needle: &Expr) -> Fix {
    let name = model.edit().element_name(needle, call);
    let (function, title) = if sense(model, call).map_or_else(|| negation(model, call).is_some(), |is_for| !is_for) {
        ("anytrue", "test that none of them is there")
    } else {
        ("alltrue", "test every element")
    };
    let test = model.edit().text_with(call.span, &[Edit::replace(needle.span, name.clone())]);
    let edit = over_each(model, call, function, &format!("{name} in {}", model.edit().text(needle)), &test);
    // With the literal as the needle, the arguments may as well be swapped.
    Fix::evident(title, [edit]).guess_if(needle.is_constant() && !haystack.is_constant())
}

/// Converts each element of a literal haystack.
fn converted(model: &Model<'_>, haystack: &Expr, function: &str) -> Option<Fix> {
    let one = |element: &Expr| match function {
        "tostring" if element.is_constant() && element.as_str().is_none() => {
            vec![Edit::replace(element.span, quote(model.text(element.span)))]
        }
        _ => model.edit().call(function, element),
    };
    let elements = definition(model, model.expr(haystack.span)?).as_tuple()?;
    Some(Fix::evident("give the elements that type", elements.iter().flat_map(one)))
}
