//! Makes up a value for a variable, from its type and its default.

use super::Reads;
use crate::syntax::Atom;
use crate::value::{Field, Name, Shape, Type, Value};

/// Below this depth of a type, values are left unknown.
const MAX_DEPTH: usize = 7;

/// A variable that may be given anything of its type.
pub struct Open<'a> {
    pub name: &'a Atom,
    pub ty: Type,
    pub default: Option<&'a Value>,
}

/// How one part of a value departs from the fullest one, in which all is given and switched on.
#[derive(Clone)]
pub struct Twist {
    /// The attributes that lead to the part. Every element of a collection is twisted alike.
    pub path: Vec<Name>,
    /// How many collections lie between the last attribute and the part.
    pub nesting: usize,
    pub value: Value,
}

/// What stands wherever a twist does not.
#[derive(Clone, Copy)]
pub struct Filling<'a> {
    pub switches: bool,
    pub omission: Omission,
    /// Whether text and numbers are made up, or else left unknown.
    pub has_content: bool,
    /// The text for the strings that the code compares, which have these names.
    pub compared: Option<(&'a Name, &'a Reads)>,
}

/// Which optional attributes are left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Omission {
    None,
    /// Those that hold no further ones, so that the optional attributes of the others are reached.
    Innermost,
    All,
}

impl Filling<'_> {
    pub const FULL: Self = Self { switches: true, omission: Omission::None, has_content: true, compared: None };
    pub const BARE: Self = Self { switches: false, omission: Omission::All, ..Self::FULL };

    fn text_for(&self, name: &Name) -> Option<&Name> {
        self.compared.filter(|(_, reads)| reads.compared.contains(name)).map(|(text, _)| text)
    }

    fn gives(&self, field: &Field) -> bool {
        match self.omission {
            _ if field.optional.is_none() || self.text_for(&field.name).is_some() => true,
            Omission::None => true,
            Omission::Innermost => field.ty == Type::Bool || has_optional(&field.ty),
            Omission::All => false,
        }
    }
}

pub fn has_optional(ty: &Type) -> bool {
    matches!(ty, Type::Object(fields) if fields.iter().any(|field| field.optional.is_some()))
        || ty.parts().any(has_optional)
}

impl Open<'_> {
    pub fn filled(&self, filling: Filling<'_>) -> Value {
        Builder { twist: None, filling: Some(filling) }.variable(self)
    }

    /// The fullest value, but for the twist.
    pub fn twisted(&self, twist: &Twist) -> Value {
        Builder { twist: Some(twist), filling: Some(Filling::FULL) }.variable(self)
    }

    /// A value of which nothing is known but the twist.
    pub fn with_nothing_but(&self, twist: &Twist) -> Value {
        Builder { twist: Some(twist), filling: None }.variable(self)
    }

    /// Those that bear on what the code reads.
    pub fn twists(&self, reads: &Reads) -> Vec<Twist> {
        let top = Twist { path: Vec::new(), nesting: 0, value: Value::UNKNOWN };
        let mut twists = Vec::from_iter(self.default.map(|default| Twist { value: default.clone(), ..top.clone() }));
        let may_be_looped = reads.has_loop_in_result && self.ty.shape() != Shape::Primitive;
        if may_be_looped && !self.default.is_some_and(Value::is_null) {
            twists.push(Twist { value: Value::null(Type::Any), ..top.clone() });
        }
        if let (Type::Any | Type::Unknown, Some(shown)) = (&self.ty, shown_by(self.default)) {
            add_twists(&shown, &top, reads, &mut twists);
        }
        add_twists(&self.ty, &top, reads, &mut twists);
        twists
    }
}

/// The type of a default that is no placeholder.
fn shown_by(default: Option<&Value>) -> Option<Type> {
    default.filter(|default| !default.is_placeholder() && !default.is_unknown()).map(Value::ty)
}

