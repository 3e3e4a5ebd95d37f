//! Questions about the shape of an expression.

use super::tree::{Body, Expr, ExprKind, For, Item, Part};
use crate::source::Span;
use crate::syntax::Loop;

/// A read of one named member: `base.name`, `base["name"]` or `lookup(base, "name", default)`.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub base: &'a Expr,
    pub name: &'a str,
    /// Where the name is written, with its quotes if it has any.
    pub name_span: Span,
    pub default: Option<&'a Expr>,
}

impl Expr {
    /// The expression without parentheses or a `"${...}"` that only wraps it.
    pub fn bare(&self) -> &Self {
        match &self.kind {
            ExprKind::Paren(inner) => inner.bare(),
            _ => self.as_wrapped().map_or(self, Self::bare),
        }
    }

    /// The `x` of `"${x}"`, which evaluates to `x` whatever its type.
    pub fn as_wrapped(&self) -> Option<&Self> {
        match &self.kind {
            ExprKind::Template(parts) => match &**parts {
                [Part::Interpolation(inner, _)] => Some(inner),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match &self.bare().kind {
            ExprKind::Bool(value) => Some(*value),
            ExprKind::String(text) => text.parse().ok(),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match self.bare().kind {
            ExprKind::Number(number) => number,
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.bare().kind, ExprKind::Null)
    }

    pub fn as_tuple(&self) -> Option<&[Self]> {
        match &self.kind {
            ExprKind::Tuple(elements) => Some(elements),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&[Item]> {
        match &self.kind {
            ExprKind::Object(items) => Some(items),
            _ => None,
        }
    }

    /// The item of an object literal that has this constant key. The last one wins, as in HCL.
    pub fn item(&self, key: &str) -> Option<&Item> {
        self.as_object()?.iter().rev().find(|item| item.key.as_str() == Some(key))
    }

    pub fn as_for(&self) -> Option<&For> {
        match &self.kind {
            ExprKind::For(for_) => Some(for_),
            _ => None,
        }
    }

    /// The arguments, if this calls `function` without `...`.
    pub fn args_of(&self, function: &str) -> Option<&[Self]> {
        match &self.kind {
            ExprKind::Call(call) if call.name() == function && !call.expands => Some(&call.args),
            _ => None,
        }
    }

    /// Whether this is `[]` or `{}`.
    pub fn is_empty_literal(&self) -> bool {
        self.as_tuple().is_some_and(<[_]>::is_empty) || self.as_object().is_some_and(<[_]>::is_empty)
    }

    /// Whether this is exactly `root.name`, such as `each.key`.
    pub fn is_path(&self, root: &str, name: &str) -> bool {
        matches!(&self.kind, ExprKind::Attr(base, attr, _) if base.as_name() == Some(root) && attr == name)
    }

    pub fn as_member(&self) -> Option<Member<'_>> {
        let (base, key, default) = match &self.kind {
            ExprKind::Attr(base, name, start) => {
                return Some(Member { base, name, name_span: Span { start: *start, ..self.span }, default: None });
            }
            ExprKind::Index(base, key) => (&**base, &**key, None),
            _ => match self.args_of("lookup")? {
                [base, key] => (base, key, None),
                [base, key, default] => (base, key, Some(default)),
                _ => return None,
            },
        };
        Some(Member { base, name: key.as_str()?, name_span: key.span, default })
    }

    /// The collection and the key of `collection[key]` or `lookup(collection, key, ...)`.
    pub fn as_keyed_read(&self) -> Option<(&Self, &Self)> {
        match (&self.kind, self.args_of("lookup")) {
            (ExprKind::Index(base, key), _) => Some((base, key)),
            (_, Some([base, key, ..])) => Some((base, key)),
            _ => None,
        }
    }

    /// What a step (attribute, index or splat) is applied to.
    pub fn base(&self) -> Option<&Self> {
        match &self.kind {
            ExprKind::Attr(base, ..) | ExprKind::Index(base, _) => Some(base),
            ExprKind::Splat(splat) => Some(&splat.source),
            _ => None,
        }
    }

    /// Where a chain of steps starts.
    pub fn root(&self) -> &Self {
        self.base().map_or(self, Self::root)
    }

    /// Whether this is a run of steps after a splat, whose text is no expression by itself.
    pub fn is_splat_step(&self) -> bool {
        matches!(self.root().kind, ExprKind::Element)
    }

    /// Whether the value is spelt out, with no reference or call.
    pub fn is_constant(&self) -> bool {
        !self.any(|expr| matches!(expr.kind, ExprKind::Name(_) | ExprKind::Call(_)))
    }

    pub fn any(&self, mut test: impl FnMut(&Self) -> bool) -> bool {
        fn search(expr: &Expr, test: &mut impl FnMut(&Expr) -> bool) -> bool {
            let mut found = test(expr);
            expr.each_child(&mut |child| found = found || search(child, test));
            found
        }
        search(self, &mut test)
    }

    /// This expression and those within it that pass the test, parents first.
    pub fn find_all(&self, mut test: impl FnMut(&Self) -> bool) -> Vec<&Self> {
        let mut found = Vec::new();
        self.walk(&mut |expr| {
            if test(expr) {
                found.push(expr);
            }
        });
        found
    }

    /// Each place within this expression where `name` stands alone.
    pub fn uses_of(&self, name: &str) -> Vec<&Self> {
        self.find_all(|expr| expr.as_name() == Some(name))
    }

    /// Each name in this expression that no loop within it binds.
    pub fn free_names(&self) -> Vec<&Self> {
        fn in_parts<'a>(parts: &'a [Part], loops: &mut Vec<(&'a Loop, Span)>, whole: Span) {
            for part in parts {
                match part {
                    Part::For(head, body) => {
                        loops.push((head, whole));
                        in_parts(body, loops, whole);
                    }
                    Part::If(_, then, otherwise) => {
                        [then, otherwise].iter().for_each(|parts| in_parts(parts, loops, whole))
                    }
                    Part::Text(_) | Part::Interpolation(..) => {}
                }
            }
        }
        // A directive has no span of its own, so its variables are taken to hold for the rest of its template.
        let mut loops = Vec::new();
        self.walk(&mut |expr| match &expr.kind {
            ExprKind::For(for_) => loops.push((&for_.head, expr.span)),
            ExprKind::Template(parts) => in_parts(parts, &mut loops, expr.span),
            _ => {}
        });
        let binds = |(head, scope): &(&Loop, Span), name: &str, at: Span| {
            scope.contains(at)
                && at.start >= head.collection.span.end
                && head.key.iter().chain([&head.value]).any(|bound| bound.name == name)
        };
        self.find_all(|expr| expr.as_name().is_some_and(|name| !loops.iter().any(|one| binds(one, name, expr.span))))
    }

    /// Visits this expression and all within it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.each_child(&mut |child| child.walk(visit));
    }

    /// Visits the direct children in source order.
    pub fn each_child<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match &self.kind {
            ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Name(_)
            | ExprKind::Element => {}
            ExprKind::Template(parts) => each_in_parts(parts, visit),
            ExprKind::Tuple(elements) => elements.iter().for_each(visit),
            ExprKind::Object(items) => items.iter().flat_map(|item| [&item.key, &item.value]).for_each(visit),
            ExprKind::Attr(inner, ..) | ExprKind::Paren(inner) | ExprKind::Unary(_, inner) => visit(inner),
            ExprKind::Index(base, key) => [&**base, &**key].into_iter().for_each(visit),
            ExprKind::Splat(splat) => [&splat.source, &splat.each].into_iter().for_each(visit),
            ExprKind::Call(call) => call.args.iter().for_each(visit),
            ExprKind::Binary(_, operands) => operands.iter().for_each(visit),
            ExprKind::Conditional(parts) => parts.iter().for_each(visit),
            ExprKind::For(for_) => {
                let parts =
                    [Some(&for_.head.collection), for_.key.as_ref(), Some(&for_.value), for_.condition.as_ref()];
                parts.into_iter().flatten().for_each(visit);
            }
        }
    }
}

fn each_in_parts<'a>(parts: &'a [Part], visit: &mut impl FnMut(&'a Expr)) {
    for part in parts {
        match part {
            Part::Text(_) => {}
            Part::Interpolation(expr, _) => visit(expr),
            Part::If(condition, then, otherwise) => {
                visit(condition);
                each_in_parts(then, visit);
                each_in_parts(otherwise, visit);
            }
            Part::For(head, body) => {
                visit(&head.collection);
                each_in_parts(body, visit);
            }
        }
    }
}

impl Body {
    /// The expressions that pass the test, in nested blocks too.
    pub fn find_all(&self, mut test: impl FnMut(&Expr) -> bool) -> Vec<&Expr> {
        let mut found = Vec::new();
        self.walk(&mut |expr| {
            if test(expr) {
                found.push(expr);
            }
        });
        found
    }

    pub fn any(&self, test: impl FnMut(&Expr) -> bool) -> bool {
        !self.find_all(test).is_empty()
    }
}
