//! What every call goes through: arity, nulls, and conversion of the arguments.

use std::borrow::Cow;

use super::{Host, Outcome, Refusal};
use crate::value::{Kind, Shape, Type, Value, convert};

pub struct Function {
    pub name: &'static str,
    /// The last one repeats, up to `max` arguments.
    params: &'static [Parameter],
    min: usize,
    max: Option<usize>,
    body: Body,
}

/// The type of a parameter or result, in a form that a constant table can hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Parameter {
    Any,
    /// Any value, null included. No other parameter takes null.
    Nullable,
    Bool,
    Number,
    Text,
    Bools,
    Numbers,
    Texts,
    TextSet,
    TextsByKey,
    List,
    Set,
}

/// A body gets its arguments counted and converted, so it may index them.
pub enum Body {
    /// The result depends on something that tfmod does not see or compute.
    Opaque(Parameter),
    /// Runs only when every argument is wholly known.
    Strict(Parameter, fn(&[Value]) -> Outcome),
    /// Deals with unknown arguments itself.
    Lenient(fn(&[Value]) -> Outcome),
    Hosted(fn(&[Value], &mut dyn Host) -> Outcome),
}

impl Function {
    pub const fn new(name: &'static str, params: &'static [Parameter], body: Body) -> Self {
        Self { name, params, min: params.len(), max: Some(params.len()), body }
    }

    pub const fn at_least(self, min: usize) -> Self {
        Self { min, max: None, ..self }
    }

    pub const fn between(self, min: usize, max: usize) -> Self {
        Self { min, max: Some(max), ..self }
    }

    pub fn is_hosted(&self) -> bool {
        matches!(self.body, Body::Hosted(_))
    }

    pub fn call(&self, args: &[Value], host: &mut dyn Host) -> Outcome {
        if args.len() < self.min || self.max.is_some_and(|max| args.len() > max) {
            return Err(Refusal::Arity { min: self.min, max: self.max });
        }
        let args = self.admit(args)?;
        match self.body {
            Body::Strict(_, body) if args.iter().all(Value::is_known) => body(&args),
            Body::Opaque(result) | Body::Strict(result, _) => Ok(Value::unknown(result.ty().opened())),
            Body::Lenient(body) => body(&args),
            Body::Hosted(body) => body(&args, host),
        }
    }

    fn admit<'a>(&self, given: &'a [Value]) -> Result<Cow<'a, [Value]>, Refusal> {
        let mut args = Cow::Borrowed(given);
        let parameters = self.params.iter().chain(self.params.last().into_iter().cycle());
        for (index, (arg, parameter)) in given.iter().zip(parameters).enumerate() {
            match (parameter, &arg.kind) {
                (Parameter::Nullable, _) => {}
                (_, Kind::Null(_)) => return Err(Refusal::Null { index }),
                (Parameter::Any, _) | (Parameter::Text, Kind::String(_)) | (Parameter::Number, Kind::Number(_)) => {}
                _ => args.to_mut()[index] = converted(arg, index, parameter.ty())?,
            }
        }
        Ok(args)
    }
}

impl Parameter {
    fn ty(self) -> Type {
        match self {
            Self::Any | Self::Nullable => Type::Any,
            Self::Bool => Type::Bool,
            Self::Number => Type::Number,
            Self::Text => Type::String,
            Self::Bools => Type::list(Type::Bool),
            Self::Numbers => Type::list(Type::Number),
            Self::Texts => Type::list(Type::String),
            Self::TextSet => Type::set(Type::String),
            Self::TextsByKey => Type::map(Type::list(Type::String)),
            Self::List => Type::list(Type::Any),
            Self::Set => Type::set(Type::Any),
        }
    }
}

/// Converts an argument, telling the wrong kind of collection from one whose elements do not agree.
pub fn converted(arg: &Value, index: usize, wanted: Type) -> Outcome {
    convert(arg, &wanted).ok_or_else(|| {
        let is_right_kind = matches!(
            (arg.shape(), wanted.shape()),
            (Shape::Sequence | Shape::Set, Shape::Sequence | Shape::Set) | (Shape::Mapping, Shape::Mapping)
        );
        if is_right_kind && wanted.has_any() { Refusal::Mixed } else { Refusal::Argument { index, wanted } }
    })
}

/// Refuses an argument that is surely not a list or tuple.
pub fn require_sequence(arg: &Value, index: usize) -> Result<(), Refusal> {
    require(matches!(arg.shape(), Shape::Unknown | Shape::Sequence), index, Type::list)
}

/// Refuses an argument that is surely not a list, tuple or set.
pub fn require_elements(arg: &Value, index: usize) -> Result<(), Refusal> {
    require(matches!(arg.shape(), Shape::Unknown | Shape::Sequence | Shape::Set), index, Type::list)
}

/// Refuses an argument that is surely not a map or object.
pub fn require_mapping(arg: &Value, index: usize) -> Result<(), Refusal> {
    require(matches!(arg.shape(), Shape::Unknown | Shape::Mapping), index, Type::map)
}

fn require(fits: bool, index: usize, collection: fn(Type) -> Type) -> Result<(), Refusal> {
    if fits { Ok(()) } else { Err(Refusal::Argument { index, wanted: collection(Type::Any) }) }
}

/// The content of an argument that its parameter and a strict body have made a known string.
pub fn text(arg: &Value) -> &str {
    arg.as_str().unwrap_or_default()
}

/// The same for a number.
pub fn number(arg: &Value) -> f64 {
    arg.as_number().unwrap_or_default()
}

/// A number that must be whole. An unknown one reads as zero.
pub fn whole(arg: &Value) -> Result<i64, Refusal> {
    let number = number(arg);
    if number.fract() == 0.0 { Ok(number as i64) } else { Err(Refusal::Value("needs a whole number")) }
}

pub fn unknown(ty: Type) -> Outcome {
    Ok(Value::unknown(ty))
}

pub fn text_or_unknown(text: Option<String>) -> Outcome {
    Ok(text.map_or(Value::unknown(Type::String), Value::string))
}

/// The members of a tuple, list or set where its length is known, if only from its type.
pub fn spread(arg: &Value) -> Option<Cow<'_, [Value]>> {
    match &arg.kind {
        Kind::Unknown(Type::Tuple(types)) => Some(types.iter().cloned().map(Value::unknown).collect()),
        _ => arg.elements().map(Cow::Borrowed),
    }
}
