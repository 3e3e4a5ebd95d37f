//! The engine and provider versions that a rule is written for.

use rustc_hash::FxHashSet;

use super::reader::{Read, Reader};
use crate::project::{Module, Project};
use crate::rule::Finding;
use crate::syntax::{Body, Expr};
use crate::terraform::Constraint;

#[derive(Clone, Default)]
pub struct Requires(Vec<Requirement>);

#[derive(Clone)]
struct Requirement {
    subject: Subject,
    versions: Constraint,
    written: String,
}

#[derive(Clone)]
enum Subject {
    Engine,
    /// By the last part of its source address.
    Provider(String),
}

/// How the versions that a module allows stand to those required, from the best fit to the worst.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Met,
    /// The module also allows other versions, which makes a fix unsafe for this reason.
    Partly(String),
    Unmet,
}

impl Requires {
    /// Reads the `requires` blocks of a rule.
    pub fn read(reader: &Reader, rule: &Body) -> Read<Self> {
        let requirement = |subject, expr: &Expr| -> Read<Requirement> {
            let written = reader.string(expr)?;
            let malformed = || reader.error(expr.span, "expected a version constraint, such as \">= 1.3\"");
            Ok(Requirement {
                subject,
                versions: Constraint::parse(written).ok_or_else(malformed)?,
                written: written.into(),
            })
        };
        let mut all = Vec::new();
        for block in rule.blocks_of("requires") {
            reader.labels::<0>(block)?;
            reader.allow(&block.body, &["terraform", "providers"], &[])?;
            if let Some(versions) = block.body.value("terraform") {
                all.push(requirement(Subject::Engine, versions)?);
            }
            if let Some(providers) = block.body.value("providers") {
                let malformed = || reader.error(providers.span, "expected an object, such as { aws = \">= 6\" }");
                for item in providers.as_object().ok_or_else(malformed)? {
                    all.push(requirement(Subject::Provider(reader.string(&item.key)?.to_owned()), &item.value)?);
                }
            }
        }
        Ok(Self(all))
    }

    /// What a built-in rule needs of the engine.
    pub fn engine(written: &str) -> Self {
        let requirement = |versions| Requirement { subject: Subject::Engine, versions, written: written.to_owned() };
        Self(Constraint::parse(written).map(requirement).into_iter().collect())
    }

    /// The finding as it stands in its module: with unsafe fixes where that allows other versions too, or not at all.
    pub fn apply(&self, project: &Project, mut finding: Finding) -> Option<Finding> {
        let modules = project.modules_configured_by(finding.span.file);
        match modules.map(|id| self.fit(project, project.module(id))).max()? {
            Fit::Met => {}
            Fit::Partly(reason) => {
                finding.fixes = finding.fixes.into_iter().map(|fix| fix.unsafe_because(&reason)).collect();
            }
            Fit::Unmet => return None,
        }
        Some(finding)
    }

    pub fn fit(&self, project: &Project, module: &Module) -> Fit {
        self.0.iter().map(|requirement| requirement.fit(project, module)).max().unwrap_or(Fit::Met)
    }
}

impl Requirement {
    /// A module that names no version runs with those of its callers, and a root with the newest.
    fn fit(&self, project: &Project, module: &Module) -> Fit {
        let (mut pending, mut seen, mut worst) = (vec![module], FxHashSet::default(), Fit::Met);
        while let Some(module) = pending.pop() {
            let callers = project.calling_modules(module.id);
            match self.subject.allowed_by(module) {
                Some(allowed) => worst = worst.max(self.fit_of(allowed)),
                None if callers.is_empty() && !self.versions.is_open_ended() => return Fit::Unmet,
                None => pending.extend(callers.iter().filter(|id| seen.insert(**id)).map(|id| project.module(*id))),
            }
        }
        worst
    }

    fn fit_of(&self, allowed: Constraint) -> Fit {
        let common = allowed.and(self.versions);
        if common.is_empty() {
            return Fit::Unmet;
        }
        if common == allowed {
            return Fit::Met;
        }
        let subject = match &self.subject {
            Subject::Engine => "Terraform".to_owned(),
            Subject::Provider(name) => format!("the {name} provider"),
        };
        Fit::Partly(format!("it needs {subject} {}, and the module allows other versions", self.written))
    }
}

impl Subject {
    fn allowed_by(&self, module: &Module) -> Option<Constraint> {
        let written: Vec<&Expr> = match self {
            Self::Engine => module.settings().filter_map(|settings| settings.value("required_version")).collect(),
            Self::Provider(name) => provider_versions(module, name).collect(),
        };
        written.into_iter().filter_map(|expr| Constraint::parse(expr.as_str()?)).reduce(Constraint::and)
    }
}

pub fn provider_versions<'a>(module: &'a Module, name: &'a str) -> impl Iterator<Item = &'a Expr> {
    let lists = module.required_providers();
    let listed = lists.flat_map(|list| &list.body.attributes).filter_map(move |entry| {
        let source = entry.value.item("source").and_then(|source| source.value.as_str());
        let kind = source.and_then(|source| source.rsplit('/').next()).unwrap_or(&entry.key.name);
        if kind != name {
            return None;
        }
        Some(entry.value.item("version").map_or(&entry.value, |version| &version.value))
    });
    let configured =
        module.other_blocks.iter().filter(move |block| block.kind.name == "provider" && block.label(0) == Some(name));
    listed.chain(configured.filter_map(|block| block.body.value("version")))
}
