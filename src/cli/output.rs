//! Prints a report, and derives the exit code from it.
//!
//! Standard output carries one thing: the findings, a document, or a dry run's diff. The rest goes to standard error.

use super::args::{Format, OutputArgs};
use super::{Exit, terminal};
use crate::driver::result::{Finding, Severity, Skip};
use crate::report::{Mode, Report, diff, github, json, sarif, summary, text};
use crate::rule::RuleSet;
use crate::source::{Error, encode};

/// More notes than this, beside something graver, are counted and not listed.
const MAX_LISTED_NOTES: usize = 10;

/// Which findings the text format lists. The other formats are read by programs, and always have all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    All,
    /// After prompts: those that were no part of them.
    Unasked,
    /// After the user has quit.
    Nothing,
}

pub fn finish(report: &Report, mode: Mode, rules: &RuleSet, args: &OutputArgs) -> Result<Exit, Error> {
    finish_with(Listing::All, report, mode, rules, args)
}

pub fn finish_with(
    listing: Listing,
    report: &Report,
    mode: Mode,
    rules: &RuleSet,
    args: &OutputArgs,
) -> Result<Exit, Error> {
    report.layout.iter().for_each(|line| terminal::say(&format!("{line}\n")));
    if args.verbose {
        report.unchecked.lines().for_each(|line| terminal::say(&format!("{line}\n")));
        for applied in &report.applied {
            terminal::say(&format!("fix for {} made by {}\n", applied.finding.rule, applied.made_at));
        }
    }
    let printed = match args.format {
        Format::Json => terminal::print_bytes([json::report(report, mode)]),
        Format::Sarif => terminal::print_bytes([sarif::log(report, rules)]),
        Format::Text => list(report, mode, args, &Shown::to_a_person(listing, report, args), text::full),
        Format::Concise => list(report, mode, args, &Shown::ALL, text::concise),
        Format::Github => list(report, mode, args, &Shown::ALL, github::annotation),
    };
    if args.statistics && args.format.is_document() {
        terminal::say(&summary::statistics(report, mode));
    }
    report.notes.iter().for_each(|note| terminal::note(note));
    report.errors.iter().for_each(terminal::error);
    if !args.quiet {
        terminal::say(&summary::summary(report, mode));
    }
    printed?;
    let fails = |finding: &Finding| finding.severity >= Severity::from(args.fail_on);
    if !report.errors.is_empty() {
        return Ok(Exit::Failure);
    }
    Ok(if !report.diffs.is_empty() || report.findings.iter().any(fails) { Exit::Findings } else { Exit::Clean })
}

/// What is left out of a list.
struct Shown {
    listing: Listing,
    folds_remaining_notes: bool,
    folds_fixed_notes: bool,
}

impl Shown {
    const ALL: Self = Self { listing: Listing::All, folds_remaining_notes: false, folds_fixed_notes: false };

    fn to_a_person(listing: Listing, report: &Report, args: &OutputArgs) -> Self {
        let fixed = || report.applied.iter().map(|applied| &applied.finding);
        let may_fold = !args.verbose && !report.findings.iter().chain(fixed()).all(is_note);
        let remaining_notes = report.findings.iter().filter(|finding| is_note(finding) && listing.has(finding));
        Self {
            listing,
            // Where notes fail the run, they are what the reader has come for.
            folds_remaining_notes: may_fold
                && Severity::from(args.fail_on) > Severity::Note
                && remaining_notes.count() > MAX_LISTED_NOTES,
            folds_fixed_notes: may_fold && fixed().filter(|finding| is_note(finding)).count() > MAX_LISTED_NOTES,
        }
    }
}

impl Listing {
    fn has(self, finding: &Finding) -> bool {
        match self {
            Self::All => true,
            Self::Unasked => finding.skipped != Some(Skip::Declined),
            Self::Nothing => false,
        }
    }
}

fn is_note(finding: &Finding) -> bool {
    finding.severity == Severity::Note
}

fn list(
    report: &Report,
    mode: Mode,
    args: &OutputArgs,
    shown: &Shown,
    render: fn(&Finding) -> String,
) -> Result<(), Error> {
    if args.statistics {
        return print_with_diffs(report, mode, [summary::statistics(report, mode)]);
    }
    if !args.quiet && !report.applied.is_empty() && shown.listing == Listing::All {
        say_applied(report, mode, shown);
    }
    let remaining = report.findings.iter().filter(|finding| shown.listing.has(finding));
    let (folded, listed): (Vec<&Finding>, Vec<&Finding>) =
        remaining.partition(|finding| shown.folds_remaining_notes && is_note(finding));
    let count = if folded.is_empty() { None } else { Some(summary::folded(folded.into_iter(), "not shown") + "\n") };
    print_with_diffs(report, mode, listed.into_iter().map(render).chain(count))
}

fn say_applied(report: &Report, mode: Mode, shown: &Shown) {
    let (folded, listed): (Vec<_>, Vec<_>) =
        report.applied.iter().partition(|applied| shown.folds_fixed_notes && is_note(&applied.finding));
    listed.into_iter().for_each(|applied| terminal::say(&text::applied(applied, mode)));
    if !folded.is_empty() {
        let state = if mode == Mode::DryRun { "would be fixed" } else { "fixed" };
        terminal::say(&summary::folded(folded.into_iter().map(|applied| &applied.finding), state));
    }
    terminal::say("\n");
}

/// A dry run keeps standard output for its diff, so there `parts` go to standard error.
fn print_with_diffs(report: &Report, mode: Mode, parts: impl IntoIterator<Item = String>) -> Result<(), Error> {
    if mode != Mode::DryRun {
        return terminal::print(parts);
    }
    parts.into_iter().for_each(|part| terminal::say(&part));
    let diffs = report.diffs.iter().map(|(_, diff)| diff.as_str());
    if terminal::is_for_a_person() {
        terminal::print(diffs.map(diff::styled))
    } else {
        terminal::print_bytes(diffs.map(encode))
    }
}
