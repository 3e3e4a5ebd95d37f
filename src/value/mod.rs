//! Types, values, conversion and unification, as the engines define them. Knows nothing of syntax.

mod compare;
mod convert;
mod display;
mod fit;
mod identity;
mod items;
mod parts;
mod record;
mod truth;
mod types;
mod unify;

use std::hash::{Hash, Hasher};

use unicode_normalization::UnicodeNormalization;

use crate::source::Span;

pub use compare::Content;
pub use convert::{Mismatch, MismatchKind, Step, convert, convert_declared};
pub use display::path_text;
pub use identity::Identity;
pub use items::Items;
use items::Measure;
pub use parts::Parts;
pub use record::{Member, Record};
pub use truth::Truth;
pub use types::{Field, Optional, Shape, Type};
pub use unify::unify;

pub type Name = smol_str::SmolStr;

/// The most nodes in one value, counting shared parts each time. A larger one reads as unknown.
pub const MAX_SIZE: u32 = 2_000_000;
/// The most bytes in one string.
pub const MAX_TEXT: usize = 4 << 20;
const MAX_DEPTH: u8 = 128;
/// Up to this many entries are searched one by one.
const FEW_ENTRIES: usize = 12;

/// A value, known or not. Unknown parts may sit inside known collections.
#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    /// The expression that made it, so that a finding can show it and a fix can reach it.
    pub origin: Span,
    /// Which unknown it is, or which unknown type a null has. Only a symbolic evaluation keeps track.
    identity: Identity,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// Any value of the type, null included.
    Unknown(Type),
    Null(Type),
    Bool(bool),
    Number(f64),
    String(Name),
    Tuple(Items<Value>),
    List(Items<Value>),
    /// Wholly known, without repeats, in the engine's order.
    Set(Items<Value>),
    Object(Items<Entry>),
    Map(Items<Entry>),
    /// An object or map that has these entries and perhaps others: a resource instance, or a `merge` with an unknown.
    Partial(Items<Entry>),
}

thread_local! {
    /// `[]` and `{}` are most of what a large module with few inputs evaluates to. One pair a thread avoids contention.
    static EMPTY: (Value, Value) = (
        Value::collect(Vec::new(), |element| element, None, Kind::Tuple),
        Value::collect(Vec::new(), |entry: &Entry| &entry.1, None, Kind::Object),
    );
}

pub type Entry = (Name, Value);

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self { kind, origin: Span::NOWHERE, identity: Identity::NONE }
    }
}

impl From<Truth> for Value {
    fn from(truth: Truth) -> Self {
        if truth == Truth::Unknown { Self::unknown(Type::Bool) } else { Self::bool(truth == Truth::Yes) }
    }
}

impl Value {
    pub const UNKNOWN: Self =
        Self { kind: Kind::Unknown(Type::Unknown), origin: Span::NOWHERE, identity: Identity::NONE };

    pub fn unknown(ty: Type) -> Self {
        Kind::Unknown(if matches!(ty, Type::Any) { Type::Unknown } else { ty }).into()
    }

    pub fn null(ty: Type) -> Self {
        Kind::Null(ty).into()
    }

    pub fn bool(value: bool) -> Self {
        Kind::Bool(value).into()
    }

    pub fn number(value: f64) -> Self {
        Kind::Number(value).into()
    }

    /// A number, or an unknown one where tfmod cannot hold it exactly. The engines' negative zero is unknown
    /// too: it equals zero, yet stands beside it in a set.
    pub fn number_or_unknown(value: Option<f64>) -> Self {
        value
            .filter(|number| *number != 0.0 || number.is_sign_positive())
            .map_or(Self::unknown(Type::Number), Self::number)
    }

    pub fn string(text: impl Into<Name>) -> Self {
        let text = text.into();
        if text.len() > MAX_TEXT { Self::unknown(Type::String) } else { Kind::String(normalized(text)).into() }
    }

    pub fn tuple(elements: Vec<Self>) -> Self {
        if elements.is_empty() {
            return EMPTY.with(|(tuple, _)| tuple.clone());
        }
        Self::collect(elements, |element| element, None, Kind::Tuple)
    }

    /// The elements must have the type `element` already.
    pub fn list(element: Type, elements: Vec<Self>) -> Self {
        Self::collect(elements, |element| element, Some(Type::list(element)), Kind::List)
    }

    /// With an unknown element, even the set's length is unknown.
    pub fn set(element: Type, mut elements: Vec<Self>) -> Self {
        if !elements.iter().all(Self::is_known) {
            return Self::unknown(Type::set(element));
        }
        compare::sort_as_set(&mut elements);
        Self::collect(elements, |element| element, Some(Type::set(element)), Kind::Set)
    }

