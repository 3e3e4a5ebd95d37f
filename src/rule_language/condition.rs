//! A rule's `where`: three-valued logic over predicates and the values of holes.

use globset::{Glob, GlobMatcher};

use super::hole::{Filling, Fillings, Holes, Role, Word, mentions};
use super::predicate::{IN_ARGUMENT, PREDICATES, PlaceTest, Predicate};
use super::reader::{Read, Reader};
use crate::eval::{Context, Marks, Reach, evaluate_standalone, functions};
use crate::semantic::Model;
use crate::syntax::{Atom, BinaryOp, Call, Expr, ExprKind, Name, Site, UnaryOp};
use crate::value::{Truth, Value};

/// The most combinations of the holes' values that one question is tried on.
const MAX_COMBINATIONS: usize = 4096;
const SURELY: &str = "surely";

pub enum Condition {
    Constant(bool),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// Turns "unknown" into "no".
    Surely(Box<Self>),
    Value {
        subject: Expr,
        holes: Vec<Name>,
        test: fn(&Value) -> Truth,
    },
    Code {
        hole: Name,
        test: fn(&Model<'_>, &Expr) -> Truth,
    },
    Place {
        predicate: &'static str,
        names: Vec<GlobMatcher>,
        test: PlaceTest,
    },
}

/// What an answer may rest on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grounds {
    /// Declared types and constants, which hold for every input.
    Proof,
    /// Also the values in the known environments.
    Observation,
}

/// One match, as a condition sees it.
pub struct Scene<'a, 'p> {
    pub model: &'a Model<'p>,
    pub site: &'a Site<'a>,
    pub fillings: &'a Fillings<'a>,
}

impl Condition {
    pub fn read(reader: &Reader, expr: &Expr, holes: &Holes) -> Read<Self> {
        let read = |expr| Self::read(reader, expr, holes);
        let both = |[a, b]: &[Expr; 2]| Ok(vec![Self::read(reader, a, holes)?, Self::read(reader, b, holes)?]);
        match &expr.kind {
            ExprKind::Bool(value) => Ok(Self::Constant(*value)),
            ExprKind::Paren(inner) => read(inner),
            ExprKind::Unary(UnaryOp::Not, inner) => Ok(Self::Not(Box::new(read(inner)?))),
            ExprKind::Binary(BinaryOp::And, operands) => both(operands).map(Self::All),
            ExprKind::Binary(BinaryOp::Or, operands) => both(operands).map(Self::Any),
            ExprKind::Call(call) if call.name() == SURELY => Ok(Self::Surely(Box::new(read(only(reader, call)?)?))),
            ExprKind::Call(call) if let Some(&(name, predicate)) = find_predicate(call) => {
                Self::predicate(reader, call, name, predicate, holes)
            }
            ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Null | ExprKind::Tuple(_) | ExprKind::Object(_) => {
                Err(reader.error(expr.span, "expected a condition, such as is_set(X), without quotes"))
            }
            _ => Self::value(reader, expr, holes, |value| value.as_bool().map_or(Truth::Unknown, Truth::from)),
        }
    }

    fn predicate(reader: &Reader, call: &Call, name: &'static str, predicate: Predicate, holes: &Holes) -> Read<Self> {
        match predicate {
            Predicate::Value(test) => Self::value(reader, only(reader, call)?, holes, test),
            Predicate::Code(test) => {
                let subject = only(reader, call)?;
                match subject.as_name().filter(|hole| holes.role(hole) == Some(Role::Expression)) {
                    Some(hole) => Ok(Self::Code { hole: hole.into(), test }),
                    None => Err(reader.error(subject.span, format!("`{name}` takes one of the pattern's holes"))),
                }
            }
            Predicate::Place(_) if call.args.is_empty() => {
                Err(reader.error(call.function.span, format!("`{name}` takes at least one name")))
            }
            Predicate::Place(test) => {
                let glob = |arg: &Expr| match Glob::new(reader.string(arg)?) {
                    Ok(glob) => Ok(glob.compile_matcher()),
                    Err(error) => Err(reader.error(arg.span, error.to_string())),
                };
                Ok(Self::Place { predicate: name, names: call.args.iter().map(glob).collect::<Read<_>>()?, test })
            }
        }
    }

    fn value(reader: &Reader, subject: &Expr, holes: &Holes, test: fn(&Value) -> Truth) -> Read<Self> {
        check_functions(reader, subject)?;
        let mut used = Vec::new();
        for mention in mentions(reader, subject) {
            let is_local = mention.scope.contains(&mention.name);
            let complaint = match (Word::of(&mention.name), mention.role) {
                (Word::Hole(_), Role::Attribute) => "cannot follow a dot in a condition; put it in brackets",
                (_, Role::Attribute | Role::Variable) => continue,
                _ if is_local => continue,
                (Word::Hole(_), _) => match holes.bound(reader, &mention)? {
                    Role::Expression | Role::Attribute => {
                        used.push(mention.name);
                        continue;
                    }
                    Role::Variable | Role::Rest => "has no single value to ask about",
                },
                _ => "is not a hole, and a condition can read nothing else",
            };
            return Err(reader.error(mention.span, format!("`{}` {complaint}", mention.name)));
        }
        used.sort();
        used.dedup();
        Ok(Self::Value { subject: subject.clone(), holes: used, test })
    }

