//! A `for` expression makes the same key twice.

use crate::edit::{Edit, Fix, attribute_step};
use crate::eval::Problem;
use crate::repair::current::unquoted;
use crate::repair::keys::{Join, candidates};
use crate::repair::nesting::{is_list, repeats_elements};
use crate::rule::{Causality, Docs, FaultRule, Finding, Group, blame};
use crate::semantic::{Incident, Model, each_uses};
use crate::syntax::{Expr, For, Site, parse_expr};
use crate::terraform::Demand;
use crate::value::{Name, Type};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::DuplicateKey(key) = &incident.problem else { return None };
    let causality =
        if is_read_as_groups(model, model.expr(incident.site)?) { Causality::Cause } else { Causality::Independent };
    Some(
        blame(model, incident, format!("this `for` makes the key {} more than once", incident.quote(key)))
            .causality(causality),
    )
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let expr = model.expr(incident.site)?;
    let for_ = expr.as_for()?;
    let key = for_.key.as_ref()?;
    let rekeyed = if key.is_constant() { unquoted(model, key) } else { finer(model, expr, for_) };
    let grouped = Fix::evident("group the values by key", [Edit::after(for_.value.span, "...")]);
    Some(rekeyed.into_iter().chain([grouped.guess_if(!is_read_as_groups(model, expr))]).collect())
}

fn finer(model: &Model<'_>, expr: &Expr, for_: &For) -> Option<Fix> {
    let (key, collection) = (for_.key.as_ref()?, &for_.head.collection);
    let lists = model.values(collection);

    if lists.iter().any(|list| repeats_elements(list)) && for_.head.key.is_none() {
        return Some(Fix::plausible("take equal elements once", model.edit().call("distinct", collection)));
    }
    let names = candidates(&lists, &Type::Unknown);
    let pairs =
        names.iter().enumerate().flat_map(|(at, first)| names[at + 1..].iter().map(move |second| vec![first, second]));
    let is_identity = |name: &Name| {
        lists
            .iter()
            .flat_map(|list| list.members())
            .all(|element| element.get(name).is_some_and(|value| value.as_str().is_some()))
    };
    let mut options: Vec<Vec<&Name>> = names.iter().map(|name| vec![name]).chain(pairs).collect();
    options.sort_by_key(|more| !more.iter().all(|name| is_identity(name)));
    let (more, join) = options
        .into_iter()
        .find_map(|more| Join::for_tables(&key_tables(model, for_, &more)?).map(|join| (more, join)))?;
    let parts: Vec<String> = std::iter::once(model.edit().text(key.bare()))
        .chain(more.iter().map(|name| format!("{}{}", for_.head.value.name, attribute_step(name))))
        .collect();
    let added = more.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ");
    // Two entries that differ only in a number or a switch are more likely one entry written twice.
    let fix = Fix::plausible(format!("add {added} to the key"), [Edit::replace(key.span, join.code(&parts))])
        .guess_if(!more.iter().all(|name| is_identity(name)) || shows_keys(model, expr));
    Some(fix.unsafe_if(model.has_unseen_values(collection), "instances under the old keys may exist"))
}

/// For each context, each key that the loop makes there, followed by these attributes of its element.
fn key_tables(model: &Model<'_>, for_: &For, attributes: &[&Name]) -> Option<Vec<Vec<Vec<Name>>>> {
    let key = for_.key.as_ref()?;
    let element = parse_expr(&for_.head.value.name).ok()?;
    let mut tables = Vec::new();
    for context in model.concrete_contexts(key.span) {
        let mut rows = Vec::new();
        for (key, element) in model.samples_in(context, key.span).iter().zip(model.answers_in(context, key, &element)) {
            if element.fails {
                return None;
            }
            let more = attributes.iter().map(|name| element.sample.value.get(name)?.to_text());
            rows.push(std::iter::once(key.value.to_text()).chain(more).collect::<Option<_>>()?);
        }
        tables.push(rows);
    }
    Some(tables)
}

/// Whether a map's values are no lists, and yet are read as lists.
fn is_read_as_groups(model: &Model<'_>, map: &Expr) -> bool {
    let Some(site) = model.site(map.span).filter(|site| site.is_whole()) else { return false };
    let uses = model.readers_of_local(&site).unwrap_or_else(|| vec![site.expr]);
    let values = uses.iter().filter_map(|reader| model.site(reader.span)).flat_map(|site| {
        match (site.parent(), site.blocks.first()) {
            (Some(parent), _) if parent.base().is_some() || parent.args_of("lookup").is_some() => vec![parent],
            (None, Some(block)) if site.is_in_for_each() => each_uses(model, block, "value"),
            _ => Vec::new(),
        }
    });
    let demands: Vec<Demand> = values.map(|value| model.demand(value)).collect();
    let holds_lists = map.as_for().is_some_and(|for_| model.values(&for_.value).into_iter().any(is_list));
    !holds_lists && demands.contains(&Demand::Many) && !demands.contains(&Demand::One)
}

/// Whether the keys are anything more than the addresses of instances.
fn shows_keys(model: &Model<'_>, map: &Expr) -> bool {
    let Some(site) = model.site(map.span).map(|site| site.outermost()).filter(|site| site.is_whole()) else {
        return true;
    };
    let only_addresses = |site: &Site<'_>| match site.blocks[..] {
        [block] => site.is_whole() && site.is_in_for_each() && each_uses(model, block, "key").is_empty(),
        _ => false,
    };
    let Some(readers) = model.readers_of_local(&site) else { return !only_addresses(&site) };
    readers.is_empty()
        || !readers.iter().all(|reader| model.site(reader.span).is_some_and(|site| only_addresses(&site)))
}
