//! Compares the values that two plans give one object.

use std::collections::BTreeSet;

use serde_json::Value;

use super::answer::{Action, Kind, Planned};

/// Whether one version of the providers made both plans.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schemas {
    Same,
    Differ,
}

/// The arguments that `new` gives another value than `old` does. An output that differs has one, with no name.
pub fn differing<'a>(schemas: Schemas, old: &'a Planned, new: &'a Planned) -> Vec<&'a str> {
    let is_alike = |a: &Value, b: &Value| a == b || (schemas == Schemas::Differ && agree(a, b));
    if new.kind == Kind::Output {
        let is_same = old.after == new.after && has_unknown(&old.unknown) == has_unknown(&new.unknown);
        return if is_same { Vec::new() } else { vec![""] };
    }
    let parts = [&old.after, &old.unknown, &new.after, &new.unknown];
    let names: BTreeSet<&String> =
        parts.into_iter().filter_map(Value::as_object).flat_map(|part| part.keys()).collect();
    let differs = |name: &&String| match schemas {
        // What is unknown before an apply is the provider's choice, and versions choose differently.
        Schemas::Differ if old.after.get(name).is_some() => {
            new.after.get(name).is_some_and(|value| !is_alike(&old.after[name], value))
        }
        // An argument that the old version lacks, or leaves to the service, is held against the state.
        Schemas::Differ => {
            let is_changed = new.after.get(name).is_some_and(|value| !is_alike(&new.before[name], value));
            new.action != Action::Create && is_changed
        }
        Schemas::Same => old.after[name] != new.after[name] || old.unknown[name] != new.unknown[name],
    };
    names.into_iter().filter(differs).map(String::as_str).collect()
}

/// The arguments that a plan changes.
pub fn changed(planned: &Planned) -> Vec<&str> {
    let after = planned.after.as_object().into_iter().flatten();
    after.filter(|(name, value)| planned.before[name] != **value).map(|(name, _)| name.as_str()).collect()
}

/// Equal but for attributes that only one side has, and for the several spellings of nothing.
fn agree(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            old.iter().all(|(name, old)| new.get(name).is_none_or(|new| agree(old, new)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| agree(old, new))
        }
        _ => old == new || (is_nothing(old) && is_nothing(new)),
    }
}

fn is_nothing(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(elements) => elements.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(true) | Value::Number(_) => false,
    }
}

fn has_unknown(marks: &Value) -> bool {
    match marks {
        Value::Array(elements) => elements.iter().any(has_unknown),
        Value::Object(members) => members.values().any(has_unknown),
        _ => *marks == true,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn replaced(before: Value, after: Value) -> Planned {
        let (kind, address) = (Kind::Resource { type_name: "t".into() }, "t.a".to_owned());
        Planned {
            kind,
            action: Action::Replace,
            stored_at: address.clone(),
            address,
            before,
            after,
            unknown: json!({}),
        }
    }

    #[test]
    fn across_versions_a_renamed_argument_is_held_against_the_state() {
        let old = replaced(json!({}), json!({ "sku": "Basic", "old_name": 1, "rule": [{ "port": 80 }], "tags": null }));
        let after =
            json!({ "sku": "Standard", "kept": 1, "moved": 2, "rule": [{ "port": 80, "extra": 1 }], "tags": {} });
        let new = replaced(json!({ "kept": 1, "moved": 1 }), after);
        assert_eq!(differing(Schemas::Differ, &old, &new), ["moved", "sku"]);
        assert_eq!(differing(Schemas::Same, &old, &new), ["kept", "moved", "old_name", "rule", "sku", "tags"]);
    }
}
