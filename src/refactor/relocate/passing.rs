//! The variables and outputs by which values pass the boundary.

use rustc_hash::FxHashSet;

use super::assembly::Changes;
use super::boundary::Boundary;
use super::port::Port;
use super::typing;
use crate::edit::key_text;
use crate::refactor::sources::sources;
use crate::semantic::Model;
use crate::source::quote;
use crate::syntax::{Atom, Block, Expr, Site, parse_expr};
use crate::terraform::{Mode, Symbol, is_reserved_for_variables};
use crate::value::Type;

/// One value, and all the places that read it from the other side.
pub struct Passage<'a> {
    pub port: Port,
    pub readers: Vec<Site<'a>>,
}

pub struct Interface<'m, 'a> {
    model: &'m Model<'a>,
    boundary: &'m Boundary<'m>,
    /// The child's declarations that go.
    dropped: &'m [Symbol],
    made: FxHashSet<Symbol>,
}

impl<'m, 'a> Interface<'m, 'a> {
    pub fn new(model: &'m Model<'a>, boundary: &'m Boundary<'m>, dropped: &'m [Symbol]) -> Self {
        Self { model, boundary, dropped, made: FxHashSet::default() }
    }

    /// The code by which the child reads a value of the parent.
    pub fn variable(&mut self, Passage { port, readers }: &Passage<'_>, changes: &mut Changes) -> String {
        let (model, origin) = (self.model, self.boundary.origin);
        let ty = typing::type_in(model, origin, &port.code);
        if let Some(name) = self.existing_variable(port, &ty) {
            return format!("var.{name}");
        }
        let name = self.fresh(Symbol::Variable, &port.hint);
        let original = self.original_variable(port);
        let copied = |argument: &str| original?.body.value(argument).map(|value| model.edit().text(value));
        let mut lines = Vec::new();
        lines.extend(copied("description").map(|text| format!("description = {}", text.trim_end())));
        let ty = copied("type").unwrap_or_else(|| typing::declaration(model, origin, &ty, readers));
        lines.push(format!("type = {ty}"));
        if self.is_sensitive(port) {
            lines.push("sensitive = true".to_owned());
        }
        if self.is_ephemeral(port) {
            lines.push("ephemeral = true".to_owned());
        }
        changes.variables.push(format!("variable {} {{\n{}\n}}", quote(&name), lines.join("\n")));
        changes.arguments.push(format!("{} = {}", key_text(&name), port.code));
        format!("var.{name}")
    }

