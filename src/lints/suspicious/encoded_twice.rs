//! Text that is JSON already is encoded again.

use crate::edit::Fix;
use crate::rule::{Docs, Finding};
use crate::semantic::{Model, definition};
use crate::syntax::{Expr, ExprKind, Part};
use crate::terraform::{Mode, Symbol, takes_json};
use crate::value::Type;

pub const DOCS: Docs = Docs {
    name: "encoded-twice",
    summary: "Text that is JSON already is encoded again",
    explanation: "`jsonencode` of a string gives one quoted string, where the argument wants a document.",
    caveat: "Unsafe: the value changes.",
    before: r#"
resource "aws_iam_policy" "read" {
  policy = jsonencode(file("read.json"))
}
"#,
    after: r#"
resource "aws_iam_policy" "read" {
  policy = file("read.json")
}
"#,
};

pub fn check(model: &Model<'_>, expr: &Expr) -> Option<Finding> {
    let [inner] = expr.args_of("jsonencode")? else { return None };
    if !is_json(model, definition(model, inner)) {
        return None;
    }
    // Elsewhere, as within another document, a quoted string may be just what is wanted.
    let site = model.site(expr.span)?.outermost();
    if !site.is_whole() || !takes_json(&site.attribute.key.name) || model.argument_type(&site) != Some(Type::String) {
        return None;
    }
    let fix = Fix::evident("remove the jsonencode()", model.edit().unwrap(expr, inner));
    Some(
        Finding::new(expr.span, "this is JSON already, and becomes one quoted string")
            .fix(fix.unsafe_because("the value would change")),
    )
}

fn is_json(model: &Model<'_>, text: &Expr) -> bool {
    let is_document = |start: &str| start.trim_start().starts_with('{');
    match &text.kind {
        ExprKind::Call(call) => match call.name() {
            "jsonencode" => true,
            "file" | "templatefile" => call.args.first().is_some_and(|path| model.text(path.span).contains(".json")),
            _ => false,
        },
        ExprKind::String(whole) => is_document(whole),
        ExprKind::Template(parts) => matches!(parts.first(), Some(Part::Text(start)) if is_document(start)),
        ExprKind::Attr(_, step, _) if step == "json" => {
            let mut steps = std::iter::successors(Some(text), |step| step.base());
            steps.any(|step| matches!(model.reference(step), Some(Symbol::Resource { mode: Mode::Data, .. })))
        }
        _ => false,
    }
}
