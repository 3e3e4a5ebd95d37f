//! A value does not fit the type of the variable it is given to.

use rustc_hash::FxHashSet;

use crate::edit::{Edit, Fix, attribute_step, singular};
use crate::eval::{Input, Problem};
use crate::repair::nesting::{flattened, is_list, without_brackets};
use crate::repair::reshape::reshaped;
use crate::repair::retype::{as_given, is_collection_of, null_default};
use crate::rule::{Docs, FaultRule, Finding, Group, blame_input, input_path};
use crate::semantic::{Incident, Model, VariableSlot, part, written_part};
use crate::value::{Kind, Mismatch, Shape, Step, Type};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let first = input.errors.first()?;
    let (mut wanted, mut found) = (first.wanted.describe(), first.found.describe());
    if wanted == found {
        (wanted, found) = (format!("`{}`", first.wanted), format!("`{}`", first.found.ty()));
    }
    let message = format!("{} must be {wanted}, but is given {found}", input_path(incident, input, &first.path));
    Some(blame_input(model, incident, input, first, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Input(input) = &incident.problem else { return None };
    let (first, others) = input.errors.split_first()?;
    let slot = VariableSlot::at(input, &first.path);
    let mut fixes = at_value(model, incident, input, first);
    if let Some(fix) = fixes.first_mut() {
        // The same slip in other elements is mended in the same change.
        let mut seen: FxHashSet<Edit> = fix.edits.iter().cloned().collect();
        for other in others.iter().filter(|other| VariableSlot::at(input, &other.path) == slot) {
            if let Some(alike) = at_value(model, incident, input, other).into_iter().next()
                && alike.title == fix.title
                && alike.evidence == fix.evidence
            {
                fix.edits.extend(alike.edits.into_iter().filter(|edit| seen.insert(edit.clone())));
            }
        }
    } else {
        fixes.extend(null_default(model, &slot, incident.site));
    }
    Some(as_given(model, &slot, first).into_iter().chain(fixes).collect())
}

fn at_value(model: &Model<'_>, incident: &Incident<'_>, input: &Input, mismatch: &Mismatch) -> Vec<Fix> {
    let written = |path: &[Step]| written_part(model, incident.site, &incident.found, path);
    // A list where an element belongs is the enclosing list's mistake.
    if let Some((Step::Index(_), outer)) = mismatch.path.split_last()
        && is_list(&mismatch.found)
        && let (Some(list), Some(value)) = (written(outer), part(&incident.found, outer))
        && matches!(VariableSlot::at(input, outer).ty(model), Some(Type::List(_) | Type::Set(_)))
    {
        return flattened(model, list, value);
    }
    // So is a whole map of the elements.
    if let Some((Step::Index(0), outer)) = mismatch.path.split_last()
        && matches!(mismatch.wanted, Type::Object(_))
        && is_collection_of(&mismatch.found, &mismatch.wanted)
    {
        return written(outer).and_then(|list| without_brackets(model, list)).into_iter().collect();
    }
    if let Some(fix) = by_name(model, incident, input, mismatch) {
        return vec![fix];
    }
    written(&mismatch.path).map(|expr| reshaped(model, expr, &mismatch.found, &mismatch.wanted)).unwrap_or_default()
}

/// Passes the attribute that the variable is named after, where it is given whole objects: `id` for `subnet_ids`.
fn by_name(model: &Model<'_>, incident: &Incident<'_>, input: &Input, mismatch: &Mismatch) -> Option<Fix> {
    let given = model.expr(incident.site)?.bare();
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
