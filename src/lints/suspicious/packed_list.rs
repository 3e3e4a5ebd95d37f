//! One element of a list is several identifiers with commas between them.

use crate::edit::Fix;
use crate::rule::{Docs, FaultRule, Finding, Group, blame};
use crate::semantic::{Incident, Model};

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "packed-list",
    summary: "One element of a list is several identifiers with commas between them",
    explanation: "Brackets make one element of `\"subnet-1,subnet-2\"`, which the service takes for one malformed id.",
    caveat: "Unsafe: the list gets other elements.",
    before: r#"
locals {
  ranges = "10.0.0.0/24,10.0.1.0/24"
}

resource "random_shuffle" "ranges" {
  input = [local.ranges]
}
"#,
    after: r#"
locals {
  ranges = "10.0.0.0/24,10.0.1.0/24"
}

resource "random_shuffle" "ranges" {
  input = split(",", local.ranges)
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    Some(blame(model, incident, "one element of this list holds several identifiers, with commas between them"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let list = model.expr(incident.site)?;
    let [only] = list.bare().as_tuple()? else { return None };
    let is_spaced = incident.found.members().any(|element| element.as_str().is_some_and(|text| text.contains(' ')));
    let text = model.edit().text(only.bare());
    let code =
        if is_spaced { format!("split(\",\", replace({text}, \" \", \"\"))") } else { format!("split(\",\", {text})") };
    let fix = Fix::evident("split it at the commas", [model.edit().replace(list, &code)]);
    Some(vec![fix.unsafe_because("the list would get other elements")])
}
