//! A place in a document with all that encloses it.

use super::tree::{Attribute, Block, Body, Expr, ExprKind, Loop, Part};
use crate::source::Span;

/// The path from the top of a file down to an expression.
#[derive(Clone, Debug)]
pub struct Site<'a> {
    /// The enclosing blocks, outermost first.
    pub blocks: Vec<&'a Block>,
    pub attribute: &'a Attribute,
    /// The enclosing expressions, outermost first.
    pub parents: Vec<&'a Expr>,
    pub expr: &'a Expr,
}

/// What gives a local name its value.
#[derive(Clone, Copy, Debug)]
pub enum Binder<'a> {
    LoopKey(&'a Loop),
    LoopValue(&'a Loop),
    /// A `dynamic` block, whose iterator has a `key` and a `value`.
    Dynamic(&'a Block),
}

impl Body {
    /// The innermost expression that holds `span`.
    pub fn site(&self, span: Span) -> Option<Site<'_>> {
        let mut blocks = Vec::new();
        let mut body = self;
        let attribute = loop {
            let next = body.attributes.partition_point(|attribute| attribute.value.span.end < span.end);
            if let Some(attribute) = body.attributes.get(next).filter(|attribute| attribute.value.span.contains(span)) {
                break attribute;
            }
            let next = body.blocks.partition_point(|block| block.span.end < span.end);
            let block = body.blocks.get(next).filter(|block| block.span.contains(span))?;
            blocks.push(&**block);
            body = &block.body;
        };
        let (mut parents, mut expr) = (Vec::new(), &attribute.value);
        while let Some(child) = expr.child_at(span).filter(|_| expr.span != span) {
            parents.push(std::mem::replace(&mut expr, child));
        }
        Some(Site { blocks, attribute, parents, expr })
    }
}

impl<'a> Site<'a> {
    pub fn parent(&self) -> Option<&'a Expr> {
        self.parents.last().copied()
    }

    /// The site of the enclosing expression.
    pub fn up(&self) -> Option<Self> {
        let mut site = self.clone();
        site.expr = site.parents.pop()?;
        Some(site)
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

    /// Whether this is the key of an object's item.
    pub fn is_key(&self) -> bool {
        let items = self.parent().and_then(Expr::as_object).unwrap_or_default();
        items.binary_search_by_key(&self.expr.span.start, |item| item.key.span.start).is_ok()
    }

    pub fn binder(&self, name: &str) -> Option<Binder<'a>> {
        self.binders().into_iter().rev().find(|(bound, _)| *bound == name).map(|(_, binder)| binder)
    }

    /// The local names in scope, outermost first.
    pub fn binders(&self) -> Vec<(&'a str, Binder<'a>)> {
        let span = self.expr.span;
        let mut binders = Vec::new();
        for (depth, block) in self.blocks.iter().enumerate() {
            let in_head = depth + 1 == self.blocks.len() && self.attribute.key.name != "labels";
            binders.extend(block.iterator().filter(|_| !in_head).map(|name| (name, Binder::Dynamic(block))));
        }
        let mut loops = Vec::new();
        for parent in &self.parents {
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
