//! Fills a block rule's template, and works out whatever is then constant.
//!
//! A rule spells out the general case, `VALUE == null ? null : !VALUE`, and a file that says `true` gets `false`.

use super::scope::blocks;
use crate::edit::template_piece;
use crate::eval::evaluate_standalone;
use crate::rule_language::code::{Code, is_collection, negated};
use crate::rule_language::hole::{Filling, Fillings, Word};
use crate::rule_language::predicate::{PREDICATES, Predicate};
use crate::rule_language::template::Template;
use crate::semantic::Model;
use crate::source::quote;
use crate::syntax::{BinaryOp, Body, Call, Expr, ExprKind, Part, Precedence, Splat, UnaryOp};
use crate::value::{Shape, Truth, Value};

/// The questions that only a condition may ask, each with its number of arguments.
pub const QUESTIONS: [(&str, usize); 5] = [("has", 1), ("takes", 2), ("ever", 1), ("surely", 1), ("is_collection", 1)];

/// The argument's value, or the nested block.
pub const VALUE: &str = "VALUE";
/// The block that holds the argument.
pub const BLOCK: &str = "BLOCK";
/// The instance that the value is an attribute of.
pub const SOURCE: &str = "SOURCE";
pub const KEY: &str = "KEY";
pub const ELEMENT: &str = "ELEMENT";

impl Template {
    /// `None` where a hole has nothing fit to fill it.
    pub fn folded(&self, model: &Model<'_>, fillings: &Fillings<'_>) -> Option<Code> {
        Folder { template: self, model, fillings }.fill(self.root())
    }

    pub fn holds(&self, model: &Model<'_>, fillings: &Fillings<'_>) -> bool {
        self.folded(model, fillings).and_then(|code| code.expr.as_bool()) == Some(true)
    }
}

struct Folder<'a, 'm> {
    template: &'a Template,
    model: &'a Model<'m>,
    fillings: &'a Fillings<'a>,
}

