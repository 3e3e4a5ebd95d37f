//! `tfmod explain`

use anstyle::Style;
use clap::Args;

use crate::api::Rules;
use crate::cli::args::RuleFileArgs;
use crate::cli::{Exit, terminal};
use crate::report::{inert, severity_name};
use crate::rule::Rule;
use crate::source::Error;

const WIDTH: usize = 88;

#[derive(Args)]
pub struct Explain {
    /// A name from `tfmod rules`
    rule: String,

    #[command(flatten)]
    files: RuleFileArgs,
}

impl Explain {
    pub fn run(self) -> Result<Exit, Error> {
        let known = Rules::known_here(&self.files.rules)?;
        known.know(&self.rule).map_err(|unknown| Error::new(unknown.to_string()))?;
        let is_group = || Error::new(format!("`{}` is a group; `tfmod rules` lists its rules", self.rule));
        terminal::print([page(known.get(&self.rule).ok_or_else(is_group)?)])?;
        Ok(Exit::Clean)
    }
}

fn page(rule: &Rule) -> String {
    let bold = Style::new().bold();
    let (name, summary) = (inert::line(&rule.name), inert::line(&rule.summary));
    let mut page =
        format!("{bold}{name}{bold:#} ({}, {})\n{summary}\n", rule.group.name(), severity_name(rule.group.into()));
    let sections = [
        ("Why", wrapped(&rule.explanation)),
        (if rule.after.is_empty() { "Example" } else { "Before" }, rule.before.to_string()),
        ("After", rule.after.to_string()),
        ("Safety", wrapped(&rule.caveat)),
    ];
    for (heading, body) in sections.into_iter().filter(|(_, body)| !body.is_empty()) {
        page += &format!("\n{bold}{heading}{bold:#}\n");
        page.extend(body.lines().map(|line| format!("  {}", inert::line(line)).trim_end().to_owned() + "\n"));
    }
    page
}

fn wrapped(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_inclusive(' ') {
            if !line.is_empty() && line.len() + word.len() > WIDTH {
                lines.push(std::mem::take(&mut line));
            }
            line += word;
        }
        lines.push(line);
    }
    lines.join("\n")
}
