//! Terragrunt gives plain text to a variable of type `any`.

use crate::eval::Problem;
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair: |_, _| None };

const DOCS: Docs = Docs {
    name: "unparsable-input",
    summary: "Terragrunt gives plain text to a variable of type `any`",
    explanation: "A string input travels without its quotes, and for `any` the engine parses it as an expression. \
        Declare the variable as `string`, or wrap the input in `jsonencode`.",
    caveat: "There is no fix.",
    before: r#"
variable "owner" {
  type = any
}

# terragrunt.hcl
inputs = {
  owner = "platform"
}
"#,
    after: "",
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::UnparsableInput(name) = &incident.problem else { return None };
    let written_type = model.project.module(incident.module).variable(name)?.body.attribute("type")?;
    let message = format!("the engine parses the input for `var.{name}` as an expression, and this text is none");
    Some(Finding::new(incident.site, message).related(written_type.span(), "the type is declared here"))
}
