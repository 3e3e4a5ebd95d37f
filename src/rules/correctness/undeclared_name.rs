//! A reference or module argument is a near miss of a declared name.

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
    name: "undeclared-name",
    summary: "A reference or module argument is a near miss of a declared name",
    explanation: "The fix corrects the spelling. A name that resembles nothing is not reported, since a generated file \
        may declare it.",
    caveat: "If the near name is in use elsewhere it may be another thing, so the choice is left to you.",
    before: "
locals {
  replicas = 3
  doubled  = local.replcias * 2
}
",
    after: "
locals {
  replicas = 3
  doubled  = local.replicas * 2
}
",
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let module = cx.project.module(incident.module);
    let (written, name, near, is_taken) = match &incident.problem {
        Problem::Undeclared(Some(symbol)) => {
            let alike = module.declarations.keys().filter(|other| other.renamed(symbol.name()) == *symbol);
            let near = misspelling_of(symbol.name(), alike.map(|other| other.name().as_str()))?;
            (
                cx.expr(incident.site)?.as_member()?.name_span,
                symbol.to_string(),
                near,
                !cx.references(module.id, &symbol.renamed(near)).is_empty(),
            )
        }
        Problem::UnknownArgument(name) => {
            let call = enclosing_block(cx, cx.expr(incident.operand)?)?;
            let unset = cx
                .project
                .callee(module.id, call)?
                .variables()
                .map(|(name, _)| name.as_str())
                .filter(|name| call.body.attribute(name).is_none());
            (incident.site, name.to_string(), misspelling_of(name, unset)?, false)
        }
        _ => return None,
    };
    let fix = Fix::plausible(format!("write `{near}`"), [Edit::replace(written, near)]).guess_if(is_taken);
    Some(Finding::new(incident.site, format!("`{name}` is not declared; did you mean `{near}`?")).fix(fix))
}
