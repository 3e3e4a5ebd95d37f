//! The built-in functions: their signatures, result types and values.
//!
//! Each file holds a table of functions and their bodies. On partly unknown arguments a body gives what holds
//! whenever the call succeeds, and refuses only what fails for every value of the unknown parts.

mod conversion;
mod encoding;
mod files;
mod format;
mod json;
mod lists;
mod maps;
mod network;
mod numbers;
mod opaque;
mod pattern;
mod regex;
mod selection;
mod sets;
mod signature;
mod strings;
mod yaml;

pub use json::encode as to_json;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use self::signature::Function;
use crate::project::FileContent;
use crate::value::{Name, Type, Value};

/// Why the engine surely refuses a call. Argument positions count from 0, after `...` is expanded.
#[derive(Clone, Debug)]
pub enum Refusal {
    Undefined,
    /// `max` is `None` for a variadic function.
    Arity {
        min: usize,
        max: Option<usize>,
    },
    /// The argument has the wrong type. `wanted` is `Type::Unknown` where several shapes would do.
    Argument {
        index: usize,
        wanted: Type,
    },
    /// The argument, or an element of it, is null.
    Null {
        index: usize,
    },
    /// `lookup` has no default, and the key is absent.
    MissingKey(Name),
    /// A template reads a variable that it is not given.
    Unpassed(Name),
    /// `lookup`'s default does not convert to the map's element type.
    DefaultType,
    /// The arguments, or the elements of the one argument, have no type in common.
    Mixed,
    /// `coalesce` or `coalescelist` found only null and empty arguments.
    AllEmpty,
    /// `element` was given an empty list.
    EmptyList,
    /// Any other refusal of these values, in words that follow the function's name and quote no value.
    Value(&'static str),
}

/// What functions need from the evaluator.
pub trait Host {
    /// Reads a path, relative to the root module.
    fn file(&mut self, path: &str) -> FileContent;
    /// Renders a template with these variables. Unknown where it cannot be rendered.
    fn render(&mut self, template: &str, variables: &Value) -> Result<Value, Refusal>;
}

type Outcome = Result<Value, Refusal>;

const TABLES: &[&[Function]] = &[
    conversion::FUNCTIONS,
    encoding::FUNCTIONS,
    files::FUNCTIONS,
    format::FUNCTIONS,
    json::FUNCTIONS,
    lists::FUNCTIONS,
    maps::FUNCTIONS,
    network::FUNCTIONS,
    numbers::FUNCTIONS,
    opaque::FUNCTIONS,
    regex::FUNCTIONS,
    selection::FUNCTIONS,
    sets::FUNCTIONS,
    strings::FUNCTIONS,
    yaml::FUNCTIONS,
];

static BY_NAME: LazyLock<FxHashMap<&str, &Function>> =
    LazyLock::new(|| TABLES.iter().copied().flatten().map(|function| (function.name, function)).collect());

/// Calls a function. `try`, `can` and `convert` take expressions, not values, and belong to the evaluator.
pub fn call(name: &str, args: &[Value], host: &mut dyn Host) -> Result<Value, Refusal> {
    BY_NAME.get(name).ok_or(Refusal::Undefined)?.call(args, host)
}

/// The name of every function that some supported engine has, `try` and `can` included.
pub fn names() -> impl Iterator<Item = &'static str> {
    TABLES.iter().copied().flatten().map(|function| function.name)
}

/// Whether [`names`] has `name`.
pub fn exists(name: &str) -> bool {
    BY_NAME.contains_key(name)
}

/// Whether a function's result follows from its arguments alone, and takes longer to work out than they do to compare.
pub fn is_worth_recalling(name: &str) -> bool {
    !matches!(name, "lookup" | "element" | "length" | "contains" | "coalesce")
        && BY_NAME.get(name).is_some_and(|function| !function.is_hosted())
}
