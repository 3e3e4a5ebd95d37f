//! A type constraint is quoted or malformed.

use crate::edit::{Edit, Fix};
use crate::eval::{Problem, evaluate_standalone};
use crate::rules::repair::reshape::reshaped;
use crate::rules::repair::variable::Slot;
use crate::rules::spelling::misspelling_of;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{ExprKind, parse_expr};
use crate::value::{Shape, Value};

pub const DOCS: Docs = Docs {
    name: "invalid-type",
    summary: "A type constraint is quoted or malformed",
    explanation: "Quoted types were removed in Terraform 0.12. `\"list\"` and `\"map\"` held strings, and become \
        `list(string)` and `map(string)` where the known values agree.",
    caveat: "Always safe: the module does not load as it stands.",
    before: r#"
variable "zones" {
  type    = "list"
  default = ["a", "b"]
}
"#,
    after: r#"
variable "zones" {
  type    = list(string)
  default = ["a", "b"]
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::InvalidType = incident.problem else { return None };
    let site = cx.site(incident.site)?;
    let written = site.expr;
    if site
        .parent()
        .and_then(|parent| parent.args_of("optional")?.get(1))
        .is_some_and(|default| default.span == written.span)
    {
        let nothing = Slot::declared_at(cx, site.parent()?.span)
            .and_then(|slot| Some((evaluate_standalone(written, &[]).ok()?, slot.ty(cx)?)));
        let fixes = nothing.map(|(value, ty)| reshaped(cx, written, &value, &ty)).unwrap_or_default();
        return Some(Finding::new(written.span, "this default does not fit the attribute's type").fixes(fixes));
    }
    let slot = Slot::whole(incident.module, site.blocks.first()?.label(0)?);
    let given = slot.given(cx);
    let members = || given.iter().flat_map(Value::members);
    let holds_text = site.parents.is_empty()
        && members().next().is_some()
        && members().all(|member| member.shape() == Shape::Primitive)
        && !slot.has_unseen_values(cx);
    let malformed = Finding::new(written.span, "this is not a type");
    let meant = match written.as_str().or(written.as_name()) {
        Some(kind @ ("list" | "map" | "set")) => Some(format!("{kind}({})", if holds_text { "string" } else { "any" })),
        Some("boolean") => Some("bool".to_owned()),
        Some("int" | "integer" | "float") => Some("number".to_owned()),
        Some("object") if !given.is_empty() => Some("any".to_owned()),
        Some("str") => Some("string".to_owned()),
        Some(text) if written.as_str().is_some() => parse_expr(text).is_ok().then(|| text.to_owned()),
        Some(name) => misspelling_of(name, ["string", "number", "bool"]).map(str::to_owned),
        None => match (&written.kind, written.args_of("optional")) {
            (ExprKind::Object(_), _) => {
                return Some(malformed.fix(Fix::evident("write `object(...)`", cx.edit.call("object", written))));
            }
            (ExprKind::Tuple(elements), _) if elements.len() == 1 => {
                Some(format!("list({})", cx.edit.text(&elements[0])))
            }
            (_, Some([inner])) if site.parents.is_empty() => {
                let block = slot.block(cx)?;
                let default = block.body.value("default").is_none().then(|| cx.edit.append(block, "default = null"));
                let edits = cx.edit.unwrap(written, inner).into_iter().chain(default.into_iter().flatten());
                return Some(malformed.fix(Fix::evident("make it optional with a default", edits)));
            }
            _ => None,
        },
    };
    let message =
        if written.as_str().is_some() { "types are no longer written in quotes" } else { "this is not a type" };
    Some(
        Finding::new(written.span, message)
            .fixes(meant.map(|meant| Fix::evident(format!("write `{meant}`"), [Edit::replace(written.span, meant)]))),
    )
}
