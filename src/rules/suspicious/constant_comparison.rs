//! `==` or `!=` compares values whose types always differ.

use crate::edit::{Edit, Fix};
use crate::eval::{Oddity, Problem};
use crate::rules::repair::blame::code;
use crate::rules::repair::elements::{is_zero_or_one, without_toset};
use crate::rules::repair::validation::only_relaxes;
use crate::rules::repair::variable::Slot;
use crate::rules::{Cx, Docs, Finding, Incident};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{Shape, Type, Value, convert};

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
    if makes_no_difference(cx, comparison, subject) {
        return None;
    }
    let is_equal = *op == BinaryOp::Equal;
    let fix = match (value.ty(), written.shape()) {
        (Type::List(_) | Type::Set(_) | Type::Map(_), Shape::Sequence | Shape::Set | Shape::Mapping)
            if written.members().next().is_none() && !written.is_unknown() =>
        {
            by_length(cx, comparison, subject, is_equal)
        }
        (Type::List(_) | Type::Set(_) | Type::Map(_), _)
            if literal.as_str() == Some("") && !is_measured_too(cx, comparison, subject) =>
        {
            by_length(cx, comparison, subject, is_equal)
        }
        (ty, Shape::Sequence)
            if ty.shape() == Shape::Primitive
                && written.members().next().is_some()
                && written.members().all(|element| element.ty() == ty) =>
        {
            let code = format!(
                "{}contains({}, {})",
                if is_equal { "" } else { "!" },
                cx.edit.text(literal),
                cx.edit.text(subject)
            );
            Fix::evident("look for it in the list", [cx.edit.replace(comparison, &code)])
        }
        (Type::Bool, _) if is_zero_or_one(literal) && !is_covered(cx, comparison, subject) => Fix::evident(
            "compare with a bool",
            [Edit::replace(literal.span, (literal.as_number() == Some(1.0)).to_string())],
        ),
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
    let site = cx.site(comparison.span)?;
    // A switch decides whether its whole block is evaluated.
    let switched = site.blocks.last().filter(|_| matches!(site.attribute.key.name.as_str(), "count" | "for_each"));
    let decided = switched.map_or(site.attribute.span(), |block| block.span);
    let fails =
        cx.evaluation.contexts(incident.module).iter().flat_map(|context| &context.outcome.faults).any(|fault| {
            fault.problem.is_error() && decided.contains(fault.site) && !matches!(fault.problem, Problem::Refused(_))
        });
    let is_harmless = (is_equal && only_relaxes(cx, comparison)) || (fails && !cx.has_unseen_values(subject));
    let message = format!(
        "{} is of type {}, which never equals this {}",
        code(cx, subject.span),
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

/// In `x != [] ? [for ... in x : ...] : []` the loop gives nothing for an empty `x` anyway.
fn makes_no_difference(cx: &Cx<'_>, comparison: &Expr, subject: &Expr) -> bool {
    let is_over_subject = |result: &Expr| {
        cx.edit.same_code(result.bare().as_for().map_or(without_toset(result), |for_| &for_.head.collection), subject)
    };
    cx.site(comparison.span).is_some_and(|site| {
        site.parents.iter().any(|parent| match &parent.kind {
            ExprKind::Conditional(parts) if parts[0].span.contains(comparison.span) => {
                parts[1..].iter().any(is_over_subject) && parts[1..].iter().any(Expr::is_empty_literal)
            }
            _ => false,
        })
    })
}

/// Whether the attribute also takes the subject's length, or is a template, where an empty loop prints nothing.
fn is_measured_too(cx: &Cx<'_>, comparison: &Expr, subject: &Expr) -> bool {
    let measures = |part: &Expr| match &part.kind {
        ExprKind::Template(_) => part.span.contains(comparison.span),
        _ => part.args_of("length").is_some_and(|args| args.iter().any(|arg| cx.edit.same_code(arg, subject))),
    };
    cx.site(comparison.span).is_some_and(|site| site.attribute.value.bare().any(measures))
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
