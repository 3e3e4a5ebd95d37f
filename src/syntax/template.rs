//! Lowers quoted templates, heredocs and bare templates.

use std::ops::Range;

use hcl_edit::template::{Directive, Element, Template};

use super::Failure;
use super::Name;
use super::lower::Lowering;
use super::text::{dedent, strip, unescape};
use super::tree::{Expr, ExprKind, Loop, Part};
use crate::source::Span;

/// A template in reading order, in which whitespace is settled before directives are nested.
enum Piece {
    Text(String),
    Interpolation(Expr, Span),
    If(Expr),
    For(Loop),
    Else,
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Quoted,
    Lines,
}

impl Lowering<'_> {
    /// Lowers the quoted string or heredoc at `range`. `template` is absent where it is all text.
    pub fn template(&self, template: Option<&Template>, range: Range<usize>) -> Result<ExprKind, Failure> {
        let written = self.slice(range.clone());
        if written.starts_with('"') {
            return self.content(template, range.start + 1..range.end - 1, Form::Quoted, false);
        }
        let line_after = |newline: Option<usize>| range.start + newline.map_or(0, |at| at + 1);
        let content = line_after(written.find('\n'))..line_after(written.rfind('\n'));
        self.content(template, content, Form::Lines, written.starts_with("<<-"))
    }

    /// Lowers a template that fills the whole text.
    pub fn bare_template(&self, template: &Template) -> Result<ExprKind, Failure> {
        self.content(Some(template), 0..self.text.len(), Form::Lines, false)
    }

    fn content(
        &self,
        template: Option<&Template>,
        content: Range<usize>,
        form: Form,
        flush: bool,
    ) -> Result<ExprKind, Failure> {
        let mut pieces = Vec::new();
        match template {
            Some(template) => self.flatten(template, &content, form, &mut pieces)?,
            None => self.push_text(content.clone(), &content, form, &mut pieces)?,
        }
        if flush {
            let texts = pieces.iter_mut().map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
            dedent(&mut texts.collect::<Vec<_>>());
        }
        let (parts, _) = nest(&mut pieces.into_iter());
        Ok(match &*parts {
            [] => ExprKind::String(Name::default()),
            [Part::Text(text)] => ExprKind::String(text.clone()),
            _ => ExprKind::Template(parts),
        })
    }

    fn flatten(
        &self,
        template: &Template,
        content: &Range<usize>,
        form: Form,
        pieces: &mut Vec<Piece>,
    ) -> Result<(), Failure> {
        for element in template.iter() {
            match element {
                Element::Literal(literal) => self.push_text(self.range_of(literal), content, form, pieces)?,
                Element::Interpolation(interpolation) => {
                    pieces
                        .push(Piece::Interpolation(self.expr(&interpolation.expr)?, self.span(self.range_of(element))));
                }
                Element::Directive(directive) => {
                    match &**directive {
                        Directive::If(branches) => {
                            pieces.push(Piece::If(self.expr(&branches.if_expr.cond_expr)?));
                            self.flatten(&branches.if_expr.template, content, form, pieces)?;
                            if let Some(otherwise) = &branches.else_expr {
                                pieces.push(Piece::Else);
                                self.flatten(&otherwise.template, content, form, pieces)?;
                            }
                        }
                        Directive::For(directive) => {
                            let head = &directive.for_expr;
                            let lowered =
                                self.loop_head(head.key_var.as_ref(), &head.value_var, &head.collection_expr)?;
                            pieces.push(Piece::For(lowered));
                            self.flatten(&head.template, content, form, pieces)?;
                        }
                    }
                    pieces.push(Piece::End);
                }
            }
        }
        Ok(())
    }

    fn push_text(
        &self,
        range: Range<usize>,
        content: &Range<usize>,
        form: Form,
        pieces: &mut Vec<Piece>,
    ) -> Result<(), Failure> {
        if range.is_empty() {
            return Ok(());
        }
        let Some(text) = unescape(self.slice(range.clone()), form == Form::Quoted) else {
            return Err(Failure::new(range.start, "this string has an invalid escape sequence"));
        };
        let strips_start = self.slice(content.start..range.start).ends_with("~}");
        let strips_end = matches!(self.slice(range.end..content.end).as_bytes(), [_, b'{', b'~', ..]);
        pieces.push(Piece::Text(if strips_start || strips_end {
            strip(&text, strips_start, strips_end, form == Form::Lines)
        } else {
            text.into_owned()
        }));
        Ok(())
    }
}

/// Takes parts up to the end of the current directive, and tells whether an `else` ended them.
fn nest(pieces: &mut impl Iterator<Item = Piece>) -> (Box<[Part]>, bool) {
    let mut parts = Vec::new();
    while let Some(piece) = pieces.next() {
        parts.push(match piece {
            Piece::Text(text) => Part::Text(Name::new(text)),
            Piece::Interpolation(expr, span) => Part::Interpolation(expr, span),
            Piece::If(condition) => {
                let (then, has_else) = nest(pieces);
                Part::If(Box::new(condition), then, if has_else { nest(pieces).0 } else { Box::default() })
            }
            Piece::For(head) => Part::For(Box::new(head), nest(pieces).0),
            Piece::Else => return (parts.into(), true),
            Piece::End => break,
        });
    }
    (parts.into(), false)
}
