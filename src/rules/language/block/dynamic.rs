//! Edits of nested blocks that have to mind a `dynamic` block's iterator.

use super::Obstacle;
use super::code::Code;
use super::scope::Nested;
use super::template::{Filling, Hole, Holes, Template};
use crate::edit::{Edit, parenthesised};
use crate::rules::Cx;
use crate::source::Span;
use crate::syntax::{Binder, Expr, ExprKind, Name, Precedence};

/// Gives a block another name, and with it the iterator that was named after it.
pub fn rename(cx: &Cx<'_>, nested: Nested<'_>, new: &str) -> Vec<Edit> {
    let Some(label) = nested.block.labels.first().filter(|_| nested.repetition().is_some()) else {
        return vec![cx.edit.rename(nested.block.kind.span, new)];
    };
    let mut edits = vec![cx.edit.rename(label.span, new)];
    if nested.block.body.attribute("iterator").is_some() {
        return edits;
    }
    let uses = iterator_uses(cx, nested);
    let mut is_taken = uses.iter().any(|name| cx.site(name.span).is_some_and(|site| site.binder(new).is_some()));
    nested.content.body.walk(&mut |expr| is_taken |= expr.as_name() == Some(new));
    match nested.block.body.attribute("for_each").filter(|_| is_taken) {
        Some(for_each) => edits.push(cx.edit.add_after(for_each.span(), &format!("iterator = {}", label.name))),
        None => edits.extend(uses.iter().map(|name| Edit::replace(name.span, new))),
    }
    edits
}

/// Code from within a block, as it must read outside it: null where a `dynamic` block yields nothing.
pub fn lift(cx: &Cx<'_>, nested: Nested<'_>, code: Code) -> Result<Code, Obstacle> {
    let Some((iterator, collection)) = nested.repetition() else { return Ok(code) };
    let text = match &collection.bare().kind {
        ExprKind::Conditional(parts) if parts[1..].iter().all(is_at_most_one) => {
            let pick = |list: &Expr| match list.as_tuple().and_then(<[_]>::first) {
                Some(only) => over_elements(&code, iterator, &cx.edit.term(only))
                    .map(|text| parenthesised(&text, code.expr.precedence() == Precedence::Conditional)),
                None => Ok("null".to_owned()),
            };
            format!("{} ? {} : {}", cx.edit.operand(&parts[0], Precedence::Or), pick(&parts[1])?, pick(&parts[2])?)
        }
        _ => {
            let value = over_elements(&code, iterator, iterator)?;
            format!("one([for {iterator} in {} : {value}])", cx.edit.operand(collection, Precedence::Or))
        }
    };
    Code::parse(text).ok_or(Obstacle::Unwritable)
}

/// Keeps a block only where `condition` holds. `inner` are further edits within it.
pub fn keep_if(cx: &Cx<'_>, nested: Nested<'_>, condition: &Code, inner: Vec<Edit>) -> Result<Vec<Edit>, Obstacle> {
    let block = nested.block;
    match (condition.expr.as_bool(), nested.repetition()) {
        (Some(true), _) => Ok(inner),
        (Some(false), _) => Ok(vec![cx.edit.remove(block.span)]),
        (None, None) => {
            let body = cx.edit.text_with(block.kind.span.until(block.span.after()), &inner);
            let for_each = format!("{} ? [1] : []", condition.operand(Precedence::Or));
            let text = format!("dynamic \"{}\" {{\nfor_each = {for_each}\n\ncontent{body}\n}}", block.kind.name);
            Ok(vec![Edit::replace(block.span, text)])
        }
        (None, Some((iterator, collection))) => {
            let is_value = |name: &&Expr| {
                cx.site(name.span).and_then(|site| site.parent()).is_some_and(|step| step.is_path(iterator, "value"))
            };
            let test = over_elements(condition, iterator, iterator)?;
            let (before, after) = if iterator_uses(cx, nested).iter().all(is_value) {
                (format!("[for {iterator} in "), format!(" : {iterator} if {test}]"))
            } else {
                let key = cx.edit.fresh_name(&format!("{iterator}_key"), collection);
                (format!("{{ for {key}, {iterator} in "), format!(" : {key} => {iterator} if {test} }}"))
            };
            Ok(inner.into_iter().chain(cx.edit.wrap(collection, &before, &after)).collect())
        }
    }
}

/// A block for each element of a list that is written out, or else one `dynamic` block.
pub fn repeated(name: &str, collection: &Code, content: &[(Name, Template)], holes: &Holes<'_, '_>) -> Option<String> {
    let body = |key: Code, element: Code| {
        let holes = holes.with(Hole::Key, Filling::Code(key)).with(Hole::Element, Filling::Code(element));
        let lines =
            content.iter().map(|(name, value)| Some(format!("{name} = {}\n", value.fill(&holes)?.text.trim_end())));
        lines.collect::<Option<String>>()
    };
    if let Some(elements) = collection.expr.as_tuple() {
        let block = |(index, element): (usize, &Expr)| {
            Some(format!("{name} {{\n{}}}", body(Code::parse(index.to_string())?, collection.part(element)?)?))
        };
        return Some(elements.iter().enumerate().map(block).collect::<Option<Vec<_>>>()?.join("\n\n"));
    }
    let body = body(Code::parse(format!("{name}.key"))?, Code::parse(format!("{name}.value"))?)?;
    Some(format!("dynamic \"{name}\" {{\nfor_each = {}\n\ncontent {{\n{body}}}\n}}", collection.text))
}

fn is_at_most_one(list: &Expr) -> bool {
    list.is_empty_literal() || list.as_tuple().is_some_and(|elements| elements.len() == 1)
}

fn iterator_uses<'a>(cx: &Cx<'_>, nested: Nested<'a>) -> Vec<&'a Expr> {
    let is_bound = |name: &str, span: Span| {
        let binder = cx.site(span).and_then(|site| site.binder(name));
        matches!(binder, Some(Binder::Dynamic(block)) if block.span == nested.block.span)
    };
    let mut uses = Vec::new();
    nested
        .block
        .body
        .walk(&mut |expr| uses.extend(expr.as_name().filter(|name| is_bound(name, expr.span)).map(|_| expr)));
    uses
}

/// The code with `iterator.value` as `element`, for use outside the `dynamic` block.
fn over_elements(code: &Code, iterator: &str, element: &str) -> Result<String, Obstacle> {
    let (mut values, mut names) = (Vec::new(), 0);
    code.expr.walk(&mut |expr| {
        values.extend(expr.is_path(iterator, "value").then_some(expr.span));
        names += usize::from(expr.as_name() == Some(iterator));
    });
    if names != values.len() {
        return Err(Obstacle::IteratorKey);
    }
    let mut text = code.text.clone();
    values.iter().rev().for_each(|span| text.replace_range(span.range(), element));
    Ok(text)
}
