//! A read and a key that are spelt nearly alike, and which of the two has the slip.
//!
//! Either correction makes the code plan, so the guard cannot tell them apart. The wrong one spreads the slip, and
//! breaks the inputs that are spelt right.

use std::collections::BTreeSet;

use crate::edit::Edit;
use crate::semantic::{Hop, Model, Place, VariableSlot, written_key};
use crate::source::Span;
use crate::source::spelling::is_better_spelt;
use crate::syntax::{Expr, Member};
use crate::terraform::{BlockKind, Symbol};
use crate::value::Value;

/// Which side has the slip.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Misspelt {
    Read,
    Key,
    /// Each spelling has something for it.
    Either,
    /// Nothing tells.
    Untold,
}

impl Misspelt {
    /// Where types and uses are silent, a word that Terraform code uses outweighs one that it does not.
    pub fn by_vocabulary(read: &str, key: &str) -> Self {
        if is_better_spelt(read, key) {
            Self::Key
        } else if is_better_spelt(key, read) {
            Self::Read
        } else {
            Self::Untold
        }
    }
}

/// A read that finds nothing in an object, which has a near key.
pub struct NearMiss<'a, 'p> {
    model: &'a Model<'p>,
    read: &'a Expr,
    member: Member<'a>,
    object: &'a Value,
    key: &'a str,
    /// The declarations that the object comes from.
    places: Vec<Place>,
}

impl<'a, 'p> NearMiss<'a, 'p> {
    pub fn new(model: &'a Model<'p>, read: &'a Expr, object: &'a Value, key: &'a str) -> Option<Self> {
        let member = read.as_member()?;
        let places = model.trace(member.base).places;
        Some(Self { model, read, member, object, key, places })
    }

    /// The side that the rest of the code does not bear out.
    pub fn misspelt(&self) -> Misspelt {
        if self.is_key_declared() {
            return Misspelt::Read;
        }
        let is_read_right = self.is_installed() || self.is_given_as_read() || self.is_named_beside(self.member.name);
        let is_key_right = self.reads_of(self.key).next().is_some() || self.is_named_beside(self.key);
        match (is_read_right, is_key_right) {
            (true, false) => Misspelt::Key,
            (false, true) => Misspelt::Read,
            (true, true) => Misspelt::Either,
            (false, false) => self.odd_one_out(),
        }
    }

    pub fn respelt_read(&self) -> Edit {
        self.model.edit().rename(self.member.name_span, self.key)
    }

    pub fn respelt_keys(&self) -> Vec<Edit> {
        self.written_keys().into_iter().map(|key| self.model.edit().rename(key, self.member.name)).collect()
    }

    /// Whether the keys stand in the reader's own module, so that no input depends on how they are spelt.
    pub fn is_internal(&self) -> bool {
        let module_of = |span: Span| self.model.module(span).map(|module| module.id);
        let is_input = |place: &Place| matches!(place.symbol, Symbol::Variable(_));
        !self.places.iter().any(is_input)
            && self.written_keys().into_iter().all(|key| module_of(key) == module_of(self.read.span))
    }

    /// Where the key is written, in each object that the read misses it in.
    fn written_keys(&self) -> BTreeSet<Span> {
        let objects = self.model.values(self.member.base).into_iter().chain([self.object]);
        let missed = objects.filter(|object| object.get(self.member.name).is_none());
        missed.filter_map(|object| written_key(self.model, object, self.key)).collect()
    }

    /// Whether a type, a provider's schema or a module's output has the key.
    fn is_key_declared(&self) -> bool {
        let declares = |place: &Place| match place.symbol {
            Symbol::Call(_) => place.is_exact && self.model.is_instance(place),
            // `terraform_data` hands on whatever it is given.
            Symbol::Resource { .. } => place.is_exact && self.written_keys().is_empty(),
            _ => {
                // Whatever a function has made of the value, a type with this very key is where the key comes from.
                let slot = VariableSlot::of(self.model, &Place { is_exact: true, ..place.clone() });
                slot.and_then(|slot| slot.ty(self.model)).is_some_and(|ty| ty.field(self.key).is_some())
            }
        };
        self.object.ty().record().is_some() || self.places.iter().any(declares)
    }

