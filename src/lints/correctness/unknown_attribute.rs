//! An attribute or key that does not exist is read.

use crate::edit::{Edit, Fix, attribute_step, key_text};
use crate::eval::{Problem, Refusal};
use crate::repair::absence::expected_null;
use crate::repair::current::{Visit, keys_in_scope, over_keys, unquoted, visits};
use crate::repair::defaults::declared;
use crate::repair::spelling::{Misspelt, NearMiss};
use crate::rule::{Docs, FaultRule, Finding, Group, blame, code};
use crate::semantic::{Incident, Model, Place, VariableSlot, attribute_read, shape_of};
use crate::source::spelling::{is_better_spelt, misspelling_of, nearest, other_number};
use crate::syntax::{Expr, ExprKind};
use crate::terraform::Symbol;
use crate::value::{Name, Shape, Truth, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "unknown-attribute",
    summary: "An attribute or key that does not exist is read",
    explanation: "A near miss is corrected, in the reader or in the values: whichever a declared type, other \
        entries, other environments or other reads show to be wrong, or else whichever is no word. An attribute that \
        callers give but the type drops is declared. A read that is tested for null gives null where the attribute is \
        absent, and a variable's name after a dot becomes an index.",
    caveat: "Anything else could be a slip in either place, and is left to you.",
    before: r#"
variable "server" {
  type = object({ address = string })
}

output "url" {
  value = "https://${var.server.adress}"
}
"#,
    after: r#"
variable "server" {
  type = object({ address = string })
}

output "url" {
  value = "https://${var.server.address}"
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let (name, found) = (missing_name(incident)?, &incident.found);
    let subject = code(model, incident.operand);
    let message = match model.expr(incident.site)?.as_member() {
        _ if found.shape() != Shape::Mapping => {
            format!("{subject} is {}, so it has no attribute {}", found.describe(), incident.quote(name))
        }
        Some(member) => format!("{subject} has no attribute `{}`", member.name),
        None => format!("{subject} has no key {}", incident.quote(name)),
    };
    let keys = shown_keys(model, incident);
    let hint = nearest(name, keys.iter().map(Name::as_str)).map(|near| {
        if is_better_spelt(name, near) { format!("it has `{near}`") } else { format!("did you mean `{near}`?") }
    });
    Some(blame(model, incident, message).note(hint))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let (name, found) = (missing_name(incident)?, &incident.found);
    let read = model.expr(incident.site)?;
    let Some(member) = read.as_member() else {
        return Some(vec![without_step(model, read, found).or_else(|| over_keys(model, read))?]);
    };
    if let Some(fix) = as_variable_key(model, read, found)
        .or_else(|| without_step(model, read, found))
        .or_else(|| as_loop_pair(model, read))
    {
        return Some(vec![fix]);
    }
    if found.as_str().is_some_and(|text| text.trim_start().starts_with('{')) {
        return Some(vec![Fix::plausible("decode the JSON first", model.edit().call("jsondecode", member.base))]);
    }

    let mut fixes =
        Vec::from_iter(VariableSlot::read_by(model, member.base).and_then(|slot| declared(model, &slot, name)));
    let keys = shown_keys(model, incident);
    let is_in_others = model.values(member.base).iter().any(|other| other.get(name).is_some());
    if is_in_others {
        match misspelling_of(name, keys.iter().map(Name::as_str)) {
            Some(near) if fixes.is_empty() => fixes.extend(respelt(model, read, found, near)?),
            _ => fixes.extend(expected_null(model, read)),
        }
        let whole = model.site(read.span)?.with_steps().expr;
        fixes.push(Fix::guess("read null where it is absent", model.edit().wrap(whole, "try(", ", null)")));
    } else if fixes.is_empty() {
        match near_key(model, read, found, &keys) {
            Some(near) if near.is_meant => fixes.extend(respelt(model, read, found, near.name)?),
            near => {
                fixes.extend(carried_along(model, found, name));
                fixes.extend(near.map(|NearKey { name, .. }| {
                    Fix::guess(format!("read `{name}`"), [model.edit().rename(member.name_span, name)])
                }));
            }
        }
    }
    Some(fixes)
}

fn missing_name<'a>(incident: &'a Incident<'_>) -> Option<&'a Name> {
    match &incident.problem {
        Problem::NoSuchKey(name) | Problem::NoAttributes(name) | Problem::Call(_, Refusal::MissingKey(name)) => {
            Some(name)
        }
        _ => None,
    }
}

/// The keys that the value does have, unless they may be sensitive.
fn shown_keys(model: &Model<'_>, incident: &Incident<'_>) -> Vec<Name> {
    if incident.is_secret && incident.found.ty().record().is_none() && !has_declared_names(model, incident) {
        return Vec::new();
    }
    match incident.found.ty() {
        Type::Object(fields) => fields.iter().map(|field| field.name.clone()).collect(),
        ref ty if let Some(record) = ty.record() => record.names().map(Name::from).collect(),
        _ => incident.found.entries().unwrap_or_default().iter().map(|entry| entry.0.clone()).collect(),
    }
}

/// The names of a module's outputs, and of the attributes in a variable's type, are no secret.
fn has_declared_names(model: &Model<'_>, incident: &Incident<'_>) -> bool {
    let Some(object) = model.expr(incident.operand) else { return false };
    let is_declared = |place: &Place| match place.symbol {
        Symbol::Call(_) => place.is_exact && model.is_instance(place),
        _ => matches!(VariableSlot::of(model, place).and_then(|slot| slot.ty(model)), Some(Type::Object(_))),
    };
    model.trace(object).places.first().is_some_and(is_declared)
}

/// Adds the attribute to the rows that a loop makes, where the element that each is made from has it.
fn carried_along(model: &Model<'_>, row: &Value, name: &str) -> Option<Fix> {
    let literal = model.expr(row.origin).filter(|literal| literal.as_object().is_some())?;
    let has_it = |visit: &Visit<'_>| {
        model.all_values(visit.collection).iter().any(|list| list.ty().element().attribute(name).is_some())
    };
    let sources: Vec<Visit<'_>> = visits(model, literal).into_iter().filter(has_it).collect();
    let read = format!("{}{}", sources.first()?.element, attribute_step(name));
    let edits = model.edit().add_item(literal, &format!("{} = {read}", key_text(name)));
    Some(Fix::plausible(format!("give the rows `{read}`"), edits).guess_if(sources.len() > 1).touching(literal.span))
}

