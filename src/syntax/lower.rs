//! Turns hcl-edit's tree of the masked text into our tree of the original.

use std::ops::Range;
use std::sync::Arc;

use hcl_edit::expr::{self as hcl, BinaryOperator, Expression, TraversalOperator, UnaryOperator};
use hcl_edit::structure::{self, BlockLabel, Structure};
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::mask::starts_with_for;
use super::masked::{Entry, Excerpt, Holder, LeftOut, Masked};
use super::text::unescape;
use super::token::ascii_name_length;
use super::tree::{
    Attribute, BinaryOp, Block, Body, Call, Expr, ExprKind, For, Ident, Item, Labels, Loop, Splat, UnaryOp,
};
use super::{Atom, Failure, MAX_STEPS, Name};
use crate::source::{FileId, Span, exact_number};

/// Up to this many are quicker to compare than to hash.
const FEW_ARGUMENTS: usize = 24;

type Step = hcl_edit::Decorated<TraversalOperator>;

pub struct Lowering<'a> {
    pub text: &'a str,
    pub masked: &'a Masked,
    /// The part of that which is being lowered.
    pub excerpt: Excerpt<'a>,
    pub file: FileId,
    /// For code held in a JSON string: the file offset of each byte of `text`, and of its end.
    pub offsets: Option<&'a [usize]>,
}

impl<'a> Lowering<'a> {
    pub fn body(&self, body: &structure::Body, holder: Holder) -> Result<Body, Failure> {
        let left_out = self.masked.left_out_of(holder);
        let count = body.blocks().count() + left_out.iter().filter(|it| matches!(it.entry, Entry::Block(_))).count();
        let mut blocks = Vec::with_capacity(count);
        let mut attributes = Vec::with_capacity(body.len() + left_out.len() - count);
        for one in left_out {
            match &one.entry {
                Entry::Keyed { key, value } => {
                    let key = Ident { name: Atom::new(self.slice(key.clone())), span: self.span(key.clone()) };
                    attributes.push(Attribute { key, value: self.within(one).expr(&value.tree)? });
                }
                Entry::Block(block) => blocks.push(self.within(one).block(&block.tree)?),
            }
        }
        for structure in body {
            match structure {
                Structure::Attribute(attribute) => {
                    attributes.push(Attribute { key: self.ident(&attribute.key), value: self.expr(&attribute.value)? });
                }
                Structure::Block(block) => blocks.push(self.block(block)?),
            }
        }
        if !body.is_empty() {
            attributes.sort_by_key(|attribute| attribute.key.span.start);
            blocks.sort_by_key(|block| block.span.start);
        }
        match repeated_key(&attributes) {
            Some(key) => Err(Failure::repeated_argument(key.span.start as usize)),
            None => Ok(Body { attributes: attributes.into(), blocks: blocks.into() }),
        }
    }

    /// For the shape of an entry.
    fn within(&self, left_out: &'a LeftOut) -> Self {
        Self { excerpt: self.masked.excerpt(left_out), ..*self }
    }

    fn block(&self, block: &structure::Block) -> Result<Arc<Block>, Failure> {
        let kind = self.ident(&block.ident);
        let mut labels = Labels::with_capacity(block.labels.len());
        for label in &block.labels {
            labels.push(self.label(label)?);
        }
        let range = self.range_of(block);
        let body = self.body(&block.body, Holder::Braces(range.end))?;
        Ok(Arc::new(Block { span: kind.span.to(self.span(range)), kind, labels, body }))
    }

    /// What a `""` in the copy stands for.
    fn abridged(&self, range: Range<usize>) -> Result<Expr, Failure> {
        let kind = match self.text.as_bytes().get(range.start) {
            Some(b'"') => ExprKind::String(self.quoted(range.clone())?),
            Some(b'<') => self.template(None, range.clone())?,
            _ => return Ok(self.path(range)),
        };
        Ok(Expr::new(self.span(range), kind))
    }

    /// A bare key is data, which a large var file has much of, so it does not become an atom on the way.
    fn abridged_key(&self, range: Range<usize>) -> Result<Expr, Failure> {
        let written = self.slice(range.clone());
        if ascii_name_length(written.as_bytes()) == Some(written.len()) {
            return Ok(Expr::new(self.span(range), ExprKind::String(Name::new(written))));
        }
        self.abridged(range).map(as_key)
    }

