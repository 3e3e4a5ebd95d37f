//! A value on its way into the argument of a provider or a module.

use super::Input;
use super::fault::{ArgumentMismatch, Oddity, Problem};
use super::machine::Machine;
use super::marks::Reach;
use super::outcome::Argument;
use crate::project::ModuleId;
use crate::source::Span;
use crate::terraform::schema::AttributeSchema;
use crate::value::{Identity, Kind, Mismatch, Shape, Type, Value, convert_declared};

impl Machine<'_> {
    /// The value as the provider gets it, so that a list and an equal tuple plan alike.
    pub fn convert_argument(&mut self, site: Span, value: Value, attribute: &AttributeSchema) -> Value {
        let wanted = &attribute.ty;
        let is_as_wanted = value.is_primitive(wanted)
            || matches!(&value.kind, Kind::Null(ty) if ty.shape() == Shape::Primitive && ty == wanted);
        if !attribute.is_settable || wanted.shape() == Shape::Unknown || is_as_wanted {
            return value;
        }
        let problem =
            |mismatch: Mismatch| Problem::Argument(Box::new(ArgumentMismatch { wanted: wanted.clone(), mismatch }));
        let conversion = convert_declared(&value, wanted);
        if let Some(mismatch) = conversion.errors.into_iter().next() {
            return self.fail(problem(mismatch), site, site, &value);
        }
        // A loop's result converts while it is empty, whatever its elements would be.
        if let (Type::Sequence(element), Shape::Sequence | Shape::Set) = (value.ty(), wanted.shape()) {
            let one = Value::tuple(vec![Value::unknown((*element).clone())]);
            if let Some(mismatch) = convert_declared(&one, wanted).errors.into_iter().next() {
                self.aside(Reach::Each, |machine| machine.fail(problem(mismatch), site, site, &value));
            }
        }
        if value.elements().is_some_and(|elements| elements.iter().filter_map(Value::as_str).any(is_packed)) {
            self.note(Oddity::PackedList, site, site, &value);
        }
        if self.is_symbolic() {
            conversion.value.identified(Identity::of((value.digest(), wanted.digest())))
        } else {
            conversion.value
        }
    }

    /// A loop's result fits a module's variable while it is empty, so it is tried with one element.
    pub fn try_one_element(&mut self, module: ModuleId, argument: &Argument, wanted: &Type) {
        let given = &argument.given.value;
        let one = match (&given.kind, wanted) {
            (Kind::Unknown(Type::Sequence(element)), Type::List(_) | Type::Set(_)) => {
                Value::tuple(vec![spelt_out(element)])
            }
            (Kind::Unknown(Type::Mapping(mapping)), Type::Map(_)) if mapping.record.is_none() => {
                Value::object(vec![("*".into(), spelt_out(&mapping.element))])
            }
            _ => return,
        };
        let one = one.at(given.origin);
        let errors = convert_declared(&one, wanted).errors;
        if errors.is_empty() {
            return;
        }
        if self.is_open() {
            let input = Input { module, variable: argument.name, errors, dropped: Vec::new() };
            self.report(Problem::Input(input), argument.site, argument.site, &one);
        } else {
            self.doom_unless_empty(argument.site);
        }
    }
}

/// Whether text is several identifiers of one kind, as in `subnet-0a1,subnet-0b2`, or several address ranges.
fn is_packed(text: &str) -> bool {
    if !text.contains(',') {
        return false;
    }
    let is_hex = |digits: &str| digits.len() >= 8 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_id = |part: &str| part.rsplit_once('-').is_some_and(|(_, digits)| is_hex(digits));
    let is_range = |part: &str| {
        part.split_once('/')
            .is_some_and(|(address, bits)| address.parse::<std::net::IpAddr>().is_ok() && bits.parse::<u8>().is_ok())
    };
    text.split(',').map(str::trim).all(|part| is_id(part) || is_range(part))
}

/// An unknown value with its attributes there one by one, so that a mismatch has a path.
fn spelt_out(ty: &Type) -> Value {
    match ty {
        Type::Object(fields) => {
            Value::object(fields.iter().map(|field| (field.name.clone(), spelt_out(&field.ty))).collect())
        }
        _ => Value::unknown(ty.opened()),
    }
}
