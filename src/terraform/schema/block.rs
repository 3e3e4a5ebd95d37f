//! What may be written in a provider's block, and read from it.
//!
//! Where several releases bear on a module, each field says how they are combined. The rule is always the one
//! that refuses least: code that suits any one release suits the result.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::syntax::{Attribute, Block, Name};
use crate::terraform::{Mode, Symbol};
use crate::value::{Member, Type};

/// The top-level blocks that a provider defines. The order is part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SchemaKind {
    Provider,
    Resource,
    Data,
    Ephemeral,
}

/// In the order of the names. Every argument of every instance is looked up in one.
pub type ByName<T> = IndexMap<Name, T, FxBuildHasher>;

pub(super) fn by_name<T>(mut entries: Vec<(Name, T)>) -> ByName<T> {
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    entries.into_iter().collect()
}

/// A block's body, without the meta-arguments that the engine adds. No name is both an attribute and a block.
#[derive(Debug, Default)]
pub struct BlockSchema {
    pub attributes: ByName<AttributeSchema>,
    pub blocks: ByName<NestedBlock>,
    /// In every release.
    pub is_deprecated: bool,
    /// As an open record, and as a complete one.
    pub(super) object_type: [OnceLock<Type>; 2],
}

#[derive(Clone, Debug)]
pub struct AttributeSchema {
    /// What a value written with `=` is converted to: `Any` where the provider takes anything, `Unknown` where
    /// releases disagree, and a `Mapping` for an object whose attributes differ among them.
    pub ty: Type,
    /// In every release.
    pub is_required: bool,
    /// In any release. Most resources list `id` as settable, and yet refuse it.
    pub is_settable: bool,
    /// In any release, the provider may supply the value.
    pub is_computed: bool,
    /// In any release.
    pub is_sensitive: bool,
    /// In any release, the value is not kept, and reads as null.
    pub is_write_only: bool,
    /// In every release that has it.
    pub is_deprecated: bool,
    /// Of those releases that have the enclosing block.
    pub is_in_every_release: bool,
    /// In any release it is a block, or a settable list or set of objects, which most providers take as blocks too.
    pub accepts_blocks: bool,
    /// Where it is an object, or a collection of objects, in every release that has it.
    pub nested: Option<NestedObject>,
}

/// The objects in an attribute. Those of a plain object type have none required, as when they are written as blocks.
#[derive(Clone, Debug)]
pub struct NestedObject {
    pub nesting: Nesting,
    pub body: Arc<BlockSchema>,
}

#[derive(Clone, Debug)]
pub struct NestedBlock {
    /// `None` where releases disagree.
    pub nesting: Option<Nesting>,
    /// The least that any release demands.
    pub min_items: u32,
    /// The most that any release allows; `None` for no limit. A list of at most one is still read with `[0]`.
    pub max_items: Option<u32>,
    /// Of those releases that have the enclosing block.
    pub is_in_every_release: bool,
    pub body: Arc<BlockSchema>,
}

/// How the blocks of one type make a value. The order is part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Nesting {
    /// An object, or null.
    Single,
    /// An object, even where the block is left out.
    Group,
    List,
    Set,
    /// By the blocks' one label.
    Map,
}

impl SchemaKind {
    /// The kind of a top-level block, if a provider defines its body.
    pub fn of(block: &Block) -> Option<Self> {
        match Symbol::declared_by(block) {
            Some(Symbol::Resource { mode, .. }) => Some(mode.into()),
            _ if block.kind.name == "provider" => Some(Self::Provider),
            _ => None,
        }
    }
}

impl From<Mode> for SchemaKind {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Managed => Self::Resource,
            Mode::Data => Self::Data,
            Mode::Ephemeral => Self::Ephemeral,
        }
    }
}

impl BlockSchema {
    pub fn of_argument(&self, argument: &Attribute) -> Option<&AttributeSchema> {
        let (all, name) = (&self.attributes, argument.key.name);
        let is_at = |position| all.get_index(position).is_some_and(|(listed, _)| *listed == name);
        Some(&all[argument.value.hint.find(is_at, || all.get_index_of(name.as_str()))?])
    }

    /// The names of its attributes, and then of its blocks.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.attributes.keys().chain(self.blocks.keys()).map(Name::as_str)
    }

    /// One instance as references see it, with every name that any release has. Alike parts are shared.
    pub fn object_type(&self, is_complete: bool) -> &Type {
        self.object_type[usize::from(is_complete)].get_or_init(|| {
            let attributes = self.attributes.iter().map(|(name, one)| Member {
                name: name.clone(),
                ty: one.value_type(is_complete),
                is_sensitive: one.is_sensitive,
                is_single: false,
            });
            let blocks = self.blocks.iter().map(|(name, one)| Member {
                name: name.clone(),
                ty: one.value_type(is_complete),
                is_sensitive: false,
                is_single: one.max_items == Some(1),
            });
            Type::of_record(attributes.chain(blocks).collect(), is_complete)
        })
    }

    /// The body of the blocks that may be written under this name.
    pub fn nested(&self, name: &str) -> Option<&Arc<Self>> {
        match self.attributes.get(name) {
            Some(attribute) if attribute.accepts_blocks => attribute.nested.as_ref().map(|nested| &nested.body),
            _ => self.blocks.get(name).map(|block| &block.body),
        }
    }
}

impl AttributeSchema {
    /// As references see it.
    pub fn value_type(&self, is_complete: bool) -> Type {
        match &self.nested {
            Some(nested) => nested.nesting.around(nested.body.object_type(is_complete).clone()),
            None => self.ty.opened(),
        }
    }
}

impl NestedBlock {
    /// As references see it.
    pub fn value_type(&self, is_complete: bool) -> Type {
        self.nesting.map_or(Type::Unknown, |nesting| nesting.around(self.body.object_type(is_complete).clone()))
    }
}

impl Nesting {
    pub fn around(self, object: Type) -> Type {
        match self {
            Self::Single | Self::Group => object,
            Self::List => Type::list(object),
            Self::Set => Type::set(object),
            Self::Map => Type::map(object),
        }
    }
}
