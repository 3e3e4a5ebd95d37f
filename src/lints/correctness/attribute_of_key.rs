//! An attribute is read from `each.key` or a loop's key.

use crate::edit::{Edit, Evidence, Fix};
use crate::eval::{Problem, Refusal};
use crate::rule::{Docs, FaultRule, Finding, Group, code};
use crate::semantic::{
    Incident, Model, attribute_read, each_uses, elements_have, enclosing_block, iterated_block, shape_of, without_toset,
};
use crate::syntax::{Binder, Expr, ExprKind, Loop};
use crate::terraform::Demand;
use crate::value::Shape;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "attribute-of-key",
    summary: "An attribute is read from `each.key` or a loop's key",
    explanation: "A key is a string or a position, and has no attributes. They belong to the value.",
    caveat: "Always safe.",
    before: r#"
resource "terraform_data" "printer" {
  for_each = { lobby = { floor = 0 } }
  input    = each.key.floor
}
"#,
    after: r#"
resource "terraform_data" "printer" {
  for_each = { lobby = { floor = 0 } }
  input    = each.value.floor
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let (key, name) = (model.expr(incident.operand)?, attribute(model, incident)?);
    if incident.found.shape() != Shape::Primitive {
        return None;
    }
    let is_key = value_of(model, key).is_some() || with_elements(model, key, name).is_some();
    if !is_key {
        return None;
    }
    Some(Finding::new(incident.site, format!("{} is a key, and has no attribute `{name}`", code(model, key.span))))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let (key, name) = (model.expr(incident.operand)?, attribute(model, incident)?);
    if let Some(fix) = with_elements(model, key, name) {
        return Some(vec![fix]);
    }
    let value = value_of(model, key)?;
    let from_value = Fix::evident(format!("read it from `{value}`"), [Edit::replace(key.span, value)]);
    let Some(Binder::LoopKey(head)) = key.as_name().and_then(|name| model.site(key.span)?.binder(name)) else {
        return Some(vec![from_value]);
    };
    Some(in_loop(model, head, from_value).unwrap_or_default())
}

fn attribute<'a, 'p: 'a>(model: &Model<'p>, incident: &'a Incident<'_>) -> Option<&'a str> {
    match &incident.problem {
        Problem::NoAttributes(name) => Some(name),
        Problem::NotIndexable | Problem::Call(_, Refusal::Argument { index: 0, .. }) => {
            Some(model.expr(incident.site)?.as_member()?.name)
        }
        _ => None,
    }
}

/// The code for the value that belongs to `key`, if that is the key of a loop or an iterator.
fn value_of(model: &Model<'_>, key: &Expr) -> Option<String> {
    match &key.kind {
        ExprKind::Attr(iterator, part, _) => value_of_iterator(model, iterator, part),
        ExprKind::Name(variable) => match model.site(key.span)?.binder(variable)? {
            Binder::LoopKey(head) => Some(head.value.name.to_string()),
            Binder::LoopValue(head) => Some(format!("{}[{variable}]", keyed_map(model, &head.collection)?)),
            Binder::Dynamic(_) => None,
        },
        _ => None,
    }
}

fn value_of_iterator(model: &Model<'_>, iterator: &Expr, part: &str) -> Option<String> {
    let (name, for_each) = (iterator.as_name()?, iterated_block(model, iterator)?.for_each()?);
    match keyed_map(model, for_each) {
        Some(map) => Some(format!("{map}[{name}.{part}]")),
        None if part == "key" && shape_of(model, for_each) != Shape::Set => Some(format!("{name}.value")),
        None => None,
    }
}

/// The `m` of `keys(m)` or `toset(keys(m))`.
fn keyed_map(model: &Model<'_>, collection: &Expr) -> Option<String> {
    without_toset(collection).args_of("keys")?.first().map(|map| model.edit().term(map))
}

/// `for user, i in users` names the two variables the wrong way round. Their other uses tell whether a loop does.
fn in_loop(model: &Model<'_>, head: &Loop, from_value: Fix) -> Option<Vec<Fix>> {
    let (first, second) = (head.key.as_ref()?, &head.value);
    let edits = [Edit::replace(first.span, second.name.as_str()), Edit::replace(second.span, first.name.as_str())];
    let swap = Fix::evident("swap the loop's variables", edits);
    let body = model.parent(&head.collection)?;
    let is_object = |used: &&Expr| attribute_read(model, used).is_some();
    let is_text = |used: &&Expr| !is_object(used) && model.demand(used) == Demand::One;
    let (firsts, seconds) = (body.uses_of(&first.name), body.uses_of(&second.name));
    Some(if seconds.iter().any(is_object) || firsts.iter().any(is_text) {
        vec![from_value]
    } else if seconds.iter().any(is_text) {
        vec![swap]
    } else if seconds.is_empty() && firsts.iter().all(is_object) {
        // The two come to the same, so the element may as well get the name that says more.
        vec![if first.name.len() > second.name.len() && second.name.len() <= 3 { swap } else { from_value }]
    } else if seconds.iter().all(|used| body.as_for().is_some_and(|for_| for_.value.span == used.span))
        && firsts.iter().all(is_object)
    {
        // `{ for k, v in xs : k.name => v }` is a map of the elements far more often than one of their positions.
        vec![from_value, swap.only_offered()]
    } else {
        [from_value, swap].map(|fix| fix.with_evidence(Evidence::Plausible)).into()
    })
}

/// Where `for_each` keeps only the names of some objects, keeps the objects too.
fn with_elements(model: &Model<'_>, value: &Expr, attribute: &str) -> Option<Fix> {
    if !value.is_each_value() {
        return None;
    }
    let block = enclosing_block(model, value)?;
    let for_each = block.for_each()?;
    let names = without_toset(for_each);
    let (list, map) = match &names.kind {
        ExprKind::For(for_) if for_.key.is_none() && for_.value.as_name() != Some(&for_.head.value.name) => {
            let body = names.span.head(1).until(names.span.tail(1));
            let inside =
                model.edit().text_with(body, &[Edit::after(for_.value.span, format!(" => {}", for_.head.value.name))]);
            let pad = if inside.contains('\n') { "" } else { " " };
            (&for_.head.collection, format!("{{{pad}{inside}{pad}}}"))
        }
        ExprKind::Splat(splat) => {
            let name = model.edit().element_name(&splat.source, for_each);
            let key = model.text(splat.marker.until(names.span.after()));
            (&splat.source, format!("{{ for {name} in {} : {name}{key} => {name} }}", model.edit().text(&splat.source)))
        }
        _ => return None,
    };
    if !model.values(list).iter().any(|list| elements_have(list, attribute)) {
        return None;
    }
    let as_text = each_uses(model, block, "value").into_iter().filter(|other| attribute_read(model, other).is_none());
    let edits =
        as_text.map(|other| Edit::replace(other.span, "each.key")).chain([model.edit().replace(for_each, &map)]);
    Some(Fix::plausible("map each name to its object", edits))
}
