//! Builders that replace, wrap and unwrap expressions, with just the parentheses that are needed.

use super::Edit;
use crate::project::Project;
use crate::semantic::Model;
use crate::source::{FileId, Span, quote};
use crate::syntax::{
    Body, Document, Expr, ExprKind, Outline, Precedence, Site, TokenKind, Tokens, is_identifier, parse_expr,
};

/// The width past which a new expression is broken over lines.
const LINE_WIDTH: usize = 120;

#[derive(Clone, Copy)]
pub struct Editor<'m, 'a> {
    pub(super) model: &'m Model<'a>,
    pub(super) project: &'a Project,
}

impl<'a> Model<'a> {
    pub fn edit(&self) -> Editor<'_, 'a> {
        Editor { model: self, project: self.project }
    }
}

impl Editor<'_, '_> {
    /// An expression's text, fit to stand anywhere that anything may follow it.
    pub fn text(&self, expr: &Expr) -> String {
        self.project.text(expr.span).to_owned() + self.heredoc_break(expr)
    }

    /// An expression's text, fit to stand where `wanted` is needed.
    pub fn operand(&self, expr: &Expr, wanted: Precedence) -> String {
        parenthesised(&self.text(expr), expr.precedence() < wanted)
    }

    /// An expression's text, fit to take an attribute or index.
    pub fn term(&self, expr: &Expr) -> String {
        self.operand(expr, Precedence::Term)
    }

    /// The text at `span` with some edits inside it applied.
    pub fn text_with(&self, span: Span, edits: &[Edit]) -> String {
        let mut edits: Vec<&Edit> = edits.iter().filter(|edit| span.contains(edit.span)).collect();
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        let (mut text, mut copied) = (String::new(), span.before());
        for edit in edits {
            text += self.project.text(copied.until(edit.span));
            text += &edit.text;
            copied = edit.span;
        }
        text + self.project.text(copied.until(span.after()))
    }

    /// Puts `code` in the place of `expr`.
    pub fn replace(&self, expr: &Expr, code: &str) -> Edit {
        Edit::replace(expr.span, parenthesised(code, self.needs_parentheses(expr, code)))
    }

    /// Puts text around an expression, leaving its own bytes alone.
    pub fn wrap(&self, expr: &Expr, before: &str, after: &str) -> Vec<Edit> {
        let inner = wanted_between(before, after).is_some_and(|wanted| wanted > expr.precedence());
        let (before, after) =
            if inner { (format!("{before}("), format!("){after}")) } else { (before.to_owned(), after.to_owned()) };
        let after = if after.is_empty() { after } else { format!("{}{after}", self.heredoc_break(expr)) };
        let outer = self.needs_parentheses(expr, &format!("{before}{}{after}", self.project.text(expr.span)));
        let (open, close) = if outer { ("(", ")") } else { ("", "") };
        vec![Edit::before(expr.span, format!("{open}{before}")), Edit::after(expr.span, format!("{after}{close}"))]
    }

    /// Makes an expression the argument of a call.
    pub fn call(&self, function: &str, expr: &Expr) -> Vec<Edit> {
        self.wrap(expr.bare(), &format!("{function}("), ")")
    }

    /// Leaves only `inner` of `outer`.
    pub fn unwrap(&self, outer: &Expr, inner: &Expr) -> Vec<Edit> {
        let code = self.project.text(inner.span);
        let is_last = self.model.site(outer.span).is_some_and(|site| site.is_whole());
        let line_break = if is_last { "" } else { self.heredoc_break(inner) };
        let (open, close) = if self.needs_parentheses(outer, code) {
            ("(", format!("{})", self.heredoc_break(inner)))
        } else {
            ("", line_break.to_owned())
        };
        vec![
            Edit::replace(outer.span.before().until(inner.span), open),
            Edit::replace(inner.span.until(outer.span.after()), close),
        ]
    }

    /// Gives a name that is written bare or in quotes another spelling.
    pub fn rename(&self, name: Span, new: &str) -> Edit {
        Edit::replace(name, if self.project.text(name).starts_with('"') { quote(new) } else { key_text(new) })
    }

    /// `one_line` if that fits where `expr` stands, and otherwise `broken`.
    pub fn fit(&self, expr: &Expr, one_line: String, broken: impl FnOnce() -> String) -> String {
        if self.fits(expr, &one_line) { one_line } else { broken() }
    }

