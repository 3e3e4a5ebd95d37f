//! Equality, in the senses that tfmod needs, and the order of a set.

use std::cmp::Ordering;
use std::fmt::Write;
use std::hash::{Hash, Hasher};

use super::{Kind, Shape, Truth, Type, Value};

impl Value {
    /// The language's `==`: no conversion, so a list never equals a tuple.
    pub fn equals(&self, other: &Self) -> Truth {
        match (&self.kind, &other.kind) {
            (Kind::Null(_), Kind::Null(_)) => Truth::Yes,
            // Two unknown values of different types can still both be null.
            (Kind::Unknown(_), Kind::Unknown(_) | Kind::Null(_)) | (Kind::Null(_), Kind::Unknown(_)) => Truth::Unknown,
            (Kind::Null(_), _) | (_, Kind::Null(_)) => Truth::No,
            (Kind::Bool(a), Kind::Bool(b)) => (a == b).into(),
            (Kind::Number(a), Kind::Number(b)) => (a == b).into(),
            (Kind::String(a), Kind::String(b)) => (a == b).into(),
            // An unknown set may turn out empty, and then have no element type.
            (Kind::Unknown(Type::Set(_)), _) | (_, Kind::Unknown(Type::Set(_)))
                if self.shape() == other.shape() && [self, other].iter().all(|set| set.members().next().is_none()) =>
            {
                Truth::Unknown
            }
            _ => Truth::all([self.ty().same(&other.ty()), self.members_match(other, Self::equals)]),
        }
    }

    /// Whether the two hold the same, whatever their types: a list is like a tuple or set, and a map like an object.
    pub fn holds_same(&self, other: &Self) -> Truth {
        let is_listed = |value: &Self| matches!(value.shape(), Shape::Sequence | Shape::Set);
        if self.is_unknown() || other.is_unknown() {
            let are_alike = is_listed(self) == is_listed(other) && self.shape() != Shape::Primitive;
            return if are_alike { Truth::Unknown } else { self.equals(other) };
        }
        let are_collections = (is_listed(self) && is_listed(other))
            || (self.shape() == Shape::Mapping && other.shape() == Shape::Mapping);
        if are_collections && !self.is_null() && !other.is_null() {
            return self.members_match(other, Self::holds_same);
        }
        self.equals(other)
    }

    /// Whether a plan from one to the other is empty. The engine plans a change from a tuple to an equal list.
    pub fn plans_as(&self, other: &Self) -> Truth {
        match (&self.kind, &other.kind) {
            (Kind::Unknown(_), Kind::Unknown(_)) if self.identity.is_same(other.identity) => Truth::Yes,
            // Large values share their parts, and a digest is worked out once for each part.
            _ if self.size() > 64 && !self.has_anonymous_part() && self.digest() == other.digest() => Truth::Yes,
            (Kind::Partial(entries), Kind::Partial(_)) => {
                let shared = entries.iter().filter_map(|(key, value)| Some(value.plans_as(other.get(key)?)));
                let rest = if self.identity.is_same(other.identity) { Truth::Yes } else { Truth::Unknown };
                Truth::all(shared.chain([rest]))
            }
            (Kind::Unknown(_) | Kind::Partial(_), _) | (_, Kind::Unknown(_) | Kind::Partial(_)) => {
                self.holds_same(other)
            }
            (Kind::Tuple(_), Kind::Tuple(_))
            | (Kind::List(_), Kind::List(_))
            | (Kind::Set(_), Kind::Set(_))
            | (Kind::Object(_), Kind::Object(_))
            | (Kind::Map(_), Kind::Map(_)) => self.members_match(other, Self::plans_as),
            _ => self.equals(other),
        }
    }

