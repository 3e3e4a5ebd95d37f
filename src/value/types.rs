//! Types, and what tfmod knows of a type it cannot see whole.

use std::sync::Arc;

use super::parts::Parts;
use super::{Name, Truth, Value};
use crate::source::Span;
use crate::value::Record;

#[derive(Clone, Debug)]
pub enum Type {
    /// tfmod does not know the type. Never evidence of anything.
    Unknown,
    /// The user's `any`; also the real type of a bare `null` and of the elements of `tolist([])`.
    Any,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Parts<Type>),
    /// Fields are sorted by name.
    Object(Parts<Field>),
    /// A list, or a tuple of unknown length, such as a `for` over an unknown collection.
    Sequence(Arc<Type>),
    /// A map, or an object with unknown attributes, such as a resource.
    Mapping(Arc<Mapping>),
}

#[derive(Debug, PartialEq)]
pub struct Mapping {
    pub element: Type,
    pub record: Option<Arc<Record>>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    /// Set by `optional()` in a declaration. It is no part of the type's identity.
    pub optional: Option<Arc<Optional>>,
}

#[derive(Debug)]
pub struct Optional {
    pub default: Option<Value>,
    /// The `optional(...)` call. It is the origin of the null that an omitted attribute becomes.
    pub span: Span,
}

/// Large types mostly share their parts, which are then not walked.
impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        fn same<T: PartialEq + ?Sized>(a: &Arc<T>, b: &Arc<T>) -> bool {
            Arc::ptr_eq(a, b) || a == b
        }
        match (self, other) {
            (Self::List(a), Self::List(b))
            | (Self::Set(a), Self::Set(b))
            | (Self::Map(a), Self::Map(b))
            | (Self::Sequence(a), Self::Sequence(b)) => same(a, b),
            (Self::Tuple(a), Self::Tuple(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::Mapping(a), Self::Mapping(b)) => same(a, b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.ty == other.ty
    }
}

impl Field {
    pub fn new(name: Name, ty: Type) -> Self {
        Self { name, ty, optional: None }
    }

    pub fn default(&self) -> Option<&Value> {
        self.optional.as_ref()?.default.as_ref()
    }
}

/// What a type is at its top level, with the exact and the vague forms taken together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Unknown,
    Primitive,
    /// A list or tuple.
    Sequence,
    Set,
    /// A map or object.
    Mapping,
}

impl Type {
    pub fn list(element: Self) -> Self {
        Self::List(Arc::new(element))
    }

    pub fn set(element: Self) -> Self {
        Self::Set(Arc::new(element))
    }

    pub fn map(element: Self) -> Self {
        Self::Map(Arc::new(element))
    }

    pub fn sequence(element: Self) -> Self {
        Self::Sequence(Arc::new(element))
    }

    pub fn mapping(element: Self) -> Self {
        Self::Mapping(Arc::new(Mapping { element, record: None }))
    }

    pub fn object(mut fields: Vec<Field>) -> Self {
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        Self::Object(fields.into_iter().collect())
    }

    pub fn shape(&self) -> Shape {
        match self {
            Self::Unknown | Self::Any => Shape::Unknown,
            Self::Bool | Self::Number | Self::String => Shape::Primitive,
            Self::List(_) | Self::Tuple(_) | Self::Sequence(_) => Shape::Sequence,
            Self::Set(_) => Shape::Set,
            Self::Map(_) | Self::Object(_) | Self::Mapping(_) => Shape::Mapping,
        }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        let Self::Object(fields) = self else { return None };
        fields.binary_search_by(|field| super::by_name(&field.name, name)).ok().map(|index| &fields[index])
    }