    /// Whether `code` is one line, and short enough for the place of `expr`.
    pub fn fits(&self, expr: &Expr, code: &str) -> bool {
        let column = self.project.document(expr.span.file).source.position(expr.span.start).column;
        !code.contains('\n') && column + code.chars().count() <= LINE_WIDTH
    }

    /// Whether `code` would be read otherwise in the place of `expr` than on its own.
    pub fn needs_parentheses(&self, expr: &Expr, code: &str) -> bool {
        let site = self.model.site(expr.span);
        site.is_some_and(|site| needs_parentheses_at(self.project.document(expr.span.file), &site, code))
    }

    /// A heredoc's closing marker must stand alone on its line.
    fn heredoc_break(&self, expr: &Expr) -> &'static str {
        let text = self.project.text(expr.span);
        let ends_in_marker = text.contains("<<")
            && Tokens::new(text).last().is_some_and(|last| last.kind == TokenKind::TemplateEnd && !text.ends_with('"'));
        if ends_in_marker { "\n" } else { "" }
    }
}

/// Whether `code` would be read otherwise at a site in `document` than on its own.
pub fn needs_parentheses_at(document: &Document, site: &Site<'_>, code: &str) -> bool {
    let Ok(new) = parse_expr(code) else { return false };
    if site.is_key() {
        return !matches!(
            new.kind,
            ExprKind::String(_) | ExprKind::Template(_) | ExprKind::Paren(_) | ExprKind::Call(_) | ExprKind::Number(_)
        );
    }
    let span = site.expr.span;
    // `f(x)-1` must not become the one name `n-1`.
    let runs_on = document.source.text.get(span.end as usize..).is_some_and(|after| after.starts_with('-'))
        && Tokens::new(code).last().is_some_and(|last| last.kind == TokenKind::Word);
    // Nor `in"${x}"` the name `inx`.
    let joins_keyword =
        document.source.text.get(..span.start as usize).is_some_and(|before| before.ends_with(char::is_alphabetic))
            && code.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-'));
    let starts_key = new.root().as_name().is_some() && site.with_steps().is_key();
    let is_loose = site.parent().is_some_and(|parent| new.precedence() < parent.precedence_wanted_of(site.expr));
    is_loose || runs_on || joins_keyword || starts_key || (has_bare_line_break(code) && line_breaks_matter(site))
}

pub fn parenthesised(code: &str, is_needed: bool) -> String {
    if is_needed { format!("({code})") } else { code.to_owned() }
}

/// Code as a part of a quoted template. A quoted string or template is spliced in, not nested.
pub fn template_piece(code: &str) -> String {
    let is_text = parse_expr(code).is_ok_and(|expr| matches!(expr.kind, ExprKind::String(_) | ExprKind::Template(_)));
    match code.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) if is_text => inside.to_owned(),
        _ => format!("${{{code}}}"),
    }
}

/// A constant key as an object literal writes it.
pub fn key_text(name: &str) -> String {
    if is_identifier(name) && name != "for" { name.to_owned() } else { quote(name) }
}

/// `.name`, or `["name"]` where it is no identifier.
pub fn attribute_step(name: &str) -> String {
    if is_identifier(name) { format!(".{name}") } else { format!("[{}]", quote(name)) }
}

/// The loosest expression that can stand between two pieces of code.
fn wanted_between(before: &str, after: &str) -> Option<Precedence> {
    let body = Body::around(parse_expr(&format!("{before}(x){after}")).ok()?);
    let hole = Span::new(FileId::DETACHED, before.len()..before.len() + 3);
    let site = Outline::new(&body).site_at(hole).filter(|site| site.expr.span == hole)?;
    Some(site.parent()?.precedence_wanted_of(site.expr))
}

/// They do at the top of an attribute and directly within an object's braces.
fn line_breaks_matter(site: &Site<'_>) -> bool {
    let encloses = |ancestor: &&Expr| match &ancestor.kind {
        ExprKind::Index(_, key) => key.span.contains(site.expr.span),
        ExprKind::Attr(..)
        | ExprKind::Splat(_)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::Conditional(_) => false,
        _ => true,
    };
    site.ancestors().find(encloses).is_none_or(|ancestor| ancestor.as_object().is_some())
}

fn has_bare_line_break(code: &str) -> bool {
    let mut depth = 0;
    Tokens::new(code.trim_end()).any(|token| {
        match token.kind {
            TokenKind::Open(_) | TokenKind::TemplateStart => depth += 1,
            TokenKind::Close(_) | TokenKind::TemplateEnd => depth -= 1,
            _ => {}
        }
        token.kind == TokenKind::Newline && depth == 0
    })
}
