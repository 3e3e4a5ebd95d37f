//! A set is indexed by position, a map by number, or a list by key.

use crate::edit::{Edit, Fix, attribute_step};
use crate::eval::{Problem, Refusal};
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::current::current_element;
use crate::rules::repair::elements::{
    as_list, attribute_read, container, counted_over, definition, elements_have, enclosing_block, named_block,
    shape_of, without_toset,
};
use crate::rules::repair::keys::candidates;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Name, Shape, Type, Value};

pub const DOCS: Docs = Docs {
    name: "invalid-index",
    summary: "A set is indexed by position, a map by number, or a list by key",
    explanation: "A set has no order, a map has no positions, and a list has no keys. The fix converts the collection, \
        or looks the position up, where the surrounding `count` or `for_each` shows what is meant.",
    caveat: "Which element of a set of several is \"the first\" is left to you.",
    before: r#"
locals {
  floors = { ground = "10.0.0.0/24", attic = "10.0.9.0/24" }
}

resource "terraform_data" "floor" {
  count = length(local.floors)
  input = local.floors[count.index]
}
"#,
    after: r#"
locals {
  floors = { ground = "10.0.0.0/24", attic = "10.0.9.0/24" }
}

resource "terraform_data" "floor" {
  count = length(local.floors)
  input = values(local.floors)[count.index]
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let access = cx.expr(incident.site)?;
    let (base, key) = match (&incident.problem, &access.kind) {
        (Problem::NotIndexable | Problem::NoAttributes(_) | Problem::NoSuchKey(_), ExprKind::Index(base, key)) => {
            (&**base, &**key)
        }
        (Problem::Call(_, Refusal::Argument { index: 0, .. } | Refusal::MissingKey(_)), ExprKind::Call(call))
            if matches!(call.name(), "element" | "lookup") =>
        {
            (call.args.first()?, call.args.get(1)?)
        }
        _ => return None,
    };
    let by_number = cx.values(key).into_iter().chain(cx.open_values(key)).any(|key| key.ty() == Type::Number)
        || access.args_of("element").is_some();
    let (what, fixes) = match (incident.found.shape(), by_number) {
        (Shape::Set, true) => ("has no order", by_position(cx, base, key, "tolist")),
        (Shape::Mapping, true) if access.args_of("lookup").is_some() => {
            let code = format!("values({})[{}]", cx.edit.text(base), cx.edit.text(key));
            (
                "has no positions",
                vec![
                    Fix::plausible("index its values()", [cx.edit.replace(access, &code)])
                        .guess_if(!visits_all(cx, base, key)),
                ],
            )
        }
        (Shape::Mapping, true) => ("has no positions", map_by_number(cx, access, base, key, &incident.found)),
        (Shape::Sequence, true) => ("is no map", vec![as_index(cx, access, base, key)?]),
        (Shape::Sequence | Shape::Set, false)
            if key.as_str().is_none()
                || named_block(cx, base).is_some()
                || !elements_have(&incident.found, key.as_str()?) =>
        {
            ("has no keys", list_by_key(cx, access, base, key).into_iter().collect())
        }
        (Shape::Primitive, true) => {
            ("has no elements", vec![without_index(cx, access, base).guess_if(key.as_number() != Some(0.0))])
        }
        _ => return None,
    };
    Some(
        blame(cx, incident, format!("{} is {}, which {what}", code(cx, base.span), incident.found.describe()))
            .fixes(fixes),
    )
}

/// Whether the block counts over this very collection, so that every element is visited once in any order.
fn visits_all(cx: &Cx<'_>, base: &Expr, key: &Expr) -> bool {
    let own = named_block(cx, base).and_then(|block| block.body.value("for_each"));
    let counted = enclosing_block(cx, key)
        .and_then(|block| counted_over(cx, block))
        .filter(|_| key.bare().is_path("count", "index"));
    let looped = container(cx, key).and_then(|range| range.args_of("range")?.first()?.args_of("length")?.first());
    counted.or(looped).is_some_and(|counted| {
        let counted = counted.args_of("keys").or(counted.args_of("values")).and_then(<[_]>::first).unwrap_or(counted);
        cx.edit.same_code(counted, base) || own.is_some_and(|own| cx.edit.same_code(counted, own))
    })
}

fn by_position(cx: &Cx<'_>, base: &Expr, key: &Expr, function: &str) -> Vec<Fix> {
    let has_choice = cx.values(base).iter().any(|value| value.members().count() > 1);
    let is_spread = key.any(|part| part.is_path("count", "index")) && function == "tolist";
    let fix = Fix::plausible(format!("index its {function}()"), cx.edit.call(function, base));
    vec![fix.guess_if(has_choice && !is_spread && !visits_all(cx, base, key))]
}

fn map_by_number(cx: &Cx<'_>, access: &Expr, base: &Expr, key: &Expr, found: &Value) -> Vec<Fix> {
    // An object that has the next attribute itself needs no index at all.
    if attribute_read(cx, access).is_some_and(|(_, name)| found.get(name).is_some() || found.ty().field(name).is_some())
    {
        return vec![without_index(cx, access, base).guess_if(key.as_number() != Some(0.0))];
    }
    let keyed_by = named_block(cx, base).and_then(|block| block.body.value("for_each")).map(without_toset);
    let counted = enclosing_block(cx, key).and_then(|block| counted_over(cx, block));
    if let (Some(keyed_by), Some(counted), ExprKind::Index(..)) = (keyed_by, counted, &access.kind)
        && shape_of(cx, keyed_by) == Shape::Sequence
        && cx.edit.same_code(keyed_by, counted)
    {
        return vec![Fix::plausible(
            "look the key up by position",
            cx.edit.wrap(key, &format!("{}[", cx.edit.term(counted)), "]"),
        )];
    }
    // The instances are keyed by something of each element that the reader counts over.
    if let (Some(for_), Some(counted)) = (keyed_by.and_then(|map| definition(cx, map).as_for()), counted)
        && let Some(name) =
            for_.key.as_ref().filter(|_| for_.head.key.is_none() && cx.edit.same_code(&for_.head.collection, counted))
    {
        let element = format!("{}[{}]", as_list(cx, counted), cx.edit.text(key));
        let mut renames = Vec::new();
        name.walk(&mut |part| {
            renames.extend(
                (part.as_name() == Some(&for_.head.value.name)).then(|| Edit::replace(part.span, element.as_str())),
            )
        });
        if matches!(access.kind, ExprKind::Index(..)) {
            return vec![Fix::plausible(
                "look the key up by position",
                [Edit::replace(key.span, cx.edit.text_with(name.span, &renames))],
            )];
        }
    }
    by_position(cx, base, key, "values")
}

fn list_by_key(cx: &Cx<'_>, access: &Expr, base: &Expr, key: &Expr) -> Option<Fix> {
    if key.is_path("each", "key") && current_element(cx, base).as_deref() == Some("each.value") {
        return Some(Fix::plausible("read `each.value`", [cx.edit.replace(access, "each.value")]));
    }
    let is_index = matches!(access.kind, ExprKind::Index(..));
    let (lists, keys) = (cx.values(base), cx.values(key));
    let has_all = |texts: Vec<Name>| {
        !keys.is_empty() && keys.iter().all(|key| key.to_text().is_some_and(|key| texts.contains(&key)))
    };
    let texts =
        |lists: &[&Value]| lists.iter().flat_map(|list| list.members()).filter_map(Value::to_text).collect::<Vec<_>>();
    let source = named_block(cx, base).and_then(|block| counted_over(cx, block));
    let naming = |lists: &[&Value]| {
        let column = |name: &Name| {
            lists.iter().flat_map(|list| list.members()).filter_map(|element| element.get(name)?.to_text()).collect()
        };
        candidates(lists, &Type::Unknown).into_iter().find(|name| has_all(column(name)))
    };
    if let Some(source) = source.filter(|_| is_index) {
        let names = match shape_of(cx, source) {
            Shape::Mapping => format!("keys({})", cx.edit.text(source)),
            _ if has_all(texts(&cx.values(source))) => as_list(cx, source),
            _ => format!("{}[*]{}", as_list(cx, source), attribute_step(&naming(&cx.values(source))?)),
        };
        return Some(Fix::plausible("look the position up", cx.edit.wrap(key, &format!("index({names}, "), ")")));
    }
    if is_index && has_all(texts(&lists)) {
        return Some(Fix::plausible("use the element itself", cx.edit.unwrap(access, key)));
    }
    let (attribute, name) = (naming(&lists)?, cx.edit.element_name(base, base));
    let edits = cx.edit.wrap(
        base,
        &format!("{{ for {name} in "),
        &format!(" : {name}{} => {name} }}", attribute_step(&attribute)),
    );
    Some(Fix::plausible(format!("key the list by `{attribute}`"), edits))
}

/// `lookup(list, i)` as `list[i]`, and with a default inside `try`.
fn as_index(cx: &Cx<'_>, call: &Expr, base: &Expr, key: &Expr) -> Option<Fix> {
    let indexed = format!("{}[{}]", cx.edit.term(base), cx.edit.text(key));
    let code = call
        .args_of("lookup")?
        .get(2)
        .map_or(indexed.clone(), |default| format!("try({indexed}, {})", cx.edit.text(default)));
    Some(Fix::plausible("index the list", [cx.edit.replace(call, &code)]))
}

fn without_index(cx: &Cx<'_>, access: &Expr, base: &Expr) -> Fix {
    Fix::plausible("remove the index", cx.edit.unwrap(access, base))
}
