//! Code that plans, but hardly as meant.

pub mod constant_comparison;
pub mod contains_collection;
pub mod defeated_default;
pub mod dropped_attribute;
pub mod impossible_key;
pub mod merge_overwrites_groups;
mod vacuous_validation;

use std::sync::Arc;

use crate::rule::{Check, FaultRule, Group, Rule};

const RULES: &[FaultRule] = &[
    constant_comparison::RULE,
    contains_collection::RULE,
    defeated_default::RULE,
    dropped_attribute::RULE,
    impossible_key::RULE,
    merge_overwrites_groups::RULE,
];

pub fn rules() -> Vec<Rule> {
    let vacuous =
        Rule::new(Group::Suspicious, &vacuous_validation::DOCS, Check::Expr(Arc::new(vacuous_validation::check)));
    RULES.iter().map(Rule::of_faults).chain([vacuous]).collect()
}