impl<'a> Folder<'a, '_> {
    fn fill(&self, expr: &Expr) -> Option<Code> {
        if let Some((body, name)) = self.member(expr) {
            return body.value(name).map_or_else(|| Code::parse("null"), |value| Code::of(self.model, value));
        }
        match &expr.kind {
            ExprKind::Name(name) => match (Word::of(name), self.fillings.get(name)) {
                (Word::Plain(plain), _) => Code::parse(plain),
                (_, Some(Filling::Code(code))) => Some(code.clone()),
                _ => None,
            },
            ExprKind::Paren(inner) => self.fill(inner),
            ExprKind::Conditional(parts) => self.conditional(parts),
            ExprKind::Unary(UnaryOp::Not, inner) => negated(&self.fill(inner)?).map(worked_out),
            ExprKind::Binary(op, sides) => self.binary(*op, sides).or_else(|| self.around(expr)),
            ExprKind::Call(call) => self.call(call).or_else(|| self.around(expr)),
            ExprKind::Splat(splat) => self.each_block(splat).or_else(|| self.around(expr)),
            ExprKind::Template(parts) => self.text(parts).or_else(|| self.around(expr)),
            _ => self.around(expr),
        }
    }

    /// The body and the name, for `BLOCK.name`.
    fn member<'e>(&self, expr: &'e Expr) -> Option<(&'a Body, &'e str)> {
        let ExprKind::Attr(base, attribute, _) = &expr.kind else { return None };
        match self.fillings.get(base.as_name()?)? {
            Filling::Body(body) => Some((body, attribute)),
            _ => None,
        }
    }

    /// The template's own text around its filled parts.
    fn around(&self, expr: &Expr) -> Option<Code> {
        let mut children = Vec::new();
        expr.each_child(&mut |child| children.push(child));
        let mut substitutions = Vec::new();
        for child in children.into_iter().filter(|child| self.template.has_holes_in(child)) {
            substitutions.push(self.template.substitute(child, &self.fill(child)?.text));
        }
        Code::parse(self.template.text_with(expr, substitutions)).map(worked_out)
    }

    fn conditional(&self, [test, then, otherwise]: &[Expr; 3]) -> Option<Code> {
        let condition = self.fill(test)?;
        if let Some(holds) = condition.expr.as_bool() {
            return self.fill(if holds { then } else { otherwise });
        }
        let mut narrowed = self.fillings.clone();
        if let ExprKind::Binary(BinaryOp::Equal, sides) = &test.kind
            && sides[1].is_null()
            && let Some(hole) = sides[0].as_name()
            && let Some(Filling::Code(code)) = self.fillings.get(hole)
        {
            narrowed = narrowed.with(hole, Filling::Code(code.when_not_null()));
        }
        let otherwise = Folder { fillings: &narrowed, ..*self }.fill(otherwise)?;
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
        let model = self.model;
        match (call.name(), &*call.args) {
            ("has", [member]) => {
                let (body, name) = self.member(member)?;
                truth(body.value(name).is_some_and(|value| !value.is_null()) || blocks(body, name).next().is_some())
            }
            ("takes", [value, choices]) => {
                let (code, choices) = (self.fill(value)?, evaluate_standalone(choices, &[]).ok()?);
                let written = code.constant();
                let mut values = written.iter().chain(code.values(model));
                truth(values.any(|value| choices.members().any(|choice| choice.equals(value) == Truth::Yes)))
            }
            ("ever", [condition]) => truth(self.ever(condition)?),
            ("surely", [condition]) => truth(self.fill(condition).and_then(|code| code.expr.as_bool()) == Some(true)),
            (name, [value]) if let Some(question) = value_predicate(name) => {
                match self.fill(value)?.ask(model, question) {
                    Truth::Unknown => None,
                    answer => truth(answer == Truth::Yes),
                }
            }
            ("is_collection", [value]) => {
                let code = self.fill(value)?;
                let is_known = |value: &Value| matches!(value.shape(), Shape::Sequence | Shape::Set).into();
                if is_collection(&code.expr) || code.ask(model, is_known) == Truth::Yes { truth(true) } else { None }
            }
            ("coalesce", [first, fallback]) => match self.fill(first)? {
                first if first.expr.is_null() => self.fill(fallback),
                first => Some(first).filter(|first| first.is_never_null && first.expr.as_str() != Some("")),
            },
            ("tolist", [list]) => self.fill(list).filter(|list| {
                matches!(list.expr.kind, ExprKind::Tuple(_) | ExprKind::Splat(_) | ExprKind::For(_))
                    || list.ask(model, |value| (value.shape() == Shape::Sequence).into()) == Truth::Yes
            }),
            ("split", [separator, joined]) => {
                let joined = self.fill(joined)?;
                let [glue, list] = joined.expr.args_of("join")? else { return None };
                if glue.as_str()? == separator.as_str()? { joined.part(list) } else { None }
            }
            _ => None,
        }
    }

    /// Whether a condition on one argument holds for a value that it has in some known environment.
    fn ever(&self, condition: &Expr) -> Option<bool> {
        const SUBJECT: &str = "subject";
        let is_argument = |part: &Expr| {
            let is_code = |name| matches!(self.fillings.get(name), Some(Filling::Code(_)));
            self.member(part).is_some() || part.as_name().is_some_and(is_code)
        };
        let holes = condition.find_all(is_argument);
        let code = self.fill(holes.first()?)?;
        if !holes.iter().all(|hole| self.fill(hole).is_some_and(|other| other.text == code.text)) {
            return None;
        }
        let substitutions = holes.iter().map(|hole| self.template.substitute(hole, SUBJECT));
        let test = Code::parse(self.template.text_with(condition, substitutions.collect()))?;
        let holds = |value: &Value| {
            let answer = evaluate_standalone(&test.expr, &[(SUBJECT.into(), value.clone())]);
            answer.is_ok_and(|answer| answer.as_bool() == Some(true))
        };
        Some(code.constant().iter().chain(code.values(self.model)).any(holds))
    }

    /// `BLOCK.filter[*].name`: an argument of each nested block of one name.
    fn each_block(&self, splat: &Splat) -> Option<Code> {
        let (body, name) = self.member(&splat.source)?;
        let argument = splat.each.as_member().filter(|member| member.base.span == splat.marker)?.name;
        let values = blocks(body, name).filter_map(|nested| nested.content.body.value(argument));
        Code::parse(format!("[{}]", values.map(|value| self.model.edit().text(value)).collect::<Vec<_>>().join(", ")))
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
                    template_piece(&code.text)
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
    if is_operation
        && is_constant
        && let Ok(value) = evaluate_standalone(&code.expr, &[])
        && value.is_known()
    {
        return Code::parse(value.to_string()).unwrap_or(code);
    }
    code
}