    /// The reads of a module that `init` has downloaded are as good as a declaration.
    fn is_installed(&self) -> bool {
        self.model.project.file(self.read.span.file).real_path.iter().any(|folder| folder == ".terraform")
    }

    /// Whether another environment, the variable's default or a sibling entry has the name as it is read.
    fn is_given_as_read(&self) -> bool {
        let (model, name) = (self.model, self.member.name);
        let has_name = |object: &Value| object.get(name).is_some();
        let slot = self.places.iter().find_map(|place| VariableSlot::of(model, place));
        let mut is_in_sibling = false;
        if let Some(entries) = model.site(self.object.origin).and_then(|site| site.parent()) {
            entries.each_child(&mut |entry| is_in_sibling |= entry.item(name).is_some());
        }
        is_in_sibling
            || model.values(self.member.base).into_iter().any(has_name)
            || slot.is_some_and(|slot| slot.given_parts(model).iter().any(has_name))
    }

    /// Whether the key's value comes from something of this name, or the read goes to an argument of this name.
    fn is_named_beside(&self, name: &str) -> bool {
        let item = written_key(self.model, self.object, self.key)
            .and_then(|key| self.model.site(key)?.parent()?.item(self.key));
        // The name of a local is as easily mistyped as the read beside it.
        let argument = self.model.site(self.read.span).filter(|site| site.block_kind() != BlockKind::Locals);
        item.is_some_and(|item| ends_in(&item.value, name))
            || argument.is_some_and(|site| site.attribute.key.name == name)
    }

    /// The reads of `name` from the same objects, in the reader's module.
    fn reads_of(&self, name: &str) -> impl Iterator<Item = &'p Expr> {
        let modules = self.model.project.users(self.read.span.file);
        let is_of_same_objects = |read: &&Expr| {
            let places = read.as_member().map(|member| self.model.trace(member.base).places).unwrap_or_default();
            places.iter().any(|place| self.places.iter().any(|own| may_coincide(own, place)))
        };
        let reads = self.model.members_named(name).iter().filter(move |read| modules.contains(&read.module));
        reads.map(|read| read.expr).filter(is_of_same_objects)
    }

    /// A spelling that stands once loses to one that stands in several places. The entries of one file, and the reads
    /// in one argument, are copies of each other and count as one place.
    fn odd_one_out(&self) -> Misspelt {
        let keys = self.written_keys();
        let files: BTreeSet<_> = keys.iter().map(|key| key.file).collect();
        let argument = |read: &Expr| self.model.site(read.span).map(|site| site.attribute.key.span);
        let other_reads = || self.reads_of(self.member.name).filter(|other| other.span != self.read.span);
        if keys.len() == 1 && other_reads().any(|other| argument(other) != argument(self.read)) {
            Misspelt::Key
        } else if files.len() > 1 && other_reads().next().is_none() {
            Misspelt::Read
        } else {
            Misspelt::by_vocabulary(self.member.name, self.key)
        }
    }
}

/// Whether a reference has this as its last name, as `var.port` has `port`.
pub fn ends_in(reference: &Expr, name: &str) -> bool {
    let reference = reference.bare();
    reference.as_member().map(|member| member.name).or(reference.as_name()) == Some(name)
}

/// Whether two places may be the same part of a declaration.
fn may_coincide(a: &Place, b: &Place) -> bool {
    let may_be_same = |(a, b): (&Hop, &Hop)| a == b || *a == Hop::Element || *b == Hop::Element;
    a.is_exact
        && b.is_exact
        && a.module == b.module
        && a.symbol == b.symbol
        && a.path.len() == b.path.len()
        && a.path.iter().zip(&b.path).all(may_be_same)
}
