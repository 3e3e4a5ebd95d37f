//! Finds `terraform` or `tofu`, runs it, and reads its JSON.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::Depth;
use super::scratch::{DATA_DIRECTORY, LOCK_FILE};
use crate::source::Error;

/// The program for each kind of root. Both are the same where only one is to be had.
#[derive(Clone, Debug)]
pub struct Engines {
    terraform: PathBuf,
    tofu: PathBuf,
}

#[derive(Debug, Default)]
pub struct Answer {
    pub errors: Vec<Diagnostic>,
    /// Only those that make or remove an object.
    pub changes: Vec<PlannedChange>,
}

#[derive(Debug)]
pub struct Diagnostic {
    pub summary: String,
    pub detail: String,
    /// The file, relative to the root, and the line.
    pub place: Option<(String, u64)>,
}

#[derive(Debug)]
pub struct PlannedChange {
    pub action: Action,
    pub address: String,
    /// Where the state has the object, before any `moved` block.
    pub stored_at: String,
    pub resource_type: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Create,
    Replace,
    Destroy,
}

impl Engines {
    pub fn find(given: Option<&Path>) -> Result<Self, Error> {
        if let Some(given) = given {
            let program =
                locate(given).ok_or_else(|| Error::at(given, "`--engine` names no program that can be found"))?;
            return Ok(Self { terraform: program.clone(), tofu: program });
        }
        let (terraform, tofu) = (locate(Path::new("terraform")), locate(Path::new("tofu")));
        let found = terraform.clone().or(tofu.clone()).zip(tofu.or(terraform));
        found.map(|(terraform, tofu)| Self { terraform, tofu }).ok_or_else(|| {
            Error::new("`--verify` needs `terraform` or `tofu`, and neither is on the PATH; name one with `--engine`")
        })
    }

    /// Installs the providers that a root lacks, and touches neither its backend nor its modules. `Some` says why not.
    pub fn install_providers(&self, root: &Path) -> Result<Option<String>, Error> {
        let (program, mut command) = self.command(root);
        command.args(["init", "-backend=false", "-get=false", "-input=false", "-no-color"]);
        let output = command.output().map_err(|error| Error::io(program, "run", &error))?;
        Ok(if output.status.success() { None } else { Some(one_line(&output.stderr)) })
    }

    pub(super) fn command(&self, root: &Path) -> (&Path, Command) {
        // Providers are installed under their registry's name, so only the engine that fetched them finds them.
        let is_tofu = std::fs::read_to_string(root.join(LOCK_FILE)).is_ok_and(|lock| lock.contains("tofu init"));
        let program = if is_tofu { &self.tofu } else { &self.terraform };
        let mut command = Command::new(program);
        command.current_dir(root).stdin(Stdio::null());
        command.envs([("TF_DATA_DIR", DATA_DIRECTORY), ("TF_IN_AUTOMATION", "1"), ("CHECKPOINT_DISABLE", "1")]);
        (program, command)
    }

    pub fn ask(&self, depth: Depth, root: &Path, var_files: &[PathBuf]) -> Result<Answer, Error> {
        let (program, mut command) = self.command(root);
        match depth {
            Depth::Validate => command.args(["validate", "-json", "-no-color"]),
            Depth::Plan => command
                .args(["plan", "-json", "-no-color", "-input=false", "-lock=false", "-refresh=false"])
                .args(var_files.iter().map(|file| OsString::from_iter(["-var-file=".as_ref(), file.as_os_str()]))),
        };
        let output = command.output().map_err(|error| Error::io(program, "run", &error))?;
        let (mut answer, is_complete) = read(&String::from_utf8_lossy(&output.stdout), depth);
        // Some failures come before the engine starts to write JSON.
        if answer.errors.is_empty() && !(output.status.success() && is_complete) {
            let said = one_line(&output.stderr);
            if !said.contains(" init") {
                return Err(Error::at(program, format!("gave no answer to `--verify` ({}) {said}", output.status)));
            }
            answer.errors.push(Diagnostic { summary: "Not initialised".into(), detail: said, place: None });
        }
        Ok(answer)
    }
}

pub(super) fn one_line(said: &[u8]) -> String {
    String::from_utf8_lossy(said).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// An absolute path, since the program is started in another directory.
fn locate(program: &Path) -> Option<PathBuf> {
    let is_bare = program.components().count() == 1;
    let directories: Vec<PathBuf> = if is_bare {
        env::split_paths(&env::var_os("PATH")?).filter(|entry| entry.is_absolute()).collect()
    } else {
        vec![".".into()]
    };
    let candidates = directories.iter().map(|directory| directory.join(program));
    let found = candidates
        .flat_map(|path| [path.clone(), path.with_added_extension(env::consts::EXE_EXTENSION)])
        .find(|path| path.is_file());
    std::path::absolute(found?).ok()
}

/// What the engine said, and whether it came to its conclusion.
fn read(output: &str, depth: Depth) -> (Answer, bool) {
    let events: Vec<Value> = match depth {
        // A wrapper or a warning may print text ahead of the document.
        Depth::Validate => {
            output.find('{').and_then(|start| serde_json::from_str(&output[start..]).ok()).into_iter().collect()
        }
        Depth::Plan => output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect(),
    };
    let diagnostics = events
        .iter()
        .flat_map(|event| event["diagnostics"].as_array().into_iter().flatten().chain([&event["diagnostic"]]));
    let answer = Answer {
        errors: diagnostics.filter(|diagnostic| diagnostic["severity"] == "error").map(diagnostic).collect(),
        changes: events
            .iter()
            .filter(|event| event["type"] == "planned_change")
            .filter_map(|event| change(&event["change"]))
            .collect(),
    };
    (answer, events.iter().any(|event| event["type"] == "change_summary" || event["valid"].is_boolean()))
}

fn diagnostic(json: &Value) -> Diagnostic {
    let text = |value: &Value| value.as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    let range = &json["range"];
    let place = range["filename"].as_str().map(str::to_owned).zip(range["start"]["line"].as_u64());
    Diagnostic { summary: text(&json["summary"]), detail: text(&json["detail"]), place }
}

fn change(json: &Value) -> Option<PlannedChange> {
    let action = match json["action"].as_str()? {
        "create" => Action::Create,
        "replace" => Action::Replace,
        "delete" => Action::Destroy,
        _ => return None,
    };
    let address = json["resource"]["addr"].as_str()?;
    Some(PlannedChange {
        action,
        address: address.to_owned(),
        stored_at: json["previous_resource"]["addr"].as_str().unwrap_or(address).to_owned(),
        resource_type: json["resource"]["resource_type"].as_str().unwrap_or_default().to_owned(),
    })
}