    /// Whether the condition asks for this very argument, which lets its rule into types and addresses.
    pub fn asks_for(&self, argument: &str) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.asks_for(argument)),
            Self::Place { predicate: IN_ARGUMENT, names, .. } => {
                names.iter().any(|name| name.glob().glob() == argument)
            }
            _ => false,
        }
    }

    /// Operands are asked from left to right and no further than needed, as values are costly to find.
    pub fn ask(&self, scene: &Scene<'_, '_>, grounds: Grounds) -> Truth {
        match self {
            Self::Constant(value) => (*value).into(),
            Self::Not(inner) => !inner.ask(scene, grounds),
            Self::All(parts) => Truth::all(parts.iter().map(|part| part.ask(scene, grounds))),
            Self::Any(parts) => Truth::any(parts.iter().map(|part| part.ask(scene, grounds))),
            Self::Surely(inner) => (inner.ask(scene, grounds) == Truth::Yes).into(),
            Self::Place { names, test, .. } => {
                test(scene.site, &|name| names.iter().any(|glob| glob.is_match(name))).into()
            }
            Self::Code { hole, test } => match scene.fillings.get(hole) {
                Some(Filling::Written(code)) => test(scene.model, code),
                _ => Truth::Unknown,
            },
            Self::Value { subject, holes, test } => {
                let answer = |names: &[(Atom, Value)]| {
                    evaluate_standalone(subject, names).map_or(Truth::Unknown, |value| test(&value))
                };
                scene.ask_values(holes, grounds, &answer)
            }
        }
    }
}

type Question<'a> = &'a dyn Fn(&[(Atom, Value)]) -> Truth;

impl<'p> Scene<'_, 'p> {
    fn ask_values(&self, holes: &[Name], grounds: Grounds, question: Question<'_>) -> Truth {
        let constants: Option<Vec<_>> = holes.iter().map(|hole| Some((hole.into(), self.constant(hole)?))).collect();
        if let Some(constants) = constants {
            return question(&constants);
        }
        let (project, evaluation) = (self.model.project, self.model.evaluation);
        let contexts =
            || project.modules_configured_by(self.site.expr.span.file).flat_map(|id| evaluation.contexts(id));
        let ask_in = |context| self.answers_in(context, holes, question);
        let proven = agreed(contexts().filter(|context| context.environment.is_none()).flat_map(ask_in));
        if proven != Truth::Unknown || grounds == Grounds::Proof {
            return proven;
        }
        // A plan without any of a root's var files is not one that anybody runs.
        let is_real = |index: usize| project.environments()[index].is_planned();
        agreed(contexts().filter(|context| context.environment.is_some_and(is_real)).flat_map(ask_in))
    }

    /// The value of a hole that needs no evaluation of its module.
    fn constant(&self, hole: &str) -> Option<Value> {
        match self.fillings.get(hole)? {
            Filling::Attribute(name) => Some(Value::string(name.name)),
            Filling::Written(code) if code.is_constant() => evaluate_standalone(code, &[]).ok(),
            _ => None,
        }
    }

    /// Samples do not say which values went together, so every combination is asked.
    fn answers_in(&self, context: &'p Context, holes: &[Name], question: Question<'_>) -> Vec<Truth> {
        let mut combinations = vec![Vec::new()];
        for hole in holes {
            let values = self.values_in(context, hole).filter(|all| all.len() * combinations.len() <= MAX_COMBINATIONS);
            let Some(values) = values else { return vec![Truth::Unknown] };
            let extended = combinations.iter().flat_map(|names: &Vec<(Atom, Value)>| {
                values.iter().map(|value| [names.as_slice(), &[(Atom::new(hole), value.clone())]].concat())
            });
            combinations = extended.collect();
        }
        combinations.iter().map(|names| question(names)).collect()
    }

    /// `None` if one rests on an assumed input.
    fn values_in(&self, context: &'p Context, hole: &str) -> Option<Vec<Value>> {
        if let Some(constant) = self.constant(hole) {
            return Some(vec![constant]);
        }
        let samples = self.model.samples_in(context, self.fillings.get(hole)?.exprs().first()?.span);
        let reached = samples.iter().filter(|sample| context.environment.is_none() || sample.reach != Reach::Never);
        let mut values = Vec::new();
        for sample in reached {
            if sample.marks.has(Marks::ASSUMED) {
                return None;
            }
            values.push(sample.value.clone());
        }
        values.dedup_by(|a, b| a.is_identical(b));
        Some(values)
    }
}

/// The answer that all give, if there is at least one.
fn agreed(mut answers: impl Iterator<Item = Truth>) -> Truth {
    match answers.next() {
        Some(first) if first != Truth::Unknown && answers.all(|other| other == first) => first,
        _ => Truth::Unknown,
    }
}

fn find_predicate(call: &Call) -> Option<&'static (&'static str, Predicate)> {
    PREDICATES.iter().find(|(name, _)| *name == call.name())
}

fn only<'a>(reader: &Reader, call: &'a Call) -> Read<&'a Expr> {
    match &*call.args {
        [argument] if !call.expands => Ok(argument),
        _ => Err(reader.error(call.function.span, format!("`{}` takes one argument", call.name()))),
    }
}

/// A misspelt function would make the condition unknown, and the rule silently idle.
fn check_functions(reader: &Reader, subject: &Expr) -> Read<()> {
    let mut stray = None;
    subject.walk(&mut |expr| match &expr.kind {
        ExprKind::Call(call) if !functions::exists(call.name()) => stray = stray.or(Some(call)),
        _ => {}
    });
    let Some(call) = stray else { return Ok(()) };
    if call.name() == SURELY || find_predicate(call).is_some() {
        return Err(reader.error(call.function.span, format!("`{}` combines only with !, && and ||", call.name())));
    }
    let known: Vec<&str> = PREDICATES.iter().map(|(name, _)| *name).chain([SURELY]).collect();
    Err(reader.unknown(call.function.span, "function", call.name(), &known))
}
