//! Rewrites a block's own `count.index`, or the `each.key` that served as one.

use super::Declined;
use super::positional::{Form, Positional, as_lookup};
use super::spelling::Spelling;
use crate::edit::Edit;
use crate::syntax::{BinaryOp, Expr, ExprKind, Site};
use crate::terraform::ArgumentKind;

pub fn edits(
    spelling: &Spelling<'_, '_>,
    member: &Positional<'_>,
    family: &[Positional<'_>],
) -> Result<Vec<Edit>, Declined> {
    let uses = member.block.body.find_all(|expr| member.is_position(expr));
    let is_the_blocks = |site: &Site<'_>| site.expr.root().as_name().is_some_and(|root| site.binder(root).is_none());
    let sites = uses.into_iter().filter_map(|expr| spelling.model.site(expr.span)).filter(is_the_blocks);
    sites.map(|site| edit(spelling, member, family, &site)).collect()
}

fn edit(
    spelling: &Spelling<'_, '_>,
    member: &Positional<'_>,
    family: &[Positional<'_>],
    site: &Site<'_>,
) -> Result<Edit, Declined> {
    let model = spelling.model;
    if site.binder("each").is_some() {
        return Err(format!("a loop variable in {} hides `each`", member.symbol));
    }
    let as_number = site.outermost().up().filter(|up| up.expr.args_of("tonumber").is_some());
    let position = as_number.as_ref().unwrap_or(site).outermost();
    let is_limited = site.argument_kind() == ArgumentKind::Address || site.runs_on_destroy();
    if let Some(whole) = position.parent()
        && let Some((list, at)) = as_lookup(whole)
        && at.span == position.expr.span
    {
        let list = list.bare();
        if let Some(code) = sibling_instance(spelling, family, list) {
            return Ok(Edit::replace(whole.span, code));
        }
        if model.same_code(list, spelling.list) {
            if member.has_element_as_value() && !is_limited {
                return Ok(Edit::replace(whole.span, "each.value"));
            }
            if spelling.is_own_key() {
                return Ok(Edit::replace(whole.span, "each.key"));
            }
        }
        if let (Some([listed]), Some([indexed])) = (spelling.list.args_of("keys"), list.args_of("values"))
            && model.same_code(listed, indexed)
        {
            return Ok(Edit::replace(whole.span, format!("{}[each.key]", model.edit().term(indexed))));
        }
    }
    if is_limited {
        return Err(format!(
            "{} reads its position in `{}`, where only a key may stand",
            member.symbol, site.attribute.key.name
        ));
    }
    let number = spelling.own_position(member, site.expr);
    Ok(match as_number {
        Some(call) => Edit::replace(call.expr.span, number),
        None if matches!(member.form, Form::Count(_)) || is_converted(&position) => {
            Edit::replace(site.expr.span, number)
        }
        None => Edit::replace(site.expr.span, format!("tostring({number})")),
    })
}

/// The same instance of a sibling, where `list` is that sibling or a splat over it.
fn sibling_instance(spelling: &Spelling<'_, '_>, family: &[Positional<'_>], list: &Expr) -> Option<String> {
    let model = spelling.model;
    let (source, steps) = match &list.kind {
        ExprKind::Splat(splat) if splat.each.is_constant() => {
            (&splat.source, model.text(splat.marker.until(list.span.after())))
        }
        _ => (list, ""),
    };
    let symbol = model.reference(source)?;
    if !family.iter().any(|member| *member.symbol == symbol) {
        return None;
    }
    Some(format!("{}[each.key]{steps}", model.text(source.span)))
}

/// Whether a number does as well here as the string that `each.key` was.
fn is_converted(position: &Site<'_>) -> bool {
    position.parent().is_some_and(|parent| match &parent.kind {
        ExprKind::Template(_) => true,
        ExprKind::Binary(op, _) => !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual),
        _ => as_lookup(parent).is_some_and(|(_, at)| at.span == position.expr.span),
    })
}
