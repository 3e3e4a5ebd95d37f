//! What each built-in function does with its arguments and their elements.
//!
//! `eval` computes the functions' values. This table is for the questions that are asked without any.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::syntax::Call;

pub struct Function {
    /// The last one repeats.
    parameters: &'static [Parameter],
    pub gives: Gives,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub takes: Demand,
    pub passes: Passes,
}

/// Whether a place wants one thing or a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// A primitive, or one object.
    One,
    Many,
    Either,
}

/// What of an argument can be found again in the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passes {
    /// The result may be this very argument, as with `try`.
    Whole,
    /// Its elements, where they were.
    Elements,
    /// Its elements, under other keys or positions.
    Rekeyed,
    /// The result is one of its elements.
    OneElement,
    /// The result is the element that the next argument names.
    Member,
    /// The elements of the lists within it, at any depth.
    Flattened,
    /// Nothing, and the names within its elements make no difference.
    Nothing,
    /// Nothing, though all of its content shapes the result.
    Digest,
    /// Anything may.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    /// A list or set, never null.
    Collection,
    /// A list or set, or null for a null argument.
    CollectionOrNull,
    /// Something else, never null.
    Value,
    /// Null only if an argument is.
    ValueOrNull,
    Anything,
}

const fn one(passes: Passes) -> Parameter {
    Parameter { takes: Demand::One, passes }
}

const fn many(passes: Passes) -> Parameter {
    Parameter { takes: Demand::Many, passes }
}

const fn either(passes: Passes) -> Parameter {
    Parameter { takes: Demand::Either, passes }
}

struct Row {
    names: &'static str,
    function: Function,
}

const fn row(names: &'static str, parameters: &'static [Parameter], gives: Gives) -> Row {
    Row { names, function: Function { parameters, gives } }
}

static TABLE: &[Row] = {
    use Passes::{Digest, Elements, Flattened, Member, Nothing, OneElement, Rekeyed, Unknown, Whole};
    &[
        row("try", &[either(Whole)], Gives::ValueOrNull),
        row("coalesce", &[either(Whole)], Gives::Value),
        row("sensitive nonsensitive tomap", &[either(Elements)], Gives::ValueOrNull),
        row("merge", &[either(Elements)], Gives::Value),
        row("tolist toset", &[many(Elements)], Gives::CollectionOrNull),
        row(
            "coalescelist compact concat distinct reverse setintersection setunion sort",
            &[many(Elements)],
            Gives::Collection,
        ),
        row("slice", &[many(Elements), either(Nothing)], Gives::Collection),
        row("setsubtract", &[many(Elements), many(Unknown)], Gives::Collection),
        row("flatten", &[many(Flattened)], Gives::Collection),
        row("values", &[either(Rekeyed)], Gives::Collection),
        row("zipmap", &[many(Nothing), many(Rekeyed)], Gives::Value),
        row("one element", &[many(OneElement), either(Nothing)], Gives::Anything),
        row("lookup", &[either(Member), one(Nothing), either(Elements)], Gives::Anything),
        row("length", &[many(Nothing)], Gives::Value),
        row("keys", &[either(Nothing)], Gives::Collection),
        row("can", &[either(Nothing)], Gives::Value),
        row("contains", &[many(Digest), either(Digest)], Gives::Value),
        row("join", &[either(Digest), many(Digest)], Gives::Value),
        row("format", &[either(Digest)], Gives::Value),
        row("formatlist", &[either(Unknown)], Gives::Collection),
        row("jsonencode", &[either(Unknown)], Gives::Value),
        row("setproduct", &[many(Unknown)], Gives::Collection),
        row("chunklist", &[many(Unknown), either(Unknown)], Gives::Collection),
        row("alltrue anytrue index sum", &[many(Unknown), either(Unknown)], Gives::Value),
        row("split regexall", &[one(Unknown)], Gives::Collection),
        row("tostring tonumber tobool", &[one(Unknown)], Gives::ValueOrNull),
        row("jsondecode yamldecode regex", &[one(Unknown)], Gives::Anything),
        row("lower upper title trimspace trim trimprefix trimsuffix replace substr", &[one(Unknown)], Gives::Value),
        row("base64encode cidrsubnet cidrhost startswith endswith file md5 sha256", &[one(Unknown)], Gives::Value),
    ]
};

/// What holds of a function that the table does not have.
static UNLISTED: Function = Function { parameters: &[either(Passes::Unknown)], gives: Gives::Anything };

static BY_NAME: LazyLock<FxHashMap<&str, &Function>> =
    LazyLock::new(|| TABLE.iter().flat_map(|row| row.names.split(' ').map(|name| (name, &row.function))).collect());

impl Function {
    pub fn called_by(call: &Call) -> &'static Self {
        BY_NAME.get(call.name()).copied().unwrap_or(&UNLISTED)
    }

    pub fn parameter(&self, index: usize) -> Parameter {
        self.parameters.get(index).or(self.parameters.last()).copied().unwrap_or(either(Passes::Unknown))
    }

    /// Whether the result is one of the arguments.
    pub fn chooses_an_argument(&self) -> bool {
        self.parameters.iter().all(|parameter| parameter.passes == Passes::Whole)
    }

    /// Whether the attributes of its arguments' elements are passed on as they are, or not looked at.
    pub fn is_transparent(&self) -> bool {
        !self.parameters.iter().any(|parameter| matches!(parameter.passes, Passes::Digest | Passes::Unknown))
    }
}
