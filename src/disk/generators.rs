//! Signs that a tool writes configuration files into a module before the engine runs.

use std::fs;
use std::path::Path;

use super::scope::{Scope, is_repository};

pub fn generates_into(directory: &Path, scope: &Scope) -> bool {
    for above in directory.ancestors() {
        if has_generator(above) {
            return true;
        }
        let is_in_repository = above.ancestors().any(is_repository);
        if is_repository(above) || (!is_in_repository && !above.parent().is_some_and(|parent| scope.contains(parent))) {
            break;
        }
    }
    false
}

fn has_generator(directory: &Path) -> bool {
    let mut entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.any(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let has_line = |test: fn(&str) -> bool| {
            fs::read_to_string(entry.path()).is_ok_and(|text| text.lines().map(str::trim).any(test))
        };
        match name.as_str() {
            ".gitignore" => has_line(ignores_configuration),
            _ if name.ends_with(".tm.hcl") || name.ends_with(".tm") => true,
            _ if name.ends_with(".hcl") => has_line(|line| line.starts_with("generate ")),
            // A template that a script fills in.
            _ => {
                [".tf.tpl", ".tf.tmpl", ".tf.j2", ".tf.template", ".tf.erb"].iter().any(|suffix| name.ends_with(suffix))
            }
        }
    })
}

/// Override files are ignored nearly everywhere, and like backends they declare nothing.
fn ignores_configuration(line: &str) -> bool {
    let is_configuration = [".tf", ".tf.json", ".tofu"].iter().any(|suffix| line.ends_with(suffix));
    is_configuration && !line.starts_with(['#', '!']) && !line.contains("override") && !line.contains("backend")
}
