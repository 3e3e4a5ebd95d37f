//! Functions on maps and objects.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::signature::Body::{Lenient, Strict};
use super::signature::Parameter::{Any, Nullable, Text, Texts, TextsByKey};
use super::signature::{Function, require_mapping, require_sequence, spread, text, unknown};
use super::{Outcome, Refusal};
use crate::value::{Entry, Kind, Name, Shape, Type, Value, convert};

pub const FUNCTIONS: &[Function] = &[
    Function::new("keys", &[Any], Lenient(keys)),
    Function::new("lookup", &[Any, Text, Nullable], Lenient(lookup)).between(2, 3),
    Function::new("merge", &[Nullable], Lenient(merge)).at_least(0),
    Function::new("transpose", &[TextsByKey], Strict(TextsByKey, transpose)),
    Function::new("values", &[Any], Lenient(values)),
    Function::new("zipmap", &[Texts, Any], Lenient(zipmap)),
];

fn keys(args: &[Value]) -> Outcome {
    require_mapping(&args[0], 0)?;
    let names = |entries: &[Entry]| entries.iter().map(|entry| Value::string(entry.0.clone())).collect();
    match &args[0].kind {
        Kind::Object(entries) => Ok(Value::tuple(names(entries))),
        Kind::Map(entries) => Ok(Value::list(Type::String, names(entries))),
        Kind::Unknown(Type::Object(fields)) => unknown(Type::Tuple(fields.iter().map(|_| Type::String).collect())),
        Kind::Unknown(Type::Map(_)) => unknown(Type::list(Type::String)),
        _ => unknown(Type::sequence(Type::String)),
    }
}

fn values(args: &[Value]) -> Outcome {
    require_mapping(&args[0], 0)?;
    let members = || args[0].members().cloned().collect();
    match &args[0].kind {
        Kind::Object(_) => Ok(Value::tuple(members())),
        Kind::Map(_) => Ok(Value::list(args[0].ty().element(), members())),
        Kind::Unknown(ty @ Type::Object(_)) => unknown(Type::Tuple(ty.parts().cloned().collect())),
        Kind::Unknown(ty @ Type::Map(_)) => unknown(Type::list(ty.element())),
        _ => unknown(Type::sequence(args[0].ty().element())),
    }
}

fn lookup(args: &[Value]) -> Outcome {
    let (map, key) = (&args[0], args[1].as_text());
    require_mapping(map, 0)?;
    let found = key.and_then(|key| map.get_named(key));
    if let (Some(found), Kind::Object(_) | Kind::Partial(_)) = (found, &map.kind) {
        return Ok(found.clone());
    }
    if let (Some(key), Kind::Object(_)) = (key, &map.kind) {
        return args.get(2).cloned().ok_or_else(|| Refusal::MissingKey(key.clone()));
    }
    let ty = map.ty();
    let default = match (args.get(2), &ty) {
        // A map checks the default even when it has the key.
        (Some(default), Type::Map(element)) => Some(convert(default, element).ok_or(Refusal::DefaultType)?),
        (default, _) => default.cloned(),
    };
    if let Some(found) = found {
        return Ok(found.clone());
    }
    match key {
        Some(key) if map.entries().is_some() || matches!(ty, Type::Object(_)) => match ty.field(key) {
            Some(field) => unknown(field.ty.clone()),
            None => default.ok_or_else(|| Refusal::MissingKey(key.clone())),
        },
        Some(key)
            if args.len() == 2
                && let Some(member) = ty.attribute(key) =>
        {
            unknown(member.clone())
        }
        _ if ty.shape() == Shape::Unknown => Ok(Value::UNKNOWN),
        _ => unknown(Type::common(ty.parts().cloned().chain(default.as_ref().map(Value::ty)))),
    }
}

