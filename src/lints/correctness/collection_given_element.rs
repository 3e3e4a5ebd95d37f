//! A variable declared as a map or list of objects is given one object.

use crate::edit::{Edit, Fix, key_text};
use crate::eval::{Input, Problem, evaluate_standalone};
use crate::repair::current::keys_of;
use crate::repair::reshape::fits;
use crate::rule::{Docs, FaultRule, Finding, Group, blame_input, input_path};
use crate::semantic::{Hop, Incident, Model, VariableSlot, enclosing_block, part, written_part};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Mismatch, Shape, Step, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

/// The part of a value that is one object, and the collection that is declared for it.
struct Lone<'a> {
    input: &'a Input,
    path: &'a [Step],
    object: &'a Value,
    collection: Type,
}

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Lone { input, path, object, collection } = lone_object(model, incident)?;
    let mismatch = Mismatch { path: path.to_vec(), found: object.clone(), ..input.errors.first()?.clone() };
    let message = format!(
        "{} is declared as {}, but is given one object",
        input_path(incident, input, path),
        collection.describe()
    );
    Some(blame_input(model, incident, input, &mismatch, message).label("this is one element"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Lone { input, path, object, collection } = lone_object(model, incident)?;
    let slot = VariableSlot::at(input, path);
    let names = match collection.element() {
        Type::Object(fields) => fields.iter().map(|field| field.name.clone()).collect(),
        _ => keys_of(object)?,
    };
    let mut fixes = Vec::new();
    if names.iter().any(|name| !slot.readers(model, name).is_empty()) {
        let declaration = slot.block(model)?.span;
        fixes.extend(retyped(model, &slot).map(|fix| fix.touching(declaration)));
    }
    if let Some(written) = written_part(model, incident.site, &incident.found, path) {
        fixes.extend(wrapped(model, written.bare(), &collection, &slot));
    }
    Some(fixes)
}

fn lone_object<'a>(model: &Model<'_>, incident: &'a Incident<'_>) -> Option<Lone<'a>> {
    let Problem::Input(input) = &incident.problem else { return None };
    let first = input.errors.first()?;
    // Under a map, the engine complains of each attribute, one level below the mistake.
    for depth in first.path.len().saturating_sub(1)..=first.path.len() {
        let path = &first.path[..depth];
        if let Some(object) = part(&incident.found, path)
            && let Some(collection) = VariableSlot::at(input, path).ty(model)
            && is_one_element(object, &collection)
        {
            return Some(Lone { input, path, object, collection });
        }
    }
    None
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

fn retyped(model: &Model<'_>, slot: &VariableSlot) -> Option<Fix> {
    let (outer, inner) = (slot.written_type(model)?, slot.child(Hop::Element).written_type(model)?);
    // An empty collection is no object; null is how an object is left out.
    let default = slot.written_default(model).filter(|default| default.is_empty_literal());
    let default = default.filter(|default| {
        evaluate_standalone(default, &[])
            .is_ok_and(|value| !slot.ty(model).is_some_and(|ty| fits(&value, &ty.element())))
    });
    Some(Fix::evident(
        "declare it as one object",
        model.edit().unwrap(outer, inner).into_iter().chain(default.map(|default| Edit::replace(default.span, "null"))),
    ))
}

fn wrapped(model: &Model<'_>, value: &Expr, collection: &Type, slot: &VariableSlot) -> Option<Fix> {
    if collection.shape() != Shape::Mapping {
        return Some(Fix::plausible("make it a list of one", model.edit().wrap(value, "[", "]")));
    }
    let call = enclosing_block(model, value).filter(|block| block.kind.name == "module");
    let own_key = match &value.kind {
        ExprKind::Index(_, key) if key.as_number().is_none() && !key.is_count_index() => {
            Some(key.as_str().map_or_else(|| format!("({})", model.edit().text(key)), key_text))
        }
        _ if call.is_some_and(|call| call.for_each().is_some()) => Some("(each.key)".to_owned()),
        ExprKind::Attr(_, attr, _) if model.reference(value).is_none() => Some(key_text(attr)),
        _ => None,
    };
    let is_guess = own_key.is_none() && (call.is_none() || slot.shows_keys(model));
    let key = own_key.unwrap_or_else(|| key_text(call.and_then(|call| call.label(0)).unwrap_or("default")));
    let space = if model.text(value.span).contains('\n') { "\n" } else { " " };
    Some(
        Fix::plausible(
            "make it a map of one",
            model.edit().wrap(value, &format!("{{{space}{key} = "), &format!("{space}}}")),
        )
        .guess_if(is_guess),
    )
}
