//! Code that Terraform or the service refuses.

pub mod attribute_of_collection;
pub mod attribute_of_key;
pub mod collection_given_element;
pub mod collection_in_template;
pub mod duplicate_key;
pub mod failed_validation;
pub mod inconsistent_conditional;
pub mod index_out_of_range;
pub mod invalid_argument;
pub mod invalid_for_each;
pub mod invalid_index;
pub mod invalid_operand;
pub mod invalid_type;
pub mod invalid_validation;
pub mod iterator_without_value;
pub mod list_given_map;
pub mod list_of_single_key_maps;
pub mod lookup_in_group;
pub mod loop_needs_flatten;
pub mod missing_argument;
pub mod missing_attribute;
pub mod missing_instance_key;
pub mod mixed_elements;
pub mod non_constant_value;
pub mod null_in_map;
pub mod null_value;
pub mod object_iterated;
pub mod splat_on_for_each;
pub mod type_mismatch;
pub mod undeclared_name;
pub mod unknown_attribute;
pub mod unknown_function;
pub mod wrong_iterator;

use crate::rule::{FaultRule, Rule};

const RULES: &[FaultRule] = &[
    attribute_of_collection::RULE,
    attribute_of_key::RULE,
    collection_given_element::RULE,
    collection_in_template::RULE,
    duplicate_key::RULE,
    failed_validation::RULE,
    inconsistent_conditional::RULE,
    index_out_of_range::RULE,
    invalid_argument::RULE,
    invalid_for_each::RULE,
    invalid_index::RULE,
    invalid_operand::RULE,
    invalid_type::RULE,
    invalid_validation::RULE,
    iterator_without_value::RULE,
    list_given_map::RULE,
    list_of_single_key_maps::RULE,
    lookup_in_group::RULE,
    loop_needs_flatten::RULE,
    missing_argument::RULE,
    missing_attribute::RULE,
    missing_instance_key::RULE,
    mixed_elements::RULE,
    non_constant_value::RULE,
    null_in_map::RULE,
    null_value::RULE,
    object_iterated::RULE,
    splat_on_for_each::RULE,
    type_mismatch::RULE,
    undeclared_name::RULE,
    unknown_attribute::RULE,
    unknown_function::RULE,
    wrong_iterator::RULE,
];

pub fn rules() -> Vec<Rule> {
    RULES.iter().map(Rule::of_faults).collect()
}
