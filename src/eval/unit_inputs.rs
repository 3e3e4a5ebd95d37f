//! A Terragrunt unit's inputs, as they reach the module: each as the text of a `TF_VAR_` variable.

use std::path::Path;
use std::sync::Arc;

use super::evaluator::Evaluator;
use super::given::{Given, as_from_json, code_value, takes_text_as_code};
use super::outcome::Request;
use super::terragrunt::{Surroundings, Unit};
use super::{Fault, Marked, Marks, Oddity, Problem, functions};
use crate::project::{FileContent, Module, Project, TerragruntUnit};
use crate::source::spelling::{misspelling_of, other_number};
use crate::source::{FileId, Span};
use crate::syntax::{Block, Document, Expr, ExprKind, Name, Part};
use crate::value::{Field, Shape, Type, Value};

pub fn given(evaluator: &Evaluator<'_>, root: &Module, position: usize) -> Given {
    let (project, unit) = (evaluator.project, &evaluator.project.units()[position]);
    let around = InProject { evaluator, unit };
    let evaluation = Unit::new(&around, &unit.facts.file);
    let inputs = evaluation.scope().map_or(Value::UNKNOWN, |scope| scope.inputs());
    let log = evaluation.take_log();
    let mut given = Given { is_partial: inputs.entries().is_none(), ..Given::default() };
    let lacks_output = |fault: &Fault| {
        matches!(fault.problem, Problem::NoSuchKey(_)) && project.text(fault.operand).ends_with(".outputs")
    };
    let (reported, others) = log.faults.into_iter().partition(lacks_output);
    given.faults = reported;
    given.keep_unreported(others);

    for (name, variable) in root.variables() {
        let Some(value) = inputs.get(name) else { continue };
        let written = project.input_literals(position).rev().find_map(|literal| literal.entries.value(name));
        let site = match written {
            Some(written) => written.span,
            None if value.origin.file == FileId::DETACHED => variable.header(),
            None => value.origin,
        };
        let input = Input { name, variable, value, written, site };
        let Marked { value, marks } = input.received(root, &mut given.faults);
        given.set(name, Marked { value, marks: marks | log.marks }, site);
    }
    unit.facts.assignments.iter().for_each(|assignment| given.assign(root, assignment));
    given.faults.extend(misspelt(project, root, position, &inputs));
    given
}

struct Input<'a> {
    name: &'a Name,
    variable: &'a Block,
    value: &'a Value,
    written: Option<&'a Expr>,
    site: Span,
}

impl Input<'_> {
    /// A string is passed as it is, and any other value as JSON. The variable's type says whether that is parsed.
    fn received(&self, root: &Module, faults: &mut Vec<Fault>) -> Marked {
        let (value, mut marks) = (self.value, Marks::NONE);
        let mut fault = |problem| faults.push(fault(root, problem, self.site, value));
        let received = match (value.ty(), takes_text_as_code(self.variable)) {
            _ if value.is_null() => as_from_json(value),
            (Type::String, true) => match value.as_str().map(code_value) {
                Some(Some(parsed)) => parsed.at(self.site),
                Some(None) if self.variable.body.value("type").and_then(Expr::as_name) == Some("any") => {
                    fault(Problem::UnparsableInput(self.name.clone()));
                    marks = Marks::FAILED;
                    Value::UNKNOWN
                }
                Some(None) => value.clone(),
                // Any other text may well be JSON.
                None if self.written.is_some_and(|it| it.bare().root().as_name() == Some("dependency")) => {
                    value.clone()
                }
                None => Value::UNKNOWN,
            },
            (_, true) => as_from_json(value),
            (Type::String, false) => value.clone(),
            (ty, false) if ty.shape() == Shape::Unknown => Value::unknown(Type::String),
            (ty, false) => {
                if ty.shape() != Shape::Primitive && self.variable.body.value("type").is_none() {
                    fault(Problem::Odd(Oddity::UntypedInput(self.name.clone())));
                    // What fails on the text has this one cause, and must not be repaired for it.
                    marks = Marks::ASSUMED;
                }
                let is_number_or_bool = |ty: &Expr| matches!(ty.as_name(), Some("number" | "bool"));
                match self.variable.body.value("type") {
                    Some(ty) if is_number_or_bool(ty) => value.clone(),
                    _ => functions::to_json(value).map_or(Value::unknown(Type::String), Value::string).at(self.site),
                }
            }
        };
        Marked { value: received, marks }
    }
}

