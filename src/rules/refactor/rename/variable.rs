//! The places that give a variable its value: calls, var files and tests.

use super::{Refusal, Rename, callers_are_readable};
use crate::edit::Edit;
use crate::project::{Module, ModuleId, Project, Symbol};
use crate::rules::refactor::references::top_blocks;
use crate::rules::refactor::test_files::TestFile;
use crate::syntax::{Block, Body};

pub fn edits(rename: &Rename, project: &Project, module: &Module) -> Result<Vec<Edit>, Refusal> {
    callers_are_readable(project, module)?;
    let mut setters = Setters { rename, project, module: module.id, edits: Vec::new() };
    for (caller, call) in project.calls_to(module.id) {
        // An override file may give the call further arguments.
        let written =
            top_blocks(project, caller).filter(|block| Symbol::declared_by(block) == Symbol::declared_by(call));
        written.into_iter().try_for_each(|block| setters.rename_in(&block.body, &[]))?;
    }
    let folder = project.folder(module.id);
    let named = folder.named_environments.iter().flat_map(|(_, files)| files);
    for file in folder.var_files.iter().map(|member| &member.file).chain(named) {
        setters.rename_in(&project.document(*file).body, project.users(*file))?;
    }
    TestFile::all(project).iter().try_for_each(|file| setters.test_file(file))?;
    Ok(setters.edits)
}

struct Setters<'a> {
    rename: &'a Rename,
    project: &'a Project,
    module: ModuleId,
    edits: Vec<Edit>,
}

impl Setters<'_> {
    /// Renames the entry in a body of values that also goes to the modules `readers`.
    fn rename_in(&mut self, values: &Body, readers: &[ModuleId]) -> Result<(), Refusal> {
        let Rename { from, to } = self.rename;
        if let Some(taken) = values.attribute(to.name()) {
            return Err(Refusal::at(self.project, taken.key.span, format!("this would become the value of {to}")));
        }
        let Some(entry) = values.attribute(from.name()) else { return Ok(()) };
        let declares = |other: &&ModuleId| {
            **other != self.module && [from, to].iter().any(|name| self.project.module(**other).block(name).is_some())
        };
        if let Some(other) = readers.iter().find(declares) {
            let why = format!("this value also goes to the module in {}", self.project.folder(*other).path.display());
            return Err(Refusal::at(self.project, entry.key.span, why));
        }
        self.edits.push(self.rename.respell(self.project, entry.key.span));
        Ok(())
    }

    fn test_file(&mut self, file: &TestFile<'_>) -> Result<(), Refusal> {
        let runs: Vec<&Block> = file.runs_of(self.module).collect();
        if runs.is_empty() {
            return Ok(());
        }
        let subjects: Vec<ModuleId> = file.runs.iter().filter_map(|(_, subject)| *subject).collect();
        file.body.blocks_of("variables").try_for_each(|shared| self.rename_in(&shared.body, &subjects))?;
        runs.iter()
            .flat_map(|run| run.body.blocks_of("variables"))
            .try_for_each(|own| self.rename_in(&own.body, &[]))?;

        // Outside a run's checks, `var.name` reads what the file or the owner's var files set.
        let Rename { from, to } = self.rename;
        let is_shared = file.body.blocks_of("variables").any(|shared| shared.body.attribute(from.name()).is_some());
        let mut readers = Vec::new();
        for block in &file.body.blocks {
            if block.kind.name == "variable" && Symbol::declared_by(block).as_ref() == Some(from) {
                self.edits.extend(block.labels.iter().map(|label| self.rename.respell(self.project, label.span)));
            }
            let is_own_run = runs.iter().any(|run| run.span == block.span);
            let sets_it = block.body.blocks_of("variables").any(|own| own.body.attribute(from.name()).is_some());
            let is_foreign = file.runs.iter().any(|(run, subject)| {
                run.span == block.span && subject.is_some_and(|other| self.project.module(other).block(from).is_some())
            });
            if is_own_run || ((is_shared || file.owner == self.module) && !sets_it && !is_foreign) {
                block.body.walk(&mut |expr| readers.extend(Some(expr).filter(|expr| expr.is_path("var", from.name()))));
            }
        }
        let names = readers.into_iter().filter_map(|reader| reader.as_member());
        self.edits.extend(names.map(|member| Edit::replace(member.name_span, to.name().as_str())));
        Ok(())
    }
}
