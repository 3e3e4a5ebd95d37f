//! Searching and replacing with regular expressions.

use regex::{Captures, Regex};

use super::pattern::compile;
use super::signature::Body::Lenient;
use super::signature::Parameter::Text;
use super::signature::{Function, unknown};
use super::{Outcome, Refusal};
use crate::value::{Field, MAX_TEXT, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("regex", &[Text, Text], Lenient(regex)),
    Function::new("regexall", &[Text, Text], Lenient(regexall)),
];

/// Each match may scan the rest of the text, so their number times its length bounds the work.
const MAX_SCANNED: usize = 1 << 28;

fn regex(args: &[Value]) -> Outcome {
    let Some(regex) = args[0].as_str().map_or(Ok(None), compile)? else { return Ok(Value::UNKNOWN) };
    let ty = match_type(&regex)?;
    let Some(subject) = args[1].as_str() else { return unknown(ty) };
    let captures = regex.captures(subject).ok_or(Refusal::Value("finds no match"))?;
    Ok(match_value(&captures, &ty))
}

fn regexall(args: &[Value]) -> Outcome {
    let Some(regex) = args[0].as_str().map_or(Ok(None), compile)? else { return unknown(Type::list(Type::Unknown)) };
    let ty = match_type(&regex)?;
    let Some(matches) = args[1].as_str().and_then(|subject| all_matches(&regex, subject)) else {
        return unknown(Type::list(ty));
    };
    Ok(Value::list(ty.clone(), matches.iter().map(|captures| match_value(captures, &ty)).collect()))
}

fn all_matches<'a>(regex: &Regex, subject: &'a str) -> Option<Vec<Captures<'a>>> {
    let limit = MAX_SCANNED / (subject.len() + 1) / regex.captures_len();
    let matches: Vec<_> = regex.captures_iter(subject).take(limit + 1).collect();
    if matches.len() <= limit { Some(matches) } else { None }
}

/// A match is a string, a tuple of the unnamed groups, or an object of the named ones.
fn match_type(regex: &Regex) -> Result<Type, Refusal> {
    let groups = regex.captures_len() - 1;
    let fields: Vec<Field> =
        regex.capture_names().flatten().map(|name| Field::new(name.into(), Type::String)).collect();
    match fields.len() {
        0 if groups == 0 => Ok(Type::String),
        0 => Ok(Type::Tuple(std::iter::repeat_n(Type::String, groups).collect())),
        named if named == groups => Ok(Type::object(fields)),
        _ => Err(Refusal::Value("cannot mix named and unnamed groups")),
    }
}

fn match_value(captures: &Captures, ty: &Type) -> Value {
    let group = |found: Option<regex::Match>| found.map_or(Value::null(Type::String), |it| Value::string(it.as_str()));
    match ty {
        Type::Tuple(_) => Value::tuple(captures.iter().skip(1).map(group).collect()),
        Type::Object(fields) => {
            Value::object(fields.iter().map(|field| (field.name.clone(), group(captures.name(&field.name)))).collect())
        }
        _ => group(captures.get(0)),
    }
}

/// `replace` with a pattern between slashes.
pub fn replace(subject: &str, pattern: &str, replacement: &str) -> Outcome {
    let regex = compile(pattern)?;
    let regex = if has_plain_references(replacement) { regex } else { None };
    let Some(matches) = regex.and_then(|regex| all_matches(&regex, subject)) else { return unknown(Type::String) };
    let references = replacement.matches('$').count();
    let (mut result, mut done, mut work) = (String::new(), 0, 0usize);
    for captures in matches {
        let found = captures.get_match();
        work = work.saturating_add(replacement.len()).saturating_add(references.saturating_mul(found.len()));
        if work > MAX_TEXT {
            return unknown(Type::String);
        }
        result.push_str(&subject[done..found.start()]);
        captures.expand(replacement, &mut result);
        done = found.end();
    }
    Ok(Value::string(result + &subject[done..]))
}

/// Whether each `$` reads the same in both dialects. They differ on `$01`, `${a b}` and letters beyond ASCII.
fn has_plain_references(replacement: &str) -> bool {
    replacement.split('$').skip(1).all(|after| {
        let name = after.strip_prefix('{').unwrap_or(after);
        let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let length = name.len() - rest.len();
        let is_closed = !after.starts_with('{') || (length > 0 && rest.starts_with('}'));
        is_closed && !rest.starts_with(char::is_alphanumeric) && !(length > 1 && name.starts_with('0'))
    })
}
