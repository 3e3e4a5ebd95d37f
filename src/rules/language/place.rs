//! Places where what looks like an expression is not evaluated as one.

use crate::syntax::{Expr, ExprKind, Site};

/// Whether the engine reads this argument by its spelling: a type, an address, a keyword or a setting.
pub fn is_static(site: &Site<'_>) -> bool {
    let argument = site.attribute.key.name.as_str();
    let Some((top, nested)) = site.blocks.split_first() else { return true };
    let innermost = nested.last().map(|block| block.kind.name.as_str());
    match (top.kind.name.as_str(), innermost) {
        ("terraform" | "moved", _) => true,
        ("locals", _) => false,
        (_, Some("dynamic")) => argument == "iterator",
        (_, Some("lifecycle")) => matches!(argument, "ignore_changes" | "replace_triggered_by"),
        (_, Some("provisioner")) => matches!(argument, "when" | "on_failure"),
        ("variable" | "output", None) if argument == "type" => true,
        ("module", None) => matches!(argument, "source" | "version" | "providers" | "depends_on"),
        ("import" | "removed", None) => matches!(argument, "from" | "to" | "provider"),
        ("provider", None) => matches!(argument, "alias" | "version"),
        (_, None) | ("check", Some("data")) => matches!(argument, "depends_on" | "provider"),
        _ => false,
    }
}

/// Whether this is only the start of a reference, such as `var` or `data.aws_ami`, and so has no value.
pub fn is_fragment(site: &Site<'_>) -> bool {
    let root = match &site.expr.kind {
        ExprKind::Name(name) if name != "self" => name.as_str(),
        ExprKind::Attr(base, _) if let Some(root @ ("data" | "ephemeral" | "resource")) = base.as_name() => root,
        _ => return false,
    };
    let is_continued = site.parent().and_then(Expr::base).is_some_and(|base| base.span == site.expr.span);
    is_continued && site.binder(root).is_none()
}
