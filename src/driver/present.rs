//! Turns findings into results that stand without the project.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use similar::{DiffOp, TextDiff};

use super::Settings;
use super::find::Detection;
use super::guard::State;
use super::identity::{Identity, identities};
use super::result::{self, Change, ChangeKind, Edit, Excerpt, Location, Skip};
use super::secrets::secret_spans;
use super::verdict::{Dropped, Verdict};
use super::vet::Vetting;
use crate::edit::{Fix, apply, patches};
use crate::eval::Evaluation;
use crate::project::{Access, Environment, Origin, Project};
use crate::source::{FileId, Position, Span};

const EXCERPT_LINES: usize = 3;
/// The most bytes shown on either side of where a location starts.
const EXCERPT_REACH: usize = 300;

/// Vets the repairs that are on offer, and presents every finding.
///
/// A rewrite of working code is guarded when it is applied; to do so here would double the cost of a check.
pub fn report(
    mut vetting: Vetting<'_>,
    state: &State<'_>,
    settings: &Settings,
    found: &[Detection],
    skip: impl Fn(&Detection, &Verdict) -> Option<Skip>,
) -> Vec<result::Finding> {
    if found.is_empty() {
        return Vec::new();
    }
    let repairs: Vec<usize> =
        (0..found.len()).filter(|&index| found[index].cause.is_some() && !vetting.has_tried(index)).collect();
    vetting.run(&repairs);
    let verdicts: Vec<(Verdict, Option<Skip>)> = found
        .iter()
        .enumerate()
        .map(|(index, one)| {
            let verdict = vetting.verdict(index);
            let skipped = skip(one, &verdict);
            (verdict, skipped)
        })
        .collect();
    let presenter = Presenter::new(state.current, settings);
    found
        .par_iter()
        .zip(verdicts)
        .zip(identities(state.current, found, presenter.secrets()))
        .map(|((one, (verdict, skipped)), identity)| result::Finding {
            skipped,
            identity,
            ..presenter.finding(one, &verdict)
        })
        .collect()
}

pub fn changes(old: &Project, new: &Project) -> Vec<Change> {
    let mut changes = Vec::new();
    for document in new.documents() {
        let (file, source) = (new.file(document.id), &document.source);
        let before = old.documents().get(document.id.index()).filter(|before| !old.file(before.id).is_removed);
        let kind = match before {
            Some(_) if file.is_removed => ChangeKind::Removed,
            Some(before) if !Arc::ptr_eq(before, document) && before.source.text != source.text => ChangeKind::Edited,
            // A module that a changed `source` leads to is only read.
            None if !file.is_removed && file.access == Access::Selected => ChangeKind::Created,
            _ => continue,
        };
        let old = before.map(|before| before.source.text.clone()).unwrap_or_default();
        let (path, real_path) = (source.path.clone(), file.real_path.clone());
        changes.push(Change { path, real_path, kind, old, new: source.text.clone() });
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}

/// The var files, and the root too where the finding lies in a module that it calls.
pub fn environment_name(project: &Project, environment: &Environment, file: FileId) -> Option<String> {
    let root = &project.folder(environment.root).path;
    let root = if root.as_os_str().is_empty() { ".".into() } else { root.to_string_lossy() };
    let needs_no_root =
        matches!(environment.origin, Origin::Unit(_)) || project.users(file).contains(&environment.root);
    match (needs_no_root || root == ".", environment.name.as_str()) {
        (true, "") => None,
        (true, name) => Some(name.to_owned()),
        (false, "") => Some(root.into_owned()),
        (false, name) => Some(format!("{root}: {name}")),
    }
}

pub struct Presenter<'a> {
    evaluation: &'a Evaluation,
    with_edits: bool,
    secrets: OnceLock<Vec<Span>>,
}

impl<'a> Presenter<'a> {
    pub fn new(evaluation: &'a Evaluation, settings: &Settings) -> Self {
        Self { evaluation, with_edits: settings.with_edits, secrets: OnceLock::new() }
    }

    pub fn without_edits(evaluation: &'a Evaluation) -> Self {
        Self { evaluation, with_edits: false, secrets: OnceLock::new() }
    }

