//! The Terragrunt units that read a module's output through a `dependency` block.

use super::Rename;
use crate::edit::Edit;
use crate::project::{Module, TerragruntUnit};
use crate::refactor::request::Refusal;
use crate::refactor::setters;
use crate::semantic::Model;
use crate::source::{FileId, Span};
use crate::syntax::Expr;

pub fn edits(rename: &Rename, model: &Model<'_>, module: &Module) -> Result<Vec<Edit>, Refusal> {
    let project = model.project;
    let mut edits = Vec::new();
    for unit in project.units() {
        for (label, _) in unit.dependencies.iter().filter(|(_, target)| *target == module.id) {
            for (_, file) in unit.merged_files() {
                let names = names_in(rename, model, file, label)?;
                let means_another = |other: &&TerragruntUnit| {
                    other.merged_files().any(|(_, own)| own == file)
                        && !other.dependencies.contains(&(label.clone(), module.id))
                };
                if let Some(name) = names.first()
                    && let Some(other) = project.units().iter().find(means_another)
                {
                    let why = format!("for the unit in {}, this is another module's output", other.path.display());
                    return Err(Refusal::at(project, *name, why));
                }
                edits.extend(names.into_iter().map(|name| rename.respell(model, name)));
            }
        }
    }
    setters::no_hidden_unit(project, module.id)?;
    if project.units_of(module.id).next().is_some() {
        no_indirect_reader(rename, model)?;
    }
    Ok(edits)
}

/// A file that is only read may have `dependency` blocks too, and nothing is known of those.
fn no_indirect_reader(rename: &Rename, model: &Model<'_>) -> Result<(), Refusal> {
    for unit in model.project.units() {
        for (_, file) in &unit.files {
            let is_merged = unit.merged_files().any(|(_, merged)| merged == *file);
            let is_indirect = |expr: &Expr| {
                let outputs = expr
                    .as_member()
                    .filter(|output| output.name == rename.from.name())
                    .and_then(|it| it.base.as_member());
                outputs.is_some_and(|it| {
                    it.name == "outputs" && !(is_merged && it.base.root().as_name() == Some("dependency"))
                })
            };
            if let Some(reader) = model.project.document(*file).body.find_all(is_indirect).first() {
                return Err(Refusal::at(
                    model.project,
                    reader.span,
                    format!("this may read {}, through another file", rename.from),
                ));
            }
        }
    }
    Ok(())
}

/// Where one file reads or mocks the output.
fn names_in(rename: &Rename, model: &Model<'_>, file: FileId, label: &str) -> Result<Vec<Span>, Refusal> {
    let (body, old) = (&model.project.document(file).body, rename.from.name());
    let mut names = Vec::new();
    let is_dependency =
        |expr: &Expr| expr.as_member().is_some_and(|it| it.name == label && it.base.as_name() == Some("dependency"));
    for dependency in body.find_all(is_dependency) {
        let part = model.parent(dependency).filter(|part| part.as_member().is_some());
        if part.and_then(Expr::as_member).is_some_and(|part| part.name != "outputs") {
            continue;
        }
        let Some(output) = part.and_then(|outputs| model.parent(outputs)?.as_member()) else {
            let why = format!("this takes all outputs at once, so readers of {} may be hidden", rename.from);
            return Err(Refusal::at(model.project, dependency.span, why));
        };
        if output.name == old {
            names.push(output.name_span);
        }
    }
    let blocks = body.blocks_of("dependency").filter(|block| block.label(0) == Some(label));
    for mock in blocks.filter_map(|block| block.body.value("mock_outputs")) {
        if mock.as_object().is_none() && !names.is_empty() {
            return Err(Refusal::at(
                model.project,
                mock.span,
                "these mocks are not written out, and would have to follow",
            ));
        }
        names.extend(mock.item(old).map(|item| item.key.span));
    }
    Ok(names)
}
