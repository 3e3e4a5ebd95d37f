//! Holes: the upper-case names in a rule, and what fills them.
//!
//! An expression rule's pattern names its own. A block rule has a fixed few, such as `VALUE`.

use super::code::Code;
use super::reader::{Read, Reader};
use crate::source::Span;
use crate::syntax::{Body, Expr, ExprKind, Ident, Loop, Name, Outline, Part};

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
    /// The loop variables in scope there.
    pub scope: Vec<Name>,
}

/// Every name within `root` that could be a hole, in the order written.
pub fn mentions(reader: &Reader, root: &Expr) -> Vec<Mention> {
    let mut all: Vec<Mention> = Vec::new();
    let mut expanded = Vec::new();
    let body = Body::around(root.clone());
    let outline = Outline::new(&body);
    root.walk(&mut |expr| {
        let mut add = |name: &Name, span, role| {
            let binders = outline.site_at(span).map(|site| site.binders()).unwrap_or_default();
            all.push(Mention {
                name: name.clone(),
                span,
                role,
                scope: binders.into_iter().map(|(name, _)| name.into()).collect(),
            });
        };
        match &expr.kind {
            ExprKind::Name(name) if expanded.contains(&expr.span) => add(name, expr.span, Role::Rest),
            ExprKind::Name(name) => add(name, expr.span, Role::Expression),
            ExprKind::String(key) if is_bare_key(expr, reader.text(expr.span)) && Word::of(key) != Word::Plain(key) => {
                add(key, expr.span, Role::Expression);
            }
            ExprKind::Attr(_, attribute, start) => add(attribute, Span { start: *start, ..expr.span }, Role::Attribute),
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

/// The holes that a template or condition may use.
#[derive(Clone, Default)]
pub struct Holes {
    roles: Vec<(Name, Role)>,
    /// The real names that the pattern spells out.
    plain: Vec<Name>,
    /// Fixed holes stand only for expressions, so an upper-case key or attribute beside them is a real name.
    is_fixed: bool,
}

impl Holes {
    pub fn of_pattern(reader: &Reader, pattern: &Expr) -> Read<Self> {
        let mut holes = Self::default();
        let mut all = mentions(reader, pattern);
        all.sort_by_key(|mention| mention.role != Role::Variable);
        for Mention { name, span, role, .. } in all {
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

    pub fn fixed(names: &[&str]) -> Self {
        Self {
            roles: names.iter().map(|name| (Name::from(*name), Role::Expression)).collect(),
            plain: Vec::new(),
            is_fixed: true,
        }
    }

    /// The names within `root` that may be holes here.
    pub fn mentions(&self, reader: &Reader, root: &Expr) -> Vec<Mention> {
        let mut all = mentions(reader, root);
        if self.is_fixed {
            let names = root.find_all(|expr| expr.as_name().is_some());
            all.retain(|mention| names.iter().any(|name| name.span == mention.span));
        }
        all
    }

    pub fn role(&self, name: &str) -> Option<Role> {
        self.roles.iter().find(|(hole, _)| hole == name).map(|(_, role)| *role)
    }

    /// The role of a hole that is mentioned outside the pattern.
    pub fn bound(&self, reader: &Reader, Mention { name, span, scope, .. }: &Mention) -> Read<Role> {
        match self.role(name) {
            Some(_) if self.is_fixed && !scope.is_empty() => {
                Err(reader.error(*span, "a hole cannot stand inside a loop, whose variables could capture its code"))
            }
            Some(role) => Ok(role),
            None if self.is_fixed => {
                let known: Vec<&str> = self.roles.iter().map(|(hole, _)| hole.as_str()).collect();
                Err(reader.unknown(*span, "hole", name, &known))
            }
            None => {
                Err(reader
                    .error(*span, format!("the pattern has no hole `{name}`; for the real name, write `_{name}`")))
            }
        }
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

/// What a hole stands for in one use of its rule.
#[derive(Clone)]
pub enum Filling<'a> {
    /// An expression as a file has it.
    Written(&'a Expr),
    /// An expression that may have been worked out.
    Code(Code),
    Attribute(Ident),
    Variable(Ident),
    Rest {
        args: &'a [Expr],
        expands: bool,
    },
    /// A block, whose arguments a template can read.
    Body(&'a Body),
}

impl<'a> Filling<'a> {
    /// The expressions that it takes from a file.
    pub fn exprs(&self) -> &'a [Expr] {
        match *self {
            Self::Written(expr) => std::slice::from_ref(expr),
            Self::Rest { args, .. } => args,
            Self::Code(_) | Self::Attribute(_) | Self::Variable(_) | Self::Body(_) => &[],
        }
    }
}

/// What fills each hole. One that a pattern repeats is there once for each mention, and the first counts.
#[derive(Clone, Default)]
pub struct Fillings<'a>(pub Vec<(&'a str, Filling<'a>)>);

impl<'a> Fillings<'a> {
    /// These, with another filling for one hole.
    pub fn with(&self, hole: &'a str, filling: Filling<'a>) -> Self {
        Self([(hole, filling)].into_iter().chain(self.0.iter().cloned()).collect())
    }

    pub fn get(&self, hole: &str) -> Option<&Filling<'a>> {
        self.0.iter().find(|(name, _)| *name == hole).map(|(_, filling)| filling)
    }

    pub fn exprs(&self) -> impl Iterator<Item = &'a Expr> {
        self.0.iter().flat_map(|(_, filling)| filling.exprs())
    }
}
