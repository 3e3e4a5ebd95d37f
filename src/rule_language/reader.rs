//! Reads the parts of a rule file, with errors that name the place.

use std::sync::Arc;

use crate::source::spelling::nearest;
use crate::source::{Error, FileId, Source, Span};
use crate::syntax::{Block, Body, Document, Expr, Ident, parse_expr};
use crate::terraform::FileRole;

pub type Read<T> = Result<T, Error>;

/// A parsed rule file. Cheap to clone.
#[derive(Clone)]
pub struct Reader(Arc<Document>);

impl Reader {
    pub fn file(source: Source) -> Read<Self> {
        let reader = Self(Arc::new(Document::parse(FileId::DETACHED, source, &FileRole::Variables)));
        match &reader.0.error {
            Some(error) => Err(reader.error(error.span, &error.message)),
            None => Ok(reader),
        }
    }

    /// An expression given on its own. Errors show `label` in place of a path.
    pub fn expression(label: &str, text: &str) -> Read<(Self, Expr)> {
        let source = Source::new(label, text.to_owned());
        let value = parse_expr(text).map_err(|error| error_in(&source, error.span, error.message))?;
        Ok((Self(Arc::new(Document::empty(FileId::DETACHED, source))), value))
    }

    pub fn document(&self) -> &Document {
        &self.0
    }

    pub fn text(&self, span: Span) -> &str {
        self.0.text(span)
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> Error {
        error_in(&self.0.source, span, message)
    }

    /// An error for a name that is not among the `known` ones, with the likeliest of them.
    pub fn unknown(&self, span: Span, what: &str, name: &str, known: &[&str]) -> Error {
        let hint = match nearest(name, known.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None if known.is_empty() => "none is allowed here".to_owned(),
            None => format!("expected one of: {}", known.join(", ")),
        };
        self.error(span, format!("unknown {what} `{name}`; {hint}"))
    }

    /// Refuses any other argument or nested block.
    pub fn allow(&self, body: &Body, arguments: &[&str], blocks: &[&str]) -> Read<()> {
        let mut keys = body.attributes.iter().map(|attribute| &attribute.key);
        if let Some(key) = keys.find(|key| !arguments.contains(&key.name.as_str())) {
            return Err(self.unknown(key.span, "argument", &key.name, arguments));
        }
        match body.blocks.iter().map(|block| &block.kind).find(|kind| !blocks.contains(&kind.name.as_str())) {
            Some(kind) => Err(self.unknown(kind.span, "block", &kind.name, blocks)),
            None => Ok(()),
        }
    }

    /// The block's labels, which must be exactly `N`.
    pub fn labels<'a, const N: usize>(&self, block: &'a Block) -> Read<&'a [Ident; N]> {
        block.labels.as_slice().try_into().map_err(|_| {
            let wanted = match N {
                0 => "no label".to_owned(),
                1 => "one label".to_owned(),
                _ => format!("{N} labels"),
            };
            self.error(block.header(), format!("a `{}` block takes {wanted}", block.kind.name))
        })
    }

    pub fn required<'a>(&self, block: &'a Block, name: &str) -> Read<&'a Expr> {
        let missing = || self.error(block.header(), format!("this `{}` block needs `{name}`", block.kind.name));
        block.body.value(name).ok_or_else(missing)
    }

    pub fn string<'a>(&self, expr: &'a Expr) -> Read<&'a str> {
        expr.as_str().ok_or_else(|| self.error(expr.span, "expected a string of plain text"))
    }

    pub fn optional_string<'a>(&self, body: &'a Body, name: &str) -> Read<Option<&'a str>> {
        body.value(name).map(|expr| self.string(expr)).transpose()
    }

    /// The value that goes with the string `expr`.
    pub fn choice<T: Copy>(&self, expr: &Expr, what: &str, choices: &[(&str, T)]) -> Read<T> {
        let given = self.string(expr)?;
        let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>();
        let chosen = choices.iter().find(|(name, _)| *name == given).map(|(_, value)| *value);
        chosen.ok_or_else(|| self.unknown(expr.span, what, given, &names()))
    }
}

pub fn error_in(source: &Source, span: Span, message: impl Into<String>) -> Error {
    Error::at(&source.path, message).on_line(source.position(span.start))
}

/// Long texts are written as heredocs, whose line breaks mean nothing.
pub fn one_paragraph(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
