//! What a block rule says: the blocks it is about, and what to do with their arguments.

use std::fmt::{self, Display, Formatter};

use crate::rule_language::template::Template;
use crate::syntax::{Block, Name, is_identifier};
use crate::terraform::Version;

/// One `resource`, `data`, `provider` or `module` block of a rule.
pub struct Target {
    pub kind: TargetKind,
    /// Types, provider names or module sources. A final `*` matches any ending.
    pub names: Vec<Name>,
    pub actions: Vec<Action>,
    /// The major version that a provider's constraint is raised to.
    pub raise: Option<Version>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TargetKind {
    Resource,
    Data,
    Provider,
    Module,
}

pub struct Action {
    /// `None` for the block itself.
    pub path: Option<Path>,
    pub verb: Verb,
    /// `where`: must be known to hold.
    pub condition: Option<Template>,
    /// Changes that cannot be told from new code stop once the provider must be at least this version.
    pub until: Option<Version>,
    pub advice: Option<String>,
}

pub enum Verb {
    Move(Box<Move>),
    Convert(Template),
    /// A computed argument may still be read.
    Remove {
        is_computed: bool,
    },
    Set(Template),
    /// `set` with a `key`: one entry of a map.
    SetEntry {
        key: Name,
        value: Template,
    },
    /// A flag gives way to the presence of a block.
    Toggle {
        block: Path,
        present: Template,
    },
    /// Only the readers change.
    Export(Reading),
    Reshape(Shape),
    Report {
        if_absent: bool,
    },
    Default(Defaults),
}

/// What an argument is taken to be where it is not set, each as code. `None` leaves it to the service.
pub struct Defaults {
    pub was: Option<String>,
    pub now: Option<String>,
}

pub struct Move {
    pub to: Path,
    pub value: Written,
    /// The old value in terms of the new one, for readers.
    pub read: Option<Template>,
    /// The attributes that the value must be one of.
    pub from: Vec<TypeAttribute>,
    /// Further arguments, written beside the new one.
    pub also: Vec<(Name, Template)>,
    /// Neighbours of the old argument that the new value takes in.
    pub absorbs: Vec<Name>,
}

/// `aws_vpc.id`: an attribute of any resource of one type.
pub struct TypeAttribute {
    pub resource_type: Name,
    pub name: Name,
}

pub enum Written {
    Unchanged,
    Value(Template),
    /// A block for each element.
    Blocks {
        for_each: Template,
        content: Vec<(Name, Template)>,
    },
}

pub struct Reading {
    pub to: Path,
    pub read: Option<Template>,
}

/// What an attribute has become.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// It was one object.
    List,
    /// It was a list.
    Set,
}

/// An argument or nested block, by the blocks that lead to it.
#[derive(Clone, PartialEq, Eq)]
pub struct Path {
    pub parents: Vec<Name>,
    pub name: Name,
}

impl Path {
    pub fn parse(text: &str) -> Option<Self> {
        let mut parents: Vec<Name> = text.split('.').map(Name::from).collect();
        if !parents.iter().all(|name| is_identifier(name)) {
            return None;
        }
        let name = parents.pop()?;
        Some(Self { parents, name })
    }

    pub fn steps(&self) -> impl Iterator<Item = &Name> {
        self.parents.iter().chain([&self.name])
    }

    pub fn beside(&self, name: &Name) -> Self {
        Self { parents: self.parents.clone(), name: name.clone() }
    }

    /// How many enclosing blocks two paths share.
    pub fn shared(&self, other: &Self) -> usize {
        self.parents.iter().zip(&other.parents).take_while(|(a, b)| a == b).count()
    }

    /// The steps below the first `depth` blocks as a reference writes them, with `first` to enter a block.
    pub fn below(&self, depth: usize, first: &str) -> String {
        self.steps().skip(depth).map(Name::as_str).collect::<Vec<_>>().join(&format!("{first}."))
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.below(0, ""))
    }
}

impl TargetKind {
    pub fn named(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "resource" => Self::Resource,
            "data" => Self::Data,
            "provider" => Self::Provider,
            "module" => Self::Module,
            _ => return None,
        })
    }

    /// Whether its arguments can be read back. A module's outputs are names of their own.
    pub fn has_attributes(self) -> bool {
        matches!(self, Self::Resource | Self::Data)
    }
}

impl Target {
    pub fn matches(&self, block: &Block) -> bool {
        let name = match self.kind {
            _ if TargetKind::named(&block.kind.name) != Some(self.kind) => None,
            TargetKind::Module => block.source(),
            _ => block.label(0),
        };
        name.is_some_and(|name| {
            self.names.iter().any(|own| own.strip_suffix('*').map_or(own == name, |start| name.starts_with(start)))
        })
    }
}

impl Action {
    /// Whether it depends on what the block holds, so that it says nothing of a block without the argument.
    pub fn is_conditional(&self) -> bool {
        let has_source = matches!(&self.verb, Verb::Move(change) if !change.from.is_empty());
        self.condition.is_some() || has_source
    }
}
