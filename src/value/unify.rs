//! The one type that several values convert to: for `?:`, `tolist`, `map(any)` and the like.

use std::mem::discriminant;

use itertools::Itertools;
use smallvec::SmallVec;

use super::fit::fit;
use super::{Field, Shape, Type};

/// `None` where the engine surely finds no such type. Parts that cannot be told are [`Type::Unknown`].
///
/// [`Type::Any`] in the result means that an untyped null took the place, and that values there stay as they are.
pub fn unify(types: &[Type]) -> Option<Type> {
    let first = types.first()?;
    if types.len() == 1 || (types.iter().all(|ty| ty == first) && (first.is_exact() || first.record().is_some())) {
        return Some(first.clone());
    }
    let all = |shapes: &[Shape]| types.iter().all(|ty| shapes.contains(&ty.shape()));
    if all(&[Shape::Primitive, Shape::Unknown]) {
        unify_primitives(types)
    } else if types.contains(&Type::Unknown) {
        Some(Type::Unknown)
    } else if types.contains(&Type::Any) {
        unify_beside_null(types)
    } else if all(&[Shape::Mapping]) {
        unify_containers(types, Type::map, Type::mapping)
    } else if all(&[Shape::Sequence]) {
        unify_containers(types, Type::list, Type::sequence)
    } else if all(&[Shape::Set]) {
        unify_parts(types, Type::set)
    } else if all(&[Shape::Sequence, Shape::Set]) {
        unify_beside_set(types)
    } else {
        None
    }
}

fn unify_primitives(types: &[Type]) -> Option<Type> {
    let has = |wanted: Type| types.contains(&wanted);
    if has(Type::Unknown) {
        // Of two open types, one may be a list and the other an untyped null that lets it pass.
        let open = types.iter().filter(|ty| ty.shape() == Shape::Unknown).count();
        return Some(if has(Type::String) && open == 1 { Type::String } else { Type::Unknown });
    }
    match (has(Type::String), has(Type::Number), has(Type::Bool)) {
        (true, _, _) => Some(Type::String),
        (false, true, false) => Some(Type::Number),
        (false, false, true) => Some(Type::Bool),
        _ if has(Type::Any) => Some(Type::Any),
        _ => None,
    }
}

fn unify_beside_null(types: &[Type]) -> Option<Type> {
    let typed = || types.iter().filter(|ty| **ty != Type::Any);
    let first = typed().next()?;
    let has = |test: fn(&Type) -> bool| types.iter().any(test);
    if has(|ty| matches!(ty, Type::Object(_))) && has(|ty| matches!(ty, Type::Tuple(_))) {
        return None;
    }
    let is_one_kind = typed().all(|ty| discriminant(ty) == discriminant(first)) && !has(is_vague);
    let is_listed = |ty: &Type| matches!(ty.shape(), Shape::Sequence | Shape::Set);
    let are_unrelated = typed().any(|ty| ty.shape() != first.shape() && !(is_listed(ty) && is_listed(first)));
    Some(if is_one_kind || are_unrelated { Type::Any } else { Type::Unknown })
}

fn is_vague(ty: &Type) -> bool {
    matches!(ty, Type::Sequence(_) | Type::Mapping(_))
}

fn is_structure(ty: &Type) -> bool {
    matches!(ty, Type::Tuple(_) | Type::Object(_))
}

/// Unifies lists and tuples, or maps and objects.
fn unify_containers(types: &[Type], collection: fn(Type) -> Type, vague: fn(Type) -> Type) -> Option<Type> {
    if types.iter().any(is_vague) {
        // What all the elements have in common survives, whichever of them meet.
        return Some(vague(Type::common(types.iter().flat_map(Type::parts).cloned())));
    }
    if types.iter().all(|ty| has_same_layout(ty, &types[0])) {
        return unify_columns(types);
    }
    if types.iter().map(is_structure).all_equal() {
        return unify_parts(types, collection);
    }
    let (structures, mut collections): (Vec<Type>, Vec<Type>) = types.iter().cloned().partition(is_structure);
    // The structures first become one collection. Failing that, one of the given types has to do for all.
    let has_parts = structures.iter().any(|ty| ty.parts().next().is_some());
    let is_settled = !has_parts || types.iter().all(Type::is_exact);
    let given = collections.clone();
    let widened = unify_parts(&structures, collection).and_then(|structures| {
        collections.push(structures);
        unify(&collections)
    });
    match widened {
        Some(widened) if is_settled || (structures.len() == 1 && given.iter().all(|ty| *ty == widened)) => {
            Some(widened)
        }
        Some(_) => Some(vague(Type::Unknown)),
        None => choose(types),
    }
}

fn unify_beside_set(types: &[Type]) -> Option<Type> {
    if types.iter().any(is_vague) { Some(Type::Unknown) } else { choose(types) }
}

/// One of the types themselves that all the others convert to, even if that narrows strings to numbers.
fn choose(types: &[Type]) -> Option<Type> {
    let mut distinct: Vec<&Type> = Vec::new();
    for ty in types {
        if distinct.len() > MAX_CANDIDATES {
            return Some(Type::Unknown);
        } else if !ty.is_exact() || !distinct.contains(&ty) {
            distinct.push(ty);
        }
    }
    let rank = |ty: &Type| (is_structure(ty), ty.shape() == Shape::Set);
    let mut candidates = distinct.clone();
    candidates.retain(|to| distinct.iter().all(|from| fit(from, to).is_some()));
    let best = candidates.iter().map(|ty| rank(ty)).min()?;
    let rivals: Vec<&Type> = candidates.iter().copied().filter(|ty| rank(ty) == best).collect();
    let is_settled = distinct.iter().all(|ty| ty.is_exact())
        || distinct.iter().filter(|ty| ty.parts().next().is_some()).count() == 1
        || (candidates.len() == 1 && rivals[0].is_exact());
    Some(if rivals.len() == 1 && is_settled { rivals[0].clone() } else { Type::Unknown })
}

/// Choosing compares every type with every other.
const MAX_CANDIDATES: usize = 32;

fn has_same_layout(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
        (Type::Object(a), Type::Object(b)) => a.iter().map(|field| &field.name).eq(b.iter().map(|field| &field.name)),
        _ => false,
    }
}

/// Unifies the first parts of all the types, then the second parts, and so on.
fn unify_columns(types: &[Type]) -> Option<Type> {
    let mut rows: Vec<_> = types.iter().map(Type::parts).collect();
    let mut next_column = || unify(&rows.iter_mut().filter_map(Iterator::next).cloned().collect::<SmallVec<[_; 2]>>());
    Some(match &types[0] {
        Type::Object(fields) => {
            let fields = fields.iter().map(|field| Some(Field::new(field.name.clone(), next_column()?)));
            Type::Object(fields.collect::<Option<_>>()?)
        }
        tuple => Type::Tuple(tuple.parts().map(|_| next_column()).collect::<Option<_>>()?),
    })
}

/// Unifies all the parts of all the types, as the elements of one collection.
fn unify_parts(types: &[Type], collection: fn(Type) -> Type) -> Option<Type> {
    let mut parts: SmallVec<[Type; 4]> = types.iter().flat_map(Type::parts).cloned().collect();
    parts.dedup_by(|a, b| a == b && a.is_exact());
    let element = unify(&parts)?;
    let is_open = element == Type::Any;
    Some(collection(element)).filter(|unified| !is_open || types.iter().all(|ty| fit(ty, unified).is_some()))
}
