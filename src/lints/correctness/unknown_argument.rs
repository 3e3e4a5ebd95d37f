//! A resource has a type, argument or block that its provider does not take.

use crate::edit::Fix;
use crate::eval::{Flaw, Problem};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model};
use crate::source::spelling::nearest;
use crate::terraform::schema::SchemaKind;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "unknown-argument",
    summary: "A resource has a type, argument or block that its provider does not take",
    explanation: "Where a lock file or constraint names a release whose schema tfmod has, any name that it lacks is an \
        error. Otherwise only a clear slip is, since another release may have the name. An attribute that the \
        provider alone sets, and a second block where one is allowed, are errors in either case.",
    caveat: "Only a slip of the keys in an argument or block has a fix.",
    before: r#"
resource "random_pet" "server" {
  lenght = 3
}
"#,
    after: r#"
resource "random_pet" "server" {
  length = 3
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Structure(flaw) = &incident.problem else { return None };
    let name = model.text(incident.site).trim_matches('"');
    let blocks = model.blocks_around(incident.site);
    let resource = *blocks.first()?;
    let hint = |near: Option<&str>| near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    let message = match flaw {
        Flaw::UnknownType => {
            let provider = model.project.module(incident.module).provider_of(resource)?;
            format!(
                "{} has no type `{name}`{}",
                provider.source(),
                hint(nearest(name, provider.type_names(SchemaKind::of(resource)?)))
            )
        }
        Flaw::ReadOnly => format!("`{name}` is set by the provider, and cannot be given"),
        Flaw::RepeatedBlock => format!("only one `{name}` block is allowed"),
        _ => {
            let holders = if blocks.last()?.made_type().span == incident.site {
                &blocks[..blocks.len() - 1]
            } else {
                &blocks[..]
            };
            let schema = model.schema_within(holders)?;
            let meant = if let Flaw::UnknownName(Some(meant)) = flaw {
                Some(meant.as_str())
            } else {
                nearest(name, schema.names())
            };
            format!("`{}` takes no `{name}` here{}", resource.label(0)?, hint(meant))
        }
    };
    Some(Finding::new(incident.site, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Structure(Flaw::UnknownName(Some(meant))) = &incident.problem else { return None };
    let mut edits = vec![model.edit().rename(incident.site, meant)];
    // A dynamic block's label is also the name of its iterator.
    if let Some(block) =
        model.blocks_around(incident.site).last().filter(|block| block.made_type().span == incident.site)
        && let Some(iterator) = block.iterator().filter(|_| block.body.value("iterator").is_none())
    {
        let uses = block.body.find_all(|expr| expr.as_name() == Some(iterator));
        edits.extend(uses.iter().map(|name| model.edit().rename(name.span, meant)));
    }
    Some(vec![Fix::evident(format!("write `{meant}`"), edits)])
}
