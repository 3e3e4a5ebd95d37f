//! Findings as diagnostics, and which of them the editor has.

use std::collections::BTreeMap;

use lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Message, PublishDiagnosticsParams,
    Range, Uri,
};
use rustc_hash::FxHashMap;

use super::buffers::{Buffer, Buffers, Parsed};
use super::client::Client;
use super::lines::{Lines, common_ends};
use super::session::Session;
use crate::driver::result::Severity;
use crate::driver::{SYNTAX_ERROR, Spotted};
use crate::project::Project;
use crate::report::text;
use crate::source::{FileId, Span};

#[derive(Default)]
pub struct Published(BTreeMap<Uri, Publication>);

#[derive(Default, PartialEq)]
struct Publication {
    /// `None` for a file that is not open.
    version: Option<i32>,
    diagnostics: Vec<Diagnostic>,
}

impl Published {
    /// Sends what has changed. Each version of a buffer gets an answer, also where that is the same as before.
    pub fn update(&mut self, session: &Session, client: &Client) {
        let current = publications(session);
        let empty = Publication::default();
        let gone = self.0.keys().filter(|uri| !current.contains_key(uri)).map(|uri| (uri, &empty));
        let mut changed: Vec<_> =
            current.iter().filter(|(uri, publication)| self.0.get(uri) != Some(publication)).chain(gone).collect();
        // Whoever waits for the answer to an edit then has all that the edit did elsewhere.
        changed.sort_by_key(|(uri, new)| {
            new.version.is_some() && self.0.get(uri).is_none_or(|old| old.version != new.version)
        });
        for (uri, Publication { version, diagnostics }) in changed {
            let parameters =
                PublishDiagnosticsParams { uri: uri.clone(), version: *version, diagnostics: diagnostics.clone() };
            client.notify("textDocument/publishDiagnostics", parameters);
        }
        self.0 = current;
    }
}

fn publications(session: &Session) -> BTreeMap<Uri, Publication> {
    let mut all = BTreeMap::new();
    for buffer in session.buffers.iter() {
        let is_wanted =
            || session.opened(&buffer.uri).is_some_and(|opened| opened.group.selects(opened.file, SYNTAX_ERROR));
        let diagnostics = syntax_error(buffer).filter(|_| is_wanted()).into_iter().collect();
        all.insert(buffer.uri.clone(), Publication { version: Some(buffer.version), diagnostics });
    }
    for group in session.groups() {
        let mut places = Places::new(group.project(), &session.buffers);
        let mut own: Vec<_> = group.shown().filter_map(|spotted| places.diagnostic(spotted)).collect();
        // Groups of different trees can have a module in common.
        own.retain(|(uri, diagnostic)| !all.get(uri).is_some_and(|others| others.diagnostics.contains(diagnostic)));
        own.into_iter().for_each(|(uri, diagnostic)| all.entry(uri).or_default().diagnostics.push(diagnostic));
    }
    all
}

fn syntax_error(buffer: &Buffer) -> Option<Diagnostic> {
    let Parsed::Broken(error) = &buffer.state else { return None };
    Some(diagnostic(buffer.lines().range(error.span.range()), SYNTAX_ERROR, Severity::Error, error.message.clone()))
}

fn diagnostic(range: Range, rule: &str, severity: Severity, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(match severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Hint,
        }),
        code: Some(Code::String(rule.to_owned())),
        code_description: None,
        source: Some("tfmod".to_owned()),
        message: Message::String(message),
        tags: None,
        related_information: None,
        data: None,
    }
}

/// Turns a project's spans into the editor's locations.
pub struct Places<'a> {
    project: &'a Project,
    buffers: &'a Buffers,
    lines: FxHashMap<FileId, Lines<'a>>,
}

impl<'a> Places<'a> {
    pub fn new(project: &'a Project, buffers: &'a Buffers) -> Self {
        Self { project, buffers, lines: FxHashMap::default() }
    }

    pub fn diagnostic(&mut self, spotted: Spotted<'_>) -> Option<(Uri, Diagnostic)> {
        let finding = spotted.finding;
        let Location { uri, range } = self.location(finding.span)?;
        let lines = [finding.message.clone()].into_iter().chain(text::in_environments(&spotted.environments()));
        let message = lines.chain(finding.notes.iter().cloned()).collect::<Vec<_>>().join("\n");
        let related = finding.related.iter().filter_map(|related| {
            Some(DiagnosticRelatedInformation {
                location: self.location(related.span)?,
                message: related.label.clone(),
            })
        });
        let related_information = Some(related.collect());
        let plain = diagnostic(range, &spotted.rule.name, spotted.rule.group.into(), message);
        Some((uri, Diagnostic { related_information, ..plain }))
    }

    fn location(&mut self, span: Span) -> Option<Location> {
        let analysed = self.project.documents().get(span.file.index())?.source.text.as_str();
        let path = &self.project.file(span.file).real_path;
        let (text, bytes) = match self.buffers.of(path).filter(|buffer| buffer.is_broken()) {
            Some(buffer) => (buffer.text.as_str(), followed(span, analysed, &buffer.text)),
            None => (analysed, span.range()),
        };
        let lines = self.lines.entry(span.file).or_insert_with(|| self.buffers.lines(path, text));
        Some(Location { uri: self.buffers.uri(path)?, range: lines.range(bytes) })
    }
}

/// Where a span of a stand-in lies in the text that it stands in for.
fn followed(span: Span, old: &str, new: &str) -> std::ops::Range<usize> {
    let (head, tail) = common_ends(old, new);
    let moved = |at: usize| if at >= old.len() - tail { new.len() - (old.len() - at) } else { at.min(head) };
    moved(span.start as usize)..moved(span.end as usize)
}
