//! An attribute is read from a group, which is a list.

use crate::edit::{Edit, Fix, attribute_step};
use crate::eval::{Problem, Refusal};
use crate::repair::nesting::is_list;
use crate::rule::{Docs, FaultRule, Finding, Group, code};
use crate::semantic::{Incident, Model, attribute_read, elements_have, grouping};
use crate::source::{Span, quote};
use crate::syntax::{Expr, ExprKind};
use crate::terraform::Demand;
use crate::value::Value;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

/// A read of one member's attribute from a whole group.
struct GroupRead<'a> {
    read: &'a Expr,
    /// The lists that it is applied to.
    groups: Vec<&'a Value>,
    /// The `for` with `...` that made them, if one is in sight.
    maker: Option<&'a Expr>,
}

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let GroupRead { read, maker, .. } = group_read(model, incident)?;
    let member = read.as_member()?;
    let message =
        format!("{} is a group of values, so it has no attribute `{}`", code(model, member.base.span), member.name);
    Some(Finding::new(read.span, message).related(maker.map(|maker| maker.span), "`...` makes each key's value a list"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let GroupRead { read, groups, maker } = group_read(model, incident)?;
    let group = read.as_member()?.base;
    let wants = model.demand(read);
    let in_list = model.parent(read).filter(|parent| {
        parent.as_tuple().is_some()
            || parent.as_for().is_some_and(|for_| for_.key.is_none() && for_.value.span == read.span)
    });
    let is_collected = is_lookup_by_key(read) && in_list.is_some();

    let mut fixes = Vec::new();
    if let Some(maker) = maker
        && wants != Demand::Many
        && !is_collected
        && is_needless(model, maker)
    {
        fixes.extend(ungrouped(model, maker));
    }
    let is_list_meant = wants == Demand::Many
        || is_collected
        || (is_lookup_by_key(read) && wants == Demand::Either)
        || in_list.is_some_and(|list| keyed_access(group).is_some() && model.demand(list) == Demand::Many);
    let own_name = maker.and_then(Expr::as_for).map(|for_| for_.head.value.name.as_str());
    let name = model.edit().fresh_name(own_name.filter(|name| name.len() > 2).unwrap_or("member"), read);
    fixes.extend(looped(model, read, &name, &groups, in_list).map(|fix| fix.guess_if(!is_list_meant)));
    fixes.push(Fix::guess("read the group's first member", model.edit().wrap(group, "", "[0]")));
    Some(fixes)
}

fn group_read<'a>(model: &Model<'a>, incident: &Incident<'_>) -> Option<GroupRead<'a>> {
    let read = match incident.problem {
        Problem::NoAttributes(_) | Problem::Call(_, Refusal::Argument { index: 0, .. }) => model.expr(incident.site)?,
        // An absent group fails before the read does.
        Problem::NoSuchKey(_) => attribute_read(model, model.expr(incident.site)?)?.0,
        _ => return None,
    };
    let member = read.as_member()?;
    let groups: Vec<&Value> = model.all_values(member.base).into_iter().filter(|value| is_list(value)).collect();
    let maker = groups.iter().copied().chain([&incident.found]).find_map(|group| Some(grouping(model, group)?.0));
    if maker.is_none() && !(is_lookup_by_key(read) && groups.iter().any(|group| elements_have(group, member.name))) {
        return None;
    }
    Some(GroupRead { read, groups, maker })
}

/// Whether this is `lookup(groups[key], ...)`.
fn is_lookup_by_key(read: &Expr) -> bool {
    matches!(read.args_of("lookup"), Some([group, ..]) if keyed_access(group).is_some())
}

/// Whether every group that a loop makes has one member.
fn is_needless(model: &Model<'_>, maker: &Expr) -> bool {
    let has_lone_members = |map: &&Value| !map.is_unknown() && map.members().all(|group| group.members().count() == 1);
    !model.has_unseen_values(maker) && model.values(maker).iter().all(has_lone_members)
}

/// The map and the key of `map[key]`, `map.key` or `lookup(map, key, ...)`.
fn keyed_access(group: &Expr) -> Option<(&Expr, Option<&Expr>)> {
    match &group.kind {
        ExprKind::Index(map, key) => Some((map, Some(key))),
        ExprKind::Attr(map, ..) if map.as_name().is_none() => Some((map, None)),
        _ => group.args_of("lookup").and_then(|args| Some((args.first()?, args.get(1)))),
    }
}

fn looped(model: &Model<'_>, read: &Expr, name: &str, groups: &[&Value], in_list: Option<&Expr>) -> Option<Fix> {
    let member = read.as_member()?;
    let group = match keyed_access(member.base) {
        Some((map, Some(key))) => format!("lookup({}, {}, [])", model.edit().text(map), model.edit().text(key)),
        _ => model.edit().text(member.base),
    };
    let is_always_there = groups.iter().any(|group| !group.is_unknown())
        && groups.iter().all(|group| group.is_unknown() || elements_have(group, member.name));
    let value = match member.default.filter(|default| !(default.is_null() && is_always_there)) {
        Some(default) => format!("lookup({name}, {}, {})", quote(member.name), model.edit().text(default)),
        None => format!("{name}{}", attribute_step(member.name)),
    };
    let is_flat = |list: &&Expr| model.parent(list).is_some_and(|parent| parent.args_of("flatten").is_some());
    let flatten =
        in_list.filter(|list| !is_flat(list)).map(|list| model.edit().call("flatten", list)).unwrap_or_default();
    Some(Fix::evident(
        "read it from every member of the group",
        flatten.into_iter().chain([model.edit().replace(read, &format!("[for {name} in {group} : {value}]"))]),
    ))
}

fn ungrouped(model: &Model<'_>, expr: &Expr) -> Option<Fix> {
    let rest = expr.as_for()?.value.span.until(expr.span.after());
    let dots = rest.start as usize + model.text(rest).find("...")?;
    Some(Fix::evident("remove the `...`, since no key repeats", [Edit::delete(Span::new(rest.file, dots..dots + 3))]))
}
