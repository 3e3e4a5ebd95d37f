//! Functions on strings. Positions and lengths count grapheme clusters, as the engines do.

use unicode_segmentation::UnicodeSegmentation;

use super::signature::Body::{Lenient, Strict};
use super::signature::Parameter::{Bool, Number, Text, Texts};
use super::signature::{Function, text, text_or_unknown, unknown, whole};
use super::{Outcome, Refusal, regex};
use crate::value::{MAX_SIZE, MAX_TEXT, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("chomp", &[Text], Strict(Text, |args| string(text(&args[0]).trim_end_matches(['\r', '\n'])))),
    Function::new("endswith", &[Text, Text], Strict(Bool, |args| test(args, |text, part| text.ends_with(part)))),
    Function::new("indent", &[Number, Text], Strict(Text, indent)),
    Function::new("join", &[Text, Texts], Lenient(join)).at_least(2),
    Function::new("lower", &[Text], Strict(Text, |args| recase(text(&args[0]), char::to_lowercase))),
    Function::new("replace", &[Text, Text, Text], Strict(Text, replace)),
    Function::new("split", &[Text, Text], Strict(Texts, split)),
    Function::new("startswith", &[Text, Text], Strict(Bool, |args| test(args, |text, part| text.starts_with(part)))),
    Function::new("strcontains", &[Text, Text], Strict(Bool, |args| test(args, |text, part| text.contains(part)))),
    Function::new("strrev", &[Text], Strict(Text, strrev)),
    Function::new("substr", &[Text, Number, Number], Strict(Text, substr)),
    Function::new("title", &[Text], Strict(Text, title)),
    Function::new("trim", &[Text, Text], Strict(Text, trim)),
    Function::new("trimprefix", &[Text, Text], Strict(Text, |args| strip(args, |text, part| text.strip_prefix(part)))),
    Function::new("trimspace", &[Text], Strict(Text, |args| string(text(&args[0]).trim()))),
    Function::new("trimsuffix", &[Text, Text], Strict(Text, |args| strip(args, |text, part| text.strip_suffix(part)))),
    Function::new("upper", &[Text], Strict(Text, |args| recase(text(&args[0]), char::to_uppercase))),
];

fn string(text: &str) -> Outcome {
    Ok(Value::string(text))
}

fn test(args: &[Value], holds: fn(&str, &str) -> bool) -> Outcome {
    Ok(Value::bool(holds(text(&args[0]), text(&args[1]))))
}

fn strip(args: &[Value], stripped: for<'a> fn(&'a str, &str) -> Option<&'a str>) -> Outcome {
    stripped(text(&args[0]), text(&args[1])).map_or_else(|| Ok(args[0].clone()), string)
}

fn trim(args: &[Value]) -> Outcome {
    let mut cut: Vec<char> = text(&args[1]).chars().collect();
    cut.sort_unstable();
    string(text(&args[0]).trim_matches(|c| cut.binary_search(&c).is_ok()))
}

/// The engines map one character to one. Where Unicode's full mapping gives more, as for `ß`, theirs is another.
fn recase<Mapped: ExactSizeIterator<Item = char>>(text: &str, change: fn(char) -> Mapped) -> Outcome {
    text_or_unknown(text.chars().map(|c| Some(change(c)).filter(|mapped| mapped.len() == 1)?.next()).collect())
}

fn title(args: &[Value]) -> Outcome {
    let mut starts_word = true;
    let titled = text(&args[0]).chars().map(|c| {
        let is_first = starts_word;
        starts_word = if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() };
        // Beyond ASCII, title case is not always upper case.
        if !is_first {
            Some(c)
        } else if c.is_ascii() || !c.is_alphabetic() {
            Some(c.to_ascii_uppercase())
        } else {
            None
        }
    });
    text_or_unknown(titled.collect())
}

fn strrev(args: &[Value]) -> Outcome {
    Ok(Value::string(text(&args[0]).graphemes(true).rev().collect::<String>()))
}

fn substr(args: &[Value]) -> Outcome {
    let (offset, length) = (whole(&args[1])?, whole(&args[2])?);
    let clusters = || text(&args[0]).graphemes(true);
    let start = if offset < 0 { offset + clusters().count() as i64 } else { offset };
    // With a negative offset the engines take a length of zero for "the rest".
    let length = if length < 0 || (length == 0 && offset < 0) { usize::MAX } else { length as usize };
    Ok(Value::string(clusters().skip(start.max(0) as usize).take(length).collect::<String>()))
}

fn indent(args: &[Value]) -> Outcome {
    let width = usize::try_from(whole(&args[0])?).map_err(|_| Refusal::Value("cannot indent by a negative number"))?;
    if width > MAX_TEXT {
        return unknown(Type::String);
    }
    text_or_unknown(replaced(text(&args[1]), "\n", &format!("\n{}", " ".repeat(width))))
}

fn replace(args: &[Value]) -> Outcome {
    let (subject, search, replacement) = (text(&args[0]), text(&args[1]), text(&args[2]));
    match search.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(pattern) => regex::replace(subject, pattern, replacement),
        None => text_or_unknown(replaced(subject, search, replacement)),
    }
}

fn replaced(subject: &str, search: &str, replacement: &str) -> Option<String> {
    let growth = subject.matches(search).count().saturating_mul(replacement.len().saturating_sub(search.len()));
    if growth <= MAX_TEXT { Some(subject.replace(search, replacement)) } else { None }
}

fn split(args: &[Value]) -> Outcome {
    let (separator, subject) = (text(&args[0]), text(&args[1]));
    let parts = subject.split(separator).filter(|part| !(separator.is_empty() && part.is_empty()));
    if parts.clone().count() >= MAX_SIZE as usize {
        return unknown(Type::list(Type::String));
    }
    Ok(Value::list(Type::String, parts.map(Value::string).collect()))
}

fn join(args: &[Value]) -> Outcome {
    if let Some(index) = args.iter().position(|list| list.members().any(Value::is_null)) {
        return Err(Refusal::Null { index });
    }
    if !args.iter().all(Value::is_known) {
        return unknown(Type::String);
    }
    let separator = text(&args[0]);
    let parts: Vec<&str> = args.iter().flat_map(Value::members).map(text).collect();
    let length = parts.iter().fold(0usize, |length, part| length.saturating_add(part.len() + separator.len()));
    text_or_unknown(if length <= MAX_TEXT { Some(parts.join(separator)) } else { None })
}
