//! Moves, converts, sets and toggles arguments within their block.

use super::action::{Move, Path, Written};
use super::scope::{Item, Scope, blocks};
use super::{Edits, Obstacle, dynamic};
use crate::edit::Edit;
use crate::rule_language::code::{Code, is_never_null};
use crate::rule_language::hole::Fillings;
use crate::rule_language::template::Template;
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{Attribute, Expr, ExprKind, Name, Precedence};

/// An argument or nested block that an action applies to.
pub struct Occurrence<'a, 'p> {
    pub model: &'a Model<'p>,
    pub scope: Scope<'a>,
    pub item: Item<'a>,
    pub fillings: Fillings<'a>,
}

/// The comments that go with an argument or a nested block.
struct Comments {
    /// Of the item together with them.
    span: Span,
    /// Whole lines.
    above: String,
    /// With a space before it, or empty.
    beside: String,
}

impl<'a, 'p> Occurrence<'a, 'p> {
    pub fn moved(&self, from: &Path, change: &Move) -> Edits {
        let shared = from.shared(&change.to);
        let is_beside = from.parents == change.to.parents;
        let mut edits = match (&change.value, self.item) {
            (Written::Unchanged, Item::Block(nested)) if is_beside => {
                dynamic::rename(self.model, nested, &change.to.name)
            }
            (Written::Unchanged, Item::Block(nested)) => {
                let renaming = dynamic::rename(self.model, nested, &change.to.name);
                let text = self.model.edit().text_with(nested.block.span, &renaming);
                self.put_blocks(shared, &change.to, &text)?
            }
            (Written::Unchanged, Item::Argument(argument)) => {
                let code = Code::parse(self.model.edit().text(&argument.value)).ok_or(Obstacle::Unwritable)?;
                self.put_value(shared, change, code)?
            }
            (Written::Value(value), _) => self.put_value(shared, change, self.fill(value)?)?,
            (Written::Blocks { for_each, content }, _) => {
                let text =
                    dynamic::repeated(self.model, &change.to.name, &self.fill(for_each)?, content, &self.fillings);
                self.put_blocks(shared, &change.to, &text.ok_or(Obstacle::Unwritable)?)?
            }
        };
        let absorbed = change.absorbs.iter().filter_map(|name| self.scope.body().attribute(name));
        self.remove_too(&mut edits, absorbed.map(|argument| argument.span()));
        Ok(edits)
    }

    /// No edit if the value stays as it is.
    pub fn converted(&self, value: &Template) -> Edits {
        let Item::Argument(argument) = self.item else { return Ok(Vec::new()) };
        Ok(self.new_value(&argument.value, &self.fill(value)?).into_iter().collect())
    }

    /// Drops a flag, and keeps `block`, which holds the flag or stands beside it, only where `present` holds.
    pub fn toggled(&self, block: &Path, present: &Template) -> Edits {
        let (condition, removal) = (self.fill(present)?, self.model.edit().remove(self.item.span()));
        if let Some(holder) = self.scope.chain.get(block.parents.len()) {
            return dynamic::keep_if(self.model, *holder, &condition, vec![removal]);
        }
        let mut edits = Vec::new();
        for nested in blocks(self.scope.body(), &block.name) {
            edits.extend(dynamic::keep_if(self.model, nested, &condition, Vec::new())?);
        }
        self.remove_too(&mut edits, [self.item.span()]);
        Ok(edits)
    }

