//! `lookup` or `try` reads an attribute that the variable's type does not have.

use crate::edit::Fix;
use crate::eval::{Oddity, Problem};
use crate::project::Symbol;
use crate::rules::repair::defaults::{Fallback, declared};
use crate::rules::repair::variable::Slot;
use crate::rules::spelling::misspelling_of;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::value::Type;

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
    // So does code that reads records which the module makes itself, from a data file say, along with the variable's.
    let is_mixed = trace.objects.iter().any(|object| {
        cx.project.users(object.file).contains(&slot.module)
            && cx.expr(*object).is_some_and(|made| !made.is_empty_literal())
    });
    if is_shared
        || is_mixed
        || (member.default.is_none() && Fallback::of(cx, cx.site(read.span)?.with_steps().expr).is_none())
    {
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
