//! `==` or `!=` compares values whose types always differ.

use std::mem::discriminant;

use crate::edit::{Edit, Fix};
use crate::eval::{Oddity, Problem};
use crate::repair::reshape::is_blank;
use crate::repair::validation::only_relaxes;
use crate::rule::{Docs, FaultRule, Finding, Group, code};
use crate::semantic::{Incident, Model, VariableSlot, definition, is_zero_or_one, without_toset};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::terraform::ArgumentKind;
use crate::value::{Shape, Type, Value, convert};

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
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

/// A comparison of some subject with a literal of another type.
struct Comparison<'a> {
    expr: &'a Expr,
    is_equal: bool,
    subject: Side<'a>,
    literal: Side<'a>,
}

#[derive(Clone, Copy)]
struct Side<'a> {
    expr: &'a Expr,
    value: &'a Value,
}

/// What such a comparison is meant to ask.
enum Intent {
    IsEmpty,
    IsOneOf,
    /// The same, with this in the place of the literal.
    EqualsValue(Value),
    /// The same, with the literal passed through this function.
    EqualsConverted(&'static str),
    /// Something that only the author knows.
    Unclear,
}

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let comparison = comparison(model, incident)?;
    let Comparison { expr, subject, literal, .. } = comparison;
    let ty = subject.value.ty();
    let is_declared = model.open_values(subject.expr).iter().all(|open| discriminant(&open.ty()) == discriminant(&ty));
    if makes_no_difference(model, expr, subject.expr) || falls_back_to(model, subject.expr, literal.expr) {
        return None;
    }
    // An untyped value may be of several kinds on purpose.
    let may_vary = || {
        is_covered(model, expr, subject.expr)
            || model.has_unseen_values(subject.expr)
            || model.values(subject.expr).iter().any(|other| other.ty() != ty)
    };
    if !is_declared && may_vary() {
        return None;
    }
    intent(model, &comparison)?;
    let message = format!(
        "{} is of type {}, which never equals this {}",
        code(model, subject.expr.span),
        kind(&ty),
        kind(&literal.value.ty())
    );
    let declaration = model.declaration(subject.expr).map(|(_, span)| span);
    Some(Finding::new(expr.span, message).related(declaration, "it is declared here"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let comparison = comparison(model, incident)?;
    let Comparison { expr, is_equal, subject, literal } = comparison;
    let fix = match intent(model, &comparison)? {
        // Only the answer for an empty collection changes, and a probe tries that one.
        Intent::IsEmpty => by_length(model, expr, subject.expr, is_equal).extending(),
        Intent::Unclear => return None,
        Intent::IsOneOf => {
            let not = if is_equal { "" } else { "!" };
            let code =
                format!("{not}contains({}, {})", model.edit().text(literal.expr), model.edit().text(subject.expr));
            Fix::evident("look for it in the list", [model.edit().replace(expr, &code)])
        }
        Intent::EqualsValue(value) => Fix::evident(
            format!("compare with {}", value.ty().describe()),
            [Edit::replace(literal.expr.span, value.to_string())],
        ),
        Intent::EqualsConverted(function) => {
            Fix::evident(format!("convert the other side with {function}()"), model.edit().call(function, literal.expr))
        }
    };
    if is_equal && only_relaxes(model, expr) {
        return Some(vec![fix.extending()]);
    }
    Some(vec![fix.unsafe_if(!decides_a_failure(model, incident), "the answer was always the same, and may now differ")])
}

fn comparison<'a, 'p: 'a>(model: &Model<'p>, incident: &'a Incident<'_>) -> Option<Comparison<'a>> {
    let Problem::Odd(Oddity::NeverEqual(right)) = &incident.problem else { return None };
    let expr = model.expr(incident.site)?;
    let ExprKind::Binary(op, sides) = &expr.kind else { return None };
    let (left, right) = (Side { expr: &sides[0], value: &incident.found }, Side { expr: &sides[1], value: right });
    let (subject, literal) = match (is_literal(left.expr), is_literal(right.expr)) {
        (false, true) => (left, right),
        (true, false) => (right, left),
        _ => return None,
    };
    Some(Comparison { expr, is_equal: *op == BinaryOp::Equal, subject, literal })
}

fn is_literal(expr: &Expr) -> bool {
    let converted = expr.args_of("tolist").or(expr.args_of("toset"));
    expr.is_constant()
        || matches!(expr.bare().kind, ExprKind::Tuple(_) | ExprKind::Object(_) | ExprKind::For(_))
        || converted.is_some_and(|args| args.iter().all(Expr::is_empty_literal))
}

/// `lookup(object, key, false)` gives its default unconverted, so `false` is a way to ask whether the key is there.
fn falls_back_to(model: &Model<'_>, subject: &Expr, literal: &Expr) -> bool {
    let subject = definition(model, subject);
    let is_map = |base: &Expr| model.all_values(base).iter().any(|value| matches!(value.ty(), Type::Map(_)));
    match (subject.args_of("lookup"), subject.args_of("try")) {
        (Some([base, _, default]), _) => model.same_code(default, literal) && !is_map(base),
        (_, Some([.., default])) => model.same_code(default, literal),
        _ => false,
    }
}

