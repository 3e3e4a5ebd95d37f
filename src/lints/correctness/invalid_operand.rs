//! An operator, condition, key, loop or `count` is given the wrong type.

use crate::edit::{Fix, template_piece};
use crate::eval::{Problem, Role};
use crate::repair::current::{keys_in_scope, over_keys};
use crate::repair::reshape::{as_one, reshaped};
use crate::repair::validation::as_test;
use crate::rule::{Docs, FaultRule, Finding, Group, blame, code};
use crate::semantic::{Incident, Model, is_zero_or_one, shape_of};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{Shape, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let found = &incident.found;
    let wanted = match incident.problem {
        Problem::WrongType(Role::Number | Role::Count) if found.ty() == Type::Number => {
            return Some(blame(model, incident, "`count` must be a whole number, and not negative"));
        }
        Problem::WrongType(Role::Number | Role::Count) => "a number",
        Problem::WrongType(Role::Bool | Role::Validation) => "a bool",
        Problem::WrongType(Role::Key) => "a key",
        Problem::WrongType(Role::Collection | Role::DynamicForEach) => "a collection",
        Problem::NotIndexable | Problem::WrongType(Role::Base) => "something that can be indexed",
        _ => return None,
    };
    Some(blame(
        model,
        incident,
        format!("{} is {}, but {wanted} is needed", code(model, incident.operand), found.describe()),
    ))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::WrongType(role) = incident.problem else { return None };
    let (operand, found) = (model.expr(incident.operand)?, &incident.found);
    Some(match (role, found.ty()) {
        (Role::Count, Type::Bool) => {
            vec![Fix::evident("count 1 or 0", model.edit().wrap(operand.bare(), "", " ? 1 : 0"))]
        }
        (Role::Count, ty) if ty.shape() != Shape::Primitive => {
            vec![Fix::plausible("count its elements", model.edit().call("length", operand))]
        }
        (Role::Number, _) => match joined(model, operand, found).or_else(|| measured(model, operand, found)) {
            Some(fix) => vec![fix],
            None => as_one(model, operand, found, &Type::Number),
        },
        (Role::Bool, _) => vec![as_test(model, operand, found)?],
        (Role::Key, ty) if ty.shape() == Shape::Mapping => {
            let access = model.parent(operand)?;
            let keys = access.base().map(|map| keys_in_scope(model, operand, map)).unwrap_or_default();
            let written =
                keys.iter().map(|key| Fix::plausible(format!("write `{key}`"), [model.edit().replace(operand, key)]));
            written.chain(over_keys(model, access)).collect()
        }
        (Role::Key, _) => reshaped(model, operand, found, &Type::String),
        (Role::DynamicForEach, Type::Bool) => {
            vec![Fix::plausible("make one block or none", model.edit().wrap(operand.bare(), "", " ? [1] : []"))]
        }
        (Role::Collection | Role::DynamicForEach, Type::Number) => {
            let fix = Fix::plausible("iterate that many times", model.edit().call("range", operand));
            vec![fix.guess_if(role == Role::DynamicForEach && !is_zero_or_one(operand))]
        }
        (Role::Collection | Role::DynamicForEach, _) => reshaped(model, operand, found, &Type::list(Type::String)),
        _ => return None,
    })
}

/// `list > 0`, also where the comparison has slipped inside the `length()`.
fn measured(model: &Model<'_>, operand: &Expr, found: &Value) -> Option<Fix> {
    let comparison = model.site(operand.span)?.up()?;
    let ExprKind::Binary(BinaryOp::Greater, sides) = &comparison.expr.kind else { return None };
    let is_counted =
        sides[1].as_number() == Some(0.0) && found.shape() != Shape::Primitive && found.ty().element() != Type::Number;
    let edits = match comparison.parent().filter(|parent| parent.args_of("length").is_some()) {
        Some(length) => {
            let code = format!("length({}) > {}", model.edit().text(operand), model.edit().text(&sides[1]));
            vec![model.edit().replace(length, &code)]
        }
        None if is_counted => model.edit().call("length", operand),
        None => return None,
    };
    Some(Fix::plausible("compare its length", edits))
}

/// `a + b + c` on lists, maps or text.
fn joined(model: &Model<'_>, operand: &Expr, found: &Value) -> Option<Fix> {
    fn terms<'a>(expr: &'a Expr, all: &mut Vec<&'a Expr>) {
        match &expr.kind {
            ExprKind::Binary(BinaryOp::Add, sides) => sides.iter().for_each(|side| terms(side, all)),
            _ => all.push(expr),
        }
    }
    let site = model.site(operand.span)?;
    let sum = site.ancestors().take_while(|parent| matches!(parent.kind, ExprKind::Binary(BinaryOp::Add, _))).last()?;
    let mut all = Vec::new();
    terms(sum, &mut all);
    let arguments = all.iter().map(|term| model.edit().text(term)).collect::<Vec<_>>().join(", ");
    let piece = |term: &&Expr| template_piece(&model.edit().text(term.bare()));
    let is_mixed =
        all.iter().any(|term| shape_of(model, term) == Shape::Primitive) && found.shape() != Shape::Primitive;
    let code = match found.shape() {
        Shape::Sequence => format!("concat({arguments})"),
        Shape::Set => format!("setunion({arguments})"),
        Shape::Mapping => format!("merge({arguments})"),
        _ if found.as_str().is_some() => format!("\"{}\"", all.iter().map(piece).collect::<String>()),
        _ => return None,
    };
    Some(Fix::plausible("join the operands", [model.edit().replace(sum, &code)]).guess_if(is_mixed))
}
