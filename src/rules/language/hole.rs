//! The upper-case names of a pattern, and the code that they take.

use super::reader::{Read, Reader};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Ident, Loop, Name, Part};

/// What a name in a rule stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word<'a> {
    Hole(&'a str),
    /// `_`, which takes anything and keeps nothing.
    Wildcard,
    /// A real name. An upper-case one is written with a `_` before it.
    Plain(&'a str),
}

impl<'a> Word<'a> {
    pub fn of(name: &'a str) -> Self {
        let stem = name.trim_start_matches('_');
        let is_upper = stem.starts_with(|c: char| c.is_ascii_uppercase())
            && stem.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
        match name.strip_prefix('_') {
            Some("") => Self::Wildcard,
            Some(escaped) if is_upper => Self::Plain(escaped),
            None if is_upper => Self::Hole(name),
            _ => Self::Plain(name),
        }
    }
}

/// The kind of place in which a name is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Expression,
    /// After a dot.
    Attribute,
    /// Declared by a `for`.
    Variable,
    /// The last argument of a call, before `...`.
    Rest,
}

/// One place where a name is written.
#[derive(Clone)]
pub struct Mention {
    pub name: Name,
    pub span: Span,
    pub role: Role,
}

/// Every name within `root` that could be a hole, in the order written.
pub fn mentions(reader: &Reader, root: &Expr) -> Vec<Mention> {
    let mut all: Vec<Mention> = Vec::new();
    let mut expanded = Vec::new();
    root.walk(&mut |expr| {
        let mut add = |name: &Name, span, role| all.push(Mention { name: name.clone(), span, role });
        match &expr.kind {
            ExprKind::Name(name) if expanded.contains(&expr.span) => add(name, expr.span, Role::Rest),
            ExprKind::Name(name) => add(name, expr.span, Role::Expression),
            ExprKind::String(key) if is_bare_key(expr, reader.text(expr.span)) && Word::of(key) != Word::Plain(key) => {
                add(key, expr.span, Role::Expression);
            }
            ExprKind::Attr(_, attribute) => add(&attribute.name, attribute.span, Role::Attribute),
            ExprKind::Call(call) if call.expands => expanded.extend(call.args.last().map(|last| last.span)),
            _ => {
                let variables = loops(expr).into_iter().flat_map(|head| head.key.iter().chain([&head.value]));
                variables.for_each(|variable| add(&variable.name, variable.span, Role::Variable));
            }
        }
    });
    all.sort_by_key(|mention| mention.span);
    all
}

/// The loops that this very expression opens.
fn loops(expr: &Expr) -> Vec<&Loop> {
    fn in_parts(parts: &[Part]) -> Vec<&Loop> {
        let nested = parts.iter().flat_map(|part| match part {
            Part::For(head, body) => [vec![&**head], in_parts(body)],
            Part::If(_, then, otherwise) => [in_parts(then), in_parts(otherwise)],
            Part::Text(_) | Part::Interpolation(..) => Default::default(),
        });
        nested.flatten().collect()
    }
    match &expr.kind {
        ExprKind::For(for_) => vec![&for_.head],
        ExprKind::Template(parts) => in_parts(parts),
        _ => Vec::new(),
    }
}

/// Whether `expr`, written as `text`, is the `name` of `{ name = 1 }`.
pub fn is_bare_key(expr: &Expr, text: &str) -> bool {
    expr.as_str() == Some(text)
}

/// The names that a pattern gives to the rest of its rule.
#[derive(Clone, Default)]
pub struct Holes {
    roles: Vec<(Name, Role)>,
    /// The real names that the pattern spells out.
    plain: Vec<Name>,
}

impl Holes {
    pub fn of_pattern(reader: &Reader, pattern: &Expr) -> Read<Self> {
        let mut holes = Self::default();
        let mut all = mentions(reader, pattern);
        all.sort_by_key(|mention| mention.role != Role::Variable);
        for Mention { name, span, role } in all {
            match (Word::of(&name), holes.role(&name)) {
                (Word::Plain(plain), _) if role != Role::Attribute => holes.plain.push(plain.into()),
                (Word::Hole(_), None) => holes.roles.push((name, role)),
                (Word::Hole(_), Some(first))
                    if first != role && (first, role) != (Role::Variable, Role::Expression) =>
                {
                    return Err(reader.error(span, format!("`{name}` stands for {} elsewhere", first.describe())));
                }
                _ => {}
            }
        }
        Ok(holes)
    }

    pub fn role(&self, name: &str) -> Option<Role> {
        self.roles.iter().find(|(hole, _)| hole == name).map(|(_, role)| *role)
    }

    /// The role of a hole that is mentioned outside the pattern.
    pub fn bound(&self, reader: &Reader, Mention { name, span, .. }: &Mention) -> Read<Role> {
        let unbound = || format!("the pattern has no hole `{name}`; for the real name, write `_{name}`");
        self.role(name).ok_or_else(|| reader.error(*span, unbound()))
    }

    pub fn spells(&self, name: &str) -> bool {
        self.plain.iter().any(|plain| plain == name)
    }
}

impl Role {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Expression => "an expression",
            Self::Attribute => "an attribute's name",
            Self::Variable => "a loop variable",
            Self::Rest => "the rest of a call's arguments",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Capture<'a> {
    Expression(&'a Expr),
    Attribute(&'a Ident),
    Variable(&'a Ident),
    Rest { args: &'a [Expr], expands: bool },
}

impl<'a> Capture<'a> {
    pub fn exprs(self) -> &'a [Expr] {
        match self {
            Self::Expression(expr) => std::slice::from_ref(expr),
            Self::Rest { args, .. } => args,
            Self::Attribute(_) | Self::Variable(_) => &[],
        }
    }
}

/// What each hole took in one match. A repeated hole is there once for each mention.
#[derive(Default)]
pub struct Captures<'a>(pub Vec<(&'a str, Capture<'a>)>);

impl<'a> Captures<'a> {
    pub fn get(&self, hole: &str) -> Option<Capture<'a>> {
        self.0.iter().find(|(name, _)| *name == hole).map(|(_, capture)| *capture)
    }

    pub fn exprs(&self) -> impl Iterator<Item = &'a Expr> {
        self.0.iter().flat_map(|(_, capture)| capture.exprs())
    }
}
