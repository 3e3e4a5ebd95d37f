//! Tries each module on the inputs that it offers: its defaults, each optional attribute omitted, each switch off.
//!
//! Nothing in the tree need give these. All that is not being tried stays unknown, so no made-up value is to blame.

use rustc_hash::FxHashSet;

use super::evaluator::Evaluator;
use super::fault::{Fault, Oddity, Problem};
use super::functions::Refusal;
use super::marks::{Marked, Marks};
use super::outcome::{Argument, Concrete, Request};
use super::probe::Reads;
use crate::project::{Module, ModuleId};
use crate::source::Span;
use crate::terraform::{Repetition, Symbol};
use crate::value::{Field, Name, Shape, Type, Value};

const MAX_SWITCHES: usize = 24;

/// An input that a module's declarations allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Offer {
    Defaults,
    OptionalOmitted,
    SwitchedOff(Name),
}

pub struct OfferedFault {
    pub offer: Offer,
    pub fault: Fault,
}

/// How many of an object's optional attributes are left out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Omission {
    All,
    /// Those that hold no further objects, so that the optional attributes of the others are reached.
    Innermost,
}

pub fn offered_faults(evaluator: &Evaluator<'_>, id: ModuleId) -> Vec<OfferedFault> {
    let module = evaluator.project.module(id);
    let variables = module
        .declarations
        .keys()
        .enumerate()
        .filter_map(|(item, symbol)| Some((symbol.name(), evaluator.declared(id, item)?)));
    let variables: Vec<_> = variables.collect();
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut attempt = |offer: Offer, values: Vec<(&Name, Value)>| {
        for fault in faults_with(evaluator, id, values) {
            if is_due_to(&offer, &fault) && seen.insert(fault.site) {
                found.push(OfferedFault { offer: offer.clone(), fault });
            }
        }
    };
    if variables.iter().any(|(_, declared)| declared.default.is_some()) {
        attempt(Offer::Defaults, Vec::new());
    }
    for (omission, depth) in [(Omission::All, 1), (Omission::Innermost, 2)] {
        let with_optional = variables.iter().filter(|(_, declared)| optional_depth(&declared.ty) >= depth);
        let values: Vec<_> = with_optional.map(|(name, declared)| (*name, sparse(&declared.ty, omission))).collect();
        if !values.is_empty() {
            attempt(Offer::OptionalOmitted, values);
        }
    }
    let is_on = |ty: &Type, default: Option<&Value>| {
        default.map_or(*ty == Type::Bool, |default| default.as_bool() == Some(true))
    };
    let mut switches =
        variables.iter().filter(|(_, declared)| is_on(&declared.ty, declared.default.as_ref())).peekable();
    if switches.peek().is_some() {
        let deciding = deciding_instances(module);
        for (name, _) in switches.filter(|(name, _)| deciding.contains(*name)).take(MAX_SWITCHES) {
            attempt(Offer::SwitchedOff((*name).clone()), vec![(name, Value::bool(false))]);
        }
    }
    found
}

fn faults_with(evaluator: &Evaluator<'_>, module: ModuleId, mut values: Vec<(&Name, Value)>) -> Vec<Fault> {
    values.sort_by_key(|(name, _)| *name);
    let argument = |(name, value): (&Name, Value)| Argument {
        name: name.clone(),
        given: Marked { value, marks: Marks::NONE },
        site: Span::NOWHERE,
    };
    let concrete = Concrete {
        root: module,
        workspace: None,
        arguments: values.into_iter().map(argument).collect(),
        marks: Marks::NONE,
        default_marks: Marks::NONE,
        is_alone: true,
    };
    evaluator.run(Request { module, concrete: Some(concrete) }).faults
}

/// Whether the offer is to blame, and not a value that any real caller would set otherwise.
fn is_due_to(offer: &Offer, fault: &Fault) -> bool {
    let is_null = matches!(fault.problem, Problem::Null(_) | Problem::Call(_, Refusal::Null { .. }));
    let is_absent = matches!(fault.problem, Problem::OutOfRange(_) | Problem::Call(_, Refusal::EmptyList));
    let is_of_wrong_shape = fault.found.shape() != Shape::Primitive
        && matches!(
            fault.problem,
            Problem::Inconsistent(_)
                | Problem::Input(_)
                | Problem::Argument(_)
                | Problem::WrongType(_)
                | Problem::NoAttributes(_)
                | Problem::Call(_, Refusal::Argument { .. })
        );
    if fault.site == Span::NOWHERE || fault.marks.has(Marks::ASSUMED) {
        return false;
    }
    match offer {
        Offer::Defaults => is_null || is_absent || is_of_wrong_shape || matches!(fault.problem, Problem::Refused(_)),
        Offer::OptionalOmitted => is_null || matches!(fault.problem, Problem::Odd(Oddity::NullOverDefault(_))),
        Offer::SwitchedOff(_) => is_null || is_absent,
    }
}

/// The variables that some `count` or `for_each` depends on.
fn deciding_instances(module: &Module) -> FxHashSet<Name> {
    let mut read = Vec::new();
    for (_, block) in module.blocks().filter(|(symbol, _)| symbol.has_instances()) {
        if let Repetition::Count(expr) | Repetition::ForEach(expr) = Repetition::of(block) {
            expr.walk(&mut |part| read.extend(Symbol::named_by(part).filter(|symbol| !symbol.has_instances())));
        }
    }
    Reads::of(module, read).variables
}

/// How many optional attributes lie within one another.
fn optional_depth(ty: &Type) -> usize {
    match ty {
        Type::Object(fields) => fields
            .iter()
            .map(|field| usize::from(field.optional.is_some()) + optional_depth(&field.ty))
            .max()
            .unwrap_or(0),
        _ => ty.parts().map(optional_depth).max().unwrap_or(0),
    }
}

/// A value with one element in each collection of objects, and with optional attributes left out.
fn sparse(ty: &Type, omission: Omission) -> Value {
    match ty {
        _ if optional_depth(ty) == 0 => Value::unknown(ty.opened()),
        Type::List(element) | Type::Set(element) => Value::tuple(vec![sparse(element, omission)]),
        Type::Map(element) => Value::object(vec![("example".into(), sparse(element, omission))]),
        Type::Object(fields) => {
            let is_given = |field: &&Field| {
                field.optional.is_none() || (omission == Omission::Innermost && optional_depth(&field.ty) > 0)
            };
            let entry = |field: &Field| match (field.name.as_str(), &field.ty) {
                // Instances are mostly keyed by these, and with an unknown key none would be tried.
                ("name" | "key", Type::String) => (field.name.clone(), Value::string("example")),
                _ => (field.name.clone(), sparse(&field.ty, omission)),
            };
            Value::object(fields.iter().filter(is_given).map(entry).collect())
        }
        _ => Value::unknown(ty.opened()),
    }
}
