//! `for` expressions, and the iteration that templates and dynamic blocks share with them.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::fault::{Problem, Role};
use super::gate::Shut;
use super::machine::Machine;
use super::marks::Reach;
use crate::syntax::{Expr, For, Loop};
use crate::value::{Kind, Name, Shape, Type, Value, by_name};

/// The keys and values of a collection.
pub enum Iteration {
    Known(Pairs),
    /// What is known of any key and value.
    Unknown(Value, Value),
}

/// Yields the keys and values of a collection that has its members.
pub struct Pairs {
    collection: Value,
    positions: Range<usize>,
}

impl Iterator for Pairs {
    type Item = (Value, Value);

    fn next(&mut self) -> Option<Self::Item> {
        let at = self.positions.next()?;
        match &self.collection.kind {
            Kind::Tuple(items) | Kind::List(items) => Some((Value::number(at as f64), items.get(at)?.clone())),
            Kind::Set(items) => items.get(at).map(|item| (item.clone(), item.clone())),
            Kind::Object(entries) | Kind::Map(entries) => {
                entries.get(at).map(|(key, value)| (Value::string(key.clone()), value.clone()))
            }
            _ => None,
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }
}

impl Iteration {
    pub fn over(collection: Value) -> Self {
        match collection.elements().map(<[_]>::len).or(collection.entries().map(<[_]>::len)) {
            Some(length) => Self::Known(Pairs { collection, positions: 0..length }),
            None => Self::of_type(&collection.ty()),
        }
    }

    pub fn of_type(ty: &Type) -> Self {
        let element = ty.element().opened();
        let key = match ty.shape() {
            Shape::Sequence => Type::Number,
            Shape::Mapping => Type::String,
            Shape::Set => element.clone(),
            Shape::Unknown | Shape::Primitive => Type::Unknown,
        };
        Self::Unknown(Value::unknown(key), Value::unknown(element))
    }
}

impl Machine<'_> {
    /// Evaluates something to iterate over. One that cannot be reads as unknown.
    pub fn collection(&mut self, expr: &Expr, role: Role) -> Value {
        let value = self.eval(expr);
        match value.shape() {
            _ if value.is_null() => self.fail(Problem::Null(role), expr.span, expr.span, &value),
            Shape::Primitive => self.fail(Problem::WrongType(role), expr.span, expr.span, &value),
            _ => self.assumed_collection(expr, value),
        }
    }

    /// Runs `body` for each element, or once for all of them. Tells whether the elements were known.
    pub fn iterate(&mut self, head: &Loop, mut body: impl FnMut(&mut Self)) -> bool {
        let collection = self.collection(&head.collection, Role::Collection);
        let mut run = |machine: &mut Self, key: Value, value: Value| {
            let depth = machine.frame.scope.len();
            if let Some(name) = &head.key {
                machine.frame.scope.push((name.name, key));
            }
            machine.frame.scope.push((head.value.name, value));
            body(machine);
            machine.frame.scope.truncate(depth);
        };
        match Iteration::over(collection) {
            Iteration::Known(pairs) => {
                for (key, value) in pairs {
                    if self.is_exhausted() {
                        return false;
                    }
                    self.through(&head.collection, Shut::NoElements, |machine| run(machine, key, value));
                }
                true
            }
            Iteration::Unknown(key, value) => {
                self.behind(&head.collection, Shut::NoElements, Reach::Each, |machine| run(machine, key, value));
                false
            }
        }
    }

    #[inline(never)]
    pub fn for_expr(&mut self, expr: &Expr, for_: &For) -> Value {
        let mut rows: Vec<(Option<Name>, Value)> = Vec::new();
        let mut is_certain = true;
        let row = |machine: &mut Self| {
            let key = for_.key.as_ref().and_then(|key| machine.eval_as(key, &Type::String, Role::Key).to_text());
            (key, machine.eval(&for_.value))
        };
        let failures = self.frame.failures;
        let (mut is_empty, mut has_failed) = (true, false);
        let is_known = self.iterate(&for_.head, |machine| {
            is_empty = false;
            match for_.condition.as_ref().map(|condition| (condition, machine.condition(condition))) {
                None => rows.push(row(machine)),
                Some((condition, Some(true))) => rows.push(machine.through(condition, Shut::Condition(false), row)),
                Some((_, Some(false))) => {}
                Some((condition, None)) => {
                    is_certain = false;
                    rows.push(machine.behind(condition, Shut::Condition(false), Reach::Maybe, row).0);
                }
            }
            has_failed |= machine.frame.failures != failures;
        });
        // With nothing to go through, the engine gives no type at all.
        if !is_known && failures != self.frame.failures {
            return Value::UNKNOWN;
        }
        if is_empty
            && self.frame.reach >= Reach::Caught
            && let Some(condition) = &for_.condition
        {
            self.try_condition(&for_.head, condition);
        }
        let is_certain = is_certain && is_known && failures == self.frame.failures;
        // What reads the rows of a loop that fails would only fail for the same reason.
        let is_lost = has_failed && !is_known && self.frame.reach <= Reach::Maybe;
        let element = || if is_lost { Type::Unknown } else { Type::common(rows.iter().map(|row| row.1.ty())) };
        match &for_.key {
            None if is_certain => Value::tuple(rows.into_iter().map(|row| row.1).collect()),
            None => Value::unknown(Type::sequence(element())),
            Some(key) if is_certain && rows.iter().all(|row| row.0.is_some()) => {
                self.keyed(expr, key, for_.groups, rows)
            }
            Some(_) => Value::unknown(Type::mapping(if for_.groups { Type::sequence(element()) } else { element() })),
        }
    }

    /// The engine tries a filter once on unknown values, so a faulty one can fail over an empty collection.
    fn try_condition(&mut self, head: &Loop, condition: &Expr) {
        let depth = self.frame.scope.len();
        self.frame.scope.extend(head.key.iter().chain([&head.value]).map(|name| (name.name, Value::UNKNOWN)));
        let (_, failed) = self.aside(Reach::Never, |machine| machine.bool_operand(condition));
        self.frame.scope.truncate(depth);
        self.doubt_if(failed);
    }

    fn keyed(&mut self, expr: &Expr, key_expr: &Expr, groups: bool, rows: Vec<(Option<Name>, Value)>) -> Value {
        let mut entries: Vec<(Name, Value)> =
            rows.into_iter().map(|(key, value)| (key.unwrap_or_default(), value)).collect();
        if groups {
            let mut grouped: IndexMap<Name, Vec<Value>, FxBuildHasher> = IndexMap::default();
            entries.into_iter().for_each(|(key, value)| grouped.entry(key).or_default().push(value));
            // A group's origin is its `for`, which is how rules recognise one.
            return Value::object(
                grouped.into_iter().map(|(key, group)| (key, Value::tuple(group).at(expr.span))).collect(),
            );
        }
        entries.sort_by(|a, b| by_name(&a.0, &b.0));
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => {
                self.fail(Problem::DuplicateKey(pair[1].0.clone()), expr.span, key_expr.span, &pair[1].1);
                Value::unknown(Type::mapping(Type::Unknown))
            }
            None => Value::object(entries),
        }
    }
}
