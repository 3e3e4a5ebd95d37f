//! Types and values as the language writes them, and as a message describes them.

use std::fmt::{self, Display, Formatter};

use super::{Kind, Step, Type, Value};
use crate::source::quote;

impl Type {
    /// A short description with its article: "a list of strings".
    pub fn describe(&self) -> String {
        let of = |noun: &str| match self.element().noun() {
            Some(element) => format!("a {noun} of {element}s"),
            None => format!("a {noun}"),
        };
        match self {
            Self::Unknown | Self::Any => "a value".to_owned(),
            Self::Object(_) => "an object".to_owned(),
            Self::Tuple(elements) if elements.is_empty() => "an empty list".to_owned(),
            _ => of(self.noun().unwrap_or_default()),
        }
    }

    fn noun(&self) -> Option<&'static str> {
        Some(match self {
            Self::Unknown | Self::Any => return None,
            Self::Bool => "bool",
            Self::Number => "number",
            Self::String => "string",
            Self::List(_) | Self::Tuple(_) | Self::Sequence(_) => "list",
            Self::Set(_) => "set",
            Self::Mapping(mapping) if mapping.element == Self::Unknown => "object",
            Self::Map(_) | Self::Mapping(_) => "map",
            Self::Object(_) => "object",
        })
    }
}

impl Value {
    /// What kind of value this is. It tells nothing of the content, which may be secret.
    pub fn describe(&self) -> String {
        match self.ty() {
            _ if self.is_null() => "null".to_owned(),
            Type::Mapping(mapping) if mapping.element == Type::Unknown => "an object".to_owned(),
            ty => ty.describe(),
        }
    }
}

/// A path as a reference would write it: `[0].ports["web"]`.
pub fn path_text(path: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Attribute(name) => format!(".{name}"),
        Step::Key(key) => format!("[{}]", quote(key)),
        Step::Index(index) => format!("[{index}]"),
    };
    path.iter().map(step).collect()
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("unknown"),
            Self::Any => f.write_str("any"),
            Self::Bool => f.write_str("bool"),
            Self::Number => f.write_str("number"),
            Self::String => f.write_str("string"),
            Self::List(element) => write!(f, "list({element})"),
            Self::Set(element) => write!(f, "set({element})"),
            Self::Map(element) => write!(f, "map({element})"),
            Self::Sequence(element) => write!(f, "list-or-tuple({element})"),
            Self::Mapping(mapping) => write!(f, "map-or-object({})", mapping.element),
            Self::Tuple(elements) => write!(f, "tuple([{}])", joined(elements.iter().map(Self::to_string))),
            Self::Object(fields) => {
                write!(f, "object({})", braced(fields.iter().map(|field| entry(&field.name, &field.ty))))
            }
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Unknown(_) => f.write_str("(unknown)"),
            Kind::Null(_) => f.write_str("null"),
            Kind::Bool(value) => write!(f, "{value}"),
            Kind::Number(number) => write!(f, "{number}"),
            Kind::String(text) => f.write_str(&quote(text)),
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => {
                write!(f, "[{}]", joined(items.iter().map(Self::to_string)))
            }
            Kind::Object(items) | Kind::Map(items) | Kind::Partial(items) => {
                let more = if let Kind::Partial(_) = self.kind { Some("...".to_owned()) } else { None };
                f.write_str(&braced(items.iter().map(|(key, value)| entry(key, value)).chain(more)))
            }
        }
    }
}

fn entry(key: &str, value: &impl Display) -> String {
    let is_plain = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
        && key != "for";
    format!("{} = {value}", if is_plain { key.to_owned() } else { quote(key) })
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

fn braced(parts: impl Iterator<Item = String>) -> String {
    Some(joined(parts)).filter(|text| !text.is_empty()).map_or_else(|| "{}".to_owned(), |text| format!("{{ {text} }}"))
}
