//! Code with holes, and how they are filled. Expression rules and block rules both write with it.

use super::hole::{Filling, Fillings, Holes, Mention, Role, Word, is_bare_key};
use super::pattern::without_parentheses;
use super::reader::{Read, Reader};
use crate::edit::{attribute_step, key_text, needs_parentheses_at, parenthesised};
use crate::semantic::Model;
use crate::source::{Span, quote};
use crate::syntax::{Binder, Body, Expr, ExprKind, Outline, Site};
use crate::value::Name;

#[derive(Clone)]
pub struct Template {
    reader: Reader,
    /// Its one argument is the template.
    body: Body,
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

/// A part of a template, and the code that takes its place.
pub struct Substitution {
    pub span: Span,
    pub code: String,
}

impl Template {
    pub fn read(reader: &Reader, expr: &Expr, holes: &Holes) -> Read<Self> {
        let root = if reader.text(expr.span).contains('\n') { expr } else { without_parentheses(expr) };
        let (body, mentions) = (Body::around(root.clone()), holes.mentions(reader, root));
        let outline = Outline::new(&body);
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
                    outline.site_at(mention.span).as_ref().and_then(siblings).is_some()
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
        drop(outline);
        Ok(Self { reader: reader.clone(), body, mentions, holes: holes.clone() })
    }

    pub fn root(&self) -> &Expr {
        &self.body.attributes[0].value
    }

    /// The code to put in the place of `matched`, before any parentheses that the place needs.
    pub fn fill(&self, model: &Model<'_>, fillings: &Fillings<'_>, matched: &Expr) -> Result<String, Misfit> {
        let in_scope = model.site(matched.span).map(|site| site.binders()).unwrap_or_default();
        let in_scope = in_scope.into_iter().map(|(name, _)| name).collect();
        let filler = Filler { template: self, model, fillings, matched, in_scope };
        let outline = Outline::new(&self.body);
        let mut substitutions = Vec::new();
        for mention in &self.mentions {
            let Some(site) = outline.site_at(mention.span) else { continue };
            substitutions.push(filler.mention(mention, &site)?);
        }
        Ok(self.text_with(self.root(), substitutions))
    }

    /// Whether a part of the template reads otherwise once it is filled.
    pub fn has_holes_in(&self, part: &Expr) -> bool {
        let is_special = |mention: &Mention| Word::of(&mention.name) != Word::Plain(&mention.name);
        self.mentions.iter().any(|mention| part.span.contains(mention.span) && is_special(mention))
    }

    /// Puts code in the place of a part of the template, in parentheses if it would be read otherwise there.
    pub fn substitute(&self, part: &Expr, code: &str) -> Substitution {
        let site = Outline::new(&self.body).site_at(part.span).filter(|site| !site.is_whole());
        let is_loose = site.is_some_and(|site| needs_parentheses_at(self.reader.document(), &site, code));
        Substitution { span: part.span, code: parenthesised(code, is_loose) }
    }

    /// The text of a part of the template, with substitutions that are in order and lie within it.
    pub fn text_with(&self, part: &Expr, substitutions: Vec<Substitution>) -> String {
        let (mut text, mut copied) = (String::new(), part.span.before());
        for Substitution { span, code } in substitutions {
            text += self.reader.text(copied.until(span));
            text += &code;
            copied = span;
        }
        (text + self.reader.text(copied.until(part.span.after()))).replace("\r\n", "\n")
    }
}

struct Filler<'a, 'm> {
    template: &'a Template,
    model: &'a Model<'m>,
    fillings: &'a Fillings<'a>,
    matched: &'a Expr,
    /// The local names around the match.
    in_scope: Vec<&'a str>,
}

impl Filler<'_, '_> {
    fn mention(&self, mention: &Mention, site: &Site<'_>) -> Result<Substitution, Misfit> {
        let (Word::Hole(_), Some(filling)) = (Word::of(&mention.name), self.fillings.get(&mention.name)) else {
            return Ok(Substitution { span: mention.span, code: self.plain(mention, site)? });
        };
        if mention.role != Role::Variable {
            self.check_scope(filling, site)?;
        }
        if mention.role == Role::Attribute {
            let code = match filling {
                Filling::Attribute(name) => attribute_step(&name.name),
                Filling::Written(key) if let Some(name) = key.as_str() => attribute_step(name),
                _ => format!("[{}]", self.code(filling)),
            };
            let with_dot = site.expr.base().map_or(mention.span, |base| base.span.after().to(mention.span));
            return Ok(Substitution { span: with_dot, code });
        }
        let code = match filling {
            Filling::Rest { args, expands } => return self.rest(mention, site, args, *expands),
            Filling::Variable(name) if mention.role == Role::Variable => name.name.to_string(),
            Filling::Attribute(name) if site.is_key() => key_text(&name.name),
            Filling::Written(key) if site.is_key() && key.as_str().is_some() => self.model.edit().text(key),
            _ => return Ok(self.template.substitute(site.expr, &self.code(filling))),
        };
        Ok(Substitution { span: mention.span, code })
    }

