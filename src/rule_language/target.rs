//! The last rule of each pack: whatever the new provider's schema refuses, and no other rule of the pack explains.

use std::sync::Arc;

use super::block::{may_be_null, unselected};
use super::requires::provider_versions;
use crate::project::{Module, Project};
use crate::rule::{Check, Finding, Group, Rule, RuleSet};
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{Block, Expr, ExprKind};
use crate::terraform::schema::{BlockSchema, Provider, Reason, Refusal, SchemaKind, Surroundings};
use crate::terraform::{Constraint, ProviderSource, Repetition, Symbol, Version};
use crate::value::{Shape, Value};

/// The provider and the major version that a pack leads to.
#[derive(Clone, Copy)]
pub struct Target {
    pub provider: &'static str,
    pub major: u64,
}

/// A refusal, and the block whose schema gave it.
struct Refused<'a> {
    block: &'a Block,
    refusal: Refusal,
}

impl Target {
    pub fn source(self) -> Option<ProviderSource> {
        ProviderSource::implied_by(self.provider)
    }

    pub fn rule_name(self) -> String {
        format!("{}-{}-schema", self.provider, self.major)
    }

    pub fn rule(self, others: RuleSet) -> Rule {
        let Self { provider, major } = self;
        let explanation = "The code is held against the newest known release of the new major version, so this also \
            finds what earlier versions removed. For a later release, store its schema with `tfmod schemas add`.";
        Rule {
            name: self.rule_name().into(),
            group: Group::Correctness,
            summary: format!("{provider} {major} refuses this code").into(),
            explanation: explanation.into(),
            caveat: "".into(),
            before: "".into(),
            after: "".into(),
            check: Check::Module(Arc::new(move |model, module| self.findings(model, module, &others))),
        }
    }

    fn findings(self, model: &Model<'_>, module: &Module, others: &RuleSet) -> Vec<Finding> {
        let (Some(source), Some(version)) = (self.source(), self.release_for(model.project, module)) else {
            return Vec::new();
        };
        let Some(provider) = model.project.schemas().provider(&source, &[Constraint::exactly(version)]) else {
            return Vec::new();
        };
        let release = format!("{} {}", self.provider, version.in_full());
        let mut refused = self.refused(model, module, &provider);
        if !refused.is_empty() {
            // Whether or not those rules run: to ignore one is to accept what it is about.
            let explained: Vec<Finding> = others.iter().flat_map(|rule| findings_of(rule, model, module)).collect();
            refused.retain(|one| !explained.iter().any(|finding| explains(finding, &one.refusal)));
        }
        let finding = |one: &Refused<'_>| {
            Finding::new(one.refusal.span, format!("{release} refuses {}: {}", one.type_name(), one.refusal))
        };
        let mut found: Vec<Finding> = refused.iter().map(finding).collect();
        found.extend(self.refused_calls(model, module, &provider, &release));
        found
    }

    /// One finding for each call that leads to refused code in a module that this run does not change.
    fn refused_calls(self, model: &Model<'_>, module: &Module, provider: &Provider, release: &str) -> Vec<Finding> {
        let mut found = Vec::new();
        for call in module.calls() {
            let callees = model.project.callee(module.id, call).map(|callee| unselected(model.project, callee));
            let refused: Vec<Refused<'_>> =
                callees.into_iter().flatten().flat_map(|callee| self.refused(model, callee, provider)).collect();
            let Some(first) = refused.first() else { continue };
            let name = call.label(0).unwrap_or_default();
            let message = format!("{release} refuses module.{name}, which this run does not change");
            let places = format!("the first of {}: {}", refused.len(), first.refusal);
            let advice = "call a version of the module that is written for it, or migrate the module too";
            found
                .push(Finding::new(call.header(), message).related(first.refusal.span, places).note(advice.to_owned()));
        }
        found
    }

    /// The newest known release that the module allows, which is the nearest to what `init -upgrade` installs.
    /// `None` where the module needs a later one, whose new names would all be refused.
    pub fn release_for(self, project: &Project, module: &Module) -> Option<Version> {
        let source = self.source()?;
        let written =
            provider_versions(module, self.provider).filter_map(|written| Constraint::parse(written.as_str()?));
        let major = Constraint::major(self.major);
        let allowed = written
            .filter(|one| !major.oldest().is_some_and(|first| one.ends_before(first)))
            .fold(major, Constraint::and);
        let schemas = project.schemas();
        let known = schemas.releases().filter(|release| *release.source() == source).map(|release| release.version);
        let known: Vec<_> = known.filter(|version| major.allows(*version)).collect();
        // For `~> 4.10.0`, which no known release meets, the next one has all of its names.
        let next = || known.iter().find(|version| !allowed.is_empty() && allowed.ends_before(**version));
        known.iter().rfind(|version| allowed.allows(**version)).or_else(next).copied()
    }

    fn refused<'a>(self, model: &Model<'_>, module: &'a Module, provider: &Provider) -> Vec<Refused<'a>> {
        let is_json = |span: Span| model.project.is_json(span.file);
        let is_left_null = |expr: &Expr| {
            may_be_null(model, expr) && model.values(expr).iter().all(|value| value.is_null() || value.is_unknown())
        };
        let surroundings =
            Surroundings { is_json: &is_json, is_left_null: &is_left_null, shape_of: &|expr| shape_of(model, expr) };
        let declared = module.blocks().map(|(_, block)| block);
        let mut all = Vec::new();
        for block in declared.chain(module.other_blocks.iter().map(Arc::as_ref)) {
            let (Some(kind), Some(type_name)) = (SchemaKind::of(block), block.label(0)) else { continue };
            if type_name.split('_').next() != Some(self.provider) {
                continue;
            }
            let mut refusals = Vec::new();
            if let Some(schema) = provider.block(kind, type_name) {
                refusals.extend(schema.refusals(block, &surroundings));
                refusals.extend(reads(model, module, block, &schema));
            } else {
                refusals.push(Refusal { span: block.header(), name: type_name.into(), reason: Reason::UnknownType });
            }
            // A file that does not parse may hold an override.
            refusals.retain(|refusal| module.is_complete || refusal.reason != Reason::Missing);
            all.extend(refusals.into_iter().map(|refusal| Refused { block, refusal }));
        }
        all
    }
}

