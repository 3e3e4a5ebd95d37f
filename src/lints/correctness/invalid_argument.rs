//! A function is given arguments that it refuses.

use crate::edit::{Edit, Evidence, Fix, attribute_step};
use crate::eval::{Problem, Refusal};
use crate::repair::literal::map_literal;
use crate::repair::nesting::{flattened, holds_lists, is_list, repeats_keys};
use crate::repair::reshape::{for_each_element, is_blank, reshaped};
use crate::rule::{Docs, FaultRule, Finding, Group, blame};
use crate::semantic::{Incident, Model, is_singleton, named_block, shape_of};
use crate::syntax::{Call, Expr, ExprKind};
use crate::terraform::{Demand, Function};
use crate::value::{Shape, Truth, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "invalid-argument",
    summary: "A function is given arguments that it refuses",
    explanation: "The fix gives the argument the shape that the function takes, or calls the function that takes that \
        shape: `concat` for `merge` of lists, `tolist` around a set, brackets around a single value, `try` \
        for a `lookup` whose default has another type or a `coalesce` that ends in `\"\"`.",
    caveat: "Where the arguments could be put right in several ways, the choice is left to you.",
    before: r#"
locals {
  ours = [{ host = "img" }]
  all  = merge(local.ours, [{ host = "docs" }])
}
"#,
    after: r#"
locals {
  ours = [{ host = "img" }]
  all  = concat(local.ours, [{ host = "docs" }])
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Call(function, refusal) = &incident.problem else { return None };
    let message = match refusal {
        Refusal::Arity { min, max } => arity(function, *min, *max),
        Refusal::Argument { index, .. } => {
            format!("argument {} of `{function}` cannot be {}", index + 1, incident.found.describe())
        }
        Refusal::Mixed => format!("`{function}` finds no type that all these values have"),
        Refusal::DefaultType => "the default of `lookup` must have the type of the map's elements".to_owned(),
        Refusal::AllEmpty => format!("`{function}` skips null and empty arguments, and has no other"),
        Refusal::Value(why) => format!("`{function}` {why}"),
        Refusal::Undefined
        | Refusal::Null { .. }
        | Refusal::MissingKey(_)
        | Refusal::EmptyList
        | Refusal::Unpassed(_) => return None,
    };
    Some(blame(model, incident, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Call(_, refusal) = &incident.problem else { return None };
    let (expr, found) = (model.expr(incident.site)?, &incident.found);
    let ExprKind::Call(call) = &expr.kind else { return None };
    match refusal {
        Refusal::Arity { max, .. } => Some(vec![bracketed(model, call, *max).or_else(|| paired(model, expr, call))?]),
        Refusal::Argument { index, wanted } => by_function(model, expr, call, found)
            .or_else(|| by_shape(model, expr, call.args.get(*index)?, found, wanted)),
        Refusal::Mixed => unmixed(model, expr, call, found),
        Refusal::DefaultType => Some(other_default(model, expr, found)),
        Refusal::AllEmpty => Some(vec![with_fallback(model, expr, call)?]),
        _ => None,
    }
}

fn by_shape(model: &Model<'_>, expr: &Expr, argument: &Expr, found: &Value, wanted: &Type) -> Option<Vec<Fix>> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    if call.expands {
        return None;
    }
    if is_list(found)
        && wanted.shape() == Shape::Primitive
        && call.name() != "split"
        && let Some(fix) = for_each_element(model, expr, argument)
    {
        return Some(vec![fix]);
    }
    Some(reshaped(model, argument, found, wanted))
}

fn unmixed(model: &Model<'_>, expr: &Expr, call: &Call, found: &Value) -> Option<Vec<Fix>> {
    let values = call.args.first()?;
    let mut fixes = flattened(model, values, found);
    if matches!(call.name(), "tomap" | "tolist" | "toset") && !holds_lists(found) {
        let needs_set = call.name() == "toset" && found.members().any(|member| member.shape() != Shape::Mapping);
        fixes.push(
            Fix::plausible(format!("remove the {}()", call.name()), model.edit().unwrap(expr, values))
                .guess_if(needs_set),
        );
    }
    Some(fixes)
}

fn arity(function: &str, min: usize, max: Option<usize>) -> String {
    let count = match max {
        Some(max) if max == min => min.to_string(),
        Some(max) => format!("{min} to {max}"),
        None => format!("at least {min}"),
    };
    format!("`{function}` takes {count} argument{}", if max.unwrap_or(min) == 1 { "" } else { "s" })
}

/// Puts brackets around several arguments where one list is taken.
fn bracketed(model: &Model<'_>, call: &Call, max: Option<usize>) -> Option<Fix> {
    let takes_one_list = max == Some(1) && Function::called_by(call).parameter(0).takes == Demand::Many;
    // `length(a, b)` may as well be meant to compare or add two lengths, and `one(a, b)` to choose.
    if !takes_one_list || matches!(call.name(), "length" | "one") {
        return None;
    }
    let [first, .., last] = &*call.args else { return None };
    let are_lists = call.name() != "flatten" && call.args.iter().all(|arg| shape_of(model, arg) == Shape::Sequence);
    let (open, close) = if are_lists { ("concat(", ")") } else { ("[", "]") };
    Some(Fix::plausible("pass them as one list", [Edit::before(first.span, open), Edit::after(last.span, close)]))
}

/// `tomap(key, value)`, as the removed `map()` was called.
fn paired(model: &Model<'_>, expr: &Expr, call: &Call) -> Option<Fix> {
    if call.name() != "tomap" || call.args.is_empty() {
        return None;
    }
    map_literal(model, expr, &call.args, true)
}

/// Repairs that depend on which function it is. `None` leaves it to the argument's shape.
fn by_function(model: &Model<'_>, expr: &Expr, call: &Call, found: &Value) -> Option<Vec<Fix>> {
    let shapes: Vec<Shape> = call.args.iter().map(|arg| shape_of(model, arg)).collect();
    let all_are = |wanted: &[Shape]| shapes.iter().all(|shape| wanted.contains(shape) || *shape == Shape::Unknown);
    let renamed =
        |function: &str| Fix::plausible(format!("call `{function}`"), [Edit::replace(call.function.span, function)]);
    let swapped = |a: &Expr, b: &Expr| {
        Fix::plausible(
            "swap the arguments",
            [Edit::replace(a.span, model.edit().text(b)), Edit::replace(b.span, model.edit().text(a))],
        )
    };
    let is_keyed = |arg: &Expr| named_block(model, arg).is_some_and(|block| block.for_each().is_some());
    let fix = match (call.name(), &*call.args, &shapes[..]) {
        ("merge", [lists], _) if call.expands && is_list(found) => {
            let holds_entries = |lists: &&Value| {
                !repeats_keys(lists)
                    && lists.members().flat_map(Value::members).all(|map| map.shape() == Shape::Mapping)
            };
            if model.values(lists).iter().all(holds_entries) {
                Fix::plausible("flatten the list first", model.edit().call("flatten", lists))
            } else {
                renamed("concat")
            }
        }
        _ if call.expands => return None,
        ("merge" | "max" | "min", [list], _) if is_list(found) => {
            Fix::plausible("expand the list into arguments", model.edit().wrap(list, "", "..."))
        }
        ("merge", ..) if all_are(&[Shape::Sequence, Shape::Set]) => renamed("concat"),
        ("merge", ..) if is_list(found) && model.expr(found.origin).is_some_and(Expr::is_empty_literal) => {
            Fix::plausible("write `{}`", [Edit::replace(found.origin, "{}")])
        }
        ("merge", args, _) => {
            // Records in a list are no entries of a map; how they become entries is the author's choice.
            let list = args.iter().zip(&shapes).find(|(_, shape)| **shape == Shape::Sequence)?.0;
            Fix::plausible("merge the list's maps too", model.edit().wrap(list, "merge(", "...)"))
                .guess_if(!found.is_known() || repeats_keys(found))
        }
        ("concat", ..) if all_are(&[Shape::Mapping]) => renamed("merge"),
        ("concat", args, _) if found.shape() == Shape::Set => {
            let sets = args.iter().zip(&shapes).filter(|(_, shape)| **shape == Shape::Set);
            Fix::plausible("convert the sets with tolist()", sets.flat_map(|(set, _)| model.edit().call("tolist", set)))
        }
        ("concat", [first, .., last], _) if all_are(&[Shape::Primitive]) => match model.demand(expr) {
            Demand::Many if !shapes.contains(&Shape::Unknown) => Fix::plausible(
                "write a list",
                [
                    Edit::replace(expr.span.before().until(first.span), "["),
                    Edit::replace(last.span.until(expr.span.after()), "]"),
                ],
            ),
            wants => Fix::plausible(
                "join the texts",
                [
                    Edit::replace(expr.span.before().until(first.span), "join(\"\", ["),
                    Edit::replace(last.span.until(expr.span.after()), "])"),
                ],
            )
            .guess_if(wants != Demand::One),
        },
        ("toset" | "tolist", [map], [Shape::Mapping]) | ("tomap", [map], [Shape::Sequence | Shape::Set])
            if is_for_each(model, expr) =>
        {
            Fix::plausible(format!("remove the {}()", call.name()), model.edit().unwrap(expr, map))
        }
        ("flatten", [map], [Shape::Mapping]) => Fix::plausible("flatten its values", model.edit().call("values", map)),
        ("concat" | "tolist", args, _) if args.iter().any(is_keyed) => Fix::plausible(
            "take the values() of the instances",
            args.iter().filter(|arg| is_keyed(arg)).flat_map(|arg| model.edit().call("values", arg)),
        ),
        ("split", [_, list], [_, Shape::Sequence]) if !is_singleton(model, list) => {
            Fix::plausible("remove the split()", model.edit().unwrap(expr, list))
        }
        ("join", [a, b], [Shape::Sequence | Shape::Set, Shape::Primitive])
        | ("contains", [a, b], [Shape::Primitive, Shape::Sequence | Shape::Set]) => swapped(a, b),
        ("join", [_, text], [_, Shape::Primitive]) => {
            Fix::plausible("remove the join()", model.edit().unwrap(expr, text))
        }
        ("contains", [text, part], [Shape::Primitive, Shape::Primitive]) => {
            let is_part = |whole: &&Value| {
                whole.as_str().zip(part.as_str()).is_some_and(|(whole, part)| whole != part && whole.contains(part))
            };
            renamed("strcontains").guess_if(!model.values(text).iter().any(is_part))
        }
        ("join", [separator, first, .., last], _) if shapes.iter().all(|shape| *shape == Shape::Primitive) => {
            let is_separator = separator.as_str().is_some_and(|text| !text.contains(char::is_alphanumeric));
            Fix::plausible("pass them as one list", [Edit::before(first.span, "["), Edit::after(last.span, "]")])
                .guess_if(!is_separator)
        }
        ("contains", [map, needle], [Shape::Mapping, _]) => {
            let is_value = model
                .values(needle)
                .iter()
                .any(|needle| found.members().any(|member| member.equals(needle) == Truth::Yes));
            let function = if is_value { "values" } else { "keys" };
            Fix::plausible(format!("search its {function}"), model.edit().call(function, map))
        }
        ("values", [list], _) if is_list(found) => {
            Fix::plausible("remove the values()", model.edit().unwrap(expr, list))
        }
        ("lookup" | "keys" | "length", ..) if !is_list(found) => return Some(Vec::new()),
        _ => return None,
    };
    Some(vec![fix])
}

fn is_for_each(model: &Model<'_>, expr: &Expr) -> bool {
    model.site(expr.span).is_some_and(|site| site.is_in_for_each() && site.outermost().is_whole())
}

fn other_default(model: &Model<'_>, call: &Expr, map: &Value) -> Vec<Fix> {
    let Some([base, key, default]) = call.args_of("lookup") else { return Vec::new() };
    let step = key.as_str().map_or_else(|| format!("[{}]", model.edit().text(key)), attribute_step);
    let tried = Fix::evident(
        "use try(), which converts nothing",
        [model
            .edit()
            .replace(call, &format!("try({}{step}, {})", model.edit().term(base), model.edit().text(default)))],
    );
    // Where the element type is declared, a blank default is simply the wrong blank.
    let is_declared = model.open_values(base).iter().any(|open| open.ty().element().shape() != Shape::Unknown);
    let element = map.ty().element();
    let is_one = is_blank(default) || (element.shape() != Shape::Mapping && model.demand(call) == Demand::Many);
    if is_declared
        && is_one
        && let Some(given) = model.values(default).first()
        && let Some(shaped) = reshaped(model, default, given, &element).into_iter().next()
    {
        return vec![shaped.with_evidence(Evidence::Evident), tried];
    }
    vec![tried]
}

fn with_fallback(model: &Model<'_>, expr: &Expr, call: &Call) -> Option<Fix> {
    let [.., before, last] = &*call.args else { return None };
    if !(is_blank(last) || last.is_null()) || model.text(expr.span).contains("<<") {
        return None;
    }
    // Beside a string, `coalesce` makes a string of a number, so the fallback has to stay unless nothing would convert.
    let is_text = |arg: &Expr| model.open_values(arg).iter().all(|value| value.ty() == Type::String);
    let edits = if call.name() == "coalesce" && !last.is_null() && !call.args.iter().all(is_text) {
        model.edit().wrap(expr, "try(", &format!(", {})", model.text(last.span)))
    } else {
        vec![Edit::before(expr.span, "try("), Edit::after(before.span, ")")]
    };
    Some(Fix::evident(format!("fall back to `{}` with try()", model.text(last.span)), edits).extending())
}
