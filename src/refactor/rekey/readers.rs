//! Rewrites a reference to a rekeyed block so that it gives what it gave before.

use super::Declined;
use super::positional::{Form, Positional};
use super::spelling::{Spelling, after_keyword, filter};
use crate::edit::Edit;
use crate::refactor::loops::element_uses;
use crate::source::quote;
use crate::syntax::{Expr, ExprKind, For, Precedence, Site};
use crate::terraform::{ArgumentKind, FileRole};

/// From this position on, keys that are positions sort otherwise than the list does: "10" comes before "2".
const FIRST_TWO_DIGIT: usize = 10;

pub fn edits(
    spelling: &Spelling<'_, '_>,
    member: &Positional<'_>,
    family: &[Positional<'_>],
    site: &Site<'_>,
) -> Result<Vec<Edit>, Declined> {
    let outer = site.outermost();
    let parent = outer.parent();
    if let Some(index @ Expr { kind: ExprKind::Index(base, position), .. }) = parent
        && base.span == outer.expr.span
    {
        return one_instance(spelling, member, site, index, position);
    }
    let is_followed = |follower: &Positional<'_>| {
        follower.leader.as_ref() == Some(member.symbol) && follower.argument.value.span.contains(site.expr.span)
    };
    if is_address(site)
        || parent.is_some_and(|parent| parent.args_of("length").is_some())
        || family.iter().any(is_followed)
    {
        return Ok(Vec::new());
    }
    let is_short = spelling.keys.last_position < FIRST_TWO_DIGIT;
    let reader = parent.and_then(Expr::as_for).filter(|for_| for_.head.collection.span == outer.expr.span);
    let reads_values = reader.is_some_and(|for_| for_.head.key.is_none());
    // A map that is made from the instances alone has no order to keep.
    if reads_values && reader.is_some_and(|for_| for_.key.is_some() && !for_.groups) {
        return Ok(Vec::new());
    }
    let goes_by_list = match member.form {
        Form::Count(_) => true,
        Form::Loop { for_, .. } => is_short && reads_values && for_.condition.is_none(),
    };
    if goes_by_list && let Some(edits) = reader.and_then(|reader| over_list(spelling, member, site, reader)) {
        return Ok(edits);
    }
    let Form::Loop { for_, .. } = member.form else { return Ok(in_order(spelling, member, site)) };
    let (whole, is_list) = match parent {
        Some(call) if is_short && call.args_of("values").is_some() => (call, true),
        _ => (site.expr, is_short && reads_values),
    };
    Ok(vec![Edit::replace(whole.span, by_old_loop(spelling, member, for_, site, is_list))])
}

/// Turns a loop over the instances into one over the list, which looks each instance up.
fn over_list(spelling: &Spelling<'_, '_>, member: &Positional<'_>, site: &Site<'_>, reader: &For) -> Option<Vec<Edit>> {
    let model = spelling.model;
    let (elements, conditions) = spelling.elements(member.gates());
    let name = &reader.head.value.name;
    let uses = element_uses(model, reader);
    // With many uses, the lookups would read worse than an inner loop does.
    if !conditions.is_empty() || elements.starts_with('(') || uses.len() > 2 {
        return None;
    }
    let instance = format!("{}[{}]", model.text(site.expr.span), spelling.key_of(name));
    let lookups = uses.into_iter().map(|used| Edit::replace(used.expr.span, &instance));
    Some(lookups.chain([Edit::replace(site.expr.span, elements)]).collect())
}