    fn label(&self, label: &BlockLabel) -> Result<Ident, Failure> {
        match label {
            BlockLabel::Ident(ident) => Ok(self.ident(ident)),
            BlockLabel::String(text) => {
                let range = self.range_of(text);
                Ok(Ident { name: Atom::new(&self.quoted(range.clone())?), span: self.span(range) })
            }
        }
    }

    pub fn expr(&self, expr: &Expression) -> Result<Expr, Failure> {
        let range = self.range_of(expr);
        let written = self.slice(range.clone());
        let boxed = |inner: &Expression| self.expr(inner).map(Box::new);
        let kind = match expr {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(_) => return Ok(self.number(in_copy(expr))),
            Expression::String(_) => return self.abridged(range),
            Expression::StringTemplate(template) => self.template(Some(template), range.clone())?,
            Expression::Array(array) if written.starts_with('{') => self.object(array, Holder::Braces(range.end))?,
            Expression::Array(_) if written.get(1..).is_some_and(starts_with_for) => {
                return Err(Failure::new(range.start, "`for` after a bracket must start a loop"));
            }
            Expression::Array(array) => ExprKind::Tuple(self.elements(array)?),
            Expression::Parenthesis(inner) => ExprKind::Paren(boxed(inner.inner())?),
            Expression::Variable(name) => ExprKind::Name(Atom::new(name.as_str())),
            Expression::Conditional(parts) => {
                let parts = [self.expr(&parts.cond_expr)?, self.expr(&parts.true_expr)?, self.expr(&parts.false_expr)?];
                return Ok(Expr::new(parts[0].span.to(parts[2].span), ExprKind::Conditional(Box::new(parts))));
            }
            Expression::FuncCall(call) => self.call(call, range.start)?,
            Expression::Traversal(traversal) if traversal.operators.len() > MAX_STEPS => {
                return Err(Failure::limit(range.start, format!("more than {MAX_STEPS} steps in one reference")));
            }
            Expression::Traversal(traversal) => return self.steps(self.expr(&traversal.expr)?, &traversal.operators),
            Expression::UnaryOp(unary) => {
                let operator = match unary.operator.value() {
                    UnaryOperator::Neg => UnaryOp::Negate,
                    UnaryOperator::Not => UnaryOp::Not,
                };
                let operand = boxed(&unary.expr)?;
                return Ok(Expr::new(self.span(range).to(operand.span), ExprKind::Unary(operator, operand)));
            }
            Expression::BinaryOp(binary) => {
                let operands = [self.expr(&binary.lhs_expr)?, self.expr(&binary.rhs_expr)?];
                let span = operands[0].span.to(operands[1].span);
                return Ok(Expr::new(span, ExprKind::Binary(operator(*binary.operator.value()), Box::new(operands))));
            }
            Expression::ForExpr(for_) => self.for_expr(for_)?,
            Expression::Object(_) | Expression::HeredocTemplate(_) => {
                return Err(Failure::new(range.start, "expected an expression"));
            }
        };
        Ok(Expr::new(self.span(range), kind))
    }

    fn elements(&self, array: &hcl::Array) -> Result<Box<[Expr]>, Failure> {
        let mut lowered = Vec::with_capacity(array.len());
        for expr in array {
            lowered.push(self.expr(expr)?);
        }
        Ok(lowered.into())
    }

    /// The number that ends this part of the copy, with its sign.
    fn number(&self, in_copy: Range<usize>) -> Expr {
        let masked = self.excerpt.text.get(in_copy.clone()).unwrap_or_default();
        let digits = self.excerpt.original(in_copy.start + masked.trim_end_matches('1').len()..in_copy.end);
        let magnitude = Expr::new(self.span(digits.clone()), ExprKind::Number(exact_number(self.slice(digits))));
        if !masked.starts_with('-') {
            return magnitude;
        }
        Expr::new(self.span(self.excerpt.original(in_copy)), ExprKind::Unary(UnaryOp::Negate, Box::new(magnitude)))
    }

