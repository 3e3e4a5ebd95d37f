//! The names in code, each kept once for the life of the process.
//!
//! Even a large tree has only some tens of thousands, and evaluation looks them up millions of times. The strings and
//! keys of values are no atoms, since evaluation may make any number of those.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt::{self, Debug, Display, Formatter};
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

pub type Name = smol_str::SmolStr;

/// A name that is copied, compared and hashed without a look at its text.
#[derive(Clone, Copy)]
pub struct Atom(&'static Spelling);

struct Spelling {
    text: &'static str,
    name: Name,
    /// Of the text, so that tables have the same order in every run.
    digest: u64,
}

type Table = FxHashMap<Name, Atom>;

static ALL: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);

thread_local! {
    /// Those that this thread has asked for, so that threads which parse seldom wait for one another.
    static MET: RefCell<Table> = RefCell::default();
}

impl Atom {
    pub fn new(text: &str) -> Self {
        MET.with_borrow_mut(|met| {
            if let Some(atom) = met.get(text) {
                return *atom;
            }
            let atom = Self::shared(text);
            met.insert(atom.into(), atom);
            atom
        })
    }

    #[cold]
    fn shared(text: &str) -> Self {
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(atom) = all.get(text) {
            return *atom;
        }
        let text: &'static str = text.to_owned().leak();
        // A short name compares at a glance, and the copies of a long one need count no references.
        let name = Some(Name::new(text)).filter(|name| !name.is_heap_allocated()).unwrap_or(Name::new_static(text));
        let atom = Self(Box::leak(Box::new(Spelling { text, name, digest: Self::digest_of(text) })));
        all.insert(atom.into(), atom);
        atom
    }

    pub fn as_str(self) -> &'static str {
        self.0.text
    }

    pub fn digest(self) -> u64 {
        self.0.digest
    }

    /// The [digest](Self::digest) that an atom with this text has, or would have.
    pub fn digest_of(text: &str) -> u64 {
        FxBuildHasher.hash_one(text)
    }
}

impl std::ops::Deref for Atom {
    type Target = Name;

    fn deref(&self) -> &Name {
        &self.0.name
    }
}

impl<T: AsRef<str> + ?Sized> From<&T> for Atom {
    fn from(text: &T) -> Self {
        Self::new(text.as_ref())
    }
}

impl From<Atom> for Name {
    fn from(atom: Atom) -> Self {
        atom.0.name.clone()
    }
}

impl From<&Atom> for Name {
    fn from(atom: &Atom) -> Self {
        atom.0.name.clone()
    }
}

impl PartialEq for Atom {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Atom {}

impl PartialEq<str> for Atom {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Atom {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl PartialEq<Name> for Atom {
    fn eq(&self, other: &Name) -> bool {
        self.0.name == *other
    }
}

impl PartialEq<Atom> for Name {
    fn eq(&self, other: &Atom) -> bool {
        *self == other.0.name
    }
}

impl PartialEq<Atom> for str {
    fn eq(&self, other: &Atom) -> bool {
        self == other.as_str()
    }
}

impl PartialEq<Atom> for &str {
    fn eq(&self, other: &Atom) -> bool {
        *self == other.as_str()
    }
}

/// That of the text.
impl Ord for Atom {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.as_str().cmp(other.as_str()) }
    }
}

impl PartialOrd for Atom {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Atom {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.digest.hash(hasher);
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self.as_str(), f)
    }
}

impl Debug for Atom {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Debug::fmt(self.as_str(), f)
    }
}
