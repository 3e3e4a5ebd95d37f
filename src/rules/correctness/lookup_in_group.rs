//! An attribute is read from a group, which is a list.

use crate::edit::{Edit, Fix, attribute_step};
use crate::eval::{Problem, Refusal};
use crate::rules::repair::blame::code;
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{attribute_read, elements_have, grouping};
use crate::rules::repair::nesting::is_list;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::source::{Span, quote};
use crate::syntax::{Expr, ExprKind, For};
use crate::value::Value;

pub const DOCS: Docs = Docs {
    name: "lookup-in-group",
    summary: "An attribute is read from a group, which is a list",
    explanation: "A `for` with `...` maps each key to a list of values. `lookup(groups[key], \"attr\", null)` becomes \
        a loop over the group, with `[]` for an absent key, flattened into the list it stands in. Where \
        every group has one member and is read as that member, the `...` goes.",
    caveat: "Where a group has several members and one value is wanted, the choice is left to you.",
    before: r#"
locals {
  nets    = [{ tier = "web", cidr = "10.0.1.0/24" }, { tier = "web", cidr = "10.0.2.0/24" }]
  by_tier = { for net in local.nets : net.tier => net... }
  ranges  = [for tier in ["web", "db"] : lookup(local.by_tier[tier], "cidr", null)]
}
"#,
    after: r#"
locals {
  nets    = [{ tier = "web", cidr = "10.0.1.0/24" }, { tier = "web", cidr = "10.0.2.0/24" }]
  by_tier = { for net in local.nets : net.tier => net... }
  ranges  = flatten([for tier in ["web", "db"] : [for net in lookup(local.by_tier, tier, []) : net.cidr]])
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let read = match incident.problem {
        Problem::NoAttributes(_) | Problem::Call(_, Refusal::Argument { index: 0, .. }) => cx.expr(incident.site)?,
        // An absent group fails before the read does.
        Problem::NoSuchKey(_) => attribute_read(cx, cx.expr(incident.site)?)?.0,
        _ => return None,
    };
    let member = read.as_member()?;
    let groups: Vec<&Value> =
        cx.values(member.base).into_iter().chain(cx.open_values(member.base)).filter(|value| is_list(value)).collect();
    let maker = groups.iter().copied().chain([&incident.found]).find_map(|group| grouping(cx, group));
    let by_key = keyed_access(member.base);
    let is_lookup = read.args_of("lookup").is_some() && by_key.is_some();
    if maker.is_none() && !(is_lookup && groups.iter().any(|group| elements_have(group, member.name))) {
        return None;
    }
    let wants = demand(cx, read);
    let in_list = cx.site(read.span)?.parent().filter(|parent| {
        parent.as_tuple().is_some()
            || parent.as_for().is_some_and(|for_| for_.key.is_none() && for_.value.span == read.span)
    });
    let is_list_meant = wants == Demand::Many
        || in_list.is_some_and(|list| by_key.is_some() && demand(cx, list) == Demand::Many)
        || (is_lookup && (in_list.is_some() || wants == Demand::Either));
    let is_needless = maker.is_some_and(|(expr, _)| {
        !cx.has_unseen_values(expr)
            && cx
                .values(expr)
                .iter()
                .all(|map| !map.is_unknown() && map.members().all(|group| group.members().count() == 1))
    });
    let name = maker.map_or_else(|| "member".to_owned(), |(_, for_)| for_.head.value.name.to_string());
    let looped =
        looped(cx, read, &cx.edit.fresh_name(if name.len() > 2 { &name } else { "member" }, read), &groups, in_list)
            .map(|fix| fix.guess_if(!is_list_meant));
    let ungrouped = maker
        .filter(|_| is_needless && !(is_lookup && in_list.is_some()) && wants != Demand::Many)
        .and_then(|(expr, for_)| ungrouped(cx, expr, for_));
    let first = Fix::guess("read the group's first member", cx.edit.wrap(member.base, "", "[0]"));
    let message =
        format!("{} is a group of values, so it has no attribute `{}`", code(cx, member.base.span), member.name);
    let finding = Finding::new(read.span, message)
        .related(maker.map(|(expr, _)| expr.span), "`...` makes each key's value a list");
    Some(finding.fixes(ungrouped).fixes(looped).fix(first))
}

/// The map and the key of `map[key]`, `map.key` or `lookup(map, key, ...)`.
fn keyed_access(group: &Expr) -> Option<(&Expr, Option<&Expr>)> {
    match &group.kind {
        ExprKind::Index(map, key) => Some((map, Some(key))),
        ExprKind::Attr(map, _) if map.as_name().is_none() => Some((map, None)),
        _ => group.args_of("lookup").and_then(|args| Some((args.first()?, args.get(1)))),
    }
}

fn looped(cx: &Cx<'_>, read: &Expr, name: &str, groups: &[&Value], in_list: Option<&Expr>) -> Option<Fix> {
    let member = read.as_member()?;
    let group = match keyed_access(member.base) {
        Some((map, Some(key))) => format!("lookup({}, {}, [])", cx.edit.text(map), cx.edit.text(key)),
        _ => cx.edit.text(member.base),
    };
    let is_always_there = groups.iter().any(|group| !group.is_unknown())
        && groups.iter().all(|group| group.is_unknown() || elements_have(group, member.name));
    let value = match member.default.filter(|default| !(default.is_null() && is_always_there)) {
        Some(default) => format!("lookup({name}, {}, {})", quote(member.name), cx.edit.text(default)),
        None => format!("{name}{}", attribute_step(member.name)),
    };
    let is_flat = |list: &&Expr| {
        cx.site(list.span).and_then(|site| site.parent()).is_some_and(|parent| parent.args_of("flatten").is_some())
    };
    let flatten = in_list.filter(|list| !is_flat(list)).map(|list| cx.edit.call("flatten", list)).unwrap_or_default();
    Some(Fix::evident(
        "read it from every member of the group",
        flatten.into_iter().chain([cx.edit.replace(read, &format!("[for {name} in {group} : {value}]"))]),
    ))
}

fn ungrouped(cx: &Cx<'_>, expr: &Expr, for_: &For) -> Option<Fix> {
    let rest = for_.value.span.until(expr.span.after());
    let dots = rest.start as usize + cx.text(rest).find("...")?;
    Some(Fix::evident("remove the `...`, since no key repeats", [Edit::delete(Span::new(rest.file, dots..dots + 3))]))
}
