//! Finds `terraform` or `tofu`, and runs it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use serde_json::Value;

use super::answer::{self, Answer, Diagnostic, one_line};
use super::scratch::DATA_DIRECTORY;
use crate::project::Assignment;
use crate::source::Error;
use crate::terraform::LockFile;

/// The program for each kind of root. Both are the same where only one is to be had.
#[derive(Clone, Debug)]
pub struct Engines {
    terraform: PathBuf,
    tofu: PathBuf,
}

/// The engine in the scratch copy of one root.
pub struct Engine<'a> {
    pub program: &'a Path,
    root: PathBuf,
}

pub struct PlanRequest<'a> {
    pub var_files: Vec<PathBuf>,
    pub assignments: &'a [Assignment],
    /// `None` for the one that is selected.
    pub workspace: Option<&'a str>,
    pub refreshes: bool,
    /// Where the plan is kept until it has been read.
    pub file: PathBuf,
}

pub struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    /// On one line.
    pub stderr: String,
}

impl Engines {
    pub fn find(given: Option<&Path>) -> Result<Self, Error> {
        if let Some(given) = given {
            let program =
                locate(given).ok_or_else(|| Error::at(given, "`--engine` names no program that can be found"))?;
            return Ok(Self { terraform: program.clone(), tofu: program });
        }
        match (locate(Path::new("terraform")), locate(Path::new("tofu"))) {
            (Some(terraform), Some(tofu)) => Ok(Self { terraform, tofu }),
            (Some(only), None) | (None, Some(only)) => Ok(Self { terraform: only.clone(), tofu: only }),
            (None, None) => Err(Error::new(
                "`--verify` needs `terraform` or `tofu`, and neither is on the PATH; name one with `--engine`",
            )),
        }
    }

    pub fn in_root(&self, root: PathBuf) -> Engine<'_> {
        // Providers are installed under their registry's name, so only the engine that fetched them finds them.
        let is_tofu = std::fs::read_to_string(root.join(LockFile::NAME)).is_ok_and(|lock| lock.contains("tofu init"));
        Engine { program: if is_tofu { &self.tofu } else { &self.terraform }, root }
    }
}

impl Engine<'_> {
    /// Installs the providers that a root lacks, and touches neither its backend nor its modules. `Some` says why not.
    pub fn install_providers(&self) -> Result<Option<String>, Error> {
        let ran =
            self.run(&mut self.command(&["init", "-backend=false", "-get=false", "-input=false", "-no-color"]))?;
        Ok(if ran.status.success() { None } else { Some(ran.stderr) })
    }

    pub fn validate(&self) -> Result<Answer, Error> {
        let ran = self.run(&mut self.command(&["validate", "-json", "-no-color"]))?;
        let document = answer::document(&ran.stdout);
        if ran.status.success() && document.as_ref().is_some_and(|document| document["valid"] == true) {
            return Ok(Answer::default());
        }
        self.failure(&ran, document.as_slice())
    }

    pub fn plan(&self, request: &PlanRequest<'_>) -> Result<Answer, Error> {
        let flag = |name: &str, path: &Path| OsString::from_iter([name.as_ref(), path.as_os_str()]);
        let workspace = request.workspace.map(|name| ("TF_WORKSPACE", name));
        let mut plan = self.command(&["plan", "-json", "-no-color", "-input=false", "-lock=false"]);
        plan.arg(format!("-refresh={}", request.refreshes)).arg(flag("-out=", &request.file)).envs(workspace);
        plan.args(inputs_from_environment()).args(request.var_files.iter().map(|file| flag("-var-file=", file)));
        plan.args(request.assignments.iter().filter_map(|it| Some(format!("-var={}={}", it.name, it.text.as_ref()?))));
        let ran = self.run(&mut plan)?;
        if !ran.status.success() {
            let events: Vec<Value> = ran.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
            return self.failure(&ran, &events);
        }
        let shown = self.run(self.command(&["show", "-json", "-no-color"]).arg(&request.file).envs(workspace))?;
        match answer::document(&shown.stdout).as_ref().and_then(answer::plan) {
            Some(plan) => Ok(Answer { errors: Vec::new(), plan }),
            None => Err(self.no_answer(&shown)),
        }
    }

    /// Empty where the backend has none, or cannot be reached, which a plan then says.
    pub fn workspaces(&self) -> Result<Vec<String>, Error> {
        let ran = self.run(&mut self.command(&["workspace", "list", "-no-color"]))?;
        let names = ran.stdout.lines().filter_map(|line| line.strip_prefix("* ").or(line.strip_prefix("  ")));
        Ok(names.filter(|name| !name.is_empty() && !name.contains(' ')).map(str::to_owned).collect())
    }

    pub fn has_state(&self, workspace: &str) -> Result<bool, Error> {
        let ran = self.run(self.command(&["state", "list", "-no-color"]).env("TF_WORKSPACE", workspace))?;
        Ok(ran.status.success() && !ran.stdout.trim().is_empty())
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(self.program);
        command.args(args).current_dir(&self.root).stdin(Stdio::null());
        command.envs([("TF_DATA_DIR", DATA_DIRECTORY), ("TF_IN_AUTOMATION", "1"), ("CHECKPOINT_DISABLE", "1")]);
        // `-target` there would narrow the plan, and `-out` would save it. Those for `init` say where providers are.
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("TF_CLI_ARGS") && name != "TF_CLI_ARGS_init" {
                command.env_remove(name);
            }
        }
        command
    }

    pub fn run(&self, command: &mut Command) -> Result<Ran, Error> {
        let output = command.output().map_err(|error| Error::io(self.program, "run", &error))?;
        Ok(Ran {
            status: output.status,
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: one_line(&String::from_utf8_lossy(&output.stderr)),
        })
    }

    fn failure(&self, ran: &Ran, events: &[Value]) -> Result<Answer, Error> {
        let mut errors = answer::errors(events);
        // Some failures come before the engine starts to write JSON.
        if errors.is_empty() {
            if !ran.stderr.contains(" init") {
                return Err(self.no_answer(ran));
            }
            errors.push(Diagnostic { summary: "Not initialised".into(), detail: ran.stderr.clone(), place: None });
        }
        Ok(Answer { errors, plan: Vec::new() })
    }

    fn no_answer(&self, ran: &Ran) -> Error {
        Error::at(self.program, format!("gave no answer to `--verify` ({}) {}", ran.status, ran.stderr))
    }
}

/// The `-var` and `-var-file` flags that the user's own plans get. Without them, another plan would be verified.
fn inputs_from_environment() -> Vec<String> {
    let texts = ["TF_CLI_ARGS", "TF_CLI_ARGS_plan"].into_iter().filter_map(|name| env::var(name).ok());
    let mut words = texts.filter_map(|text| shell_words::split(&text).ok()).flatten();
    let mut inputs = Vec::new();
    while let Some(word) = words.next() {
        let flag = word.trim_start_matches('-');
        if matches!(flag, "var" | "var-file") {
            inputs.extend(words.next().map(|value| format!("-{flag}={value}")));
        } else if flag.starts_with("var=") || flag.starts_with("var-file=") {
            inputs.push(format!("-{flag}"));
        }
    }
    inputs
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
