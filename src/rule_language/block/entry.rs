//! Adds one entry to a map argument, such as a tag. A value that the map gives for that key stays in force.

use std::sync::Arc;

use super::Obstacle;
use super::action::Path;
use super::scope::{Item, Scope, blocks};
use crate::edit::{Edit, key_text};
use crate::rule_language::code::Code;
use crate::semantic::{Model, definition};
use crate::source::Span;
use crate::syntax::{Block, Expr, ExprKind, Name};
use crate::terraform::schema::BlockSchema;
use crate::value::Shape;

/// Whether the argument has the key for every input.
pub fn has(model: &Model<'_>, item: &Item<'_>, key: &str) -> bool {
    let Item::Argument(argument) = item else { return false };
    has_key(model, &argument.value, key)
}

fn has_key(model: &Model<'_>, map: &Expr, key: &str) -> bool {
    let map = map.bare();
    let merged = map.args_of("merge").unwrap_or_default();
    if map.item(key).is_some() || merged.iter().any(|part| has_key(model, part, key)) {
        return true;
    }
    let defined = definition(model, map);
    let values = model.open_values(map);
    (defined.span != map.span
        && defined.args_of("merge").is_some_and(|parts| parts.iter().any(|it| it.item(key).is_some())))
        || (!values.is_empty() && values.iter().all(|value| value.get(key).is_some()))
}

/// False where the provider's schema, or the code, shows that no map goes by this name.
pub fn takes_map(model: &Model<'_>, scope: &Scope<'_>, name: &str) -> bool {
    let may_be_map = |shape: Shape| matches!(shape, Shape::Mapping | Shape::Unknown);
    blocks(scope.body(), name).next().is_none()
        && scope.body().value(name).is_none_or(|given| given.as_tuple().is_none())
        && schema_of(model, scope).is_none_or(|schema| {
            schema
                .attributes
                .get(name)
                .is_some_and(|attribute| attribute.is_settable && may_be_map(attribute.ty.shape()))
        })
}

fn schema_of(model: &Model<'_>, scope: &Scope<'_>) -> Option<Arc<BlockSchema>> {
    let top = model.schema_within(&[scope.top])?;
    scope.chain.iter().try_fold(top, |schema, nested| schema.nested(&nested.block.made_type().name).cloned())
}

pub fn map_of(key: &str, value: &Code) -> Result<Code, Obstacle> {
    Code::parse(format!("{{\n{}\n}}", item(key, value))).ok_or(Obstacle::Unwritable)
}

pub fn added(model: &Model<'_>, map: &Expr, key: &str, value: &Code) -> Vec<Edit> {
    let (map, item) = (map.bare(), item(key, value));
    let first = match &map.kind {
        ExprKind::Null => return vec![Edit::replace(map.span, format!("{{\n{item}\n}}"))],
        ExprKind::Object(_) => return model.edit().add_item(map, &item),
        ExprKind::Call(call) if call.name() == "merge" && !call.expands => call.args.first(),
        _ => None,
    };
    // The later argument of `merge` wins, so the entry goes first.
    match first {
        Some(first) if first.as_object().is_some() => model.edit().add_item(first, &item),
        Some(first) => {
            let is_on_own_line = model.text(map.span.before().until(first.span)).contains('\n');
            let open = model.text(map.span).find('(').map_or(first.span.before(), |at| map.span.head(at as u32 + 1));
            vec![Edit::after(open, if is_on_own_line { format!("\n{{ {item} }},") } else { format!("{{ {item} }}, ") })]
        }
        None => model.edit().wrap(map, &format!("merge({{ {item} }}, "), ")"),
    }
}

fn item(key: &str, value: &Code) -> String {
    format!("{} = {}", key_text(key), value.text.trim_end())
}

/// Each place where a path would have to lead through an argument, with that argument's name.
pub fn arguments_on_the_way(model: &Model<'_>, top: &Block, path: &Path) -> Vec<(Span, Name)> {
    let mut found = Vec::new();
    for (depth, name) in path.parents.iter().enumerate() {
        for scope in Scope::of(top).descend(&path.parents[..depth]) {
            let is_map =
                |schema: &BlockSchema| schema.attributes.get(name).is_some_and(|it| it.ty.shape() == Shape::Mapping);
            match scope.body().attribute(name) {
                Some(given) if given.value.is_null() || given.value.as_tuple().is_some_and(<[_]>::is_empty) => {}
                Some(given) if given.value.item(&path.name).is_some() => {}
                Some(given) => found.push((given.key.span, name.clone())),
                None if schema_of(model, &scope).is_some_and(|schema| is_map(&schema)) => {
                    found.push((scope.header(), name.clone()))
                }
                None => {}
            }
        }
    }
    found
}