    /// The code by which the parent reads a value of the child.
    pub fn output(&mut self, Passage { port, readers }: &Passage<'_>, changes: &mut Changes) -> String {
        let call = self.boundary.call_symbol();
        if let Some(name) = self.existing_output(port) {
            return format!("{call}.{name}");
        }
        let name = self.fresh(Symbol::Output, &port.hint);
        let mut lines = Vec::new();
        if let Some(attribute) = &port.attribute {
            let which = if port.code.contains('[') || port.code.starts_with('{') { "each " } else { "" };
            lines.push(format!("description = {}", quote(&format!("The {attribute} of {which}{}.", port.symbol))));
        }
        lines.push(format!("value = {}", port.code));
        // The mark passes an output whatever that says, so one that a reader could refuse is left to the engine.
        let refuses_mark = |site: &Site<'_>| {
            site.is_in_for_each()
                || (site.is_in_output() && !site.blocks.iter().any(|block| is_set(block, "sensitive")))
        };
        if self.is_sensitive(port) && !readers.iter().any(refuses_mark) {
            lines.push("sensitive = true".to_owned());
        }
        if self.is_ephemeral(port) {
            lines.push("ephemeral = true".to_owned());
        }
        changes.outputs.push(format!("output {} {{\n{}\n}}", quote(&name), lines.join("\n")));
        format!("{call}.{name}")
    }

    fn is_code_of(&self, port: &Port, expr: &Expr) -> bool {
        let squeezed = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
        squeezed(self.model.text(expr.bare().span)) == squeezed(&port.code)
    }

    /// A variable that the call gives this very value, and that leaves it as it is.
    fn existing_variable(&self, port: &Port, ty: &Type) -> Option<String> {
        let existing = self.boundary.existing.filter(|_| self.boundary.is_inward())?;
        let mut arguments =
            existing.call.body.attributes.iter().filter(|argument| self.is_code_of(port, &argument.value));
        let found = arguments.find(|argument| {
            let name = &argument.key.name;
            !self.dropped.contains(&Symbol::Variable(*name))
                && self.model.evaluation.declared(existing.child.id, name).is_some_and(|declared| {
                    (declared.ty == Type::Any || (declared.ty == *ty && !declared.ty.has_defaults()))
                        && (declared.is_nullable || declared.default.is_none())
                        && (!declared.is_sensitive || self.is_sensitive(port))
                })
        });
        found.map(|argument| argument.key.name.to_string())
    }

    fn existing_output(&self, port: &Port) -> Option<String> {
        let child = self.boundary.child().filter(|_| !self.boundary.is_inward())?;
        let found = child.blocks().find(|(symbol, block)| {
            matches!(symbol, Symbol::Output(_))
                && !self.dropped.contains(symbol)
                && block.body.value("value").is_some_and(|value| self.is_code_of(port, value))
                && block.body.value("type").is_none()
                && (!is_set(block, "sensitive") || self.is_sensitive(port))
        });
        found.map(|(symbol, _)| symbol.name().to_string())
    }

    fn fresh(&mut self, kind: fn(Atom) -> Symbol, hint: &str) -> String {
        let is_variable = matches!(kind(hint.into()), Symbol::Variable(_));
        let hint =
            if is_variable && is_reserved_for_variables(hint) { format!("{hint}_value") } else { hint.to_owned() };
        let is_declared = |symbol: &Symbol| {
            !self.dropped.contains(symbol)
                && self.boundary.child().is_some_and(|child| child.declarations.contains_key(symbol))
        };
        let mut names = std::iter::once(hint.clone()).chain((2..).map(|number| format!("{hint}_{number}")));
        let name = names.find(|name| !is_declared(&kind(name.into())) && !self.made.contains(&kind(name.into())));
        let name = name.unwrap_or(hint);
        self.made.insert(kind(name.as_str().into()));
        name
    }

    /// The variable that a port passes on, if its declaration can be copied.
    fn original_variable(&self, port: &Port) -> Option<&'m Block> {
        let block = self.boundary.origin.block(&port.symbol).filter(|_| matches!(port.symbol, Symbol::Variable(_)))?;
        let is_native = |value: &Expr| !self.model.project.is_json(value.span.file);
        Some(block).filter(|block| block.body.attributes.iter().all(|argument| is_native(&argument.value)))
    }

    /// Whether the value is sensitive as a whole. To mark one that is so only in part would change the plan.
    fn is_sensitive(&self, port: &Port) -> bool {
        let origin = self.boundary.origin;
        let Some(block) = origin.block(&port.symbol) else { return false };
        match (&port.symbol, &port.attribute) {
            (Symbol::Variable(_), _) => is_set(block, "sensitive"),
            (Symbol::Resource { .. }, Some(attribute)) if port.code == format!("{}.{attribute}", port.symbol) => origin
                .schema_of(block)
                .is_some_and(|schema| schema.attributes.get(attribute.as_str()).is_some_and(|it| it.is_sensitive)),
            _ => false,
        }
    }

    fn is_ephemeral(&self, port: &Port) -> bool {
        let (project, origin) = (self.model.project, self.boundary.origin.id);
        let Ok(code) = parse_expr(&port.code) else { return false };
        sources(project, origin, &code).iter().any(|(module, symbol)| {
            matches!(symbol, Symbol::Resource { mode: Mode::Ephemeral, .. })
                || project
                    .module(*module)
                    .block(symbol)
                    .is_some_and(|block| !symbol.has_instances() && is_set(block, "ephemeral"))
        })
    }
}

pub fn is_set(block: &Block, flag: &str) -> bool {
    block.body.value(flag).and_then(Expr::as_bool) == Some(true)
}
