//! `count`, `for_each` and the other arguments that the language gives to many kinds of block.

use super::blocks::BlockKind;
use crate::syntax::{Attribute, Block, Expr, Site};

pub const COUNT: &str = "count";
pub const FOR_EACH: &str = "for_each";

/// How many instances a resource or module call has.
#[derive(Clone, Copy, Debug)]
pub enum Repetition<'a> {
    Single,
    Count(&'a Expr),
    ForEach(&'a Expr),
}

impl<'a> Repetition<'a> {
    pub fn of(block: &'a Block) -> Self {
        Self::by(block.repetition_argument())
    }

    /// That of a block with this [`Block::repetition_argument`].
    pub fn by(argument: Option<&'a Attribute>) -> Self {
        match argument {
            Some(count) if count.key.name == COUNT => Self::Count(&count.value),
            Some(for_each) => Self::ForEach(&for_each.value),
            None => Self::Single,
        }
    }

    /// The value of its `count` or `for_each`.
    pub fn expr(self) -> Option<&'a Expr> {
        match self {
            Self::Single => None,
            Self::Count(expr) | Self::ForEach(expr) => Some(expr),
        }
    }

    pub fn is_single(self) -> bool {
        matches!(self, Self::Single)
    }
}

impl Block {
    pub fn count(&self) -> Option<&Expr> {
        self.body.value(COUNT)
    }

    pub fn for_each(&self) -> Option<&Expr> {
        self.body.value(FOR_EACH)
    }

    /// Its `count`, or else its `for_each`.
    pub fn repetition_argument(&self) -> Option<&Attribute> {
        self.body.attribute(COUNT).or_else(|| self.body.attribute(FOR_EACH))
    }

    pub fn count_argument(&self) -> Option<&Attribute> {
        self.body.attribute(COUNT)
    }

    pub fn for_each_argument(&self) -> Option<&Attribute> {
        self.body.attribute(FOR_EACH)
    }

    /// A call's `source`, where that is plain text.
    pub fn source(&self) -> Option<&str> {
        self.body.value("source")?.as_str()
    }

    /// An argument of the block's `lifecycle`.
    pub fn lifecycle(&self, argument: &str) -> Option<&Expr> {
        self.body.blocks_of("lifecycle").find_map(|lifecycle| lifecycle.body.value(argument))
    }

    /// The data sources that a `check` block declares within itself.
    pub fn scoped_data(&self) -> impl Iterator<Item = &Self> {
        let parent = BlockKind::of_top_level(self);
        self.body
            .blocks
            .iter()
            .map(AsRef::as_ref)
            .filter(move |nested| parent.nested(&nested.kind.name) == BlockKind::Resource)
    }

    fn is_destroy_provisioner(&self) -> bool {
        self.body.value("when").and_then(|when| when.as_name().or(when.as_str())) == Some("destroy")
    }
}

impl Expr {
    pub fn is_count_index(&self) -> bool {
        self.is_path(COUNT, "index")
    }

    pub fn is_each_key(&self) -> bool {
        self.is_path("each", "key")
    }

    pub fn is_each_value(&self) -> bool {
        self.is_path("each", "value")
    }
}

impl Site<'_> {
    /// A provisioner that runs on destroy, and its connection, may read only `self`, `count.index` and `each.key`.
    pub fn runs_on_destroy(&self) -> bool {
        let [resource, nested, ..] = self.blocks[..] else { return false };
        match nested.kind.name.as_str() {
            "provisioner" => nested.is_destroy_provisioner(),
            "connection" => resource.body.blocks_of("provisioner").any(Block::is_destroy_provisioner),
            _ => false,
        }
    }
}
