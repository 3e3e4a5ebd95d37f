//! Runs every case in `fixtures/` through the same checks.
//!
//! `fixtures/README.md` describes the format. `TFMOD_FIXTURE=text` runs the cases whose path has that text, and
//! `TFMOD_BLESS=1` rewrites their `after` files from what tfmod does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rayon::prelude::*;

use crate::engine::{self, Engine, changes};
use crate::support::Tree;

type Files = BTreeMap<String, String>;

#[derive(Default)]
struct Case {
    path: PathBuf,
    settings: BTreeMap<String, String>,
    before: Files,
    /// Only the files that change.
    after: Files,
    /// `path:line rule`, sorted.
    findings: Vec<String>,
}

#[test]
fn cases_find_and_write_what_they_expect() {
    run_all(|case| {
        if env::var_os("TFMOD_BLESS").is_some() {
            return case.bless();
        }
        case.check(|text| text.to_owned())?;
        case.check(|text| text.replace('\n', "\r\n")).map_err(|why| format!("under CRLF: {why}"))
    });
}

#[test]
fn the_engine_agrees_with_each_case() {
    if let Some(program) = engine::installed() {
        run_all(|case| case.judge(program));
    }
}

fn run_all(test: impl Fn(&Case) -> Result<(), String> + Sync) {
    let filter = env::var("TFMOD_FIXTURE").unwrap_or_default();
    let files = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")).sort_by_file_name();
    let paths = files.into_iter().map(|entry| entry.unwrap().into_path());
    let is_case = |path: &PathBuf| {
        path.extension().is_some_and(|ending| ending == "txt") && path.to_string_lossy().contains(&filter)
    };
    let cases: Vec<Case> = paths.filter(is_case).map(Case::read).collect();
    assert!(!cases.is_empty(), "no fixtures");
    let failure = |case: &Case| test(case).err().map(|why| format!("{}: {why}", case.path.display()));
    let failures: Vec<String> = cases.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} of {} failed\n\n{}", failures.len(), cases.len(), failures.join("\n\n"));
}

