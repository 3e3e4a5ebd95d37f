//! What evaluation found wrong or odd, as data for the rules.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use super::functions::Refusal;
use super::marks::Marks;
use super::structure::Flaw;
use crate::project::ModuleId;
use crate::source::Span;
use crate::syntax::Atom;
use crate::terraform::Symbol;
use crate::value::{Mismatch, MismatchKind, Name, Shape, Type, Value, path_text};

#[derive(Clone, Debug)]
pub struct Fault {
    pub problem: Problem,
    /// The expression that fails.
    pub site: Span,
    /// The part of it that has the offending value.
    pub operand: Span,
    pub found: Value,
    /// The module being evaluated. The site of a bad input lies in a caller or a var file.
    pub module: ModuleId,
    /// The position of the declaration being evaluated, among the module's.
    pub item: Option<usize>,
    pub marks: Marks,
}

#[derive(Clone, Debug)]
pub enum Problem {
    /// `None` for a lone name.
    Undeclared(Option<Symbol>),
    /// An attribute is read from a resource or module with `count` or `for_each`.
    MissingInstanceKey,
    /// A resource or module with neither is indexed.
    UnexpectedInstanceKey,
    SplatOnForEach,
    /// `each` or `count` where the block does not provide it.
    MisplacedIterator,
    /// A value does not fit the type that the provider gives an argument.
    Argument(Box<ArgumentMismatch>),
    Structure(Flaw),
    /// The provider requires a block of this type, and no `dynamic` makes one.
    NoBlocks(Name),

    /// An object or map lacks this key.
    NoSuchKey(Name),
    /// A list, set or primitive is asked for an attribute or key.
    NoAttributes(Name),
    /// A set or primitive is indexed.
    NotIndexable,
    OutOfRange(f64),
    Null(Role),
    WrongType(Role),
    /// A `for` makes this key twice.
    DuplicateKey(Name),
    /// The results of a conditional have no type in common. This is the second; the first is `found`.
    Inconsistent(Value),
    Call(Name, Refusal),
    /// A value does not fit an input variable.
    Input(Input),
    /// A default or var-file value refers to something or calls a function.
    NotConstant,
    InvalidType,
    /// A validation's condition is false for the value given at this place.
    Refused(Span),
    /// A validation's condition does not read its own variable.
    IgnoresVariable,
    UnknownArgument(Name),
    MissingArgument(Name),
    /// A map holds a null, and the service behind this argument refuses that.
    NullInMap,
    /// A Terragrunt input is text that does not parse, and this variable's type has the engine parse it.
    UnparsableInput(Name),
    /// Not an error, though hardly meant.
    Odd(Oddity),
}

#[derive(Clone, Debug)]
pub enum Oddity {
    /// The operands of `==` or `!=` differ in type. This is the right one; the left is `found`.
    NeverEqual(Value),
    /// No element of this collection has the type of `found`, which `contains` looks for.
    NeverContained(Value),
    /// `lookup` or `try` has a fallback, but the attribute is there, and null.
    DefeatedDefault,
    /// `lookup` or `try` asks for an attribute that the object's type lacks.
    ImpossibleKey(Name),
    /// Conversion to a variable's type dropped attributes, all of one name.
    Dropped(Input),
    /// `merge` replaces the group under this key with another, or may where the keys are unknown.
    Overwritten(Option<Name>),
    /// `lookup` or `try` falls back for want of the first key, where the object has the second, which is spelt nearly so.
    NearKey(Name, Name),
    /// An argument's list has an element that is itself a list of identifiers, with commas between them.
    PackedList,
    /// `merge` lets a null under this key replace a value that an earlier argument gives.
    NullOverDefault(Name),
    /// A Terragrunt input is a collection, and this variable has no type, so it gets JSON text.
    UntypedInput(Name),
    /// No variable takes this Terragrunt input, and one that is spelt nearly so gets none.
    MisspeltInput { written: Name, meant: Name },
}

/// A value given to a variable, and where it departs from the type.
#[derive(Clone, Debug)]
pub struct Input {
    pub module: ModuleId,
    pub variable: Atom,
    pub errors: Vec<Mismatch>,
    pub dropped: Vec<Mismatch>,
}

