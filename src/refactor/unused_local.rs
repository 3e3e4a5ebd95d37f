use super::usage::Usage;
use crate::edit::Fix;
use crate::project::Module;
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::syntax::{Attribute, ExprKind};
use crate::terraform::Symbol;

pub const DOCS: Docs = Docs {
    name: "unused-local",
    summary: "Nothing reads a local value",
    explanation: "No resource, output or test depends on it, directly or through other locals. The fix removes it, \
        and its `locals` block if that leaves none. Comments stay.",
    caveat: "The fix is unsafe where the local may be there to fail, as a check on the inputs.",
    before: r#"
locals {
  name  = "api"
  spare = "old"
}

output "name" {
  value = local.name
}
"#,
    after: r#"
locals {
  name = "api"
}

output "name" {
  value = local.name
}
"#,
};

pub fn check(model: &Model<'_>, module: &Module) -> Vec<Finding> {
    let Some(usage) = Usage::of(model, module) else { return Vec::new() };
    let is_idle = |local: &Attribute| usage.is_idle(&Symbol::Local(local.key.name));
    let mut findings = Vec::new();
    for block in usage.blocks("locals") {
        let locals = || block.body.attributes.iter();
        let goes_whole = locals().all(|local| is_idle(local) && !may_be_a_check(local));
        for local in locals().filter(|local| is_idle(local)) {
            let name = &local.key.name;
            let fix = if goes_whole {
                model.edit().remove_all("remove the `locals` block", [block.span])
            } else {
                let span = if block.body.attributes.len() == 1 { block.span } else { local.span() };
                Fix::evident(format!("remove local.{name}"), [model.edit().remove(span)])
                    .unsafe_if(may_be_a_check(local), "it may be there to fail on bad input")
            };
            findings.push(Finding::new(local.key.span, format!("local.{name} is never used")).fix(fix));
        }
    }
    findings
}

/// Before `validation` and `precondition`, a check was a local such as `ok ? true : tobool("message")`.
fn may_be_a_check(local: &Attribute) -> bool {
    ["valid", "assert", "check", "ensure", "verif"].iter().any(|word| local.key.name.contains(word))
        || local.value.any(|part| {
            matches!(&part.kind, ExprKind::Call(call) if matches!(call.name(), "tobool" | "tonumber" | "file" | "regex" | "index"))
        })
}
