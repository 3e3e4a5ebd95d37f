//! A map argument holds a null that the service refuses.

use crate::edit::Fix;
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "null-in-map",
    summary: "A map argument holds a null that the service refuses",
    explanation: "The plan succeeds, and the apply then fails. The fix leaves the null entries out. The arguments are \
        listed in `rules/null-free-maps.hcl`.",
    caveat: "Always safe.",
    before: r#"
resource "aws_codepipeline" "delivery" {
  stage {
    action {
      configuration = { ProjectName = "shop", BranchName = null }
    }
  }
}
"#,
    after: r#"
resource "aws_codepipeline" "delivery" {
  stage {
    action {
      configuration = { for key, value in { ProjectName = "shop", BranchName = null } : key => value if value != null }
    }
  }
}
"#,
};

fn diagnose(_: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let (name, null) = incident.found.entries()?.iter().find(|entry| entry.1.is_null())?;
    let message = format!("the entry {} is null, which the service refuses at apply", incident.quote(name));
    Some(Finding::new(incident.site, message).related(null.origin, "the null comes from here"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let map = model.expr(incident.site)?;
    let (key, value) = (model.edit().fresh_name("key", map), model.edit().fresh_name("value", map));
    let space = if model.text(map.span).contains('\n') { "\n" } else { " " };
    let (before, after) =
        (format!("{{{space}for {key}, {value} in "), format!(" : {key} => {value} if {value} != null{space}}}"));
    Some(vec![Fix::evident("leave the null entries out", model.edit().wrap(map, &before, &after)).extending()])
}
