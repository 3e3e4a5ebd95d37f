//! Flatten-then-map: turns a `for_each` or `count` over parents into one over their children.

mod children;
mod local;
mod parents;
mod row;

pub use children::children_path;

use super::keys::{Join, Key};
use crate::edit::{Edit, Fix};
use crate::semantic::Model;
use crate::syntax::{Attribute, Block, Expr};
use crate::terraform::FOR_EACH;
use crate::value::{Name, Value};
use children::{Children, Identity};
use local::{add_local, flattening, local_name};
use parents::{Parents, counted_parents, keyed_parents};
use row::{Row, key_columns, rewritten_body};

/// Gives `block` one instance for each element of `children`, a part of its `each.value`.
pub fn flatten_then_map<'a>(model: &Model<'a>, block: &'a Block, children: &'a Expr) -> Option<Fix> {
    let Attribute { key: meta_argument, value: for_each } = repetition(block)?;
    let path = children_path(children)?;
    let argument = model.site(children.span)?.attribute.key.name.as_str();
    let noun = if block.kind.name == "module" { argument } else { &block.labels.last()?.name };
    let parents = match block.count() {
        Some(count) => counted_parents(model, block, count)?,
        None => keyed_parents(model, for_each, if path.is_empty() { Some(noun) } else { None })?,
    };
    let children = Children::new(model, children, path, &parents, for_each)?;

    let mut row = Row::default();
    let key_steps = key_columns(&mut row, &parents, &children);
    let mut edits = rewritten_body(model, block, &mut row, &parents, &children);

    let local = model.edit().fresh_local(model.module(block.span)?, &local_name(model, for_each, &parents, &children));
    let definition = format!("{local} = {}", flattening(model, block, &row, &parents, &children)?);
    edits.push(add_local(model, block, parents.collection, &definition));

    let join = Join::for_tables(&key_tables(model, block, &parents, &children))?;
    let name = &children.variable;
    let key = join.code(&key_steps.iter().map(|step| format!("{name}{step}")).collect::<Vec<_>>());
    let keyed = model.edit().fit(for_each, format!("{{ for {name} in local.{local} : {key} => {name} }}"), || {
        format!("{{\nfor {name} in local.{local} :\n{key} => {name}\n}}")
    });
    edits.push(model.edit().replace(for_each, &keyed));
    if block.count().is_some() {
        edits.push(Edit::replace(meta_argument.span, FOR_EACH));
    }

    let title = format!("flatten into `local.{local}`, with one instance for each {}", children.variable);
    Some(Fix::plausible(title, edits).touching(block.span))
}

/// The `for_each` or `count` that gives a block one instance for each parent.
pub fn repetition(block: &Block) -> Option<&Attribute> {
    block.for_each_argument().or(block.count_argument())
}

/// For each known value of `for_each`, the parts of each new key.
fn key_tables(model: &Model<'_>, block: &Block, parents: &Parents<'_>, children: &Children<'_>) -> Vec<Vec<Vec<Name>>> {
    let parts = |key: &Key, object: &Value| {
        key.attributes.iter().filter_map(|name| object.get(name)?.to_text()).collect::<Vec<_>>()
    };
    let rows = |(key, parent): &(Name, Value)| {
        let parent_parts =
            parents.identity.as_ref().map_or_else(|| vec![key.clone()], |identity| parts(identity, parent));
        let held = children.path.iter().try_fold(parent, |value, name| value.get(name));
        let members = held.into_iter().flat_map(Value::members);
        let child_parts: Vec<Vec<Name>> = match (held.and_then(Value::entries), &children.identity) {
            (Some(entries), _) => entries.iter().map(|entry| vec![entry.0.clone()]).collect(),
            (None, Identity::Attributes(key)) => members.map(|child| parts(key, child)).collect(),
            (None, _) => members.filter_map(|child| Some(vec![child.to_text()?])).collect(),
        };
        child_parts.into_iter().map(|child| [parent_parts.clone(), child].concat()).collect::<Vec<_>>()
    };
    let by_key = |value: &Value| match block.for_each() {
        Some(_) => value.entries().map(<[_]>::to_vec),
        None => Some((0..).map(|at: usize| at.to_string().into()).zip(value.elements()?.iter().cloned()).collect()),
    };
    let values = model.values(block.for_each().unwrap_or(parents.collection));
    values.into_iter().filter_map(by_key).map(|entries| entries.iter().flat_map(rows).collect()).collect()
}
