//! A value does not fit the type of the variable it is given to.

use rustc_hash::FxHashSet;

use crate::edit::{Edit, Fix, attribute_step, singular};
use crate::eval::{Input, Problem};
use crate::rules::repair::blame::{blame_input, input_path};
use crate::rules::repair::nesting::{flattened, is_list, without_brackets};
use crate::rules::repair::reshape::reshaped;
use crate::rules::repair::retype::{as_given, is_collection_of, null_default};
use crate::rules::repair::variable::{Slot, part, written_part};
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::value::{Kind, Mismatch, Shape, Step, Type};

pub const DOCS: Docs = Docs {
    name: "type-mismatch",
    summary: "A value does not fit the type of the variable it is given to",
    explanation: "The fix gives the value the declared shape: brackets around a single value, brackets off a list of \
        one, a nested list flattened, `[]` for `{}`. Where the module itself reads the variable as the kind of value \
        it is given, the type changes instead. An object given for one of its attributes gives the attribute that \
        the variable is named after.",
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
        let mut seen: FxHashSet<Edit> = fix.edits.iter().cloned().collect();
        for other in input.errors[1..].iter().filter(|other| Slot::at(input, &other.path) == slot) {
            let alike = at_value(cx, incident, input, other)
                .into_iter()
                .next()
                .filter(|alike| (&alike.title, alike.evidence) == (&fix.title, fix.evidence));
            fix.edits.extend(alike.into_iter().flat_map(|alike| alike.edits).filter(|edit| seen.insert(edit.clone())));
        }
    }
    if fixes.is_empty() {
        fixes.extend(null_default(cx, &slot, incident.site));
    }
    Some(blame_input(cx, incident, input, first, message).fixes(as_given(cx, &slot, first)).fixes(fixes))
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
    // So is a whole map of the elements.
    if let Some((Step::Index(0), outer)) = mismatch.path.split_last()
        && matches!(mismatch.wanted, Type::Object(_))
        && is_collection_of(&mismatch.found, &mismatch.wanted)
    {
        return written(outer).and_then(|list| without_brackets(cx, list)).into_iter().collect();
    }
    if let Some(fix) = by_name(cx, incident, input, mismatch) {
        return vec![fix];
    }
    written(&mismatch.path).map(|expr| reshaped(cx, expr, &mismatch.found, &mismatch.wanted)).unwrap_or_default()
}

/// Passes the attribute that the variable is named after, where it is given whole objects: `id` for `subnet_ids`.
fn by_name(cx: &Cx<'_>, incident: &Incident<'_>, input: &Input, mismatch: &Mismatch) -> Option<Fix> {
    let given = cx.expr(incident.site)?.bare();
    let object = &mismatch.found;
    if given.root().as_name().is_none()
        || mismatch.wanted.shape() != Shape::Primitive
        || object.shape() != Shape::Mapping
    {
        return None;
    }
    let noun = singular(&input.variable);
    let name = [input.variable.as_str(), &noun, noun.rsplit('_').next()?].into_iter().find(|name| {
        object.get(name).is_some() || (matches!(object.kind, Kind::Partial(_)) && matches!(*name, "id" | "arn"))
    })?;
    let splat = match mismatch.path[..] {
        [] => "",
        [Step::Index(_)] => "[*]",
        _ => return None,
    };
    Some(Fix::plausible(
        format!("pass its `{name}`"),
        [Edit::after(given.span, format!("{splat}{}", attribute_step(name)))],
    ))
}
