//! Tries each module on the inputs that it offers: its defaults, each optional attribute omitted, each switch off, and
//! lists of more than one.
//!
//! Nothing in the tree need give these. All that is not being tried stays unknown, so no made-up value is to blame.

use rustc_hash::FxHashSet;

use super::evaluator::Evaluator;
use super::fault::{Fault, Oddity, Problem};
use super::functions::Refusal;
use super::marks::{Marked, Marks};
use super::outcome::{Argument, Concrete, Request};
use super::precedent::Precedents;
use super::reads::Reads;
use crate::eval::declared::Declared;
use crate::project::{Module, ModuleId};
use crate::source::Span;
use crate::syntax::{Atom, Expr, ExprKind};
use crate::terraform::{Repetition, Symbol};
use crate::value::{Field, Name, Shape, Type, Value};

const MAX_SWITCHES: usize = 24;
const MAX_INNER_SWITCHES: usize = 4;

/// An input that a module's declarations allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Offer {
    Defaults,
    OptionalOmitted,
    /// A variable, or an attribute within one.
    SwitchedOff(Name),
    /// Each list that `one` is given has two elements.
    Several,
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
    // Each attempt is a precedent for the next, and for nothing else.
    let evaluator = &Evaluator { precedents: &Precedents::default(), ..*evaluator };
    let module = evaluator.project.module(id);
    let variables = module
        .declarations
        .keys()
        .enumerate()
        .filter_map(|(item, symbol)| Some((symbol.name(), evaluator.declared(id, item)?)));
    let variables: Vec<_> = variables.collect();
    let (mut found, mut seen, mut failing) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    let mut attempt = |offer: Offer, values: Vec<(&Atom, Value)>| {
        for fault in faults_with(evaluator, id, values) {
            // What fails with a switch on as well is not the switch's doing.
            let is_new = failing.insert(fault.site) || !matches!(offer, Offer::SwitchedOff(_));
            if is_new && is_due_to(&offer, &fault) && seen.insert(fault.site) {
                found.push(OfferedFault { offer: offer.clone(), fault });
            }
        }
    };
    if variables.iter().any(|(_, declared)| declared.default.is_some()) {
        attempt(Offer::Defaults, Vec::new());
    }
    for (omission, depth) in [(Omission::All, 1), (Omission::Innermost, 2)] {
        let with_optional = variables.iter().filter(|(_, declared)| optional_depth(&declared.ty) >= depth);
        let values: Vec<_> =
            with_optional.map(|(name, declared)| (*name, sparse(&declared.ty, omission, None))).collect();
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
            attempt(Offer::SwitchedOff((*name).into()), vec![(name, Value::bool(false))]);
        }
    }
    for (name, ty, switch) in inner_switches(module, &variables) {
        attempt(Offer::SwitchedOff(switch.clone()), vec![(name, sparse(ty, Omission::All, Some(switch)))]);
    }
    let narrowed = narrowed_to_one(module);
    let lists =
        variables.iter().filter(|(name, declared)| narrowed.contains(*name) && matches!(declared.ty, Type::List(_)));
    let pair = |ty: &Type| Value::tuple(vec![Value::unknown(ty.element().opened()); 2]);
    let pairs: Vec<_> = lists.map(|(name, declared)| (*name, pair(&declared.ty))).collect();
    if !pairs.is_empty() {
        attempt(Offer::Several, pairs);
    }
    found
}

fn faults_with(evaluator: &Evaluator<'_>, module: ModuleId, mut values: Vec<(&Atom, Value)>) -> Vec<Fault> {
    values.sort_by_key(|(name, _)| *name);
    let argument = |(name, value): (&Atom, Value)| Argument {
        name: *name,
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
    evaluator.run(Request::new(module, Some(concrete))).faults.clone()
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
        Offer::SwitchedOff(_) => {
            is_null || is_absent || (is_of_wrong_shape && matches!(fault.problem, Problem::Input(_)))
        }
        Offer::Several => matches!(&fault.problem, Problem::Call(function, Refusal::Value(_)) if function == "one"),
    }
}

