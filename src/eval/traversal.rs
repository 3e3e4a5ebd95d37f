//! Attributes, indexes and splats.

use super::fault::{Oddity, Problem, Role};
use super::gate::{Gate, Shut};
use super::machine::Machine;
use super::marks::{Marked, Marks, Reach};
use crate::source::Span;
use crate::source::spelling::{misspelling_of, other_number};
use crate::syntax::{BYTE_ORDER_MARK, Expr, ExprKind, Splat};
use crate::value::{Kind, Name, Shape, Type, Value, convert};

impl Machine<'_> {
    /// `base.name`, which is a reference or an attribute.
    #[inline(never)]
    pub fn dotted(&mut self, expr: &Expr, base: &Expr, name: &Name) -> Value {
        if let Some(start) = self.start_of(expr) {
            return self.path(expr, start);
        }
        if let Some(value) = self.reference(expr, base, name) {
            return value;
        }
        let value = self.eval(base);
        if self.lacks_instance_key(expr, base, name, &value) {
            return Value::UNKNOWN;
        }
        self.attribute(expr, base, name, &value)
    }

    /// `base.name`, where `base` has `value`.
    pub fn attribute(&mut self, expr: &Expr, base: &Expr, name: &Name, value: &Value) -> Value {
        let result = match value.shape() {
            _ if value.is_null() => Err(Problem::Null(Role::Base)),
            Shape::Unknown => Ok(Value::UNKNOWN),
            Shape::Mapping => self.entry(value, name),
            Shape::Primitive | Shape::Sequence | Shape::Set => Err(Problem::NoAttributes(name.clone())),
        };
        result.unwrap_or_else(|problem| self.fail_step(problem, expr, base, value))
    }

    #[inline(never)]
    pub fn index(&mut self, expr: &Expr, base: &Expr, key_expr: &Expr) -> Value {
        let value = self.eval(base);
        let Marked { value: key, marks } = self.marked(|machine| machine.eval(key_expr));
        // An object's attribute is picked without the mark of the key.
        let is_object = matches!(value.kind, Kind::Object(_) | Kind::Unknown(Type::Object(_)));
        self.frame.marks |= if is_object { marks.without(Marks::SENSITIVE) } else { marks };
        if self.has_needless_instance_key(expr, base, key_expr) {
            return Value::UNKNOWN;
        }
        // A list takes a key that spells a number, and a map a number that spells a key. Where that has been seen to fail,
        // the other values are taken to be names too, unless one is seen to be a number.
        let is_number = |text: &str| text.parse::<f64>().is_ok();
        let is_of_other_kind = || match (value.shape(), key.ty()) {
            (Shape::Sequence, Type::String) => !key.as_str().is_some_and(is_number),
            (Shape::Mapping, Type::Number) => !value.entries().unwrap_or_default().iter().any(|it| is_number(&it.0)),
            _ => false,
        };
        if self.focus().is_some_and(|focus| focus.faults.contains(&expr.span)) && is_of_other_kind() {
            self.doom_surely(expr.span);
        }
        let wrong_key = |machine: &mut Self, problem| machine.fail(problem, key_expr.span, key_expr.span, &key);
        let result = match value.shape() {
            _ if value.is_null() => Err(Problem::Null(Role::Base)),
            _ if key.is_null() => return wrong_key(self, Problem::Null(Role::Key)),
            Shape::Unknown => Ok(Value::UNKNOWN),
            Shape::Primitive | Shape::Set => Err(Problem::NotIndexable),
            Shape::Mapping => match convert(&key, &Type::String) {
                Some(key) => key
                    .to_text()
                    .map_or_else(|| Ok(Value::unknown(value.ty().element())), |key| self.entry(&value, &key)),
                None => return wrong_key(self, Problem::WrongType(Role::Key)),
            },
            Shape::Sequence => match (convert(&key, &Type::Number), key.to_text()) {
                (Some(index), _) => element(&value, index.as_number()),
                (None, Some(name)) => Err(Problem::NoAttributes(name)),
                (None, None) => return wrong_key(self, Problem::WrongType(Role::Key)),
            },
        };
        result.unwrap_or_else(|problem| self.fail_step(problem, expr, base, &value))
    }

    fn fail_step(&mut self, problem: Problem, expr: &Expr, base: &Expr, value: &Value) -> Value {
        if let Problem::NoSuchKey(name) = &problem
            && self.frame.reach == Reach::Caught
            && self.is_open()
            && (value.is_unknown() || is_iterator(base, value))
        {
            self.note(Oddity::ImpossibleKey(name.clone()), expr.span, base.span, value);
        }
        if let Problem::NoSuchKey(name) = &problem
            && self.frame.reach == Reach::Caught
        {
            self.note_near_key(name, value, expr.span, base.span);
        }
        // The engine checks such a path against the schema before it evaluates anything.
        let is_in_schema =
            || value.record().is_some() || (value.is_unknown() && value.ty().element().record().is_some());
        if self.frame.reach > Reach::Each
            && matches!(expr.kind, ExprKind::Attr(..))
            && is_in_schema()
            && self.is_constant_path(base)
        {
            self.report(problem.clone(), expr.span, base.span, value);
        }
        // Whatever a condition asks about shapes, a key is text.
        if self.frame.reach == Reach::Maybe && self.is_open() && base.is_each_key() && value.ty() == Type::String {
            self.report(problem.clone(), expr.span, base.span, value);
        }
        self.fail(problem, expr.span, base.span, value)
    }

    fn entry(&mut self, mapping: &Value, key: &Name) -> Result<Value, Problem> {
        let Some(record) = mapping.record() else { return entry(mapping, key) };
        let Some(member) = record.member(key) else {
            // A release that tfmod does not know may have it, but hardly one that is a slip for another.
            let is_absent = record.is_complete || misspelling_of(key, record.names()).is_some();
            return if is_absent { Err(Problem::NoSuchKey(key.clone())) } else { Ok(Value::UNKNOWN) };
        };
        if member.is_sensitive {
            self.frame.marks |= Marks::SECRET | Marks::SENSITIVE;
        }
        Ok(mapping.get_named(key).cloned().unwrap_or_else(|| Value::unknown(member.ty.clone())))
    }

    /// Notes a key of `object` that may be meant for the absent one.
    pub fn note_near_key(&mut self, absent: &str, object: &Value, site: Span, operand: Span) {
        let keys = object.entries().unwrap_or_default().iter().map(|entry| entry.0.as_str());
        // This runs for every default that is taken, so most keys are ruled out at a glance.
        let alike = keys
            .clone()
            .filter(|key| key.len().abs_diff(absent.len()) <= 2 && key.bytes().next() == absent.bytes().next());
        let is_qualifier = |rest: &str| rest.ends_with(['_', BYTE_ORDER_MARK]);
        let qualified = || keys.clone().find(|key| key.strip_suffix(absent).is_some_and(is_qualifier));
        let slip = || {
            alike.clone().next()?;
            misspelling_of(absent, alike.clone()).or_else(|| other_number(absent, alike))
        };
        if let Some(near) = slip().or_else(qualified) {
            self.note(Oddity::NearKey(absent.into(), near.into()), site, operand, object);
        }
    }

    #[inline(never)]
    pub fn splat(&mut self, expr: &Expr, splat: &Splat) -> Value {
        let mut source = self.eval(&splat.source);
        if let Kind::Unknown(Type::Sequence(_)) | Kind::Tuple(_) = source.kind {
            source = self.assumed_collection(&splat.source, source);
        }
        if self.splats_keyed_instances(expr, splat, &source) {
            return Value::UNKNOWN;
        }
        let outer = std::mem::replace(&mut self.frame.element, Value::UNKNOWN);
        let before = self.checkpoint();
        let value = self.splat_over(expr, splat, &source);
        self.frame.element = outer;
        if self.has_failed_since(&before) { Value::UNKNOWN } else { value }
    }

    fn splat_over(&mut self, expr: &Expr, splat: &Splat, source: &Value) -> Value {
        let apply = |machine: &mut Self, element: Value| {
            machine.frame.element = element;
            machine.eval(&splat.each)
        };
        // The steps are checked against the element type of an empty list too, so only a tuple is a gate.
        let gate = match source.kind {
            Kind::Unknown(Type::Sequence(_)) => Some(Gate { site: splat.source.span, shut_by: Shut::NoElements }),
            _ => self.frame.gate,
        };
        let probe = |machine: &mut Self, element: Type| {
            let on_any_element = |machine: &mut Self| {
                machine.frame.gate = gate;
                apply(machine, Value::unknown(element.clone()))
            };
            let result = machine.aside(Reach::Each, on_any_element).0;
            // An empty list may have no element type, and then the steps give none either.
            if element == Type::Unknown { element } else { result.ty() }
        };
        let is_listed = matches!(source.shape(), Shape::Sequence | Shape::Set);
        match &source.kind {
            Kind::Null(_) if is_listed => self.fail(Problem::Null(Role::Base), expr.span, splat.source.span, source),
            Kind::Null(Type::Unknown) => Value::UNKNOWN,
            Kind::Null(_) => Value::tuple(Vec::new()),
            Kind::Unknown(Type::List(element) | Type::Set(element)) => {
                Value::unknown(Type::list(probe(self, element.opened())))
            }
            Kind::Unknown(ty) => {
                Value::unknown(Type::sequence(probe(self, if is_listed { ty.element() } else { ty.clone() })))
            }
            // With no element to try them on, the engine still checks the steps against the type,
            // though an index more loosely than an attribute.
            Kind::List(elements) | Kind::Set(elements)
                if elements.is_empty() && splat.each.any(|step| matches!(step.kind, ExprKind::Index(..))) =>
            {
                self.doubt_if(true);
                Value::list(Type::Unknown, Vec::new())
            }
            Kind::List(elements) | Kind::Set(elements) if elements.is_empty() => {
                let (element, doubts) = (source.ty().element(), self.frame.doubts);
                let result = apply(self, Value::unknown(element.clone())).ty();
                let result = if element == Type::Any { Type::Any } else { result };
                if element.is_exact() && result.is_exact() {
                    self.frame.doubts = doubts;
                }
                Value::list(result, Vec::new())
            }
            Kind::List(elements) | Kind::Set(elements) => {
                let results: Vec<Value> = elements.iter().map(|element| apply(self, element.clone())).collect();
                Value::list(Type::common(results.iter().map(Value::ty)), results)
            }
            Kind::Tuple(elements) => self.through(&splat.source, Shut::NoElements, |machine| {
                Value::tuple(elements.iter().map(|element| apply(machine, element.clone())).collect())
            }),
            _ => Value::tuple(vec![apply(self, source.clone())]),
        }
    }
}

