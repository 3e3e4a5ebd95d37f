//! Which inputs a module can be given: those in sight where they are all, and otherwise any of a type.

use crate::eval::{Evaluation, Open, Scenario};
use crate::project::{Environment, ModuleId, Origin};
use crate::value::{Field, Kind, Name, Shape, Type, Value};

/// A root with every input that it can be given: each open variable is an unknown of its type.
pub struct Generality<'a> {
    pub scenario: Scenario,
    pub open: Vec<Open<'a>>,
}

impl<'a> Generality<'a> {
    fn new(root: ModuleId, environment: Option<&Environment>, open: Vec<Open<'a>>) -> Self {
        let values = open.iter().map(|variable| (*variable.name, Value::unknown(variable.ty.clone()))).collect();
        // A workspace that tfmod has worked out is no proof that there are no others.
        let named = environment.filter(|environment| environment.origin == Origin::Named);
        let workspace = named.and_then(|environment| environment.workspace.clone());
        let environment = environment.cloned();
        Self { scenario: Scenario { root, environment, values, workspace, is_made_up: false }, open }
    }

    /// Whatever the declared types admit.
    pub fn by_declarations(evaluation: &'a Evaluation, module: ModuleId) -> Self {
        Self::new(module, None, variables(evaluation, module).collect())
    }

    /// Whatever a caller out of sight may give. Where a type says `any`, the default shows the shape.
    pub fn of_unseen_callers(evaluation: &'a Evaluation, module: ModuleId) -> Self {
        let open = variables(evaluation, module).map(shaped);
        Self::new(module, None, open.collect())
    }

    /// What the environment at a position sets. A variable that any of the root's environments leaves out may get
    /// whatever `-var` or `TF_VAR_` gives.
    pub fn of_environment(evaluation: &'a Evaluation, position: usize) -> Self {
        let (project, run) = (&evaluation.project, &evaluation.runs[position]);
        let environment = &project.environments()[position];
        let unevaluated = project.unevaluated_var_files(environment.root);
        let is_contested =
            |name: &Name| unevaluated.iter().any(|file| project.document(*file).body.value(name).is_some());
        let is_peer = |other: &Environment| other.root == environment.root && other.is_planned() && !other.is_test();
        let peers = || project.environments().iter().zip(&evaluation.runs).filter(|(other, _)| is_peer(other));
        let is_closed = |name: &Name| {
            run.given(name).is_some() && !is_contested(name) && peers().all(|(_, run)| run.given(name).is_some())
        };
        let open = variables(evaluation, environment.root).filter(|variable| !is_closed(variable.name)).map(shaped);
        Self::new(environment.root, Some(environment), open.collect())
    }

    /// The environment at a position with all that it sets, even where another could be given in its place.
    pub fn as_given(evaluation: &'a Evaluation, position: usize) -> Self {
        let (environment, run) = (&evaluation.project.environments()[position], &evaluation.runs[position]);
        let open = variables(evaluation, environment.root).filter(|variable| run.given(variable.name).is_none());
        Self::new(environment.root, Some(environment), open.map(shaped).collect())
    }

    /// The environment as it is, but for a guessed workspace and the variables that it leaves to a placeholder default.
    pub fn without_placeholders(evaluation: &'a Evaluation, position: usize) -> Self {
        let (environment, run) = (&evaluation.project.environments()[position], &evaluation.runs[position]);
        let open = variables(evaluation, environment.root).filter(|variable| {
            variable.default.is_some_and(Value::is_placeholder) && run.given(variable.name).is_none()
        });
        Self::new(environment.root, Some(environment), open.collect())
    }
}

fn variables(evaluation: &Evaluation, module: ModuleId) -> impl Iterator<Item = Open<'_>> {
    evaluation.project.module(module).variables().filter_map(move |(name, _)| {
        let declared = evaluation.declared(module, name)?;
        Some(Open { name, ty: declared.ty.opened(), default: declared.default.as_ref() })
    })
}

fn shaped(variable: Open<'_>) -> Open<'_> {
    if variable.ty.is_exact() {
        return variable;
    }
    let shown = variable.default.map_or(Type::Unknown, shape_shown_by);
    Open { ty: filled(&variable.ty, &shown), ..variable }
}

/// A declared type with each `any` in it filled in from a value's shape.
fn filled(declared: &Type, shown: &Type) -> Type {
    match declared {
        Type::Unknown => shown.clone(),
        Type::Object(fields) => {
            let fill = |field: &Field| {
                let shown = shown.field(&field.name).map_or(&Type::Unknown, |shown| &shown.ty);
                Field { ty: filled(&field.ty, shown), ..field.clone() }
            };
            Type::Object(fields.iter().map(fill).collect())
        }
        _ => declared.map_parts(|part| filled(part, &shown.element())).unwrap_or_else(|| declared.clone()),
    }
}

/// A list may have any length, and a placeholder may stand for anything.
fn shape_shown_by(value: &Value) -> Type {
    let element = || Type::common(value.members().filter(|member| !member.is_placeholder()).map(shape_shown_by));
    match (&value.kind, value.shape()) {
        _ if value.is_placeholder() => Type::Unknown,
        (Kind::Object(entries), _) => Type::Object(
            entries.iter().map(|(name, member)| Field::new(name.clone(), shape_shown_by(member))).collect(),
        ),
        (_, Shape::Sequence) => Type::sequence(element()),
        (_, Shape::Set) => Type::set(element()),
        (_, Shape::Mapping) => Type::mapping(element()),
        (_, Shape::Primitive | Shape::Unknown) => value.ty(),
    }
}
