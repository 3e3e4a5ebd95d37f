//! `each`, `count` or an iterator is used where another one applies.

use crate::edit::Fix;
use crate::eval::Problem;
use crate::rules::repair::current::{Visit, visits};
use crate::rules::repair::elements::{
    as_list, attribute_read, container, counted_over, definition, elements_have, iterated_block, named_block, shape_of,
    without_toset,
};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Binder, Expr, ExprKind, Site};
use crate::value::Shape;

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let (used, message) = match &incident.problem {
        Problem::MisplacedIterator if cx.text(incident.operand) == "each" => {
            (incident.site, "this block has no `for_each`")
        }
        Problem::MisplacedIterator => (incident.site, "this block has no `count`"),
        Problem::Undeclared(Some(_)) => (incident.site, "no iterator has that name"),
        Problem::NoAttributes(_) | Problem::NoSuchKey(_) => (incident.operand, "it is the element of another block"),
        _ => return None,
    };
    let site = cx.site(used)?;
    let ExprKind::Attr(root, part) = &site.expr.kind else { return None };
    let (root, part) = (root.as_name()?, part.name.as_str());
    let fixes = match &incident.problem {
        Problem::MisplacedIterator if root == "each" => {
            inner_iterators(cx, &site, part).into_iter().chain(under_count(cx, &site, part)).collect()
        }
        Problem::MisplacedIterator => without_count(cx, &site),
        Problem::Undeclared(_) if matches!(part, "key" | "value") => {
            Some(inner_iterators(cx, &site, part)).filter(|fixes| !fixes.is_empty())?
        }
        _ if part == "value" && iterated_block(cx, site.expr.base()?).is_some() => {
            let name = attribute_read(cx, site.expr)?.1;
            let has_it = |visit: &Visit<'_>| cx.values(visit.collection).iter().any(|list| elements_have(list, name));
            let (own, others): (Vec<_>, Vec<_>) =
                visits(cx, site.expr).into_iter().filter(has_it).partition(|visit| visit.element == cx.text(used));
            // An attribute that the element's own children have is a mistake of another kind.
            if others.is_empty() || !own.is_empty() || elements_have(&incident.found, name) {
                return None;
            }
            others.iter().map(|visit| instead(cx, site.expr, &visit.element)).collect()
        }
        _ => return None,
    };
    Some(Finding::new(incident.site, format!("`{root}.{part}` does not apply here: {message}")).fixes(fixes))
}

fn instead(cx: &Cx<'_>, expr: &Expr, code: &str) -> Fix {
    Fix::plausible(format!("write `{code}`"), [cx.edit.replace(expr, code)])
}

/// The enclosing dynamic blocks and loops, innermost first.
fn inner_iterators(cx: &Cx<'_>, site: &Site<'_>, part: &str) -> Vec<Fix> {
    let codes = site.binders().into_iter().rev().filter_map(|(name, binder)| match (binder, part) {
        (Binder::Dynamic(_), "key" | "value") => Some(format!("{name}.{part}")),
        (Binder::LoopKey(_), "key") | (Binder::LoopValue(_), "value") => Some(name.to_owned()),
        _ => None,
    });
    codes.map(|code| instead(cx, site.expr, &code)).collect()
}

fn under_count(cx: &Cx<'_>, site: &Site<'_>, part: &str) -> Option<Fix> {
    let collection = counted_over(cx, site.blocks.first()?).filter(|_| site.attribute.key.name != "count")?;
    let holds_text =
        || cx.values(collection).iter().all(|list| list.members().all(|element| element.shape() == Shape::Primitive));
    let list = match (part, shape_of(cx, collection)) {
        ("key", Shape::Mapping) => format!("keys({})", cx.edit.text(collection)),
        ("key", _) if !holds_text() => return Some(instead(cx, site.expr, "count.index").guess_if(true)),
        _ => as_list(cx, collection),
    };
    Some(instead(cx, site.expr, &format!("{list}[count.index]")))
}

fn without_count(cx: &Cx<'_>, site: &Site<'_>) -> Vec<Fix> {
    let iterated = site.blocks.iter().rev().find_map(|block| {
        let for_each = block.body.value("for_each").filter(|for_each| !for_each.span.contains(site.expr.span))?;
        Some((block.iterator().unwrap_or("each"), for_each))
    });
    let Some((iterator, for_each)) = iterated else { return Vec::new() };
    let source = definition(cx, for_each)
        .as_for()
        .map_or_else(|| without_toset(definition(cx, for_each)), |for_| &for_.head.collection);
    let is_source = |list: &Expr| cx.edit.same_code(list, source) || cx.edit.same_code(list, for_each);
    if let Some((access, list)) = site.outermost().parent().and_then(|access| Some((access, container(cx, access)?))) {
        if is_source(list) {
            return vec![instead(cx, access, &format!("{iterator}.value"))];
        }
        if named_block(cx, list).is_some_and(|block| block.body.value("for_each").is_some()) {
            return vec![instead(cx, site.expr, &format!("{iterator}.key"))];
        }
    }
    let is_by_position = definition(cx, for_each).as_for().is_some_and(|for_| {
        for_.head.key.as_ref().is_some_and(|index| for_.key.as_ref().and_then(Expr::as_name) == Some(&index.name))
    });
    match (shape_of(cx, for_each), shape_of(cx, source)) {
        (Shape::Sequence, _) => vec![instead(cx, site.expr, &format!("{iterator}.key"))],
        (_, Shape::Sequence) if is_by_position => vec![instead(cx, site.expr, &format!("tonumber({iterator}.key)"))],
        (_, Shape::Sequence) => {
            vec![instead(cx, site.expr, &format!("index({}, {iterator}.value)", cx.edit.text(source)))]
        }
        (Shape::Mapping, _) => vec![
            instead(cx, site.expr, &format!("index(keys({}), {iterator}.key)", cx.edit.text(for_each))).guess_if(true),
        ],
        _ => vec![
            instead(cx, site.expr, &format!("index(sort({}), {iterator}.key)", cx.edit.text(for_each))).guess_if(true),
        ],
    }
}
