//! HCL and JSON, parsed to one compact tree. Knows nothing of Terraform.

mod atom;
mod encoding;
mod hint;
mod json;
mod json_body;
mod lower;
mod mask;
mod masked;
mod outline;
mod precedence;
mod query;
mod shape;
mod site;
mod template;
#[cfg(test)]
mod tests;
mod text;
mod token;
mod tree;

pub use atom::{Atom, Name};
pub use encoding::{BYTE_ORDER_MARK, EncodingFault};
pub use json_body::{JsonProperty, JsonSchema};
pub use outline::Outline;
pub use precedence::Precedence;
pub use query::Member;
pub use site::{Binder, Enclosure, Site};
pub use token::{Token, TokenKind, Tokens, is_identifier};
pub use tree::{
    Attribute, BinaryOp, Block, Body, Call, Expr, ExprKind, For, Form, Ident, Item, Loop, Part, SharedAttribute, Splat,
    UnaryOp,
};

use std::sync::Arc;

use crate::source::{FileId, Source, Span, is_stray_byte};
use json_body::JsonBody;
use lower::Lowering;
use mask::{Input, mask};
use masked::{Holder, Masked};

/// The largest file that is parsed, in bytes.
pub const MAX_FILE_SIZE: usize = 32 << 20;
/// The most tokens in a file. Each costs far more memory than its bytes do.
const MAX_TOKENS: usize = 4_000_000;
/// The deepest nesting of blocks, brackets and templates. hcl-edit stops at about the same depth.
const MAX_NESTING: usize = 64;
const MAX_STEPS: usize = 256;

/// A parsed file. One that does not parse has an error and an empty body.
#[derive(Debug)]
pub struct Document {
    pub id: FileId,
    pub source: Arc<Source>,
    pub body: Body,
    pub comments: Vec<Span>,
    pub error: Option<SyntaxError>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    /// The text may be valid, but is past what tfmod reads.
    pub is_limit: bool,
}

/// A [`SyntaxError`] that does not know its file yet.
#[derive(Clone)]
struct Failure {
    offset: usize,
    message: String,
    is_limit: bool,
}

impl Document {
    /// Parses a file; as JSON, by `schema`, if its name ends in `.json`.
    pub fn parse(id: FileId, source: Source, schema: &dyn JsonSchema) -> Self {
        Self::lowered(id, source, schema, &mut None)
    }

    /// As [`Self::parse`], for files that have one and the same text. Most of the work is done once for all.
    pub fn parse_copies(copies: Vec<(FileId, Source)>, schema: &dyn JsonSchema) -> Vec<Self> {
        let mut native = None;
        copies.into_iter().map(|(id, source)| Self::lowered(id, source, schema, &mut native)).collect()
    }

    /// `native` is filled if the text is needed as native syntax, unless it has been.
    fn lowered(
        id: FileId,
        source: Source,
        schema: &dyn JsonSchema,
        native: &mut Option<Result<Native, Failure>>,
    ) -> Self {
        let text = source.text.as_str();
        let parsed = if text.len() > MAX_FILE_SIZE {
            Err(Failure::limit(0, format!("the file is larger than {} MiB", MAX_FILE_SIZE >> 20)))
        } else if source.is_json() {
            json::read(text, id)
                .and_then(|root| JsonBody { text, schema }.body(&[], &root))
                .map(|body| (body, Vec::new()))
        } else {
            match native.get_or_insert_with(|| Native::parse(text)) {
                Ok(native) => native.lowered(text, id),
                Err(failure) => Err(failure.clone()),
            }
        };
        let ((body, comments), error) = match parsed {
            Ok(parsed) => (parsed, None),
            Err(failure) => (
                Default::default(),
                Some(plain_cause(text).or_else(|| unseen_cause(text, &failure)).unwrap_or(failure).locate(id, text)),
            ),
        };
        Self { id, source: Arc::new(source), body, comments, error }
    }

    /// Parses a template file. Its body has one argument, without a name, which is the whole template.
    pub fn template(id: FileId, source: Source) -> Self {
        // A template that does not parse may be meant for another tool, and is left alone.
        let parsed = if source.text.len() > MAX_FILE_SIZE {
            None
        } else {
            fragment(&source.text, Input::Template, id, None).ok()
        };
        Self { body: parsed.map(Body::around).unwrap_or_default(), ..Self::empty(id, source) }
    }

    /// A file with nothing in it, whatever its name.
    pub fn empty(id: FileId, source: Source) -> Self {
        Self { id, source: Arc::new(source), body: Body::default(), comments: Vec::new(), error: None }
    }

    pub fn text(&self, span: Span) -> &str {
        self.source.slice(span)
    }

    pub fn comments_in(&self, span: Span) -> &[Span] {
        let from = &self.comments[self.comments.partition_point(|comment| comment.start < span.start)..];
        &from[..from.partition_point(|comment| comment.end <= span.end)]
    }
}

/// Parses an expression that belongs to no file. Line breaks in it mean nothing, as within parentheses.
pub fn parse_expr(text: &str) -> Result<Expr, SyntaxError> {
    fragment(text, Input::Expression, FileId::DETACHED, None).map_err(|failure| failure.locate(FileId::DETACHED, text))
}

