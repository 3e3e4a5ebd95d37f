//! An attribute or key that does not exist is read.

use crate::edit::Fix;
use crate::eval::{Problem, Refusal};
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::defaults::declared;
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::variable::{Slot, written_key};
use crate::rules::spelling::{misspelling_of, nearest};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::value::{Shape, Type};

pub const DOCS: Docs = Docs {
    name: "unknown-attribute",
    summary: "An attribute or key that does not exist is read",
    explanation: "A near miss is corrected: in the reader, or in the one value that spells it differently. An \
        attribute that callers give but the type drops is declared.",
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
    let Some(member) = read.as_member() else { return Some(finding) };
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
    Some(finding.fixes(declared).fixes(in_value).fixes(in_reader.filter(|_| !is_used_elsewhere)).fixes(lenient))
}
