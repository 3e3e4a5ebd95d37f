//! An attribute is read from `each.key` or a loop's key.

use crate::edit::{Edit, Fix};
use crate::eval::{Problem, Refusal};
use crate::rules::repair::blame::code;
use crate::rules::repair::elements::{
    attribute_read, each_uses, elements_have, enclosing_block, iterated_block, shape_of, without_toset,
};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Binder, Expr, ExprKind};
use crate::value::Shape;

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let name = match &incident.problem {
        Problem::NoAttributes(name) => name.as_str(),
        Problem::NotIndexable | Problem::Call(_, Refusal::Argument { index: 0, .. }) => {
            cx.expr(incident.site)?.as_member()?.name
        }
        _ => return None,
    };
    let key = cx.expr(incident.operand).filter(|_| incident.found.shape() == Shape::Primitive)?;
    let message = format!("{} is a key, and has no attribute `{name}`", code(cx, key.span));
    if let Some(fix) = swapped(cx, key).or_else(|| with_elements(cx, key, name)) {
        return Some(Finding::new(incident.site, message).fix(fix));
    }
    let value = match &key.kind {
        ExprKind::Attr(iterator, part) => value_of_iterator(cx, iterator, &part.name)?,
        ExprKind::Name(variable) => match cx.site(key.span)?.binder(variable)? {
            Binder::LoopKey(head) => head.value.name.to_string(),
            Binder::LoopValue(head) => format!("{}[{variable}]", keyed_map(cx, &head.collection)?),
            Binder::Dynamic(_) => return None,
        },
        _ => return None,
    };
    Some(
        Finding::new(incident.site, message)
            .fix(Fix::evident(format!("read it from `{value}`"), [Edit::replace(key.span, value)])),
    )
}

fn value_of_iterator(cx: &Cx<'_>, iterator: &Expr, part: &str) -> Option<String> {
    let (name, for_each) = (iterator.as_name()?, iterated_block(cx, iterator)?.body.value("for_each")?);
    match keyed_map(cx, for_each) {
        Some(map) => Some(format!("{map}[{name}.{part}]")),
        None => (part == "key" && shape_of(cx, for_each) != Shape::Set).then(|| format!("{name}.value")),
    }
}

/// The `m` of `keys(m)` or `toset(keys(m))`.
fn keyed_map(cx: &Cx<'_>, collection: &Expr) -> Option<String> {
    without_toset(collection).args_of("keys")?.first().map(|map| cx.edit.term(map))
}

/// `for user, i in users` names the two variables the wrong way round.
fn swapped(cx: &Cx<'_>, key: &Expr) -> Option<Fix> {
    let Binder::LoopKey(head) = cx.site(key.span)?.binder(key.as_name()?)? else { return None };
    let (first, second) = (head.key.as_ref()?, &head.value);
    let edits = [Edit::replace(first.span, second.name.as_str()), Edit::replace(second.span, first.name.as_str())];
    matches!(second.name.as_str(), "i" | "idx" | "index" | "k" | "key")
        .then(|| Fix::evident("swap the loop's variables", edits))
}

/// Where `for_each` keeps only the names of some objects, keeps the objects too.
fn with_elements(cx: &Cx<'_>, value: &Expr, attribute: &str) -> Option<Fix> {
    let block = enclosing_block(cx, value).filter(|_| value.is_path("each", "value"))?;
    let for_each = block.body.value("for_each")?;
    let names = without_toset(for_each);
    let (list, map) = match &names.kind {
        ExprKind::For(for_) if for_.key.is_none() && for_.value.as_name() != Some(&for_.head.value.name) => {
            let body = names.span.head(1).until(names.span.tail(1));
            let inside =
                cx.edit.text_with(body, &[Edit::after(for_.value.span, format!(" => {}", for_.head.value.name))]);
            let pad = if inside.contains('\n') { "" } else { " " };
            (&for_.head.collection, format!("{{{pad}{inside}{pad}}}"))
        }
        ExprKind::Splat(splat) => {
            let name = cx.edit.element_name(&splat.source, for_each);
            let key = cx.text(splat.marker.until(names.span.after()));
            (&splat.source, format!("{{ for {name} in {} : {name}{key} => {name} }}", cx.edit.text(&splat.source)))
        }
        _ => return None,
    };
    let as_text = each_uses(cx, block, "value").into_iter().filter(|other| attribute_read(cx, other).is_none());
    let edits = as_text.map(|other| Edit::replace(other.span, "each.key")).chain([cx.edit.replace(for_each, &map)]);
    cx.values(list)
        .iter()
        .any(|list| elements_have(list, attribute))
        .then(|| Fix::plausible("map each name to its object", edits))
}
