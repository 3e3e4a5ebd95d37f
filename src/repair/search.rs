//! Searches for a few steps that turn the value that was found into the one that is wanted.
//!
//! Each step is tried by evaluating it on the value itself, so only code that gives a fitting value is offered.

use super::nesting::{holds_lists, is_list};
use super::reshape::fits;
use crate::edit::{Evidence, Fix, attribute_step};
use crate::eval::evaluate_standalone;
use crate::semantic::Model;
use crate::source::inflection::singular;
use crate::syntax::{Expr, parse_expr};
use crate::terraform::{ArgumentKind, takes_json};
use crate::value::{Shape, Type, Value};

const MAX_STEPS: usize = 3;
const MAX_OFFERS: usize = 3;

/// Code to put around an expression.
#[derive(Clone)]
struct Step {
    before: String,
    after: String,
    title: String,
    evidence: Evidence,
}

impl Step {
    fn new(before: &str, after: &str, title: impl Into<String>, is_meant: bool) -> Self {
        let evidence = if is_meant { Evidence::Plausible } else { Evidence::Guess };
        Self { before: before.to_owned(), after: after.to_owned(), title: title.into(), evidence }
    }

    fn then(&self, next: &Self) -> Self {
        Self {
            before: format!("{}{}", next.before, self.before),
            after: format!("{}{}", self.after, next.after),
            title: if self.title.is_empty() {
                next.title.clone()
            } else {
                format!("{}, and {}", self.title, next.title)
            },
            evidence: self.evidence.max(next.evidence),
        }
    }

    fn applied_to(&self, value: &Value) -> Option<Value> {
        let code = parse_expr(&format!("{}x{}", self.before, self.after)).ok()?;
        evaluate_standalone(&code, &[("x".into(), value.clone())]).ok()
    }
}

/// The shortest ways from `found`, the value of `expr`, to a `wanted`; those that need no guess first.
pub fn conversions(model: &Model<'_>, expr: &Expr, found: &Value, wanted: &Type) -> Vec<Fix> {
    // A default or var file can call no function.
    if model.site(expr.span).is_none_or(|site| site.argument_kind() == ArgumentKind::Constant) {
        return Vec::new();
    }
    let receiver = receiver(model, expr).unwrap_or_default();
    let mut frontier = vec![(Step::new("", "", "", true), found.clone())];
    let mut ways: Vec<Step> = Vec::new();
    for depth in 0..MAX_STEPS {
        let mut next = Vec::new();
        for (way, value) in &frontier {
            for step in steps(value, wanted, receiver, depth > 0) {
                let Some(result) = step.applied_to(value) else { continue };
                if surely_fits(&result, wanted) {
                    ways.push(way.then(&step));
                } else {
                    next.push((way.then(&step), result));
                }
            }
        }
        if ways.iter().any(|way| way.evidence != Evidence::Guess) {
            break;
        }
        frontier = next;
    }
    ways.sort_by_key(|way| way.evidence);
    let fix = |way: Step| {
        Fix::plausible(way.title, model.edit().wrap(expr.bare(), &way.before, &way.after)).with_evidence(way.evidence)
    };
    ways.into_iter().take(MAX_OFFERS).map(fix).collect()
}

/// The name of the argument or attribute that `expr` is given to.
fn receiver<'a>(model: &Model<'a>, expr: &Expr) -> Option<&'a str> {
    let site = model.site(expr.span)?;
    let item =
        site.ancestors().find_map(|parent| parent.as_object()?.iter().find(|item| item.value.span.contains(expr.span)));
    item.map_or(Some(site.attribute.key.name.as_str()), |item| item.key.as_str())
}

/// A loop's result fits any list while it is empty, so its elements are tried too.
fn surely_fits(value: &Value, wanted: &Type) -> bool {
    let has_fitting_elements =
        !value.is_unknown() || !is_list(value) || fits(&Value::unknown(value.ty().element()), &wanted.element());
    value.shape() != Shape::Unknown && fits(value, wanted) && has_fitting_elements
}

fn steps(value: &Value, wanted: &Type, receiver: &str, is_later: bool) -> Vec<Step> {
    let (ty, wants_list) = (value.ty(), matches!(wanted.shape(), Shape::Sequence | Shape::Set));
    let element = ty.element();
    let mut steps = Vec::new();
    if let Some(name) = named_attribute(&ty, receiver) {
        steps.push(Step::new("", &attribute_step(&name), format!("pass its `{name}`"), true));
    } else if let Some(name) = named_attribute(&element, receiver)
        && wants_list
    {
        steps.push(match ty.shape() {
            Shape::Mapping => Step::new("values(", ")", "take its values", true),
            _ => Step::new("", &format!("[*]{}", attribute_step(&name)), format!("pass each one's `{name}`"), true),
        });
    } else if ty.record().is_some() || (wants_list && ty.shape() == Shape::Sequence && element.record().is_some()) {
        // Which of its names the service wants is in no schema.
        let (record, splat) = if ty.record().is_some() { (&ty, "") } else { (&element, "[*]") };
        for name in ["id", "arn", "name"].into_iter().filter(|name| record.attribute(name).is_some()) {
            steps.push(Step::new("", &format!("{splat}.{name}"), format!("pass the `{name}`"), false));
        }
    } else if *wanted == Type::String && ty.shape() != Shape::Primitive {
        let is_document = ty.shape() == Shape::Mapping || element.shape() == Shape::Mapping;
        if is_document || takes_json(receiver) {
            steps.push(Step::new("jsonencode(", ")", "encode it as JSON", takes_json(receiver) && is_document));
        }
    }
    if wants_list && holds_lists(value) && wanted.element().shape() == Shape::Primitive {
        steps.push(Step::new("flatten(", ")", "flatten the list", true));
    }
    // Only after another step: whether a plain value is one element depends on its text.
    if wants_list && ty.shape() == Shape::Primitive && is_later {
        steps.push(Step::new("[", "]", "make it a list of one", true));
    }
    if *wanted == Type::String && is_list(value) && element.shape() == Shape::Primitive {
        steps.push(Step::new("join(\",\", ", ")", "join it with commas", false));
    }
    steps
}

/// The attribute of an object that an argument asks for by its own name: `id` for `subnet_ids`.
fn named_attribute(object: &Type, receiver: &str) -> Option<String> {
    let noun = singular(receiver);
    let has = |name: &&str| match object {
        // Of a resource without a schema, only these are sure.
        Type::Mapping(mapping) if mapping.record.is_none() => {
            mapping.element == Type::Unknown && matches!(*name, "id" | "arn")
        }
        _ => object.attribute(name).is_some(),
    };
    let last_word = noun.rsplit('_').next()?;

    [receiver, &noun, last_word].into_iter().find(has).map(str::to_owned)
}
