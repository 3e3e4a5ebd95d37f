//! Fills the holes of a replacement with the code that they took.

use super::hole::{Capture, Captures, Holes, Mention, Role, Word, is_bare_key, mentions};
use super::pattern::without_parentheses;
use super::reader::{Read, Reader};
use crate::edit::{Editor, attribute_step, key_text, needs_parentheses_at, parenthesised};
use crate::source::{Span, quote};
use crate::syntax::{Binder, Expr, ExprKind, Name, Site};

#[derive(Clone)]
pub struct Template {
    reader: Reader,
    span: Span,
    mentions: Vec<Mention>,
    holes: Holes,
}

/// Why a replacement cannot be written for one match.
#[derive(Debug, thiserror::Error)]
pub enum Misfit {
    #[error("the replacement would change what `{0}` refers to")]
    Scope(Name),
    #[error("the replacement has no place for arguments that are expanded with `...`")]
    Expansion,
}

impl Template {
    pub fn read(reader: &Reader, expr: &Expr, holes: &Holes) -> Read<Self> {
        let root = if reader.text(expr.span).contains('\n') { expr } else { without_parentheses(expr) };
        let mentions = mentions(reader, root);
        for mention in &mentions {
            let taken = match Word::of(&mention.name) {
                Word::Hole(_) => holes.bound(reader, mention)?,
                Word::Wildcard if mention.role != Role::Variable => {
                    return Err(reader.error(mention.span, "`_` keeps nothing; give the hole a name"));
                }
                _ => continue,
            };
            let fits = match (taken, mention.role) {
                (Role::Rest, Role::Expression | Role::Rest) => {
                    reader.site(mention.span).as_ref().and_then(siblings).is_some()
                }
                (Role::Rest, _) => false,
                (_, Role::Variable) => taken == Role::Variable,
                _ => true,
            };
            if !fits {
                let message = format!("`{}` stands for {}, which cannot go here", mention.name, taken.describe());
                return Err(reader.error(mention.span, message));
            }
        }
        Ok(Self { reader: reader.clone(), span: root.span, mentions, holes: holes.clone() })
    }

    /// The code to put in the place of `matched`, before any parentheses that the place needs.
    pub fn fill(&self, edit: Editor<'_>, captures: &Captures<'_>, matched: &Expr) -> Result<String, Misfit> {
        let in_scope = edit.project.site(matched.span).map(|site| site.binders()).unwrap_or_default();
        let in_scope = in_scope.into_iter().map(|(name, _)| name).collect();
        let filling = Filling { template: self, edit, captures, matched, in_scope };
        let (mut text, mut copied) = (String::new(), self.span.before());
        for mention in &self.mentions {
            let Some(site) = self.reader.site(mention.span) else { continue };
            let (span, code) = filling.mention(mention, &site)?;
            text += self.reader.text(copied.until(span));
            text += &code;
            copied = span;
        }
        Ok((text + self.reader.text(copied.until(self.span.after()))).replace("\r\n", "\n"))
    }
}

struct Filling<'a> {
    template: &'a Template,
    edit: Editor<'a>,
    captures: &'a Captures<'a>,
    matched: &'a Expr,
    /// The local names around the match.
    in_scope: Vec<&'a str>,
}

