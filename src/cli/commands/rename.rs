//! `tfmod rename`

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueHint};
use regex::bytes::Regex;

use crate::api::{Rules, beyond_rename, obstacle_to_rename};
use crate::cli::args::{InputArgs, OutputArgs, SelectionArgs, WriteArgs};
use crate::cli::run::Run;
use crate::cli::{Exit, output, terminal};
use crate::disk::Survey;
use crate::refactor;
use crate::report::{Mode, Report, counted, inert};
use crate::source::Error;
use crate::terraform::{FileRole, Symbol};

#[derive(Args)]
pub struct Rename {
    /// TYPE.NAME, data.TYPE.NAME, module.NAME, var.NAME, local.NAME or output.NAME
    #[arg(value_name = "OLD")]
    old: String,
    /// The new address, or just the new name
    #[arg(value_name = "NEW")]
    new: String,
    /// The module that declares it. Its callers are looked for under the working directory
    #[arg(value_name = "MODULE_DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    module: PathBuf,
    /// A var file of the module that lies outside its directory. May be repeated
    #[arg(long = "var-file", value_name = "FILE", value_hint = ValueHint::FilePath)]
    var_files: Vec<PathBuf>,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Rename {
    pub fn run(self) -> Result<Exit, Error> {
        let Self { old, new, module, var_files, write, output } = self;
        let rename = refactor::Rename::parse(&old, &new).map_err(|refusal| Error::new(refusal.to_string()))?;
        let directory = module.canonicalize().map_err(|error| Error::io(&module, "read", &error))?;
        if !directory.is_dir() {
            return Err(Error::at(&module, "MODULE_DIR must be a directory"));
        }
        let rules =
            Rules { only: Some([Arc::new(rename.rule(directory.clone()))].into_iter().collect()), ..Rules::built_in() };
        let input = InputArgs { paths: vec![".".into(), module.clone()], var_files, jobs: None };
        let mut fixing = Run { input, selection: SelectionArgs::default(), output, rules }.prepare(&write, true)?;
        let refused = |why: &dyn std::fmt::Display| Error::new(format!("cannot rename {}: {why}", rename.from));
        let mut notes = fixing.workspace.rehearse(&rename, &directory).map_err(|error| refused(&error))?;
        fixing.workspace.survey.units.retain(|unit| unit.has_module(&directory));

        let Some(mut report) = fixing.run() else { return Ok(Exit::Interrupted) };
        if let Some(why) = obstacle_to_rename(&report) {
            return Err(refused(&why));
        }
        // The usual summary speaks of findings and `--unsafe`, which mean nothing here.
        report.findings.clear();
        let is_quiet = std::mem::replace(&mut fixing.output.quiet, true);
        let exit = output::finish(&report, fixing.mode(), &fixing.workspace.selection.known, &fixing.output)?;
        if !report.applied.is_empty() {
            notes.extend(out_of_reach(&fixing.workspace.survey, &rename));
            notes.iter().for_each(|note| terminal::say(&format!("note: {}\n", inert::line(note))));
        }
        if !is_quiet {
            terminal::say(&summary(&rename, &report, fixing.mode()));
        }
        Ok(exit)
    }
}

fn summary(refactor::Rename { from, to }: &refactor::Rename, report: &Report, mode: Mode) -> String {
    let verb = if mode == Mode::DryRun { "Would rename" } else { "Renamed" };
    match report.changed_files.len() {
        0 => "Nothing was renamed.\n".to_owned(),
        files => format!("{verb} {from} to {to} in {}.\n", counted(files, "file")),
    }
}

/// What may still use the old name: in general, and then each line that looks as if it does.
fn out_of_reach(survey: &Survey, refactor::Rename { from, .. }: &refactor::Rename) -> Vec<String> {
    const END: &str = r"(?:$|[^\w-])";
    let name = regex::escape(from.name());
    let anywhere = match from {
        Symbol::Variable(_) => format!(r#"TF_VAR_{name}{END}|-var[ =]+\\?["']?{name}="#),
        Symbol::Output(_) => format!(r#"outputs(?:\.|\["){name}{END}|\boutput +(?:-\S+ +)*{name}{END}"#),
        _ => String::new(),
    };
    let is_address = anywhere.is_empty();
    let anywhere =
        if is_address { format!(r"(?:^|[^\w-]){}{END}", regex::escape(&from.to_string())) } else { anywhere };
    let in_settings = Regex::new(&format!(r#"{anywhere}|(?:^|[{{,])\s*"?{name}"?\s*[=:]"#)).ok();
    let anywhere = Regex::new(&anywhere).ok();
    let lines = survey.mentions(|path| {
        let file = path.file_name()?.to_str()?;
        let gives_values = match FileRole::of(file) {
            Some(_) if is_address => return None,
            Some(_) => survey.skipped.iter().any(|(skipped, _)| skipped == path),
            None if file.contains(".tfstate") => return None,
            None => file.ends_with(".hcl") || file.contains(".tfvars") || file.contains(".tftest"),
        };
        if gives_values && matches!(from, Symbol::Variable(_)) { in_settings.as_ref() } else { anywhere.as_ref() }
    });
    let lines = lines.into_iter().map(|(path, line)| format!("{}:{line}: this may still mean {from}", path.display()));
    beyond_rename(from).into_iter().chain(lines).collect()
}
