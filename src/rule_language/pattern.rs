//! Matches a pattern against code, by structure.

use super::hole::{Filling, Fillings, Holes, Word, is_bare_key};
use super::reader::{Read, Reader};
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{Call, Expr, ExprKind, Form, Ident, Item, Loop, Part};

pub struct Pattern {
    reader: Reader,
    root: Expr,
    /// Whether the pattern is one hole, which any kind of expression fills.
    is_open: bool,
    pub holes: Holes,
}

impl Pattern {
    pub fn read(reader: &Reader, expr: &Expr) -> Read<Self> {
        let root = without_parentheses(expr).clone();
        let is_open = root.as_name().is_some_and(|name| !matches!(Word::of(name), Word::Plain(_)));
        Ok(Self { reader: reader.clone(), holes: Holes::of_pattern(reader, &root)?, root, is_open })
    }

    /// The one form of expression that it can match, if there is just one.
    pub fn form(&self) -> Option<Form> {
        if self.is_open { None } else { Some(self.root.form()) }
    }

    /// A quick test that nearly every expression fails.
    #[inline]
    pub fn may_match(&self, code: &Expr) -> bool {
        match (&self.root.kind, &code.kind) {
            (ExprKind::Call(pattern), ExprKind::Call(code)) => pattern.has_function_of(code),
            (_, ExprKind::Paren(_)) => false,
            _ => self.form().is_none_or(|form| form == code.form()),
        }
    }

    pub fn matches<'a, 'm>(&'a self, model: &'a Model<'m>, code: &'a Expr) -> Option<Fillings<'a>> {
        let mut matcher = Matcher { reader: &self.reader, model, fillings: Fillings::default() };
        // `"${x}"` is seen through only within a match: `x` gets its own turn.
        let is_wrapper = code.as_wrapped().is_some() && self.root.as_wrapped().is_none();
        let is_match = self.may_match(code) && !is_wrapper && matcher.expr(&self.root, code) && !code.is_splat_step();
        if is_match { Some(matcher.fillings) } else { None }
    }
}

pub fn without_parentheses(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Paren(inner) => without_parentheses(inner),
        _ => expr,
    }
}

struct Matcher<'a, 'm> {
    reader: &'a Reader,
    model: &'a Model<'m>,
    fillings: Fillings<'a>,
}