/// A key that is spelt nearly as the name that is read.
struct NearKey<'k> {
    name: &'k str,
    /// Whether the two stand for one thing. Any but a plain slip has to be asked for by its type.
    is_meant: bool,
}

fn near_key<'k>(model: &Model<'_>, read: &Expr, object: &Value, keys: &'k [Name]) -> Option<NearKey<'k>> {
    let member = read.as_member()?;
    let keys = || keys.iter().map(Name::as_str);
    let slip = misspelling_of(member.name, keys());
    let plural = other_number(member.name, keys());
    let near = slip.or(plural).or_else(|| nearest(member.name, keys()))?;
    let ty = object.get(near).map_or_else(|| object.ty().attribute(near).cloned().unwrap_or(Type::Unknown), Value::ty);
    let is_meant = match model.suits(read, &ty) {
        Truth::Yes => slip.or(plural).is_some(),
        Truth::Unknown => slip.is_some(),
        Truth::No => false,
    };
    Some(NearKey { name: near, is_meant })
}

/// Corrects the read or the key, and offers both where nothing shows which is wrong.
fn respelt(model: &Model<'_>, read: &Expr, object: &Value, key: &str) -> Option<Vec<Fix>> {
    let (name, miss) = (read.as_member()?.name, NearMiss::new(model, read, object, key)?);
    let in_read = || Fix::plausible(format!("read `{key}`"), [miss.respelt_read()]);
    let in_key = || Fix::plausible(format!("spell it `{name}` in the value"), miss.respelt_keys());
    Some(match miss.misspelt() {
        Misspelt::Read => vec![in_read()],
        Misspelt::Key => vec![in_key()],
        Misspelt::Untold if miss.is_internal() => vec![in_read()],
        Misspelt::Either | Misspelt::Untold => vec![in_read().only_offered(), in_key().only_offered()],
    })
}

