//! A list, map or object is interpolated into a string.

use crate::edit::Fix;
use crate::eval::{Problem, Role};
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::nesting::is_list;
use crate::rules::repair::reshape::{as_one, fits};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::value::Type;

pub const DOCS: Docs = Docs {
    name: "collection-in-template",
    summary: "A list, map or object is interpolated into a string",
    explanation: "A template takes only strings, numbers and bools. A list that always has one element gives that \
        element.",
    caveat: "Only you know the separator and the quoting for a longer one.",
    before: r#"
locals {
  resolver = ["10.7.0.4"]
  command  = "nameserver ${local.resolver}"
}
"#,
    after: r#"
locals {
  resolver = ["10.7.0.4"]
  command  = "nameserver ${local.resolver[0]}"
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::WrongType(Role::Template) = incident.problem else { return None };
    let (expr, found) = (cx.expr(incident.site)?, &incident.found);
    let finding =
        blame(cx, incident, format!("{} is {}, which a template cannot show", code(cx, expr.span), found.describe()));
    let is_flat = is_list(found) && fits(found, &Type::list(Type::String));
    let joined = is_flat.then(|| Fix::guess("join it with commas", cx.edit.wrap(expr, "join(\",\", ", ")")));
    let picked = if is_flat { as_one(cx, expr, found, &Type::String) } else { Vec::new() };
    Some(finding.fixes(picked).fixes(joined).fix(Fix::guess("encode it as JSON", cx.edit.call("jsonencode", expr))))
}
