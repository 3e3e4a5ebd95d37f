//! Conversion of a value to a type, with an account of all that does not fit.

use std::cmp::Ordering;

use itertools::{EitherOrBoth, Itertools};

use super::fit::{common_element, fit};
use super::{Entry, Field, Identity, Kind, Name, Truth, Type, Value, by_name, unify};
use crate::source::exact_number;

/// A step from a value to one of its parts.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// An attribute of an object type.
    Attribute(Name),
    /// An entry of a map type.
    Key(Name),
    Index(usize),
}

#[derive(Clone, Debug)]
pub struct Mismatch {
    pub kind: MismatchKind,
    pub path: Vec<Step>,
    /// The part of the value at `path`.
    pub found: Value,
    /// The part of the type at `path`.
    pub wanted: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MismatchKind {
    WrongType,
    /// The object lacks this required attribute.
    Missing(Name),
    /// The elements under an `any` have no type in common.
    Mixed,
    /// The object has this attribute and the type does not. The engine drops it in silence.
    Dropped(Name),
}

#[derive(Debug)]
pub struct Conversion {
    /// Meaningful only where there are no errors.
    pub value: Value,
    pub errors: Vec<Mismatch>,
    pub dropped: Vec<Mismatch>,
}

/// The most mismatches kept for one value.
const MAX_MISMATCHES: usize = 10_000;

/// Converts as an operator or function does. `None` where the engine surely refuses.
pub fn convert(value: &Value, ty: &Type) -> Option<Value> {
    if value.is_primitive(ty) {
        return Some(value.clone());
    }
    let mut converter = Converter::default();
    let value = converter.convert(value, ty);
    if converter.errors.is_empty() { Some(value) } else { None }
}

/// Converts as an input variable does, with its optional attributes and their defaults.
pub fn convert_declared(value: &Value, ty: &Type) -> Conversion {
    let mut converter = Converter { is_declared: true, ..Converter::default() };
    let value = converter.convert(value, ty);
    Conversion { value, errors: converter.errors, dropped: converter.dropped }
}

#[derive(Default)]
struct Converter {
    is_declared: bool,
    path: Vec<Step>,
    errors: Vec<Mismatch>,
    dropped: Vec<Mismatch>,
}

impl Converter {
    fn convert(&mut self, value: &Value, ty: &Type) -> Value {
        let converted = match (&value.kind, ty) {
            (_, Type::Any)
            | (Kind::String(_), Type::String | Type::Unknown)
            | (Kind::Number(_), Type::Number)
            | (Kind::Bool(_), Type::Bool)
            | (Kind::Unknown(Type::String), Type::String)
            | (Kind::Unknown(Type::Number), Type::Number)
            | (Kind::Unknown(Type::Bool), Type::Bool) => return value.clone(),
            (Kind::Null(_), Type::Unknown | Type::Sequence(_) | Type::Mapping(_)) => Some(Value::null(ty.clone())),
            (_, Type::Unknown) => Some(Value::UNKNOWN),
            (_, Type::Sequence(_) | Type::Mapping(_)) => Some(Value::unknown(ty.clone())),
            (Kind::Null(Type::Any), _) => Some(Value::null(ty.clone())),
            (Kind::Null(from), _) => fit(from, &ty.without_defaults()).map(Value::null),
            // The commonest case of the next arm, without its walk through both types.
            (Kind::Unknown(Type::Unknown), Type::String | Type::Number | Type::Bool) => {
                let identity = converted_identity(value.identity, &Type::Unknown, ty);
                Some(Value { identity, ..Value::unknown(ty.clone()) })
            }
            (Kind::Unknown(from), _) => {
                let identity = converted_identity(value.identity, from, ty);
                fit(from, ty).map(|ty| Value { identity, ..Value::unknown(ty.opened()) })
            }
            (Kind::Number(_) | Kind::Bool(_), Type::String) => value.to_text().map(Value::string),
            (Kind::String(text), Type::Number) => parse_number(text),
            (Kind::String(text), Type::Bool) => match text.as_str() {
                "true" | "1" => Some(Value::bool(true)),
                "false" | "0" => Some(Value::bool(false)),
                _ => None,
            },
            (Kind::List(_), Type::List(_)) | (Kind::Set(_), Type::Set(_)) | (Kind::Map(_), Type::Map(_))
                if !self.is_declared && value.ty() == *ty && ty.is_exact() =>
            {
                return value.clone();
            }
            (Kind::Tuple(_), Type::Tuple(_)) | (Kind::Object(_), Type::Object(_))
                if !self.is_declared && value.is_known() && value.ty() == *ty && ty.is_exact() =>
            {
                return value.clone();
            }
            (Kind::Tuple(_) | Kind::List(_) | Kind::Set(_), Type::List(element) | Type::Set(element))
            | (Kind::Object(_) | Kind::Map(_), Type::Map(element)) => self.collection(value, ty, element),
            (Kind::Tuple(items), Type::Tuple(types)) if items.len() == types.len() => {
                let pairs = items.iter().zip(types.iter()).enumerate();
                Some(Value::tuple(
                    pairs.map(|(index, (item, ty))| self.within(|| Step::Index(index), item, ty)).collect(),
                ))
            }
            // Where defaults leave the elements with different types, a list becomes a tuple on the way.
            (Kind::List(_) | Kind::Set(_), Type::Tuple(_)) if self.is_declared && ty.has_defaults() => {
                Some(Value::unknown(ty.opened()))
            }
            (Kind::Map(_), Type::Object(_)) if self.is_declared && is_retyped_by_defaults(value, ty) => {
                Some(Value::unknown(ty.opened()))
            }
            (Kind::Object(_) | Kind::Map(_) | Kind::Partial(_), Type::Object(fields)) => {
                Some(self.object(value, ty, fields))
            }
            (Kind::Partial(_), Type::Map(_)) => Some(Value::unknown(ty.opened())),
            _ => None,
        };
        let converted = converted.unwrap_or_else(|| {
            self.note(MismatchKind::WrongType, value, ty);
            Value::UNKNOWN
        });
        converted.at(value.origin)
    }

