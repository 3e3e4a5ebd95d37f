//! The names that a module declares, and references to them.

use std::fmt::{self, Display, Formatter};

use crate::syntax::{Block, Expr, ExprKind, Name};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Variable(Name),
    Local(Name),
    Output(Name),
    Call(Name),
    Resource { mode: Mode, kind: Name, name: Name },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
}

/// How many instances a resource or module call has.
#[derive(Clone, Copy, Debug)]
pub enum Repetition<'a> {
    Single,
    Count(&'a Expr),
    ForEach(&'a Expr),
}

impl<'a> Repetition<'a> {
    pub fn of(block: &'a Block) -> Self {
        let count = block.body.value("count").map(Self::Count);
        count.or_else(|| block.body.value("for_each").map(Self::ForEach)).unwrap_or(Self::Single)
    }

    pub fn is_single(self) -> bool {
        matches!(self, Self::Single)
    }
}

impl Symbol {
    pub fn declared_by(block: &Block) -> Option<Self> {
        let resource = |mode, kind: &Name, name: &Name| Self::Resource { mode, kind: kind.clone(), name: name.clone() };
        Some(match (block.kind.name.as_str(), block.labels.as_slice()) {
            ("variable", [label]) => Self::Variable(label.name.clone()),
            ("output", [label]) => Self::Output(label.name.clone()),
            ("module", [label]) => Self::Call(label.name.clone()),
            ("resource", [kind, label]) => resource(Mode::Managed, &kind.name, &label.name),
            ("data", [kind, label]) => resource(Mode::Data, &kind.name, &label.name),
            ("ephemeral", [kind, label]) => resource(Mode::Ephemeral, &kind.name, &label.name),
            _ => return None,
        })
    }

    /// The symbol that exactly this expression names, unless a loop variable shadows its root.
    pub fn named_by(expr: &Expr) -> Option<Self> {
        let (base, name) = step(expr)?;
        if let Some((root, kind)) = step(base) {
            let mode = match root.as_name()? {
                "data" => Mode::Data,
                "ephemeral" => Mode::Ephemeral,
                "resource" => Mode::Managed,
                _ => return None,
            };
            return Some(Self::Resource { mode, kind: kind.clone(), name: name.clone() });
        }
        let ExprKind::Name(root) = &base.kind else { return None };
        Some(match root.as_str() {
            "var" => Self::Variable(name.clone()),
            "local" => Self::Local(name.clone()),
            "module" => Self::Call(name.clone()),
            "data" | "ephemeral" | "resource" | "each" | "count" | "self" | "path" | "terraform" | "tofu" => {
                return None;
            }
            _ => Self::Resource { mode: Mode::Managed, kind: root.clone(), name: name.clone() },
        })
    }

    pub fn name(&self) -> &Name {
        let (Self::Variable(name)
        | Self::Local(name)
        | Self::Output(name)
        | Self::Call(name)
        | Self::Resource { name, .. }) = self;
        name
    }

    /// The symbol of the same kind with another name.
    pub fn renamed(&self, new: &str) -> Self {
        let mut symbol = self.clone();
        let (Self::Variable(name)
        | Self::Local(name)
        | Self::Output(name)
        | Self::Call(name)
        | Self::Resource { name, .. }) = &mut symbol;
        *name = new.into();
        symbol
    }

    /// Whether it can have `count` or `for_each`.
    pub fn has_instances(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Resource { .. })
    }
}

fn step(expr: &Expr) -> Option<(&Expr, &Name)> {
    match &expr.kind {
        ExprKind::Attr(base, attr) => Some((base, &attr.name)),
        _ => None,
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
