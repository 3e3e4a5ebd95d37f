//! Functions that make a list or tuple out of others.

use rustc_hash::FxHashSet;

use super::signature::Body::Lenient;
use super::signature::Parameter::{Any, List, Number, Texts};
use super::signature::{Function, require_elements, require_sequence, spread, text, unknown, whole};
use super::{Outcome, Refusal};
use crate::value::{Content, Kind, MAX_SIZE, Shape, Type, Value, convert, unify};

pub const FUNCTIONS: &[Function] = &[
    Function::new("chunklist", &[List, Number], Lenient(chunklist)),
    Function::new("compact", &[Texts], Lenient(compact)),
    Function::new("concat", &[Any], Lenient(concat)).at_least(1),
    Function::new("distinct", &[List], Lenient(distinct)),
    Function::new("flatten", &[Any], Lenient(flatten)),
    Function::new("matchkeys", &[List, List, List], Lenient(matchkeys)),
    Function::new("reverse", &[Any], Lenient(reverse)),
    Function::new("slice", &[Any, Number, Number], Lenient(slice)),
    Function::new("sort", &[Texts], Lenient(sort)),
];

/// The elements of a list that has no unknown part.
fn known(list: &Value) -> Option<&[Value]> {
    if list.is_known() { list.elements() } else { None }
}

/// A tuple if `model` is one, and otherwise a list.
fn like(model: &Value, elements: Vec<Value>) -> Outcome {
    Ok(match model.ty() {
        Type::Tuple(_) => Value::tuple(elements),
        ty => Value::list(ty.element(), elements),
    })
}

/// The type of some of the elements of `model`, in some order.
fn unknown_like(model: &Value) -> Outcome {
    match model.ty() {
        ty @ (Type::List(_) | Type::Set(_)) => unknown(Type::list(ty.element())),
        ty => unknown(Type::sequence(ty.element())),
    }
}

fn chunklist(args: &[Value]) -> Outcome {
    let size = usize::try_from(whole(&args[1])?).map_err(|_| Refusal::Value("needs a size that is not negative"))?;
    let ty = args[0].ty();
    let (Some(items), true) = (args[0].elements(), args[1].is_known()) else { return unknown(Type::list(ty)) };
    let chunks = items.chunks(if size == 0 { usize::MAX } else { size });
    Ok(Value::list(ty.clone(), chunks.map(|chunk| Value::list(ty.element(), chunk.to_vec())).collect()))
}

fn compact(args: &[Value]) -> Outcome {
    let Some(items) = known(&args[0]) else { return unknown(Type::list(Type::String)) };
    Ok(Value::list(Type::String, items.iter().filter(|item| !text(item).is_empty()).cloned().collect()))
}

fn concat(args: &[Value]) -> Outcome {
    args.iter().enumerate().try_for_each(|(index, arg)| require_sequence(arg, index))?;
    if args.iter().map(|arg| u64::from(arg.size())).sum::<u64>() > u64::from(MAX_SIZE) {
        return unknown(Type::sequence(Type::Unknown));
    }
    let types: Vec<Type> = args.iter().map(Value::ty).collect();
    let as_they_are = || Type::common(types.iter().flat_map(element_types).cloned());
    // Lists are converted to one type if they have one. Beside a tuple, nothing is converted.
    if !types.iter().any(|ty| matches!(ty, Type::Tuple(_))) {
        if !types.iter().all(|ty| matches!(ty, Type::List(_))) {
            // What all the element types have in common survives their unification.
            return unknown(Type::sequence(as_they_are()));
        }
        match unify(&types) {
            Some(ty) if ty.is_exact() && types.iter().all(Type::is_exact) => return Ok(concat_lists(args, &ty)),
            Some(_) => return unknown(Type::sequence(as_they_are())),
            None => {}
        }
    }
    match args.iter().map(spread).collect::<Option<Vec<_>>>() {
        Some(parts) => Ok(Value::tuple(parts.concat())),
        None => unknown(Type::sequence(as_they_are())),
    }
}

fn concat_lists(lists: &[Value], ty: &Type) -> Value {
    let mut elements = Vec::new();
    for list in lists {
        let converted = convert(list, ty).filter(|converted| converted.ty() == *ty);
        match converted.as_ref().and_then(Value::elements) {
            Some(items) => elements.extend_from_slice(items),
            None => return Value::unknown(ty.opened()),
        }
    }
    Value::list(ty.element(), elements)
}

