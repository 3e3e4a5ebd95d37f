//! A variable is declared as `any`, `map(any)` or `list(any)`.

use indexmap::IndexSet;

use crate::edit::{Edit, Fix, key_text};
use crate::project::Module;
use crate::repair::defaults::{KeptDefaults, declarable};
use crate::rule::{Docs, Finding};
use crate::semantic::{Hop, Model, VariableSlot, attribute_read};
use crate::syntax::{Expr, is_identifier};
use crate::terraform::Demand;
use crate::value::{Kind, Name, Shape, Type, Value, convert_declared};

pub const DOCS: Docs = Docs {
    name: "loose-variable-type",
    summary: "A variable is declared as `any`, `map(any)` or `list(any)`",
    explanation: "The fix writes the type that the known values and the readers show. Attributes that some values omit \
        become `optional()`, and their readers' defaults are kept.",
    caveat: "Unsafe: a value that tfmod cannot see may not fit, or may lose attributes in conversion.",
    before: r#"
variable "roles" {
  type    = map(any)
  default = { reader = { table = "orders", verbs = ["select"] } }
}

resource "terraform_data" "role" {
  for_each = var.roles
  input    = each.value.table
}
"#,
    after: r#"
variable "roles" {
  type = map(object({
    table = string
    verbs = list(string)
  }))
  default = { reader = { table = "orders", verbs = ["select"] } }
}

resource "terraform_data" "role" {
  for_each = var.roles
  input    = each.value.table
}
"#,
};

pub fn check(model: &Model<'_>, module: &Module) -> Vec<Finding> {
    module
        .variables()
        .filter_map(|(name, block)| variable(model, &VariableSlot::whole(module.id, name), block.body.value("type")?))
        .collect()
}

fn variable(model: &Model<'_>, slot: &VariableSlot, written: &Expr) -> Option<Finding> {
    let declared = slot.ty(model).filter(|ty| {
        *ty == Type::Any || (ty.element() == Type::Any && !matches!(ty, Type::Object(_) | Type::Tuple(_)))
    })?;
    let given = slot.given(model);
    let mut converted = Vec::new();
    for conversion in given.iter().map(|value| convert_declared(value, &declared)) {
        if !conversion.errors.is_empty() {
            return None;
        }
        converted.push(conversion.value);
    }
    let mut inference = Inference { model, reader_edits: Vec::new() };
    let values: Vec<&Value> = converted.iter().collect();
    let ty = match declared {
        Type::Map(_) => inference.collection("map", slot, &values),
        _ => inference.infer(slot, &values),
    }?;
    let fix = Fix::evident(
        "declare the type that its values show",
        std::iter::once(Edit::replace(written.span, ty)).chain(inference.reader_edits),
    );
    let message = format!("`var.{}` is declared as `{declared}`, but its values have a definite type", slot.variable);
    Some(
        Finding::new(written.span, message)
            .fix(fix.keeping_plan([]).unsafe_because("a value that tfmod cannot see may not fit the new type")),
    )
}

struct Inference<'c, 'a> {
    model: &'c Model<'a>,
    reader_edits: Vec<Edit>,
}

impl Inference<'_, '_> {
    /// `None` where the values differ in kind, or show nothing.
    fn infer(&mut self, slot: &VariableSlot, values: &[&Value]) -> Option<String> {
        let values: Vec<&Value> = values.iter().copied().filter(|value| !value.is_null()).collect();
        let first = values.first().filter(|first| values.iter().all(|value| value.shape() == first.shape()))?;
        match first.shape() {
            Shape::Primitive if values.iter().all(|value| value.ty() == first.ty()) => Some(first.ty().to_string()),
            _ if values.iter().any(|value| value.entries().is_none() && value.elements().is_none()) => None,
            Shape::Sequence => self.collection("list", slot, &values),
            Shape::Set => self.collection("set", slot, &values),
            _ if self.is_map(slot, &values) => self.collection("map", slot, &values),
            _ => self.object(slot, &values),
        }
    }

    fn collection(&mut self, kind: &str, slot: &VariableSlot, values: &[&Value]) -> Option<String> {
        let members: Vec<&Value> = values.iter().flat_map(|value| value.members()).collect();
        Some(format!("{kind}({})", self.infer(&slot.child(Hop::Element), &members)?))
    }

    /// Keys are data, not attributes, if the code iterates them or never names one.
    fn is_map(&self, slot: &VariableSlot, values: &[&Value]) -> bool {
        let model = self.model;
        let keys = || values.iter().flat_map(|value| value.entries().unwrap_or_default()).map(|entry| &entry.0);
        let is_iterated = slot.uses(model).iter().any(|read| model.demand(read) == Demand::Many);
        let is_uniform = !declarable(&values.iter().flat_map(|value| value.members()).collect::<Vec<_>>()).has_any();
        let is_converted = values.iter().any(|value| matches!(value.kind, Kind::Map(_)));
        is_iterated || is_converted || (is_uniform && keys().all(|key| slot.readers(model, key).is_empty()))
    }

    fn object(&mut self, slot: &VariableSlot, values: &[&Value]) -> Option<String> {
        let model = self.model;
        let mut entries: Vec<_> = values.iter().flat_map(|value| value.entries().unwrap_or_default()).collect();
        entries.sort_by_key(|entry| entry.1.origin);
        let names: IndexSet<&Name> = entries.iter().map(|entry| &entry.0).collect();
        // A reader of an attribute that no value has would never see it again.
        let reads_others = slot
            .uses(model)
            .iter()
            .any(|read| attribute_read(model, read).is_some_and(|(_, name)| !names.iter().any(|known| *known == name)));
        if names.is_empty() || reads_others || !names.iter().all(|name| is_identifier(name)) {
            return None;
        }
        let mut fields = String::new();
        for name in names {
            let given: Vec<&Value> = values.iter().filter_map(|value| value.get(name)).collect();
            let mut ty = self.infer(&slot.child(Hop::Named(name.into())), &given)?;
            if given.len() < values.len() {
                let kept = KeptDefaults::new(model, &slot.readers(model, name), &declarable(&given))?;
                ty = format!("optional({ty}{}", kept.closing());
                self.reader_edits.extend(kept.reader_edits);
            }
            fields += &format!("{} = {ty}\n", key_text(name));
        }
        Some(format!("object({{\n{fields}}})"))
    }
}
