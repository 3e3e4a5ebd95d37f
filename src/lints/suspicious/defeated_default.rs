//! The default of a `lookup` or `try` never applies to an optional attribute.

use crate::edit::Fix;
use crate::repair::defaults::revived;
use crate::repair::reshape::is_blank;
use crate::rule::{Causality, Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, VariableSlot};
use crate::syntax::{BinaryOp, ExprKind};

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "defeated-default",
    summary: "The default of a `lookup` or `try` never applies to an optional attribute",
    explanation: "An omitted `optional()` attribute is there, and null, so the null is returned. The fix moves the \
        default into the type, or tests for null.",
    caveat: "Unsafe: what was planned as null gets the default.",
    before: r#"
variable "listener" {
  type    = object({ transport = optional(string) })
  default = {}
}

output "transport" {
  value = lookup(var.listener, "transport", "tcp")
}
"#,
    after: r#"
variable "listener" {
  type    = object({ transport = optional(string, "tcp") })
  default = {}
}

output "transport" {
  value = lookup(var.listener, "transport", "tcp")
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let call = model.expr(incident.site)?;
    let slot = VariableSlot::declared_at(model, incident.found.origin)?;
    let default = call.args_of("try").or(call.args_of("lookup"))?.last()?;
    // Null does as well as a blank wherever it does not fail, and there the failure is reported.
    let is_nothing = is_blank(default) || default.as_bool() == Some(false);
    // An output or `terraform_data` keeps the value as it is, so there the difference shows.
    let site = model.site(call.span)?;
    let is_kept = site.ancestors().all(|parent| parent.as_object().is_some())
        && site.blocks.first().is_some_and(|block| {
            block.label(0) == Some("terraform_data") && site.attribute.key.name == "input"
                || block.kind.name == "output"
        });
    let is_handled = site.outermost().parent().is_some_and(|parent| match &parent.kind {
        ExprKind::Call(outer) => matches!(outer.name(), "coalesce" | "compact" | "merge"),
        // Null and the default both differ from any other constant.
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
            sides.iter().any(|side| side.is_constant() && !model.same_code(side, default))
        }
        _ => false,
    });
    if (is_nothing && !is_kept) || is_handled {
        return None;
    }

    let message =
        format!("this default never applies: the optional attribute `{}` is null when it is omitted", slot.split()?.1);
    Some(
        Finding::new(call.span, message)
            .related(incident.found.origin, "it has no default here")
            .causality(Causality::Symptom),
    )
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let fix = revived(model, model.expr(incident.site)?, &incident.found)?;
    Some(vec![fix.unsafe_because("what is planned as null would get the default")])
}
