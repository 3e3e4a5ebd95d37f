//! Explicit conversions. Each keeps its argument's origin.

use super::signature::Body::Lenient;
use super::signature::Parameter::Nullable;
use super::signature::{Function, converted};
use super::{Outcome, Refusal};
use crate::value::{Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("nonsensitive", &[Nullable], Lenient(|args| Ok(args[0].clone()))),
    Function::new("sensitive", &[Nullable], Lenient(|args| Ok(args[0].clone()))),
    Function::new(
        "tobool",
        &[Nullable],
        Lenient(|args| parse(&args[0], Type::Bool, "cannot read the string as a bool")),
    ),
    Function::new("tolist", &[Nullable], Lenient(|args| converted(&args[0], 0, Type::list(Type::Any)))),
    Function::new("tomap", &[Nullable], Lenient(|args| converted(&args[0], 0, Type::map(Type::Any)))),
    Function::new(
        "tonumber",
        &[Nullable],
        Lenient(|args| parse(&args[0], Type::Number, "cannot read the string as a number")),
    ),
    Function::new("toset", &[Nullable], Lenient(|args| converted(&args[0], 0, Type::set(Type::Any)))),
    Function::new("tostring", &[Nullable], Lenient(|args| converted(&args[0], 0, Type::String))),
];

/// A string has the right type for these, so it is its content that they refuse.
fn parse(arg: &Value, wanted: Type, reason: &'static str) -> Outcome {
    converted(arg, 0, wanted).map_err(|refusal| if arg.as_str().is_some() { Refusal::Value(reason) } else { refusal })
}
