//! Reads and raises a provider's version constraints.

use crate::edit::{Edit, Fix};
use crate::project::{Module, ModuleId};
use crate::rule::Finding;
use crate::rule_language::requires::provider_versions;
use crate::semantic::Model;
use crate::source::quote;
use crate::syntax::Expr;
use crate::terraform::{Constraint, Version};

/// A finding for each constraint of the module that allows something older than `version`.
pub fn raise(module: &Module, provider: &str, version: Version, message: &str) -> Vec<Finding> {
    let finding = |written: &Expr| {
        let new = raised(written.as_str()?, version)?;
        let title = format!("require {provider} `{new}`, which `init -upgrade` then installs");
        let fix = Fix::evident(title, [Edit::replace(written.span, quote(&new))]);
        Some(Finding::new(written.span, message).label(format!("allows versions before {version}")).fix(fix))
    };
    provider_versions(module, provider).filter_map(finding).collect()
}

/// Whether the module, or one that calls it, already needs `version` or a later one.
pub fn is_reached(model: &Model<'_>, module: ModuleId, provider: &str, version: Version) -> bool {
    let mut modules = vec![module];
    let mut next = 0;
    while let Some(&module) = modules.get(next) {
        let written = provider_versions(model.project.module(module), provider);
        let oldest = written.filter_map(|written| Constraint::parse(written.as_str()?)?.oldest()).max();
        if oldest.is_some_and(|oldest| oldest >= version) {
            return true;
        }
        let callers: Vec<_> =
            model.project.calling_modules(module).iter().filter(|caller| !modules.contains(caller)).collect();
        modules.extend(callers);
        next += 1;
    }
    false
}

/// The constraint in its own style: an open one stays open, and any other keeps to the new major version.
fn raised(old: &str, version: Version) -> Option<String> {
    if Constraint::parse(old)?.oldest().is_some_and(|oldest| oldest >= version) {
        return None;
    }
    let terms = || old.split(',').map(str::trim);
    let beyond = Constraint::parse(&format!(">= {}", version.0 + 1))?;
    let admits = |limit: &&str| Constraint::parse(limit).is_some_and(|limit| !limit.and(beyond).is_empty());
    let limit = terms().find(|term| term.starts_with('<'));
    let is_open = terms().all(|term| term.starts_with(['>', '!']));
    Some(match limit {
        Some(limit) if terms().any(|term| term.starts_with('>')) => match Some(limit).filter(admits) {
            Some(limit) => format!(">= {version}, {limit}"),
            None => format!(">= {version}, < {}.0", version.0 + 1),
        },
        _ if is_open => format!(">= {version}"),
        _ => format!("~> {version}"),
    })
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
            ("~> 6.3", None),
            ("latest", None),
        ] {
            assert_eq!(raised(old, Version(6, 0, 0)).as_deref(), new, "{old}");
        }
    }
}
