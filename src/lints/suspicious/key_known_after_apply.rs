//! The keys of a `for_each` are attributes that exist only once another resource does.

use crate::project::Module;
use crate::rule::{Docs, Finding};
use crate::semantic::{Hop, Model, Place, definition};
use crate::syntax::{Block, Expr, ExprKind};
use crate::terraform::{Mode, Repetition, Symbol};

pub const DOCS: Docs = Docs {
    name: "key-known-after-apply",
    summary: "The keys of a `for_each` exist only once another resource does",
    explanation: "The engine needs the keys when it plans. This works while that resource is in the state, and fails \
        on a first plan, and whenever the resource is replaced. Key the instances by something that is written down.",
    caveat: "There is no fix: new keys are new addresses.",
    before: r#"
resource "random_pet" "server" {
  count = 2
}

resource "terraform_data" "check" {
  for_each = toset(random_pet.server[*].id)
}
"#,
    after: "",
};

pub fn check(model: &Model<'_>, module: &Module) -> Vec<Finding> {
    let finding = |(_, block): (_, &Block)| {
        let for_each = block.for_each()?;
        let places = key_sources(model, module, definition(model, for_each));
        let (place, attribute) = places.iter().find_map(|place| Some((place, computed_attribute(model, place)?)))?;
        let message =
            format!("the keys are the `{attribute}` of `{}`, which is unknown until that is applied", place.symbol);
        // Tracing by syntax may take an attribute beside the key for the key. Keys that evaluation knows settle it.
        if model.values(for_each).iter().any(|keyed| keyed.members().next().is_some()) {
            return None;
        }
        let declaration = model.project.module(place.module).block(&place.symbol).map(Block::header);
        Some(Finding::new(for_each.span, message).related(declaration, "it is declared here"))
    };
    module.blocks().filter(|(symbol, _)| symbol.has_instances()).filter_map(finding).collect()
}

fn key_sources(model: &Model<'_>, module: &Module, collection: &Expr) -> Vec<Place> {
    match (&collection.kind, collection.args_of("toset")) {
        (_, Some([list])) => model.trace_part(module.id, list, vec![Hop::Element]).places,
        (ExprKind::For(for_), _) => for_.key.iter().flat_map(|key| model.trace_in(module.id, key).places).collect(),
        (ExprKind::Conditional(parts), _) => {
            parts[1..].iter().flat_map(|result| key_sources(model, module, result.bare())).collect()
        }
        _ => Vec::new(),
    }
}

/// The attribute that a place is, if only the provider can give it a value.
fn computed_attribute<'p>(model: &Model<'_>, place: &'p Place) -> Option<&'p str> {
    let Symbol::Resource { mode: Mode::Managed, .. } = place.symbol else { return None };
    let module = model.project.module(place.module);
    let block = module.block(&place.symbol)?;
    let [Hop::Named(name)] = place.path.get(usize::from(!Repetition::of(block).is_single())..)? else { return None };
    let is_computed = module
        .schema_of(block)?
        .attributes
        .get(name.as_str())
        .is_some_and(|attribute| !attribute.is_settable || name == "id");
    if place.is_exact && is_computed { Some(name) } else { None }
}
