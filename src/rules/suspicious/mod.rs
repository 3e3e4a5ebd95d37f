//! Code that plans, but hardly as meant.

mod constant_comparison;
mod contains_collection;
mod defeated_default;
mod dropped_attribute;
mod impossible_key;
mod merge_overwrites_groups;
mod vacuous_validation;

use std::sync::Arc;

use super::{Check, Docs, FaultCheck, Group, Rule};

/// A fault goes to the first rule that takes it, so the more particular come first.
const RULES: [(&Docs, FaultCheck); 6] = [
    (&contains_collection::DOCS, contains_collection::check),
    (&constant_comparison::DOCS, constant_comparison::check),
    (&defeated_default::DOCS, defeated_default::check),
    (&impossible_key::DOCS, impossible_key::check),
    (&dropped_attribute::DOCS, dropped_attribute::check),
    (&merge_overwrites_groups::DOCS, merge_overwrites_groups::check),
];

pub fn rules() -> Vec<Rule> {
    RULES
        .into_iter()
        .map(|(docs, check)| Rule::new(Group::Suspicious, docs, Check::Fault(check)))
        .chain([Rule::new(
            Group::Suspicious,
            &vacuous_validation::DOCS,
            Check::Expr(Arc::new(vacuous_validation::check)),
        )])
        .collect()
}
