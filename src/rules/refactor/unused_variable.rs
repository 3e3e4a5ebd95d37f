use super::usage::Usage;
use crate::edit::Fix;
use crate::project::{Module, Project, Symbol};
use crate::rules::{Cx, Docs, Finding};
use crate::source::Span;
use crate::syntax::{Block, Body};

pub const DOCS: Docs = Docs {
    name: "unused-variable",
    summary: "Nothing reads a variable",
    explanation: "Callers set it to no effect. The fix removes it together with their arguments and its entries in \
        var files. One that a test sets is not reported.",
    caveat: "The fix is always unsafe, since a caller in another repository or a `-var` flag may still set the \
        variable. There is none where a JSON file sets it.",
    before: r#"
variable "legacy_name" {
  default = "web"
}

output "name" {
  value = "api"
}
"#,
    after: r#"
output "name" {
  value = "api"
}
"#,
};

pub fn check(cx: &Cx<'_>, module: &Module) -> Vec<Finding> {
    let Some(usage) = Usage::of(cx.project, module) else { return Vec::new() };
    let project = cx.project;
    let finding = |block: &Block| {
        let symbol = Symbol::declared_by(block).filter(|symbol| usage.is_unread(symbol))?;
        // A test of a caller can run this module too.
        let testers = project.callers(module.id).iter().chain([&module.id]);
        let mut tests = testers.flat_map(|id| &project.folder(*id).tests);
        if tests.any(|file| test_sets(&project.document(*file).body, symbol.name())) {
            return None;
        }
        let settings = settings(project, module, symbol.name());
        let finding = Finding::new(block.header(), format!("{symbol} is never used"));
        let can_remove = project.callers(module.id).iter().all(|caller| project.module(*caller).is_complete)
            && settings.iter().all(|span| !project.document(span.file).source.is_json());
        let edits = [block.span].into_iter().chain(settings).map(|span| cx.edit.remove(span));
        let fix = Fix::evident(format!("remove {symbol} and what sets it"), edits)
            .unsafe_because("something that tfmod cannot see may still set it");
        Some(finding.fixes(can_remove.then_some(fix)))
    };
    usage.blocks("variable").filter_map(finding).collect()
}

fn test_sets(body: &Body, name: &str) -> bool {
    body.blocks_of("variables").any(|variables| variables.body.attribute(name).is_some())
        || body.blocks_of("run").any(|run| test_sets(&run.body, name))
}

/// The callers' arguments, and the entries of var files that no other module needs.
fn settings(project: &Project, module: &Module, name: &str) -> Vec<Span> {
    let folder = project.folder(module.id);
    let named = folder.named_environments.iter().flat_map(|(_, files)| files.iter().copied());
    let var_files = folder.var_files.iter().map(|member| member.file).chain(named).filter(|file| {
        project.users(*file).iter().all(|user| *user == module.id || project.module(*user).variable(name).is_none())
    });
    let entries = var_files.map(|file| &project.document(file).body);
    // An override file may give the argument again, so each block of the call's name counts.
    let arguments = project.calls_to(module.id).flat_map(|(caller, call)| {
        let calls =
            project.module(caller).files.iter().flat_map(|file| project.document(*file).body.blocks_of("module"));
        calls.filter(|other| other.label(0) == call.label(0)).map(|other| &other.body)
    });
    let mut spans: Vec<Span> = entries.chain(arguments).filter_map(|body| Some(body.attribute(name)?.span())).collect();
    spans.sort();
    spans.dedup();
    spans
}
