//! The places that give a variable its value: calls, var files and tests.

use super::{Refusal, Rename, callers_are_readable};
use crate::edit::Edit;
use crate::project::{Caller, Module, ModuleId, Project, TestFile};
use crate::refactor::setters;
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{Body, Expr};
use crate::terraform::Symbol;

pub fn edits(rename: &Rename, model: &Model<'_>, module: &Module) -> Result<Vec<Edit>, Refusal> {
    callers_are_readable(model.project, module)?;
    setters::are_in_reach(model, module.id, rename.from.name())?;
    let mut names = Vec::new();
    for caller in model.project.callers(module.id) {
        names.extend(entry(rename, model.project, module.id, &caller)?);
    }
    for file in TestFile::all(model.project) {
        names.extend(in_test(&rename.from, model.project, module.id, &file));
    }
    Ok(names.into_iter().map(|name| rename.respell(model, name)).collect())
}

/// Where a caller writes the variable's name.
fn entry(
    Rename { from, to }: &Rename,
    project: &Project,
    module: ModuleId,
    caller: &Caller<'_>,
) -> Result<Option<Span>, Refusal> {
    if let Some(taken) = caller.arguments.attribute(to.name()) {
        return Err(Refusal::at(project, taken.key.span, format!("this would become the value of {to}")));
    }
    let Some(entry) = caller.arguments.attribute(from.name()) else { return Ok(None) };
    let declares = |other: &&ModuleId| {
        **other != module && [from, to].iter().any(|name| project.module(**other).block(name).is_some())
    };
    if let Some(other) = caller.feeds.iter().find(declares) {
        let why = format!("this value also goes to the module in {}", project.folder(*other).path.display());
        return Err(Refusal::at(project, entry.key.span, why));
    }
    Ok(Some(entry.key.span))
}

/// Where a test declares or reads the variable. Outside a run's checks, `var.name` reads what the file or the
/// owner's var files set.
fn in_test(variable: &Symbol, project: &Project, module: ModuleId, file: &TestFile<'_>) -> Vec<Span> {
    let mut names = Vec::new();
    if file.runs_of(module).next().is_none() {
        return names;
    }
    let is_set_in =
        |body: &Body| body.blocks_of("variables").any(|values| values.body.attribute(variable.name()).is_some());
    let is_shared = is_set_in(file.body) || file.owner == module;
    for block in &file.body.blocks {
        if Symbol::declared_by(block).as_ref() == Some(variable) {
            names.extend(block.labels.iter().map(|label| label.span));
        }
        let subject = file.runs.iter().find(|run| run.block.span == block.span).and_then(|run| run.subject);
        let is_anothers = subject.is_some_and(|other| project.module(other).block(variable).is_some());
        if subject == Some(module) || (is_shared && !is_set_in(&block.body) && !is_anothers) {
            let readers = block.body.find_all(|expr| expr.is_path("var", variable.name()));
            names.extend(readers.into_iter().filter_map(Expr::as_member).map(|member| member.name_span));
        }
    }
    names
}