impl<'a> Matcher<'a, '_> {
    fn expr(&mut self, pattern: &'a Expr, written: &'a Expr) -> bool {
        let pattern = without_parentheses(pattern);
        let code = if pattern.as_wrapped().is_some() { without_parentheses(written) } else { written.bare() };
        match (&pattern.kind, &code.kind) {
            (ExprKind::Name(name), _) => match Word::of(name) {
                Word::Plain(name) => code.as_name() == Some(name),
                word => self.hole(word, written),
            },
            (ExprKind::String(key), _) if is_bare_key(pattern, self.reader.text(pattern.span)) => match Word::of(key) {
                Word::Plain(key) => code.as_str() == Some(key),
                word => self.hole(word, written),
            },
            (ExprKind::Null, ExprKind::Null) | (ExprKind::Element, ExprKind::Element) => true,
            (ExprKind::Bool(a), ExprKind::Bool(b)) => a == b,
            (ExprKind::Number(Some(a)), ExprKind::Number(Some(b))) => a == b,
            (ExprKind::Number(None), ExprKind::Number(None)) => {
                self.reader.text(pattern.span) == self.model.text(code.span)
            }
            (ExprKind::String(a), ExprKind::String(b)) => a == b,
            (ExprKind::Template(a), ExprKind::Template(b)) => self.parts(a, b),
            (ExprKind::Tuple(a), ExprKind::Tuple(b)) => self.all(a, b),
            (ExprKind::Object(items), ExprKind::Object(_)) => self.object(items, code),
            (ExprKind::Attr(a, name, _), ExprKind::Attr(b, attribute, start)) => {
                let attribute = Ident { name: *attribute, span: Span { start: *start, ..code.span } };
                self.name(name, attribute, Filling::Attribute) && self.expr(a, b)
            }
            (ExprKind::Index(a, i), ExprKind::Index(b, j)) => self.expr(a, b) && self.expr(i, j),
            (ExprKind::Splat(a), ExprKind::Splat(b)) => self.expr(&a.source, &b.source) && self.expr(&a.each, &b.each),
            (ExprKind::Call(a), ExprKind::Call(b)) => a.has_function_of(b) && self.arguments(a, b),
            (ExprKind::Unary(p, a), ExprKind::Unary(q, b)) => p == q && self.expr(a, b),
            (ExprKind::Binary(p, a), ExprKind::Binary(q, b)) => p == q && self.all(&**a, &**b),
            (ExprKind::Conditional(a), ExprKind::Conditional(b)) => self.all(&**a, &**b),
            (ExprKind::For(a), ExprKind::For(b)) => {
                a.groups == b.groups
                    && self.head(&a.head, &b.head)
                    && self.all(a.key.as_slice(), b.key.as_slice())
                    && self.expr(&a.value, &b.value)
                    && self.all(a.condition.as_slice(), b.condition.as_slice())
            }
            _ => false,
        }
    }

    fn all(&mut self, patterns: &'a [Expr], code: &'a [Expr]) -> bool {
        patterns.len() == code.len() && patterns.iter().zip(code).all(|(pattern, code)| self.expr(pattern, code))
    }

    fn hole(&mut self, word: Word<'a>, written: &'a Expr) -> bool {
        // Parentheses that span lines are the author's layout, and may hold comments.
        let inner = without_parentheses(written);
        let lead = self.model.text(written.span.before().until(inner.span));
        let code = if lead.contains('\n') { written } else { inner };
        !code.is_splat_step() && self.bind(word, Filling::Written(code))
    }

    fn name(&mut self, pattern: &'a str, code: Ident, filling: fn(Ident) -> Filling<'a>) -> bool {
        match Word::of(pattern) {
            Word::Plain(name) => name == code.name,
            word => self.bind(word, filling(code)),
        }
    }

    fn bind(&mut self, word: Word<'a>, new: Filling<'a>) -> bool {
        let Word::Hole(hole) = word else { return true };
        let same = |a: &Expr, b: &Expr| match (a.as_str(), b.as_str()) {
            (None, None) => self.model.same_code(a, b),
            (a, b) => a == b,
        };
        let agrees = match (self.fillings.get(hole), &new) {
            (None, _) => true,
            (Some(Filling::Written(a)), Filling::Written(b)) => same(a, b),
            (Some(Filling::Variable(a)), Filling::Written(b)) => b.bare().as_name() == Some(&a.name),
            (Some(Filling::Variable(a)), Filling::Variable(b))
            | (Some(Filling::Attribute(a)), Filling::Attribute(b)) => a.name == b.name,
            (Some(Filling::Rest { args: a, expands: p }), Filling::Rest { args: b, expands: q }) => {
                p == q && a.len() == b.len() && a.iter().zip(*b).all(|(a, b)| same(a, b))
            }
            _ => false,
        };
        self.fillings.0.push((hole, new));
        agrees
    }

    fn arguments(&mut self, pattern: &'a Call, code: &'a Call) -> bool {
        let rest = match pattern.args.split_last() {
            Some((last, fixed)) if pattern.expands => last.as_name().map(|name| (Word::of(name), fixed)),
            _ => None,
        };
        let Some((word @ (Word::Hole(_) | Word::Wildcard), fixed)) = rest else {
            return pattern.expands == code.expands && self.all(&pattern.args, &code.args);
        };
        // An expanded list is any number of arguments, so only the rest can take it.
        code.args.split_at_checked(fixed.len()).is_some_and(|(first, args)| {
            !(code.expands && args.is_empty())
                && self.all(fixed, first)
                && self.bind(word, Filling::Rest { args, expands: code.expands })
        })
    }

    /// Items match in any order where the pattern spells out every key.
    fn object(&mut self, patterns: &'a [Item], code: &'a Expr) -> bool {
        let Some(items) = code.as_object().filter(|items| items.len() == patterns.len()) else { return false };
        let key_of = |item: &'a Item| match Word::of(item.key.as_str()?) {
            _ if !is_bare_key(&item.key, self.reader.text(item.key.span)) => item.key.as_str(),
            Word::Plain(key) => Some(key),
            Word::Hole(_) | Word::Wildcard => None,
        };
        match patterns.iter().map(key_of).collect::<Option<Vec<_>>>() {
            Some(keys) => keys
                .into_iter()
                .zip(patterns)
                .all(|(key, pattern)| code.item(key).is_some_and(|item| self.expr(&pattern.value, &item.value))),
            None => patterns.iter().zip(items).all(|(a, b)| self.expr(&a.key, &b.key) && self.expr(&a.value, &b.value)),
        }
    }

    fn head(&mut self, pattern: &'a Loop, code: &'a Loop) -> bool {
        let keys_match = match (&pattern.key, &code.key) {
            (Some(a), Some(b)) => self.name(&a.name, *b, Filling::Variable),
            (a, b) => a.is_none() && b.is_none(),
        };
        keys_match
            && self.name(&pattern.value.name, code.value, Filling::Variable)
            && self.expr(&pattern.collection, &code.collection)
    }

    fn parts(&mut self, patterns: &'a [Part], code: &'a [Part]) -> bool {
        patterns.len() == code.len()
            && patterns.iter().zip(code).all(|pair| match pair {
                (Part::Text(a), Part::Text(b)) => a == b,
                (Part::Interpolation(a, _), Part::Interpolation(b, _)) => self.expr(a, b),
                (Part::If(a, p, x), Part::If(b, q, y)) => self.expr(a, b) && self.parts(p, q) && self.parts(x, y),
                (Part::For(a, p), Part::For(b, q)) => self.head(a, b) && self.parts(p, q),
                _ => false,
            })
    }
}
