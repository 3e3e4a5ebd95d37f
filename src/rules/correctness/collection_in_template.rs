//! A list, map or object is interpolated into a string.

use crate::edit::{Edit, Fix};
use crate::eval::{Problem, Role};
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::current::current_element;
use crate::rules::repair::nesting::is_list;
use crate::rules::repair::reshape::{as_one, fits, for_each_element};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part};
use crate::value::Type;

pub const DOCS: Docs = Docs {
    name: "collection-in-template",
    summary: "A list, map or object is interpolated into a string",
    explanation: "A template takes only strings, numbers and bools. A list that always has one element gives that \
        element. The value of a key in a heredoc of JSON is encoded, and a repetition over the list gives its \
        current element.",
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
    if let Some(fix) = in_json(cx, expr) {
        return Some(finding.fix(fix));
    }
    let is_flat = is_list(found) && fits(found, &Type::list(Type::String));
    let joined = is_flat.then(|| Fix::guess("join it with commas", cx.edit.wrap(expr, "join(\",\", ", ")")));
    let site = cx.site(expr.span)?;
    // Where the block names its own element already, the whole list is meant here.
    let mut is_named = false;
    site.blocks.first()?.body.walk(&mut |part| is_named |= matches!(part.as_name(), Some("each" | "count")));
    let is_whole_meant = is_named && current_element(cx, expr).is_some();
    let picked: Vec<Fix> = match site.parent().and_then(|template| for_each_element(cx, template, expr)) {
        _ if !is_flat => Vec::new(),
        Some(fix) => vec![fix],
        None => as_one(cx, expr, found, &Type::String).into_iter().map(|fix| fix.guess_if(is_whole_meant)).collect(),
    };
    Some(finding.fixes(picked).fixes(joined).fix(Fix::guess("encode it as JSON", cx.edit.call("jsonencode", expr))))
}

/// In a heredoc of JSON, a collection that is the whole value of a key is meant as JSON.
fn in_json(cx: &Cx<'_>, expr: &Expr) -> Option<Fix> {
    let template = cx.site(expr.span)?.parent()?;
    let ExprKind::Template(parts) = &template.kind else { return None };
    let hole = parts.iter().find_map(|part| match part {
        Part::Interpolation(inner, span) if inner.span == expr.span => Some(*span),
        _ => None,
    })?;
    let (before, after) = (cx.text(template.span.before().until(hole)), cx.text(hole.until(template.span.after())));
    let is_json = before.starts_with("<<") && before.split_once('\n')?.1.trim_start().starts_with(['{', '[']);
    let (open, close) = [("[\"", "\"]"), ("[", "]"), ("\"", "\""), ("", "")].into_iter().find(|(open, close)| {
        before
            .strip_suffix(open)
            .is_some_and(|key| key.trim_end().strip_suffix(':').is_some_and(|key| key.trim_end().ends_with('"')))
            && after.strip_prefix(close).is_some_and(|rest| rest.trim_start().starts_with([',', '}']))
    })?;
    let value = Span::new(hole.file, hole.start as usize - open.len()..hole.end as usize + close.len());
    is_json.then(|| {
        Fix::plausible("encode it as JSON", [Edit::replace(value, format!("${{jsonencode({})}}", cx.edit.text(expr)))])
    })
}