    fn within(&mut self, step: impl FnOnce() -> Step, value: &Value, ty: &Type) -> Value {
        if value.is_primitive(ty) {
            return value.clone();
        }
        self.path.push(step());
        let converted = self.convert(value, ty);
        self.path.pop();
        converted
    }

    fn collection(&mut self, value: &Value, ty: &Type, element: &Type) -> Option<Value> {
        let errors = self.errors.len();
        let step =
            |index: usize| value.entries().map_or(Step::Index(index), |entries| Step::Key(entries[index].0.clone()));
        let members: Vec<Value> =
            value.members().enumerate().map(|(index, member)| self.within(|| step(index), member, element)).collect();
        if self.errors.len() > errors {
            return Some(Value::UNKNOWN);
        }
        // Defaults are filled in while it is still a set, which then has another order.
        if matches!((&value.kind, ty), (Kind::Set(items), Type::List(_)) if items.len() > 1 && ty.has_defaults()) {
            return Some(Value::unknown(ty.opened()));
        }
        let settled = if members.is_empty() {
            let from = value.ty();
            if from.parts().next().is_some() {
                fit(&from, &ty.without_defaults())?;
            }
            // Only an `any` that is the whole element type is filled in.
            let filled = if *element == Type::Any { from.parts().next() } else { None };
            Some((filled.unwrap_or(element).clone(), members))
        } else if matches!(value.kind, Kind::Map(_)) && element.has_any() && !are_alike(&members) {
            // The engines unify a map's elements by stricter rules than an object's.
            return Some(Value::unknown(ty.opened()));
        } else if element.has_any() || *element == Type::Unknown {
            settle(value, members, ty, element)
        } else {
            Some((element.clone(), members))
        };
        let Some((element, members)) = settled else {
            // Filling in defaults unifies the elements of a list or set once more, which may reconcile them.
            if matches!(value.kind, Kind::List(_) | Kind::Set(_)) && ty.has_defaults() {
                return Some(Value::unknown(ty.opened()));
            }
            self.note(MismatchKind::Mixed, value, ty);
            return Some(Value::UNKNOWN);
        };
        Some(match (ty, value.entries()) {
            (_, Some(entries)) => {
                Value::map(element, entries.iter().map(|entry| entry.0.clone()).zip(members).collect())
            }
            (Type::Set(_), _) => Value::set(element, members),
            _ => Value::list(element, members),
        })
    }

    fn object(&mut self, value: &Value, ty: &Type, fields: &[Field]) -> Value {
        let entries: Vec<Entry> =
            fields.iter().map(|field| (field.name.clone(), self.attribute(value, ty, field))).collect();
        if self.is_declared {
            let order = |(name, _): &&Entry, field: &&Field| {
                if *name == field.name { Ordering::Equal } else { by_name(name, &field.name) }
            };
            for pair in value.entries().unwrap_or_default().iter().merge_join_by(fields, order) {
                if let EitherOrBoth::Left((name, _)) = pair {
                    self.note(MismatchKind::Dropped(name.clone()), value, ty);
                }
            }
        }
        Value::object(entries)
    }