fn entry(mapping: &Value, key: &Name) -> Result<Value, Problem> {
    let found = match &mapping.kind {
        Kind::Unknown(ty @ Type::Object(_)) => ty.field(key).map(|field| Value::unknown(field.ty.clone())),
        Kind::Unknown(ty) => Some(Value::unknown(ty.element())),
        Kind::Partial(_) => Some(mapping.get_named(key).cloned().unwrap_or(Value::UNKNOWN)),
        _ => mapping.get_named(key).cloned(),
    };
    found.ok_or_else(|| Problem::NoSuchKey(key.clone()))
}

/// Whether this is the bare name of a dynamic block's iterator.
pub fn is_iterator(expr: &Expr, value: &Value) -> bool {
    expr.as_name().is_some()
        && matches!(value.entries(), Some([(key, _), (value, _)]) if key == "key" && value == "value")
}

fn element(sequence: &Value, index: Option<f64>) -> Result<Value, Problem> {
    let Some(index) = index else { return Ok(Value::unknown(sequence.ty().element())) };
    let found = match &sequence.kind {
        _ if index < 0.0 || index.fract() != 0.0 => None,
        Kind::Unknown(Type::Tuple(types)) => types.get(index as usize).cloned().map(Value::unknown),
        Kind::Unknown(ty) => Some(Value::unknown(ty.element())),
        _ => sequence.elements().and_then(|elements| elements.get(index as usize)).cloned(),
    };
    found.ok_or(Problem::OutOfRange(index))
}
