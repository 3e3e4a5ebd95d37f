//! A set is indexed by position, a map by number, or a list by key.

use crate::edit::{Edit, Fix, attribute_step};
use crate::eval::{Problem, Refusal};
use crate::repair::current::current_element;
use crate::repair::keys::candidates;
use crate::repair::reshape::as_list;
use crate::rule::{Docs, FaultRule, Finding, Group, blame, code};
use crate::semantic::{
    Incident, Model, attribute_read, container, counted_over, definition, elements_have, enclosing_block, named_block,
    shape_of, without_toset,
};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Name, Shape, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

/// An access that does not suit its collection.
struct Access<'a> {
    expr: &'a Expr,
    base: &'a Expr,
    key: &'a Expr,
    kind: Misfit,
}

#[derive(Clone, Copy)]
enum Misfit {
    SetByPosition,
    MapByPosition,
    LookupInList,
    ListByKey,
    PrimitiveByPosition,
}

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Access { base, kind, .. } = access(model, incident)?;
    let lack = match kind {
        Misfit::SetByPosition => "has no order",
        Misfit::MapByPosition => "has no positions",
        Misfit::LookupInList => "is no map",
        Misfit::ListByKey => "has no keys",
        Misfit::PrimitiveByPosition => "has no elements",
    };
    Some(blame(model, incident, format!("{} is {}, which {lack}", code(model, base.span), incident.found.describe())))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Access { expr, base, key, kind } = access(model, incident)?;
    Some(match kind {
        Misfit::SetByPosition => by_position(model, base, key, "tolist"),
        Misfit::MapByPosition if expr.args_of("lookup").is_some() => {
            let code = format!("values({})[{}]", model.edit().text(base), model.edit().text(key));
            let fix = Fix::plausible("index its values()", [model.edit().replace(expr, &code)]);
            vec![fix.guess_if(!visits_all(model, base, key))]
        }
        Misfit::MapByPosition => map_by_number(model, expr, base, key, &incident.found),
        Misfit::LookupInList => vec![as_index(model, expr, base, key)?],
        Misfit::ListByKey => vec![list_by_key(model, expr, base, key)?],
        Misfit::PrimitiveByPosition => vec![without_index(model, expr, base).guess_if(key.as_number() != Some(0.0))],
    })
}

