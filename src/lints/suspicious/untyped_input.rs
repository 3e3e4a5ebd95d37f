//! Terragrunt gives a collection to a variable that has no type.

use crate::edit::Fix;
use crate::eval::{Oddity, Problem};
use crate::rule::{Causality, Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, attribute_read};
use crate::terraform::{Demand, Symbol};
use crate::value::Shape;

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "untyped-input",
    summary: "Terragrunt gives a collection to a variable that has no type",
    explanation: "Inputs travel as text, and the engine parses that text only for a variable with a type, so this one \
        gets a JSON string. A module that decodes it, or uses it as text, is not reported.",
    caveat: "Unsafe: the variable's value changes from text to a collection.",
    before: r#"
variable "ports" {
  default = {}
}

resource "terraform_data" "port" {
  for_each = var.ports
}

# terragrunt.hcl
inputs = {
  ports = { ntp = 123 }
}
"#,
    after: r#"
variable "ports" {
  default = {}
  type    = any
}

resource "terraform_data" "port" {
  for_each = var.ports
}

# terragrunt.hcl
inputs = {
  ports = { ntp = 123 }
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::UntypedInput(name)) = &incident.problem else { return None };
    let readers = model.references(incident.module, &Symbol::Variable(name.into()));
    let is_decoded = readers
        .iter()
        .filter_map(|reader| model.user(reader))
        .any(|user| ["jsondecode", "yamldecode"].iter().any(|function| user.args_of(function).is_some()));
    let default = model.evaluation.declared(incident.module, name)?.default.as_ref();
    let expects_collection = default
        .is_some_and(|default| !matches!(default.shape(), Shape::Primitive | Shape::Unknown))
        || readers.iter().any(|reader| model.demand(reader) == Demand::Many || attribute_read(model, reader).is_some());
    if is_decoded || readers.is_empty() || !expects_collection {
        return None;
    }
    let variable = model.project.module(incident.module).variable(name)?;
    let finding = Finding::new(incident.site, format!("`var.{name}` has no type, so it gets this input as JSON text"));
    Some(finding.related(variable.header(), "it is declared here").causality(Causality::Cause))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Odd(Oddity::UntypedInput(name)) = &incident.problem else { return None };
    let variable = model.project.module(incident.module).variable(name)?;
    if model.project.is_json(variable.span.file) {
        return None;
    }
    let edits = match variable.body.attribute("description") {
        Some(description) if variable.body.attributes.len() > 1 => {
            vec![model.edit().add_after(description.span(), "type = any")]
        }
        _ => model.edit().append(variable, "type = any"),
    };
    Some(vec![Fix::evident("declare `type = any`", edits).unsafe_because("the variable's value would change")])
}
