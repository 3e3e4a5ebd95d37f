//! `format` and `formatlist`.

use unicode_segmentation::UnicodeSegmentation;

use super::signature::Body::Lenient;
use super::signature::Parameter::{Nullable, Text};
use super::signature::{Function, converted, spread, text_or_unknown, unknown, whole};
use super::{Outcome, Refusal, json};
use crate::source::exact_result;
use crate::value::{Kind, MAX_TEXT, Shape, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("format", &[Text, Nullable], Lenient(format)).at_least(1),
    Function::new("formatlist", &[Text, Nullable], Lenient(formatlist)).at_least(1),
];

/// The largest width or precision that tfmod writes out.
const MAX_WIDTH: usize = 4096;
const MALFORMED: Refusal = Refusal::Value("needs a valid format string");

fn format(args: &[Value]) -> Outcome {
    let Some(template) = args[0].as_str() else { return unknown(Type::String) };
    text_or_unknown(render(template, &args[1..])?)
}

fn formatlist(args: &[Value]) -> Outcome {
    let unknown_list = || unknown(Type::list(Type::String));
    let values = &args[1..];
    let columns: Vec<_> = values.iter().map(spread).collect();
    let mut lengths = columns.iter().flatten().map(|column| column.len());
    let length = lengths.next();
    let is_open = |value: &Value| value.is_unknown() && !matches!(value.shape(), Shape::Primitive | Shape::Mapping);
    if values.iter().any(is_open) {
        return unknown_list();
    }
    if lengths.any(|other| Some(other) != length) {
        return Err(Refusal::Value("needs lists of the same length"));
    }
    let Some(template) = args[0].as_str() else { return unknown_list() };
    let (mut lines, mut work) = (Vec::new(), 0);
    for position in 0..length.unwrap_or(1) {
        let cells =
            values.iter().zip(&columns).map(|(value, column)| column.as_ref().map_or(value, |it| &it[position]));
        let line = render(template, &cells.cloned().collect::<Vec<_>>())?;
        work += template.len() + line.as_ref().map_or(0, String::len);
        if work > MAX_TEXT {
            return unknown_list();
        }
        lines.push(text_or_unknown(line)?);
    }
    Ok(Value::list(Type::String, lines))
}

/// `None` where the text is unknown. The rest of the template is still checked then.
fn render(template: &str, values: &[Value]) -> Result<Option<String>, Refusal> {
    let mut output = Some(String::new());
    let mut append = |piece: Option<&str>| {
        output = output.take().zip(piece).map(|(text, piece)| text + piece).filter(|text| text.len() <= MAX_TEXT);
        output.is_some()
    };
    let (mut rest, mut next, mut used) = (template, 0, 0);
    while let Some((literal, after)) = rest.split_once('%') {
        let is_wanted = append(Some(literal));
        rest = after;
        if let Some(after) = rest.strip_prefix('%') {
            append(Some("%"));
            rest = after;
            continue;
        }
        let verb = Verb::parse(&mut rest)?;
        let position = verb.position.unwrap_or(next);
        let value = values.get(position).ok_or(Refusal::Value("has fewer values than its format string uses"))?;
        let operand = verb.operand(value, position + 1)?;
        let written = if is_wanted { verb.write(&operand) } else { None };
        append(written.as_deref());
        next = position + 1;
        used = used.max(next);
    }
    if used < values.len() {
        return Err(Refusal::Value("has more values than its format string uses"));
    }
    append(Some(rest));
    Ok(output)
}