    /// Whether the two have a null or an empty collection in one place, and perhaps not of one type. `plans_as` takes
    /// those for alike.
    pub fn retypes_a_blank(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Null(a), Kind::Null(b)) => a.digest() != b.digest() || self.identity != other.identity,
            (Kind::List(a), Kind::List(_)) | (Kind::Set(a), Kind::Set(_)) if a.is_empty() => self.ty() != other.ty(),
            (Kind::Map(a), Kind::Map(_)) if a.is_empty() => self.ty() != other.ty(),
            (Kind::Tuple(a), Kind::Tuple(b)) if a.is(b) => false,
            (Kind::Object(a), Kind::Object(b)) if a.is(b) => false,
            _ => self.members().zip(other.members()).any(|(a, b)| a.retypes_a_blank(b)),
        }
    }

    /// Whether the two are interchangeable as inputs: the same content, types, unknown parts and origins.
    pub fn is_identical(&self, other: &Self) -> bool {
        (self.origin, self.identity) == (other.origin, other.identity)
            && match (&self.kind, &other.kind) {
                (Kind::Unknown(a), Kind::Unknown(b)) | (Kind::Null(a), Kind::Null(b)) => a == b,
                (Kind::Tuple(a), Kind::Tuple(b)) | (Kind::List(a), Kind::List(b)) | (Kind::Set(a), Kind::Set(b)) => {
                    a.is(b)
                        || (a.len() == b.len()
                            && a.iter().zip(b.iter()).all(|(a, b)| a.is_identical(b))
                            && (!a.is_empty() || self.ty() == other.ty()))
                }
                (Kind::Object(a), Kind::Object(b))
                | (Kind::Map(a), Kind::Map(b))
                | (Kind::Partial(a), Kind::Partial(b)) => {
                    a.is(b)
                        || (a.len() == b.len()
                            && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && a.1.is_identical(&b.1))
                            && ((!a.is_empty() && !matches!(self.kind, Kind::Partial(_))) || self.ty() == other.ty()))
                }
                (Kind::Bool(_) | Kind::Number(_) | Kind::String(_), _) => self.equals(other) == Truth::Yes,
                _ => false,
            }
    }

    fn members_match(&self, other: &Self, matches: fn(&Self, &Self) -> Truth) -> Truth {
        if let (Some(a), Some(b)) = (self.elements(), other.elements()) {
            let pairs = a.iter().zip(b).map(|(a, b)| matches(a, b));
            return if a.len() == b.len() { Truth::all(pairs) } else { Truth::No };
        }
        if let (Some(a), Some(b)) = (self.entries(), other.entries()) {
            let pairs = a.iter().zip(b).map(|(a, b)| if a.0 == b.0 { matches(&a.1, &b.1) } else { Truth::No });
            return if a.len() == b.len() { Truth::all(pairs) } else { Truth::No };
        }
        Truth::Unknown
    }
}

/// A wholly known value as the key of a hash table, compared with the language's `==`.
pub struct Content<'a>(pub &'a Value);

impl PartialEq for Content<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other.0) == Truth::Yes
    }
}

impl Eq for Content<'_> {}

impl Hash for Content<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match &self.0.kind {
            Kind::Bool(value) => value.hash(hasher),
            // Adding zero makes the two zeros one.
            Kind::Number(number) => (number + 0.0).to_bits().hash(hasher),
            Kind::String(text) => text.hash(hasher),
            Kind::Map(entries) => entries.iter().for_each(|(key, value)| (key, Content(value)).hash(hasher)),
            _ => self.0.members().for_each(|member| Content(member).hash(hasher)),
        }
    }
}

/// Puts known values in the order in which the engine iterates a set, and drops repeats.
pub fn sort_as_set(elements: &mut Vec<Value>) {
    if elements.iter().all(|element| element.shape() == Shape::Primitive) {
        elements.sort_by(|a, b| match (&a.kind, &b.kind) {
            (Kind::String(a), Kind::String(b)) => a.cmp(b),
            (Kind::Number(a), Kind::Number(b)) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
            (Kind::Bool(a), Kind::Bool(b)) => a.cmp(b),
            _ => a.is_null().cmp(&b.is_null()),
        });
    } else {
        elements.sort_by_cached_key(|element| {
            let mut key = String::new();
            write_sort_key(element, &mut key);
            key
        });
    }
    elements.dedup_by(|a, b| a.equals(b) == Truth::Yes);
}

/// A number in ten significant digits, with an exponent if it is very large or small.
fn ten_digits(number: f64) -> String {
    let rounded: f64 = format!("{number:.9e}").parse().unwrap_or(number);
    match format!("{rounded:e}").split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) if !(-4..10).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => rounded.to_string(),
    }
}

/// Collections in a set are ordered by a textual form of their content.
fn write_sort_key(value: &Value, key: &mut String) {
    let (open, close) = match &value.kind {
        Kind::String(text) => return key.push_str(&format!("{:?}", text.as_str())),
        Kind::Number(number) => return key.push_str(&ten_digits(*number)),
        Kind::Bool(value) => return key.push(if *value { 'T' } else { 'F' }),
        Kind::Null(_) | Kind::Unknown(_) | Kind::Partial(_) => return key.push('~'),
        Kind::Map(_) => ('{', '}'),
        Kind::List(_) | Kind::Set(_) => ('[', ']'),
        Kind::Tuple(_) | Kind::Object(_) => ('<', '>'),
    };
    key.push(open);
    for (index, member) in value.members().enumerate() {
        if let Kind::Map(entries) = &value.kind {
            _ = write!(key, "{:?}:", entries[index].0.as_str());
        }
        write_sort_key(member, key);
        key.push(';');
    }
    key.push(close);
}
