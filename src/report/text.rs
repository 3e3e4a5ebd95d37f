//! Findings for a person: in full, as a compiler shows them, or on one line each.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::{Mode, inert, offer, severity_name};
use crate::driver::result::{AppliedFix, Finding, Location, Severity};

const SHOWN_ENVIRONMENTS: usize = 3;
/// An excerpt from the middle of a long line is padded, so that its column is right, but not without bound.
const MAX_PADDING: usize = 10_000;

/// The cause, each place that takes part, the environments it shows in, and the fixes on offer.
pub fn full(finding: &Finding) -> String {
    let helps = finding.fixes.iter().enumerate().map(|(index, fix)| {
        let label = if index == 0 { "fix" } else { "or" };
        Level::HELP.with_name(label).message(inert::line(&offer(fix)))
    });
    Renderer::styled().render(&[diagnostic(finding).elements(helps)]) + "\n\n"
}

/// As [`full`], for a prompt that shows the fixes itself.
pub fn without_fixes(finding: &Finding) -> String {
    Renderer::styled().render(&[diagnostic(finding)]) + "\n"
}

/// `path:line:column: severity[rule]: message`
pub fn concise(finding: &Finding) -> String {
    let style = style_of(finding.severity);
    let (severity, rule) = (severity_name(finding.severity), inert::line(&finding.rule));
    format!("{}: {style}{severity}[{rule}]{style:#}: {}\n", place(&finding.location), inert::line(&finding.message))
}

/// What was wrong, and what was done about it.
pub fn applied(applied: &AppliedFix, mode: Mode) -> String {
    let AppliedFix { finding, fix, .. } = applied;
    let style = AnsiColor::Green.on_default().bold();
    let verb = if mode == Mode::DryRun { "would fix" } else { "fixed" };
    let (rule, message, offer) = (inert::line(&finding.rule), inert::line(&finding.message), inert::line(&offer(fix)));
    format!("{}: {style}{verb}[{rule}]{style:#}: {message}\n  = {offer}\n", place(&finding.location))
}

pub fn style_of(severity: Severity) -> Style {
    let color = match severity {
        Severity::Error => AnsiColor::BrightRed,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::BrightGreen,
    };
    color.on_default().bold()
}

/// "in the environment prod.tfvars", if the finding depends on any.
pub fn environments(finding: &Finding) -> Option<String> {
    in_environments(&finding.environments)
}

pub fn in_environments(names: &[String]) -> Option<String> {
    let shown = names[..names.len().min(SHOWN_ENVIRONMENTS)].join(", ");
    match names.len() {
        0 => None,
        1 => Some(format!("in the environment {shown}")),
        2..=SHOWN_ENVIRONMENTS => Some(format!("in the environments {shown}")),
        all => Some(format!("in the environments {shown} and {} more", all - SHOWN_ENVIRONMENTS)),
    }
}

pub(super) fn place(location: &Location) -> String {
    format!("{}:{}:{}", inert::path(&location.path), location.start.line, location.start.column)
}

fn diagnostic(finding: &Finding) -> Group<'static> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut frames = vec![Frame::new(&finding.location, AnnotationKind::Primary)];
    for location in &finding.related {
        let frame = Frame::new(location, AnnotationKind::Context);
        match frames.iter_mut().find(|other| other.shows_same_line(&frame)) {
            Some(other) => other.absorb(frame),
            None => frames.push(frame),
        }
    }
    let notes = environments(finding).into_iter().chain(finding.notes.iter().cloned());
    level
        .primary_title(inert::line(&finding.message))
        .id(inert::line(&finding.rule))
        .elements(frames.into_iter().map(Frame::into_snippet))
        .elements(notes.map(|note| Level::NOTE.message(inert::line(&note))))
}

/// A few lines of one file, with what to underline in them.
struct Frame<'a> {
    location: &'a Location,
    text: String,
    annotations: Vec<Annotation<'static>>,
}

impl<'a> Frame<'a> {
    fn new(location: &'a Location, kind: AnnotationKind) -> Self {
        let (text, marked) = (&location.excerpt.text, &location.excerpt.marked);
        let head = |end: usize| text.get(..end).unwrap_or(text).trim_start_matches('\u{feff}');
        let shown = |end: usize| {
            let splits_line_end = text.get(end..).is_some_and(|rest| rest.starts_with('\n'));
            let whole = if splits_line_end { head(end).strip_suffix('\r').unwrap_or(head(end)) } else { head(end) };
            inert::code(&whole.replace("\r\n", "\n"))
        };
        let missing = (location.start.column - 1).saturating_sub(head(marked.start).chars().count()).min(MAX_PADDING);
        let text = " ".repeat(missing) + &shown(text.len());
        let offset = |at: usize| text.floor_char_boundary(missing + shown(at).len());
        let label = Some(inert::line(&location.label)).filter(|label| !label.is_empty());
        Self { location, annotations: vec![kind.span(offset(marked.start)..offset(marked.end)).label(label)], text }
    }

    fn shows_same_line(&self, other: &Self) -> bool {
        (&self.location.path, self.location.start.line) == (&other.location.path, other.location.start.line)
            && (self.text.starts_with(&other.text) || other.text.starts_with(&self.text))
    }

    fn absorb(&mut self, other: Self) {
        if other.text.len() > self.text.len() {
            self.text = other.text;
        }
        self.annotations.extend(other.annotations);
    }

    fn into_snippet(self) -> Snippet<'static, Annotation<'static>> {
        let (path, line) = (inert::path(&self.location.path), self.location.start.line);
        Snippet::source(self.text).path(path).line_start(line).annotations(self.annotations)
    }
}
