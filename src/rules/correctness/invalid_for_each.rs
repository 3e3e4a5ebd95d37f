//! `for_each` is given a list, or a set of anything but strings.

use crate::edit::{Edit, Fix, singular};
use crate::eval::{Problem, Role};
use crate::rules::repair::blame::blame;
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{
    attribute_read, definition, each_uses, elements_have, enclosing_block, named_block, shape_of, without_toset,
};
use crate::rules::repair::keys::{Join, Key, nested_key};
use crate::rules::repair::nesting::{
    flattened, holds_lists, is_list, is_split_map, repeats_elements, repeats_keys, without_brackets,
};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Block, Expr, ExprKind, For};
use crate::value::{Kind, Name, Shape, Type, Value};

pub const DOCS: Docs = Docs {
    name: "invalid-for-each",
    summary: "`for_each` is given a list, or a set of anything but strings",
    explanation: "`for_each` takes a map or a set of strings. Strings become a set. Objects become a map keyed by an \
        attribute that is unique in every known environment, or else by several; never by position, which would \
        replace instances whenever the list changes. The instances of a counted resource keep their positions, which \
        are their identity already.",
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::WrongType(Role::ForEach | Role::ForEachElement) = incident.problem else { return None };
    let for_each = cx.expr(incident.site)?;
    let message = format!("`for_each` needs a map or a set of strings, but is given {}", incident.found.describe());
    Some(blame(cx, incident, message).fixes(repairs(
        cx,
        for_each.bare(),
        &incident.found,
        enclosing_block(cx, for_each)?,
    )))
}

fn repairs<'a>(cx: &Cx<'a>, for_each: &'a Expr, found: &Value, block: &'a Block) -> Vec<Fix> {
    if matches!(found.ty(), Type::Number | Type::Bool) {
        // `each` then has no meaning, and wrong-iterator says what stands for it.
        let key = block.body.attribute("for_each").filter(|_| found.ty() == Type::Number);
        return key
            .map(|for_each| Fix::plausible("make it `count`", [Edit::replace(for_each.key.span, "count")]))
            .into_iter()
            .collect();
    }
    if let Some(fix) = without_conversion(cx, for_each).or_else(|| by_position(cx, for_each, block, found)) {
        return vec![fix];
    }
    if found.ty() == Type::String {
        return vec![
            Fix::plausible("make it a set of one", cx.edit.wrap(for_each, "toset([", "])"))
                .guess_if(found.as_str().is_none_or(|text| text.contains(','))),
        ];
    }
    if let ExprKind::Splat(splat) = &for_each.kind
        && matches!(splat.each.kind, ExprKind::Element)
        && matches!(shape_of(cx, &splat.source), Shape::Set | Shape::Mapping)
    {
        return vec![Fix::evident("remove the splat", [Edit::delete(splat.marker)])];
    }
    let lists: Vec<&Value> = cx.values(for_each).into_iter().filter(|value| is_list(value)).collect();
    let sample = lists.iter().copied().find(|list| list.members().next().is_some()).unwrap_or(found);
    let read: Vec<&str> =
        each_uses(cx, block, "value").iter().filter_map(|value| Some(attribute_read(cx, value)?.1)).collect();
    // Nothing shows a list but these two brackets, and the body or another environment shows a map.
    let is_map_meant = !read.is_empty() || cx.values(for_each).iter().any(|value| value.shape() == Shape::Mapping);
    let nothing =
        cx.expr(sample.origin).filter(|origin| origin.is_empty_literal() && matches!(sample.kind, Kind::Tuple(_)));
    if let Some(nothing) = nothing.filter(|_| is_map_meant) {
        return vec![Fix::plausible("write `{}`", [Edit::replace(nothing.span, "{}")])];
    }
    let is_the_collection = |only: &Value| {
        is_list(only)
            || matches!(only.kind, Kind::Map(_))
            || read.first().is_some_and(|name| only.get(name).is_none() && elements_have(only, name))
    };
    let list = without_toset(for_each);
    let is_indexed = each_uses(cx, block, "value").iter().any(|value| demand(cx, value) == Demand::Many);
    if !is_indexed
        && sample.members().any(is_the_collection)
        && let Some(fix) = without_brackets(cx, list)
    {
        return vec![fix];
    }
    match sample.ty().element() {
        _ if !is_list(found) => Vec::new(),
        _ if holds_lists(sample)
            && (is_indexed || without_toset(definition(cx, list)).args_of("setproduct").is_some()) =>
        {
            by_parts(cx, for_each, block, &lists).into_iter().collect()
        }
        _ if holds_lists(sample) => flattened(cx, for_each, sample).into_iter().rev().take(1).collect(),
        Type::Number | Type::Bool => vec![by_text(cx, for_each, &lists)],
        element if element.shape() == Shape::Mapping || !read.is_empty() => {
            by_attribute(cx, for_each, block, &lists, &element, &read)
                .or_else(|| by_parts(cx, for_each, block, &lists))
                .into_iter()
                .collect()
        }
        _ => vec![Fix::plausible(
            "convert it to a set",
            match &for_each.kind {
                ExprKind::Call(call) if call.name() == "tolist" => vec![Edit::replace(call.function.span, "toset")],
                _ => cx.edit.call("toset", for_each),
            },
        )],
    }
}

