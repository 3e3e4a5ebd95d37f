//! Collections and their elements, as the syntax and the samples show them.

use super::model::Model;
use crate::syntax::{Binder, Block, Expr, ExprKind, For};
use crate::terraform::{Repetition, Symbol};
use crate::value::{Shape, Type, Value};

/// The collection that `expr` is an element of: for a loop variable, `each.value`, an iterator's value or an index.
pub fn container<'a, 'p: 'a>(model: &Model<'p>, expr: &'a Expr) -> Option<&'a Expr> {
    let expr = expr.bare();
    let site = model.site(expr.span)?;
    match &expr.kind {
        ExprKind::Name(name) => match site.binder(name)? {
            Binder::LoopValue(head) => Some(&head.collection),
            _ => None,
        },
        ExprKind::Attr(base, attr, _) if attr == "value" => iterated_block(model, base)?.for_each(),
        ExprKind::Index(base, key) if key.as_str().is_none() => Some(base),
        ExprKind::Element => Some(&site.splat()?.source),
        _ => expr.args_of("element")?.first(),
    }
}

/// The block whose `for_each` gives `each`, or a dynamic block's iterator, its key and value.
pub fn iterated_block<'a>(model: &Model<'a>, iterator: &Expr) -> Option<&'a Block> {
    let (name, site) = (iterator.as_name()?, model.site(iterator.span)?);
    match site.binder(name) {
        Some(Binder::Dynamic(block)) => Some(block),
        None if name == "each" => site.blocks.first().copied(),
        _ => None,
    }
}

/// The top-level block that `expr` stands in.
pub fn enclosing_block<'a>(model: &Model<'a>, expr: &Expr) -> Option<&'a Block> {
    model.site(expr.span)?.blocks.first().copied()
}

/// The resource or module call that exactly `expr` names.
pub fn named_block<'a>(model: &Model<'a>, expr: &Expr) -> Option<&'a Block> {
    let symbol = model.reference(expr).filter(|symbol| symbol.has_instances())?;
    model.module(expr.span)?.block(&symbol)
}

/// Each `each.key`, or each `each.value`, in a block.
pub fn each_uses<'a>(model: &Model<'_>, block: &'a Block, part: &str) -> Vec<&'a Expr> {
    let is_the_blocks = |expr: &Expr| model.site(expr.span).is_some_and(|site| site.binder("each").is_none());
    block.body.find_all(|expr| expr.is_path("each", part) && is_the_blocks(expr))
}

/// The attribute that is read from `expr`, if one is.
pub fn attribute_read<'a>(model: &Model<'a>, expr: &Expr) -> Option<(&'a Expr, &'a str)> {
    let parent = model.site(expr.span)?.parent()?;
    parent.as_member().filter(|member| member.base.span == expr.span).map(|member| (parent, member.name))
}

/// The `x` of a block's `count = length(x)`, also behind an on/off condition or a local.
pub fn counted_over<'a, 'p: 'a>(model: &Model<'p>, block: &'a Block) -> Option<&'a Expr> {
    let Repetition::Count(count) = Repetition::of(block) else { return None };
    let count = definition(model, count);
    let count = match &count.kind {
        ExprKind::Conditional(parts) if parts[2].as_number() == Some(0.0) => parts[1].bare(),
        ExprKind::Conditional(parts) if parts[1].as_number() == Some(0.0) => parts[2].bare(),
        _ => count,
    };
    count.args_of("length")?.first().map(Expr::bare)
}

/// Whether a block has one instance or none: `count = condition ? 1 : 0`.
pub fn is_switched(model: &Model<'_>, block: &Block) -> bool {
    let count = block.count().and_then(|count| model.expr(count.span));
    count.is_some_and(|count| {
        is_zero_or_one(definition(model, count)) || model.values(count).iter().any(|value| value.ty() == Type::Bool)
    })
}

pub fn is_zero_or_one(expr: &Expr) -> bool {
    match &expr.bare().kind {
        ExprKind::Conditional(parts) => parts[1..].iter().all(is_zero_or_one),
        _ => matches!(expr.as_number(), Some(0.0 | 1.0)),
    }
}

/// What a local stands for; any other expression as it is.
pub fn definition<'a, 'p: 'a>(model: &Model<'p>, expr: &'a Expr) -> &'a Expr {
    let local = || match model.reference(expr.bare())? {
        Symbol::Local(name) => model.module(expr.span)?.local(&name),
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
        Type::Mapping(mapping) if mapping.record.is_none() => true,
        ty => element.get(name).is_some() || ty.attribute(name).is_some(),
    };
    if collection.members().next().is_some() {
        collection.members().all(has)
    } else {
        has(&Value::unknown(collection.ty().element()))
    }
}

/// Whether an expression is known to have exactly one element wherever it is evaluated.
pub fn is_singleton(model: &Model<'_>, expr: &Expr) -> bool {
    if model.is_single_block(expr) {
        return true;
    }
    let values = model.values(expr);
    !values.is_empty()
        && !model.has_unseen_values(expr)
        && values.iter().all(|value| value.elements().is_some_and(|elements| elements.len() == 1))
}

/// The shape that an expression has wherever it is known.
pub fn shape_of(model: &Model<'_>, expr: &Expr) -> Shape {
    let values = model.all_values(expr).into_iter();
    let mut shapes = values.map(Value::shape).filter(|shape| *shape != Shape::Unknown);
    shapes.next().filter(|first| shapes.all(|other| other == *first)).unwrap_or(Shape::Unknown)
}

/// The `for` with `...` that made this group, or this map of groups.
pub fn grouping<'a>(model: &Model<'a>, value: &Value) -> Option<(&'a Expr, &'a For)> {
    let expr = model.expr(value.origin)?;
    expr.as_for().filter(|for_| for_.groups).map(|for_| (expr, for_))
}
