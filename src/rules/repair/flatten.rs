//! Flatten-then-map: turns a `for_each` over parents into one over their children.

use super::defaults::allows_absence;
use super::demand::{Demand, demand};
use super::elements::{attribute_read, definition, each_uses, shape_of};
use super::keys::{Join, Key};
use crate::edit::{Edit, Fix, attribute_step, key_text, singular};
use crate::project::Symbol;
use crate::rules::Cx;
use crate::syntax::{Attribute, Block, Expr, For, is_identifier};
use crate::value::{Name, Shape, Value};

/// How the loop over the parents is written, and what tells one parent from another.
struct Parents<'a> {
    collection: &'a Expr,
    /// The loop's own key variable, if the new loop needs one.
    key_variable: Option<String>,
    variable: String,
    /// The ` if ...` of the old loop.
    filter: String,
    /// What `each.key` was.
    old_key: String,
    /// Set where the old key is only a position, so that attributes name the parent.
    identity: Option<Key>,
}

/// The rows of the flattened list: each attribute's name and value.
#[derive(Default)]
struct Row(Vec<(String, String)>);

impl Row {
    /// The step that reads `code` from a row, which gains an attribute for it if need be.
    fn column(&mut self, hint: &str, code: &str) -> String {
        if !self.0.iter().any(|column| column.1 == code) {
            let mut names = std::iter::once(hint.to_owned()).chain((2..).map(|number| format!("{hint}_{number}")));
            let name = names.find(|name| self.0.iter().all(|column| column.0 != *name)).unwrap_or_default();
            self.0.push((name, code.to_owned()));
        }
        self.0.iter().find(|column| column.1 == code).map(|column| attribute_step(&column.0)).unwrap_or_default()
    }
}

/// The attributes between `each.value` and `children`.
pub fn children_path(children: &Expr) -> Option<Vec<&str>> {
    if children.is_path("each", "value") {
        return Some(Vec::new());
    }
    let member = children.as_member().filter(|member| member.default.is_none_or(Expr::is_empty_literal))?;
    children_path(member.base).map(|path| [path, vec![member.name]].concat())
}

