//! Collections and their elements, as the syntax and the samples show them.

use crate::project::{Repetition, Symbol};
use crate::rules::Cx;
use crate::syntax::{Binder, Block, Expr, ExprKind, For};
use crate::value::{Shape, Type, Value};

/// The collection that `expr` is an element of: for a loop variable, `each.value`, an iterator's value or an index.
pub fn container<'a, 'p: 'a>(cx: &Cx<'p>, expr: &'a Expr) -> Option<&'a Expr> {
    let expr = expr.bare();
    let site = cx.site(expr.span)?;
    match &expr.kind {
        ExprKind::Name(name) => match site.binder(name)? {
            Binder::LoopValue(head) => Some(&head.collection),
            _ => None,
        },
        ExprKind::Attr(base, attr) if attr.name == "value" => iterated_block(cx, base)?.body.value("for_each"),
        ExprKind::Index(base, key) if key.as_str().is_none() => Some(base),
        ExprKind::Element => site.parents.iter().rev().find_map(|parent| match &parent.kind {
            ExprKind::Splat(splat) if splat.marker == expr.span => Some(&splat.source),
            _ => None,
        }),
        _ => expr.args_of("element")?.first(),
    }
}

/// The block whose `for_each` gives `each`, or a dynamic block's iterator, its key and value.
pub fn iterated_block<'a>(cx: &Cx<'a>, iterator: &Expr) -> Option<&'a Block> {
    let (name, site) = (iterator.as_name()?, cx.site(iterator.span)?);
    match site.binder(name) {
        Some(Binder::Dynamic(block)) => Some(block),
        None if name == "each" => site.blocks.first().copied(),
        _ => None,
    }
}

/// The top-level block that `expr` stands in.
pub fn enclosing_block<'a>(cx: &Cx<'a>, expr: &Expr) -> Option<&'a Block> {
    cx.site(expr.span)?.blocks.first().copied()
}

/// The resource or module call that exactly `expr` names.
pub fn named_block<'a>(cx: &Cx<'a>, expr: &Expr) -> Option<&'a Block> {
    let symbol = cx.project.reference(expr).filter(|symbol| symbol.has_instances())?;
    cx.module(expr.span)?.block(&symbol)
}

/// Each `each.key`, or each `each.value`, in a block.
pub fn each_uses<'a>(cx: &Cx<'_>, block: &'a Block, part: &str) -> Vec<&'a Expr> {
    let mut uses = Vec::new();
    block.body.walk(&mut |expr| {
        let is_the_blocks = || cx.site(expr.span).is_some_and(|site| site.binder("each").is_none());
        uses.extend(Some(expr).filter(|expr| expr.is_path("each", part) && is_the_blocks()));
    });
    uses
}

/// The attribute that is read from `expr`, if one is.
pub fn attribute_read<'a>(cx: &Cx<'a>, expr: &Expr) -> Option<(&'a Expr, &'a str)> {
    let parent = cx.site(expr.span)?.parent()?;
    parent.as_member().filter(|member| member.base.span == expr.span).map(|member| (parent, member.name))
}

/// The `x` of a block's `count = length(x)`, also behind an on/off condition or a local.
pub fn counted_over<'a, 'p: 'a>(cx: &Cx<'p>, block: &'a Block) -> Option<&'a Expr> {
    let Repetition::Count(count) = Repetition::of(block) else { return None };
    let count = definition(cx, count);
    let count = match &count.kind {
        ExprKind::Conditional(parts) if parts[2].as_number() == Some(0.0) => parts[1].bare(),
        ExprKind::Conditional(parts) if parts[1].as_number() == Some(0.0) => parts[2].bare(),
        _ => count,
    };
    count.args_of("length")?.first().map(Expr::bare)
}

/// Whether a block has one instance or none: `count = condition ? 1 : 0`.
pub fn is_switched(cx: &Cx<'_>, block: &Block) -> bool {
    let count = block.body.value("count").and_then(|count| cx.expr(count.span));
    count.is_some_and(|count| {
        is_zero_or_one(definition(cx, count)) || cx.values(count).iter().any(|value| value.ty() == Type::Bool)
    })
}

pub fn is_zero_or_one(expr: &Expr) -> bool {
    match &expr.bare().kind {
        ExprKind::Conditional(parts) => parts[1..].iter().all(is_zero_or_one),
        _ => matches!(expr.as_number(), Some(0.0 | 1.0)),
    }
}

/// What a local stands for; any other expression as it is.
pub fn definition<'a, 'p: 'a>(cx: &Cx<'p>, expr: &'a Expr) -> &'a Expr {
    let local = || match cx.project.reference(expr.bare())? {
        Symbol::Local(name) => cx.module(expr.span)?.local(&name),
        _ => None,
    };
    local().map_or(expr, |local| &local.value).bare()
}

/// `x` for `toset(x)`; any other expression as it is.
pub fn without_toset(expr: &Expr) -> &Expr {
    match expr.bare().args_of("toset") {
        Some([inner]) => inner.bare(),
        _ => expr.bare(),
    }
}

/// Whether a collection has elements, and each has the attribute.
pub fn elements_have(collection: &Value, name: &str) -> bool {
    let has = |element: &Value| match element.ty() {
        Type::Mapping(_) => true,
        ty => element.get(name).is_some() || ty.field(name).is_some(),
    };
    if collection.members().next().is_some() {
        collection.members().all(has)
    } else {
        has(&Value::unknown(collection.ty().element()))
    }
}

/// Whether an expression is known to have exactly one element wherever it is evaluated.
pub fn is_singleton(cx: &Cx<'_>, expr: &Expr) -> bool {
    let values = cx.values(expr);
    !values.is_empty()
        && !cx.has_unseen_values(expr)
        && values.iter().all(|value| value.elements().is_some_and(|elements| elements.len() == 1))
}

/// The shape that an expression has wherever it is known.
pub fn shape_of(cx: &Cx<'_>, expr: &Expr) -> Shape {
    let values = cx.values(expr).into_iter().chain(cx.open_values(expr));
    let mut shapes = values.map(Value::shape).filter(|shape| *shape != Shape::Unknown);
    shapes.next().filter(|first| shapes.all(|other| other == *first)).unwrap_or(Shape::Unknown)
}

/// An expression's text as a list that can be indexed by position.
pub fn as_list(cx: &Cx<'_>, collection: &Expr) -> String {
    match shape_of(cx, collection) {
        Shape::Mapping => format!("values({})", cx.edit.text(collection)),
        Shape::Set => format!("tolist({})", cx.edit.text(collection)),
        _ => cx.edit.term(collection),
    }
}

/// The `for` with `...` that made this group, or this map of groups.
pub fn grouping<'a>(cx: &Cx<'a>, value: &Value) -> Option<(&'a Expr, &'a For)> {
    let expr = cx.expr(value.origin)?;
    expr.as_for().filter(|for_| for_.groups).map(|for_| (expr, for_))
}
