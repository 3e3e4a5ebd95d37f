//! A function is given arguments that it refuses.

use crate::edit::{Edit, Evidence, Fix, attribute_step};
use crate::eval::{Problem, Refusal};
use crate::project::Version;
use crate::rules::repair::blame::blame;
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{is_singleton, named_block, shape_of};
use crate::rules::repair::literal::map_literal;
use crate::rules::repair::nesting::{flattened, holds_lists, is_list, repeats_keys};
use crate::rules::repair::reshape::{for_each_element, is_blank, reshaped};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Call, Expr, ExprKind};
use crate::value::{Shape, Truth, Value};

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Call(function, refusal) = &incident.problem else { return None };
    let expr = cx.expr(incident.site)?;
    let ExprKind::Call(call) = &expr.kind else { return None };
    let found = &incident.found;
    let (message, fixes) = match refusal {
        Refusal::Arity { min, max } => (
            arity(function, *min, *max),
            bracketed(cx, call, *max).or_else(|| paired(cx, expr, call)).into_iter().collect(),
        ),
        Refusal::Argument { index, wanted } => {
            let message = format!("argument {} of `{function}` cannot be {}", index + 1, found.describe());
            let generic = || {
                call.args
                    .get(*index)
                    .filter(|_| !call.expands)
                    .map(|argument| {
                        match for_each_element(cx, expr, argument)
                            .filter(|_| is_list(found) && wanted.shape() == Shape::Primitive && call.name() != "split")
                        {
                            Some(fix) => vec![fix],
                            None => reshaped(cx, argument, found, wanted),
                        }
                    })
                    .unwrap_or_default()
            };
            (message, by_function(cx, expr, call, found).unwrap_or_else(generic))
        }
        Refusal::Mixed => {
            let values = call.args.first()?;
            let is_conversion = matches!(call.name(), "tomap" | "tolist" | "toset") && !holds_lists(found);
            let unconverted = is_conversion.then(|| {
                Fix::plausible(format!("remove the {function}()"), cx.edit.unwrap(expr, values))
                    .guess_if(call.name() == "toset" && found.members().any(|member| member.shape() != Shape::Mapping))
            });
            (
                format!("`{function}` finds no type that all these values have"),
                flattened(cx, values, found).into_iter().chain(unconverted).collect(),
            )
        }
        Refusal::DefaultType => (
            "the default of `lookup` must have the type of the map's elements".to_owned(),
            other_default(cx, expr, found),
        ),
        Refusal::AllEmpty => (
            format!("`{function}` skips null and empty arguments, and has no other"),
            with_fallback(cx, expr, call).into_iter().collect(),
        ),
        Refusal::Value(why) => (format!("`{function}` {why}"), Vec::new()),
        Refusal::Undefined | Refusal::Null { .. } | Refusal::MissingKey(_) | Refusal::EmptyList => return None,
    };
    Some(blame(cx, incident, message).fixes(fixes))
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
fn bracketed(cx: &Cx<'_>, call: &Call, max: Option<usize>) -> Option<Fix> {
    let takes_list = matches!(
        call.name(),
        "flatten" | "toset" | "tolist" | "distinct" | "compact" | "sort" | "sum" | "alltrue" | "anytrue"
    );
    let [first, .., last] = &*call.args else { return None };
    let are_lists = call.name() != "flatten" && call.args.iter().all(|arg| shape_of(cx, arg) == Shape::Sequence);
    let (open, close) = if are_lists { ("concat(", ")") } else { ("[", "]") };
    (takes_list && max == Some(1)).then(|| {
        Fix::plausible("pass them as one list", [Edit::before(first.span, open), Edit::after(last.span, close)])
    })
}

/// `tomap(key, value)`, as the removed `map()` was called.
fn paired(cx: &Cx<'_>, expr: &Expr, call: &Call) -> Option<Fix> {
    (call.name() == "tomap" && !call.args.is_empty()).then(|| map_literal(cx, expr, &call.args, true))?
}

