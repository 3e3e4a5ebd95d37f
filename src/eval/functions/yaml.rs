//! YAML. Parsers differ at the edges of the format, so anything unusual is unknown and nothing is refused.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::Outcome;
use super::signature::Body::Strict;
use super::signature::Parameter::{Any, Nullable, Text};
use super::signature::{Function, text, text_or_unknown};
use crate::source::exact_number;
use crate::syntax::BYTE_ORDER_MARK;
use crate::value::{Kind, MAX_SIZE, MAX_TEXT, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("yamldecode", &[Text], Strict(Any, |args| Ok(decode(text(&args[0])).unwrap_or(Value::UNKNOWN)))),
    Function::new("yamlencode", &[Nullable], Strict(Text, yamlencode)),
];

const MAX_NESTING: usize = 64;
/// The engines fold a string at a space beyond this column.
const FOLD_COLUMN: usize = 80;

fn decode(source: &str) -> Option<Value> {
    let source = source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source);
    let is_unusual = |c: char| (c.is_control() && !"\n\r\t".contains(c)) || "\u{2028}\u{2029}\u{feff}".contains(c);
    // The engines predate the escape `\/`, and refuse it between double quotes.
    let has_escaped_slash = source.lines().any(|line| line.split_once('"').is_some_and(|it| it.1.contains("\\/")));
    if source.contains(is_unusual) || has_escaped_slash {
        return None;
    }
    let parser = Parser::new_from_str(source);
    let mut decoder = Decoder { parser, anchors: FxHashMap::default(), ends_line: source.ends_with('\n'), merged: 0 };
    let (Event::StreamStart, Event::DocumentStart(_)) = (decoder.next()?, decoder.next()?) else { return None };
    let root = decoder.next()?;
    let value = decoder.node(root, 0)?;
    if matches!((decoder.next()?, decoder.next()?), (Event::DocumentEnd, Event::StreamEnd)) {
        Some(value)
    } else {
        None
    }
}

struct Decoder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// An alias shares its anchor's value, so it costs nothing however large that is.
    anchors: FxHashMap<usize, Value>,
    ends_line: bool,
    /// The entries copied by `<<` so far. Unlike an alias, each costs memory.
    merged: usize,
}

impl<'a> Decoder<'a> {
    fn next(&mut self) -> Option<Event<'a>> {
        Some(self.parser.next()?.ok()?.0)
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Option<Value> {
        let (value, anchor) = match event {
            _ if depth > MAX_NESTING => return None,
            Event::Alias(anchor) => return self.anchors.get(&anchor).cloned(),
            // Between brackets the engines read these as the start of a key or value.
            Event::Scalar(text, ScalarStyle::Plain, ..) if text.starts_with(['?', ':']) => (Value::UNKNOWN, 0),
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (plain_scalar(&text), anchor),
            // Parsers disagree on the last line break of a block that the end of the text cuts short.
            Event::Scalar(text, ScalarStyle::Literal | ScalarStyle::Folded, anchor, None)
                if !self.ends_line || text.trim().is_empty() =>
            {
                (Value::unknown(Type::String), anchor)
            }
            Event::Scalar(text, _, anchor, None) => (Value::string(text), anchor),
            Event::SequenceStart(anchor, None) => (self.sequence(depth + 1)?, anchor),
            Event::MappingStart(anchor, None) => (self.mapping(depth + 1)?, anchor),
            _ => return None,
        };
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Some(value)
    }

    fn sequence(&mut self, depth: usize) -> Option<Value> {
        let mut elements = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return Some(Value::tuple(elements)),
                event => elements.push(self.node(event, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Option<Value> {
        let mut entries = Vec::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd => return Some(Value::object(entries)),
                Event::Scalar(text, ScalarStyle::Plain, 0, None) if text == "<<" => None,
                event => Some(self.node(event, depth)?.to_text().filter(|key| key != "<<")?),
            };
            let event = self.next()?;
            let value = self.node(event, depth)?;
            if let Some(key) = key {
                entries.push((key, value));
            } else {
                if self.merged >= MAX_SIZE as usize {
                    return None;
                }
                let merged = value.entries()?;
                self.merged += merged.len();
                entries.extend_from_slice(merged);
            }
        }
    }
}

fn plain_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return Value::null(Type::Any),
        "true" | "True" | "TRUE" | "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => return Value::bool(true),
        "false" | "False" | "FALSE" | "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => {
            return Value::bool(false);
        }
        _ => {}
    }
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    if is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0')) {
        return Value::number_or_unknown(exact_number(text));
    }
    // Other bases, exponents, separators, dates and infinities each have rules of their own.
    let may_be_number = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == '_')
        && unsigned.matches('.').count() < 2
        && unsigned.chars().all(|c| c.is_ascii_hexdigit() || "xXoO_+-.".contains(c));
    let may_be_date = text.split_once('-').is_some_and(|(year, _)| year.len() == 4 && is_digits(year));
    let is_special = [".inf", ".nan", "<<"].iter().any(|special| unsigned.eq_ignore_ascii_case(special));
    if may_be_number || may_be_date || is_special { Value::UNKNOWN } else { Value::string(text) }
}

fn yamlencode(args: &[Value]) -> Outcome {
    let mut yaml = String::new();
    let written = write_node(&args[0], 0, &mut yaml);
    // A document that is one unquoted scalar is closed explicitly.
    if matches!(args[0].kind, Kind::Null(_) | Kind::Bool(_) | Kind::Number(_)) {
        yaml.push_str("...\n");
    }
    text_or_unknown(written.map(|()| yaml))
}

/// Writes from the current column to the end of a line. Further lines are indented by `indent`.
fn write_node(value: &Value, indent: usize, yaml: &mut String) -> Option<()> {
    if value.members().next().is_none() {
        match value.as_str() {
            Some(text) => write_string(text, yaml)?,
            None => yaml.push_str(&value.to_string()),
        }
        yaml.push('\n');
    }
    for (index, member) in value.members().enumerate() {
        let new_line = |yaml: &mut String, indent| yaml.extend(std::iter::repeat_n(' ', indent));
        new_line(yaml, if index == 0 { 0 } else { indent });
        let mut inner = indent + 2;
        if let Some(entries) = value.entries() {
            write_string(Some(&entries[index].0).filter(|key| key.len() < FOLD_COLUMN)?, yaml)?;
            if member.members().next().is_some() {
                inner = if member.entries().is_some() { inner } else { indent };
                yaml.push_str(":\n");
                new_line(yaml, inner);
            } else {
                yaml.push_str(": ");
            }
        } else {
            yaml.push_str("- ");
        }
        write_node(member, inner, yaml)?;
    }
    if yaml.len() <= MAX_TEXT { Some(()) } else { None }
}

/// `None` for a string that the engines would escape, fold or write as a block.
fn write_string(text: &str, yaml: &mut String) -> Option<()> {
    let column = yaml.len() - yaml.rfind('\n').map_or(0, |end| end + 1);
    let quoted = format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let is_folded = quoted.rfind(' ').is_some_and(|space| column + space >= FOLD_COLUMN);
    if is_folded || !text.chars().all(|c| matches!(c, ' '..='~' | '\u{a1}'..='\u{2027}')) {
        return None;
    }
    yaml.push_str(&quoted);
    Some(())
}