/// Parses the content of a template file.
pub fn parse_template(text: &str) -> Result<Expr, SyntaxError> {
    fragment(text, Input::Template, FileId::DETACHED, None).map_err(|failure| failure.locate(FileId::DETACHED, text))
}

/// What hcl-edit makes of a file's text.
struct Native {
    masked: Masked,
    tree: hcl_edit::structure::Body,
}

impl Native {
    fn parse(text: &str) -> Result<Self, Failure> {
        let masked = mask(text, Input::File)?;
        let tree = hcl_edit::parser::parse_body(&masked.text).map_err(|error| Failure::of_parser(&error, &masked))?;
        Ok(Self { masked, tree })
    }

    /// The body, and the places of the comments.
    fn lowered(&self, text: &str, file: FileId) -> Result<(Body, Vec<Span>), Failure> {
        let lowering = Lowering { text, masked: &self.masked, excerpt: self.masked.whole(), file, offsets: None };
        let body = lowering.body(&self.tree, Holder::File)?;
        Ok((body, self.masked.comments.iter().map(|range| Span::new(file, range.clone())).collect()))
    }
}

fn fragment(text: &str, input: Input, file: FileId, offsets: Option<&[usize]>) -> Result<Expr, Failure> {
    let masked = mask(text, input)?;
    let lowering = Lowering { text, masked: &masked, excerpt: masked.whole(), file, offsets };
    let failure = |error| Failure::of_parser(&error, &masked);
    if input == Input::Template {
        let kind = lowering.bare_template(&hcl_edit::parser::parse_template(&masked.text).map_err(failure)?)?;
        return Ok(Expr::new(lowering.span(0..text.len()), kind));
    }
    lowering.expr(&hcl_edit::parser::parse_expr(&masked.text).map_err(failure)?)
}

/// Names the cause where a file is not HCL at all, which the parser's own message would hide.
fn plain_cause(text: &str) -> Option<Failure> {
    let head: Vec<char> = text.chars().take(4).collect();
    let is_utf16 = match head[..] {
        [first, second, ..] if is_stray_byte(first) && is_stray_byte(second) => head.contains(&'\0'),
        [first, '\0', _, '\0'] | ['\0', first, '\0', _] => first != '\0',
        _ => false,
    };
    if is_utf16 {
        return Some(Failure::new(0, "the file is UTF-16; Terraform reads only UTF-8"));
    }
    if text.contains('\0') {
        return Some(Failure::new(0, "the file is binary, not text"));
    }
    let conflict = if text.starts_with("<<<<<<<") { 0 } else { text.find("\n<<<<<<<")? + 1 };
    Some(Failure::new(conflict, "the file has an unresolved merge conflict"))
}

/// Names a character that cannot be seen, where one is the likely cause of the failure.
fn unseen_cause(text: &str, failure: &Failure) -> Option<Failure> {
    if failure.is_limit {
        return None;
    }
    let rest = text.get(failure.offset..)?;
    let is_unseen = |c: &char| !c.is_ascii() && (c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
    if let Some(c) = rest.chars().next().filter(is_unseen) {
        return Some(Failure::new(failure.offset, format!("an invisible character, U+{:04X}", c as u32)));
    }
    // A heredoc that opens properly is a template's token, so a bare `<<` is one that does not.
    let opener = Tokens::new(text)
        .find(|token| token.kind == TokenKind::Symbol(b'<') && text[token.range.start..].starts_with("<<"))?;
    let is_padded =
        opener.range.start <= failure.offset && text[opener.range.start..].lines().next()?.ends_with([' ', '\t']);
    if is_padded { Some(Failure::new(opener.range.start, "a space follows the heredoc's marker")) } else { None }
}

impl Failure {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), is_limit: false }
    }

    fn limit(offset: usize, message: String) -> Self {
        Self { offset, message, is_limit: true }
    }

    fn repeated_argument(offset: usize) -> Self {
        Self::new(offset, "this argument is set twice")
    }

    fn too_dense(offset: usize) -> Self {
        Self::limit(offset, format!("it has more than {} million tokens", MAX_TOKENS / 1_000_000))
    }

    fn locate(self, file: FileId, text: &str) -> SyntaxError {
        let start = text.floor_char_boundary(self.offset);
        let span = Span::new(file, start..text.ceil_char_boundary(start + 1));
        SyntaxError { span, message: self.message, is_limit: self.is_limit }
    }

    fn of_parser(error: &hcl_edit::parser::Error, masked: &Masked) -> Self {
        // Not `to_string`: the error's `Display` panics on a very long line.
        let (message, offset) = (error.message(), masked.whole().origin(error.location().offset()));
        if message.contains("redefined attribute") {
            return Self::repeated_argument(offset);
        }
        // In the copy an object ends in a square bracket too.
        let message = if message == "expected `]`" { "expected a comma or a closing bracket" } else { message };
        Self { offset, message: message.to_owned(), is_limit: message.contains("at most") }
    }
}
