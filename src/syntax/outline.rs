//! Every expression of a file, numbered and linked to its parent.

use std::sync::Arc;

use super::site::Site;
use super::tree::{Attribute, Block, Body, Expr};
use crate::source::Span;

/// An expression's position in its outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(u32);

/// The tree owns its children, so the links that lead up stand beside it, and borrow from it.
#[derive(Debug, Default)]
pub struct Outline<'a> {
    /// Parents come before their children, and siblings in the order written, so these are sorted by their start.
    nodes: Vec<Node<'a>>,
    arguments: Vec<Argument<'a>>,
}

#[derive(Debug)]
struct Node<'a> {
    expr: &'a Expr,
    /// That of `expr`, so that a search need not visit the tree.
    start: u32,
    parent: Option<NodeId>,
    /// The position, among the outline's arguments, of the one that it lies in.
    argument: u32,
}

#[derive(Debug)]
struct Argument<'a> {
    /// The enclosing blocks, outermost first.
    blocks: Arc<[&'a Block]>,
    attribute: &'a Attribute,
}

impl<'a> Outline<'a> {
    pub fn new(body: &'a Body) -> Arc<Self> {
        let mut outline = Self::default();
        outline.add_arguments(body, &Arc::from([]));
        outline.arguments.sort_by_key(|argument| argument.attribute.value.span);
        for argument in 0..outline.arguments.len() {
            outline.add_node(&outline.arguments[argument].attribute.value, None, argument as u32);
        }
        Arc::new(outline)
    }

    fn add_arguments(&mut self, body: &'a Body, blocks: &Arc<[&'a Block]>) {
        self.arguments.extend(body.attributes.iter().map(|attribute| Argument { blocks: blocks.clone(), attribute }));
        for block in &body.blocks {
            self.add_arguments(&block.body, &blocks.iter().copied().chain([&**block]).collect());
        }
    }

    fn add_node(&mut self, expr: &'a Expr, parent: Option<NodeId>, argument: u32) {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node { expr, start: expr.span.start, parent, argument });
        expr.each_child(&mut |child| self.add_node(child, Some(id), argument));
    }

    /// The innermost expression that holds `span`.
    pub fn node_at(&self, span: Span) -> Option<NodeId> {
        let last = self.nodes.partition_point(|node| node.start <= span.start).checked_sub(1)?;
        let mut upward = std::iter::successors(Some(NodeId(last as u32)), |id| self.parent(*id));
        upward.find(|id| self.expr(*id).span.contains(span))
    }

    pub fn expr(&self, id: NodeId) -> &'a Expr {
        self.nodes[id.0 as usize].expr
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.nodes[id.0 as usize].parent
    }

    pub fn site(self: &Arc<Self>, id: NodeId) -> Site<'a> {
        let node = &self.nodes[id.0 as usize];
        let Argument { blocks, attribute } = &self.arguments[node.argument as usize];
        Site { blocks: blocks.clone(), attribute, expr: node.expr, outline: self.clone(), id }
    }

    /// The site of the innermost expression that holds `span`.
    pub fn site_at(self: &Arc<Self>, span: Span) -> Option<Site<'a>> {
        Some(self.site(self.node_at(span)?))
    }
}