/// One `%` sequence: `%[flags][width][.precision][[position]]letter`.
struct Verb<'a> {
    flags: &'a str,
    width: Option<usize>,
    precision: Option<usize>,
    position: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    fn parse(rest: &mut &'a str) -> Result<Self, Refusal> {
        fn take<'a>(rest: &mut &'a str, belongs: fn(char) -> bool) -> &'a str {
            let taken;
            (taken, *rest) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
            taken
        }
        let count = |rest: &mut &str| {
            let digits = take(rest, |c| c.is_ascii_digit());
            if !digits.is_empty() { Some(digits.parse().unwrap_or(usize::MAX)) } else { None }
        };
        let skip = |rest: &mut &str, mark: char| rest.strip_prefix(mark).map(|after| *rest = after).is_some();
        let flags = take(rest, |c| "0#-+ ".contains(c));
        let width = count(rest);
        let precision = if skip(rest, '.') { Some(count(rest).unwrap_or(0)) } else { None };
        let mut position = None;
        if skip(rest, '[') {
            let has_leading_zero = rest.starts_with('0');
            let written = count(rest).ok_or(MALFORMED)?;
            if has_leading_zero || !skip(rest, ']') {
                return Err(MALFORMED);
            }
            position = Some(written - 1);
        }
        let letter = rest.chars().next().filter(|letter| "vtbdoxXeEfgGsq".contains(*letter)).ok_or(MALFORMED)?;
        *rest = &rest[1..];
        Ok(Self { flags, width, precision, position, letter })
    }

    /// The value, converted to the type that the letter takes.
    fn operand(&self, value: &Value, index: usize) -> Outcome {
        match self.letter {
            'v' => Ok(value.clone()),
            _ if value.is_null() => Err(Refusal::Null { index }),
            't' => converted(value, index, Type::Bool),
            's' | 'q' => converted(value, index, Type::String),
            'e' | 'E' | 'f' | 'g' | 'G' => converted(value, index, Type::Number),
            _ => converted(value, index, Type::Number).and_then(|number| whole(&number).map(|_| number)),
        }
    }

    fn write(&self, operand: &Value) -> Option<String> {
        if self.width.max(self.precision) > Some(MAX_WIDTH) {
            return None;
        }
        match (self.letter, &operand.kind) {
            ('v', Kind::String(text)) if !self.flags.contains('#') => Some(self.pad(text)),
            // Outside this range the engines switch to an exponent.
            ('v', Kind::Number(number)) if *number != 0.0 && !(1e-4..1e6).contains(&number.abs()) => None,
            ('v', _) => Some(self.pad(&json::encode(operand)?)),
            ('t', Kind::Bool(value)) => Some(value.to_string()),
            (_, Kind::String(text)) => {
                let limit = self.precision.filter(|limit| *limit > 0).unwrap_or(usize::MAX);
                let text: String = text.graphemes(true).take(limit).collect();
                Some(self.pad(&if self.letter == 'q' { json::encode(&Value::string(text))? } else { text }))
            }
            (_, Kind::Number(number)) => self.write_number(*number),
            _ => None,
        }
    }

    fn pad(&self, text: &str) -> String {
        let missing = self.width.map_or(0, |width| width.saturating_sub(text.graphemes(true).count()));
        let padding = if self.flags.contains('0') { "0" } else { " " }.repeat(missing);
        if self.flags.contains('-') { format!("{text}{padding}") } else { padding + text }
    }

    fn write_number(&self, number: f64) -> Option<String> {
        let has = |flag: char| self.flags.contains(flag);
        let size = number.abs() as u64;
        let digits = match (self.letter, self.precision) {
            _ if has('#') || (has('-') && has('0')) => return None,
            ('f', precision) => fixed_point(number.abs(), precision.unwrap_or(6))?,
            ('d', None) => size.to_string(),
            ('b', None) => format!("{size:b}"),
            ('o', None) => format!("{size:o}"),
            ('x', None) => format!("{size:x}"),
            ('X', None) => format!("{size:X}"),
            _ => return None,
        };
        let signs = [(number < 0.0, "-"), (has('+'), "+"), (has(' '), " ")];
        let sign = signs.iter().find(|sign| sign.0).map_or("", |sign| sign.1);
        let width = if has('0') { self.width.unwrap_or(0).saturating_sub(sign.len()) } else { 0 };
        Some(self.pad(&format!("{sign}{digits:0>width$}")))
    }
}

/// `None` where the digits depend on how the decimal number was rounded to binary: at a tie, or far out.
fn fixed_point(number: f64, precision: usize) -> Option<String> {
    let shortest = number.to_string();
    let fraction = shortest.split_once('.').map_or("", |(_, fraction)| fraction);
    let is_tie = fraction.len() == precision + 1 && fraction.ends_with('5');
    let digits = format!("{number:.precision$}");
    if exact_result(&[], number).is_some() || (!is_tie && digits.len() <= 15) { Some(digits) } else { None }
}
