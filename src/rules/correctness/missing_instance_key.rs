//! A resource or module with `count` or `for_each` is read without an instance key.

use crate::edit::{Edit, Evidence, Fix};
use crate::eval::Problem;
use crate::project::Repetition;
use crate::rules::repair::blame::code;
use crate::rules::repair::current::{keys_in_scope, keys_of};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{is_switched, named_block, without_toset};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::source::quote;
use crate::syntax::{Block, Expr, ExprKind};
use crate::value::{Shape, Truth, Value};

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let (read, base) = match incident.problem {
        Problem::MissingInstanceKey | Problem::UnexpectedInstanceKey => {
            (cx.expr(incident.site)?, cx.expr(incident.operand)?)
        }
        _ => return None,
    };
    let (block, name) = (named_block(cx, base)?, code(cx, base.span));
    let (message, fixes) = match Repetition::of(block) {
        Repetition::Single => (
            format!("{name} has no `count`, so it takes no index"),
            vec![Fix::evident("remove the index", [Edit::delete(base.span.until(read.span.after()))])],
        ),
        Repetition::Count(_) => {
            (format!("{name} has `count`, so an instance must be chosen"), keys(cx, block, read, base))
        }
        Repetition::ForEach(_) => {
            (format!("{name} has `for_each`, so an instance must be chosen"), keys(cx, block, read, base))
        }
    };
    Some(Finding::new(read.span, message).related(block.header(), "it is declared here").fixes(fixes))
}

fn keys(cx: &Cx<'_>, block: &Block, read: &Expr, base: &Expr) -> Vec<Fix> {
    let indexed =
        |key: &str| Fix::plausible(format!("read instance `[{key}]`"), [Edit::after(base.span, format!("[{key}]"))]);
    let Some(site) = cx.site(read.span) else { return Vec::new() };
    let whole = site.with_steps().expr;
    if matches!(site.blocks[..], [own, inner, ..] if own.span == block.span && matches!(inner.kind.name.as_str(), "provisioner" | "connection"))
    {
        return vec![Fix::evident("read `self`", [Edit::replace(base.span, "self")])];
    }
    // A provisioner that runs at destroy may read nothing but `self`.
    if site
        .blocks
        .iter()
        .any(|outer| outer.body.value("when").and_then(|when| when.as_name().or(when.as_str())) == Some("destroy"))
    {
        return Vec::new();
    }
    // In `x.id[count.index]` the key is there, one step too late.
    if let Some(ExprKind::Index(_, key)) = site.parent().map(|parent| &parent.kind).filter(|_| whole.span != read.span)
        && !(is_switched(cx, block) && may_be_a_list(cx, base, read))
        && (key.is_path("count", "index")
            || key.is_path("each", "key")
            || (key.as_number().is_some() && read.as_member().is_some_and(|member| member.name == "id")))
    {
        let step = read.span.until(site.parent().map_or(read.span, |parent| parent.span).after());
        return vec![Fix::plausible(
            "move the key to the instance",
            [Edit::after(base.span, cx.text(step)), Edit::delete(step)],
        )];
    }
    let reader = site.blocks.first().map_or(Repetition::Single, |reader| Repetition::of(reader));
    let is_output = site.is_in("output", "value") && site.outermost().with_steps().parents.is_empty();
    let wants_all = demand(cx, whole) == Demand::Many && !may_be_a_list(cx, base, read);
    let brackets = cx
        .site(whole.span)
        .and_then(|site| site.outermost().parent())
        .filter(|parent| matches!(parent.as_tuple(), Some([_])) && demand(cx, parent) == Demand::Many);
    match (Repetition::of(block), reader) {
        // An output is read whether the block is on or off.
        (Repetition::Count(count), _) if is_switched(cx, block) && !wants_all && is_output && !count.is_constant() => {
            let code = format!("try({}, null)", cx.edit.text_with(whole.span, &indexed("0").edits));
            vec![Fix::evident("read instance `[0]`, or null without one", [cx.edit.replace(whole, &code)])]
        }
        (Repetition::Count(_), _) if is_switched(cx, block) && !wants_all => {
            vec![Fix { evidence: Evidence::Evident, ..indexed("0") }]
        }
        (Repetition::Count(own), Repetition::Count(other)) if !wants_all && same_values(cx, own, other) => {
            vec![indexed("count.index")]
        }
        (Repetition::Count(_), Repetition::Single) if let Some(brackets) = brackets => {
            let edits = cx.edit.unwrap(brackets, whole).into_iter().chain([Edit::after(base.span, "[*]")]);
            vec![Fix::plausible("read every instance", edits), indexed("0").guess_if(true)]
        }
        (Repetition::Count(_), _) => {
            vec![
                Fix::plausible("read every instance", [Edit::after(base.span, "[*]")])
                    .guess_if(!wants_all && !is_output),
                indexed("0").guess_if(true),
            ]
        }
        (Repetition::ForEach(own), Repetition::ForEach(other))
            if !wants_all && (same_values(cx, own, other) || cx.edit.same_code(other, base)) =>
        {
            vec![indexed("each.key")]
        }
        _ => {
            let attribute = read
                .as_member()
                .map(|member| member.name)
                .filter(|name| cx.values(base).iter().any(|instances| instances.get(name).is_some()));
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
                None => named_keys(cx, block, read).iter().map(|key| indexed(key)).chain([all]).collect(),
            }
        }
    }
}

/// What names an instance where `read` stands: a key in scope, or else the only key that is written.
fn named_keys(cx: &Cx<'_>, block: &Block, read: &Expr) -> Vec<String> {
    let Some(for_each) = block.body.value("for_each") else { return Vec::new() };
    let in_scope = keys_in_scope(cx, read, for_each);
    let only = match &without_toset(for_each).kind {
        ExprKind::Tuple(keys) if keys.len() == 1 => keys[0].as_str(),
        ExprKind::Object(items) if items.len() == 1 => items[0].key.as_str(),
        _ => None,
    };
    only.filter(|_| in_scope.is_empty()).map(quote).into_iter().chain(in_scope).collect()
}

/// Whether one instance's attribute could itself be the list that is wanted.
fn may_be_a_list(cx: &Cx<'_>, base: &Expr, read: &Expr) -> bool {
    let Some(member) = read.as_member() else { return true };
    let known = cx
        .values(base)
        .into_iter()
        .flat_map(Value::members)
        .find_map(|instance| instance.get(member.name).map(Value::shape));
    known.map_or(member.name.ends_with('s'), |shape| shape != Shape::Primitive)
}

fn same_values(cx: &Cx<'_>, a: &Expr, b: &Expr) -> bool {
    let same_keys = |(a, b): (&&Value, &&Value)| {
        a.equals(b) == Truth::Yes || keys_of(a).is_some_and(|keys| Some(keys) == keys_of(b))
    };
    let (values_of_a, values_of_b) = (cx.values(a), cx.values(b));
    cx.edit.same_code(a, b)
        || (!values_of_a.is_empty()
            && values_of_a.len() == values_of_b.len()
            && values_of_a.iter().zip(&values_of_b).all(same_keys))
}
