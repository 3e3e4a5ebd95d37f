//! Fills the holes of a template, and works out whatever is then constant.
//!
//! A rule spells out the general case, `VALUE == null ? null : !VALUE`, and a file that says `true` gets `false`.

use std::sync::Arc;

use super::code::{Code, is_collection, negated};
use super::scope::blocks;
use crate::eval::evaluate_standalone;
use crate::rules::Cx;
use crate::rules::language::predicate::{PREDICATES, Predicate};
use crate::source::{Source, quote};
use crate::syntax::{BinaryOp, Body, Call, Expr, ExprKind, Part, Precedence, Splat, UnaryOp};
use crate::value::{Shape, Truth, Value};

/// The questions that only a condition may ask, each with its number of arguments.
pub const QUESTIONS: [(&str, usize); 4] = [("has", 1), ("takes", 2), ("surely", 1), ("is_collection", 1)];

pub struct Template {
    pub expr: Expr,
    pub source: Arc<Source>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hole {
    /// The argument's value, or the nested block.
    Value,
    /// The block that holds the argument.
    Block,
    /// The instance that the value is an attribute of.
    Source,
    Key,
    Element,
}

#[derive(Clone)]
pub enum Filling<'a> {
    Code(Code),
    Body(&'a Body),
    /// JSON, which is not an expression.
    Nothing,
}

#[derive(Clone)]
pub struct Holes<'a, 'p> {
    cx: &'a Cx<'p>,
    fillings: Vec<(Hole, Filling<'a>)>,
}

impl Hole {
    pub fn name(self) -> &'static str {
        match self {
            Self::Value => "VALUE",
            Self::Block => "BLOCK",
            Self::Source => "SOURCE",
            Self::Key => "KEY",
            Self::Element => "ELEMENT",
        }
    }
}

impl Template {
    /// `None` where a hole has nothing fit to fill it.
    pub fn fill(&self, holes: &Holes<'_, '_>) -> Option<Code> {
        Filler { source: &self.source, holes }.fill(&self.expr)
    }

    pub fn holds(&self, holes: &Holes<'_, '_>) -> bool {
        self.fill(holes).and_then(|code| code.expr.as_bool()) == Some(true)
    }
}

impl<'a, 'p> Holes<'a, 'p> {
    pub fn new(cx: &'a Cx<'p>) -> Self {
        Self { cx, fillings: Vec::new() }
    }

    pub fn with(&self, hole: Hole, filling: Filling<'a>) -> Self {
        let mut holes = self.clone();
        holes.fillings.insert(0, (hole, filling));
        holes
    }

    fn get(&self, expr: &Expr) -> Option<&(Hole, Filling<'a>)> {
        self.fillings.iter().find(|(hole, _)| Some(hole.name()) == expr.as_name())
    }

    /// The body and the name, for `BLOCK.name`.
    fn member<'e>(&self, expr: &'e Expr) -> Option<(&'a Body, &'e str)> {
        let ExprKind::Attr(base, attribute) = &expr.kind else { return None };
        match self.get(base)? {
            (_, Filling::Body(body)) => Some((body, &attribute.name)),
            _ => None,
        }
    }
}

struct Filler<'a, 'p> {
    source: &'a Source,
    holes: &'a Holes<'a, 'p>,
}

impl Filler<'_, '_> {
    fn fill(&self, expr: &Expr) -> Option<Code> {
        if let Some((body, name)) = self.holes.member(expr) {
            return body.value(name).map_or_else(|| Code::parse("null"), |value| Code::of(self.holes.cx, value));
        }
        match (&expr.kind, self.holes.get(expr)) {
            (_, Some((_, Filling::Code(code)))) => Some(code.clone()),
            (_, Some(_)) => None,
            (ExprKind::Paren(inner), _) => self.fill(inner),
            (ExprKind::Conditional(parts), _) => self.conditional(parts),
            (ExprKind::Unary(UnaryOp::Not, inner), _) => negated(&self.fill(inner)?).map(worked_out),
            (ExprKind::Binary(op, sides), _) => self.binary(*op, sides).or_else(|| self.around(expr)),
            (ExprKind::Call(call), _) => self.call(call).or_else(|| self.around(expr)),
            (ExprKind::Splat(splat), _) => self.each_block(splat).or_else(|| self.around(expr)),
            (ExprKind::Template(parts), _) => self.text(parts).or_else(|| self.around(expr)),
            _ => self.around(expr),
        }
    }

    /// The template's own text around its filled parts.
    fn around(&self, expr: &Expr) -> Option<Code> {
        let mut children = Vec::new();
        expr.each_child(&mut |child| children.push(child));
        let (mut text, mut copied) = (String::new(), expr.span.before());
        for child in children.into_iter().filter(|child| child.any(|part| self.holes.get(part).is_some())) {
            text += self.source.slice(copied.until(child.span));
            text += &self.fill(child)?.operand(expr.precedence_wanted_of(child));
            copied = child.span;
        }
        Code::parse(text + self.source.slice(copied.until(expr.span.after()))).map(worked_out)
    }

    fn conditional(&self, [test, then, otherwise]: &[Expr; 3]) -> Option<Code> {
        let condition = self.fill(test)?;
        if let Some(holds) = condition.expr.as_bool() {
            return self.fill(if holds { then } else { otherwise });
        }
        let narrowed = match &test.kind {
            ExprKind::Binary(BinaryOp::Equal, sides) if sides[1].is_null() => match self.holes.get(&sides[0]) {
                Some((hole, Filling::Code(code))) => Some(self.holes.with(*hole, Filling::Code(code.when_not_null()))),
                _ => None,
            },
            _ => None,
        };
        let otherwise = Filler { holes: narrowed.as_ref().unwrap_or(self.holes), ..*self }.fill(otherwise)?;
        let otherwise = otherwise.operand(Precedence::Or);
        let then = self.fill(then)?.operand(Precedence::Or);
        Code::parse(format!("{} ? {then} : {otherwise}", condition.operand(Precedence::Or)))
    }

