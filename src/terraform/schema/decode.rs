//! From stored nodes to the schema of one release. What the nodes share, the results share too.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::block::{AttributeSchema, BlockSchema, NestedBlock, NestedObject, Nesting, by_name};
use super::node::{Entry, Flag, Flags, Node, NodeId};
use crate::source::Span;
use crate::value::{Field, Optional, Type};

/// Its methods give `None` for a node of the wrong sort, which the encoder never writes.
pub struct Decoder<'a> {
    entry: &'a Entry,
    types: FxHashMap<NodeId, Type>,
    bodies: FxHashMap<NodeId, Arc<BlockSchema>>,
    objects: FxHashMap<(NodeId, Flags), Arc<BlockSchema>>,
}

impl<'a> Decoder<'a> {
    pub fn new(entry: &'a Entry) -> Self {
        Self { entry, types: FxHashMap::default(), bodies: FxHashMap::default(), objects: FxHashMap::default() }
    }

    pub fn release(&mut self, position: usize) -> Option<Arc<BlockSchema>> {
        self.body((*self.entry.bodies.get(position)?)?)
    }

    fn node(&self, id: NodeId) -> Option<&'a Node> {
        self.entry.nodes.get(id.index())
    }

    fn body(&mut self, id: NodeId) -> Option<Arc<BlockSchema>> {
        if let Some(body) = self.bodies.get(&id) {
            return Some(body.clone());
        }
        let Node::Body { members, is_deprecated } = self.node(id)? else { return None };
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        for member in members {
            match *self.node(*member)? {
                Node::Attribute { ref name, flags, ty } => attributes.push((name.clone(), self.attribute(ty, flags)?)),
                Node::Block { ref name, nesting, min_items, max_items, body } => {
                    let max_items = match (nesting, max_items) {
                        (Nesting::Single | Nesting::Group, _) => Some(1),
                        (_, 0) => None,
                        (_, most) => Some(most),
                    };
                    let (nesting, body) = (Some(nesting), self.body(body)?);
                    let block = NestedBlock { nesting, min_items, max_items, is_in_every_release: true, body };
                    blocks.push((name.clone(), block));
                }
                _ => return None,
            }
        }
        let body = Arc::new(BlockSchema {
            attributes: by_name(attributes),
            blocks: by_name(blocks),
            is_deprecated: *is_deprecated,
            ..BlockSchema::default()
        });
        self.bodies.insert(id, body.clone());
        Some(body)
    }

    fn attribute(&mut self, ty: NodeId, flags: Flags) -> Option<AttributeSchema> {
        let is_settable = flags.has(Flag::Required) || flags.has(Flag::Optional);
        let inherited =
            Flags::default().with(Flag::Optional, is_settable).with(Flag::Computed, flags.has(Flag::Computed));
        let node = self.node(ty)?;
        let (nesting, body) = match *node {
            Node::NestedType { nesting, body } => (nesting, Some(self.body(body)?)),
            Node::List(element) => (Nesting::List, self.object(element, inherited)),
            Node::Set(element) => (Nesting::Set, self.object(element, inherited)),
            Node::Map(element) => (Nesting::Map, self.object(element, inherited)),
            _ => (Nesting::Single, self.object(ty, inherited)),
        };
        Some(AttributeSchema {
            ty: self.ty(ty)?,
            is_required: flags.has(Flag::Required),
            is_settable,
            is_computed: flags.has(Flag::Computed),
            is_sensitive: flags.has(Flag::Sensitive),
            is_write_only: flags.has(Flag::WriteOnly),
            is_deprecated: flags.has(Flag::Deprecated),
            is_in_every_release: true,
            accepts_blocks: is_settable && body.is_some() && matches!(node, Node::List(_) | Node::Set(_)),
            nested: body.map(|body| NestedObject { nesting, body }),
        })
    }

    /// A plain object type as a body, whose attributes all have these flags.
    fn object(&mut self, id: NodeId, flags: Flags) -> Option<Arc<BlockSchema>> {
        let Node::Object(fields) = self.node(id)? else { return None };
        if let Some(body) = self.objects.get(&(id, flags)) {
            return Some(body.clone());
        }
        let attribute = |field: &NodeId| match self.node(*field)? {
            Node::Field { name, ty } => Some((name.clone(), self.attribute(*ty, flags)?)),
            _ => None,
        };
        let attributes = by_name(fields.iter().map(attribute).collect::<Option<_>>()?);
        let body = Arc::new(BlockSchema { attributes, ..BlockSchema::default() });
        self.objects.insert((id, flags), body.clone());
        Some(body)
    }

    fn ty(&mut self, id: NodeId) -> Option<Type> {
        if let Some(ty) = self.types.get(&id) {
            return Some(ty.clone());
        }
        let ty = match self.node(id)? {
            Node::Any => Type::Any,
            Node::Bool => Type::Bool,
            Node::Number => Type::Number,
            Node::String => Type::String,
            Node::List(element) => Type::list(self.ty(*element)?),
            Node::Set(element) => Type::set(self.ty(*element)?),
            Node::Map(element) => Type::map(self.ty(*element)?),
            Node::Tuple(parts) => Type::Tuple(parts.iter().map(|part| self.ty(*part)).collect::<Option<_>>()?),
            Node::Object(fields) => Type::object(fields.iter().map(|field| self.field(*field)).collect::<Option<_>>()?),
            Node::NestedType { nesting, body } => nesting.around(written_type(&*self.body(*body)?)),
            Node::Field { .. } | Node::Attribute { .. } | Node::Block { .. } | Node::Body { .. } => return None,
        };
        self.types.insert(id, ty.clone());
        Some(ty)
    }

    fn field(&mut self, id: NodeId) -> Option<Field> {
        let Node::Field { name, ty } = self.node(id)? else { return None };
        Some(Field::new(name.clone(), self.ty(*ty)?))
    }
}

/// Unlike a plain object type, nested attributes may be left out unless they are required.
fn written_type(body: &BlockSchema) -> Type {
    let optional = Arc::new(Optional { default: None, span: Span::NOWHERE });
    let fields = body.attributes.iter().map(|(name, attribute)| Field {
        name: name.clone(),
        ty: attribute.ty.clone(),
        optional: if attribute.is_required { None } else { Some(optional.clone()) },
    });
    Type::object(fields.collect())
}
