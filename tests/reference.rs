//! What the docs show: each rule's example runs, `docs/rules.md` says what `tfmod explain` does, and the README's output is real.

use std::path::Path;
use std::{env, fs};

use rayon::prelude::*;
use serde_json::Value;

use crate::support::{Ran, TFMOD, Tree};

/// The sections of `tfmod explain`, each with its heading.
fn explained(rule: &str) -> Vec<(String, String)> {
    let mut sections: Vec<(String, String)> = Vec::new();
    for line in Tree::new(&[]).run(&["explain", rule]).exits(0).stdout.lines().skip(3) {
        match sections.last_mut().filter(|_| line.is_empty() || line.starts_with("  ")) {
            Some((_, body)) => *body += &format!("{}\n", line.get(2..).unwrap_or_default()),
            None => sections.push((line.to_owned(), String::new())),
        }
    }
    sections.into_iter().map(|(heading, body)| (heading, body.trim_end().to_owned() + "\n")).collect()
}

/// An example is a `main.tf`. A comment that is only a path starts another file.
fn files_of(example: &str) -> Vec<(&str, &str)> {
    let heading = regex::Regex::new(r"\n# (\S+\.(?:tf|tfvars|sh|hcl))\n").unwrap();
    let paths = heading.captures_iter(example).map(|found| found.get(1).unwrap().as_str());
    ["main.tf"].into_iter().chain(paths).zip(heading.split(example)).collect()
}

fn rules() -> Vec<Value> {
    let rules = Tree::new(&[]).json(&["rules"])["rules"].as_array().unwrap().clone();
    assert!(rules.len() > 40);
    rules
}

#[test]
fn each_example_is_found_and_fixed_as_shown() {
    rules().par_iter().for_each(|rule| {
        let name = rule["name"].as_str().unwrap();
        let is_code = |(heading, _): &(String, String)| matches!(heading.as_str(), "Example" | "Before" | "After");
        let code: Vec<String> = explained(name).into_iter().filter(is_code).map(|(_, code)| code).collect();
        let tree = Tree::new(&files_of(&code[0]));
        // A suppression is unused only if the rule that it names has run.
        let select = if name == "unused-suppression" { "correctness,unused-suppression" } else { name };
        assert_eq!(tree.json(&["check", "--select", select])["findings"][0]["rule"], name);
        tree.run(&["fix", "--unsafe", "--select", select]);
        for (path, text) in files_of(code.last().unwrap()) {
            assert_eq!(tree.read(path), text, "the example of {name}");
        }
    });
}

#[test]
fn the_reference_is_current() {
    let mut page = String::from(
        "# Rules\n\nGenerated from the rules themselves by `TFMOD_BLESS=1 cargo test --test main reference`. \
         `tfmod explain RULE` prints the same.\nA heading names its group's usual severity. A mistake that may never \
         be reached is a warning in any group.\n",
    );
    let rules = rules();
    let text = |rule: &Value, key: &str| rule[key].as_str().unwrap().to_owned();
    for group in rules.chunk_by(|a, b| a["group"] == b["group"]) {
        page += &format!(
            "\n## {} ({}s)\n\n| Rule | Finds |\n| --- | --- |\n",
            text(&group[0], "group"),
            text(&group[0], "severity")
        );
        page.extend(group.iter().map(|rule| {
            format!("| [`{0}`](#{0}) | {1} |\n", text(rule, "name"), text(rule, "summary").replace('|', "\\|"))
        }));
        for rule in group {
            page += &format!("\n### {}\n", text(rule, "name"));
            page.extend(explained(&text(rule, "name")).into_iter().map(|(heading, body)| match heading.as_str() {
                "Why" => format!("\n{body}"),
                "Safety" => format!("\n**Safety.** {body}"),
                _ => format!("\n{heading}:\n\n```hcl\n{body}```\n"),
            }));
        }
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
    if env::var_os("TFMOD_BLESS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "run `TFMOD_BLESS=1 cargo test --test main reference`");
}

#[test]
fn the_readme_shows_real_diagnostics_and_their_diff() {
    let readme = include_str!("../README.md");
    let commands = readme.lines().filter_map(|line| line.strip_prefix("$ cargo run -q -- "));
    let fenced =
        |language: &str| readme.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let printed = |command: &str| {
        let mut tfmod = std::process::Command::new(TFMOD);
        let ran = Ran::of(tfmod.current_dir(env!("CARGO_MANIFEST_DIR")).args(command.split(' ')));
        ran.exits(1).stdout.trim_end().to_owned()
    };
    assert_eq!(commands.map(printed).collect::<Vec<_>>(), ["text", "diff"].map(|language| fenced(language).trim_end()));
}