/// The variables that some `count` or `for_each` depends on.
fn deciding_instances(module: &Module) -> FxHashSet<Atom> {
    let mut read = Vec::new();
    for (_, block) in module.blocks().filter(|(symbol, _)| symbol.has_instances()) {
        if let Repetition::Count(expr) | Repetition::ForEach(expr) = Repetition::of(block) {
            expr.walk(&mut |part| read.extend(Symbol::named_by(part).filter(|symbol| !symbol.has_instances())));
        }
    }
    Reads::variables(module, read)
}

/// The variables that `one` is given, directly or as a local's loop over them.
fn narrowed_to_one(module: &Module) -> FxHashSet<Atom> {
    let source = |list: &Expr| Symbol::named_by(list.bare().as_for().map_or(list, |for_| &for_.head.collection).bare());
    let mut variables = FxHashSet::default();
    // Locals are where a module prepares its inputs. Elsewhere a `count` mostly stands for a test of the length.
    for declaration in module.declarations.values().filter(|declaration| declaration.block().is_none()) {
        declaration.walk(&mut |expr| {
            let symbol = match expr.args_of("one").and_then(|args| source(args.first()?)) {
                Some(Symbol::Local(name)) => module.local(&name).and_then(|local| source(&local.value)),
                other => other,
            };
            if let Some(Symbol::Variable(name)) = symbol {
                variables.insert(name);
            }
        });
    }
    variables
}

/// The attributes that are on unless set, and choose what a called module is given; each with its variable and type.
fn inner_switches<'a>(module: &Module, variables: &[(&'a Atom, &'a Declared)]) -> Vec<(&'a Atom, &'a Type, &'a Name)> {
    let mut tested = FxHashSet::default();
    for argument in module.calls().flat_map(|call| &call.body.attributes) {
        if let ExprKind::Conditional(parts) = &argument.value.bare().kind
            && parts[1..].iter().any(Expr::is_empty_literal)
        {
            parts[0].walk(&mut |part| tested.extend(part.as_member().map(|member| member.name)));
        }
    }
    let mut switches = Vec::new();
    for (name, declared) in variables.iter().filter(|_| !tested.is_empty()) {
        let mut pending = vec![&declared.ty];
        while let Some(ty) = pending.pop() {
            pending.extend(ty.parts());
            let Type::Object(fields) = ty else { continue };
            let on = fields.iter().filter(|field| is_switch(field) && tested.contains(field.name.as_str()));
            switches.extend(on.map(|field| (*name, &declared.ty, &field.name)));
        }
    }
    switches.truncate(MAX_INNER_SWITCHES);
    switches
}

fn is_switch(field: &Field) -> bool {
    field.default().and_then(Value::as_bool) == Some(true)
}

fn has_switch(ty: &Type, name: &str) -> bool {
    ty.field(name).is_some_and(is_switch) || ty.parts().any(|part| has_switch(part, name))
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

/// A value with one element in each collection of objects, with optional attributes left out, and one switched `off`.
fn sparse(ty: &Type, omission: Omission, off: Option<&Name>) -> Value {
    match ty {
        _ if optional_depth(ty) == 0 => Value::unknown(ty.opened()),
        Type::List(element) | Type::Set(element) => Value::tuple(vec![sparse(element, omission, off)]),
        Type::Map(element) => Value::object(vec![("example".into(), sparse(element, omission, off))]),
        Type::Object(fields) => {
            let is_off = |field: &Field| off == Some(&field.name) && is_switch(field);
            let is_given = |field: &&Field| {
                field.optional.is_none()
                    || (omission == Omission::Innermost && optional_depth(&field.ty) > 0)
                    || is_off(field)
                    || off.is_some_and(|name| has_switch(&field.ty, name))
            };
            let value = |field: &Field| match (field.name.as_str(), &field.ty) {
                _ if is_off(field) => Value::bool(false),
                // Instances are mostly keyed by these, and with an unknown key none would be tried.
                ("name" | "key", Type::String) => Value::string("example"),
                _ => sparse(&field.ty, omission, off),
            };
            Value::object(fields.iter().filter(is_given).map(|field| (field.name.clone(), value(field))).collect())
        }
        _ => Value::unknown(ty.opened()),
    }
}
