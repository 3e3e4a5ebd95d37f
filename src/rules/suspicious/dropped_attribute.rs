//! An attribute is given that the variable's type does not have.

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
    name: "dropped-attribute",
    summary: "An attribute is given that the variable's type does not have",
    explanation: "Conversion drops it in silence. A near miss of an omitted attribute is corrected. A wider record \
        that is made elsewhere and passed on is not reported.",
    caveat: "Unsafe: the value takes effect. Whether any other attribute should be declared or deleted is left to \
        you.",
    before: r#"
variable "delivery" {
  type    = object({ ordering = optional(string, "loose") })
  default = { odrering = "strict" }
}
"#,
    after: r#"
variable "delivery" {
  type    = object({ ordering = optional(string, "loose") })
  default = { ordering = "strict" }
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::Dropped(input)) = &incident.problem else { return None };
    let first = input.dropped.first()?;
    let (MismatchKind::Dropped(name), Type::Object(fields)) = (&first.kind, &first.wanted) else { return None };
    let key = written_key(cx, &first.found, name)?;
    let near = misspelling_of(
        name,
        fields.iter().map(|field| field.name.as_str()).filter(|field| first.found.get(field).is_none()),
    );
    let is_for_this_variable = incident.site.contains(key);
    let is_read = !cx.members_named(name).is_empty();
    if !is_for_this_variable && (near.is_none() || is_read) {
        return None;
    }
    let slot = Slot::at(input, &first.path);
    let mut keys: Vec<Span> =
        input.dropped.iter().filter_map(|dropped| written_key(cx, &dropped.found, name)).collect();
    keys.sort();
    keys.dedup();
    let respelt = near
        .filter(|_| slot.readers(cx, name).is_empty())
        .map(|near| Fix::plausible(format!("spell it `{near}`"), keys.iter().map(|key| cx.edit.rename(*key, near))));
    let shown = if incident.is_secret { "this attribute".to_owned() } else { format!("`{name}`") };
    let finding =
        Finding::new(key, format!("{shown} is dropped, because the type of `var.{}` does not have it", input.variable));
    let finding = finding
        .related(slot.written_type(cx).map(|written| written.span), "the type is declared here")
        .note(near.map(|near| format!("did you mean `{near}`?")));
    Some(finding.fixes(respelt.map(|fix| fix.unsafe_because("the value would take effect"))))
}
