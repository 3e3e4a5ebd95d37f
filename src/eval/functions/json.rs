//! JSON.

use std::fmt::{self, Write};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::signature::Body::Strict;
use super::signature::Parameter::{Any, Nullable, Text};
use super::signature::{Function, text, text_or_unknown};
use super::{Outcome, Refusal};
use crate::source::exact_number;
use crate::syntax::BYTE_ORDER_MARK;
use crate::value::{Kind, MAX_TEXT, Type, Value, normalized};

pub const FUNCTIONS: &[Function] = &[
    Function::new("jsondecode", &[Text], Strict(Any, jsondecode)),
    Function::new("jsonencode", &[Nullable], Strict(Text, |args| text_or_unknown(encode(&args[0])))),
];

/// Each level reads its text again, so this bounds the work as well as the stack.
const MAX_NESTING: usize = 64;

fn jsondecode(args: &[Value]) -> Outcome {
    match serde_json::from_str::<&RawValue>(text(&args[0])) {
        Ok(raw) => Ok(decode(raw, 0).unwrap_or(Value::UNKNOWN)),
        // The engines overlook a stray closing bracket after the value.
        Err(error) if error.to_string().starts_with("trailing characters") => Ok(Value::UNKNOWN),
        Err(_) if text(&args[0]).starts_with(BYTE_ORDER_MARK) => {
            Err(Refusal::Value("takes no byte order mark, and this text starts with one"))
        }
        Err(_) => Err(Refusal::Value("needs valid JSON")),
    }
}

/// Works on raw text so as to see every digit of a number, and every repeat of a key.
fn decode(raw: &RawValue, depth: usize) -> Option<Value> {
    let source = raw.get();
    if depth >= MAX_NESTING {
        return None;
    }
    Some(match source.bytes().next()? {
        b'n' => Value::null(Type::Any),
        first @ (b't' | b'f') => Value::bool(first == b't'),
        b'"' => Value::string(serde_json::from_str::<String>(source).ok()?),
        b'[' => {
            let elements: Vec<&RawValue> = serde_json::from_str(source).ok()?;
            Value::tuple(elements.into_iter().map(|element| decode(element, depth + 1)).collect::<Option<_>>()?)
        }
        b'{' => {
            let pairs = serde_json::Deserializer::from_str(source).deserialize_map(Pairs).ok()?;
            let entries = pairs.iter().map(|(key, raw)| Some((normalized(key.into()), decode(raw, depth + 1)?)));
            // A repeated key is an error or not, depending on the types of its values.
            Some(Value::object(entries.collect::<Option<_>>()?)).filter(|it| it.members().count() == pairs.len())?
        }
        _ => Value::number_or_unknown(exact_number(source)),
    })
}

struct Pairs;

impl<'de> Visitor<'de> for Pairs {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// `None` where a part is unknown or the text would be too long.
pub fn encode(value: &Value) -> Option<String> {
    let mut json = String::new();
    write_value(value, &mut json).map(|()| json)
}

fn write_value(value: &Value, json: &mut String) -> Option<()> {
    match &value.kind {
        Kind::Unknown(_) | Kind::Partial(_) => return None,
        Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) => _ = write!(json, "{value}"),
        Kind::String(text) => write_string(text, json),
        _ => {
            let entries = value.entries();
            json.push(if entries.is_some() { '{' } else { '[' });
            for (index, member) in value.members().enumerate() {
                if index > 0 {
                    json.push(',');
                }
                if let Some(entries) = entries {
                    write_string(&entries[index].0, json);
                    json.push(':');
                }
                write_value(member, json)?;
            }
            json.push(if entries.is_some() { '}' } else { ']' });
        }
    }
    if json.len() <= MAX_TEXT { Some(()) } else { None }
}

/// The engines also escape what would be unsafe inside HTML.
fn write_string(text: &str, json: &mut String) {
    json.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => json.extend(['\\', c]),
            '\n' => json.push_str("\\n"),
            '\r' => json.push_str("\\r"),
            '\t' => json.push_str("\\t"),
            '\u{8}' => json.push_str("\\b"),
            '\u{c}' => json.push_str("\\f"),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => _ = write!(json, "\\u{:04x}", u32::from(c)),
            _ => json.push(c),
        }
    }
    json.push('"');
}
