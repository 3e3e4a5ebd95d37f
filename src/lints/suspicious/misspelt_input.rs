//! A Terragrunt input is spelt nearly as a variable that gets none.

use crate::edit::Fix;
use crate::eval::{Oddity, Problem};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model};

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "misspelt-input",
    summary: "A Terragrunt input is spelt nearly as a variable that gets none",
    explanation: "Terragrunt passes inputs as `TF_VAR_` variables, and the engine ignores those that it does not \
        declare, so the default applies. A shared input that another unit's module takes is not reported.",
    caveat: "Unsafe: the value takes effect.",
    before: r#"
variable "instance_size" {
  default = "small"
}

# terragrunt.hcl
inputs = {
  instnace_size = "huge"
}
"#,
    after: r#"
variable "instance_size" {
  default = "small"
}

# terragrunt.hcl
inputs = {
  instance_size = "huge"
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::MisspeltInput { written, meant }) = &incident.problem else { return None };
    let variable = model.project.module(incident.module).variable(meant)?;
    let finding =
        Finding::new(incident.site, format!("the input `{written}` is dropped, because no variable has that name"));
    Some(finding.related(variable.header(), "this does not get it").note(format!("did you mean `{meant}`?")))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Odd(Oddity::MisspeltInput { meant, .. }) = &incident.problem else { return None };
    let fix = Fix::plausible(format!("spell it `{meant}`"), [model.edit().rename(incident.site, meant)]);
    Some(vec![fix.unsafe_because("the value would take effect")])
}
