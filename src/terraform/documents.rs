//! The string arguments that hold JSON. A schema calls them strings and says no more.

/// The last words that providers give such arguments.
const ENDINGS: [&str; 17] = [
    "body",
    "configuration",
    "content",
    "definition",
    "definitions",
    "document",
    "input",
    "json",
    "metadata",
    "parameters",
    "pattern",
    "policy",
    "policy_rule",
    "properties",
    "secret_string",
    "settings",
    "template",
];

/// Whether an object or list that is given to this string argument can only be meant as JSON.
pub fn takes_json(argument: &str) -> bool {
    ENDINGS
        .iter()
        .any(|ending| argument.strip_suffix(ending).is_some_and(|start| start.is_empty() || start.ends_with('_')))
}