impl Case {
    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        let mut case = Self { path, ..Self::default() };
        let mut current: Option<(bool, String)> = None;
        for line in text.lines() {
            if let Some(name) = line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
                let (is_after, name) = name.strip_prefix("after: ").map_or((false, name), |name| (true, name));
                if is_after { &mut case.after } else { &mut case.before }.insert(name.to_owned(), String::new());
                current = Some((is_after, name.to_owned()));
            } else if let Some((is_after, name)) = &current {
                let file = if *is_after { &mut case.after } else { &mut case.before }.get_mut(name).unwrap();
                let mut parts = line.split(" #~ ");
                *file += &format!("{}\n", parts.next().unwrap());
                let number = file.lines().count();
                case.findings
                    .extend(parts.flat_map(str::split_whitespace).map(|rule| format!("{name}:{number} {rule}")));
            } else if let Some((key @ ("args" | "engine" | "var-files" | "roots" | "refuses"), value)) =
                line.split_once(": ")
            {
                case.settings.insert(key.to_owned(), value.to_owned());
            }
        }
        case.findings.sort();
        case
    }

    fn words(&self, key: &str, default: &'static str) -> Vec<&str> {
        let value = self.settings.get(key).map_or(default, String::as_str);
        // Single quotes keep a pattern together.
        let parts = value.split('\'').enumerate();
        parts
            .flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
            .collect()
    }

    fn tree(&self, layers: &[&Files], convert: impl Fn(&str) -> String) -> Tree {
        let tree = Tree::new(&[]);
        layers.iter().copied().flatten().for_each(|(name, text)| tree.write(name, convert(text)));
        tree
    }

    fn check(&self, convert: impl Fn(&str) -> String + Copy) -> Result<(), String> {
        let args = self.words("args", "fix");
        let (tree, patched) = (self.tree(&[&self.before], convert), self.tree(&[&self.before], convert));
        let original = tree.contents();
        if args[0] == "fix" {
            let flags = args[1..].iter().copied().filter(|flag| *flag != "--unsafe");
            let report = tree.json(&["check"].into_iter().chain(flags).collect::<Vec<_>>());
            let place = |finding: &serde_json::Value| {
                format!(
                    "{}:{} {}",
                    finding["path"].as_str().unwrap(),
                    finding["line"],
                    finding["rule"].as_str().unwrap()
                )
            };
            let mut found: Vec<String> = report["findings"].as_array().unwrap().iter().map(place).collect();
            found.sort();
            same("the findings", &found.join("\n"), &self.findings.join("\n"))?;
        }
        let preview = tree.run(&[&args[..], &["--dry-run"]].concat());
        need(tree.contents() == original, || "the dry run wrote".to_owned())?;
        let ran = tree.run(&args);
        need(matches!(ran.code, Some(0 | 1)) || (args[0] != "fix" && self.after.is_empty()), || ran.stderr.clone())?;
        for (name, before) in &self.before {
            same(name, &tree.read(name), &convert(self.after.get(name).unwrap_or(before)))?;
        }
        if !preview.bytes.is_empty() {
            patched.git_apply(&preview.bytes);
        }
        let fixed = tree.contents();
        need(patched.contents() == fixed, || "the dry run's diff is not what was written".to_owned())?;
        for (name, after) in &self.after {
            let lost = comments(&self.before[name]).find(|comment| !after.contains(comment));
            need(lost.is_none(), || format!("{name} lost the comment {lost:?}"))?;
        }
        tree.run(&args);
        need(tree.contents() == fixed, || "a second run changed more".to_owned())
    }

    fn judge(&self, program: &'static str) -> Result<(), String> {
        let expectation = self.settings.get("engine").ok_or("the case has no `engine` line")?.as_str();
        if expectation == "none" {
            return Ok(());
        }
        let untidy = |tree: &Tree| Engine { program, tree, root: "." }.run(&["fmt", "-check", "-recursive"]).stdout;
        let trees =
            || (self.tree(&[&self.before], str::to_owned), self.tree(&[&self.before, &self.after], str::to_owned));
        let (before, after) = trees();
        let (was_untidy, is_untidy) = (untidy(&before), untidy(&after));
        need(is_untidy.lines().all(|file| was_untidy.contains(file)), || format!("no longer fmt-clean: {is_untidy}"))?;
        let var_files: Vec<String> =
            self.words("var-files", "").iter().map(|file| format!("-var-file={file}")).collect();
        let environments: Vec<Vec<&str>> = if var_files.is_empty() {
            vec![Vec::new()]
        } else {
            var_files.iter().map(|flag| vec![flag.as_str()]).collect()
        };
        let (mut failed_before, mut failed_after, mut differs) = (None, None, false);
        for (root, flags) in
            self.words("roots", ".").into_iter().flat_map(|root| environments.iter().map(move |flags| (root, flags)))
        {
            let (before, after) = trees();
            let (old, new) = (Engine { program, tree: &before, root }, Engine { program, tree: &after, root });
            let old_plan = old.plan(flags);
            if expectation == "keeps" && old_plan.is_ok() && !self.after.is_empty() {
                old.checked(&[&["apply", "-input=false", "-auto-approve"], &flags[..]].concat())?;
                after.write(&format!("{root}/terraform.tfstate"), before.read(&format!("{root}/terraform.tfstate")));
                let planned = changes(&new.plan(flags)?);
                need(planned.is_empty(), || format!("it would change {planned:?}"))?;
                continue;
            }
            let new_plan = if self.after.is_empty() { old_plan.clone() } else { new.plan(flags) };
            differs |= matches!((&old_plan, &new_plan), (Ok(old), Ok(new)) if changes(old) != changes(new));
            (failed_before, failed_after) = (failed_before.or(old_plan.err()), failed_after.or(new_plan.err()));
            for bad in self.words("refuses", "") {
                let complaint = new.plan(&[&flags[..], &["-var", bad]].concat()).err().unwrap_or_default();
                need(complaint.contains("Invalid value for variable"), || format!("no validation refuses {bad}"))?;
            }
        }
        let holds = match expectation {
            "repairs" => failed_before.is_some() && failed_after.is_none() && !differs,
            "keeps" => failed_before.is_none() && failed_after.is_none(),
            "changes" => failed_before.is_none() && failed_after.is_none() && differs,
            "tightens" => failed_before.is_none() && failed_after.is_none() && self.settings.contains_key("refuses"),
            "refuses" => failed_before.is_some() && failed_after.is_some(),
            other => return Err(format!("unknown expectation `{other}`")),
        };
        need(holds, || {
            format!("not `{expectation}`: before {failed_before:?}, after {failed_after:?}, plans differ: {differs}")
        })
    }

    fn bless(&self) -> Result<(), String> {
        let tree = self.tree(&[&self.before], str::to_owned);
        tree.run(&self.words("args", "fix"));
        let text = fs::read_to_string(&self.path).unwrap();
        let mut text = text.find("-- after: ").map_or(text.clone(), |at| text[..at].to_owned());
        for (name, _) in self.before.iter().filter(|(name, before)| tree.read(name) != **before) {
            text += &format!("-- after: {name} --\n{}", tree.read(name));
        }
        fs::write(&self.path, text).map_err(|error| error.to_string())
    }
}

/// The words of each `#` or `//` comment.
fn comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let at = ["# ", "// "].iter().filter_map(|marker| line.find(marker).map(|at| at + marker.len())).min()?;
        (line[..at].matches('"').count() % 2 == 0).then(|| &line[at..])
    })
}

fn need(condition: bool, why: impl FnOnce() -> String) -> Result<(), String> {
    if condition { Ok(()) } else { Err(why()) }
}

fn same(what: &str, got: &str, want: &str) -> Result<(), String> {
    need(got == want, || {
        format!(
            "{what} differ:\n{}",
            similar::TextDiff::from_lines(want, got).unified_diff().header("expected", "actual")
        )
    })
}
