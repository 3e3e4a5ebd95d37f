//! A value has a key that nothing reads, and the code that looks for a near one falls back on its default.

use crate::edit::Fix;
use crate::eval::{Oddity, Problem};
use crate::repair::spelling::{Misspelt, NearMiss};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, written_key};
use crate::source::Span;

pub const RULE: FaultRule = FaultRule { group: Group::Suspicious, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "misspelt-key",
    summary: "A key is given that nothing reads, and a near one falls back on its default",
    explanation: "An input of type `any` takes any key, and `lookup` or `try` hides that the one it asks for is absent.",
    caveat: "Unsafe: the value takes effect. The read is corrected instead where it is the one that is misspelt. If \
        other entries, environments or reads speak for both spellings, the choice is left to you.",
    before: r#"
locals {
  queues = [{ retention = 3 }, { retension = 7 }]
}

output "retentions" {
  value = [for queue in local.queues : try(queue.retention, 1)]
}
"#,
    after: r#"
locals {
  queues = [{ retention = 3 }, { retention = 7 }]
}

output "retentions" {
  value = [for queue in local.queues : try(queue.retention, 1)]
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Odd(Oddity::NearKey(wanted, given)) = &incident.problem else { return None };
    let message = format!("nothing reads `{given}`; the code looks for `{wanted}`, and takes its default");
    Some(Finding::new(unread_key(model, incident)?, message).related(incident.site, "it is looked for here"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Problem::Odd(Oddity::NearKey(wanted, given)) = &incident.problem else { return None };
    let miss = NearMiss::new(model, model.expr(incident.site)?, &incident.found, given)?;
    let in_key = || Fix::plausible(format!("spell it `{wanted}`"), miss.respelt_keys());
    let in_read = || Fix::plausible(format!("look for `{given}`"), [miss.respelt_read()]);
    // `backend_port` may be an old name for `port`, or a setting that no longer exists.
    if given.ends_with(&format!("_{wanted}")) {
        return Some(vec![in_key().only_offered()]);
    }
    Some(match miss.misspelt() {
        // An input follows the code that takes it.
        Misspelt::Key | Misspelt::Untold => vec![in_key()],
        Misspelt::Read => vec![in_read()],
        Misspelt::Either => vec![in_key().only_offered(), in_read().only_offered()],
    })
}

fn unread_key(model: &Model<'_>, incident: &Incident<'_>) -> Option<Span> {
    let Problem::Odd(Oddity::NearKey(wanted, given)) = &incident.problem else { return None };
    // A key that is computed asks about data, in which near names are different things.
    let is_named = model.expr(incident.site)?.as_member().is_some_and(|member| member.name == wanted);
    let is_read = model
        .members_named(given)
        .iter()
        .any(|read| read.module == incident.module || !is_other_input(model, read.module, incident));
    if !is_named || is_read || incident.is_secret {
        return None;
    }
    written_key(model, &incident.found, given)
}

/// Whether a module is neither above nor below the reader, so that it gets other values.
fn is_other_input(model: &Model<'_>, module: crate::project::ModuleId, incident: &Incident<'_>) -> bool {
    !model.project.above([incident.module])[module.index()] && !model.project.above([module])[incident.module.index()]
}
