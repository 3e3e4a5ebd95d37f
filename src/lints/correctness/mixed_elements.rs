//! The values under `map(any)` or `list(any)` have no type in common.

use crate::edit::{Edit, Fix};
use crate::eval::Problem;
use crate::repair::nesting::{flattened, is_list};
use crate::rule::{Docs, FaultRule, Finding, Group, blame_input, input_path};
use crate::semantic::{Incident, Model, VariableSlot, written_part};
use crate::value::{MismatchKind, Shape, Type};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "mixed-elements",
    summary: "The values under `map(any)` or `list(any)` have no type in common",
    explanation: "The `any` in a collection stands for one type that all the elements convert to. A string beside a \
        list has none. Plain `any` takes the value as it is.",
    caveat: "Unsafe if another value for the variable works today and was converted on the way, or if there may \
        be values that tfmod cannot see.",
    before: r#"
variable "issuer" {
  type    = map(any)
  default = { unit = "Platform", address = ["Pier 4", "Gate B"] }
}
"#,
    after: r#"
variable "issuer" {
  type    = any
  default = { unit = "Platform", address = ["Pier 4", "Gate B"] }
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let mismatch = input.errors.first().filter(|mismatch| mismatch.kind == MismatchKind::Mixed)?;
    let message = format!(
        "the elements of {} have no type in common, which `{}` needs",
        input_path(incident, input, &mismatch.path),
        mismatch.wanted
    );
    Some(blame_input(model, incident, input, mismatch, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Input(input) = &incident.problem else { return None };
    let mismatch = input.errors.first()?;
    let mut fixes = Vec::new();
    let is_half_flat =
        is_list(&mismatch.found) && mismatch.found.members().all(|member| member.shape() != Shape::Mapping);
    if is_half_flat && let Some(written) = written_part(model, incident.site, &incident.found, &mismatch.path) {
        fixes = flattened(model, written, &mismatch.found);
    }
    let slot = VariableSlot::at(input, &mismatch.path);
    if let Some(written) = slot.written_type(model) {
        // Plain `any` would no longer fill in what a value omits.
        let fix = Fix::plausible("declare it as `any`", [Edit::replace(written.span, "any")])
            .guess_if(has_optional(&mismatch.wanted));
        fixes.push(
            fix.unsafe_if(
                slot.has_unseen_values(model),
                "other values for it would no longer be converted to one type",
            ),
        );
    }
    Some(fixes)
}

fn has_optional(ty: &Type) -> bool {
    matches!(ty, Type::Object(fields) if fields.iter().any(|field| field.optional.is_some()))
        || ty.parts().any(has_optional)
}
