//! The questions that a condition can ask by name.

use crate::eval::Marks;
use crate::semantic::Model;
use crate::syntax::{Expr, ExprKind, Site};
use crate::terraform::{COUNT, FOR_EACH, Symbol};
use crate::value::{Shape, Truth, Type, Value};

#[derive(Clone, Copy)]
pub enum Predicate {
    /// About what an expression evaluates to.
    Value(fn(&Value) -> Truth),
    /// About the code that one hole took.
    Code(fn(&Model<'_>, &Expr) -> Truth),
    /// About what encloses the match, given a name.
    Place(PlaceTest),
}

/// The second argument tells whether a name is one of those asked for.
pub type PlaceTest = fn(&Site<'_>, &dyn Fn(&str) -> bool) -> bool;

pub const IN_ARGUMENT: &str = "in_argument";

pub const PREDICATES: &[(&str, Predicate)] = &[
    ("is_string", Predicate::Value(|value| has_type(value, |ty| *ty == Type::String))),
    ("is_number", Predicate::Value(|value| has_type(value, |ty| *ty == Type::Number))),
    ("is_bool", Predicate::Value(|value| has_type(value, |ty| *ty == Type::Bool))),
    ("is_list", Predicate::Value(|value| has_type(value, |ty| ty.shape() == Shape::Sequence))),
    ("is_set", Predicate::Value(|value| has_type(value, |ty| ty.shape() == Shape::Set))),
    ("is_map", Predicate::Value(|value| has_type(value, |ty| ty.shape() == Shape::Mapping))),
    ("is_null", Predicate::Value(|value| if value.is_unknown() { Truth::Unknown } else { value.is_null().into() })),
    ("is_known", Predicate::Value(|value| if value.is_known() { Truth::Yes } else { Truth::Unknown })),
    ("is_literal", Predicate::Code(|_, code| code.is_constant().into())),
    ("is_reference", Predicate::Code(|_, code| code.bare().root().as_name().is_some().into())),
    ("reads_resource", Predicate::Code(reads_resource)),
    ("is_sensitive", Predicate::Code(is_sensitive)),
    ("is_module", Predicate::Code(is_module)),
    ("has_count", Predicate::Code(|model, code| has_argument(model, code, COUNT))),
    ("has_for_each", Predicate::Code(|model, code| has_argument(model, code, FOR_EACH))),
    ("in_resource", Predicate::Place(|site, is| in_labelled(site, "resource", is))),
    ("in_data", Predicate::Place(|site, is| in_labelled(site, "data", is))),
    ("in_block", Predicate::Place(|site, is| site.blocks.iter().any(|block| is(&block.made_type().name)))),
    (IN_ARGUMENT, Predicate::Place(|site, is| is(&site.attribute.key.name))),
    ("in_call", Predicate::Place(in_call)),
];

fn has_type(value: &Value, test: impl Fn(&Type) -> bool) -> Truth {
    if value.shape() == Shape::Unknown { Truth::Unknown } else { test(&value.ty()).into() }
}

/// What a step is applied to, with `lookup` counted as one.
fn base(code: &Expr) -> Option<&Expr> {
    code.base().or_else(|| code.args_of("lookup")?.first()).map(Expr::bare)
}

fn reads_resource(model: &Model<'_>, code: &Expr) -> Truth {
    let is_resource =
        |step: &Expr| step.as_name() == Some("self") || matches!(model.reference(step), Some(Symbol::Resource { .. }));
    std::iter::successors(Some(code.bare()), |step| base(step)).any(is_resource).into()
}

/// Whether any known value is. Others may be too, but nothing shows it.
fn is_sensitive(model: &Model<'_>, code: &Expr) -> Truth {
    let mut samples = model.contexts(code.span).flat_map(|context| model.samples_in(context, code.span));
    (!code.is_constant() && samples.any(|sample| sample.marks.has(Marks::SENSITIVE))).into()
}

fn is_module(model: &Model<'_>, code: &Expr) -> Truth {
    let is_call = |code: &Expr| matches!(model.reference(code), Some(Symbol::Call(_)));
    match base(code.bare()).filter(|base| is_call(base)) {
        Some(call) => Truth::any([COUNT, FOR_EACH].map(|name| has_argument(model, call, name))),
        None => is_call(code.bare()).into(),
    }
}

/// Unknown where the declaration cannot be seen, as in a file that does not parse.
fn has_argument(model: &Model<'_>, code: &Expr, name: &str) -> Truth {
    let Some(symbol) = model.reference(code.bare()).filter(Symbol::has_instances) else { return Truth::No };
    let block = model.module(code.span).and_then(|module| module.block(&symbol));
    block.map_or(Truth::Unknown, |block| block.body.attribute(name).is_some().into())
}

fn in_labelled(site: &Site<'_>, kind: &str, is: &dyn Fn(&str) -> bool) -> bool {
    site.blocks.iter().any(|block| block.kind.name == kind && block.labels.len() == 2 && block.label(0).is_some_and(is))
}

fn in_call(site: &Site<'_>, is: &dyn Fn(&str) -> bool) -> bool {
    site.ancestors().any(|parent| matches!(&parent.kind, ExprKind::Call(call) if is(call.name())))
}
