//! Rewrites a block's own `count.index`, or the `each.key` that served as one.

use super::Declined;
use super::positional::{Form, Positional, as_lookup};
use super::spelling::Spelling;
use crate::edit::Edit;
use crate::rules::refactor::references::is_address;
use crate::syntax::{BinaryOp, Block, Expr, ExprKind, Site};

pub fn edits(
    spelling: &Spelling<'_, '_>,
    member: &Positional<'_>,
    family: &[Positional<'_>],
) -> Result<Vec<Edit>, Declined> {
    let (root, name) = member.position_name();
    let mut uses = Vec::new();
    member.block.body.walk(&mut |expr| uses.extend(expr.is_path(root, name).then_some(expr.span)));
    let sites = uses.into_iter().filter_map(|span| spelling.cx.site(span)).filter(|site| site.binder(root).is_none());
    sites.map(|site| edit(spelling, member, family, &site)).collect()
}

fn edit(
    spelling: &Spelling<'_, '_>,
    member: &Positional<'_>,
    family: &[Positional<'_>],
    site: &Site<'_>,
) -> Result<Edit, Declined> {
    let cx = spelling.cx;
    if site.binder("each").is_some() {
        return Err(format!("a loop variable in {} hides `each`", member.symbol));
    }
    let as_number = site.outermost().up().filter(|up| up.expr.args_of("tonumber").is_some());
    let position = as_number.as_ref().unwrap_or(site).outermost();
    let lookup = position.parent().and_then(|parent| {
        let (list, at) = as_lookup(parent)?;
        (at.span == position.expr.span).then_some((parent, list.bare()))
    });
    let is_limited = is_address(site) || runs_on_destroy(member.block, site);
    if let Some((whole, list)) = lookup {
        if let Some(code) = sibling_instance(spelling, family, list) {
            return Ok(Edit::replace(whole.span, code));
        }
        if cx.edit.same_code(list, spelling.list) {
            if member.has_element_as_value() && !is_limited {
                return Ok(Edit::replace(whole.span, "each.value"));
            }
            if spelling.is_own_key() {
                return Ok(Edit::replace(whole.span, "each.key"));
            }
        }
        if let (Some([listed]), Some([indexed])) = (spelling.list.args_of("keys"), list.args_of("values"))
            && cx.edit.same_code(listed, indexed)
        {
            return Ok(Edit::replace(whole.span, format!("{}[each.key]", cx.edit.term(indexed))));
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
    let cx = spelling.cx;
    let (source, steps) = match &list.kind {
        ExprKind::Splat(splat) if splat.each.is_constant() => {
            (&splat.source, cx.text(splat.marker.until(list.span.after())))
        }
        _ => (list, ""),
    };
    let symbol = cx.project.reference(source)?;
    family.iter().any(|member| *member.symbol == symbol).then(|| format!("{}[each.key]{steps}", cx.text(source.span)))
}

/// A provisioner that runs on destroy, and its connection, may read only `self`, `count.index` and `each.key`.
fn runs_on_destroy(block: &Block, site: &Site<'_>) -> bool {
    let is_on_destroy = |provisioner: &Block| {
        provisioner.body.value("when").is_some_and(|when| when.as_name().or(when.as_str()) == Some("destroy"))
    };
    site.blocks.get(1).is_some_and(|nested| match nested.kind.name.as_str() {
        "provisioner" => is_on_destroy(nested),
        "connection" => block.body.blocks_of("provisioner").any(is_on_destroy),
        _ => false,
    })
}

/// Whether a number does as well here as the string that `each.key` was.
fn is_converted(position: &Site<'_>) -> bool {
    position.parent().is_some_and(|parent| match &parent.kind {
        ExprKind::Template(_) => true,
        ExprKind::Binary(op, _) => !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual),
        _ => as_lookup(parent).is_some_and(|(_, at)| at.span == position.expr.span),
    })
}
