//! Names for new loop variables and locals.

use super::code::Editor;
use crate::project::Module;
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

const IRREGULAR: [(&str, &str); 3] = [("child", "children"), ("person", "people"), ("index", "indices")];

/// The plural of an English name, which may be one already.
pub fn plural(name: &str) -> String {
    let name = singular(name);
    for (one, many) in IRREGULAR {
        if let Some(stem) = name.strip_suffix(one) {
            return format!("{stem}{many}");
        }
    }
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if name.ends_with(['s', 'x']) || name.ends_with("ch") || name.ends_with("sh") => format!("{name}es"),
        _ => format!("{name}s"),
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

/// The singular of a plural English name; any other name unchanged.
pub fn singular(name: &str) -> String {
    let name = ["_list", "_set", "_map"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    for (one, many) in IRREGULAR {
        if let Some(stem) = name.strip_suffix(many) {
            return format!("{stem}{one}");
        }
    }
    match name.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None if ends_with(&["elves", "alves"]) => format!("{}f", &name[..name.len() - 3]),
        None if ends_with(&["sses", "xes", "tches", "nches", "shes", "aliases", "statuses"]) => {
            name[..name.len() - 2].to_owned()
        }
        None if ends_with(&["ss", "us", "dns", "alias"]) => name.to_owned(),
        None => name.strip_suffix('s').unwrap_or(name).to_owned(),
    }
}