/// The types that the elements of a collection may have.
fn element_types(ty: &Type) -> impl Iterator<Item = &Type> {
    let unseen = if ty.shape() == Shape::Unknown { Some(&Type::Unknown) } else { None };
    ty.parts().chain(unseen)
}

fn distinct(args: &[Value]) -> Outcome {
    let Some(items) = known(&args[0]) else { return unknown(args[0].ty()) };
    let mut seen = FxHashSet::default();
    like(&args[0], items.iter().filter(|item| seen.insert(Content(item))).cloned().collect())
}

fn flatten(args: &[Value]) -> Outcome {
    require_elements(&args[0], 0)?;
    let mut leaves = Vec::new();
    if gather_leaves(&args[0], &mut leaves) {
        return Ok(Value::tuple(leaves));
    }
    unknown(Type::sequence(Type::common(leaves.iter().map(Value::ty))))
}

/// Whether the number of leaves is known. If not, `leaves` still has one of every type that can occur.
fn gather_leaves(value: &Value, leaves: &mut Vec<Value>) -> bool {
    match (&value.kind, value.shape()) {
        (Kind::Unknown(ty), Shape::Sequence | Shape::Set) => {
            for part in ty.parts() {
                gather_leaves(&Value::unknown(part.clone()), leaves);
            }
            false
        }
        (Kind::Tuple(items) | Kind::List(items) | Kind::Set(items), _) => {
            items.iter().filter(|item| !gather_leaves(item, leaves)).count() == 0
        }
        (_, shape) => {
            leaves.push(value.clone());
            value.is_null() || shape != Shape::Unknown
        }
    }
}

fn matchkeys(args: &[Value]) -> Outcome {
    let ty = unify(&[args[1].ty(), args[2].ty()]).ok_or(Refusal::Mixed)?;
    let (Some(values), Some(keys)) = (args[0].elements(), args[1].elements()) else { return unknown(args[0].ty()) };
    if values.len() != keys.len() {
        return Err(Refusal::Value("needs as many keys as values"));
    }
    let (keys, wanted) = (convert(&args[1], &ty), convert(&args[2], &ty));
    let (Some(keys), Some(wanted)) = (keys.as_ref().and_then(known), wanted.as_ref().and_then(known)) else {
        return unknown(args[0].ty());
    };
    let wanted: FxHashSet<Content> = wanted.iter().map(Content).collect();
    let matched = values.iter().zip(keys).filter(|(_, key)| wanted.contains(&Content(key)));
    like(&args[0], matched.map(|(value, _)| value.clone()).collect())
}

fn reverse(args: &[Value]) -> Outcome {
    require_elements(&args[0], 0)?;
    let Some(items) = spread(&args[0]) else { return unknown_like(&args[0]) };
    like(&args[0], items.iter().rev().cloned().collect())
}

fn slice(args: &[Value]) -> Outcome {
    require_sequence(&args[0], 0)?;
    let (start, end) = (whole(&args[1])?, whole(&args[2])?);
    let items = spread(&args[0]);
    let length = items.as_ref().map_or(i64::MAX, |items| items.len() as i64);
    if !(0..=length).contains(&start) || !(0..=length).contains(&end) {
        return Err(Refusal::Value("needs positions within the list"));
    }
    if start > end && args[2].is_known() {
        return Err(Refusal::Value("needs a start that is not after the end"));
    }
    match items {
        Some(items) if args[1..].iter().all(Value::is_known) => {
            like(&args[0], items[start as usize..end as usize].into())
        }
        _ => unknown_like(&args[0]),
    }
}

fn sort(args: &[Value]) -> Outcome {
    if args[0].members().any(Value::is_null) {
        return Err(Refusal::Null { index: 0 });
    }
    let Some(items) = args[0].elements() else { return unknown(Type::list(Type::String)) };
    let mut items = items.to_vec();
    if args[0].is_known() {
        items.sort_by(|a, b| text(a).cmp(text(b)));
    } else {
        items.fill(Value::unknown(Type::String));
    }
    Ok(Value::list(Type::String, items))
}
