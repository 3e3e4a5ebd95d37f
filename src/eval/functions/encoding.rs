//! Base64, URL escapes and CSV.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::signature::Body::Strict;
use super::signature::Parameter::{Any, Text};
use super::signature::{Function, text, text_or_unknown, unknown};
use super::{Outcome, Refusal};
use crate::syntax::BYTE_ORDER_MARK;
use crate::value::{Field, MAX_SIZE, Name, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("base64decode", &[Text], Strict(Text, base64decode)),
    Function::new("base64encode", &[Text], Strict(Text, |args| Ok(Value::string(STANDARD.encode(text(&args[0])))))),
    Function::new("csvdecode", &[Text], Strict(Any, csvdecode)),
    Function::new("urldecode", &[Text], Strict(Text, urldecode)),
    Function::new("urlencode", &[Text], Strict(Text, urlencode)),
];

fn base64decode(args: &[Value]) -> Outcome {
    match STANDARD.decode(text(&args[0]).replace(['\r', '\n'], "")).map(String::from_utf8) {
        Ok(Ok(decoded)) => Ok(Value::string(decoded)),
        Ok(Err(_)) => Err(Refusal::Value("decodes to bytes that are not UTF-8")),
        // The engines overlook stray bits in the last symbol.
        Err(base64::DecodeError::InvalidLastSymbol { .. }) => unknown(Type::String),
        Err(_) => Err(Refusal::Value("needs valid Base64")),
    }
}

fn urlencode(args: &[Value]) -> Outcome {
    let mut encoded = String::new();
    for byte in text(&args[0]).bytes() {
        match byte {
            b' ' => encoded.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => encoded.push(byte.into()),
            _ => _ = write!(encoded, "%{byte:02X}"),
        }
    }
    Ok(Value::string(encoded))
}

fn urldecode(args: &[Value]) -> Outcome {
    let mut bytes = text(&args[0]).bytes();
    let mut decoded = Vec::new();
    while let Some(byte) = bytes.next() {
        let mut digit = || {
            let digit = bytes.next().and_then(|digit| char::from(digit).to_digit(16));
            digit.ok_or(Refusal::Value("needs two hexadecimal digits after each percent sign"))
        };
        decoded.push(match byte {
            b'+' => b' ',
            b'%' => (digit()? * 16 + digit()?) as u8,
            _ => byte,
        });
    }
    text_or_unknown(String::from_utf8(decoded).ok())
}

fn csvdecode(args: &[Value]) -> Outcome {
    let whole = text(&args[0]).replace("\r\n", "\n");
    // The engines take a byte order mark for the start of the first name, and the `csv` crate drops it.
    let source = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&whole);
    let mark = &whole[..whole.len() - source.len()];
    if !mark.is_empty() && source.starts_with('"') {
        return Err(Refusal::Value("takes no byte order mark before a quote, and this text starts so"));
    }
    if !mark.is_empty() && (source.is_empty() || source.starts_with('\n')) {
        return Ok(Value::UNKNOWN);
    }
    // The `csv` crate forgives what the engines refuse or read otherwise.
    if source.contains(['\r', BYTE_ORDER_MARK]) || !is_well_quoted(source) || source.len() > MAX_SIZE as usize {
        return Ok(Value::UNKNOWN);
    }
    let mut records = csv::ReaderBuilder::new().has_headers(false).from_reader(source.as_bytes()).into_records();
    let header = records.next().and_then(Result::ok).ok_or(Refusal::Value("needs a header line"))?;
    let marks = std::iter::once(mark).chain(std::iter::repeat(""));
    let names: Vec<Name> = marks.zip(&header).map(|(mark, name)| Name::from_iter([mark, name])).collect();
    let row_type = Type::object(names.iter().map(|name| Field::new(name.clone(), Type::String)).collect());
    if matches!(&row_type, Type::Object(fields) if fields.windows(2).any(|pair| pair[0].name == pair[1].name)) {
        return Err(Refusal::Value("needs a different name for each column"));
    }
    let rows = records.map(|record| {
        let record = record.map_err(|_| Refusal::Value("needs as many fields in each line as in the header"))?;
        Ok(Value::object(names.iter().cloned().zip(record.iter().map(Value::string)).collect()))
    });
    Ok(Value::list(row_type, rows.collect::<Result<_, _>>()?))
}

/// Whether every quote opens a field, closes one, or is doubled inside one.
fn is_well_quoted(source: &str) -> bool {
    let pieces: Vec<&str> = source.split('"').collect();
    let is_bounded = |(index, outside): (usize, &&str)| {
        outside.is_empty()
            || ((index == 0 || outside.starts_with([',', '\n']))
                && (index + 1 == pieces.len() || outside.ends_with([',', '\n'])))
    };
    pieces.len() % 2 == 1 && pieces.iter().enumerate().step_by(2).all(is_bounded)
}
