//! The JSON report. Keys may be added; none is removed or changes meaning within a `version`.

use std::path::Path;

use serde_json::{Value, json};

use super::{Mode, Report, inert, portable, safety_name, severity_name};
use crate::driver::result::{AppliedFix, Finding, Fix, Location, Skip};
use crate::source::{Error, Position};

const VERSION: u32 = 1;

pub fn report(report: &Report, mode: Mode) -> String {
    let mut members = vec![
        ("checked_files", json!(report.checked_files).to_string()),
        ("findings", array(report.findings.iter().map(finding))),
        ("errors", array(report.errors.iter().map(error))),
        ("unchecked", inert::json(&report.unchecked.to_json().to_string())),
    ];
    if mode != Mode::Check {
        members.extend([
            ("dry_run", (mode == Mode::DryRun).to_string()),
            ("applied", array(report.applied.iter().map(applied))),
            ("skipped", array(report.findings.iter().filter_map(skipped))),
            ("changed_files", array(report.changed_files.iter().map(|path| portable(path).into()))),
        ]);
    }
    document(members)
}

/// An object with `version` and these members, which are serialised already.
pub fn document(members: Vec<(&str, String)>) -> String {
    let members: String = members.into_iter().map(|(key, value)| format!(",\n  \"{key}\": {value}")).collect();
    format!("{{\n  \"version\": {VERSION}{members}\n}}\n")
}

/// One element a line, each dropped once written: a tree of all the findings would take far more memory than its text.
pub fn array(elements: impl Iterator<Item = Value>) -> String {
    let mut text = String::from("[");
    for element in elements {
        text += if text.len() == 1 { "\n    " } else { ",\n    " };
        text += &inert::json(&element.to_string());
    }
    let close = if text.len() == 1 { "]" } else { "\n  ]" };
    text + close
}

fn finding(finding: &Finding) -> Value {
    let mut object = identity(finding);
    object["label"] = finding.location.label.as_str().into();
    object["related"] = finding.related.iter().map(related).collect();
    object["notes"] = finding.notes.as_slice().into();
    object["environments"] = finding.environments.as_slice().into();
    object["fixes"] = finding.fixes.iter().map(fix).collect();
    object
}

fn applied(applied: &AppliedFix) -> Value {
    let mut object = identity(&applied.finding);
    object["fix"] = fix(&applied.fix);
    object
}

fn skipped(finding: &Finding) -> Option<Value> {
    let mut object = identity(finding);
    object["reason"] = json!(match finding.skipped? {
        Skip::NoFix => "no-fix",
        Skip::Unsafe => "unsafe",
        Skip::Manual => "manual",
        Skip::OutsidePaths => "outside-paths",
        Skip::Declined => "declined",
    });
    Some(object)
}

/// The keys that findings, applied fixes and skipped ones have in common.
fn identity(finding: &Finding) -> Value {
    let mut object = range(&finding.location.path, finding.location.start, finding.location.end);
    object["rule"] = finding.rule.as_str().into();
    object["severity"] = severity_name(finding.severity).into();
    object["message"] = finding.message.as_str().into();
    object
}

fn related(location: &Location) -> Value {
    let mut object = range(&location.path, location.start, location.end);
    object["label"] = location.label.as_str().into();
    object
}

fn fix(fix: &Fix) -> Value {
    let edits = fix.edits.iter().map(|edit| {
        let mut object = range(&edit.path, edit.start, edit.end);
        object["replacement"] = edit.text.as_str().into();
        object
    });
    json!({ "title": fix.title, "safety": safety_name(fix.safety), "risk": fix.risk, "edits": edits.collect::<Value>() })
}

fn range(path: &Path, start: Position, end: Position) -> Value {
    json!({
        "path": portable(path),
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
    })
}

fn error(error: &Error) -> Value {
    json!({ "path": error.path().map(portable), "message": error.message() })
}