/// Gives `block` one instance for each element of `children`, a part of its `each.value`.
pub fn flatten_then_map<'a>(cx: &Cx<'a>, block: &'a Block, children: &'a Expr) -> Option<Fix> {
    let path = children_path(children)?;
    let for_each = block.body.value("for_each")?;
    let argument = cx.site(children.span)?.attribute.key.name.as_str();
    let noun = if block.kind.name == "module" { argument } else { &block.labels.last()?.name };
    let parents = parents(cx, for_each, path.is_empty().then_some(noun))?;
    let lists: Vec<&Value> = cx.values(children);
    let filled = lists.iter().copied().find(|list| list.members().next().is_some());
    let element = filled.or(lists.first().copied()).or(cx.open_values(children).first().copied())?.ty();
    let is_keyed = element.shape() == Shape::Mapping;
    let child_key = match element.element().shape() {
        Shape::Mapping if !is_keyed => Some(Key::choose(&lists, &element.element())?),
        Shape::Sequence | Shape::Set => return None,
        _ => None,
    };

    let plural = path.last().copied().unwrap_or(&parents.variable);
    let is_free =
        |name: &String| is_identifier(name) && *name != parents.variable && Some(name) != parents.key_variable.as_ref();
    let hints = [singular(plural), "member".to_owned(), "child".to_owned()];
    let child = hints.iter().map(|hint| cx.edit.fresh_name(hint, for_each)).find(is_free)?;
    let child_loop = if is_keyed { format!("{child}_key, {child}") } else { child.clone() };

    let mut row = Row::default();
    let key_name =
        if is_identifier(&parents.old_key) { parents.old_key.clone() } else { format!("{}_key", parents.variable) };
    let mut key_parts: Vec<String> = match &parents.identity {
        Some(key) => key
            .attributes
            .iter()
            .zip(key.parts(&parents.variable))
            .map(|(name, code)| row.column(name, &code))
            .collect(),
        None => vec![row.column(
            parents.old_key.rsplit('.').next().filter(|name| is_identifier(name)).unwrap_or(&key_name),
            &parents.old_key,
        )],
    };
    key_parts.extend(is_keyed.then(|| row.column(&format!("{child}_key"), &format!("{child}_key"))));
    let child_step = row.column(&child, &child);
    match &child_key {
        Some(key) => key_parts.extend(key.parts(&child_step)),
        None if is_keyed => {}
        None => key_parts.push(child_step.clone()),
    }
    let join = Join::for_tables(&key_tables(cx, for_each, &parents, &path, child_key.as_ref()))?;

    let mut edits = Vec::new();
    for key in each_uses(cx, block, "key") {
        edits.push(match attribute_read(cx, key) {
            Some((read, name)) => Edit::replace(
                read.span,
                format!("each.value{}", row.column(name, &(parents.variable.clone() + &attribute_step(name)))),
            ),
            None => Edit::replace(key.span, format!("each.value{}", row.column(&key_name, &parents.old_key))),
        });
    }
    for value in each_uses(cx, block, "value") {
        edits.push(match child_use(cx, value, &path) {
            Some(place) => Edit::replace(place.span, format!("each.value{child_step}")),
            None => match attribute_read(cx, value)
                .filter(|(read, _)| read.base().is_some() && !allows_absence(cx, read))
            {
                Some((read, name)) => Edit::replace(
                    read.span,
                    format!("each.value{}", row.column(name, &(parents.variable.clone() + &attribute_step(name)))),
                ),
                None => {
                    Edit::replace(value.span, format!("each.value{}", row.column(&parents.variable, &parents.variable)))
                }
            },
        });
    }

    let needs_key = |name: &&String| {
        row.0.iter().any(|column| column.1.contains(name.as_str())) || parents.filter.contains(name.as_str())
    };
    let parent_loop = parents
        .key_variable
        .iter()
        .filter(needs_key)
        .chain([&parents.variable])
        .cloned()
        .collect::<Vec<_>>()
        .join(", ");
    let parent = each_uses(cx, block, "value").into_iter().find(|value| children.span.contains(value.span))?;
    let mut source = cx.edit.text_with(children.span, &[Edit::replace(parent.span, parents.variable.as_str())]);
    if lists.iter().any(|list| list.is_null()) {
        source = format!("coalesce({source}, {})", if is_keyed { "{}" } else { "[]" });
    }
    let columns: String = row.0.iter().map(|(name, code)| format!("{} = {code}\n", key_text(name))).collect();
    let owner = match &parents.key_variable {
        Some(key) if path.is_empty() => key.clone(),
        _ if path.is_empty() || parents.variable == "row" => cx.edit.element_name(parents.collection, for_each),
        _ => parents.variable.clone(),
    };
    let noun =
        if is_identifier(plural) && plural != singular(plural) { plural.to_owned() } else { format!("{child}s") };
    let local = cx.edit.fresh_local(
        cx.module(block.span)?,
        &if singular(&noun) == owner { format!("all_{noun}") } else { format!("{owner}_{noun}") },
    );
    let definition = format!(
        "{local} = flatten([\nfor {parent_loop} in {} : [\nfor {child_loop} in {source} : {{\n{columns}}}\n]{}\n])",
        cx.edit.text(parents.collection),
        parents.filter,
    );
    let key = join.code(&key_parts.iter().map(|step| format!("row{step}")).collect::<Vec<_>>());
    let keyed = cx.edit.fit(for_each, format!("{{ for row in local.{local} : {key} => row }}"), || {
        format!("{{\nfor row in local.{local} :\n{key} => row\n}}")
    });
    edits.extend([cx.edit.replace(for_each, &keyed), add_local(cx, block, parents.collection, &definition)]);
    Some(
        Fix::plausible(format!("flatten into `local.{local}`, with one instance for each {child}"), edits)
            .touching(block.span),
    )
}

