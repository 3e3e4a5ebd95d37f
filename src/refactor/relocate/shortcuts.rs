//! Values that pass the boundary today, and need not after the move, since both ends will be on one side.

use indexmap::IndexMap;

use super::boundary::{Boundary, Existing};
use super::cargo::Cargo;
use super::passing::is_set;
use super::{text, typing};
use crate::edit::Edit;
use crate::refactor::declarations::declared_names;
use crate::refactor::request::Refusal;
use crate::semantic::{Model, attribute_read};
use crate::source::Span;
use crate::syntax::{Block, Expr, ExprKind, Site, parse_expr};
use crate::terraform::{ArgumentKind, Symbol};
use crate::value::{Shape, Type};

#[derive(Default)]
pub struct Shortcuts {
    pub edits: Vec<Edit>,
    /// The child's variables and outputs that nothing needs any more.
    pub dropped: Vec<Symbol>,
    /// For the destination: each new local's name and code.
    pub locals: IndexMap<String, String>,
}

type Crossing<'a> = Vec<(Symbol, Site<'a>)>;

impl Shortcuts {
    /// Takes from `crossing` the references that need no port.
    pub fn take<'a>(
        model: &Model<'a>,
        boundary: &Boundary<'_>,
        cargo: &Cargo<'_>,
        crossing: &mut Crossing<'a>,
    ) -> Result<Self, Refusal> {
        let Some(existing) = boundary.existing else { return Ok(Self::default()) };
        let mut taker =
            Taker { model, boundary, existing, cargo, settled: Vec::new(), copied: Vec::new(), found: Self::default() };
        if boundary.is_inward() {
            taker.inline_outputs(crossing)?;
            taker.inline_arguments();
        } else {
            taker.inline_variables(crossing);
            taker.lift_outputs();
        }
        crossing.retain(|(_, site)| !taker.settled.iter().any(|span| span.contains(site.expr.span)));
        Ok(taker.found)
    }
}

struct Taker<'m, 'a> {
    model: &'m Model<'a>,
    boundary: &'m Boundary<'m>,
    existing: Existing<'m>,
    cargo: &'m Cargo<'m>,
    /// The code whose references have been seen to.
    settled: Vec<Span>,
    /// The values of the outputs that were inlined.
    copied: Vec<Span>,
    found: Shortcuts,
}

impl Taker<'_, '_> {
    /// Moving in: a block that read an output reads what the output does.
    fn inline_outputs(&mut self, crossing: &Crossing<'_>) -> Result<(), Refusal> {
        let (model, call) = (self.model, self.boundary.call_symbol());
        let mut reads: IndexMap<&str, (&Expr, Vec<&Expr>)> = IndexMap::new();
        for (_, site) in crossing.iter().filter(|(symbol, _)| *symbol == call) {
            let inlined = attribute_read(model, site.expr).and_then(|(read, name)| {
                let output = self.existing.child.block(&Symbol::Output(name.into()))?;
                Some((read, name, self.plain_value(output)?))
            });
            let Some((read, name, value)) = inlined.filter(|(read, ..)| read.base().is_some()) else {
                let why = format!("this reads {call} as a whole, or an output of it that does more than give a value");
                return Err(Refusal::at(model.project, site.expr.span, why));
            };
            reads.entry(name).or_insert((value, Vec::new())).1.push(read);
            self.settled.push(site.expr.span);
        }
        for (name, (value, reads)) in reads {
            self.substitute(name, model.edit().text(value), &reads);
            self.copied.push(value.span);
        }
        Ok(())
    }

