//! What the engine says of one state of the code, read from its JSON.

use std::fmt::{self, Display, Formatter};

use serde_json::Value;

#[derive(Debug, Default)]
pub struct Answer {
    pub errors: Vec<Diagnostic>,
    /// Every managed object and root output of a plan that succeeded, also those that stay as they are.
    pub plan: Vec<Planned>,
}

#[derive(Debug)]
pub struct Diagnostic {
    pub summary: String,
    pub detail: String,
    pub place: Option<Place>,
}

#[derive(Debug)]
pub struct Place {
    /// Relative to the root.
    pub file: String,
    pub line: u64,
}

/// Its values may be secret, and are never shown.
#[derive(Debug)]
pub struct Planned {
    pub kind: Kind,
    pub action: Action,
    pub address: String,
    /// Where the state has the object, before any `moved` block.
    pub stored_at: String,
    pub before: Value,
    pub after: Value,
    /// `after` once more, with `true` for each part that is unknown.
    pub unknown: Value,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Kind {
    Resource { type_name: String },
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Keep,
    Create,
    Update,
    Replace,
    Destroy,
    /// The object stays, and leaves the state.
    Forget,
}

impl Answer {
    /// Whether the plan is of a state that has objects, and leaves them all as they are.
    pub fn is_settled(&self) -> bool {
        !self.plan.is_empty() && self.plan.iter().all(|planned| planned.action == Action::Keep)
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(Place { file, line }) = &self.place {
            write!(f, "{file}:{line}: ")?;
        }
        write!(f, "{}. {}", self.summary, self.detail)
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keep => "keep",
            Self::Create => "create",
            Self::Update => "update",
            Self::Replace => "replace",
            Self::Destroy => "destroy",
            Self::Forget => "forget",
        })
    }
}

/// The one document of `validate -json` or `show -json`. A wrapper or a warning may print text ahead of it.
pub fn document(output: &str) -> Option<Value> {
    serde_json::from_str(&output[output.find('{')?..]).ok()
}

/// The errors in the document of `validate`, or among the events of `plan`.
pub fn errors(events: &[Value]) -> Vec<Diagnostic> {
    let diagnostics = events
        .iter()
        .flat_map(|event| event["diagnostics"].as_array().into_iter().flatten().chain([&event["diagnostic"]]));
    diagnostics.filter(|diagnostic| diagnostic["severity"] == "error").map(diagnostic).collect()
}

/// `None` if the document is no plan, or has an action that tfmod does not know.
pub fn plan(shown: &Value) -> Option<Vec<Planned>> {
    shown.get("planned_values")?;
    let mut plan = Vec::new();
    for resource in shown["resource_changes"].as_array().into_iter().flatten() {
        if resource["mode"] != "managed" {
            continue;
        }
        let deposed = resource["deposed"].as_str().map(|key| format!(" (deposed {key})")).unwrap_or_default();
        let address = resource["address"].as_str()?;
        let stored_at = resource["previous_address"].as_str().unwrap_or(address);
        let kind = Kind::Resource { type_name: resource["type"].as_str()?.to_owned() };
        plan.push(planned(kind, format!("{address}{deposed}"), format!("{stored_at}{deposed}"), &resource["change"])?);
    }
    for (name, change) in shown["output_changes"].as_object().into_iter().flatten() {
        plan.push(planned(Kind::Output, format!("output.{name}"), format!("output.{name}"), change)?);
    }
    Some(plan)
}

fn planned(kind: Kind, address: String, stored_at: String, change: &Value) -> Option<Planned> {
    let steps: Vec<&str> = change["actions"].as_array()?.iter().filter_map(Value::as_str).collect();
    let action = match steps[..] {
        ["no-op"] => Action::Keep,
        ["create"] => Action::Create,
        ["update"] => Action::Update,
        ["delete"] => Action::Destroy,
        ["forget"] => Action::Forget,
        ["create", _] | [_, "create"] => Action::Replace,
        _ => return None,
    };
    let [before, after, unknown] = ["before", "after", "after_unknown"].map(|part| change[part].clone());
    Some(Planned { kind, action, address, stored_at, before, after, unknown })
}

fn diagnostic(json: &Value) -> Diagnostic {
    let text = |value: &Value| one_line(value.as_str().unwrap_or_default());
    let range = &json["range"];
    let place = match (range["filename"].as_str(), range["start"]["line"].as_u64()) {
        (Some(file), Some(line)) => Some(Place { file: file.to_owned(), line }),
        _ => None,
    };
    Diagnostic { summary: text(&json["summary"]), detail: text(&json["detail"]), place }
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
