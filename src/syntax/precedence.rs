//! How tightly expressions bind, and so where a moved expression needs parentheses.

use super::tree::{BinaryOp, Expr, ExprKind};

/// From the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Unary,
    /// A splat takes the steps that follow it as its own: `x[*].a[0]` indexes each element.
    Splat,
    Term,
}

impl BinaryOp {
    pub fn precedence(self) -> Precedence {
        match self {
            Self::Or => Precedence::Or,
            Self::And => Precedence::And,
            Self::Equal | Self::NotEqual => Precedence::Equality,
            Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual => Precedence::Comparison,
            Self::Add | Self::Subtract => Precedence::Sum,
            Self::Multiply | Self::Divide | Self::Modulo => Precedence::Product,
        }
    }
}

impl Precedence {
    fn tighter(self) -> Self {
        match self {
            Self::Conditional => Self::Or,
            Self::Or => Self::And,
            Self::And => Self::Equality,
            Self::Equality => Self::Comparison,
            Self::Comparison => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product => Self::Unary,
            Self::Unary => Self::Splat,
            Self::Splat | Self::Term => Self::Term,
        }
    }
}

impl Expr {
    pub fn precedence(&self) -> Precedence {
        match &self.kind {
            ExprKind::Conditional(_) => Precedence::Conditional,
            ExprKind::Binary(op, _) => op.precedence(),
            ExprKind::Unary(..) => Precedence::Unary,
            // `1.foo` and `-1[0]` would not be read as steps from the number.
            ExprKind::Splat(_) | ExprKind::Number(_) => Precedence::Splat,
            _ => Precedence::Term,
        }
    }

    /// The loosest expression that can stand in the place of `child` without parentheses.
    pub fn precedence_wanted_of(&self, child: &Self) -> Precedence {
        let is = |other: &Self| other.span == child.span;
        match &self.kind {
            ExprKind::Binary(op, operands) if is(&operands[0]) => op.precedence(),
            ExprKind::Binary(op, _) => op.precedence().tighter(),
            ExprKind::Unary(..) => Precedence::Unary,
            ExprKind::Conditional(parts) if is(&parts[0]) => Precedence::Or,
            _ if self.base().is_some_and(is) => Precedence::Term,
            _ => Precedence::Conditional,
        }
    }
}