fn access<'a>(model: &Model<'a>, incident: &Incident<'_>) -> Option<Access<'a>> {
    let expr = model.expr(incident.site)?;
    let (base, key) = match (&incident.problem, &expr.kind) {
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
    let by_number =
        model.all_values(key).into_iter().any(|key| key.ty() == Type::Number) || expr.args_of("element").is_some();
    let is_attribute = |name: &str| named_block(model, base).is_none() && elements_have(&incident.found, name);
    let kind = match (incident.found.shape(), by_number) {
        (Shape::Set, true) => Misfit::SetByPosition,
        (Shape::Mapping, true) => Misfit::MapByPosition,
        (Shape::Sequence, true) if expr.args_of("lookup").is_some() => Misfit::LookupInList,
        (Shape::Sequence | Shape::Set, false) if !key.as_str().is_some_and(is_attribute) => Misfit::ListByKey,
        (Shape::Primitive, true) => Misfit::PrimitiveByPosition,
        _ => return None,
    };
    Some(Access { expr, base, key, kind })
}

/// Whether the block counts over this very collection, so that every element is visited once in any order.
fn visits_all(model: &Model<'_>, base: &Expr, key: &Expr) -> bool {
    let own = named_block(model, base).and_then(|block| block.for_each());
    let counted = match enclosing_block(model, key) {
        Some(block) if key.bare().is_count_index() => counted_over(model, block),
        _ => None,
    };
    let looped = container(model, key).and_then(|range| range.args_of("range")?.first()?.args_of("length")?.first());
    counted.or(looped).is_some_and(|counted| {
        let counted = counted.args_of("keys").or(counted.args_of("values")).and_then(<[_]>::first).unwrap_or(counted);
        model.same_code(counted, base) || own.is_some_and(|own| model.same_code(counted, own))
    })
}

fn by_position(model: &Model<'_>, base: &Expr, key: &Expr, function: &str) -> Vec<Fix> {
    let has_choice = model.values(base).iter().any(|value| value.members().count() > 1);
    let is_spread = key.any(|part| part.is_count_index()) && function == "tolist";
    let fix = Fix::plausible(format!("index its {function}()"), model.edit().call(function, base));
    vec![fix.guess_if(has_choice && !is_spread && !visits_all(model, base, key))]
}

fn map_by_number(model: &Model<'_>, access: &Expr, base: &Expr, key: &Expr, found: &Value) -> Vec<Fix> {
    // An object that has the next attribute itself needs no index at all.
    if attribute_read(model, access)
        .is_some_and(|(_, name)| found.get(name).is_some() || found.ty().field(name).is_some())
    {
        return vec![without_index(model, access, base).guess_if(key.as_number() != Some(0.0))];
    }
    let keyed_by = named_block(model, base).and_then(|block| block.for_each()).map(without_toset);
    let counted = enclosing_block(model, key).and_then(|block| counted_over(model, block));
    if let (Some(keyed_by), Some(counted), ExprKind::Index(..)) = (keyed_by, counted, &access.kind)
        && shape_of(model, keyed_by) == Shape::Sequence
        && model.same_code(keyed_by, counted)
    {
        return vec![Fix::plausible(
            "look the key up by position",
            model.edit().wrap(key, &format!("{}[", model.edit().term(counted)), "]"),
        )];
    }
    // The instances are keyed by something of each element that the reader counts over.
    if let (Some(for_), Some(counted)) = (keyed_by.and_then(|map| definition(model, map).as_for()), counted)
        && let Some(name) = &for_.key
        && for_.head.key.is_none()
        && model.same_code(&for_.head.collection, counted)
        && matches!(access.kind, ExprKind::Index(..))
    {
        let element = format!("{}[{}]", as_list(model, counted), model.edit().text(key));
        let renames: Vec<Edit> =
            name.uses_of(&for_.head.value.name).iter().map(|part| Edit::replace(part.span, &element)).collect();
        let edit = Edit::replace(key.span, model.edit().text_with(name.span, &renames));
        return vec![Fix::plausible("look the key up by position", [edit])];
    }
    by_position(model, base, key, "values")
}

fn list_by_key(model: &Model<'_>, access: &Expr, base: &Expr, key: &Expr) -> Option<Fix> {
    if key.is_each_key() && current_element(model, base).as_deref() == Some("each.value") {
        return Some(Fix::plausible("read `each.value`", [model.edit().replace(access, "each.value")]));
    }
    let is_index = matches!(access.kind, ExprKind::Index(..));
    let (lists, keys) = (model.values(base), model.values(key));
    let has_all = |texts: Vec<Name>| {
        !keys.is_empty() && keys.iter().all(|key| key.to_text().is_some_and(|key| texts.contains(&key)))
    };
    let texts =
        |lists: &[&Value]| lists.iter().flat_map(|list| list.members()).filter_map(Value::to_text).collect::<Vec<_>>();
    let source = named_block(model, base).and_then(|block| counted_over(model, block));
    let naming = |lists: &[&Value]| {
        let column = |name: &Name| {
            lists.iter().flat_map(|list| list.members()).filter_map(|element| element.get(name)?.to_text()).collect()
        };
        candidates(lists, &Type::Unknown).into_iter().find(|name| has_all(column(name)))
    };
    if is_index && let Some(source) = source {
        let names = match shape_of(model, source) {
            Shape::Mapping => format!("keys({})", model.edit().text(source)),
            _ if has_all(texts(&model.values(source))) => as_list(model, source),
            _ => format!("{}[*]{}", as_list(model, source), attribute_step(&naming(&model.values(source))?)),
        };
        return Some(Fix::plausible("look the position up", model.edit().wrap(key, &format!("index({names}, "), ")")));
    }
    if is_index && has_all(texts(&lists)) {
        return Some(Fix::plausible("use the element itself", model.edit().unwrap(access, key)));
    }
    let (attribute, name) = (naming(&lists)?, model.edit().element_name(base, base));
    let edits = model.edit().wrap(
        base,
        &format!("{{ for {name} in "),
        &format!(" : {name}{} => {name} }}", attribute_step(&attribute)),
    );
    Some(Fix::plausible(format!("key the list by `{attribute}`"), edits))
}

/// `lookup(list, i)` as `list[i]`, and with a default inside `try`.
fn as_index(model: &Model<'_>, call: &Expr, base: &Expr, key: &Expr) -> Option<Fix> {
    let indexed = format!("{}[{}]", model.edit().term(base), model.edit().text(key));
    let code = call
        .args_of("lookup")?
        .get(2)
        .map_or(indexed.clone(), |default| format!("try({indexed}, {})", model.edit().text(default)));
    Some(Fix::plausible("index the list", [model.edit().replace(call, &code)]))
}

fn without_index(model: &Model<'_>, access: &Expr, base: &Expr) -> Fix {
    Fix::plausible("remove the index", model.edit().unwrap(access, base))
}
