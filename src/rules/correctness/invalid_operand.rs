//! An operator, condition, key, loop or `count` is given the wrong type.

use crate::edit::Fix;
use crate::eval::{Problem, Role};
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::current::{keys_in_scope, over_keys};
use crate::rules::repair::elements::{is_zero_or_one, shape_of};
use crate::rules::repair::reshape::{as_one, reshaped};
use crate::rules::repair::validation::as_test;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{Shape, Type, Value};

pub const DOCS: Docs = Docs {
    name: "invalid-operand",
    summary: "An operator, condition, key, loop or `count` is given the wrong type",
    explanation: "The fix writes what the code plainly stands for: `concat` for `+` on lists, a template for `+` on \
        text, `? 1 : 0` for a bool in `count`, `length` for a list there.",
    caveat: "Whether a list or text counts as true is left to you.",
    before: r#"
resource "terraform_data" "vault" {
  count = terraform.workspace == "prod"
}
"#,
    after: r#"
resource "terraform_data" "vault" {
  count = terraform.workspace == "prod" ? 1 : 0
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let found = &incident.found;
    let wanted = match incident.problem {
        Problem::WrongType(Role::Number | Role::Count) => "a number",
        Problem::WrongType(Role::Bool | Role::Validation) => "a bool",
        Problem::WrongType(Role::Key) => "a key",
        Problem::WrongType(Role::Collection | Role::DynamicForEach) => "a collection",
        Problem::NotIndexable => "something that can be indexed",
        _ => return None,
    };
    let operand = cx.expr(incident.operand)?;
    let fixes = match (&incident.problem, found.ty()) {
        (Problem::WrongType(Role::Count), Type::Bool) => {
            vec![Fix::evident("count 1 or 0", cx.edit.wrap(operand.bare(), "", " ? 1 : 0"))]
        }
        (Problem::WrongType(Role::Count), ty) if ty.shape() != Shape::Primitive => {
            vec![Fix::plausible("count its elements", cx.edit.call("length", operand))]
        }
        (Problem::WrongType(Role::Number), _) => joined(cx, operand, found)
            .or_else(|| measured(cx, operand, found))
            .map_or_else(|| as_one(cx, operand, found, &Type::Number), |fix| vec![fix]),
        (Problem::WrongType(Role::Bool), _) => as_test(cx, operand, found).into_iter().collect(),
        (Problem::WrongType(Role::Key), ty) if ty.shape() == Shape::Mapping => {
            let access = cx.site(operand.span)?.parent()?;
            let keys = access.base().map(|map| keys_in_scope(cx, operand, map)).unwrap_or_default();
            keys.iter()
                .map(|key| Fix::plausible(format!("write `{key}`"), [cx.edit.replace(operand, key)]))
                .chain(over_keys(cx, access))
                .collect()
        }
        (Problem::WrongType(Role::Key), _) => reshaped(cx, operand, found, &Type::String),
        (Problem::WrongType(Role::DynamicForEach), Type::Bool) => {
            vec![Fix::plausible("make one block or none", cx.edit.wrap(operand.bare(), "", " ? [1] : []"))]
        }
        (Problem::WrongType(Role::Collection | Role::DynamicForEach), Type::Number) => {
            vec![Fix::plausible("iterate that many times", cx.edit.call("range", operand)).guess_if(
                matches!(incident.problem, Problem::WrongType(Role::DynamicForEach)) && !is_zero_or_one(operand),
            )]
        }
        (Problem::WrongType(Role::Collection | Role::DynamicForEach), _) => {
            reshaped(cx, operand, found, &Type::list(Type::String))
        }
        _ => Vec::new(),
    };
    let is_number = found.ty() == Type::Number && wanted == "a number";
    let message = if is_number {
        "`count` must be a whole number, and not negative".to_owned()
    } else {
        format!("{} is {}, but {wanted} is needed", code(cx, operand.span), found.describe())
    };
    Some(blame(cx, incident, message).fixes(fixes))
}

/// `list > 0`, also where the comparison has slipped inside the `length()`.
fn measured(cx: &Cx<'_>, operand: &Expr, found: &Value) -> Option<Fix> {
    let comparison = cx.site(operand.span)?.up()?;
    let ExprKind::Binary(BinaryOp::Greater, sides) = &comparison.expr.kind else { return None };
    let is_counted =
        sides[1].as_number() == Some(0.0) && found.shape() != Shape::Primitive && found.ty().element() != Type::Number;
    let edits = match comparison.parent().filter(|parent| parent.args_of("length").is_some()) {
        Some(length) => {
            vec![cx.edit.replace(length, &format!("length({}) > {}", cx.edit.text(operand), cx.edit.text(&sides[1])))]
        }
        None if is_counted => cx.edit.call("length", operand),
        None => return None,
    };
    Some(Fix::plausible("compare its length", edits))
}

/// `a + b + c` on lists, maps or text.
fn joined(cx: &Cx<'_>, operand: &Expr, found: &Value) -> Option<Fix> {
    fn terms<'a>(expr: &'a Expr, all: &mut Vec<&'a Expr>) {
        match &expr.kind {
            ExprKind::Binary(BinaryOp::Add, sides) => sides.iter().for_each(|side| terms(side, all)),
            _ => all.push(expr),
        }
    }
    let site = cx.site(operand.span)?;
    let sum = *site
        .parents
        .iter()
        .rev()
        .take_while(|parent| matches!(parent.kind, ExprKind::Binary(BinaryOp::Add, _)))
        .last()?;
    let mut all = Vec::new();
    terms(sum, &mut all);
    let arguments = all.iter().map(|term| cx.edit.text(term)).collect::<Vec<_>>().join(", ");
    let piece = |term: &&Expr| {
        let text = cx.edit.text(term.bare());
        text.strip_prefix('"')
            .and_then(|text| text.strip_suffix('"'))
            .filter(|_| term.as_str().is_some())
            .map_or_else(|| format!("${{{text}}}"), str::to_owned)
    };
    let is_mixed = all.iter().any(|term| shape_of(cx, term) == Shape::Primitive) && found.shape() != Shape::Primitive;
    let code = match found.shape() {
        Shape::Sequence => format!("concat({arguments})"),
        Shape::Set => format!("setunion({arguments})"),
        Shape::Mapping => format!("merge({arguments})"),
        _ => found.as_str().map(|_| format!("\"{}\"", all.iter().map(piece).collect::<String>()))?,
    };
    Some(Fix::plausible("join the operands", [cx.edit.replace(sum, &code)]).guess_if(is_mixed))
}
