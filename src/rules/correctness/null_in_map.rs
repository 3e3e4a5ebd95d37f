//! A map argument holds a null that the service refuses.

use std::sync::LazyLock;

use crate::edit::Fix;
use crate::eval::{NullFreeMap, Problem};
use crate::project::FileRole;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::source::{FileId, Source};
use crate::syntax::{Block, Document};

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::NullInMap = incident.problem else { return None };
    let map = cx.expr(incident.site)?;
    let (name, null) = incident.found.entries()?.iter().find(|entry| entry.1.is_null())?;
    let (key, value) = (cx.edit.fresh_name("key", map), cx.edit.fresh_name("value", map));
    let space = if cx.text(map.span).contains('\n') { "\n" } else { " " };
    let edits = cx.edit.wrap(
        map,
        &format!("{{{space}for {key}, {value} in "),
        &format!(" : {key} => {value} if {value} != null{space}}}"),
    );
    let finding = Finding::new(
        map.span,
        format!("the entry {} is null, which the service refuses at apply", incident.quote(name)),
    );
    Some(
        finding.related(null.origin, "the null comes from here").fix(Fix::evident("leave the null entries out", edits)),
    )
}

/// The arguments that must hold no null.
pub fn arguments() -> &'static [NullFreeMap] {
    static ARGUMENTS: LazyLock<Vec<NullFreeMap>> = LazyLock::new(|| {
        let source = Source::new("null-free-maps.hcl", include_str!("../../../rules/null-free-maps.hcl").to_owned());
        let table = Document::parse(FileId::DETACHED, source, &FileRole::Configuration);
        let argument = |block: &Block| {
            Some(NullFreeMap {
                resource: block.label(0)?.to_owned(),
                path: block.label(1)?.split('.').map(str::to_owned).collect(),
            })
        };
        table.body.blocks_of("argument").filter_map(argument).collect()
    });
    &ARGUMENTS
}
