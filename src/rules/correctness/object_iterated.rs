//! One object is iterated as if it were a list of objects.

use crate::edit::{Fix, attribute_step};
use crate::eval::{Problem, Refusal};
use crate::rules::repair::blame::code;
use crate::rules::repair::defaults::Fallback;
use crate::rules::repair::elements::container;
use crate::rules::repair::reshape::is_blank;
use crate::rules::repair::variable::Slot;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{Expr, ExprKind};
use crate::value::Value;

pub const DOCS: Docs = Docs {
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

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    if !matches!(
        incident.problem,
        Problem::NoAttributes(_)
            | Problem::NoSuchKey(_)
            | Problem::NotIndexable
            | Problem::Call(_, Refusal::Argument { index: 0, .. })
    ) {
        return None;
    }
    let member = cx.expr(incident.site)?.as_member()?;
    let object = container(cx, member.base)
        .filter(|_| !matches!(member.base.kind, ExprKind::Index(..) | ExprKind::Element))?
        .bare();
    let values: Vec<&Value> = cx.values(object).into_iter().chain(cx.open_values(object)).collect();
    values.iter().find(|value| value.get(member.name).is_some() || value.ty().field(member.name).is_some())?;
    let may_be_null = values.iter().any(|value| value.is_null())
        || Slot::read_by(cx, object).is_some_and(|slot| slot.written_default(cx).is_some_and(Expr::is_null));
    let edits = match &object.kind {
        _ if member.base.is_path("each", "value") => Vec::new(),
        ExprKind::Conditional(parts) => {
            let as_list = |result: &Expr| {
                if result.is_empty_literal() {
                    vec![cx.edit.replace(result, "[]")]
                } else {
                    cx.edit.wrap(result, "[", "]")
                }
            };
            parts[1..].iter().flat_map(as_list).collect()
        }
        // A fallback for an absent object stands for no element.
        ExprKind::Call(_) if let Some(read) = optional_read(cx, object) => {
            vec![cx.edit.replace(object, &format!("try({read}[*], [])"))]
        }
        // A splat gives no element for null.
        _ if may_be_null => cx.edit.wrap(object, "", "[*]"),
        _ => cx.edit.wrap(object, "[", "]"),
    };
    let message = format!("{} is one object, so the loop visits its attributes", code(cx, object.span));
    Some(
        Finding::new(incident.site, message)
            .related(object.span, "this is iterated")
            .fix(Fix::evident("make it a list of one", edits)),
    )
}

/// The `x.name` of `lookup(x, "name", {})` or `try(x.name, [])`.
fn optional_read(cx: &Cx<'_>, call: &Expr) -> Option<String> {
    let call = cx.expr(call.span)?;
    let read = call.args_of("try").and_then(<[_]>::first).unwrap_or(call);
    let (member, fallback) = (read.as_member()?, Fallback::of(cx, read)?);
    (is_blank(fallback.default) || fallback.default.is_null())
        .then(|| cx.edit.term(member.base) + &attribute_step(member.name))
}