    fn binary(&self, op: BinaryOp, [left, right]: &[Expr; 2]) -> Option<Code> {
        let (left, right) = (self.fill(left)?, self.fill(right)?);
        match op {
            BinaryOp::Equal | BinaryOp::NotEqual if right.expr.is_null() && left.is_never_null => {
                truth(op == BinaryOp::NotEqual)
            }
            BinaryOp::And | BinaryOp::Or => {
                let decisive = op == BinaryOp::Or;
                match (left.expr.as_bool(), right.expr.as_bool()) {
                    (Some(known), _) | (_, Some(known)) if known == decisive => truth(decisive),
                    (Some(_), _) => Some(right),
                    (_, Some(_)) => Some(left),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn call(&self, call: &Call) -> Option<Code> {
        let cx = self.holes.cx;
        match (call.name(), &*call.args) {
            ("has", [member]) => {
                let (body, name) = self.holes.member(member)?;
                truth(body.value(name).is_some_and(|value| !value.is_null()) || blocks(body, name).next().is_some())
            }
            ("takes", [value, choices]) => {
                let (code, choices) = (self.fill(value)?, evaluate_standalone(choices, &[]).ok()?);
                let written = code.constant();
                let mut values = written.iter().chain(code.values(cx));
                truth(values.any(|value| choices.members().any(|choice| choice.equals(value) == Truth::Yes)))
            }
            ("surely", [condition]) => truth(self.fill(condition).and_then(|code| code.expr.as_bool()) == Some(true)),
            (name, [value]) if let Some(question) = value_predicate(name) => Some(self.fill(value)?.ask(cx, question))
                .filter(|answer| *answer != Truth::Unknown)
                .and_then(|answer| truth(answer == Truth::Yes)),
            ("is_collection", [value]) => {
                let code = self.fill(value)?;
                let is_known = |value: &Value| matches!(value.shape(), Shape::Sequence | Shape::Set).into();
                (is_collection(&code.expr) || code.ask(cx, is_known) == Truth::Yes).then(|| truth(true))?
            }
            ("coalesce", [first, fallback]) => match self.fill(first)? {
                first if first.expr.is_null() => self.fill(fallback),
                first => Some(first).filter(|first| first.is_never_null && first.expr.as_str() != Some("")),
            },
            ("tolist", [list]) => self.fill(list).filter(|list| {
                matches!(list.expr.kind, ExprKind::Tuple(_) | ExprKind::Splat(_) | ExprKind::For(_))
                    || list.ask(cx, |value| (value.shape() == Shape::Sequence).into()) == Truth::Yes
            }),
            ("split", [separator, joined]) => {
                let joined = self.fill(joined)?;
                let [glue, list] = joined.expr.args_of("join")? else { return None };
                (glue.as_str()? == separator.as_str()?).then(|| joined.part(list))?
            }
            _ => None,
        }
    }

    /// `BLOCK.filter[*].name`: an argument of each nested block of one name.
    fn each_block(&self, splat: &Splat) -> Option<Code> {
        let (body, name) = self.holes.member(&splat.source)?;
        let argument = splat.each.as_member().filter(|member| member.base.span == splat.marker)?.name;
        let values = blocks(body, name).filter_map(|nested| nested.content.body.value(argument));
        Code::parse(format!("[{}]", values.map(|value| self.holes.cx.edit.text(value)).collect::<Vec<_>>().join(", ")))
    }

    /// A quoted template, with the strings that fill it written in line.
    fn text(&self, parts: &[Part]) -> Option<Code> {
        let inside = |quoted: &str| Some(quoted.strip_prefix('"')?.strip_suffix('"')?.to_owned());
        let mut text = String::new();
        for part in parts {
            let piece = match part {
                Part::Text(plain) => inside(&quote(plain))?,
                Part::Interpolation(inner, _) => {
                    let code = self.fill(inner).filter(|code| !code.expr.is_null())?;
                    let is_string = matches!(code.expr.kind, ExprKind::String(_) | ExprKind::Template(_));
                    inside(&code.text).filter(|_| is_string).unwrap_or_else(|| format!("${{{}}}", code.text))
                }
                Part::If(..) | Part::For(..) => return None,
            };
            // Together, they would open an interpolation or escape one.
            if text.ends_with(['$', '%']) && piece.starts_with(['$', '%', '{']) {
                return None;
            }
            text += &piece;
        }
        Code::parse(format!("\"{text}\""))
    }
}

/// The question about a value that expression rules know by this name.
pub fn value_predicate(name: &str) -> Option<fn(&Value) -> Truth> {
    PREDICATES.iter().find_map(|(known, predicate)| match predicate {
        Predicate::Value(question) if *known == name => Some(*question),
        _ => None,
    })
}

fn truth(value: bool) -> Option<Code> {
    Code::parse(value.to_string())
}

/// The result in place of an operation on constants.
fn worked_out(code: Code) -> Code {
    let is_operation = matches!(
        code.expr.kind,
        ExprKind::Call(_) | ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Index(..) | ExprKind::Attr(..)
    );
    let mut is_constant = true;
    code.expr.each_child(&mut |child| is_constant &= child.is_constant());
    let result = (is_operation && is_constant).then(|| evaluate_standalone(&code.expr, &[]).ok()).flatten();
    result.filter(|value| value.is_known()).and_then(|value| Code::parse(value.to_string())).unwrap_or(code)
}
