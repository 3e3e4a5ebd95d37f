//! Reads and raises a provider's version constraints.

use rustc_hash::FxHashSet;

use crate::edit::{Edit, Fix};
use crate::project::{Access, Module, ModuleId, Project};
use crate::rule::Finding;
use crate::rule_language::requires::provider_versions;
use crate::source::quote;
use crate::syntax::Expr;
use crate::terraform::{Constraint, ProviderSource, Version};

/// A provider, and the version that its constraints are raised to.
pub struct Raise<'a> {
    pub provider: &'a str,
    pub version: Version,
    pub message: &'a str,
}

/// Which texts of a module are asked.
#[derive(Clone, Copy)]
pub enum Moment {
    Now,
    /// Before this run changed anything.
    AsLoaded,
}

impl Raise<'_> {
    pub fn findings(&self, project: &Project, module: &Module) -> Vec<Finding> {
        let mut found: Vec<Finding> = self.written(module).filter_map(|written| self.too_low(written)).collect();
        found.extend(self.too_far_behind(project, module));
        found.extend(self.forbidding_calls(project, module));
        found
    }

    fn written<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = &'a Expr> {
        provider_versions(module, self.provider)
    }

    fn too_low(&self, written: &Expr) -> Option<Finding> {
        let (old, Self { provider, version, message }) = (written.as_str()?, self);
        let new = raised(old, *version)?;
        let title = format!("require {provider} `{new}` in place of `{old}`, which `init -upgrade` then installs");
        let fix = Fix::evident(title, [Edit::replace(written.span, quote(&new))]);
        Some(Finding::new(written.span, *message).label(format!("allows versions before {version}")).fix(fix))
    }

    /// It is said in the run that raises the constraint, after which the code no longer shows where it came from.
    fn too_far_behind(&self, project: &Project, module: &Module) -> Option<Finding> {
        let (provider, previous) = (self.provider, self.version.0.checked_sub(1)?);
        let is_behind = |old: &&str| Constraint::parse(old).is_some_and(|old| old.ends_before(Version(previous, 0, 0)));
        let required = self.written(project.as_loaded(module.id)).filter_map(Expr::as_str).find(is_behind);
        let locked = || {
            let lock_file = project.folder(module.id).lock_file.as_ref()?.as_ref().ok()?;
            let newest = lock_file.versions_of(&ProviderSource::implied_by(provider)?).max()?;
            let is_old = !is_reached(project, module.id, provider, self.version, Moment::AsLoaded);
            Some(newest.in_full()).filter(|_| is_old && newest.0 < previous)
        };
        let old = required.map(str::to_owned).or_else(locked)?;
        let mut configurations = module.other_blocks.iter().filter(|block| block.kind.name == "provider");
        let configuration = configurations.find(|block| block.label(0) == Some(provider)).map(|block| block.header());
        let span = self.written(module).next().map(|written| written.span).or(configuration)?;
        let message = format!("the code was written for {provider} `{old}`, more than one major version behind");
        let advice = format!(
            "only the changes from {previous} to {} are made; earlier versions changed defaults too, so follow their \
             upgrade guides and read the plan",
            self.version.0
        );
        Some(Finding::new(span, message).note(advice))
    }

    /// The calls of modules that this run does not change, and that allow only older versions.
    fn forbidding_calls(&self, project: &Project, module: &Module) -> Vec<Finding> {
        let forbids = |written: &&Expr| {
            let is_old = written.as_str().and_then(Constraint::parse).is_some_and(|old| old.ends_before(self.version));
            is_old && project.file(written.span.file).access != Access::Selected
        };
        let mut found = Vec::new();
        for call in module.calls() {
            let unchanged =
                project.callee(module.id, call).map(|callee| unselected(project, callee)).unwrap_or_default();
            let Some(written) = unchanged.into_iter().flat_map(|callee| self.written(callee)).find(forbids) else {
                continue;
            };
            let (name, old) = (call.label(0).unwrap_or_default(), written.as_str().unwrap_or_default());
            let message = format!("{}: module.{name} still requires {} `{old}`", self.message, self.provider);
            let advice =
                "call a version of the module that allows it, or migrate the module too; until then `init` fails";
            found.push(
                Finding::new(call.header(), message).related(written.span, "required here").note(advice.to_owned()),
            );
        }
        found
    }
}

