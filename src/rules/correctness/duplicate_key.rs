//! A `for` expression makes the same key twice.

use crate::edit::{Edit, Fix, attribute_step};
use crate::eval::Problem;
use crate::project::Symbol;
use crate::rules::repair::blame::blame;
use crate::rules::repair::current::unquoted;
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::each_uses;
use crate::rules::repair::keys::{Join, candidates};
use crate::rules::repair::nesting::{is_list, repeats_elements};
use crate::rules::{Cx, Docs, Finding, Incident, Standing};
use crate::syntax::{Expr, For, Site};
use crate::value::{Name, Type, Value};

pub const DOCS: Docs = Docs {
    name: "duplicate-key",
    summary: "A `for` expression makes the same key twice",
    explanation: "Where the map only feeds a `for_each` whose body never shows the key, the attribute that tells the \
        elements apart joins the key. Elements that are wholly alike are taken once. Values that are read as lists \
        are grouped.",
    caveat: "Otherwise a finer key, grouping, or a slip in the data could be meant, and the choice is left to \
        you. A new key is unsafe if any environment has instances under the old one.",
    before: r#"
locals {
  links = [{ zone = "a", peer = "x" }, { zone = "a", peer = "y" }]
}

resource "terraform_data" "link" {
  for_each = { for link in local.links : link.zone => link }
  input    = each.value.peer
}
"#,
    after: r#"
locals {
  links = [{ zone = "a", peer = "x" }, { zone = "a", peer = "y" }]
}

resource "terraform_data" "link" {
  for_each = { for link in local.links : "${link.zone}-${link.peer}" => link }
  input    = each.value.peer
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::DuplicateKey(key) = &incident.problem else { return None };
    let expr = cx.expr(incident.site)?;
    let for_ = expr.as_for()?;
    let is_read_as_groups = is_read_as_groups(cx, expr);
    let grouped =
        Fix::evident("group the values by key", [Edit::after(for_.value.span, "...")]).guess_if(!is_read_as_groups);
    let finding = blame(cx, incident, format!("this `for` makes the key {} more than once", incident.quote(key)));
    let finding = finding.standing(if is_read_as_groups { Standing::First } else { Standing::Normal });
    let rekeyed = match for_.key.as_ref()? {
        key if key.is_constant() => unquoted(cx, key),
        _ => finer(cx, expr, for_),
    };
    Some(finding.fixes(rekeyed).fix(grouped))
}

fn finer(cx: &Cx<'_>, expr: &Expr, for_: &For) -> Option<Fix> {
    let (key, collection) = (for_.key.as_ref()?, &for_.head.collection);
    let lists = cx.values(collection);
    let element = Some(key.bare().root()).filter(|root| root.as_name() == Some(&for_.head.value.name));
    let element = element.or(Some(&for_.value).filter(|value| value.as_name() == Some(&for_.head.value.name)));
    let tables = |more: &[&Name]| -> Option<Vec<Vec<Vec<Name>>>> {
        let contexts = cx.samples_by_context(key.span).filter(|(context, _)| context.environment.is_some());
        contexts
            .map(|(context, keys)| {
                let elements: Vec<&Value> = match element {
                    Some(element) => cx.samples_in(context, element.span).iter().map(|sample| &sample.value).collect(),
                    // Without a filter, the nth key belongs to the nth element.
                    None => cx
                        .samples_in(context, collection.span)
                        .iter()
                        .flat_map(|sample| sample.value.members())
                        .collect(),
                };
                let rows = Some(keys.iter().zip(&elements)).filter(|_| keys.len() == elements.len())?;
                rows.map(|(key, element)| {
                    std::iter::once(key.value.to_text())
                        .chain(more.iter().map(|name| element.get(name)?.to_text()))
                        .collect()
                })
                .collect()
            })
            .collect()
    };

    if lists.iter().any(|list| repeats_elements(list)) && for_.head.key.is_none() {
        return Some(Fix::plausible("take equal elements once", cx.edit.call("distinct", collection)));
    }
    let names = candidates(&lists, &Type::Unknown);
    let pairs =
        names.iter().enumerate().flat_map(|(at, first)| names[at + 1..].iter().map(move |second| vec![first, second]));
    let is_identity = |name: &Name| {
        name.contains("port")
            || lists
                .iter()
                .flat_map(|list| list.members())
                .all(|element| element.get(name).is_some_and(|value| value.as_str().is_some()))
    };
    let mut options: Vec<Vec<&Name>> = names.iter().map(|name| vec![name]).chain(pairs).collect();
    options.sort_by_key(|more| !more.iter().all(|name| is_identity(name)));
    let (more, join) =
        options.into_iter().find_map(|more| Join::for_tables(&tables(&more)?).map(|join| (more, join)))?;
    let parts: Vec<String> = std::iter::once(cx.edit.text(key.bare()))
        .chain(more.iter().map(|name| format!("{}{}", for_.head.value.name, attribute_step(name))))
        .collect();
    let added = more.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ");
    // Two entries that differ only in a number or a switch are more likely one entry written twice.
    let fix = Fix::plausible(format!("add {added} to the key"), [Edit::replace(key.span, join.code(&parts))])
        .guess_if(!more.iter().all(|name| is_identity(name)) || shows_keys(cx, expr));
    Some(fix.unsafe_if(cx.has_unseen_values(collection), "instances under the old keys may exist"))
}

/// Whether a map's values are no lists, and yet are read as lists.
fn is_read_as_groups(cx: &Cx<'_>, map: &Expr) -> bool {
    let Some(site) = cx.site(map.span).filter(|site| site.parents.is_empty()) else { return false };
    let uses = match (site.blocks.first(), cx.module(map.span)) {
        (Some(block), Some(module)) if block.kind.name == "locals" => {
            cx.references(module.id, &Symbol::Local(site.attribute.key.name.clone()))
        }
        _ => vec![site.expr],
    };
    let values = uses.iter().filter_map(|reader| cx.site(reader.span)).flat_map(|site| {
        match (site.parent(), site.blocks.first()) {
            (Some(parent), _) if parent.base().is_some() || parent.args_of("lookup").is_some() => vec![parent],
            (None, Some(block)) if site.attribute.key.name == "for_each" => each_uses(cx, block, "value"),
            _ => Vec::new(),
        }
    });
    let demands: Vec<Demand> = values.map(|value| demand(cx, value)).collect();
    let holds_lists = map.as_for().is_some_and(|for_| cx.values(&for_.value).into_iter().any(is_list));
    !holds_lists && demands.contains(&Demand::Many) && !demands.contains(&Demand::One)
}

/// Whether the keys are anything more than the addresses of instances.
fn shows_keys(cx: &Cx<'_>, map: &Expr) -> bool {
    let Some(site) = cx.site(map.span).map(|site| site.outermost()).filter(|site| site.parents.is_empty()) else {
        return true;
    };
    let only_addresses = |site: &Site<'_>| match site.blocks[..] {
        [block] => {
            site.parents.is_empty() && site.attribute.key.name == "for_each" && each_uses(cx, block, "key").is_empty()
        }
        _ => false,
    };
    match (site.blocks.first(), cx.module(map.span)) {
        (Some(block), Some(module)) if block.kind.name == "locals" => {
            let readers = cx.references(module.id, &Symbol::Local(site.attribute.key.name.clone()));
            readers.is_empty()
                || !readers.iter().all(|reader| cx.site(reader.span).is_some_and(|site| only_addresses(&site)))
        }
        _ => !only_addresses(&site),
    }
}
