//! A call does not set a variable that has no default, or a resource lacks what its provider requires.

use crate::eval::{Flaw, Problem};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model};
use crate::source::spelling::{misspelling_of, other_number};
use crate::syntax::Block;

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair: |_, _| None };

const DOCS: Docs = Docs {
    name: "missing-argument",
    summary: "A module call or a resource lacks something that is required",
    explanation: "A variable that has no `default` needs a value from every call. A resource needs the arguments and \
        blocks that its provider requires.",
    caveat: "There is no fix: only you know the value.",
    before: r#"
module "queue" {
  source = "./queue"
}

# queue/main.tf
variable "retention" {}
"#,
    after: "",
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let name = match &incident.problem {
        Problem::MissingArgument(name) => name,
        Problem::Structure(Flaw::MissingArgument(name)) => {
            return Some(Finding::new(incident.site, format!("the required argument `{name}` is missing")));
        }
        Problem::Structure(Flaw::MissingBlock(name)) => {
            return Some(Finding::new(incident.site, format!("the required block `{name}` is missing")));
        }
        Problem::NoBlocks(name) => {
            return Some(Finding::new(incident.site, format!("this makes no `{name}` block, and one is required")));
        }
        _ => return None,
    };
    let variable = called_variable(model, incident, name).map(Block::header);
    let message = format!("this call does not set `{name}`, which has no default");
    Some(Finding::new(incident.site, message).related(variable, "it is declared here"))
}

/// Whether the call sets the variable under a wrong name, which is reported where that stands.
pub fn is_misspelt(model: &Model<'_>, incident: &Incident<'_>, name: &str) -> bool {
    let Some(call) = call(model, incident) else { return false };
    let arguments = call.body.attributes.iter().map(|argument| argument.key.name.as_str());
    arguments
        .filter(|given| called_variable(model, incident, given).is_none())
        .any(|given| misspelling_of(given, [name]).or(other_number(given, [name])).is_some())
}

fn call<'a>(model: &Model<'a>, incident: &Incident<'_>) -> Option<&'a Block> {
    model.project.module(incident.module).calls().find(|call| call.header() == incident.site)
}

fn called_variable<'a>(model: &Model<'a>, incident: &Incident<'_>, name: &str) -> Option<&'a Block> {
    model.project.callee(incident.module, call(model, incident)?)?.variable(name)
}
