//! The common form of a finding about a fault: the use, the value and the declaration.

use super::finding::{Causality, Finding};
use crate::eval::Input;
use crate::semantic::{Incident, Model, VariableSlot};
use crate::source::Span;
use crate::value::{Mismatch, Step, path_text};

/// A finding at the failing expression, which also shows where its operand is made and declared.
pub fn blame(model: &Model<'_>, incident: &Incident<'_>, message: impl Into<String>) -> Finding {
    let mut finding = Finding::new(incident.site, message);
    if !incident.is_secret && !incident.found.is_unknown() {
        finding = finding.related(incident.found.origin, format!("{} is made here", incident.found.describe()));
    }
    match model.expr(incident.operand).and_then(|operand| model.declaration(operand)) {
        Some((symbol, span)) => finding.related(span, format!("`{symbol}` is declared here")),
        None => finding,
    }
}

/// A finding at a value that does not fit a variable, which also shows the type and the first reader.
pub fn blame_input(
    model: &Model<'_>,
    incident: &Incident<'_>,
    input: &Input,
    mismatch: &Mismatch,
    message: impl Into<String>,
) -> Finding {
    let slot = VariableSlot::at(input, &mismatch.path);
    let mut finding = Finding::new(incident.site, message).causality(Causality::Cause);
    if !incident.is_secret && !mismatch.found.is_unknown() {
        finding = finding.related(mismatch.found.origin, format!("{} is made here", mismatch.found.describe()));
    }
    let reader = model.references(input.module, &slot.symbol()).first().map(|reader| reader.span);
    finding
        .related(slot.written_type(model).map(|written| written.span), "the type is declared here")
        .related(reader, "it is read here")
}

/// `var.name` with the path to one of its parts, whose keys are left out if they may be sensitive.
pub fn input_path(incident: &Incident<'_>, input: &Input, path: &[Step]) -> String {
    let shown = if incident.is_secret {
        path.iter().take_while(|step| !matches!(step, Step::Key(_))).count()
    } else {
        path.len()
    };
    format!("`var.{}{}`", input.variable, path_text(&path[..shown]))
}

/// The code at `span` in backticks, or a stand-in where that is long or may be sensitive.
pub fn code(model: &Model<'_>, span: Span) -> String {
    let is_plain = model.expr(span).is_some_and(|expr| expr.root().as_name().is_some());
    let text = model.text(span);
    if is_plain && text.len() <= 60 && !text.contains('\n') { format!("`{text}`") } else { "this value".to_owned() }
}
