//! Functions that pick one value out of several, or answer a question about a collection.

use unicode_segmentation::UnicodeSegmentation;

use super::signature::Body::Lenient;
use super::signature::Parameter::{Any, Bools, Nullable, Number};
use super::signature::{Function, require_elements, require_sequence, spread, unknown, whole};
use super::{Outcome, Refusal};
use crate::value::{Kind, Truth, Type, Value, convert, unify};

pub const FUNCTIONS: &[Function] = &[
    Function::new("alltrue", &[Bools], Lenient(|args| Ok(Truth::all(truths(&args[0])).into()))),
    Function::new("anytrue", &[Bools], Lenient(|args| Ok(Truth::any(truths(&args[0])).into()))),
    Function::new("coalesce", &[Nullable], Lenient(coalesce)).at_least(1),
    Function::new("coalescelist", &[Nullable], Lenient(coalescelist)).at_least(1),
    Function::new("contains", &[Any, Any], Lenient(contains)),
    Function::new("element", &[Any, Number], Lenient(element)),
    Function::new("index", &[Any, Any], Lenient(index)),
    Function::new("length", &[Any], Lenient(length)),
    Function::new("one", &[Any], Lenient(one)),
];

/// A null element counts as false, and an unknown list as one unknown element.
fn truths(list: &Value) -> impl Iterator<Item = Truth> {
    let elements = list.elements().unwrap_or(std::slice::from_ref(list));
    elements.iter().map(|item| if item.is_unknown() { Truth::Unknown } else { (item.as_bool() == Some(true)).into() })
}

fn coalesce(args: &[Value]) -> Outcome {
    let ty = unify(&args.iter().map(Value::ty).collect::<Vec<_>>()).ok_or(Refusal::Mixed)?;
    for arg in args.iter().filter(|arg| !arg.is_null()) {
        match arg.as_str() {
            Some("") if ty == Type::String => {}
            Some("") if ty == Type::Unknown => return Ok(Value::UNKNOWN),
            // A later argument may be the one chosen.
            _ if arg.is_unknown() => return unknown(ty.opened()),
            _ => return Ok(convert(arg, &ty).unwrap_or(Value::UNKNOWN)),
        }
    }
    Err(Refusal::AllEmpty)
}

fn coalescelist(args: &[Value]) -> Outcome {
    for (index, arg) in args.iter().enumerate() {
        if matches!(arg.kind, Kind::Null(Type::Any)) {
            return Err(Refusal::Null { index });
        }
        require_sequence(arg, index)?;
    }
    let mut candidates = args.iter().filter(|arg| !arg.is_null() && spread(arg).is_none_or(|items| !items.is_empty()));
    let first = candidates.next().ok_or(Refusal::AllEmpty)?;
    if !first.is_unknown() {
        return Ok(first.clone());
    }
    let listed = |arg: &Value| if arg.ty() == Type::Unknown { Type::sequence(Type::Unknown) } else { arg.ty() };
    unknown(Type::common([first].into_iter().chain(candidates).map(listed)))
}

fn contains(args: &[Value]) -> Outcome {
    require_elements(&args[0], 0)?;
    let found = args[0].elements().map(|items| Truth::any(items.iter().map(|item| item.equals(&args[1]))));
    Ok(found.unwrap_or(Truth::Unknown).into())
}

fn element(args: &[Value]) -> Outcome {
    require_sequence(&args[0], 0)?;
    let position = whole(&args[1])?;
    match spread(&args[0]) {
        Some(items) if items.is_empty() => Err(Refusal::EmptyList),
        Some(items) if args[1].is_known() => Ok(items[position.rem_euclid(items.len() as i64) as usize].clone()),
        _ => unknown(args[0].ty().element()),
    }
}

fn index(args: &[Value]) -> Outcome {
    require_sequence(&args[0], 0)?;
    let Some(items) = args[0].elements() else { return unknown(Type::Number) };
    let mut answers = items.iter().map(|item| item.equals(&args[1])).enumerate();
    match answers.find(|(_, answer)| *answer != Truth::No) {
        Some((position, Truth::Yes)) => Ok(Value::number(position as f64)),
        Some(_) => unknown(Type::Number),
        None => Err(Refusal::Value("does not find the value in the list")),
    }
}

fn length(args: &[Value]) -> Outcome {
    let length = match &args[0].kind {
        Kind::String(text) => text.graphemes(true).count(),
        Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => items.len(),
        Kind::Object(entries) | Kind::Map(entries) => entries.len(),
        Kind::Bool(_) | Kind::Number(_) | Kind::Unknown(Type::Bool | Type::Number) => {
            return Err(Refusal::Argument { index: 0, wanted: Type::Unknown });
        }
        // Even a tuple type does not settle it: the value may be null, and `try(length(x), 0)` is then 0.
        Kind::Unknown(_) | Kind::Null(_) | Kind::Partial(_) => return unknown(Type::Number),
    };
    Ok(Value::number(length as f64))
}

fn one(args: &[Value]) -> Outcome {
    require_elements(&args[0], 0)?;
    match (spread(&args[0]).as_deref(), args[0].ty()) {
        (Some([only]), _) => Ok(only.clone()),
        (Some([]), Type::Tuple(_)) => Ok(Value::null(Type::Any)),
        (Some([]), ty) => Ok(Value::null(ty.element())),
        (Some(_), _) => Err(Refusal::Value("needs a collection with at most one element")),
        // An empty tuple gives an untyped null, which unifies with other values as no typed null does.
        (None, Type::Sequence(_)) => Ok(Value::UNKNOWN),
        (None, ty) => unknown(ty.element()),
    }
}
