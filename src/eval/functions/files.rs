//! Paths, files and templates.

use super::signature::Body::{Hosted, Strict};
use super::signature::Parameter::{Any, Text};
use super::signature::{Function, require_mapping, text, unknown};
use super::{FileContent, Host, Outcome, Refusal};
use crate::value::{Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("basename", &[Text], Strict(Text, basename)),
    Function::new("dirname", &[Text], Strict(Text, dirname)),
    Function::new("file", &[Text], Hosted(file)),
    Function::new("fileexists", &[Text], Hosted(fileexists)),
    Function::new("templatefile", &[Text, Any], Hosted(templatefile)),
    Function::new("templatestring", &[Text, Any], Hosted(templatestring)),
];

const NOT_UTF8: Refusal = Refusal::Value("takes only UTF-8, and this file has another encoding");

fn basename(args: &[Value]) -> Outcome {
    let path = text(&args[0]);
    let last = path.rsplit('/').find(|part| !part.is_empty());
    Ok(Value::string(last.unwrap_or(if path.is_empty() { "." } else { "/" })))
}

fn dirname(args: &[Value]) -> Outcome {
    let path = text(&args[0]);
    let is_absolute = path.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in path.rsplit_once('/').map_or("", |(folder, _)| folder).split('/') {
        match part {
            "" | "." => {}
            ".." if is_absolute || parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    let folder = format!("{}{}", if is_absolute { "/" } else { "" }, parts.join("/"));
    Ok(Value::string(if folder.is_empty() { "." } else { &folder }))
}

fn read(path: &Value, host: &mut dyn Host) -> FileContent {
    path.as_str().map_or(FileContent::Unknown, |path| host.file(path))
}

/// An absent file is no refusal: a build step may write it before the engine runs.
fn file(args: &[Value], host: &mut dyn Host) -> Outcome {
    match read(&args[0], host) {
        FileContent::Text(content) => Ok(Value::string(content)),
        FileContent::NotUtf8 => Err(NOT_UTF8),
        FileContent::Absent | FileContent::Unknown => unknown(Type::String),
    }
}

fn fileexists(args: &[Value], host: &mut dyn Host) -> Outcome {
    match read(&args[0], host) {
        FileContent::Text(_) | FileContent::NotUtf8 => Ok(Value::bool(true)),
        FileContent::Absent => Ok(Value::bool(false)),
        FileContent::Unknown => unknown(Type::Bool),
    }
}

/// A template that is one interpolation gives that value as it is, so the result need not be a string.
fn templatefile(args: &[Value], host: &mut dyn Host) -> Outcome {
    require_mapping(&args[1], 1)?;
    match read(&args[0], host) {
        FileContent::Text(template) => host.render(&template, &args[1]),
        FileContent::NotUtf8 => Err(NOT_UTF8),
        FileContent::Absent | FileContent::Unknown => Ok(Value::UNKNOWN),
    }
}

/// Terraform converts the result to a string and OpenTofu does not, so only a string is certain.
fn templatestring(args: &[Value], host: &mut dyn Host) -> Outcome {
    require_mapping(&args[1], 1)?;
    let rendered = args[0].as_str().map(|template| host.render(template, &args[1])).transpose()?;
    Ok(rendered.filter(|rendered| rendered.ty() == Type::String).unwrap_or(Value::UNKNOWN))
}