fn one_instance(
    spelling: &Spelling<'_, '_>,
    member: &Positional<'_>,
    site: &Site<'_>,
    index: &Expr,
    position: &Expr,
) -> Result<Vec<Edit>, Declined> {
    let (project, keys) = (spelling.model.project, spelling.keys);
    let step = index.base().map_or(index.span, |base| base.span.until(index.span.after()));
    let literal = position.bare().as_str().unwrap_or(project.text(position.bare().span)).parse::<usize>().ok();
    // A test gives the module inputs of its own, under which the position may have another key.
    let is_test = project.file(index.span.file).role == FileRole::Test;
    if (keys.is_constant || (is_address(site) && !is_test))
        && let Some(key) = literal.and_then(|at| keys.by_position.get(&at))
    {
        return Ok(vec![Edit::replace(step, format!("[{}]", quote(key)))]);
    }
    if is_address(site) {
        let (argument, path) = (&site.attribute.key.name, project.document(step.file).source.path.display());
        return Err(format!("`{argument}` in {path} names an instance of {} whose key is not certain", member.symbol));
    }
    let (before, after) = spelling.key_at(index);
    Ok(match literal {
        Some(at) => vec![Edit::replace(step, format!("[{before}{at}{after}]"))],
        None => vec![Edit::before(position.span, before), Edit::after(position.span, after)],
    })
}

/// The list that a counted block was, with the steps of a splat applied to each instance.
fn in_order(spelling: &Spelling<'_, '_>, member: &Positional<'_>, site: &Site<'_>) -> Vec<Edit> {
    let model = spelling.model;
    let (whole, marker) = match site.parent().map(|parent| (parent, &parent.kind)) {
        Some((parent, ExprKind::Splat(splat))) if splat.source.span == site.expr.span => (parent, splat.marker),
        _ => (site.expr, site.expr.span.after()),
    };
    let name = model.edit().element_name(spelling.list, whole);
    let (elements, conditions) = spelling.elements(member.gates());
    let head = format!("for {name} {} :", after_keyword("in", &elements));
    let (key, filter) = (format!("[{}]", spelling.key_of(&name)), filter(&conditions));
    let is_broken = !is_in_template(site)
        && !model.edit().fits(whole, &format!("[{head} {}{key}{filter}]", model.text(whole.span)));
    let (edge, gap) = if is_broken { ("\n", "\n") } else { ("", " ") };
    vec![
        Edit::before(whole.span, format!("[{edge}{head}{gap}")),
        Edit::replace(marker, key),
        Edit::after(whole.span, format!("{filter}{edge}]")),
    ]
}

/// The instances under their old keys, or as a list in the order of those.
fn by_old_loop(
    spelling: &Spelling<'_, '_>,
    member: &Positional<'_>,
    old: &For,
    site: &Site<'_>,
    is_list: bool,
) -> String {
    let edit = spelling.model.edit();
    let (index, name) = (old.head.key.as_ref().map_or("", |index| &index.name), &old.head.value.name);
    let (elements, mut conditions) = spelling.elements(member.gates());
    let wanted = if conditions.is_empty() { Precedence::Conditional } else { Precedence::And };
    conditions.extend(old.condition.iter().map(|condition| edit.operand(condition, wanted)));
    let needs_index =
        !is_list || old.condition.iter().any(|condition| condition.any(|part| part.as_name() == Some(index)));
    let variables = if needs_index { format!("{index}, {name}") } else { name.to_string() };
    let head = format!("for {variables} {} :", after_keyword("in", &elements));
    let instance = format!("{}[{}]{}", edit.text(site.expr), spelling.key_of(name), filter(&conditions));
    let one_line = if is_list { format!("[{head} {instance}]") } else { format!("{{ {head} {index} => {instance} }}") };
    if is_in_template(site) || edit.fits(site.expr, &one_line) {
        return one_line;
    }
    if is_list { format!("[\n{head}\n{instance}\n]") } else { format!("{{\n{head}\n{index} => {instance}\n}}") }
}

fn is_in_template(site: &Site<'_>) -> bool {
    site.ancestors().any(|parent| matches!(parent.kind, ExprKind::Template(_)))
}

fn is_address(site: &Site<'_>) -> bool {
    site.argument_kind() == ArgumentKind::Address
}
