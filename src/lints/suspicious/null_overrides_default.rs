//! `merge(defaults, object)` loses a default to the null of an omitted attribute.

use crate::edit::Fix;
use crate::eval::{Oddity, Problem};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, VariableSlot, definition};

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "null-overrides-default",
    summary: "`merge` loses a default to the null of an omitted attribute",
    explanation: "An `optional()` attribute that is omitted is there, and null, so it wins the `merge`.",
    caveat: "Unsafe: what was planned as null gets the default.",
    before: r#"
variable "queue" {
  type    = object({ retention = optional(number) })
  default = {}
}

output "queue" {
  value = merge({ retention = 4 }, var.queue)
}
"#,
    after: r#"
variable "queue" {
  type    = object({ retention = optional(number) })
  default = {}
}

output "queue" {
  value = merge({ retention = 4 }, { for key, value in var.queue : key => value if value != null })
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::NullOverDefault(name)) = &incident.problem else { return None };
    VariableSlot::declared_at(model, incident.found.origin)?;
    // Only a literal shows that the first value is meant as a default, and not as something to be replaced.
    let default = &definition(model, model.expr(incident.operand)?).item(name)?.value;
    if default.is_empty_literal() || default.as_str() == Some("") {
        return None;
    }
    // A default that is made from the attribute itself fills in its parts, and leaves null to mean "none".
    if default.any(|part| {
        part.as_member().is_some_and(|member| member.name == name)
            && part.root().as_name() == Some("var")
            && model.reference(part).is_none()
    }) {
        return None;
    }
    let finding = Finding::new(
        incident.site,
        format!("the default for `{name}` never applies: the attribute is null when it is omitted"),
    );
    Some(finding.related(incident.found.origin, "it has no default here"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let [_, given] = model.expr(incident.site)?.args_of("merge")? else { return None };
    let (key, value) = (model.edit().fresh_name("key", given), model.edit().fresh_name("value", given));
    let edits = model.edit().wrap(
        given,
        &format!("{{ for {key}, {value} in "),
        &format!(" : {key} => {value} if {value} != null }}"),
    );
    Some(vec![
        Fix::evident("leave the null entries out", edits)
            .unsafe_because("what is planned as null would get the default"),
    ])
}
