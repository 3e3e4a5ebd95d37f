//! A block repeats over parents, but its body wants one child.

use crate::eval::{Problem, Refusal, Role};
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{elements_have, enclosing_block, grouping, is_singleton};
use crate::rules::repair::flatten::{children_path, flatten_then_map};
use crate::rules::repair::nesting::is_list;
use crate::rules::repair::variable::written_part;
use crate::rules::{Cx, Docs, Finding, Incident, Standing};
use crate::syntax::Expr;
use crate::value::{Shape, Step, Type, Value};

pub const DOCS: Docs = Docs {
    name: "loop-needs-flatten",
    summary: "A block repeats over parents, but its body wants one child",
    explanation: "`for_each` gives one instance for each parent, while the body uses the parent's whole list of \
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
  for_each = { for row in local.team_members : "${row.team_key}-${row.member}" => row }
  input    = "${each.value.team_key}/${each.value.member}"
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let (used, found, is_evident) = use_of_one(cx, incident)?;
    let children = match used.bare().as_tuple() {
        Some([only]) => only.bare(),
        _ => used.bare(),
    };
    let block = enclosing_block(cx, children)?;
    let for_each = block.body.value("for_each")?;
    children_path(children)?;
    let values = cx.values(children);
    let is_many =
        |value: &&Value| is_list(value) || (value.shape() == Shape::Mapping && children.span == incident.operand);
    // Groups, extra brackets and lists of one have simpler repairs.
    if !values.iter().chain(&cx.open_values(children)).any(is_many)
        || grouping(cx, found).is_some()
        || is_singleton(cx, children)
    {
        return None;
    }
    // In `members = lower(each.value.members)` the argument takes them all, and the call lacks a loop.
    let argument = &cx.site(children.span)?.attribute.key.name;
    let is_wanted_whole =
        block.kind.name != "module" && children.as_member().is_some_and(|member| argument == member.name);
    let message = format!("{} holds all of a parent's children, but one is wanted", code(cx, children.span));
    let fix = flatten_then_map(cx, block, children).map(|fix| fix.guess_if(!is_evident || is_wanted_whole));
    Some(
        blame(cx, incident, message)
            .related(for_each.span, "this makes one instance for each parent")
            .fixes(fix)
            .standing(Standing::First),
    )
}

/// The expression that is used as a single thing, its value, and whether that can only mean one child.
fn use_of_one<'a, 'i>(cx: &Cx<'a>, incident: &'i Incident<'_>) -> Option<(&'a Expr, &'i Value, bool)> {
    let operand = cx.expr(incident.operand)?;
    match &incident.problem {
        Problem::Input(input) => {
            let mismatch = input
                .errors
                .first()
                .filter(|first| is_list(&first.found) && !matches!(first.path.last(), Some(Step::Index(_))))?;
            let wants_one = mismatch.wanted.shape() == Shape::Primitive || matches!(mismatch.wanted, Type::Object(_));
            Some((
                written_part(cx, incident.site, &incident.found, &mismatch.path).filter(|_| wants_one)?,
                &mismatch.found,
                true,
            ))
        }
        Problem::NoAttributes(name) | Problem::NoSuchKey(name) if elements_have(&incident.found, name) => {
            Some((operand, &incident.found, true))
                .filter(|_| cx.expr(incident.site).is_some_and(|read| demand(cx, read) != Demand::Many))
        }
        Problem::WrongType(Role::Template) if is_list(&incident.found) => {
            // In a name or path one child is meant; in running text, perhaps all of them.
            let template = cx.text(cx.site(operand.span)?.parent()?.span);
            Some((operand, &incident.found, template.starts_with('"') && !template.contains([' ', '=', ',', '['])))
        }
        Problem::WrongType(Role::Key) | Problem::Call(_, Refusal::Argument { wanted: Type::String, .. })
            if is_list(&incident.found) =>
        {
            Some((operand, &incident.found, true))
        }
        _ => None,
    }
}
