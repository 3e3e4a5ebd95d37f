//! Finds what may still rely on a declaration that a refactor has changed, in files that tfmod does not rewrite.

use std::path::Path;

use regex::bytes::Regex;

use crate::disk::{Survey, real_path};
use crate::terraform::{FileRole, Symbol};

/// What follows a whole name.
const END: &str = r"(?:$|[^\w-])";

/// A note for each line that looks as if it relies on `symbol`.
pub fn out_of_reach(survey: &Survey, symbol: &Symbol) -> Vec<String> {
    let name = regex::escape(symbol.name());
    let anywhere = match symbol {
        Symbol::Variable(_) => format!(r#"TF_VAR_{name}{END}|-var[ =]+\\?["']?{name}="#),
        Symbol::Output(_) => format!(r#"outputs(?:\.|\["){name}{END}|\boutput +(?:-\S+ +)*{name}{END}"#),
        _ => format!(r"(?:^|[^\w-]){}{END}", regex::escape(&symbol.to_string())),
    };
    let in_settings = Regex::new(&format!(r#"{anywhere}|(?:^|[{{,])\s*"?{name}"?\s*[=:]"#)).ok();
    let anywhere = Regex::new(&anywhere).ok();
    let lines = survey.mentions(|path| {
        let file = path.file_name()?.to_str()?;
        let is_skipped = match FileRole::of(file) {
            // In files that tfmod reads, it has followed addresses, but not `-var` flags or remote states.
            Some(_) => !matches!(symbol, Symbol::Variable(_) | Symbol::Output(_)),
            None => file.contains(".tfstate") && !file.ends_with(".hcl"),
        };
        if is_skipped {
            return None;
        }
        let may_set_it = matches!(symbol, Symbol::Variable(_)) && gives_unfollowed_values(survey, path, file);
        if may_set_it { in_settings.as_ref() } else { anywhere.as_ref() }
    });
    lines.into_iter().map(|(path, line)| format!("{}:{line}: this may still mean {symbol}", path.display())).collect()
}

/// Whether a bare `name = ...` in this file may set a variable without tfmod's knowledge.
fn gives_unfollowed_values(survey: &Survey, path: &Path, file: &str) -> bool {
    match FileRole::of(file) {
        Some(FileRole::Terragrunt) | None if file.ends_with(".hcl") => {
            !survey.units.iter().any(|unit| unit.has_file(&real_path(path)))
        }
        Some(_) => survey.unattached.iter().any(|unattached| unattached == path),
        None => file.ends_with(".hcl.json") || file.contains(".tfvars") || file.contains(".tftest"),
    }
}
