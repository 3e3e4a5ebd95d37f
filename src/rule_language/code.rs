//! A piece of code on its way into a file, with what is known of its value.

use crate::edit::parenthesised;
use crate::eval::evaluate_standalone;
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{Atom, BinaryOp, Expr, ExprKind, Precedence, UnaryOp, parse_expr};
use crate::terraform::{Function, Gives, Symbol};
use crate::value::{Truth, Value};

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

    pub fn of(model: &Model<'_>, expr: &Expr) -> Option<Self> {
        // Parentheses may be what allows the line breaks inside them.
        let expr = if model.text(expr.span).contains('\n') { expr } else { expr.bare() };
        let code = Self::parse(model.edit().text(expr))?;
        Some(Self { origin: Some(expr.span), is_never_null: is_never_null(Some(model), expr), ..code })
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
    pub fn values<'a>(&self, model: &Model<'a>) -> Vec<&'a Value> {
        self.origin.and_then(|origin| model.expr(origin)).map(|expr| model.values(expr)).unwrap_or_default()
    }

    /// What its declared type answers, or else what all the values that it is known to take agree on.
    pub fn ask(&self, model: &Model<'_>, question: impl Fn(&Value) -> Truth) -> Truth {
        let agreed = |values: Vec<&Value>| {
            let answers = values.into_iter().map(&question);
            answers.reduce(|a, b| if a == b { a } else { Truth::Unknown }).filter(|answer| *answer != Truth::Unknown)
        };
        let declared = self.origin.and_then(|origin| model.expr(origin)).map(|expr| model.open_values(expr));
        let written = self.constant();
        let proven = agreed(written.iter().collect()).or_else(|| agreed(declared?));
        proven.or_else(|| agreed(self.values(model))).unwrap_or(Truth::Unknown)
    }

    pub fn constant(&self) -> Option<Value> {
        if self.expr.is_constant() { evaluate_standalone(&self.expr, &[]).ok() } else { None }
    }
}

/// Whether the syntax alone shows a list or set.
pub fn is_collection(expr: &Expr) -> bool {
    match &expr.bare().kind {
        ExprKind::Tuple(_) | ExprKind::Splat(_) => true,
        ExprKind::For(for_) => for_.key.is_none(),
        ExprKind::Call(call) if Function::called_by(call).chooses_an_argument() => call.args.iter().any(is_collection),
        ExprKind::Call(call) => matches!(Function::called_by(call).gives, Gives::Collection | Gives::CollectionOrNull),
        ExprKind::Conditional(parts) => parts[1..].iter().any(is_collection),
        _ => false,
    }
}

/// Without `model`, only the syntax is asked.
pub fn is_never_null(model: Option<&Model<'_>>, expr: &Expr) -> bool {
    let expr = expr.bare();
    match &expr.kind {
        ExprKind::Null => false,
        ExprKind::Conditional(parts) => parts[1..].iter().all(|result| is_never_null(model, result)),
        ExprKind::Call(call) => match Function::called_by(call).gives {
            Gives::Collection | Gives::Value => true,
            Gives::CollectionOrNull | Gives::ValueOrNull => call.args.iter().all(|arg| is_never_null(model, arg)),
            Gives::Anything => false,
        },
        ExprKind::Name(_) | ExprKind::Attr(..) | ExprKind::Index(..) | ExprKind::Element => {
            model.is_some_and(|model| is_set_reference(model, expr))
        }
        _ => true,
    }
}

fn is_set_reference(model: &Model<'_>, expr: &Expr) -> bool {
    if let (Some(Symbol::Variable(name)), Some(module)) = (model.reference(expr), model.module(expr.span)) {
        let nullable = module.variable(&name).and_then(|variable| variable.body.value("nullable"));
        return nullable.and_then(Expr::as_bool) == Some(false);
    }
    let is_identity = instance_attribute(model, expr).is_some_and(|read| matches!(read.name, "id" | "arn" | "name"));
    let values = model.open_values(expr);
    is_identity || (!values.is_empty() && values.iter().all(|value| !value.is_unknown() && !value.is_null()))
}

/// A read that is written `type.name[key].attribute`.
pub struct InstanceAttribute<'e> {
    pub instance: &'e Expr,
    pub resource_type: Atom,
    pub name: &'e str,
}

pub fn instance_attribute<'e>(model: &Model<'_>, expr: &'e Expr) -> Option<InstanceAttribute<'e>> {
    let ExprKind::Attr(instance, attribute, _) = &expr.bare().kind else { return None };
    let resource = match &instance.kind {
        ExprKind::Index(resource, _) => resource,
        _ => instance,
    };
    match model.reference(resource)? {
        Symbol::Resource { kind, .. } => Some(InstanceAttribute { instance, resource_type: kind, name: attribute }),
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
