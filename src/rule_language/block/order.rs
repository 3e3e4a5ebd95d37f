//! Whether a list keeps its order when it becomes a set, whose strings the engine sorts.

use super::action::Path;
use super::scope::{Item, Scope};
use crate::semantic::Model;
use crate::syntax::{Block, Expr};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The code does not set the argument, so it gave no order that could be kept.
    Unwritten,
    Kept,
    MayChange,
}

impl Order {
    pub fn of(model: &Model<'_>, block: &Block, path: &Path) -> Self {
        let found = Scope::of(block).find(path);
        let is_kept = match &found[..] {
            [] => return Self::Unwritten,
            [(_, Item::Block(only))] => only.repetition().is_none(),
            _ => found.iter().all(|(_, item)| matches!(item, Item::Argument(given) if is_sorted(model, &given.value))),
        };
        if is_kept { Self::Kept } else { Self::MayChange }
    }
}

/// For every input, and not only those that are known.
fn is_sorted(model: &Model<'_>, list: &Expr) -> bool {
    if list.as_tuple().is_some_and(|elements| elements.len() <= 1) {
        return true;
    }
    let values = model.open_values(list);
    !values.is_empty()
        && values.iter().all(|value| {
            let texts: Option<Vec<&str>> = value.members().map(|member| member.as_str()).collect();
            value.is_known() && texts.is_some_and(|texts| texts.is_sorted_by(|a, b| a < b))
        })
}
