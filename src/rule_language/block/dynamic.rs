//! Edits of nested blocks that have to mind a `dynamic` block's iterator.

use super::fold::{ELEMENT, KEY};
use super::scope::Nested;
use super::{Edits, Obstacle};
use crate::edit::{Edit, parenthesised};
use crate::rule_language::code::Code;
use crate::rule_language::hole::{Filling, Fillings};
use crate::rule_language::template::Template;
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{Binder, Expr, ExprKind, Name, Precedence};

/// Gives a block another name, and with it the iterator that was named after it.
pub fn rename(model: &Model<'_>, nested: Nested<'_>, new: &str) -> Vec<Edit> {
    let (Some(label), Some(_)) = (nested.block.labels.first(), nested.repetition()) else {
        return vec![model.edit().rename(nested.block.kind.span, new)];
    };
    let mut edits = vec![model.edit().rename(label.span, new)];
    if nested.block.body.attribute("iterator").is_some() {
        return edits;
    }
    let uses = iterator_uses(model, nested);
    let is_taken = uses.iter().any(|name| model.site(name.span).is_some_and(|site| site.binder(new).is_some()))
        || nested.content.body.any(|expr| expr.as_name() == Some(new));
    match nested.block.for_each_argument() {
        Some(for_each) if is_taken => {
            edits.push(model.edit().add_after(for_each.span(), &format!("iterator = {}", label.name)))
        }
        _ => edits.extend(uses.iter().map(|name| Edit::replace(name.span, new))),
    }
    edits
}

/// Code from within a block, as it must read outside it: null where a `dynamic` block yields nothing.
pub fn lift(model: &Model<'_>, nested: Nested<'_>, code: Code) -> Result<Code, Obstacle> {
    let Some((iterator, collection)) = nested.repetition() else { return Ok(code) };
    let text = match &collection.bare().kind {
        ExprKind::Conditional(parts) if parts[1..].iter().all(is_at_most_one) => {
            let pick = |list: &Expr| match list.as_tuple().and_then(<[_]>::first) {
                Some(only) => over_elements(&code, iterator, &model.edit().term(only))
                    .map(|text| parenthesised(&text, code.expr.precedence() == Precedence::Conditional)),
                None => Ok("null".to_owned()),
            };
            format!("{} ? {} : {}", model.edit().operand(&parts[0], Precedence::Or), pick(&parts[1])?, pick(&parts[2])?)
        }
        _ => {
            let value = over_elements(&code, iterator, iterator)?;
            format!("one([for {iterator} in {} : {value}])", model.edit().operand(collection, Precedence::Or))
        }
    };
    Code::parse(text).ok_or(Obstacle::Unwritable)
}

/// Keeps a block only where `condition` holds. `inner` are further edits within it.
pub fn keep_if(model: &Model<'_>, nested: Nested<'_>, condition: &Code, inner: Vec<Edit>) -> Edits {
    let block = nested.block;
    match (condition.expr.as_bool(), nested.repetition()) {
        (Some(true), _) => Ok(inner),
        (Some(false), _) => Ok(vec![model.edit().remove(block.span)]),
        (None, None) => {
            let body = model.edit().text_with(block.kind.span.until(block.span.after()), &inner);
            let for_each = format!("{} ? [1] : []", condition.operand(Precedence::Or));
            let text = format!("dynamic \"{}\" {{\nfor_each = {for_each}\n\ncontent{body}\n}}", block.kind.name);
            Ok(vec![Edit::replace(block.span, text)])
        }
        (None, Some((iterator, collection))) => {
            let is_value = |name: &&Expr| model.parent(name).is_some_and(|step| step.is_path(iterator, "value"));
            let test = over_elements(condition, iterator, iterator)?;
            let (before, after) = if iterator_uses(model, nested).iter().all(is_value) {
                (format!("[for {iterator} in "), format!(" : {iterator} if {test}]"))
            } else {
                let key = model.edit().fresh_name(&format!("{iterator}_key"), collection);
                (format!("{{ for {key}, {iterator} in "), format!(" : {key} => {iterator} if {test} }}"))
            };
            Ok(inner.into_iter().chain(model.edit().wrap(collection, &before, &after)).collect())
        }
    }
}

/// A block for each element of a list that is written out, or else one `dynamic` block.
pub fn repeated(
    model: &Model<'_>,
    name: &str,
    collection: &Code,
    content: &[(Name, Template)],
    fillings: &Fillings<'_>,
) -> Option<String> {
    let body = |key: Code, element: Code| {
        let fillings = fillings.with(KEY, Filling::Code(key)).with(ELEMENT, Filling::Code(element));
        let lines = content
            .iter()
            .map(|(name, value)| Some(format!("{name} = {}\n", value.folded(model, &fillings)?.text.trim_end())));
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

fn iterator_uses<'a>(model: &Model<'_>, nested: Nested<'a>) -> Vec<&'a Expr> {
    let is_bound = |name: &str, span: Span| {
        let binder = model.site(span).and_then(|site| site.binder(name));
        matches!(binder, Some(Binder::Dynamic(block)) if block.span == nested.block.span)
    };
    nested.block.body.find_all(|expr| expr.as_name().is_some_and(|name| is_bound(name, expr.span)))
}

/// The code with `iterator.value` as `element`, for use outside the `dynamic` block.
fn over_elements(code: &Code, iterator: &str, element: &str) -> Result<String, Obstacle> {
    let values = code.expr.find_all(|expr| expr.is_path(iterator, "value"));
    if code.expr.uses_of(iterator).len() != values.len() {
        return Err(Obstacle::IteratorKey);
    }
    let mut text = code.text.clone();
    values.iter().rev().for_each(|value| text.replace_range(value.span.range(), element));
    Ok(text)
}
