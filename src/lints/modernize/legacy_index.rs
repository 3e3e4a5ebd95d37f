use crate::edit::{Edit, Fix};
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::syntax::{Expr, ExprKind};

pub const DOCS: Docs = Docs {
    name: "legacy-index",
    summary: "An index is written `.0`",
    explanation: "The dotted form is left from Terraform 0.11, and looks like an attribute or a fraction.",
    caveat: "The fix is safe unless the module allows Terraform 0.11.",
    before: r#"
locals {
  rows  = [{ id = "a" }]
  first = local.rows.0.id
}
"#,
    after: r#"
locals {
  rows  = [{ id = "a" }]
  first = local.rows[0].id
}
"#,
};

pub fn check(model: &Model<'_>, expr: &Expr) -> Option<Finding> {
    let ExprKind::Index(base, key) = &expr.kind else { return None };
    if key.span.end != expr.span.end {
        return None;
    }
    let site = model.site(expr.span).filter(|site| site.argument_kind().is_expression())?;
    // `x.*.a.0` indexes each element and `x.*.a[0]` the result, so the splat has to change first.
    let is_own_legacy_splat = |parent: &Expr| matches!(&parent.kind, ExprKind::Splat(splat) if splat.legacy && splat.marker == expr.root().span);
    if site.ancestors().any(is_own_legacy_splat) {
        return None;
    }
    let dot = model.text(base.span.until(key.span)).rfind('.')?;
    let step = base.span.until(expr.span.after());
    let step = step.tail(step.end - step.start - dot as u32);
    let index = format!("[{}]", model.text(key.span));
    let finding = Finding::new(step, format!("`.{}` is the legacy form of `{index}`", model.text(key.span)));
    Some(finding.fix(Fix::evident(format!("write `{index}`"), [Edit::replace(step, index)])))
}