    fn attribute(&mut self, object: &Value, ty: &Type, field: &Field) -> Value {
        let optional = if self.is_declared { field.optional.as_ref() } else { None };
        let given = object.get_named(&field.name);
        let default = optional.and_then(|optional| optional.default.as_ref());
        match (given, default) {
            (None, _) if matches!(object.kind, Kind::Partial(_)) => Value::unknown(field.ty.opened()),
            (None | Some(Value { kind: Kind::Null(_), .. }), Some(default)) => default.clone(),
            // It may turn out to be null, and then gives way to the default whatever its type.
            (Some(given), Some(_)) if given.is_unknown() => Value::unknown(field.ty.opened()).at(given.origin),
            (Some(given), _) => self.within(|| Step::Attribute(field.name.clone()), given, &field.ty),
            (None, None) => match optional {
                Some(optional) => Value::null(field.ty.clone()).at(optional.span),
                None => {
                    self.note(MismatchKind::Missing(field.name.clone()), object, ty);
                    Value::UNKNOWN
                }
            },
        }
    }

    fn note(&mut self, kind: MismatchKind, found: &Value, wanted: &Type) {
        let list = if matches!(kind, MismatchKind::Dropped(_)) { &mut self.dropped } else { &mut self.errors };
        if list.len() < MAX_MISMATCHES {
            list.push(Mismatch { kind, path: self.path.clone(), found: found.clone(), wanted: wanted.clone() });
        }
    }
}

fn are_alike(members: &[Value]) -> bool {
    members.windows(2).all(|pair| pair[0].ty() == pair[1].ty())
}

/// Which unknown one becomes by conversion. A type that is not known in full depends on other values too.
fn converted_identity(identity: Identity, from: &Type, to: &Type) -> Identity {
    if identity == Identity::NONE || !to.is_exact() {
        Identity::NONE
    } else if from == to && !to.has_defaults() {
        identity
    } else {
        identity.and(to.digest())
    }
}

/// Defaults join a map before it is converted, and may turn its other values into strings. That shows
/// under `any`, and for a number, which converts to a bool only by way of a string.
fn is_retyped_by_defaults(map: &Value, ty: &Type) -> bool {
    ty.has_defaults()
        && (ty.has_any() || (map.ty().element() == Type::Number && ty.parts().any(|it| *it == Type::Bool)))
}

/// Gives the members of `source`, each converted to `element` already, the one type that a collection needs.
fn settle(source: &Value, mut members: Vec<Value>, ty: &Type, element: &Type) -> Option<(Type, Vec<Value>)> {
    let types = |members: &[Value]| members.iter().map(Value::ty).collect::<Vec<_>>();
    let convert_all = |members: &[Value], ty: &Type| members.iter().map(|it| convert(it, ty)).collect::<Option<_>>();
    let is_structure = matches!(source.kind, Kind::Tuple(_) | Kind::Object(_));
    let mut element = element.clone();
    if element == Type::Any && is_structure {
        element = common_element(&types(&members), source.entries().is_none())?;
        members = convert_all(&members, &element)?;
    }
    // An `any` deeper down is unified too, but neither in a set nor among the tuples of a map.
    let is_unified = match ty {
        Type::List(_) => is_structure,
        Type::Map(_) => !matches!(element, Type::Any | Type::Tuple(_)),
        _ => false,
    };
    if is_unified && element.has_any() {
        members = convert_all(&members, &unify(&types(&members))?)?;
    }
    let mut types = types(&members);
    types.retain(|ty| *ty != Type::Any);
    if types.contains(&Type::String) && types.contains(&Type::Unknown) {
        // Nothing but a string can stand beside a string.
        let given: Vec<Value> = source.members().cloned().collect();
        return Some((Type::String, convert_all(&given, &Type::String)?));
    }
    if types.iter().skip(1).any(|ty| ty.same(&types[0]) == Truth::No) {
        return None;
    }
    let element = if types.is_empty() { Type::Any } else { Type::common(types) };
    for member in members.iter_mut().filter(|member| matches!(member.kind, Kind::Null(Type::Any))) {
        member.kind = Kind::Null(element.clone());
    }
    Some((element, members))
}

fn parse_number(text: &str) -> Option<Value> {
    let unsigned = text.trim_start_matches(['+', '-']);
    if matches!(unsigned, "Inf" | "inf")
        || (unsigned.contains(['p', 'P']) && unsigned.starts_with(|c: char| c.is_ascii_digit()))
    {
        return Some(Value::unknown(Type::Number));
    }
    let is_decimal = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') && text.parse::<f64>().is_ok();
    if is_decimal { Some(Value::number_or_unknown(exact_number(text))) } else { None }
}