    /// Of entries with the same key, the last wins.
    pub fn object(entries: Vec<Entry>) -> Self {
        if entries.is_empty() {
            return EMPTY.with(|(_, object)| object.clone());
        }
        Self::collect(sorted(entries), |entry| &entry.1, None, Kind::Object)
    }

    pub fn map(element: Type, entries: Vec<Entry>) -> Self {
        Self::collect(sorted(entries), |entry| &entry.1, Some(Type::map(element)), Kind::Map)
    }

    pub fn partial(entries: Vec<Entry>) -> Self {
        Self::collect(sorted(entries), |entry| &entry.1, None, Kind::Partial)
    }

    /// A partial value all of whose members, seen or not, have the type `element`.
    pub fn partial_of(element: Type, entries: Vec<Entry>) -> Self {
        Self::partial_as(Type::mapping(element), entries)
    }

    /// A partial value of a vague mapping type, such as a record.
    pub fn partial_as(ty: Type, entries: Vec<Entry>) -> Self {
        Self::collect(sorted(entries), |entry| &entry.1, Some(ty), Kind::Partial)
    }

    fn collect<T>(
        items: Vec<T>,
        value: impl Fn(&T) -> &Self,
        ty: Option<Type>,
        kind: impl Fn(Items<T>) -> Kind,
    ) -> Self {
        let measure = items.iter().fold(Measure::LEAF, |whole, item| whole.with_part(value(item).measure()));
        if measure.size > MAX_SIZE || measure.depth > MAX_DEPTH {
            return Self::UNKNOWN;
        }
        kind(Items::new(items, ty, measure)).into()
    }

