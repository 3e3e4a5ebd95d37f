//! A local `source` leads to no directory.

use crate::project::{Module, without_dots};
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::syntax::Block;
use crate::terraform::local_source;

pub const DOCS: Docs = Docs {
    name: "missing-module",
    summary: "A local `source` leads to no directory",
    explanation: "`init` fails on it. A path that leaves the repository, or a git submodule, may be checked out \
        where the engine runs, and is not reported.",
    caveat: "There is no fix.",
    before: r#"
module "network" {
  source = "./modules/network"
}
"#,
    after: "",
};

pub fn check(model: &Model<'_>, module: &Module) -> Vec<Finding> {
    let (project, folder) = (model.project, model.project.folder(module.id));
    let finding = |call: &Block| {
        let source = call.source().filter(|source| !folder.callees.contains_key(*source))?;
        if !project.tree().is_surely_absent(&without_dots(&folder.real_path.join(local_source(source)?)))
            || project.may_gain_files(module.id)
        {
            return None;
        }
        Some(Finding::new(call.body.value("source")?.span, format!("there is no directory `{source}`")))
    };
    module.calls().filter_map(finding).collect()
}