/// The inputs that no variable takes, and that are spelt nearly as one which gets no input.
fn misspelt(project: &Project, root: &Module, position: usize, inputs: &Value) -> Vec<Fault> {
    let unit = &project.units()[position];
    let is_in_var_file =
        |name: &str| unit.all_var_files().any(|file| project.document(file).body.value(name).is_some());
    let mut faults = Vec::new();
    if !root.is_complete || unit.facts.adds_declarations() || inputs.entries().is_none() {
        return faults;
    }
    for literal in project.input_literals(position).filter(|literal| literal.is_inline) {
        for key in literal.entries.attributes.iter().map(|entry| &entry.key) {
            let may_take_it = |other: &usize| {
                project.units()[*other].module.is_none_or(|module| project.module(module).variable(&key.name).is_some())
            };
            if root.variable(&key.name).is_some() || literal.units.iter().any(may_take_it) {
                continue;
            }
            // A unit's own entry may be meant to override a shared one.
            let is_own = literal.units.len() == 1;
            let is_free =
                |name: &&str| if is_own { literal.entries.value(name).is_none() } else { inputs.get(name).is_none() };
            let free =
                || root.variables().map(|(name, _)| name.as_str()).filter(is_free).filter(|name| !is_in_var_file(name));
            let is_single = inputs.get(&key.name).is_some_and(|value| value.shape() == Shape::Primitive);
            let fits =
                |twin: &&str| is_own && root.variable(twin).is_some_and(|twin| takes_text_as_code(twin) != is_single);
            if let Some(meant) =
                misspelling_of(&key.name, free()).or_else(|| other_number(&key.name, free()).filter(fits))
            {
                let problem = Problem::Odd(Oddity::MisspeltInput { written: key.name.into(), meant: meant.into() });
                faults.push(fault(root, problem, key.span, &Value::UNKNOWN));
            }
        }
    }
    faults
}

fn fault(root: &Module, problem: Problem, site: Span, found: &Value) -> Fault {
    Fault { problem, site, operand: site, found: found.clone(), module: root.id, item: None, marks: Marks::NONE }
}

/// A unit's surroundings as the survey of the disk found them.
struct InProject<'a> {
    evaluator: &'a Evaluator<'a>,
    unit: &'a TerragruntUnit,
}

impl Surroundings for InProject<'_> {
    fn configuration(&self, path: &Path) -> Option<Arc<Document>> {
        Some(self.evaluator.project.documents()[self.unit.file_at(path)?.index()].clone())
    }

    fn exists(&self, path: &Path) -> bool {
        self.unit.facts.found.iter().any(|found| found == path)
    }

    fn text(&self, path: &Path) -> FileContent {
        match self.evaluator.project.tree().read(path) {
            FileContent::Absent => FileContent::Unknown,
            content => content,
        }
    }

    fn repository(&self) -> Option<&Path> {
        self.unit.facts.repository.as_deref()
    }

    fn outputs(&self, label: &str) -> Value {
        let Some((_, module)) = self.unit.dependencies.iter().find(|(own, _)| own == label) else {
            return Value::UNKNOWN;
        };
        let outcome = self.evaluator.outcome(Request::new(*module, None));
        let module = self.evaluator.project.module(*module);
        let output = |(name, value): &(Name, Value)| {
            // Text that is put together may be JSON, which a typed variable would parse.
            let opens = |text: &str| text.trim_start().starts_with(['[', '{']);
            let is_made = |part: &Expr| match &part.kind {
                ExprKind::String(text) => opens(text),
                ExprKind::Template(parts) => matches!(parts.first(), Some(Part::Text(text)) if opens(text)),
                kind => matches!(kind, ExprKind::Call(_)),
            };
            let may_be_json =
                value.ty() == Type::String && module.output_value(name).is_some_and(|expr| expr.bare().any(is_made));
            (name.clone(), Value::unknown(if may_be_json { Type::Unknown } else { without_optional(&value.ty()) }))
        };
        let outputs = outcome.outputs.value.entries().unwrap_or_default().iter().map(output).collect();
        if module.is_complete && !self.evaluator.project.may_gain_files(module.id) {
            Value::object(outputs)
        } else {
            Value::partial(outputs)
        }
    }
}

/// The spans in a declared type's `optional()` belong to the other module.
fn without_optional(ty: &Type) -> Type {
    match ty.opened() {
        Type::Object(fields) => Type::object(
            fields.iter().map(|field| Field::new(field.name.clone(), without_optional(&field.ty))).collect(),
        ),
        ty => ty.map_parts(without_optional).unwrap_or(ty),
    }
}