/// A map of objects has keys already, which `values()` threw away.
fn without_conversion(cx: &Cx<'_>, for_each: &Expr) -> Option<Fix> {
    let [map] = without_toset(for_each).args_of("values")? else { return None };
    let holds_objects = cx.values(map).iter().any(|map| map.members().any(|member| member.shape() == Shape::Mapping));
    holds_objects.then(|| Fix::plausible("iterate the map itself", cx.edit.unwrap(for_each, map)))
}

/// Counted instances are known by their position, and their attributes often not before they exist.
fn by_position(cx: &Cx<'_>, for_each: &Expr, block: &Block, found: &Value) -> Option<Fix> {
    let list = without_toset(for_each);
    let source = match &list.kind {
        ExprKind::Splat(splat) if !found.is_known() => &splat.source,
        _ => list,
    };
    named_block(cx, source).filter(|counted| counted.kind.name != "data")?.body.value("count")?;
    let (index, name) = (cx.edit.fresh_name("index", for_each), element_name(cx, for_each));
    let edits = looped(cx, for_each, "{ ", &format!("{index}, {name}"), &format!("{index} => {name}"), " }");
    Some(Fix::plausible("key the instances as `count` does", edits).guess_if(shows_key(cx, block)))
}

fn by_parts(cx: &Cx<'_>, for_each: &Expr, block: &Block, lists: &[&Value]) -> Option<Fix> {
    let is_pair = lists
        .iter()
        .flat_map(|list| list.members())
        .all(|element| element.elements().is_some_and(|parts| parts.len() == 2));
    let name = if is_pair { cx.edit.fresh_name("pair", for_each) } else { element_name(cx, for_each) };
    // With nothing like a name, the whole content is still steadier than the position.
    let digest = || {
        lists.iter().all(|list| list.is_known() && !repeats_elements(list)).then(|| format!("sha1(jsonencode({name}))"))
    };
    let key = nested_key(lists, &name)
        .or_else(|| digest().filter(|_| lists.iter().any(|list| list.members().next().is_some())))?;
    let edits = looped(cx, for_each, "{ ", &name, &format!("{key} => {name}"), " }");
    Some(Fix::plausible("key it by its parts", edits).guess_if(shows_key(cx, block)))
}

fn shows_key(cx: &Cx<'_>, block: &Block) -> bool {
    each_uses(cx, block, "key").iter().any(|key| attribute_read(cx, key).is_none())
}

/// The result of `condition ? list : []` that has elements, and the other one.
fn switched(for_each: &Expr) -> Option<(&Expr, &Expr)> {
    let ExprKind::Conditional(parts) = &for_each.kind else { return None };
    [(&parts[1], &parts[2]), (&parts[2], &parts[1])]
        .into_iter()
        .find(|(_, other)| without_toset(other).is_empty_literal())
}

/// A name for the list's element; failing that, the block's own.
fn element_name(cx: &Cx<'_>, for_each: &Expr) -> String {
    let label = enclosing_block(cx, for_each)
        .and_then(|block| block.labels.last())
        .filter(|label| !matches!(label.name.as_str(), "this" | "main" | "default"));
    match (cx.edit.element_name(for_each, for_each), label) {
        (name, Some(label)) if name == "item" => cx.edit.fresh_name(&singular(&label.name), for_each),
        (name, _) => name,
    }
}

