//! Conversion between types alone: for nulls, unknown values and empty collections.

use super::{Field, Shape, Type, unify};

/// The type that a value of type `from` has once converted, with each `any` of `to` filled in from it.
/// `None` where no such value converts.
pub fn fit(from: &Type, to: &Type) -> Option<Type> {
    let around = |element: Type| to.map_parts(|_| element.clone());
    match (from, to) {
        (_, Type::Any) => Some(from.clone()),
        (Type::Any, _) => Some(to.clone()),
        _ if to.is_exact() && !to.has_any() && from == to => Some(to.clone()),
        (Type::Unknown, _) | (_, Type::Unknown | Type::Sequence(_) | Type::Mapping(_)) => Some(to.opened()),
        (Type::Bool, Type::Number) | (Type::Number, Type::Bool) => None,
        (Type::List(from) | Type::Set(from), Type::List(element) | Type::Set(element))
        | (Type::Map(from), Type::Map(element)) => around(fit(from, element)?),
        (Type::Tuple(_), Type::List(element) | Type::Set(element)) | (Type::Object(_), Type::Map(element)) => {
            around(fit_parts(from, element)?)
        }
        // These may be empty, and an empty tuple or object converts whatever its elements would have been.
        // Its `any` then stays as it is, which only a vague type allows for. Sets have none, so the element
        // type of an unknown set says nothing of an empty one.
        (Type::Sequence(_), Type::List(element)) | (Type::Mapping(_), Type::Map(element)) if **element == Type::Any => {
            Some(if from.element() == Type::Unknown { to.opened() } else { from.clone() })
        }
        (Type::Sequence(from), Type::Set(element)) if **element == Type::Any => Some(Type::Set(from.clone())),
        (Type::Sequence(_), Type::List(_) | Type::Set(_)) | (Type::Mapping(_), Type::Map(_)) => Some(to.opened()),
        (Type::Sequence(_), Type::Tuple(_)) | (Type::Mapping(_), Type::Object(_)) => Some(to.opened()),
        (Type::Tuple(from), Type::Tuple(to)) if from.len() == to.len() => {
            Some(Type::Tuple(from.iter().zip(to.iter()).map(|(from, to)| fit(from, to)).collect::<Option<_>>()?))
        }
        (Type::Object(_) | Type::Map(_), Type::Object(fields)) => {
            let fields = fields.iter().map(|field| Some(Field { ty: fit_field(from, field)?, ..field.clone() }));
            Some(Type::Object(fields.collect::<Option<_>>()?))
        }
        _ if from.shape() == Shape::Primitive && to.shape() == Shape::Primitive => Some(to.clone()),
        _ => None,
    }
}

/// The element type that the parts of a tuple or object take on.
fn fit_parts(from: &Type, element: &Type) -> Option<Type> {
    let parts: Vec<Type> = from.parts().cloned().collect();
    if parts.is_empty() {
        Some(element.clone())
    } else if *element == Type::Any {
        common_element(&parts, matches!(from, Type::Tuple(_)))
    } else {
        let fitted = parts.iter().map(|part| fit(part, element)).collect::<Option<Vec<_>>>()?;
        Some(if fitted.iter().all(|ty| *ty == fitted[0]) { fitted[0].clone() } else { element.opened() })
    }
}

/// The type that stands for `any` when members of these types become one collection.
/// An untyped null can join the objects of a map, but not those of a list or set.
pub fn common_element(types: &[Type], is_listed: bool) -> Option<Type> {
    unify(types).filter(|element| !is_listed || *element != Type::Any || types.iter().all(|ty| *ty == Type::Any))
}

fn fit_field(from: &Type, field: &Field) -> Option<Type> {
    match (from, from.field(&field.name)) {
        // A null of any type gives way to the default.
        _ if field.default().is_some() => Some(field.ty.opened()),
        // The map may lack the key. For a null map whose elements do not fit, the engines make up a type.
        (Type::Map(element), _) if field.optional.is_some() => {
            Some(fit(element, &field.ty).map_or(Type::Unknown, |_| field.ty.opened()))
        }
        (Type::Map(element), _) => fit(element, &field.ty),
        (_, Some(given)) => fit(&given.ty, &field.ty),
        (_, None) => field.optional.as_ref().map(|_| field.ty.clone()),
    }
}
