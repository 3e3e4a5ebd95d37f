//! A part of an input variable: its declared type, the values given for it, and the code that reads it.

use std::sync::Arc;

use super::elements::each_uses;
use super::flow::{Hop, Place};
use super::model::Model;
use crate::eval::{Fault, Input, Marks, Oddity, Problem, evaluate_standalone};
use crate::project::ModuleId;
use crate::source::Span;
use crate::syntax::{Atom, Block, Expr, Item};
use crate::terraform::{ArgumentKind, Symbol};
use crate::value::{Name, Step, Type, Value};

/// One place in a variable's type. All elements of a collection are the same slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariableSlot {
    pub module: ModuleId,
    pub variable: Atom,
    pub path: Vec<Hop>,
}

impl VariableSlot {
    pub fn whole(module: ModuleId, variable: &str) -> Self {
        Self { module, variable: variable.into(), path: Vec::new() }
    }

    pub fn at(input: &Input, path: &[Step]) -> Self {
        let hop = |step: &Step| {
            if let Step::Attribute(name) = step { Hop::Named(name.into()) } else { Hop::Element }
        };
        Self { module: input.module, variable: input.variable, path: path.iter().map(hop).collect() }
    }

    /// The nearest slot that `expr` reads as a whole.
    pub fn read_by(model: &Model<'_>, expr: &Expr) -> Option<Self> {
        model.trace(expr).places.iter().find_map(|place| Self::of(model, place))
    }

    /// The slot that a place is, if it is exactly a part of a variable.
    pub fn of(model: &Model<'_>, place: &Place) -> Option<Self> {
        if !place.is_exact || !matches!(place.symbol, Symbol::Variable(_)) {
            return None;
        }
        let mut slot = Self::whole(place.module, place.symbol.name());
        for hop in &place.path {
            let is_object = matches!(slot.ty(model), Some(Type::Object(_)));
            slot.path.push(if is_object { *hop } else { Hop::Element });
        }
        Some(slot)
    }

    /// The slot whose `optional(...)` stands at `span`.
    pub fn declared_at(model: &Model<'_>, span: Span) -> Option<Self> {
        let site = model.site(span)?;
        if site.argument_kind() != ArgumentKind::Type || site.expr.args_of("optional").is_none() {
            return None;
        }
        let mut slot = Self::whole(model.module(span)?.id, site.blocks.first()?.label(0)?);
        for ancestor in site.path() {
            if let Some(items) = ancestor.as_object() {
                let item = items.iter().find(|item| item.value.span.contains(span));
                slot.path.extend(item.and_then(|item| item.key.as_str()).map(|name| Hop::Named(name.into())));
            } else if ["list", "set", "map", "tuple"].iter().any(|kind| ancestor.args_of(kind).is_some()) {
                slot.path.push(Hop::Element);
            }
        }
        Some(slot)
    }

