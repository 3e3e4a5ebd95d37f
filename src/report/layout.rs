//! How a project was understood: its roots, their environments, and the files that go unused.

use rustc_hash::FxHashSet;

use super::inert;
use crate::project::{Access, Environment, Inputs, Project};
use crate::source::FileId;
use crate::terraform::FileRole;

pub fn describe(project: &Project) -> Vec<String> {
    let path = |file: &FileId| inert::path(&project.document(*file).source.path);
    let mut lines = Vec::new();
    for environments in project.environments().chunk_by(|a, b| a.root == b.root) {
        lines.push(format!("root {}", inert::path(&project.folder(environments[0].root).path)));
        for environment in environments.iter().filter(|environment| environment.inputs != Inputs::Hypothetical) {
            let files: Vec<String> = environment.var_files.iter().map(path).collect();
            let files = if files.is_empty() { "no var files".to_owned() } else { files.join(", ") };
            let doubt = if environment.inputs == Inputs::Partial { "; other inputs are likely" } else { "" };
            lines.push(format!("  environment {}: {files}{doubt}", inert::line(name(environment))));
        }
    }
    let used: FxHashSet<FileId> = project.environments().iter().flat_map(|one| &one.var_files).copied().collect();
    for file in project.documents().iter().map(|document| document.id).filter(|file| !used.contains(file)) {
        if project.file(file).role == FileRole::Variables && project.file(file).access != Access::Context {
            lines.push(format!("unattached var file {}", path(&file)));
        }
    }
    for module in project.modules() {
        if let Some(Err(error)) = &project.folder(module.id).lock_file {
            lines.push(format!("ignored lock file {}", inert::line(&error.to_string())));
        }
    }
    lines
}

pub fn name(environment: &Environment) -> &str {
    if environment.name.is_empty() { "default" } else { &environment.name }
}
