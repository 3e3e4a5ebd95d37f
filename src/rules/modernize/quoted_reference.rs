use super::SINCE_0_12;
use crate::edit::{Edit, Fix};
use crate::project::Module;
use crate::rules::language::is_static;
use crate::rules::{Cx, Docs, Finding};
use crate::syntax::{Body, Expr, ExprKind, parse_expr};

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

pub fn check(cx: &Cx<'_>, module: &Module) -> Vec<Finding> {
    let documents = module.files.iter().map(|file| cx.project.document(*file));
    let mut bodies: Vec<&Body> =
        documents.filter(|document| !document.source.is_json()).map(|native| &native.body).collect();
    let mut findings = Vec::new();
    while let Some(body) = bodies.pop() {
        bodies.extend(body.blocks.iter().filter(|block| block.kind.name != "terraform").map(|block| &block.body));
        for attribute in &body.attributes {
            let mut visit =
                |expr| findings.extend(finding(cx, expr).and_then(|found| SINCE_0_12.apply(cx.project, found)));
            match (attribute.key.name.as_str(), &attribute.value.kind) {
                ("depends_on" | "ignore_changes", ExprKind::Tuple(_)) | ("providers", ExprKind::Object(_)) => {
                    attribute.value.each_child(&mut visit);
                }
                ("provider" | "when" | "on_failure", _) => visit(&attribute.value),
                _ => {}
            }
        }
    }
    findings
}

fn finding(cx: &Cx<'_>, expr: &Expr) -> Option<Finding> {
    let text = match &expr.kind {
        ExprKind::String(text) if cx.text(expr.span).starts_with('"') => text.as_str(),
        _ => cx.text(expr.as_wrapped()?.span),
    };
    let site = cx.site(expr.span).filter(is_static)?;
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
        ExprKind::Attr(base, _) => is_path(base),
        ExprKind::Index(base, key) => matches!(key.kind, ExprKind::Number(_) | ExprKind::String(_)) && is_path(base),
        _ => false,
    }
}
