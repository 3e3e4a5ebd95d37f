//! The one type that several values convert to: for `?:`, `tolist`, `map(any)` and the like.

use super::{Field, Shape, Type};

/// `None` where the engine surely finds no such type. Parts that cannot be told are [`Type::Unknown`].
pub fn unify(types: &[Type]) -> Option<Type> {
    let first = types.first()?;
    if types.iter().all(|ty| ty == first) && first.is_exact() {
        return Some(first.clone());
    }
    let shapes = || types.iter().map(Type::shape).filter(|shape| *shape != Shape::Unknown);
    let has = |wanted: &Type| types.contains(wanted);
    if has(&Type::Unknown) || has(&Type::Any) {
        // A string takes in every primitive; beside anything else, an untyped value leaves the result open.
        let is_text = has(&Type::String) && shapes().all(|shape| shape == Shape::Primitive);
        let mut typed = types.iter().filter(|ty| **ty != Type::Any);
        let only = typed.next().filter(|only| only.shape() == Shape::Primitive && typed.all(|ty| ty == *only));
        return Some(if is_text { Type::String } else { only.cloned().unwrap_or(Type::Unknown) });
    }
    if shapes().all(|shape| shape == Shape::Primitive) {
        return has(&Type::String).then_some(Type::String);
    }
    if shapes().all(|shape| shape == Shape::Mapping) {
        return unify_mappings(types);
    }
    shapes().all(|shape| matches!(shape, Shape::Sequence | Shape::Set)).then(|| unify_sequences(types))?
}

fn unify_mappings(types: &[Type]) -> Option<Type> {
    if types.iter().any(|ty| matches!(ty, Type::Mapping(_))) {
        return Some(Type::mapping(Type::Unknown));
    }
    if let Type::Object(fields) = &types[0] {
        let names = || fields.iter().map(|field| &field.name);
        if types.iter().all(|ty| matches!(ty, Type::Object(other) if other.iter().map(|field| &field.name).eq(names())))
        {
            let fields = names().zip(unify_columns(types)?).map(|(name, ty)| Field::new(name.clone(), ty));
            return Some(Type::Object(fields.collect()));
        }
    }
    unify_parts(types).map(Type::map)
}

fn unify_sequences(types: &[Type]) -> Option<Type> {
    let any = |test: fn(&Type) -> bool| types.iter().any(test);
    if any(|ty| matches!(ty, Type::Sequence(_))) {
        return Some(if any(|ty| matches!(ty, Type::Set(_))) { Type::Unknown } else { Type::sequence(Type::Unknown) });
    }
    if let Type::Tuple(first) = &types[0]
        && types.iter().all(|ty| matches!(ty, Type::Tuple(other) if other.len() == first.len()))
    {
        return unify_columns(types).map(|elements| Type::Tuple(elements.into()));
    }
    let is_set = any(|ty| matches!(ty, Type::Set(_))) && !any(|ty| matches!(ty, Type::List(_)));
    let element = unify_parts(types);
    if is_set && any(|ty| matches!(ty, Type::Tuple(_))) {
        // Tuples convert to one of the sets as it is; they do not widen its elements.
        let sets: Vec<Type> = types.iter().filter(|ty| matches!(ty, Type::Set(_))).cloned().collect();
        return unify(&sets).map(|set| if element.is_some() && !set.has_any() { set } else { Type::Unknown });
    }
    element.map(if is_set { Type::set } else { Type::list })
}

/// Unifies the first parts of all the types, then the second parts, and so on.
fn unify_columns(types: &[Type]) -> Option<Vec<Type>> {
    let mut rows: Vec<_> = types.iter().map(Type::parts).collect();
    let columns = types[0].parts().map(|_| rows.iter_mut().filter_map(Iterator::next).cloned().collect::<Vec<_>>());
    columns.map(|column| unify(&column)).collect()
}

fn unify_parts(types: &[Type]) -> Option<Type> {
    let mut parts: Vec<Type> = types.iter().flat_map(Type::parts).cloned().collect();
    parts.dedup_by(|a, b| a == b && a.is_exact());
    unify(&parts)
}
