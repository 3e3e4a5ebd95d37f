//! `each`, `count` or an iterator is used where another one applies.

use crate::edit::Fix;
use crate::eval::Problem;
use crate::repair::current::{Visit, visits};
use crate::repair::reshape::as_list;
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{
    Incident, Model, attribute_read, container, counted_over, definition, elements_have, iterated_block, named_block,
    shape_of, without_toset,
};
use crate::syntax::{Binder, Expr, ExprKind, Site};
use crate::terraform::Repetition;
use crate::value::Shape;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "wrong-iterator",
    summary: "`each`, `count` or an iterator is used where another one applies",
    explanation: "`each` needs `for_each` on the resource or module, and `count.index` needs `count`. A dynamic block \
        has its own iterator. The fix writes what the block does provide.",
    caveat: "A set has no positions, so what replaces `count.index` there is left to you.",
    before: r#"
locals {
  zones = ["a", "b"]
}

resource "terraform_data" "node" {
  count = length(local.zones)
  input = each.value
}
"#,
    after: r#"
locals {
  zones = ["a", "b"]
}

resource "terraform_data" "node" {
  count = length(local.zones)
  input = local.zones[count.index]
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let site = used_iterator(model, incident)?;
    let ExprKind::Attr(root, part, _) = &site.expr.kind else { return None };
    let (root, part) = (root.as_name()?, part.as_str());
    let reason = match &incident.problem {
        Problem::MisplacedIterator if root == "each" => "this block has no `for_each`",
        Problem::MisplacedIterator => "this block has no `count`",
        Problem::Undeclared(_) if !inner_iterators(&site, part).is_empty() => "no iterator has that name",
        Problem::NoAttributes(_) | Problem::NoSuchKey(_) if !other_elements(model, incident, site.expr)?.is_empty() => {
            "it is the element of another block"
        }
        _ => return None,
    };
    Some(Finding::new(incident.site, format!("`{root}.{part}` does not apply here: {reason}")))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let site = used_iterator(model, incident)?;
    let member = site.expr.as_member()?;
    let written = |codes: Vec<String>| codes.iter().map(|code| instead(model, site.expr, code)).collect::<Vec<_>>();
    Some(match &incident.problem {
        Problem::MisplacedIterator if member.base.as_name() == Some("each") => {
            written(inner_iterators(&site, member.name))
                .into_iter()
                .chain(under_count(model, &site, member.name))
                .collect()
        }
        Problem::MisplacedIterator => without_count(model, &site),
        Problem::Undeclared(_) => written(inner_iterators(&site, member.name)),
        _ => written(other_elements(model, incident, site.expr)?),
    })
}

/// The `each.value`, or the like, that the fault is about.
fn used_iterator<'a>(model: &Model<'a>, incident: &Incident<'_>) -> Option<Site<'a>> {
    match incident.problem {
        Problem::NoAttributes(_) | Problem::NoSuchKey(_) => model.site(incident.operand),
        _ => model.site(incident.site),
    }
}

/// The code for the elements of other repetitions, which have the attribute that is read from `element` in vain.
fn other_elements(model: &Model<'_>, incident: &Incident<'_>, element: &Expr) -> Option<Vec<String>> {
    let member = element.as_member().filter(|member| member.name == "value")?;
    iterated_block(model, member.base)?;
    let (_, name) = attribute_read(model, element)?;
    let has_it = |visit: &Visit<'_>| model.values(visit.collection).iter().any(|list| elements_have(list, name));
    let codes: Vec<String> = visits(model, element).into_iter().filter(has_it).map(|visit| visit.element).collect();
    // An attribute that the element's own children have is a mistake of another kind.
    if codes.iter().any(|code| code == model.text(element.span)) || elements_have(&incident.found, name) {
        return None;
    }
    Some(codes)
}

fn instead(model: &Model<'_>, expr: &Expr, code: &str) -> Fix {
    Fix::plausible(format!("write `{code}`"), [model.edit().replace(expr, code)])
}

