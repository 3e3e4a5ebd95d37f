//! The last lines of a run: what was fixed, what is left, and what would take it further.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Mode, Report, counted, inert, severity_name};
use crate::driver::result::{Finding, Safety, Severity, Skip};

pub fn summary(report: &Report, mode: Mode) -> String {
    let unchecked = report.unchecked.summary().unwrap_or_default();
    if report.checked_files == 0 {
        let is_empty = report.errors.is_empty() && report.unchecked.modules.is_empty();
        return if is_empty { format!("No Terraform files found.\n{unchecked}") } else { unchecked };
    }
    let mut text = headline(report, mode) + &hints(report, mode);
    text.extend(repairs_alone(report, mode));
    if report.baselined > 0 {
        let older = counted(report.baselined, "older finding");
        _ = writeln!(text, "  {older} in the baseline; `--no-baseline` shows all.");
    }
    text += &unchecked;
    if mode == Mode::DryRun && !report.applied.is_empty() {
        text += "Nothing was written; run again without `--dry-run` to write.\n";
    }
    text
}

fn headline(report: &Report, mode: Mode) -> String {
    let (checked, left) = (counted(report.checked_files, "file"), tally(&report.findings));
    if report.applied.is_empty() {
        return match left {
            None if report.baselined > 0 => format!("No new findings in {checked}.\n"),
            None => format!("No findings in {checked}.\n"),
            Some(left) if mode == Mode::Check => format!("Found {left} in {checked}.\n"),
            Some(left) => format!("Nothing fixed. Left: {left}.\n"),
        };
    }
    let verb = if mode == Mode::DryRun { "Would fix" } else { "Fixed" };
    let (fixed, changed) = (counted(report.applied.len(), "finding"), counted(report.changed_files.len(), "file"));
    let left = left.map_or("Nothing is left".to_owned(), |left| format!("Left: {left}"));
    format!("{verb} {fixed} in {changed}. {left}.\n")
}

/// A line for each way to fix more of what is left.
fn hints(report: &Report, mode: Mode) -> String {
    let with_fix = |safety: Safety| {
        let is_open = |finding: &&Finding| finding.skipped != Some(Skip::Declined);
        let preferred = report.findings.iter().filter(is_open).filter_map(|finding| finding.fixes.first());
        preferred.filter(|fix| fix.safety == safety).count()
    };
    let outside = report.findings.iter().filter(|finding| finding.skipped == Some(Skip::OutsidePaths)).count();
    let command = if mode == Mode::Check { "tfmod fix " } else { "" };
    let hints = [
        (if mode == Mode::Check { with_fix(Safety::Safe) } else { 0 }, "can be fixed with `tfmod fix`".to_owned()),
        (with_fix(Safety::Unsafe), format!("can be fixed with `{command}--unsafe`, which may change a plan")),
        (with_fix(Safety::Manual), format!("can be fixed by your choice, with `{command}--interactive`")),
        (outside, "could be fixed in files outside the given paths; name those too".to_owned()),
    ];
    let mut text = String::new();
    for (count, hint) in hints.into_iter().filter(|(count, _)| *count > 0) {
        _ = writeln!(text, "  {count} {hint}.");
    }
    text
}

/// How to leave the style fixes out, where they would come with repairs.
fn repairs_alone(report: &Report, mode: Mode) -> Option<String> {
    const FLAG: &str = "--ignore modernize,refactor";
    let is_safe = |finding: &&Finding| finding.fixes.first().is_some_and(|fix| fix.safety == Safety::Safe);
    let (fixable, command): (Vec<&Finding>, _) = match mode {
        Mode::Check => (report.findings.iter().filter(is_safe).collect(), "tfmod fix "),
        Mode::DryRun => (report.applied.iter().map(|applied| &applied.finding).collect(), ""),
        Mode::Write => return None,
    };
    let repairs = fixable.iter().filter(|finding| finding.severity > Severity::Note).count();
    if repairs == 0 || repairs == fixable.len() {
        return None;
    }
    Some(format!(
        "  To apply only the {}, and no change of style, use `{command}{FLAG}`.\n",
        counted(repairs, "repair")
    ))
}

/// One line that stands for many notes, with a count for each rule.
pub fn folded<'a>(notes: impl Iterator<Item = &'a Finding>, state: &str) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    notes.for_each(|note| *counts.entry(&note.rule).or_default() += 1);
    let total = counted(counts.values().sum(), "note");
    let mut rows: Vec<_> = counts.into_iter().collect();
    rows.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let rules: Vec<String> = rows.iter().map(|(rule, count)| format!("{count} {}", inert::line(rule))).collect();
    format!("{total} {state}: {}. `--verbose` lists them.\n", rules.join(", "))
}

/// A row for each rule, the most frequent first.
pub fn statistics(report: &Report, mode: Mode) -> String {
    #[derive(Default)]
    struct Counts {
        found: usize,
        fixable: usize,
        fixed: usize,
    }

    let mut by_rule: BTreeMap<(&str, Severity), Counts> = BTreeMap::new();
    for finding in &report.findings {
        let counts = by_rule.entry((&finding.rule, finding.severity)).or_default();
        counts.found += 1;
        counts.fixable += usize::from(!finding.fixes.is_empty());
    }
    for finding in report.applied.iter().map(|applied| &applied.finding) {
        by_rule.entry((&finding.rule, finding.severity)).or_default().fixed += 1;
    }
    let mut rows: Vec<_> = by_rule.into_iter().collect();
    rows.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.found + counts.fixed));
    let (first, second) = if mode == Mode::Check { ("found", "with fix") } else { ("left", "fixed") };
    let mut table = format!("{first:>7}  {second:>8}  severity  rule\n");
    for ((rule, severity), Counts { found, fixable, fixed }) in rows {
        let other = if mode == Mode::Check { fixable } else { fixed };
        _ = writeln!(table, "{found:>7}  {other:>8}  {:<8}  {}", severity_name(severity), inert::line(rule));
    }
    table
}

/// "2 errors, 1 note"
fn tally(findings: &[Finding]) -> Option<String> {
    let part = |severity: Severity| {
        let count = findings.iter().filter(|finding| finding.severity == severity).count();
        if count > 0 { Some(counted(count, severity_name(severity))) } else { None }
    };
    let parts: Vec<String> =
        [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(part).collect();
    if !parts.is_empty() { Some(parts.join(", ")) } else { None }
}
