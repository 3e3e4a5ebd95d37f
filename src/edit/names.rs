//! Names for new loop variables and locals.

use super::code::Editor;
use crate::project::Module;
use crate::source::inflection::singular;
use crate::syntax::{Expr, ExprKind, is_identifier};
use crate::terraform::{Symbol, is_reserved};

impl Editor<'_, '_> {
    /// A name for an element of `collection`, for a loop that will stand at `place`: `endpoint` for `var.endpoints`.
    pub fn element_name(&self, collection: &Expr, place: &Expr) -> String {
        let label = || {
            let block = *self.model.site(place.span)?.blocks.last()?;
            let is_repeated_over = block.for_each().is_some_and(|for_each| for_each.span == place.span);
            block
                .labels
                .last()
                .map(|label| singular(&label.name))
                .filter(|label| is_repeated_over && !is_generic(label))
        };
        let name = collection_name(collection).map(singular).filter(|name| name != "this").or_else(label);
        self.fresh_name(name.as_deref().unwrap_or("item"), place)
    }

    /// `hint`, or the like of it, that shadows nothing at `place` and captures nothing within it.
    pub fn fresh_name(&self, hint: &str, place: &Expr) -> String {
        let in_scope = self.model.site(place.span).map(|site| site.binders()).unwrap_or_default();
        let is_free = |name: &String| {
            is_identifier(name)
                && !is_reserved(name)
                && !in_scope.iter().any(|(bound, _)| bound == name)
                && !place.any(|part| part.as_name() == Some(name))
        };
        let others = ["item", "entry", "element"]
            .map(String::from)
            .into_iter()
            .chain((2..).map(|number| format!("item{number}")));
        std::iter::once(hint.to_owned()).chain(others).find(is_free).unwrap_or_default()
    }

    /// `hint`, numbered if the module already has such a local.
    pub fn fresh_local(&self, module: &Module, hint: &str) -> String {
        let mut names = std::iter::once(hint.to_owned()).chain((2..).map(|number| format!("{hint}_{number}")));
        names.find(|name| !module.declarations.contains_key(&Symbol::Local(name.into()))).unwrap_or_default()
    }
}

fn collection_name(collection: &Expr) -> Option<&str> {
    let collection = collection.bare();
    match &collection.kind {
        _ if collection.as_member().is_some() => {
            collection.as_member().map(|member| member.name).filter(|name| *name != "value")
        }
        ExprKind::Name(name) => Some(name),
        ExprKind::Index(base, _) => collection_name(base),
        ExprKind::Splat(splat) => collection_name(&splat.each).or_else(|| collection_name(&splat.source)),
        ExprKind::Call(call) if call.args.len() == 1 || call.name() != "concat" => {
            call.args.first().and_then(collection_name)
        }
        ExprKind::Conditional(parts) => parts[1..].iter().find_map(collection_name),
        _ => None,
    }
}

/// Whether a name says nothing of what it holds.
pub fn is_generic(name: &str) -> bool {
    name.len() <= 2
        || matches!(
            name,
            "val"
                | "value"
                | "item"
                | "entry"
                | "element"
                | "elem"
                | "row"
                | "obj"
                | "object"
                | "this"
                | "main"
                | "default"
        )
}
