//! Schemas as they are stored: a table of nodes in which alike parts stand once.
//!
//! Releases differ little, and some types repeat one block thousands of times. Any change to the types in this
//! file changes the stored format.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::block::Nesting;
use crate::syntax::Name;

/// Far beyond any real schema. They bound the recursion and the time that a damaged file could cost.
const MAX_DEPTH: u32 = 256;
const MAX_EXPANDED_SIZE: u64 = 1 << 26;

/// A node's position in its table. A node refers only to earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NodeId(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    Any,
    Bool,
    Number,
    String,
    List(NodeId),
    Set(NodeId),
    Map(NodeId),
    Tuple(Vec<NodeId>),
    /// Its parts are `Field`s.
    Object(Vec<NodeId>),
    Field {
        name: Name,
        ty: NodeId,
    },
    /// The type of an attribute that has attributes of its own, each with its flags.
    NestedType {
        nesting: Nesting,
        body: NodeId,
    },
    Attribute {
        name: Name,
        flags: Flags,
        ty: NodeId,
    },
    Block {
        name: Name,
        nesting: Nesting,
        min_items: u32,
        max_items: u32,
        body: NodeId,
    },
    /// Its members are `Attribute`s and `Block`s.
    Body {
        members: Vec<NodeId>,
        is_deprecated: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Flags(u8);

#[derive(Clone, Copy)]
pub enum Flag {
    Required = 1,
    Optional = 2,
    Computed = 4,
    Sensitive = 8,
    Deprecated = 16,
    WriteOnly = 32,
}

/// One type in all the releases of a file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub nodes: Vec<Node>,
    /// By release: the type's `Body`, where it has the type.
    pub bodies: Vec<Option<NodeId>>,
}

/// A table being built.
#[derive(Default)]
pub struct Table(IndexSet<Node, FxBuildHasher>);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Flags {
    pub fn with(self, flag: Flag, is_set: bool) -> Self {
        if is_set { Self(self.0 | flag as u8) } else { self }
    }

    pub fn has(self, flag: Flag) -> bool {
        self.0 & flag as u8 != 0
    }
}

impl Node {
    fn parts_mut(&mut self) -> &mut [NodeId] {
        match self {
            Self::Any | Self::Bool | Self::Number | Self::String => &mut [],
            Self::Tuple(parts) | Self::Object(parts) | Self::Body { members: parts, .. } => parts,
            Self::List(part)
            | Self::Set(part)
            | Self::Map(part)
            | Self::Field { ty: part, .. }
            | Self::Attribute { ty: part, .. }
            | Self::NestedType { body: part, .. }
            | Self::Block { body: part, .. } => std::slice::from_mut(part),
        }
    }
}

impl Entry {
    /// The entry, if every id in it leads to an earlier node and it is within the limits.
    pub fn validated(mut self) -> Option<Self> {
        let (mut depths, mut sizes) = (Vec::<u32>::new(), Vec::<u64>::new());
        for node in &mut self.nodes {
            let (mut depth, mut size) = (1, 1);
            for part in node.parts_mut() {
                depth = depth.max(depths.get(part.index())? + 1);
                size += sizes.get(part.index())?;
            }
            if depth > MAX_DEPTH || size > MAX_EXPANDED_SIZE {
                return None;
            }
            depths.push(depth);
            sizes.push(size);
        }
        self.bodies.iter().flatten().all(|body| body.index() < self.nodes.len()).then_some(self)
    }
}

impl Table {
    pub fn add(&mut self, node: Node) -> NodeId {
        NodeId(self.0.insert_full(node).0 as u32)
    }

    /// Adds a node of another table, which must be valid, with all that it refers to.
    pub fn import(&mut self, from: &[Node], id: NodeId, imported: &mut FxHashMap<NodeId, NodeId>) -> NodeId {
        if let Some(own) = imported.get(&id) {
            return *own;
        }
        let mut node = from[id.index()].clone();
        for part in node.parts_mut() {
            *part = self.import(from, *part, imported);
        }
        let own = self.add(node);
        imported.insert(id, own);
        own
    }

    pub fn into_nodes(self) -> Vec<Node> {
        self.0.into_iter().collect()
    }
}