/// Repairs that depend on which function it is. `None` leaves it to the argument's shape.
fn by_function(cx: &Cx<'_>, expr: &Expr, call: &Call, found: &Value) -> Option<Vec<Fix>> {
    let shapes: Vec<Shape> = call.args.iter().map(|arg| shape_of(cx, arg)).collect();
    let all_are = |wanted: &[Shape]| shapes.iter().all(|shape| wanted.contains(shape) || *shape == Shape::Unknown);
    let renamed =
        |function: &str| Fix::plausible(format!("call `{function}`"), [Edit::replace(call.function.span, function)]);
    let swapped = |a: &Expr, b: &Expr| {
        Fix::plausible(
            "swap the arguments",
            [Edit::replace(a.span, cx.edit.text(b)), Edit::replace(b.span, cx.edit.text(a))],
        )
    };
    let is_keyed = |arg: &Expr| named_block(cx, arg).is_some_and(|block| block.body.value("for_each").is_some());
    let fix = match (call.name(), &*call.args, &shapes[..]) {
        ("merge", [lists], _) if call.expands && is_list(found) => {
            let holds_entries = |lists: &&Value| {
                !repeats_keys(lists)
                    && lists.members().flat_map(Value::members).all(|map| map.shape() == Shape::Mapping)
            };
            if cx.values(lists).iter().all(holds_entries) {
                Fix::plausible("flatten the list first", cx.edit.call("flatten", lists))
            } else {
                renamed("concat")
            }
        }
        _ if call.expands => return None,
        ("merge" | "max" | "min", [list], _) if is_list(found) => {
            Fix::plausible("expand the list into arguments", cx.edit.wrap(list, "", "..."))
        }
        ("merge", ..) if all_are(&[Shape::Sequence, Shape::Set]) => renamed("concat"),
        ("merge", ..) if is_list(found) && cx.expr(found.origin).is_some_and(Expr::is_empty_literal) => {
            Fix::plausible("write `{}`", [Edit::replace(found.origin, "{}")])
        }
        ("merge", args, _) => {
            // Records in a list are no entries of a map; how they become entries is the author's choice.
            let list = args.iter().zip(&shapes).find(|(_, shape)| **shape == Shape::Sequence)?.0;
            Fix::plausible("merge the list's maps too", cx.edit.wrap(list, "merge(", "...)"))
                .guess_if(!found.is_known() || repeats_keys(found))
        }
        ("concat", ..) if all_are(&[Shape::Mapping]) => renamed("merge"),
        ("concat", args, _) if found.shape() == Shape::Set => {
            let sets = args.iter().zip(&shapes).filter(|(_, shape)| **shape == Shape::Set);
            Fix::plausible("convert the sets with tolist()", sets.flat_map(|(set, _)| cx.edit.call("tolist", set)))
        }
        ("concat", [first, .., last], _) if all_are(&[Shape::Primitive]) => match demand(cx, expr) {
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
            if is_for_each(cx, expr) =>
        {
            Fix::plausible(format!("remove the {}()", call.name()), cx.edit.unwrap(expr, map))
        }
        ("flatten", [map], [Shape::Mapping]) => Fix::plausible("flatten its values", cx.edit.call("values", map)),
        ("concat" | "tolist", args, _) if args.iter().any(is_keyed) => Fix::plausible(
            "take the values() of the instances",
            args.iter().filter(|arg| is_keyed(arg)).flat_map(|arg| cx.edit.call("values", arg)),
        ),
        ("split", [_, list], [_, Shape::Sequence]) if !is_singleton(cx, list) => {
            Fix::plausible("remove the split()", cx.edit.unwrap(expr, list))
        }
        ("join", [a, b], [Shape::Sequence | Shape::Set, Shape::Primitive])
        | ("contains", [a, b], [Shape::Primitive, Shape::Sequence | Shape::Set]) => swapped(a, b),
        ("join", [_, text], [_, Shape::Primitive]) => Fix::plausible("remove the join()", cx.edit.unwrap(expr, text)),
        ("contains", [text, part], [Shape::Primitive, Shape::Primitive]) => {
            let is_part = |whole: &&Value| {
                whole.as_str().zip(part.as_str()).is_some_and(|(whole, part)| whole != part && whole.contains(part))
            };
            let is_too_new = cx.module(expr.span)?.supports_engines_before(Version(1, 5, 0));
            renamed("strcontains")
                .guess_if(!cx.values(text).iter().any(is_part))
                .unsafe_if(is_too_new, "strcontains() needs Terraform 1.5")
        }
        ("join", [separator, first, .., last], _) if shapes.iter().all(|shape| *shape == Shape::Primitive) => {
            let is_separator = separator.as_str().is_some_and(|text| !text.contains(char::is_alphanumeric));
            Fix::plausible("pass them as one list", [Edit::before(first.span, "["), Edit::after(last.span, "]")])
                .guess_if(!is_separator)
        }
        ("contains", [map, needle], [Shape::Mapping, _]) => {
            let is_value = cx
                .values(needle)
                .iter()
                .any(|needle| found.members().any(|member| member.equals(needle) == Truth::Yes));
            let function = if is_value { "values" } else { "keys" };
            Fix::plausible(format!("search its {function}"), cx.edit.call(function, map))
        }

        ("values", [list], _) if is_list(found) => Fix::plausible("remove the values()", cx.edit.unwrap(expr, list)),
        ("lookup" | "keys" | "length", ..) if !is_list(found) => return Some(Vec::new()),
        _ => return None,
    };
    Some(vec![fix])
}

fn is_for_each(cx: &Cx<'_>, expr: &Expr) -> bool {
    cx.site(expr.span).is_some_and(|site| site.attribute.key.name == "for_each" && site.outermost().parents.is_empty())
}

fn other_default(cx: &Cx<'_>, call: &Expr, map: &Value) -> Vec<Fix> {
    let Some([base, key, default]) = call.args_of("lookup") else { return Vec::new() };
    let step = key.as_str().map_or_else(|| format!("[{}]", cx.edit.text(key)), attribute_step);
    let tried = Fix::evident(
        "use try(), which converts nothing",
        [cx.edit.replace(call, &format!("try({}{step}, {})", cx.edit.term(base), cx.edit.text(default)))],
    );
    // Where the element type is declared, a blank default is simply the wrong blank.
    let is_declared = cx.open_values(base).iter().any(|open| open.ty().element().shape() != Shape::Unknown);
    let element = map.ty().element();
    let is_one = is_blank(default) || (element.shape() != Shape::Mapping && demand(cx, call) == Demand::Many);
    let given = cx.values(default).into_iter().next().filter(|_| is_declared && is_one);
    let shaped = given.map(|given| reshaped(cx, default, given, &element)).unwrap_or_default();
    shaped.into_iter().take(1).map(|fix| Fix { evidence: Evidence::Evident, ..fix }).chain([tried]).collect()
}

fn with_fallback(cx: &Cx<'_>, expr: &Expr, call: &Call) -> Option<Fix> {
    let [.., before, last] = &*call.args else { return None };

    let edits = [Edit::before(expr.span, "try("), Edit::after(before.span, ")")];
    ((is_blank(last) || last.is_null()) && !cx.text(expr.span).contains("<<"))
        .then(|| Fix::evident(format!("fall back to `{}` with try()", cx.text(last.span)), edits))
}
