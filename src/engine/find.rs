//! Runs the selected rules over an evaluated project.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Settings;
use super::suppress::suppress;
use super::unseen::graded;
use crate::eval::{Evaluation, Problem};
use crate::project::{Access, Module, Project, Symbol};
use crate::rules::{self, Check, Cx, FaultId, Finding, Incident, Rule, RuleSet, Standing};
use crate::source::{FileId, Span};

/// A rule's finding, before the guard has seen its fixes.
#[derive(Clone)]
pub struct Found {
    pub rule: Arc<Rule>,
    pub finding: Finding,
    /// The fault that a fix must remove.
    pub cause: Option<FaultId>,
    pub environments: Vec<usize>,
    pub is_secret: bool,
}

impl Found {
    pub fn new(rule: &Arc<Rule>, finding: Finding) -> Self {
        Self { rule: rule.clone(), finding, cause: None, environments: Vec::new(), is_secret: false }
    }
}

pub fn findings(evaluation: &Evaluation, settings: &Settings) -> Vec<Found> {
    let (cx, project) = (Cx::new(evaluation), &evaluation.project);
    let mut all = explain(&cx, |_| true);
    all.extend(engine_findings(evaluation));
    all.retain(|found| {
        rules_for(project, settings, found.finding.span.file).is_some_and(|rules| rules.get(&found.rule.name).is_some())
    });
    let selected = project.modules().par_iter().filter(|module| project.folder(module.id).is_selected);
    all.par_extend(selected.flat_map_iter(|module| search(&cx, module, &settings.rules[module.id.index()])));
    drop_symptoms(&mut all);
    suppress(project, settings, &mut all);
    all.retain(|found| is_reported(project, &found.finding));
    all.sort_by(|a, b| {
        let key = |found: &Found| {
            (&project.document(found.finding.span.file).source.path, found.finding.span.start, found.finding.span.end)
        };
        // Of several witnesses of one mistake, the one that led to most fixes is kept.
        (key(a), &a.rule.name, b.finding.fixes.len(), &a.finding.message).cmp(&(
            key(b),
            &b.rule.name,
            a.finding.fixes.len(),
            &b.finding.message,
        ))
    });
    all.dedup_by(|a, b| {
        a.finding.span == b.finding.span
            && a.rule.name == b.rule.name
            && (a.cause.is_some() || a.finding.message == b.finding.message)
    });
    all
}

pub fn rules_for<'a>(project: &Project, settings: &'a Settings, file: FileId) -> Option<&'a RuleSet> {
    let users = project.users(file);
    let module = users.iter().find(|module| project.folder(**module).is_selected).or(users.first())?;
    settings.rules.get(module.index())
}

/// Offers each wanted fault to the built-in rules, selected or not, so that it always has the same name.
pub fn explain(cx: &Cx<'_>, is_wanted: impl Fn(&Incident<'_>) -> bool + Sync) -> Vec<Found> {
    let incidents = rules::incidents(cx.evaluation);
    let refused: FxHashSet<_> = incidents
        .iter()
        .filter_map(|incident| match &incident.problem {
            Problem::Input(input) => Some((input.module, Symbol::Variable(input.variable.clone()))),
            _ => None,
        })
        .collect();
    // Where a variable's type is itself in doubt, what follows from that type alone is the same mistake.
    let is_echo = |incident: &Incident<'_>| {
        let comes_from_refused =
            |operand| cx.trace(operand).places.into_iter().any(|place| refused.contains(&(place.module, place.symbol)));
        incident.environments.is_empty()
            && incident.problem.is_error()
            && !refused.is_empty()
            && cx.expr(incident.operand).is_some_and(comes_from_refused)
    };
    let explained =
        incidents.par_iter().filter(|incident| is_wanted(incident) && !is_echo(incident)).filter_map(|incident| {
            rules::built_in().iter().find_map(|rule| {
                let Check::Fault(check) = rule.check else { return None };
                let environments = if incident.is_proven { Vec::new() } else { incident.environments.clone() };
                Some(Found {
                    cause: Some(FaultId::of(incident)),
                    environments,
                    is_secret: incident.is_secret,
                    ..Found::new(rule, graded(cx, incident, check(cx, incident)?))
                })
            })
        });
    explained.collect()
}

pub fn drop_symptoms(all: &mut Vec<Found>) {
    let causes: Vec<Span> = all
        .iter()
        .filter(|found| found.cause.is_some() && found.finding.standing != Standing::Symptom)
        .map(|found| found.finding.span)
        .collect();
    all.retain(|found| {
        found.finding.standing != Standing::Symptom || !causes.iter().any(|cause| found.finding.span.contains(*cause))
    });
}

fn search(cx: &Cx<'_>, module: &Module, rules: &RuleSet) -> Vec<Found> {
    let mut found = Vec::new();
    let mut by_expression = Vec::new();
    for rule in rules.iter() {
        match &rule.check {
            Check::Module(check) => {
                found.extend(check(cx, module).into_iter().map(|finding| Found::new(rule, finding)))
            }
            Check::Expr(check) => by_expression.push((rule, check)),
            Check::Fault(_) | Check::Engine => {}
        }
    }
    for document in
        module.files.iter().map(|file| cx.project.document(*file)).filter(|document| !document.source.is_json())
    {
        document.body.walk(&mut |expr| {
            found.extend(by_expression.iter().filter_map(|(rule, check)| Some(Found::new(rule, check(cx, expr)?))));
        });
    }
    found
}

fn engine_findings(evaluation: &Evaluation) -> Vec<Found> {
    let project = &evaluation.project;
    let unparsed =
        project.documents().iter().filter_map(|document| document.error.as_ref()).map(|error| match error.is_limit {
            true => (rules::LIMIT_REACHED, Finding::new(error.span, format!("the file was not read: {error}"))),
            false => (rules::SYNTAX_ERROR, Finding::new(error.span, error.message.clone())),
        });
    let limits = project
        .modules()
        .iter()
        .filter_map(|module| evaluation.contexts(module.id).iter().find_map(|context| context.outcome.limit));
    let limits = limits.map(|limit| {
        (rules::LIMIT_REACHED, Finding::new(limit.site, format!("evaluation stopped at a limit: {}", limit.what)))
    });
    unparsed
        .chain(limits)
        .filter_map(|(rule, finding)| Some(Found::new(rules::built_in().get(rule)?, finding)))
        .collect()
}

/// A finding elsewhere is shown too if a selected file takes part in it.
fn is_reported(project: &Project, finding: &Finding) -> bool {
    let is_shown = |span: &Span| span.file != FileId::DETACHED && project.file(span.file).access != Access::Context;
    finding.span.file != FileId::DETACHED
        && (is_shown(&finding.span) || finding.related.iter().any(|(span, _)| is_shown(span)))
}
