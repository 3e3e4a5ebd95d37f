//! `# tfmod-ignore: RULE -- reason` and `# tfmod-ignore-file`.

use super::Settings;
use super::find::{Detection, rules_for};
use super::own_rules::UNUSED_SUPPRESSION;
use crate::project::Project;
use crate::rule::{Finding, Group, Rule};
use crate::rule_language::Pack;
use crate::source::Span;
use crate::syntax::{Document, TokenKind, Tokens};

struct Suppression<'a> {
    comment: Span,
    /// A rule or a group; `None` for all.
    name: Option<&'a str>,
    scope: Span,
    is_used: bool,
}

/// Removes the suppressed findings, and adds one for each suppression that removed none.
pub fn suppress(project: &Project, settings: &Settings, all: &mut Vec<Detection>) {
    let mut by_file: Vec<Vec<Suppression<'_>>> =
        project.documents().iter().map(|document| suppressions(document)).collect();
    let covers =
        |name: Option<&str>, rule: &Rule| name.is_none_or(|name| name == rule.name || name == rule.group.name());
    all.retain(|found| {
        let start = found.finding.span.head(1);
        let in_file = by_file.get_mut(start.file.index()).into_iter().flatten();
        let matching =
            in_file.filter(|suppression| suppression.scope.contains(start) && covers(suppression.name, &found.rule));
        let mut is_kept = true;
        for suppression in matching {
            suppression.is_used = true;
            is_kept = false;
        }
        is_kept
    });
    for Suppression { comment, name, .. } in by_file.into_iter().flatten().filter(|suppression| !suppression.is_used) {
        let Some(selected) = rules_for(project, settings, comment.file) else { continue };
        // A rule that did not run may well have had something to say.
        let all_ran = settings
            .known_rules
            .iter()
            .filter(|rule| covers(name, rule) && (name.is_some() || rule.group != Group::Refactor))
            .all(|rule| selected.get(&rule.name).is_some());
        let message = match name.map(|name| (name, settings.known_rules.know(name))) {
            // Packs are not loaded unless they run.
            Some((name, Err(_))) if Pack::of_rule(name).is_some() => continue,
            Some((_, Err(unknown))) => unknown.to_string(),
            _ if !all_ran => continue,
            Some((name, Ok(()))) => format!("no `{name}` finding is suppressed here"),
            None => "no finding is suppressed here".to_owned(),
        };
        all.extend(selected.get(UNUSED_SUPPRESSION).map(|rule| Detection::new(rule, Finding::new(comment, message))));
    }
}

fn suppressions(document: &Document) -> Vec<Suppression<'_>> {
    let mut all = Vec::new();
    for &comment in &document.comments {
        let text = document.text(comment).trim_start_matches(['#', '/', '*', ' ', '\t']);
        let Some(rest) = text.strip_prefix("tfmod-ignore") else { continue };
        let (scope, rest) = match rest.strip_prefix("-file") {
            Some(rest) => (Span::new(document.id, 0..document.source.text.len()), rest),
            None => (scope(document, comment), rest),
        };
        let rest = rest.trim_end_matches("*/");
        let rest = rest.split_once("--").map_or(rest, |(names, _reason)| names).trim();
        let names: Vec<Option<&str>> = match rest.strip_prefix(':') {
            Some(names) => names.split([',', ' ', '\t']).filter(|name| !name.is_empty()).map(Some).collect(),
            None if rest.is_empty() => vec![None],
            None => continue,
        };
        all.extend(names.into_iter().map(|name| Suppression { comment, name, scope, is_used: false }));
    }
    all
}

/// The comment's own line if that has code, and else the next that does; with all that opens on that line.
fn scope(document: &Document, comment: Span) -> Span {
    let source = &document.source;
    let start = source.line_range(source.position(comment.start).line).start;
    let (mut depth, mut has_code) = (0, false);
    let last = Tokens::new(&source.text[start..]).find(|token| {
        match token.kind {
            TokenKind::Open(_) | TokenKind::TemplateStart => depth += 1,
            TokenKind::Close(_) | TokenKind::TemplateEnd => depth -= 1,
            _ => {}
        }
        has_code |= !matches!(token.kind, TokenKind::Newline | TokenKind::Comment);
        token.kind == TokenKind::Newline && has_code && depth <= 0
    });
    Span::new(document.id, start..last.map_or(source.text.len(), |token| start + token.range.start))
}
