//! A variable is declared as `any`, `map(any)` or `list(any)`.

use indexmap::IndexSet;

use crate::edit::{Edit, Fix, key_text};
use crate::project::{Hop, Module};
use crate::rules::repair::defaults::{KeptDefaults, declarable, needing_optional};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::attribute_read;
use crate::rules::repair::variable::Slot;
use crate::rules::{Cx, Docs, Finding};
use crate::syntax::{Expr, is_identifier};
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

pub fn check(cx: &Cx<'_>, module: &Module) -> Vec<Finding> {
    module
        .variables()
        .filter_map(|(name, block)| variable(cx, &Slot::whole(module.id, name), block.body.value("type")?))
        .collect()
}

fn variable(cx: &Cx<'_>, slot: &Slot, written: &Expr) -> Option<Finding> {
    let declared = slot.ty(cx).filter(|ty| {
        *ty == Type::Any || (ty.element() == Type::Any && !matches!(ty, Type::Object(_) | Type::Tuple(_)))
    })?;
    let given = slot.given(cx);
    let converted: Vec<Value> = given
        .iter()
        .map(|value| convert_declared(value, &declared))
        .map(|conversion| conversion.errors.is_empty().then_some(conversion.value))
        .collect::<Option<_>>()?;
    let mut inference = Inference { cx, reader_edits: Vec::new(), uses_optional: false };
    let values: Vec<&Value> = converted.iter().collect();
    let ty = match declared {
        Type::Map(_) => inference.collection("map", slot, &values),
        _ => inference.infer(slot, &values),
    }?;
    let fix = Fix::evident(
        "declare the type that its values show",
        std::iter::once(Edit::replace(written.span, ty)).chain(inference.reader_edits),
    );
    let fix = if inference.uses_optional { needing_optional(cx, slot, fix) } else { fix };
    let message = format!("`var.{}` is declared as `{declared}`, but its values have a definite type", slot.variable);
    Some(
        Finding::new(written.span, message)
            .fix(fix.keeping_plan([]).unsafe_because("a value that tfmod cannot see may not fit the new type")),
    )
}

struct Inference<'c, 'a> {
    cx: &'c Cx<'a>,
    reader_edits: Vec<Edit>,
    uses_optional: bool,
}

impl Inference<'_, '_> {
    /// `None` where the values differ in kind, or show nothing.
    fn infer(&mut self, slot: &Slot, values: &[&Value]) -> Option<String> {
        let values: Vec<&Value> = values.iter().copied().filter(|value| !value.is_null()).collect();
        let first = values.first().filter(|first| values.iter().all(|value| value.shape() == first.shape()))?;
        match first.shape() {
            Shape::Primitive => values.iter().all(|value| value.ty() == first.ty()).then(|| first.ty().to_string()),
            _ if values.iter().any(|value| value.entries().is_none() && value.elements().is_none()) => None,
            Shape::Sequence => self.collection("list", slot, &values),
            Shape::Set => self.collection("set", slot, &values),
            _ if self.is_map(slot, &values) => self.collection("map", slot, &values),
            _ => self.object(slot, &values),
        }
    }

    fn collection(&mut self, kind: &str, slot: &Slot, values: &[&Value]) -> Option<String> {
        let members: Vec<&Value> = values.iter().flat_map(|value| value.members()).collect();
        Some(format!("{kind}({})", self.infer(&slot.child(Hop::Element), &members)?))
    }

    /// Keys are data, not attributes, if the code iterates them or never names one.
    fn is_map(&self, slot: &Slot, values: &[&Value]) -> bool {
        let cx = self.cx;
        let keys = || values.iter().flat_map(|value| value.entries().unwrap_or_default()).map(|entry| &entry.0);
        let is_iterated = slot.uses(cx).iter().any(|read| demand(cx, read) == Demand::Many);
        let is_uniform = !declarable(&values.iter().flat_map(|value| value.members()).collect::<Vec<_>>()).has_any();
        let is_converted = values.iter().any(|value| matches!(value.kind, Kind::Map(_)));
        is_iterated || is_converted || (is_uniform && keys().all(|key| slot.readers(cx, key).is_empty()))
    }

    fn object(&mut self, slot: &Slot, values: &[&Value]) -> Option<String> {
        let cx = self.cx;
        let mut entries: Vec<_> = values.iter().flat_map(|value| value.entries().unwrap_or_default()).collect();
        entries.sort_by_key(|entry| entry.1.origin);
        let names: IndexSet<&Name> = entries.iter().map(|entry| &entry.0).collect();
        // A reader of an attribute that no value has would never see it again.
        let reads_others = slot
            .uses(cx)
            .iter()
            .any(|read| attribute_read(cx, read).is_some_and(|(_, name)| !names.iter().any(|known| *known == name)));
        if names.is_empty() || reads_others || !names.iter().all(|name| is_identifier(name)) {
            return None;
        }
        let mut fields = String::new();
        for name in names {
            let given: Vec<&Value> = values.iter().filter_map(|value| value.get(name)).collect();
            let mut ty = self.infer(&slot.child(Hop::Named(name.clone())), &given)?;
            if given.len() < values.len() {
                let kept = KeptDefaults::new(cx, &slot.readers(cx, name), &declarable(&given))?;
                ty = format!("optional({ty}{}", kept.closing());
                self.reader_edits.extend(kept.reader_edits);
                self.uses_optional = true;
            }
            fields += &format!("{} = {ty}\n", key_text(name));
        }
        Some(format!("object({{\n{fields}}})"))
    }
}
