//! A scratch tree of files, and the binary run inside it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use serde_json::Value;
use tempfile::TempDir;

pub const TFMOD: &str = env!("CARGO_BIN_EXE_tfmod");

/// One error, on line 2, with one safe fix.
pub const BROKEN: &str = "resource \"terraform_data\" \"zone\" {\n  for_each = [\"a\", \"b\"]\n}\n";
pub const FIXED: &str = "resource \"terraform_data\" \"zone\" {\n  for_each = toset([\"a\", \"b\"])\n}\n";
/// One error, on line 2, with no fix.
pub const UNPARSABLE: &str = "locals {\n  a = = 1\n}\n";

/// `text` with another name for its resource, so that a module can hold several.
pub fn renamed(text: &str, name: &str) -> String {
    text.replace("\"zone\"", &format!("\"{name}\""))
}

pub struct Tree(TempDir);

#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Tree {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Every regular file, hidden ones too.
    pub fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let files =
            walkdir::WalkDir::new(self.root()).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files
            .map(|file| (file.path().strip_prefix(self.root()).unwrap().into(), fs::read(file.path()).unwrap()))
            .collect()
    }

    /// A program that runs in the tree, untouched by the settings and schemas of whoever runs the tests.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("TFMOD_DATA_DIR", self.path(".data"));
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(TFMOD).args(args))
    }

    /// The report of a command, with `--format json` added.
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[args, &["--format", "json"]].concat()).json()
    }

    /// The `path:line` of each finding of `tfmod check`.
    pub fn places(&self, args: &[&str]) -> Vec<String> {
        let report = self.json(&[&["check"], args].concat());
        let place = |finding: &Value| format!("{}:{}", finding["path"].as_str().unwrap(), finding["line"]);
        report["findings"].as_array().unwrap().iter().map(place).collect()
    }

    pub fn git_apply(&self, diff: &[u8]) {
        let mut git =
            self.command("git").args(["apply", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        git.stdin.take().unwrap().write_all(diff).unwrap();
        let output = git.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            bytes: output.stdout,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in\n{}{}", self.stdout, self.stderr))
    }
}

/// Whether a program is installed. If it is not, the test says that it is skipped; under CI it fails.
pub fn has(program: &str) -> bool {
    let is_installed = Command::new(program).arg("--version").stdin(Stdio::null()).output().is_ok();
    assert!(is_installed || env::var_os("CI").is_none(), "`{program}` is needed under CI");
    if !is_installed {
        // Not `eprintln!`, which the test harness would hide.
        _ = writeln!(io::stderr(), "skipped a test: `{program}` is not installed");
    }
    is_installed
}
