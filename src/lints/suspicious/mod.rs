//! Code that plans, but hardly as meant.

mod code_in_quotes;
pub mod constant_comparison;
pub mod contains_collection;
pub mod defeated_default;
pub mod dropped_attribute;
mod encoded_twice;
pub mod impossible_key;
mod instance_by_position;
mod key_known_after_apply;
pub mod merge_overwrites_groups;
pub mod misspelt_input;
pub mod misspelt_key;
mod mixed_any;
pub mod null_overrides_default;
pub mod packed_list;
pub mod untyped_input;
mod vacuous_validation;

use std::sync::Arc;

use crate::rule::{Check, FaultRule, Group, Rule};
use crate::syntax::Form;

const RULES: &[FaultRule] = &[
    constant_comparison::RULE,
    contains_collection::RULE,
    defeated_default::RULE,
    dropped_attribute::RULE,
    impossible_key::RULE,
    merge_overwrites_groups::RULE,
    misspelt_input::RULE,
    misspelt_key::RULE,
    null_overrides_default::RULE,
    packed_list::RULE,
    untyped_input::RULE,
];

pub fn rules() -> Vec<Rule> {
    let searching = [
        Rule::new(Group::Suspicious, &code_in_quotes::DOCS, Check::on(&[Form::String], code_in_quotes::check)),
        Rule::new(Group::Suspicious, &encoded_twice::DOCS, Check::on(&[Form::Call], encoded_twice::check)),
        Rule::new(
            Group::Suspicious,
            &key_known_after_apply::DOCS,
            Check::Module(Arc::new(key_known_after_apply::check)),
        ),
        Rule::new(
            Group::Suspicious,
            &instance_by_position::DOCS,
            Check::on(&[Form::Call], instance_by_position::check),
        ),
        Rule::new(Group::Suspicious, &mixed_any::DOCS, Check::Module(Arc::new(mixed_any::check))),
        Rule::new(Group::Suspicious, &vacuous_validation::DOCS, Check::on(&[Form::Call], vacuous_validation::check)),
    ];
    RULES.iter().map(Rule::of_faults).chain(searching).collect()
}
