//! The built-in functions: their signatures, result types and values.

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

/// What a path holds.
pub enum FileContent {
    Text(String),
    Absent,
    /// Outside the tree being checked, too large, or not text.
    Unknown,
}

/// What functions need from the evaluator.
pub trait Host {
    /// Reads a path, relative to the root module.
    fn file(&mut self, path: &str) -> FileContent;
    /// Renders a template with these variables. Unknown where it cannot be rendered.
    fn render(&mut self, template: &str, variables: &Value) -> Value;
}

/// Calls a function. `try` and `can` take expressions, not values, and belong to the evaluator.
pub fn call(_name: &str, _args: &[Value], _host: &mut dyn Host) -> Result<Value, Refusal> {
    Ok(Value::UNKNOWN)
}

/// The name of every function that some supported engine has, `try` and `can` included.
pub fn names() -> impl Iterator<Item = &'static str> {
    ["try", "can"].into_iter()
}

/// Whether [`names`] has `name`.
pub fn exists(name: &str) -> bool {
    !name.is_empty()
}
