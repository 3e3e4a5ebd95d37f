//! What an environment gives its root: a unit's inputs, var files, `-var` assignments and a test's variables.

use std::collections::BTreeMap;

use super::evaluator::Evaluator;
use super::machine::Machine;
use super::outcome::Argument;
use super::{Fault, Marked, Marks, unit_inputs};
use crate::project::{Assignment, Environment, Module, Origin};
use crate::source::{FileId, Span};
use crate::syntax::{Atom, Block, Body, Expr, parse_expr};
use crate::terraform::Symbol;
use crate::value::{Type, Value};

#[derive(Default)]
pub struct Given {
    pub arguments: BTreeMap<Atom, Argument>,
    /// Those in the values' own expressions.
    pub faults: Vec<Fault>,
    /// Whether other variables may be set too.
    pub is_partial: bool,
}

impl Given {
    /// Each source outweighs those before it, as in the engine.
    pub fn new(evaluator: &Evaluator<'_>, environment: &Environment) -> Self {
        let (project, root) = (evaluator.project, evaluator.project.module(environment.root));
        let mut given = match environment.origin {
            Origin::Unit(unit) => unit_inputs::given(evaluator, root, unit),
            Origin::Guessed | Origin::Named | Origin::Test { .. } => Self::default(),
        };
        given.add_var_files(evaluator, root, &environment.var_files);
        environment.assignments.iter().for_each(|assignment| given.assign(root, assignment));
        if let Origin::Test { file, run } = environment.origin {
            let body = &project.document(file).body;
            given.add_test_variables(root, body);
            if let Some(run) = body.blocks_of("run").nth(run) {
                given.add_test_variables(root, &run.body);
                given.excuse(run.body.value("expect_failures").and_then(Expr::as_tuple).unwrap_or_default());
            }
        }
        given.is_partial |= root.required.iter().any(|name| !given.arguments.contains_key(name));
        given.faults.iter_mut().for_each(|fault| fault.module = root.id);
        given
    }

    pub fn set(&mut self, name: &Atom, given: Marked, site: Span) {
        self.arguments.insert(*name, Argument { name: *name, given, site });
    }

    fn add_var_files(&mut self, evaluator: &Evaluator<'_>, root: &Module, files: &[FileId]) {
        let mut written = BTreeMap::new();
        for entry in files.iter().flat_map(|file| &evaluator.project.document(*file).body.attributes) {
            if root.variable(&entry.key.name).is_some() {
                written.insert(&entry.key.name, &entry.value);
            }
        }
        let mut machine = Machine::new(None);
        for (name, expr) in written {
            self.set(name, machine.marked(|machine| machine.constant(expr)), expr.span);
        }
        self.faults.append(&mut machine.faults);
    }

    /// The text stands in no file, so a fault in it is shown at the variable.
    pub fn assign(&mut self, root: &Module, Assignment { name, text }: &Assignment) {
        let Some(variable) = root.variable(name) else { return };
        let value = match text {
            Some(text) if takes_text_as_code(variable) => code_value(text).unwrap_or_else(|| Value::string(text)),
            Some(text) => Value::string(text),
            None => Value::UNKNOWN,
        };
        self.set(&name.into(), Marked { value, marks: Marks::NONE }, variable.header());
    }

    /// These may call functions and read earlier runs, and all that tfmod cannot evaluate there is unknown.
    fn add_test_variables(&mut self, root: &Module, holder: &Body) {
        let earlier = self.arguments.values().map(|argument| (argument.name.into(), argument.given.value.clone()));
        let mut machine = Machine::new(None);
        machine.frame.scope = vec![("var".into(), Value::partial(earlier.collect())), ("run".into(), Value::UNKNOWN)];
        for entry in holder.blocks_of("variables").flat_map(|block| &block.body.attributes) {
            if root.variable(&entry.key.name).is_some() {
                let Marked { value, marks } = machine.marked(|machine| machine.eval(&entry.value));
                self.set(&entry.key.name, Marked { value, marks: marks.without(Marks::FAILED) }, entry.value.span);
            }
        }
        self.keep_unreported(machine.faults);
    }

    /// A run gives these variables their values in order to be refused.
    fn excuse(&mut self, expected: &[Expr]) {
        for entry in expected {
            let Some(Symbol::Variable(name)) = Symbol::named_by(entry) else { continue };
            match self.arguments.get_mut(&name) {
                Some(argument) => argument.given.marks |= Marks::ASSUMED,
                None => self.is_partial = true,
            }
        }
    }

    /// Faults that are no evidence, since another program evaluates the code. They keep a fix from adding one.
    pub fn keep_unreported(&mut self, faults: Vec<Fault>) {
        self.faults.extend(faults.into_iter().map(|fault| Fault { marks: fault.marks | Marks::ASSUMED, ..fault }));
    }
}

/// Whether the engine parses the text of `-var` or `TF_VAR_` for this variable. With no type, it does not.
pub fn takes_text_as_code(variable: &Block) -> bool {
    let is_primitive = |name: &str| matches!(name, "string" | "number" | "bool");
    variable.body.value("type").is_some_and(|ty| !ty.as_name().or(ty.as_str()).is_some_and(is_primitive))
}

/// `None` where the text is no constant.
pub fn code_value(text: &str) -> Option<Value> {
    let mut machine = Machine::new(None);
    let value = machine.constant(&parse_expr(text).ok()?);
    if machine.faults.is_empty() { Some(as_from_json(&value)) } else { None }
}

/// A value as it arrives after being written as JSON: with tuples and objects in place of the collections.
pub fn as_from_json(value: &Value) -> Value {
    let plain = if let Some(elements) = value.elements() {
        Value::tuple(elements.iter().map(as_from_json).collect())
    } else if let Some(entries) = value.entries() {
        Value::object(entries.iter().map(|(key, member)| (key.clone(), as_from_json(member))).collect())
    } else if value.is_null() {
        Value::null(Type::Any)
    } else if value.is_unknown() {
        Value::unknown(type_from_json(&value.ty()))
    } else {
        value.clone()
    };
    plain.at(if value.origin.file == FileId::DETACHED { Span::NOWHERE } else { value.origin })
}

fn type_from_json(ty: &Type) -> Type {
    match ty {
        Type::List(element) | Type::Set(element) => Type::sequence(type_from_json(element)),
        Type::Map(element) => Type::mapping(type_from_json(element)),
        _ => ty.map_parts(type_from_json).unwrap_or_else(|| ty.clone()),
    }
}