fn merge(args: &[Value]) -> Outcome {
    let mut follows_untyped = false;
    for (index, arg) in args.iter().enumerate() {
        if let Err(refusal) = require_mapping(arg, index) {
            return if follows_untyped && may_pass_unchecked(arg) { Ok(Value::UNKNOWN) } else { Err(refusal) };
        }
        follows_untyped |= arg.shape() == Shape::Unknown;
    }
    // The result is a map only if every argument, null or not, has that very type.
    let first = args.first().filter(|first| !matches!(first.kind, Kind::Object(_)));
    let map_type = first.map(Value::ty).filter(|ty| matches!(ty, Type::Map(_)));
    let map_type = map_type.filter(|ty| ty.is_exact() && args.iter().all(|arg| arg.ty() == *ty));
    if args.iter().all(|arg| arg.is_null() || arg.entries().is_some()) {
        let mut maps = args.iter().filter(|arg| arg.entries().is_some_and(|entries| !entries.is_empty()));
        // Most arguments of a `merge` are empty, and the one that is not need not be copied.
        if let (Some(only @ Value { kind: Kind::Object(_), .. }), None) = (maps.next(), maps.next()) {
            return Ok(only.kind.clone().into());
        }
        let entries = args.iter().filter_map(Value::entries).collect::<SmallVec<[_; 4]>>().concat();
        let has_object = args.iter().any(|arg| matches!(arg.kind, Kind::Object(_)));
        let is_vague_map = |arg: &Value| matches!(arg.ty(), Type::Map(_)) && !arg.ty().is_exact();
        match map_type {
            Some(ty) => return Ok(Value::map(ty.element(), entries)),
            // The engines promise the objects' common type and then fail to deliver it.
            None if args.iter().all(|arg| matches!(arg.kind, Kind::Null(Type::Object(_)))) && !args.is_empty() => {}
            None if !has_object && args.iter().any(is_vague_map) => {}
            None => return Ok(Value::object(entries)),
        }
    }
    Ok(map_type.map_or_else(|| merge_unknown(args), Value::unknown))
}

/// After an untyped null the engines stop checking types, and fail only on a key that is not a string.
fn may_pass_unchecked(arg: &Value) -> bool {
    match arg.elements() {
        Some(items) => items.is_empty() || arg.shape() == Shape::Set,
        None => arg.is_null() || arg.is_unknown(),
    }
}

/// The entries that are surely there, whatever the unknown arguments add or overwrite.
fn merge_unknown(args: &[Value]) -> Value {
    let mut certain: BTreeMap<Name, Value> = BTreeMap::new();
    let mut types = Vec::new();
    for arg in args.iter().filter(|arg| !arg.is_null()) {
        let ty = arg.ty();
        if arg.entries().is_none() {
            for (key, value) in &mut certain {
                let rival = match &ty {
                    Type::Object(_) => ty.field(key).map(|field| field.ty.clone()),
                    _ => Some(ty.element()),
                };
                if let Some(rival) = rival {
                    *value = Value::unknown(Type::common([value.ty(), rival]));
                }
            }
        }
        if let Kind::Object(entries) | Kind::Map(entries) | Kind::Partial(entries) = &arg.kind {
            certain.extend(entries.iter().cloned());
        }
        types.extend(ty.parts().cloned());
        if ty.shape() == Shape::Unknown {
            types.push(Type::Unknown);
        }
    }
    let element = Type::common(types);
    if certain.is_empty() {
        Value::unknown(Type::mapping(element))
    } else {
        Value::partial_of(element, certain.into_iter().collect())
    }
}

fn transpose(args: &[Value]) -> Outcome {
    let mut transposed: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for (key, list) in args[0].entries().unwrap_or_default() {
        for item in list.elements().ok_or(Refusal::Null { index: 0 })? {
            let name = item.as_str().ok_or(Refusal::Null { index: 0 })?;
            transposed.entry(name).or_default().push(Value::string(key.clone()));
        }
    }
    let entries = transposed.into_iter().map(|(key, names)| (key.into(), Value::list(Type::String, names)));
    Ok(Value::map(Type::list(Type::String), entries.collect()))
}

fn zipmap(args: &[Value]) -> Outcome {
    require_sequence(&args[1], 1)?;
    let (keys, values, ty) = (args[0].elements(), spread(&args[1]), args[1].ty());
    if keys.zip(values.as_ref()).is_some_and(|(keys, values)| keys.len() != values.len()) {
        return Err(Refusal::Value("needs as many keys as values"));
    }
    if args[0].members().any(Value::is_null) {
        return Err(Refusal::Null { index: 0 });
    }
    let is_list = matches!(ty, Type::List(_));
    let (Some(keys), Some(values), true) = (keys, values, args[0].is_known()) else {
        return unknown(if is_list { Type::map(ty.element()) } else { Type::mapping(ty.element()) });
    };
    let entries = keys.iter().map(|key| text(key).into()).zip(values.iter().cloned()).collect();
    Ok(if is_list { Value::map(ty.element(), entries) } else { Value::object(entries) })
}
