//! The values under `map(any)` or `list(any)` have no type in common.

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
    name: "mixed-elements",
    summary: "The values under `map(any)` or `list(any)` have no type in common",
    explanation: "The `any` in a collection stands for one type that all the elements convert to. A string beside a \
        list has none. Plain `any` takes the value as it is.",
    caveat: "Unsafe if another value for the variable works today and was converted on the way, or if there may \
        be values that tfmod cannot see.",
    before: r#"
variable "issuer" {
  type    = map(any)
  default = { unit = "Platform", address = ["Pier 4", "Gate B"] }
}
"#,
    after: r#"
variable "issuer" {
  type    = any
  default = { unit = "Platform", address = ["Pier 4", "Gate B"] }
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let mismatch = input.errors.first().filter(|mismatch| mismatch.kind == MismatchKind::Mixed)?;
    let slot = Slot::at(input, &mismatch.path);
    let message = format!(
        "the elements of {} have no type in common, which `{}` needs",
        input_path(incident, input, &mismatch.path),
        mismatch.wanted
    );
    let written = written_part(cx, incident.site, &incident.found, &mismatch.path);
    let is_half_flat =
        mismatch.found.members().all(|member| member.shape() != Shape::Mapping) && is_list(&mismatch.found);
    let flat =
        written.filter(|_| is_half_flat).map(|written| flattened(cx, written, &mismatch.found)).unwrap_or_default();
    let loosened = slot.written_type(cx).map(|written| {
        let fix = Fix::plausible("declare it as `any`", [Edit::replace(written.span, "any")]);
        // A type that spells out attributes is worth more than this one value.
        let fix = fix.guess_if(
            mismatch.wanted.element() != Type::Any
                && mismatch.wanted.element().shape() == Shape::Mapping
                && !matches!(mismatch.wanted.element(), Type::Map(_)),
        );
        fix.unsafe_if(slot.has_unseen_values(cx), "other values for it would no longer be converted to one type")
    });
    Some(blame_input(cx, incident, input, mismatch, message).fixes(flat).fixes(loosened))
}
