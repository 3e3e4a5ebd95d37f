//! Runs the selected rules over an evaluated project.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::catalog::built_in;
use super::own_rules::{self, SYNTAX_ERROR};
use super::suppress::suppress;
use super::{Settings, placeholders};
use crate::edit::{Fix, Ground};
use crate::eval::{Evaluation, Flaw, Offer, Problem};
use crate::lints;
use crate::project::{Access, Module, Project};
use crate::rule::{Causality, Check, Finding, Forms, Rule, RuleSet};
use crate::semantic::{FaultId, Incident, Incidents, Model, incidents};
use crate::source::{FileId, Span, SpanSet};
use crate::syntax::Expr;
use crate::terraform::Symbol;

/// A rule's finding, before the guard has seen its fixes.
#[derive(Clone)]
pub struct Detection {
    pub rule: Arc<Rule>,
    pub finding: Finding,
    /// The fault that a fix must remove.
    pub cause: Option<FaultId>,
    pub environments: Vec<usize>,
    pub is_secret: bool,
    /// Whether the code plans, or fails only on an input that may never be given, which makes it a warning.
    pub is_latent: bool,
}

impl Detection {
    pub fn new(rule: &Arc<Rule>, finding: Finding) -> Self {
        Self { rule: rule.clone(), finding, cause: None, environments: Vec::new(), is_secret: false, is_latent: false }
    }
}

pub fn findings(evaluation: &Evaluation, settings: &Settings) -> Vec<Detection> {
    let (model, project) = (Model::new(evaluation), &evaluation.project);
    let incidents = incidents(evaluation);
    let mut all = diagnose(&model, &incidents, |_| true);
    for (rule, finding) in own_rules::findings(evaluation) {
        all.extend(built_in().get(rule).map(|rule| Detection::new(rule, finding)));
    }
    all.retain(|found| match rules_for(project, settings, found.finding.span.file) {
        Some(rules) => rules.get(&found.rule.name).is_some(),
        // A Terragrunt unit that does not parse names no module, and so has no rules.
        None => found.rule.name == SYNTAX_ERROR && settings.runs_everywhere(SYNTAX_ERROR),
    });
    let selected = project.modules().par_iter().filter(|module| project.folder(module.id).is_selected);
    all.par_extend(selected.flat_map_iter(|module| search(&model, module, settings.rules_of(project, module.id))));
    drop_symptoms(&mut all);
    suppress(project, settings, &mut all);
    all.retain(|found| is_reported(project, &found.finding));
    placeholders::mark(evaluation, &mut all);
    let mut all: Vec<Detection> = all.into_par_iter().map(|found| with_repairs(&model, &incidents, found)).collect();
    all.sort_by(|a, b| {
        let place = |found: &Detection| {
            let span = found.finding.span;
            (&project.document(span.file).source.path, span.start, span.end)
        };
        // Of several witnesses of one mistake, the one that led to most fixes is kept.
        let most_fixes_first = b.finding.fixes.len().cmp(&a.finding.fixes.len());
        let order = place(a).cmp(&place(b)).then(a.rule.name.cmp(&b.rule.name));
        order.then(most_fixes_first).then(a.finding.message.cmp(&b.finding.message))
    });
    all.dedup_by(|a, b| {
        a.finding.span == b.finding.span
            && a.rule.name == b.rule.name
            && (a.finding.message == b.finding.message || (a.cause.is_some() && a.rule.name != "missing-argument"))
    });
    all
}

/// Names each wanted fault by a built-in rule, selected or not, so that it always has the same name.
pub fn diagnose(
    model: &Model<'_>,
    incidents: &Incidents<'_>,
    is_wanted: impl Fn(&Incident<'_>) -> bool + Sync,
) -> Vec<Detection> {
    let mut refused = FxHashSet::default();
    for incident in incidents.values() {
        if let Problem::Input(input) = &incident.problem {
            refused.insert((input.module, Symbol::Variable(input.variable)));
        }
    }
    // Where a variable's type is itself in doubt, what follows from that type alone is the same mistake.
    let is_echo = |incident: &Incident<'_>| {
        let comes_from_refused = |operand| {
            model.trace(operand).places.into_iter().any(|place| refused.contains(&(place.module, place.symbol)))
        };
        incident.environments.is_empty()
            && incident.problem.is_error()
            && !refused.is_empty()
            && model.expr(incident.operand).is_some_and(comes_from_refused)
    };
    let detection = |incident: &Incident<'_>| {
        let (rule, finding) = lints::diagnose(model, incident)?;
        let finding = finding.note(incident.offer.map(|offer| match offer {
            Offer::Defaults => "this happens where the module's variables are left to their defaults".to_owned(),
            Offer::OptionalOmitted => "this happens where the optional attribute is omitted".to_owned(),
            Offer::Several => "this happens where the list has more than one element".to_owned(),
            Offer::SwitchedOff(name) => format!("this happens with `{name} = false`"),
        }));
        let awaits_element = awaits_element(model, incident);
        let finding =
            finding.note(awaits_element.then(|| "this fails once the `dynamic` block has an element".to_owned()));
        Some(Detection {
            is_latent: incident.offer.is_some() || !incident.problem.is_error() || awaits_element,
            cause: Some(FaultId::of(incident)),
            environments: if incident.is_proven { Vec::new() } else { incident.environments.clone() },
            is_secret: incident.is_secret,
            ..Detection::new(built_in().get(rule.docs.name)?, finding)
        })
    };
    let all: Vec<&Incident<'_>> = incidents.values().collect();
    all.into_par_iter().filter(|incident| is_wanted(incident) && !is_echo(incident)).filter_map(detection).collect()
}

