//! What a fix must leave in place for the Terragrunt units that run a module.

use super::guard::Harm;
use crate::edit::Fix;
use crate::project::Project;

/// The files that a unit adds are not evaluated, so no fault would show these harms.
pub fn harm(old: &Project, new: &Project, fixes: &[&Fix]) -> Option<Harm> {
    for unit in old.units() {
        let Some(module) = unit.module.filter(|module| !std::ptr::eq(old.module(*module), new.module(*module))) else {
            continue;
        };
        let moves = fixes.iter().flat_map(|fix| fix.moves.iter().flatten());
        let moved = moves.filter(|one| one.module == module).map(|one| &one.from);
        let gone = old
            .module(module)
            .declarations
            .keys()
            .filter(|symbol| !new.module(module).declarations.contains_key(*symbol));
        if let Some(symbol) = moved.chain(gone).find(|symbol| unit.facts.adds_reference_to(symbol)) {
            return Some(Harm::AddedReader { unit: unit.path.clone(), symbol: *symbol });
        }
        let mut callees =
            new.folder(module).callees.iter().filter(|(source, _)| !old.folder(module).callees.contains_key(*source));
        if let Some((source, _)) =
            callees.find(|(_, callee)| !new.folder(**callee).real_path.starts_with(&unit.facts.package))
        {
            return Some(Harm::NotCopied { unit: unit.path.clone(), module: source.clone() });
        }
    }
    None
}
