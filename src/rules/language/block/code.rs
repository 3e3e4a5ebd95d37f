//! A piece of code on its way into a file, with what is known of its value.

use crate::edit::parenthesised;
use crate::eval::evaluate_standalone;
use crate::project::Symbol;
use crate::rules::Cx;
use crate::source::Span;
use crate::syntax::{BinaryOp, Expr, ExprKind, Name, Precedence, UnaryOp, parse_expr};
use crate::value::{Truth, Value};

/// Functions whose result is a list or set whatever they are given.
const COLLECTING: [&str; 10] =
    ["compact", "concat", "distinct", "flatten", "keys", "setunion", "sort", "split", "values", "formatlist"];
const NEVER_NULL: [&str; 11] =
    ["can", "coalesce", "contains", "format", "join", "jsonencode", "length", "lower", "merge", "replace", "upper"];

#[derive(Clone)]
pub struct Code {
    pub text: String,
    /// Its spans are offsets into `text`.
    pub expr: Expr,
    /// Where the project holds this very code, so that the evaluator can be asked about it.
    pub origin: Option<Span>,
    pub is_never_null: bool,
}

impl Code {
    pub fn parse(text: impl Into<String>) -> Option<Self> {
        let text = text.into();
        let expr = parse_expr(&text).or_else(|_| parse_expr(&format!("{text}\n"))).ok()?;
        Some(Self { is_never_null: is_never_null(None, &expr), text, expr, origin: None })
    }

    pub fn of(cx: &Cx<'_>, expr: &Expr) -> Option<Self> {
        // Parentheses may be what allows the line breaks inside them.
        let expr = if cx.text(expr.span).contains('\n') { expr } else { expr.bare() };
        let code = Self::parse(cx.edit.text(expr))?;
        Some(Self { origin: Some(expr.span), is_never_null: is_never_null(Some(cx), expr), ..code })
    }

    /// A part of this code, as code of its own.
    pub fn part(&self, part: &Expr) -> Option<Self> {
        Self::parse(self.text.get(part.span.range())?)
    }

    /// The text, fit to stand where `wanted` is needed.
    pub fn operand(&self, wanted: Precedence) -> String {
        parenthesised(&self.text, self.expr.precedence() < wanted)
    }

    /// The same code where its value is known not to be null, so that `try(x, null)` is just `x`.
    pub fn when_not_null(&self) -> Self {
        let tried = match self.expr.args_of("try") {
            Some([tried, fallback]) if fallback.is_null() => self.part(tried),
            _ => None,
        };
        Self { is_never_null: true, ..tried.unwrap_or_else(|| self.clone()) }
    }

    /// Its values in the known environments.
    pub fn values<'a>(&self, cx: &Cx<'a>) -> Vec<&'a Value> {
        self.origin.and_then(|origin| cx.expr(origin)).map(|expr| cx.values(expr)).unwrap_or_default()
    }

    /// What its declared type answers, or else what all the values that it is known to take agree on.
    pub fn ask(&self, cx: &Cx<'_>, question: impl Fn(&Value) -> Truth) -> Truth {
        let agreed = |values: Vec<&Value>| {
            let answers = values.into_iter().map(&question);
            answers.reduce(|a, b| if a == b { a } else { Truth::Unknown }).filter(|answer| *answer != Truth::Unknown)
        };
        let declared = self.origin.and_then(|origin| cx.expr(origin)).map(|expr| cx.open_values(expr));
        let written = self.constant();
        let proven = agreed(written.iter().collect()).or_else(|| agreed(declared?));
        proven.or_else(|| agreed(self.values(cx))).unwrap_or(Truth::Unknown)
    }

    pub fn constant(&self) -> Option<Value> {
        self.expr.is_constant().then(|| evaluate_standalone(&self.expr, &[]).ok())?
    }
}

/// Whether the syntax alone shows a list or set.
pub fn is_collection(expr: &Expr) -> bool {
    match &expr.bare().kind {
        ExprKind::Tuple(_) | ExprKind::Splat(_) => true,
        ExprKind::For(for_) => for_.key.is_none(),
        ExprKind::Call(call) if matches!(call.name(), "try" | "coalesce") => call.args.iter().any(is_collection),
        ExprKind::Call(call) => COLLECTING.contains(&call.name()) || matches!(call.name(), "tolist" | "toset"),
        ExprKind::Conditional(parts) => parts[1..].iter().any(is_collection),
        _ => false,
    }
}

/// Without `cx`, only the syntax is asked.
pub fn is_never_null(cx: Option<&Cx<'_>>, expr: &Expr) -> bool {
    let expr = expr.bare();
    match &expr.kind {
        ExprKind::Null => false,
        ExprKind::Conditional(parts) => parts[1..].iter().all(|result| is_never_null(cx, result)),
        ExprKind::Call(call) if matches!(call.name(), "try" | "tolist" | "toset" | "tostring") => {
            call.args.iter().all(|arg| is_never_null(cx, arg))
        }
        ExprKind::Call(call) => NEVER_NULL.contains(&call.name()) || COLLECTING.contains(&call.name()),
        ExprKind::Name(_) | ExprKind::Attr(..) | ExprKind::Index(..) | ExprKind::Element => {
            cx.is_some_and(|cx| is_set_reference(cx, expr))
        }
        _ => true,
    }
}

fn is_set_reference(cx: &Cx<'_>, expr: &Expr) -> bool {
    if let (Some(Symbol::Variable(name)), Some(module)) = (cx.project.reference(expr), cx.module(expr.span)) {
        let nullable = module.variable(&name).and_then(|variable| variable.body.value("nullable"));
        return nullable.and_then(Expr::as_bool) == Some(false);
    }
    let is_identity = instance_attribute(cx, expr).is_some_and(|(_, _, name)| matches!(name, "id" | "arn" | "name"));
    let values = cx.open_values(expr);
    is_identity || (!values.is_empty() && values.iter().all(|value| !value.is_unknown() && !value.is_null()))
}

/// The instance, its resource type and the attribute, where `expr` is written `type.name[key].attribute`.
pub fn instance_attribute<'e>(cx: &Cx<'_>, expr: &'e Expr) -> Option<(&'e Expr, Name, &'e str)> {
    let ExprKind::Attr(instance, attribute) = &expr.bare().kind else { return None };
    let resource = match &instance.kind {
        ExprKind::Index(resource, _) => resource,
        _ => instance,
    };
    match cx.project.reference(resource)? {
        Symbol::Resource { kind, .. } => Some((instance, kind, &attribute.name)),
        _ => None,
    }
}

/// The opposite of a condition, without a `!` where it has a plainer form.
pub fn negated(code: &Code) -> Option<Code> {
    let text = |part: &Expr| code.text.get(part.span.range());
    match &code.expr.kind {
        ExprKind::Unary(UnaryOp::Not, inner) => code.part(inner.bare()),
        ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), sides) => {
            let op = if *op == BinaryOp::Equal { "!=" } else { "==" };
            Code::parse(format!("{} {op} {}", text(&sides[0])?, text(&sides[1])?))
        }
        _ => Code::parse(format!("!{}", code.operand(Precedence::Unary))),
    }
}