    /// Moving in: a variable that was given nothing but a part of the cargo gives way to that.
    fn inline_arguments(&mut self) {
        let (model, Existing { call, child }) = (self.model, self.existing);
        for argument in &call.body.attributes {
            let (symbol, value) = (Symbol::Variable(argument.key.name), &argument.value);
            let readers = model.mentions(child.id, &symbol);
            let can_stand = |site: &Site<'_>| {
                matches!(site.argument_kind(), ArgumentKind::Value | ArgumentKind::Repetition)
                    && !matches!(site.declaration(), Some(Symbol::Variable(_)))
                    && self.is_native(site.expr.span)
                    // An output's value may just have been copied with the variable in it.
                    && !self.copied.iter().any(|value| value.contains(site.expr.span))
            };
            if !self.reads_only_cargo(value) || !readers.iter().all(can_stand) || !self.is_removable(&symbol) {
                continue;
            }
            let Some(code) = self.converted(&symbol, value, &readers) else { continue };
            self.substitute(symbol.name(), code, &readers.iter().map(|site| site.expr).collect::<Vec<_>>());
            self.settled.push(value.span);
            self.drop(symbol);
        }
    }

    /// Moving out: a block that read a variable reads what the call gives for it.
    fn inline_variables(&mut self, crossing: &Crossing<'_>) {
        let (model, Existing { call, child }) = (self.model, self.existing);
        for (name, block) in child.variables() {
            let symbol = Symbol::Variable(*name);
            let readers: Vec<Site<'_>> =
                crossing.iter().filter(|(read, _)| *read == symbol).map(|(_, site)| site.clone()).collect();
            let Some(given) = call.body.value(name).or(block.body.value("default")) else { continue };
            let Some(code) = self.converted(&symbol, given, &readers).filter(|_| !readers.is_empty()) else { continue };
            let mut reads: Vec<&Expr> = readers.iter().map(|site| site.expr).collect();
            self.settled.extend(reads.iter().map(|read| read.span));
            if model.mentions(child.id, &symbol).len() == readers.len() && self.is_removable(&symbol) {
                self.drop(symbol);
            } else {
                // The call goes on giving the value, and need not spell it out a second time.
                reads.extend(
                    call.body.value(name).filter(|_| !is_reference(&code) && !is_reference(model.text(given.span))),
                );
            }
            self.substitute(name, code, &reads);
        }
    }

    /// Moving out: an output that gave nothing but a part of the cargo gives way to that.
    fn lift_outputs(&mut self) {
        let (model, child) = (self.model, self.existing.child);
        let of_call = model.mentions(self.boundary.parent.id, &self.boundary.call_symbol());
        for (symbol, block) in child.blocks().filter(|(symbol, _)| matches!(symbol, Symbol::Output(_))) {
            let Some(value) = self.plain_value(block).filter(|value| self.reads_only_cargo(value)) else { continue };
            let reads = of_call.iter().filter_map(|site| attribute_read(model, site.expr));
            let reads: Vec<&Expr> = reads.filter(|(_, name)| name == symbol.name()).map(|(read, _)| read).collect();
            // An argument that is being inlined holds its old text.
            let is_free = |read: &&Expr| {
                read.base().is_some() && self.is_native(read.span) && !self.existing.call.span.contains(read.span)
            };
            if !reads.iter().all(is_free) || !self.is_removable(symbol) {
                continue;
            }
            self.substitute(symbol.name(), model.edit().text(value), &reads);
            self.settled.push(value.span);
            self.drop(*symbol);
        }
    }

    /// Puts code in the place of some reads. What is more than a reference becomes a local, unless it is written once
    /// and makes a whole argument.
    fn substitute(&mut self, hint: &str, code: String, reads: &[&Expr]) {
        let model = self.model;
        let is_whole = |read: &&Expr| model.site(read.span).is_some_and(|site| site.is_whole());
        let code = if is_reference(&code) || (reads.len() <= 1 && reads.iter().all(is_whole)) {
            code
        } else {
            let is_free = |name: &String| {
                let local = Symbol::Local(name.into());
                !self.found.locals.contains_key(name)
                    && !self.cargo.has(&local)
                    && self.boundary.destination().is_none_or(|module| !module.declarations.contains_key(&local))
            };
            let mut names = std::iter::once(hint.to_owned()).chain((2..).map(|number| format!("{hint}_{number}")));
            let name = names.find(is_free).unwrap_or_default();
            self.found.locals.insert(name.clone(), code);
            format!("local.{name}")
        };
        self.found.edits.extend(reads.iter().map(|read| model.edit().replace(read, &code)));
    }

    /// An output's value, if the output passes it on as it is.
    fn plain_value<'b>(&self, output: &'b Block) -> Option<&'b Expr> {
        let is_plain = !is_set(output, "sensitive")
            && output.body.blocks.is_empty()
            && ["type", "depends_on"].iter().all(|name| output.body.value(name).is_none());
        output.body.value("value").filter(|value| is_plain && self.is_native(value.span))
    }

    fn reads_only_cargo(&self, value: &Expr) -> bool {
        let mut read = Vec::new();
        value.walk(&mut |part| read.extend(self.model.reference(part)));
        !read.is_empty()
            && read.iter().all(|symbol| self.cargo.has(symbol))
            && !value.any(|part| part.is_path("path", "module"))
    }

    fn is_native(&self, span: Span) -> bool {
        !self.model.project.is_json(span.file)
    }

    fn is_removable(&self, symbol: &Symbol) -> bool {
        let child = self.existing.child;
        child.block(symbol).is_some_and(|block| block.body.blocks.is_empty() && self.is_native(block.span))
            && declared_names(self.model.project, child.id, symbol).len() == 1
    }

    fn drop(&mut self, symbol: Symbol) {
        let (model, Existing { call, child }) = (self.model, self.existing);
        let argument = call.body.attribute(symbol.name()).filter(|_| matches!(symbol, Symbol::Variable(_)));
        self.found.edits.extend(argument.map(|argument| model.edit().remove(argument.span())));
        let declaration = child.block(&symbol).map(|block| text::with_comments(model.project, block.span));
        self.found.edits.extend(declaration.map(|span| model.edit().remove(span)));
        self.found.dropped.push(symbol);
    }

    /// Code for the value that the child's variable makes of `given`, as far as these readers can tell.
    fn converted(&self, variable: &Symbol, given: &Expr, readers: &[Site<'_>]) -> Option<String> {
        let (model, child) = (self.model, self.existing.child);
        let declared = model.evaluation.declared(child.id, variable.name())?;
        let code = model.edit().text(given);
        let may_take_default =
            !declared.is_nullable && declared.default.is_some() && (!given.is_constant() || given.is_null());
        if declared.is_sensitive || declared.ty.has_defaults() || may_take_default || !self.is_native(given.span) {
            return None;
        }
        let ty = typing::type_in(model, self.boundary.parent, &code);
        if declared.ty == Type::Any || declared.ty == ty {
            return Some(code);
        }
        let is_blind = readers.iter().all(|site| typing::is_blind(model, child, site));
        let loose = typing::loosened(&ty);
        let has_same_elements =
            given.is_empty_literal() || (loose.is_exact() && loose.element() == declared.ty.element());
        let function = match &declared.ty {
            _ if is_blind && (given.is_null() || loose == declared.ty) => return Some(code),
            Type::List(_) | Type::Map(_) if is_blind && given.is_empty_literal() => return Some(code),
            primitive if primitive.shape() == Shape::Primitive => format!("to{primitive}"),
            Type::Set(_) if has_same_elements && (is_blind || !given.is_empty_literal()) => "toset".to_owned(),
            Type::List(_) | Type::Map(_)
                if loose == declared.ty && declared.ty.element().shape() == Shape::Primitive =>
            {
                if declared.ty.shape() == Shape::Mapping { "tomap" } else { "tolist" }.to_owned()
            }
            _ => return None,
        };
        Some(format!("{function}({code})"))
    }
}

/// A name with steps, perhaps within one conversion.
fn is_reference(code: &str) -> bool {
    parse_expr(code).is_ok_and(|expr| match &expr.kind {
        ExprKind::Call(call) if call.name().starts_with("to") => {
            call.args.iter().all(|arg| arg.root().as_name().is_some())
        }
        _ => expr.root().as_name().is_some(),
    })
}
