//! The values under `map(any)` or `list(any)` have no type in common.

use crate::edit::{Edit, Fix};
use crate::eval::Problem;
use crate::rules::repair::blame::{blame_input, input_path};
use crate::rules::repair::nesting::{flattened, is_list};
use crate::rules::repair::variable::{Slot, written_part};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::value::{MismatchKind, Shape, Type};

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let mismatch = input.errors.first().filter(|mismatch| mismatch.kind == MismatchKind::Mixed)?;
    let slot = Slot::at(input, &mismatch.path);
    let message = format!(
        "the elements of {} have no type in common, which `{}` needs",
        input_path(incident, input, &mismatch.path),
        mismatch.wanted
    );
    let written = written_part(cx, incident.site, &incident.found, &mismatch.path);
    let is_half_flat =
        mismatch.found.members().all(|member| member.shape() != Shape::Mapping) && is_list(&mismatch.found);
    let flat =
        written.filter(|_| is_half_flat).map(|written| flattened(cx, written, &mismatch.found)).unwrap_or_default();
    let loosened = slot.written_type(cx).map(|written| {
        let fix = Fix::plausible("declare it as `any`", [Edit::replace(written.span, "any")]);
        // Plain `any` would no longer fill in what a value omits.
        let fix = fix.guess_if(has_optional(&mismatch.wanted));
        fix.unsafe_if(slot.has_unseen_values(cx), "other values for it would no longer be converted to one type")
    });
    Some(blame_input(cx, incident, input, mismatch, message).fixes(flat).fixes(loosened))
}

fn has_optional(ty: &Type) -> bool {
    matches!(ty, Type::Object(fields) if fields.iter().any(|field| field.optional.is_some()))
        || ty.parts().any(has_optional)
}
