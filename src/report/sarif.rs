//! Findings as a SARIF 2.1.0 log.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use super::json::array;
use super::{Report, inert, offer, safety_name, severity_name, text};
use crate::driver::result::{Finding, Fix, Location};
use crate::rule::RuleSet;
use crate::source::{Error, Position};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn log(report: &Report, rules: &RuleSet) -> String {
    let used: BTreeSet<&str> = report.findings.iter().map(|finding| finding.rule.as_str()).collect();
    let descriptors: Value = used.iter().map(|name| descriptor(name, rules)).collect();
    let tool = json!({ "driver": { "name": "tfmod", "version": env!("CARGO_PKG_VERSION"), "rules": descriptors } });
    let invocations = json!([{
        "executionSuccessful": report.errors.is_empty(),
        "toolExecutionNotifications": report.errors.iter().map(notification).collect::<Value>(),
    }]);
    let index_of = |finding: &Finding| used.iter().position(|name| *name == finding.rule);
    let results = array(report.findings.iter().map(|finding| result(finding, index_of(finding))));
    let (tool, invocations) = (inert::json(&tool.to_string()), inert::json(&invocations.to_string()));
    format!(
        r#"{{"$schema": "{SCHEMA}", "version": "2.1.0", "runs": [{{
  "tool": {tool},
  "invocations": {invocations},
  "columnKind": "unicodeCodePoints",
  "results": {results}
}}]}}
"#
    )
}

fn descriptor(name: &str, rules: &RuleSet) -> Value {
    let Some(rule) = rules.get(name) else { return json!({ "id": name }) };
    let explanation = if rule.explanation.is_empty() { &rule.summary } else { &rule.explanation };
    json!({
        "id": name,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": explanation },
        "help": { "text": format!("{explanation}\n\n{}", rule.caveat).trim_end() },
        "defaultConfiguration": { "level": severity_name(rule.group.into()) },
        "properties": { "tags": [rule.group.name()] },
    })
}

fn result(finding: &Finding, rule_index: Option<usize>) -> Value {
    let lines = [finding.message.clone()].into_iter().chain(text::environments(finding)).chain(finding.notes.clone());
    let related = finding.related.iter().enumerate().map(|(index, related)| {
        let mut object = location(related);
        object["id"] = index.into();
        object
    });
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": severity_name(finding.severity),
        "message": message(&lines.collect::<Vec<_>>().join("\n")),
        "locations": [location(&finding.location)],
        "partialFingerprints": { "tfmod/v1": finding.identity.fingerprint.to_string() },
        "relatedLocations": related.collect::<Value>(),
        // A SARIF fix must change something, and one whose edits would show a secret has none.
        "fixes": finding.fixes.iter().filter(|one| !one.edits.is_empty()).map(fix).collect::<Value>(),
    })
}

fn fix(fix: &Fix) -> Value {
    let mut by_file: BTreeMap<&Path, Vec<Value>> = BTreeMap::new();
    for edit in &fix.edits {
        let replacement =
            json!({ "deletedRegion": region(edit.start, edit.end), "insertedContent": { "text": edit.text } });
        by_file.entry(&edit.path).or_default().push(replacement);
    }
    let changes =
        by_file.into_iter().map(|(path, all)| json!({ "artifactLocation": artifact(path), "replacements": all }));
    json!({
        "description": message(&offer(fix)),
        "artifactChanges": changes.collect::<Value>(),
        "properties": { "safety": safety_name(fix.safety) },
    })
}

fn notification(error: &Error) -> Value {
    json!({ "level": "error", "message": message(&error.to_string()) })
}

fn location(location: &Location) -> Value {
    let physical =
        json!({ "artifactLocation": artifact(&location.path), "region": region(location.start, location.end) });
    let mut object = json!({ "physicalLocation": physical });
    if !location.label.is_empty() {
        object["message"] = message(&location.label);
    }
    object
}

/// Viewers read `[text](target)` as a link and `{0}` as a placeholder, which text from a file must not become.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](").replace('{', "{{").replace('}', "}}") })
}

fn region(start: Position, end: Position) -> Value {
    json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
}

fn artifact(path: &Path) -> Value {
    let escape = |&byte: &u8| match byte {
        _ if byte.is_ascii() && std::path::is_separator(byte.into()) => "/".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let uri: String = path.as_os_str().as_encoded_bytes().iter().map(escape).collect();
    json!({ "uri": if path.is_absolute() { format!("file:///{}", uri.trim_start_matches('/')) } else { uri } })
}
