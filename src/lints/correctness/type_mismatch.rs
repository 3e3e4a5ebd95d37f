//! A value does not fit the type of the variable it is given to.

use crate::edit::{Edit, Evidence, Fix};
use crate::eval::Problem;
use crate::repair::defaults::declarable;
use crate::repair::mismatch::Misfit;
use crate::repair::retype::{as_given, null_default};
use crate::rule::{Docs, FaultRule, Finding, Group, blame_input, input_path};
use crate::semantic::{Incident, Model, VariableSlot};
use crate::syntax::Expr;
use crate::terraform::takes_json;
use crate::value::{Mismatch, Shape, Type};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "type-mismatch",
    summary: "A value does not fit the type of the variable it is given to",
    explanation: "The fix gives the value the declared shape: brackets around a single value, brackets off a list of \
        one, a nested list flattened, `[]` for `{}`. Where the module itself reads the variable as the kind of value \
        it is given, the type changes instead. An object given for one of its attributes gives the attribute that \
        the variable is named after.",
    caveat: "Which element of a longer list is meant, or how a text splits, is left to you.",
    before: r#"
variable "blocks" {
  type    = list(string)
  default = "10.0.0.0/8"
}
"#,
    after: r#"
variable "blocks" {
  type    = list(string)
  default = ["10.0.0.0/8"]
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let first = input.errors.first()?;
    let (mut wanted, mut found) = (first.wanted.describe(), first.found.describe());
    if wanted == found {
        (wanted, found) = (format!("`{}`", first.wanted), format!("`{}`", first.found.ty()));
    }
    let message = format!("{} must be {wanted}, but is given {found}", input_path(incident, input, &first.path));
    Some(blame_input(model, incident, input, first, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Input(input) = &incident.problem else { return None };
    let (first, others) = input.errors.split_first()?;
    let slot = VariableSlot::at(input, &first.path);
    let misfit = Misfit {
        site: incident.site,
        given: &incident.found,
        ty: &model.evaluation.declared(input.module, &input.variable)?.ty,
    };
    let mut fixes =
        misfit.fixes(model, first, others.iter().filter(|other| VariableSlot::at(input, &other.path) == slot));
    if fixes.iter().all(|fix| fix.evidence == Evidence::Guess) {
        fixes.splice(0..0, null_default(model, &slot, incident.site));
        fixes.splice(0..0, encoded_by_readers(model, &slot, first));
    }
    let retyped = as_given(model, &slot, first);
    let position = if retyped.as_ref().is_some_and(|fix| fix.evidence == Evidence::Guess) {
        fixes.iter().take_while(|fix| fix.evidence != Evidence::Guess).count()
    } else {
        0
    };
    fixes.splice(position..position, retyped);
    Some(fixes)
}

/// Where an object is given for a string that only ever goes into arguments which hold JSON, encodes it there.
/// A default or var file cannot call a function, so the type has to give way.
fn encoded_by_readers(model: &Model<'_>, slot: &VariableSlot, mismatch: &Mismatch) -> Option<Fix> {
    let (given, mut uses) = (slot.given_parts(model), slot.uses(model));
    uses.retain(|read| model.site(read.span).is_some_and(|site| site.with_steps().expr.span == read.span));
    let is_json = |read: &&Expr| {
        let Some(site) = model.site(read.span).map(|site| site.outermost()) else { return false };
        site.is_whole() && takes_json(&site.attribute.key.name) && model.argument_type(&site) == Some(Type::String)
    };
    let are_objects = given.iter().all(|value| value.shape() == Shape::Mapping);
    if mismatch.wanted != Type::String || !are_objects || uses.is_empty() || !uses.iter().all(is_json) {
        return None;
    }
    let ty = declarable(&given.iter().collect::<Vec<_>>());
    let retyped = Edit::replace(slot.written_type(model)?.span, ty.to_string());
    let edits = uses.iter().flat_map(|read| model.edit().call("jsonencode", read)).chain([retyped]);
    Some(Fix::plausible("declare what is given, and encode it as JSON where it is used", edits))
}
