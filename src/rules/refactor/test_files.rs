//! Which module each `run` block of a test file is about.

use std::path::{Component, Path};

use crate::project::{ModuleId, Project};
use crate::syntax::{Block, Body};

pub struct TestFile<'a> {
    /// The module in whose directory the tests are started.
    pub owner: ModuleId,
    pub body: &'a Body,
    /// Each `run` block, with the module that it plans if that is on disk.
    pub runs: Vec<(&'a Block, Option<ModuleId>)>,
}

impl<'a> TestFile<'a> {
    pub fn all(project: &'a Project) -> Vec<Self> {
        let of_module = |owner: ModuleId| {
            project.folder(owner).tests.iter().map(move |file| {
                let body = &project.document(*file).body;
                let runs = body.blocks_of("run").map(|run| (run, subject(project, owner, run))).collect();
                Self { owner, body, runs }
            })
        };
        project.modules().iter().flat_map(|module| of_module(module.id)).collect()
    }

    pub fn runs_of(&self, module: ModuleId) -> impl Iterator<Item = &'a Block> {
        self.runs.iter().filter(move |(_, subject)| *subject == Some(module)).map(|(run, _)| *run)
    }

    /// Every `override_*` block, once with each module that its `target` may start from.
    pub fn overrides(&self) -> Vec<(ModuleId, &'a Block)> {
        let within = |body: &'a Body| body.blocks.iter().filter(|block| block.kind.name.starts_with("override_"));
        let mocks = self.body.blocks_of("mock_provider").map(|mock| &mock.body);
        let shared: Vec<_> = mocks.chain([self.body]).flat_map(within).collect();
        let mut all: Vec<_> = shared.iter().map(|block| (self.owner, &***block)).collect();
        for (run, subject) in self.runs.iter().filter_map(|(run, subject)| Some((run, (*subject)?))) {
            let inherited = shared.iter().copied().filter(|_| subject != self.owner);
            all.extend(inherited.chain(within(&run.body)).map(|block| (subject, &**block)));
        }
        all
    }
}

fn subject(project: &Project, owner: ModuleId, run: &Block) -> Option<ModuleId> {
    let Some(module) = run.body.blocks_of("module").next() else { return Some(owner) };
    let source = module.body.value("source")?.as_str().filter(|source| source.starts_with('.'))?;
    let mut directory = project.folder(owner).real_path.clone();
    for part in Path::new(source).components() {
        if part == Component::ParentDir {
            directory.pop();
        } else {
            directory.push(part);
        }
    }
    project.modules().iter().map(|module| module.id).find(|id| project.folder(*id).real_path == directory)
}