    /// The expressions in the variable's own module that are this very part.
    pub fn uses<'a>(&self, model: &Model<'a>) -> Vec<&'a Expr> {
        let reads = model.reads(self.module, self.symbol()).iter().filter(|read| self.holds(&read.place));
        let mut uses: Vec<&Expr> = reads.map(|read| read.expr).collect();
        uses.dedup_by_key(|expr| expr.span);
        uses
    }

    /// Whether some code cannot work with this part as it is declared, whatever its value.
    pub fn is_read_against_its_type(&self, model: &Model<'_>) -> bool {
        model.misuses(self.module, self.symbol()).iter().any(|read| self.holds(&read.place))
    }

    pub fn child(&self, hop: Hop) -> Self {
        Self { path: self.path.iter().cloned().chain([hop]).collect(), ..self.clone() }
    }

    /// The enclosing object and this attribute's name.
    pub fn split(&self) -> Option<(Self, &Name)> {
        let (Hop::Named(name), path) = self.path.split_last()? else { return None };
        Some((Self { path: path.to_vec(), ..self.clone() }, name))
    }

    pub fn symbol(&self) -> Symbol {
        Symbol::Variable(self.variable)
    }

    pub fn block<'a>(&self, model: &Model<'a>) -> Option<&'a Block> {
        model.project.module(self.module).variable(&self.variable)
    }

    pub fn ty(&self, model: &Model<'_>) -> Option<Type> {
        let whole = model.evaluation.declared(self.module, &self.variable)?.ty.clone();
        self.path.iter().try_fold(whole, |ty, hop| match hop {
            Hop::Named(name) => ty.field(name).map(|field| field.ty.clone()),
            Hop::Element => Some(ty.element()),
        })
    }

    /// The type as written, without the `optional(...)` around it.
    pub fn written_type<'a>(&self, model: &Model<'a>) -> Option<&'a Expr> {
        self.written(model).map(without_optional)
    }

    fn written<'a>(&self, model: &Model<'a>) -> Option<&'a Expr> {
        self.path.iter().try_fold(self.block(model)?.body.value("type")?, |written, hop| match hop {
            Hop::Named(name) => {
                without_optional(written).args_of("object")?.first()?.item(name).map(|item| &item.value)
            }
            Hop::Element => {
                ["list", "set", "map"].iter().find_map(|kind| without_optional(written).args_of(kind)?.first())
            }
        })
    }

    /// The `{ ... }` of this slot's `object(...)`.
    pub fn written_fields<'a>(&self, model: &Model<'a>) -> Option<&'a Expr> {
        self.written_type(model)?.args_of("object")?.first()
    }

    /// This attribute's `name = type` in its object.
    pub fn written_field<'a>(&self, model: &Model<'a>) -> Option<&'a Item> {
        let (object, name) = self.split()?;
        object.written_fields(model)?.item(name)
    }

    /// The variable's `default`, or for an attribute the second argument of its `optional`.
    pub fn written_default<'a>(&self, model: &Model<'a>) -> Option<&'a Expr> {
        if self.path.is_empty() {
            self.block(model)?.body.value("default")
        } else {
            self.written(model)?.args_of("optional")?.get(1)
        }
    }

    pub fn holds(&self, place: &Place) -> bool {
        let same_hop = |(own, other): (&Hop, &Hop)| *own == Hop::Element || own == other;
        place.module == self.module
            && place.symbol == self.symbol()
            && place.path.len() == self.path.len()
            && self.path.iter().zip(&place.path).all(same_hop)
    }

    /// Whether `expr` may be this very part, as it is.
    pub fn is_read_by(&self, model: &Model<'_>, expr: &Expr) -> bool {
        let is_in_variable = |place: &Place| place.is_exact && matches!(place.symbol, Symbol::Variable(_));
        let places: Arc<[Place]> = model.remembered("variables read", expr.span, || {
            model.trace(expr).places.into_iter().filter(is_in_variable).collect()
        });
        places.iter().any(|place| self.holds(place))
    }

    /// The expressions, in any module, that read the attribute `name` of this part.
    pub fn readers<'a>(&self, model: &Model<'a>, name: &str) -> Vec<&'a Expr> {
        let members = model.members_named(name).iter().map(|read| read.expr);
        members.filter(|expr| expr.as_member().is_some_and(|member| self.is_read_by(model, member.base))).collect()
    }

    /// The values that the variable's default, var files and callers give for the whole variable, unconverted.
    pub fn given(&self, model: &Model<'_>) -> Vec<Value> {
        let contexts = model
            .evaluation
            .contexts(self.module)
            .iter()
            .filter_map(|context| context.outcome.request.concrete.as_ref());
        let arguments =
            contexts.flat_map(|concrete| &concrete.arguments).filter(|argument| argument.name == self.variable);
        let default = self.block(model).and_then(|block| evaluate_standalone(block.body.value("default")?, &[]).ok());
        default.into_iter().chain(arguments.map(|argument| argument.given.value.clone())).collect()
    }

    /// This part of each of the [`Self::given`] values, leaving out nulls.
    pub fn given_parts(&self, model: &Model<'_>) -> Vec<Value> {
        let mut parts = self.given(model);
        for hop in &self.path {
            parts = match hop {
                Hop::Named(name) => parts.iter().filter_map(|part| part.get(name).cloned()).collect(),
                Hop::Element => parts.iter().flat_map(Value::members).cloned().collect(),
            };
        }
        parts.retain(|part| !part.is_null());
        parts
    }

    /// Whether one of this part's keys could end up in anything but an address.
    pub fn shows_keys(&self, model: &Model<'_>) -> bool {
        self.uses(model).iter().filter_map(|expr| model.site(expr.span)).any(|site| {
            match (site.parent().and_then(Expr::as_for), &site.blocks[..]) {
                (Some(for_), _) => for_.head.key.is_some(),
                (None, [block]) if site.is_whole() && site.is_in_for_each() => {
                    !each_uses(model, block, "key").is_empty()
                }
                _ => true,
            }
        })
    }

    /// Whether the variable may be given values that no known environment shows.
    pub fn has_unseen_values(&self, model: &Model<'_>) -> bool {
        model.references(self.module, &self.symbol()).iter().any(|reference| model.has_unseen_values(reference))
    }

    /// The values given for the attribute `name`, which this part's type does not have.
    pub fn dropped(&self, model: &Model<'_>, name: &str) -> Vec<Value> {
        let faults = model.evaluation.contexts(self.module).iter().flat_map(|context| &context.outcome.faults);
        let inputs =
            faults.filter(|fault| !fault.marks.has(Marks::ASSUMED)).filter_map(|fault: &Fault| match &fault.problem {
                Problem::Odd(Oddity::Dropped(input)) => Some(input),
                _ => None,
            });
        let objects =
            inputs.flat_map(|input| input.dropped.iter().filter(|dropped| Self::at(input, &dropped.path) == *self));
        objects.filter_map(|dropped| dropped.found.get(name).cloned()).collect()
    }
}

fn without_optional(written: &Expr) -> &Expr {
    written.args_of("optional").and_then(<[_]>::first).unwrap_or(written)
}

/// The part of a value at `path`.
pub fn part<'v>(value: &'v Value, path: &[Step]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, step| match step {
        Step::Attribute(name) | Step::Key(name) => value.get(name),
        Step::Index(index) => value.elements()?.get(*index),
    })
}

/// The expression that puts the part at `path` into `given`, which is written at `site`.
pub fn written_part<'a>(model: &Model<'a>, site: Span, given: &Value, path: &[Step]) -> Option<&'a Expr> {
    let Some((last, path)) = path.split_last() else { return model.expr(site) };
    let container = model.expr(part(given, path)?.origin)?;
    match last {
        _ if container.as_for().is_some_and(|for_| !for_.groups) => container.as_for().map(|for_| &for_.value),
        Step::Attribute(name) | Step::Key(name) => container.item(name).map(|item| &item.value),
        Step::Index(index) => container.as_tuple()?.get(*index),
    }
}

/// Where an object's attribute has its name written: in the object's literal, or in one that was merged into it.
pub fn written_key(model: &Model<'_>, object: &Value, name: &str) -> Option<Span> {
    let own = model.expr(object.origin).and_then(|literal| literal.item(name));
    let merged = || {
        let origin = object.get(name)?.origin;
        model.site(origin)?.parent()?.item(name).filter(|item| item.value.span == origin)
    };
    own.or_else(merged).map(|item| item.key.span)
}
