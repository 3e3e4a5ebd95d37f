//! Findings as GitHub Actions annotations.

use super::{inert, offer, portable, text};
use crate::driver::result::{Finding, Severity};

pub fn annotation(finding: &Finding) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let (start, end) = (finding.location.start, finding.location.end);
    // GitHub takes columns only within one line, and counts the last one in.
    let columns = if start.line == end.line {
        format!(",col={},endColumn={}", start.column, start.column.max(end.column - 1))
    } else {
        String::new()
    };
    let lines = std::iter::once(finding.message.clone())
        .chain(finding.related.iter().map(|related| format!("{}: {}", text::place(related), related.label)))
        .chain(text::environments(finding))
        .chain(finding.notes.iter().cloned())
        .chain(finding.fixes.iter().map(|fix| format!("fix: {}", offer(fix))));
    let message = lines.map(|line| data(&line)).collect::<Vec<_>>().join("%0A");
    let (file, title) = (property(&portable(&finding.location.path)), property(&format!("tfmod {}", finding.rule)));
    format!("::{command} file={file},line={},endLine={}{columns},title={title}::{message}\n", start.line, end.line)
}

fn data(text: &str) -> String {
    inert::line(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
