//! A nested block is written as an argument, or an argument as a block.

use crate::edit::Fix;
use crate::eval::{Flaw, Problem};
use crate::repair::blocks::{as_argument, as_blocks};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "block-or-argument",
    summary: "A nested block is written as an argument, or an argument as a block",
    explanation: "Only the provider's schema tells `tags = { ... }` from `timeouts { ... }`. The fix adds or removes \
        the `=`, and makes a `dynamic` block of a value that is not written out.",
    caveat: "There is no fix where the value's attributes are unknown.",
    before: r#"
resource "random_pet" "server" {
  keepers {
    image = "v2"
  }
}
"#,
    after: r#"
resource "random_pet" "server" {
  keepers = {
    image = "v2"
  }
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let name = model.text(incident.site).trim_matches('"');
    let message = match incident.problem {
        Problem::Structure(Flaw::BlockAsArgument) => format!("`{name}` is a block, and takes no `=`"),
        _ => format!("`{name}` is an argument, and needs `=`"),
    };
    Some(Finding::new(incident.site, message))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let blocks = model.blocks_around(incident.site);
    let (innermost, outer) = blocks.split_last()?;
    if let Problem::Structure(Flaw::BlockAsArgument) = incident.problem {
        let argument = innermost.body.attribute(model.text(incident.site))?;
        let schema = model.schema_within(&blocks)?;
        return Some(vec![as_blocks(model, argument, schema.nested(&argument.key.name)?)?]);
    }
    let (schema, name) = (model.schema_within(outer)?, &innermost.made_type().name);
    let body = &outer.last()?.body;
    // Several would have to be merged, and which of them wins is not written anywhere.
    if body.attribute(name).is_some() || body.blocks.iter().filter(|other| other.made_type().name == *name).count() > 1
    {
        return None;
    }
    Some(vec![as_argument(model, innermost, &schema.attributes.get(name.as_str())?.ty)?])
}
