//! An object lacks an attribute that its type requires.

use crate::edit::{Edit, Fix};
use crate::eval::{Input, Problem};
use crate::project::Hop;
use crate::rules::repair::blame::{blame_input, input_path};
use crate::rules::repair::defaults::{KeptDefaults, allows_absence, merged_defaults, needing_optional};
use crate::rules::repair::retype::{is_collection_of, null_default};
use crate::rules::repair::variable::{Slot, written_key};
use crate::rules::spelling::misspelling_of;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::value::{Mismatch, MismatchKind, Name, Step, Type};

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Input(input) = &incident.problem else { return None };
    let first = input.errors.first()?;
    let MismatchKind::Missing(name) = &first.kind else { return None };

    // A map of the declared objects lacks nothing; its type is what is wrong.
    if is_collection_of(&first.found, &first.wanted) && first.found.members().all(|member| !member.is_null()) {
        return None;
    }

    let mut repair = Repair::default();
    input.dropped.iter().for_each(|dropped| repair.respell(cx, input, dropped));
    let mut omitted: Vec<Slot> = Vec::new();
    for mismatch in &input.errors {
        let MismatchKind::Missing(name) = &mismatch.kind else { continue };
        let slot = Slot::at(input, &mismatch.path).child(Hop::Named(name.clone()));
        if !repair.supplied.contains(&(mismatch.path.clone(), name.clone())) && !omitted.contains(&slot) {
            omitted.push(slot);
        }
    }
    let mut lenient = repair.clone();
    omitted.iter().for_each(|slot| _ = repair.make_optional(cx, slot, true));
    omitted.iter().for_each(|slot| _ = lenient.make_optional(cx, slot, false));

    let slot = Slot::at(input, &first.path);
    let graded = |fix: Fix| if omitted.is_empty() { fix } else { needing_optional(cx, &slot, fix) };
    let title = match (omitted.is_empty(), repair.supplied.is_empty()) {
        (true, _) => "correct the spelling",
        (false, true) => "make the omitted attributes optional, keeping each reader's default",
        (false, false) => "correct the spelling, and make the omitted attributes optional",
    };
    let absent = null_default(cx, &slot, incident.site).filter(|_| repair.edits.is_empty());
    let fixes = [
        Fix::plausible(title, repair.edits),
        Fix::guess("make the omitted attributes optional, and null", lenient.edits),
    ];
    let message = format!("{} lacks the required attribute `{name}`", input_path(incident, input, &first.path));
    let field = slot.child(Hop::Named(name.clone())).written_field(cx).map(|field| field.span());
    let mut finding = blame_input(cx, incident, input, first, message);
    // The one attribute says more than the whole type that holds it.
    if let Some(field) = field {
        finding.related.retain(|(span, _)| !span.overlaps(field));
    }
    Some(finding.related(field, "it is required here").fixes(absent).fixes(fixes.map(graded)))
}

#[derive(Clone, Default)]
struct Repair {
    edits: Vec<Edit>,
    /// The attributes that objects turn out to have, under a near name.
    supplied: Vec<(Vec<Step>, Name)>,
    /// The attributes whose name changes in the type.
    renamed: Vec<(Slot, Name)>,
}

impl Repair {
    fn push(&mut self, edit: Edit) {
        if !self.edits.contains(&edit) {
            self.edits.push(edit);
        }
    }

    /// Matches an undeclared attribute to a declared one that the object lacks.
    fn respell(&mut self, cx: &Cx<'_>, input: &Input, dropped: &Mismatch) {
        let (MismatchKind::Dropped(given), Type::Object(fields)) = (&dropped.kind, &dropped.wanted) else { return };
        let absent = fields.iter().map(|field| field.name.as_str()).filter(|name| dropped.found.get(name).is_none());
        let Some(declared) = misspelling_of(given, absent) else { return };
        let object = Slot::at(input, &dropped.path);
        let field = object.child(Hop::Named(declared.into()));
        let type_is_wrong = object.readers(cx, declared).is_empty() && !object.readers(cx, given).is_empty();
        let edit = match type_is_wrong {
            true => field.written_field(cx).map(|written| cx.edit.rename(written.key.span, given)),
            false => written_key(cx, &dropped.found, given).map(|key| cx.edit.rename(key, declared)),
        };
        let Some(edit) = edit else { return };
        self.push(edit);
        self.supplied.push((dropped.path.clone(), declared.into()));
        self.renamed.extend(type_is_wrong.then(|| (field, given.clone())));
    }

    fn make_optional(&mut self, cx: &Cx<'_>, slot: &Slot, needs_default: bool) -> Option<()> {
        let (object, name) = slot.split()?;
        let name = self.renamed.iter().find(|(renamed, _)| renamed == slot).map_or(name, |(_, name)| name);
        let readers = object.readers(cx, name);
        let kept = match merged_defaults(cx, &object, name)[..] {
            [] if needs_default && !readers.iter().any(|reader| allows_absence(cx, reader)) => return None,
            [] => KeptDefaults::new(cx, &readers, &slot.ty(cx)?)?,
            // A null would win the merge, so the default has to be in the type.
            [default] if default.is_constant() && !readers.iter().any(|reader| allows_absence(cx, reader)) => {
                KeptDefaults { default: Some(cx.edit.text(default)), reader_edits: Vec::new() }
            }
            _ => return None,
        };
        let written = slot.written_type(cx)?.span;
        self.edits.extend([Edit::before(written, "optional("), Edit::after(written, kept.closing())]);
        kept.reader_edits.into_iter().for_each(|edit| self.push(edit));
        Some(())
    }
}
