//! Set algebra.

use rustc_hash::FxHashSet;

use super::signature::Body::Lenient;
use super::signature::Parameter::{Any, Set};
use super::signature::{Function, require_elements, unknown};
use super::{Outcome, Refusal};
use crate::value::{Content, MAX_SIZE, Shape, Type, Value, convert, unify};

pub const FUNCTIONS: &[Function] = &[
    Function::new("setintersection", &[Set], Lenient(|args| combine(args, |sets| filter(sets, true)))).at_least(1),
    Function::new("setproduct", &[Any], Lenient(setproduct)).at_least(2),
    Function::new("setsubtract", &[Set, Set], Lenient(|args| combine(args, |sets| filter(sets, false)))),
    Function::new("setunion", &[Set], Lenient(|args| combine(args, union))).at_least(1),
];

/// Converts the sets to one type, and makes a set of the elements that `choose` picks from them.
fn combine(args: &[Value], choose: fn(&[Value]) -> Vec<Value>) -> Outcome {
    let is_untyped_empty = |set: &Value| set.elements().is_some_and(<[_]>::is_empty) && set.ty().element() == Type::Any;
    let types: Vec<Type> = args.iter().filter(|set| !is_untyped_empty(set)).map(|set| set.ty().element()).collect();
    let element = match types[..] {
        [] => Type::Any,
        // An unknown set may turn out to be such an empty one, and leave the type to the others.
        _ if args.iter().any(Value::is_unknown) => Type::common(types),
        _ => unify(&types).ok_or(Refusal::Mixed)?,
    };
    let ty = Type::set(element.clone());
    let sets = args.iter().map(|set| convert(set, &ty).filter(|set| set.is_known() && set.ty() == ty));
    match sets.collect::<Option<Vec<_>>>() {
        Some(sets) => Ok(Value::set(element, choose(&sets))),
        None => unknown(ty.opened()),
    }
}

fn union(sets: &[Value]) -> Vec<Value> {
    sets.iter().flat_map(Value::members).cloned().collect()
}

/// The elements of the first set that all the others have, or that none has.
fn filter(sets: &[Value], is_shared: bool) -> Vec<Value> {
    let others: Vec<FxHashSet<Content>> = sets[1..].iter().map(|set| set.members().map(Content).collect()).collect();
    let is_kept = |element: &&Value| others.iter().all(|other| other.contains(&Content(element)) == is_shared);
    sets[0].members().filter(is_kept).cloned().collect()
}

fn setproduct(args: &[Value]) -> Outcome {
    let factors = args.iter().enumerate().map(factor).collect::<Result<Vec<_>, _>>()?;
    let row = Type::Tuple(factors.iter().map(|factor| factor.ty().element()).collect());
    let is_set = args.iter().any(|arg| arg.shape() == Shape::Set);
    if !is_set && args.iter().any(|arg| arg.shape() == Shape::Unknown) {
        return Ok(Value::UNKNOWN);
    }
    let columns: Option<Vec<&[Value]>> = factors.iter().map(Value::elements).collect();
    let count = columns.iter().flatten().fold(1usize, |count, column| count.saturating_mul(column.len()));
    let is_small = count.saturating_mul(args.len() + 1) < MAX_SIZE as usize;
    let (Some(columns), true) = (columns, is_small) else {
        return unknown(if is_set { Type::set(row) } else { Type::list(row) });
    };
    let rows = (0..count).map(|mut position| {
        let mut cells = Vec::with_capacity(columns.len());
        for column in columns.iter().rev() {
            cells.push(column[position % column.len()].clone());
            position /= column.len();
        }
        cells.reverse();
        Value::tuple(cells)
    });
    Ok(if is_set { Value::set(row, rows.collect()) } else { Value::list(row, rows.collect()) })
}

/// An argument of `setproduct` as a list.
fn factor((index, arg): (usize, &Value)) -> Outcome {
    require_elements(arg, index)?;
    let ty = arg.ty();
    if matches!(&ty, Type::Tuple(types) if !types.is_empty()) {
        let element = unify(&ty.parts().cloned().collect::<Vec<_>>()).ok_or(Refusal::Mixed)?;
        // Unlike `tolist`, the engines go on with elements that only an untyped null holds together.
        let list = if element.has_any() { None } else { convert(arg, &Type::list(Type::Any)) };
        return Ok(list.unwrap_or(Value::unknown(Type::list(element.opened()))));
    }
    convert(arg, &Type::list(Type::Any)).ok_or(Refusal::Mixed)
}