impl Filling<'_> {
    /// The part of the template to replace, and its new text.
    fn mention(&self, mention: &Mention, site: &Site<'_>) -> Result<(Span, String), Misfit> {
        let Some(capture) =
            self.captures.get(&mention.name).filter(|_| matches!(Word::of(&mention.name), Word::Hole(_)))
        else {
            return Ok((mention.span, self.plain(mention, site)?));
        };
        if mention.role != Role::Variable {
            self.check_scope(capture, site)?;
        }
        if mention.role == Role::Attribute {
            let step = match capture {
                Capture::Attribute(name) => attribute_step(&name.name),
                Capture::Expression(key) if let Some(name) = key.as_str() => attribute_step(name),
                _ => format!("[{}]", self.code(capture)),
            };
            let dot = site.expr.base().map_or(mention.span, |base| base.span.after().to(mention.span));
            return Ok((dot, step));
        }
        let is_key = site.is_key();
        let code = match capture {
            Capture::Rest { args, expands } => return self.rest(mention, site, args, expands),
            Capture::Variable(name) if mention.role == Role::Variable => name.name.to_string(),
            Capture::Attribute(name) if is_key => key_text(&name.name),
            Capture::Expression(key) if is_key && key.as_str().is_some() => self.edit.text(key),
            _ if mention.span == self.template.span => self.code(capture),
            _ => {
                let code = self.code(capture);
                parenthesised(&code, needs_parentheses_at(self.template.reader.document(), site, &code))
            }
        };
        Ok((mention.span, code))
    }

    /// A capture as an expression.
    fn code(&self, capture: Capture<'_>) -> String {
        match capture {
            Capture::Expression(key) if is_bare_key(key, self.edit.project.text(key.span)) => {
                quote(self.edit.project.text(key.span))
            }
            Capture::Expression(expr) => self.edit.text(expr),
            Capture::Attribute(name) => quote(&name.name),
            Capture::Variable(name) => name.name.to_string(),
            Capture::Rest { args: [first, .., last] | [first @ last], .. } => {
                self.edit.project.text(first.span.before().until(last.span)).to_owned() + &self.edit.text(last)
            }
            Capture::Rest { .. } => String::new(),
        }
    }

    fn rest(&self, mention: &Mention, site: &Site<'_>, args: &[Expr], expands: bool) -> Result<(Span, String), Misfit> {
        let siblings = siblings(site).unwrap_or_default();
        let at = siblings.partition_point(|sibling| sibling.span.start < mention.span.start);
        let (previous, next) = (at.checked_sub(1).and_then(|at| siblings.get(at)), siblings.get(at + 1));
        let close = site.parent().map_or(mention.span.after(), |parent| parent.span.tail(1));
        let after = self.template.reader.text(mention.span.until(close));
        let dots = after.find("...").filter(|_| mention.role == Role::Rest).map_or(0, |at| at + 3);
        let span = Span { end: mention.span.end + dots as u32, ..mention.span };
        if expands && (next.is_some() || site.parent().is_some_and(|parent| parent.as_tuple().is_some())) {
            return Err(Misfit::Expansion);
        }
        let code = self.code(Capture::Rest { args, expands }) + if expands { "..." } else { "" };
        // No arguments at all take a comma away with them.
        Ok(match (args, previous, next) {
            ([], _, Some(next)) => (span.to(next.span.before()), code),
            ([], Some(previous), None) => (previous.span.after().to(span), code),
            ([], None, None) => (span.to(close.before()), code),
            _ => (span, code),
        })
    }

    /// A name that the replacement spells out.
    fn plain(&self, mention: &Mention, site: &Site<'_>) -> Result<String, Misfit> {
        let name = if let Word::Plain(name) = Word::of(&mention.name) { name } else { &mention.name };
        let is_key = site.expr.as_str().is_some();
        if mention.role == Role::Attribute || is_key {
            Ok(name.to_owned())
        } else if mention.role == Role::Variable || site.binder(&mention.name).is_some() {
            Ok(self.variable(&mention.name))
        } else if self.in_scope.contains(&name) && !self.template.holes.spells(name) {
            Err(Misfit::Scope(name.into()))
        } else {
            Ok(name.to_owned())
        }
    }

    /// What a loop variable of the replacement is called. One of its own is numbered until it hides nothing.
    fn variable(&self, written: &str) -> String {
        let name = match (Word::of(written), self.captures.get(written)) {
            (_, Some(Capture::Variable(taken))) => return taken.name.to_string(),
            (Word::Plain(name), _) if !self.template.holes.spells(name) => name,
            (Word::Plain(name), _) => return name.to_owned(),
            _ => return written.to_owned(),
        };
        let is_taken = |candidate: &str| {
            self.in_scope.contains(&candidate)
                || self.matched.any(|part| part.as_name() == Some(candidate))
                || self.captures.0.iter().any(|(_, taken)| matches!(taken, Capture::Variable(v) if v.name == candidate))
                || (candidate != name && self.template.mentions.iter().any(|other| other.name == candidate))
        };
        let mut candidates = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}{number}")));
        candidates.find(|candidate| !is_taken(candidate)).unwrap_or_default()
    }

    /// A name in captured code must be bound by a loop of the replacement just if a loop of the pattern bound it.
    fn check_scope(&self, capture: Capture<'_>, site: &Site<'_>) -> Result<(), Misfit> {
        let bound: Vec<String> = site.binders().into_iter().map(|(name, _)| self.variable(name)).collect();
        let check = |name: &Name, was_bound: bool| {
            if bound.iter().any(|other| other == name) == was_bound { Ok(()) } else { Err(Misfit::Scope(name.clone())) }
        };
        if let Capture::Variable(variable) = capture {
            return check(&variable.name, true);
        }
        let mut result = Ok(());
        for code in capture.exprs() {
            code.walk(&mut |expr| {
                let (ExprKind::Name(name), Ok(())) = (&expr.kind, &result) else { return };
                result = match self.edit.project.site(expr.span).and_then(|site| site.binder(name)) {
                    Some(Binder::LoopKey(head) | Binder::LoopValue(head)) if code.span.contains(head.value.span) => {
                        Ok(())
                    }
                    Some(Binder::LoopKey(head) | Binder::LoopValue(head)) => {
                        check(name, self.matched.span.contains(head.value.span))
                    }
                    _ => check(name, false),
                };
            });
        }
        result
    }
}

/// The arguments or elements among which an expression stands.
fn siblings<'a>(site: &Site<'a>) -> Option<&'a [Expr]> {
    match &site.parent()?.kind {
        ExprKind::Call(call) => Some(&call.args),
        ExprKind::Tuple(elements) => Some(elements),
        _ => None,
    }
}
