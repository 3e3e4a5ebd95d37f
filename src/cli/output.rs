//! Prints a report, and derives the exit code from it.
//!
//! Standard output carries one thing: the findings, a document, or a dry run's diff. The rest goes to standard error.

use super::args::{Format, OutputArgs};
use super::{Exit, terminal};
use crate::driver::result::{Finding, Severity};
use crate::report::{Mode, Report, diff, github, inert, json, sarif, summary, text};
use crate::rule::RuleSet;
use crate::source::{Error, encode};

pub fn finish(report: &Report, mode: Mode, rules: &RuleSet, args: &OutputArgs) -> Result<Exit, Error> {
    report.layout.iter().for_each(|line| terminal::say(&format!("{line}\n")));
    if args.verbose {
        for applied in &report.applied {
            terminal::say(&format!("fix for {} made by {}\n", applied.finding.rule, applied.made_at));
        }
    }
    let printed = match args.format {
        Format::Json => terminal::print_bytes([json::report(report, mode)]),
        Format::Sarif => terminal::print_bytes([sarif::log(report, rules)]),
        Format::Text => list(report, mode, args, text::full),
        Format::Concise => list(report, mode, args, text::concise),
        Format::Github => list(report, mode, args, github::annotation),
    };
    if args.statistics && args.format.is_document() {
        terminal::say(&summary::statistics(report, mode));
    }
    report.notes.iter().for_each(|note| terminal::say(&format!("note: {}\n", inert::line(note))));
    report.errors.iter().for_each(terminal::error);
    if !args.quiet {
        terminal::say(&summary::summary(report, mode));
    }
    printed?;
    let fails = |finding: &Finding| finding.severity >= Severity::from(args.fail_on);
    Ok(match (report.errors.is_empty(), report.diffs.is_empty() && !report.findings.iter().any(fails)) {
        (false, _) => Exit::Failure,
        (true, false) => Exit::Findings,
        (true, true) => Exit::Clean,
    })
}

fn list(report: &Report, mode: Mode, args: &OutputArgs, render: fn(&Finding) -> String) -> Result<(), Error> {
    let mut parts: Box<dyn Iterator<Item = String>> = Box::new(report.findings.iter().map(render));
    if args.statistics {
        parts = Box::new(std::iter::once(summary::statistics(report, mode)));
    } else if !args.quiet && !report.applied.is_empty() {
        report.applied.iter().for_each(|applied| terminal::say(&text::applied(applied, mode)));
        terminal::say("\n");
    }
    if mode != Mode::DryRun {
        return terminal::print(parts);
    }
    parts.for_each(|part| terminal::say(&part));
    let diffs = report.diffs.iter().map(|(_, diff)| diff.as_str());
    if terminal::is_for_a_person() {
        terminal::print(diffs.map(diff::styled))
    } else {
        terminal::print_bytes(diffs.map(encode))
    }
}
