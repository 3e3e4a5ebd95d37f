//! An attribute or key that does not exist is read.

use crate::edit::{Edit, Fix};
use crate::eval::{Problem, Refusal};
use crate::rules::repair::absence::expected_null;
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::current::{keys_in_scope, over_keys, unquoted};
use crate::rules::repair::defaults::declared;
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{attribute_read, shape_of};
use crate::rules::repair::variable::{Slot, written_key};
use crate::rules::spelling::{misspelling_of, nearest};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Shape, Type, Value};

pub const DOCS: Docs = Docs {
    name: "unknown-attribute",
    summary: "An attribute or key that does not exist is read",
    explanation: "A near miss is corrected: in the reader, or in the one value that spells it differently. An \
        attribute that callers give but the type drops is declared. A read that is tested for null gives null where \
        the attribute is absent, and a variable's name after a dot becomes an index.",
    caveat: "Anything else could be a slip in either place, and is left to you.",
    before: r#"
locals {
  server = { address = "10.0.0.4" }
  url    = "https://${local.server.adress}"
}
"#,
    after: r#"
locals {
  server = { address = "10.0.0.4" }
  url    = "https://${local.server.address}"
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let (Problem::NoSuchKey(name) | Problem::NoAttributes(name) | Problem::Call(_, Refusal::MissingKey(name))) =
        &incident.problem
    else {
        return None;
    };
    let (found, ty) = (&incident.found, incident.found.ty());
    let keys: Vec<&str> = match (&ty, found.entries()) {
        (Type::Object(fields), _) => fields.iter().map(|field| field.name.as_str()).collect(),
        (_, entries) => entries.unwrap_or_default().iter().map(|entry| entry.0.as_str()).collect(),
    };
    let read = cx.expr(incident.site)?;
    let subject = code(cx, incident.operand);
    let message = match read.as_member() {
        _ if found.shape() != Shape::Mapping => {
            format!("{subject} is {}, so it has no attribute {}", found.describe(), incident.quote(name))
        }
        Some(member) => format!("{subject} has no attribute `{}`", member.name),
        None => format!("{subject} has no key {}", incident.quote(name)),
    };
    let hint = nearest(name, keys.iter().copied())
        .filter(|_| !incident.is_secret)
        .map(|near| format!("did you mean `{near}`?"));
    let finding = blame(cx, incident, message).note(hint);
    let Some(member) = read.as_member() else {
        return Some(finding.fixes(without_step(cx, read, found).or_else(|| over_keys(cx, read))));
    };
    if let Some(fix) =
        as_variable_key(cx, read, found).or_else(|| without_step(cx, read, found)).or_else(|| as_loop_pair(cx, read))
    {
        return Some(finding.fix(fix));
    }
    if found.as_str().is_some_and(|text| text.trim_start().starts_with('{')) {
        return Some(finding.fix(Fix::plausible("decode the JSON first", cx.edit.call("jsondecode", member.base))));
    }
    let declared = Slot::read_by(cx, member.base).and_then(|slot| declared(cx, &slot, name));
    let near = misspelling_of(name, keys.iter().copied()).filter(|_| declared.is_none() && !incident.is_secret);
    let in_reader = near.map(|near| Fix::plausible(format!("read `{near}`"), [cx.edit.rename(member.name_span, near)]));
    // In `members = lower(each.value.member)` a loop is missing, and not a letter.
    let site = cx.site(read.span)?;
    let lacks_loop =
        near.is_some_and(|near| {
            site.attribute.key.name == near && ty.field(near).is_some_and(|field| field.ty.shape() != Shape::Primitive)
        }) && site.attribute.value.any(|other| cx.edit.same_code(other, read) && demand(cx, other) == Demand::One);
    let in_reader = in_reader.map(|fix| fix.guess_if(lacks_loop));
    // If other values do have the name, the reader is right.
    let is_used_elsewhere = cx.values(member.base).iter().any(|other| other.get(name).is_some());
    let in_value = near.filter(|_| is_used_elsewhere).and_then(|near| written_key(cx, found, near));
    let in_value =
        in_value.map(|key| Fix::plausible(format!("spell it `{name}` in the value"), [cx.edit.rename(key, name)]));
    let whole = site.with_steps().expr;
    let lenient =
        is_used_elsewhere.then(|| Fix::guess("read null where it is absent", cx.edit.wrap(whole, "try(", ", null)")));
    let expected = expected_null(cx, read).filter(|_| is_used_elsewhere && near.is_none());
    Some(
        finding
            .fixes(declared)
            .fixes(expected)
            .fixes(in_value)
            .fixes(in_reader.filter(|_| !is_used_elsewhere))
            .fixes(lenient),
    )
}

/// `map.name` or `map["var.name"]`, where the value of that variable is the key.
fn as_variable_key(cx: &Cx<'_>, read: &Expr, map: &Value) -> Option<Fix> {
    let (member, site) = (read.as_member()?, cx.site(read.span)?);
    let next = attribute_read(cx, read).filter(|_| matches!(member.name, "var" | "local" | "each"));
    let (place, key) = match (&read.kind, next) {
        _ if map.shape() != Shape::Mapping => return None,
        (ExprKind::Attr(..), Some((next, name))) => (next, format!("{}.{name}", member.name)),
        (ExprKind::Attr(..), None) if keys_in_scope(cx, read, member.base).iter().any(|key| key == member.name) => {
            (site.expr, member.name.to_owned())
        }
        _ => return unquoted(cx, cx.expr(member.name_span)?),
    };
    Some(Fix::plausible(
        format!("index it with `{key}`"),
        [Edit::replace(member.base.span.until(place.span.after()), format!("[{key}]"))],
    ))
}

/// Drops a step that only restates where the value is, as in `module.net.outputs.id` or `each.value[each.key].id`.
fn without_step(cx: &Cx<'_>, read: &Expr, object: &Value) -> Option<Fix> {
    let is_idle = match &read.kind {
        ExprKind::Attr(_, step) => matches!(step.name.as_str(), "output" | "outputs" | "value"),
        ExprKind::Index(base, key) => base.is_path("each", "value") && key.is_path("each", "key"),
        _ => false,
    };
    let next = attribute_read(cx, read).filter(|_| is_idle)?.1;
    (object.get(next).is_some() || object.ty().field(next).is_some()).then_some(())?;
    Some(Fix::plausible("remove the extra step", [Edit::delete(read.base()?.span.until(read.span.after()))]))
}

/// A loop's one variable is the element, and not a pair of `key` and `value`.
fn as_loop_pair(cx: &Cx<'_>, read: &Expr) -> Option<Fix> {
    let name = read.base()?.as_name().filter(|name| read.is_path(name, "key") || read.is_path(name, "value"))?;
    let site = cx.site(read.span)?;
    let (expr, for_) = site
        .parents
        .iter()
        .rev()
        .find_map(|parent| Some((*parent, parent.as_for().filter(|for_| for_.head.value.name == name)?)))?;
    let key = for_.head.key.as_ref().map_or_else(|| cx.edit.fresh_name("key", expr), |key| key.name.to_string());
    let (mut edits, mut uses, mut reads_key) = (Vec::new(), 0, false);
    expr.walk(&mut |part| {
        uses += usize::from(part.as_name() == Some(name));
        reads_key |= part.is_path(name, "key");
        edits.extend(part.is_path(name, "key").then(|| Edit::replace(part.span, key.as_str())));
        edits.extend(part.is_path(name, "value").then(|| Edit::replace(part.span, name)));
    });
    let collections = cx.values(&for_.head.collection);
    let is_record = collections
        .iter()
        .flat_map(|map| map.members())
        .any(|element| element.get("key").or(element.get("value")).is_some());
    if edits.len() < uses || is_record || shape_of(cx, &for_.head.collection) != Shape::Mapping {
        return None;
    }
    edits
        .extend((reads_key && for_.head.key.is_none()).then(|| Edit::before(for_.head.value.span, format!("{key}, "))));
    Some(Fix::plausible("name the key and the value in the loop", edits))
}
