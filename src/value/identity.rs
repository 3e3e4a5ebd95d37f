//! Which unknown a value is.
//!
//! An input or computed attribute is a symbol, and an operation on unknowns is identified by the operation and its
//! operands. Two unknowns with one identity are equal whatever they turn out to be; with two, they may differ.

use std::hash::{BuildHasher, Hash};
use std::mem::discriminant;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxBuildHasher;

use super::{Entry, Items, Kind, Type, Value};

/// A hash of how a value came about. Only two at a time are ever compared, so 32 bits are enough.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity(u32);

impl Identity {
    /// That of an unknown which nothing has identified. It is the same as no other, itself included.
    pub const NONE: Self = Self(0);

    pub fn of(what: impl Hash) -> Self {
        let hash = FxBuildHasher.hash_one(what);
        // That hash is quick, and its bits are not all alike. The top half of a product draws on every one of them.
        Self((((hash ^ (hash >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32).max(1))
    }

    pub fn and(self, more: impl Hash) -> Self {
        Self::of((self, more))
    }

    /// The one in `slot`, which is worked out and put there if that is still zero.
    pub(super) fn kept_in(slot: &AtomicU32, work_out: impl FnOnce() -> Self) -> Self {
        let kept = Self(slot.load(Ordering::Relaxed));
        if kept != Self::NONE {
            return kept;
        }
        let identity = work_out();
        slot.store(identity.0, Ordering::Relaxed);
        identity
    }

    pub fn is_same(self, other: Self) -> bool {
        self == other && self != Self::NONE
    }
}

impl Value {
    /// A hash of the content, the types and the identities of unknown parts, but not of origins.
    pub fn digest(&self) -> Identity {
        let kind = discriminant(&self.kind);
        match &self.kind {
            Kind::Unknown(_) => self.identity,
            Kind::Null(ty) => Identity::of((kind, ty.digest())),
            Kind::Bool(value) => Identity::of((kind, value)),
            Kind::Number(number) => Identity::of((kind, number.to_bits())),
            Kind::String(text) => Identity::of((kind, text)),
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => {
                self.digest_of(items, |all, item| all.and(item.digest())).and(kind)
            }
            Kind::Object(items) | Kind::Map(items) | Kind::Partial(items) => {
                self.digest_of(items, |all, (key, item)| all.and((key, item.digest()))).and((kind, self.identity))
            }
        }
    }

    fn digest_of<T>(&self, items: &Items<T>, add: impl Fn(Identity, &T) -> Identity) -> Identity {
        items.digest(|| if items.is_empty() { self.ty().digest() } else { items.iter().fold(Identity::NONE, add) })
    }

    /// A null that has its type from `source`. If that type is not known in full, another source may give another.
    pub fn typed_by(self, source: &Self) -> Self {
        if self.ty().is_exact() { self } else { Self { identity: source.digest(), ..self } }
    }

    /// Gives each unknown part that has no identity one, from `maker` and its place in the value.
    pub fn identified(self, maker: Identity) -> Self {
        if !self.has_anonymous_part() {
            return self;
        }
        let own = if self.identity == Identity::NONE { maker } else { self.identity };
        self.with_members(own, |position, member| member.clone().identified(maker.and(position)))
    }

    /// The value as it is in one of several places, such as module instances, whose unknowns are not the same.
    pub fn within(self, place: Identity) -> Self {
        if self.is_known() {
            return self;
        }
        let own = if self.identity == Identity::NONE { place } else { place.and(self.identity) };
        self.with_members(own, |position, member| member.clone().within(place.and(position)))
    }

    pub fn has_anonymous_part(&self) -> bool {
        match &self.kind {
            Kind::Unknown(_) => self.identity == Identity::NONE,
            Kind::Partial(items) => self.identity == Identity::NONE || items.measure().has_anonymous_part,
            Kind::Tuple(items) | Kind::List(items) => items.measure().has_anonymous_part,
            Kind::Object(items) | Kind::Map(items) => items.measure().has_anonymous_part,
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) | Kind::String(_) | Kind::Set(_) => false,
        }
    }

    /// The value with each member changed, and with `own` for what is unknown of it besides its members.
    fn with_members(&self, own: Identity, change: impl Fn(usize, &Self) -> Self) -> Self {
        let elements = |items: &Items<Self>| items.iter().enumerate().map(|(at, item)| change(at, item)).collect();
        let entries = |items: &Items<Entry>| {
            items.iter().enumerate().map(|(at, (key, item))| (key.clone(), change(at, item))).collect()
        };
        let rebuilt = match &self.kind {
            Kind::Tuple(items) => Self::tuple(elements(items)),
            Kind::List(items) => Self::list(self.ty().element(), elements(items)),
            Kind::Object(items) => Self::object(entries(items)),
            Kind::Map(items) => Self::map(self.ty().element(), entries(items)),
            Kind::Partial(items) => Self { identity: own, ..Self::partial_as(self.ty(), entries(items)) },
            Kind::Unknown(_) => Self { identity: own, ..self.clone() },
            _ => self.clone(),
        };
        rebuilt.at(self.origin)
    }
}

impl Type {
    /// A hash of all that decides how a value converts to this type.
    pub fn digest(&self) -> Identity {
        let own = Identity::of(discriminant(self));
        match self {
            Self::Object(fields) => fields.digest(own, |all, field| {
                all.and((&field.name, field.ty.digest(), field.default().map(Value::digest)))
            }),
            Self::Tuple(elements) => elements.digest(own, |all, element| all.and(element.digest())),
            _ => self.parts().fold(own, |all, part| all.and(part.digest())),
        }
    }
}