/// Turns `list`, or `toset(list)`, into a `for` around it.
fn looped(cx: &Cx<'_>, for_each: &Expr, open: &str, name: &str, result: &str, close: &str) -> Vec<Edit> {
    // The results of a conditional must unify, which only maps of plain values surely do.
    if let Some((list, nothing)) = switched(for_each).filter(|_| result.starts_with("tostring(")) {
        let blank = Edit::replace(nothing.span, format!("{}{}", open.trim(), close.trim()));
        return looped(cx, list.bare(), open, name, result, close).into_iter().chain([blank]).collect();
    }
    let list = without_toset(for_each);
    let text = cx.edit.text(list);
    let code = cx.edit.fit(for_each, format!("{open}for {name} in {text} : {result}{close}"), || {
        if text.contains('\n') {
            format!("{}\nfor {name} in {text} : {result}\n{}", open.trim(), close.trim())
        } else {
            format!("{}\nfor {name} in {text} :\n{result}\n{}", open.trim(), close.trim())
        }
    });
    vec![cx.edit.replace(for_each, &code)]
}

fn by_text(cx: &Cx<'_>, for_each: &Expr, lists: &[&Value]) -> Fix {
    let name = element_name(cx, for_each);
    let inner = cx.values(without_toset(for_each));
    let tables: Vec<Vec<Vec<Name>>> = lists
        .iter()
        .chain(&inner)
        .map(|list| list.members().filter_map(|element| Some(vec![element.to_text()?])).collect())
        .collect();
    match Join::for_tables(&tables) {
        Some(_) => Fix::plausible(
            "key each element by its text",
            looped(cx, for_each, "{ ", &name, &format!("tostring({name}) => {name}"), " }"),
        ),
        None => Fix::plausible(
            "convert it to a set of strings",
            looped(cx, for_each, "toset([", &name, &format!("tostring({name})"), "])"),
        ),
    }
}

fn by_attribute<'a>(
    cx: &Cx<'a>,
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
        None => cx.expr(map.origin).is_some_and(|maker| match maker.as_object() {
            Some(items) => !items.is_empty() && items.iter().all(|item| item.key.as_str().is_none()),
            None => maker.as_for().is_some_and(|for_| for_.key.as_ref().is_some_and(|key| key.as_name().is_none())),
        }),
    };

    if elements().next().is_some() && elements().all(holds_the_entries) {
        let is_lossless = lists.iter().all(|list| !repeats_keys(list));
        return Some(
            Fix::plausible("merge the maps into one", cx.edit.wrap(for_each, "merge(", "...)")).guess_if(!is_lossless),
        );
    }
    if let Some(for_) = for_each.as_for().filter(|for_| shape_of(cx, &for_.head.collection) == Shape::Mapping)
        && let Some(key) = &for_.head.key
    {
        return Some(Fix::plausible("keep the map's keys", with_key(cx, for_each, for_, &key.name)));
    }
    let key = Key::choose(lists, element)?;

    let edits = keyed_in_place(cx, without_toset(for_each), for_each, &key).unwrap_or_else(|| {
        let name = element_name(cx, for_each);
        looped(cx, for_each, "{ ", &name, &format!("{} => {name}", key.code(&name)), " }")
    });
    Some(
        Fix::plausible(format!("key it by {}", key.describe()), edits)
            .guess_if(shows_key(cx, block) && !key.is_the_name()),
    )
}

/// Turns `[for x in list : value]` into `{ for x in list : key => value }`, where the key can be read off the value.
fn keyed_in_place(cx: &Cx<'_>, list: &Expr, for_each: &Expr, key: &Key) -> Option<Vec<Edit>> {
    let for_ = list.as_for().filter(|for_| for_.key.is_none() && list.span == for_each.span)?;
    let parts = match for_.value.as_name() {
        Some(name) => key.parts(name),
        None => key
            .attributes
            .iter()
            .map(|name| for_.value.item(name).map(|item| cx.edit.text(item.value.bare())))
            .collect::<Option<_>>()?,
    };
    Some(with_key(cx, list, for_, &key.join.code(&parts)))
}

fn with_key(cx: &Cx<'_>, list: &Expr, for_: &For, key: &str) -> Vec<Edit> {
    let (open, close) = (list.span.head(1), list.span.tail(1));
    let inside = cx.text(open.until(close));
    let pad = |is_spaced: bool| if is_spaced { "" } else { " " };
    vec![
        Edit::replace(open, format!("{{{}", pad(inside.starts_with(char::is_whitespace)))),
        Edit::before(for_.value.span, format!("{key} => ")),
        Edit::replace(close, format!("{}}}", pad(inside.ends_with(char::is_whitespace)))),
    ]
}
