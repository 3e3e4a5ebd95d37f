//! A variable declared as a map or list of objects is given one object.

use crate::edit::{Edit, Fix, key_text};
use crate::eval::{Problem, evaluate_standalone};
use crate::project::Hop;
use crate::rules::repair::blame::{blame_input, input_path};
use crate::rules::repair::current::keys_of;
use crate::rules::repair::elements::enclosing_block;
use crate::rules::repair::reshape::fits;
use crate::rules::repair::variable::{Slot, part, written_part};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Mismatch, Shape, Type, Value};

pub const DOCS: Docs = Docs {
    name: "collection-given-element",
    summary: "A variable declared as a map or list of objects is given one object",
    explanation: "This often comes from passing `each.value` to a module that declares the whole collection. If the \
        module reads one object, the type becomes that object. If it iterates, the value is wrapped.",
    caveat: "Where nothing shows which key the one entry should have, the choice is left to you.",
    before: r#"
variable "grant" {
  type    = map(object({ table = string }))
  default = { table = "orders" }
}

output "table" {
  value = upper(var.grant.table)
}
"#,
    after: r#"
variable "grant" {
  type    = object({ table = string })
  default = { table = "orders" }
}

output "table" {
  value = upper(var.grant.table)
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let first = input.errors.first()?;
    // Under a map, the engine complains of each attribute, one level below the mistake.
    let (path, object, collection) = (first.path.len().saturating_sub(1)..=first.path.len()).find_map(|depth| {
        let path = &first.path[..depth];
        let (object, collection) = (part(&incident.found, path)?, Slot::at(input, path).ty(cx)?);
        is_one_element(object, &collection).then_some((path, object, collection))
    })?;
    let slot = Slot::at(input, path);
    let names = match collection.element() {
        Type::Object(fields) => fields.iter().map(|field| field.name.clone()).collect(),
        _ => keys_of(object)?,
    };
    let reads_one = names.iter().any(|name| !slot.readers(cx, name).is_empty());
    let written = written_part(cx, incident.site, &incident.found, path);
    let retyped = retyped(cx, &slot).filter(|_| reads_one);
    let wrapped = written.and_then(|written| wrapped(cx, written.bare(), &collection, &slot));
    let mismatch = Mismatch { path: path.to_vec(), found: object.clone(), ..first.clone() };
    let message = format!(
        "{} is declared as {}, but is given one object",
        input_path(incident, input, path),
        collection.describe()
    );
    let declaration = slot.block(cx)?.span;
    let fixes = retyped.map(|fix| fix.touching(declaration)).into_iter().chain(wrapped);
    Some(blame_input(cx, incident, input, &mismatch, message).label("this is one element").fixes(fixes))
}

fn is_one_element(value: &Value, collection: &Type) -> bool {
    let (Type::Map(element) | Type::List(element) | Type::Set(element)) = collection else { return false };
    let names_a_field = |ty: &Type| {
        element.parts().count() > 0
            && matches!(ty, Type::Object(given) if given.iter().any(|field| element.field(&field.name).is_some()))
    };
    let is_flat_map =
        matches!((collection, &**element), (Type::Map(_), Type::Map(inner)) if inner.shape() == Shape::Primitive);
    (is_flat_map || matches!(**element, Type::Object(_)))
        && (names_a_field(&value.ty())
            || (value.entries().is_some_and(|entries| !entries.is_empty()) && fits(value, element)))
}

fn retyped(cx: &Cx<'_>, slot: &Slot) -> Option<Fix> {
    let (outer, inner) = (slot.written_type(cx)?, slot.child(Hop::Element).written_type(cx)?);
    // An empty collection is no object; null is how an object is left out.
    let default = slot.written_default(cx).filter(|default| default.is_empty_literal());
    let default = default.filter(|default| {
        evaluate_standalone(default, &[]).is_ok_and(|value| !slot.ty(cx).is_some_and(|ty| fits(&value, &ty.element())))
    });
    Some(Fix::evident(
        "declare it as one object",
        cx.edit.unwrap(outer, inner).into_iter().chain(default.map(|default| Edit::replace(default.span, "null"))),
    ))
}

fn wrapped(cx: &Cx<'_>, value: &Expr, collection: &Type, slot: &Slot) -> Option<Fix> {
    if collection.shape() != Shape::Mapping {
        return Some(Fix::plausible("make it a list of one", cx.edit.wrap(value, "[", "]")));
    }
    let call = enclosing_block(cx, value).filter(|block| block.kind.name == "module");
    let own_key = match &value.kind {
        ExprKind::Index(_, key) if key.as_number().is_none() && !key.is_path("count", "index") => {
            Some(key.as_str().map_or_else(|| format!("({})", cx.edit.text(key)), key_text))
        }
        _ if call.is_some_and(|call| call.body.value("for_each").is_some()) => Some("(each.key)".to_owned()),
        ExprKind::Attr(_, attr) if cx.project.reference(value).is_none() => Some(key_text(&attr.name)),
        _ => None,
    };
    let is_guess = own_key.is_none() && (call.is_none() || slot.shows_keys(cx));
    let key = own_key.unwrap_or_else(|| key_text(call.and_then(|call| call.label(0)).unwrap_or("default")));
    let space = if cx.text(value.span).contains('\n') { "\n" } else { " " };
    Some(
        Fix::plausible(
            "make it a map of one",
            cx.edit.wrap(value, &format!("{{{space}{key} = "), &format!("{space}}}")),
        )
        .guess_if(is_guess),
    )
}
