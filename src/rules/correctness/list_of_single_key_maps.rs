//! A list of one-key maps is iterated as if it were one map.

use crate::edit::{Edit, Evidence, Fix, attribute_step, key_text, parenthesised};
use crate::eval::{Input, Oddity, Problem, Refusal, Role, evaluate_standalone};
use crate::project::{Hop, Module, Repetition, Symbol};
use crate::rules::repair::blame::{blame, blame_input, code, input_path};
use crate::rules::repair::defaults::{
    Fallback, KeptDefaults, allows_absence, declarable, declared, needing_optional, revived, with_default,
};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{
    as_list, attribute_read, container, counted_over, definition, each_uses, elements_have, enclosing_block, grouping,
    is_singleton, is_switched, iterated_block, named_block, shape_of, without_toset,
};
use crate::rules::repair::flatten::{children_path, flatten_then_map};
use crate::rules::repair::keys::{Join, Key, candidates};
use crate::rules::repair::nesting::{flattened, holds_lists, is_list, without_brackets, without_outer_brackets};
use crate::rules::repair::reshape::{as_one, empty, fits, reshaped};
use crate::rules::repair::validation::{in_condition, iterated, negation, only_relaxes, over_each, passing_null};
use crate::rules::repair::variable::{Slot, part, written_key, written_part};
use crate::rules::spelling::{misspelling_of, nearest};
use crate::rules::{Cx, Docs, Finding, Incident, Standing};
use crate::source::{Span, quote};
use crate::syntax::{
    BinaryOp, Binder, Block, Call, Expr, ExprKind, For, Part, Precedence, Site, UnaryOp, is_identifier,
};
use crate::value::{Kind, Mismatch, MismatchKind, Name, Shape, Step, Truth, Type, Value, convert};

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

/// Whether each list has maps with one key each, and no key twice. One map alone may as well be a record.
fn is_split_map(lists: &[&Value]) -> bool {
    let is_split = |list: &&Value| {
        let mut keys = rustc_hash::FxHashSet::default();
        list.elements()
            .is_some_and(|maps| maps.iter().all(|map| matches!(map.entries(), Some([(key, _)]) if keys.insert(key))))
    };
    lists.iter().all(is_split) && lists.iter().any(|list| list.members().count() > 1)
}
