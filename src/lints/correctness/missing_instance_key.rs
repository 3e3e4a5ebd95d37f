//! A resource or module with `count` or `for_each` is read without an instance key.

use crate::edit::{Edit, Evidence, Fix};
use crate::repair::current::{keys_in_scope, keys_of};
use crate::rule::{Docs, FaultRule, Finding, Group, code};
use crate::semantic::{Incident, Model, is_switched, named_block, without_toset};
use crate::source::quote;
use crate::syntax::{Block, Expr, ExprKind};
use crate::terraform::{Demand, Repetition};
use crate::value::{Shape, Truth, Type, Value};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "missing-instance-key",
    summary: "A resource or module with `count` or `for_each` is read without an instance key",
    explanation: "A block that is switched on and off gets `[0]`. One that repeats as the reader does gets the \
        reader's index or key. Where a list is wanted, every instance is read. An index on a block with one \
        instance is removed.",
    caveat: "Where nothing shows which of several instances is meant, the choice is left to you.",
    before: r#"
resource "terraform_data" "vault" {
  count = terraform.workspace == "prod" ? 1 : 0
}

resource "terraform_data" "backup" {
  count = terraform.workspace == "prod" ? 1 : 0
  input = terraform_data.vault.id
}
"#,
    after: r#"
resource "terraform_data" "vault" {
  count = terraform.workspace == "prod" ? 1 : 0
}

