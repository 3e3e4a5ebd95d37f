//! A list of one-key maps is iterated as if it were one map.

use crate::edit::Fix;
use crate::repair::nesting::is_split_map;
use crate::rule::{Causality, Docs, FaultRule, Finding, Group, code};
use crate::semantic::{Incident, Model, definition};
use crate::syntax::{Binder, Expr};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "list-of-single-key-maps",
    summary: "A list of one-key maps is iterated as if it were one map",
    explanation: "In `for key, value in list`, the key is the position and the value is the whole one-key map. \
        `merge(list...)` makes the map that the loop expects.",
    caveat: "Always safe: the loop's result fails as it stands.",
    before: r#"
locals {
  ports = [{ web = 80 }, { tls = 443 }]
  rules = [for name, port in local.ports : "${name}/${port}"]
}
"#,
    after: r#"
locals {
  ports = [{ web = 80 }, { tls = 443 }]
  rules = [for name, port in merge(local.ports...) : "${name}/${port}"]
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let list = split_map(model, incident)?.span;
    let message = format!("{} is a list of one-key maps, so the loop's key is a position", code(model, list));
    Some(Finding::new(list, message).related(incident.site, "so this fails").causality(Causality::Cause))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let list = split_map(model, incident)?.bare();
    Some(vec![Fix::evident("merge the maps into one", model.edit().wrap(list, "merge(", "...)"))])
}

/// The list of one-key maps that a loop takes keys from, if the failing code depends on such a loop.
fn split_map<'a>(model: &Model<'a>, incident: &Incident<'_>) -> Option<&'a Expr> {
    let site = model.site(incident.site)?;
    let mentions = |name: &str| !site.expr.uses_of(name).is_empty();
    let mut loops = Vec::new();
    for (name, binder) in site.binders() {
        if let Binder::LoopKey(head) | Binder::LoopValue(head) = binder
            && mentions(name)
        {
            loops.push(head);
        }
    }
    if mentions("each")
        && let Some(for_each) = site.blocks.first().and_then(|block| block.for_each())
    {
        loops.extend(definition(model, for_each).as_for().map(|for_| &for_.head));
    }
    let head = loops.into_iter().find(|head| head.key.is_some() && is_split_map(&model.values(&head.collection)))?;
    Some(&head.collection)
}