    #[inline(always)]
    fn measure(&self) -> Measure {
        let unknown = Measure { is_known: false, has_anonymous_part: self.identity == Identity::NONE, ..Measure::LEAF };
        match &self.kind {
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => items.measure(),
            Kind::Object(items) | Kind::Map(items) => items.measure(),
            Kind::Partial(items) => {
                let has_anonymous_part = unknown.has_anonymous_part || items.measure().has_anonymous_part;
                Measure { is_known: false, has_anonymous_part, ..items.measure() }
            }
            Kind::Unknown(Type::Unknown | Type::String | Type::Number | Type::Bool) => unknown,
            // Its type counts toward the limits too, or types alone could double without end.
            Kind::Unknown(ty) => {
                let summary = ty.summary();
                Measure { size: summary.size, depth: summary.depth, ..unknown }
            }
            Kind::String(text) => Measure { size: 1 + (text.len() / 64) as u32, ..Measure::LEAF },
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) => Measure::LEAF,
        }
    }

    /// The number of nodes, counting shared parts each time.
    pub fn size(&self) -> u32 {
        self.measure().size
    }

    /// Whether no part is unknown.
    pub fn is_known(&self) -> bool {
        !self.is_unknown() && self.measure().is_known
    }

    /// Whether the value as a whole is unknown.
    pub fn is_unknown(&self) -> bool {
        matches!(self.kind, Kind::Unknown(_))
    }

    /// Whether the value is surely null.
    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null(_))
    }

    /// Whether it is `null`, `""`, `[]` or `{}`, which as a default shows neither the shape nor the value of an input.
    pub fn is_placeholder(&self) -> bool {
        self.is_null()
            || self.as_str() == Some("")
            || (self.is_known() && self.shape() != Shape::Primitive && self.members().next().is_none())
    }

    /// Whether it is a known string, number or bool of this type.
    pub fn is_primitive(&self, ty: &Type) -> bool {
        matches!(
            (&self.kind, ty),
            (Kind::String(_), Type::String) | (Kind::Number(_), Type::Number) | (Kind::Bool(_), Type::Bool)
        )
    }

    /// That of a resource or nested block.
    pub fn record(&self) -> Option<&Record> {
        match &self.kind {
            Kind::Unknown(ty) | Kind::Null(ty) => ty.record(),
            Kind::Partial(items) => items.ty().get()?.record(),
            _ => None,
        }
    }

    pub fn at(self, origin: Span) -> Self {
        Self { origin, ..self }
    }

    pub fn ty(&self) -> Type {
        match &self.kind {
            Kind::Unknown(ty) | Kind::Null(ty) => ty.clone(),
            Kind::Bool(_) => Type::Bool,
            Kind::Number(_) => Type::Number,
            Kind::String(_) => Type::String,
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => {
                items.ty().get_or_init(|| Type::Tuple(items.iter().map(Self::ty).collect())).clone()
            }
            Kind::Object(items) | Kind::Map(items) => {
                let fields = || items.iter().map(|(name, value)| Field::new(name.clone(), value.ty())).collect();
                items.ty().get_or_init(|| Type::Object(fields())).clone()
            }
            Kind::Partial(items) => items.ty().get_or_init(|| Type::mapping(Type::Unknown)).clone(),
        }
    }

    pub fn shape(&self) -> Shape {
        match &self.kind {
            Kind::Unknown(ty) | Kind::Null(ty) => ty.shape(),
            Kind::Bool(_) | Kind::Number(_) | Kind::String(_) => Shape::Primitive,
            Kind::Tuple(_) | Kind::List(_) => Shape::Sequence,
            Kind::Set(_) => Shape::Set,
            Kind::Object(_) | Kind::Map(_) | Kind::Partial(_) => Shape::Mapping,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Kind::Number(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    /// As [`Self::as_str`], for [`Self::get_named`].
    pub fn as_text(&self) -> Option<&Name> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    /// The string that a known string, number or bool converts to.
    pub fn to_text(&self) -> Option<Name> {
        match &self.kind {
            Kind::String(text) => Some(text.clone()),
            Kind::Number(number) => Some(smol_str::format_smolstr!("{number}")),
            Kind::Bool(value) => Some(Name::new_static(if *value { "true" } else { "false" })),
            _ => None,
        }
    }

    /// The elements of a tuple, list or set.
    pub fn elements(&self) -> Option<&[Self]> {
        match &self.kind {
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => Some(items),
            _ => None,
        }
    }

    /// All the entries of an object or map, sorted by key.
    pub fn entries(&self) -> Option<&[Entry]> {
        match &self.kind {
            Kind::Object(items) | Kind::Map(items) => Some(items),
            _ => None,
        }
    }

    /// The elements, or the entries' values. Nothing for any other value.
    pub fn members(&self) -> impl Iterator<Item = &Self> {
        self.elements()
            .unwrap_or_default()
            .iter()
            .chain(self.entries().unwrap_or_default().iter().map(|entry| &entry.1))
    }

    /// An entry that is known to be there.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let (Kind::Object(items) | Kind::Map(items) | Kind::Partial(items)) = &self.kind else { return None };
        // Equality is mostly settled by the lengths, and order is not.
        if items.len() <= FEW_ENTRIES {
            return items.iter().find(|entry| entry.0 == key).map(|entry| &entry.1);
        }
        items.binary_search_by(|entry| by_name(&entry.0, key)).ok().map(|index| &items[index].1)
    }

    /// As [`Self::get`]. Two names compare at a glance, where a name and other text do not.
    pub fn get_named(&self, key: &Name) -> Option<&Self> {
        match &self.kind {
            Kind::Object(items) | Kind::Map(items) | Kind::Partial(items) if items.len() <= FEW_ENTRIES * 2 => {
                items.iter().find(|entry| entry.0 == *key).map(|entry| &entry.1)
            }
            _ => self.get(key),
        }
    }

    /// A hash of content and origins, for memoising. Equal for values that are [`Value::is_identical`].
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        (std::mem::discriminant(&self.kind), self.origin, self.identity).hash(&mut hasher);
        match &self.kind {
            Kind::Unknown(_) | Kind::Null(_) => {}
            Kind::Bool(value) => value.hash(&mut hasher),
            Kind::Number(number) => number.to_bits().hash(&mut hasher),
            Kind::String(text) => text.hash(&mut hasher),
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => {
                items.fingerprint(|item, hasher| item.fingerprint().hash(hasher)).hash(&mut hasher);
            }
            Kind::Object(items) | Kind::Map(items) | Kind::Partial(items) => {
                items.fingerprint(|(key, item), hasher| (key, item.fingerprint()).hash(hasher)).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

/// The engines keep every string and key in Unicode's composed form.
pub fn normalized(text: Name) -> Name {
    if text.is_ascii() || unicode_normalization::is_nfc(&text) { text } else { text.nfc().collect() }
}

/// The order of text. Most names differ early, which is quicker to see than to call `memcmp`.
#[inline]
pub fn by_name(a: &str, b: &str) -> std::cmp::Ordering {
    let by_start = match (a.as_bytes().first_chunk(), b.as_bytes().first_chunk()) {
        (Some(a), Some(b)) => u64::from_be_bytes(*a).cmp(&u64::from_be_bytes(*b)),
        _ => a.as_bytes().first().cmp(&b.as_bytes().first()),
    };
    by_start.then_with(|| a.cmp(b))
}

fn sorted(mut entries: Vec<Entry>) -> Vec<Entry> {
    if !entries.is_sorted_by(|a, b| by_name(&a.0, &b.0).is_lt()) {
        entries.sort_by(|a, b| by_name(&a.0, &b.0));
        entries.dedup_by(|later, kept| {
            let is_repeat = later.0 == kept.0;
            if is_repeat {
                std::mem::swap(later, kept);
            }
            is_repeat
        });
    }
    entries
}