resource "terraform_data" "backup" {
  count = terraform.workspace == "prod" ? 1 : 0
  input = terraform_data.vault[0].id
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let block = named_block(model, model.expr(incident.operand)?)?;
    let name = code(model, incident.operand);
    let message = match Repetition::of(block) {
        Repetition::Single => format!("{name} has no `count`, so it takes no index"),
        Repetition::Count(_) => format!("{name} has `count`, so an instance must be chosen"),
        Repetition::ForEach(_) => format!("{name} has `for_each`, so an instance must be chosen"),
    };
    Some(Finding::new(incident.site, message).related(block.header(), "it is declared here"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let (read, base) = (model.expr(incident.site)?, model.expr(incident.operand)?);
    let block = named_block(model, base)?;
    if Repetition::of(block).is_single() {
        return Some(vec![Fix::evident("remove the index", [Edit::delete(base.span.until(read.span.after()))])]);
    }
    Some(keys(model, block, read, base))
}

fn keys(model: &Model<'_>, block: &Block, read: &Expr, base: &Expr) -> Vec<Fix> {
    let indexed =
        |key: &str| Fix::plausible(format!("read instance `[{key}]`"), [Edit::after(base.span, format!("[{key}]"))]);
    let Some(site) = model.site(read.span) else { return Vec::new() };
    let whole = site.with_steps().expr;
    if matches!(site.blocks[..], [own, inner, ..] if own.span == block.span && matches!(inner.kind.name.as_str(), "provisioner" | "connection"))
    {
        return vec![Fix::evident("read `self`", [Edit::replace(base.span, "self")])];
    }
    // A provisioner that runs at destroy may read nothing but `self`.
    if site.runs_on_destroy() {
        return Vec::new();
    }
    if let Some(fix) = moved_key(model, block, read, base) {
        return vec![fix];
    }
    let reader = site.blocks.first().map_or(Repetition::Single, |reader| Repetition::of(reader));
    let is_output = site.is_in_output() && site.outermost().with_steps().is_whole();
    let wants_all = model.demand(whole) == Demand::Many && !may_be_a_list(model, base, read);
    let brackets = model
        .user(whole)
        .filter(|parent| matches!(parent.as_tuple(), Some([_])) && model.demand(parent) == Demand::Many);
    match (Repetition::of(block), reader) {
        // An output is read whether the block is on or off.
        (Repetition::Count(count), _)
            if is_switched(model, block) && !wants_all && is_only_shown(model, whole, 2) && !count.is_constant() =>
        {
            let code = format!("try({}, null)", model.edit().text_with(whole.span, &indexed("0").edits));
            vec![Fix::evident("read instance `[0]`, or null without one", [model.edit().replace(whole, &code)])]
        }
        (Repetition::Count(_), _) if is_switched(model, block) && !wants_all => {
            vec![indexed("0").with_evidence(Evidence::Evident)]
        }
        (Repetition::Count(own), Repetition::Count(other)) if !wants_all && same_values(model, own, other) => {
            vec![indexed("count.index")]
        }
        (Repetition::Count(_), Repetition::Single) if let Some(brackets) = brackets => {
            let edits = model.edit().unwrap(brackets, whole).into_iter().chain([Edit::after(base.span, "[*]")]);
            vec![Fix::plausible("read every instance", edits), indexed("0").only_offered()]
        }
        (Repetition::Count(_), _) => {
            vec![
                Fix::plausible("read every instance", [Edit::after(base.span, "[*]")])
                    .guess_if(!wants_all && !is_output),
                indexed("0").only_offered(),
            ]
        }
        (Repetition::ForEach(own), Repetition::ForEach(other))
            if !wants_all && (same_values(model, own, other) || model.same_code(other, base)) =>
        {
            vec![indexed("each.key")]
        }
        _ => {
            let attribute = read
                .as_member()
                .map(|member| member.name)
                .filter(|name| model.values(base).iter().any(|instances| instances.get(name).is_some()));
            let all = Fix::plausible(
                "read every instance",
                [Edit::before(base.span, "values("), Edit::after(base.span, ")[*]")],
            )
            .guess_if(!wants_all);
            match attribute {
                Some(key) => vec![Fix::evident(
                    "write the key in brackets",
                    [Edit::replace(base.span.until(read.span.after()), format!("[{}]", quote(key)))],
                )],
                None if wants_all => vec![all],
                None => named_keys(model, block, read).iter().map(|key| indexed(key)).chain([all]).collect(),
            }
        }
    }
}

/// In `x.id[count.index]` the key is there, one step too late.
fn moved_key(model: &Model<'_>, block: &Block, read: &Expr, base: &Expr) -> Option<Fix> {
    let indexed = model.parent(read)?;
    let ExprKind::Index(list, key) = &indexed.kind else { return None };
    let is_position_of_id = key.as_number().is_some() && read.as_member().is_some_and(|member| member.name == "id");
    if list.span != read.span || !(key.is_count_index() || key.is_each_key() || is_position_of_id) {
        return None;
    }
    // The index may be the attribute's own, and the one instance is what lacks its `[0]`.
    if is_switched(model, block) && may_be_a_list(model, base, read) {
        return None;
    }
    let step = read.span.until(indexed.span.after());
    Some(Fix::plausible("move the key to the instance", [Edit::after(base.span, model.text(step)), Edit::delete(step)]))
}

/// Whether a value ends in outputs as it is, alone or in a list or object, where null does no harm.
fn is_only_shown(model: &Model<'_>, value: &Expr, depth: usize) -> bool {
    let Some(site) = model.site(value.span).map(|site| site.with_steps().outermost()) else { return false };
    if !site
        .ancestors()
        .all(|parent| parent.as_object().is_some() || parent.as_tuple().is_some() || parent.args_of("merge").is_some())
    {
        return false;
    }
    match model.readers_of_local(&site) {
        Some(readers) => {
            depth > 0 && !readers.is_empty() && readers.iter().all(|reader| is_only_shown(model, reader, depth - 1))
        }
        None => site.is_in_output(),
    }
}

/// What names an instance where `read` stands: a key in scope, or else the only key that is written.
fn named_keys(model: &Model<'_>, block: &Block, read: &Expr) -> Vec<String> {
    let Some(for_each) = block.for_each() else { return Vec::new() };
    let in_scope = keys_in_scope(model, read, for_each);
    if !in_scope.is_empty() {
        return in_scope;
    }
    let only = match &without_toset(for_each).kind {
        ExprKind::Tuple(keys) if keys.len() == 1 => keys[0].as_str(),
        ExprKind::Object(items) if items.len() == 1 => items[0].key.as_str(),
        _ => None,
    };
    only.map(quote).into_iter().collect()
}

/// Whether one instance's attribute could itself be the list that is wanted.
fn may_be_a_list(model: &Model<'_>, base: &Expr, read: &Expr) -> bool {
    let Some(member) = read.as_member() else { return true };
    let shape_in = |instances: &Value| match instances.members().find_map(|instance| instance.get(member.name)) {
        Some(known) => Some(known.shape()),
        None => instances.ty().element().attribute(member.name).map(Type::shape),
    };
    let known = model.all_values(base).into_iter().filter_map(shape_in).find(|shape| *shape != Shape::Unknown);
    // Every provider makes `id` a string.
    known.map_or(member.name != "id", |shape| shape != Shape::Primitive)
}

fn same_values(model: &Model<'_>, a: &Expr, b: &Expr) -> bool {
    let same_keys = |(a, b): (&&Value, &&Value)| {
        a.equals(b) == Truth::Yes || keys_of(a).is_some_and(|keys| Some(keys) == keys_of(b))
    };
    let (values_of_a, values_of_b) = (model.values(a), model.values(b));
    model.same_code(a, b)
        || (!values_of_a.is_empty()
            && values_of_a.len() == values_of_b.len()
            && values_of_a.iter().zip(&values_of_b).all(same_keys))
}
