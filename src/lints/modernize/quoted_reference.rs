use crate::edit::{Edit, Fix};
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::syntax::{Expr, ExprKind, parse_expr};

pub const DOCS: Docs = Docs {
    name: "quoted-reference",
    summary: "A reference or keyword is written in quotes",
    explanation: "`depends_on`, `ignore_changes`, `provider`, `providers`, `when` and `on_failure` take bare names. \
        Quotes there are deprecated, and hide the reference from editors and searches.",
    caveat: "The fix is safe unless the module allows Terraform 0.11.",
    before: r#"
resource "terraform_data" "first" {}

resource "terraform_data" "second" {
  depends_on = ["terraform_data.first"]
}
"#,
    after: r#"
resource "terraform_data" "first" {}

resource "terraform_data" "second" {
  depends_on = [terraform_data.first]
}
"#,
};

pub fn check(model: &Model<'_>, expr: &Expr) -> Option<Finding> {
    let text = match &expr.kind {
        // Most are bare keys, which shows without a look at the file.
        ExprKind::String(text) if expr.span.range().len() == text.len() => return None,
        ExprKind::String(text) => text.as_str(),
        _ => model.text(expr.as_wrapped()?.span),
    };
    // Every string comes here, and a site would need the outline of every file.
    if !model.project.document(expr.span.file).body.enclosure(expr.span).argument_kind()?.was_quoted() {
        return None;
    }
    let site = model.site(expr.span).filter(|_| expr.as_str().is_none() || model.text(expr.span).starts_with('"'))?;
    // The key in `terraform_data.a["x"]` is a string today too.
    let is_entry = site
        .up()
        .is_none_or(|list| list.is_whole() && matches!(list.expr.kind, ExprKind::Tuple(_) | ExprKind::Object(_)));
    if !is_entry {
        return None;
    }
    let argument = site.attribute.key.name.as_str();
    let edit = match site.parent() {
        Some(list) if text == "*" && argument == "ignore_changes" && list.as_tuple()?.len() == 1 => {
            Edit::replace(list.span, "all")
        }
        _ if parse_expr(text).is_ok_and(|inner| is_path(&inner)) => Edit::replace(expr.span, text),
        _ => return None,
    };
    let finding = Finding::new(expr.span, format!("`{argument}` takes no quotes"));
    Some(finding.fix(Fix::evident(format!("write `{}`", edit.text), [edit])))
}

/// A name, then attributes and constant indexes.
fn is_path(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(_) => true,
        ExprKind::Attr(base, ..) => is_path(base),
        ExprKind::Index(base, key) => matches!(key.kind, ExprKind::Number(_) | ExprKind::String(_)) && is_path(base),
        _ => false,
    }
}