    /// Names with nothing but dots between them.
    fn path(&self, range: Range<usize>) -> Expr {
        let span = self.span(range.clone());
        let Some(dot) = self.slice(range.clone()).bytes().rposition(|byte| byte == b'.') else {
            return Expr::new(span, ExprKind::Name(Atom::new(self.slice(range))));
        };
        let (base, name) = (range.start..range.start + dot, range.start + dot + 1..range.end);
        let kind =
            ExprKind::Attr(Box::new(self.path(base)), Atom::new(self.slice(name.clone())), self.span(name).start);
        Expr::new(span, kind)
    }

    fn quoted(&self, range: Range<usize>) -> Result<Name, Failure> {
        let text = unescape(self.slice(range.start + 1..range.end.saturating_sub(1)), true);
        text.map(Name::new).ok_or_else(|| Failure::new(range.start, "this string has an invalid escape sequence"))
    }

    /// `array` has the items that are in the copy.
    fn object(&self, array: &hcl::Array, holder: Holder) -> Result<ExprKind, Failure> {
        let left_out = self.masked.left_out_of(holder);
        let mut items = Vec::with_capacity(array.len() / 2 + left_out.len());
        for one in left_out {
            if let Entry::Keyed { key, value } = &one.entry {
                items.push(Item { key: self.abridged_key(key.clone())?, value: self.within(one).expr(&value.tree)? });
            }
        }
        let mut elements = array.iter();
        while let (Some(key), Some(value)) = (elements.next(), elements.next()) {
            items.push(Item { key: as_key(self.expr(key)?), value: self.expr(value)? });
        }
        items.sort_by_key(|item| item.key.span.start);
        Ok(ExprKind::Object(items.into()))
    }

    fn call(&self, call: &hcl::FuncCall, start: usize) -> Result<ExprKind, Failure> {
        let name = match call.name.namespace.as_slice() {
            [] => Atom::new(call.name.name.as_str()),
            namespace => {
                let parts: Vec<&str> = namespace.iter().chain([&call.name.name]).map(|part| part.as_str()).collect();
                Atom::new(&parts.join("::"))
            }
        };
        let function = Ident { span: self.span(start..start + name.len()), name };
        let mut args = SmallVec::with_capacity(call.args.len());
        for arg in &call.args {
            args.push(self.expr(arg)?);
        }
        Ok(ExprKind::Call(Box::new(Call::new(function, args, call.args.expand_final()))))
    }