    pub fn finding(&self, found: &Detection, verdict: &Verdict) -> result::Finding {
        let (project, finding) = (&self.evaluation.project, &found.finding);
        let environments = found
            .environments
            .iter()
            .filter_map(|index| environment_name(project, &project.environments()[*index], finding.span.file));
        let dropped = match &verdict.dropped {
            Some(Dropped::OutsidePaths) => {
                Some("a fix would have to write to a file outside the given paths".to_owned())
            }
            Some(Dropped::Harmful(harm)) if verdict.options.is_empty() && found.cause.is_none() => {
                Some(format!("the fix was dropped: {harm}"))
            }
            _ => None,
        };
        let is_foreign = project.file(finding.span.file).is_foreign;
        let hidden = is_foreign.then(|| "the file lies outside the given paths, so its text is not shown".to_owned());
        let fixes = verdict.options.iter().map(|option| {
            let fix = &finding.fixes[option.fix];
            let edits =
                if self.with_edits && !found.is_secret { self.edits(fix).unwrap_or_default() } else { Vec::new() };
            result::Fix { title: fix.title.clone(), safety: option.safety, risk: option.risk.clone(), edits }
        });
        result::Finding {
            rule: found.rule.name.to_string(),
            severity: if found.is_latent { result::Severity::Warning } else { found.rule.group.into() },
            message: finding.message.clone(),
            location: self.location(finding.span, &finding.label),
            related: finding
                .related
                .iter()
                .filter(|related| related.span.file != FileId::DETACHED)
                .map(|related| self.location(related.span, &related.label))
                .collect(),
            notes: finding.notes.iter().cloned().chain(hidden).chain(dropped).collect(),
            environments: environments.collect(),
            fixes: fixes.collect(),
            skipped: None,
            identity: Identity::default(),
        }
    }

    pub fn preview(&self, fix: &Fix) -> Vec<Change> {
        let project = &self.evaluation.project;
        apply(project, &[fix]).map(|applied| changes(project, &applied.project)).unwrap_or_default()
    }

    /// The fix as it would be written, layout included. `None` if that would show a secret.
    fn edits(&self, fix: &Fix) -> Option<Vec<Edit>> {
        let project = &self.evaluation.project;
        let mut edits = Vec::new();
        for patch in patches(project, &fix.edits)? {
            let (file, source) = (patch.span.file, &project.document(patch.span.file).source);
            let first_line = source.position(patch.span.start).line;
            let (old_lines, new_lines): (Vec<&str>, Vec<&str>) =
                (source.slice(patch.span).split_inclusive('\n').collect(), patch.text.split_inclusive('\n').collect());
            for op in TextDiff::from_slices(&old_lines, &new_lines)
                .ops()
                .iter()
                .filter(|op| !matches!(op, DiffOp::Equal { .. }))
            {
                let (was, now) = (old_lines[op.old_range()].concat(), new_lines[op.new_range()].concat());
                let same = |pairs: &mut dyn Iterator<Item = (char, char)>| {
                    pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
                };
                let head = same(&mut was.chars().zip(now.chars()));
                let tail = same(&mut was[head..].chars().rev().zip(now[head..].chars().rev()));
                let start = source.line_range(op.old_range().start + first_line).start;
                let span = Span::new(file, start + head..start + was.len() - tail);
                if self.secrets_in(span).next().is_some() {
                    return None;
                }
                let text = now[head..now.len() - tail].to_owned();
                edits.push(Edit {
                    path: source.path.clone(),
                    start: source.position(span.start),
                    end: source.position(span.end),
                    text,
                });
            }
        }
        const TOP: Position = Position { line: 1, column: 1 };
        for file in &fix.created {
            edits.push(Edit { path: file.path.clone(), start: TOP, end: TOP, text: file.text.clone() });
        }
        for source in fix.removed.iter().map(|file| &project.document(*file).source) {
            let end = source.position(source.text.len() as u32);
            edits.push(Edit { path: source.path.clone(), start: TOP, end, text: String::new() });
        }
        Some(edits)
    }

    fn location(&self, span: Span, label: &str) -> Location {
        let source = &self.evaluation.project.document(span.file).source;
        let (start, end) = (source.position(span.start), source.position(span.end));
        let at = span.start as usize;
        let from =
            source.text.ceil_char_boundary(source.line_range(start.line).start.max(at.saturating_sub(EXCERPT_REACH)));
        let last = if end.line - start.line < EXCERPT_LINES { end.line } else { start.line };
        let to = source.text.floor_char_boundary(source.line_range(last).end.min(at + EXCERPT_REACH));
        let mut text = source.text[from..to.max(from)].trim_end_matches(['\r', '\n']).to_owned();
        for secret in self.secrets_in(Span::new(span.file, from..from + text.len())) {
            let range = (secret.start as usize).saturating_sub(from)..(secret.end as usize - from).min(text.len());
            let stars: String =
                text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { '*' }).collect();
            text.replace_range(range, &stars);
        }
        let marked = (at - from).min(text.len())..(span.end as usize - from).min(text.len());
        Location { path: source.path.clone(), start, end, label: label.to_owned(), excerpt: Excerpt { text, marked } }
    }

    fn secrets(&self) -> &[Span] {
        self.secrets.get_or_init(|| secret_spans(self.evaluation))
    }

    fn secrets_in(&self, span: Span) -> impl Iterator<Item = &Span> {
        let all = self.secrets();
        all[all.partition_point(|secret| (secret.file, secret.end) <= (span.file, span.start))..]
            .iter()
            .take_while(move |secret| secret.overlaps(span))
    }
}
