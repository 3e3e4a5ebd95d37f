//! Rules that act on resources, data sources, providers and module calls. `docs/block-rules.md` describes them.

mod action;
mod argument;
mod constraint;
mod dynamic;
mod entry;
mod fold;
mod ignored;
mod load;
mod null;
mod order;
mod readers;
mod scope;
mod visit;

use std::sync::Arc;

use self::action::Target;
use self::constraint::Raise;
pub use self::constraint::unselected;
pub use self::null::may_be_null;
use self::visit::Visit;
use super::definition::{Claim, Header};
use super::reader::{Read, Reader};
use super::requires::Fit;
use crate::edit::Edit;
use crate::project::Module;
use crate::rule::{Causality, Check, Finding};
use crate::semantic::Model;
use crate::syntax::{Block, Name};

type Edits = Result<Vec<Edit>, Obstacle>;

/// Why a change is left to the author.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("`{0}` is set as well, and only one value can stay")]
    Both(Name),
    #[error("the block may be repeated, and the new place has room for one value")]
    Repeated,
    #[error("`{0}` is not a single plain block, so the value has no sure place in it")]
    UnsureDestination(Name),
    #[error("the value depends on the key of a `dynamic` block")]
    IteratorKey,
    #[error("the blocks are given as a value, not written out")]
    BlocksAsValue,
    #[error("`{0}` is an argument, and a path leads only through blocks; `key` sets an entry of a map")]
    ThroughArgument(Name),
    #[error("`{0}` is no map")]
    NoMap(Name),
    #[error("something still reads it")]
    StillRead,
    #[error("the new attribute does not give the same value")]
    OtherValue,
    #[error("this may also read something that keeps the old name, such as a variable of an object type")]
    MixedReader,
    #[error(
        "a set has no order of its own, so this may now get other elements; read the value that the argument is given"
    )]
    Reordered,
    #[error("in JSON, only plain renames are made")]
    Json,
    #[error("the change cannot be written for code of this form")]
    Unwritable,
}

/// Reads a rule's `resource`, `data`, `provider` and `module` blocks, of which there is at least one.
pub fn check(reader: &Reader, targets: &[&Block], header: Header, claim: Claim) -> Read<Check> {
    let targets: Vec<Target> = targets.iter().map(|target| load::target(reader, target)).collect::<Read<_>>()?;
    Ok(Check::Module(Arc::new(move |model, module| {
        let mut found = findings(model, module, &targets, &header.message);
        if found.is_empty() {
            return found;
        }
        let risk = match header.requires.fit(model.project, module) {
            Fit::Unmet => return Vec::new(),
            Fit::Partly(reason) => Some(reason),
            Fit::Met if claim == Claim::Unsafe => Some(header.caveat.clone()),
            Fit::Met => None,
        };
        // A file that does not parse may hold readers.
        if !module.is_complete {
            found.iter_mut().for_each(|finding| finding.fixes.clear());
        }
        found.iter_mut().flat_map(|finding| &mut finding.fixes).for_each(|fix| fix.risk.clone_from(&risk));
        found
    })))
}

fn findings(model: &Model<'_>, module: &Module, targets: &[Target], message: &str) -> Vec<Finding> {
    let mut found = Vec::new();
    for block in module.files.iter().flat_map(|file| &model.project.document(*file).body.blocks) {
        for block in block.scoped_data().chain([&**block]) {
            for target in targets.iter().filter(|target| target.matches(block)) {
                // A constraint is raised last, because `until` reads it to tell old code from new.
                let findings = Visit::new(model, module, target, block, message).findings();
                found.extend(findings.into_iter().map(|finding| finding.causality(Causality::Cause)));
            }
        }
    }
    for (target, version) in targets.iter().filter_map(|target| Some((target, target.raise?))) {
        for provider in &target.names {
            found.extend(Raise { provider, version, message }.findings(model.project, module));
        }
    }
    found
}
