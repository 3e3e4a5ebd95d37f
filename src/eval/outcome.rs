//! The inputs and the result of evaluating one module once.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;

use super::budget::Work;
use super::fault::{Fault, Problem};
use super::gate::Doom;
use super::marks::{Marked, Marks};
use super::precedent::Precedent;
use super::version::Stamp;
use crate::project::ModuleId;
use crate::source::Span;
use crate::syntax::Atom;
use crate::terraform::Symbol;
use crate::value::{Identity, Name, Value};

/// Up to this many are searched one by one.
const FEW_ARGUMENTS: usize = 48;

/// All that a module's evaluation depends on, besides the texts.
#[derive(Clone, Debug)]
pub struct Request {
    pub module: ModuleId,
    /// Absent in the open context, where only declared types are known.
    pub concrete: Option<Arc<Concrete>>,
    hash: u64,
}

impl Request {
    pub fn new(module: ModuleId, concrete: Option<Concrete>) -> Self {
        let mut hasher = FxHasher::default();
        module.hash(&mut hasher);
        if let Some(concrete) = &concrete {
            concrete.settings().hash(&mut hasher);
            for argument in &concrete.arguments {
                (argument.site, argument.given.value.fingerprint()).hash(&mut hasher);
            }
        }
        Self { module, concrete: concrete.map(Arc::new), hash: hasher.finish() }
    }
}

#[derive(Clone, Debug)]
pub struct Concrete {
    /// The working directory, which paths are relative to.
    pub root: ModuleId,
    pub workspace: Option<Name>,
    /// Sorted by name.
    pub arguments: Vec<Argument>,
    /// Marks on all that the instance does.
    pub marks: Marks,
    /// Marks on the defaults that it falls back on.
    pub default_marks: Marks,
    /// Whether the modules that it calls are taken by their declarations, and not evaluated with their arguments.
    pub is_alone: bool,
}

/// A value for a variable, not yet converted.
#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Atom,
    pub given: Marked,
    pub site: Span,
}

impl Argument {
    pub fn is_identical(&self, other: &Self) -> bool {
        self.site == other.site && self.given.is_identical(&other.given) && self.name == other.name
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InstanceKey {
    Single,
    Index(usize),
    Key(Name),
    /// The instances are unknown, and this one stands for all. In a symbolic evaluation it tells what makes them.
    Unknown(Identity),
}

impl InstanceKey {
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_))
    }
}

/// One resource instance as it would be planned, or something else whose arguments decide a plan: a call that is not
/// followed, a provider, or a variable's validations.
#[derive(Debug)]
pub struct Instance {
    pub symbol: Symbol,
    pub key: InstanceKey,
    /// Its arguments and nested blocks, as an object.
    pub configuration: Value,
    /// Those of them that are sensitive.
    pub sensitive: Vec<Name>,
    /// Those of them that are [doomed](Marks::DOOMED).
    pub doomed: Box<[Name]>,
    pub marks: Marks,
}

#[derive(Clone)]
pub struct Child {
    pub call: Atom,
    pub key: InstanceKey,
    pub outcome: Arc<Outcome>,
}

/// See [`Outcome::holds_a_fault`].
pub fn hold_a_fault(faults: &[Fault], children: &[Child]) -> bool {
    let holds_one = |child: &Child| child.outcome.holds_a_fault && child.outcome.request.concrete.is_some();
    !faults.is_empty() || children.iter().any(holds_one)
}

/// A bound on evaluation that was reached. What lay past it reads as unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub site: Span,
    pub what: &'static str,
}

#[derive(Clone)]
pub struct Outcome {
    pub request: Request,
    /// That of the module and all below it.
    pub(super) stamp: Stamp,
    /// An object with an attribute for each output.
    pub outputs: Marked,
    /// By declaration, since other outcomes may share them.
    pub(super) instances: Vec<Arc<[Instance]>>,
    pub children: Vec<Child>,
    pub faults: Vec<Fault>,
    /// Here, or in a concrete instance below.
    pub(super) holds_a_fault: bool,
    /// Only a symbolic evaluation keeps these.
    pub doomed: Vec<Doom>,
    /// The marks of each declaration, in the module's order.
    pub item_marks: Box<[Marks]>,
    pub limit: Option<Limit>,
    /// Here and in all children.
    pub work: Work,
    /// How it came about, where that is kept for evaluating the same request again.
    pub(super) precedent: Option<Arc<Precedent>>,
}

impl Outcome {
    /// Whether the two are of the same texts and inputs. A precedent may bring in a twin of what is memoised.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.stamp == other.stamp && self.request == other.request
    }

    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.instances.iter().flat_map(|of_declaration| of_declaration.iter())
    }

    /// This one, and that of every module instance below it.
    pub fn with_descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let outcome = pending.pop()?;
            pending.extend(outcome.children.iter().map(|child| &*child.outcome));
            Some(outcome)
        })
    }

    /// Here and in all children.
    pub fn dooms(&self) -> impl Iterator<Item = &Doom> {
        self.with_descendants().flat_map(|outcome| &outcome.doomed)
    }

    /// Whether a validation refuses, here or in a module instance that surely exists.
    pub fn fails_a_validation(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault.problem, Problem::Refused(_)))
            || self.children.iter().any(|child| !child.key.is_unknown() && child.outcome.fails_a_validation())
    }

    /// Whether a value does not fit its variable, so that this instance has never been planned.
    pub fn refuses_arguments(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault.problem, Problem::Input(_) | Problem::Refused(_)))
    }
}

impl PartialEq for Request {
    fn eq(&self, other: &Self) -> bool {
        let same_argument = |(a, b): (&Argument, &Argument)| a.is_identical(b);
        (self.module, self.hash) == (other.module, other.hash)
            && match (&self.concrete, &other.concrete) {
                (Some(a), Some(b)) if Arc::ptr_eq(a, b) => true,
                (Some(a), Some(b)) => {
                    a.settings() == b.settings() && a.arguments.iter().zip(&b.arguments).all(same_argument)
                }
                (a, b) => a.is_none() && b.is_none(),
            }
    }
}

impl Eq for Request {}

impl Hash for Request {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hash.hash(hasher);
    }
}

impl Concrete {
    pub fn argument(&self, name: Atom) -> Option<&Argument> {
        // Two names are told equal at a glance, and are put in order only by their text.
        if self.arguments.len() <= FEW_ARGUMENTS {
            return self.arguments.iter().find(|argument| argument.name == name);
        }
        self.arguments.get(self.arguments.binary_search_by(|argument| argument.name.cmp(&name)).ok()?)
    }

    fn settings(&self) -> (ModuleId, Option<&Name>, Marks, Marks, usize) {
        (self.root, self.workspace.as_ref(), self.marks, self.default_marks, self.arguments.len())
    }
}

impl std::fmt::Display for InstanceKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Single => Ok(()),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Key(key) => write!(f, "[{}]", crate::source::quote(key)),
            Self::Unknown(_) => f.write_str("[*]"),
        }
    }
}