#[derive(Clone, Debug)]
pub struct ArgumentMismatch {
    pub wanted: Type,
    /// The first part that does not fit.
    pub mismatch: Mismatch,
}

/// What a value is being used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The thing that an attribute or index is taken from.
    Base,
    Key,
    Template,
    Number,
    Bool,
    /// The collection of a `for`, or an argument expanded with `...`.
    Collection,
    Count,
    ForEach,
    /// An element of the set given to `for_each`.
    ForEachElement,
    DynamicForEach,
    Validation,
}

impl Problem {
    /// Whether other text, keys or numbers, or another number of elements, might do.
    pub fn depends_on_content(&self, found: &Value) -> bool {
        let is_unreadable = |one: &Mismatch| one.found.as_str().is_some() && one.wanted.shape() == Shape::Primitive;
        match self {
            Self::Refused(_) | Self::DuplicateKey(_) => true,
            Self::NoSuchKey(_) | Self::Call(_, Refusal::MissingKey(_)) => true,
            Self::OutOfRange(_) => found.members().next().is_some(),
            Self::Call(_, Refusal::Value(_)) => !found.is_unknown(),
            Self::Call(_, Refusal::Argument { wanted, .. }) => {
                found.as_str().is_some() && wanted.shape() == Shape::Primitive
            }
            Self::WrongType(Role::Number | Role::Bool | Role::Count) => found.as_str().is_some(),
            Self::Argument(argument) => is_unreadable(&argument.mismatch),
            Self::Input(input) => input.errors.iter().all(is_unreadable),
            _ => false,
        }
    }

    pub fn is_error(&self) -> bool {
        !matches!(self, Self::Odd(_))
    }

    /// Whether the engine refuses it before evaluating, so that no `try` or untaken branch hides it.
    pub fn is_static(&self) -> bool {
        matches!(self, Self::Undeclared(_) | Self::MisplacedIterator | Self::Structure(_))
    }

    /// Whether it fails whatever the values are.
    pub(super) fn is_in_the_code(&self) -> bool {
        matches!(
            self,
            Self::Argument(_) | Self::Call(_, Refusal::Undefined | Refusal::Arity { .. } | Refusal::Unpassed(_))
        )
    }

    /// Tells two problems at one site apart, so that mending one and meeting the next counts as progress.
    pub fn signature(&self, found: &Value) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        discriminant(self).hash(&mut hasher);
        match self {
            Self::WrongType(Role::ForEach | Role::ForEachElement) => (nesting(&found.ty()) > 1).hash(&mut hasher),
            Self::Null(role) | Self::WrongType(role) => role.hash(&mut hasher),
            Self::Call(name, Refusal::Argument { index, .. } | Refusal::Null { index }) => {
                (name, index).hash(&mut hasher)
            }
            Self::Call(_, Refusal::Unpassed(name)) => name.hash(&mut hasher),
            Self::Call(name, refusal) => (name, discriminant(refusal)).hash(&mut hasher),
            Self::UnknownArgument(name) | Self::MissingArgument(name) => name.hash(&mut hasher),
            Self::Input(Input { errors: mismatches, .. })
            | Self::Odd(Oddity::Dropped(Input { dropped: mismatches, .. })) => {
                if let Some(first) = mismatches.first() {
                    (discriminant(&first.kind), path_text(&first.path), nesting(&first.found.ty())).hash(&mut hasher);
                    discriminant(&first.wanted).hash(&mut hasher);
                    if let MismatchKind::Missing(name) | MismatchKind::Dropped(name) = &first.kind {
                        name.hash(&mut hasher);
                    }
                }
            }
            Self::Structure(flaw) => flaw.hash(&mut hasher),
            Self::Argument(argument) => {
                let Mismatch { kind, found, path, .. } = &argument.mismatch;
                (discriminant(kind), discriminant(&found.shape()), nesting(&found.ty()), path.len()).hash(&mut hasher);
            }
            Self::Odd(oddity) => discriminant(oddity).hash(&mut hasher),
            _ => {}
        }
        hasher.finish()
    }
}

/// How many lists deep a type's first element lies.
fn nesting(ty: &Type) -> usize {
    if !matches!(ty.shape(), Shape::Sequence | Shape::Set) {
        return 0;
    }
    ty.parts().next().map_or(0, |first| 1 + nesting(first))
}