/// Where each parent is nothing but its list of children, `child` is a word for one of those.
fn parents<'a>(cx: &Cx<'a>, for_each: &'a Expr, child: Option<&str>) -> Option<Parents<'a>> {
    let is_passed_on = |for_: &&For| !for_.groups && for_.value.as_name() == Some(&for_.head.value.name);
    let Some((for_, key)) =
        definition(cx, for_each).as_for().filter(is_passed_on).and_then(|for_| Some((for_, for_.key.as_ref()?)))
    else {
        let owner = cx.edit.element_name(for_each, for_each);
        let members = child.map(|child| format!("{}s", singular(child))).filter(|name| {
            is_identifier(name) && singular(name) != owner && !matches!(name.as_str(), "this" | "names")
        });
        let (key, variable) = if child.is_some() {
            (owner, members.unwrap_or_else(|| "members".to_owned()))
        } else {
            (format!("{owner}_key"), owner)
        };
        return Some(Parents {
            collection: for_each,
            key_variable: Some(key.clone()),
            variable,
            filter: String::new(),
            old_key: key,
            identity: None,
        });
    };
    let key_variable = for_.head.key.as_ref().map(|name| name.name.to_string());
    let lists = cx.values(&for_.head.collection);
    let is_position = key_variable.is_some()
        && key.bare().as_name() == key_variable.as_deref()
        && shape_of(cx, &for_.head.collection) == Shape::Sequence;
    let element = cx.open_values(&for_.head.collection).first()?.ty().element();
    Some(Parents {
        collection: &for_.head.collection,
        key_variable,
        variable: for_.head.value.name.to_string(),
        filter: for_.condition.as_ref().map(|condition| format!(" if {}", cx.edit.text(condition))).unwrap_or_default(),
        old_key: cx.edit.text(key.bare()),
        identity: if is_position { Some(Key::choose(&lists, &element)?) } else { None },
    })
}

/// The expression that stands for one child, if this `each.value` leads to the children and no list is wanted there.
fn child_use<'a>(cx: &Cx<'a>, value: &'a Expr, path: &[&str]) -> Option<&'a Expr> {
    let children = path.iter().try_fold(value, |expr, step| {
        attribute_read(cx, expr).filter(|(_, name)| name == step).map(|(read, _)| read)
    })?;
    let brackets = cx
        .site(children.span)?
        .outermost()
        .parent()
        .filter(|parent| parent.as_tuple().is_some_and(|elements| elements.len() == 1));
    brackets
        .filter(|brackets| demand(cx, brackets) == Demand::One)
        .or(Some(children))
        .filter(|place| demand(cx, place) != Demand::Many)
}

/// For each known value of `for_each`, the parts of each new key.
fn key_tables(
    cx: &Cx<'_>,
    for_each: &Expr,
    parents: &Parents<'_>,
    path: &[&str],
    child_key: Option<&Key>,
) -> Vec<Vec<Vec<Name>>> {
    let parts = |key: &Key, object: &Value| {
        key.attributes.iter().filter_map(|name| object.get(name)?.to_text()).collect::<Vec<_>>()
    };
    let rows = |(key, parent): &(Name, Value)| {
        let parent_parts =
            parents.identity.as_ref().map_or_else(|| vec![key.clone()], |identity| parts(identity, parent));
        let children = path.iter().try_fold(parent, |value, name| value.get(name));
        let child_parts: Vec<Vec<Name>> = match (children.and_then(Value::entries), child_key) {
            (Some(entries), _) => entries.iter().map(|entry| vec![entry.0.clone()]).collect(),
            (None, Some(key)) => children.into_iter().flat_map(Value::members).map(|child| parts(key, child)).collect(),
            (None, None) => {
                children.into_iter().flat_map(Value::members).filter_map(|child| Some(vec![child.to_text()?])).collect()
            }
        };
        child_parts.into_iter().map(|child| [parent_parts.clone(), child].concat()).collect::<Vec<_>>()
    };
    cx.values(for_each)
        .iter()
        .filter_map(|value| value.entries())
        .map(|entries| entries.iter().flat_map(rows).collect())
        .collect()
}

/// Puts the new local after the one it is made from, or else in a block of its own before its user.
fn add_local(cx: &Cx<'_>, block: &Block, collection: &Expr, definition: &str) -> Edit {
    let source = match cx.project.reference(collection.bare()) {
        Some(Symbol::Local(name)) => cx.module(block.span).and_then(|module| module.local(&name)),
        _ => None,
    };
    let has_room = |source: &&Attribute| {
        let locals = cx.site(source.value.span).and_then(|site| site.blocks.first().map(|locals| locals.span));
        source.key.span.file == block.span.file
            && locals.is_some_and(|locals| cx.edit.to_line_end(source.span()).end < locals.end)
    };
    match source.filter(has_room) {
        Some(source) => cx.edit.add_after(source.span(), &format!("\n{definition}")),
        None => cx.edit.add_block_before(block, &format!("locals {{\n{definition}\n}}")),
    }
}
