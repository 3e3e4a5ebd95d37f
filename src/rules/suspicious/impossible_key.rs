//! `lookup` or `try` reads an attribute that the variable's type does not have.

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
    name: "impossible-key",
    summary: "`lookup` or `try` reads an attribute that the variable's type does not have",
    explanation: "Conversion drops undeclared attributes, so the default always applies, whatever the caller gives. \
        The fix corrects a near miss, or declares the attribute if a caller gives it.",
    caveat: "Unsafe unless the known environments show that no working plan changes.",
    before: r#"
variable "job" {
  type    = object({ timeout = number })
  default = { timeout = 90 }
}

output "timeout" {
  value = lookup(var.job, "timout", 30)
}
"#,
    after: r#"
variable "job" {
  type    = object({ timeout = number })
  default = { timeout = 90 }
}

output "timeout" {
  value = lookup(var.job, "timeout", 30)
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::ImpossibleKey(name)) = &incident.problem else { return None };
    let read = cx.expr(incident.site)?;
    let member = read.as_member()?;
    let slot = Slot::read_by(cx, member.base)?;
    let Type::Object(fields) = slot.ty(cx).filter(|ty| ty.field(name).is_none())? else { return None };
    // Code that serves values of several types tries what only some of them have.
    let trace = cx.trace(member.base);
    let is_shared = trace
        .places
        .iter()
        .any(|place| place.module == slot.module && matches!(place.symbol, Symbol::Variable(_)) && !slot.holds(place));
    if is_shared || (member.default.is_none() && Fallback::of(cx, cx.site(read.span)?.with_steps().expr).is_none()) {
        return None;
    }
    let unread = fields.iter().map(|field| field.name.as_str());
    let near = misspelling_of(name, unread);
    let respelt = near.map(|near| Fix::plausible(format!("read `{near}`"), [cx.edit.rename(member.name_span, near)]));
    let fix = declared(cx, &slot, name)
        .or(respelt)
        .map(|fix| fix.unsafe_if(slot.has_unseen_values(cx), "the value that callers give would replace the default"));
    let message =
        format!("the type of `var.{}` has no attribute `{name}` here, so the default always applies", slot.variable);
    let finding = Finding::new(read.span, message)
        .related(slot.written_type(cx).map(|written| written.span), "the type is declared here");
    Some(finding.note(near.map(|near| format!("did you mean `{near}`?"))).fixes(fix))
}