/// Whether a provider refuses something within a `dynamic` block that nothing in sight makes. `validate` lets it pass.
fn awaits_element(model: &Model<'_>, incident: &Incident<'_>) -> bool {
    let is_the_providers = match &incident.problem {
        Problem::Argument(_) => incident.environments.is_empty(),
        Problem::Structure(flaw) => *flaw != Flaw::MalformedDynamic,
        _ => false,
    };
    if !is_the_providers || incident.offer.is_some() {
        return false;
    }
    let is_never_made = |source: &Expr| model.all_values(source).iter().all(|value| value.members().next().is_none());
    let blocks = model.blocks_around(incident.site);
    blocks.windows(2).any(|pair| pair[0].iterator().is_some() && pair[0].for_each().is_some_and(is_never_made))
}

/// Adds the fixes to a finding about a fault. Any other finding has its own already.
pub fn with_repairs(model: &Model<'_>, incidents: &Incidents<'_>, mut found: Detection) -> Detection {
    if let (Check::Fault(rule), Some(incident)) = (&found.rule.check, found.cause.and_then(|id| incidents.get(&id))) {
        let mut fixes = (rule.repair)(model, incident).unwrap_or_default();
        // A value that is made to suit a variable's type would not suit another.
        if let Problem::Input(input) = &incident.problem
            && let Some(variable) = model.project.module(input.module).variable(&input.variable)
        {
            let leaves_type = |fix: &&mut Fix| !fix.touches.contains(&variable.span);
            fixes.iter_mut().filter(leaves_type).for_each(|fix| fix.relies_on.push(variable.span));
        }
        found.finding = found.finding.fixes(fixes);
    }
    found
}

pub fn rules_for<'a>(project: &Project, settings: &'a Settings, file: FileId) -> Option<&'a RuleSet> {
    let users = project.users(file);
    let module = users.iter().find(|module| project.folder(**module).is_selected).or(users.first())?;
    Some(settings.rules_of(project, *module))
}

pub fn drop_symptoms(all: &mut Vec<Detection>) {
    let is_symptom = |found: &Detection| found.finding.causality == Causality::Symptom;
    let causes = all.iter().filter(|found| found.cause.is_some() && !is_symptom(found));
    let causes = SpanSet::new(causes.map(|found| found.finding.span));
    all.retain(|found| !is_symptom(found) || !causes.has_within(found.finding.span));
}

fn search(model: &Model<'_>, module: &Module, rules: &RuleSet) -> Vec<Detection> {
    let mut found = Vec::new();
    let mut by_expression = Vec::new();
    for rule in rules.iter() {
        match &rule.check {
            Check::Module(check) => {
                found.extend(check(model, module).into_iter().map(|finding| Detection::new(rule, finding)))
            }
            Check::Expr(forms, check) => by_expression.push((rule, *forms, check)),
            Check::Fault(_) | Check::Driver => {}
        }
    }
    let any_form = by_expression.iter().fold(Forms::of(&[]), |all, (_, forms, _)| all.and(*forms));
    for document in
        module.files.iter().map(|file| model.project.document(*file)).filter(|document| !document.source.is_json())
    {
        document.body.walk(&mut |expr| {
            let form = expr.form();
            if !any_form.has(form) {
                return;
            }
            for (rule, forms, check) in &by_expression {
                if forms.has(form)
                    && let Some(finding) = check(model, expr)
                {
                    found.push(Detection::new(rule, finding));
                }
            }
        });
    }
    // These rules rewrite working code. One that names no risk says that its result is the same for every input.
    for fix in found.iter_mut().flat_map(|one| &mut one.finding.fixes) {
        fix.ground = Ground::Identity;
    }
    found
}

/// A finding elsewhere is shown too if a selected file takes part in it.
fn is_reported(project: &Project, finding: &Finding) -> bool {
    let is_shown = |span: &Span| span.file != FileId::DETACHED && project.file(span.file).access != Access::Context;
    finding.span.file != FileId::DETACHED
        && (is_shown(&finding.span) || finding.related.iter().any(|related| is_shown(&related.span)))
}
