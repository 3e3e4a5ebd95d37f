//! Optional attributes, and the defaults that their readers give them.
//!
//! An omitted `optional()` attribute is null, not absent, so neither `lookup(o, "k", d)` nor
//! `try(o.k, d)` gives `d`. The default has to move into the type, or the reader has to test for null.

use super::current::keys_of;
use super::reshape::fits;
use crate::edit::{Edit, Fix, attribute_step, key_text};
use crate::eval::evaluate_standalone;
use crate::semantic::{Model, VariableSlot, definition};
use crate::syntax::{BinaryOp, Expr, ExprKind, is_identifier};
use crate::value::{Field, Name, Shape, Type, Value};

/// A read of an attribute that allows for its absence.
#[derive(Clone, Copy)]
pub struct Fallback<'a> {
    /// The `lookup` or `try` call.
    pub call: &'a Expr,
    pub read: &'a Expr,
    pub default: &'a Expr,
}

impl<'a> Fallback<'a> {
    pub fn of(model: &Model<'a>, read: &'a Expr) -> Option<Self> {
        if let Some(default) = read.as_member()?.default {
            return Some(Self { call: read, read, default });
        }
        let site = model.site(read.span)?.outermost();
        let call = site.parent()?;
        match call.args_of("try")? {
            [first, default] if first.span == site.expr.span => Some(Self { call, read, default }),
            _ => None,
        }
    }

    /// The reader with an explicit test. `coalesce` will not do: it skips `""` too.
    pub fn with_null_test(&self, model: &Model<'_>) -> Option<Edit> {
        let member = self.read.as_member()?;
        let default = model.edit().text(self.default);
        // A `try` may also be there for a missing parent, so it stays unless the parent is a plain name.
        let is_plain = member.base.is_each_value() || member.default.is_some() || member.base.as_name().is_some();
        // Only a declared attribute is sure to be there.
        let is_declared = model.reference(self.read).is_some()
            || model.trace(member.base).places.iter().any(|place| {
                VariableSlot::of(model, place).is_some_and(|slot| matches!(slot.ty(model), Some(Type::Object(_))))
            });
        let read = format!("{}{}", model.edit().term(member.base), attribute_step(member.name));
        let tested = if is_plain && is_declared { read.clone() } else { format!("try({read}, null)") };
        Some(model.edit().replace(self.call, &format!("{tested} != null ? {read} : {default}")))
    }
}

/// A `try` with several fallbacks, made to pass over a first argument that is null.
fn first_tested(model: &Model<'_>, call: &Expr) -> Option<Edit> {
    let (first, rest) = call.args_of("try")?.split_first().filter(|(_, rest)| rest.len() > 1)?;
    let others = rest.iter().map(|other| model.edit().text(other)).collect::<Vec<_>>().join(", ");
    Some(model.edit().replace(call, &format!("try({0}, null) != null ? {0} : try({others})", model.edit().text(first))))
}

/// Whether `expr` surely comes through a conditional as it is. Beside `{}`, an object becomes a map, and its numbers text.
pub fn survives_conditional(model: &Model<'_>, expr: &Expr) -> bool {
    let is_settled = |ty: Type| ty.is_exact() && !matches!(ty, Type::Object(_) | Type::Tuple(_));
    let values = model.open_values(expr);
    !values.is_empty() && values.iter().all(|value| is_settled(value.ty()))
}

/// What `merge({ name = default }, object)` gives the attribute, wherever that is written.
pub fn merged_defaults<'a>(model: &Model<'a>, object: &VariableSlot, name: &str) -> Vec<&'a Expr> {
    let default = |read: &'a Expr| {
        let args = model.parent(read)?.args_of("merge")?;
        let mut earlier = args.iter().rev().skip_while(|arg| arg.span != read.span).skip(1);
        earlier.find_map(|arg| definition(model, arg).item(name)).map(|item| &item.value)
    };
    object.uses(model).into_iter().filter_map(default).collect()
}

/// Whether a reader copes with an attribute that is absent or null.
pub fn allows_absence(model: &Model<'_>, read: &Expr) -> bool {
    let guards = |parent: &Expr| match &parent.kind {
        ExprKind::Call(call) => matches!(call.name(), "try" | "can" | "coalesce"),
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, operands) => operands.iter().any(Expr::is_null),
        _ => false,
    };
    read.as_member().is_some_and(|member| member.default.is_some())
        || model.site(read.span).is_some_and(|site| site.ancestors().any(guards))
}

/// What keeps the readers of an optional attribute working as they do while it is absent.
pub struct KeptDefaults {
    /// The second argument for `optional`.
    pub default: Option<String>,
    pub reader_edits: Vec<Edit>,
}

impl KeptDefaults {
    /// `None` where some reader depends on absence in a way that null cannot stand in for.
    pub fn new(model: &Model<'_>, readers: &[&Expr], ty: &Type) -> Option<Self> {
        let readers: Vec<&Expr> = readers.iter().filter_map(|reader| model.expr(reader.span)).collect();
        let parent_call = |reader: &Expr, function: &str| {
            model.site(reader.span).and_then(|site| site.outermost().parent()?.args_of(function).map(<[_]>::len))
        };
        let in_can: Vec<&&Expr> = readers.iter().filter(|reader| parent_call(reader, "can").is_some()).collect();
        let in_chains = readers.iter().filter(|reader| parent_call(reader, "try").is_some_and(|args| args > 2));
        let chained = in_chains.map(|reader| {
            let call = model.user(reader)?;
            if !call.args_of("try")?[0].span.contains(reader.span) {
                return None;
            }
            first_tested(model, call)
        });
        let chained: Vec<Edit> = chained.collect::<Option<_>>()?;
        let fallbacks: Vec<Fallback<'_>> = readers.iter().filter_map(|reader| Fallback::of(model, reader)).collect();
        if let Some(default) = shared_default(model, &readers, &fallbacks, ty) {
            return Some(Self { default: Some(model.edit().text(default)), reader_edits: Vec::new() });
        }
        let mut reader_edits: Vec<Edit> = fallbacks
            .iter()
            .filter(|fallback| !fallback.default.is_null())
            .map(|fallback| fallback.with_null_test(model))
            .collect::<Option<_>>()?;
        reader_edits.extend(chained);
        for reader in in_can {
            let call = model.user(reader)?;
            reader_edits.push(model.edit().replace(call, &format!("try({}, null) != null", model.edit().text(reader))));
        }
        Some(Self { default: None, reader_edits })
    }

