//! Which module each `run` block of a test file is about.

use super::layout::{ModuleId, without_dots};
use super::{Layout, Project};
use crate::syntax::{Block, Body};
use crate::terraform::BlockKind;

pub struct TestFile<'a> {
    /// The module in whose directory the tests are started.
    pub owner: ModuleId,
    pub body: &'a Body,
    pub runs: Vec<TestRun<'a>>,
}

pub struct TestRun<'a> {
    pub block: &'a Block,
    /// The module that it plans, if that is on disk.
    pub subject: Option<ModuleId>,
}

/// An `override_*` block, with a module that its `target` may start from.
pub struct Override<'a> {
    pub start: ModuleId,
    pub block: &'a Block,
}

impl<'a> TestFile<'a> {
    pub fn all(project: &'a Project) -> Vec<Self> {
        let mut all = Vec::new();
        for owner in project.modules().iter().map(|module| module.id) {
            for file in &project.folder(owner).tests {
                let body = &project.document(*file).body;
                let runs = body
                    .blocks_of("run")
                    .map(|block| TestRun { block, subject: subject(&project.graph.layout, owner, block) });
                all.push(Self { owner, body, runs: runs.collect() });
            }
        }
        all
    }

    pub fn runs_of(&self, module: ModuleId) -> impl Iterator<Item = &'a Block> {
        self.runs.iter().filter(move |run| run.subject == Some(module)).map(|run| run.block)
    }

    pub fn overrides(&self) -> Vec<Override<'a>> {
        let within = |body: &'a Body| {
            body.blocks.iter().map(AsRef::as_ref).filter(|block| BlockKind::of_top_level(block) == BlockKind::Override)
        };
        let mocks = self.body.blocks_of("mock_provider").map(|mock| &mock.body);
        let shared: Vec<&Block> = mocks.chain([self.body]).flat_map(within).collect();
        let mut all: Vec<_> = shared.iter().map(|block| Override { start: self.owner, block }).collect();
        for run in &self.runs {
            let Some(start) = run.subject else { continue };
            if start != self.owner {
                all.extend(shared.iter().map(|block| Override { start, block }));
            }
            all.extend(within(&run.block.body).map(|block| Override { start, block }));
        }
        all
    }
}

pub(super) fn subject(layout: &Layout, owner: ModuleId, run: &Block) -> Option<ModuleId> {
    let Some(module) = run.body.blocks_of("module").next() else { return Some(owner) };
    let source = module.source().filter(|source| source.starts_with('.'))?;
    layout.module_in(&without_dots(&layout.folders[owner.index()].real_path.join(source)))
}
