//! A `map(any)` or `list(any)` is read as if its members could differ in type.

use crate::edit::{Edit, Fix};
use crate::project::Module;
use crate::repair::defaults::Fallback;
use crate::rule::{Docs, Finding};
use crate::semantic::{Model, attribute_read, definition};
use crate::syntax::{Block, Expr, ExprKind, Site};
use crate::terraform::{Demand, Symbol};
use crate::value::{Name, Shape};

pub const DOCS: Docs = Docs {
    name: "mixed-any",
    summary: "A `map(any)` or `list(any)` is read as if its members could differ in type",
    explanation: "`any` within a collection stands for one type. So a `map(any)` refuses a text beside a list, and a \
        `list(any)` of objects with such attributes refuses two that differ in which attributes they have. \
        The module reads the variable in just that way, and a caller who follows it gets an error.",
    caveat: "Unsafe: the values are no longer converted to one type. An `object` with `optional()` attributes says more.",
    before: r#"
variable "site" {
  type = map(any)
}

output "site" {
  value = [lookup(var.site, "name", "www"), lookup(var.site, "aliases", [])]
}
"#,
    after: r#"
variable "site" {
  type = any
}

output "site" {
  value = [lookup(var.site, "name", "www"), lookup(var.site, "aliases", [])]
}
"#,
};

/// What the code shows an attribute to be.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Single,
    List,
    Map,
    /// A list or a map.
    Collection,
}

/// The read of a key or attribute.
struct Read<'a> {
    expr: &'a Expr,
    name: &'a str,
    form: Option<Form>,
}

pub fn check(model: &Model<'_>, module: &Module) -> Vec<Finding> {
    module.variables().filter_map(|(name, block)| finding(model, module, name, block)).collect()
}

fn finding(model: &Model<'_>, module: &Module, name: &Name, block: &Block) -> Option<Finding> {
    let written = block.body.value("type")?;
    let [element] = written.args_of("map").or(written.args_of("list"))? else { return None };
    if element.as_name() != Some("any") {
        return None;
    }
    let references = model.references(module.id, &Symbol::Variable(name.into()));
    let keys: Vec<Read<'_>> = references.iter().flat_map(|reference| key_reads(model, reference)).collect();
    let attributes: Vec<Read<'_>> = references.iter().flat_map(|reference| attribute_reads(model, reference)).collect();
    let (message, (first, second)) = match conflict(&keys).filter(|_| written.args_of("map").is_some()) {
        Some((a, b)) => (
            format!(
                "the values of `var.{name}` must have one type, so it cannot hold both `{}` and `{}`",
                a.name, b.name
            ),
            (a, b),
        ),
        None => {
            let optional = attributes.iter().find(|read| Fallback::of(model, read.expr).is_some())?;
            let message = format!(
                "the elements of `var.{name}` must have one type, so they cannot differ in whether they have `{}`",
                optional.name
            );
            (message, conflict(&attributes)?)
        }
    };
    let fix = Fix::evident("declare it as `any`", [Edit::replace(written.span, "any")]);
    let finding = Finding::new(written.span, message)
        .related(first.expr.span, format!("`{}` is read as {}", first.name, first.form?.describe()))
        .related(second.expr.span, format!("`{}` is read as {}", second.name, second.form?.describe()));
    Some(finding.fix(fix.unsafe_because("its values would no longer be converted to one type")))
}

/// Two reads that no one type can serve.
fn conflict<'r, 'a>(reads: &'r [Read<'a>]) -> Option<(&'r Read<'a>, &'r Read<'a>)> {
    let is_at_odds = |a: &Read<'_>, b: &Read<'_>| match (a.form, b.form) {
        (Some(Form::Single), Some(Form::List | Form::Map | Form::Collection)) | (Some(Form::List), Some(Form::Map)) => {
            a.name != b.name
        }
        _ => false,
    };
    reads.iter().find_map(|a| Some((a, reads.iter().find(|b| is_at_odds(a, b))?)))
}

/// The keys that are read from a reference to the map, or from the local that lays it over some defaults.
fn key_reads<'a>(model: &Model<'a>, reference: &'a Expr) -> Vec<Read<'a>> {
    if let Some((expr, name)) = attribute_read(model, reference) {
        // A map converts the default of `lookup` to the type of its values.
        let default = expr.as_member().and_then(|member| member.default).and_then(Form::of_literal);
        return vec![Read { expr, name, form: default.or_else(|| Form::of_use(model, expr)) }];
    }
    let merged = || {
        let call = model.site(reference.span)?.up().filter(Site::is_whole)?;
        let defaults = definition(model, call.expr.args_of("merge")?.first()?);
        Some((defaults, model.readers_of_local(&call)?))
    };
    let Some((defaults, readers)) = merged() else { return Vec::new() };
    let read = |(expr, name): (&'a Expr, &'a str)| {
        let default = defaults.item(name).and_then(|item| Form::of_literal(&item.value));
        Read { expr, name, form: default.or_else(|| Form::of_use(model, expr)) }
    };
    readers.into_iter().filter_map(|reader| attribute_read(model, reader)).map(read).collect()
}

/// The attributes that are read from each element, where a block repeats over the reference.
fn attribute_reads<'a>(model: &Model<'a>, reference: &'a Expr) -> Vec<Read<'a>> {
    let site = model.site(reference.span).filter(|site| site.is_whole() && site.is_in_for_each());
    let Some(block) = site.and_then(|site| site.blocks.last().copied()) else { return Vec::new() };
    let iterator = block.iterator().unwrap_or("each");
    let elements = block.body.find_all(|expr| expr.is_path(iterator, "value"));
    let reads = elements.into_iter().filter_map(|element| attribute_read(model, element));
    reads.map(|(expr, name)| Read { expr, name, form: Form::of_use(model, expr) }).collect()
}

impl Form {
    fn of_literal(expr: &Expr) -> Option<Self> {
        match expr.bare().kind {
            ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Bool(_) => Some(Self::Single),
            ExprKind::Tuple(_) => Some(Self::List),
            ExprKind::Object(_) => Some(Self::Map),
            _ => None,
        }
    }

    fn of_use(model: &Model<'_>, read: &Expr) -> Option<Self> {
        let value = Fallback::of(model, model.expr(read.span)?).map_or(read, |fallback| fallback.call);
        match model.expected_type(value).map(|ty| ty.shape()) {
            Some(Shape::Primitive) => Some(Self::Single),
            Some(Shape::Sequence | Shape::Set) => Some(Self::List),
            Some(Shape::Mapping) => Some(Self::Map),
            _ if model.demand(value) == Demand::Many => Some(Self::Collection),
            _ => None,
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::Single => "a single value",
            Self::List => "a list",
            Self::Map => "a map",
            Self::Collection => "a collection",
        }
    }
}
