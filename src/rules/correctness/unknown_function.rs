//! A function is called that does not exist, or no longer does.

use crate::edit::{Edit, Fix, attribute_step};
use crate::eval::{Problem, Refusal, functions};
use crate::project::Hop;
use crate::rules::repair::defaults::{needing_optional, with_default};
use crate::rules::repair::literal::as_literal;
use crate::rules::repair::variable::Slot;
use crate::rules::spelling::misspelling_of;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Expr, ExprKind};
use crate::value::Type;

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
    let near = match name.as_str() {
        "len" | "size" => Some("length"),
        "unique" | "uniq" => Some("distinct"),
        "all" => Some("alltrue"),
        "any" => Some("anytrue"),
        "str" => Some("tostring"),
        _ => misspelling_of(name, functions::names()),
    };
    let fix = match name.as_str() {
        "list" | "map" => as_literal(cx, expr),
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
    let is_ended = |name: &Expr| name.as_name() == Some("module_variable_optional_attrs");
    let ended = experiments.filter(|list| matches!(list.value.as_tuple(), Some([only]) if is_ended(only)));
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