/// `map.name` or `map["var.name"]`, where the value of that variable is the key.
fn as_variable_key(model: &Model<'_>, read: &Expr, map: &Value) -> Option<Fix> {
    let (member, site) = (read.as_member()?, model.site(read.span)?);
    let next = if matches!(member.name, "var" | "local" | "each") { attribute_read(model, read) } else { None };
    let (place, key) = match (&read.kind, next) {
        _ if map.shape() != Shape::Mapping => return None,
        (ExprKind::Attr(..), Some((next, name))) => (next, format!("{}.{name}", member.name)),
        (ExprKind::Attr(..), None) if keys_in_scope(model, read, member.base).iter().any(|key| key == member.name) => {
            (site.expr, member.name.to_owned())
        }
        _ => return unquoted(model, model.expr(member.name_span)?),
    };
    Some(Fix::plausible(
        format!("index it with `{key}`"),
        [Edit::replace(member.base.span.until(place.span.after()), format!("[{key}]"))],
    ))
}

/// Drops a step that only restates where the value is, as in `module.net.outputs.id` or `each.value[each.key].id`.
fn without_step(model: &Model<'_>, read: &Expr, object: &Value) -> Option<Fix> {
    let is_idle = match &read.kind {
        ExprKind::Attr(_, step, _) => matches!(step.as_str(), "output" | "outputs" | "value"),
        ExprKind::Index(base, key) => base.is_each_value() && key.is_each_key(),
        _ => false,
    };
    let (_, next) = attribute_read(model, read)?;
    if !is_idle || (object.get(next).is_none() && object.ty().field(next).is_none()) {
        return None;
    }
    Some(Fix::plausible("remove the extra step", [Edit::delete(read.base()?.span.until(read.span.after()))]))
}

/// A loop's one variable is the element, and not a pair of `key` and `value`.
fn as_loop_pair(model: &Model<'_>, read: &Expr) -> Option<Fix> {
    let name = read.base()?.as_name().filter(|name| read.is_path(name, "key") || read.is_path(name, "value"))?;
    let site = model.site(read.span)?;
    let (expr, for_) = site
        .ancestors()
        .find_map(|parent| Some((parent, parent.as_for().filter(|for_| for_.head.value.name == name)?)))?;
    let key = for_.head.key.as_ref().map_or_else(|| model.edit().fresh_name("key", expr), |key| key.name.to_string());
    let (keys, values) =
        (expr.find_all(|part| part.is_path(name, "key")), expr.find_all(|part| part.is_path(name, "value")));
    let mut edits: Vec<Edit> = keys.iter().map(|read| Edit::replace(read.span, &key)).collect();
    edits.extend(values.iter().map(|read| Edit::replace(read.span, name)));
    let collections = model.values(&for_.head.collection);
    let is_record = collections
        .iter()
        .flat_map(|map| map.members())
        .any(|element| element.get("key").or(element.get("value")).is_some());
    if edits.len() < expr.uses_of(name).len() || is_record || shape_of(model, &for_.head.collection) != Shape::Mapping {
        return None;
    }
    if !keys.is_empty() && for_.head.key.is_none() {
        edits.push(Edit::before(for_.head.value.span, format!("{key}, ")));
    }
    Some(Fix::plausible("name the key and the value in the loop", edits))
}
