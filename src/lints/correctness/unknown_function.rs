//! A function is called that does not exist, or no longer does.

use crate::edit::{Edit, Fix, attribute_step};
use crate::eval::{Problem, functions};
use crate::repair::defaults::with_default;
use crate::repair::literal::as_literal;
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Hop, Incident, Model, VariableSlot};
use crate::source::spelling::misspelling_of;
use crate::syntax::{Expr, ExprKind};
use crate::value::Type;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

fn diagnose(_: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Call(name, _) = &incident.problem else { return None };
    let message = match name.as_str() {
        "list" | "map" | "defaults" => format!("the function `{name}` was removed from the language"),
        _ => format!("there is no function `{name}`"),
    };
    Some(Finding::new(incident.site, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let expr = model.expr(incident.site)?;
    let ExprKind::Call(call) = &expr.kind else { return None };
    let near = match call.name() {
        "list" | "map" => return Some(vec![as_literal(model, expr)?]),
        "defaults" => return Some(vec![moved_defaults(model, expr)?]),
        "groupby" | "group_by" => return Some(vec![grouped(model, expr)?]),
        "len" | "size" => "length",
        "unique" | "uniq" => "distinct",
        "all" => "alltrue",
        "any" => "anytrue",
        "str" => "tostring",
        name => misspelling_of(name, functions::names())?,
    };
    Some(vec![Fix::plausible(format!("call `{near}`"), [Edit::replace(call.function.span, near)])])
}

fn grouped(model: &Model<'_>, call: &Expr) -> Option<Fix> {
    let ExprKind::Call(parts) = &call.kind else { return None };
    let [list, path] = &*parts.args else { return None };
    let name = model.edit().element_name(list, call);
    let key: String = std::iter::once(name.clone()).chain(path.as_str()?.split('.').map(attribute_step)).collect();
    let edits = [
        Edit::replace(call.span.before().until(list.span), format!("{{ for {name} in ")),
        Edit::replace(list.span.until(call.span.after()), format!(" : {key} => {name}... }}")),
    ];
    Some(Fix::evident("group with a `for`", edits))
}

fn moved_defaults(model: &Model<'_>, call: &Expr) -> Option<Fix> {
    let [variable, defaults] = call.args_of("defaults")? else { return None };
    let slot = VariableSlot::read_by(model, variable)?;
    let mut edits = model.edit().unwrap(call, variable);
    move_defaults(model, &slot, defaults, &mut edits)?;
    // The experiment that `defaults` belonged to has ended too, and naming it is an error.
    let experiments =
        model.project.module(slot.module).settings().filter_map(|settings| settings.attribute("experiments"));
    let is_ended = |name: &Expr| name.as_name() == Some("module_variable_optional_attrs");
    let ended = experiments.filter(|list| matches!(list.value.as_tuple(), Some([only]) if is_ended(only)));
    edits.extend(ended.map(|list| model.edit().remove(list.span())));
    Some(Fix::evident("move the defaults into the type", edits))
}

fn move_defaults(model: &Model<'_>, slot: &VariableSlot, defaults: &Expr, edits: &mut Vec<Edit>) -> Option<()> {
    match slot.ty(model)? {
        Type::Object(_) => defaults.as_object()?.iter().try_for_each(|item| {
            move_defaults(model, &slot.child(Hop::Named(item.key.as_str()?.into())), &item.value, edits)
        })?,
        // The defaults for a collection are those of each element.
        Type::List(_) | Type::Set(_) | Type::Map(_) => {
            move_defaults(model, &slot.child(Hop::Element), defaults, edits)?
        }
        _ if defaults.is_constant() => edits.push(with_default(model, slot, &model.edit().text(defaults))?),
        _ => return None,
    }
    Some(())
}
