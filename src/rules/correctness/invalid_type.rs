//! A type constraint is quoted or malformed.

use crate::edit::{Edit, Evidence, Fix, attribute_step, key_text, parenthesised};
use crate::eval::{Input, Oddity, Problem, Refusal, Role, evaluate_standalone};
use crate::project::{Hop, Module, Repetition, Symbol};
use crate::rules::repair::blame::{blame, blame_input, code, input_path};
use crate::rules::repair::defaults::{
    Fallback, KeptDefaults, allows_absence, declarable, declared, needing_optional, revived, with_default,
};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{
    as_list, attribute_read, container, counted_over, definition, each_uses, elements_have, enclosing_block, grouping,
    is_singleton, is_switched, iterated_block, named_block, shape_of, without_toset,
};
use crate::rules::repair::flatten::{children_path, flatten_then_map};
use crate::rules::repair::keys::{Join, Key, candidates};
use crate::rules::repair::nesting::{flattened, holds_lists, is_list, without_brackets, without_outer_brackets};
use crate::rules::repair::reshape::{as_one, empty, fits, reshaped};
use crate::rules::repair::validation::{in_condition, iterated, negation, only_relaxes, over_each, passing_null};
use crate::rules::repair::variable::{Slot, part, written_key, written_part};
use crate::rules::spelling::{misspelling_of, nearest};
use crate::rules::{Cx, Docs, Finding, Incident, Standing};
use crate::source::{Span, quote};
use crate::syntax::{
    BinaryOp, Binder, Block, Call, Expr, ExprKind, For, Part, Precedence, Site, UnaryOp, is_identifier,
};
use crate::value::{Kind, Mismatch, MismatchKind, Name, Shape, Step, Truth, Type, Value, convert};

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
    let meant = match written.as_str().or(written.as_name()) {
        Some(kind @ ("list" | "map" | "set")) => Some(format!("{kind}({})", if holds_text { "string" } else { "any" })),
        Some("boolean") => Some("bool".to_owned()),
        Some("int" | "integer" | "float") => Some("number".to_owned()),
        Some("str") => Some("string".to_owned()),
        Some(text) if written.as_str().is_some() => crate::syntax::parse_expr(text).is_ok().then(|| text.to_owned()),
        Some(name) => misspelling_of(name, ["string", "number", "bool"]).map(str::to_owned),
        None => None,
    };
    let message =
        if written.as_str().is_some() { "types are no longer written in quotes" } else { "this is not a type" };
    Some(
        Finding::new(written.span, message)
            .fixes(meant.map(|meant| Fix::evident(format!("write `{meant}`"), [Edit::replace(written.span, meant)]))),
    )
}
