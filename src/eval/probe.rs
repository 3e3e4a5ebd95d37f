//! Inputs that are made from a module's declarations: each switch both ways, each optional attribute omitted and
//! given, collections empty and of two, and the strings that the code compares with.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Evaluation, Marks, Reads, Scenario};
use crate::value::{Name, Shape, Type, Value};

/// Below this depth of a type, values are left unknown.
const MAX_DEPTH: usize = 7;
const MAX_PROBES: usize = 96;
const MAX_WITNESSES: usize = 4;

/// A variable that may be given anything of its type.
pub struct Open<'a> {
    pub name: &'a Name,
    pub ty: Type,
    pub default: Option<&'a Value>,
}

/// How one part of a value departs from the fullest one, in which all is given and switched on.
#[derive(Clone)]
struct Twist {
    /// The attributes that lead to the part. Every element of a collection is twisted alike.
    path: Vec<Name>,
    /// How many collections lie between the last attribute and the part.
    nesting: usize,
    value: Value,
}

pub struct Probe<'a> {
    pub scenario: Scenario,
    /// The one way in which it departs from the fullest input, if it has just one.
    twist: Option<(&'a Open<'a>, Twist)>,
}

impl Probe<'_> {
    pub fn is_twisted(&self) -> bool {
        self.twist.is_some()
    }

    /// `base` with nothing known but the twist. What refuses this refuses every input that the probe stands for.
    pub fn twist_alone(&self, base: &Scenario) -> Option<Scenario> {
        let (variable, twist) = self.twist.as_ref()?;
        let mut scenario = base.clone();
        scenario.set(variable.name, Builder { twist: Some(twist), rest: Rest::Unknown }.variable(variable));
        Some(scenario)
    }
}

/// `base` with values for the open variables that the code reads: two whole sets, then one change at a time.
pub fn probes<'a>(base: &Scenario, open: &'a [Open<'a>], reads: &Reads) -> Vec<Probe<'a>> {
    let open: Vec<&Open<'_>> = open.iter().filter(|variable| reads.variables.contains(variable.name)).collect();
    let mut full = Scenario { is_made_up: true, ..base.clone() };
    let mut bare = full.clone();
    for variable in &open {
        full.set(variable.name, Builder { twist: None, rest: Rest::Full }.variable(variable));
        match variable.default {
            Some(_) => bare.values.retain(|(name, _)| name != variable.name),
            None => bare.set(variable.name, Builder { twist: None, rest: Rest::Bare }.variable(variable)),
        }
    }
    if reads.reads_workspace && base.workspace.is_none() {
        full.workspace = Some("default".into());
        bare.workspace = Some("default".into());
    }
    let mut whole = vec![full.clone(), bare];
    if full.workspace != base.workspace {
        whole.extend(reads.texts.iter().map(|text| Scenario { workspace: Some(text.clone()), ..full.clone() }));
    }
    let mut all: Vec<Probe<'_>> = whole.into_iter().map(|scenario| Probe { scenario, twist: None }).collect();
    let mut twisted = Vec::new();
    for variable in &open {
        let mut twists = Vec::new();
        let top = Twist { path: Vec::new(), nesting: 0, value: Value::UNKNOWN };
        twists.extend(variable.default.map(|default| Twist { value: default.clone(), ..top.clone() }));
        let may_be_looped = reads.has_loop_in_result && variable.ty.shape() != Shape::Primitive;
        if may_be_looped && !variable.default.is_some_and(Value::is_null) {
            twists.push(Twist { value: Value::null(Type::Any), ..top.clone() });
        }
        add_twists(&variable.ty, &top, reads, &mut twists);
        twisted.extend(twists.into_iter().map(|twist| (*variable, twist)));
    }
    // Where there are too many, those at the top of each variable decide most.
    twisted.sort_by_key(|(_, twist)| twist.path.len());
    for (variable, twist) in twisted.into_iter().take(MAX_PROBES) {
        let mut scenario = full.clone();
        scenario.set(variable.name, Builder { twist: Some(&twist), rest: Rest::Full }.variable(variable));
        all.push(Probe { scenario, twist: Some((variable, twist)) });
    }
    all
}

/// The inputs in sight with which the root of `base` fails, each in another set of declarations.
pub fn witnesses<'a>(base: &Scenario, evaluation: &Evaluation) -> Vec<Probe<'a>> {
    let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
    for context in evaluation.contexts(base.root) {
        let Some(concrete) = &context.outcome.request.concrete else { continue };
        let failing: Vec<usize> =
            context.outcome.item_marks.iter().positions(|marks| marks.has(Marks::FAILED)).collect();
        if !failing.is_empty() && seen.insert(failing) && all.len() < MAX_WITNESSES {
            let values = concrete.arguments.iter().map(|it| (it.name.clone(), it.given.value.clone())).collect();
            let scenario = Scenario { values, workspace: concrete.workspace.clone(), is_made_up: true, ..base.clone() };
            all.push(Probe { scenario, twist: None });
        }
    }
    all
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
        Self { path: Vec::new(), nesting: 0, depth: 0, name: variable.name.clone(), number: 1 }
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
    rest: Rest,
}

/// What stands wherever the twist does not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rest {
    /// All is given, and every switch is on.
    Full,
    /// All that may be left out is, and every switch is off.
    Bare,
    Unknown,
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
        if place.depth > MAX_DEPTH || (self.rest == Rest::Unknown && !leads_to_twist) {
            return Value::unknown(ty.opened());
        }
        let element = |ty: &Type, index: usize| {
            self.build(ty, default.and_then(|default| default.members().nth(index)), place.element(index))
        };
        match ty {
            Type::Bool => Value::bool(self.rest == Rest::Full),
            Type::Number => Value::number((place.number + 1) as f64),
            Type::String => {
                let text = default.and_then(Value::as_str).filter(|text| !text.is_empty());
                Value::string(text.map_or_else(|| place.text(), Name::from))
            }
            Type::Any | Type::Unknown => {
                default.filter(|default| !default.is_placeholder()).cloned().unwrap_or(Value::UNKNOWN)
            }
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
                let given = fields.iter().filter(|field| self.rest != Rest::Bare || field.optional.is_none());
                let entries = given.map(|field| {
                    let default = default.and_then(|default| default.get(&field.name)).or(field.default());
                    (field.name.clone(), self.build(&field.ty, default, place.attribute(&field.name)))
                });
                Value::object(entries.collect())
            }
        }
    }
}
