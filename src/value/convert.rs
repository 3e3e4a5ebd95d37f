//! Conversion of a value to a type, with an account of all that does not fit.

use super::{Entry, Field, Kind, Name, Type, Value, unify};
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
    let mut converter = Converter::default();
    let value = converter.convert(value, ty);
    converter.errors.is_empty().then_some(value)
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
            | (Kind::Bool(_), Type::Bool) => return value.clone(),
            (Kind::Null(_), Type::Unknown | Type::Sequence(_) | Type::Mapping(_)) => Some(Value::null(ty.clone())),
            (_, Type::Unknown) => Some(Value::UNKNOWN),
            (_, Type::Sequence(_) | Type::Mapping(_)) => Some(Value::unknown(ty.clone())),
            (Kind::Null(from), _) => {
                self.type_only(from, ty).map(|found| Value::null(if *from == Type::Any { ty.clone() } else { found }))
            }
            (Kind::Unknown(from), _) => self.type_only(from, ty).map(Value::unknown),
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
            (Kind::Tuple(_) | Kind::List(_) | Kind::Set(_), Type::List(element) | Type::Set(element))
            | (Kind::Object(_) | Kind::Map(_), Type::Map(element)) => self.collection(value, ty, element),
            (Kind::Tuple(items), Type::Tuple(types)) if items.len() == types.len() => {
                let pairs = items.iter().zip(types.iter()).enumerate();
                Some(Value::tuple(pairs.map(|(index, (item, ty))| self.within(Step::Index(index), item, ty)).collect()))
            }
            // Defaults are applied first, which turns a list into a tuple.
            (Kind::List(_) | Kind::Set(_), Type::Tuple(_)) if self.is_declared => Some(Value::unknown(ty.opened())),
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

    fn within(&mut self, step: Step, value: &Value, ty: &Type) -> Value {
        self.path.push(step);
        let converted = self.convert(value, ty);
        self.path.pop();
        converted
    }

    fn collection(&mut self, value: &Value, ty: &Type, element: &Type) -> Option<Value> {
        let errors = self.errors.len();
        let step =
            |index: usize| value.entries().map_or(Step::Index(index), |entries| Step::Key(entries[index].0.clone()));
        let mut members: Vec<Value> =
            value.members().enumerate().map(|(index, member)| self.within(step(index), member, element)).collect();
        let mut element = element.clone();
        if self.errors.len() > errors {
            return Some(Value::UNKNOWN);
        } else if members.is_empty() {
            if let Type::List(from) | Type::Set(from) | Type::Map(from) = &value.ty() {
                element = if **from == Type::Any { element } else { self.type_only(from, &element)? };
            }
        } else if element.has_any() {
            let unified = unify(&members.iter().map(Value::ty).collect::<Vec<_>>());
            let settled = unified.and_then(|unified| {
                Some((members.iter().map(|member| convert(member, &unified)).collect::<Option<_>>()?, unified))
            });
            let Some(settled) = settled else {
                self.note(MismatchKind::Mixed, value, ty);
                return Some(Value::UNKNOWN);
            };
            (members, element) = settled;
        }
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
            for (name, _) in value.entries().unwrap_or_default().iter().filter(|entry| ty.field(&entry.0).is_none()) {
                self.note(MismatchKind::Dropped(name.clone()), value, ty);
            }
        }
        Value::object(entries)
    }

    fn attribute(&mut self, object: &Value, ty: &Type, field: &Field) -> Value {
        let optional = field.optional.as_ref().filter(|_| self.is_declared);
        let given = object.get(&field.name);
        let default = optional.and_then(|optional| optional.default.as_ref());
        match (given, default) {
            (None, _) if matches!(object.kind, Kind::Partial(_)) => Value::unknown(field.ty.opened()),
            (None | Some(Value { kind: Kind::Null(_), .. }), Some(default)) => default.clone(),
            // It may turn out to be null, and then takes the default's type.
            (Some(given), Some(_)) if given.is_unknown() && field.ty.has_any() => Value::unknown(field.ty.opened()),
            (Some(given), _) => self.within(Step::Attribute(field.name.clone()), given, &field.ty),
            (None, None) => match optional {
                Some(optional) => Value::null(field.ty.clone()).at(optional.span),
                None => {
                    self.note(MismatchKind::Missing(field.name.clone()), object, ty);
                    Value::UNKNOWN
                }
            },
        }
    }

    /// The type that some value of type `from` converts to; `None` where no value can.
    fn type_only(&self, from: &Type, to: &Type) -> Option<Type> {
        let all_fit = |element: &Type| from.parts().all(|part| self.type_only(part, element).is_some());
        let fits = match (from, to) {
            (_, Type::Any) => return Some(from.clone()),
            (Type::List(from) | Type::Set(from), Type::List(element) | Type::Set(element))
            | (Type::Map(from), Type::Map(element)) => {
                let element = self.type_only(from, element)?;
                return to.map_parts(|_| element.clone());
            }
            (Type::Unknown | Type::Any, _) | (_, Type::Unknown) => true,
            (Type::Bool, Type::Number) | (Type::Number, Type::Bool) => false,
            // These may be empty, and an empty tuple or object converts whatever its elements would have been.
            (Type::Sequence(_), Type::List(_) | Type::Set(_) | Type::Tuple(_))
            | (Type::Mapping(_), Type::Map(_) | Type::Object(_)) => true,
            (Type::Tuple(_), Type::List(element) | Type::Set(element)) | (Type::Object(_), Type::Map(element)) => {
                all_fit(element)
            }
            (Type::Tuple(a), Type::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| self.type_only(a, b).is_some())
            }
            (Type::Object(_), Type::Object(fields)) => fields.iter().all(|field| match from.field(&field.name) {
                Some(given) => self.type_only(&given.ty, &field.ty).is_some(),
                None => field.optional.is_some(),
            }),
            (Type::Map(element), Type::Object(fields)) => {
                fields.iter().all(|field| field.optional.is_some() || self.type_only(element, &field.ty).is_some())
            }
            _ => from.shape() == to.shape(),
        };
        fits.then(|| to.opened())
    }

    fn note(&mut self, kind: MismatchKind, found: &Value, wanted: &Type) {
        let list = if matches!(kind, MismatchKind::Dropped(_)) { &mut self.dropped } else { &mut self.errors };
        if list.len() < MAX_MISMATCHES {
            list.push(Mismatch { kind, path: self.path.clone(), found: found.clone(), wanted: wanted.clone() });
        }
    }
}

fn parse_number(text: &str) -> Option<Value> {
    let unsigned = text.trim_start_matches(['+', '-']);
    if matches!(unsigned, "Inf" | "inf")
        || (unsigned.contains(['p', 'P']) && unsigned.starts_with(|c: char| c.is_ascii_digit()))
    {
        return Some(Value::unknown(Type::Number));
    }
    let is_decimal = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') && text.parse::<f64>().is_ok();
    is_decimal.then(|| Value::number_or_unknown(exact_number(text)))
}
