//! A block repeats over parents, but its body wants one child.

use crate::edit::Fix;
use crate::eval::{Problem, Refusal, Role};
use crate::repair::flatten::{children_path, flatten_then_map, repetition};
use crate::repair::nesting::{is_list, unflattened_rows};
use crate::rule::{Causality, Docs, FaultRule, Finding, Group, blame, code};
use crate::semantic::{Incident, Model, elements_have, enclosing_block, grouping, is_singleton, written_part};
use crate::syntax::{Block, Expr};
use crate::terraform::Demand;
use crate::value::{Shape, Step, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "loop-needs-flatten",
    summary: "A block repeats over parents, but its body wants one child",
    explanation: "`for_each` or `count` gives one instance for each parent, while the body uses its whole list of \
        children as if it were one. The fix flattens the pairs into a local, keys them by parent and child, \
        checks the keys for collisions in every environment, and rewrites the body's references.",
    caveat: "In running text the list may be meant to be joined, so the choice is left to you. Unsafe if an \
        environment has working instances today.",
    before: r#"
locals {
  teams = {
    retail  = { members = ["shop", "returns"] }
    finance = { members = ["billing"] }
  }
}

resource "terraform_data" "folder" {
  for_each = local.teams
  input    = "${each.key}/${each.value.members}"
}
"#,
    after: r#"
locals {
  teams = {
    retail  = { members = ["shop", "returns"] }
    finance = { members = ["billing"] }
  }

  team_members = flatten([
    for team_key, team in local.teams : [
      for member in team.members : {
        team_key = team_key
        member   = member
      }
    ]
  ])
}

resource "terraform_data" "folder" {
  for_each = { for member in local.team_members : "${member.team_key}-${member.member}" => member }
  input    = "${each.value.team_key}/${each.value.member}"
}
"#,
};

/// A parent's children, used where one of them belongs.
struct Children<'a> {
    expr: &'a Expr,
    block: &'a Block,
    /// Whether the use can only mean one child.
    means_one: bool,
}

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Children { expr, block, .. } = children(model, incident)?;
    let message = format!("{} holds all of a parent's children, but one is wanted", code(model, expr.span));
    let finding = blame(model, incident, message)
        .related(repetition(block)?.value.span, "this makes one instance for each parent");
    Some(finding.causality(Causality::Cause))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Children { expr, block, means_one } = children(model, incident)?;
    // In `members = lower(each.value.members)` the argument takes them all, and the call lacks a loop.
    let argument = &model.site(expr.span)?.attribute.key.name;
    let is_wanted_whole = block.kind.name != "module" && expr.as_member().is_some_and(|member| argument == member.name);
    Some(vec![flatten_then_map(model, block, expr)?.guess_if(!means_one || is_wanted_whole)])
}

fn children<'a>(model: &Model<'a>, incident: &Incident<'_>) -> Option<Children<'a>> {
    let (used, found) = use_of_one(model, incident)?;
    let expr = match used.bare().as_tuple() {
        Some([only]) => only.bare(),
        _ => used.bare(),
    };
    let block = enclosing_block(model, expr).filter(|block| repetition(block).is_some())?;
    if children_path(expr)?.is_empty() && unflattened_rows(model, expr).is_some() {
        return None;
    }
    let is_many = |value: &Value| is_list(value) || (value.shape() == Shape::Mapping && expr.span == incident.operand);
    // Groups, extra brackets and lists of one have simpler repairs.
    if !model.all_values(expr).into_iter().any(is_many) || grouping(model, found).is_some() || is_singleton(model, expr)
    {
        return None;
    }
    let is_in_text =
        matches!(incident.problem, Problem::WrongType(Role::Template)) && is_running_text(model, model.parent(used)?);
    Some(Children { expr, block, means_one: !is_in_text })
}

/// In a name or path one child is meant; in running text, perhaps all of them.
fn is_running_text(model: &Model<'_>, template: &Expr) -> bool {
    let written = model.text(template.span).replace("[count.index]", "").replace(", count.index)", ")");
    !written.starts_with('"') || written.contains([' ', '=', ',', '['])
}

/// The expression that is used as a single thing, and its value.
fn use_of_one<'a, 'i>(model: &Model<'a>, incident: &'i Incident<'_>) -> Option<(&'a Expr, &'i Value)> {
    let (operand, found) = (model.expr(incident.operand)?, &incident.found);
    let wants_one = match &incident.problem {
        Problem::Input(input) => {
            let mismatch = input.errors.first()?;
            let wants_one = mismatch.wanted.shape() == Shape::Primitive || matches!(mismatch.wanted, Type::Object(_));
            if !wants_one || !is_list(&mismatch.found) || matches!(mismatch.path.last(), Some(Step::Index(_))) {
                return None;
            }
            return Some((written_part(model, incident.site, found, &mismatch.path)?, &mismatch.found));
        }
        Problem::Argument(argument) => {
            argument.mismatch.path.is_empty() && argument.wanted.shape() == Shape::Primitive && is_list(found)
        }
        Problem::NoAttributes(name) | Problem::NoSuchKey(name) => {
            elements_have(found, name) && model.demand(model.expr(incident.site)?) != Demand::Many
        }
        Problem::WrongType(Role::Template | Role::Key)
        | Problem::Call(_, Refusal::Argument { wanted: Type::String, .. }) => is_list(found),
        _ => false,
    };
    if wants_one { Some((operand, found)) } else { None }
}
