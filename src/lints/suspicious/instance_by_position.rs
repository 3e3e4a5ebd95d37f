//! `try` hides that an instance of a `for_each` is read by position.

use crate::rule::{Docs, Finding, code};
use crate::semantic::{Model, VariableSlot, definition, named_block};
use crate::syntax::{Expr, ExprKind, is_identifier};
use crate::terraform::Symbol;
use crate::value::Type;

pub const DOCS: Docs = Docs {
    name: "instance-by-position",
    summary: "`try` hides that an instance of a `for_each` is read by position",
    explanation: "Instances of a `for_each` have keys, so `[0]` fails, and the fallback always applies. This is often left \
        over from `count`. Keys that may be numbers are not reported.",
    caveat: "There is no fix: only you know which instance is meant.",
    before: r#"
variable "pools" {
  type = map(string)
}

resource "terraform_data" "pool" {
  for_each = var.pools
}

output "pool" {
  value = try(terraform_data.pool[0].id, null)
}
"#,
    after: "",
};

/// How many locals and loops the keys are followed through.
const MAX_DEPTH: usize = 6;

pub fn check(model: &Model<'_>, expr: &Expr) -> Option<Finding> {
    let read = expr.args_of("try")?.iter().find_map(|attempt| by_position(model, attempt))?;
    let instances = read.base()?;
    let message =
        format!("{} has `for_each`, so it has no `[0]`, and the fallback always applies", code(model, instances.span));
    Some(
        Finding::new(read.span, message)
            .related(named_block(model, instances)?.for_each()?.span, "its keys come from here"),
    )
}

/// The `name[0]` at the start of `attempt`, if that names a block whose keys are no numbers.
fn by_position<'a>(model: &Model<'_>, attempt: &'a Expr) -> Option<&'a Expr> {
    std::iter::successors(Some(attempt.bare()), |step| step.base()).find(|step| {
        let ExprKind::Index(instances, key) = &step.kind else { return false };
        let Some(symbol) = Symbol::named_by(instances).filter(|_| key.as_number() == Some(0.0)) else { return false };
        let for_each = model.module(step.span).and_then(|module| module.block(&symbol)?.for_each());
        for_each.is_some_and(|for_each| has_named_keys(model, for_each, MAX_DEPTH))
            && model.values(instances).iter().all(|value| value.get("0").is_none())
    })
}

/// Whether the keys are those of a variable that is declared as a map, or are written out.
fn has_named_keys(model: &Model<'_>, collection: &Expr, depth: usize) -> bool {
    let Some(depth) = depth.checked_sub(1) else { return false };
    let are_named = |all: &[Expr]| all.iter().all(|one| has_named_keys(model, one, depth));
    let collection = definition(model, collection);
    match &collection.kind {
        ExprKind::Object(items) => items.iter().all(|item| item.key.as_str().is_some_and(is_identifier)),
        ExprKind::Conditional(parts) => are_named(&parts[1..]),
        ExprKind::Call(call) => {
            matches!(call.name(), "coalesce" | "merge" | "try") && !call.expands && are_named(&call.args)
        }
        ExprKind::For(for_) => {
            let keeps_keys = for_
                .head
                .key
                .as_ref()
                .zip(for_.key.as_ref())
                .is_some_and(|(name, key)| key.as_name() == Some(&name.name));
            keeps_keys && has_named_keys(model, &for_.head.collection, depth)
        }
        _ if matches!(model.reference(collection), Some(Symbol::Local(_))) => has_named_keys(model, collection, depth),
        _ => matches!(VariableSlot::read_by(model, collection).and_then(|slot| slot.ty(model)), Some(Type::Map(_))),
    }
}
