//! `tfmod rules`

use anstyle::Style;
use clap::Args;
use serde_json::json;

use crate::api::Rules;
use crate::cli::args::{PlainFormat, RuleFileArgs};
use crate::cli::{Exit, terminal};
use crate::report::{inert, json, severity_name};
use crate::rule::{Group, Rule};
use crate::source::Error;

#[derive(Args)]
pub struct List {
    /// How to print the list
    #[arg(long, value_enum, default_value_t = PlainFormat::Text)]
    format: PlainFormat,

    #[command(flatten)]
    files: RuleFileArgs,
}

impl List {
    pub fn run(self) -> Result<Exit, Error> {
        let known = Rules::known_here(&self.files.rules)?;
        let mut rules: Vec<&Rule> = known.iter().map(AsRef::as_ref).collect();
        rules.sort_by_key(|rule| (rule.group, &rule.name));
        terminal::print([if self.format == PlainFormat::Json { document(&rules) } else { table(&rules) }])?;
        Ok(Exit::Clean)
    }
}

fn table(rules: &[&Rule]) -> String {
    let (bold, width) = (Style::new().bold(), rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0));
    let section = |members: &[&Rule]| {
        let group = members[0].group;
        let opt_in = if group == Group::Refactor { "; run only when selected" } else { "" };
        let row = |rule: &&Rule| format!("  {:width$}  {}\n", inert::line(&rule.name), inert::line(&rule.summary));
        let rows: String = members.iter().map(row).collect();
        format!("{bold}{}{bold:#} ({}s{opt_in})\n{rows}", group.name(), severity_name(group.into()))
    };
    rules.chunk_by(|a, b| a.group == b.group).map(section).collect::<Vec<_>>().join("\n")
}

fn document(rules: &[&Rule]) -> String {
    let entry = |rule: &&Rule| {
        let severity = severity_name(rule.group.into());
        json!({ "name": rule.name, "group": rule.group.name(), "severity": severity, "summary": rule.summary })
    };
    json::document(vec![("rules", json::array(rules.iter().map(entry)))])
}
