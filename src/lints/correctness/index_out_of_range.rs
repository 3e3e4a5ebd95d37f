//! An index is past the end of a list, or reads a resource that is switched off.

use crate::edit::{Edit, Fix};
use crate::eval::Problem;
use crate::repair::absence::expected_null;
use crate::rule::{Docs, FaultRule, Finding, Group, blame, code};
use crate::semantic::{Incident, Model, is_switched, named_block};
use crate::syntax::{Block, Expr, ExprKind, UnaryOp};
use crate::value::{Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "index-out-of-range",
    summary: "An index is past the end of a list, or reads a resource that is switched off",
    explanation: "`[0]` fails while `count` is 0. An output then gives null. A local gets a fallback if nothing that \
        is planned depends on it. `list[length(list)]` is one past the last element.",
    caveat: "A resource that needs the missing instance, or a list that is too short, is left to you.",
    before: r#"
resource "terraform_data" "vault" {
  count = 0
}

output "vault" {
  value = terraform_data.vault[0].id
}
"#,
    after: r#"
resource "terraform_data" "vault" {
  count = 0
}

output "vault" {
  value = try(terraform_data.vault[0].id, null)
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let list = model.expr(incident.operand)?;
    let (instances, length) = (repeated_block(model, list), length(&incident.found));
    let is_off = length == 0 && instances.is_some_and(|block| block.for_each().is_some());
    if matches!(incident.problem, Problem::NoSuchKey(_)) && !is_off {
        return None;
    }
    let subject = code(model, list.span);
    let message = match &incident.problem {
        _ if instances.is_some() && length == 0 => format!("{subject} has no instances, so none can be read"),
        Problem::OutOfRange(index) if !incident.is_secret => {
            format!("{subject} has length {length}, so there is no index {index}")
        }
        _ => format!("{subject} has no element at this index"),
    };
    let count = instances.and_then(Block::count).map(|count| count.span);
    Some(blame(model, incident, message).related(count, "it is counted here"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let (access, list) = (model.expr(incident.site)?, model.expr(incident.operand)?);
    let (instances, length) = (repeated_block(model, list), length(&incident.found));
    if let ExprKind::Index(_, key) = &access.kind {
        if let Some(edit) = from_the_end(model, list, key) {
            return Some(vec![Fix::plausible("count from the end", [edit]).extending()]);
        }
        if length == 1 && key.is_count_index() && instances.is_some_and(|block| is_switched(model, block)) {
            return Some(vec![Fix::plausible("read its one instance", [Edit::replace(key.span, "0")]).extending()]);
        }
    }
    if instances.is_none() || length > 0 {
        return None;
    }
    Some(fallbacks(model, access))
}

/// The resource or module call that `list` is the instances of, or a splat over.
fn repeated_block<'a>(model: &Model<'a>, list: &Expr) -> Option<&'a Block> {
    named_block(model, if let ExprKind::Splat(splat) = &list.kind { &splat.source } else { list })
}

fn length(list: &Value) -> usize {
    match list.ty() {
        Type::Tuple(elements) => elements.len(),
        _ => list.members().count(),
    }
}

/// `list[length(list)]` and `list[-1]` are both meant for the last element.
fn from_the_end(model: &Model<'_>, list: &Expr, key: &Expr) -> Option<Edit> {
    if let Some([measured]) = key.args_of("length")
        && model.same_code(measured, list)
    {
        return Some(Edit::after(key.span, " - 1"));
    }
    let ExprKind::Unary(UnaryOp::Negate, back) = &key.kind else { return None };
    Some(Edit::replace(key.span, format!("length({}) - {}", model.edit().text(list), model.edit().text(back))))
}

fn fallbacks(model: &Model<'_>, access: &Expr) -> Vec<Fix> {
    if let Some(fix) = expected_null(model, access) {
        return vec![fix];
    }
    let Some(site) = model.site(access.span).map(|site| site.with_steps()) else { return Vec::new() };
    let edits = |fallback: &str| model.edit().wrap(site.expr, "try(", &format!(", {fallback})"));
    let fix = |fallback: &str| Fix::plausible(format!("fall back to `{fallback}`"), edits(fallback)).extending();
    let Some(readers) = model.readers_of_local(&site) else { return vec![fix("null").guess_if(!site.is_in_output())] };
    let is_only_shown =
        |reader: &&Expr| model.site(reader.span).is_some_and(|site| site.is_in_output() && site.is_whole());
    if readers.iter().all(is_only_shown) {
        return vec![fix("null")];
    }
    // A null that is at once refused by a function only moves the failure.
    if site.outermost().parent().is_some_and(|parent| matches!(parent.kind, ExprKind::Call(_))) {
        return vec![fix("null").only_offered()];
    }
    ["null", "\"\""].map(|fallback| fix(fallback).if_it_plans_as(edits("\"?\""))).into()
}
