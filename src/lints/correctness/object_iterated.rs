//! One object is iterated as if it were a list of objects.

use crate::edit::{Fix, attribute_step};
use crate::repair::defaults::Fallback;
use crate::repair::reshape::is_blank;
use crate::rule::{Docs, FaultRule, Finding, Group, code};
use crate::semantic::{Incident, Model, VariableSlot, container};
use crate::syntax::{Expr, ExprKind};
use crate::value::Value;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "object-iterated",
    summary: "One object is iterated as if it were a list of objects",
    explanation: "A loop or dynamic block over an object visits its attributes one by one, so the element is a single \
        setting and not the object. Brackets make it a list of one.",
    caveat: "Always safe.",
    before: r#"
locals {
  probe = { path = "/", port = 80 }
  urls  = [for probe in local.probe : ":${probe.port}${probe.path}"]
}
"#,
    after: r#"
locals {
  probe = { path = "/", port = 80 }
  urls  = [for probe in [local.probe] : ":${probe.port}${probe.path}"]
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let object = iterated_object(model, model.expr(incident.site)?)?.span;
    let message = format!("{} is one object, so the loop visits its attributes", code(model, object));
    Some(Finding::new(incident.site, message).related(object, "this is iterated"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let read = model.expr(incident.site)?;
    // The `for_each` of a resource takes no list.
    if read.as_member()?.base.is_each_value() {
        return None;
    }
    let object = iterated_object(model, read)?;
    let may_be_null = model.all_values(object).iter().any(|value| value.is_null())
        || VariableSlot::read_by(model, object)
            .is_some_and(|slot| slot.written_default(model).is_some_and(Expr::is_null));
    let edits = match &object.kind {
        ExprKind::Conditional(parts) => {
            let as_list = |result: &Expr| {
                if result.is_empty_literal() {
                    vec![model.edit().replace(result, "[]")]
                } else {
                    model.edit().wrap(result, "[", "]")
                }
            };
            parts[1..].iter().flat_map(as_list).collect()
        }
        // A fallback for an absent object stands for no element.
        ExprKind::Call(_) if let Some(read) = optional_read(model, object) => {
            vec![model.edit().replace(object, &format!("try({read}[*], [])"))]
        }
        // A splat gives no element for null.
        _ if may_be_null => model.edit().wrap(object, "", "[*]"),
        _ => model.edit().wrap(object, "[", "]"),
    };
    Some(vec![Fix::evident("make it a list of one", edits)])
}

/// What is iterated, if it has itself the attribute that `read` takes from its element.
fn iterated_object<'a>(model: &Model<'a>, read: &'a Expr) -> Option<&'a Expr> {
    let member = read.as_member()?;
    if matches!(member.base.kind, ExprKind::Index(..) | ExprKind::Element) {
        return None;
    }
    let has_it = |value: &Value| value.get(member.name).is_some() || value.ty().field(member.name).is_some();
    Some(container(model, member.base)?.bare()).filter(|object| model.all_values(object).into_iter().any(has_it))
}

/// The `x.name` of `lookup(x, "name", {})` or `try(x.name, [])`.
fn optional_read(model: &Model<'_>, call: &Expr) -> Option<String> {
    let call = model.expr(call.span)?;
    let read = call.args_of("try").and_then(<[_]>::first).unwrap_or(call);
    let (member, fallback) = (read.as_member()?, Fallback::of(model, read)?);
    if !is_blank(fallback.default) && !fallback.default.is_null() {
        return None;
    }
    Some(model.edit().term(member.base) + &attribute_step(member.name))
}
