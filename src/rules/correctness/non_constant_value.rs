//! A default or var-file value calls a function or refers to something.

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
    name: "non-constant-value",
    summary: "A default or var-file value calls a function or refers to something",
    explanation: "These values must be literal. A conversion that the variable's type does anyway is removed, `list()` \
        and `map()` become literals, and a bare word gets its quotes.",
    caveat: "A computed value belongs in a local, which changes the module's interface; that is left to you.",
    before: r#"
variable "zones" {
  type    = set(string)
  default = toset(["a", "b"])
}
"#,
    after: r#"
variable "zones" {
  type    = set(string)
  default = ["a", "b"]
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::NotConstant = incident.problem else { return None };
    let site = cx.site(incident.site)?;
    let expr = site.expr;
    let variable = site.blocks.first().and_then(|block| block.label(0)).unwrap_or(&site.attribute.key.name);
    let is_typed = cx.evaluation.declared(incident.module, variable).is_some_and(|declared| !declared.ty.has_any());
    let fix = match &expr.kind {
        ExprKind::Call(call) if matches!(call.name(), "toset" | "tolist" | "tomap" | "tostring" | "tonumber") => {
            call.args.first().map(|value| {
                Fix::plausible("leave the conversion to the type", cx.edit.unwrap(expr, value)).guess_if(!is_typed)
            })
        }
        ExprKind::Call(_) => crate::rules::repair::literal::as_literal(cx, expr),
        ExprKind::Name(word) => Some(match word.to_lowercase().as_str() {
            keyword @ ("true" | "false" | "null") => {
                Fix::plausible(format!("write `{keyword}`"), [Edit::replace(expr.span, keyword)])
            }
            _ => Fix::plausible("quote it", [Edit::replace(expr.span, quote(word))])
                .guess_if(cx.project.module(incident.module).variable(word).is_some()),
        }),
        _ => None,
    };
    let place = if site.blocks.is_empty() { "a var file" } else { "a default" };
    let what = if matches!(expr.kind, ExprKind::Call(_)) { "call a function" } else { "refer to anything" };
    Some(Finding::new(expr.span, format!("{place} cannot {what}")).fixes(fix))
}
