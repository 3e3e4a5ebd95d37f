//! The compact tree that native HCL and JSON are both lowered to.

use std::sync::Arc;

use smallvec::SmallVec;

use super::atom::{Atom, Name};
use super::hint::Hint;
use crate::source::Span;

/// A name and where it is written. The span of a quoted label includes its quotes.
#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub name: Atom,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub attributes: Box<[Attribute]>,
    pub blocks: Box<[Arc<Block>]>,
}

impl Body {
    /// A body whose one argument is `value`, for an expression that stands in none.
    pub fn around(value: Expr) -> Self {
        let key = Ident { name: Atom::new(""), span: value.span.before() };
        Self { attributes: Box::new([Attribute { key, value }]), blocks: Box::default() }
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.key.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().map(Arc::as_ref).filter(move |block| block.kind.name == kind)
    }

    /// Visits every expression, in nested blocks too, parents before their children.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.attributes.iter().for_each(|attribute| attribute.value.walk(visit));
        self.blocks.iter().for_each(|block| block.body.walk(visit));
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub key: Ident,
    pub value: Expr,
}

impl Attribute {
    pub fn span(&self) -> Span {
        self.key.span.to(self.value.span)
    }
}

/// An argument that keeps its block alive.
#[derive(Clone, Debug)]
pub struct SharedAttribute {
    block: Arc<Block>,
    position: usize,
}

impl SharedAttribute {
    pub fn all_of(block: &Arc<Block>) -> impl Iterator<Item = Self> {
        (0..block.body.attributes.len()).map(|position| Self { block: block.clone(), position })
    }
}

impl std::ops::Deref for SharedAttribute {
    type Target = Attribute;

    fn deref(&self) -> &Attribute {
        &self.block.body.attributes[self.position]
    }
}

pub type Labels = SmallVec<[Ident; 1]>;

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Ident,
    pub labels: Labels,
    pub body: Body,
    pub span: Span,
}

impl Block {
    pub fn label(&self, index: usize) -> Option<&str> {
        self.labels.get(index).map(|label| label.name.as_str())
    }

    /// The type and labels: the part to point at in a message.
    pub fn header(&self) -> Span {
        self.span.to(self.labels.last().unwrap_or(&self.kind).span)
    }

    /// Its type, or for a `dynamic` block that of the blocks which it makes.
    pub fn made_type(&self) -> &Ident {
        if self.kind.name == "dynamic" { self.labels.first().unwrap_or(&self.kind) } else { &self.kind }
    }

    /// The name by which the content of a `dynamic` block refers to the current element.
    pub fn iterator(&self) -> Option<&str> {
        if self.kind.name != "dynamic" {
            return None;
        }
        self.body.value("iterator").map_or(self.label(0), Expr::as_name)
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
    /// For the name that a reference starts with, where its declaration is. For an argument's value, where its schema is.
    pub hint: Hint,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// `None` where an `f64` would not hold the literal faithfully.
    Number(Option<f64>),
    /// A quoted string or heredoc of plain text, or a bare object key.
    String(Name),
    Template(Box<[Part]>),
    Tuple(Box<[Expr]>),
    Object(Box<[Item]>),
    Name(Atom),
    /// The base, the name, and the offset at which that is written. An [`Ident`] would make every node larger.
    Attr(Box<Expr>, Atom, u32),
    /// Also the legacy form `list.0`.
    Index(Box<Expr>, Box<Expr>),
    Splat(Box<Splat>),
    /// The element that a splat's steps start from. Its span is the `[*]` or `.*`.
    Element,
    Call(Box<Call>),
    Paren(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// The condition, then the two results.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

/// The kind of an expression, without its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Null,
    Bool,
    Number,
    String,
    Template,
    Tuple,
    Object,
    Name,
    Attr,
    Index,
    Splat,
    Element,
    Call,
    Paren,
    Unary,
    Binary,
    Conditional,
    For,
}

impl Expr {
    pub fn new(span: Span, kind: ExprKind) -> Self {
        Self { span, kind, hint: Hint::default() }
    }

    pub fn form(&self) -> Form {
        match self.kind {
            ExprKind::Null => Form::Null,
            ExprKind::Bool(_) => Form::Bool,
            ExprKind::Number(_) => Form::Number,
            ExprKind::String(_) => Form::String,
            ExprKind::Template(_) => Form::Template,
            ExprKind::Tuple(_) => Form::Tuple,
            ExprKind::Object(_) => Form::Object,
            ExprKind::Name(_) => Form::Name,
            ExprKind::Attr(..) => Form::Attr,
            ExprKind::Index(..) => Form::Index,
            ExprKind::Splat(_) => Form::Splat,
            ExprKind::Element => Form::Element,
            ExprKind::Call(_) => Form::Call,
            ExprKind::Paren(_) => Form::Paren,
            ExprKind::Unary(..) => Form::Unary,
            ExprKind::Binary(..) => Form::Binary,
            ExprKind::Conditional(_) => Form::Conditional,
            ExprKind::For(_) => Form::For,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    pub key: Expr,
    pub value: Expr,
}

impl Item {
    pub fn span(&self) -> Span {
        self.key.span.to(self.value.span)
    }
}

#[derive(Clone, Debug)]
pub struct Splat {
    pub source: Expr,
    /// The steps applied to each element, rooted at [`ExprKind::Element`].
    pub each: Expr,
    pub marker: Span,
    /// Written `.*`, which unlike `[*]` leaves a following `[index]` to the result.
    pub legacy: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// With its namespace, if any: `provider::aws::arn_parse`.
    pub function: Ident,
    /// Without the optional `core::` namespace.
    name: Atom,
    pub args: SmallVec<[Expr; 2]>,
    /// The last argument is followed by `...`.
    pub expands: bool,
}

impl Call {
    pub fn new(function: Ident, args: SmallVec<[Expr; 2]>, expands: bool) -> Self {
        let name = function.name.as_str().strip_prefix("core::").map_or(function.name, Atom::new);
        Self { function, name, args, expands }
    }

    /// The function's name without the optional `core::` namespace.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    pub fn has_function_of(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The `for k, v in collection` of a `for` expression or template directive.
#[derive(Clone, Debug)]
pub struct Loop {
    pub key: Option<Ident>,
    pub value: Ident,
    pub collection: Expr,
}

#[derive(Clone, Debug)]
pub struct For {
    pub head: Loop,
    /// Present where the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    /// The value is followed by `...`.
    pub groups: bool,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Part {
    /// Text as it evaluates: escapes resolved, indentation and `~` whitespace removed.
    Text(Name),
    /// An expression, and the span from `${` to `}`.
    Interpolation(Expr, Span),
    If(Box<Expr>, Box<[Part]>, Box<[Part]>),
    For(Box<Loop>, Box<[Part]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}
