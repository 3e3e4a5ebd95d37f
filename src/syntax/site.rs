//! A place in a document with all that encloses it.

use std::sync::Arc;

use super::outline::{NodeId, Outline};
use super::tree::{Attribute, Block, Body, Expr, ExprKind, Loop, Part, Splat};
use crate::source::Span;

/// An expression, with the way up to the top of its file.
#[derive(Clone, Debug)]
pub struct Site<'a> {
    /// The enclosing blocks, outermost first.
    pub blocks: Arc<[&'a Block]>,
    pub attribute: &'a Attribute,
    pub expr: &'a Expr,
    pub(super) outline: Arc<Outline<'a>>,
    pub(super) id: NodeId,
}

/// What gives a local name its value.
#[derive(Clone, Copy, Debug)]
pub enum Binder<'a> {
    LoopKey(&'a Loop),
    LoopValue(&'a Loop),
    /// A `dynamic` block, whose iterator has a `key` and a `value`.
    Dynamic(&'a Block),
}

impl<'a> Site<'a> {
    pub fn parent(&self) -> Option<&'a Expr> {
        Some(self.outline.expr(self.outline.parent(self.id)?))
    }

    /// The enclosing expressions, innermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = &'a Expr> + use<'a> {
        let (outline, mut id) = (self.outline.clone(), self.id);
        std::iter::from_fn(move || {
            id = outline.parent(id)?;
            Some(outline.expr(id))
        })
    }

    /// The enclosing expressions, outermost first.
    pub fn path(&self) -> Vec<&'a Expr> {
        let mut path: Vec<_> = self.ancestors().collect();
        path.reverse();
        path
    }

    /// Whether the expression is the whole of its argument.
    pub fn is_whole(&self) -> bool {
        self.outline.parent(self.id).is_none()
    }

    /// The site of the enclosing expression.
    pub fn up(&self) -> Option<Self> {
        Some(self.outline.site(self.outline.parent(self.id)?))
    }

    /// The site with the parentheses and `"${...}"` around it.
    pub fn outermost(&self) -> Self {
        let wrapper = self.up().filter(|up| up.expr.bare().span == self.expr.bare().span);
        wrapper.map_or_else(|| self.clone(), |up| up.outermost())
    }

    /// The site with all the steps that follow it: from `a.b` to `a.b[0].c`.
    pub fn with_steps(&self) -> Self {
        let longer = self.up().filter(|up| up.expr.base().is_some_and(|base| base.span == self.expr.span));
        longer.map_or_else(|| self.clone(), |up| up.with_steps())
    }

    /// Whether this lies in the attribute `name` of a block of type `kind`.
    pub fn is_in(&self, kind: &str, name: &str) -> bool {
        self.attribute.key.name == name && self.blocks.last().is_some_and(|block| block.kind.name == kind)
    }

    /// The splat that this is the element of, or a step of.
    pub fn splat(&self) -> Option<&'a Splat> {
        let marker = self.expr.root().span;
        self.ancestors().find_map(|ancestor| match &ancestor.kind {
            ExprKind::Splat(splat) if splat.marker == marker => Some(&**splat),
            _ => None,
        })
    }

    /// Whether this is the key of an object's item.
    pub fn is_key(&self) -> bool {
        let items = self.parent().and_then(Expr::as_object).unwrap_or_default();
        items.binary_search_by_key(&self.expr.span.start, |item| item.key.span.start).is_ok()
    }

    pub fn binder(&self, name: &str) -> Option<Binder<'a>> {
        // Most places lie in no loop, and every reference is asked about.
        let may_bind = |above: &Expr| matches!(above.kind, ExprKind::For(_) | ExprKind::Template(_));
        let is_iterator = self.blocks.iter().any(|block| block.iterator() == Some(name));
        if !is_iterator && !self.ancestors().any(may_bind) {
            return None;
        }
        self.binders().into_iter().rev().find(|(bound, _)| *bound == name).map(|(_, binder)| binder)
    }

    /// The local names in scope, outermost first.
    pub fn binders(&self) -> Vec<(&'a str, Binder<'a>)> {
        let span = self.expr.span;
        let mut binders = Vec::new();
        for (depth, block) in self.blocks.iter().enumerate() {
            let in_head = depth + 1 == self.blocks.len() && self.attribute.key.name != "labels";
            if !in_head && let Some(name) = block.iterator() {
                binders.push((name, Binder::Dynamic(block)));
            }
        }
        let mut loops = Vec::new();
        for parent in self.path() {
            match &parent.kind {
                ExprKind::For(for_) if !for_.head.collection.span.contains(span) => loops.push(&for_.head),
                ExprKind::Template(parts) => _ = directive_loops(parts, span, &mut loops),
                _ => {}
            }
        }
        for head in loops {
            binders.extend(head.key.iter().map(|key| (key.name.as_str(), Binder::LoopKey(head))));
            binders.push((&head.value.name, Binder::LoopValue(head)));
        }
        binders
    }
}

/// Adds the `%{ for }` directives around `span`, and tells whether `parts` hold it.
fn directive_loops<'a>(parts: &'a [Part], span: Span, loops: &mut Vec<&'a Loop>) -> bool {
    parts.iter().any(|part| match part {
        Part::Text(_) => false,
        Part::Interpolation(expr, _) => expr.span.contains(span),
        Part::If(condition, then, otherwise) => {
            condition.span.contains(span)
                || directive_loops(then, span, loops)
                || directive_loops(otherwise, span, loops)
        }
        Part::For(head, _) if head.collection.span.contains(span) => true,
        Part::For(head, body) => {
            loops.push(head);
            let found = directive_loops(body, span, loops);
            if !found {
                loops.pop();
            }
            found
        }
    })
}

/// The blocks and the argument in which a place lies, whether or not it lies in an expression.
pub struct Enclosure<'a> {
    /// Outermost first.
    pub blocks: Vec<&'a Block>,
    pub attribute: Option<&'a Attribute>,
}

impl Body {
    pub fn enclosure(&self, span: Span) -> Enclosure<'_> {
        let (mut body, mut blocks) = (self, Vec::new());
        loop {
            let before = &body.blocks[..body.blocks.partition_point(|block| block.span.start <= span.start)];
            let Some(block) = before.last().filter(|block| block.span.contains(span)) else { break };
            blocks.push(&**block);
            body = &block.body;
        }
        let before = &body.attributes[..body.attributes.partition_point(|one| one.key.span.start <= span.start)];
        Enclosure { blocks, attribute: before.last().filter(|one| one.span().contains(span)) }
    }
}
