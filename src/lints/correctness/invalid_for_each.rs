//! `for_each` is given a list, or a set of anything but strings.

use crate::edit::{Edit, Fix};
use crate::repair::keys::{Join, Key, nested_key};
use crate::repair::list_to_map::{as_maps, reads_positions, with_receivers};
use crate::repair::nesting::{
    flattened, holds_lists, is_list, is_split_map, repeats_elements, repeats_keys, without_brackets,
};
use crate::rule::{Docs, FaultRule, Finding, Group, blame};
use crate::semantic::{
    Incident, Model, VariableSlot, attribute_read, definition, each_uses, elements_have, enclosing_block, named_block,
    shape_of, without_toset,
};
use crate::syntax::{Block, Expr, ExprKind, For};
use crate::terraform::{COUNT, Demand, Symbol};
use crate::value::{Kind, Name, Shape, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "invalid-for-each",
    summary: "`for_each` is given a list, or a set of anything but strings",
    explanation: "`for_each` takes a map or a set of strings. Strings become a set. Objects become a map keyed by an \
        attribute that is unique in every known environment, or else by several; never by position, which would \
        replace instances whenever the list changes. The instances of a counted resource keep their positions, which \
        are their identity already. A variable that nobody gives a list is declared as a map instead, if its \
        objects have no name, `each.key` is read, or several blocks repeat over it.",
    caveat: "If the body uses `each.key` and no attribute is plainly the name, the key is left to you.",
    before: r#"
variable "feeds" {
  type    = list(object({ name = string, days = number }))
  default = [{ name = "nightly", days = 7 }]
}

resource "terraform_data" "feed" {
  for_each = var.feeds
  input    = each.value.days
}
"#,
    after: r#"
variable "feeds" {
  type    = list(object({ name = string, days = number }))
  default = [{ name = "nightly", days = 7 }]
}

resource "terraform_data" "feed" {
  for_each = { for feed in var.feeds : feed.name => feed }
  input    = each.value.days
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let message = format!("`for_each` needs a map or a set of strings, but is given {}", incident.found.describe());
    Some(blame(model, incident, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let for_each = model.expr(incident.site)?;
    let block = enclosing_block(model, for_each)?;
    let fixes = as_map_or_set(model, for_each.bare(), &incident.found, block);
    let Some(declared) = declared_as_map(model, for_each.bare()) else { return Some(fixes) };
    Some(std::iter::once(declared).chain(fixes.into_iter().map(|fix| fix.only_offered())).collect())
}

/// Where nobody gives a list of objects, and the code would have to make up keys, it is the type that is wrong.
fn declared_as_map(model: &Model<'_>, for_each: &Expr) -> Option<Fix> {
    let Symbol::Variable(name) = model.reference(for_each)? else { return None };
    let slot = VariableSlot::whole(model.module(for_each.span)?.id, &name);
    let Type::List(element) = slot.ty(model)? else { return None };
    let given = slot.given_parts(model);
    let may_be_filled_list = |value: &Value| is_list(value) && value.elements().is_none_or(|all| !all.is_empty());
    if !matches!(*element, Type::Object(_)) || given.iter().any(may_be_filled_list) || reads_positions(model, &slot) {
        return None;
    }
    let sites = slot.uses(model).into_iter().filter_map(|read| model.site(read.span));
    let repeated: Vec<&Block> = sites
        .filter(|site| site.is_whole() && site.is_in_for_each() && site.blocks.len() == 1)
        .filter_map(|site| site.blocks.first().copied())
        .collect();
    let is_meant = repeated.len() > 1
        || repeated.iter().any(|block| shows_key(model, block))
        || given.iter().any(|value| value.shape() == Shape::Mapping)
        || Key::choose(&[], &element).is_none_or(|key| !key.is_the_name());
    if !is_meant {
        return None;
    }
    let edits = as_maps(model, &with_receivers(model, &slot))?;
    Some(Fix::evident("declare it as a map", edits).touching(slot.block(model)?.span))
}

fn as_map_or_set<'a>(model: &Model<'a>, for_each: &'a Expr, found: &Value, block: &'a Block) -> Vec<Fix> {
    if found.ty() == Type::Bool {
        return Vec::new();
    }
    if found.ty() == Type::Number
        && let Some(argument) = block.for_each_argument()
    {
        // `each` then has no meaning, and wrong-iterator says what stands for it.
        return vec![Fix::plausible("make it `count`", [Edit::replace(argument.key.span, COUNT)])];
    }
    if let Some(fix) = without_conversion(model, for_each).or_else(|| by_position(model, for_each, block, found)) {
        return vec![fix];
    }
    if found.ty() == Type::String {
        return vec![
            Fix::plausible("make it a set of one", model.edit().wrap(for_each, "toset([", "])"))
                .guess_if(found.as_str().is_none_or(|text| text.contains(','))),
        ];
    }
    if let ExprKind::Splat(splat) = &for_each.kind
        && matches!(splat.each.kind, ExprKind::Element)
        && matches!(shape_of(model, &splat.source), Shape::Set | Shape::Mapping)
    {
        return vec![Fix::evident("remove the splat", [Edit::delete(splat.marker)])];
    }
    let lists: Vec<&Value> = model.values(for_each).into_iter().filter(|value| is_list(value)).collect();
    let sample = lists.iter().copied().find(|list| list.members().next().is_some()).unwrap_or(found);
    let read: Vec<&str> =
        each_uses(model, block, "value").iter().filter_map(|value| Some(attribute_read(model, value)?.1)).collect();
    // Nothing shows a list but these two brackets, and the body or another environment shows a map.
    let is_map_meant = !read.is_empty() || model.values(for_each).iter().any(|value| value.shape() == Shape::Mapping);
    let nothing =
        model.expr(sample.origin).filter(|origin| origin.is_empty_literal() && matches!(sample.kind, Kind::Tuple(_)));
    if is_map_meant && let Some(nothing) = nothing {
        return vec![Fix::plausible("write `{}`", [Edit::replace(nothing.span, "{}")])];
    }
    let is_the_collection = |only: &Value| {
        is_list(only)
            || matches!(only.kind, Kind::Map(_))
            || read.first().is_some_and(|name| only.get(name).is_none() && elements_have(only, name))
    };
    let list = without_toset(for_each);
    let is_indexed = each_uses(model, block, "value").iter().any(|value| model.demand(value) == Demand::Many);
    if !is_indexed
        && sample.members().any(is_the_collection)
        && let Some(fix) = without_brackets(model, list)
    {
        return vec![fix];
    }
    match sample.ty().element() {
        _ if !is_list(found) => Vec::new(),
        _ if holds_lists(sample)
            && (is_indexed || without_toset(definition(model, list)).args_of("setproduct").is_some()) =>
        {
            by_parts(model, for_each, block, &lists).into_iter().collect()
        }
        _ if holds_lists(sample) => flattened(model, for_each, sample).into_iter().rev().take(1).collect(),
        Type::Number | Type::Bool => vec![by_text(model, for_each, &lists)],
        element if element.shape() == Shape::Mapping || !read.is_empty() => {
            by_attribute(model, for_each, block, &lists, &element, &read)
                .or_else(|| by_parts(model, for_each, block, &lists))
                .into_iter()
                .collect()
        }
        _ => vec![Fix::plausible(
            "convert it to a set",
            match &for_each.kind {
                ExprKind::Call(call) if call.name() == "tolist" => vec![Edit::replace(call.function.span, "toset")],
                _ => model.edit().call("toset", for_each),
            },
        )],
    }
}

/// A map of objects has keys already, which `values()` threw away.
fn without_conversion(model: &Model<'_>, for_each: &Expr) -> Option<Fix> {
    let [map] = without_toset(for_each).args_of("values")? else { return None };
    let holds_objects =
        model.values(map).iter().any(|map| map.members().any(|member| member.shape() == Shape::Mapping));
    if !holds_objects {
        return None;
    }
    Some(Fix::plausible("iterate the map itself", model.edit().unwrap(for_each, map)))
}

/// Counted instances are known by their position, and their attributes often not before they exist.
fn by_position(model: &Model<'_>, for_each: &Expr, block: &Block, found: &Value) -> Option<Fix> {
    let list = without_toset(for_each);
    let source = match &list.kind {
        ExprKind::Splat(splat) if !found.is_known() => &splat.source,
        _ => list,
    };
    named_block(model, source).filter(|counted| counted.kind.name != "data")?.count()?;
    let (index, name) = (model.edit().fresh_name("index", for_each), model.edit().element_name(for_each, for_each));
    let edits = looped(model, for_each, "{ ", &format!("{index}, {name}"), &format!("{index} => {name}"), " }");
    Some(Fix::plausible("key the instances as `count` does", edits).guess_if(shows_key(model, block)))
}

fn by_parts(model: &Model<'_>, for_each: &Expr, block: &Block, lists: &[&Value]) -> Option<Fix> {
    let is_pair = lists
        .iter()
        .flat_map(|list| list.members())
        .all(|element| element.elements().is_some_and(|parts| parts.len() == 2));
    let name =
        if is_pair { model.edit().fresh_name("pair", for_each) } else { model.edit().element_name(for_each, for_each) };
    // With nothing like a name, the whole content is still steadier than the position.
    let key = match nested_key(lists, &name) {
        Some(key) => key,
        None if has_distinct_elements(lists) => format!("sha1(jsonencode({name}))"),
        None => return None,
    };
    let edits = looped(model, for_each, "{ ", &name, &format!("{key} => {name}"), " }");
    Some(Fix::plausible("key it by its parts", edits).guess_if(shows_key(model, block)))
}

fn has_distinct_elements(lists: &[&Value]) -> bool {
    lists.iter().all(|list| list.is_known() && !repeats_elements(list))
        && lists.iter().any(|list| list.members().next().is_some())
}

fn shows_key(model: &Model<'_>, block: &Block) -> bool {
    each_uses(model, block, "key").iter().any(|key| attribute_read(model, key).is_none())
}

/// The result of `condition ? list : []` that has elements, and the other one.
fn switched(for_each: &Expr) -> Option<(&Expr, &Expr)> {
    let ExprKind::Conditional(parts) = &for_each.kind else { return None };
    [(&parts[1], &parts[2]), (&parts[2], &parts[1])]
        .into_iter()
        .find(|(_, other)| without_toset(other).is_empty_literal())
}

/// Turns `list`, or `toset(list)`, into a `for` around it.
fn looped(model: &Model<'_>, for_each: &Expr, open: &str, name: &str, result: &str, close: &str) -> Vec<Edit> {
    let list = without_toset(for_each);
    let text = model.edit().text(list);
    let code = model.edit().fit(for_each, format!("{open}for {name} in {text} : {result}{close}"), || {
        if text.contains('\n') {
            format!("{}\nfor {name} in {text} : {result}\n{}", open.trim(), close.trim())
        } else {
            format!("{}\nfor {name} in {text} :\n{result}\n{}", open.trim(), close.trim())
        }
    });
    vec![model.edit().replace(for_each, &code)]
}

fn by_text(model: &Model<'_>, for_each: &Expr, lists: &[&Value]) -> Fix {
    let name = model.edit().element_name(for_each, for_each);
    let inner = model.values(without_toset(for_each));
    let tables: Vec<Vec<Vec<Name>>> = lists
        .iter()
        .chain(&inner)
        .map(|list| list.members().filter_map(|element| Some(vec![element.to_text()?])).collect())
        .collect();
    let (title, open, result, close) = match Join::for_tables(&tables) {
        Some(_) => ("key each element by its text", "{ ", format!("tostring({name}) => {name}"), " }"),
        None => ("convert it to a set of strings", "toset([", format!("tostring({name})"), "])"),
    };
    // The results of a conditional must unify, which collections of plain values surely do.
    let mut list = for_each;
    let mut blanks = Vec::new();
    while let Some((full, nothing)) = switched(list) {
        blanks.push(Edit::replace(nothing.span, format!("{}{}", open.trim(), close.trim())));
        list = full.bare();
    }
    Fix::plausible(title, looped(model, list, open, &name, &result, close).into_iter().chain(blanks))
}

fn by_attribute<'a>(
    model: &Model<'a>,
    for_each: &'a Expr,
    block: &'a Block,
    lists: &[&Value],
    element: &Type,
    read: &[&str],
) -> Option<Fix> {
    let elements = || lists.iter().flat_map(|list| list.members());
    let holds_the_entries = |map: &Value| match read.first() {
        Some(name) => map.get(name).is_none() && (elements_have(map, name) || map.members().next().is_none()),
        None if is_split_map(lists) => true,
        // Keys that are computed are data, and not the names of attributes.
        None => model.expr(map.origin).is_some_and(|maker| match maker.as_object() {
            Some(items) => !items.is_empty() && items.iter().all(|item| item.key.as_str().is_none()),
            None => maker.as_for().is_some_and(|for_| for_.key.as_ref().is_some_and(|key| key.as_name().is_none())),
        }),
    };

    if elements().next().is_some() && elements().all(holds_the_entries) {
        let is_lossless = lists.iter().all(|list| !repeats_keys(list));
        return Some(
            Fix::plausible("merge the maps into one", model.edit().wrap(for_each, "merge(", "...)"))
                .guess_if(!is_lossless),
        );
    }
    if let Some(for_) = for_each.as_for().filter(|for_| shape_of(model, &for_.head.collection) == Shape::Mapping)
        && let Some(key) = &for_.head.key
    {
        return Some(Fix::plausible("keep the map's keys", with_key(model, for_each, for_, &key.name)));
    }
    let key = Key::choose(lists, element)?;

    let edits = keyed_in_place(model, without_toset(for_each), for_each, &key).unwrap_or_else(|| {
        let name = model.edit().element_name(for_each, for_each);
        looped(model, for_each, "{ ", &name, &format!("{} => {name}", key.code(&name)), " }")
    });
    Some(
        Fix::plausible(format!("key it by {}", key.describe()), edits)
            .guess_if(shows_key(model, block) && !key.is_the_name()),
    )
}

/// Turns `[for x in list : value]` into `{ for x in list : key => value }`, where the key can be read off the value.
fn keyed_in_place(model: &Model<'_>, list: &Expr, for_each: &Expr, key: &Key) -> Option<Vec<Edit>> {
    let for_ = list.as_for().filter(|for_| for_.key.is_none() && list.span == for_each.span)?;
    let parts = match for_.value.as_name() {
        Some(name) => key.parts(name),
        None => key
            .attributes
            .iter()
            .map(|name| for_.value.item(name).map(|item| model.edit().text(item.value.bare())))
            .collect::<Option<_>>()?,
    };
    Some(with_key(model, list, for_, &key.join.code(&parts)))
}

fn with_key(model: &Model<'_>, list: &Expr, for_: &For, key: &str) -> Vec<Edit> {
    let (open, close) = (list.span.head(1), list.span.tail(1));
    let inside = model.text(open.until(close));
    let pad = |is_spaced: bool| if is_spaced { "" } else { " " };
    vec![
        Edit::replace(open, format!("{{{}", pad(inside.starts_with(char::is_whitespace)))),
        Edit::before(for_.value.span, format!("{key} => ")),
        Edit::replace(close, format!("{}}}", pad(inside.ends_with(char::is_whitespace)))),
    ]
}
