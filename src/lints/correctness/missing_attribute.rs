//! An object lacks an attribute that its type requires.

use crate::edit::{Edit, Fix};
use crate::eval::{Input, Problem};
use crate::repair::defaults::{KeptDefaults, allows_absence, merged_defaults};
use crate::repair::reshape::fits;
use crate::repair::retype::{is_collection_of, null_default};
use crate::rule::{Docs, FaultRule, Finding, Group, blame_input, input_path};
use crate::semantic::{Hop, Incident, Model, VariableSlot, written_key};
use crate::source::spelling::{misspelling_of, other_number};
use crate::value::{Mismatch, MismatchKind, Name, Step, Type};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "missing-attribute",
    summary: "An object lacks an attribute that its type requires",
    explanation: "If the object has a near miss of the name, the spelling that the readers use wins. Otherwise, if the \
        module reads the attribute with a default, it becomes `optional()`. An omitted optional attribute is \
        null, which `lookup` and `try` return as it is, so each reader's default moves into the type or \
        becomes a test for null.",
    caveat: "If no reader gives a default, only you know the value. `optional()` is unsafe where \
        `required_version` allows engines before 1.3.",
    before: r#"
variable "job" {
  type    = object({ name = string, timeout = number })
  default = { name = "export" }
}

output "timeout" {
  value = lookup(var.job, "timeout", 30)
}
"#,
    after: r#"
variable "job" {
  type    = object({ name = string, timeout = optional(number, 30) })
  default = { name = "export" }
}

output "timeout" {
  value = lookup(var.job, "timeout", 30)
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let first = input.errors.first()?;
    let MismatchKind::Missing(name) = &first.kind else { return None };
    // A map of the declared objects lacks nothing; its type is what is wrong.
    if is_collection_of(&first.found, &first.wanted) && first.found.members().all(|member| !member.is_null()) {
        return None;
    }
    let message = format!("{} lacks the required attribute `{name}`", input_path(incident, input, &first.path));
    let mut finding = blame_input(model, incident, input, first, message);
    let slot = VariableSlot::at(input, &first.path).child(Hop::Named(name.into()));
    let field = slot.written_field(model).map(|field| field.span());
    // The one attribute says more than the whole type that holds it.
    if let Some(field) = field {
        finding.related.retain(|related| !related.span.overlaps(field));
    }
    Some(finding.related(field, "it is required here"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Input(input) = &incident.problem else { return None };
    let mut strict = Amendment::default();
    for dropped in &input.dropped {
        strict.respell(model, input, dropped);
    }
    let mut omitted: Vec<VariableSlot> = Vec::new();
    for mismatch in &input.errors {
        let MismatchKind::Missing(name) = &mismatch.kind else { continue };
        let slot = VariableSlot::at(input, &mismatch.path).child(Hop::Named(name.into()));
        if !strict.supplied.contains(&(mismatch.path.clone(), name.clone())) && !omitted.contains(&slot) {
            omitted.push(slot);
        }
    }
    let mut lenient = strict.clone();
    for slot in &omitted {
        if has_default(model, slot, &strict) {
            strict.make_optional(model, slot);
        }
        lenient.make_optional(model, slot);
    }

    let slot = VariableSlot::at(input, &input.errors.first()?.path);
    let mut fixes = Vec::new();
    if strict.edits.is_empty() {
        fixes.extend(null_default(model, &slot, incident.site));
    }
    if omitted.is_empty() {
        fixes.push(Fix::plausible("correct the spelling", strict.edits));
        return Some(fixes);
    }
    let title = if strict.supplied.is_empty() {
        "make the omitted attributes optional, keeping each reader's default"
    } else {
        "correct the spelling, and make the omitted attributes optional"
    };
    fixes.push(Fix::plausible(title, strict.edits).extending());
    fixes.push(Fix::guess("make the omitted attributes optional, and null", lenient.edits).extending());
    Some(fixes)
}

/// Whether the module says what an absent attribute stands for.
fn has_default(model: &Model<'_>, slot: &VariableSlot, amendment: &Amendment) -> bool {
    let Some((object, name)) = amendment.named(slot) else { return false };
    !merged_defaults(model, &object, name).is_empty()
        || object.readers(model, name).iter().any(|reader| allows_absence(model, reader))
}

/// The edits to a type and its values, as they are gathered.
#[derive(Clone, Default)]
struct Amendment {
    edits: Vec<Edit>,
    /// The attributes that objects turn out to have, under a near name.
    supplied: Vec<(Vec<Step>, Name)>,
    /// The attributes whose name changes in the type.
    renamed: Vec<(VariableSlot, Name)>,
}

impl Amendment {
    fn push(&mut self, edit: Edit) {
        if !self.edits.contains(&edit) {
            self.edits.push(edit);
        }
    }

    /// Matches an undeclared attribute to a declared one that the object lacks.
    fn respell(&mut self, model: &Model<'_>, input: &Input, dropped: &Mismatch) {
        let (MismatchKind::Dropped(given), Type::Object(fields)) = (&dropped.kind, &dropped.wanted) else { return };
        let absent = fields.iter().map(|field| field.name.as_str()).filter(|name| dropped.found.get(name).is_none());
        let takes_value = |name: &&str| {
            dropped
                .wanted
                .field(name)
                .zip(dropped.found.get(given))
                .is_some_and(|(field, value)| fits(value, &field.ty))
        };
        let plural = other_number(given, absent.clone()).filter(takes_value);
        let Some(declared) = misspelling_of(given, absent).or(plural) else { return };
        let object = VariableSlot::at(input, &dropped.path);
        let field = object.child(Hop::Named(declared.into()));
        let type_is_wrong = object.readers(model, declared).is_empty() && !object.readers(model, given).is_empty();
        let edit = if type_is_wrong {
            field.written_field(model).map(|written| model.edit().rename(written.key.span, given))
        } else {
            written_key(model, &dropped.found, given).map(|key| model.edit().rename(key, declared))
        };
        let Some(edit) = edit else { return };
        self.push(edit);
        self.supplied.push((dropped.path.clone(), declared.into()));
        if type_is_wrong {
            self.renamed.push((field, given.clone()));
        }
    }

    /// The object that has this attribute, and the name that its readers know it by.
    fn named<'a>(&'a self, slot: &'a VariableSlot) -> Option<(VariableSlot, &'a Name)> {
        let (object, name) = slot.split()?;
        Some((object, self.renamed.iter().find(|(renamed, _)| renamed == slot).map_or(name, |(_, name)| name)))
    }

    fn make_optional(&mut self, model: &Model<'_>, slot: &VariableSlot) -> Option<()> {
        let (object, name) = self.named(slot)?;
        let readers = object.readers(model, name);
        let kept = match merged_defaults(model, &object, name)[..] {
            [] => KeptDefaults::new(model, &readers, &slot.ty(model)?)?,
            // A null would win the merge, so the default has to be in the type.
            [default] if default.is_constant() && !readers.iter().any(|reader| allows_absence(model, reader)) => {
                KeptDefaults { default: Some(model.edit().text(default)), reader_edits: Vec::new() }
            }
            _ => return None,
        };
        let written = slot.written_type(model)?.span;
        self.edits.extend([Edit::before(written, "optional("), Edit::after(written, kept.closing())]);
        kept.reader_edits.into_iter().for_each(|edit| self.push(edit));
        Some(())
    }
}
