//! A function is called that does not exist, or no longer does.

use crate::edit::{Edit, Evidence, Fix, attribute_step, key_text, parenthesised};
use crate::eval::{Input, Oddity, Problem, Refusal, Role, evaluate_standalone};
use crate::project::{Hop, Module, Repetition, Symbol};
use crate::rules::repair::blame::{blame, blame_input, code, input_path};
use crate::rules::repair::defaults::{
    Fallback, KeptDefaults, allows_absence, declarable, declared, needing_optional, revived, with_default,
};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{
    as_list, attribute_read, container, counted_over, definition, each_uses, elements_have, enclosing_block, grouping,
    is_singleton, is_switched, iterated_block, named_block, shape_of, without_toset,
};
use crate::rules::repair::flatten::{children_path, flatten_then_map};
use crate::rules::repair::keys::{Join, Key, candidates};
use crate::rules::repair::nesting::{flattened, holds_lists, is_list, without_brackets, without_outer_brackets};
use crate::rules::repair::reshape::{as_one, empty, fits, reshaped};
use crate::rules::repair::validation::{in_condition, iterated, negation, only_relaxes, over_each, passing_null};
use crate::rules::repair::variable::{Slot, part, written_key, written_part};
use crate::rules::spelling::{misspelling_of, nearest};
use crate::rules::{Cx, Docs, Finding, Incident, Standing};
use crate::source::{Span, quote};
use crate::syntax::{
    BinaryOp, Binder, Block, Call, Expr, ExprKind, For, Part, Precedence, Site, UnaryOp, is_identifier,
};
use crate::value::{Kind, Mismatch, MismatchKind, Name, Shape, Step, Truth, Type, Value, convert};

pub const DOCS: Docs = Docs {
    name: "unknown-function",
    summary: "A function is called that does not exist, or no longer does",
    explanation: "`list()` and `map()` become literals, `defaults()` becomes `optional()` defaults in the type, and \
        `groupby()`, which never existed, becomes a `for` with `...`. A near miss of a real function is \
        corrected.",
    caveat: "Any other name is left to you.",
    before: r#"
locals {
  zones  = list("a", "b")
  labels = map("team", "core")
}
"#,
    after: r#"
locals {
  zones  = ["a", "b"]
  labels = { "team" = "core" }
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Call(name, Refusal::Undefined) = &incident.problem else { return None };
    let expr = cx.expr(incident.site)?;
    let ExprKind::Call(call) = &expr.kind else { return None };
    let near = misspelling_of(name, crate::eval::functions::names());
    let fix = match name.as_str() {
        "list" | "map" => crate::rules::repair::literal::as_literal(cx, expr),
        "defaults" => moved_defaults(cx, expr),
        "groupby" | "group_by" => grouped(cx, expr),
        _ => near.map(|near| Fix::plausible(format!("call `{near}`"), [Edit::replace(call.function.span, near)])),
    };
    let message = match name.as_str() {
        "list" | "map" | "defaults" => format!("the function `{name}` was removed from the language"),
        _ => format!("there is no function `{name}`"),
    };
    Some(Finding::new(expr.span, message).fixes(fix))
}

fn grouped(cx: &Cx<'_>, call: &Expr) -> Option<Fix> {
    let ExprKind::Call(parts) = &call.kind else { return None };
    let [list, path] = &*parts.args else { return None };
    let name = cx.edit.element_name(list, call);
    let key: String = std::iter::once(name.clone()).chain(path.as_str()?.split('.').map(attribute_step)).collect();
    let edits = [
        Edit::replace(call.span.before().until(list.span), format!("{{ for {name} in ")),
        Edit::replace(list.span.until(call.span.after()), format!(" : {key} => {name}... }}")),
    ];
    Some(Fix::evident("group with a `for`", edits))
}

fn moved_defaults(cx: &Cx<'_>, call: &Expr) -> Option<Fix> {
    let [variable, defaults] = call.args_of("defaults")? else { return None };
    let slot = Slot::read_by(cx, variable)?;
    let mut edits = cx.edit.unwrap(call, variable);
    move_defaults(cx, &slot, defaults, &mut edits)?;
    // The experiment that `defaults` belonged to has ended too, and naming it is an error.
    let experiments =
        cx.project.module(slot.module).settings().filter_map(|settings| settings.attribute("experiments"));
    let ended = experiments.filter(|list| matches!(list.value.as_tuple(), Some([only]) if only.as_name() == Some("module_variable_optional_attrs")));
    edits.extend(ended.map(|list| cx.edit.remove(list.span())));
    Some(needing_optional(cx, &slot, Fix::evident("move the defaults into the type", edits)))
}

fn move_defaults(cx: &Cx<'_>, slot: &Slot, defaults: &Expr, edits: &mut Vec<Edit>) -> Option<()> {
    match slot.ty(cx)? {
        Type::Object(_) => defaults.as_object()?.iter().try_for_each(|item| {
            move_defaults(cx, &slot.child(Hop::Named(item.key.as_str()?.into())), &item.value, edits)
        })?,
        // The defaults for a collection are those of each element.
        Type::List(_) | Type::Set(_) | Type::Map(_) => move_defaults(cx, &slot.child(Hop::Element), defaults, edits)?,
        _ => edits.push(with_default(cx, slot, &cx.edit.text(defaults)).filter(|_| defaults.is_constant())?),
    }
    Some(())
}
