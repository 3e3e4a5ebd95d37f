//! A value does not fit the type of the variable it is given to.

use crate::edit::{Edit, Fix};
use crate::eval::{Input, Problem};
use crate::rules::repair::blame::{blame_input, input_path};
use crate::rules::repair::defaults::declarable;
use crate::rules::repair::nesting::{flattened, is_list};
use crate::rules::repair::reshape::{fits, reshaped};
use crate::rules::repair::variable::{Slot, part, written_part};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::ExprKind;
use crate::value::{Mismatch, Shape, Step, Type};

pub const DOCS: Docs = Docs {
    name: "type-mismatch",
    summary: "A value does not fit the type of the variable it is given to",
    explanation: "The fix gives the value the declared shape: brackets around a single value, brackets off a list of \
        one, a nested list flattened, `[]` for `{}`. Where the module itself reads the variable as the kind \
        of value it is given, the type changes instead.",
    caveat: "Which element of a longer list is meant, or how a text splits, is left to you.",
    before: r#"
variable "blocks" {
  type    = list(string)
  default = "10.0.0.0/8"
}
"#,
    after: r#"
variable "blocks" {
  type    = list(string)
  default = ["10.0.0.0/8"]
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let first = input.errors.first()?;
    let slot = Slot::at(input, &first.path);
    let (wanted, found) = match (first.wanted.describe(), first.found.describe()) {
        (wanted, found) if wanted == found => (format!("`{}`", first.wanted), format!("`{}`", first.found.ty())),
        described => described,
    };
    let message = format!("{} must be {wanted}, but is given {found}", input_path(incident, input, &first.path));
    let mut fixes = at_value(cx, incident, input, first);
    // The same slip in other elements is mended in the same change.
    if let Some(fix) = fixes.first_mut() {
        let mut seen: rustc_hash::FxHashSet<Edit> = fix.edits.iter().cloned().collect();
        for other in input.errors[1..].iter().filter(|other| Slot::at(input, &other.path) == slot) {
            let alike = at_value(cx, incident, input, other)
                .into_iter()
                .next()
                .filter(|alike| (&alike.title, alike.evidence) == (&fix.title, fix.evidence));
            fix.edits.extend(alike.into_iter().flat_map(|alike| alike.edits).filter(|edit| seen.insert(edit.clone())));
        }
    }
    Some(blame_input(cx, incident, input, first, message).fixes(retyped(cx, &slot, first)).fixes(fixes))
}

fn at_value(cx: &Cx<'_>, incident: &Incident<'_>, input: &Input, mismatch: &Mismatch) -> Vec<Fix> {
    let written = |path: &[Step]| written_part(cx, incident.site, &incident.found, path);
    // A list where an element belongs is the enclosing list's mistake.
    if let Some((Step::Index(_), outer)) = mismatch.path.split_last()
        && is_list(&mismatch.found)
        && let (Some(list), Some(value)) = (written(outer), part(&incident.found, outer))
        && matches!(Slot::at(input, outer).ty(cx), Some(Type::List(_) | Type::Set(_)))
    {
        return flattened(cx, list, value);
    }
    written(&mismatch.path).map(|expr| reshaped(cx, expr, &mismatch.found, &mismatch.wanted)).unwrap_or_default()
}

/// Declares what is given, where the readers agree with the value and not with the type.
fn retyped(cx: &Cx<'_>, slot: &Slot, mismatch: &Mismatch) -> Option<Fix> {
    let written = slot.written_type(cx)?;
    let edits = match (&written.kind, mismatch.found.shape()) {
        (ExprKind::Call(call), Shape::Sequence)
            if call.name() == "map" && mismatch.found.members().next().is_some() =>
        {
            let default = slot.written_default(cx).filter(|default| default.is_empty_literal());
            std::iter::once(Edit::replace(call.function.span, "list"))
                .chain(default.map(|default| Edit::replace(default.span, "[]")))
                .collect()
        }
        (_, Shape::Sequence) if mismatch.found.members().all(|element| fits(element, &mismatch.wanted)) => {
            cx.edit.call("list", written)
        }
        _ => Some(declarable(&[&mismatch.found]))
            .filter(|ty| !ty.has_any())
            .map(|ty| vec![Edit::replace(written.span, ty.to_string())])?,
    };
    let fix = Fix::plausible("declare the type that it is given", edits).touching(slot.block(cx)?.span);
    Some(fix.guess_if(!slot.is_read_against_its_type(cx)))
}
