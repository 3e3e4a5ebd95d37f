//! `lookup` or `try` reads an attribute that the variable's type does not have.

use crate::edit::Fix;
use crate::eval::{Oddity, Problem};
use crate::repair::defaults::{Fallback, declared};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, VariableSlot};
use crate::source::spelling::{misspelling_of, nearest};
use crate::terraform::Symbol;
use crate::value::Type;

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "impossible-key",
    summary: "`lookup` or `try` reads an attribute that the variable's type does not have",
    explanation: "Conversion drops undeclared attributes, so the default always applies, whatever the caller gives. \
        The fix corrects a near miss, or declares the attribute if a caller gives it.",
    caveat: "Unsafe unless all of the variable's values are in sight, and no working plan changes with them.",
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::ImpossibleKey(name)) = &incident.problem else { return None };
    let read = model.expr(incident.site)?;
    let member = read.as_member()?;
    let slot = VariableSlot::read_by(model, member.base)?;
    let Type::Object(fields) = slot.ty(model).filter(|ty| ty.field(name).is_none())? else { return None };
    // Code that serves values of several types tries what only some of them have.
    let trace = model.trace(member.base);
    let is_shared = trace
        .places
        .iter()
        .any(|place| place.module == slot.module && matches!(place.symbol, Symbol::Variable(_)) && !slot.holds(place));
    // So does code that reads records which the module makes itself, from a data file say, along with the variable's.
    let is_mixed = trace.objects.iter().any(|object| {
        model.project.users(object.file).contains(&slot.module)
            && model.expr(*object).is_some_and(|made| !made.is_empty_literal())
    });
    if is_shared
        || is_mixed
        || (member.default.is_none() && Fallback::of(model, model.site(read.span)?.with_steps().expr).is_none())
    {
        return None;
    }
    let near = nearest(name, fields.iter().map(|field| field.name.as_str()));
    let message =
        format!("the type of `var.{}` has no attribute `{name}` here, so the default always applies", slot.variable);
    let finding = Finding::new(read.span, message)
        .related(slot.written_type(model).map(|written| written.span), "the type is declared here");
    Some(finding.note(near.map(|near| format!("did you mean `{near}`?"))))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let member = model.expr(incident.site)?.as_member()?;
    let slot = VariableSlot::read_by(model, member.base)?;
    let respelt = || {
        let Type::Object(fields) = slot.ty(model)? else { return None };
        let near = misspelling_of(member.name, fields.iter().map(|field| field.name.as_str()))?;
        Some(Fix::plausible(format!("read `{near}`"), [model.edit().rename(member.name_span, near)]))
    };
    Some(vec![declared(model, &slot, member.name).or_else(respelt)?])
}