/// The enclosing dynamic blocks and loops, innermost first.
fn inner_iterators(site: &Site<'_>, part: &str) -> Vec<String> {
    let codes = site.binders().into_iter().rev().filter_map(|(name, binder)| match (binder, part) {
        (Binder::Dynamic(_), "key" | "value") => Some(format!("{name}.{part}")),
        (Binder::LoopKey(_), "key") | (Binder::LoopValue(_), "value") => Some(name.to_owned()),
        _ => None,
    });
    codes.collect()
}

fn under_count(model: &Model<'_>, site: &Site<'_>, part: &str) -> Option<Fix> {
    if site.is_in_count() {
        return None;
    }
    let collection = counted_over(model, site.blocks.first()?)?;
    let holds_text = || {
        model.values(collection).iter().all(|list| list.members().all(|element| element.shape() == Shape::Primitive))
    };
    let list = match (part, shape_of(model, collection)) {
        ("key", Shape::Mapping) => format!("keys({})", model.edit().text(collection)),
        ("key", _) if !holds_text() => return Some(instead(model, site.expr, "count.index").only_offered()),
        _ => as_list(model, collection),
    };
    Some(instead(model, site.expr, &format!("{list}[count.index]")))
}

fn without_count(model: &Model<'_>, site: &Site<'_>) -> Vec<Fix> {
    // A resource that has one instance is the same for each of this block's.
    if let Some(access) = site.parent()
        && let Some(ExprKind::Splat(splat)) = container(model, access).map(|list| &list.bare().kind)
        && named_block(model, &splat.source).is_some_and(|block| Repetition::of(block).is_single())
    {
        let steps = model.text(splat.marker.until(splat.each.span.after()));
        return vec![instead(model, access, &format!("{}{steps}", model.text(splat.source.span)))];
    }
    let iterated = site.blocks.iter().rev().find_map(|block| {
        let for_each = block.for_each().filter(|for_each| !for_each.span.contains(site.expr.span))?;
        Some((block.iterator().unwrap_or("each"), for_each))
    });
    let Some((iterator, for_each)) = iterated else { return Vec::new() };
    let source = definition(model, for_each)
        .as_for()
        .map_or_else(|| without_toset(definition(model, for_each)), |for_| &for_.head.collection);
    let is_source = |list: &Expr| model.same_code(list, source) || model.same_code(list, for_each);
    if let Some((access, list)) = site.outermost().parent().and_then(|access| Some((access, container(model, access)?)))
    {
        if is_source(list) {
            return vec![instead(model, access, &format!("{iterator}.value"))];
        }
        if named_block(model, list).is_some_and(|block| block.for_each().is_some()) {
            return vec![instead(model, site.expr, &format!("{iterator}.key"))];
        }
    }
    let is_by_position = definition(model, for_each).as_for().is_some_and(|for_| {
        for_.head.key.as_ref().is_some_and(|index| for_.key.as_ref().and_then(Expr::as_name) == Some(&index.name))
    });
    match (shape_of(model, for_each), shape_of(model, source)) {
        (Shape::Sequence, _) => vec![instead(model, site.expr, &format!("{iterator}.key"))],
        (_, Shape::Sequence) if is_by_position => vec![instead(model, site.expr, &format!("tonumber({iterator}.key)"))],
        (_, Shape::Sequence) => {
            vec![instead(model, site.expr, &format!("index({}, {iterator}.value)", model.edit().text(source)))]
        }
        (Shape::Mapping, _) => vec![
            instead(model, site.expr, &format!("index(keys({}), {iterator}.key)", model.edit().text(for_each)))
                .only_offered(),
        ],
        _ => vec![
            instead(model, site.expr, &format!("index(sort({}), {iterator}.key)", model.edit().text(for_each)))
                .only_offered(),
        ],
    }
}