    /// The text that follows the type inside `optional(...)`, up to the closing parenthesis.
    pub fn closing(&self) -> String {
        self.default.as_ref().map_or_else(|| ")".to_owned(), |default| format!(", {default})"))
    }
}

/// The default that can move into the type. There it reaches every reader, so all that notice absence must agree on it.
fn shared_default<'a>(model: &Model<'_>, readers: &[&Expr], fallbacks: &[Fallback<'a>], ty: &Type) -> Option<&'a Expr> {
    let default = fallbacks.first()?.default;
    let is_fitting = evaluate_standalone(default, &[]).is_ok_and(|value| !value.is_null() && fits(&value, ty));
    let noticing = readers.iter().filter(|reader| allows_absence(model, reader)).count();
    let is_shared =
        noticing == fallbacks.len() && fallbacks.iter().all(|other| model.same_code(default, other.default));
    if default.is_constant() && is_fitting && is_shared { Some(default) } else { None }
}

/// Gives an attribute that is `optional` already, or a whole variable, this default.
pub fn with_default(model: &Model<'_>, slot: &VariableSlot, default: &str) -> Option<Edit> {
    match slot.written_default(model) {
        Some(written) if written.is_null() => Some(Edit::replace(written.span, default)),
        Some(_) => None,
        None => slot.split().and(slot.written_type(model)).map(|ty| Edit::after(ty.span, format!(", {default}"))),
    }
}

/// Makes the default of a `lookup` or `try` apply where what it reads is there, and null.
pub fn revived(model: &Model<'_>, call: &Expr, null: &Value) -> Option<Fix> {
    let call = model.expr(call.span)?;
    let read = call.args_of("try").and_then(<[_]>::first).map_or(call, Expr::bare);
    let tested = |edit: Edit| Fix::evident("test for null", [edit]).extending_if(survives_conditional(model, read));
    if let Some(edit) = first_tested(model, call) {
        return Some(tested(edit));
    }
    let fallback = Fallback::of(model, read).filter(|fallback| !fallback.default.is_null())?;
    let in_type = model.remembered("default in the type", null.origin, || {
        let slot = VariableSlot::declared_at(model, null.origin)?;
        let (object, name) = slot.split()?;
        let readers = object.readers(model, name);
        let default = KeptDefaults::new(model, &readers, &slot.ty(model)?)?.default?;
        with_default(model, &slot, &default)
    });
    Some(match in_type {
        Some(edit) => Fix::evident("move the default into the type", [edit]).extending(),
        None => tested(fallback.with_null_test(model)?),
    })
}

/// Adds an attribute that callers give, and code reads, to an object type.
pub fn declared(model: &Model<'_>, object: &VariableSlot, name: &str) -> Option<Fix> {
    let given = object.dropped(model, name);
    if given.is_empty() {
        return None;
    }
    let ty = declarable(&given.iter().collect::<Vec<_>>());
    let kept = KeptDefaults::new(model, &object.readers(model, name), &ty)?;
    let field = format!("{} = optional({ty}{}", key_text(name), kept.closing());
    let edits = model.edit().add_item(object.written_fields(model)?, &field).into_iter().chain(kept.reader_edits);
    Some(Fix::evident(format!("declare `{name}` in the type"), edits))
}

/// The type that an author would declare for these values; `any` where they differ in kind.
pub fn declarable(values: &[&Value]) -> Type {
    let values: Vec<&Value> = values.iter().copied().filter(|value| !value.is_null()).collect();
    let Some(first) = values.first().filter(|first| values.iter().all(|value| value.shape() == first.shape())) else {
        return Type::Any;
    };
    let element = || declarable(&values.iter().flat_map(|value| value.members()).collect::<Vec<_>>());
    match first.shape() {
        Shape::Primitive if values.iter().all(|value| value.ty() == first.ty()) => first.ty(),
        Shape::Sequence => Type::list(element()),
        Shape::Set => Type::set(element()),
        Shape::Mapping => match element() {
            element if element.has_any() => record(&values).unwrap_or(Type::Any),
            element => Type::map(element),
        },
        Shape::Primitive | Shape::Unknown => Type::Any,
    }
}

/// The object type of values that all have the same attributes.
fn record(values: &[&Value]) -> Option<Type> {
    let names =
        keys_of(values.first()?).filter(|names| !names.is_empty() && names.iter().all(|name| is_identifier(name)))?;
    let field = |name: &Name| {
        Field::new(name.clone(), declarable(&values.iter().filter_map(|value| value.get(name)).collect::<Vec<_>>()))
    };
    if values.iter().any(|value| keys_of(value).as_ref() != Some(&names)) {
        return None;
    }
    Some(Type::object(names.iter().map(field).collect()))
}