fn intent(model: &Model<'_>, comparison: &Comparison<'_>) -> Option<Intent> {
    let Comparison { expr, subject, literal, .. } = *comparison;
    let (ty, written) = (subject.value.ty(), literal.value);
    let is_collection = matches!(ty, Type::List(_) | Type::Set(_) | Type::Map(_));
    let is_empty = written.members().next().is_none();
    Some(match (&ty, written.shape()) {
        (_, Shape::Sequence | Shape::Set | Shape::Mapping) if is_collection && is_empty && !written.is_unknown() => {
            Intent::IsEmpty
        }
        _ if is_collection && literal.expr.as_str() == Some("") && !is_measured_too(model, expr, subject.expr) => {
            Intent::IsEmpty
        }
        (Type::List(_), Shape::Sequence) => Intent::EqualsConverted("tolist"),
        (Type::Set(_), Shape::Sequence) => Intent::EqualsConverted("toset"),
        (Type::Map(_), Shape::Mapping) => Intent::EqualsConverted("tomap"),
        (_, Shape::Primitive) if subject.expr.bare().as_for().is_some() && !is_blank(literal.expr) => Intent::Unclear,
        _ if ty.shape() != Shape::Primitive => return None,
        (Type::Bool, _)
            if literal.expr.as_str().is_some_and(|text| !text.is_empty()) && convert(written, &ty).is_none() =>
        {
            Intent::Unclear
        }
        (_, Shape::Sequence) if !is_empty && written.members().all(|element| element.ty() == ty) => Intent::IsOneOf,
        _ if is_covered(model, expr, subject.expr) => return None,
        (Type::Bool, _) if is_zero_or_one(literal.expr) => {
            Intent::EqualsValue(Value::bool(literal.expr.as_number() == Some(1.0)))
        }
        (_, Shape::Primitive) => Intent::EqualsValue(convert(written, &ty).filter(Value::is_known)?),
        _ => return None,
    })
}

/// Whether something fails in the argument that holds the comparison, or in the block that it switches.
fn decides_a_failure(model: &Model<'_>, incident: &Incident<'_>) -> bool {
    let Some(site) = model.site(incident.site) else { return false };
    let decided = match site.blocks.last() {
        Some(block) if site.argument_kind() == ArgumentKind::Repetition => block.span,
        _ => site.attribute.span(),
    };
    let mut faults = model.evaluation.contexts(incident.module).iter().flat_map(|context| &context.outcome.faults);
    faults.any(|fault| {
        fault.problem.is_error() && decided.contains(fault.site) && !matches!(fault.problem, Problem::Refused(_))
    })
}

/// In `x != [] ? [for ... in x : ...] : []` the loop gives nothing for an empty `x` anyway.
fn makes_no_difference(model: &Model<'_>, comparison: &Expr, subject: &Expr) -> bool {
    let is_over_subject = |result: &Expr| {
        model.same_code(result.bare().as_for().map_or(without_toset(result), |for_| &for_.head.collection), subject)
    };
    model.site(comparison.span).is_some_and(|site| {
        site.ancestors().any(|parent| match &parent.kind {
            ExprKind::Conditional(parts) if parts[0].span.contains(comparison.span) => {
                parts[1..].iter().any(is_over_subject) && parts[1..].iter().any(Expr::is_empty_literal)
            }
            _ => false,
        })
    })
}

/// Whether the attribute also takes the subject's length, or is a template, where an empty loop prints nothing.
fn is_measured_too(model: &Model<'_>, comparison: &Expr, subject: &Expr) -> bool {
    let measures = |part: &Expr| match &part.kind {
        ExprKind::Template(_) => part.span.contains(comparison.span),
        _ => part.args_of("length").is_some_and(|args| args.iter().any(|arg| model.same_code(arg, subject))),
    };
    model.site(comparison.span).is_some_and(|site| site.attribute.value.bare().any(measures))
}

fn kind(ty: &Type) -> String {
    ty.to_string().split('(').next().unwrap_or_default().replace("list-or-", "").replace("map-or-", "")
}

/// Whether the same expression also compares the subject with something else, as in `x == true || x == "true"`.
fn is_covered(model: &Model<'_>, comparison: &Expr, subject: &Expr) -> bool {
    let compares = |other: &Expr| match &other.kind {
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
            other.span != comparison.span
                && sides.iter().any(|side| model.same_code(side, subject))
                && sides.iter().any(|side| side.as_bool().is_some())
        }
        _ => false,
    };
    model.parent(comparison).is_some_and(|parent| parent.any(compares))
}

/// `length(null)` fails where `null == []` did not, so a value that may be null keeps its old answer.
fn by_length(model: &Model<'_>, comparison: &Expr, subject: &Expr, is_equal: bool) -> Fix {
    let text = model.edit().text(subject.bare());
    let test = format!("length({text}) {} 0", if is_equal { "==" } else { ">" });
    let is_nullable = VariableSlot::read_by(model, subject).is_some_and(|slot| {
        slot.written_default(model).map_or(
            slot.written_field(model).is_some_and(|field| field.value.args_of("optional").is_some()),
            Expr::is_null,
        )
    });
    let may_be_null = is_nullable || model.samples(subject).iter().any(|sample| sample.value.is_null());
    let code = if may_be_null { format!("{text} == null ? {} : {test}", !is_equal) } else { test };
    Fix::evident("test its length", [model.edit().replace(comparison, &code)])
}
