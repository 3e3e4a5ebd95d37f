//! `==` or `!=` compares values whose types always differ.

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
    name: "constant-comparison",
    summary: "`==` or `!=` compares values whose types always differ",
    explanation: "Equality does not convert: a typed list never equals `[]`, and the string `\"true\"` never equals \
        `true`. The fix tests the length, or gives the literal the other side's type.",
    caveat: "The answer may change, so it is unsafe, unless it only makes a validation accept what it was meant \
        to, or the expression fails as it stands.",
    before: r#"
variable "feeds" {
  type    = list(string)
  default = []
}

resource "terraform_data" "permission" {
  count = var.feeds != [] ? 1 : 0
}
"#,
    after: r#"
variable "feeds" {
  type    = list(string)
  default = []
}

resource "terraform_data" "permission" {
  count = length(var.feeds) > 0 ? 1 : 0
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::NeverEqual(right)) = &incident.problem else { return None };
    let comparison = cx.expr(incident.site)?;
    let ExprKind::Binary(op, sides) = &comparison.kind else { return None };
    let is_literal = |expr: &Expr| {
        expr.is_constant()
            || matches!(expr.bare().kind, ExprKind::Tuple(_) | ExprKind::Object(_) | ExprKind::For(_))
            || expr
                .args_of("tolist")
                .or(expr.args_of("toset"))
                .is_some_and(|args| args.iter().all(Expr::is_empty_literal))
    };
    let (a, b) = ((&sides[0], &incident.found), (&sides[1], right));
    let ((subject, value), (literal, written)) =
        [(a, b), (b, a)].into_iter().find(|(subject, literal)| is_literal(literal.0) && !is_literal(subject.0))?;
    // An untyped value may be of several kinds on purpose.
    let is_declared = cx
        .open_values(subject)
        .iter()
        .all(|open| std::mem::discriminant(&open.ty()) == std::mem::discriminant(&value.ty()));
    if !is_declared
        && (cx.has_unseen_values(subject)
            || cx.values(subject).iter().any(|other| other.ty() != value.ty())
            || is_covered(cx, comparison, subject))
    {
        return None;
    }
    let is_equal = *op == BinaryOp::Equal;
    let fix = match (value.ty(), written.shape()) {
        (Type::List(_) | Type::Set(_) | Type::Map(_), Shape::Sequence | Shape::Set | Shape::Mapping)
            if written.members().next().is_none() && !written.is_unknown() =>
        {
            by_length(cx, comparison, subject, is_equal)
        }
        (Type::List(_), Shape::Sequence) => {
            Fix::evident("convert the other side with tolist()", cx.edit.call("tolist", literal))
        }
        (Type::Set(_), Shape::Sequence) => {
            Fix::evident("convert the other side with toset()", cx.edit.call("toset", literal))
        }
        (Type::Map(_), Shape::Mapping) => {
            Fix::evident("convert the other side with tomap()", cx.edit.call("tomap", literal))
        }
        (ty, Shape::Primitive) if ty.shape() == Shape::Primitive && !is_covered(cx, comparison, subject) => {
            let converted = convert(written, &ty).filter(Value::is_known)?;
            Fix::evident(
                format!("compare with {}", ty.describe()),
                [Edit::replace(literal.span, converted.to_string())],
            )
        }
        _ => return None,
    };
    let attribute = cx.site(comparison.span)?.attribute.span();
    let fails =
        cx.evaluation.contexts(incident.module).iter().flat_map(|context| &context.outcome.faults).any(|fault| {
            fault.problem.is_error() && attribute.contains(fault.site) && !matches!(fault.problem, Problem::Refused(_))
        });
    let is_harmless = (is_equal && only_relaxes(cx, comparison)) || (fails && !cx.has_unseen_values(subject));
    let message = format!(
        "{} is {} (`{}`), which never equals this {}",
        code(cx, subject.span),
        value.describe(),
        kind(&value.ty()),
        kind(&written.ty())
    );
    let declaration = cx.declaration(subject).map(|(_, span)| span);
    Some(
        Finding::new(comparison.span, message)
            .related(declaration, "it is declared here")
            .fix(fix.unsafe_if(!is_harmless, "the answer was always the same, and may now differ")),
    )
}

fn kind(ty: &Type) -> String {
    ty.to_string().split('(').next().unwrap_or_default().replace("list-or-", "").replace("map-or-", "")
}

/// Whether the same expression also compares the subject with something else, as in `x == true || x == "true"`.
fn is_covered(cx: &Cx<'_>, comparison: &Expr, subject: &Expr) -> bool {
    let compares = |other: &Expr| match &other.kind {
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
            other.span != comparison.span
                && sides.iter().any(|side| cx.edit.same_code(side, subject))
                && sides.iter().any(|side| side.as_bool().is_some())
        }
        _ => false,
    };
    cx.site(comparison.span).and_then(|site| site.parent()).is_some_and(|parent| parent.any(compares))
}

/// `length(null)` fails where `null == []` did not, so a value that may be null keeps its old answer.
fn by_length(cx: &Cx<'_>, comparison: &Expr, subject: &Expr, is_equal: bool) -> Fix {
    let text = cx.edit.text(subject.bare());
    let test = format!("length({text}) {} 0", if is_equal { "==" } else { ">" });
    let is_nullable = Slot::read_by(cx, subject).is_some_and(|slot| {
        slot.written_default(cx).map_or(
            slot.written_field(cx).is_some_and(|field| field.value.args_of("optional").is_some()),
            Expr::is_null,
        )
    });
    let may_be_null = is_nullable || cx.samples(subject).iter().any(|sample| sample.value.is_null());
    let code = if may_be_null { format!("{text} == null ? {} : {test}", !is_equal) } else { test };
    Fix::evident("test its length", [cx.edit.replace(comparison, &code)])
}