    /// hcl-edit gives a flat list of steps; a splat's scope is worked out here.
    fn steps(&self, mut base: Expr, mut steps: &[Step]) -> Result<Expr, Failure> {
        while let [step, rest @ ..] = steps {
            steps = rest;
            let range = self.range_of(step);
            let start = base.span;
            let mut end = self.span(range.clone());
            let kind = match step.value() {
                TraversalOperator::GetAttr(name) => {
                    let span = self.span(range.end.saturating_sub(name.len())..range.end);
                    ExprKind::Attr(Box::new(base), Atom::new(name.as_str()), span.start)
                }
                TraversalOperator::Index(key) => ExprKind::Index(Box::new(base), Box::new(self.expr(key)?)),
                TraversalOperator::LegacyIndex(_) => {
                    ExprKind::Index(Box::new(base), Box::new(self.number(in_copy(step))))
                }
                TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => {
                    let legacy = matches!(step.value(), TraversalOperator::AttrSplat(_));
                    let is_dotted = |step: &&Step| {
                        matches!(step.value(), TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
                    };
                    let scope = if legacy { rest.iter().take_while(is_dotted).count() } else { rest.len() };
                    steps = &rest[scope..];
                    if steps.first().is_some_and(|next| matches!(next.value(), TraversalOperator::AttrSplat(_))) {
                        return Err(Failure::new(range.start, "a `.*` splat cannot hold another; write `[*]`"));
                    }
                    let marker = end;
                    let each = self.steps(Expr::new(marker, ExprKind::Element), &rest[..scope])?;
                    end = each.span;
                    ExprKind::Splat(Box::new(Splat { source: base, each, marker, legacy }))
                }
            };
            base = Expr::new(start.to(end), kind);
        }
        Ok(base)
    }

    fn for_expr(&self, for_: &hcl::ForExpr) -> Result<ExprKind, Failure> {
        let intro = &for_.intro;
        Ok(ExprKind::For(Box::new(For {
            head: self.loop_head(intro.key_var.as_ref(), &intro.value_var, &intro.collection_expr)?,
            key: for_.key_expr.as_ref().map(|key| self.expr(key)).transpose()?,
            value: self.expr(&for_.value_expr)?,
            groups: for_.grouping,
            condition: for_.cond.as_ref().map(|condition| self.after_keyword(&condition.expr)).transpose()?,
        })))
    }

    pub fn loop_head(
        &self,
        key: Option<&hcl_edit::Decorated<hcl_edit::Ident>>,
        value: &hcl_edit::Decorated<hcl_edit::Ident>,
        collection: &Expression,
    ) -> Result<Loop, Failure> {
        Ok(Loop {
            key: key.map(|key| self.ident(key)),
            value: self.ident(value),
            collection: self.after_keyword(collection)?,
        })
    }

    /// hcl-edit reads `inputs` as `in puts`.
    fn after_keyword(&self, expr: &Expression) -> Result<Expr, Failure> {
        let start = in_copy(expr).start;
        let pair = self.excerpt.text.as_bytes().get(start.saturating_sub(1)..=start).unwrap_or_default();
        if pair.len() == 2 && pair.iter().all(u8::is_ascii_alphanumeric) {
            return Err(Failure::new(self.excerpt.origin(start), "expected `in` or `if` as a word of its own"));
        }
        self.expr(expr)
    }

    fn ident(&self, ident: &hcl_edit::Decorated<hcl_edit::Ident>) -> Ident {
        Ident { name: Atom::new(ident.as_str()), span: self.span(self.range_of(ident)) }
    }

    /// Where a node of the copy is written in the original.
    pub fn range_of(&self, node: &impl hcl_edit::Span) -> Range<usize> {
        self.excerpt.original(in_copy(node))
    }

    pub fn slice(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let place = |at: usize| self.offsets.and_then(|offsets| offsets.get(at)).copied().unwrap_or(at);
        Span::new(self.file, place(range.start)..place(range.end))
    }
}

/// A bare word is text where it stands for a key.
fn as_key(key: Expr) -> Expr {
    let kind = match key.kind {
        ExprKind::Name(name) => ExprKind::String(name.into()),
        ExprKind::Null => ExprKind::String("null".into()),
        ExprKind::Bool(value) => ExprKind::String(value.to_string().into()),
        other => other,
    };
    Expr { kind, ..key }
}

/// The first that an earlier argument has too. hcl-edit sees only some of them.
fn repeated_key(attributes: &[Attribute]) -> Option<&Ident> {
    let mut keys = attributes.iter().map(|attribute| &attribute.key);
    if attributes.len() <= FEW_ARGUMENTS {
        let is_repeat = |at: usize, key: &Ident| attributes[..at].iter().any(|earlier| earlier.key.name == key.name);
        return keys.enumerate().find(|(at, key)| is_repeat(*at, key)).map(|(_, key)| key);
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(attributes.len(), FxBuildHasher);
    keys.find(|key| !seen.insert(&key.name))
}

fn in_copy(node: &impl hcl_edit::Span) -> Range<usize> {
    node.span().unwrap_or_default()
}

fn operator(operator: BinaryOperator) -> BinaryOp {
    match operator {
        BinaryOperator::Eq => BinaryOp::Equal,
        BinaryOperator::NotEq => BinaryOp::NotEqual,
        BinaryOperator::LessEq => BinaryOp::LessOrEqual,
        BinaryOperator::GreaterEq => BinaryOp::GreaterOrEqual,
        BinaryOperator::Less => BinaryOp::Less,
        BinaryOperator::Greater => BinaryOp::Greater,
        BinaryOperator::Plus => BinaryOp::Add,
        BinaryOperator::Minus => BinaryOp::Subtract,
        BinaryOperator::Mul => BinaryOp::Multiply,
        BinaryOperator::Div => BinaryOp::Divide,
        BinaryOperator::Mod => BinaryOp::Modulo,
        BinaryOperator::And => BinaryOp::And,
        BinaryOperator::Or => BinaryOp::Or,
    }
}
