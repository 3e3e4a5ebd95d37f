//! What the guard cannot see: code that fails for the known inputs may work for others.

use crate::eval::{InstanceKey, Marks, Problem, Reach, Sample};
use crate::project::ModuleId;
use crate::rule::Finding;
use crate::semantic::{Incident, Model};
use crate::terraform::Symbol;

/// Grades unsafe each fix that edits code which may be working today, with values that tfmod does not know.
pub fn graded(model: &Model<'_>, incident: &Incident<'_>, mut finding: Finding) -> Finding {
    // A bad input is mended where it is given, and a rule that changes the type weighs other callers itself.
    let depends_on_values = !incident.is_proven
        && incident.problem.is_error()
        && !matches!(incident.problem, Problem::Input(_) | Problem::Refused(_));
    if depends_on_values
        && !finding.fixes.is_empty()
        && (has_unknown_use(model, incident) || has_unknown_instances(model, incident.module))
    {
        let files = &model.project.module(incident.module).files;
        for fix in finding.fixes.iter_mut().filter(|fix| fix.edits.iter().any(|edit| files.contains(&edit.span.file))) {
            fix.risk.get_or_insert_with(|| {
                "the same code also runs with values that tfmod cannot see, and may work with those".to_owned()
            });
        }
    }
    finding
}

fn has_unknown_use(model: &Model<'_>, incident: &Incident<'_>) -> bool {
    let is_unknown = |sample: &Sample| {
        sample.reach != Reach::Never
            && !sample.marks.has(Marks::FAILED)
            && (sample.value.is_unknown() || sample.marks.has(Marks::ASSUMED))
    };
    let contexts = model.evaluation.planned_contexts(incident.module).filter(|context| {
        !context.outcome.faults.iter().any(|fault| fault.site == incident.site && !fault.marks.has(Marks::ASSUMED))
    });
    contexts.flat_map(|context| model.samples_in(context, incident.operand)).any(is_unknown)
}

/// Whether a call makes an unknown number of instances of the module, which are then never evaluated one by one.
fn has_unknown_instances(model: &Model<'_>, module: ModuleId) -> bool {
    model.project.calling_modules(module).iter().any(|&caller| {
        model.evaluation.planned_contexts(caller).map(|context| &context.outcome).any(|outcome| {
            let mut blind = outcome
                .children
                .iter()
                .filter(|child| child.key == InstanceKey::Unknown && child.outcome.request.module == module);
            blind.any(|child| {
                let item = model.project.module(caller).declarations.get_index_of(&Symbol::Call(child.call.clone()));
                item.is_some_and(|item| !outcome.item_marks[item].has(Marks::FAILED))
            })
        })
    })
}
