//! How a unit's inputs are laid over those of a file that it includes.

use crate::value::{Entry, Kind, Shape, Value};

pub fn shallow(beneath: &Value, above: &Value) -> Value {
    laid_over(beneath, above, |_, above| above.clone())
}

/// Maps are merged at every depth, and lists are joined.
pub fn deep(beneath: &Value, above: &Value) -> Value {
    laid_over(beneath, above, |beneath, above| match (beneath.shape(), above.shape()) {
        _ if above.is_null() || beneath.is_null() => above.clone(),
        (Shape::Primitive, _) | (_, Shape::Primitive) => above.clone(),
        (Shape::Mapping, Shape::Mapping) => deep(beneath, above),
        _ => match (beneath.elements(), above.elements()) {
            (Some(first), Some(second)) => Value::tuple([first, second].concat()).at(above.origin),
            _ => Value::UNKNOWN,
        },
    })
}

fn laid_over(beneath: &Value, above: &Value, combine: impl Fn(&Value, &Value) -> Value) -> Value {
    // Where one side may have further keys, any key of the other may be among them.
    let is_open = |side: &Value| side.entries().is_none();
    let mut entries: Vec<Entry> = Vec::new();
    for (name, value) in seen_entries(beneath) {
        entries.push((name.clone(), if is_open(above) { Value::UNKNOWN } else { value.clone() }));
    }
    for (name, value) in seen_entries(above) {
        let other = beneath.get(name).cloned().or(is_open(beneath).then_some(Value::UNKNOWN));
        entries.push((name.clone(), other.map_or_else(|| value.clone(), |other| combine(&other, value))));
    }
    let merged = if is_open(beneath) || is_open(above) { Value::partial(entries) } else { Value::object(entries) };
    merged.at(above.origin)
}

fn seen_entries(value: &Value) -> &[Entry] {
    match &value.kind {
        Kind::Object(entries) | Kind::Map(entries) | Kind::Partial(entries) => entries,
        _ => &[],
    }
}
