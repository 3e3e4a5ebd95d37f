//! `contains` looks for a value of a type that no element has.

use crate::edit::{Edit, Fix};
use crate::eval::{Oddity, Problem};
use crate::rules::repair::blame::blame;
use crate::rules::repair::elements::definition;
use crate::rules::repair::nesting::flattened;
use crate::rules::repair::validation::{negation, only_relaxes, over_each, sense};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::source::quote;
use crate::syntax::Expr;
use crate::value::{Kind, Shape, Type, convert};

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::NeverContained(elements)) = &incident.problem else { return None };
    let call = cx.expr(incident.site)?;
    let [haystack, needle] = call.args_of("contains")? else { return None };
    let (found, element) = (&incident.found, elements.ty().element());
    // An untyped value may be of several kinds on purpose.
    let is_constant = |expr: &Expr, ty: &Type| {
        !cx.has_unseen_values(expr)
            && cx
                .values(expr)
                .iter()
                .all(|value| value.ty().shape() == ty.shape() && (ty.shape() != Shape::Primitive || value.ty() == *ty))
    };
    if !incident.is_proven
        && !(is_constant(needle, &found.ty()) && (haystack.is_constant() || is_constant(haystack, &elements.ty())))
    {
        return None;
    }
    let fix = match (found.shape(), element.shape()) {
        (Shape::Sequence | Shape::Set, Shape::Primitive) => Some(each_element(cx, call, haystack, needle)),
        (Shape::Sequence | Shape::Set, Shape::Sequence) => {
            converted(cx, haystack, if found.shape() == Shape::Set { "toset" } else { "tolist" })
                .filter(|_| !matches!(found.kind, Kind::Tuple(_)))
        }
        (Shape::Primitive, Shape::Sequence | Shape::Set) => flattened(cx, haystack, elements).into_iter().next(),
        // In `contains([for x in xs : x if bad(x)], false)` the loop should give the test; `"false"` is never meant.
        (Shape::Primitive, Shape::Primitive)
            if needle.is_constant()
                && haystack.as_for().is_some_and(|for_| for_.condition.is_some())
                && found.ty() == Type::Bool =>
        {
            None
        }
        (Shape::Primitive, Shape::Primitive) if element == Type::String => {
            Some(Fix::evident("compare it as a string", cx.edit.call("tostring", needle)))
        }
        (Shape::Primitive, Shape::Primitive) if found.ty() == Type::String => converted(cx, haystack, "tostring")
            .or_else(|| {
                let number = convert(found, &element).filter(|_| needle.is_constant())?;
                Some(Fix::evident(
                    format!("look for {}", element.describe()),
                    [Edit::replace(needle.span, number.to_string())],
                ))
            }),
        _ => None,
    };
    let fix = fix.map(|fix| fix.unsafe_if(!only_relaxes(cx, call), "the test was always false, and may now be true"));
    let message =
        format!("`contains` looks for {} in {}, so it is always false", found.describe(), elements.describe());
    Some(blame(cx, incident, message).fixes(fix))
}

fn each_element(cx: &Cx<'_>, call: &Expr, haystack: &Expr, needle: &Expr) -> Fix {
    let name = cx.edit.element_name(needle, call);
    let (function, title) = if sense(cx, call).map_or_else(|| negation(cx, call).is_some(), |is_for| !is_for) {
        ("anytrue", "test that none of them is there")
    } else {
        ("alltrue", "test every element")
    };
    let test = cx.edit.text_with(call.span, &[Edit::replace(needle.span, name.clone())]);
    let edit = over_each(cx, call, function, &format!("{name} in {}", cx.edit.text(needle)), &test);
    // With the literal as the needle, the arguments may as well be swapped.
    Fix::evident(title, [edit]).guess_if(needle.is_constant() && !haystack.is_constant())
}

/// Converts each element of a literal haystack.
fn converted(cx: &Cx<'_>, haystack: &Expr, function: &str) -> Option<Fix> {
    let one = |element: &Expr| match function {
        "tostring" if element.is_constant() && element.as_str().is_none() => {
            vec![Edit::replace(element.span, quote(cx.text(element.span)))]
        }
        _ => cx.edit.call(function, element),
    };
    let elements = definition(cx, cx.expr(haystack.span)?).as_tuple()?;
    Some(Fix::evident("give the elements that type", elements.iter().flat_map(one)))
}
