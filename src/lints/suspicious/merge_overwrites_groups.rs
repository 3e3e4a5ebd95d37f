//! `merge` of grouped maps keeps only the last group for each key.

use crate::edit::{Edit, Fix};
use crate::eval::{Oddity, Problem};
use crate::repair::reshape::as_list;
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, definition, grouping, shape_of};
use crate::syntax::{Call, Expr, ExprKind, For};
use crate::value::Shape;

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "merge-overwrites-groups",
    summary: "`merge` of grouped maps keeps only the last group for each key",
    explanation: "`merge` replaces a key's whole value, so the earlier map's members are lost. One grouping over all \
        the elements keeps them.",
    caveat: "Unsafe: the groups gain members, and replacing them may be meant.",
    before: r#"
locals {
  old     = [{ tier = "web", name = "a" }]
  new     = [{ tier = "web", name = "b" }]
  by_tier = merge({ for s in local.old : s.tier => s... }, { for s in local.new : s.tier => s... })
}
"#,
    after: r#"
locals {
  old     = [{ tier = "web", name = "a" }]
  new     = [{ tier = "web", name = "b" }]
  by_tier = { for s in concat(local.old, local.new) : s.tier => s... }
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::Overwritten(key)) = &incident.problem else { return None };
    let (maker, _) = grouping(model, &incident.found)?;
    let merge = model.expr(incident.site)?;
    let ExprKind::Call(call) = &merge.kind else { return None };
    let is_grouped =
        |arg: &Expr| model.values(arg).iter().all(|map| map.members().all(|group| grouping(model, group).is_some()));
    // A literal after the groups is an override, and meant as one.
    if !call.expands && !call.args.iter().all(is_grouped) {
        return None;
    }

    let which = key
        .as_ref()
        .map_or_else(|| "any group whose key".to_owned(), |key| format!("the group {}, which", incident.quote(key)));
    Some(
        Finding::new(merge.span, format!("`merge` drops {which} a later map has too"))
            .related(maker.span, "the groups are made here"),
    )
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let merge = model.expr(incident.site)?;
    let ExprKind::Call(call) = &merge.kind else { return None };
    let edits = as_one_loop(model, merge, call).unwrap_or_else(|| regrouped(model, merge, call));
    let fix = Fix::evident("group all the elements at once", edits);
    Some(vec![fix.unsafe_because("the groups would gain the members that are lost today")])
}

/// Where the loops differ only in their collections, one loop over all of them.
fn as_one_loop(model: &Model<'_>, merge: &Expr, call: &Call) -> Option<Vec<Edit>> {
    let loops: Vec<(&Expr, &For)> = call
        .args
        .iter()
        .map(|arg| model.expr(arg.span).map(|arg| definition(model, arg)).and_then(|arg| Some((arg, arg.as_for()?))))
        .collect::<Option<_>>()?;
    let name = &loops.first()?.1.head.value.name;
    let body = |(expr, for_): &(&Expr, &For)| {
        if !for_.groups || for_.head.key.is_some() {
            return None;
        }
        let renames: Vec<Edit> =
            expr.uses_of(&for_.head.value.name).iter().map(|part| Edit::replace(part.span, name.as_str())).collect();
        let text = |part: &Expr| model.edit().text_with(part.span, &renames);
        let filter = for_.condition.as_ref().map(|filter| format!(" if {}", text(filter))).unwrap_or_default();
        Some(format!("{} => {}...{filter}", text(for_.key.as_ref()?), text(&for_.value)))
    };
    let shared = body(loops.first()?).filter(|first| loops.iter().all(|other| body(other).as_ref() == Some(first)))?;
    let known = |(_, for_): &(&Expr, &For)| match shape_of(model, &for_.head.collection) {
        Shape::Unknown => None,
        _ => Some(as_list(model, &for_.head.collection)),
    };
    let head = format!("for {name} in concat({})", loops.iter().map(known).collect::<Option<Vec<_>>>()?.join(", "));
    Some(vec![model.edit().replace(
        merge,
        &model.edit().fit(merge, format!("{{ {head} : {shared} }}"), || format!("{{\n{head} :\n{shared}\n}}")),
    )])
}

/// Takes any grouped maps apart, and groups their members again.
fn regrouped(model: &Model<'_>, merge: &Expr, call: &Call) -> Vec<Edit> {
    let [pair, groups, key, members, member] =
        ["pair", "groups", "key", "members", "member"].map(|hint| model.edit().fresh_name(hint, merge));
    let listed =
        |args: &[Expr]| format!("[{}]", args.iter().map(|arg| model.edit().text(arg)).collect::<Vec<_>>().join(", "));
    let maps = match &*call.args {
        [only] if call.expands => model.edit().text(only),
        [rest @ .., last] if call.expands => format!("concat({}, {})", listed(rest), model.edit().text(last)),
        args => listed(args),
    };
    let pairs = format!(
        "for {key}, {members} in {groups} : [for {member} in {members} : {{ key = {key}, member = {member} }}]"
    );
    let rows = format!("flatten([\nfor {groups} in {maps} : [\n{pairs}\n]\n])");
    vec![model.edit().replace(merge, &format!("{{\nfor {pair} in {rows} : {pair}.key => {pair}.member...\n}}"))]
}
