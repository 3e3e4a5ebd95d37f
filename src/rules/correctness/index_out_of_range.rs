//! An index is past the end of a list, or reads a resource that is switched off.

use crate::edit::{Edit, Fix};
use crate::eval::{Problem, Refusal};
use crate::project::Symbol;
use crate::rules::repair::absence::expected_null;
use crate::rules::repair::blame::{blame, code};
use crate::rules::repair::elements::{is_switched, named_block};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Expr, ExprKind, Site, UnaryOp};
use crate::value::Type;

pub const DOCS: Docs = Docs {
    name: "index-out-of-range",
    summary: "An index is past the end of a list, or reads a resource that is switched off",
    explanation: "`[0]` fails while `count` is 0. An output then gives null. A local gets a fallback if nothing that \
        is planned depends on it. `list[length(list)]` is one past the last element.",
    caveat: "A resource that needs the missing instance, or a list that is too short, is left to you.",
    before: r#"
resource "terraform_data" "vault" {
  count = 0
}

output "vault" {
  value = terraform_data.vault[0].id
}
"#,
    after: r#"
resource "terraform_data" "vault" {
  count = 0
}

output "vault" {
  value = try(terraform_data.vault[0].id, null)
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let (Problem::OutOfRange(_) | Problem::NoSuchKey(_) | Problem::Call(_, Refusal::EmptyList)) = incident.problem
    else {
        return None;
    };
    let (access, list) = (cx.expr(incident.site)?, cx.expr(incident.operand)?);
    let instances = named_block(cx, if let ExprKind::Splat(splat) = &list.kind { &splat.source } else { list });
    let length = match incident.found.ty() {
        Type::Tuple(elements) => elements.len(),
        _ => incident.found.members().count(),
    };
    let is_off = length == 0 && instances.is_some_and(|block| block.body.value("for_each").is_some());
    if matches!(incident.problem, Problem::NoSuchKey(_)) && !is_off {
        return None;
    }
    let message = match (&incident.problem, instances) {
        (_, Some(_)) if length == 0 => format!("{} has no instances, so none can be read", code(cx, list.span)),
        (Problem::OutOfRange(index), _) if !incident.is_secret => {
            format!("{} has length {length}, so there is no index {index}", code(cx, list.span))
        }
        _ => format!("{} has no element at this index", code(cx, list.span)),
    };
    let finding = blame(cx, incident, message)
        .related(instances.and_then(|block| block.body.value("count")).map(|count| count.span), "it is counted here");
    if let ExprKind::Index(_, key) = &access.kind {
        let last = |edit: Edit| Fix::plausible("count from the end", [edit]);
        if key.args_of("length").is_some_and(|args| args.iter().any(|measured| cx.edit.same_code(measured, list))) {
            return Some(finding.fix(last(Edit::after(key.span, " - 1"))));
        }
        if let ExprKind::Unary(UnaryOp::Negate, back) = &key.kind {
            return Some(finding.fix(last(Edit::replace(
                key.span,
                format!("length({}) - {}", cx.edit.text(list), cx.edit.text(back)),
            ))));
        }
        if length == 1 && key.is_path("count", "index") && instances.is_some_and(|block| is_switched(cx, block)) {
            return Some(finding.fix(Fix::plausible("read its one instance", [Edit::replace(key.span, "0")])));
        }
    }
    Some(finding.fixes(instances.filter(|_| length == 0).map(|_| fallbacks(cx, access)).unwrap_or_default()))
}

fn fallbacks(cx: &Cx<'_>, access: &Expr) -> Vec<Fix> {
    if let Some(fix) = expected_null(cx, access) {
        return vec![fix];
    }
    let Some(site) = cx.site(access.span).map(|site| site.with_steps()) else { return Vec::new() };
    let edits = |fallback: &str| cx.edit.wrap(site.expr, "try(", &format!(", {fallback})"));
    let fix = |fallback: &str| Fix::plausible(format!("fall back to `{fallback}`"), edits(fallback));
    let is_output = |site: &Site<'_>| site.is_in("output", "value");
    match (site.blocks.first(), cx.module(access.span)) {
        (Some(block), Some(module)) if block.kind.name == "locals" => {
            let readers = cx.references(module.id, &Symbol::Local(site.attribute.key.name.clone()));
            let only_shown = readers
                .iter()
                .all(|reader| cx.site(reader.span).is_some_and(|site| is_output(&site) && site.parents.is_empty()));
            let irrelevant = |fix: Fix| if only_shown { fix } else { fix.if_it_plans_as(edits("\"?\"")) };
            std::iter::once(fix("null")).chain((!only_shown).then(|| fix("\"\""))).map(irrelevant).collect()
        }
        _ => vec![fix("null").guess_if(!is_output(&site))],
    }
}
