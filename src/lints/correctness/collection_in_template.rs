//! A list, map or object is interpolated into a string.

use crate::edit::{Edit, Fix};
use crate::repair::current::current_element;
use crate::repair::nesting::is_list;
use crate::repair::reshape::{as_one, fits, for_each_element};
use crate::rule::{Docs, FaultRule, Finding, Group, blame, code};
use crate::semantic::{Incident, Model};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part};
use crate::value::{Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let message =
        format!("{} is {}, which a template cannot show", code(model, incident.site), incident.found.describe());
    Some(blame(model, incident, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let (expr, found) = (model.expr(incident.site)?, &incident.found);
    if let Some(fix) = in_json(model, expr) {
        return Some(vec![fix]);
    }
    let mut fixes = Vec::new();
    if is_list(found) && fits(found, &Type::list(Type::String)) {
        fixes = picked(model, expr, found)?;
        fixes.push(Fix::guess("join it with commas", model.edit().wrap(expr, "join(\",\", ", ")")));
    }
    fixes.push(Fix::guess("encode it as JSON", model.edit().call("jsonencode", expr)));
    Some(fixes)
}

/// Ways to show one element of the list at a time.
fn picked(model: &Model<'_>, list: &Expr, found: &Value) -> Option<Vec<Fix>> {
    let site = model.site(list.span)?;
    if let Some(fix) = site.parent().and_then(|template| for_each_element(model, template, list)) {
        return Some(vec![fix]);
    }
    // Where the block names its own element already, the whole list is meant here.
    let is_named = site.blocks.first()?.body.any(|part| part.as_name() == Some("each") || part.is_count_index());
    let is_whole_meant = is_named && current_element(model, list).is_some();
    Some(as_one(model, list, found, &Type::String).into_iter().map(|fix| fix.guess_if(is_whole_meant)).collect())
}

/// In a heredoc of JSON, a collection that is the whole value of a key is meant as JSON.
fn in_json(model: &Model<'_>, expr: &Expr) -> Option<Fix> {
    let template = model.parent(expr)?;
    let ExprKind::Template(parts) = &template.kind else { return None };
    let hole = parts.iter().find_map(|part| match part {
        Part::Interpolation(inner, span) if inner.span == expr.span => Some(*span),
        _ => None,
    })?;
    let (before, after) =
        (model.text(template.span.before().until(hole)), model.text(hole.until(template.span.after())));
    let is_json = before.starts_with("<<") && before.split_once('\n')?.1.trim_start().starts_with(['{', '[']);
    if !is_json {
        return None;
    }
    let (open, close) = [("[\"", "\"]"), ("[", "]"), ("\"", "\""), ("", "")].into_iter().find(|(open, close)| {
        before
            .strip_suffix(open)
            .is_some_and(|key| key.trim_end().strip_suffix(':').is_some_and(|key| key.trim_end().ends_with('"')))
            && after.strip_prefix(close).is_some_and(|rest| rest.trim_start().starts_with([',', '}']))
    })?;
    let value = Span::new(hole.file, hole.start as usize - open.len()..hole.end as usize + close.len());
    Some(Fix::plausible(
        "encode it as JSON",
        [Edit::replace(value, format!("${{jsonencode({})}}", model.edit().text(expr)))],
    ))
}
