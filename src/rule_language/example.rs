//! A rule's `test` blocks.

use super::definition::Claim;
use super::reader::{Read, Reader};
use crate::source::{FileId, Source};
use crate::syntax::{Block, Document, Expr};
use crate::terraform::FileRole;

#[derive(Clone)]
pub struct Example {
    /// The line of the rule file on which it starts.
    pub line: usize,
    pub form: Form,
    /// A whole `main.tf`.
    pub before: String,
    /// `None` if nothing may change.
    pub after: Option<String>,
    /// How many findings `before` has. Any number will do where `after` shows that the rule matched.
    pub findings: Option<usize>,
    /// Whether the fixes must all be safe, or one must be unsafe.
    pub is_safe: Option<bool>,
}

/// How an example is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// It is tried as the value of an output, and its layout does not count.
    Expression,
    File,
}

impl Example {
    pub(super) fn read(reader: &Reader, block: &Block) -> Read<Self> {
        reader.labels::<0>(block)?;
        reader.allow(&block.body, &["before", "after", "findings", "safety"], &[])?;
        let before = reader.required(block, "before")?;
        let (form, after) = (form_of(reader, before), block.body.value("after"));
        if let Some(after) = after.filter(|after| form_of(reader, after) != form) {
            return Err(reader.error(after.span, "`before` and `after` must both be heredocs, or both expressions"));
        }
        let count = |expr: &Expr| {
            reader.text(expr.span).parse().map_err(|_| reader.error(expr.span, "expected a whole number"))
        };
        let claim = block.body.value("safety").map(|safety| Claim::read(reader, safety)).transpose()?;
        Ok(Self {
            line: reader.document().source.position(block.span.start).line,
            form,
            before: file_text(reader, before)?,
            after: after.map(|after| file_text(reader, after)).transpose()?,
            findings: match block.body.value("findings") {
                Some(findings) => Some(count(findings)?),
                None if after.is_none() => Some(0),
                None => None,
            },
            is_safe: claim.map(|claim| claim == Claim::Safe),
        })
    }

    /// Whether it shows code that the rule is about.
    pub fn is_match(&self) -> bool {
        self.findings != Some(0)
    }
}

fn form_of(reader: &Reader, expr: &Expr) -> Form {
    if reader.text(expr.span).starts_with("<<") { Form::File } else { Form::Expression }
}

/// A heredoc is taken as it is written, so that the code in it needs no escapes.
fn file_text(reader: &Reader, expr: &Expr) -> Read<String> {
    let written = reader.text(expr.span);
    if form_of(reader, expr) == Form::Expression {
        let written = written.replace("\r\n", "\n");
        return Ok(format!("output \"example\" {{\n  value = {written}\n}}\n"));
    }
    let mut lines: Vec<&str> = written.lines().skip(1).collect();
    lines.pop();
    let indents = lines.iter().filter(|line| !line.trim().is_empty());
    let indent = indents.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    let text: String = lines.iter().flat_map(|line| [line.get(indent..).unwrap_or_default(), "\n"]).collect();
    let parsed = Document::parse(FileId::DETACHED, Source::new("main.tf", text.clone()), &FileRole::Configuration);
    match &parsed.error {
        Some(error) => {
            let line = parsed.source.position(error.span.start).line;
            Err(reader.error(expr.span, format!("line {line} of this example does not parse: {error}")))
        }
        None => Ok(text),
    }
}
