//! A value does not fit the type that the provider gives an argument.

use crate::edit::{Evidence, Fix};
use crate::eval::{ArgumentMismatch, Problem};
use crate::repair::blocks::as_blocks;
use crate::repair::mismatch::Misfit;
use crate::repair::reshape::fits;
use crate::rule::{Docs, FaultRule, Finding, Group, blame};
use crate::semantic::{Incident, Model, written_part};
use crate::source::spelling::other_number;
use crate::syntax::Site;
use crate::value::{MismatchKind, Value, convert_declared, path_text};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "argument-type",
    summary: "A value does not fit the type of a resource's argument",
    explanation: "The provider's schema gives each argument a type. The fix adds or removes brackets, passes the `id` \
        of a resource, encodes an object as JSON, takes the argument's plural twin, or writes objects that leave \
        attributes out as blocks.",
    caveat: "Which element of a longer list is meant is left to you.",
    before: r#"
variable "prefixes" {
  type = list(string)
}

resource "random_shuffle" "order" {
  input = [var.prefixes]
}
"#,
    after: r#"
variable "prefixes" {
  type = list(string)
}

resource "random_shuffle" "order" {
  input = var.prefixes
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Argument(argument) = &incident.problem else { return None };
    let mismatch = &argument.mismatch;
    let path = if incident.is_secret { String::new() } else { path_text(&mismatch.path) };
    let subject = format!("`{}{path}`", model.site(incident.site)?.attribute.key.name);
    let message = match &mismatch.kind {
        MismatchKind::Missing(name) => {
            format!("{subject} lacks `{name}`; written with `=`, each object needs every attribute")
        }
        _ => format!("{subject} must be {}, but is given {}", mismatch.wanted.describe(), mismatch.found.describe()),
    };
    let written = written_part(model, incident.site, &incident.found, &mismatch.path).map(|part| part.span);
    let span = written.filter(|span| incident.site.contains(*span)).unwrap_or(incident.site);
    Some(Finding { span, ..blame(model, incident, message) })
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Argument(argument) = &incident.problem else { return None };
    let ArgumentMismatch { wanted, mismatch } = &**argument;
    let site = model.site(incident.site)?;
    if let MismatchKind::Missing(_) = mismatch.kind {
        let schema = model.schema_within(&site.blocks)?;
        return Some(vec![as_blocks(model, site.attribute, schema.nested(&site.attribute.key.name)?)?]);
    }
    let others = convert_declared(&incident.found, wanted).errors;
    let misfit = Misfit { site: incident.site, given: &incident.found, ty: wanted };
    let mut fixes =
        misfit.fixes(model, mismatch, others.iter().skip(1).filter(|other| other.wanted == mismatch.wanted));
    if let Some(twin) = twin(model, &site, &incident.found) {
        // Brackets that are missing or extra are the smaller slip.
        let is_plain = site.expr.bare().as_tuple().is_some_and(|elements| elements.len() == 1)
            || mismatch.wanted.parts().next().is_some();
        if is_plain && fixes.iter().any(|fix| fix.evidence != Evidence::Guess) {
            fixes.push(twin.only_offered());
        } else {
            fixes.insert(0, twin);
        }
    }
    Some(fixes)
}

/// Gives the value to the argument's plural, or its singular, where that takes it as it is.
fn twin(model: &Model<'_>, site: &Site<'_>, found: &Value) -> Option<Fix> {
    let (schema, name) = (model.schema_within(&site.blocks)?, &site.attribute.key);
    let twin = other_number(&name.name, schema.names())?;
    let attribute = schema.attributes.get(twin)?;
    let is_free =
        site.blocks.last()?.body.attribute(twin).is_none() && !schema.attributes.get(name.name.as_str())?.is_required;
    if !is_free || !attribute.is_settable || !fits(found, &attribute.ty) {
        return None;
    }
    Some(Fix::evident(format!("give it to `{twin}`"), [model.edit().rename(name.span, twin)]))
}