    /// A filling as an expression.
    fn code(&self, filling: &Filling<'_>) -> String {
        let model = self.model;
        match filling {
            Filling::Written(key) if is_bare_key(key, model.text(key.span)) => quote(model.text(key.span)),
            Filling::Written(expr) => model.edit().text(expr),
            Filling::Code(code) => code.text.clone(),
            Filling::Attribute(name) => quote(&name.name),
            Filling::Variable(name) => name.name.to_string(),
            Filling::Rest { args: [first, .., last] | [first @ last], .. } => {
                model.text(first.span.before().until(last.span)).to_owned() + &model.edit().text(last)
            }
            Filling::Rest { .. } | Filling::Body(_) => String::new(),
        }
    }

    fn rest(&self, mention: &Mention, site: &Site<'_>, args: &[Expr], expands: bool) -> Result<Substitution, Misfit> {
        let siblings = siblings(site).unwrap_or_default();
        let at = siblings.partition_point(|sibling| sibling.span.start < mention.span.start);
        let (previous, next) = (at.checked_sub(1).and_then(|at| siblings.get(at)), siblings.get(at + 1));
        let close = site.parent().map_or(mention.span.after(), |parent| parent.span.tail(1));
        let mut span = mention.span;
        if mention.role == Role::Rest
            && let Some(dots) = self.template.reader.text(mention.span.until(close)).find("...")
        {
            span.end += dots as u32 + 3;
        }
        if expands && (next.is_some() || site.parent().is_some_and(|parent| parent.as_tuple().is_some())) {
            return Err(Misfit::Expansion);
        }
        // No arguments at all take a comma away with them.
        let span = match (args, previous, next) {
            ([], _, Some(next)) => span.to(next.span.before()),
            ([], Some(previous), None) => previous.span.after().to(span),
            ([], None, None) => span.to(close.before()),
            _ => span,
        };
        Ok(Substitution { span, code: self.code(&Filling::Rest { args, expands }) + if expands { "..." } else { "" } })
    }

    /// A name that the replacement spells out.
    fn plain(&self, mention: &Mention, site: &Site<'_>) -> Result<String, Misfit> {
        let name = if let Word::Plain(name) = Word::of(&mention.name) { name } else { &mention.name };
        let is_key = site.expr.as_str().is_some();
        if mention.role == Role::Attribute || is_key {
            Ok(name.to_owned())
        } else if mention.role == Role::Variable || mention.scope.contains(&mention.name) {
            Ok(self.variable(&mention.name))
        } else if self.in_scope.contains(&name) && !self.template.holes.spells(name) {
            Err(Misfit::Scope(name.into()))
        } else {
            Ok(name.to_owned())
        }
    }

    /// What a loop variable of the replacement is called. One of its own is numbered until it hides nothing.
    fn variable(&self, written: &str) -> String {
        let name = match (Word::of(written), self.fillings.get(written)) {
            (_, Some(Filling::Variable(taken))) => return taken.name.to_string(),
            (Word::Plain(name), _) if !self.template.holes.spells(name) => name,
            (Word::Plain(name), _) => return name.to_owned(),
            _ => return written.to_owned(),
        };
        let is_taken = |candidate: &str| {
            self.in_scope.contains(&candidate)
                || self.matched.any(|part| part.as_name() == Some(candidate))
                || self.fillings.0.iter().any(|(_, taken)| matches!(taken, Filling::Variable(v) if v.name == candidate))
                || (candidate != name && self.template.mentions.iter().any(|other| other.name == candidate))
        };
        let mut candidates = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}{number}")));
        candidates.find(|candidate| !is_taken(candidate)).unwrap_or_default()
    }

    /// A name in captured code must be bound by a loop of the replacement just if a loop of the pattern bound it.
    fn check_scope(&self, filling: &Filling<'_>, site: &Site<'_>) -> Result<(), Misfit> {
        let bound: Vec<String> = site.binders().into_iter().map(|(name, _)| self.variable(name)).collect();
        let check = |name: &str, was_bound: bool| {
            if bound.iter().any(|other| other == name) == was_bound { Ok(()) } else { Err(Misfit::Scope(name.into())) }
        };
        if let Filling::Variable(variable) = filling {
            return check(&variable.name, true);
        }
        for code in filling.exprs() {
            for expr in code.find_all(|expr| expr.as_name().is_some()) {
                let name = expr.as_name().unwrap_or_default();
                match self.model.site(expr.span).and_then(|site| site.binder(name)) {
                    Some(Binder::LoopKey(head) | Binder::LoopValue(head)) if code.span.contains(head.value.span) => {}
                    Some(Binder::LoopKey(head) | Binder::LoopValue(head)) => {
                        check(name, self.matched.span.contains(head.value.span))?
                    }
                    _ => check(name, false)?,
                }
            }
        }
        Ok(())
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
