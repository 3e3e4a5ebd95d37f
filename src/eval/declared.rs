//! A variable's declared type and default, which are the same in every instance of its module.

use std::sync::Arc;

use indexmap::IndexMap;

use super::fault::{Fault, Input, Oddity, Problem};
use super::machine::Machine;
use super::marks::Reach;
use crate::project::{Engines, ModuleId};
use crate::source::Span;
use crate::syntax::{Atom, Block, Expr, ExprKind};
use crate::terraform::Feature;
use crate::value::{Field, Mismatch, MismatchKind, Name, Optional, Type, Value, convert_declared};

#[derive(Debug)]
pub struct Declared {
    pub ty: Type,
    /// Converted to the type; unknown where it is faulty.
    pub default: Option<Value>,
    /// Where that is written.
    pub default_site: Span,
    pub has_validations: bool,
    pub is_nullable: bool,
    pub is_sensitive: bool,
    pub faults: Vec<Fault>,
}

impl Declared {
    pub fn new(module: ModuleId, name: Atom, block: &Block, engines: Engines) -> Self {
        let mut machine = Machine::new(None);
        let ty = block.body.value("type").map_or(Type::Any, |written| machine.top_type(written, engines));
        let default = block.body.value("default").map(|default| {
            let value = machine.constant(default);
            machine.convert_input(module, name, &ty, &value, default.span)
        });
        let flag = |name: &str| block.body.value(name).and_then(Expr::as_bool);
        let is_sensitive = flag("sensitive") == Some(true) || flag("ephemeral") == Some(true);
        Self {
            ty,
            default,
            default_site: block.body.value("default").map_or(Span::NOWHERE, |default| default.span),
            has_validations: !block.body.blocks.is_empty(),
            is_nullable: flag("nullable") != Some(false),
            is_sensitive,
            faults: machine.faults,
        }
    }
}

impl Machine<'_> {
    /// Evaluates a default or a var-file value, where no reference or function is allowed.
    pub fn constant(&mut self, expr: &Expr) -> Value {
        if expr.is_constant() {
            return self.eval(expr);
        }
        let mut culprit = None;
        let has_loop = expr.any(|part| {
            matches!(part.kind, ExprKind::For(_))
                || (matches!(part.kind, ExprKind::Template(_)) && self_contained(part))
        });
        expr.walk(&mut |part| {
            if matches!(part.kind, ExprKind::Call(_)) || (!has_loop && part.root().as_name().is_some()) {
                culprit = culprit.or(Some(part.span));
            }
        });
        match culprit {
            Some(culprit) => self.fail(Problem::NotConstant, culprit, expr.span, &Value::UNKNOWN),
            None => self.eval(expr),
        }
    }

    /// Converts a value for a variable. One that does not fit reads as unknown.
    pub fn convert_input(&mut self, module: ModuleId, variable: Atom, ty: &Type, given: &Value, site: Span) -> Value {
        let conversion = convert_declared(given, ty);
        let input = Input { module, variable, errors: conversion.errors, dropped: conversion.dropped };
        if !input.errors.is_empty() {
            return self.fail(Problem::Input(input), site, site, given);
        }
        if self.frame.reach == Reach::Never {
            return conversion.value;
        }
        let mut by_name: IndexMap<Name, Vec<Mismatch>> = IndexMap::new();
        for dropped in input.dropped {
            if let MismatchKind::Dropped(name) = &dropped.kind {
                by_name.entry(name.clone()).or_default().push(dropped);
            }
        }
        for dropped in by_name.into_values() {
            let input = Input { module, variable, errors: Vec::new(), dropped };
            self.report(Problem::Odd(Oddity::Dropped(input)), site, site, given);
        }
        conversion.value
    }

    fn top_type(&mut self, written: &Expr, engines: Engines) -> Type {
        // `~> 0.12` admits 0.15 too, but no engine that is in use today.
        let is_pinned_to_old = engines.may_keep(Feature::QuotedTypes) && engines.lacks(Feature::Nullable);
        let quoted = written.as_str().filter(|_| is_pinned_to_old);
        match written.as_name().or(quoted) {
            Some("list") => Type::list(Type::Any),
            Some("map") => Type::map(Type::Any),
            Some("string") => Type::String,
            _ => self.written_type(written),
        }
    }

    pub(super) fn written_type(&mut self, written: &Expr) -> Type {
        let ty = match &written.kind {
            ExprKind::Paren(inner) => Some(self.written_type(inner)),
            ExprKind::Name(name) => match name.as_str() {
                "string" => Some(Type::String),
                "number" => Some(Type::Number),
                "bool" => Some(Type::Bool),
                "any" => Some(Type::Any),
                _ => None,
            },
            ExprKind::Call(call) => match (call.name(), &*call.args) {
                ("list", [element]) => Some(Type::list(self.written_type(element))),
                ("set", [element]) => Some(Type::set(self.written_type(element))),
                ("map", [element]) => Some(Type::map(self.written_type(element))),
                ("tuple", [elements]) => {
                    elements.as_tuple().map(|all| Type::Tuple(all.iter().map(|one| self.written_type(one)).collect()))
                }
                ("object", [fields]) => fields.as_object().and_then(|items| {
                    let fields = items.iter().rev().map(|item| Some(self.field(item.key.as_str()?, &item.value)));
                    let mut fields: Vec<Field> = fields.collect::<Option<_>>()?;
                    fields.sort_by(|a, b| a.name.cmp(&b.name));
                    fields.dedup_by(|a, b| a.name == b.name);
                    Some(Type::object(fields))
                }),
                _ => None,
            },
            _ => None,
        };
        ty.unwrap_or_else(|| self.fail(Problem::InvalidType, written.span, written.span, &Value::UNKNOWN).ty())
    }

    fn field(&mut self, name: &str, written: &Expr) -> Field {
        let Some([ty, default @ ..]) = written.args_of("optional") else {
            return Field::new(name.into(), self.written_type(written));
        };
        let ty = self.written_type(ty);
        let default = default.first().filter(|default| !default.is_null()).map(|default| {
            let conversion = convert_declared(&self.constant(default), &ty);
            if conversion.errors.is_empty() {
                conversion.value
            } else {
                self.fail(Problem::InvalidType, default.span, default.span, &Value::UNKNOWN)
            }
        });
        Field { name: name.into(), ty, optional: Some(Arc::new(Optional { default, span: written.span })) }
    }
}

/// Whether a template has a `%{ for }`, whose variables are no references.
fn self_contained(template: &Expr) -> bool {
    matches!(&template.kind, ExprKind::Template(parts) if parts.iter().any(|part| matches!(part, crate::syntax::Part::For(..))))
}
