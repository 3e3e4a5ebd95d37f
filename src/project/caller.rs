//! Everything that gives a module's variables their values.

use itertools::Itertools;

use super::Project;
use super::layout::ModuleId;
use super::test_file::TestFile;
use crate::source::FileId;
use crate::syntax::Body;
use crate::terraform::Symbol;

/// One body of values for a module's variables.
pub struct Caller<'a> {
    pub kind: CallerKind,
    pub arguments: &'a Body,
    /// Every module that gets these very values, or may.
    pub feeds: Vec<ModuleId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallerKind {
    /// A `module` block in this module, as one file has it.
    Call(ModuleId),
    VarFile(FileId),
    /// A test's `variables` block.
    Test,
    /// Inputs that one Terragrunt unit gets, or several.
    Unit,
}

impl Project {
    pub fn callers(&self, callee: ModuleId) -> Vec<Caller<'_>> {
        let mut all = Vec::new();
        for (module, call) in self.calls_to(callee) {
            // An override file may give the call further arguments.
            for block in self.top_blocks(module).filter(|block| Symbol::declared_by(block) == Symbol::declared_by(call))
            {
                all.push(Caller { kind: CallerKind::Call(module), arguments: &block.body, feeds: vec![callee] });
            }
        }
        let units = self.folder(callee).units.iter().copied();
        for literal in
            units.flat_map(|unit| self.input_literals(unit)).unique_by(|literal| std::ptr::from_ref(*literal))
        {
            let feeds = literal.units.iter().filter_map(|unit| self.units()[*unit].module).unique().collect();
            all.push(Caller { kind: CallerKind::Unit, arguments: &literal.entries, feeds });
        }
        for file in self.var_files_of(callee) {
            let modules = self.modules().iter().map(|module| module.id);
            let doubtful = modules.filter(|other| self.folder(*other).stray_var_files.contains(&file));
            let (arguments, feeds) =
                (&self.document(file).body, self.users(file).iter().copied().chain(doubtful).collect());
            all.push(Caller { kind: CallerKind::VarFile(file), arguments, feeds });
        }
        for file in TestFile::all(self).iter().filter(|file| file.runs_of(callee).next().is_some()) {
            let subjects: Vec<ModuleId> = file.runs.iter().filter_map(|run| run.subject).collect();
            for shared in file.body.blocks_of("variables") {
                all.push(Caller { kind: CallerKind::Test, arguments: &shared.body, feeds: subjects.clone() });
            }
            for own in file.runs_of(callee).flat_map(|run| run.body.blocks_of("variables")) {
                all.push(Caller { kind: CallerKind::Test, arguments: &own.body, feeds: vec![callee] });
            }
        }
        all
    }
}