/// A module that is installed or lies outside the given paths, with all such modules that it calls.
pub fn unselected<'a>(project: &'a Project, first: &'a Module) -> Vec<&'a Module> {
    let (mut pending, mut seen, mut all) = (vec![first], FxHashSet::default(), Vec::new());
    while let Some(module) = pending.pop() {
        if !project.folder(module.id).is_selected && seen.insert(module.id) {
            all.push(module);
            pending.extend(module.calls().filter_map(|call| project.callee(module.id, call)));
        }
    }
    all
}

/// Whether the module, or one that calls it, needs `version` or a later one.
pub fn is_reached(project: &Project, module: ModuleId, provider: &str, version: Version, moment: Moment) -> bool {
    let mut modules = vec![module];
    let mut next = 0;
    while let Some(&id) = modules.get(next) {
        let module = match moment {
            Moment::Now => project.module(id),
            Moment::AsLoaded => project.as_loaded(id),
        };
        let written = provider_versions(module, provider);
        let oldest = written.filter_map(|written| Constraint::parse(written.as_str()?)?.oldest()).max();
        if oldest.is_some_and(|oldest| oldest >= version) {
            return true;
        }
        let callers: Vec<_> = project.calling_modules(id).iter().filter(|caller| !modules.contains(caller)).collect();
        modules.extend(callers);
        next += 1;
    }
    false
}

/// The constraint in its own style: an open one stays open, and any other keeps to the new major version.
///
/// A cap or an exclusion that bears on the new versions keeps out a bad release, and stays.
fn raised(old: &str, version: Version) -> Option<String> {
    let whole = Constraint::parse(old)?;
    if whole.oldest().is_some_and(|oldest| oldest >= version) {
        return None;
    }
    let terms = || old.split(',').map(str::trim);
    let is_cap = |term: &&str| term.starts_with('<') && Constraint::parse(term).is_some_and(|cap| cap.allows(version));
    let is_exclusion = |term: &&str| {
        let excluded = term.strip_prefix("!=").and_then(Constraint::parse).and_then(Constraint::oldest);
        excluded.is_some_and(|excluded| excluded >= version)
    };
    let has_floor = terms().any(|term| term.starts_with('>'));
    let range = if whole.is_open_ended() || (whole.allows(version) && terms().any(|term| is_cap(&term))) {
        format!(">= {version}")
    } else if has_floor && terms().any(|term| term.starts_with('<')) {
        format!(">= {version}, < {}.0", version.0.saturating_add(1))
    } else {
        format!("~> {version}")
    };
    let kept = terms().filter(|term| is_cap(term) || is_exclusion(term));
    Some([range.as_str()].into_iter().chain(kept).collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constraint_is_raised_in_its_own_style() {
        for (old, new) in [
            ("~> 5.0", Some("~> 6.0")),
            ("~> 5.92.1", Some("~> 6.0")),
            ("5.100.0", Some("~> 6.0")),
            ("< 6", Some("~> 6.0")),
            (">= 4.9, != 5.1.0", Some(">= 6.0")),
            (">= 5.0, < 6.0.0", Some(">= 6.0, < 7.0")),
            (">= 5.0, < 8.0.0", Some(">= 6.0, < 8.0.0")),
            ("< 6.56.1", Some(">= 6.0, < 6.56.1")),
            (">= 5.0, <= 6.3", Some(">= 6.0, <= 6.3")),
            ("!= 6.57.0", Some(">= 6.0, != 6.57.0")),
            (">= 5.0, != 5.2.0, != 6.57.0, < 7", Some(">= 6.0, != 6.57.0, < 7")),
            ("~> 5.0, != 6.1.0", Some("~> 6.0, != 6.1.0")),
            ("~> 6.3", None),
            ("latest", None),
        ] {
            assert_eq!(raised(old, Version(6, 0, 0)).as_deref(), new, "{old}");
        }
    }
}
