//! Finds arguments and nested blocks by path, whether the blocks are written out or `dynamic`.

use super::action::Path;
use crate::source::Span;
use crate::syntax::{Attribute, Block, Body, Expr, Name};

/// A nested block.
#[derive(Clone, Copy)]
pub struct Nested<'a> {
    pub block: &'a Block,
    /// The block itself, or the `content` of a `dynamic` one.
    pub content: &'a Block,
}

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Argument(&'a Attribute),
    Block(Nested<'a>),
}

/// A body, with the blocks around it.
#[derive(Clone)]
pub struct Scope<'a> {
    pub top: &'a Block,
    /// Outermost first.
    pub chain: Vec<Nested<'a>>,
}

impl<'a> Nested<'a> {
    /// The iterator's name and the collection, if the block is `dynamic`.
    pub fn repetition(&self) -> Option<(&'a str, &'a Expr)> {
        self.block.iterator().zip(self.block.for_each())
    }
}

impl Item<'_> {
    pub fn span(&self) -> Span {
        match self {
            Self::Argument(argument) => argument.span(),
            Self::Block(nested) => nested.block.span,
        }
    }

    /// The part to point at in a message.
    pub fn header(&self) -> Span {
        match self {
            Self::Argument(argument) => argument.key.span,
            Self::Block(nested) => nested.block.header(),
        }
    }
}

impl<'a> Scope<'a> {
    pub fn of(top: &'a Block) -> Self {
        Self { top, chain: Vec::new() }
    }

    pub fn block(&self) -> &'a Block {
        self.chain.last().map_or(self.top, |nested| nested.content)
    }

    pub fn body(&self) -> &'a Body {
        &self.block().body
    }

    /// The part to point at in a message.
    pub fn header(&self) -> Span {
        self.chain.last().map_or(self.top, |nested| nested.block).header()
    }

    /// The scope `depth` blocks below the top.
    pub fn at(&self, depth: usize) -> Self {
        Self { top: self.top, chain: self.chain.iter().copied().take(depth).collect() }
    }

    pub fn enter(&self, nested: Nested<'a>) -> Self {
        Self { top: self.top, chain: self.chain.iter().copied().chain([nested]).collect() }
    }

    /// The scopes that a run of block names leads to.
    pub fn descend(&self, names: &[Name]) -> Vec<Self> {
        let step = |scopes: Vec<Self>, name: &Name| {
            scopes.iter().flat_map(|scope| blocks(scope.body(), name).map(|nested| scope.enter(nested))).collect()
        };
        names.iter().fold(vec![self.clone()], step)
    }

    pub fn items(&self, name: &str) -> Vec<Item<'a>> {
        let argument = self.body().attribute(name).map(Item::Argument);
        argument.into_iter().chain(blocks(self.body(), name).map(Item::Block)).collect()
    }

    pub fn find(&self, path: &Path) -> Vec<(Self, Item<'a>)> {
        let scopes = self.descend(&path.parents);
        scopes.iter().flat_map(|scope| scope.items(&path.name).into_iter().map(|item| (scope.clone(), item))).collect()
    }

    /// The keys named like the path's end, where one of its blocks is given as a value: `rule = [{ ... }]`.
    pub fn keys_in_values(&self, path: &Path) -> Vec<Span> {
        let mut keys = Vec::new();
        for (depth, name) in path.parents.iter().enumerate() {
            for value in self.descend(&path.parents[..depth]).iter().filter_map(|scope| scope.body().value(name)) {
                value.walk(&mut |part| keys.extend(part.item(&path.name).map(|item| item.key.span)));
            }
        }
        keys
    }
}

pub fn blocks<'a>(body: &'a Body, name: &str) -> impl Iterator<Item = Nested<'a>> {
    body.blocks.iter().filter_map(move |block| match block.kind.name.as_str() {
        "dynamic" if block.label(0) == Some(name) => {
            Some(Nested { block, content: block.body.blocks_of("content").next()? })
        }
        kind if kind == name => Some(Nested { block, content: block }),
        _ => None,
    })
}