    /// The types directly within this one.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (single, elements, fields): (Option<&Self>, &[Self], &[Field]) = match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) | Self::Sequence(element) => {
                (Some(element), &[], &[])
            }
            Self::Mapping(mapping) => (Some(&mapping.element), &[], &[]),
            Self::Tuple(elements) => (None, elements, &[]),
            Self::Object(fields) => (None, &[], fields),
            _ => (None, &[], &[]),
        };
        single.into_iter().chain(elements).chain(fields.iter().map(|field| &field.ty))
    }

    /// What is known of every element of a collection of this type.
    pub fn element(&self) -> Self {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) | Self::Sequence(element) => {
                Self::clone(element)
            }
            Self::Mapping(mapping) => mapping.element.clone(),
            _ => Self::common_of(self.parts()),
        }
    }

    /// As [`Self::common`], without a copy of each.
    fn common_of<'a>(mut types: impl Iterator<Item = &'a Self>) -> Self {
        let mut common = types.next().cloned().unwrap_or(Self::Unknown);
        for ty in types {
            if matches!(common, Self::Unknown) {
                break;
            }
            if common != *ty {
                common = common.or(ty);
            }
        }
        common
    }

    /// What holds for a value that has one of these types, with no conversion.
    pub fn common(types: impl IntoIterator<Item = Self>) -> Self {
        types.into_iter().reduce(|a, b| a.or(&b)).unwrap_or(Self::Unknown)
    }

    fn or(&self, other: &Self) -> Self {
        let element = || Self::common_of(self.parts().chain(other.parts()));
        match (self, other) {
            _ if self == other => self.clone(),
            _ if self.record().zip(other.record()).is_some_and(|(a, b)| a.is_twin_of(b)) => self.clone(),
            (Self::Object(a), Self::Object(b))
                if a.iter().map(|field| &field.name).eq(b.iter().map(|field| &field.name)) =>
            {
                Self::Object(a.iter().zip(b.iter()).map(|(a, b)| Field::new(a.name.clone(), a.ty.or(&b.ty))).collect())
            }
            _ => match (self.shape(), other.shape()) {
                (Shape::Sequence, Shape::Sequence) => Self::sequence(element()),
                (Shape::Mapping, Shape::Mapping) => Self::mapping(element()),
                (Shape::Set, Shape::Set) => Self::set(element()),
                _ => Self::Unknown,
            },
        }
    }

    /// Whether tfmod knows this type in full.
    pub fn is_exact(&self) -> bool {
        self.summary().is_exact
    }

    pub fn has_any(&self) -> bool {
        self.summary().has_any
    }

    /// Whether an `optional()` at any depth has a default.
    pub fn has_defaults(&self) -> bool {
        self.summary().has_defaults
    }

    /// The type for a value that defaults never reach: a null, or an empty collection.
    pub fn without_defaults(&self) -> Self {
        if !self.has_defaults() {
            return self.clone();
        }
        let Self::Object(fields) = self else {
            return self.map_parts(Self::without_defaults).unwrap_or_else(|| self.clone());
        };
        let field = |field: &Field| Field {
            name: field.name.clone(),
            ty: field.ty.without_defaults(),
            optional: field.optional.as_ref().map(|it| Arc::new(Optional { default: None, span: it.span })),
        };
        Self::Object(fields.iter().map(field).collect())
    }

    /// What a declaration tells about a value that is not known: each `any` could be anything.
    pub fn opened(&self) -> Self {
        if self.has_any() { self.map_parts(Self::opened).unwrap_or(Self::Unknown) } else { self.clone() }
    }

    /// The same kind of type around other parts; `None` for a type without parts.
    pub fn map_parts(&self, mut change: impl FnMut(&Self) -> Self) -> Option<Self> {
        Some(match self {
            Self::List(element) => Self::list(change(element)),
            Self::Set(element) => Self::set(change(element)),
            Self::Map(element) => Self::map(change(element)),
            Self::Sequence(element) => Self::sequence(change(element)),
            Self::Mapping(mapping) => {
                Self::Mapping(Arc::new(Mapping { element: change(&mapping.element), record: mapping.record.clone() }))
            }
            Self::Tuple(elements) => Self::Tuple(elements.iter().map(change).collect()),
            Self::Object(fields) => {
                Self::Object(fields.iter().map(|field| Field { ty: change(&field.ty), ..field.clone() }).collect())
            }
            _ => return None,
        })
    }

    /// Whether the two are the very same type, as `==` demands.
    pub fn same(&self, other: &Self) -> Truth {
        let parts = || Truth::all(self.parts().zip(other.parts()).map(|(a, b)| a.same(b)));
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Truth::Unknown,
            (Self::Sequence(_) | Self::Mapping(_), _) | (_, Self::Sequence(_) | Self::Mapping(_)) => {
                if self.shape() == other.shape() { Truth::Unknown } else { Truth::No }
            }
            (Self::Tuple(a), Self::Tuple(b)) if a.len() != b.len() => Truth::No,
            (Self::Object(a), Self::Object(b))
                if !a.iter().map(|field| &field.name).eq(b.iter().map(|field| &field.name)) =>
            {
                Truth::No
            }
            _ if std::mem::discriminant(self) == std::mem::discriminant(other) => parts(),
            _ => Truth::No,
        }
    }
}
