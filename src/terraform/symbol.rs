//! The names that a module declares, and references to them.

use std::fmt::{self, Display, Formatter};

use super::blocks::BlockKind;
use super::names::is_reference_root;
use crate::syntax::{Atom, Attribute, Block, Enclosure, Expr, ExprKind, Ident, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Variable(Atom),
    Local(Atom),
    Output(Atom),
    Call(Atom),
    Resource { mode: Mode, kind: Atom, name: Atom },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
}

impl Symbol {
    pub fn declared_by(block: &Block) -> Option<Self> {
        let resource = |mode, kind: &Ident, label: &Ident| Self::Resource { mode, kind: kind.name, name: label.name };
        Some(match (block.kind.name.as_str(), block.labels.as_slice()) {
            ("variable", [label]) => Self::Variable(label.name),
            ("output", [label]) => Self::Output(label.name),
            ("module", [label]) => Self::Call(label.name),
            ("resource", [kind, label]) => resource(Mode::Managed, kind, label),
            ("data", [kind, label]) => resource(Mode::Data, kind, label),
            ("ephemeral", [kind, label]) => resource(Mode::Ephemeral, kind, label),
            _ => return None,
        })
    }

    /// As [`Self::declared_by`], and for a `locals` block each of its locals.
    pub fn all_declared_by(block: &Block) -> Vec<Self> {
        if BlockKind::of_top_level(block) == BlockKind::Locals {
            return block.body.attributes.iter().map(|local| Self::Local(local.key.name)).collect();
        }
        Self::declared_by(block).into_iter().collect()
    }

    /// The symbol that exactly this expression names, unless a loop variable shadows its root.
    pub fn named_by(expr: &Expr) -> Option<Self> {
        let ExprKind::Attr(ref base, name, _) = expr.kind else { return None };
        if let ExprKind::Attr(ref root, kind, _) = base.kind {
            let mode = match root.as_name()? {
                "data" => Mode::Data,
                "ephemeral" => Mode::Ephemeral,
                "resource" => Mode::Managed,
                _ => return None,
            };
            return Some(Self::Resource { mode, kind, name });
        }
        let ExprKind::Name(root) = base.kind else { return None };
        Some(match root.as_str() {
            "var" => Self::Variable(name),
            "local" => Self::Local(name),
            "module" => Self::Call(name),
            root if is_reference_root(root) => return None,
            _ => Self::Resource { mode: Mode::Managed, kind: root, name },
        })
    }

    pub fn name(&self) -> &Atom {
        let (Self::Variable(name)
        | Self::Local(name)
        | Self::Output(name)
        | Self::Call(name)
        | Self::Resource { name, .. }) = self;
        name
    }

    /// The symbol of the same kind with another name.
    pub fn renamed(&self, new: &str) -> Self {
        let mut symbol = *self;
        let (Self::Variable(name)
        | Self::Local(name)
        | Self::Output(name)
        | Self::Call(name)
        | Self::Resource { name, .. }) = &mut symbol;
        *name = new.into();
        symbol
    }

    /// Whether the two differ in nothing but their names.
    pub fn is_of_kind(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Resource { mode, kind, .. }, Self::Resource { mode: other_mode, kind: other_kind, .. }) => {
                (mode, kind) == (other_mode, other_kind)
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Whether it can have `count` or `for_each`.
    pub fn has_instances(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Resource { .. })
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "var.{name}"),
            Self::Local(name) => write!(f, "local.{name}"),
            Self::Output(name) => write!(f, "output.{name}"),
            Self::Call(name) => write!(f, "module.{name}"),
            Self::Resource { mode: Mode::Managed, kind, name } => write!(f, "{kind}.{name}"),
            Self::Resource { mode: Mode::Data, kind, name } => write!(f, "data.{kind}.{name}"),
            Self::Resource { mode: Mode::Ephemeral, kind, name } => write!(f, "ephemeral.{kind}.{name}"),
        }
    }
}

impl Site<'_> {
    /// The declaration that this lies in.
    pub fn declaration(&self) -> Option<Symbol> {
        declaration(self.blocks.first()?, Some(self.attribute))
    }

    /// The local that this lies in.
    pub fn local(&self) -> Option<Symbol> {
        self.declaration().filter(|symbol| matches!(symbol, Symbol::Local(_)))
    }
}

impl Enclosure<'_> {
    /// The declaration that this lies in, or in a var file the variable that it sets.
    pub fn declaration(&self) -> Option<Symbol> {
        match self.blocks.first() {
            Some(block) => declaration(block, self.attribute),
            None => Some(Symbol::Variable(self.attribute?.key.name)),
        }
    }
}

fn declaration(top: &Block, attribute: Option<&Attribute>) -> Option<Symbol> {
    if BlockKind::of_top_level(top) == BlockKind::Locals {
        return Some(Symbol::Local(attribute?.key.name));
    }
    Symbol::declared_by(top)
}