impl Refused<'_> {
    fn type_name(&self) -> String {
        let name = self.block.label(0).unwrap_or_default();
        match self.block.kind.name.as_str() {
            "resource" => name.to_owned(),
            kind => format!("{kind}.{name}"),
        }
    }
}

fn findings_of(rule: &Rule, model: &Model<'_>, module: &Module) -> Vec<Finding> {
    match &rule.check {
        Check::Module(check) => check(model, module),
        _ => Vec::new(),
    }
}

fn explains(finding: &Finding, refusal: &Refusal) -> bool {
    // Everything that a block lacks is reported at its header.
    let is_about_it = refusal.reason != Reason::Missing || finding.message.contains(&format!("`{}`", refusal.name));
    finding.span.contains(refusal.span) && is_about_it
}

/// The reads that name the resource itself, which are those that the engine checks before it plans.
fn reads(model: &Model<'_>, module: &Module, block: &Block, schema: &BlockSchema) -> Vec<Refusal> {
    let Some(symbol) = Symbol::declared_by(block) else { return Vec::new() };
    let is_single = Repetition::of(block).is_single();
    let named = model.references(module.id, &symbol).into_iter().filter_map(|reference| {
        let steps = steps_from(model, reference);
        match steps.first().map(|step| &step.kind) {
            _ if is_single => schema.refusal_of_steps(steps),
            Some(ExprKind::Index(..)) => schema.refusal_of_steps(steps.into_iter().skip(1)),
            Some(ExprKind::Splat(splat)) => {
                let mut each: Vec<&Expr> = std::iter::successors(Some(&splat.each), |step| step.base()).collect();
                each.pop();
                schema.refusal_of_steps(each.into_iter().rev())
            }
            _ => None,
        }
    });
    let own = block.body.find_all(|expr| expr.as_name() == Some("self")).into_iter();
    named.chain(own.filter_map(|own| schema.refusal_of_steps(steps_from(model, own)))).collect()
}

fn steps_from<'a>(model: &Model<'a>, start: &Expr) -> Vec<&'a Expr> {
    let step = |from: &Expr| model.parent(from).filter(|step| step.base().is_some_and(|base| base.span == from.span));
    std::iter::successors(step(start), |from| step(from)).collect()
}

fn shape_of(model: &Model<'_>, expr: &Expr) -> Shape {
    let shapes = model.open_values(expr).into_iter().filter(|value| !value.is_null()).map(Value::shape);
    shapes.reduce(|a, b| if a == b { a } else { Shape::Unknown }).unwrap_or(Shape::Unknown)
}