    /// The argument's value, where it is a short constant.
    pub fn literal(&self) -> Option<&'p str> {
        let Item::Argument(argument) = self.item else { return None };
        Some(self.model.text(argument.value.span)).filter(|text| argument.value.is_constant() && is_short(text))
    }

    /// For a message: what a short constant becomes. Empty for any other value.
    pub fn literal_change(&self, value: &Template) -> String {
        match (self.literal(), self.fill(value)) {
            (Some(old), Ok(new)) if old != new.text && is_short(&new.text) => {
                format!(", `{old}` becoming `{}`", new.text)
            }
            _ => String::new(),
        }
    }

    fn fill(&self, template: &Template) -> Result<Code, Obstacle> {
        template.folded(self.model, &self.fillings).ok_or(Obstacle::Unwritable)
    }

    fn new_value(&self, old: &Expr, new: &Code) -> Option<Edit> {
        let new = new.text.trim_end();
        if self.model.text(old.span) == new || self.model.text(old.bare().span) == new {
            return None;
        }
        Some(Edit::replace(old.span, new))
    }

    /// Two removals may both claim the blank line between them, so they are joined.
    fn remove_too(&self, edits: &mut Vec<Edit>, spans: impl IntoIterator<Item = Span>) {
        for mut removal in spans.into_iter().map(|span| self.model.edit().remove(span)) {
            let span = removal.span;
            for other in edits.extract_if(.., |other| other.text.is_empty() && other.span.overlaps(span)) {
                removal.span.start = removal.span.start.min(other.span.start);
                removal.span.end = removal.span.end.max(other.span.end);
            }
            edits.push(removal);
        }
    }

    fn put_value(&self, shared: usize, change: &Move, code: Code) -> Edits {
        let (home, missing) = self.destination(shared, &change.to)?;
        let mut further = String::new();
        for (name, value) in &change.also {
            if missing.is_empty() && home.body().attribute(name).is_some() {
                return Err(Obstacle::Both(name.clone()));
            }
            further += &format!("\n{name} = {}", self.lifted(shared, self.fill(value)?)?.text.trim_end());
        }
        let code = self.lifted(shared, code)?;
        if missing.is_empty()
            && let Some(existing) = home.body().attribute(&change.to.name)
        {
            let mut edits: Vec<Edit> = self.merged(existing, &code)?.into_iter().collect();
            if !further.is_empty() {
                edits.push(self.model.edit().add_after(existing.span(), further.trim_start()));
            }
            self.remove_too(&mut edits, [self.leaving(shared)]);
            return Ok(edits);
        }
        let line = format!("{} = {}", change.to.name, code.text.trim_end());
        if !missing.is_empty() || home.block().span != self.scope.block().span {
            return Ok(self.relocate(shared, &home, missing, &line, &further));
        }
        let Item::Argument(argument) = self.item else {
            return Ok(vec![Edit::replace(self.item.span(), line + &further)]);
        };
        let mut edits = vec![self.model.edit().rename(argument.key.span, &change.to.name)];
        edits.extend(self.new_value(&argument.value, &code));
        if !further.is_empty() {
            edits.push(self.model.edit().add_after(argument.span(), further.trim_start()));
        }
        Ok(edits)
    }

    /// Modules often pass both the old argument and the new one, and leave one of them null.
    fn merged(&self, existing: &Attribute, old: &Code) -> Result<Option<Edit>, Obstacle> {
        let new = Code::of(self.model, &existing.value).ok_or(Obstacle::Unwritable)?;
        if old.expr.is_null() || old.text == new.text {
            return Ok(None);
        }
        if new.is_never_null {
            return Err(Obstacle::Both(existing.key.name.into()));
        }
        if let ExprKind::Conditional(parts) = &existing.value.bare().kind
            && parts[1].is_null()
            && is_never_null(Some(self.model), &parts[2])
        {
            return Ok(Some(Edit::replace(parts[1].span, old.operand(Precedence::Or))));
        }
        let either = format!(
            "{} != null ? {} : {}",
            new.operand(Precedence::Equality),
            new.when_not_null().operand(Precedence::Or),
            old.operand(Precedence::Or)
        );
        Ok(Some(Edit::replace(existing.value.span, if new.expr.is_null() { old.text.trim_end() } else { &either })))
    }

    fn put_blocks(&self, shared: usize, to: &Path, text: &str) -> Edits {
        if self.scope.chain.iter().skip(shared).any(|nested| nested.repetition().is_some()) {
            return Err(Obstacle::Repeated);
        }
        if text.is_empty() {
            return Ok(vec![self.model.edit().remove(self.item.span())]);
        }
        let (home, missing) = self.destination(shared, to)?;
        let Comments { span, above, beside } = self.comments();
        let lead = above + beside.trim_start() + if beside.is_empty() { "" } else { "\n" };
        let text = nest(missing, &(lead + text));
        if home.chain.len() > shared {
            return Ok(self.with_removal(shared, span, self.model.edit().append(home.block(), &text)));
        }
        Ok(self.put_after_group(shared, span, &text))
    }

    /// The innermost block on the way to `to` that exists, and the names of those that do not.
    fn destination<'t>(&self, shared: usize, to: &'t Path) -> Result<(Scope<'a>, &'t [Name]), Obstacle> {
        let mut home = self.scope.at(shared);
        for (depth, name) in to.parents.iter().enumerate().skip(shared) {
            match home.items(name)[..] {
                [] => return Ok((home, &to.parents[depth..])),
                [Item::Block(nested)] if nested.repetition().is_none() => home = home.enter(nested),
                _ => return Err(Obstacle::UnsureDestination(name.clone())),
            }
        }
        Ok((home, &[]))
    }

    /// The code as it must read in the body `depth` blocks below the top.
    fn lifted(&self, depth: usize, mut code: Code) -> Result<Code, Obstacle> {
        let inner = match self.item {
            Item::Block(nested) => self.scope.enter(nested),
            Item::Argument(_) => self.scope.clone(),
        };
        for (level, nested) in inner.chain.iter().enumerate().skip(depth).rev() {
            let name = nested.block.label(0).unwrap_or(&nested.block.kind.name);
            if inner.at(level).items(name).len() > 1 {
                return Err(Obstacle::Repeated);
            }
            code = dynamic::lift(self.model, *nested, code)?;
        }
        Ok(code)
    }

    /// Takes the argument away with its comments, and writes `line` in `home`, within the blocks that are missing.
    fn relocate(&self, shared: usize, home: &Scope<'a>, missing: &[Name], line: &str, further: &str) -> Vec<Edit> {
        let Comments { span, above, beside } = self.comments();
        let text = nest(missing, &format!("{above}{line}{beside}{further}"));
        if home.chain.len() == shared {
            return self.put_after_group(shared, span, &text);
        }
        let addition = match home.body().attributes.last() {
            Some(last) if missing.is_empty() && self.is_broken(home.block().span) => {
                vec![self.model.edit().add_after(last.span(), &text)]
            }
            _ => self.model.edit().append(home.block(), &text),
        };
        self.with_removal(shared, span, addition)
    }

    fn with_removal(&self, shared: usize, span: Span, mut edits: Vec<Edit>) -> Vec<Edit> {
        let leaving = self.leaving(shared);
        edits.push(self.model.edit().remove(if leaving == self.item.span() { span } else { leaving }));
        edits
    }

    /// Puts text in the body `shared` blocks below the top, without splitting a group of arguments.
    fn put_after_group(&self, shared: usize, span: Span, text: &str) -> Vec<Edit> {
        let leaving = self.leaving(shared);
        if let Some(left) = self.scope.chain.get(shared).map(|nested| nested.block.span) {
            if left == leaving {
                return vec![Edit::replace(left, text)];
            }
            return self.with_removal(shared, span, vec![self.model.edit().add_after(left, &format!("\n{text}"))]);
        }
        if !self.is_broken(self.scope.block().span) {
            let block = self.scope.block();
            let gap = self.model.text(block.span.before().until(span));
            let opening = block.span.head(gap.trim_end().len() as u32);
            return vec![Edit::replace(opening.after().to(span), format!("\n{text}\n"))];
        }
        let is_joined = |a: &Attribute, b: &Attribute| {
            let mut between =
                self.model.text(a.span().until(b.span())).lines().skip(1).map(str::trim).collect::<Vec<_>>();
            between.pop_if(|indent| indent.is_empty());
            between.iter().all(|line| line.starts_with(['#', '/']))
        };
        let mut groups = self.scope.body().attributes.chunk_by(is_joined);
        let group = groups.find(|group| group.iter().any(|argument| argument.span() == self.item.span()));
        match group.and_then(|group| group.iter().rfind(|argument| argument.span() != self.item.span())) {
            Some(last) => {
                vec![self.model.edit().add_after(last.span(), &format!("\n{text}")), self.model.edit().remove(span)]
            }
            None => vec![Edit::replace(span, text)],
        }
    }

    /// The item, or the outermost block below `depth` that holds nothing else.
    fn leaving(&self, depth: usize) -> Span {
        let outwards = self.scope.chain.iter().skip(depth).rev();
        let emptied =
            outwards.take_while(|nested| nested.content.body.attributes.len() + nested.content.body.blocks.len() == 1);
        emptied.last().map_or(self.item.span(), |nested| nested.block.span)
    }

    fn comments(&self) -> Comments {
        let item = self.item.span();
        let document = self.model.project.document(item.file);
        let mut start = item.before();
        for comment in document.comments_in(self.scope.block().span.before().until(item)).iter().rev() {
            let before = document.source.text.get(..comment.start as usize).unwrap_or_default();
            let gap = document.text(comment.until(start));
            if !before.trim_end_matches([' ', '\t']).ends_with('\n')
                || !gap.trim().is_empty()
                || gap.matches('\n').count() != 1
            {
                break;
            }
            start = comment.before();
        }
        let rest = item.until(self.model.edit().to_line_end(item).after());
        let is_comment =
            document.text(rest).trim_start().starts_with(['#', '/']) && self.is_broken(self.scope.block().span);
        let end = if is_comment { rest } else { item.after() };
        let beside = if is_comment { format!(" {}", document.text(rest).trim()) } else { String::new() };
        Comments { span: start.to(end), above: document.text(start.until(item)).to_owned(), beside }
    }

    fn is_broken(&self, span: Span) -> bool {
        self.model.text(span).contains('\n')
    }
}

/// Adds an argument after the others of a body.
pub fn added(model: &Model<'_>, scope: &Scope<'_>, name: &str, value: &Code) -> Vec<Edit> {
    let line = format!("{name} = {}", value.text.trim_end());
    let first_block = scope.body().blocks.first().map(|block| block.span);
    let leading =
        scope.body().attributes.iter().rfind(|argument| first_block.is_none_or(|block| argument.span() < block));
    match leading {
        Some(last) if model.text(scope.block().span).contains('\n') => vec![model.edit().add_after(last.span(), &line)],
        _ => model.edit().append(scope.block(), &line),
    }
}

fn is_short(code: &str) -> bool {
    code.len() <= 40 && !code.contains('\n')
}

fn nest(blocks: &[Name], text: &str) -> String {
    blocks.iter().rev().fold(text.to_owned(), |inner, name| format!("{name} {{\n{inner}\n}}"))
}
