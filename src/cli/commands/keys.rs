//! The flags that help to turn positions into keys.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueHint};

use crate::driver::built_in;
use crate::project::without_dots;
use crate::refactor::{KeyOptions, ScriptDirectory, State, stable_key_rules};
use crate::rule::RuleSet;
use crate::source::Error;
use crate::terraform::FileRole;

#[derive(Args)]
#[command(next_help_heading = "Stable keys")]
pub struct KeyArgs {
    /// Take keys that the code does not show from this state, or `show -json` of it. One for each environment
    #[arg(long = "state", value_name = "[ROOT=]FILE", value_hint = ValueHint::FilePath)]
    states: Vec<PathBuf>,

    /// Where environments need different moves, write a `state mv` script for each into this directory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    moves_script: Option<PathBuf>,
}

impl KeyArgs {
    /// The built-in rules, with these flags given to those that take them.
    pub fn rules(&self, paths: &[PathBuf]) -> Result<RuleSet, Error> {
        let own = stable_key_rules(self.options(paths)?).map(Arc::new);
        Ok(built_in()
            .iter()
            .map(|rule| own.iter().find(|own| own.name == rule.name).unwrap_or(rule))
            .cloned()
            .collect())
    }

    /// `paths` are those that the command works on.
    pub fn options(&self, paths: &[PathBuf]) -> Result<KeyOptions, Error> {
        let states = self.states.iter().map(|given| read_state(given, paths)).collect::<Result<_, _>>()?;
        Ok(KeyOptions { states, scripts: self.moves_script.as_deref().map(script_directory).transpose()?, key: None })
    }
}

fn read_state(given: &Path, paths: &[PathBuf]) -> Result<Arc<State>, Error> {
    let named = given.to_str().and_then(|text| text.split_once('=')).filter(|_| !given.exists());
    let file = named.map_or(given, |(_, file)| Path::new(file));
    let bytes = std::fs::read(file).map_err(|error| Error::io(file, "read", &error))?;
    let beside = Path::new(".").join(file.parent().unwrap_or(Path::new("")));
    let root = match (named, paths) {
        (Some((root, _)), _) => Path::new(root),
        _ if holds_configuration(&beside) => &beside,
        (None, [only]) if holds_configuration(only) => only,
        _ => Path::new("."),
    };
    if !holds_configuration(root) {
        let why = format!("{} is no root module; say whose state this is with `--state ROOT=FILE`", root.display());
        return Err(Error::at(file, why));
    }
    let root = root.canonicalize().map_err(|error| Error::io(root, "read", &error))?;
    State::parse(file, root, &bytes).map(Arc::new).map_err(|why| Error::at(file, why))
}

fn holds_configuration(directory: &Path) -> bool {
    let mut names = std::fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.any(|name| name.to_str().and_then(FileRole::of) == Some(FileRole::Configuration))
}

fn script_directory(path: &Path) -> Result<ScriptDirectory, Error> {
    let here = Path::new(".").canonicalize().map_err(|error| Error::io(".", "read", &error))?;
    if path.exists() && !path.is_dir() {
        return Err(Error::at(path, "`--moves-script` takes a directory"));
    }
    let real_path = without_dots(&here.join(path));
    Ok(ScriptDirectory { path: real_path.strip_prefix(&here).unwrap_or(path).to_owned(), real_path })
}
