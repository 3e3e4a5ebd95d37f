//! How a project was understood: its roots, and their environments.

use itertools::Itertools;

use super::inert;
use crate::project::{Environment, Inputs, Origin, Project};
use crate::source::FileId;

pub fn describe(project: &Project) -> Vec<String> {
    let path = |file: &FileId| inert::path(&project.document(*file).source.path);
    let mut lines = Vec::new();
    let shown = project.environments().iter().filter(|environment| environment.inputs != Inputs::Hypothetical);
    let shown: Vec<&Environment> = shown.sorted_by_key(|environment| environment.root).collect();
    for environments in shown.chunk_by(|a, b| a.root == b.root) {
        lines.push(format!("root {}", inert::path(&project.folder(environments[0].root).path)));
        for environment in environments {
            let files: Vec<String> = environment.var_files.iter().map(path).collect();
            let files = if files.is_empty() { "no var files".to_owned() } else { files.join(", ") };
            let doubt = if environment.inputs == Inputs::Partial { "; other inputs are likely" } else { "" };
            let kind = match environment.origin {
                Origin::Guessed | Origin::Named => "environment",
                Origin::Unit(_) => "unit",
                Origin::Test { .. } => "test",
            };
            lines.push(format!("  {kind} {}: {files}{doubt}", inert::line(name(environment))));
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
