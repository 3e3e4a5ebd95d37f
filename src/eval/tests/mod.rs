//! Tests of the evaluator on lone expressions. `docs/evaluation.md` describes the generated ones.

mod differential;
mod engine;
mod functions;
mod generator;
mod grammar;
mod unknowns;
mod update;

use super::{Fault, evaluate_standalone};
use crate::syntax::{Atom, parse_expr};
use crate::value::{Kind, Name, Type, Value};

fn evaluate(text: &str, names: &[(Atom, Value)]) -> Result<Value, Box<Fault>> {
    let expr = parse_expr(text).unwrap_or_else(|error| panic!("{text} does not parse: {error}"));
    evaluate_standalone(&expr, names)
}

fn show(result: &Result<Value, Box<Fault>>) -> String {
    match result {
        Ok(value) => format!("{value} : {}", value.ty()),
        Err(fault) => format!("{:?}", fault.problem),
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

/// Fails with the shortest of the complaints, which are the easiest to read.
fn assert_none(mut complaints: Vec<String>, seed: u64) {
    complaints.sort_by_key(String::len);
    let shortest = complaints[..complaints.len().min(40)].join("\n\n");
    assert!(complaints.is_empty(), "{} wrong answers on seed {seed}:\n\n{shortest}", complaints.len());
}

/// Whether the two could be one value, in content and type.
fn is_compatible(a: &Value, b: &Value) -> bool {
    let members =
        || a.members().count() == b.members().count() && a.members().zip(b.members()).all(|(a, b)| is_compatible(a, b));
    match (&a.kind, &b.kind) {
        (Kind::Partial(entries), _) => {
            let is_present =
                |(key, value): &(Name, Value)| b.get(key).map_or(!b.is_known(), |other| is_compatible(value, other));
            entries.iter().all(is_present) && may_have_type(b, &a.ty())
        }
        // Any unknown value may turn out to be the untyped null.
        (Kind::Unknown(_), Kind::Null(Type::Any)) => true,
        (Kind::Unknown(ty), _) => may_have_type(b, ty),
        (_, Kind::Unknown(_) | Kind::Partial(_)) => is_compatible(b, a),
        _ if !types_overlap(&a.ty(), &b.ty()) || a.is_null() != b.is_null() => false,
        (Kind::Map(left), Kind::Map(right)) => left.iter().zip(right.iter()).all(|(a, b)| a.0 == b.0) && members(),
        _ => a.to_text() == b.to_text() && members(),
    }
}

/// The element type of a vague collection says nothing of its null elements.
fn may_have_type(value: &Value, ty: &Type) -> bool {
    match ty {
        Type::Sequence(_) | Type::Mapping(_) if value.members().next().is_some() => {
            value.shape() == ty.shape()
                && value.members().all(|member| member.is_null() || may_have_type(member, &ty.element()))
        }
        // Nor does any element type say much of a collection that turns out empty.
        _ if value.elements().is_some_and(<[_]>::is_empty) && value.ty().has_any() => {
            value.shape() == ty.shape() || *ty == Type::Unknown
        }
        _ => types_overlap(&value.ty(), ty),
    }
}

fn types_overlap(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Unknown, _) | (_, Type::Unknown) => true,
        // An unknown set that turns out empty may have no element type.
        (Type::Set(a), Type::Set(b)) if **a == Type::Any || **b == Type::Any => true,
        (Type::Sequence(_), Type::Sequence(_)) | (Type::Mapping(_), Type::Mapping(_)) => true,
        (vague @ (Type::Sequence(_) | Type::Mapping(_)), other)
        | (other, vague @ (Type::Sequence(_) | Type::Mapping(_))) => {
            a.shape() == b.shape()
                && other.parts().all(|part| *part == Type::Any || types_overlap(part, &vague.element()))
        }
        _ => {
            let outline = |ty: &Type| ty.map_parts(|_| Type::Unknown).unwrap_or_else(|| ty.clone());
            outline(a) == outline(b) && a.parts().zip(b.parts()).all(|(a, b)| types_overlap(a, b))
        }
    }
}
