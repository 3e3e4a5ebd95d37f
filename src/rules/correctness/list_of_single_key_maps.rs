//! A list of one-key maps is iterated as if it were one map.

use crate::edit::Fix;
use crate::rules::repair::blame::code;
use crate::rules::repair::elements::definition;
use crate::rules::repair::nesting::is_split_map;
use crate::rules::{Cx, Docs, Finding, Incident, Standing};
use crate::syntax::Binder;

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let site = cx.site(incident.site).filter(|_| incident.problem.is_error())?;
    let mentions = |name: &str| site.expr.any(|part| part.as_name() == Some(name));
    let in_expression =
        site.binders().into_iter().filter(|(name, _)| mentions(name)).filter_map(|(_, binder)| match binder {
            Binder::LoopKey(head) | Binder::LoopValue(head) => Some(head),
            Binder::Dynamic(_) => None,
        });
    let for_each = site.blocks.first().and_then(|block| block.body.value("for_each")).filter(|_| mentions("each"));
    let of_block = for_each.and_then(|for_each| definition(cx, for_each).as_for()).map(|for_| &for_.head);
    let head =
        in_expression.chain(of_block).find(|head| head.key.is_some() && is_split_map(&cx.values(&head.collection)))?;
    let message =
        format!("{} is a list of one-key maps, so the loop's key is a position", code(cx, head.collection.span));
    let fix = Fix::evident("merge the maps into one", cx.edit.wrap(head.collection.bare(), "merge(", "...)"));
    Some(
        Finding::new(head.collection.span, message)
            .related(incident.site, "so this fails")
            .fix(fix)
            .standing(Standing::First),
    )
}