fn add_twists(ty: &Type, at: &Twist, reads: &Reads, twists: &mut Vec<Twist>) {
    if at.path.len() + at.nesting > MAX_DEPTH {
        return;
    }
    let mut add = |value: Value| twists.push(Twist { value, ..at.clone() });
    let (no_list, no_map) = (Value::tuple(Vec::new()), Value::object(Vec::new()));
    match ty {
        Type::Bool => add(Value::bool(false)),
        Type::Number => [0.0, 1.0].into_iter().for_each(|number| add(Value::number(number))),
        Type::String => reads.texts.iter().for_each(|text| add(Value::string(text.clone()))),
        Type::Any | Type::Unknown => {
            // Mixed members show whether something converts them on the way.
            let (text, number) = (Value::string("text"), Value::number(1.0));
            let list = Value::tuple(vec![text.clone(), number.clone()]);
            let map = Value::object(vec![("a".into(), text.clone()), ("b".into(), number.clone())]);
            let compared = reads.texts.iter().cloned().map(Value::string);
            [no_list, no_map, list, map, text, number].into_iter().chain(compared).for_each(add);
        }
        Type::List(_) | Type::Set(_) | Type::Sequence(_) | Type::Map(_) | Type::Mapping(_) => {
            add(if matches!(ty, Type::Map(_) | Type::Mapping(_)) { no_map } else { no_list });
            add_twists(&ty.element(), &Twist { nesting: at.nesting + 1, ..at.clone() }, reads, twists);
        }
        Type::Tuple(_) => {}
        Type::Object(fields) => {
            for field in fields.iter().filter(|field| reads.attributes.contains(&field.name)) {
                let path = at.path.iter().chain([&field.name]).cloned().collect();
                let omitted = Twist { path, nesting: 0, value: Value::null(Type::Any) };
                if field.optional.is_some() {
                    twists.push(omitted.clone());
                }
                add_twists(&field.ty, &omitted, reads, twists);
            }
        }
    }
}

/// Where a part lies in the value being built.
#[derive(Clone)]
struct Place {
    path: Vec<Name>,
    nesting: usize,
    depth: usize,
    /// Its own name, and a number that no other part of that name has.
    name: Name,
    number: usize,
}

impl Place {
    fn top(variable: &Open<'_>) -> Self {
        Self { path: Vec::new(), nesting: 0, depth: 0, name: variable.name.into(), number: 1 }
    }

    fn element(&self, index: usize) -> Self {
        Self { nesting: self.nesting + 1, depth: self.depth + 1, number: self.number * 2 + index, ..self.clone() }
    }

    fn attribute(&self, name: &Name) -> Self {
        let path = self.path.iter().chain([name]).cloned().collect();
        Self { path, nesting: 0, depth: self.depth + 1, name: name.clone(), number: self.number }
    }

    fn text(&self) -> Name {
        smol_str::format_smolstr!("{}{}", self.name, self.number)
    }
}

struct Builder<'a> {
    twist: Option<&'a Twist>,
    /// `None` leaves the rest unknown.
    filling: Option<Filling<'a>>,
}

impl Builder<'_> {
    fn variable(&self, variable: &Open<'_>) -> Value {
        self.build(&variable.ty, variable.default, Place::top(variable))
    }

    /// Text that is made up may not pass a validation or a lookup, so that of a `default` is kept where it has some.
    fn build(&self, ty: &Type, default: Option<&Value>, place: Place) -> Value {
        if let Some(twist) = self.twist.filter(|twist| twist.path == place.path && twist.nesting == place.nesting) {
            return twist.value.clone();
        }
        let leads_to_twist = self.twist.is_some_and(|twist| twist.path.starts_with(&place.path));
        if place.depth > MAX_DEPTH || (self.filling.is_none() && !leads_to_twist) {
            return Value::unknown(ty.opened());
        }
        let filling = self.filling.unwrap_or(Filling { switches: false, ..Filling::FULL });
        let element = |ty: &Type, index: usize| {
            self.build(ty, default.and_then(|default| default.members().nth(index)), place.element(index))
        };
        match ty {
            Type::Bool => Value::bool(filling.switches),
            Type::String | Type::Any | Type::Unknown if let Some(text) = filling.text_for(&place.name) => {
                Value::string(text.clone())
            }
            Type::Number | Type::String if !filling.has_content => Value::unknown(ty.clone()),
            Type::Number => Value::number((place.number + 1) as f64),
            Type::String => {
                let text = default.and_then(Value::as_str).filter(|text| !text.is_empty());
                Value::string(text.map_or_else(|| place.text(), Name::from))
            }
            Type::Any | Type::Unknown => shown_by(default).map_or(Value::UNKNOWN, |ty| self.build(&ty, default, place)),
            Type::List(of) | Type::Set(of) | Type::Sequence(of) => Value::tuple(vec![element(of, 0), element(of, 1)]),
            Type::Map(_) | Type::Mapping(_) => {
                let of = &ty.element();
                let key = |index: usize| {
                    let written = default.and_then(|default| default.entries()?.get(index));
                    written.map_or_else(|| place.element(index).text(), |entry| entry.0.clone())
                };
                Value::object(vec![(key(0), element(of, 0)), (key(1), element(of, 1))])
            }
            Type::Tuple(types) => {
                Value::tuple(types.iter().enumerate().map(|(index, ty)| element(ty, index)).collect())
            }
            Type::Object(fields) => {
                let given = fields.iter().filter(|field| filling.gives(field));
                let entries = given.map(|field| {
                    let default = default.and_then(|default| default.get(&field.name)).or(field.default());
                    (field.name.clone(), self.build(&field.ty, default, place.attribute(&field.name)))
                });
                Value::object(entries.collect())
            }
        }
    }
}
